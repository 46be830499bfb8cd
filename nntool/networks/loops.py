"""Opening and closing one feedback loop, so that the network computes the same thing either way."""

from dataclasses import replace

import numpy as np

from nntool.networks import edits, ports
from nntool.networks.spec import Key, Port, Spec
from nntool.networks.state import State
from nntool.objective import Array


def mode(spec: Spec, layer: int) -> str:
    if spec.feedback_input(layer) is not None:
        return "open"
    return "closed" if spec.outputs[layer].feedback_closed else "none"


def set_mode(state: State, layer: int, new: str) -> None:
    """Set an output's feedbackMode. Nothing changes if that fails."""
    spec, old = state.spec, mode(state.spec, layer)
    if new == old:
        return
    if new == "open":
        _open(state, layer)
    elif new == "closed" and old == "open":
        _close(state, layer)
    else:
        if (index := spec.feedback_input(layer)) is not None:
            spec = edits.with_input(spec, index, spec.inputs[index]._replace(feedback_output=None))
        state.restructure(
            edits.with_output(spec, layer, spec.outputs[layer]._replace(feedback_closed=new == "closed"))
        )


def _close(state: State, layer: int) -> None:
    spec = state.spec
    index, output = spec.feedback_input(layer), spec.outputs[layer]
    assert index is not None
    weights, renamed, moved = {}, {}, []
    for key, weight in spec.weights.items():
        new = key
        if key.kind == "IW" and key.source == index:
            new = Key("LW", key.layer, layer)
            weight = weight._replace(delays=tuple(delay + output.feedback_delay for delay in weight.delays))
            if new in spec.weights:
                raise ValueError(f"Cannot close the loop: net.{key} would become net.{new}, which exists.")
            if 0 in weight.delays:
                raise ValueError(
                    f"Cannot close the loop: net.{key} has delay 0, so the output would need itself."
                )
            moved.append(key)
        elif key.kind == "IW" and key.source > index:
            new = key._replace(source=key.source - 1)
        weights[new], renamed[new] = weight, key
    converted = _in_layer_units(state, moved, spec.inputs[index], output)
    inputs = spec.inputs[:index] + spec.inputs[index + 1 :]
    outputs = spec.outputs | {layer: output._replace(feedback_closed=True)}
    state.restructure(Spec(inputs, spec.layers, outputs, weights), renamed)
    for key, values in converted.items():
        state.assign(key if key.kind == "b" else Key("LW", key.layer, layer), values)


def _open(state: State, layer: int) -> None:
    spec = state.spec
    output, index = spec.outputs[layer], len(spec.inputs)
    weights, renamed = {}, {}
    for key, weight in spec.weights.items():
        new = key
        if key.kind == "LW" and key.source == layer and min(weight.delays, default=1) > 0:
            new = Key("IW", key.layer, index)
            if min(weight.delays, default=output.feedback_delay) < output.feedback_delay:
                raise ValueError(f"Cannot open the loop: net.{key} has a delay under feedbackDelay.")
            weight = weight._replace(delays=tuple(delay - output.feedback_delay for delay in weight.delays))
        weights[new], renamed[new] = weight, key
    # The new input repeats the output's processing, with a bounded layer's ymin made explicit.
    floor = edits.output_floor(spec.layers[layer])
    steps = tuple(step._replace(params=tuple(ports.parameters(step, floor).items())) for step in output.steps)
    port = Port(
        output.name, steps, output.size, output.range, output.pending, feedback_output=layer, idle=output.idle
    )
    outputs = spec.outputs | {layer: output._replace(feedback_closed=False)}
    state.restructure(replace(spec, inputs=(*spec.inputs, port), outputs=outputs, weights=weights), renamed)


def _in_layer_units(state: State, moved: list[Key], source: Port, output: Port) -> dict[Key, Array]:
    """Return the weights and biases that must change if the loop's ends are processed differently."""
    spec, blocks = state.spec, state.spec.layout.blocks
    if not any(state.weights[blocks[key].span].any() for key in moved) or ports.alike(source, output):
        return {}
    if not (source.ready and output.ready and source.size == output.size):
        raise ValueError(
            f"Cannot close the loop: the feedback input has {source.size} rows and the output {output.size}. "
            "Call net = configure(net, xs, ts) first."
        )
    size = output.processed_size
    seen = ports.apply(source.steps, ports.reverse(output.steps, np.eye(size, size + 1)))
    constant = seen[:, size:]
    slope = seen[:, :size] - constant
    converted = {}
    for key in moved:
        bias = Key("b", key.layer)
        summed = (
            spec.weights[key].weight_fcn == "dotprod" and spec.layers[key.layer].net_input_fcn == "netsum"
        )
        if not summed or (constant.any() and bias not in blocks):
            raise ValueError(
                f"Cannot close the loop: its ends are processed differently, and layer {key.layer} has no "
                "summed bias to make up for it. Give the feedback input the output's processFcns."
            )
        taps = np.hsplit(blocks[key].view(state.weights), len(spec.weights[key].delays))
        converted[key] = np.hstack([tap @ slope for tap in taps])
        if constant.any():
            converted[bias] = blocks[bias].view(state.weights) + sum(taps) @ constant
    return converted
