"""A network's structure in the engine's terms: a plan between two row scalings."""

from weakref import WeakKeyDictionary

import numpy as np

from nntool.data.arrays import check_finite
from nntool.data.sequences import as_columns, stack_signals
from nntool.engine import plan
from nntool.engine.plan import Batch, Link, Model, Plan, Weighting
from nntool.engine.simulation import Simulator
from nntool.functions.processing import PROCESSES
from nntool.functions.scaling import Scaling
from nntool.functions.transfer import TRANSFERS
from nntool.kernels.codes import Transfer
from nntool.networks import ports
from nntool.networks.columns import names_of
from nntool.networks.spec import Key, Port, Spec, Step
from nntool.objective import Array

WEIGHTINGS = {
    "dotprod": Weighting.DOT,
    "normprod": Weighting.NORMALISED_DOT,
    "dist": Weighting.DISTANCE,
    "negdist": Weighting.NEGATIVE_DISTANCE,
}
NET_INPUTS = ("netsum", "netprod")


class Compiled:
    """What `sim` and `train` need of a structure.

    The engine scales row by row. Input steps that mix rows run in NumPy first (`before`). An output whose
    steps mix or restore rows gets one more linear layer, whose weights (`appended`) follow the network's.
    """

    def __init__(self, spec: Spec) -> None:
        _check_complete(spec)
        self.input_sizes = [port.size for port in spec.inputs]
        self.output_sizes = [port.size for port in spec.outputs.values()]
        self.input_names = names_of(spec.inputs)
        self.outputs = spec.outputs
        self.closed = any(port.feedback_closed for port in spec.outputs.values())
        self.layer_sizes = [layer.size for layer in spec.layers]
        self.input_depth, self.layer_depth = spec.depth("IW"), spec.depth("LW")
        self.dynamic = self.input_depth + self.layer_depth > 0

        self.before, scalings = [], []
        width_so_far = 0
        for port in spec.inputs:
            before, width, scaling = _split(port)
            self.before.append(before)
            scalings.append(scaling._replace(rows=scaling.rows + width_so_far))
            width_so_far += width

        layers = [_layer(spec, index) for index in range(len(spec.layers))]
        outputs, unscalings = [], []
        self.appended: Array = np.empty(0)
        for index, port in spec.outputs.items():
            before, _, scaling = _split(port)
            if before or len(scaling.rows) < port.size:
                layers.append(self._append_layer(port, index, spec.layout.size))
                index, scaling = len(layers) - 1, Scaling.identity(port.size)
            outputs.append(index)
            unscalings.append(Scaling(scaling.rows, scaling.shift, 1 / scaling.gain, scaling.offset))

        sizes = tuple(port.processed_size for port in spec.inputs)
        graph = Plan(sizes, tuple(layers), tuple(outputs), spec.layout.learnable)
        self.model = Model(
            graph, _stack(scalings), _stack(unscalings)._replace(rows=np.arange(graph.output_size))
        )
        self.simulator = Simulator(self.model)
        self.appended_rows = sum(layer.size for layer in layers[len(spec.layers) :])
        # The rows of a matrix that can go straight to the simulator, if any can.
        self.direct_rows = -1 if self.dynamic or self.appended_rows or any(self.before) else width_so_far

    def engine_weights(self, weights: Array) -> Array:
        return np.concatenate([weights, self.appended]) if self.appended_rows else weights

    def engine_batch(self, batch: Batch) -> Batch:
        """Turn raw inputs and the network's own states into what the model takes."""
        inputs, input_states, layer_states = batch
        if any(self.before):
            if input_states is None and self.input_depth:
                input_states = np.zeros((len(inputs), self.input_depth, inputs.shape[2]))
            inputs = self._preprocess(inputs)
            input_states = None if input_states is None else self._preprocess(input_states)
        if self.appended_rows and layer_states is not None:
            layer_states = np.pad(layer_states, ((0, self.appended_rows), (0, 0), (0, 0)))
        # A weight with no elements, such as one from a constant signal, has delays but no link in the plan.
        depth = self.model.plan.depth
        return Batch(inputs, _newest(input_states, depth(True)), _newest(layer_states, depth(False)))

    def _preprocess(self, inputs: Array) -> Array:
        check_finite(inputs, "inputs")
        signals = zip(self.before, split_rows(inputs, self.input_sizes), strict=True)
        columns = stack_signals([ports.apply(steps, as_columns(signal)) for steps, signal in signals])
        return columns.reshape(len(columns), *inputs.shape[1:])

    def _append_layer(self, port: Port, source: int, start: int) -> plan.PlanLayer:
        matrix, constant = reverse_map(port)
        start += self.appended.size
        self.appended = np.concatenate([self.appended, constant, matrix.ravel(order="F")])
        links = (Link(source, False, (0,), start + port.size),) if matrix.size else ()
        return plan.PlanLayer(port.size, Transfer.LINEAR, start, links)


_COMPILED: WeakKeyDictionary[Spec, Compiled] = WeakKeyDictionary()


def compiled_form(spec: Spec) -> Compiled:
    """Return a structure's compiled form, which is built once and lives as long as the structure."""
    compiled = _COMPILED.get(spec)
    if compiled is None:
        compiled = _COMPILED[spec] = Compiled(spec)
    return compiled


def split_rows(stacked: Array, sizes: list[int]) -> list[Array]:
    """Cut stacked signals apart, without copying."""
    parts, start = [], 0
    for size in sizes:
        parts.append(stacked[start : start + size])
        start += size
    return parts


def reverse_map(port: Port) -> tuple[Array, Array]:
    """Return the matrix and the constant that take a layer's values to its output's units."""
    constant = ports.reverse(port.steps, np.zeros((port.processed_size, 1)))[:, 0]
    # Composed from the steps' slopes: differences of outputs would lose digits beside a large offset.
    matrix = np.eye(port.processed_size)
    for step in reversed(port.steps):
        if (settings := step.settings) is None:
            continue
        if (affine := PROCESSES[step.name].affine(settings)) is None:
            matrix = PROCESSES[step.name].reverse(matrix, settings)
        else:
            restored = np.zeros((settings.xrows, matrix.shape[1]))
            restored[affine.rows] = matrix / affine.gain[:, None]
            matrix = restored
    return matrix, constant


def _newest(states: Array | None, depth: int) -> Array | None:
    return states if states is None or states.shape[1] == depth else states[:, states.shape[1] - depth :]


def _split(port: Port) -> tuple[tuple[Step, ...], int, Scaling]:
    """Return the steps up to the last that mixes rows, their result's size, and the rest as one scaling."""
    before, width, scaling = 0, port.size, None
    for count, step in enumerate(port.steps, 1):
        if (settings := step.settings) is None or settings.no_change:
            continue
        if (affine := PROCESSES[step.name].affine(settings)) is None:
            before, width, scaling = count, settings.yrows, None
        else:
            scaling = affine if scaling is None else _compose(scaling, affine)
    return port.steps[:before], width, scaling or Scaling.identity(width)


def _compose(first: Scaling, second: Scaling) -> Scaling:
    rows = second.rows
    offset, gain, shift = first.offset[rows], first.gain[rows], first.shift[rows]
    return Scaling(
        first.rows[rows], offset + (second.offset - shift) / gain, gain * second.gain, second.shift
    )


def _stack(scalings: list[Scaling]) -> Scaling:
    if len(scalings) == 1:
        return scalings[0]
    return Scaling(*map(np.concatenate, zip(Scaling.identity(0), *scalings, strict=True)))


def _layer(spec: Spec, index: int) -> plan.PlanLayer:
    layer, blocks = spec.layers[index], spec.layout.blocks
    links = []
    for key in spec.links(index):
        weight, block = spec.weights[key], blocks[key]
        if 0 not in block.shape:
            weighting = WEIGHTINGS[weight.weight_fcn]
            links.append(Link(key.source, key.kind == "IW", weight.delays, block.span.start, weighting))
    bias = blocks.get(Key("b", index))
    code = TRANSFERS[layer.transfer_fcn].code
    start = None if bias is None else bias.span.start
    return plan.PlanLayer(layer.size, code, start, tuple(links), layer.net_input_fcn == "netprod")


def _check_complete(spec: Spec) -> None:
    if not spec.outputs:
        raise ValueError("The network has no output. Set net.outputConnect to mark a layer as one.")
    named = [("inputs", *item) for item in enumerate(spec.inputs)]
    for kind, index, port in named + [("outputs", *item) for item in spec.outputs.items()]:
        if not port.ready:
            fault = "has a processing function that only data can fit" if port.size else "has no size yet"
            raise ValueError(f"net.{kind}[{index}] {fault}. Call net = configure(net, x, t), or train it.")
    for index, layer in enumerate(spec.layers):
        if not layer.size and index not in spec.outputs:
            raise ValueError(f"Layer {index} has no neurons. Set net.layers[{index}].size.")
