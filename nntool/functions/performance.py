"""The arithmetic of the performance functions: error terms, error weights and normalization."""

import math
from typing import Any

import numpy as np

from nntool.data.arrays import check_finite, column_blocks, is_lazy, shape_text
from nntool.data.sequences import as_signals, stack_signals
from nntool.functions.loss import PROBABILITY_MARGIN, Loss, Term
from nntool.objective import Array

_NORMALIZED_SPANS = {"standard": 2.0, "percent": 1.0}


def row_weights(term: Term, normalization: str, ranges: Array) -> Array:
    """Return the factor on each row's terms under a normalization other than "none". `ranges` is rows x 2.

    Errors count as if each row that varies spanned 2 ("standard") or 1 ("percent").
    """
    spans = ranges[:, 1] - ranges[:, 0]
    usable = np.isfinite(spans) & (spans > 0)
    gains = np.divide(_NORMALIZED_SPANS[normalization], spans, out=np.ones(len(spans)), where=usable)
    return gains**2 if term == Term.SQUARED else gains


def error_weights(ew: Any, targets: list[Array]) -> Array | None:
    """Return a user's error weights as a 3-D array that broadcasts to the stacked target signals, or None."""
    signals, was_cell = as_signals(ew, "error weights")
    if not any(signal.size for signal in signals):
        return None
    if was_cell and len(targets) > 1 and (len(signals) > 1 or len(signals[0]) > 1):
        signals = _rows_per_output(signals, targets)
    weights = stack_signals(signals)
    full = (sum(map(len, targets)), *targets[0].shape[1:])
    for axis, length, expected in zip(("rows", "time steps", "samples"), weights.shape, full, strict=True):
        if length not in (1, expected):
            allowed = f"1 or {expected} {axis}" if expected > 1 else f"1 {axis[:-1]}"
            raise ValueError(
                f"Expected error weights with {allowed}, got {length}. "
                "A row weights samples, a column weights elements, and con2seq(row) weights time steps."
            )
    if (gaps := np.isnan(weights)).any() and not is_lazy(targets[0]):  # padding, if the targets have it too
        weights = np.where(gaps & _unknown(targets, weights.shape), 1.0, weights)
    low, high = weights.min(), weights.max()
    if not 0 <= low <= high < np.inf:
        raise ValueError(f"Expected finite error weights of 0 or more, got values from {low:g} to {high:g}.")
    return None if low == high == 1 else weights


def error_value(loss: Loss, t: Array, y: Array | None, factors: list[Array]) -> float:
    """Return the mean or sum of the terms that are not NaN, each multiplied by every factor.

    `t` and `y` are rows x steps x samples, and the factors broadcast to them. With no `y`, `t` is the errors.
    """
    arrays = [t, *([] if y is None else [y]), *(np.broadcast_to(factor, t.shape) for factor in factors)]
    if t.shape[2] > t.shape[1]:
        arrays = [array.swapaxes(1, 2) for array in arrays]
    total, count = 0.0, 0
    with np.errstate(over="ignore", invalid="ignore"):
        for block in column_blocks(arrays[0]):
            targets, *others = (array[:, block] for array in arrays)
            terms = _terms(loss.term, targets, None if y is None else others.pop(0))
            for factor in others:
                terms *= factor
            part = float(terms.sum())
            if not math.isfinite(part):
                if y is not None:
                    check_finite(targets, "targets")
                terms = terms[~np.isnan(terms)]
                part = float(terms.sum())
            total, count = total + part, count + terms.size
    if not loss.mean:
        return total
    return total / count if count else math.nan


def _terms(term: Term, t: Array, y: Array | None) -> Array:
    if y is None or term in (Term.SQUARED, Term.ABSOLUTE):
        errors = t if y is None else t - y
        return errors * errors if term == Term.SQUARED else np.abs(errors)
    y = y.clip(PROBABILITY_MARGIN, 1 - PROBABILITY_MARGIN)
    terms = -t * np.log(y)
    if term == Term.BINARY_CROSS_ENTROPY:
        terms += (t - 1) * np.log1p(np.negative(y, out=y), out=y)
    return terms


def _unknown(targets: list[Array], shape: tuple[int, ...]) -> Any:
    """Tell, for each of an array of weights, whether every target that it applies to is NaN."""
    shared = tuple(axis for axis, length in enumerate(shape) if length == 1)
    return np.isnan(stack_signals(targets)).all(axis=shared, keepdims=True)


def _rows_per_output(signals: list[Array], targets: list[Array]) -> list[Array]:
    """Give each target signal its own rows of weights."""
    if len(signals) not in (1, len(targets)):
        raise ValueError(f"Expected error weights for 1 or {len(targets)} outputs, got {len(signals)}.")
    spread = []
    for weights, target in zip(signals * (len(targets) // len(signals)), targets, strict=True):
        if len(weights) not in (1, len(target)):
            raise ValueError(
                f"Expected error weights with 1 or {len(target)} rows, got {shape_text(weights[:, 0])}."
            )
        spread.append(np.broadcast_to(weights, (len(target), *weights.shape[1:])))
    return spread
