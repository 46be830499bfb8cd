"""A network's structure as plain, hashable data, and the arrays that flow through it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nntool.data.arrays import Indices
from nntool.functions.scaling import Scaling
from nntool.kernels.codes import Transfer
from nntool.objective import Array
from nntool.runtime.forking import cached_property


class Weighting(IntEnum):
    """How a weight matrix W meets its source p. Only DOT has derivatives."""

    DOT = 0  # W p
    NORMALISED_DOT = 1  # W p / sum(p)
    DISTANCE = 2  # the distance from each row of W to p
    NEGATIVE_DISTANCE = 3


class Link(NamedTuple):
    """A weight matrix: column-major at `offset` in the weight vector, one block of columns per delay."""

    source: int
    from_input: bool
    delays: tuple[int, ...]
    offset: int
    weighting: Weighting = Weighting.DOT


class PlanLayer(NamedTuple):
    """Neurons that sum their links and bias, or multiply them (which has no derivatives)."""

    size: int
    transfer: Transfer
    bias: int | None  # its offset in the weight vector
    links: tuple[Link, ...]
    multiplies: bool = False


@dataclass(frozen=True)
class Plan:
    """A layer graph with delays. The weight vector holds the learnable values first, then the frozen ones."""

    inputs: tuple[int, ...]  # processed sizes
    layers: tuple[PlanLayer, ...]
    outputs: tuple[int, ...]  # the layers whose rows, stacked, are the output
    learnable: int

    def depth(self, from_input: bool) -> int:
        """Return the longest delay on links from inputs, or on links from layers."""
        return self._depths[from_input]

    @cached_property
    def _depths(self) -> list[int]:
        depths = [0, 0]
        for link in (link for layer in self.layers for link in layer.links):
            depths[link.from_input] = max([depths[link.from_input], *link.delays])
        return depths

    @cached_property
    def size(self) -> int:
        """The length of the weight vector."""
        sizes = {True: self.inputs, False: [layer.size for layer in self.layers]}
        return sum(
            layer.size * (layer.bias is not None)
            + sum(layer.size * sizes[link.from_input][link.source] * len(link.delays) for link in layer.links)
            for layer in self.layers
        )

    @cached_property
    def without_derivatives(self) -> list[int]:
        """The layers that the engine cannot differentiate."""
        return [
            index
            for index, layer in enumerate(self.layers)
            if layer.transfer == Transfer.WINNER
            or layer.multiplies
            or any(link.weighting != Weighting.DOT for link in layer.links)
        ]

    @cached_property
    def output_size(self) -> int:
        return sum(self.layers[index].size for index in self.outputs)


class Model(NamedTuple):
    """A plan between two scalings.

    Inputs go from raw to processed values. Outputs go from the layers' values to the targets' units,
    and their `rows` are 0, 1, 2...
    """

    plan: Plan
    inputs: Scaling
    outputs: Scaling


class Batch(NamedTuple):
    """Float64 arrays of rows x steps x samples, in any memory order, with all signals' rows stacked.

    States come oldest first. A missing state is zeros: raw for inputs, the layers' own units for layers.
    """

    inputs: Array
    input_states: Array | None = None  # plan.depth(True) steps
    layer_states: Array | None = None  # plan.depth(False) steps, every layer's rows


class Subset(NamedTuple):
    """The training, validation or test share of the targets."""

    columns: Indices  # sorted positions, each step * samples + sample
    mask: NDArray[np.bool_] | None = None  # shaped like the targets, where only some rows of a column count
