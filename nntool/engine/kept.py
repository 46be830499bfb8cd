"""Passes that skip the products with the inputs, for trial steps along a line.

What a layer takes from the inputs is linear in the step. So two arrays are kept: that share of the net
input at the line's start, and its rate of change. Each accepted point computes the first anew, so no
rounding is carried from one epoch to the next.
"""

from collections.abc import Iterable

from nntool.engine.frames import WeightedSource
from nntool.engine.graph import Stage
from nntool.engine.layout import ONES, STEP, GroupLayout
from nntool.engine.passes import Passes
from nntool.engine.program import WINDOW, BufferBlock, Phase
from nntool.kernels.codes import PITCH, Buffer, Flag, Op

START, RATE = 0, 1
SLOPE_SLOT = 3  # the input weights' share of the slope
_LEAST_INPUTS = 100  # with fewer, the transfer functions cost as much as the products that a line saves


def kept_rows(layout: GroupLayout) -> int:
    """Return the rows kept for each tile, or 0 unless the inputs are many and these few beside them."""
    fed = (layer for layer in layout.plan.layers if any(link.from_input for link in layer.links))
    rows = 2 * sum(layer.size for layer in fed)
    return rows if not layout.steps and layout.input_rows >= max(2 * rows, _LEAST_INPUTS) else 0


class KeepingPasses(Passes):
    """The usual passes, which also keep the start of the next line."""

    def kept(self, index: int, which: int) -> BufferBlock:
        earlier = sum(layer.size for i, layer in enumerate(self.layers[:index]) if self.input_terms(i))
        return BufferBlock(Buffer.KEPT, 0, PITCH).at(2 * earlier + which * self.layers[index].size)

    def input_terms(self, index: int) -> list[WeightedSource]:
        return self.terms([tap for tap in self.taps[index] if tap.source is None], self.rows)

    def keep(self, phase: Phase, index: int, which: int) -> None:
        if terms := self.input_terms(index):
            self.rows.combine(phase, self.kept(index, which), self.layers[index].size, terms)

    def net_input(self, phase: Phase, index: int, stage: Stage) -> None:
        fed = bool(self.input_terms(index))
        if fed:
            self.input_share(phase, index, self.layers[index].size, self.rows.net[index])
        others = self.terms([tap for tap in self.taps[index] if tap.source is not None], self.rows)
        self.rows.combine(
            phase, self.rows.net[index], self.layers[index].size, others, add=fed, bias=self.bias(index)
        )

    def input_share(self, phase: Phase, index: int, size: int, net: BufferBlock) -> None:
        self.keep(phase, index, START)
        phase.emit(Op.MULTIPLY, size, WINDOW, net, self.kept(index, START), ONES)


class TrialPasses(KeepingPasses):
    """The passes at STEP along the kept line. They read no inputs."""

    def input_share(self, phase: Phase, index: int, size: int, net: BufferBlock) -> None:
        phase.emit(Op.SCALE_ROWS, size, WINDOW, net, self.kept(index, RATE), STEP)
        phase.emit(Op.MULTIPLY, size, WINDOW, net, self.kept(index, START), ONES, flags=Flag.ADD)

    def weight_gradients(
        self, phase: Phase, index: int, matrices: Iterable[tuple[int, int, BufferBlock]]
    ) -> None:
        super().weight_gradients(phase, index, (m for m in matrices if m[2].buffer != Buffer.DATA))
        if self.input_terms(index):
            slope, deltas, rates = (
                BufferBlock(Buffer.SUMS, SLOPE_SLOT),
                self.rows.delta[index],
                self.kept(index, RATE),
            )
            for row in range(self.layers[index].size):
                phase.emit(Op.OUTER, 1, WINDOW, slope, deltas.at(row), rates.at(row), k=1)
