"""The drawing of a network diagram's boxes, symbols and wires."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nntool.functions.transfer import TRANSFERS
from nntool.plots import style
from nntool.plots.layout import DELAY, Box, DiagramLayout, Point, junctions

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType

_INK = (0.15, 0.15, 0.15)
_END_FILL = (0.55, 0.85, 0.45)
_LAYER_FILL = (0.86, 0.91, 0.98)
_WEIGHT_FILL = (0.62, 0.76, 0.95)
_CURVE = (0, 0.25, 0.75)
_ACROSS_NEURONS = ("softmax", "compet", "radbasn")  # these have no curve of their own
_LETTERS_PER_INCH = 18  # a longer name is cut


def draw_layout(axes: Axes, layout: DiagramLayout) -> None:
    """Draw a diagram as large as the axes allow, with its text as near the usual size as fits."""
    left, right, bottom, top = layout.bounds
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set_axis_off()
    pen = _Pen(axes, scale=min(1, *style.room(axes) / 72 / (right - left, top - bottom)))
    for wire in layout.wires:
        pen.arrow(wire.points)
    for x, y in junctions(layout.wires):
        pen.circle(x, y, 0.03, _INK)
    for box in layout.boxes:
        middle, part = box.left + box.width / 2, box.part
        fill, rounding, room = (_LAYER_FILL, 0.1, box.width) if part.transfer else (_END_FILL, 0.03, 0.85)
        pen.box(middle, box.y, box.width, box.height, fill, rounding)
        pen.text(
            middle,
            box.y + box.height / 2 + 0.14,
            style.shortened(part.name, int(room * _LETTERS_PER_INCH)),
            room,
            bold=True,
        )
        pen.text(middle, box.y - box.height / 2 - 0.15, str(part.size), room)
        if part.transfer:
            _draw_layer(pen, box)


def taps_text(delays: Sequence[int]) -> str:
    """Write delays in MATLAB's short form where there is one.

    >>> [taps_text(delays) for delays in ([1], [1, 2], [0, 2, 4], [1, 12], [1, 2, 3, 12, 24])]
    ['1', '1:2', '0:2:4', '1,12', '1,…,24']
    """
    steps = set(np.diff(delays))
    if steps == {1}:
        return f"{delays[0]}:{delays[-1]}"
    if len(steps) == 1 and len(delays) > 2:
        return f"{delays[0]}:{steps.pop()}:{delays[-1]}"
    return ",".join(map(str, delays)) if len(delays) <= 3 else f"{delays[0]},…,{delays[-1]}"


def _draw_layer(pen: _Pen, box: Box) -> None:
    part = box.part
    start = box.left + DELAY * part.delayed
    weight, total, icon = start + 0.33, start + 0.91, start + 1.48
    for row in range(part.rows):
        _, y = box.port(row)
        if row < len(part.links):
            pen.line([(box.left, y), (weight, y)])
            if (delays := part.links[row].delays) != (0,):
                pen.circle(box.left + 0.33, y, 0.2, "white")
                pen.text(box.left + 0.33, y, taps_text(delays), 0.36, size=0.9)
        pen.line([(weight, y), (weight + 0.28, y), (total, box.y)])
        pen.box(weight, y, 0.38, 0.32, _WEIGHT_FILL)
        pen.text(weight, y, "W" if row < len(part.links) else "b", 0.36, bold=True)
    pen.line([(total, box.y), (box.left + box.width, box.y)])
    pen.circle(total, box.y, 0.14, "white")
    pen.text(total, box.y, "\N{MULTIPLICATION SIGN}" if part.multiplies else "+", 0.26, bold=True)
    pen.box(icon, box.y, 0.5, 0.5, "white")
    _draw_transfer(pen, part.transfer, icon, box.y)
    pen.text(icon, box.y - 0.37, part.transfer, 0.72, size=0.8)


def _draw_transfer(pen: _Pen, name: str, x: float, y: float) -> None:
    function, half = TRANSFERS[name].function, 0.19
    if name in _ACROSS_NEURONS:
        heights = function([[-1.0], [0.2], [-0.6], [-1.4]]).ravel()
        for offset, height in zip(np.linspace(-0.135, 0.135, 4), heights / heights.max(), strict=True):
            top = y - half + 2 * half * max(height, 0.05)
            pen.line([(x + offset, y - half), (x + offset, top)], _CURVE, width=4, zorder=4)
        return
    n = np.linspace(-1, 1, 100)
    a = function(3 * n).ravel()
    a /= max(min(abs(a).max(), 3), 1)
    a[abs(a) > 1] = np.nan
    pen.line([(x - half, y), (x + half, y)], (0.7, 0.7, 0.7), width=0.6, zorder=4)
    pen.line(list(zip(x + half * n, y + half * a, strict=True)), _CURVE, width=1.6, zorder=4)


class _Pen:
    """Draws on axes whose units are inches times `scale`. Widths are shares of half a curve's."""

    def __init__(self, axes: Axes, scale: float) -> None:
        self.axes = axes
        self.scale = scale

    def line(
        self, points: Sequence[Point], color: ColorType = _INK, width: float = 1.1, zorder: int = 2
    ) -> None:
        x, y = np.transpose(points)
        self.axes.plot(
            x, y, "-", color=color, linewidth=self._width(width), zorder=zorder, solid_capstyle="butt"
        )

    def arrow(self, points: Sequence[Point]) -> None:
        from matplotlib.patches import Polygon

        x, y = points[-1]
        self.line([*points[:-1], (x - 0.05, y)])
        head = [(x, y), (x - 0.11, y + 0.045), (x - 0.11, y - 0.045)]
        self.axes.add_artist(Polygon(head, facecolor=_INK, linewidth=0, zorder=2))

    def box(
        self, x: float, y: float, width: float, height: float, fill: ColorType, rounding: float = 0.03
    ) -> None:
        from matplotlib.patches import FancyBboxPatch

        corner, shape = (x - width / 2, y - height / 2), f"round,pad=0,rounding_size={rounding}"
        zorder = 1 if fill == _LAYER_FILL else 3
        self.axes.add_artist(
            FancyBboxPatch(corner, width, height, shape, zorder=zorder, **self._filled(fill))
        )

    def circle(self, x: float, y: float, radius: float, fill: ColorType) -> None:
        from matplotlib.patches import Circle

        self.axes.add_artist(Circle((x, y), radius, zorder=3, **self._filled(fill)))

    def text(self, x: float, y: float, text: str, room: float, size: float = 1, bold: bool = False) -> None:
        look = {
            "color": _INK,
            "zorder": 5,
            "size": size * style.font_size(),
            "weight": "bold" if bold else "normal",
        }
        style.write(self.axes, [(x, y, text, look)], room, 0.25)

    def _width(self, share: float) -> float:
        return style.line_width(share / 2) * self.scale**0.5

    def _filled(self, fill: ColorType) -> dict[str, Any]:
        return {"facecolor": fill, "edgecolor": _INK, "linewidth": self._width(0.9)}
