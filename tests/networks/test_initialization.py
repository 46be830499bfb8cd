import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nntool as nn
from nntool.networks.bridge import prepare


@pytest.mark.parametrize("configure", [nn.configure, lambda *args: prepare(*args).net])
def test_matlabs_starting_weights_on_body_fat(configure):
    nn.rng("default")
    net = configure(nn.feedforwardnet(10), *nn.bodyfat_dataset())
    assert_allclose(net.b[0][:3, 0], [-1.671287, -1.299890, 0.928493], atol=1e-6)
    assert_allclose(net.IW[0, 0][:3, 0], [0.528824, 0.509890, -0.601032], atol=1e-6)
    assert_allclose(net.b[1], 0.706062, atol=1e-6)
    assert_allclose(net.LW[1, 0][0, :2], [-0.137172, 0.821295], atol=1e-6)


def test_matlabs_weight_order_and_number_of_draws():
    nn.rng("default")
    net = nn.configure(nn.feedforwardnet(3), [0, 1, 2], [1, 4, 9])
    expected = [-4.2, 0, -4.2, 4.2, 4.2, -4.2, -0.443004, 0.826752, 0.264718, -0.804919]
    assert_allclose(nn.getwb(net), expected, atol=1e-6)
    net = nn.setwb(net, nn.rand(10, 1))
    assert_allclose(net.b[0][:, 0], [0.5469, 0.9575, 0.9649], atol=1e-4)
    assert_allclose(net.IW[0, 0][:, 0], [0.1576, 0.9706, 0.9572], atol=1e-4)


@pytest.mark.parametrize(("transfer", "factor"), [("tansig", 1.4), ("logsig", 2.8)])
def test_nguyen_widrow_folds_in_the_ranges(transfer, factor):
    net = nn.newff([[0, 10], [3, 3], [-4, -2]], [6, 1], [transfer, "purelin"])
    weights, magnitude = net.IW[0, 0], factor * 6**0.5
    assert not weights[:, 1].any()
    assert_allclose(np.linalg.norm(weights * [5, 0, 1], axis=1), magnitude)
    at_centre = weights @ [5, 3, -3] + net.b[0][:, 0]
    assert_allclose(at_centre, magnitude * np.linspace(-1, 1, 6) * np.sign(weights[:, 0]), atol=1e-12)


def test_each_weight_has_its_own_function_under_initwb():
    net = nn.newff([[0, 10], [-4, -2]], [3, 1])
    net.inputWeights[0, 0].initFcn, net.biases[0].initFcn = "midpoint", "randsmall"
    with pytest.warns(UserWarning, match="no effect under initnw"):
        nn.init(net)
    net.layers[0].initFcn = net.layers[1].initFcn = "initwb"
    net.biases[1].initFcn = "initzero"
    new = nn.init(net)
    assert_array_equal(new.IW[0, 0], [[5, -3]] * 3)
    assert 0 < abs(new.b[0]).max() <= 0.001
    assert new.b[1] == 0
    assert_array_equal(new.LW[1, 0], net.LW[1, 0])


def test_revert_returns_to_the_last_initialisation(net):
    changed = nn.setwb(net, np.ones(net.numWeightElements))
    changed.biases[0].learn = False
    reverted = nn.revert(changed)
    assert_array_equal(reverted.b[0], net.b[0])
    assert_array_equal(reverted.LW[1, 0], net.LW[1, 0])


def test_init_is_legal_before_configuration(data):
    net = prepare(nn.init(nn.feedforwardnet([4, 3])), *data).net
    assert net.IW[0, 0].all() and net.LW[1, 0].all() and net.LW[2, 1].all() and net.b[0].all()


def test_training_keeps_weights_and_scaling(net, data):
    net.LW[1, 0] = np.zeros((2, 4))
    ready = prepare(net, data[0] * 10, data[1] * 10).net
    assert_array_equal(nn.getwb(ready), nn.getwb(net))
    assert_array_equal(ready.input.range, net.input.range)


def test_training_initialises_only_what_was_resized(net, data):
    net.layers[0].size = 5
    net.b[0] = [1, 2, 3, 4, 5]
    ready = prepare(net, *data).net
    assert ready.IW[0, 0].all() and ready.LW[1, 0].all()
    assert_array_equal(ready.b[0], net.b[0])
    assert_array_equal(ready.b[1], net.b[1])


def test_sizes_set_by_hand_are_scaled_only_while_there_are_no_weights(data):
    net = nn.feedforwardnet(4)
    net.inputs[0].size, net.layers[1].size = 3, 2
    assert_array_equal(prepare(net, *data).net.input.range, nn.minmax(data[0]))
    net = nn.init(net)
    assert_array_equal(prepare(net, *data).net(data[0]), net(data[0]))


def test_unconfigure_frees_the_sizes(net):
    with pytest.raises(ValueError, match="Expected inputs of 3 rows"):
        prepare(net, [1, 2, 3, 4], [1, 4, 9, 16])
    assert prepare(nn.unconfigure(net), [1, 2, 3, 4], [1, 4, 9, 16]).net.IW[0, 0].shape == (4, 1)


def test_one_side_can_be_configured_alone(data):
    net = nn.configure(nn.narxnet(), "inputs", data[0], 0)
    assert [port.size for port in net.inputs] == [3, 0]
    assert nn.configure(net, "outputs", data[1]).layers[1].size == 2


def draws(call):
    nn.rng(1)
    stream = nn.rand(1, 5000)[0]
    nn.rng(1)
    call()
    return stream.tolist().index(nn.rand())


SERIES = nn.con2seq(np.random.default_rng(0).random((2, 30)))
CHAIN, PAIRS, SQUARES = 3 * 4 + 4 * 5, 3 * 4 + 4 * 5 + 3 * 5, 9 + 16 + 25


@pytest.mark.parametrize(
    ("call", "count"),
    [
        (lambda: nn.feedforwardnet(7), 0),
        (lambda: nn.feedforwardnet([3, 4, 5]), CHAIN),
        (lambda: nn.patternnet(7), 21),
        (lambda: nn.patternnet([3, 4, 5]), 21 + 2 * CHAIN),
        (lambda: nn.layrecnet([1, 2], [3, 4, 5]), 2 * CHAIN + 2 * SQUARES),
        (lambda: nn.cascadeforwardnet([3, 4, 5]), CHAIN + PAIRS),
        (lambda: nn.init(nn.cascadeforwardnet([3, 4, 5])), CHAIN + 2 * PAIRS),
        (lambda: nn.newff([0, 1, 2], [1, 4, 9], [3, 4, 5]), 3 + CHAIN + 6),
        (lambda: nn.selforgmap([3, 3]), 0),
        (lambda: nn.preparets(nn.narnet([1, 2], 3), None, None, SERIES), 12 + 8),
        (lambda: nn.preparets(nn.narxnet([1], [1, 2], 3), SERIES, None, SERIES), 6 + (6 + 12 + 8)),
        (lambda: nn.preparets(nn.timedelaynet([1, 2], 3), SERIES, SERIES), 12 + (12 + 8)),
        (lambda: nn.preparets(nn.layrecnet(1, 3), SERIES, SERIES), 9 + 15 + (15 + 8)),
        (lambda: nn.preparets(nn.newfftd(SERIES, SERIES, [1, 2], 3), SERIES, SERIES), 12 + 8),
    ],
)
def test_an_unconfigured_network_draws_each_block_of_known_size(call, count):
    assert draws(call) == count


def test_training_draws_again_what_was_drawn_before_configuration(data):
    early = nn.init(nn.feedforwardnet([3, 3]))
    assert early.LW[1, 0].all()
    nn.rng(0)
    configured = nn.configure(early, *data)
    nn.rng(0)
    assert_array_equal(nn.getwb(prepare(early, *data).net), nn.getwb(configured))
    early.LW[1, 0][0] = 5
    assert_array_equal(prepare(early, *data).net.LW[1, 0], early.LW[1, 0])


@pytest.mark.parametrize("transfer", ["hardlim", "hardlims"])
def test_hard_limits_are_spread_over_minus_one_to_one(transfer):
    net = nn.newff([[-1, 1]] * 2, [4, 1], [transfer, "purelin"])
    assert_allclose(np.linalg.norm(net.IW[0, 0], axis=1), 0.7 * 4**0.5)


def test_an_input_with_no_range_counts_as_zero_to_one():
    ranged = nn.newff([[0, 1]] * 3, [4, 1])
    sized = ranged.copy()
    sized.inputs[0].size = 2
    sized.inputs[0].size = 3
    starts = []
    for net in ranged, sized:
        nn.rng(0)
        starts.append(nn.getwb(nn.init(net)))
    assert_array_equal(*starts)


def test_newpr_draws_its_output_layer_as_a_linear_one(data):
    nn.rng(0)
    pattern = nn.newpr(*data, 3)
    nn.rng(0)
    assert_array_equal(nn.getwb(pattern), nn.getwb(nn.newff(*data, 3)))
    assert pattern.layers[1].transferFcn == "tansig"
    assert nn.newpr(*data, 3, ["tansig", "logsig"]).layers[1].transferFcn == "logsig"


@pytest.mark.parametrize("between", ["nothing", "unconfigure", "edit", "save"])
def test_idle_processing_is_unlisted_until_data_needs_it(between, tmp_path):
    x, t = np.random.default_rng(0).random((2, 3, 20))
    net = nn.newff(x, t, 2)
    assert net.input.processFcns == net.output.processFcns == ["mapminmax"]
    assert_array_equal(net.input.processSettings[0].xmin[:, 0], x.min(axis=1))
    if between == "unconfigure":
        net = nn.unconfigure(net)
    elif between == "edit":
        net.input.processParams[0].ymin = 0
    elif between == "save":
        nn.save(tmp_path / "net", net=net)
        net = nn.load(tmp_path / "net")["net"]
    x[1], x[0, 0] = 7, np.nan
    net = nn.configure(net, x, t)
    assert net.input.processFcns == ["fixunknowns", "removeconstantrows", "mapminmax"]
    assert net.input.processSettings[2].ymin == (0 if between == "edit" else -1)
    assert net.IW[0, 0].shape == (2, 3) and np.isfinite(net(x)).all()


def test_a_list_of_processing_that_was_assigned_is_final():
    net = nn.configure(nn.feedforwardnet(2), [[0, 1], [2, 3]], [0, 1])
    net.input.processFcns = []
    assert nn.configure(net, [[0, 1], [2, 2]], [0, 1]).input.processFcns == []
