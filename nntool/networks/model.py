"""The `Network`: the toolbox's network object, with its properties and display."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from nntool.formatting import Rows
from nntool.networks import edits
from nntool.networks.checks import PART_COUNT, TEXT, connections, function_name, list_of
from nntool.networks.functions import TABLES, Functions
from nntool.networks.options import check_simulation_options
from nntool.networks.properties.grids import Grid, WeightGrid, grid_shape
from nntool.networks.properties.live import LiveList, ReadOnlyStruct
from nntool.networks.properties.parts import Bias, Layer, Weight, live_array
from nntool.networks.properties.reflection import Field, Properties
from nntool.networks.properties.terminals import Input, Output
from nntool.networks.simulation import simulate
from nntool.networks.spec import Key, Spec
from nntool.networks.state import State
from nntool.objective import Array
from nntool.params import POSITIVE, Rule, Struct, one_of, spelling

TRAINER = function_name("a trainer", TABLES["train"], optional=True, own=True)
MEASURE = function_name("a performance function", TABLES["perform"])
DIVISION = function_name("a divide function", TABLES["divide"], optional=True)
PLOT_FUNCTIONS = [
    "plotconfusion",
    "ploterrcorr",
    "ploterrhist",
    "plotfit",
    "plotinerrcorr",
    "plotperform",
    "plotregression",
    "plotresponse",
    "plotroc",
    "plotsomhits",
    "plotsomnc",
    "plotsomnd",
    "plotsomplanes",
    "plotsompos",
    "plotsomtop",
    "plottrainstate",
    "plotwb",
]
_PLOT_NAMES = list_of("plot functions", function_name("a plot function", PLOT_FUNCTIONS))
_DERIVATIVES = ("defaultderiv", "bttderiv", "fpderiv", "staticderiv")
_EXCLUSIVE = ("softmax", "radbasn", "compet")
_ACTIONS = ("adapt", "closeloop", "configure", "init", "perform", "sim", "train", "unconfigure", "view")
_RETIRED = {
    "efficiency": "data is always worked through in small tiles",
    "targetConnect": "every output has targets",
}


# A completer reads an entry's type from the class, because it will not run `[i]` to find out.
class _Inputs(Grid[Input]):
    __slots__ = ()


class _Layers(Grid[Layer]):
    __slots__ = ()


class _Outputs(Grid[Output]):
    __slots__ = ()


class _Biases(Grid[Bias]):
    __slots__ = ()


class _Weights(Grid[Weight]):
    __slots__ = ()


def _choice(name: str, rule: Rule, doc: str) -> Field:
    return Field(
        doc,
        lambda net: net._state.functions.names[name],
        lambda net, value: net._state.functions.choose(name, value),
        rule,
    )


def _params(kind: str) -> Field:
    return Field(
        f"The parameters of {kind}Fcn, which help(net.{kind}Param) explains.\n"
        f"Assigning {kind}Fcn puts them back to its defaults.",
        lambda net: net._state.functions.params(kind),
        lambda net, values: net._state.functions.set_params(kind, values),
    )


def _connections(name: str, kind: str, doc: str) -> Field:
    def read(net: "Network") -> Any:
        matrix = np.zeros(grid_shape(net._state.spec, kind), dtype=bool)
        for key in net._state.spec.weights:
            matrix[key[1:] if key.kind == kind else slice(0)] = True
        return matrix

    def write(net: "Network", value: Any) -> None:
        spec = net._state.spec
        connected = connections(grid_shape(spec, kind)).check(f"net.{name}", value)
        net._state.restructure(edits.with_connections(spec, kind, connected))

    return Field(doc, live_array(name, read), write)


def _settings(name: str, kind: str, doc: str) -> Field:
    def entry(state: State, row: int, column: int) -> Bias | Weight | None:
        key = Key(kind, row, column)
        return (Bias if kind == "b" else Weight)(state, key) if key in state.spec.weights else None

    grid = _Biases if kind == "b" else _Weights
    return Field(doc, lambda net: grid(name, grid_shape(net._state.spec, kind), partial(entry, net._state)))


def _values(kind: str, doc: str) -> Field:
    return Field(
        doc,
        lambda net: WeightGrid(net._state, kind),
        lambda net, values: WeightGrid(net._state, kind).assign_all(values),
    )


class Network(Properties):
    """A neural network, with the toolbox's properties. Constructors such as `feedforwardnet` make one.

    Positions count from 0, names take any letter case, and every write is checked. ``net(x)`` simulates.
    ``other = net`` makes a second name for the same network: use ``net.copy()`` for a second network.

    Examples
    --------
    >>> from nntool import newff
    >>> net = newff([[0, 1], [0, 1]], [1], ["purelin"])
    >>> net.IW[0, 0] = [1, 2]
    >>> net.b[0] = 0.5
    >>> net([[1, 2], [2, 1]])
    array([[5.5, 4.5]])
    """

    __slots__ = ("__weakref__", "_state")
    _state: State
    _title = "Neural Network"

    def __init__(self) -> None:
        object.__setattr__(self, "_state", State(Spec((), (), {}, {}), Functions()))

    def __call__(self, x: Any, xi: Any = None, ai: Any = None, *, nargout: int = 1, **options: Any) -> Any:
        """Simulate the network: the same as ``sim(net, x, xi, ai)``."""
        if options:
            check_simulation_options(options)
        return simulate(self._state, x, xi, ai, nargout)

    def __iter__(self) -> Iterator[Any]:
        """Unpack the result of `train`, so that ``net, tr = train(...)`` works as well."""
        if self._state.record is None:
            raise TypeError("Expected one name for this result: only a trained network unpacks, as net, tr.")
        return iter((self, self._state.record))

    def __reduce__(self) -> tuple[Any, ...]:
        return wrap, (self._state,)

    def copy(self) -> "Network":
        """Return a network that can be changed without changing this one."""
        return wrap(self._state.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> "Network":
        twin = self._state.copy()
        twin.record = deepcopy(twin.record, memo)
        return wrap(twin)

    def weight_vector(self) -> Array:
        """Return a copy of the weights and biases that training may change: the same as ``getwb(net)``."""
        return self._state.weights[: self._state.spec.layout.learnable].copy()

    def has_exclusive_outputs(self) -> bool:
        """Tell whether each output's rows are made to sum to 1, as those of a softmax layer are."""
        layers = [self._state.spec.layers[index] for index in self._state.spec.outputs]
        return all(layer.size != 1 and layer.transfer_fcn in _EXCLUSIVE for layer in layers)

    def output_ranges(self) -> Array | None:
        """Return the range of every output row, as rows x 2, or None if one is not known."""
        outputs = self._state.spec.outputs.values()
        known = [port.range for port in outputs if port.range is not None]
        return np.concatenate(known) if 0 < len(known) == len(outputs) else None

    def _unknown(self, name: str) -> str:
        if name in _ACTIONS:
            return f"{name} is a function, not a method: call {name}(net, ...)."
        if retired := spelling(name, _RETIRED):
            return f"net.{retired} is not needed: {_RETIRED[retired]}. Delete this line."
        return super()._unknown(name)

    def _groups(self) -> Iterator[tuple[str, Rows]]:
        spec = self._state.spec
        yield "", self._rows("name", "userdata")
        counts = (
            "numInputs numLayers numOutputs numInputDelays numLayerDelays numFeedbackDelays numWeightElements"
        )
        yield "dimensions", self._rows(*counts.split(), "sampleTime")
        yield "connections", self._rows("biasConnect", "inputConnect", "layerConnect", "outputConnect")
        parts = [(f"inputs[{j}]", f"{port.name!r}, size {port.size}") for j, port in enumerate(spec.inputs)]
        for i, layer in enumerate(spec.layers):
            parts.append((f"layers[{i}]", f"{layer.name!r}, size {layer.size}, {layer.transfer_fcn}"))
        parts += [(f"outputs[{i}]", f"{port.name!r}, size {port.size}") for i, port in spec.outputs.items()]
        for name, kind in ("biases", "b"), ("inputWeights", "IW"), ("layerWeights", "LW"):
            (rows, columns), count = grid_shape(spec, kind), sum(key.kind == kind for key in spec.weights)
            parts.append((name, f"{{{rows}x{columns} cell, {count} connected}}"))
        yield "subobjects", parts
        functions = (
            "adaptFcn adaptParam derivFcn divideFcn divideParam divideMode initFcn performFcn performParam"
        )
        yield "functions", self._rows(*functions.split(), "plotFcns", "trainFcn", "trainParam")
        values = []
        for key, block in sorted(spec.layout.blocks.items()):
            weight = spec.weights[key]
            notes = f", delays {list(weight.delays)}" * (weight.delays != (0,)) + ", frozen" * (
                not weight.learn
            )
            values.append((str(key), f"[{block.shape[0]}x{block.shape[1]} double]{notes}"))
        yield "weight and bias values", values
        yield "use", [("evaluate", "y = net(x)"), ("train", "net, tr = train(net, x, t)")]

    def _set_input_count(self, count: int) -> None:
        self._state.restructure(edits.with_input_count(self._state.spec, count))

    def _set_layer_count(self, count: int) -> None:
        self._state.restructure(edits.with_layer_count(self._state.spec, count))

    def _output_flags(self) -> Any:
        return np.isin(np.arange(self.numLayers), list(self._state.spec.outputs))[None]

    def _set_output_flags(self, value: Any) -> None:
        flags = connections((1, self.numLayers)).check("net.outputConnect", value)
        self._state.restructure(edits.with_outputs(self._state.spec, np.flatnonzero(flags).tolist()))

    def _output_of(self, row: int, layer: int) -> Output | None:
        return Output(self._state, layer) if layer in self._state.spec.outputs else None

    def _only_input(self) -> Input:
        if self.numInputs != 1:
            raise ValueError(
                f"net.input needs exactly one input, and there are {self.numInputs}: use net.inputs[j]."
            )
        return Input(self._state, 0)

    def _only_output(self) -> Output:
        if self.numOutputs != 1:
            raise ValueError(
                f"net.output needs exactly one output, and there are {self.numOutputs}: use net.outputs[i]."
            )
        return Output(self._state, *self._state.spec.outputs)

    def _set_plots(self, names: Any) -> None:
        self._state.functions.choose("plotFcns", _PLOT_NAMES.check("net.plotFcns", names))

    name = _choice("name", TEXT, "The network's label.")
    userdata = Field(
        "A place for your own values. A copy of the network gets a copy of them.",
        lambda net: net._state.userdata.setdefault("net", Struct()),
        lambda net, value: net._state.userdata.__setitem__("net", value),
    )
    tr = Field(
        "The record of the training that gave these weights, or None.",
        lambda net: net._state.record,
        lambda net, record: setattr(net._state, "record", record),
    )

    numInputs = Field(
        "The number of input signals. The rows of one signal are inputs[j].size.",
        lambda net: len(net._state.spec.inputs),
        _set_input_count,
        PART_COUNT,
    )
    numLayers = Field(
        "The number of layers.", lambda net: len(net._state.spec.layers), _set_layer_count, PART_COUNT
    )
    numOutputs = Field(
        "It counts the layers marked in outputConnect.", lambda net: len(net._state.spec.outputs)
    )
    numInputDelays = Field(
        "It is the longest of inputWeights' delays.", lambda net: net._state.spec.depth("IW")
    )
    numLayerDelays = Field(
        "It is the longest of layerWeights' delays.", lambda net: net._state.spec.depth("LW")
    )
    numFeedbackDelays = Field(
        "It is the greatest feedbackDelay of the outputs.",
        lambda net: max((port.feedback_delay for port in net._state.spec.outputs.values()), default=0),
    )
    numWeightElements = Field(
        "It counts the weights and biases that training may change.",
        lambda net: net._state.spec.layout.learnable,
    )
    sampleTime = _choice("sampleTime", POSITIVE, "The time between steps, for reference only.")

    biasConnect = _connections("biasConnect", "b", "A column that marks the layers with a bias.")
    inputConnect = _connections("inputConnect", "IW", "Entry [i, j] connects input j to layer i.")
    layerConnect = _connections("layerConnect", "LW", "Entry [i, j] connects layer j to layer i.")
    outputConnect = Field(
        "A row that marks the layers which are outputs.",
        live_array("outputConnect", _output_flags),
        _set_output_flags,
    )

    input = Field("The only input: inputs[0].", _only_input)
    output = Field("The only output.", _only_output)
    inputs = Field(
        "The inputs, with their sizes and processing. Set numInputs to add one.",
        lambda net: _Inputs("inputs", (net.numInputs, 1), lambda j, _: Input(net._state, j)),
    )
    layers = Field(
        "The layers, with their sizes and functions. Set numLayers to add one.",
        lambda net: _Layers("layers", (net.numLayers, 1), lambda i, _: Layer(net._state, i)),
    )
    outputs = Field(
        "The outputs, indexed by layer; None for a layer that outputConnect does not mark.",
        lambda net: _Outputs("outputs", (1, net.numLayers), net._output_of),
    )
    biases = _settings("biases", "b", "The settings of each layer's bias; None where there is none.")
    inputWeights = _settings("inputWeights", "IW", "The settings of IW[i, j]; None where unconnected.")
    layerWeights = _settings("layerWeights", "LW", "The settings of LW[i, j]; None where unconnected.")

    adaptFcn = _choice(
        "adaptFcn",
        function_name("an adapt function", TABLES["adapt"], optional=True),
        "How the network adapts.",
    )
    adaptParam = _params("adapt")
    derivFcn = _choice(
        "derivFcn",
        function_name("a derivative function", _DERIVATIVES),
        "'staticderiv' ignores the paths through delays. The others all give the exact gradient.",
    )
    divideFcn = _choice("divideFcn", DIVISION, "How the data is divided. With '', all of it trains.")
    divideParam = _params("divide")
    divideMode = _choice(
        "divideMode",
        one_of("sample", "time", "sampletime", "value", "all", "none"),
        "What is divided: samples, time steps, both, or single target values.",
    )
    initFcn = _choice(
        "initFcn",
        function_name("a network initialisation", ["initlay"], optional=True),
        "'initlay' lets each layer's initFcn draw its weights. With '', init changes nothing.",
    )
    initParam = Field("The parameters of initFcn, which has none.", lambda net: ReadOnlyStruct())
    performFcn = _choice("performFcn", MEASURE, "The measure that training minimises.")
    performParam = _params("perform")
    plotFcns = Field(
        "The plots that suit this network.",
        lambda net: LiveList(lambda: net._state.functions.names["plotFcns"], net._set_plots),
        _set_plots,
    )
    plotParams = Field(
        "Options go to the plot functions themselves.", lambda net: (ReadOnlyStruct(),) * len(net.plotFcns)
    )
    trainFcn = _choice("trainFcn", TRAINER, "The trainer: a name such as 'trainlm', or your own callable.")
    trainParam = _params("train")

    IW = _values("IW", "IW[i, j] is the weight matrix to layer i from input j. It acts on processed values.")
    LW = _values("LW", "LW[i, j] is the weight matrix to layer i from layer j.")
    b = _values("b", "b[i] is the column of layer i's biases.")


def wrap(state: State) -> Network:
    """Return the network that owns a state."""
    net = object.__new__(Network)
    object.__setattr__(net, "_state", state)
    return net


def state_of(net: Any) -> State:
    """Return the state behind a function's `net` argument."""
    if not isinstance(net, Network):
        if isinstance(net, Exception):  # what `load` gives for a network that it could not read
            raise ValueError(str(net))
        if isinstance(net, tuple) and net and isinstance(net[0], Network):
            raise TypeError(
                f"Expected a network, got all {len(net)} results of the call that made it. "
                "Give each a name, as in net, y, e = adapt(...), or pass nargout=1 to that call."
            )
        raise TypeError(
            f"Expected a network as the first argument, got {type(net).__name__}. "
            "Make one with a constructor such as feedforwardnet."
        )
    return net._state
