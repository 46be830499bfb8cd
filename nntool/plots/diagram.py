"""The diagram of a network."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nntool.networks.model import Network, state_of
from nntool.networks.spec import Key, Spec
from nntool.plots.figures import Place, drawing
from nntool.plots.layout import DiagramLayout, DiagramLink, DiagramPart, arrange
from nntool.plots.symbols import draw_layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LARGEST = (18, 10)  # inches; a larger diagram is scaled down
_SMALLEST = (3, 1.5)
_SERIES_NAMES = {"Input": "x", "Output": "y"}


def view(net: Network, *, ax: Place = None) -> Figure:
    """Draw a network: its inputs, layers and outputs, their sizes, and every weight, delay and feedback loop.

    Parameters
    ----------
    net : Network
        Any network. Sizes that are not yet configured read 0.
    ax : Axes or SubFigure, optional
        Where to draw, in place of a new figure.

    Examples
    --------
    >>> from nntool import feedforwardnet, view
    >>> view(feedforwardnet(10)).get_label()
    'Feed-Forward Neural Network (view)'
    """
    layout = network_layout(net)
    left, right, bottom, top = layout.bounds
    width, height = max(right - left, _SMALLEST[0]), max(top - bottom, _SMALLEST[1])
    scale = min(1, _LARGEST[0] / width, _LARGEST[1] / height)
    size = width * scale, max(height * scale, _SMALLEST[1])
    with drawing(f"{net.name} (view)", ax, size) as (figure, [axes]):
        if ax is None:
            figure.set_layout_engine("none")
            axes.set_position((0, 0, 1, 1))
        draw_layout(axes, layout)
    return figure


def draw_network(axes: Axes, net: Network) -> None:
    """Do as ``view(net, ax=axes)`` does."""
    view(net, ax=axes)


def network_layout(net: Network) -> DiagramLayout:
    """Return the places of a network's parts and wires."""
    spec = state_of(net).spec
    dynamic = bool(spec.depth("IW") or spec.depth("LW"))

    def caption(name: str, ahead: int = 0) -> str:
        time = f"(t{ahead:+})" if ahead else "(t)"
        return _SERIES_NAMES.get(name, name) + time if dynamic or ahead else name

    inputs = [DiagramPart(caption(port.name), port.size) for port in spec.inputs]
    layers = [
        DiagramPart(
            layer.name,
            layer.size,
            _links(spec, i),
            layer.transfer_fcn,
            Key("b", i) in spec.weights,
            layer.net_input_fcn == "netprod",
        )
        for i, layer in enumerate(spec.layers)
    ]
    outputs = [
        DiagramPart(caption(port.name, port.feedback_delay), port.size, (DiagramLink(len(inputs) + i),))
        for i, port in spec.outputs.items()
    ]
    return arrange(inputs, layers, outputs)


def _links(spec: Spec, layer: int) -> tuple[DiagramLink, ...]:
    first = {"IW": 0, "LW": len(spec.inputs)}
    return tuple(
        DiagramLink(first[key.kind] + key.source, spec.weights[key].delays) for key in spec.links(layer)
    )
