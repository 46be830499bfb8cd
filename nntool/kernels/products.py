"""The two register-blocked matrix products, written out as LLVM vector code for the target CPU."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types

from nntool.kernels.codes import LANES, Flag
from nntool.kernels.memory import DOUBLE, WORD, pointer, primitive
from nntool.kernels.vectors import broadcast, call_llvm, shuffle
from nntool.runtime.internals import cgutils, target_cpu


class _Blocking(NamedTuple):
    """Block sizes, largest first, whose accumulators and operands just fit in the CPU's registers."""

    lanes: int
    product: dict[int, tuple[int, ...]]  # vectors of columns -> rows
    outer: tuple[tuple[int, ...], tuple[int, ...]]  # rows of a, rows of b


@functools.cache
def _blocking() -> _Blocking:
    triple, features = target_cpu()
    if "+avx512f" in features:
        return _Blocking(8, {4: (6, 4, 2, 1), 2: (1,), 1: (8, 2, 1)}, ((4, 2, 1), (6, 4, 2, 1)))
    if "+avx" in features:
        return _Blocking(4, {2: (6, 4, 2, 1)}, ((4, 2, 1), (3, 2, 1)))
    if triple.startswith(("aarch64", "arm64")):
        return _Blocking(2, {4: (6, 4, 2, 1)}, ((2, 1), (6, 2, 1)))
    return _Blocking(2, {4: (2, 1)}, ((2, 1), (3, 1)))


class _Matrix(NamedTuple):
    """Emits the accesses to a strided block of doubles."""

    builder: Any
    start: Any
    stride: Any
    across: Any = WORD(1)

    def at(self, row: Any, column: Any) -> "_Matrix":
        builder = self.builder
        row, column = (WORD(index) if isinstance(index, int) else index for index in (row, column))
        offset = builder.add(builder.mul(row, self.stride), builder.mul(column, self.across))
        return self._replace(start=builder.gep(self.start, [offset], source_etype=DOUBLE))

    def load(self, lanes: int) -> Any:
        kind = ir.VectorType(DOUBLE, lanes)
        return self.builder.load(self.builder.bitcast(self.start, kind.as_pointer()), align=8, typ=kind)

    def spread(self, lanes: int) -> Any:
        return broadcast(self.builder, self.builder.load(self.start, typ=DOUBLE), lanes)

    def store(self, value: Any) -> None:
        self.builder.store(value, self.builder.bitcast(self.start, value.type.as_pointer()), align=8)


@contextlib.contextmanager
def _loop(builder: Any, position: Any, stop: Any, step: int) -> Iterator[Any]:
    """Emit a loop that advances the variable `position` while a whole step fits before `stop`."""
    test, body, end = (builder.append_basic_block(name) for name in ("test", "body", "end"))
    builder.branch(test)
    builder.position_at_end(test)
    index = builder.load(position)
    following = builder.add(index, WORD(step), flags=["nsw"])
    builder.cbranch(builder.icmp_signed("<=", following, stop), body, end)
    builder.position_at_end(body)
    yield index
    builder.store(following, position)
    builder.branch(test)
    builder.position_at_end(end)


def _blocks(builder: Any, stop: Any, sizes: Any) -> Iterator[tuple[Any, int]]:
    """Emit one loop for each block size, which between them cover 0..stop. Yield (first index, size)."""
    position = cgutils.alloca_once_value(builder, WORD(0))
    for size in sizes:
        with _loop(builder, position, stop, size) as index:
            yield index, size


def _accumulators(builder: Any, rows: int, columns: int, lanes: int) -> dict[tuple[int, int], Any]:
    zero = ir.VectorType(DOUBLE, lanes)([0.0] * lanes)
    return {
        at: cgutils.alloca_once_value(builder, zero) for at in itertools.product(range(rows), range(columns))
    }


def _accumulate(builder: Any, variable: Any, left: Any, right: Any) -> None:
    builder.store(call_llvm(builder, "fmuladd", left, right, builder.load(variable)), variable)


def _prefetch(builder: Any, cursor: Any, pace: Any) -> None:
    """Emit a request for the words at the variable `cursor`, and move it on."""
    address, flag = builder.load(cursor), ir.IntType(32)
    target = pointer(builder, address, ir.IntType(8))
    signature = ir.FunctionType(ir.VoidType(), [target.type, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [target, flag(0), flag(2), flag(1)])  # read, into the second level, data
    builder.store(builder.add(address, pace), cursor)


@primitive(types.void, *[types.int64] * 15)
def product(builder: Any, flags: Any, m: Any, n: Any, k: Any, *operands: Any) -> None:
    """c = a b, modified by ADD, BIAS and TIMES. Each operand is an address and a stride; a has two."""
    c_at, c_stride, a_at, a_stride, a_across, b_at, b_stride, d_at, d_stride, upcoming, pace = operands
    cursor = cgutils.alloca_once_value(builder, upcoming)
    c = _Matrix(builder, pointer(builder, c_at), c_stride)
    a = _Matrix(builder, pointer(builder, a_at), a_stride, a_across)
    b = _Matrix(builder, pointer(builder, b_at), b_stride)
    d = _Matrix(builder, pointer(builder, d_at), d_stride)
    lanes, shapes, _ = _blocking()
    for column, width in _blocks(builder, n, [vectors * lanes for vectors in shapes]):
        for row, rows in _blocks(builder, m, shapes[width // lanes]):
            sums = _accumulators(builder, rows, width // lanes, lanes)
            for inner, _ in _blocks(builder, k, [1]):
                _prefetch(builder, cursor, pace)
                left, right = a.at(row, inner), b.at(inner, column)
                loaded = [right.at(0, j).load(lanes) for j in range(0, width, lanes)]
                for i in range(rows):
                    weight = left.at(i, 0).spread(lanes)
                    for j, values in enumerate(loaded):
                        _accumulate(builder, sums[i, j], weight, values)
            _finish_product(flags, sums, c.at(row, column), d.at(row, 0), column)


def _finish_product(
    flags: Any, sums: dict[tuple[int, int], Any], c: _Matrix, d: _Matrix, column: Any
) -> None:
    builder, lanes = c.builder, _blocking().lanes
    for flag, combine, operand in (
        (Flag.ADD, builder.fadd, lambda i, j: c.at(i, j).load(lanes)),
        (Flag.BIAS, builder.fadd, lambda i, j: d.at(i, 0).spread(lanes)),
        (Flag.TIMES, builder.fmul, lambda i, j: d.at(0, column).at(i, j).load(lanes)),
    ):
        with builder.if_then(builder.icmp_signed("!=", builder.and_(flags, WORD(int(flag))), WORD(0))):
            for (i, j), variable in sums.items():
                builder.store(combine(builder.load(variable), operand(i, j * lanes)), variable)
    for (i, j), variable in sums.items():
        c.at(i, j * lanes).store(builder.load(variable))


@primitive(types.void, *[types.int64] * 9)
def outer(builder: Any, m: Any, n: Any, k: Any, *operands: Any) -> None:
    """c[j, i] += row j of b times row i of a, over n columns. Each operand is an address and a stride."""
    c, a, b = (_Matrix(builder, pointer(builder, operands[i]), operands[i + 1]) for i in (0, 2, 4))
    lanes, _, (a_sizes, b_sizes) = _blocking()
    assert LANES % lanes == 0
    for b_row, b_rows in _blocks(builder, k, b_sizes):
        for a_row, a_rows in _blocks(builder, m, a_sizes):
            sums = _accumulators(builder, b_rows, a_rows, lanes)
            for column, _ in _blocks(builder, n, [lanes]):
                loaded = [b.at(b_row, column).at(j, 0).load(lanes) for j in range(b_rows)]
                for i in range(a_rows):
                    values = a.at(a_row, column).at(i, 0).load(lanes)
                    for j in range(b_rows):
                        _accumulate(builder, sums[j, i], values, loaded[j])
            for j in range(b_rows):
                totals = _lane_totals(builder, [builder.load(sums[j, i]) for i in range(a_rows)])
                target = c.at(b_row, a_row).at(j, 0)
                target.store(builder.fadd(target.load(a_rows), totals))


def _lane_totals(builder: Any, vectors: list[Any]) -> Any:
    """Emit the vector of the sums of 1, 2 or 4 vectors. Folding them together shares the shuffles."""

    def fold(first: Any, second: Any, lanes: int) -> Any:
        even, odd = (shuffle(builder, first, second, range(start, lanes, 2)) for start in (0, 1))
        return builder.fadd(even, odd)

    count = len(vectors)
    while len(vectors) > 1:
        vectors = [fold(u, v, 2 * u.type.count) for u, v in zip(vectors[::2], vectors[1::2], strict=True)]
    (result,) = vectors
    while result.type.count > count:
        result = fold(result, result, result.type.count)
    return result
