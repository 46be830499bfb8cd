"""Fitting a panel's text to the room that it has. Import this late, since it imports matplotlib."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Bbox

from nntool.plots.style import shortened, smallest


def points(text: Text) -> float:
    """Return a text's size."""
    return text.get_fontproperties().get_size_in_points()


class TextFitter(Artist):
    """An unseen artist that fits its axes' text whenever the layout or the user has changed their size.

    Attributes
    ----------
    boxes : list
        Texts of one size, and the width and height, in data units, that each of them must stay within.
    highest : tuple or None
        A height that the legend must stay above, and the y limits that may be raised to that end.
    """

    zorder = -np.inf  # before anything is drawn
    axes: Axes

    def __init__(self) -> None:
        super().__init__()
        self.set_clip_on(False)
        self.boxes: list[tuple[Sequence[Text], float, float]] = []
        self.highest: tuple[float, tuple[float, float]] | None = None
        self._changes: list[tuple[Artist, str, object, object]] = []
        self._fitted_to: list[float] = []
        self._renderer: RendererBase | None = None

    @classmethod
    def of(cls, axes: Axes) -> "TextFitter":
        """Return the axes' fitter, which is added on first use."""
        fitter = next((artist for artist in axes.artists if isinstance(artist, cls)), None)
        if fitter is None:
            axes.add_artist(fitter := cls())
        return fitter

    def draw(self, renderer: RendererBase) -> None:
        self.fit(renderer)

    def get_tightbbox(self, renderer: RendererBase | None = None) -> Bbox | None:
        """Fit during the layout too, and claim the room that wrapped text has gained."""
        if not self.fit(renderer) or not self.axes.axison or self.axes.name == "3d":
            return None
        return self.axes.get_tightbbox(renderer, bbox_extra_artists=[], for_layout_only=True)

    def fit(self, renderer: RendererBase | None = None) -> bool:
        """Fit everything afresh, unless nothing has changed. Return whether it had."""
        axes = self.axes
        place = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
        if self._fitted_to == [*place.size, *axes.viewLim.extents]:
            return False
        self._renderer = renderer
        self._undo()
        axes.apply_aspect()
        self._clear_legend()
        for texts, width, height in self.boxes:
            corners = axes.transData.transform([(0, 0), (width, height)])
            self._fit_within(texts, *np.ptp(corners, axis=0))
        self._fit_line(axes.title, place.width)
        if axes.name == "3d":
            self._fit_solid(axes, min(place.size) * 72 / axes.figure.dpi)
        elif axes.axison:
            for along, axis in enumerate((axes.xaxis, axes.yaxis)):
                # A label may reach a little way past its axis, beside the title and the ticks.
                self._fit_line(axis.label, place.size[along] + points(axis.label) * axes.figure.dpi / 72)
                self._fit_ticks(axis, along)
        self._fitted_to, self._renderer = [*place.size, *axes.viewLim.extents], None
        return True

    def _change(self, artist: Artist, name: str, value: object) -> None:
        read = getattr(artist, f"get_{name}")
        before = read()
        getattr(artist, f"set_{name}")(value)
        self._changes.append((artist, name, before, read()))

    def _undo(self) -> None:
        """Take back each change, unless the user has made another since."""
        while self._changes:
            artist, name, before, after = self._changes.pop()
            if getattr(artist, f"get_{name}")() == after:
                getattr(artist, f"set_{name}")(before)

    def _extent(self, artist: Artist) -> Bbox:
        return artist.get_window_extent(self._renderer)

    def _fit_within(self, texts: Sequence[Text], width: float, height: float) -> None:
        sizes = [self._extent(text).size for text in {text.get_text(): text for text in texts}.values()]
        excess = np.max(np.divide(sizes, (width, height)), initial=0) if sizes else 0
        for text in texts if excess > 1 else ():
            self._change(text, "fontsize", max(points(text) / excess, 1))

    def _fit_line(self, text: Text, room: float, wrap: bool = True) -> None:
        """Make a title or a label smaller, then wrap it, and then cut out its middle, until it fits."""

        def excess() -> float:
            return float(self._extent(text).size[int(45 < text.get_rotation() % 180 < 135)] / room)

        words, least = text.get_text(), smallest(points(text))
        while excess() > 1 and points(text) > least:
            self._change(text, "fontsize", max(0.98 * points(text) / excess(), least))
        letters = max(map(len, words.splitlines()), default=0)
        while wrap and excess() > 1 and letters > 8:
            letters = min(letters - 1, max(int(letters / excess()), 8))
            lines = textwrap.wrap(shortened(words, int(2.4 * letters)), letters)
            self._change(text, "text", "\n".join(lines))

    def _fit_ticks(self, axis: Axis, along: int) -> None:
        """Keep as many ticks as have room for their labels. Chosen ones are first made smaller."""
        labels, ticks = axis.get_majorticklabels(), np.asarray(axis.get_majorticklocs())
        low, high = sorted(axis.get_view_interval())
        shown = np.flatnonzero((low <= ticks) & (ticks <= high))
        if len(shown) < 2 or len(labels) != len(ticks):
            return
        places = self.axes.transData.transform(np.column_stack([ticks[shown]] * 2))[:, along]
        size, slant = points(labels[0]), np.sin(np.radians(labels[0].get_rotation()))
        em = size * self.axes.figure.dpi / 72
        if 0 < slant < 1:
            needed = 1.15 * em / slant
        else:
            gap = 0.1 if along or slant else 0.4
            needed = max(self._extent(labels[i]).size[along] for i in shown) + gap * em

        def room(stride: int) -> float:
            return float(abs(np.diff(places[::stride])).min(initial=np.inf) / needed)

        least = smallest(size) / size if isinstance(axis.get_major_locator(), FixedLocator) else 1
        stride = next(stride for stride in range(1, len(shown) + 1) if room(stride) >= least)
        for label in labels if room(stride) < 1 else ():
            self._change(label, "fontsize", size * room(stride))
        if stride > 1:
            first = abs(ticks[shown]).argmin() % stride  # so that zero stays
            self._change(axis, "major_locator", FixedLocator(ticks[shown][first::stride].tolist()))

    def _fit_solid(self, axes: Any, side: float) -> None:
        """Leave room for the labels within the axes' own square, of `side` points: no layout sees them."""
        xyz = axes.xaxis, axes.yaxis, axes.zaxis
        for axis in xyz:
            self._fit_line(axis.label, 0.5 * side * axes.figure.dpi / 72, wrap=False)
        em = max(0.85 * points(axes.zaxis.label), min(points(axes.zaxis.label), 6))
        axes.locator_params(nbins=int(np.clip(side / em / 7, 2, 4)))
        axes.locator_params("y", prune="both", min_n_ticks=3)  # its ends meet the other axes' ends
        letters = [max(map(len, axis.major.formatter.format_ticks(axis.major.locator()))) for axis in xyz]
        zoom = float(np.clip(1.05 - (5 + 1.25 * max(letters)) * em / side, 0.4, 0.9))
        axes.set_box_aspect(None, zoom=zoom)
        # matplotlib adds 8 and 21 points to these pads, and then zooms them.
        for axis, count in zip(xyz, letters, strict=True):
            axis.set_tick_params(labelsize=em, pad=(0.6 + 0.15 * count) * em / zoom - 8)
            axis.labelpad = (1.8 + 0.3 * count) * em / zoom - 21

    def _clear_legend(self) -> None:
        axes, legend = self.axes, self.axes.get_legend()
        if legend and self.highest and self.highest[1] == axes.get_ylim():  # else the user has set the limits
            height, (low, high) = self.highest
            below = max((self._extent(legend).y0 - axes.bbox.y0) / axes.bbox.height - 0.04, 0.3)
            self._change(axes, "ylim", (low, max(high, low + (height - low) / below)))
