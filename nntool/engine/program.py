"""Assembling instructions into the array that the machine runs."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nntool.kernels.codes import LANES, Buffer, Flag, Op

WINDOW = -1  # as a size: however many columns the current window has
_ELEMENT_COST = {Op.ACTIVATE: 20, Op.ERROR: 10, Op.NORMALISE: 40, Op.COPY: 16}  # in multiply-adds


def padded(count: int, multiple: int = LANES) -> int:
    return -(-count // multiple) * multiple


class BufferBlock(NamedTuple):
    """A strided matrix in one of the machine's buffers. It moves by `advance` with the current column."""

    buffer: int
    offset: int
    stride: int = 0
    across: int = 1
    advance: int = 0
    lag: int = 0
    mask: int = -1  # a power of two less one makes a ring

    def at(self, row: int, column: int = 0) -> "BufferBlock":
        return BufferBlock(self.buffer, self.offset + row * self.stride + column * self.across, *self[2:])

    def delayed(self, columns: int) -> "BufferBlock":
        return BufferBlock(*self[:5], self.lag + columns, self.mask)

    def transposed(self) -> "BufferBlock":
        return BufferBlock(self.buffer, self.offset, self.across, self.stride, *self[4:])


UNUSED = BufferBlock(Buffer.WORK, 0)


class Phase:
    """Instructions that run on each window of a group's columns in turn."""

    def __init__(self, flags: int = 0) -> None:
        self.flags = flags
        self.segments: list[tuple[int, list[tuple[int, ...]]]] = [(0, [])]
        self.cost = 0.0  # multiply-adds a column, roughly

    @property
    def columns(self) -> int:
        """How many columns an instruction emitted now is to cover."""
        return self.segments[-1][0] or WINDOW

    @contextlib.contextmanager
    def stepping(self, columns: int) -> Iterator[None]:
        """Repeat the instructions emitted inside for each step of so many columns."""
        self.segments.append((columns, []))
        yield
        self.segments.append((0, []))

    def emit(
        self, code: Op, m: int, n: int, c: BufferBlock,
        a: BufferBlock = UNUSED, b: BufferBlock = UNUSED, d: BufferBlock = UNUSED,
        *, k: int = 0, flags: int = 0, variant: int = 0, slot: int = 0, prefetch: tuple[int, int] = (0, 0),
    ) -> None:  # fmt: skip
        step, instructions = self.segments[-1]
        instructions.append((code, variant, flags, slot, m, n, k, *prefetch, *c, *a, *b, *d))
        cost = m * abs(n) * _ELEMENT_COST.get(code, abs(k) + 1)
        self.cost += (cost + 500) / step if step else cost  # a step waits on the one before

    def words(self) -> list[tuple[int, ...]]:
        body = []
        for step, instructions in self.segments:
            if instructions:
                body += [_control(Op.SEGMENT, self.flags, len(instructions), step), *instructions]
        return [_control(Op.PHASE, self.flags, len(body), 0), *body] if body else []


def _control(code: Op, flags: int, length: int, step: int) -> tuple[int, ...]:
    return (code, 0, flags, 0, length, step, 0, 0, 0, *UNUSED * 4)


class Program(NamedTuple):
    """Instructions, with the tables that they read and the room that they need."""

    code: NDArray[np.int64]
    tables: NDArray[np.int64]
    work: int
    sums: int
    cost: float


def assemble(phases: list[Phase], work: int, sums: int, tables: NDArray[np.int64] | None = None) -> Program:
    code = np.array([words for phase in phases for words in phase.words()], dtype=np.int64)
    cost = sum(phase.cost for phase in phases if not phase.flags & Flag.ONCE)
    return Program(code, np.zeros(1, np.int64) if tables is None else tables, work, sums, cost)
