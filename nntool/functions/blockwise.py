"""Dask matrices, worked through block by block so that they are never gathered.

Each fit reduces every block to a few columns, and gives the settings that the whole matrix would give.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nntool.data.arrays import as_array, check_finite, is_lazy, row_ranges, shape_text
from nntool.data.computing import check_dask_array, compute
from nntool.functions import transforms
from nntool.objective import Array
from nntool.params import Struct


class Ungathered(NamedTuple):
    """Marks a Dask matrix for `read_signals`, which gathers any other."""

    matrix: Any


def keep_lazy(x: Any, what: str) -> Any:
    """Return a Dask array as `Ungathered`, and other data as it is."""
    return Ungathered(lazy_matrix(x, what)) if is_lazy(x) else x


def lazy_matrix(x: Any, what: str) -> Any:
    """Return a Dask array as rows x samples, whose blocks are made float64 and checked when computed."""
    check_dask_array(x, what)
    if x.ndim not in (1, 2) or not x.size:
        raise ValueError(
            f"Expected {what} as a matrix with samples in columns, got a Dask array of {shape_text(x)}. "
            "Sequences are passed in memory, as con2seq makes them."
        )
    x = x if x.ndim == 2 else x[None]
    return map_blocks(partial(_checked, what=what), x, len(x))


def map_blocks(function: Callable[[Array], Array], x: Any, rows: int) -> Any:
    """Lazily apply a function that keeps a matrix's columns apart, and gives `rows` rows."""
    x = _whole_columns(x)
    return x.map_blocks(function, chunks=((rows,), x.chunks[1]), meta=np.empty((0, 0)))


def summaries(function: Callable[[Array], Any], x: Any) -> tuple[Any, ...]:
    """Compute a function of each block, and return the results in order."""
    import dask

    return compute(*map(dask.delayed(function), _whole_columns(x).to_delayed().ravel()))


def extremes(x: Any, what: str) -> Array:
    """Return a small matrix whose rows have the same ranges."""
    return np.hstack([end for ends in summaries(partial(row_ranges, what=what), x) for end in ends])


def _checked(block: Any, what: str) -> Array:
    values = as_array(block, what)
    check_finite(values, what)
    return values


def _whole_columns(x: Any) -> Any:
    if x.numblocks[0] > 1:
        x = x.rechunk((-1, "auto"), method="tasks")
    if 0 in x.chunks[1]:  # as a filter leaves them
        x = x.rechunk((-1, tuple(filter(None, x.chunks[1]))), method="tasks")
    return x


def _moments(block: Array) -> Array:
    """Return each row's count, mean, deviation, least and greatest value, as rows x 5."""
    settings = transforms.fit_std(block, Struct(ymean=0.0, ystd=1.0))
    counts = np.count_nonzero(~np.isnan(block), axis=1, keepdims=True)
    return np.hstack([counts, settings.xmean, settings.xstd, *row_ranges(block, "data")])


def _pooled_moments(x: Any) -> tuple[Array, Array, Array]:
    """Return each row's count, mean and deviation, as columns."""
    counts, means, deviations, low, high = np.moveaxis(np.stack(summaries(_moments, x)), 2, 0)
    count = counts.sum(axis=0)
    mean = (counts / np.maximum(count, 1) * means).sum(axis=0)
    spread = np.fmax.reduce(high) - np.fmin.reduce(low)
    unit = np.where(spread > 0, spread, 1)  # as in fit_std, so that the squares do not overflow
    with np.errstate(over="ignore", invalid="ignore"):  # only in a block with no known value
        squares = (counts - 1) * (deviations / unit) ** 2 + counts * ((means - mean) / unit) ** 2
    deviation = spread * np.sqrt(squares.sum(axis=0, where=counts > 0) / np.maximum(count - 1, 1))
    return count[:, None], mean[:, None], deviation[:, None]


def _fit_std(x: Any, params: Struct) -> Struct:
    _, mean, deviation = _pooled_moments(x)
    return transforms.std_settings(mean, deviation, params.ymean, params.ystd)


def _fit_unknowns(x: Any, params: Struct) -> Struct:
    count, mean, _ = _pooled_moments(x)
    return transforms.fit_unknowns(np.hstack([mean, np.where(count < x.shape[1], np.nan, mean)]), params)


def _fit_pca(x: Any, params: Struct) -> Struct:
    return transforms.fit_pca(np.vstack(summaries(transforms.triangular_factor, x)).T, params)


# The processing functions that need more of their data than its range.
LAZY_FITS: dict[str, Callable[[Any, Struct], Struct]] = {
    "mapstd": _fit_std,
    "fixunknowns": _fit_unknowns,
    "processpca": _fit_pca,
}
