"""The constructors of networks with delays."""

from dataclasses import replace
from typing import Any

import numpy as np

from nntool.families.static import PLAIN_WEIGHT, PLOTS, SCALING, assemble, initialised, new_chain
from nntool.networks import loops
from nntool.networks.checks import DELAYS
from nntool.networks.model import Network, state_of
from nntool.networks.spec import Key, Port, Spec
from nntool.params import one_of

TIME_PLOTS = (*PLOTS, "plotresponse", "ploterrcorr", "plotinerrcorr")
_MODE = one_of("open", "closed", "none")


def timedelaynet(inputDelays: Any = (1, 2), hiddenSizes: Any = 10, trainFcn: Any = "trainlm") -> Network:
    """Make a feed-forward network that sees past values of its input.

    Parameters
    ----------
    inputDelays : list of int
        The lags of the input. Include 0 for its present value.
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import timedelaynet
    >>> timedelaynet([0, 1, 4], 5).numInputDelays
    4
    """
    return _timed(
        with_input_taps(_named(new_chain(hiddenSizes)), inputDelays), "Time Delay Neural Network", trainFcn
    )


def distdelaynet(delays: Any = ((1, 2), (1, 2)), hiddenSizes: Any = 10, trainFcn: Any = "trainlm") -> Network:
    """Make a feed-forward network with delays in front of every layer.

    Parameters
    ----------
    delays : list of lists of int
        The lags on the weight that enters each layer, the output layer included.
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import distdelaynet
    >>> distdelaynet([[0, 1], [0, 1, 2]], 5).layerWeights[1, 0].delays
    array([0, 1, 2])
    """
    return _timed(
        with_layer_taps(new_chain(hiddenSizes), delays), "Distributed Delay Neural Network", trainFcn
    )


def narxnet(
    inputDelays: Any = (1, 2),
    feedbackDelays: Any = (1, 2),
    hiddenSizes: Any = 10,
    feedbackMode: str = "open",
    trainFcn: Any = "trainlm",
) -> Network:
    """Make a network that predicts a series from its own past and from another series.

    Parameters
    ----------
    inputDelays, feedbackDelays : list of int
        The lags of the input, and of the output that is fed back.
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    feedbackMode : {"open", "closed", "none"}
        With "open" the past targets are a second input. With "closed" the network's own outputs are used.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import narxnet
    >>> narxnet([1, 2], [1, 2], 5).numInputs, narxnet([1, 2], [1, 2], 5, "closed").numInputs
    (2, 1)
    """
    spec = with_feedback(with_input_taps(new_chain(hiddenSizes), inputDelays), feedbackDelays)
    return in_mode(_timed(spec, "NARX Neural Network", trainFcn), feedbackMode)


def narnet(
    feedbackDelays: Any = (1, 2), hiddenSizes: Any = 10, feedbackMode: str = "open", trainFcn: Any = "trainlm"
) -> Network:
    """Make a network that predicts a series from its own past.

    Parameters
    ----------
    feedbackDelays : list of int
        The lags of the output that is fed back.
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    feedbackMode : {"open", "closed", "none"}
        With "open" the past targets are the input. With "closed" there is no input.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import narnet
    >>> narnet([1, 2, 3], 5, "closed").numLayerDelays
    3
    """
    spec = with_feedback(replace(new_chain(hiddenSizes), inputs=()), feedbackDelays)
    return in_mode(_timed(spec, "NAR Neural Network", trainFcn, TIME_PLOTS[:-1]), feedbackMode)


def layrecnet(layerDelays: Any = (1, 2), hiddenSizes: Any = 10, trainFcn: Any = "trainlm") -> Network:
    """Make a network whose hidden layers each see their own past values.

    Parameters
    ----------
    layerDelays : list of int
        The lags of each hidden layer's connection to itself.
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import layrecnet
    >>> layrecnet([1, 2], 5).LW[0, 0].shape
    (5, 10)
    """
    return _timed(
        initialised(with_recurrence(new_chain(hiddenSizes), layerDelays)),
        "Layer Recurrent Neural Network",
        trainFcn,
    )


def elmannet(layerDelays: Any = (1, 2), hiddenSizes: Any = 10, trainFcn: Any = "trainlm") -> Network:
    """Make an Elman network, whose hidden layers each see their own past values.

    Its gradient is exact. ``net.derivFcn = "staticderiv"`` gives MATLAB's truncated one.

    Parameters
    ----------
    layerDelays : list of int
        The lags of each hidden layer's connection to itself.
    hiddenSizes : int or list of int
        The neurons in each hidden layer.
    trainFcn : str or callable
        The trainer.

    Examples
    --------
    >>> from nntool import elmannet
    >>> elmannet(1, 5).LW[0, 0].shape
    (5, 5)
    """
    return _timed(
        initialised(with_recurrence(new_chain(hiddenSizes), layerDelays)), "Elman Neural Network", trainFcn
    )


def with_input_taps(spec: Spec, delays: Any) -> Spec:
    return _tapped(spec, {Key("IW", 0, 0): DELAYS.check("inputDelays", delays)})


def with_layer_taps(spec: Spec, delays: Any) -> Spec:
    keys = [Key("IW", 0, 0), *(Key("LW", i + 1, i) for i in range(len(spec.layers) - 1))]
    lists = list(delays) if np.iterable(delays) else [delays]
    if len(lists) != len(keys):
        raise ValueError(
            f"Expected {len(keys)} lists of delays, one per layer with the output layer, got {len(lists)}."
        )
    return _tapped(
        spec, {key: DELAYS.check("each layer's delays", taps) for key, taps in zip(keys, lists, strict=True)}
    )


def with_recurrence(spec: Spec, delays: Any) -> Spec:
    taps = _past_only(delays, "layerDelays")
    return _tapped(spec, {Key("LW", i, i): taps for i in range(len(spec.layers) - 1)})


def with_feedback(spec: Spec, delays: Any) -> Spec:
    """Add an input that stands for the past of the last layer's output."""
    spec = _named(spec)
    port = Port("y", SCALING, feedback_output=len(spec.layers) - 1)
    taps = {Key("IW", 0, len(spec.inputs)): _past_only(delays, "feedbackDelays")}
    return _tapped(replace(spec, inputs=(*spec.inputs, port)), taps)


def in_mode(net: Network, mode: str) -> Network:
    """Set the feedback mode of a new open-loop network."""
    loops.set_mode(state_of(net), net.numLayers - 1, _MODE.check("feedbackMode", mode))
    return net


def _past_only(delays: Any, name: str) -> tuple[int, ...]:
    taps = DELAYS.check(name, delays)
    if 0 in taps:
        raise ValueError(
            f"{name} must be 1 or more, but got {list(taps)}: with delay 0 a value would need itself."
        )
    return taps


def _tapped(spec: Spec, taps: dict[Key, tuple[int, ...]]) -> Spec:
    added = {key: PLAIN_WEIGHT._replace(delays=delays) for key, delays in taps.items()}
    return replace(spec, weights=spec.weights | added)


def _named(spec: Spec) -> Spec:
    outputs = {index: port._replace(name="y") for index, port in spec.outputs.items()}
    return replace(spec, inputs=tuple(port._replace(name="x") for port in spec.inputs), outputs=outputs)


def _timed(spec: Spec, name: str, trainer: Any, plots: tuple[str, ...] = TIME_PLOTS) -> Network:
    return assemble(spec, name, trainer, divideMode="time", plotFcns=plots)
