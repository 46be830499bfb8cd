"""The arithmetic of the processing functions. Settings have MATLAB's fields, with positions from 0.

Data is checked float64, rows x samples. A map that changes nothing may return its argument itself.
"""

import numpy as np

from nntool.data.arrays import Indices, check_filled, check_finite, column_blocks, row_ranges
from nntool.functions.scaling import Scaling
from nntool.objective import Array
from nntool.params import Struct

# mapminmax and mapstd


def fit_minmax(x: Array, params: Struct) -> Struct:
    return minmax_settings(*row_ranges(x, "data"), params.ymin, params.ymax)


def minmax_settings(xmin: Array, xmax: Array, ymin: float = -1.0, ymax: float = 1.0) -> Struct:
    """Return the settings that map the columns xmin..xmax onto ymin..ymax."""
    if not ymin < ymax:
        raise ValueError(f"Expected ymin below ymax for mapminmax, got {ymin:g} and {ymax:g}.")
    xrange, rows = xmax - xmin, len(xmin)
    return Struct(
        name="mapminmax",
        xrows=rows,
        xmax=xmax,
        xmin=xmin,
        xrange=xrange,
        yrows=rows,
        ymax=ymax,
        ymin=ymin,
        yrange=ymax - ymin,
        **_rescaling(xmin, xrange, ymin, ymax - ymin),
    )


def fit_std(x: Array, params: Struct) -> Struct:
    low, high = row_ranges(x, "data")
    counts, means = _known_means(x)
    # Deviations are squared in units of the range, which neither overflows nor gives a constant row a spread.
    spread = high - low
    unit = np.where(spread > 0, spread, np.inf)
    squares = sum(_known_sums(((x[:, block] - means) / unit) ** 2)[1] for block in column_blocks(x))
    return std_settings(
        means, spread * np.sqrt(squares / np.maximum(counts - 1, 1)), params.ymean, params.ystd
    )


def std_settings(xmean: Array, xstd: Array, ymean: float = 0.0, ystd: float = 1.0) -> Struct:
    """Return the settings that map the columns xmean and xstd onto ymean and ystd."""
    rows = len(xmean)
    fields = _rescaling(xmean, xstd, ymean, ystd)
    return Struct(
        name="mapstd", xrows=rows, yrows=rows, xmean=xmean, xstd=xstd, ymean=ymean, ystd=ystd, **fields
    )


def apply_scaling(x: Array, settings: Struct) -> Array:
    y = x - settings.xoffset
    y *= settings.gain
    y += _origin(settings)
    return y


def reverse_scaling(y: Array, settings: Struct) -> Array:
    x = y - _origin(settings)
    x /= settings.gain
    x += settings.xoffset
    return x


def affine_scaling(settings: Struct) -> Scaling:
    rows = settings.xrows
    return Scaling(
        np.arange(rows), settings.xoffset.ravel(), settings.gain.ravel(), np.full(rows, _origin(settings))
    )


def _rescaling(xorigin: Array, xspread: Array, yorigin: float, yspread: float) -> dict[str, Array | bool]:
    """Return the fields of a per-row linear map, which leaves a row with no usable spread as it is."""
    with np.errstate(divide="ignore", over="ignore"):
        gain = yspread / xspread
    usable = np.isfinite(gain) & (gain != 0)
    gain, xoffset = np.where(usable, gain, 1.0), np.where(usable, xorigin, yorigin)
    return {
        "gain": gain,
        "xoffset": xoffset,
        "no_change": not np.count_nonzero((gain != 1) | (xoffset != yorigin)),
    }


def _origin(settings: Struct) -> float:
    return settings.ymin if "ymin" in vars(settings) else settings.ymean


# removeconstantrows


def fit_constants(x: Array, params: Struct) -> Struct:
    low, high = row_ranges(x, "data")
    varies = (high - low > params.max_range)[:, 0]
    keep, remove = varies.nonzero()[0], (~varies).nonzero()[0]
    constants = (low + (high - low) / 2)[remove]
    return Struct(
        name="removeconstantrows",
        max_range=params.max_range,
        keep=keep,
        remove=remove,
        value=constants,
        xrows=len(x),
        yrows=keep.size,
        constants=constants,
        no_change=not remove.size,
    )


def apply_constants(x: Array, settings: Struct) -> Array:
    return x[settings.keep] if len(settings.remove) else x


def reverse_constants(y: Array, settings: Struct) -> Array:
    if not len(settings.remove):
        return y
    x = np.empty((settings.xrows, y.shape[1]))
    x[settings.keep], x[settings.remove] = y, settings.constants
    return x


def affine_constants(settings: Struct) -> Scaling:
    return Scaling.identity(len(settings.keep))._replace(rows=settings.keep)


# fixunknowns


def fit_unknowns(x: Array, params: Struct) -> Struct:
    check_filled(x, "data")
    check_finite(x, "data")
    counts, means = _known_means(x)
    gaps = counts[:, 0] < x.shape[1]
    unknown = gaps.nonzero()[0]
    return Struct(
        name="fixunknowns",
        xrows=len(x),
        yrows=len(x) + unknown.size,
        unknown=unknown,
        known=(~gaps).nonzero()[0],
        shift=gaps.cumsum() - gaps,  # how far down each row moves
        xmeans=means,
        no_change=not unknown.size,
    )


def apply_unknowns(x: Array, settings: Struct) -> Array:
    if not len(settings.unknown):
        return x
    places = _value_rows(settings)
    y = np.empty((settings.yrows, x.shape[1]))
    y[places] = x
    for row in settings.unknown:
        missing = np.isnan(x[row])
        y[places[row], missing] = settings.xmeans[row]
        y[places[row] + 1] = ~missing
    return y


def reverse_unknowns(y: Array, settings: Struct) -> Array:
    if not len(settings.unknown):
        return y
    places = _value_rows(settings)
    x = y[places]
    for row in settings.unknown:
        x[row, y[places[row] + 1] < 0.5] = np.nan
    return x


def affine_unknowns(settings: Struct) -> Scaling | None:
    return None if len(settings.unknown) else Scaling.identity(settings.xrows)


def _value_rows(settings: Struct) -> Indices:
    return np.arange(settings.xrows) + settings.shift


# processpca


def triangular_factor(x: Array) -> Array:
    """Return a few rows that have the singular values and directions of all the samples without NaN."""
    factor = np.empty((0, len(x)))
    for block in column_blocks(x, least=8 * len(x) + 1):
        samples = x[:, block].T
        complete = samples[~np.isnan(samples).any(axis=1)]
        factor = np.asarray(np.linalg.qr(np.vstack([factor, complete]), mode="r"))
    return factor


def fit_pca(x: Array, params: Struct) -> Struct:
    check_filled(x, "data")
    check_finite(x, "data")
    factor = triangular_factor(x)
    if not factor.any():
        raise ValueError(
            "processpca needs a sample that is not all zero and has no NaN. Apply fixunknowns first."
        )
    _, strengths, directions = np.linalg.svd(factor, full_matrices=False)
    variances = (strengths / strengths[0]) ** 2
    shares = variances / variances.sum()
    if shares[0] < params.maxfrac:
        raise ValueError(
            f"maxfrac {params.maxfrac:g} drops every component: the largest share is {shares[0]:.3g}."
        )
    transform = directions[shares >= params.maxfrac]
    # LAPACK's signs vary between builds, so each direction's largest entry is made positive.
    # Of two that tie, as for any two standardised rows, rounding must not choose.
    sizes = np.abs(transform)
    largest = (sizes >= (1 - 1e-8) * sizes.max(axis=1, keepdims=True)).argmax(axis=1, keepdims=True)
    transform *= np.sign(np.take_along_axis(transform, largest, axis=1))
    return Struct(
        name="processpca",
        xrows=len(x),
        maxfrac=params.maxfrac,
        yrows=len(transform),
        transform=transform,
        inverseTransform=transform.T.copy(),
        no_change=False,
    )


def apply_pca(x: Array, settings: Struct) -> Array:
    return settings.transform @ x


def reverse_pca(y: Array, settings: Struct) -> Array:
    return settings.inverseTransform @ y


def _known_sums(x: Array) -> tuple[Array, Array]:
    """Return the count and the sum of each row's values other than NaN, as columns."""
    sums = x.sum(axis=1, keepdims=True)
    if not np.count_nonzero(np.isnan(sums)):
        return np.full(sums.shape, float(x.shape[1])), sums
    known = ~np.isnan(x)
    return known.sum(axis=1, keepdims=True), np.where(known, x, 0).sum(axis=1, keepdims=True)


def _known_means(x: Array) -> tuple[Array, Array]:
    """Return the count and the mean of each row's values other than NaN; the mean of none is 0."""
    counts, sums = np.zeros((2, len(x), 1))
    for block in column_blocks(x):
        count, total = _known_sums(x[:, block])
        counts += count
        sums += total
    return counts, sums / np.maximum(counts, 1)
