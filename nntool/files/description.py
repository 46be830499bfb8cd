"""A network as plain data, in the toolbox's property names. Both file formats go through it.

Positions count from 0, cell arrays are lists of rows, and None marks what is not connected. The names are
part of file format 1: a change here needs a new format number, and a way to read the old one. Entries that
older files lack, such as a port's column names, are optional.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from nntool.networks import loops
from nntool.networks.model import Network, state_of
from nntool.networks.properties.grids import grid_shape
from nntool.networks.spec import Key, Port, Spec
from nntool.objective import Array
from nntool.params import Struct

Description = dict[str, Any]

CHOICES = (
    "name",
    "sampleTime",
    "adaptFcn",
    "derivFcn",
    "divideFcn",
    "divideMode",
    "initFcn",
    "performFcn",
    "plotFcns",
    "trainFcn",
)
COLUMN_NAMES = "nntoolColumnNames"
PARAMETER_KINDS = ("adapt", "divide", "perform", "train")
GRIDS = {"IW": "inputWeights", "LW": "layerWeights", "b": "biases"}

# The properties that a part keeps as they are, and the fields of the structure that hold them.
LAYER_FIELDS = {
    "name": "name",
    "transferFcn": "transfer_fcn",
    "initFcn": "init_fcn",
    "netInputFcn": "net_input_fcn",
    "topologyFcn": "topology_fcn",
    "distanceFcn": "distance_fcn",
}
BIAS_FIELDS = {"initFcn": "init_fcn", "learn": "learn", "learnFcn": "learn_fcn"}
WEIGHT_FIELDS = BIAS_FIELDS | {"delays": "delays", "weightFcn": "weight_fcn"}


def describe(net: Network) -> Description:
    """Return everything that a network holds. The arrays are the network's own: do not edit them."""
    state = state_of(net)
    spec = state.spec
    description = {name: _listed(state.functions.names[name]) for name in CHOICES}
    description |= {f"{kind}Param": dict(state.functions.params(kind).items()) for kind in PARAMETER_KINDS}
    description["inputs"] = [
        _port(port, net.inputs[j].userdata) | {"feedbackOutput": port.feedback_output}
        for j, port in enumerate(spec.inputs)
    ]
    description["layers"] = [_layer(net, spec, i) for i in range(len(spec.layers))]
    description["outputs"] = [
        _output(net, spec, i) if i in spec.outputs else None for i in range(len(spec.layers))
    ]
    for kind, name in GRIDS.items():
        description[name] = grid(spec, kind, lambda key: _learner(net, key))
    description |= _values(spec, state.weights)
    description["revert"] = None if state.initial is None else _values(spec, state.initial)
    description["assignedParams"] = state.functions.assigned()
    return description | {"userdata": net.userdata, "tr": state.record}


def grid(spec: Spec, kind: str, entry: Callable[[Key], Any]) -> list[list[Any]]:
    """Return the cell array of a kind of weight, with `entry` of each one that is connected."""
    rows, columns = grid_shape(spec, kind)
    table: list[list[Any]] = [[None] * columns for _ in range(rows)]
    for key in spec.weights:
        if key.kind == kind:
            table[key.layer][key.source] = entry(key)
    return table


def _values(spec: Spec, weights: Array) -> Description:
    return {kind: grid(spec, kind, lambda key: spec.layout.blocks[key].view(weights)) for kind in GRIDS}


def _port(port: Port, userdata: Any) -> Description:
    return {
        "name": port.name,
        "size": port.size,
        "range": port.range,
        "processFcns": [step.name for step in port.steps],
        "processParams": [dict(step.params) for step in port.steps],
        "processSettings": [step.settings and dict(step.settings.items()) for step in port.steps],
        "processedRanges": [step.range for step in port.steps],
        "awaitsData": port.pending,
        "idleFcns": [[place, step.name, dict(step.params)] for place, step in port.idle],
        "userdata": userdata,
    } | _columns(port, userdata)


def _columns(port: Port, userdata: Any) -> Description:
    """Return the optional column names. MATLAB's object has no field for them, so userdata has a copy."""
    names = {COLUMN_NAMES: list(port.columns)} if port.columns else {}
    if names and type(userdata) is Struct and COLUMN_NAMES not in userdata:
        return names | {"userdata": Struct(**vars(userdata), **names)}
    return names


def _output(net: Network, spec: Spec, index: int) -> Description:
    port = spec.outputs[index]
    feedback = {"feedbackMode": loops.mode(spec, index), "feedbackDelay": port.feedback_delay}
    return _port(port, net.outputs[index].userdata) | feedback


def _layer(net: Network, spec: Spec, index: int) -> Description:
    layer = spec.layers[index]
    return _fields(layer, LAYER_FIELDS) | {
        "dimensions": list(layer.dimensions),
        "positions": np.array(layer.positions) if layer.positions else None,
        "replacesSoftmax": layer.replaces_softmax,
        "userdata": net.layers[index].userdata,
    }


def _learner(net: Network, key: Key) -> Description:
    state, part = state_of(net), getattr(net, GRIDS[key.kind])[key.layer, key.source]
    weight = state.spec.weights[key]
    return _fields(weight, BIAS_FIELDS if key.kind == "b" else WEIGHT_FIELDS) | {
        "initSettings": {name: np.array(value) for name, value in weight.init_settings},
        "learnParam": dict(part.learnParam.items()),
        "assignedParams": [name for name, _ in weight.learn_params],
        "awaitsInit": key in state.blank,
        "assigned": state.is_assigned(key),
        "userdata": part.userdata,
    }


def _fields(part: Any, fields: dict[str, str]) -> Description:
    return {name: _listed(getattr(part, field)) for name, field in fields.items()}


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
