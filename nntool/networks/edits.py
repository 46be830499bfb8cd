"""Changes of structure. Each returns a new, consistent `Spec`."""

from dataclasses import replace
from typing import Any

import numpy as np

from nntool.functions.transfer import TRANSFERS
from nntool.networks import ports
from nntool.networks.spec import Key, Layer, Port, Spec, Weight
from nntool.networks.topology import placed


def output_floor(layer: Layer) -> float:
    """Return the low end that the default mapminmax maps a layer's targets onto."""
    return max(TRANSFERS[layer.transfer_fcn].output_range[0], -1.0)


def with_input(spec: Spec, index: int, port: Port) -> Spec:
    return Spec(_put(spec.inputs, index, port), spec.layers, spec.outputs, spec.weights)


def with_output(spec: Spec, index: int, port: Port) -> Spec:
    """Replace an output, and give its layer as many neurons as it has processed rows."""
    layer = spec.layers[index]
    if layer.size != port.processed_size:
        layer = placed(layer._replace(dimensions=(port.processed_size,)))
    return Spec(spec.inputs, _put(spec.layers, index, layer), spec.outputs | {index: port}, spec.weights)


def with_layer(spec: Spec, index: int, layer: Layer) -> Spec:
    """Replace a layer, and fit its output to its size and range."""
    old, port = spec.layers[index], spec.outputs.get(index)
    if (layer.topology_fcn, layer.dimensions) != (old.topology_fcn, old.dimensions):
        layer = placed(layer)
    spec = replace(spec, layers=_put(spec.layers, index, layer))
    if port is None:
        return spec
    if layer.size != old.size:
        port = ports.resized(port, layer.size)
    elif output_floor(layer) != output_floor(old):
        port = ports.with_floor(port, output_floor(layer))
    return with_output(spec, index, port)


def with_weight(spec: Spec, key: Key, weight: Weight) -> Spec:
    return replace(spec, weights=spec.weights | {key: weight})


def with_input_count(spec: Spec, count: int) -> Spec:
    inputs = spec.inputs[:count] + (Port("Input"),) * (count - len(spec.inputs))
    weights = {key: weight for key, weight in spec.weights.items() if key.kind != "IW" or key.source < count}
    return replace(spec, inputs=inputs, weights=weights)


def with_layer_count(spec: Spec, count: int) -> Spec:
    layers = spec.layers[:count] + (Layer(),) * (count - len(spec.layers))
    weights = {
        key: weight
        for key, weight in spec.weights.items()
        if key.layer < count and (key.kind != "LW" or key.source < count)
    }
    spec = replace(spec, layers=layers, weights=weights)
    return with_outputs(spec, [index for index in spec.outputs if index < count])


def with_outputs(spec: Spec, layers: list[int]) -> Spec:
    """Take outputs from these layers and no others."""
    outputs = {i: spec.outputs.get(i) or Port("Output", size=spec.layers[i].size) for i in sorted(layers)}
    inputs = tuple(
        port if port.feedback_output in outputs else port._replace(feedback_output=None)
        for port in spec.inputs
    )
    return replace(spec, inputs=inputs, outputs=outputs)


def with_connections(spec: Spec, kind: str, connected: Any) -> Spec:
    """Connect the weights of one kind where a matrix (to layer, from source) is true."""
    keys = [Key(kind, layer, source) for layer, source in np.argwhere(connected).tolist()]
    others = {key: weight for key, weight in spec.weights.items() if key.kind != kind}
    return replace(spec, weights=others | {key: spec.weights.get(key, Weight()) for key in keys})


def _put(items: tuple[Any, ...], index: int, item: Any) -> tuple[Any, ...]:
    return (*items[:index], item, *items[index + 1 :])
