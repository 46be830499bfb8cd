"""The constructors of feed-forward and custom networks."""

from collections.abc import Sequence
from typing import Any

from nntool.data.random import rand
from nntool.networks.checks import MOST_PARTS, SIZES
from nntool.networks.functions import Functions
from nntool.networks.initialization import use_up_draws
from nntool.networks.model import MEASURE, TRAINER, Network, wrap
from nntool.networks.spec import Key, Layer, Port, Spec, Step, Weight
from nntool.networks.state import State

SCALING = (Step("removeconstantrows"), Step("mapminmax"))
PLOTS = ("plotperform", "plottrainstate", "ploterrhist", "plotregression")
PLAIN_WEIGHT = Weight(learn_fcn="learngdm")
_PATTERN_DRAWS = 21  # the toolbox's patternnet uses up as many more as a 1-10-1 network takes


def network(
    numInputs: int = 0,
    numLayers: int = 0,
    biasConnect: Any = None,
    inputConnect: Any = None,
    layerConnect: Any = None,
    outputConnect: Any = None,
) -> Network:
    """Make a custom network, whose sizes and functions are then set through its properties.

    Its layers start linear, with no neurons, and with zero weights until an ``initFcn`` is chosen.

    Parameters
    ----------
    numInputs, numLayers : int
        The numbers of input signals and of layers.
    biasConnect, inputConnect, layerConnect, outputConnect : matrices of 0 and 1, optional
        Layers x 1, layers x inputs, layers x layers and 1 x layers. Entry [i, j] leads to i from j.

    Examples
    --------
    >>> from nntool import network
    >>> net = network(1, 2, [1, 0], [1, 0], [[0, 0], [1, 0]], [0, 1])
    >>> net.inputs[0].size, net.layers[0].size, net.layers[1].size = 4, 5, 2
    >>> net.numWeightElements
    35
    """
    net = Network()
    net.numInputs, net.numLayers = numInputs, numLayers
    matrices = {"bias": biasConnect, "input": inputConnect, "layer": layerConnect, "output": outputConnect}
    for kind, matrix in matrices.items():
        if matrix is not None:
            setattr(net, f"{kind}Connect", matrix)
    return net


def feedforwardnet(hiddenSizes: Any = 10, trainFcn: Any = "trainlm") -> Network:
    """Make a feed-forward network of tansig hidden layers and a linear output layer.

    `configure` or the first `train` sets its input and output sizes, its scaling and its weights.

    Parameters
    ----------
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import feedforwardnet
    >>> [layer.transferFcn for layer in feedforwardnet([8, 4]).layers]
    ['tansig', 'tansig', 'purelin']
    """
    return assemble(new_chain(hiddenSizes), "Feed-Forward Neural Network", trainFcn)


def fitnet(hiddenSizes: Any = 10, trainFcn: Any = "trainlm") -> Network:
    """Make a feed-forward network for fitting a function.

    Parameters
    ----------
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import fitnet
    >>> fitnet(5).name
    'Function Fitting Neural Network'
    """
    return assemble(
        new_chain(hiddenSizes), "Function Fitting Neural Network", trainFcn, plotFcns=(*PLOTS, "plotfit")
    )


def patternnet(
    hiddenSizes: Any = 10, trainFcn: Any = "trainscg", performFcn: Any = "crossentropy"
) -> Network:
    """Make a classifier with a softmax output, for one-hot targets. One row of 0 and 1 gets logsig instead.

    Parameters
    ----------
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.
    performFcn : str
        The measure to minimise.

    Examples
    --------
    >>> from nntool import patternnet
    >>> patternnet(5).layers[1].transferFcn
    'softmax'
    """
    rand(1, _PATTERN_DRAWS)
    return assemble(
        initialised(new_chain(hiddenSizes, "softmax", output_steps=())),
        "Pattern Recognition Neural Network",
        trainFcn,
        performFcn=MEASURE.check("performFcn", performFcn),
        plotFcns=(*PLOTS[:3], "plotconfusion", "plotroc"),
    )


def cascadeforwardnet(hiddenSizes: Any = 10, trainFcn: Any = "trainlm") -> Network:
    """Make a network in which every layer sees the input and all earlier layers.

    Parameters
    ----------
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import cascadeforwardnet
    >>> cascadeforwardnet(5).inputConnect.all()
    np.True_
    """
    return assemble(initialised(cascade(new_chain(hiddenSizes))), "Cascade-Forward Neural Network", trainFcn)


def chain(hidden: Any, output_transfer: str = "purelin", output_steps: tuple[Step, ...] = SCALING) -> Spec:
    """Return one input, tansig hidden layers and an output layer, each feeding the next."""
    sizes: Sequence[int] = SIZES.check("hiddenSizes", hidden)
    last = len(sizes)
    if last >= MOST_PARTS:
        raise ValueError(f"Expected fewer than {MOST_PARTS} hidden layers, got {last} sizes. Is this data?")
    layers = [
        Layer(f"Hidden {index}" if last > 1 else "Hidden", (size,), "tansig", "initnw")
        for index, size in enumerate(sizes, 1)
    ]
    layers.append(Layer("Output", (0,), output_transfer, "initnw"))
    keys = [
        Key("IW", 0, 0),
        *(Key("LW", i + 1, i) for i in range(last)),
        *(Key("b", i) for i in range(last + 1)),
    ]
    outputs = {last: Port("Output", output_steps)}
    return Spec((Port("Input", SCALING),), tuple(layers), outputs, dict.fromkeys(keys, PLAIN_WEIGHT))


def new_chain(
    hidden: Any, output_transfer: str = "purelin", output_steps: tuple[Step, ...] = SCALING
) -> Spec:
    """Return the `chain` that each of the toolbox's current constructors starts from, and initialises."""
    return initialised(chain(hidden, output_transfer, output_steps))


def initialised(spec: Spec) -> Spec:
    """Return a structure after the draws of the initialisation that the toolbox gives it."""
    use_up_draws(spec)
    return spec


def cascade(spec: Spec) -> Spec:
    """Connect the input and every earlier layer to each layer."""
    layers = range(len(spec.layers))
    keys = [Key("IW", i, 0) for i in layers] + [Key("LW", i, j) for i in layers for j in range(i)]
    return Spec(spec.inputs, spec.layers, spec.outputs, spec.weights | dict.fromkeys(keys, PLAIN_WEIGHT))


def assemble(spec: Spec, name: str, trainer: Any, **choices: Any) -> Network:
    """Return a network that divides its data at random, unless `choices` says otherwise."""
    choices = {"adaptFcn": "adaptwb", "divideFcn": "dividerand", "plotFcns": PLOTS} | choices
    return wrap(State(spec, Functions(name=name, trainFcn=TRAINER.check("trainFcn", trainer), **choices)))
