"""Hopfield networks."""

import math
from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix, shape_text
from nntool.families.radial import designed
from nntool.networks.model import Network
from nntool.networks.spec import Key, Layer, Port, Spec, Weight

_DECAY, _TIME_STEP = 10.0, 0.15  # the paper's tau and h, at the values that give the toolbox's weights


def newhop(T: Any) -> Network:
    """Design a Hopfield network that is stable at the given patterns (Li, Michel and Porod, 1989).

    It has no input. ``sim(net, Q, None, ai)`` takes Q states one step on from the columns of `ai`, and
    ``sim(net, (Q, steps), None, ai)`` returns a sequence of that many steps. Q may be left out: ``[steps]``.

    Parameters
    ----------
    T : matrix of 1 and -1
        The patterns, in columns.

    Examples
    --------
    >>> from nntool import newhop, sim
    >>> net = newhop([[-1, 1], [-1, -1], [1, 1]])
    >>> sim(net, (1, 5), None, [-0.9, -0.8, 0.7])[-1].T
    array([[-1., -1.,  1.]])
    """
    t = as_matrix(T, "patterns")
    if not t.size or (np.abs(t) != 1).any():
        got = f"the value {t[np.abs(t) != 1][0]:g}" if t.size else f"an empty {shape_text(t)} matrix"
        raise ValueError(f"Expected patterns of 1 and -1, got {got}. For 0 and 1, pass 2 * T - 1.")
    size, last = len(t), t[:, -1:]
    weights = {Key("LW", 0, 0): Weight(delays=(1,)), Key("b", 0): Weight()}
    layer = Layer(dimensions=(size,), transfer_fcn="satlins")
    spec = Spec((), (layer,), {0: Port("Output", size=size)}, weights)
    _ = spec.layout  # it refuses too many weights, before any are computed
    axes, lengths, _ = np.linalg.svd(t - last, full_matrices=False)
    span = axes[:, lengths > max(t.shape) * np.finfo(float).eps * lengths[0]]
    # A state grows along the flat that holds the patterns, and decays towards it.
    along = span @ span.T
    across = np.eye(size) - along
    kept = math.exp(-_DECAY * _TIME_STEP)
    values = {
        Key("LW", 0, 0): math.exp(_TIME_STEP) * along + kept * across,
        Key("b", 0): (1 + _DECAY) * (1 - kept) / _DECAY * across @ last,
    }
    return designed(spec, "Hopfield Network", values)
