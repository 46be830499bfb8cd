"""The Hinton diagram of weights and biases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nntool.data.arrays import as_matrix, as_number, as_wholes, check_positions
from nntool.networks.model import Network
from nntool.networks.properties.grids import Grid
from nntool.objective import Array
from nntool.plots import style
from nntool.plots.arguments import split_options
from nntool.plots.figures import Place, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_WEIGHTS = 250_000
Blocks = dict[tuple[int, str], Array]  # by layer and by the name of the source


def plotwb(
    *weights: Network | Grid | ArrayLike,
    toLayers: ArrayLike | None = None,
    fromInputs: ArrayLike | None = None,
    fromLayers: ArrayLike | None = None,
    root: float = 2,
    ax: Place = None,
) -> Figure:
    """Plot every weight and bias as a square: green if positive, red if negative, its area showing its size.

    Parameters
    ----------
    *weights : Network, or three cell arrays
        ``net``, or ``IW, LW, b`` as a network or `separatewb` gives them. At most 250,000 values are drawn.
    toLayers, fromInputs, fromLayers : lists of int, optional
        The positions, from 0, of the layers and inputs to show. By default all.
    root : float
        A square's side is proportional to ``abs(w) ** (1 / root)``.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import configure, feedforwardnet, plotwb
    >>> net = configure(feedforwardnet(3), [0, 1, 2], [0, 1, 4])
    >>> [text.get_text() for text in plotwb(net).axes[0].get_xticklabels()]
    ['Bias', 'Input 0', 'Layer 0']
    """
    weights, toLayers, fromInputs, fromLayers, root = split_options(
        weights, toLayers=toLayers, fromInputs=fromInputs, fromLayers=fromLayers, root=root
    )
    if not 0 < (root := as_number(root, "root")) < np.inf:
        raise ValueError(f"Expected a positive number for root, got {root:g}.")
    input_weights, layer_weights, biases = _grids(weights)
    layers, inputs = input_weights.shape
    sources = [("Bias", biases, 0)]
    sources += [(f"Input {j}", input_weights, j) for j in _chosen(fromInputs, inputs, "fromInputs")]
    sources += [(f"Layer {j}", layer_weights, j) for j in _chosen(fromLayers, layers, "fromLayers")]
    blocks = {
        (i, name): block
        for name, grid, j in sources
        for i in _chosen(toLayers, layers, "toLayers")
        if (block := as_matrix(grid[i, j], "weights")).size
    }
    if (count := sum(block.size for block in blocks.values())) > MOST_WEIGHTS:
        raise ValueError(
            f"Expected at most {MOST_WEIGHTS} weights, got {count}. "
            "Choose some with toLayers, fromInputs and fromLayers."
        )

    with drawing("Weights and Biases (plotwb)", ax) as (figure, [axes]):
        _draw(axes, blocks, root)
        style.label(axes, "Weights and Biases", "From", "To")
    return figure


def _grids(arguments: Sequence[Any]) -> Sequence[Grid]:
    if len(arguments) == 1 and isinstance(net := arguments[0], Network):
        return net.IW, net.LW, net.b
    if len(arguments) == 3 and all(isinstance(grid, Grid) for grid in arguments):
        layers = arguments[0].shape[0]
        if [grid.shape for grid in arguments[1:]] == [(layers, layers), (layers, 1)]:
            return arguments
    kinds = ", ".join(type(item).__name__ for item in arguments) or "nothing"
    raise TypeError(f"Expected plotwb(net) or plotwb(net.IW, net.LW, net.b), in that order, got {kinds}.")


def _chosen(positions: ArrayLike | None, count: int, option: str) -> list[int]:
    chosen = np.arange(count) if positions is None else as_wholes(positions, option)
    check_positions(chosen, count, f"choices of {option}")
    return chosen.tolist()


def _draw(axes: Axes, blocks: Blocks, root: float) -> None:
    from matplotlib.collections import PolyCollection
    from matplotlib.patches import Rectangle

    heights = dict(sorted({layer: len(block) for (layer, _), block in blocks.items()}.items()))
    widths: dict[str, int] = {}
    for (_, source), block in blocks.items():
        widths[source] = max(widths.get(source, 0), block.shape[1])
    extent = max(sum(widths.values()), sum(heights.values()), 1)
    tops, bottom = _starts(heights, extent / 16)
    lefts, right = _starts(widths, extent / 16)

    largest = max((abs(block).max() for block in blocks.values()), default=0) or 1
    corners = 0.45 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    for (layer, source), block in blocks.items():
        origin, values = (lefts[source], tops[layer]), block.ravel()
        axes.add_patch(Rectangle(origin, *block.shape[::-1], facecolor=(0.92, 0.92, 0.92), zorder=0))
        centres = np.indices(block.shape)[::-1].reshape(2, -1).T + origin + 0.5
        squares = centres[:, None] + corners * (abs(values[:, None, None]) / largest) ** (1 / root)
        colors = np.where(values[:, None] > 0, style.GREEN, style.RED)
        many = values.size > style.MANY_POINTS
        axes.add_collection(PolyCollection(list(squares), facecolors=colors, linewidths=0, rasterized=many))
    axes.margins(0)
    axes.update_datalim([(0, 0), (right, bottom)])
    axes.set_aspect("equal", adjustable="datalim")
    axes.invert_yaxis()
    axes.set_xticks([lefts[name] + width / 2 for name, width in widths.items()], list(widths), rotation=90)
    axes.set_yticks([tops[i] + height / 2 for i, height in heights.items()], [f"Layer {i}" for i in heights])
    axes.tick_params(length=0)


def _starts(lengths: dict[Any, int], gap: float) -> tuple[dict[Any, float], float]:
    """Return where each band starts when a gap lies around each, and where the last gap ends."""
    starts, position = {}, gap
    for key, length in lengths.items():
        starts[key], position = position, position + length + gap
    return starts, position
