"""The toolbox's look, wherever the user's rcParams ask for no other."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from nntool.objective import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

Color = tuple[float, float, float]

BLUE: Color = (0, 0, 1)
GREEN: Color = (0, 0.8, 0)
BRIGHT_GREEN: Color = (0, 1, 0)
RED: Color = (1, 0, 0)
GREY: Color = (0.4, 0.4, 0.4)
ORANGE: Color = (1, 0.6, 0)
BLACK: Color = (0, 0, 0)

# Text that holds a user's words must not be read as TeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
MANY_POINTS = 5000  # more are drawn as an image, which keeps PDF and SVG files small

_SET_COLORS = {"train": BLUE, "val": GREEN, "test": RED, "all": GREY}
DASHES = ("-", "--", "-.", ":")
_LABEL_SIZE = 12
LETTER = 0.58  # the width of an average letter, in font sizes
_HELVETICAS = ("Arial", "Helvetica", "Liberation Sans", "Arimo", "Nimbus Sans", "TeX Gyre Heros", "FreeSans")
_LARGEST = 1e300  # matplotlib's ticks overflow past it
_LOG_DECADES = 100  # matplotlib's ticks overflow on a much longer axis


def setting(name: str) -> Any:
    """Return one of the rcParams, which inside `figures.drawing` include the toolbox's look."""
    from matplotlib import rcParams

    return cast("dict[str, Any]", rcParams)[name]


def untouched(*names: str) -> bool:
    """Tell whether these rcParams all have matplotlib's defaults."""
    from matplotlib import rcParamsDefault

    return all(setting(name) == cast("dict[str, Any]", rcParamsDefault)[name] for name in names)


def toolbox_settings() -> dict[str, object]:
    """Return the rcParams of the toolbox's look. A user who has changed one of a kind decides all of it."""
    from matplotlib.font_manager import get_font_names

    fonts = sorted(set(_HELVETICAS) & set(get_font_names()), key=_HELVETICAS.index)
    pad = 0.6 * setting("font.size")  # keeps the two labels at the origin apart
    kinds: list[tuple[dict[str, object], list[str]]] = [
        ({"font.family": [*fonts[:1], "sans-serif"]}, ["font.sans-serif"]),
        ({"axes.labelsize": _LABEL_SIZE, "legend.fontsize": 9}, ["font.size", "axes.titlesize"]),
        ({"axes.titleweight": "bold"}, []),
        ({"axes.labelweight": "bold"}, []),
        ({"lines.linewidth": 2}, []),
        ({"lines.markeredgewidth": setting("lines.markersize") / 8}, []),
        ({"xtick.direction": "in", "ytick.direction": "in"}, []),
        ({"xtick.major.pad": pad, "ytick.major.pad": 0.7 * pad}, ["xtick.direction", "ytick.direction"]),
        (
            {"xtick.top": True, "ytick.right": True},
            ["xtick.direction", "axes.spines.top", "axes.spines.right"],
        ),
        ({"legend.fancybox": False, "legend.edgecolor": "0.3", "legend.framealpha": 1}, []),
        ({"legend.labelspacing": 0.25, "legend.handletextpad": 0.4, "legend.columnspacing": 1}, []),
        ({"patch.linewidth": 0.75 * setting("axes.linewidth")}, []),
    ]
    return {name: kind[name] for kind, others in kinds if untouched(*kind, *others) for name in kind}


def line_width(share: float) -> float:
    """Return a share of the width of a curve."""
    return float(share * setting("lines.linewidth"))


def marker_size(share: float) -> float:
    """Return a share of the size of a marker."""
    return float(share * setting("lines.markersize"))


def font_size(name: str = "font.size") -> float:
    """Return a font size of the rcParams in points."""
    from matplotlib.font_manager import FontProperties

    return FontProperties(size=setting(name)).get_size_in_points()


def smallest(size: float) -> float:
    """Return how small text may become to fit, before it is wrapped or thinned out."""
    return min(size, max(0.75 * size, 6))


def room(axes: Axes) -> Array:
    """Return the axes' width and height in points, which a layout may yet change a little."""
    place = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
    return np.array(place.size) * 72 / axes.figure.dpi


def dress(axes: Axes) -> None:
    """Give axes, which may have been made under other settings, the present ticks and fonts."""
    axes.tick_params(labelfontfamily=setting("font.family"))
    for name, axis, far in ("x", axes.xaxis, "top"), ("y", axes.yaxis, "right"):
        axis.offsetText.set_fontfamily(setting("font.family"))
        axis.set_tick_params(labelsize=font_size(f"{name}tick.labelsize"))
        if axes.name != "3d":
            axis.set_tick_params(pad=setting(f"{name}tick.major.pad"))
            marks = {"direction": setting(f"{name}tick.direction"), far: setting(f"{name}tick.{far}")}
            axis.set_tick_params(which="both", **marks)


def open_frame(axes: Axes) -> None:
    """Take away the top and the right of the frame."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(which="both", top=False, right=False)


def set_colors(names: Sequence[str]) -> list[Color]:
    """Return the colours of data sets: by name if they are Training, Test and so on, else by position."""
    named = [color for name in names for key, color in _SET_COLORS.items() if name.lower().startswith(key)]
    if len(set(named)) == len(names):
        return named
    house = list(_SET_COLORS.values())
    return [house[i] if i < len(house) else curve_style(i)["color"] for i in range(len(names))]


def curve_style(position: int, first: Sequence[Color] = ()) -> dict[str, Any]:
    """Return the colour and dashes that tell one of many curves from the others."""
    from matplotlib import color_sequences

    colors = [*first, *(c for i, c in enumerate(color_sequences["tab10"]) if not first or i not in (0, 2, 3))]
    turn, color = divmod(position, len(colors))
    return {"color": colors[color], "linestyle": DASHES[turn % len(DASHES)]}


def label(axes: Axes, title: str = "", *names: str, plain: bool = False) -> None:
    """Write the title and a label for each axis. `plain` makes them smaller, and the labels not bold."""
    look = {"family": setting("font.family"), **PLAIN}
    title_size, size = font_size("axes.titlesize"), font_size("axes.labelsize")
    if plain and untouched("axes.titlesize"):
        title_size, size = 0.9 * title_size, font_size() if size == _LABEL_SIZE else size
    axes.set_title(title, size=title_size, **look)
    weight = "normal" if plain else setting("axes.labelweight")
    for axis, name in zip("xyz", names, strict=False):
        getattr(axes, f"set_{axis}label")(name, size=size, weight=weight, **look)


def shortened(text: str, letters: int) -> str:
    """Cut the middle out of a long text, since names often differ only at one end."""
    half = max(letters, 5) // 2
    return text if len(text) <= 2 * half + 1 else f"{text[:half]}…{text[-half:]}"


def name_ticks(
    axes: Axes, axis: Axis, ticks: Sequence[int], names: Sequence[str], rotation: float = 0
) -> None:
    """Write names along an axis, taken literally. They may take a third of the panel."""
    letters = int(0.4 * min(room(axes)) / (LETTER * font_size("xtick.labelsize")))
    look: dict[str, Any] = {"ha": "right", "rotation_mode": "anchor"} if 0 < rotation < 90 else {}
    names = [shortened(name, max(letters, 9)) for name in names]
    axis.set_ticks(ticks, names, rotation=rotation, **look, **PLAIN)


def write(
    axes: Axes, texts: Sequence[tuple[float, float, str, dict[str, Any]]], width: float, height: float
) -> None:
    """Centre each text, with its own look, on its x and y. All shrink alike to fit a box in data units."""
    from nntool.plots.fitting import TextFitter

    usual = {"ha": "center", "va": "center_baseline", "in_layout": False, **PLAIN}
    written = [axes.text(x, y, text, **usual | look) for x, y, text, look in texts]
    TextFitter.of(axes).boxes.append((written, width, height))


def grid_shape(count: int) -> tuple[int, int]:
    """Return the rows and columns of the squarest grid that holds `count` panels."""
    columns = math.ceil(math.sqrt(count))
    return math.ceil(count / columns), columns


def grid_size(count: int, width: float, height: float) -> tuple[float, float]:
    """Return the size of a figure of `count` panels, each of the given size."""
    rows, columns = grid_shape(count)
    return columns * width, rows * height


def log_axis(axes: Axes, series: Sequence[Array]) -> None:
    """Make the y axis logarithmic, ending just outside whole decades. Call it before drawing on the axes."""
    axes.set_ylim(log_limits(series))
    axes.set_yscale("log")
    axes.tick_params(axis="y", which="minor", labelleft=False)


def log_limits(series: Sequence[Array]) -> tuple[float, float]:
    """Return the ends of a logarithmic axis that shows these values."""
    values = np.concatenate(series)
    decades = np.log10(values[(values > 0) & np.isfinite(values)])
    low, high = (math.floor(decades.min()), math.ceil(decades.max())) if decades.size else (-1, 0)
    if np.any(values == 0):
        low -= 1  # zero is drawn on the lower edge, which must be clear of the other values
    low = min(max(low, -_LOG_DECADES), _LOG_DECADES - 1)
    high = min(max(high, low + 1), _LOG_DECADES)
    return 0.9 * 10.0**low, 1.1 * 10.0**high


def on_log_axis(axes: Axes, values: Array) -> Array:
    """Return values with zero moved to the lower edge of a logarithmic axis, where it can be seen."""
    return np.where(values == 0, axes.get_ylim()[0], values)


def whole_ticks(axis: Axis) -> None:
    """Put ticks on whole numbers only, for counts and epochs."""
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def span(*arrays: Array) -> tuple[float, float]:
    """Return the range of the known values, widened if it would be too short to draw."""
    low = min(float(np.fmin.reduce(array, axis=None, initial=np.inf)) for array in arrays)
    high = max(float(np.fmax.reduce(array, axis=None, initial=-np.inf)) for array in arrays)
    if low > high:
        return 0.0, 1.0
    if max(-low, high) > _LARGEST:
        raise ValueError(
            f"Expected values within ±{_LARGEST:g} to plot, got {low:g} to {high:g}. Scale them."
        )
    if high - low > max(1e-12 * abs(high), 1e-280):
        return low, high
    margin = max(0.1 * abs(high), 0.5)
    return low - margin, high + margin
