"""A perceptron's input vectors, and the boundaries that it draws between them."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nntool.data.arrays import as_array, as_matrix, shape_text
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import PlotData, as_samples
from nntool.plots.figures import Place, drawing, figure_of, panels_to_extend, toolbox_look

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WINDOW = "Perceptron Vectors (plotpv)"
_MARKERS = "o+*xsd^v"  # by the target's bits
_BOUNDARY = "boundary"


def plotpv(P: PlotData, T: PlotData, V: ArrayLike | None = None, *, ax: Place = None) -> Figure:
    """Plot input vectors, with a marker for each target: a circle for 0 and a plus for 1.

    Parameters
    ----------
    P : matrix or sequence
        Inputs of up to 3 rows.
    T : matrix or sequence
        Targets of up to 3 rows, of 0 and 1 or of -1 and 1.
    V : list, optional
        The limits: ``[xmin, xmax, ymin, ymax]``, and for 3 rows also ``zmin, zmax``.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import plotpv
    >>> figure = plotpv([[0, 0, 1, 1], [0, 1, 0, 1]], [0, 0, 0, 1])
    >>> [line.get_marker() for line in figure.axes[0].lines]
    ['o', '+']
    """
    p, t = as_samples(P, "P"), as_samples(T, "T")
    if max(len(p), len(t)) > 3 or p.shape[1] != t.shape[1]:
        raise ValueError(
            f"Expected P and T of at most 3 rows, with the same samples in columns, "
            f"got {shape_text(p)} and {shape_text(t)}."
        )
    known = ~np.isnan(t).any(axis=0)
    p, t = p[:, known], t[:, known]
    if not np.isin(t, (-1, 0, 1)).all() or {-1, 0} <= set(np.unique(t)):
        raise ValueError("Expected targets of 0 and 1, or of -1 and 1. For class numbers, use ind2vec.")
    p = np.vstack([p, np.zeros_like(p)]) if len(p) == 1 else p
    axes = _open(_around(p) if V is None else _limits(V, len(p)), ax)
    classes = 2 ** np.arange(len(t))[::-1] @ (t > 0)
    for number in np.unique(classes):
        [marks] = axes.plot(*p[:, classes == number], _MARKERS[number], color=style.BLUE, fillstyle="none")
        marks.set(markersize=style.marker_size(4 / 3), rasterized=p.shape[1] > style.MANY_POINTS)
    return figure_of(axes)


def plotpc(W: ArrayLike, b: ArrayLike | None, h: Figure | None = None, *, ax: Place = None) -> Figure:
    """Add each neuron's boundary, where ``W @ p + b`` is 0, to the latest `plotpv`. The limits stay.

    Parameters
    ----------
    W : matrix
        The weights, with up to 3 columns.
    b : vector or None
        The biases.
    h : Figure, optional
        The result of `plotpv` or `plotpc`. It is drawn on, and loses the boundaries that were added last.
    ax : Axes or SubFigure, optional
        The panel to draw on, in place of the latest.

    Examples
    --------
    >>> from nntool import plotpc, plotpv
    >>> figure = plotpv([[0, 0, 1, 1], [0, 1, 0, 1]], [0, 0, 0, 1], [0, 2, 0, 2])
    >>> plotpc([1, 1], -1.5).axes[0].lines[-1].get_xydata()
    array([[0. , 1.5],
           [1.5, 0. ]])
    """
    w = as_matrix(W, "W")
    biases = np.zeros(len(w)) if b is None or not np.size(b) else as_array(b, "b").ravel()
    if not 0 < w.shape[1] <= 3 or biases.size != len(w) or not np.isfinite([*w.flat, *biases]).all():
        raise ValueError(
            f"Expected finite weights of 1 to 3 columns and a bias for each row, "
            f"got {shape_text(w)} weights and {biases.size} biases."
        )
    w = np.pad(w, ((0, 0), (0, 1))) if w.shape[1] == 1 else w
    *_, axes = panels_to_extend(_WINDOW, h, ax) or [_open(np.tile([-2.0, 2.0], (w.shape[1], 1)), ax)]
    limits = np.array([getattr(axes, f"get_{name}lim")() for name in "xyz"[: 2 + (axes.name == "3d")]])
    if len(limits) != w.shape[1]:
        raise ValueError(f"The plot has {len(limits)} axes, but the weights have {w.shape[1]} columns.")
    calls = vars(axes).setdefault("_boundaries", [])
    for artist in calls.pop() if h is not None and calls else ():
        artist.remove()
    with toolbox_look():
        calls.append(
            [_draw(axes, _crossings(row, bias, limits), row) for row, bias in zip(w, biases, strict=True)]
        )
    return figure_of(axes)


def _open(limits: Array, ax: Place) -> Axes:
    with drawing(_WINDOW, ax, solid=len(limits) == 3) as (_, [axes]):
        style.label(axes, "Vectors to be Classified", *(f"P({i + 1})" for i in range(len(limits))))
        axes.set(**{f"{name}lim": tuple(pair) for name, pair in zip("xyz", limits, strict=False)})
    return axes


def _around(p: Array) -> Array:
    low, high = np.array([style.span(row) for row in p]).T
    margin = 0.4 * (high - low)
    return np.column_stack([low - margin, high + margin])


def _limits(given: ArrayLike, rows: int) -> Array:
    limits = as_array(given, "V").ravel()
    if limits.size != 2 * rows or not np.isfinite(limits).all() or (limits[::2] >= limits[1::2]).any():
        raise ValueError(f"Expected V as a finite minimum and a greater maximum for each of {rows} axes.")
    return limits.reshape(rows, 2)


def _crossings(w: Array, b: float, limits: Array) -> Array:
    """Return, as rows, the points at which a boundary meets the edges of a box."""
    points = []
    for corner in map(np.array, itertools.product(*limits)):
        for axis in np.flatnonzero(w):
            point = corner.copy()
            point[axis] = 0
            point[axis] = -(w @ point + b) / w[axis]
            slack = 1e-9 * np.ptp(limits[axis])  # rounding must not lose a crossing at a corner
            if limits[axis].min() - slack <= point[axis] <= limits[axis].max() + slack:
                points.append(point)
    return np.unique(np.reshape(points, (-1, len(w))), axis=0)


def _draw(axes: Any, points: Array, normal: Array) -> Artist:
    if len(normal) == 2 or len(points) < 3:
        return axes.plot(*points.T, color=style.RED, gid=_BOUNDARY)[0]
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

    across = np.delete(points - points.mean(axis=0), abs(normal).argmax(), axis=1)
    outline = points[np.arctan2(*across.T).argsort()]
    plane = Poly3DCollection([outline], facecolor=style.RED, edgecolor=style.RED, alpha=0.25, gid=_BOUNDARY)
    axes.add_collection3d(plane)
    return plane
