"""How well a classifier does: the confusion matrix and the ROC curves."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from nntool.data import confusion, roc
from nntool.data.arrays import shape_text
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import PlotData, class_names, target_groups
from nntool.plots.figures import Place, drawing
from nntool.plots.legends import legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

RIGHT_FILL, WRONG_FILL = (0.74, 0.9, 0.77), (0.98, 0.77, 0.75)
MARGIN_FILL, CORNER_FILL = (0.94, 0.94, 0.94), (0.82, 0.82, 0.82)
_RIGHT_INK, _WRONG_INK = (0.05, 0.5, 0.15), (0.8, 0.1, 0.1)

MOST_CLASSES = 1000
# Limits on the number of classes, past which there is no room for:
_MOST_WITH_SHARES = 12  # a percentage under each count
_MOST_WITH_COUNTS = 40  # any text in the cells
_LEGIBLE = 5  # points


def plotconfusion(*groups: PlotData, classNames: Iterable[object] | None = None, ax: Place = None) -> Figure:
    """Plot each group's confusion matrix, with output classes in rows and target classes in columns.

    The right column holds each class's precision, the bottom row its recall, and the corner the accuracy.
    Past 12 classes the cells hold counts alone, and past 40 they are shaded instead; sooner in a small panel.

    Parameters
    ----------
    *groups : arrays or sequences, and names
        ``t, y`` or ``t1, y1, name1, t2, y2, name2, ...``, with one row per class, or a single row of 0 and 1.
        A sample with a NaN is left out.
    classNames : list of str, optional
        A name for each row of the targets. For a single row, the names of 0 and of 1.
    ax : SubFigure, or Axes for each panel, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import plotconfusion
    >>> plotconfusion([0, 1, 1], [0.2, 0.9, 0.4], "Test").axes[0].get_title()
    'Test Confusion Matrix'
    """
    named = _known_groups(groups, "plotconfusion")
    tables = [_counts(t, y) for _, t, y in named]
    names = [class_names(classNames, len(table)) for table in tables]
    side = float(np.clip(1.2 + 0.55 * (max(map(len, tables)) + 1), 5.2 if len(named) == 1 else 4, 12))
    size = style.grid_size(len(named), side, side)
    with drawing("Confusion (plotconfusion)", ax, size, len(named)) as (figure, panels):
        for axes, (name, t, _), table, given in zip(panels, named, tables, names, strict=True):
            _draw_confusion(axes, table, given or [str(i + (len(t) > 1)) for i in range(len(table))])
            style.label(axes, f"{name} Confusion Matrix".strip(), "Target Class", "Output Class")
    return figure


def plotroc(*groups: PlotData, classNames: Iterable[object] | None = None, ax: Place = None) -> Figure:
    """Plot each class's receiver operating characteristic: one panel a group.

    Parameters
    ----------
    *groups : arrays or sequences, and names
        ``t, y`` or ``t1, y1, name1, t2, y2, name2, ...``, with one row per class, or a single row of 0 and 1.
        A sample with a NaN is left out.
    classNames : list of str, optional
        A name for each row of the targets. For a single row, the names of 0 and of 1.
    ax : SubFigure, or Axes for each panel, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import plotroc
    >>> plotroc([0, 1, 1], [0.2, 0.9, 0.4], "Test").axes[0].get_title()
    'Test ROC'
    """
    named = _known_groups(groups, "plotroc")
    curves = [_rates(t, y) for _, t, y in named]
    names = [class_names(classNames, max(len(t), 2)) for _, t, _ in named]
    size = (5.2, 5.2) if len(named) == 1 else style.grid_size(len(named), 4, 4)
    listed: list[str] = []
    with drawing("Receiver Operating Characteristic (plotroc)", ax, size, len(named)) as (figure, panels):
        for axes, (name, _, _), rates, given in zip(panels, named, curves, names, strict=True):
            axes.plot([0, 1], [0, 1], color=(0.8, 0.8, 0.8))
            labels = given[-len(rates) :] if given else [f"Class {i + 1}" for i in range(len(rates))]
            lines = []
            for i, (true_rate, false_rate) in enumerate(rates):
                look = style.curve_style(i, (style.BLUE, style.BRIGHT_GREEN, style.RED))
                lines += axes.step(
                    false_rate, true_rate, where="post", label=labels[i], clip_on=False, zorder=3, **look
                )
            axes.set(xlim=(0, 1), ylim=(0, 1), box_aspect=1)
            for axis in axes.xaxis, axes.yaxis:
                axis.set_major_formatter("{x:g}")
            style.open_frame(axes)
            style.label(axes, f"{name} ROC".strip(), "False Positive Rate", "True Positive Rate", plain=True)
            if lines and labels != listed:  # one legend serves the panels that share it
                is_clear = len(lines) <= 5 and min(style.room(axes)) > 19 * style.font_size()
                legend(axes, lines, "upper right" if is_clear else "lower right")
                listed = labels
    return figure


def _known_groups(arguments: Sequence[PlotData], function: str) -> list[tuple[str, Array, Array]]:
    groups = []
    for name, targets, outputs in target_groups(arguments, function):
        if len(targets) > MOST_CLASSES:
            raise ValueError(
                f"Expected at most {MOST_CLASSES} classes, got {shape_text(targets)} targets. "
                "Samples go in columns: pass t.T and y.T."
            )
        known = ~np.isnan(targets + outputs).any(axis=0)
        groups.append((name, targets[:, known], outputs[:, known]))
    return groups


def _counts(targets: Array, outputs: Array) -> Array:
    """Return the number of samples by output class and target class."""
    if not targets.size:
        return np.zeros((max(len(targets), 2),) * 2)
    table = confusion(targets, outputs)[1].T
    return table[::-1, ::-1] if len(targets) == 1 else table  # confusion puts the 1s before the 0s


def _rates(targets: Array, outputs: Array) -> list[tuple[Array, Array]]:
    """Return each class's true and false positive rates."""
    if not targets.size:
        return []
    rates = roc(targets, outputs, nargout=2)
    return [rates] if len(targets) == 1 else list(zip(*rates, strict=True))


def _draw_confusion(axes: Axes, table: Array, names: Sequence[str]) -> None:
    """Draw counts of output class by target class."""
    count = len(table)
    ticks = range(0, count, math.ceil(count / _MOST_WITH_COUNTS))
    longest = max(map(len, names))
    side = min(style.room(axes))
    cell = max(side - 0.4 * style.font_size() * (longest - 1), 0.65 * side) / (count + 1)  # in points
    roomy = cell >= 3.7 * _LEGIBLE
    fills = np.full((count + 1, count + 1, 3), MARGIN_FILL)
    fills[-1, -1] = CORNER_FILL
    right = np.eye(count, dtype=bool)[..., None]
    if count <= _MOST_WITH_COUNTS and cell >= 0.65 * _LEGIBLE * max(len(f"{table.max():.0f}"), 3):
        fills[:-1, :-1] = np.where(right, RIGHT_FILL, WRONG_FILL)
        borders = np.arange(count) + 0.5
        widths = [style.line_width(0.25)] * (count - 1) + [style.line_width(0.75)]
        axes.hlines(borders, -0.5, count + 0.5, "black", linewidths=widths)
        axes.vlines(borders, -0.5, count + 0.5, "black", linewidths=widths)
        _write_cells(axes, table, roomy)
        if not roomy:
            ticks, names = range(count + 1), [*names, "%"]
    else:
        depth = np.sqrt(table / max(table.max(), 1))[..., None]
        fills[:-1, :-1] = 1 - depth * (1 - np.where(right, _RIGHT_INK, _WRONG_INK))
    axes.imshow(fills, interpolation="nearest", origin="upper", aspect="equal")
    for axis, rotation in (axes.xaxis, 45 * (roomy or longest > 1)), (axes.yaxis, 0):
        style.name_ticks(axes, axis, ticks, [names[tick] for tick in ticks], rotation)
    axes.tick_params(which="both", length=0, pad=style.font_size() / 3)
    axes.grid(False)


def _write_cells(axes: Axes, table: Array, roomy: bool) -> None:
    """Write the counts and the margins, which hold one whole percentage unless there is room for more."""
    count, total = len(table), table.sum()
    shares = roomy and count <= _MOST_WITH_SHARES
    step = min(0.22, 0.7 * style.font_size() * (count + 1) / min(style.room(axes)))  # half a line
    texts: list[tuple[float, float, str, dict[str, object]]] = []
    for (row, column), samples in np.ndenumerate(table):
        if shares or samples:
            texts.append(
                (column, row - step * shares, f"{samples:.0f}", {"weight": "bold", "color": "black"})
            )
        if shares:
            texts.append((column, row + step, _percent(samples, total), {"color": "black"}))
    margins = [(count, i, table[i, i], table[i].sum()) for i in range(count)]
    margins += [(i, count, table[i, i], table[:, i].sum()) for i in range(count)]
    for x, y, right, among in [*margins, (count, count, np.trace(table), total)]:
        look = {"weight": "bold" if x == y else "normal"}
        if roomy:
            texts.append((x, y - step, _percent(right, among), {"color": _RIGHT_INK, **look}))
            texts.append((x, y + step, _percent(among - right, among), {"color": _WRONG_INK, **look}))
        elif among:
            texts.append((x, y, f"{100 * right / among:.0f}", {"color": _RIGHT_INK, **look}))
    style.write(axes, texts, 0.94, 1.9 * step if roomy else 0.9)


def _percent(part: float, whole: float) -> str:
    return "NaN%" if whole == 0 else "100%" if part == whole else f"{100 * part / whole:.1f}%"
