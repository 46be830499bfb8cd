"""The histogram of errors."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from nntool.data.arrays import as_whole
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import PlotData, as_samples, named_groups, split_options
from nntool.plots.figures import Place, drawing
from nntool.plots.legends import legend_above

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure

MOST_BINS = 1000
_MOST_TICKS = 25
_MOST_OUTLINED = 100  # narrower bars would be all outline


def ploterrhist(*groups: PlotData | Collection[float], bins: int = 20, ax: Place = None) -> Figure:
    """Plot a histogram of errors, with several sets stacked.

    Parameters
    ----------
    *groups : arrays or sequences, and names
        ``e`` or ``e1, name1, e2, name2, ...``, each being targets minus outputs. NaN is left out.
    bins : int
        The number of equal bins over the range of all the errors, at most 1000.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import ploterrhist
    >>> figure = ploterrhist([-0.2, 0.1, 0.3], "Training", [0.4, -0.5], "Test", bins=5)
    >>> figure.axes[0].get_title()
    'Error Histogram with 5 Bins'
    """
    groups, bins = split_options(groups, bins=bins)
    bins = as_whole(bins, "bins", minimum=1)
    if bins > MOST_BINS:
        raise ValueError(f"Expected at most {MOST_BINS} bins, got {bins}. Narrower bars could not be seen.")
    named = named_groups(groups, 1, "ploterrhist(e) or ploterrhist(e1, name1, e2, name2, ...)")
    sets = [as_samples(data, "errors") for _, (data,) in named]
    names = [name or f"Errors {i + 1}" * (len(named) > 1) for i, (name, _) in enumerate(named)]
    edges = np.linspace(*style.span(*sets), bins + 1)
    centres, width = (edges[:-1] + edges[1:]) / 2, edges[1] - edges[0]

    with drawing("Error Histogram (ploterrhist)", ax) as (figure, [axes]):
        stacked = np.zeros(bins)
        listed: list[Artist] = []
        outline = style.BLACK if bins <= _MOST_OUTLINED else "none"
        for name, errors, color in zip(names, sets, style.set_colors(names), strict=True):
            counts, _ = np.histogram(errors[~np.isnan(errors)], edges)
            bars = axes.bar(centres, counts, 0.8 * width, stacked, color=color, edgecolor=outline)
            stacked = stacked + counts
            if name:
                bars[0].set_label(name)
                listed.append(bars[0])
        listed.append(axes.axvline(0, color=style.ORANGE, label="Zero Error"))
        ends = edges[0], edges[-1]
        if 0 < abs(np.clip(0, *ends)) <= 0.2 * bins * width:  # reaching a distant zero would squash the bars
            ends = min(ends[0], -width / 2), max(ends[1], width / 2)
        axes.set(xlim=ends, ylim=(0, 1.1 * max(stacked.max(), 1)))
        ticks = centres[:: math.ceil(bins / _MOST_TICKS)]
        axes.set_xticks(ticks, _distinct_texts(ticks), rotation=90)
        style.whole_ticks(axes.yaxis)
        style.open_frame(axes)
        style.label(axes, f"Error Histogram with {bins} Bins", "Errors = Targets - Outputs", "Instances")
        legend_above(axes, listed, np.r_[edges[:-1], edges[1:]], np.tile(stacked, 2))
    return figure


def _distinct_texts(values: Array) -> list[str]:
    """Write values with four significant digits, or as many more as it takes to tell them apart."""
    values = np.where(abs(values) < 1e-12 * abs(values).max(), 0, values)  # rounding must not hide a zero
    for digits in range(4, 17):
        texts = [f"{value:.{digits}g}" for value in values]
        if len(set(texts)) == len(texts):
            break
    return texts
