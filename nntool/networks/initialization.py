"""Starting weights, drawn layer by layer in the toolbox's order."""

from collections.abc import Callable

import numpy as np

from nntool.data.random import rands, randsmall
from nntool.functions.transfer import TRANSFERS
from nntool.networks.prototypes import FITTED_INITS
from nntool.networks.spec import Key, Spec
from nntool.networks.state import State
from nntool.objective import Array
from nntool.params import warn

_NGUYEN_WIDROW_OVERLAP = 0.7
_NARROWEST = 1e-300  # of a range; the weights that spread a narrower one would overflow


def _unit(values: Array, axis: int) -> Array:
    return values / np.sqrt((values * values).sum(axis, keepdims=True))


# Each takes the number of neurons and the range of every column's source.
WEIGHT_INITS: dict[str, Callable[[int, Array], Array]] = {
    "initzero": lambda rows, ranges: np.zeros((rows, len(ranges))),
    "rands": lambda rows, ranges: rands(rows, len(ranges)),
    "randsmall": lambda rows, ranges: randsmall(rows, len(ranges)),
    "randnr": lambda rows, ranges: _unit(rands(rows, len(ranges)), axis=1),
    "randnc": lambda rows, ranges: _unit(rands(rows, len(ranges)), axis=0),
    "midpoint": lambda rows, ranges: np.tile(ranges.mean(axis=1), (rows, 1)),
    "initcon": lambda rows, ranges: np.full((rows, len(ranges)), np.exp(1) * rows),
}


def initialize(state: State) -> None:
    """Give new weights to every block whose two sizes are known."""
    _adopt(state, _draw(state))
    if not state.spec.ready:  # the toolbox draws them all again when it configures the network
        state.blank = frozenset(state.spec.weights)


def use_up_draws(spec: Spec) -> None:
    """Move the random stream on as initialising a structure would.

    The toolbox initialises networks that are not yet configured, in its constructors and in `preparets`.
    Those weights are never used, but a seed gives its network only if they are drawn.
    """
    _draw_layers(spec, _own_functions(spec))


def initialize_layers(state: State, functions: dict[int, str]) -> None:
    """Give new weights to some layers, each by the named function and not by its own."""
    _adopt(state, _draw_layers(state.spec, functions))


def initialize_blanks(state: State) -> None:
    """Give weights to the blocks that still await them, and keep the rest."""
    blocks = state.spec.layout.blocks
    blank = unassigned(state)
    if blank:
        drawn = _draw(state)
        if not drawn and len(blank) == len(blocks):
            drawn = _against_symmetry(state)
        _adopt(state, {key: values for key, values in drawn.items() if key in blank})
    state.blank = frozenset()


def unassigned(state: State) -> set[Key]:
    """Return the blank blocks, but for those that a user has edited in place."""
    blocks, weights = state.spec.layout.blocks, state.weights
    edited = weights != (0 if state.initial is None else state.initial) if state.blank else weights
    return {key for key in state.blank if not edited[blocks[key].span].any()}


def nguyen_widrow(size: int, ranges: Array, active: tuple[float, float]) -> tuple[Array, Array]:
    """Spread the neurons' active regions evenly over the ranges (Nguyen and Widrow, 1990)."""
    low, high = ranges.T
    varying = high - low > _NARROWEST
    count = int(np.count_nonzero(varying))
    weights = np.zeros((size, len(ranges)))
    if not count:
        return weights, np.zeros((size, 1))
    magnitude = _NGUYEN_WIDROW_OVERLAP * size ** (1 / count) * (active[1] - active[0]) / 2
    on_unit_ranges = magnitude * _unit(rands(size, count), axis=1)
    spread = np.arange(1 - size, size, 2) * (magnitude / max(size - 1, 1))
    weights[:, varying] = on_unit_ranges * (2 / (high - low)[varying])
    biases = spread * np.sign(on_unit_ranges[:, 0]) + sum(active) / 2 - weights @ ((low + high) / 2)
    return weights, biases[:, None]


def _adopt(state: State, drawn: dict[Key, Array]) -> None:
    blocks = state.spec.layout.blocks
    for key, values in drawn.items():
        blocks[key].view(state.weights)[...] = values
    state.blank = state.blank.difference(drawn)
    state.forget_edits(drawn)
    state.initial = state.weights.copy()


def _draw(state: State) -> dict[Key, Array]:
    if not state.functions.names["initFcn"]:
        return {}
    return _draw_layers(state.spec, _own_functions(state.spec))


def _own_functions(spec: Spec) -> dict[int, str]:
    return {index: layer.init_fcn for index, layer in enumerate(spec.layers)}


def _against_symmetry(state: State) -> dict[Key, Array]:
    """Draw for a custom network that names no initialisation: from zeros, hidden neurons stay alike."""
    spec = state.spec
    if len(spec.layers) < 2 or not state.functions.names["initFcn"]:
        return {}
    drawn = _draw_layers(spec, dict.fromkeys(range(len(spec.layers)), "initnw"))
    return {key: values for key, values in drawn.items() if spec.weights[key].learn}


def _draw_layers(spec: Spec, functions: dict[int, str]) -> dict[Key, Array]:
    drawn: dict[Key, Array] = {}
    for index, function in functions.items():
        if spec.layers[index].size:
            links, bias = spec.links(index), Key("b", index)
            drawn |= LAYER_INITS[function](spec, index, [*links, bias] if bias in spec.weights else links)
    return drawn


def _by_weight(spec: Spec, index: int, keys: list[Key]) -> dict[Key, Array]:
    drawn = {}
    for key in filter(spec.source_size, keys):
        if (name := spec.weights[key].init_fcn) in FITTED_INITS:
            drawn[key] = FITTED_INITS[name](spec, key, _ranges(spec, key))
        elif name:
            drawn[key] = WEIGHT_INITS[name](spec.layers[index].size, _ranges(spec, key))
    return drawn


def _by_layer(spec: Spec, index: int, keys: list[Key]) -> dict[Key, Array]:
    if spec.layers[index].init_fcn == "initnw" and any(spec.weights[key].init_fcn for key in keys):
        warn(
            f"The initFcn of layer {index}'s weights and bias has no effect under initnw. "
            f"Set net.layers[{index}].initFcn = 'initwb' to use it."
        )
    layer, blocks = spec.layers[index], spec.layout.blocks
    active = TRANSFERS[layer.transfer_fcn].active_range
    links = [key for key in keys if key.kind != "b"]
    summed = layer.net_input_fcn == "netsum" and all(spec.weights[k].weight_fcn == "dotprod" for k in links)
    if not (summed and 0 < len(links) < len(keys) and active[1] - active[0] < np.inf):
        return {key: rands(*blocks[key].shape) for key in keys}
    ranges = np.concatenate([_ranges(spec, key) for key in links])
    weights, biases = nguyen_widrow(layer.size, ranges, active)
    drawn, start = {keys[-1]: biases}, 0
    for key in links:
        stop = start + blocks[key].shape[1]
        drawn[key], start = weights[:, start:stop], stop
    return drawn


def _ranges(spec: Spec, key: Key) -> Array:
    """Return the range of the values that each column of a block meets; -1..1 where it is unbounded."""
    ranges = np.empty((spec.source_size(key), 2))
    if key.kind == "LW":
        ranges[:] = TRANSFERS[spec.layers[key.source].transfer_fcn].output_range
    elif key.kind == "IW":
        known = spec.inputs[key.source].processed_range
        ranges[:] = (0, 1) if known is None else known
    else:
        ranges[:] = -1, 1
    finite = np.isfinite(ranges)
    if not finite.all():
        ranges[~finite.all(axis=1)] = -1, 1
    taps = len(spec.weights[key].delays)
    return ranges if taps == 1 else np.tile(ranges, (taps, 1))


LAYER_INITS = {"initnw": _by_layer, "initwb": _by_weight}
