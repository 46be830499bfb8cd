"""A network from its description. Every part is checked, because the kernels trust what they are given."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix
from nntool.files.description import (
    BIAS_FIELDS,
    CHOICES,
    COLUMN_NAMES,
    GRIDS,
    LAYER_FIELDS,
    PARAMETER_KINDS,
    WEIGHT_FIELDS,
    Description,
)
from nntool.files.settings import checked_matrix, checked_settings
from nntool.networks import ports
from nntool.networks.checks import PART_COUNT, TEXT
from nntool.networks.functions import Functions, default_params
from nntool.networks.model import Network, wrap
from nntool.networks.properties import parts
from nntool.networks.properties.terminals import PROCESS_NAMES
from nntool.networks.spec import LARGEST, Key, Layer, Port, Spec, Step, Weight
from nntool.networks.state import State
from nntool.objective import Array
from nntool.params import FLAG, Struct, number, one_of

# Weights are bounded by the arrays that hold them. This bounds the sizes and delays that no array backs.
_EXTENT = number(f"a whole number from 0 to {LARGEST:,}", lambda x: 0 <= x <= LARGEST, whole=True)
_SHIFT = number(f"a whole number within {LARGEST:,} of 0", lambda x: abs(x) <= LARGEST, whole=True)
_FEEDBACK_MODE = one_of("none", "open", "closed")


def rebuild(description: Description, where: str = "net") -> Network:
    """Return the network that `describe` described. Errors name the faulty part, starting from `where`."""
    learners = dict(_learners(description, where))
    spec = _spec(description, learners, where)
    weights = _flat(spec, description, where)
    state = State(spec, Functions())
    state.weights, state.record = weights, description["tr"]
    if description["revert"] is not None:
        state.initial = _flat(spec, description["revert"], f"{where}.revert")
    state.blank = frozenset(key for key, learner in learners.items() if learner["awaitsInit"])
    state.mark_assigned(key for key, learner in learners.items() if learner.get("assigned"))

    net = wrap(state)
    for name in CHOICES:
        setattr(net, name, description[name])
    for kind in PARAMETER_KINDS:
        state.functions.params(kind).update(description[f"{kind}Param"], quiet=True)
    state.functions.mark(description.get("assignedParams", ()))
    net.userdata = description["userdata"]
    for name in "inputs", "layers", "outputs":
        for part, described in zip(getattr(net, name), description[name], strict=True):
            if part is not None:
                part.userdata = _own_userdata(described["userdata"])
    for key, learner in learners.items():
        getattr(net, GRIDS[key.kind])[key.layer, key.source].userdata = learner["userdata"]
    return net


def _learners(description: Description, where: str) -> Iterator[tuple[Key, Description]]:
    inputs = PART_COUNT.check(f"{where}.numInputs", len(description["inputs"]))
    layers = PART_COUNT.check(f"{where}.numLayers", len(description["layers"]))
    for kind, columns in ("IW", inputs), ("LW", layers), ("b", 1):
        table = description[GRIDS[kind]]
        if [len(row) for row in table] != [columns] * layers:
            raise ValueError(f"{where}.{GRIDS[kind]} must have {layers} x {columns} entries.")
        for i, row in enumerate(table):
            yield from ((Key(kind, i, j), entry) for j, entry in enumerate(row) if entry is not None)


def _spec(description: Description, learners: dict[Key, Description], where: str) -> Spec:
    layers = tuple(_layer(layer, f"{where}.layers[{i}]") for i, layer in enumerate(description["layers"]))
    outputs = {
        i: _output(output, layer, f"{where}.outputs[{i}]")
        for i, (layer, output) in enumerate(zip(layers, description["outputs"], strict=True))
        if output is not None
    }
    inputs = tuple(
        _input(port, outputs, f"{where}.inputs[{j}]") for j, port in enumerate(description["inputs"])
    )
    weights = {key: _weight(key, learner, where) for key, learner in learners.items()}
    return Spec(inputs, layers, outputs, weights)


def _flat(spec: Spec, values: Description, where: str) -> Array:
    """Join the matrices. Nothing is allocated for a declared size until an array of that size is seen."""
    columns = [
        checked_matrix(values[key.kind][key.layer][key.source], block.shape, f"{where}.{key}").ravel("F")
        for key, block in spec.layout.blocks.items()
    ]
    return np.concatenate([np.empty(0), *columns])


def _checked(described: Description, owner: Any, fields: dict[str, str], where: str) -> dict[str, Any]:
    """Return the structure's fields, each held to the rule for an assignment to its property."""
    return {
        field: getattr(owner, name).rule.check(f"{where}.{name}", described[name])
        for name, field in fields.items()
    }


def _layer(layer: Description, where: str) -> Layer:
    dimensions = tuple(_EXTENT.check(f"{where}.dimensions", size) for size in layer["dimensions"])
    _EXTENT.check(f"{where}.size", prod(map(float, dimensions)))
    positions = layer["positions"]
    if positions is not None:
        checked_matrix(positions, (len(dimensions), prod(dimensions)), f"{where}.positions")
    return Layer(
        dimensions=dimensions,
        positions=() if positions is None else tuple(map(tuple, positions.tolist())),
        replaces_softmax=FLAG.check(f"{where}.replacesSoftmax", layer["replacesSoftmax"]),
        **_checked(layer, parts.Layer, LAYER_FIELDS, where),
    )


def _weight(key: Key, learner: Description, where: str) -> Weight:
    where = f"{where}.{GRIDS[key.kind]}{str(key).removeprefix(key.kind)}"
    fields = _checked(learner, parts.Weight, BIAS_FIELDS if key.kind == "b" else WEIGHT_FIELDS, where)
    _EXTENT.check(f"{where}.delays", max(fields.get("delays", ()), default=0))
    params = default_params("learn", fields["learn_fcn"]).update(learner["learnParam"], quiet=True)
    settings = tuple(
        (name, as_matrix(value, f"{where}.initSettings.{name}"))
        for name, value in learner["initSettings"].items()
    )
    defaults, assigned = vars(default_params("learn", fields["learn_fcn"])), learner.get("assignedParams", ())
    given = tuple(
        (name, value) for name, value in params.items() if name in assigned or value != defaults.get(name)
    )
    return Weight(**fields, learn_params=given, init_settings=settings)


def _input(described: Description, outputs: dict[int, Port], where: str) -> Port:
    layer = described["feedbackOutput"]
    if layer is not None and (type(layer) is not int or layer not in outputs):
        raise ValueError(f"{where}.feedbackOutput must be a layer that is an output, but got {layer!r}.")
    return _port(described, where)._replace(feedback_output=layer)


def _output(described: Description, layer: Layer, where: str) -> Port:
    port = _port(described, where)
    if port.size and port.processed_size != layer.size:
        raise ValueError(f"{where} has {port.processed_size} processed rows, but its layer {layer.size}.")
    return port._replace(
        feedback_closed=_FEEDBACK_MODE.check(f"{where}.feedbackMode", described["feedbackMode"]) == "closed",
        feedback_delay=_SHIFT.check(f"{where}.feedbackDelay", described["feedbackDelay"]),
    )


def _port(port: Description, where: str) -> Port:
    rows = size = _EXTENT.check(f"{where}.size", port["size"])
    names = [PROCESS_NAMES.check(f"{where}.processFcns", [name])[0] for name in port["processFcns"]]
    chain = zip(names, port["processParams"], port["processSettings"], port["processedRanges"], strict=True)
    steps = []
    for k, (name, given, settings, bounds) in enumerate(chain):
        params = ports.parameters(Step(name, tuple(given.items())), -1.0)
        if settings is not None:
            settings = checked_settings(name, settings, rows, f"{where}.processSettings[{k}]")
            rows = settings.yrows
        if settings is not None or bounds is not None:
            checked_matrix(bounds, (rows, 2), f"{where}.processedRange")
        steps.append(Step(name, tuple((field, params[field]) for field in given), settings, bounds))
    return Port(
        TEXT.check(f"{where}.name", port["name"]),
        tuple(steps),
        size,
        None if port["range"] is None else checked_matrix(port["range"], (size, 2), f"{where}.range"),
        FLAG.check(f"{where}.awaitsData", port["awaitsData"]),
        idle=tuple(_idle_step(f"{where}.idleFcns", *entry) for entry in port.get("idleFcns", ())),
        columns=_columns(port, size, f"{where}.columnNames"),
    )


def _columns(port: Description, size: int, where: str) -> tuple[str, ...]:
    copied = vars(port["userdata"]) if type(port["userdata"]) is Struct else {}
    names = port.get(COLUMN_NAMES, copied.get(COLUMN_NAMES, []))
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError(f"{where} must be a list of texts.")
    return tuple(names) if len(names) == size else ()  # MATLAB may have configured it anew


def _own_userdata(userdata: Any) -> Any:
    if type(userdata) is not Struct or COLUMN_NAMES not in userdata:
        return userdata
    return Struct(**{name: value for name, value in userdata.items() if name != COLUMN_NAMES})


def _idle_step(where: str, place: int, name: str, given: Description) -> tuple[int, Step]:
    step = Step(PROCESS_NAMES.check(where, [name])[0], tuple(given.items()))
    ports.parameters(step, -1.0)
    return PART_COUNT.check(where, place), step
