"""Small operations on blocks of rows."""

from typing import Any

from nntool.kernels.codes import LANES, PITCH, Flag, Op
from nntool.kernels.memory import read, read_word, write
from nntool.kernels.vectors import copy_lanes, fma, load, root, spread, store
from nntool.runtime.compiler import inlined, part


@part
def multiply(op: Any, c: int, a: int, b: int, n: int) -> None:
    """Multiply a by the block b, or for SCALE_ROWS by one factor a row."""
    by_row, add = op.code == Op.SCALE_ROWS, op.flags & Flag.ADD.value
    for row in range(op.m):
        source, factor, target = a + row * op.a.stride, b + row * op.b.stride, c + row * op.c.stride
        for column in range(0, n, LANES):
            value = load(source + column) * (spread(read(factor)) if by_row else load(factor + column))
            store(target + column, value + load(target + column) if add else value)


@part
def row_product(op: Any, c: int, a: int, b: int, d: int, n: int) -> None:
    k, step, stride = op.k, op.a.across, op.b.stride
    for column in range(0, n, LANES):
        # Four sums shorten the chain of dependent additions.
        first = load(c + column) if op.flags & Flag.ADD.value else spread(0.0)
        second = third = fourth = spread(0.0)
        left, right = a, b + column
        for _ in range(k >> 2):
            first = fma(read(left), load(right), first)
            second = fma(read(left + step), load(right + stride), second)
            third = fma(read(left + 2 * step), load(right + 2 * stride), third)
            fourth = fma(read(left + 3 * step), load(right + 3 * stride), fourth)
            left += 4 * step
            right += 4 * stride
        for rest in range(k & 3):
            first = fma(read(left + rest * step), load(right + rest * stride), first)
        if k > 3:
            first = first + (second + third + fourth)
        store(c + column, first * load(d + column) if op.flags & Flag.TIMES.value else first)


@part
def copy(op: Any, c: int, a: int, n: int) -> None:
    source_step, target_step, add = op.a.across, op.c.across, op.flags & Flag.ADD.value
    whole = 0 if add else n // LANES
    for row in range(op.m):
        source, target = a + row * op.a.stride, c + row * op.c.stride
        for _ in range(whole):
            copy_lanes(target, target_step, source, source_step)
            source += LANES * source_step
            target += LANES * target_step
        for _ in range(n - whole * LANES):
            write(target, read(source) + read(target) if add else read(source))
            source += source_step
            target += target_step


@part
def form_pairs(c: int, rows: int, a: int, table: int, terms: int, step: int, n: int) -> None:
    """Row i is the product of the rows of a at the table's offsets 2i and 2i + 1, summed over the terms."""
    for row in range(rows):
        left, right, target = (
            a + read_word(table + 2 * row),
            a + read_word(table + 2 * row + 1),
            c + row * PITCH,
        )
        for column in range(0, n, LANES):
            store(target + column, load(left + column) * load(right + column))
        for _ in range(1, terms):
            left += step
            right += step
            for column in range(0, n, LANES):
                store(target + column, fma(load(left + column), load(right + column), load(target + column)))


@part
def distance(op: Any, c: int, a: int, b: int, n: int) -> None:
    """Work on four rows by two vectors at a time. A block past an edge repeats the last row or vector."""
    sign = -1.0 if op.flags & Flag.NEGATE.value else 1.0
    last, depth, down, across, pitch = op.m - 1, op.k, op.a.stride, op.a.across, op.b.stride
    for r0 in range(0, last + 1, 4):
        r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
        for left in range(0, n, 2 * LANES):
            right = min(left + LANES, n - LANES)
            s0 = s1 = s2 = s3 = (spread(0.0), spread(0.0))
            for k in range(depth):
                x, w = (load(b + k * pitch + left), load(b + k * pitch + right)), a + k * across
                s0, s1 = _add_squares(s0, x, read(w + r0 * down)), _add_squares(s1, x, read(w + r1 * down))
                s2, s3 = _add_squares(s2, x, read(w + r2 * down)), _add_squares(s3, x, read(w + r3 * down))
            _store_roots(c + r0 * op.c.stride, left, right, sign, s0)
            _store_roots(c + r1 * op.c.stride, left, right, sign, s1)
            _store_roots(c + r2 * op.c.stride, left, right, sign, s2)
            _store_roots(c + r3 * op.c.stride, left, right, sign, s3)


@inlined
def _add_squares(sums: Any, x: Any, weight: float) -> Any:
    first, second = x[0] - weight, x[1] - weight
    return fma(first, first, sums[0]), fma(second, second, sums[1])


@inlined
def _store_roots(row: int, left: int, right: int, sign: float, sums: Any) -> None:
    store(row + left, sign * root(sums[0]))
    store(row + right, sign * root(sums[1]))
