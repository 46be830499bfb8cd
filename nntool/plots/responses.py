"""Targets and outputs over their errors: along an input (plotfit) or through time (plotresponse)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nntool.data.arrays import shape_text
from nntool.networks import Network, sim
from nntool.networks.model import state_of
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import (
    PlotData,
    as_position,
    as_samples,
    as_series,
    check_alike,
    named_groups,
    split_options,
)
from nntool.plots.figures import Place, drawing
from nntool.plots.legends import legend_above

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

_SIZE = (7.4, 5.2)
_HEIGHTS = (2.8, 1)
_CURVE_POINTS = 1000
_MOST_BARS = 2000


class _SetPoints(NamedTuple):
    """One named set: where its samples lie on the x axis, and their targets and outputs."""

    name: str
    x: Array
    targets: Array
    outputs: Array

    def known(self) -> _SetPoints:
        keep = ~np.isnan(self.x + self.targets)
        return _SetPoints(self.name, self.x[keep], self.targets[keep], self.outputs[keep])


def plotfit(net: Network, *groups: PlotData, outputIndex: int = 0, ax: Place = None) -> Figure:
    """Plot the function of a network with one input across the range of the data, with the errors below.

    Parameters
    ----------
    net : Network
        A network with one input element and no delays.
    *groups : arrays or sequences, and names
        ``x, t`` or ``x1, t1, name1, x2, t2, name2, ...``. A sample with a NaN is left out.
    outputIndex : int
        The row of the targets to show, from 0.
    ax : SubFigure, or Axes for each panel, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import configure, fitnet, plotfit
    >>> x, t = [0, 1, 2, 3], [0, 1, 4, 9]
    >>> plotfit(configure(fitnet(2), x, t), x, t).axes[0].get_title()
    'Function Fit for Output Element 1'
    """
    spec = state_of(net).spec
    groups, outputIndex = split_options(groups, outputIndex=outputIndex)
    if spec.depth("IW") or spec.depth("LW"):
        raise ValueError("Expected a network without delays, got a dynamic one. Use plotresponse(t, y).")
    sets = []
    for name, (x, t) in named_groups(groups, 2, "plotfit(net, x, t) or plotfit(net, x1, t1, name1, x2, ...)"):
        inputs, targets = as_samples(x, "inputs"), as_samples(t, "targets")
        if len(inputs) != 1:
            raise ValueError(
                f"Expected one row of inputs, got {shape_text(inputs)}. "
                "Samples go in columns; for a network with several inputs use plotregression(t, y)."
            )
        outputs = sim(net, inputs) if inputs.size else np.empty_like(targets)
        check_alike(targets, outputs)
        row = as_position(outputIndex, len(targets), "outputIndex", "output elements")
        sets.append(_SetPoints(name, inputs[0], targets[row], outputs[row]))
    grid = np.linspace(*style.span(*(points.x for points in sets)), _CURVE_POINTS)
    curve = sim(net, grid[None])[row]

    with drawing("Fit (plotfit)", ax, _SIZE, heights=_HEIGHTS) as (figure, panels):
        _draw(panels, sets, (grid, curve), f"Function Fit for Output Element {row + 1}", "Input", "Fit")
    return figure


def plotresponse(*series: PlotData, outputIndex: int = 0, sampleIndex: int = 0, ax: Place = None) -> Figure:
    """Plot targets and outputs through time, with the errors below.

    Parameters
    ----------
    *series : sequences, and names
        ``t, y`` or ``t1, name1, t2, name2, ..., y``, where each `t` is NaN outside its own set.
    outputIndex : int
        The output element to show, from 0.
    sampleIndex : int
        Which of several concurrent sequences to show, from 0.
    ax : SubFigure, or Axes for each panel, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import con2seq, plotresponse
    >>> plotresponse(con2seq([1, 2, 3]), con2seq([1.1, 1.8, 3.2])).axes[0].get_title()
    'Response of Output Element 1 for Time-Series 1'
    """
    series, outputIndex, sampleIndex = split_options(series, outputIndex=outputIndex, sampleIndex=sampleIndex)
    usage = "plotresponse(t, y) or plotresponse(t1, name1, t2, name2, ..., y)"
    *named, (last_name, (y,)) = named_groups(series, 1, usage)
    if not named or last_name:
        raise TypeError(f"Expected {usage}, got no outputs at the end.")
    outputs = as_series(y, "outputs")
    row = as_position(outputIndex, len(outputs), "outputIndex", "output elements")
    sample = as_position(sampleIndex, outputs.shape[2], "sampleIndex", "sequences")
    time, response = np.arange(1.0, outputs.shape[1] + 1), outputs[row, :, sample]
    sets = []
    for name, (t,) in named:
        targets = as_series(t, "targets")
        check_alike(targets, outputs)
        sets.append(_SetPoints(name, time, targets[row, :, sample], response))

    title = f"Response of Output Element {row + 1} for Time-Series {sample + 1}"
    with drawing("Time-Series Response (plotresponse)", ax, _SIZE, heights=_HEIGHTS) as (figure, panels):
        _draw(panels, sets, (time, response), title, "Time", "Response")
        style.whole_ticks(panels[1].xaxis)
    return figure


def _draw(
    panels: Sequence[Axes],
    sets: Sequence[_SetPoints],
    curve: tuple[Array, Array],
    title: str,
    along: str,
    model: str,
) -> None:
    upper, lower = panels
    sets = [points.known() for points in sets]
    x, targets, outputs = (np.concatenate([points[field] for points in sets]) for field in (1, 2, 3))
    marks: dict[str, Any] = {
        "markersize": style.marker_size(1 if len(x) < 300 else 0.5),
        "rasterized": len(x) > style.MANY_POINTS,
    }
    listed, dots = [], []
    for points, color in zip(sets, style.set_colors([points.name for points in sets]), strict=True):
        prefix = f"{points.name} " if points.name else ""
        marks["color"] = color
        listed += upper.plot(points.x, points.targets, ".", label=f"{prefix}Targets", **marks)
        listed += upper.plot(points.x, points.outputs, "+", label=f"{prefix}Outputs", **marks)
        dots += lower.plot(points.x, points.targets - points.outputs, ".", label="Targets - Outputs", **marks)
    listed.append(_error_bars(upper, x, targets, outputs))
    listed += upper.plot(*curve, color=style.BLACK, linewidth=style.line_width(0.5), label=model)
    _error_bars(lower, x, np.zeros_like(x), targets - outputs)
    lower.axhline(0, color=style.BLACK, linewidth=style.line_width(0.5))
    upper.set_xmargin(0.01)
    lower.set_xmargin(0.01)
    style.label(upper, title, "", "Output and Target")
    style.label(lower, "", along, "Error")
    legend_above(upper, listed, np.r_[x, curve[0]], np.r_[np.fmax(targets, outputs), curve[1]])
    legend_above(lower, dots[:1], x, np.fmax(targets - outputs, 0))


def _error_bars(axes: Axes, x: Array, start: Array, end: Array) -> Line2D:
    """Draw vertical segments. Those too close to tell apart are merged, which keeps long series quick."""
    low, high = np.minimum(start, end), np.maximum(start, end)
    if len(x) > _MOST_BARS:
        order = np.argsort(x)
        x, low, high = x[order], low[order], high[order]
        firsts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], _MOST_BARS)))
        x, low, high = x[firsts], np.fmin.reduceat(low, firsts), np.fmax.reduceat(high, firsts)
    heights = np.column_stack([low, high, np.full_like(x, np.nan)]).ravel()
    [line] = axes.plot(np.repeat(x, 3), heights, color=style.ORANGE, label="Errors", zorder=1)
    line.set_solid_capstyle("butt")
    return line
