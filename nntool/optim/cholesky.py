"""Damped positive definite systems."""

import math

import numpy as np

from nntool.kernels.cholesky import HEADER, SHARED_SIZE, cholesky, work_size
from nntool.kernels.pool import run_together
from nntool.objective import Array

_LAPACK_SIZE = 2500  # below it, LAPACK's threads cost the engine more, spinning afterwards, than they save
_NOISE_MARGIN = 10  # rounding does not scatter eigenvalues evenly about 0


def solve(matrix: Array, shift: float, right: Array) -> Array | None:
    """Solve ``(matrix + shift I) x = right``. Return None if that is not numerically positive definite."""
    if len(matrix) >= _LAPACK_SIZE:
        from scipy.linalg import lapack

        factor = _lapack_factor(matrix, shift)
        return None if factor is None else lapack.dpotrs(factor, right, lower=1)[0]
    solution = right.copy()
    return None if math.isnan(_eliminate(matrix, shift, solution, False)) else solution


def effective_rank(matrix: Array, shift: float) -> float:
    """Return ``n - shift trace(inv(matrix + shift I))``: how many eigenvalues stand out above the shift."""
    rank = len(matrix) - shift * _trace_of_inverse(matrix, shift)
    if rank >= 0:
        return rank
    # Rounding has left eigenvalues near -shift or below, so any about as far above 0 are just as false.
    values = np.linalg.eigvalsh(matrix)
    values = values[values > _NOISE_MARGIN * abs(values[0])]
    return float(np.sum(values / (values + shift)))


def _trace_of_inverse(matrix: Array, shift: float) -> float:
    if len(matrix) < _LAPACK_SIZE:
        return _eliminate(matrix, shift, np.zeros(len(matrix)), True)
    from scipy.linalg import lapack

    factor = _lapack_factor(matrix, shift, clean=True)
    if factor is None:
        return math.nan
    inverse = lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
    return float(np.einsum("ij,ij->", inverse, inverse))


def _eliminate(matrix: Array, shift: float, right: Array, invert: bool) -> float:
    n = right.size
    if matrix.shape != (n, n):
        raise ValueError(f"Expected a {n} x {n} matrix for {n} weights, but its shape is {matrix.shape}.")
    work = np.empty(work_size(n, invert))
    work[:HEADER] = 0
    arguments = np.ascontiguousarray(matrix), shift, right, work, invert
    return cholesky()(*arguments, True) if n < SHARED_SIZE else run_together(cholesky(), *arguments, most=4)


def _lapack_factor(matrix: Array, shift: float, clean: bool = False) -> Array | None:
    """Return the Cholesky factor in the lower triangle; the upper one is zeroed only if `clean`."""
    from scipy.linalg import lapack

    shifted = matrix.copy()
    shifted.ravel()[:: len(matrix) + 1] += shift
    # The transpose is the same matrix in LAPACK's order.
    factor, failure = lapack.dpotrf(shifted.T, lower=1, clean=clean, overwrite_a=1)
    return None if failure else factor
