"""Legends that fit their panel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nntool.objective import Array
from nntool.plots import style
from nntool.plots.figures import Place, figure_of

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.legend import Legend


_BESIDE = "outside right upper"


def legend(axes: Axes, artists: Sequence[Artist], loc: str = "best", least_columns: int = 1) -> Legend:
    """List artists by their labels, taken literally.

    The list gets smaller type, more columns, shorter names and at last fewer entries, until it fits.
    """
    from matplotlib.lines import Line2D

    beside = loc == _BESIDE
    owner: Any = axes.figure if beside else axes
    room = style.room(axes) if axes.get_box_aspect() is None else np.full(2, min(style.room(axes)))
    width, height = owner.bbox.size * 72 / owner.dpi * (0.42, 0.92) if beside else room * (0.9, 0.6)
    names = [str(artist.get_label()) for artist in artists]
    longest, usual = min(max(map(len, names)), 32), style.font_size("legend.fontsize")
    for size in np.linspace(usual, style.smallest(usual), 4):
        rows = max(int(height / (size * (1.05 + style.setting("legend.labelspacing"))) - 0.6), 3)
        columns = max(math.ceil(len(names) / rows), least_columns)
        if columns * size * (style.LETTER * longest + 3) <= width * (1 if beside or columns > 1 else 0.55):
            break
    columns = min(columns, max(int(width / (size * (style.LETTER * min(longest, 10) + 3))), 1))
    if len(names) > (most := rows * columns):
        artists = [*artists[: most - 1], Line2D([], [], linestyle="")]
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    # Labels are filled in afterwards, since matplotlib may drop one that starts with an underscore.
    box: Legend = owner.legend(
        artists,
        [" "] * len(names),
        loc=loc,
        fontsize=size,
        ncols=columns,
        handlelength=style.setting("legend.handlelength") * (size / usual) ** 2,
    )
    box.set_in_layout(beside)
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(
            text=style.shortened(name, int(np.clip((width / columns / size - 2.5) / style.LETTER, 9, 60))),
            **style.PLAIN,
        )
    return box


def legend_above(axes: Axes, artists: Sequence[Artist], x: Array, y: Array) -> None:
    """Put a legend in the upper corner where the points are lower, and raise the y axis to clear them."""
    from nntool.plots.fitting import TextFitter

    box = legend(axes, artists, "upper right", 1 + (len(artists) > 5))
    (left, right), limits = axes.get_xlim(), axes.get_ylim()
    reach = (box.get_window_extent().width / axes.bbox.width + 0.1) * (right - left)
    tops = [np.fmax.reduce(y[near], initial=limits[0]) for near in (x > right - reach, x < left + reach)]
    if tops[0] - tops[1] > 0.25 * np.ptp(limits):
        box.set_loc("upper left")
        tops.reverse()
    TextFitter.of(axes).highest = tops[0], limits


def legend_beside(axes: Axes, artists: Sequence[Artist], ax: Place) -> None:
    """Put a legend beside the panels, if they have a figure or subfigure whose layout can make room."""
    from matplotlib.figure import FigureBase

    is_own = ax is None or isinstance(ax, FigureBase)
    legend(axes, artists, _BESIDE if is_own and figure_of(axes).get_constrained_layout() else "best")
