"""Cutting time series into the inputs, delay states and targets that a network takes."""

from typing import Any

import numpy as np

from nntool.data.results import first_results
from nntool.data.sequences import Cell, as_columns, checked_cell
from nntool.networks import edits, loops
from nntool.networks.checks import is_empty
from nntool.networks.configuration import rehearse_configuring
from nntool.networks.model import Network, state_of
from nntool.networks.ports import fitted, to_layer_units
from nntool.networks.provisional import ProvisionalStates
from nntool.networks.spec import Port, Spec
from nntool.objective import Array


def preparets(
    net: Network, Xnf: Any = None, Tnf: Any = None, Tf: Any = None, EW: Any = None, *, nargout: int = 4
) -> Any:
    """Use the first steps of some series to fill a network's delays, and return the rest aligned.

    Call ``preparets(net, x, t)`` for time-delay and recurrent networks, ``preparets(net, x, None, t)`` for
    NARX and ``preparets(net, None, None, t)`` for NAR, whether the loop is open or closed.

    Parameters
    ----------
    net : Network
    Xnf : sequence, optional
        The inputs that are not fed back.
    Tnf : sequence, optional
        The targets that are not fed back.
    Tf : sequence, optional
        The targets that are fed back.
    EW : matrix or sequence, optional
        Error weights. Those with one entry per step are cut like the targets.
    nargout : int
        How many of ``xs, xi, ai, ts, ews, shift`` to return. `shift` is the number of steps cut off.

    Examples
    --------
    >>> from nntool import con2seq, narnet, preparets
    >>> xs, xi, ai, ts = preparets(narnet([1, 2]), None, None, con2seq([5, 6, 7, 8, 9]))
    >>> xi
    1 x 2 cell
      [5]  [6]
    >>> ts
    1 x 3 cell
      [7]  [8]  [9]
    """
    spec = state_of(net).spec
    fed_back = [layer for layer in spec.outputs if loops.mode(spec, layer) != "none"]
    plain = [layer for layer in spec.outputs if layer not in fed_back]
    free = [index for index, port in enumerate(spec.inputs) if port.feedback_output is None]
    usage = f"preparets(net, {'x' if free else None}, {'t' if plain else None}{', t' * bool(fed_back)})"
    given = _signals(Xnf, [spec.inputs[index] for index in free], "Xnf", usage)
    targets = dict(
        zip(plain, _signals(Tnf, [spec.outputs[i] for i in plain], "Tnf", usage, optional=True), strict=False)
    )
    targets |= zip(fed_back, _signals(Tf, [spec.outputs[i] for i in fed_back], "Tf", usage), strict=True)
    series = checked_cell([*given, *targets.values()])
    shift = steps_for_delays(spec)
    if series.steps <= shift:
        message = f"Expected more than {shift} time steps to fill the delays, got {series.steps}."
        hint = " con2seq takes steps in columns: if yours are in rows, pass con2seq(x.T)."
        raise ValueError(message + hint * (series.steps < max(map(len, series.signals), default=0)))

    remaining = iter(given)
    inputs = [
        next(remaining) if p.feedback_output is None else targets[p.feedback_output] for p in spec.inputs
    ]
    rehearse_configuring(spec, inputs, targets)
    depth, steps = spec.depth("IW"), series.steps - shift
    aligned = [
        _window(targets[i], shift + port.feedback_delay, steps)
        for i, port in spec.outputs.items()
        if i in targets
    ]
    return first_results(
        nargout,
        Cell([x[:, shift:].copy() for x in inputs], steps),
        Cell([x[:, shift - depth : shift].copy() for x in inputs], depth),
        _layer_states(spec, targets, shift, series.samples),
        Cell(aligned, steps),
        _error_weights(EW, series.steps, shift, spec),
        shift,
    )


def _signals(data: Any, ports: list[Port], name: str, usage: str, optional: bool = False) -> list[Array]:
    if not (isinstance(data, Cell) or is_empty(data)):
        raise TypeError(
            f"Expected a sequence for {name}, got {type(data).__name__}. A plain matrix is one time step: "
            "convert a series with con2seq(x), or with tonndata(x, False, False) if its steps are rows."
        )
    signals = [signal for signal in data.signals if signal.size] if isinstance(data, Cell) else []
    if len(signals) != len(ports) and (signals or not optional):
        joined = " For the rows of one signal, use con2seq on one matrix." * (len(signals) > len(ports) > 0)
        raise ValueError(
            f"Expected {len(ports)} signal(s) in {name}, got {len(signals)}. "
            f"This network takes {usage}.{joined}"
        )
    for signal, port in zip(signals, ports, strict=False):
        if port.size and len(signal) != port.size:
            raise ValueError(f"Expected {port.size} rows at each step of {name}, got {len(signal)}.")
    return signals


def steps_for_delays(spec: Spec) -> int:
    """Return how many steps the delays need. A closed loop whose output comes early needs that many fewer."""
    early = {i: port.feedback_delay for i, port in spec.outputs.items() if port.feedback_closed}
    needs = (
        max(weight.delays, default=0) - (early.get(key.source, 0) if key.kind == "LW" else 0)
        for key, weight in spec.weights.items()
    )
    return max(0, 0, *needs)


def _window(signal: Array, start: int, steps: int, fill: float = np.nan) -> Array:
    """Copy some steps of a signal, with `fill` for those that lie outside it."""
    window = np.full((len(signal), steps, signal.shape[2]), fill)
    inside = signal[:, max(start, 0) : max(start + steps, 0)]
    window[:, max(-start, 0) :][:, : inside.shape[1]] = inside
    return window


def _layer_states(spec: Spec, targets: dict[int, Array], shift: int, samples: int) -> Cell:
    depth = spec.depth("LW")
    states = [np.zeros((layer.size, depth, samples)) for layer in spec.layers]
    assumed = {}
    for index, port in spec.outputs.items():
        if port.feedback_closed:
            if not port.ready:
                # The layer's units are not known yet, so take those that training on these targets will give.
                coming = as_columns(targets[index][:, shift + port.feedback_delay :])
                floor = edits.output_floor(spec.layers[index])
                port = assumed[index] = fitted(port, coming, "targets", floor)
            start = shift + port.feedback_delay - depth
            states[index] = to_layer_units(port, _window(targets[index], start, depth, 0.0))
    return ProvisionalStates(states, depth, assumed) if assumed else Cell(states, depth)


def _error_weights(ew: Any, steps: int, shift: int, spec: Spec) -> Any:
    if not isinstance(ew, Cell) or ew.steps == 1:
        return ew
    if ew.steps != steps:
        raise ValueError(f"Expected error weights for 1 or {steps} time steps, got {ew.steps}.")
    early = max((port.feedback_delay for port in spec.outputs.values()), default=0)
    return Cell([_window(signal, shift + early, steps - shift, 1.0) for signal in ew.signals])
