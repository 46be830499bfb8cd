"""Where a plot is drawn: on the user's axes, or in a window of its own, for which old windows make way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nntool.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, FigureBase

Place: TypeAlias = "Axes | FigureBase | Sequence[Axes] | NDArray[np.object_] | None"

MOST_OPEN = 16  # pyplot starts to warn at 20
USUAL_SIZE = (6.4, 4.8)

_window_names: set[str] = set()


@contextmanager
def drawing(
    window_name: str,
    ax: Place,
    size: tuple[float, float] = USUAL_SIZE,
    count: int = 1,
    *,
    heights: Sequence[float] = (),
    solid: bool = False,
) -> Iterator[tuple[Figure, list[Axes]]]:
    """Give a plot its figure and panels, to draw on in the toolbox's look. Their text is fitted afterwards.

    Parameters
    ----------
    ax : Axes, a list of them, SubFigure, Figure or None
        What the user gave. With None the plot gets a window, of `size` unless the rcParams have another.
    count, heights
        The number of panels in a grid, or else the relative heights of a stack that shares its x axis.
    solid : bool
        Whether the first panel has three dimensions.
    """
    from matplotlib.figure import FigureBase

    from nntool.plots.fitting import TextFitter

    count = len(heights) or count
    if ax is None:
        ax = new_figure(window_name, size if style.untouched("figure.figsize") else None)
    with toolbox_look():
        if isinstance(ax, FigureBase):
            shape = (count, 1) if heights else style.grid_shape(count)
            widths = [1.5 if solid else 1] + [1] * (shape[1] - 1)  # a solid's labels lie within its panel
            grid = ax.add_gridspec(*shape, height_ratios=heights or None, width_ratios=widths)
            panels = [
                ax.add_subplot(grid[i], projection="3d" if solid and not i else None) for i in range(count)
            ]
        else:
            panels = _given_axes(ax, count, solid)
        for axes in panels:
            style.dress(axes)
            vars(axes)["_plot"] = window_name
        for axes in panels[:-1] if heights else ():
            if not axes.get_shared_x_axes().get_siblings(axes)[1:]:
                axes.sharex(panels[-1])
            axes.tick_params(labelbottom=False)
            axes.xaxis.offsetText.set_visible(False)
        yield figure_of(panels[0]), panels
        if heights:
            panels[0].figure.align_ylabels(panels)
        for axes in panels:
            TextFitter.of(axes).fit()


def toolbox_look() -> AbstractContextManager[None]:
    """Return a context in which new artists have the toolbox's look."""
    from matplotlib import rc_context

    settings: Any = style.toolbox_settings()
    return rc_context(settings)


def figure_of(axes: Axes) -> Figure:
    """Return the whole figure, also of axes in a subfigure."""
    return axes.figure.figure


def new_figure(window_name: str, size: tuple[float, float] | None) -> Figure:
    """Return an empty pyplot figure. Check the arguments first, so that an error leaves no window behind.

    A blank current figure is used as it is, which makes MATLAB's ``figure, plotperform(tr)`` one window.
    """
    from matplotlib import pyplot

    if pyplot.get_fignums() and _is_blank(pyplot.gcf()):
        figure = pyplot.gcf()
        if size and list(figure.get_size_inches()) == list(pyplot.rcParams["figure.figsize"]):
            figure.set_size_inches(*size)
    else:
        _make_room()
        figure = pyplot.figure(figsize=size)
    _window_names.add(window_name)
    figure.set_label(window_name)
    em = style.font_size() / 72
    figure.set_layout_engine("constrained", w_pad=0.7 * em, h_pad=0.35 * em)
    if figure.canvas.manager:
        figure.canvas.manager.set_window_title(window_name)
    if _is_inline():
        vars(figure)["_repr_mimebundle_"] = partial(_close_when_displayed, figure)
    return figure


def panels_to_extend(window_name: str, handle: Figure | None, ax: Place) -> list[Axes]:
    """Return a plot's panels: in `ax` or `handle`, or else in its current or latest open figure."""
    from matplotlib import pyplot
    from matplotlib.figure import FigureBase

    def within(place: object) -> list[Axes]:
        found: Any = place.axes if isinstance(place, FigureBase) else np.ravel(np.array(place, object))
        return [axes for axes in found if getattr(axes, "_plot", None) == window_name]

    if ax is not None:
        return within(ax)
    if handle is not None:
        if not within(handle):
            raise TypeError(f"Expected a figure of {window_name} as the handle, got {type(handle).__name__}.")
        return within(handle)
    windows = zip(pyplot.get_fignums(), pyplot.get_figlabels(), strict=True)
    numbers = [number for number, name in windows if name == window_name]
    if numbers and not within(pyplot.gcf()):
        pyplot.figure(max(numbers))
    return within(pyplot.gcf()) if pyplot.get_fignums() else []


def _given_axes(ax: object, count: int, solid: bool) -> list[Axes]:
    from matplotlib.axes import Axes

    panels = list(np.ravel(np.array(ax, object)))
    if not all(isinstance(axes, Axes) for axes in panels):
        raise TypeError(f"Expected ax as matplotlib axes or a subfigure, got {type(ax).__name__}.")
    if len(panels) != count:
        raise ValueError(
            f"Expected {count} axes in ax, one for each panel, got {len(panels)}. "
            "Or pass a subfigure, such as figure.subfigures(1, 2)[0]."
        )
    if [axes.name == "3d" for axes in panels] != [solid] + [False] * (count - 1):
        wanted = 'axes made with projection="3d"' + " first" * (count > 1) if solid else "flat axes"
        raise ValueError(f"Expected {wanted} in ax for this plot. Or pass a subfigure.")
    return panels


def _is_blank(figure: Figure) -> bool:
    return figure.get_children() == [figure.patch]


def _is_inline() -> bool:
    from matplotlib import pyplot

    return pyplot.get_backend().endswith("inline")


def _make_room() -> None:
    """Close the oldest window of the commonest plot. Its figure stays whole for whoever holds it."""
    from matplotlib import pyplot

    windows = zip(pyplot.get_fignums(), pyplot.get_figlabels(), strict=True)
    ours = {number: name for number, name in windows if name in _window_names}
    # A notebook has yet to show its open figures, and closes them itself when the cell ends.
    if len(ours) >= MOST_OPEN and not _is_inline():
        [(commonest, _)] = Counter(ours.values()).most_common(1)
        pyplot.close(next(number for number, name in ours.items() if name == commonest))


def _close_when_displayed(figure: Figure, **_: object) -> dict[str, object]:
    """A notebook shows a cell's result and then each open figure, so a result must not stay open."""
    from matplotlib import pyplot

    pyplot.close(figure)
    return {}
