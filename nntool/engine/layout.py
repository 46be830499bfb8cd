"""Where a group's data lies.

Samples lie along the vector lanes: a signal is rows of columns. Without layer delays every column
stands alone, and a group is a tile of them. Otherwise a group is `width` whole sequences side by side,
step after step, so that a delay is a shift of so many columns.
"""

import functools
from typing import NamedTuple

import numpy as np

from nntool.engine.graph import stages
from nntool.engine.plan import Plan
from nntool.engine.program import BufferBlock, padded
from nntool.functions.scaling import Scaling
from nntool.kernels.codes import LANES, TILE, Buffer, Transfer
from nntool.objective import Array

COUPLED = (Transfer.SOFTMAX, Transfer.NORMALISED_GAUSSIAN, Transfer.WINNER)  # a neuron depends on the others

# CONSTANTS holds ones, a minus one, a line's step, and the rows that ERROR reads for each set of targets.
ONES = BufferBlock(Buffer.CONSTANTS, 0)
MINUS_ONE = BufferBlock(Buffer.CONSTANTS, TILE)
STEP = BufferBlock(Buffer.CONSTANTS, TILE + 1)
_FIXED_CONSTANTS = np.append(np.ones(TILE), [-1.0, 0.0])


def constants(outputs: Scaling, *row_weights: Array) -> Array:
    tables = (np.array([*outputs[1:], weights]).ravel("F") for weights in row_weights)
    return np.concatenate([_FIXED_CONSTANTS, *tables])


def unaliased(columns: int) -> int:
    """Return a pitch that is an odd number of vectors, so that rows spread over the cache's sets."""
    return padded(columns) | LANES


class GroupLayout:
    """A group holds the input taps, `sets` blocks with a row for each output, and the layers' states.

    Attributes
    ----------
    steps : int
        0 for tiles.
    history : int
        The columns of state before the first step.
    """

    def __init__(self, plan: Plan, sets: int, steps: int, width: int) -> None:
        self.plan, self.sets, self.steps, self.width = plan, sets, steps, width
        self.columns = padded(steps * width) if steps else TILE
        self.pitch = unaliased(self.columns)
        self.history = plan.depth(False) * width
        self.neurons = sum(layer.size for layer in plan.layers)
        self.input_rows = taps(plan).sources.size
        self.rows = self.input_rows + sets * plan.output_size
        self.size = self.rows * self.pitch + padded(self.neurons * self.history)

    def data(self, row: int) -> BufferBlock:
        return BufferBlock(Buffer.DATA, row * self.pitch, self.pitch, advance=1)

    def outputs(self, index: int) -> BufferBlock:
        """Return one of the blocks with a row for each output."""
        return self.data(self.input_rows + index * self.plan.output_size)

    def coefficients(self, index: int) -> BufferBlock:
        return BufferBlock(Buffer.CONSTANTS, _FIXED_CONSTANTS.size + 4 * index * self.plan.output_size, 4)

    def states(self, layer: int) -> BufferBlock:
        row = sum(earlier.size for earlier in self.plan.layers[:layer])
        return BufferBlock(Buffer.DATA, self.rows * self.pitch, self.history).at(row)


_shared_layout = functools.lru_cache(256)(GroupLayout)  # programs are cached by the layout's identity


def layout_for(plan: Plan, sets: int, steps: int = 0, samples: int = 0) -> GroupLayout:
    """Return tiles, unless the layers have delays and there are steps to take."""
    if not (steps and plan.depth(False)):
        return _shared_layout(plan, sets, 0, 1)
    alone = samples < LANES // 2 and _steps_along_neurons(plan)
    return _shared_layout(plan, sets, steps, 1 if alone else LANES)


class Taps(NamedTuple):
    """The packed input rows: every (input, delays) that a link reads, stacked once."""

    first_rows: dict[tuple[int, tuple[int, ...]], int]
    sources: np.ndarray  # the processed input row of each
    lags: np.ndarray


@functools.lru_cache(256)
def taps(plan: Plan) -> Taps:
    first_rows: dict[tuple[int, tuple[int, ...]], int] = {}
    sources: list[int] = []
    lags: list[int] = []
    for link in (link for layer in plan.layers for link in layer.links if link.from_input):
        if (link.source, link.delays) not in first_rows:
            first_rows[link.source, link.delays] = len(sources)
            start, size = sum(plan.inputs[: link.source]), plan.inputs[link.source]
            for delay in link.delays:
                sources += range(start, start + size)
                lags += [delay] * size
    return Taps(first_rows, np.array(sources, np.intp), np.array(lags, np.intp))


@functools.lru_cache(256)
def _steps_along_neurons(plan: Plan) -> bool:
    looped = (plan.layers[index] for stage in stages(plan) if stage.loops for index in stage.layers)
    return all(layer.transfer not in COUPLED for layer in looped)
