"""A program for the engine's machine that learns as it runs: each group of columns is one update.

Derivatives stop at the delays, as the earlier steps ran on other weights.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from nntool.engine.graph import Stage
from nntool.engine.layout import ONES, GroupLayout
from nntool.engine.passes import Passes
from nntool.engine.plan import Plan
from nntool.engine.program import WINDOW, BufferBlock, Phase, Program, assemble, padded
from nntool.kernels.codes import Buffer, ErrorKind, Flag, Op, Transfer
from nntool.kernels.machine import SLOTS
from nntool.networks.learning import Signal

TARGETS, OUTPUTS, FACTORS = range(3)  # the layout's sets; each signal has one of factors
CHANGE, RATE, LATER_RATE, MOMENTUM, DECAY = range(5)  # the rows of a store's vectors
VECTORS = 5

Rules = tuple[tuple[Signal, tuple[range, ...]], ...]  # each signal, with the weights that learn from it


class Store(NamedTuple):
    """What lasts from one update to the next. The machine gets it in place of the weight vector.

    It holds the weights, then `VECTORS` rows with a value for each learnable one, then a row for each neuron:
    its delayed outputs, oldest first, and its current ones.
    """

    vectors: int
    length: int
    neurons: int
    pitch: int
    size: int

    @classmethod
    def of(cls, layout: GroupLayout) -> "Store":
        vectors, length = padded(layout.plan.size), padded(layout.plan.learnable)
        neurons, pitch = vectors + VECTORS * length, layout.history + layout.width
        return cls(vectors, length, neurons, pitch, neurons + pitch * layout.neurons)


class _StepPasses(Passes):
    """The passes over one time step, in which a delayed layer is just another source."""

    def __init__(self, layout: GroupLayout, store: Store) -> None:
        super().__init__(layout, training=True)
        self.stages = [Stage((index,), False) for stage in self.stages for index in stage.layers]
        self.spans: tuple[range, ...] = ()
        row = BufferBlock(Buffer.WEIGHTS, store.neurons + layout.history, store.pitch, advance=1)
        for index, layer in enumerate(self.layers):
            self.rows.out[index], row = row, row.at(layer.size)
            if layer.transfer == Transfer.LINEAR:
                self.rows.net[index] = self.rows.out[index]

    def learned(self, index: int) -> Iterator[tuple[int, int, BufferBlock]]:
        return (matrix for matrix in super().learned(index) if any(matrix[0] in span for span in self.spans))

    def forward(self, phase: Phase) -> None:
        for (index,), _ in self.stages:
            self.net_input(phase, index, Stage((), False))
            self.activate(phase, self.rows, index)

    def seed(self, phase: Phase, kind: int, factors: int) -> None:
        """Emit the output layers' deltas, with the error weights and coefficients of one set."""
        for index, row in self.output_rows():
            phase.emit(
                Op.ERROR, self.layers[index].size, WINDOW, self.rows.delta[index], self.rows.out[index],
                self.layout.outputs(TARGETS).at(row), self.layout.coefficients(factors).at(row),
                k=factors * self.plan.output_size, flags=Flag.WEIGHTED, variant=kind,
            )  # fmt: skip


@functools.lru_cache(64)
def step_layout(plan: Plan, signals: int, width: int) -> GroupLayout:
    """Return groups of one step. Programs are cached by a layout's identity."""
    return GroupLayout(plan, FACTORS + signals, 1, width)


@functools.lru_cache(64)
def learning(layout: GroupLayout, rules: Rules, measure: ErrorKind, decays: bool) -> Program:
    """Write each group's outputs to its data, then move the weights and the layers' states on."""
    store = Store.of(layout)
    step, phase = _StepPasses(layout, store), Phase()
    step.forward(phase)
    step.measure(phase, ErrorKind.OUTPUT, 0, layout.outputs(OUTPUTS), weighted=False)
    for factors, (signal, step.spans) in enumerate(rules, FACTORS):
        if signal == Signal.GRADIENT:
            step.seed(phase, measure, factors)
            step.backward(phase, through_time=False)
        else:
            step.seed(phase, ErrorKind.SQUARED, factors)
            for index in layout.plan.outputs:
                step.weight_gradients(phase, index, step.learned(index))
    return assemble([phase, _update(layout, store, decays)], step.scratch.size, SLOTS + store.length)


def _update(layout: GroupLayout, store: Store, decays: bool) -> Phase:
    phase, shape = Phase(Flag.ONCE), (1, store.length)
    weights, slopes = BufferBlock(Buffer.WEIGHTS, 0), BufferBlock(Buffer.SUMS, SLOTS)
    vector = BufferBlock(Buffer.WEIGHTS, store.vectors, store.length).at
    if decays:
        phase.emit(Op.MULTIPLY, *shape, slopes, weights, vector(DECAY), flags=Flag.ADD)
    phase.emit(Op.MULTIPLY, *shape, vector(CHANGE), vector(CHANGE), vector(MOMENTUM))
    phase.emit(Op.MULTIPLY, *shape, vector(CHANGE), slopes, vector(RATE), flags=Flag.ADD)
    # Scaling by one copies whole vectors, and an empty product clears them.
    phase.emit(Op.SCALE_ROWS, *shape, weights, vector(CHANGE), ONES, flags=Flag.ADD)
    phase.emit(Op.SCALE_ROWS, *shape, vector(RATE), vector(LATER_RATE), ONES)
    phase.emit(Op.PRODUCT, *shape, slopes)
    if layout.history:
        states = BufferBlock(Buffer.WEIGHTS, store.neurons, store.pitch)
        phase.emit(Op.SCALE_ROWS, layout.neurons, layout.history, states, states.at(0, layout.width), ONES)
    return phase
