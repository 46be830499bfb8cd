"""Fitting a network to data, and giving it starting weights."""

from collections.abc import Iterable
from typing import Any

from nntool.data.arrays import as_wholes, check_positions
from nntool.data.labels import Data, column_names
from nntool.data.sequences import as_columns
from nntool.functions.blockwise import keep_lazy
from nntool.networks import edits, ports, prototypes
from nntool.networks.initialization import initialize, use_up_draws
from nntool.networks.model import Network, state_of, wrap
from nntool.networks.signals import Signals, read_pair, read_signals
from nntool.networks.spec import Spec
from nntool.networks.state import State
from nntool.objective import Array
from nntool.params import one_of, warn

_SIDE = one_of("inputs", "outputs", "input", "output")


def configure(net: Network, x: Any, t: Any = None, i: Any = None) -> Network:
    """Set a network's sizes, ranges and processing from data, and draw new weights.

    Parameters
    ----------
    net : Network
        It is left unchanged.
    x : matrix or sequence, or "inputs" or "outputs"
        The inputs, with samples in columns; or which side alone to configure.
    t : matrix or sequence, optional
        The targets; or the data for that one side.
    i : int or list of int, optional
        With one side, the inputs or outputs that the data is for, counted from 0. The default is all.

    Examples
    --------
    >>> from nntool import configure, feedforwardnet
    >>> net = configure(feedforwardnet(3), [[0, 1, 2], [5, 3, 4]], [1, 4, 9])
    >>> net.IW[0, 0].shape
    (3, 2)
    """
    state = state_of(net).copy()
    spec, x, t = state.spec, keep_lazy(x, "inputs"), keep_lazy(t, "targets")
    if isinstance(x, str):
        spec = _fit_side(spec, x, t, i)
    elif i is not None:
        raise TypeError("configure takes an index only as configure(net, 'inputs' or 'outputs', data, i).")
    elif t is None:
        spec = _fit_side(spec, "inputs", x, None)
    else:
        inputs, targets = read_pair(x, t, [0] * len(spec.inputs), [0] * len(spec.outputs))
        spec = fit_ports(spec, inputs, targets, range(len(spec.inputs)), spec.outputs)
        spec = _renamed(_renamed(spec, True, range(len(spec.inputs)), x), False, spec.outputs, t)
    state.restructure(spec)
    return _initialized(state)


def unconfigure(net: Network) -> Network:
    """Return a network whose input and output sizes are 0, so that `train` fits it to new data.

    Parameters
    ----------
    net : Network
        It is left unchanged.

    Examples
    --------
    >>> from nntool import newff, unconfigure
    >>> unconfigure(newff([0, 1, 2], [1, 4, 9], 3)).inputs[0].size
    0
    """
    old = state_of(net).copy()
    spec = old.spec
    for index, port in enumerate(spec.inputs):
        spec = edits.with_input(spec, index, ports.resized(port, 0))
    for index, port in spec.outputs.items():
        if port.range is not None or spec.layers[index].transfer_fcn != "compet":  # no targets size a map
            spec = edits.with_output(spec, index, ports.resized(port, 0))
    state = State(spec, old.functions)
    state.userdata = old.userdata
    return wrap(state)


def init(net: Network) -> Network:
    """Return a network with new starting weights, as each layer's ``initFcn`` gives them.

    Parameters
    ----------
    net : Network
        It is left unchanged. One that is not configured is initialised again by `configure` or `train`.

    Examples
    --------
    >>> from nntool import init, newff
    >>> net = newff([0, 1, 2], [1, 4, 9], 3)
    >>> bool((init(net).LW[1, 0] == net.LW[1, 0]).any())
    False
    """
    return _initialized(state_of(net).copy())


def revert(net: Network) -> Network:
    """Return a network with the weights of its last initialisation, or new ones if it has had none.

    Parameters
    ----------
    net : Network
        It is left unchanged.

    Examples
    --------
    >>> from nntool import getwb, newff, revert, setwb
    >>> net = newff([0, 1, 2], [1, 4, 9], 3)
    >>> bool((getwb(revert(setwb(net, [0] * 10))) == getwb(net)).all())
    True
    """
    state = state_of(net).copy()
    if state.initial is None or state.blank:
        return _initialized(state)
    state.weights[:], state.record = state.initial, None
    state.forget_edits(state.spec.weights)
    return wrap(state)


def isconfigured(net: Network) -> bool:
    """Tell whether every input and output has its size and processing settings.

    Parameters
    ----------
    net : Network

    Examples
    --------
    >>> from nntool import feedforwardnet, isconfigured
    >>> isconfigured(feedforwardnet(3))
    False
    """
    return state_of(net).spec.ready


def fit_ports(spec: Spec, x: Signals, t: Signals, inputs: Iterable[int], outputs: Iterable[int]) -> Spec:
    """Fit the chosen inputs to their signals in `x`, and the chosen output layers to theirs in `t`."""
    if x.rows == t.rows > max(t.samples * t.steps, 1):
        warn(
            f"{x} inputs and {t} targets have more rows than samples. "
            "Samples go in columns: if yours are in rows, pass x.T and t.T."
        )
    targets = dict(zip(spec.outputs, t.arrays, strict=True))
    targets = {index: targets[index] for index in outputs}
    for index, signal in targets.items():
        spec = _fit_output(spec, index, signal)
    for index in inputs:
        signal, fed_by = x.arrays[index], spec.inputs[index].feedback_output
        # Both ends of an open loop are scaled alike, so closing it moves the weights unchanged.
        if fed_by in targets and len(targets[fed_by]) == len(signal):
            signal = targets[fed_by]
        spec = _fit_input(spec, index, signal)
    return spec


def rehearse_configuring(spec: Spec, inputs: list[Array], targets: dict[int, Array]) -> None:
    """Use up the draws of the toolbox's preparets, which configures a copy one port at a time.

    It initialises after each. An open loop's two ends count as one port.
    """
    for index, signal in enumerate(inputs):
        if not spec.inputs[index].ready:
            spec = _fit_input(spec, index, signal)
            if (layer := spec.inputs[index].feedback_output) is not None:
                spec = _fit_output(spec, layer, signal)
            use_up_draws(spec)
    for layer, signal in targets.items():
        if not spec.outputs[layer].ready:
            spec = _fit_output(spec, layer, signal)
            use_up_draws(spec)


def _fit_side(spec: Spec, side: str, data: Any, chosen: Any) -> Spec:
    on_inputs = _SIDE.check("configure's second argument, if not data,", side).startswith("input")
    indices = list(range(len(spec.inputs)) if on_inputs else spec.outputs)
    if chosen is not None:
        positions = as_wholes(chosen, "i")
        check_positions(positions, len(indices), "inputs" if on_inputs else "outputs")
        indices = [indices[position] for position in positions]
    signals = read_signals(data, [0] * len(indices), "inputs" if on_inputs else "targets")
    for index, signal in zip(indices, signals.arrays, strict=True):
        spec = (_fit_input if on_inputs else _fit_output)(spec, index, signal)
    return _renamed(spec, on_inputs, indices, data)


def _renamed(spec: Spec, on_inputs: bool, indices: Iterable[int], data: Data) -> Spec:
    """Ports that were fitted anew take their data's column names, or lose their old ones."""
    store = edits.with_input if on_inputs else edits.with_output
    for index in indices:
        port = spec.inputs[index] if on_inputs else spec.outputs[index]
        spec = store(spec, index, port._replace(columns=column_names(data)))
    return spec


def _fit_input(spec: Spec, index: int, signal: Array) -> Spec:
    x = as_columns(signal)
    spec = edits.with_input(spec, index, ports.fitted(spec.inputs[index], x, "inputs"))
    return prototypes.note_inputs(spec, index, x)


def _fit_output(spec: Spec, index: int, signal: Array) -> Spec:
    port = ports.fitted(
        spec.outputs[index], as_columns(signal), "targets", edits.output_floor(spec.layers[index])
    )
    if any(
        step.name == "fixunknowns" and step.settings and not step.settings.no_change for step in port.steps
    ):
        raise ValueError("fixunknowns is for inputs. Take it off the output: NaN targets are ignored anyway.")
    spec = prototypes.note_targets(edits.with_output(spec, index, port), index, as_columns(signal))
    layer = spec.layers[index]
    if layer.transfer_fcn == "softmax" or layer.replaces_softmax:
        single = layer.size == 1  # softmax of one row is always 1
        layer = layer._replace(transfer_fcn="logsig" if single else "softmax", replaces_softmax=single)
        spec = edits.with_layer(spec, index, layer)
    return spec


def _initialized(state: State) -> Network:
    initialize(state)
    state.record = None
    return wrap(state)
