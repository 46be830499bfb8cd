"""The linear algebra of radial designs: Gaussian tables, output weights, and the choice of centres."""

from collections.abc import Iterator

import numpy as np

from nntool.data.arrays import Indices
from nntool.data.pieces import VALUE_COST, pieces
from nntool.engine.job import aligned
from nntool.engine.program import padded
from nntool.kernels.deflation import deflate, substitute, triangulate
from nntool.objective import Array

PIVOTED_SAMPLES = 500  # up to here an exact design is solved as MATLAB solves it
_EPSILON = np.finfo(float).eps
_LEAST_EXPONENT = -92.0  # 1e-40 is as good as 0, and its products stay clear of the slow subnormal numbers
_SURE_PIVOT = 1e-12  # of the greatest product: below it, rounding could change the order
_ROUNDING = 1e-13  # a candidate with no more than this share of its length left is only rounding error


def gaussians(centres: Array, p: Array, bias: float, out: Array | None = None) -> Array:
    """Return the centres x samples outputs of a radial layer. Both come in columns."""
    from scipy.spatial.distance import cdist

    centres, samples = np.ascontiguousarray(centres.T), np.ascontiguousarray(p.T)
    table = np.empty((len(centres), len(samples))) if out is None else out
    for piece in pieces(len(centres), samples.size + VALUE_COST * len(samples)):
        room = table[piece] if table.flags.c_contiguous else None
        exponents = cdist(centres[piece], samples, "sqeuclidean", out=room)
        with np.errstate(over="ignore"):
            exponents *= -bias * bias
        np.exp(np.maximum(exponents, _LEAST_EXPONENT, out=exponents), out=table[piece])
    return table


def _system(centres: Array, p: Array, t: Array, bias: float) -> Array:
    """Return padded rows with a column for each sample: the Gaussians, the bias's ones, and the targets."""
    count, samples = centres.shape[1], p.shape[1]
    rows = aligned(count + 1 + len(t), padded(samples))
    gaussians(centres, p, bias, rows[:count, :samples])
    rows[count, :samples], rows[count + 1 :, :samples] = 1, t
    return rows


def basic_solution(centres: Array, p: Array, t: Array, bias: float) -> Array:
    """Return the [W b] of least error over these centres. As in MATLAB's division, needless weights are 0."""
    rows, unknowns = _system(centres, p, t, bias), centres.shape[1] + 1
    lengths, order = np.einsum("ij,ij->i", rows[:unknowns], rows[:unknowns]), np.arange(unknowns)
    floor = (max(unknowns, p.shape[1]) * _EPSILON) ** 2 * lengths.max()
    shares, rank = np.zeros((min(unknowns, p.shape[1]), len(rows))), 0
    for piece in pieces(len(shares), rows.size):
        if (rank := triangulate(rows, lengths, order, shares, floor, piece.start, piece.stop)) < piece.stop:
            break
    solution = np.zeros((len(t), unknowns))
    for piece in pieces(len(t), rank * rank):
        substitute(shares, order[:rank], unknowns + piece.start, solution[piece])
    return solution


def exact_solution(p: Array, t: Array, bias: float) -> Array:
    """Return [W b] for a centre on every sample. There is one unknown more than there are equations."""
    from scipy.linalg import lapack

    count = p.shape[1]
    rows = np.empty((count + 1, count))
    table, rows[-1] = gaussians(p, p, bias, rows[:-1]), 1
    if count <= PIVOTED_SAMPLES:
        if (spare := _last_pivot(rows)) is None:
            return basic_solution(p, p, t, bias)
        factor = lapack.dpotrf(table.T, lower=True, clean=False, overwrite_a=True)[0]
        return _interpolant(factor, np.arange(count), t, [spare])
    factor, order, rank, _ = lapack.dpstrf(table.T, lower=True, overwrite_a=True)
    kept = order[:rank] - 1
    if rank == count:
        return _interpolant(factor, kept, t, kept)
    del rows, table, factor  # repeated samples, or a spread so wide that the Gaussians are alike
    solution = np.zeros((len(t), count + 1))
    solution[:, np.append(kept, count)] = _least_squares(gaussians(p[:, kept], p, bias), t)
    return solution


def _interpolant(factor: Array, order: Indices, t: Array, balanced: Indices | list[int]) -> Array:
    """Return the exact [W b] whose `balanced` columns sum to 0, given the table's Cholesky factor."""
    from scipy.linalg import lapack

    solved = np.zeros((len(t) + 1, len(order) + 1))
    solved[:, order] = lapack.dpotrs(factor, np.vstack([t[:, order], np.ones(len(order))]).T, lower=True)[0].T
    solved[-1, -1] = -1  # this row now gives outputs of 0, so any multiple of it can be added to the others
    excess = solved[:, balanced].sum(axis=1)
    return solved[:-1] - np.outer(excess[:-1], solved[-1] / excess[-1])


def _last_pivot(rows: Array) -> int | None:
    """Return the unknown that `basic_solution` would set to 0, unless the rows are too nearly dependent.

    Cholesky's pivots on the rows' products are those of QR on the rows, and far quicker to find.
    """
    from scipy.linalg import blas, lapack

    products = blas.dsyrk(1.0, rows.T, trans=True, lower=True)
    least = _SURE_PIVOT * products.diagonal().max()
    _, order, rank, _ = lapack.dpstrf(products, tol=least, lower=True, overwrite_a=True)
    return int(order[-1]) - 1 if rank == rows.shape[1] else None


def _least_squares(a: Array, t: Array) -> Array:
    """Return [W b] for independent rows of a. They may well hold a constant, so b is the targets' mean."""
    from scipy.linalg import lapack

    mean = t.mean(axis=1, keepdims=True)
    weights = lapack.dgels(a.T, (t - mean).T, lwork=64 * (len(a) + len(t)), overwrite_a=True)[1]
    return np.concatenate([weights[: len(a)].T, mean], axis=1)


def best_centres(p: Array, t: Array, bias: float) -> Iterator[tuple[int, float]]:
    """Yield samples in the order that helps most, each with the mean squared error that is then in reach.

    This is orthogonal least squares (Chen, Cowan and Grant, 1991): every candidate is kept orthogonal to
    the centres taken. It ends when the rest add nothing.
    """
    outputs, count = t.shape
    rows = _system(p, p, t, bias)
    candidates, ones, errors = rows[:count], rows[count], rows[count + 1 :]
    sizes = (t * t).sum(axis=1)
    sizes[sizes == 0] = 1
    unit, lengths, overlaps = np.zeros(len(ones)), np.empty(count), np.empty((count, outputs))

    def take_out() -> None:
        rows[count:] -= np.outer(np.einsum("ij,j->i", rows[count:], unit), unit)
        for piece in pieces(count, errors.size):
            deflate(candidates[piece], unit, errors, lengths[piece], overlaps[piece])

    take_out()
    floors = _ROUNDING**2 * lengths
    while (useful := np.flatnonzero(lengths > floors)).size:
        shares = overlaps[useful] ** 2 / (lengths[useful, None] * sizes)
        best = int(useful[(shares * shares).sum(axis=1).argmax()])
        unit[:] = rows[best] / np.sqrt(lengths[best])
        floors[best] = np.inf
        take_out()
        spare = (ones * ones).sum()
        offsets = (errors * ones).sum(axis=1, keepdims=True) / (
            spare if spare > _ROUNDING**2 * count else np.inf
        )
        yield best, float(((errors - offsets * ones) ** 2).sum() / t.size)
