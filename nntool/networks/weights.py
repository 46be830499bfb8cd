"""A network's weights and biases as one vector.

The order is layer by layer: the bias, the input weights, then the layer weights, each column by column.
Those with ``learn`` off are left out.
"""

from typing import Any

import numpy as np

from nntool.data.arrays import as_array, shape_text
from nntool.data.results import first_results
from nntool.networks.model import Network, state_of, wrap
from nntool.networks.properties.grids import WeightGrid
from nntool.objective import Array

_KINDS = ("b", "IW", "LW")


def getwb(net: Network) -> Array:
    """Return the weights and biases that training may change, as a 1-D array.

    They go layer by layer: the bias, the input weights, then the layer weights, each column by column.

    Parameters
    ----------
    net : Network

    Examples
    --------
    >>> from nntool import getwb, newff
    >>> getwb(newff([0, 1, 2], [1, 4, 9], 3)).shape
    (10,)
    """
    state_of(net)
    return net.weight_vector()


def setwb(net: Network, wb: Any) -> Network:
    """Return a network with other weights and biases.

    Parameters
    ----------
    net : Network
        It is left unchanged.
    wb : vector
        The values, in the order of `getwb`.

    Examples
    --------
    >>> from nntool import newff, setwb
    >>> setwb(newff([0, 1, 2], [1, 4, 9], 3), range(10)).LW[1, 0]
    array([[7., 8., 9.]])
    """
    state = state_of(net).copy()
    spec, values = state.spec, as_array(wb, "wb")
    count = spec.layout.learnable
    if values.size != count or max(values.shape, default=1) < count:
        remedy = (
            "" if spec.ready else " The network is not configured: call net = configure(net, x, t) first."
        )
        raise ValueError(
            f"Expected a vector of {count} weights, got {shape_text(values) or 'one number'}.{remedy}"
        )
    if np.count_nonzero(np.isfinite(values)) < count:
        raise ValueError("Expected finite weights, got NaN or infinity.")
    state.weights[:count] = values.ravel()
    state.mark_assigned(key for key, weight in spec.weights.items() if weight.learn)
    if state.blank:
        state.blank = frozenset(key for key in state.blank if not spec.weights[key].learn)
    return wrap(state)


def separatewb(net: Network, wb: Any, *, nargout: int = 3) -> Any:
    """Cut a weight vector into ``b, IW, LW``, indexed like the network's own.

    Parameters
    ----------
    net : Network
        It gives the shapes, and the values of frozen weights.
    wb : vector
        The values, in the order of `getwb`.
    nargout : int
        How many of ``b, IW, LW`` to return.

    Examples
    --------
    >>> from nntool import newff, separatewb
    >>> b, IW, LW = separatewb(newff([0, 1, 2], [1, 4, 9], 3), range(10))
    >>> b[1]
    array([[6.]])
    """
    state = state_of(setwb(net, wb))
    return first_results(nargout, *(WeightGrid(state, kind) for kind in _KINDS))


def formwb(net: Network, b: Any, IW: Any, LW: Any) -> Array:
    """Join biases and weights into one vector, in the order of `getwb`.

    Parameters
    ----------
    net : Network
        It gives the shapes.
    b, IW, LW : cell arrays of matrices
        As the network's properties or `separatewb` give them, or lists of rows.

    Examples
    --------
    >>> from nntool import formwb, getwb, newff
    >>> net = newff([0, 1, 2], [1, 4, 9], 3)
    >>> bool((formwb(net, net.b, net.IW, net.LW) == getwb(net)).all())
    True
    """
    state = state_of(net).copy()
    for kind, values in zip(_KINDS, (b, IW, LW), strict=True):
        WeightGrid(state, kind).assign_all(values)
    return getwb(wrap(state))


getx, setx = getwb, setwb  # their older names
