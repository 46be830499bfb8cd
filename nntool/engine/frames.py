"""The two ways to hold a layer's signals in scratch space, and the products that go with each."""

import itertools
from collections.abc import Container, Iterable
from typing import NamedTuple

from nntool.engine.layout import GroupLayout, unaliased
from nntool.engine.program import UNUSED, BufferBlock, Phase, padded
from nntool.kernels.codes import LANES, PITCH, TILE, Buffer, Flag, Op, Transfer
from nntool.kernels.machine import WORK_RESERVED

_DEPTH = 96  # source rows in one product, so that a strip of them stays in the first-level cache


class WeightedSource(NamedTuple):
    """A weight matrix of `size` columns, times a source of that many rows."""

    weights: BufferBlock
    size: int
    source: BufferBlock


class Scratch:
    """Hands out the WORK buffer. It starts as zeros, which is what lies past the end of a sequence."""

    def __init__(self) -> None:
        self.size = WORK_RESERVED

    def take(self, rows: int, pitch: int = PITCH) -> BufferBlock:
        block = BufferBlock(Buffer.WORK, self.size, pitch)
        self.size += padded(rows * pitch)
        return block


class Frame:
    """Layers as rows of columns. `net` holds the slopes once the transfer function has run.

    A signal spans the whole sequence, unless `passing` lists it as ("net", layer) or the like. Then it is a
    ring that holds one window and what delays reach from there, which stays in cache on any length.
    """

    product = Op.PRODUCT

    def __init__(
        self, layout: GroupLayout, scratch: Scratch, layers: Iterable[int], training: bool,
        passing: Container[tuple[str, int]] = (),
    ) -> None:  # fmt: skip
        self.layout, self.scratch = layout, scratch
        self.ring = 1 << (TILE + layout.history - 1).bit_length()
        self.net: dict[int, BufferBlock] = {}
        self.out: dict[int, BufferBlock] = {}
        self.delta: dict[int, BufferBlock] = {}
        for index in layers:
            size, linear = (
                layout.plan.layers[index].size,
                layout.plan.layers[index].transfer == Transfer.LINEAR,
            )
            self.out[index] = self.signal(size, ("out", index) in passing)
            self.net[index] = self.out[index] if linear else self.signal(size, ("net", index) in passing)
            if training:
                self.delta[index] = self.signal(size, ("delta", index) in passing)

    def signal(self, size: int, passing: bool = False) -> BufferBlock:
        if passing:
            return self.allocate(size, self.ring)._replace(mask=self.ring - 1)
        margin = padded(self.layout.history)
        return self.allocate(size, self.layout.columns + 2 * margin).at(0, margin)

    def allocate(self, size: int, columns: int) -> BufferBlock:
        return self.scratch.take(size, unaliased(columns))._replace(advance=1)

    def shape(self, phase: Phase, size: int) -> tuple[int, int]:
        """Return the m and n of an instruction on a layer of this size."""
        return size, phase.columns

    def operands(self, size: int, term: WeightedSource) -> tuple[BufferBlock, BufferBlock]:
        return term.weights, term.source

    def combine(
        self, phase: Phase, target: BufferBlock, size: int, terms: list[WeightedSource],
        *, add: bool = False, bias: BufferBlock | None = None, times: BufferBlock | None = None,
    ) -> None:  # fmt: skip
        """Emit target = (target if add) + bias + the terms, all multiplied by `times`."""
        shape = self.shape(phase, size)
        pieces = []
        for term in terms:
            a, b = self.operands(size, term)
            depth = -(-term.size // -(-term.size // _DEPTH)) if term.size else 1
            pieces += [(a.at(0, k), b.at(k), min(depth, term.size - k)) for k in range(0, term.size, depth)]
        if not pieces and (bias or times or not add):
            pieces = [(UNUSED, UNUSED, 0)]
        for position, (a, b, depth) in enumerate(pieces, 1):
            flags = Flag.ADD if add or position > 1 else 0
            if position == len(pieces):
                flags |= (Flag.BIAS if bias else 0) | (Flag.TIMES if times else 0)
            ahead = self._prefetch(b, size, depth)
            extra = bias or times or UNUSED
            phase.emit(self.product, *shape, target, a, b, extra, k=depth, flags=flags, prefetch=ahead)

    def _prefetch(self, source: BufferBlock, size: int, depth: int) -> tuple[int, int]:
        """Return how far ahead a product of packed inputs fetches those that come next, and how fast."""
        if source.buffer != Buffer.DATA or self.layout.steps or not size:
            return 0, 0
        ahead = self.layout.size if self.layout.input_rows <= _DEPTH else depth * PITCH
        turns = depth * -(-size // 6) * 4  # of the inner loop, over a tile in blocks of 6 x 32
        return ahead, min(-(-PITCH * (depth + 1) // turns), LANES)


class NeuronFrame(Frame):
    """The layers of a loop with neurons along the lanes, since a lone sequence cannot fill them."""

    product = Op.ROW_PRODUCT

    def __init__(
        self, layout: GroupLayout, scratch: Scratch, layers: list[int], training: bool, prologue: Phase
    ) -> None:
        super().__init__(layout, scratch, layers, training, set(itertools.product(("out", "delta"), layers)))
        self.prologue = prologue
        for delta in self.delta.values():  # the steps past the end have none
            prologue.emit(Op.PRODUCT, 1, self.ring * delta.advance, delta)

    def allocate(self, size: int, columns: int) -> BufferBlock:
        return self.scratch.take(columns, padded(size)).transposed()._replace(advance=padded(size))

    def shape(self, phase: Phase, size: int) -> tuple[int, int]:
        return 1, padded(size)

    def operands(self, size: int, term: WeightedSource) -> tuple[BufferBlock, BufferBlock]:
        weights = self.scratch.take(term.size, padded(size))
        self.prologue.emit(Op.COPY, term.size, size, weights, term.weights.transposed())
        return term.source.transposed(), weights
