"""Radial basis networks, which are designed from their data in one call."""

import math
from typing import Any

import numpy as np

from nntool.data.arrays import LARGEST_SQUARED, check_finite, shape_text
from nntool.data.labels import Data
from nntool.data.sequences import as_columns
from nntool.families.interpolation import basic_solution, best_centres, exact_solution
from nntool.networks.checks import is_empty
from nntool.networks.columns import named
from nntool.networks.functions import Functions
from nntool.networks.model import Network, state_of, wrap
from nntool.networks.ports import data_range
from nntool.networks.signals import read_pair
from nntool.networks.spec import Key, Layer, Port, Spec, Weight
from nntool.networks.state import State
from nntool.objective import Array
from nntool.params import NON_NEGATIVE, Struct, number, warn

MOST_SAMPLES = 10_000  # for newrb and newrbe, whose table of samples x samples then takes 800 MB
_HALF_HEIGHT = math.sqrt(math.log(2))  # a Gaussian is 0.5 at this net input
_SPREAD = number("a number from 1e-100 to 1e100", lambda x: 1e-100 <= x <= 1e100)
_SOME = number("a whole number above 0, or inf", lambda x: x >= 1, whole=True)
_INTERVAL = number("a whole number, or 0 for never", lambda x: not x < 0, whole=True)


def newrbe(P: Any, T: Any, spread: Any = 1.0) -> Network:
    """Design a radial basis network that gives the targets exactly, with a neuron on every sample.

    Parameters
    ----------
    P, T : matrices
        The inputs and the targets, with at most 10,000 samples in columns.
    spread : float
        The distance from its centre at which a neuron gives 0.5.

    Examples
    --------
    >>> from nntool import newrbe
    >>> newrbe([1, 2, 3], [2, 4.1, 5.9])([1, 2, 3]).round(6)
    array([[2. , 4.1, 5.9]])
    """
    bias = _bias(spread, 1.0)
    p, t = _samples(P, T, "newrbe", MOST_SAMPLES)
    return with_names(_linear("Radial Basis Network, Exact", p, t, bias, exact_solution(p, t, bias)), P, T)


def newrb(P: Any, T: Any, goal: Any = 0.0, spread: Any = 1.0, MN: Any = None, DF: Any = None) -> Network:
    """Design a radial basis network, adding the most helpful sample as a centre until the goal is met.

    The result also unpacks as ``net, tr``. ``tr.perf[k]`` is the error with k neurons.

    Parameters
    ----------
    P, T : matrices
        The inputs and the targets, with at most 10,000 samples in columns.
    goal : float
        The mean squared error to reach.
    spread : float
        The distance from its centre at which a neuron gives 0.5.
    MN : int, optional
        The most neurons. The default is one for each sample.
    DF : int, optional
        Print the error each time that so many neurons have been added. By default nothing is printed.

    Examples
    --------
    >>> from nntool import newrb
    >>> net, tr = newrb([1, 2, 3, 4, 5], [1, 3, 4, 3, 1], 0.05, 2)
    >>> net.layers[0].size, tr.stop
    (1, 'Performance goal met.')
    """
    goal, bias = 0.0 if is_empty(goal) else NON_NEGATIVE.check("goal", goal), _bias(spread, 1.0)
    most = math.inf if is_empty(MN) else _SOME.check("MN, the most neurons,", MN)
    interval = 0 if is_empty(DF) else _INTERVAL.check("DF, the neurons between displays,", DF)
    p, t = _samples(P, T, "newrb", MOST_SAMPLES)
    chosen, errors = [], [float(t.var(axis=1).mean())]
    _show(errors, interval)
    for centre, error in best_centres(p, t, bias):
        chosen.append(centre)
        errors.append(error)
        _show(errors, interval)
        if error <= goal or len(chosen) >= most:
            break
    centres = p[:, chosen]
    solution = basic_solution(centres, p, t, bias)
    net = _linear("Radial Basis Network", centres, t, bias, solution)
    errors[-1] = float(np.mean((t - net(p)) ** 2))
    if errors[-1] <= goal:
        stop = "Performance goal met."
    elif len(chosen) >= min(most, p.shape[1]):
        stop = "Maximum number of neurons reached."
    else:
        stop = "More neurons of this spread would add nothing."
        if goal:
            warn(f"newrb ended at an error of {errors[-1]:.3g}, above the goal. {stop} Try a smaller spread.")
    net.tr = Struct(epoch=np.arange(len(errors)), perf=np.array(errors), goal=goal, stop=stop)
    return with_names(net, P, T)


def newgrnn(P: Any, T: Any, spread: Any = 1.0) -> Network:
    """Design a generalized regression network: the mean of the targets, weighted by nearness.

    Far from every sample it gives the target of the nearest.

    Parameters
    ----------
    P, T : matrices
        The inputs and the targets, with samples in columns.
    spread : float
        The distance at which a sample has half its full weight.

    Examples
    --------
    >>> from nntool import newgrnn
    >>> newgrnn([1, 2, 3], [2, 4.1, 5.9])([1.5, 1000]).round(4)
    array([[3.3667, 5.9   ]])
    """
    bias = _bias(spread, 1.0)
    p, t = _samples(P, T, "newgrnn")
    name = "Generalized Regression Neural Network"
    return with_names(_radial(name, p, t, bias, {Key("LW", 1, 0): t}, "radbasn"), P, T)


def newpnn(P: Any, T: Any, spread: Any = 0.1) -> Network:
    """Design a probabilistic network, which gives the class whose samples lie densest near the input.

    Far from every sample it gives the class of the nearest.

    Parameters
    ----------
    P : matrix
        The inputs, with samples in columns.
    T : matrix
        One row for each class, as `ind2vec` gives.
    spread : float
        The distance at which a sample has half its full weight.

    Examples
    --------
    >>> from nntool import ind2vec, newpnn, vec2ind
    >>> net = newpnn([1, 2, 3, 4], ind2vec([1, 1, 2, 3]))
    >>> vec2ind(net([1.4, 3.2, 100]))
    array([1, 2, 3])
    """
    bias = _bias(spread, 0.1)
    p, t = _samples(P, T, "newpnn")
    if len(t) == 1 and np.ptp(t):
        raise ValueError(f"Expected a row of T for each class, got {shape_text(t)}. Pass ind2vec(classes).")
    net = _radial("Probabilistic Neural Network", p, t, bias, {Key("LW", 1, 0): t}, "radbasn", "compet")
    return with_names(net, P, T)


def designed(spec: Spec, name: str, values: dict[Key, Any]) -> Network:
    """Return a network that has these weights and needs no training."""
    state = State(spec, Functions(name=name))
    for key, value in values.items():
        state.assign(key, value)
    state.initial = state.weights.copy()
    return wrap(state)


def with_names(net: Network, x: Data, t: Data) -> Network:
    """Give a new network the column names of the data that it was made from."""
    state = state_of(net)
    state.restructure(named(state.spec, x, t))
    return net


def _bias(spread: Any, default: float) -> float:
    return _HALF_HEIGHT / (default if is_empty(spread) else _SPREAD.check("spread", spread))


def _samples(P: Any, T: Any, function: str, most: float = math.inf) -> tuple[Array, Array]:
    """Return the inputs and targets of the samples that have no missing value."""
    inputs, targets = read_pair(P, T, [0], [0])
    if (count := inputs.samples * inputs.steps) > most:
        raise ValueError(
            f"{function} takes at most {most:,} samples, got {count:,}: its table of samples x samples "
            f"would need {8e-9 * count**2:.1f} GB. Pass a subset, or use newgrnn or fitnet."
        )
    p, t = as_columns(inputs.arrays[0]), as_columns(targets.arrays[0])
    check_finite(p, "inputs", LARGEST_SQUARED)
    check_finite(t, "targets", LARGEST_SQUARED)
    if count == 1 < len(p) == len(t):
        warn(f"{inputs} inputs and targets are one sample. Samples go in columns: pass P.T and T.T.")
    missing = np.isnan(p).any(axis=0) | np.isnan(t).any(axis=0)
    if not missing.any():
        return p, t
    if missing.all():
        raise ValueError(f"Expected at least one sample without NaN for {function}, got none.")
    warn(f"{missing.sum()} of {count} samples hold NaN, and {function} leaves them out.")
    return p[:, ~missing], t[:, ~missing]


def _show(errors: list[float], interval: float) -> None:
    if interval and (len(errors) - 1) % interval == 0:
        print(f"NEWRB, neurons = {len(errors) - 1}, MSE = {errors[-1]:g}")


def _linear(name: str, centres: Array, t: Array, bias: float, solution: Array) -> Network:
    return _radial(name, centres, t, bias, {Key("LW", 1, 0): solution[:, :-1], Key("b", 1): solution[:, -1:]})


def _radial(
    name: str, centres: Array, t: Array, bias: float, second_layer: dict[Key, Any],
    transfer: str = "radbas", output_transfer: str = "purelin",
) -> Network:  # fmt: skip
    values = {Key("IW", 0, 0): centres.T, Key("b", 0): bias} | second_layer
    layers = (
        Layer(dimensions=(centres.shape[1],), transfer_fcn=transfer, net_input_fcn="netprod"),
        Layer(dimensions=(len(t),), transfer_fcn=output_transfer),
    )
    weights = dict.fromkeys(values, Weight()) | {Key("IW", 0, 0): Weight(weight_fcn="dist")}
    output = Port("Output", size=len(t), range=data_range(t, "targets"))
    return designed(Spec((Port("Input", size=len(centres)),), layers, {1: output}, weights), name, values)
