"""A network as the fields of MATLAB's version 8 object, in MATLAB's order and with indices from 1."""

from typing import Any

import numpy as np

from nntool.files.description import GRIDS, Description, describe
from nntool.files.mat.raw import POSITION_FIELDS
from nntool.networks.model import Network
from nntool.params import Struct

_NETWORK = """version name efficiency userdata numInputs numLayers numOutputs numInputDelays numLayerDelays
    numFeedbackDelays numWeightElements sampleTime biasConnect inputConnect layerConnect outputConnect inputs
    layers biases outputs inputWeights layerWeights adaptFcn adaptParam divideFcn divideParam divideMode
    initFcn performFcn performParam plotFcns plotParams derivFcn trainFcn trainParam IW LW b revert
    gradientFcn gradientParam"""
_PORT = "processFcns processParams processSettings processedRange processedSize range size userdata"
_INPUT = f"name feedbackOutput {_PORT} exampleInput"
_OUTPUT = f"name feedbackInput feedbackDelay feedbackMode {_PORT} exampleOutput"
_LAYER = """dimensions distanceFcn distanceParam distances initFcn name netInputFcn netInputParam positions
    range size topologyFcn transferFcn transferParam userdata"""
_BIAS = "initFcn learn learnFcn learnParam size userdata"
_WEIGHT = "delays initFcn initSettings learn learnFcn learnParam size userdata weightFcn weightParam"
_PLOT_DEFAULTS = {
    "ploterrhist": {"bins": 20},
    "plotfit": {"outputIndex": 1},
    "plotresponse": {"outputIndex": 1, "sampleIndex": 1},
    "ploterrcorr": {"outputIndex": 1},
    "plotinerrcorr": {"inputIndex": 1, "outputIndex": 1},
}
_UNFITTED = {"xrows": 0, "yrows": 0, "no_change": True}  # MATLAB skips a step that is marked no_change


class CellRows(list[list[Any]]):
    """The rows of a cell array, whose width is known even when there are none."""

    def __init__(self, rows: list[list[Any]], columns: int) -> None:
        super().__init__(rows)
        self.shape = len(rows), columns


def network_fields(net: Network, where: str) -> dict[str, Any]:
    """Return the description, with the derived properties that MATLAB stores as well."""
    described = describe(net)
    widths = {"IW": net.numInputs, "LW": net.numLayers, "b": 1}
    inputs = [_input(net.inputs[j], port, where) for j, port in enumerate(described["inputs"])]
    outputs = [port and _output(net.outputs[i], port, where) for i, port in enumerate(described["outputs"])]
    layers = [_layer(net.layers[i], layer) for i, layer in enumerate(described["layers"])]
    initial = described["revert"]
    changes = {
        "version": "8",
        "efficiency": {
            "cacheDelayedInputs": True,
            "flattenTime": True,
            "memoryReduction": 1,
            "flattenedTime": True,
        },
        "inputs": CellRows([[port] for port in inputs], 1),
        "layers": CellRows([[layer] for layer in layers], 1),
        "outputs": _row(outputs),
        "divideParam": from_one(described["divideParam"]),
        "plotFcns": _row(described["plotFcns"]),
        "plotParams": _row([_PLOT_DEFAULTS.get(name, {}) for name in described["plotFcns"]]),
        "revert": {
            kind: CellRows(initial[kind], widths[kind]) if initial else CellRows([], 0) for kind in GRIDS
        },
        "gradientFcn": "defaultderiv",
        "gradientParam": {},
    }
    if (net.adaptFcn, described["adaptParam"]) == ("adaptwb", {"passes": 1}):
        changes["adaptParam"] = {}  # version 8 has no passes
    for kind, name in GRIDS.items():
        rows = [
            [entry and _learner(net, kind, i, j, entry) for j, entry in enumerate(row)]
            for i, row in enumerate(described[name])
        ]
        changes |= {name: CellRows(rows, widths[kind]), kind: CellRows(described[kind], widths[kind])}
    return _fields(net, described | changes, _NETWORK)


def from_one(fields: Any) -> dict[str, Any]:
    """Return parameters, settings or a record's fields, with their lists of positions counted from 1."""
    return {name: np.add(value, 1.0) if name in POSITION_FIELDS else value for name, value in fields.items()}


def _fields(part: Any, described: Description, names: str) -> dict[str, Any]:
    fields = {name: described[name] if name in described else getattr(part, name) for name in names.split()}
    if isinstance(userdata := fields["userdata"], Struct) and not userdata:
        fields["userdata"] = {"note": ""}
    return fields


def _row(entries: Any) -> CellRows:
    return CellRows([list(entries)], len(entries))


def _number(index: int | None) -> int | None:
    return None if index is None else index + 1


def _processing(part: Any, described: Description, where: str) -> Description:
    if described["awaitsData"]:
        raise ValueError(
            f"Cannot save {where} for MATLAB: {part._path} has a processing function that only data can fit. "
            "Call configure first, or save to .npz."
        )
    return {
        "range": part.range,
        "processFcns": _row(described["processFcns"]),
        "processParams": _row(part.processParams),
        "processSettings": _row([settings or _UNFITTED for settings in described["processSettings"]]),
    }


def _layer(part: Any, described: Description) -> dict[str, Any]:
    return _fields(part, described | {"positions": part.positions}, _LAYER)


def _input(part: Any, described: Description, where: str) -> dict[str, Any]:
    changes = {"feedbackOutput": _number(part.feedbackOutput), "exampleInput": None}
    return _fields(part, described | _processing(part, described, where) | changes, _INPUT)


def _output(part: Any, described: Description, where: str) -> dict[str, Any]:
    changes = {"feedbackInput": _number(part.feedbackInput), "exampleOutput": None}
    return _fields(part, described | _processing(part, described, where) | changes, _OUTPUT)


def _learner(net: Network, kind: str, i: int, j: int, described: Description) -> dict[str, Any]:
    part = getattr(net, GRIDS[kind])[i, j]
    if kind == "b":
        return _fields(part, described, _BIAS)
    changes = {
        "size": part.size.astype(float),
        "delays": part.delays.astype(float)[None],
        "learn": int(part.learn),
    }
    source = net.inputs[j].processedRange if kind == "IW" else net.layers[j].range
    if net.layers[i].initFcn == "initnw":
        changes["initSettings"] = {"range": source}
    elif part.initFcn == "midpoint":
        changes["initSettings"] = {
            "midpoint": np.where(np.isfinite(source), source, 0).mean(axis=1, keepdims=True)
        }
    elif (basis := described["initSettings"].get("posBasis")) is not None:
        sizes = {"inputSize": len(basis), "sampleSize": basis.shape[1], "numElements": basis.size}
        changes["initSettings"] = sizes | described["initSettings"]
    return _fields(part, described | changes, _WEIGHT)
