"""Cholesky's method on the blocked product. For a few hundred rows it is over twice as fast as LAPACK.

Rows of the factor U are finished a panel at a time. Further columns go through the same elimination: the
right-hand side, and if asked the identity, which turns into the inverse of U'.
"""

import math
from typing import Any

from numba import types

from nntool.kernels.codes import LANES, Flag
from nntool.kernels.memory import address_of, atomic_add, atomic_read, atomic_write, give_way, read, write
from nntool.kernels.products import product
from nntool.kernels.vectors import fma, load, spread, store, total
from nntool.runtime.compiler import kernel, part, specialise

SHARED_SIZE = 500  # the least size that is worth more threads
_STRIP = 4 * LANES
_TALL_SIZE, _TALL_PANEL = 250, 3 * LANES  # more rows at once read the finished ones less often
# The work array starts with the next row to claim and the count of those finished, both zero at first.
_FINISHED, HEADER = 1, LANES


def work_size(n: int, invert: bool) -> int:
    return (n + 1) * (n + 2 * LANES) * (1 + invert) + HEADER + LANES


@part
def _fill_row(row: int, source: int, first: int, n: int, end: int) -> None:
    """Start a row as minus the matrix's, so that the products of earlier rows are added to it."""
    whole = n // LANES * LANES
    for column in range(first, whole, LANES):
        store(row + column, 0.0 - load(source + column))
    for column in range(whole, end, LANES):
        store(row + column, 0.0)
    for column in range(whole, n):
        write(row + column, -read(source + column))


@part
def _finish_row(panel: int, pitch: int, row: int, width: int) -> bool:
    """Eliminate the panel's earlier rows from one row, whose diagonal then holds its own reciprocal."""
    at = panel + row * pitch
    pivot = -read(at + row)
    for earlier in range(row):
        pivot -= read(panel + earlier * pitch + row) ** 2
    if not 0 < pivot < math.inf:
        return False
    scale = 1 / math.sqrt(pivot)
    for column in range(0, width, LANES):
        values = load(at + column)
        for above in range(panel, at, pitch):
            values = fma(read(above + row), load(above + column), values)
        store(at + column, values * -scale)
    write(at + row, scale)
    return True


@part
def _add_rows(
    u: int, pitch: int, first: int, last: int, start: int, stop: int, inverse: int, invert: bool
) -> None:
    """Eliminate the finished rows start..stop from the rows first..last."""
    end, panel = inverse + invert * stop, u + first * pitch
    for column in range(first, end if start < stop else 0, _STRIP):
        top = max(column - inverse, start)  # the inverse is triangular
        product(
            Flag.ADD.value, last - first, min(_STRIP, end - column), stop - top, panel + column, pitch,
            u + top * pitch + first, 1, pitch, u + top * pitch + column, pitch, 0, 0, u, 0,
        )  # fmt: skip


@part
def _wait_for(board: int, rows: int) -> bool:
    """Wait until so many rows are finished, and tell whether all is well."""
    while True:
        finished = atomic_read(board + _FINISHED)
        if finished < 0 or finished >= rows:
            return finished >= 0
        give_way()


@kernel
def _solve(matrix: Any, shift: float, right: Any, work: Any, invert: bool, leads: bool) -> float:
    """Overwrite `right` with the solution, or else return the trace of the inverse. NaN is failure.

    Any number of threads may make the same call, of which one leads and gets the result.
    """
    n, board = right.size, address_of(work)
    inverse = (n + LANES) // LANES * LANES  # the column where the identity starts
    pitch = inverse * (1 + invert) | LANES
    u = (board + HEADER + LANES - 1) // LANES * LANES
    height = _TALL_PANEL if n >= _TALL_SIZE else LANES
    while True:
        first = atomic_add(board, height)
        if first >= n:
            break
        last = min(first + height, n)
        for i in range(first, last):
            _fill_row(u + i * pitch, address_of(matrix) + i * n, first, n, pitch)
            write(u + i * pitch + i, -matrix[i, i] - shift)
            write(u + i * pitch + n, -right[i])
            if invert:
                write(u + i * pitch + inverse + i, -1.0)
        # Other threads may still be at the last panels, so what the earlier ones give is added first.
        start = 0
        for stop in (max(first - 2 * height, 0) if n >= SHARED_SIZE else 0, first):
            if not _wait_for(board, stop):
                return math.nan
            _add_rows(u, pitch, first, last, start, stop, inverse, invert)
            start = stop
        for top in range(first, last, LANES):
            bottom, end = min(top + LANES, last), inverse + invert * (top + LANES)
            _add_rows(u, pitch, top, bottom, first, top, inverse, invert)
            for row in range(bottom - top):
                if not _finish_row(u + top * pitch + top, pitch, row, end - top):
                    atomic_write(board + _FINISHED, -1)
                    return math.nan
        atomic_write(board + _FINISHED, last)
    if not (leads and _wait_for(board, n)):
        return math.nan
    solution, trace = u + n * pitch, 0.0
    _fill_row(solution, 0, 0, 0, pitch)
    for i in range(n - 1, -1, -1):
        row, summed = u + i * pitch, spread(0.0)
        if invert:
            for column in range(inverse, inverse + i + 1, LANES):
                summed = fma(load(row + column), load(row + column), summed)
            trace += total(summed)
        else:
            for column in range(inverse - LANES, i - LANES, -LANES):
                summed = fma(load(row + column), load(solution + column), summed)
            right[i] = (read(row + n) - total(summed)) * read(row + i)
            write(solution + i, right[i])
    return trace


cholesky = specialise(
    _solve,
    types.Array(types.float64, 2, "C", readonly=True),
    types.float64,
    types.float64[::1],
    types.float64[::1],
    types.boolean,
    types.boolean,
)
