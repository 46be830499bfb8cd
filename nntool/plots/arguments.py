"""The toolbox's call forms: repeated groups of data, each with an optional name, then options."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nntool.data.arrays import as_whole, past_end, shape_text
from nntool.data.labels import outputs_beside
from nntool.data.sequences import Cell, as_columns, as_signals, stack_signals
from nntool.objective import Array
from nntool.params import brief, spelling, suggest

PlotData = ArrayLike | Cell


def split_options(arguments: Sequence[Any], **options: Any) -> tuple[Any, ...]:
    """Return the data arguments, then each option's value, which a final ``"bins", 30`` may have replaced."""
    while len(arguments) >= 2 and (name := spelling(arguments[-2], options)):
        options[name], arguments = arguments[-1], arguments[:-2]
    if len(arguments) >= 2 and isinstance(arguments[-2], str) and isinstance(arguments[-1], Real):
        raise TypeError(f"There is no option {arguments[-2]!r}. {suggest(arguments[-2], options)}")
    return arguments, *options.values()


def only_options(arguments: Sequence[Any], **options: Any) -> list[Any]:
    """Return each option's value, from arguments that can be nothing but name and value pairs."""
    rest, *values = split_options(arguments, **options)
    if rest:
        raise TypeError(
            f"Expected an option's name and value, got {brief(rest)}. {suggest(rest[0], options)}"
        )
    return values


def named_groups(arguments: Sequence[Any], width: int, usage: str) -> list[tuple[str, Sequence[Any]]]:
    """Cut arguments into groups of `width` data, and return each group's name ("" if none) and data."""
    groups: list[tuple[str, Sequence[Any]]] = []
    rest = arguments
    while rest or not groups:
        data, rest = rest[:width], rest[width:]
        if len(data) < width or any(isinstance(item, str) for item in data):
            kinds = ", ".join(type(item).__name__ for item in arguments) or "nothing"
            raise TypeError(f"Expected {usage}, got {kinds}. A name follows its data.")
        name, rest = (rest[0], rest[1:]) if rest and isinstance(rest[0], str) else ("", rest)
        groups.append((name, data))
    return groups


def as_samples(data: PlotData, what: str) -> Array:
    """Return a matrix or a sequence as rows x columns, with its time steps side by side."""
    return as_columns(_stacked(data, what)[0])


def as_series(data: PlotData, what: str) -> Array:
    """Return a sequence as rows x steps x samples. A matrix's columns are the steps, as in `nncorr`."""
    series, was_cell = _stacked(data, what)
    return series if was_cell else series.transpose(0, 2, 1)


def target_groups(arguments: Sequence[Any], function: str) -> list[tuple[str, Array, Array]]:
    """Return the name, targets and outputs of each ``t, y, name`` group."""
    groups = []
    for name, (t, y) in named_groups(arguments, 2, f"{function}(t, y) or {function}(t1, y1, name1, t2, ...)"):
        targets, outputs = as_samples(t, "targets"), as_samples(outputs_beside(y, t), "outputs")
        check_alike(targets, outputs)
        groups.append((name, targets, outputs))
    return groups


def check_alike(targets: Array, outputs: Array) -> None:
    """Refuse targets and outputs of different shapes."""
    if targets.shape != outputs.shape:
        transposed = targets.shape == outputs.shape[::-1]
        remedy = "Samples go in columns: transpose one." if transposed else "Pass both for the same samples."
        raise ValueError(
            "Expected targets and outputs of one shape, "
            f"got {shape_text(targets)} and {shape_text(outputs)}. {remedy}"
        )


def as_position(value: int, count: int, option: str, what: str) -> int:
    """Return the checked position that an option such as outputIndex gives."""
    position = as_whole(value, option)
    if position >= count:
        raise past_end(position, count, f"{what} ({option})")
    return position


def class_names(names: Iterable[object] | None, count: int) -> list[str] | None:
    """Return the checked names that a user gave to the classes, if any."""
    if names is None:
        return None
    texts = [names] if isinstance(names, str) else [str(name) for name in names]
    if len(texts) != count:
        raise ValueError(f"Expected a list of {count} classNames, one for each class, got {len(texts)}.")
    return texts


def _stacked(data: PlotData, what: str) -> tuple[Array, bool]:
    signals, was_cell = as_signals(data, what)
    if not signals:
        raise ValueError(f"Expected {what} to plot, got none.")
    rows = stack_signals(signals)
    if np.isinf(rows).any():
        raise ValueError(f"Expected finite {what}, got infinity. Mark a missing value with NaN.")
    return rows, was_cell
