"""Simulating a network and measuring its outputs."""

from typing import Any

from nntool.functions.measures import evaluate
from nntool.networks.model import Network, state_of
from nntool.networks.options import check_simulation_options
from nntool.networks.simulation import simulate


def sim(net: Network, x: Any, xi: Any = None, ai: Any = None, *, nargout: int = 1, **options: Any) -> Any:
    """Return a network's outputs. ``net(x)`` does the same.

    Parameters
    ----------
    net : Network
    x : matrix or sequence
        The inputs, with samples in columns. A flat list of R values is one sample for a network of R inputs.
        A network with no input takes ``cell(0, steps)``, ``(samples, steps)``, or a number of samples
        for a single step. A Dask array gives a Dask array, which is computed when it is asked for.
    xi, ai : sequences, optional
        The initial delay states of the inputs and of the layers, oldest first. The default is zeros.
    nargout : int
        How many of ``y, xf, af`` to return. A later call can go on from the final states `xf` and `af`.
    **options : "yes" or "no"
        `useParallel`, `useGPU` and `showResources` are accepted. A large job is spread over this machine's
        cores whatever they say.

    Examples
    --------
    >>> from nntool import con2seq, newfftd, sim
    >>> net = newfftd([0, 5], [0, 1], [1], ["purelin"])
    >>> net.IW[0, 0], net.b[0] = [1, 2], 0
    >>> sim(net, con2seq([1, 2, 3, 4]))
    1 x 4 cell
      [1]  [4]  [7]  [10]
    """
    check_simulation_options(options)
    return simulate(state_of(net), x, xi, ai, nargout)


def perform(net: Network, t: Any, y: Any, ew: Any = None) -> float:
    """Measure outputs against targets with the network's ``performFcn`` and ``performParam``.

    Parameters
    ----------
    net : Network
    t, y : matrices or sequences
        The targets and the outputs. NaN in either is left out.
    ew : matrix or sequence, optional
        Error weights: a row weights samples, a column weights output rows, and a sequence weights time steps.

    Examples
    --------
    >>> from nntool import feedforwardnet, perform
    >>> perform(feedforwardnet(), [1, 2, 3, 4], [1, 2, 3, 6])
    1.0
    """
    state_of(net)
    if y is None:
        raise TypeError("Expected outputs after the targets, got None.")
    return evaluate(net.performFcn, net.performParam, net, t, y, ew)
