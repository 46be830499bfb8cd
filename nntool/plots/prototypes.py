"""Prototypes and samples, drawn as points in the inputs' space."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nntool.data.arrays import Indices, as_matrix, as_wholes, check_finite, shape_text
from nntool.functions.weighting import dist
from nntool.networks import ports
from nntool.networks.model import Network, state_of
from nntool.networks.topology import positions_of
from nntool.objective import Array
from nntool.params import NON_NEGATIVE
from nntool.plots import style
from nntool.plots.arguments import PlotData, as_samples
from nntool.plots.figures import Place, drawing
from nntool.plots.legends import legend_beside
from nntool.plots.maps import NEURON, join, neighbours, prototypes_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LISTED = 20


def plotsompos(net: Network, x: PlotData | None = None, *, ax: Place = None) -> Figure:
    """Draw the neurons at their first two weights, join direct neighbours, and show the inputs behind them.

    Parameters
    ----------
    net : Network
        A configured map or competitive layer.
    x : matrix or sequence, optional
        The inputs.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import iris_dataset, plotsompos, selforgmap, train
    >>> x, _ = iris_dataset()
    >>> figure = plotsompos(train(selforgmap([5, 4]), x), x)
    """
    weights, spec = prototypes_of(net), state_of(net).spec
    port, layer = spec.inputs[0], spec.layers[0]
    samples = np.empty((port.size, 0)) if x is None else as_samples(x, "inputs")
    if len(samples) != port.size:
        raise ValueError(
            f"Expected inputs of {port.size} rows, got {shape_text(samples)}. Samples go in columns."
        )
    pairs = neighbours(dist(positions_of(layer))) if layer.topology_fcn else np.empty((0, 2), int)
    points, inputs = _plane(weights.T), _plane(ports.apply(port.steps, samples))
    with drawing("SOM Weight Positions (plotsompos)", ax) as (figure, [axes]):
        axes.plot(*inputs, ".", color=style.GREEN, rasterized=inputs.shape[1] > style.MANY_POINTS)
        join(axes, points.T[pairs], style.RED)
        axes.plot(*points, "o", color=NEURON)
        style.label(axes, "SOM Weight Positions", "Weight 1", "Weight 2" * (weights.shape[1] > 1))
    return figure


def plotsom(W: ArrayLike, D: ArrayLike | None = None, ND: float = 1, *, ax: Place = None) -> Figure:
    """Draw neurons as red dots in up to three dimensions, and join neighbours.

    Parameters
    ----------
    W : matrix
        Alone, positions in columns, as `hextop` gives. With `D`, weights with a row for each neuron.
    D : matrix, optional
        The distances between the neurons: ``net.layers[0].distances``.
    ND : float
        The greatest distance at which neurons are joined.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import hextop, plotsom
    >>> plotsom(hextop(5, 4)).axes[0].get_title()
    'Neuron Positions'
    """
    matrix, reach = _points(W, "positions or weights"), NON_NEGATIVE.check("ND", ND)
    if D is None:
        points, distances, title, name = matrix, dist(matrix), "Neuron Positions", "position({},i)"
    else:
        points, distances, title, name = matrix.T, as_matrix(D, "distances"), "Weight Vectors", "W(i,{})"
        if distances.shape != (len(matrix),) * 2:
            raise ValueError(
                f"Expected {len(matrix)} x {len(matrix)} distances for {shape_text(matrix)} weights, got "
                f"{shape_text(distances)}. Pass net.IW[0, 0] and net.layers[0].distances."
            )
    points = points[:3] if len(points) > 2 else _plane(points)
    with drawing(f"{title} (plotsom)", ax, solid=len(points) > 2) as (figure, [axes]):
        join(axes, points.T[neighbours(distances, reach)], style.BLUE)
        axes.plot(*points, "o", color=style.RED)
        style.label(axes, title, *(name.format(i + 1) for i in range(len(points))))
        if D is None and len(points) == 2:
            axes.set_aspect("equal", "datalim")
    return figure


def plotvec(X: ArrayLike, C: ArrayLike | None = None, M: str = "+", *, ax: Place = None) -> Figure:
    """Draw vectors at their first two elements, with a colour for each class.

    Parameters
    ----------
    X : matrix
        The vectors, in columns.
    C : list of int, optional
        Each vector's class, as `vec2ind` gives.
    M : str
        The marker, such as "+", "o" or "*".
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import plotvec
    >>> len(plotvec([[0, 1, 0.5, 0.7], [-1, 2, 0.5, 0.1]], [1, 2, 2, 3]).axes[0].lines)
    3
    """
    from matplotlib.markers import MarkerStyle

    points = _plane(_points(X, "vectors"))
    count = points.shape[1]
    classes: Indices = np.ones(count, int) if C is None else as_wholes(C, "classes")
    if len(classes) != count:
        raise ValueError(
            f"Expected a class for each of the {count} columns, got {len(classes)}. Use vec2ind."
        )
    if not isinstance(M, str) or M not in MarkerStyle.markers:
        raise ValueError(f"Expected a marker such as '+', 'o' or '*', got {M!r}.")
    # A class keeps its colour whichever others are present, so two plots can be compared.
    listed = np.unique(classes)
    groups = classes if len(listed) <= _MOST_LISTED else (classes - 1) % 10 + 1
    with drawing("Vectors (plotvec)", ax) as (figure, [axes]):
        lines = []
        for number in np.unique(groups).tolist():
            look: dict[str, Any] = style.curve_style((number - 1) % 10) | {
                "linestyle": "",
                "rasterized": count > style.MANY_POINTS,
            }
            lines += axes.plot(
                *points[:, groups == number], marker=M, fillstyle="none", label=f"Class {number}", **look
            )
        if 1 < len(listed) <= _MOST_LISTED:
            legend_beside(axes, lines, ax)
    return figure


def _points(data: ArrayLike, what: str) -> Array:
    matrix = as_matrix(data, what)
    if not matrix.size:
        raise ValueError(f"Expected {what} to plot, got an empty {shape_text(matrix)} matrix.")
    check_finite(matrix, what)
    return matrix


def _plane(points: Array) -> Array:
    """Return the first two rows. A single row lies along the x axis."""
    return np.pad(points[:2], ((0, 2 - len(points[:2])), (0, 0)))
