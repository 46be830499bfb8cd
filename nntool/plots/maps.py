"""Self-organizing maps, drawn as a tile for each neuron."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nntool.data.arrays import Indices, column_blocks
from nntool.functions.weighting import dist
from nntool.networks.model import Network, state_of
from nntool.networks.spec import Key
from nntool.networks.topology import NEIGHBOUR_DISTANCE, positions_of
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import PlotData, as_samples
from nntool.plots.figures import Place, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.typing import ColorType

NEURON: style.Color = (0.4, 0.4, 0.6)
MOST_PLANES = 100
_EDGE: style.Color = (0.8, 0.8, 0.8)
_HEAT = [(0, 0, 0), (1, 0, 0), (1, 1, 0)]
_MOST_COUNTS = 900  # on more tiles than this, the numbers could not be read


def _polygon(sides: int, turn: float) -> Array:
    """Return the corners of a regular tile whose sides are 0.5 from its centre."""
    angles = 2 * np.pi * (np.arange(sides) + turn) / sides
    return np.column_stack([np.cos(angles), np.sin(angles)]) * 0.5 / np.cos(np.pi / sides)


_OUTLINES = {"hextop": _polygon(6, 0.5), "gridtop": _polygon(4, 0.5), "tritop": _polygon(3, 0.25)}
_DISC = 0.5 * _polygon(16, 0)  # random positions can lie close together


class _TiledMap(NamedTuple):
    centres: Array  # neurons x 2
    outlines: Array  # neurons x corners x 2, about the centres
    pairs: Indices  # of direct neighbours

    def tiles(self, axes: Axes, scale: float | Array = 1.0, **look: Any) -> PolyCollection:
        return _patches(axes, self.centres[:, None] + self.outlines * np.reshape(scale, (-1, 1, 1)), **look)

    def frame(self, axes: Axes, title: str) -> Axes:
        (left, bottom), (right, top) = self.centres.min(axis=0), self.centres.max(axis=0)
        room = np.abs(self.outlines).max() + 0.25
        axes.set(xlim=(left - room, right + room), ylim=(bottom - room, top + room), aspect="equal")
        style.label(axes, title)
        return axes


def plotsomtop(net: Network, *, ax: Place = None) -> Figure:
    """Draw a map's neurons where its topology puts them.

    Parameters
    ----------
    net : Network
        Its first layer is a map of one or two dimensions.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import plotsomtop, selforgmap
    >>> figure = plotsomtop(selforgmap([5, 4]))
    """
    grid = _map_of(net)
    with drawing("SOM Topology (plotsomtop)", ax) as (figure, [axes]):
        grid.tiles(grid.frame(axes, "SOM Topology"), facecolor=NEURON)
    return figure


def plotsomnc(net: Network, *, ax: Place = None) -> Figure:
    """Draw a map's neurons, with a red line between direct neighbours.

    Parameters
    ----------
    net : Network
        Its first layer is a map of one or two dimensions.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import plotsomnc, selforgmap
    >>> figure = plotsomnc(selforgmap([5, 4]))
    """
    grid = _map_of(net)
    with drawing("SOM Neighbor Connections (plotsomnc)", ax) as (figure, [axes]):
        _connections(grid.frame(axes, "SOM Neighbor Connections"), grid)
    return figure


def plotsomnd(net: Network, *, ax: Place = None) -> Figure:
    """Shade the space between neighbours by how far apart their weights are: yellow is near and black far.

    Parameters
    ----------
    net : Network
        Its first layer is a configured map of one or two dimensions.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import iris_dataset, plotsomnd, selforgmap, train
    >>> figure = plotsomnd(train(selforgmap([5, 4]), iris_dataset()[0]))
    """
    from matplotlib.colors import LinearSegmentedColormap

    grid, weights = _map_of(net), prototypes_of(net)
    first, second = grid.pairs.T
    start, end = grid.centres[first], grid.centres[second]
    side = np.hypot(*(grid.outlines[0, 0] - grid.outlines[0, 1]))
    middle, across = (start + end) / 2, (end - start)[:, ::-1] * [-1, 1] * max(side, 0.4) / 2
    with drawing("SOM Neighbor Distances (plotsomnd)", ax) as (figure, [axes]):
        kites = _patches(
            grid.frame(axes, "SOM Neighbor Weight Distances"),
            np.stack([start, middle + across, end, middle - across], axis=1),
            array=np.linalg.norm(weights[first] - weights[second], axis=1),
            cmap=LinearSegmentedColormap.from_list("nearness", _HEAT[::-1]),
            edgecolor="none",
        )
        _connections(axes, grid)
        axes.figure.colorbar(kites, ax=axes, shrink=0.7).ax.tick_params(
            labelfontfamily=style.setting("font.family")
        )
    return figure


def plotsomplanes(net: Network, *, ax: Place = None) -> Figure:
    """Draw the map once for each input, shaded by its weights: black is lowest, and yellow highest.

    Parameters
    ----------
    net : Network
        Its first layer is a configured map of one or two dimensions, with at most 100 inputs.
    ax : SubFigure, or Axes for each panel, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import iris_dataset, plotsomplanes, selforgmap, train
    >>> len(plotsomplanes(train(selforgmap([5, 4]), iris_dataset()[0])).axes)
    4
    """
    from matplotlib.colors import LinearSegmentedColormap

    grid, planes = _map_of(net), prototypes_of(net).T
    if len(planes) > MOST_PLANES:
        raise ValueError(
            f"plotsomplanes draws at most {MOST_PLANES} inputs, got {len(planes)}. Try plotsomnd."
        )
    width = 3.2 if len(planes) < 10 else 2.0
    size = style.grid_size(len(planes), width, 0.85 * width)
    colors = LinearSegmentedColormap.from_list("weights", _HEAT)
    with drawing("SOM Input Planes (plotsomplanes)", ax, size, len(planes)) as (figure, panels):
        cramped = style.room(panels[0])[0] < 9 * style.font_size()
        for number, (axes, plane) in enumerate(zip(panels, planes, strict=True), 1):
            grid.frame(axes, f"Input {number}" if cramped else f"Weights from Input {number}")
            grid.tiles(axes, array=plane.copy(), cmap=colors)
            if cramped:
                axes.set_axis_off()
    return figure


def plotsomhits(net: Network, x: PlotData, *, ax: Place = None) -> Figure:
    """Show how many samples each neuron wins, as a number and as the area of an inner tile.

    Parameters
    ----------
    net : Network
        Its first layer is a configured map of one or two dimensions.
    x : matrix or sequence
        The inputs. Samples that hold NaN count nowhere.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import iris_dataset, plotsomhits, selforgmap, train
    >>> x, _ = iris_dataset()
    >>> figure = plotsomhits(train(selforgmap([5, 4]), x), x)
    """
    grid, samples = _map_of(net), as_samples(x, "inputs")
    if list(state_of(net).spec.outputs) != [0]:
        raise ValueError(
            "Expected a network whose only output is its map. Set net.outputConnect to that layer."
        )
    blocks = column_blocks(samples, 256) or [slice(0)]
    hits = sum((net(samples[:, block]) > 0.5).sum(axis=1) for block in blocks)
    shares = np.sqrt(hits / max(np.max(hits), 1))
    with drawing("SOM Sample Hits (plotsomhits)", ax) as (figure, [axes]):
        grid.tiles(grid.frame(axes, "Hits"), facecolor="white", edgecolor=style.GREY)
        grid.tiles(axes, shares, facecolor=(0.65, 0.65, 0.85), edgecolor="none")
        tile = min(style.room(axes) / (np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())))  # in points
        if len(shares) <= _MOST_COUNTS and tile >= 3.5 * max(len(str(np.max(hits))), 2):
            counts = zip(grid.centres, np.ravel(hits), strict=True)
            style.write(
                axes, [(x, y, str(count), {"color": "black"}) for (x, y), count in counts], 0.85, 0.75
            )
    return figure


def prototypes_of(net: Network) -> Array:
    """Return the first layer's weights from the first input."""
    state = state_of(net)
    block = state.spec.layout.blocks.get(Key("IW", 0, 0))
    if block is None or 0 in block.shape:
        raise ValueError("Expected a network with weights in IW[0, 0]. Train it, or call configure(net, x).")
    return block.view(state.weights)


def neighbours(distances: Array, reach: float = 1.0) -> Indices:
    """Return the pairs of neurons that are at most so far apart, each pair once."""
    return np.argwhere(np.triu(distances <= reach * NEIGHBOUR_DISTANCE, 1))


def join(axes: Axes, ends: Array, color: style.Color) -> None:
    """Draw lines, given as lines x 2 ends x coordinates, as one artist."""
    gaps = np.full((len(ends), 1, ends.shape[2]), np.nan)
    axes.plot(
        *np.concatenate([ends, gaps], axis=1).reshape(-1, ends.shape[2]).T,
        color=color,
        linewidth=style.line_width(0.5),
    )


def _map_of(net: Network) -> _TiledMap:
    layers = state_of(net).spec.layers
    if not (layers and layers[0].topology_fcn and layers[0].size):
        raise ValueError("Expected a network whose first layer has a topologyFcn, as selforgmap makes.")
    layer = layers[0]
    if len(layer.dimensions) > 2:
        raise ValueError(f"Expected a map of 1 or 2 dimensions, got {len(layer.dimensions)}. Try plotsompos.")
    positions = positions_of(layer)
    centres = np.pad(positions, ((0, 2 - len(positions)), (0, 0))).T
    topology = "gridtop" if layer.topology_fcn == "tritop" and len(positions) == 1 else layer.topology_fcn
    outlines = np.tile(_OUTLINES.get(topology, _DISC), (layer.size, 1, 1))
    if topology == "tritop":  # the triangles point up and down in turn
        outlines[centres[:, 1] % 1.5 == 0] *= -1
    return _TiledMap(centres, outlines, neighbours(dist(positions)))


def _patches(axes: Axes, corners: Array, edgecolor: ColorType = _EDGE, **look: Any) -> PolyCollection:
    from matplotlib.collections import PolyCollection

    width = style.line_width(0.4 if len(corners) <= _MOST_COUNTS else 0.05)
    axes.add_collection(
        patches := PolyCollection(list(corners), edgecolor=edgecolor, linewidth=width, **look), False
    )
    return patches


def _connections(axes: Axes, grid: _TiledMap) -> None:
    join(axes, grid.centres[grid.pairs], style.RED)
    grid.tiles(axes, 0.35, facecolor=NEURON, zorder=3)
