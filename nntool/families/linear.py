"""Networks of one layer that learn by a rule: perceptrons, linear layers and linear filters."""

from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix, as_whole, check_filled, check_finite
from nntool.data.sequences import Cell, as_columns, as_signals, stack_signals
from nntool.families.radial import with_names
from nntool.families.static import PLOTS, assemble
from nntool.networks import edits, ports
from nntool.networks.checks import DELAYS, is_empty
from nntool.networks.configuration import init
from nntool.networks.functions import default_params
from nntool.networks.model import Network, state_of
from nntool.networks.properties.parts import LEARNING_RULE, TRANSFER
from nntool.networks.signals import check_all_finite, read_pair, read_states
from nntool.networks.spec import Key, Layer, Port, Spec, Weight
from nntool.objective import Array
from nntool.params import one_of

_STABLE_SHARE = 0.9999  # of the rate at which the largest mode stops overshooting
_WITH_BIAS = one_of("bias")


def perceptron(hardlimitTF: Any = "hardlim", perceptronLF: Any = "learnp") -> Network:
    """Make a layer of hard-limit neurons, which starts at zero and trains sample by sample with `trainc`.

    Parameters
    ----------
    hardlimitTF : str
        "hardlim" for targets of 0 and 1, or "hardlims" for -1 and 1.
    perceptronLF : str
        "learnp", or "learnpn", which is not slowed down by inputs of very different lengths.

    Examples
    --------
    >>> from nntool import perceptron, train
    >>> x = [[0, 0, 1, 1], [0, 1, 0, 1]]
    >>> train(perceptron(), x, [0, 1, 1, 1])(x)
    array([[0., 1., 1., 1.]])
    """
    transfer = TRANSFER.check("the transfer function", "hardlim" if is_empty(hardlimitTF) else hardlimitTF)
    rule = LEARNING_RULE.check("the learning function", perceptronLF) or "learnp"
    return _one_layer("Perceptron", transfer, Weight(learn_fcn=rule), "trainc", "mae")


def linearlayer(inputDelays: Any = 0, widrowHoffLR: Any = None) -> Network:
    """Make a linear layer or filter, which starts at zero and learns by the Widrow-Hoff rule.

    Parameters
    ----------
    inputDelays : int or list of int
        The lags of the input that the layer sees.
    widrowHoffLR : float
        The learning rate. The default is 0.01, which is lowered if it diverges. `maxlinlr` gives a safe one.

    Examples
    --------
    >>> from nntool import adapt, linearlayer
    >>> net, y, e = adapt(linearlayer(), [[1, 2, 2, 3], [2, 1, 3, 1]], [4, 5, 7, 7])
    >>> net.IW[0, 0]
    array([[0.49, 0.41]])
    """
    delays = DELAYS.check("the input delays", inputDelays) or (0,)
    params = default_params("learn", "learnwh").update({} if is_empty(widrowHoffLR) else {"lr": widrowHoffLR})
    weight = Weight(
        delays, learn_fcn="learnwh", learn_params=tuple((name, params[name]) for name in params.assigned())
    )
    return _one_layer("Linear Neural Network", "purelin", weight, "trainb", "mse")


def newp(P: Any, T: Any, TF: Any = "hardlim", LF: Any = "learnp") -> Network:
    """Make a `perceptron` that is already configured.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as `minmax` gives them.
    T : int, matrix or sequence
        The number of neurons, or the targets.
    TF, LF : str
        The transfer and learning functions.

    Examples
    --------
    >>> from nntool import newp
    >>> newp([[-2, 2], [-2, 2]], 1).IW[0, 0]
    array([[0., 0.]])
    """
    return _sized(perceptron(TF, LF), P, T)


def newlin(P: Any, T: Any, ID: Any = 0, LR: Any = None) -> Network:
    """Make a `linearlayer` that is already configured.

    Parameters
    ----------
    P : matrix or sequence
        The inputs, or their ranges as `minmax` gives them.
    T : int, matrix or sequence
        The number of neurons, or the targets.
    ID : int or list of int
        The input delays.
    LR : float
        The learning rate.

    Examples
    --------
    >>> from nntool import newlin
    >>> newlin([-1, 1], 1, [0, 1], 0.5).IW[0, 0].shape
    (1, 2)
    """
    return _sized(linearlayer(ID, LR), P, T)


def newlind(P: Any, T: Any, Pi: Any = None) -> Network:
    """Design the linear layer or filter of least squared error. Samples with a NaN are left out.

    Parameters
    ----------
    P, T : matrix or sequence
        Inputs and targets.
    Pi : sequence, optional
        Initial input states. With n steps of them, the filter has the delays 0 to n.

    Examples
    --------
    >>> from nntool import newlind
    >>> net = newlind([1, 2, 3], [2, 4.1, 5.9])
    >>> net.IW[0, 0], net.b[0]
    (array([[1.95]]), array([[0.1]]))
    """
    inputs, targets = read_pair(P, T, [0], [0])
    check_all_finite(targets, "targets")
    (x,), t = inputs.arrays, as_columns(targets.arrays[0])
    depth = max((signal.shape[1] for signal in as_signals(Pi, "Pi")[0] if signal.size), default=0)
    if (states := read_states(Pi, [len(x)], depth, inputs.samples, "xi")) is not None:
        x = np.concatenate([states, x], axis=1)
    check_finite(x, "inputs")
    taps = stack_signals([as_columns(x[:, depth - lag :][:, : inputs.steps]) for lag in range(depth + 1)])
    usable = ~np.isnan(t) & ~np.isnan(taps).any(axis=0)
    if not usable.any(axis=1).all():
        raise ValueError("Expected for each output a sample whose inputs and target are not NaN, got none.")
    if (usable == usable[0]).all():
        solution = _least_squares(taps[:, usable[0]], t[:, usable[0]])
    else:
        solution = np.vstack([_least_squares(taps[:, k], t[None, row, k]) for row, k in enumerate(usable)])
    net = newlin(Cell([x]), Cell(targets.arrays), range(depth + 1))
    state_of(net).assign(Key("IW", 0, 0), solution[:, :-1])
    state_of(net).assign(Key("b", 0), solution[:, -1:])
    return with_names(net, P, T)


def maxlinlr(P: Any, bias: Any = None) -> float:
    """Return the highest rate at which `train` takes a linear layer to its best weights without overshoot.

    It is 0.9999 over the largest eigenvalue of ``P @ P.T``. Training diverges from twice this rate.

    Parameters
    ----------
    P : matrix or sequence
        The inputs. Samples with a NaN are left out.
    bias : "bias", optional
        Give it when the layer has a bias.

    Examples
    --------
    >>> from nntool import maxlinlr
    >>> round(maxlinlr([[1, 2, -4, 7], [0.1, 3, 10, 6]], "bias"), 4)
    0.0067
    """
    p = _columns(P, "P")
    check_finite(p, "P")
    p = p[:, ~np.isnan(p).any(axis=0)]
    check_filled(p, "P")
    if bias is not None and _WITH_BIAS.check("maxlinlr's second argument", bias):
        p = np.vstack([p, np.ones(p.shape[1])])
    if not p.any():
        raise ValueError("Expected some input other than 0, since zeros set no limit to the rate.")
    return _STABLE_SHARE / float(np.linalg.eigvalsh(p @ p.T if len(p) <= p.shape[1] else p.T @ p)[-1])


def _one_layer(name: str, transfer: str, weight: Weight, trainer: str, measure: str) -> Network:
    weight = weight._replace(init_fcn="initzero")
    weights = {Key("IW", 0, 0): weight, Key("b", 0): weight._replace(delays=(0,))}
    spec = Spec((Port("Input"),), (Layer(transfer_fcn=transfer),), {0: Port("Output")}, weights)
    mode = "sample" if weight.delays == (0,) else "time"
    return assemble(
        spec, name, trainer, performFcn=measure, divideFcn="dividetrain", divideMode=mode, plotFcns=PLOTS[:2]
    )


def _sized(net: Network, p: Any, t: Any) -> Network:
    """Configure a new network as the older constructors do. Ranges are as good as two samples."""
    inputs, targets = _columns(p, "P"), _columns(t, "T")
    size = len(targets)
    if targets.size == 1 < inputs.shape[1] and not isinstance(t, Cell):
        size = as_whole(targets, "the number of neurons", 1)
    elif not targets.size or (targets.shape[1] != inputs.shape[1] != 2 and not isinstance(t, Cell)):
        raise ValueError(
            f"Expected the number of neurons, or targets for {inputs.shape[1]} samples, got "
            f"{len(targets)} x {targets.shape[1]}. Samples go in columns."
        )
    state = state_of(net)
    spec = edits.with_input(state.spec, 0, ports.fitted(state.spec.inputs[0], inputs, "inputs"))
    state.restructure(edits.with_output(spec, 0, ports.resized(spec.outputs[0], size)))
    net.name, net.divideFcn = "Custom Neural Network", ""
    return with_names(init(net), p, t)


def _columns(data: Any, what: str) -> Array:
    return as_columns(stack_signals(data.signals)) if isinstance(data, Cell) else as_matrix(data, what)


def _least_squares(x: Array, t: Array) -> Array:
    """Return [W b]. Standardising first keeps a row with a large offset or a small unit from being lost."""
    centre, middle = x.mean(axis=1, keepdims=True), t.mean(axis=1, keepdims=True)
    spread = np.ptp(x, axis=1, keepdims=True)
    spread[spread == 0] = np.inf
    scaled = np.linalg.lstsq(((x - centre) / spread).T, (t - middle).T)[0]
    weights = (scaled / spread).T
    return np.hstack([weights, middle - weights @ centre])
