from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import nntool as nn
from nntool.functions.transfer import TRANSFERS
from nntool.plots.diagram import draw_network, network_layout
from nntool.plots.layout import DiagramLink, DiagramPart, arrange, junctions
from tests.plots.looks import assert_draws_whole


def words(figure):
    return [text.get_text() for text in figure.axes[0].texts if text.get_text() not in ("W", "b", "+")]


def connections(net):
    return {(wire.source, wire.destination) for wire in network_layout(net).wires}


def test_view_shows_names_sizes_and_transfer_functions():
    net = nn.feedforwardnet(10)
    expected = "Input {} Hidden 10 tansig Output {} purelin Output {}"
    assert " ".join(words(nn.view(net))) == expected.format(0, 0, 0)
    assert " ".join(words(nn.view(nn.configure(net, *nn.bodyfat_dataset())))) == expected.format(13, 1, 1)


def test_view_shows_delays_and_feedback():
    net = nn.narxnet([0, 1, 2], [1, 12])
    assert [word for word in words(nn.view(net)) if "(t" in word] == ["x(t)", "y(t)", "y(t)"]
    assert {"0:2", "1,12"} <= set(words(nn.view(net)))
    assert connections(net) == {(0, 2), (1, 2), (2, 3), (3, 4)}
    assert connections(nn.closeloop(net)) == {(0, 1), (2, 1), (1, 2), (2, 3)}
    assert "y(t+1)" in words(nn.view(nn.removedelay(nn.narxnet())))


def test_a_cascade_branches_where_wires_part():
    net = nn.cascadeforwardnet(3)
    assert connections(net) == {(0, 1), (0, 2), (1, 2), (2, 3)}
    assert len(junctions(network_layout(net).wires)) == 1
    assert not junctions(network_layout(nn.feedforwardnet(3)).wires)


def test_a_layer_without_a_bias_has_no_bias_box():
    figure = nn.view(nn.network(1, 2, [0, 1], [[1], [0]], [[0, 0], [1, 0]], [0, 1]))
    assert [text.get_text() for text in figure.axes[0].texts if text.get_text() in "Wb"] == ["W", "W", "b"]


def test_every_transfer_function_has_an_icon_in_a_deep_network():
    net = nn.feedforwardnet([2] * len(TRANSFERS))
    for i, name in enumerate(TRANSFERS):
        net.layers[i].transferFcn = name
    figure = nn.view(net)
    assert set(TRANSFERS) <= set(words(figure)) and figure.get_figwidth() <= 18
    assert_draws_whole(figure)


def test_empty_and_unconnected_networks_are_drawn():
    assert words(nn.view(nn.network())) == []
    assert words(nn.view(nn.network(1, 1))) == ["Input", "0", "Layer", "0", "purelin"]


@pytest.mark.parametrize("size", [(3, 3), (12, 1)])
def test_text_is_scaled_to_given_axes_and_does_not_collide(size):
    net = nn.narxnet(range(1, 101), [1, 2, 3, 12, 24])
    net.layers[0].name = net.inputs[0].name = "a name that is far too long for its place " * 2
    axes = Figure(size).add_subplot()
    draw_network(axes, net)
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) > 15 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@st.composite
def graphs(draw):
    inputs, count = draw(st.integers(0, 4)), draw(st.integers(1, 4))
    links = st.builds(DiagramLink, st.integers(0, inputs + count - 1), st.sampled_from([(0,), (1, 2)]))
    layer_links = st.lists(links, unique_by=lambda link: link.source).map(tuple)
    layers = [DiagramPart("Layer", 1, draw(layer_links), "tansig", draw(st.booleans())) for _ in range(count)]
    outputs = [
        DiagramPart("Output", 1, (DiagramLink(inputs + i),)) for i in range(count) if draw(st.booleans())
    ]
    return [DiagramPart("Input", 1)] * inputs, layers, outputs


def extent(points):
    return np.min(points, axis=0), np.max(points, axis=0)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(graphs())
def test_wires_avoid_boxes_and_never_run_along_another_sources(graph):
    boxes, wires, _ = arrange(*graph)
    assert len(wires) == sum(len(part.links) for parts in graph for part in parts)
    segments = [(wire.source, *extent(pair)) for wire in wires for pair in pairwise(wire.points)]
    if not segments:
        return
    source, low, high = map(np.array, zip(*segments, strict=True))
    assert np.all((high - low).min(axis=1) == 0)
    for box in boxes:
        corner = np.array([box.left, box.y - box.height / 2])
        inside = (high > corner + 1e-9) & (low < np.add(corner, (box.width, box.height)) - 1e-9)
        assert not inside.all(axis=1).any()
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    along = (shared.min(axis=2) > -0.05) & (shared.max(axis=2) > 0.01)
    assert not (along & (source[:, None] != source)).any()


@pytest.fixture
def small_net():
    net = nn.configure(nn.feedforwardnet(2), [0, 1, 2], [0, 1, 4])
    return nn.setwb(net, [4, -1, 0, 2, -4, 1, 3])


def squares(figure):
    """Each weight's side and colour, block by block."""
    blocks = figure.axes[0].collections
    sides = [np.ptp(path.vertices[:, 0]) for block in blocks for path in block.get_paths()]
    return np.array(sides) / max(sides), np.concatenate([block.get_facecolor() for block in blocks])


def test_plotwb_shows_size_as_area_and_sign_as_colour(small_net):
    values = np.array([4, -1, -4, 0, 2, 1, 3])
    for figure in nn.plotwb(small_net), nn.plotwb(small_net.IW, small_net.LW, small_net.b):
        sides, colors = squares(figure)
        np.testing.assert_allclose(sides**2, abs(values) / 4)
        assert (colors[:, 1] > colors[:, 0]).tolist() == (values > 0).tolist()
        assert_draws_whole(figure)


def test_plotwb_options_choose_blocks_and_the_root(small_net):
    sides, _ = squares(nn.plotwb(small_net, "toLayers", [1], root=1))
    np.testing.assert_allclose(sides, [1, 0.25, 0.75])
    [axes] = nn.plotwb(small_net, fromInputs=[]).axes
    assert [text.get_text() for text in axes.get_xticklabels()] == ["Bias", "Layer 0"]
