"""The error of one neuron over its weight and bias, and a learning path on it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nntool.data.arrays import as_array, as_matrix, shape_text
from nntool.functions.transfer import TRANSFERS
from nntool.networks.properties.parts import TRANSFER
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import PlotData, as_samples
from nntool.plots.figures import Place, drawing, figure_of, panels_to_extend

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WINDOW = "Error Surface (plotes)"
_LEVELS = 12
_VALUES_AT_ONCE = 2**16


def errsurf(P: PlotData, T: PlotData, WV: ArrayLike, BV: ArrayLike, F: str | Callable[..., object]) -> Array:
    """Return the sum of squared errors of a neuron with one input: a row per bias, a column per weight.

    Parameters
    ----------
    P, T : vector
        Inputs and targets. Samples with a NaN are left out.
    WV, BV : vector
        The weights and the biases to try.
    F : str
        The transfer function.

    Examples
    --------
    >>> from nntool import errsurf
    >>> errsurf([1, 2], [2, 4], [1, 2, 3], [0], "purelin")
    array([[5., 0., 5.]])
    """
    p, t = as_samples(P, "P"), as_samples(T, "T")
    if len(p) != 1 or p.shape != t.shape:
        raise ValueError(f"Expected P and T as rows of one length, got {shape_text(p)} and {shape_text(t)}.")
    weights, biases = _vector(WV, "WV"), _vector(BV, "BV")
    transfer = TRANSFERS[TRANSFER.check("F", F)].function
    known = ~np.isnan(p + t)
    p, t = p[known], t[known]
    errors = np.zeros((biases.size, weights.size))
    count = _VALUES_AT_ONCE // errors.size + 1
    for first in range(0, p.size, count):
        net = weights[:, None] * p[first : first + count] + biases[:, None, None]
        outputs = transfer(net.reshape(1, -1)).reshape(net.shape)
        errors += ((t[first : first + count] - outputs) ** 2).sum(axis=2)
    return errors


def plotes(
    WV: ArrayLike, BV: ArrayLike, ES: ArrayLike, V: ArrayLike = (-37.5, 30), *, ax: Place = None
) -> Figure:
    """Plot an error surface, and its contours beside it.

    Parameters
    ----------
    WV, BV : vector
        The weights and the biases.
    ES : matrix
        The errors, as `errsurf` gives them.
    V : pair of floats
        The view's azimuth and elevation in degrees, as MATLAB counts them.
    ax : SubFigure, or two Axes, optional
        Where to draw, in place of a new figure. The first Axes has three dimensions.

    Examples
    --------
    >>> from nntool import colon, errsurf, plotes
    >>> w = b = colon(-4, 0.4, 4)
    >>> figure = plotes(w, b, errsurf([3, 2], [0.4, 0.8], w, b, "logsig"), [60, 30])
    >>> [axes.get_title() for axes in figure.axes]
    ['Error Surface', 'Error Contour']
    """
    weights, biases, errors, view = _vector(WV, "WV"), _vector(BV, "BV"), as_matrix(ES, "ES"), _vector(V, "V")
    if errors.shape != (biases.size, weights.size) or min(errors.shape) < 2 or not np.isfinite(errors).all():
        raise ValueError(
            f"Expected {biases.size} x {weights.size} finite errors (biases x weights, at least 2 of each), "
            f"got {shape_text(errors)}. errsurf gives them."
        )
    if view.size != 2:
        raise ValueError(f"Expected V as an azimuth and an elevation, got {view.size} values.")
    grid, (low, high) = np.meshgrid(weights, biases), style.span(errors)
    levels, floor = np.linspace(low, high, _LEVELS + 1), low - 0.2 * (high - low)
    surface: Any  # matplotlib has no types for three dimensions
    with drawing(_WINDOW, ax, (10, 4.6), 2, solid=True) as (figure, [surface, contour]):
        surface.computed_zorder = False
        thin = style.line_width(0.15)
        surface.contour(*grid, errors, levels, offset=floor, cmap="viridis", linewidths=2 * thin, zorder=1)
        surface.plot_surface(
            *grid, errors, cmap="viridis", edgecolor=(0, 0, 0, 0.25), linewidth=thin, zorder=2
        )
        surface.view_init(view[1], view[0] - 90)
        surface.set_zlim(floor, high)
        contour.contourf(*grid, errors, levels, cmap="viridis")
        contour.contour(*grid, errors, levels, colors="white", linewidths=2 * thin)
        style.label(surface, "Error Surface", "Weight W", "Bias B", "Sum Squared Error")
        style.label(contour, "Error Contour", "Weight W", "Bias B")
        for axes in surface, contour:
            axes.set(xlim=style.span(weights), ylim=style.span(biases))
    return figure


def plotep(W: ArrayLike, B: ArrayLike, E: ArrayLike, H: Figure | None = None, *, ax: Place = None) -> Figure:
    """Mark a weight and a bias, with their error, on the latest `plotes`.

    Parameters
    ----------
    W, B, E : float or vector
        The weight, the bias and the error. Vectors make a path.
    H : Figure, optional
        The result of `plotes` or `plotep`. It is drawn on, and its last path goes on to the new point.
    ax : SubFigure, or two Axes, optional
        What `plotes` was given, in place of the latest plot.

    Examples
    --------
    >>> from nntool import plotep, plotes
    >>> figure = plotes([0, 1], [0, 1], [[2, 1], [1, 0]])
    >>> plotep(1, 0.5, 0.5, plotep(0, 0, 2)).axes[1].lines[-1].get_xydata()
    array([[0. , 0. ],
           [1. , 0.5]])
    """
    parts = [_vector(values, name) for values, name in ((W, "W"), (B, "B"), (E, "E"))]
    if len({part.size for part in parts}) > 1:
        raise ValueError(f"Expected as many weights as biases and errors, got {[p.size for p in parts]}.")
    panels: list[Any] = panels_to_extend(_WINDOW, H, ax)
    if len(panels) < 2:
        raise ValueError("There is no open error surface. Call plotes first, or pass its figure as H.")
    surface, contour = panels[-2:]
    if H is None or not contour.lines:
        look = {"color": style.RED, "marker": "o", "markerfacecolor": "white", "markevery": [-1], "zorder": 3}
        surface.plot([], [], [], **look)
        contour.plot([], [], **look)
    path = np.hstack([surface.lines[-1].get_data_3d(), parts])
    surface.lines[-1].set_data_3d(*path)
    contour.lines[-1].set_data(*path[:2])
    return figure_of(contour)


def _vector(values: ArrayLike, what: str) -> Array:
    array = as_array(values, what)
    if not array.size or array.squeeze().ndim > 1 or not np.isfinite(array).all():
        raise ValueError(f"Expected {what} as a row of finite numbers, got {shape_text(array) or array}.")
    return array.ravel()
