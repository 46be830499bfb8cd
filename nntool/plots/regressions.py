"""Outputs against targets, with the least-squares line."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nntool.data import regression
from nntool.data.results import first_results, result_count
from nntool.formatting import format_number
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import PlotData, as_samples, check_alike, target_groups
from nntool.plots.figures import Place, drawing
from nntool.plots.legends import legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class _FittedLine(NamedTuple):
    """The known pairs of all rows together, their correlation, slope and offset, and their range."""

    targets: Array
    outputs: Array
    r: float
    slope: float
    offset: float
    ends: tuple[float, float]


def plotregression(*groups: PlotData, ax: Place = None) -> Figure:
    """Plot outputs against targets, with the fitted line and the correlation R: one panel a group.

    Parameters
    ----------
    *groups : arrays or sequences, and names
        ``t, y`` or ``t1, y1, name1, t2, y2, name2, ...``. All rows are pooled.
        A pair with a NaN is left out.
    ax : SubFigure, or Axes for each panel, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import plotregression
    >>> plotregression([1, 2, 3, 4], [1.1, 1.9, 3.3, 3.9], "Train").axes[0].get_title()
    'Train: R=0.98894'
    """
    named = target_groups(groups, "plotregression")
    names, fits = [name for name, _, _ in named], [_fit(targets, outputs) for _, targets, outputs in named]
    size = (5.2, 5.2) if len(fits) == 1 else style.grid_size(len(fits), 4, 4)
    with drawing("Regression (plotregression)", ax, size, len(fits)) as (figure, panels):
        for axes, name, fit, color in zip(panels, names, fits, style.set_colors(names), strict=True):
            _draw(axes, fit, style.BRIGHT_GREEN if color == style.GREEN else color, ("Data", "Fit", "Y = T"))
            line = (
                f"Output ~= {fit.slope:.2g}*Target + {fit.offset:.2g}" if np.isfinite(fit.slope) else "Output"
            )
            style.label(axes, f"{name}: " * bool(name) + f"R={format_number(fit.r)}", "Target", line)
    return figure


def postreg(a: PlotData, t: PlotData, *, nargout: int = 3, ax: Place = None) -> Any:
    """Plot outputs against targets as older releases did, and return ``m, b, r``: slope, offset, correlation.

    Parameters
    ----------
    a, t : arrays or sequences
        The outputs, which come first here, and the targets. All rows are pooled.
    nargout : int
        How many of ``m, b, r, figure`` to return.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import postreg
    >>> m, b, r = postreg([3, 5, 7], [1, 2, 3])
    >>> round(m, 6), round(b, 6), round(r, 6)
    (2.0, 1.0, 1.0)
    """
    count = result_count(nargout, 4)
    targets, outputs = as_samples(t, "targets"), as_samples(a, "outputs")
    check_alike(targets, outputs)
    fit = _fit(targets, outputs)
    title = f"Best Linear Fit: A = ({fit.slope:.3g}) T + ({fit.offset:.3g})\nR = {fit.r:.3g}"
    with drawing("Regression (postreg)", ax, (5.6, 5.6)) as (figure, [axes]):
        _draw(axes, fit, style.RED, ("Data Points", "Best Linear Fit", "A = T"))
        style.label(axes, title, "T", "A")
    return first_results(count, fit.slope, fit.offset, fit.r, figure)


def _fit(targets: Array, outputs: Array) -> _FittedLine:
    known = ~(np.isnan(targets) | np.isnan(outputs))
    t, y = targets[known], outputs[known]
    r, slope, offset = regression(t, y) if t.size else [np.nan] * 3
    return _FittedLine(t, y, r, slope, offset, style.span(t, y))


def _draw(axes: Axes, fit: _FittedLine, color: style.Color, labels: tuple[str, str, str]) -> None:
    ends, many = np.array(fit.ends), fit.targets.size > style.MANY_POINTS
    [circles] = axes.plot(fit.targets, fit.outputs, "o", color=style.BLACK, fillstyle="none", label=labels[0])
    # The limits are tight, so the outermost circles lie on the frame.
    circles.set(
        markersize=style.marker_size(1 / 3 if many else 1), rasterized=many, clip_on=False, in_layout=False
    )
    [line] = axes.plot(ends, fit.slope * ends + fit.offset, color=color, label=labels[1])
    [diagonal] = axes.plot(
        ends, ends, ":", color=style.BLACK, linewidth=style.line_width(0.4), label=labels[2]
    )
    axes.set(xlim=ends, ylim=ends, box_aspect=1)
    if min(style.room(axes)) > 11 * style.font_size():  # in a smaller panel it would hide the data
        legend(axes, [circles, line, diagonal], "upper left")
