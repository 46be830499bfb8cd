"""The drawing of the training window, and its buttons."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from nntool.plots import style
from nntool.plots.figures import toolbox_look
from nntool.plots.performance import SETS
from nntool.plots.symbols import draw_layout
from nntool.plots.window.buttons import TITLES
from nntool.plots.window.summary import Gauge, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NAME = "Neural Network Training (nntraintool)"
SIZE = WIDTH, HEIGHT = 7.0, 7.4
STOP = "stop"

# Places are in inches from the top left corner. A box is its left, top, width and height.
_InchBox = tuple[float, float, float, float]
_SECTIONS = {
    "Neural Network": (0.08, 1.52),
    "Algorithms": (1.68, 1.12),
    "Progress": (2.88, 1.72),
    "Plots": (4.68, 2.2),
}
_DIAGRAM: _InchBox = (0.25, 0.33, 6.5, 1.24)
_BARS: _InchBox = (2.45, 3.19, 3.3, 1.38)
_BUTTONS: _InchBox = (0.22, 5.0, 1.75, 1.82)
_GRAPH: _InchBox = (3.72, 4.87, 3.0, 1.55)
_AROUND_GRAPH: _InchBox = (3.12, 4.72, 3.75, 2.12)
_STOP_BUTTON: _InchBox = (5.45, 7.0, 1.45, 0.28)
_ROW = 0.23

_BACKGROUND, _PAPER, _EDGE, _FAINT = "#f0f0f0", "#fafafa", "#b4b4b4", "#707070"
_HEADING, _BAR, _FIRED, _BUTTON = "#1f3f8f", "#9dbcf0", "#6fdc6f", "#e3e3e3"
_TICK = "#2fa51f"


def new_window(create: Callable[[], Figure]) -> Figure:
    """Make the window's figure, with no toolbar, which has nothing to act on there."""
    from matplotlib import rc_context

    with rc_context({"toolbar": "none"}):
        figure = create()
    figure.set_layout_engine("none")
    figure.set_facecolor(_BACKGROUND)
    return figure


class Panel:
    """Draws summaries on a figure. A click calls `press` with a plot's name or `STOP`.

    Attributes
    ----------
    buttons : dict
        The patch of each button that can be pressed now.
    """

    def __init__(self, figure: Figure, press: Callable[[str], Any]) -> None:
        self.figure, self._press = figure, press
        self.buttons: dict[str, Any] = {}
        self._fixed: Any = None
        # matplotlib holds a method weakly. The lambda makes the figure keep its panel.
        figure.canvas.mpl_connect("button_press_event", lambda event: self._click(event))

    def show(self, summary: Summary) -> None:
        """Draw a summary. Between two of one run, only the bars and the graph are painted again."""
        ends = [(gauge.label, gauge.start, gauge.limit) for gauge in summary.gauges]
        sets = [state for state, _ in summary.curves]
        fixed = summary.diagram, summary.algorithms, summary.plots, summary.status, ends, sets
        canvas = self.figure.canvas
        if fixed != self._fixed:
            self._fixed = fixed
            with toolbox_look():
                self._build(summary)
        elif canvas.supports_blit:
            for artist in self._update(summary):
                self.figure.draw_artist(artist)
            canvas.blit()
            return
        self._update(summary)
        self._repaint()

    def say(self, message: str) -> None:
        """Write in the footer."""
        self._status.set_text(textwrap.fill(message, 74, max_lines=3, placeholder="…"))
        self._status.set_fontsize(10 if len(message) <= 60 else 8)
        self._repaint()

    def _repaint(self) -> None:
        if self.figure.canvas.required_interactive_framework:
            self.figure.canvas.draw()

    def _click(self, event: Any) -> None:
        for name, patch in list(self.buttons.items()):
            if event.button == 1 and patch.contains(event)[0]:
                try:
                    self._press(name)
                except Exception as error:  # a window has no caller to raise to
                    self.say(f"{name}: {error}")

    def _build(self, summary: Summary) -> None:
        self.figure.clear()
        self.buttons = {}
        self._sheet = self._axes((0, 0, WIDTH, HEIGHT))
        self._sheet.set(xlim=(0, WIDTH), ylim=(HEIGHT, 0))
        self._sheet.set_axis_off()
        for title, (top, height) in _SECTIONS.items():
            self._box((0.1, top, WIDTH - 0.2, height), _PAPER, _EDGE)
            self._text(0.2, top + 0.16, title, color=_HEADING, fontweight="bold", fontsize=10)
        if summary.diagram:
            draw_layout(self._axes(_DIAGRAM), summary.diagram)
        for row, (role, title, function) in enumerate(summary.algorithms):
            y = _SECTIONS["Algorithms"][0] + 0.39 + 0.195 * row
            self._text(0.25, y, f"{role}:")
            chosen = self._text(1.45, y, title, fontweight="bold")
            if function:
                beside = {"xy": (1, 0), "xycoords": chosen, "xytext": (6, 0), "textcoords": "offset points"}
                self._sheet.annotate(
                    f"({function})", va="bottom", fontsize=9, color=_FAINT, **beside, **style.PLAIN
                )
        self._bars = [self._bar(row, gauge) for row, gauge in enumerate(summary.gauges)]
        self._plot_buttons(summary.plots)
        self._build_graph(summary)
        y = _STOP_BUTTON[1] + 0.14
        if summary.curves and not summary.running:
            self._sheet.plot(
                [0.18, 0.25, 0.39], [y, y + 0.07, y - 0.09], color=_TICK, linewidth=3, gid="tick"
            )
        self._status = self._text(0.48, y, summary.status, fontsize=10, fontweight="bold")
        self._button(STOP, "Stop Training", _STOP_BUTTON, summary.running)

    def _bar(self, row: int, gauge: Gauge) -> tuple[Any, ...]:
        left, top, width, _ = _BARS
        box = (left, top + _ROW * row, width, 0.19)
        y = box[1] + box[3] / 2
        self._text(0.25, y, f"{gauge.label}:")
        self._text(left - 0.08, y, gauge.start, ha="right")
        self._text(left + width + 0.08, y, gauge.limit)
        layers = self._box(box, "white"), self._box(box, _BAR), self._box(box, "none", _EDGE)
        return *layers, self._text(left + width / 2, y, "", ha="center")

    def _plot_buttons(self, plots: tuple[tuple[str, bool], ...]) -> None:
        left, top, width, height = _BUTTONS
        pitch = min(0.31, height / max(len(plots), 1))
        for row, (plot, enabled) in enumerate(plots):
            self._button(plot, TITLES[plot], (left, top + pitch * row, width, 0.84 * pitch), enabled)
            self._text(left + width + 0.07, top + pitch * (row + 0.42), f"({plot})", color=_FAINT, fontsize=8)

    def _button(self, name: str, caption: str, box: _InchBox, enabled: bool) -> None:
        left, top, width, height = box
        patch = self._box(box, _BUTTON if enabled else _BACKGROUND, _FAINT if enabled else _EDGE)
        self._text(
            left + width / 2, top + height / 2, caption, ha="center", color="black" if enabled else _EDGE
        )
        if enabled:
            self.buttons[name] = patch

    def _build_graph(self, summary: Summary) -> None:
        from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

        self._eraser = self._box(_AROUND_GRAPH, _PAPER)
        self._graph = graph = self._axes(_GRAPH)
        graph.set_visible(bool(summary.curves))
        graph.set_yscale("log")
        graph.yaxis.set(major_locator=LogLocator(numticks=6), minor_locator=NullLocator())
        # Plain text, since typesetting a power takes longer than the rest of a frame.
        graph.yaxis.set_major_formatter("{x:g}")
        graph.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        graph.tick_params(labelsize=8)
        self._lines = [
            graph.plot([], [], color=SETS[state][1], linewidth=1.5)[0] for state, _ in summary.curves
        ]
        [self._ring] = graph.plot(
            [], [], "o", color=style.BLACK, fillstyle="none", markersize=10, clip_on=False
        )
        left, _, width, _ = _GRAPH
        y = _AROUND_GRAPH[1] + _AROUND_GRAPH[3] - 0.09
        self._key = [
            self._text(left + x, y, SETS[state][0], color=SETS[state][1], fontsize=8, fontweight="bold")
            for x, (state, _) in zip((0, 0.45, 1.25), summary.curves, strict=False)
        ]
        if summary.curves:
            self._key.append(self._text(left + width, y, "by epoch", ha="right", fontsize=8))

    def _update(self, summary: Summary) -> list[Any]:
        """Move the bars and the curves, and return the artists that paint over their old selves."""
        for (_, fill, _, value), gauge in zip(self._bars, summary.gauges, strict=True):
            fill.set(width=_BARS[2] * gauge.share, facecolor=_FIRED if gauge.fired else _BAR)
            value.set_text(gauge.value)
        if summary.curves:
            graph, last = self._graph, summary.epochs[-1]
            graph.set(xlim=(0, last or 1), ylim=style.log_limits([values for _, values in summary.curves]))
            for line, (_, values) in zip(self._lines, summary.curves, strict=True):
                line.set(data=(summary.epochs, style.on_log_axis(graph, values)), marker="" if last else "o")
            if summary.best:
                epoch, value = summary.best
                low, high = graph.get_ylim()
                self._ring.set_data([epoch], [min(max(value, low), high)])
        return [*(artist for bar in self._bars for artist in bar), self._eraser, self._graph, *self._key]

    def _axes(self, box: _InchBox) -> Axes:
        left, top, width, height = box
        return self.figure.add_axes(
            (left / WIDTH, 1 - (top + height) / HEIGHT, width / WIDTH, height / HEIGHT), navigate=False
        )

    def _box(self, box: _InchBox, fill: str, edge: str = "none") -> Any:
        from matplotlib.patches import Rectangle

        patch = Rectangle(box[:2], box[2], box[3], facecolor=fill, edgecolor=edge, linewidth=0.72)
        return self._sheet.add_artist(patch)

    def _text(self, x: float, y: float, text: str, **font: Any) -> Any:
        usual = {"va": "center_baseline", "fontsize": 9, "color": "black", **style.PLAIN}
        return self._sheet.text(x, y, text, **usual | font)
