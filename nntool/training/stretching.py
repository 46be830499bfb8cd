"""Scaling for inputs and outputs that have no processing functions, by a change of weights.

With w = shift + scale v, the weights v work on inputs and targets within -1 to 1. So a method can train v
much as it would train a network with mapminmax, while the network itself stays as it was built.
"""

from typing import NamedTuple

import numpy as np

from nntool.networks.bridge import Problem
from nntool.networks.compiled import split_rows
from nntool.networks.model import state_of
from nntool.networks.spec import Key, Spec, Weight
from nntool.objective import Array, Objective


class Stretch(NamedTuple):
    """The change from a method's weights v to the network's w."""

    shift: Array
    scale: Array

    def to_network(self, v: Array) -> Array:
        return self.shift + self.scale * v

    def to_method(self, w: Array) -> Array:
        return (w - self.shift) / self.scale


class Stretched(Objective):
    """An objective of w, as a function of v."""

    def __init__(self, objective: Objective, stretch: Stretch) -> None:
        self.objective, self.stretch = objective, stretch
        self.size, self.terms, self.skipped = objective.size, objective.terms, objective.skipped

    def gradient(self, w: Array) -> tuple[float, Array]:
        value, gradient = self.objective.gradient(self.stretch.to_network(w))
        return value, self.stretch.scale * gradient

    def value(self, w: Array) -> float:
        return self.objective.value(self.stretch.to_network(w))

    def curvature(self, w: Array) -> Array:
        matrix = self.objective.curvature(self.stretch.to_network(w))
        matrix *= self.stretch.scale
        matrix *= self.stretch.scale[:, None]
        return matrix

    def held_out(self, w: Array) -> tuple[float, float]:
        return self.objective.held_out(self.stretch.to_network(w))


def stretch_for(problem: Problem) -> Stretch | None:
    """Return the change for the unscaled inputs and outputs, or None if there is none."""
    spec = state_of(problem.net).spec
    shift, scale = output_stretch(problem)
    for key, weight in spec.weights.items():
        port = spec.inputs[key.source] if key.kind == "IW" else None
        if port and not port.steps and port.range is not None and _is_plain(weight):
            reach = np.tile(np.abs(port.range).max(axis=1), len(weight.delays))
            spec.layout.blocks[key].view(scale)[...] /= np.where((reach > 0) & (reach < np.inf), reach, 1)
    return Stretch(shift, scale) if shift.any() or (scale != 1).any() else None


def output_stretch(problem: Problem) -> Stretch:
    """Return the outputs' part of the change. Drawn weights need it, as they know only the inputs' ranges."""
    spec = state_of(problem.net).spec
    shift, scale = np.zeros(spec.layout.learnable), np.ones(spec.layout.learnable)
    all_ranges = split_rows(problem.output_range(), problem.output_sizes)
    for layer, ranges in zip(spec.outputs, all_ranges, strict=True):
        if _is_unscaled(spec, layer):
            low, high = np.nan_to_num(ranges).T[..., None]
            spec.layout.blocks[Key("b", layer)].view(shift)[...] = low / 2 + high / 2
            for key in Key("b", layer), *spec.links(layer):
                spec.layout.blocks[key].view(scale)[...] = np.where(high > low, high / 2 - low / 2, 1)
    return Stretch(shift, scale)


def _is_plain(weight: Weight) -> bool:
    return weight.learn and weight.weight_fcn == "dotprod"


def _is_unscaled(spec: Spec, index: int) -> bool:
    """Tell whether an output is a learnable affine function, which no step scales and no layer reads."""
    layer, entering = spec.layers[index], [Key("b", index), *spec.links(index)]
    return (
        not spec.outputs[index].steps
        and (layer.transfer_fcn, layer.net_input_fcn) == ("purelin", "netsum")
        and all(key in spec.weights and _is_plain(spec.weights[key]) for key in entering)
        and not any(key.kind == "LW" and key.source == index for key in spec.weights)
    )
