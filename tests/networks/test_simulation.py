import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nntool as nn
from nntool.data.sequences import Cell
from nntool.networks.bridge import prepare
from tests.networks.reference import reference, static_reference

PROCESSES = ["mapminmax", "mapstd", "removeconstantrows", "processpca"]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**31), st.integers(0, 2))
def test_random_graphs_match_the_reference_whole_and_in_two_parts(seed, depth):
    random = np.random.default_rng(seed)
    inputs, layers, steps, samples = random.integers([1, 1, 7, 1], [3, 4, 9, 4])
    connect = random.random((layers, layers)) < 0.6
    net = nn.network(inputs, layers, random.random(layers) < 0.7, np.ones((layers, inputs)))
    net.layerConnect = connect if depth else np.tril(connect, -1)
    net.outputConnect = [*(random.random(layers - 1) < 0.5), 1]
    for layer in net.layers:
        layer.size, layer.transferFcn = 2, random.choice(["tansig", "logsig", "purelin", "radbas"])
    for weights in net.inputWeights, net.layerWeights:
        for i, j in np.ndindex(weights.shape):
            if weights[i, j]:
                lags = random.permutation(np.arange(int(j >= i and depth > 0), depth + 1))
                weights[i, j].delays = lags[: random.integers(1, 3)]
    ports = [*net.inputs, *filter(None, net.outputs)]
    signals = [random.normal(3, 2, (3, steps, samples)) for _ in ports]
    for port, signal in zip(ports, signals, strict=True):
        port.processFcns = random.permutation(PROCESSES)[: random.integers(4)]
        if random.random() < 0.5:
            signal[1] = 4
    x = Cell(signals[:inputs])
    net = nn.configure(net, x, Cell(signals[inputs:]))
    net = nn.setwb(net, random.normal(0, 0.3, net.numWeightElements))
    net.inputWeights[0, 0].learn = False
    first, xf, af = net(x[:, :1], nargout=3)
    rest = net(x[:, 1:], xf, af)
    for whole, a, b, expected in zip(
        net(x).signals, first.signals, rest.signals, reference(net, x.signals), strict=True
    ):
        assert_allclose(whole, expected, rtol=1e-9, atol=1e-9)
        assert_allclose(np.concatenate([a, b], axis=1), expected, rtol=1e-9, atol=1e-9)


def test_any_form_of_input_gives_the_same_outputs(net, data):
    x = np.round(data[0])
    expected = static_reference(net, x)
    for form in x.astype(np.int8), x.tolist(), np.asfortranarray(x), pd.DataFrame(x.T):
        assert_allclose(nn.sim(net, form), expected)
    assert_allclose(net(x[:, 0]), expected[:, :1])
    assert_allclose(nn.cell2mat(net(nn.con2seq(x))), expected)


def test_a_flat_list_is_a_row_for_one_input():
    assert nn.newff([0, 1], [3, 2])([0, 0.5, 1]).shape == (2, 3)


def test_a_large_offset_costs_no_digits():
    x = np.array([1e12 + np.arange(5.0)])
    net = nn.newff(x, [x[0], [7] * 5], [], IPF=["mapstd", "mapminmax"])
    net.IW[0, 0], net.b[0] = 1, 0
    assert_allclose(net(x) - [[1e12], [0]], [np.arange(5), [7] * 5], atol=1e-3)


def test_missing_inputs_give_nan_unless_fixunknowns_is_on(net, data):
    x, t = data
    x[1, 5] = np.nan
    assert_array_equal(np.isnan(net(x)).any(axis=0), np.arange(40) == 5)
    fixed = nn.newff(x, t, 4)
    assert fixed.input.processedSize == 4 and np.isfinite(fixed(x)).all()
    assert_allclose(fixed(x), static_reference(fixed, x))


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (np.ones((40, 3)), ValueError, "3 rows, got 40 x 3. Samples go in columns"),
        (np.ones((4, 5)), ValueError, "3 rows, got 4 x 5"),
        (np.ones((3, 0)), ValueError, "empty"),
        (np.ones((3, 2, 2)), ValueError, "3 x 2 x 2"),
        (None, ValueError, "got none"),
        ([1, np.inf, 2], ValueError, "infinit"),
        ("abc", TypeError, "text"),
    ],
)
def test_bad_inputs(net, x, error, message):
    with pytest.raises(error, match=message):
        net(x)


def test_a_step_that_needs_data_waits_for_it(net, data):
    with pytest.raises(ValueError, match="configure"):
        nn.feedforwardnet()(data[0])
    net.input.processFcns = ["mapstd"]
    with pytest.raises(ValueError, match="only data can fit"):
        net(data[0])
    ready = prepare(net, *data).net
    assert_allclose(ready.input.processSettings[0].xmean[:, 0], data[0].mean(axis=1))
    assert_array_equal(nn.getwb(ready), nn.getwb(net))


def reach(net):
    """Return the outputs of a saturated output layer."""
    ends = []
    for bias in -50, 50:
        net.b[1] = bias
        ends.append(net([1.0]).item())
    return ends


@pytest.mark.parametrize("transfer", ["logsig", "satlin", "tansig"])
def test_a_bounded_output_covers_the_targets_in_any_order_of_writes(transfer):
    x = t = [0, 1, 2, 3, 4]
    before, after = nn.feedforwardnet(2), nn.newff(x, t, 2)
    before.layers[1].transferFcn = after.layers[1].transferFcn = transfer
    for net in nn.newff(x, t, 2, ["tansig", transfer]), nn.configure(before, x, t), after:
        assert_allclose(reach(net), [0, 4], atol=1e-12)


def test_a_given_output_scaling_is_kept():
    net = nn.newff([0, 1, 2, 3, 4], [0, 1, 2, 3, 4], 2)
    net.output.processParams[0].ymin = -1
    net.layers[1].transferFcn = "logsig"
    assert_allclose(reach(net), [2, 4])


def test_perform_follows_the_networks_measure(net, data):
    x, t = data
    y, w = net(x), nn.getwb(net)
    net.performParam.regularization, net.performParam.normalization = 0.25, "percent"
    errors = (t - y) / np.ptp(t, axis=1, keepdims=True)
    assert nn.perform(net, t, y) == pytest.approx(0.75 * np.mean(errors**2) + 0.25 * np.mean(w**2))
