"""Performance against epochs, for one training run or several."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nntool.data.arrays import as_number, as_whole
from nntool.formatting import format_number
from nntool.plots import style
from nntool.plots.arguments import named_groups
from nntool.plots.figures import Place, drawing
from nntool.plots.legends import legend, legend_beside
from nntool.plots.records import (
    RunRecord,
    check_record,
    epoch_axis,
    function_name,
    history,
    measure_label,
    plot_history,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

SETS = {"perf": ("Train", style.BLUE), "vperf": ("Validation", style.GREEN), "tperf": ("Test", style.RED)}
_BEST = {"perf": ("Training", (0, 0, 0.6)), "vperf": ("Validation", (0, 0.48, 0))}


def plotperform(tr: RunRecord, *, ax: Place = None) -> Figure:
    """Plot training, validation and test performance against epochs, and mark the best epoch.

    Parameters
    ----------
    tr : training record
        The record that `train` gives.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import bodyfat_dataset, feedforwardnet, plotperform, rng, train
    >>> rng("default")
    >>> net, tr = train(feedforwardnet(10), *bodyfat_dataset())
    >>> plotperform(tr).axes[0].get_title()
    'Best Validation Performance is 26.6393 at epoch 9'
    """
    check_record(tr, "plotperform")
    with drawing("Performance (plotperform)", ax) as (figure, [axes]):
        _draw_best(axes, tr)
    return figure


def draw_performance(axes: Axes, tr: RunRecord) -> None:
    """Do as ``plotperform(tr, ax=axes)`` does."""
    plotperform(tr, ax=axes)


def _draw_best(axes: Axes, tr: RunRecord) -> None:
    curves, goals = _draw_curves(axes, tr)
    state = "vperf" if "vperf" in curves else "perf"
    name, color = _BEST[state]
    values = history(tr, state)
    epoch = int(
        tr["best_epoch"] if "best_epoch" in tr else np.where(np.isnan(values), np.inf, values).argmin()
    )
    [height] = style.on_log_axis(axes, values[[epoch]])
    best = axes.axhline(height, label="Best", **_dotted(color))
    axes.axvline(epoch, **_dotted(color))
    [ring] = axes.plot(epoch, height, "o", color=color, fillstyle="none")
    ring.set(markersize=style.marker_size(16 / 6), markeredgewidth=style.line_width(0.75))
    low, high = axes.get_ylim()
    ring.set_clip_on(not low <= height <= high)  # whole, even on an edge
    title = f"Best {name} Performance is {format_number(values[epoch])} at epoch {epoch}"
    style.label(axes, title, epoch_axis(axes, len(values) - 1), measure_label([tr]))
    legend(axes, [*curves.values(), best, *goals])


def plotperf(
    tr: RunRecord,
    goal: float | None = None,
    name: str | None = None,
    epoch: int | None = None,
    *,
    ax: Place = None,
) -> Figure:
    """Plot performance against epochs as older releases did, with the last training value in the title.

    Parameters
    ----------
    tr : training record
        The record that `train` gives.
    goal : float, optional
        The goal to draw in place of the record's own. NaN draws none.
    name : str, optional
        The figure's name.
    epoch : int, optional
        The last epoch to show.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import plotperf
    >>> plotperf({"perf": [8, 2, 0.5]}).axes[0].get_title()
    'Performance is 0.5'
    """
    check_record(tr, "plotperf")
    end = None if epoch is None else as_whole(epoch, "epoch") + 1
    goal = as_number(tr["goal"] if goal is None and "goal" in tr else goal or 0, "goal")
    tr = {state: history(tr, state)[:end] for state in SETS if state in tr} | {"goal": goal}
    perf = history(tr, "perf")
    title = f"Performance is {format_number(perf[-1])}" + f", Goal is {format_number(goal)}" * (goal > 0)
    with drawing(name or "Training Record (plotperf)", ax) as (figure, [axes]):
        curves, goals = _draw_curves(axes, tr)
        style.label(axes, title, epoch_axis(axes, len(perf) - 1), "Performance")
        legend(axes, [*reversed(curves.values()), *goals])
    return figure


def plotcompare(*records: RunRecord | str, xscale: str = "linear", ax: Place = None) -> Figure:
    """Overlay the training performance and the gradient of several runs, against epochs.

    Parameters
    ----------
    *records : dict, or training records and names
        ``{name1: tr1, name2: tr2}`` or ``tr1, name1, tr2, name2, ...``. A record with no name is listed by
        its training function.
    xscale : {"linear", "log"}
        The epoch axis. "log" gives short runs room beside a long one, and still starts at epoch 0.
    ax : SubFigure, or Axes for each panel, optional
        Where to draw, in place of a new figure. A single Axes gets the performance alone.

    Examples
    --------
    >>> from nntool import feedforwardnet, plotcompare, simplefit_dataset, train
    >>> x, t = simplefit_dataset()
    >>> runs = {name: train(feedforwardnet(5, name), x, t).tr for name in ("trainlm", "trainscg")}
    >>> [axes.get_title() for axes in plotcompare(runs).axes]
    ['Training Performance', 'Gradient']
    """
    from matplotlib.axes import Axes

    if xscale not in ("linear", "log"):
        raise ValueError(f'Expected "linear" or "log" for xscale, got {xscale!r}.')
    names, runs = _named_records(records)
    titles = {"perf": ("Training Performance", measure_label(runs))}
    if any("gradient" in tr for tr in runs) and not isinstance(ax, Axes):
        titles["gradient"] = ("Gradient", "gradient")

    size, heights = (8, 1 + 3 * len(titles)), [1] * len(titles)
    with drawing("Training Comparison (plotcompare)", ax, size, heights=heights) as (figure, panels):
        epochs = epoch_axis(panels[-1], max(len(history(tr, "perf")) for tr in runs) - 1, xscale == "log")
        lines = []
        for axes, (state, (title, measure)) in zip(panels, titles.items(), strict=True):
            series = {i: history(tr, state) for i, tr in enumerate(runs) if state in tr}
            style.log_axis(axes, list(series.values()))
            for i, values in series.items():
                lines.append(plot_history(axes, values, label=names[i], **style.curve_style(i)))
            style.label(axes, title, epochs if axes is panels[-1] else "", measure)
        legend_beside(panels[0], lines[: len(runs)], ax)
    return figure


def _named_records(arguments: Sequence[Any]) -> tuple[list[str], list[RunRecord]]:
    if len(arguments) == 1 and isinstance(arguments[0], Mapping) and "perf" not in arguments[0]:
        arguments = [item for name, tr in arguments[0].items() for item in (tr, str(name))]
    names: list[str] = []
    runs = []
    for name, (tr,) in named_groups(
        arguments, 1, "plotcompare({name: tr, ...}) or plotcompare(tr, name, ...)"
    ):
        check_record(tr, "plotcompare")
        names.append(name or function_name(tr, "trainFcn") or f"Run {len(names) + 1}")
        runs.append(tr)
    return names, runs


def _draw_curves(axes: Axes, tr: RunRecord) -> tuple[dict[str, Line2D], list[Line2D]]:
    """Draw each set that has values, and the goal if there is one. Return the lines of both."""
    series = {state: history(tr, state) for state in SETS if state in tr}
    series = {
        state: values for state, values in series.items() if state == "perf" or not np.isnan(values).all()
    }
    goals = [tr["goal"]] if "goal" in tr and tr["goal"] > 0 else []
    style.log_axis(axes, [*series.values(), np.array(goals)])
    curves = {}
    for state, values in series.items():
        name, color = SETS[state]
        curves[state] = plot_history(axes, values, color=color, label=name)
    style.open_frame(axes)
    return curves, [axes.axhline(goal, label="Goal", **_dotted(style.BLACK)) for goal in goals]


def _dotted(color: style.Color) -> dict[str, Any]:
    return {"color": color, "linestyle": ":", "linewidth": style.line_width(0.45)}
