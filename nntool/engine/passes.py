"""The forward and backward passes over a layer graph, written as instructions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nntool.engine.frames import Frame, NeuronFrame, Scratch, WeightedSource
from nntool.engine.graph import Stage, stages
from nntool.engine.layout import COUPLED, ONES, GroupLayout, taps
from nntool.engine.plan import Link, Weighting
from nntool.engine.program import WINDOW, BufferBlock, Phase
from nntool.kernels.codes import Buffer, ErrorKind, Flag, Op, Transfer
from nntool.kernels.machine import SLOTS


class Tap(NamedTuple):
    """The block of a weight matrix that multiplies one delayed source."""

    layer: int
    source: int | None  # None for an input, whose delays are packed as rows
    delay: int
    offset: int
    size: int
    link: Link


class Passes:
    """Writes the instructions of one program. Its prologue runs first, once a group."""

    def __init__(self, layout: GroupLayout, training: bool) -> None:
        self.layout, self.plan = layout, layout.plan
        self.layers, self.stages = self.plan.layers, stages(self.plan)
        self.scratch, self.prologue = Scratch(), Phase(Flag.ONCE)
        self.taps = [list(self._taps_of(index)) for index in range(len(self.layers))]
        loops = [stage for stage in self.stages if stage.loops and layout.width == 1]
        passing = {signal for stage in loops for signal in self._only_passing(stage)}
        self.rows = self.stepped = Frame(layout, self.scratch, range(len(self.layers)), training, passing)
        if loops:
            looped = [index for stage in loops for index in stage.layers]
            self.stepped = NeuronFrame(layout, self.scratch, looped, training, self.prologue)

    def _only_passing(self, loop: Stage) -> Iterator[tuple[str, int]]:
        """Yield the rows that a loop stepped along its neurons needs for one window only."""
        for index in loop.layers:
            yield "net", index
            read_later = any(tap.delay and tap.source not in loop.layers for tap in self.taps[index])
            if not read_later and index not in self.plan.outputs:
                yield "delta", index

    def _taps_of(self, index: int) -> Iterator[Tap]:
        for link in self.layers[index].links:
            if link.from_input:
                yield Tap(index, None, 0, link.offset, self.plan.inputs[link.source] * len(link.delays), link)
                continue
            size = self.layers[link.source].size
            for position, delay in enumerate(link.delays):
                offset = link.offset + position * size * self.layers[index].size
                yield Tap(index, link.source, delay, offset, size, link)

    def weights(self, tap: Tap) -> BufferBlock:
        return BufferBlock(Buffer.WEIGHTS, tap.offset, 1, self.layers[tap.layer].size)

    def bias(self, index: int) -> BufferBlock | None:
        offset = self.layers[index].bias
        return None if offset is None else BufferBlock(Buffer.WEIGHTS, offset, 1)

    def source(self, tap: Tap, frame: Frame) -> BufferBlock:
        if tap.source is None:
            return self.layout.data(taps(self.plan).first_rows[tap.link.source, tap.link.delays])
        return frame.out[tap.source].delayed(tap.delay * self.layout.width)

    def learned(self, index: int) -> Iterator[tuple[int, int, BufferBlock]]:
        """Yield (offset, columns, source) for a layer's learnable matrices. A bias has a source of ones."""
        bias = self.layers[index].bias
        if bias is not None and bias < self.plan.learnable:
            yield bias, 1, ONES
        for tap in self.taps[index]:
            if tap.offset < self.plan.learnable and tap.size:
                yield tap.offset, tap.size, self.source(tap, self.rows)

    def readers(self, index: int) -> list[Tap]:
        return [tap for incoming in self.taps for tap in incoming if tap.source == index]

    def output_rows(self) -> Iterator[tuple[int, int]]:
        """Yield each output layer with its first row in the targets."""
        row = 0
        for index in self.plan.outputs:
            yield index, row
            row += self.layers[index].size

    def forward(self, phase: Phase) -> None:
        for stage in self.stages:
            for index in stage.layers:
                self._restore_state(index, stage)
                self.net_input(phase, index, stage)
            if not stage.loops:
                self.activate(phase, self.rows, stage.layers[0])
                continue
            frame = self.stepped
            self._move(phase, stage, frame.net, self.rows.net)
            with phase.stepping(self.layout.width):
                for index in stage.layers:
                    inside = self.terms(
                        [tap for tap in self.taps[index] if tap.source in stage.layers], frame
                    )
                    frame.combine(phase, frame.net[index], self.layers[index].size, inside, add=True)
                    self.activate(phase, frame, index)
            self._move(phase, stage, self.rows.out, frame.out)

    def net_input(self, phase: Phase, index: int, stage: Stage) -> None:
        """Emit the part of a net input that comes from outside the layer's loop."""
        layer = self.layers[index]
        if layer.multiplies or any(link.weighting != Weighting.DOT for link in layer.links):
            self._radial_net_input(phase, index, stage)
            return
        outside = self.terms([tap for tap in self.taps[index] if tap.source not in stage.layers], self.rows)
        self.rows.combine(phase, self.rows.net[index], layer.size, outside, bias=self.bias(index))

    def activate(self, phase: Phase, frame: Frame, index: int) -> None:
        function, net, out = self.layers[index].transfer, frame.net[index], frame.out[index]
        shape = frame.shape(phase, self.layers[index].size)
        if function in (Transfer.SOFTMAX, Transfer.WINNER):
            phase.emit(Op.NORMALISE, *shape, out, net, variant=function)
        elif function != Transfer.LINEAR:
            phase.emit(Op.ACTIVATE, *shape, out, net, variant=function)
        if function == Transfer.NORMALISED_GAUSSIAN:
            phase.emit(Op.NORMALISE, *shape, out, out, variant=Transfer.SOFTMAX)

    def measure(
        self, phase: Phase, kind: int, slot: int, results: BufferBlock | None, weighted: bool
    ) -> None:
        """Emit ERROR against a set of targets. Its results seed the deltas unless they have another home."""
        below = (self.layout.sets - 1 - slot) * self.plan.output_size
        for index, row in self.output_rows():
            home = results.at(row) if results else self.rows.delta[index]
            targets, coefficients = self.layout.outputs(slot).at(row), self.layout.coefficients(slot).at(row)
            phase.emit(
                Op.ERROR, self.layers[index].size, WINDOW, home, self.rows.out[index], targets, coefficients,
                k=below, flags=Flag.WEIGHTED if weighted else 0, variant=kind, slot=slot,
            )  # fmt: skip

    def jacobian_factors(self, phase: Phase, weighted: bool) -> BufferBlock:
        """Return rows that scale each output's derivatives to those of its residual, 0 where it is masked."""
        factors = self.scratch.take(self.plan.output_size)
        self.measure(phase, ErrorKind.ROOT_WEIGHT, 0, factors, weighted)
        return factors

    def backward(self, phase: Phase, through_time: bool) -> None:
        """Emit the deltas, and add the gradient to SUMS."""
        for stage in reversed(self.stages):
            readers = {
                i: [tap for tap in self.readers(i) if through_time or not tap.delay] for i in stage.layers
            }
            for index in stage.layers:
                outside = self._pulls(
                    [tap for tap in readers[index] if tap.layer not in stage.layers], self.rows
                )
                delta, seeded = self.rows.delta[index], index in self.plan.outputs
                if stage.loops:
                    self.rows.combine(phase, delta, self.layers[index].size, outside, add=seeded)
                else:
                    self.pull_back(phase, self.rows, index, delta, outside, seeded)
            if stage.loops:
                frame = self.stepped
                self._move(phase, stage, frame.delta, self.rows.delta)
                with phase.stepping(self.layout.width):
                    for index in reversed(stage.layers):
                        inside = self._pulls(
                            [tap for tap in readers[index] if tap.layer in stage.layers], frame
                        )
                        self.pull_back(phase, frame, index, frame.delta[index], inside, True)
                self._move(phase, stage, self.rows.delta, frame.delta)
            for index in stage.layers:
                self.weight_gradients(phase, index, self.learned(index))

    def weight_gradients(
        self, phase: Phase, index: int, matrices: Iterable[tuple[int, int, BufferBlock]]
    ) -> None:
        size = self.layers[index].size
        for offset, columns, source in matrices:
            gradient = BufferBlock(Buffer.SUMS, SLOTS + offset, size)
            phase.emit(Op.OUTER, size, WINDOW, gradient, self.rows.delta[index], source, k=columns)

    def pull_back(
        self,
        phase: Phase,
        frame: Frame,
        index: int,
        delta: BufferBlock,
        terms: list[WeightedSource],
        add: bool,
    ) -> None:
        """Emit the sum of the terms, taken back through the layer's transfer function."""
        function, size, slopes = self.layers[index].transfer, self.layers[index].size, frame.net[index]
        plain = function != Transfer.LINEAR and function not in COUPLED
        frame.combine(phase, delta, size, terms, add=add, times=slopes if plain else None)
        if function in COUPLED:
            phase.emit(Op.SOFTMAX_SLOPE, size, phase.columns, delta, delta, frame.out[index])
        if function == Transfer.NORMALISED_GAUSSIAN:
            phase.emit(Op.MULTIPLY, size, phase.columns, delta, delta, slopes)

    def terms(self, incoming: list[Tap], frame: Frame) -> list[WeightedSource]:
        return [WeightedSource(self.weights(tap), tap.size, self.source(tap, frame)) for tap in incoming]

    def _pulls(self, readers: list[Tap], frame: Frame) -> list[WeightedSource]:
        return [
            WeightedSource(
                self.weights(tap).transposed(),
                self.layers[tap.layer].size,
                frame.delta[tap.layer].delayed(-tap.delay * self.layout.width),
            )
            for tap in readers
        ]

    def _move(
        self, phase: Phase, stage: Stage, target: dict[int, BufferBlock], source: dict[int, BufferBlock]
    ) -> None:
        """Emit the copy of a window between the two frames, if they differ."""
        if target is not source:
            for index in stage.layers:
                phase.emit(Op.COPY, self.layers[index].size, WINDOW, target[index], source[index])

    def _restore_state(self, index: int, stage: Stage) -> None:
        if history := self.layout.history:
            for frame in dict.fromkeys([self.rows, self.stepped if stage.loops else self.rows]):
                before = frame.out[index].delayed(history)
                self.prologue.emit(
                    Op.COPY, self.layers[index].size, history, before, self.layout.states(index)
                )

    def _radial_net_input(self, phase: Phase, index: int, stage: Stage) -> None:
        """Emit a net input that has distances, normalised products, or a product of its parts."""
        layer, frame, net = self.layers[index], self.rows, self.rows.net[index]
        if stage.loops or len(self.taps[index]) > len(layer.links) or not layer.links:
            raise ValueError(
                f"Layer {index} uses distances, normprod or netprod, which need at least one weight, "
                "one delay on each weight from a layer, and no feedback loop. Use dotprod and netsum there."
            )
        for position, tap in enumerate(self.taps[index]):
            target = frame.signal(layer.size) if position else net
            weights, source, weighting = self.weights(tap), self.source(tap, frame), tap.link.weighting
            if weighting == Weighting.NORMALISED_DOT:
                source, raw = frame.signal(tap.size), source
                phase.emit(Op.NORMALISE, tap.size, WINDOW, source, raw, variant=Transfer.LINEAR)
            if weighting in (Weighting.DOT, Weighting.NORMALISED_DOT):
                frame.combine(phase, target, layer.size, [WeightedSource(weights, tap.size, source)])
            else:
                flags = Flag.NEGATE if weighting == Weighting.NEGATIVE_DISTANCE else 0
                phase.emit(Op.DISTANCE, layer.size, WINDOW, target, weights, source, k=tap.size, flags=flags)
            if position:
                other, flags = (net, 0) if layer.multiplies else (ONES, Flag.ADD)
                phase.emit(Op.MULTIPLY, layer.size, WINDOW, net, target, other, flags=flags)
        bias = self.bias(index)
        if bias and layer.multiplies:
            phase.emit(Op.SCALE_ROWS, layer.size, WINDOW, net, net, bias)
        else:
            frame.combine(phase, net, layer.size, [], add=True, bias=bias)
