"""The sequence object, which stands for the toolbox's cell arrays of signals x time steps."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix, as_whole, shape_text
from nntool.data.labels import outputs_beside
from nntool.data.positions import as_index, as_positions, several
from nntool.objective import Array

_SHOWN = 3  # entries displayed at each end of a long axis


class Cell:
    """Signals x time steps, each entry a matrix of elements x concurrent samples.

    Make one with `con2seq`, `tonndata` or `cell`. ``X[i, k]`` is the matrix of signal i at step k, and can be
    assigned. Any slice or list of positions, as in ``X[:, 10:]``, gives a new sequence with its own data.

    Parameters
    ----------
    signals : list of arrays
        One float64 array of elements x steps x samples per signal, kept without a copy or a check.
    steps : int
        The number of time steps, when there is no signal to tell it.

    Examples
    --------
    >>> from nntool import con2seq
    >>> x = con2seq([1, 4, 2, 8])
    >>> x[:, 1:]
    1 x 3 cell
      [4]  [2]  [8]
    >>> x[0, 3]
    array([[8.]])
    """

    __slots__ = ("signals", "steps")

    def __init__(self, signals: Iterable[Array], steps: int = 0) -> None:
        self.signals = list(signals)
        self.steps: int = self.signals[0].shape[1] if self.signals else steps

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of signals and of time steps."""
        return len(self.signals), self.steps

    @property
    def samples(self) -> int:
        """The number of concurrent sequences; 0 when there is no data."""
        return max((signal.shape[2] for signal in self.signals), default=0)

    def copy(self) -> "Cell":
        """Return an equal sequence with its own data."""
        return Cell([signal.copy() for signal in self.signals], self.steps)

    __copy__ = copy

    def __len__(self) -> int:
        return max(self.shape) if min(self.shape) else 0

    def __iter__(self) -> Iterator[Array]:
        if min(self.shape) > 1:
            raise TypeError(f"Cannot loop over a {shape_text(self)} cell: pick one signal, as in X[0, :].")
        return (signal[:, step] for signal in self.signals for step in range(self.steps))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(as_columns(stack_signals(self.signals)), dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cell):
            return NotImplemented
        pairs = zip(self.signals, other.signals, strict=True)
        return self.shape == other.shape and all(np.array_equal(a, b, equal_nan=True) for a, b in pairs)

    def __getitem__(self, key: Any) -> Any:
        signals, steps = self._locate(key)
        if type(signals) is int and type(steps) is int:
            return self.signals[signals][:, steps]
        return Cell(
            [self.signals[i][:, as_index(steps)].copy() for i in several(signals)], len(several(steps))
        )

    def __setitem__(self, key: Any, value: Any) -> None:
        signals, steps = self._locate(key)
        signals, steps = several(signals), several(steps)
        if not isinstance(value, Cell):
            value = Cell([as_matrix(value, "a cell's entry")[:, None]])
        if value.shape != (len(signals), len(steps)):
            raise ValueError(
                f"Expected a {len(signals)} x {len(steps)} cell to assign, got {shape_text(value)}."
            )
        pairs = list(zip(signals, value.copy().signals, strict=True))
        for i, new in pairs:
            self._check_entry(i, new)
        for i, new in pairs:
            if self.signals[i].size == 0:
                self.signals[i] = np.full((len(new), self.steps, new.shape[2]), np.nan)
            self.signals[i][:, as_index(steps)] = new

    def __repr__(self) -> str:
        table = [
            [
                "..." if i is None or k is None else _entry_text(self.signals[i][:, k])
                for k in _ends(self.steps)
            ]
            for i in _ends(len(self.signals))
        ]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = (
            "".join(f"  {text:>{width}}" for text, width in zip(row, widths, strict=True)) for row in table
        )
        return "\n".join([f"{shape_text(self)} cell", *filter(None, lines)])

    def _locate(self, key: Any) -> tuple[Any, Any]:
        """Return the checked signal and step positions that an index means."""
        count = len(self.signals)
        if isinstance(key, tuple):
            if len(key) != 2:
                raise IndexError(f"A cell takes a signal and a time step, got {len(key)} indices.")
            return as_positions(key[0], count, "signals"), as_positions(key[1], self.steps, "time steps")
        entries = as_positions(key, count * self.steps, "entries")
        if type(entries) is int:
            return entries % count, entries // count
        if count == 1:
            return 0, entries
        if self.steps == 1:
            return entries, 0
        raise IndexError(f"A {shape_text(self)} cell is sliced by signals and time steps, as in X[:, 10:].")

    def _check_entry(self, i: int, new: Array) -> None:
        old = self.signals[i]
        rows, samples = len(old) if old.size else len(new), self.samples or new.shape[2]
        if (len(new), new.shape[2]) != (rows, samples):
            raise ValueError(
                f"Expected {rows} x {samples} entries (elements x samples) for signal {i}, "
                f"got {len(new)} x {new.shape[2]}."
            )


def cell(*contents: Any) -> Cell:
    """Make a sequence from its entries, or an empty one to fill in.

    Parameters
    ----------
    *contents : lists, or one or two counts
        One list of entries per signal: ``cell([1, 2, 3])`` is MATLAB's ``{1 2 3}``, and
        ``cell([x1], [x2])`` is ``{x1; x2}``. Or the numbers of signals and steps, as in ``cell(0, 20)``:
        the first entry written to a signal sets its size, and the others are NaN until written.

    Examples
    --------
    >>> from nntool import cell
    >>> cell([[1, 4], [2, 3], [3, 2]])
    1 x 3 cell
      [1 4]  [2 3]  [3 2]
    >>> cell(0, 20).shape
    (0, 20)
    """
    if not all(map(np.iterable, contents)):
        if len(contents) > 2:
            raise TypeError("Expected two counts or one list per signal: write {1 2 3} as cell([1, 2, 3]).")
        count, steps = as_whole(contents[0], "the signals"), as_whole(contents[-1], "the time steps")
        return Cell([np.empty((0, steps, 0)) for _ in range(count)], steps)
    return checked_cell([_signal_from(entries) for entries in contents])


def checked_cell(signals: list[Array]) -> Cell:
    """Return a sequence of signals, which must agree in their steps and samples."""
    steps = [signal.shape[1] for signal in signals]
    samples = [signal.shape[2] for signal in signals if signal.size]
    for counts, what in (steps, "time steps"), (samples, "samples"):
        if len(set(counts)) > 1:
            raise ValueError(f"Expected signals with equal numbers of {what}, got {counts}.")
    return Cell(signals)


def as_signals(x: Any, what: str) -> tuple[list[Array], bool]:
    """Return one rows x steps x samples array per signal, and whether `x` was a cell.

    A plain matrix is one signal of one step, and None is no signal. The arrays are the caller's own.
    """
    if isinstance(x, Cell):
        return list(x.signals), True
    absent = x is None or (type(x) is dict and not x)  # MATLAB's {}, copied as it stands
    return ([] if absent else [as_matrix(x, what)[:, None]]), False


def as_pair(t: Any, y: Any) -> tuple[list[Array], list[Array]]:
    """Return the signals of targets and outputs, which must have one shape."""
    y = outputs_beside(y, t)
    (targets, t_was_cell), (outputs, y_was_cell) = as_signals(t, "targets"), as_signals(y, "outputs")
    if targets and [signal.shape for signal in targets] == [signal.shape for signal in outputs]:
        return targets, outputs
    hint = "Samples go in columns." if t_was_cell == y_was_cell else "Convert one with con2seq or cell2mat."
    got = f"{layout_text(targets)} and {layout_text(outputs)}"
    raise ValueError(f"Expected targets and outputs of one shape, got {got}. {hint}")


def as_matrix_pair(t: Any, y: Any) -> tuple[Array, Array]:
    """Return targets and outputs as matrices of one shape, with any time steps side by side."""
    targets, outputs = as_pair(as_matrix(t, "targets"), as_matrix(outputs_beside(y, t), "outputs"))
    return targets[0][:, 0], outputs[0][:, 0]


def layout_text(signals: list[Array]) -> str:
    """Describe signals for a message: ``2 x 5``, or ``(2 + 1) x 5 at 98 steps``."""
    if not signals:
        return "none"
    rows = " + ".join(str(len(signal)) for signal in signals)
    _, steps, samples = signals[0].shape
    return (
        (f"({rows})" if signals[1:] else rows)
        + f" x {samples}"
        + (f" at {steps} steps" if steps != 1 else "")
    )


def from_signals(signals: list[Array], was_cell: bool) -> Any:
    """Undo `as_signals`: return a cell, or the matrix of a single step with its signals' rows stacked."""
    return Cell(signals) if was_cell else stack_signals(signals)[:, 0]


def stack_signals(signals: list[Array]) -> Array:
    """Return the signals' rows as one array; a single signal is not copied."""
    if len(signals) == 1:
        return signals[0]
    return np.concatenate(
        [signal for signal in signals if len(signal)] or signals[:1] or [np.empty((0, 1, 0))]
    )


def as_columns(signal: Array) -> Array:
    """Lay a signal's steps side by side: column ``step * samples + sample``."""
    rows, steps, samples = signal.shape
    return signal.reshape(rows, steps * samples)


def map_columns(function: Callable[[Array], Array], x: Cell) -> Cell:
    """Apply a function of matrices, which keeps their columns apart, to every entry of a sequence."""
    results = [np.atleast_2d(function(as_columns(signal))).astype(float, copy=False) for signal in x.signals]
    return Cell([y.reshape(len(y), x.steps, x.samples) for y in results], x.steps)


def _signal_from(entries: Any) -> Array:
    if isinstance(entries, np.ndarray) and entries.ndim == 2:
        raise TypeError(
            f"Expected a list of entries, got a {shape_text(entries)} matrix. "
            "Use con2seq(x) to make its columns time steps, or cell([x]) to make it one entry."
        )
    matrices = [as_matrix(entry, "a cell's entry") for entry in entries]
    shapes = dict.fromkeys(map(shape_text, matrices))
    if len(shapes) > 1:
        first, second, *_ = shapes
        raise ValueError(
            f"Expected one size at every step of a signal, got {first} and {second}. "
            "Give each signal its own list: cell([x1], [x2])."
        )
    return np.stack(matrices, axis=1) if matrices else np.empty((0, 0, 0))


def _ends(count: int) -> list[int | None]:
    """Return the positions to display, with None for those left out."""
    if count <= 2 * _SHOWN + 2:
        return list(range(count))
    return [*range(_SHOWN), None, *range(count - _SHOWN, count)]


def _entry_text(entry: Array) -> str:
    if entry.size > 4:
        return f"[{shape_text(entry)}]"
    return "[" + "; ".join(" ".join(f"{value:.5g}" for value in row) for row in entry) + "]"
