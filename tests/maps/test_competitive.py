"""Competitive layers, maps and LVQ."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nntool as nn
from nntool import (
    adapt,
    competlayer,
    con2seq,
    configure,
    ind2vec,
    lvqnet,
    newlvq,
    newsom,
    rng,
    selforgmap,
    train,
)
from nntool.data import pieces
from nntool.networks import prototypes
from tests.maps import reference

quick = settings(max_examples=8, derandomize=True, deadline=None, database=None)
RULES = ["learnk", "learnsom", "learnlv1", "learnlv2"]


def example(rule, neurons=7, inputs=3, samples=23):
    random = np.random.default_rng(neurons)
    x, t = random.random((inputs, samples)), None
    if rule == "learnk":
        net = nn.newc(x, neurons, 0.03, 0.02)
    elif rule == "learnsom":
        net = newsom(nn.minmax(x), [neurons, 2], "hextop", "linkdist", 0.1, 30, 0.02, 1)
    else:
        net, t = newlvq(x, neurons, [0.5, 0.5], 0.03, rule), ind2vec(random.integers(1, 3, samples), 2)
    net.IW[0, 0] = random.random(net.IW[0, 0].shape)
    return net, x, t


def check(trained, expected):
    assert_allclose(trained.IW[0, 0], expected[0], atol=1e-12)
    if trained.biasConnect[0, 0]:
        assert_allclose(trained.b[0], expected[1], rtol=1e-12)


@pytest.mark.parametrize("rule", RULES)
@quick
@given(neurons=st.integers(2, 70), inputs=st.integers(1, 9))
def test_training_follows_the_reference(rule, neurons, inputs):
    net, x, t = example(rule, neurons, inputs)
    net.trainParam.epochs = 3
    rng(1)
    trained = train(net, x, t)
    rng(1)
    order = np.concatenate([nn.randperm(23) for _ in range(3)])
    check(trained, reference.present(net, x, t, order[:, None]))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("width", [1, 4, 24])
def test_adapt_sums_each_steps_changes_however_the_work_is_cut(rule, width, monkeypatch):
    monkeypatch.setattr(pieces, "WORK_PER_PIECE", 900)
    net, x, t = example(rule, samples=24)
    xs, ts = (a if a is None else nn.cell(np.hsplit(a, 24 // width)) for a in (x, t))
    adapted, y, _ = adapt(net, xs, ts)
    expected = reference.present(net, x, t, np.arange(24).reshape(-1, width))
    check(adapted, expected)
    assert_array_equal(np.asarray(y), expected[2])


@quick
@given(st.integers(1, 7), st.integers(1, 7), st.sampled_from(["linkdist", "dist", "boxdist"]))
def test_the_batch_map_follows_the_reference(across, up, distance):
    x = np.random.default_rng(0).random((3, 41))
    net = configure(selforgmap([across, up], 4, 3, "gridtop", distance), x)
    net.IW[0, 0] = x.T[np.arange(across * up) % 41] + np.arange(across * up)[:, None] / 99
    for epochs in 1, 2, 5, 9:  # one update at a time, as the reference's rounding would break ties otherwise
        net.trainParam.epochs, seen = epochs, []
        rng(2)
        train(net, x, callback=lambda state, seen=seen: seen.append(state.net.IW[0, 0].copy()))
        following = nn.rand()
        rng(2)
        kept = [nn.rand(across * up, 41) < 0.9 for _ in range(epochs)][-1]
        assert nn.rand() == following
        change = reference.learnsomb(net, seen[-2], 0, x, kept, epochs - 1)
        assert_allclose(seen[-1], seen[-2] + change, atol=1e-12)


@pytest.fixture(scope="module")
def saved(shared):
    return nn.load(shared / "matlab" / "som_classdef_01.mat")


@pytest.mark.parametrize(("name", "data"), [("net_hex", "X"), ("net3", "X3")])
def test_a_map_starts_as_matlabs_does(saved, shared, name, data):
    matio = pytest.importorskip("matio")
    theirs = saved[name]
    net = configure(selforgmap(theirs.layers[0].dimensions), saved[data])
    assert_allclose(net.IW[0, 0], nn.revert(theirs).IW[0, 0], atol=1e-12)
    assert_array_equal(nn.init(net).IW[0, 0], net.IW[0, 0])
    for field in "name", "trainFcn", "trainParam", "plotFcns", "divideFcn":
        assert getattr(net, field) == getattr(theirs, field)
    assert net.inputWeights[0].learnParam == theirs.inputWeights[0].learnParam
    layer = (
        matio.load_from_mat(shared / "matlab" / "som_classdef_01.mat")[name]
        .properties["any"]["layers"]
        .item()
        .item()
    )
    assert_allclose(net.layers[0].positions, layer["positions"].item(), atol=1e-15)
    assert_array_equal(net.layers[0].distances, layer["distances"].item())


def test_a_competitive_layer_finds_matlabs_clusters(saved):
    theirs, net = saved["net"], configure(competlayer(6), saved["X"])
    assert_allclose(nn.getwb(net), nn.getwb(nn.revert(theirs)), rtol=1e-15)
    net.trainParam.epochs = 50
    rng(0)
    # MATLAB's order of presentation is not known, so the neurons are matched by nearness.
    net = train(net, saved["X"])
    matches = nn.dist(net.IW[0, 0], theirs.IW[0, 0].T).argmin(axis=0)
    assert_array_equal(net(saved["X"])[matches], theirs(saved["X"]))


def test_a_line_of_neurons_comes_to_be_ordered():
    x = np.linspace(0, 1, 200)
    for net in selforgmap(10), newsom([0, 1], 10):
        rng(0)
        net.trainParam.epochs = 120
        steps = np.diff(train(net, x).IW[0, 0][:, 0])
        assert (steps > 0.03).all() or (steps < -0.03).all()


def test_lvq_classifies_iris():
    x, t = nn.iris_dataset()
    rng(0)
    net = lvqnet(6)
    net.trainParam.epochs = 50
    net, tr = train(net, x, t)
    assert_array_equal(net.LW[1, 0], np.repeat(np.eye(3), 2, axis=1))
    assert tr.best_perf == pytest.approx(nn.mse(t - net(x)))
    assert nn.confusion(t, net(x))[0] < 0.1  # the nearest class mean errs on 0.073


@pytest.mark.parametrize("rule", ["learnlv1", "learnlv2"])
def test_lvq_finds_classes_far_from_the_midpoint(rule):
    classes = np.arange(120) % 4
    x = classes + np.random.default_rng(0).normal(0, 0.05, 120)
    net, t = newlvq([0, 200], 4, [0.25] * 4, 0.01, rule), ind2vec(classes + 1)
    net.trainParam.epochs = 20
    rng(0)
    assert_array_equal(train(net, x, t)(x), t)
    assert_array_equal(net.IW[0, 0], np.full((4, 1), 100))


def test_a_map_of_much_data_starts_along_the_same_axes(monkeypatch):
    random = np.random.default_rng(0)
    x = (
        np.linalg.qr(random.normal(size=(30, 30)))[0] * 0.7 ** np.arange(30) @ random.normal(size=(30, 500))
        + 9
    )
    x[3, 7] = np.nan
    monkeypatch.setattr(prototypes, "EXACT_AXES_WORK", 0)
    monkeypatch.setattr(pieces, "WORK_PER_PIECE", 50_000)
    w = configure(selforgmap([3, 2], topologyFcn="gridtop"), x).IW[0, 0]
    known = np.delete(x, 7, axis=1)
    variances, axes = np.linalg.eigh(np.cov(known, bias=True))
    assert_allclose(w.mean(axis=0), known.mean(axis=1), rtol=1e-12)
    for side, axis in (w[2] - w[0], -1), (w[3] - w[0], -2):
        assert_allclose(np.abs(side), 5 * np.abs(axes[:, axis]) * variances[axis] ** 0.5, atol=1e-9)


def test_a_batch_update_is_the_same_however_it_is_cut(monkeypatch):
    x, net, results = np.random.default_rng(0).random((3, 41)), selforgmap([4, 3], 4), []
    net.trainParam.epochs = 6
    net = configure(net, x)
    for work in 2**24, 1300:
        monkeypatch.setattr(pieces, "WORK_PER_PIECE", work)
        rng(0)
        results.append(train(net, x).IW[0, 0])
    assert_array_equal(*results)


@pytest.mark.parametrize(("name", "data", "draws"), [("net_hex", "X", 2497), ("net3", "X3", 89025)])
def test_a_map_ends_on_matlabs_weights(saved, name, data, draws):
    rng("default")
    nn.rand(1, draws)
    assert_allclose(train(nn.revert(saved[name]), saved[data]).IW[0, 0], saved[name].IW[0, 0], 0, 1e-12)


@pytest.mark.parametrize("step", [0, 12, 45])
@pytest.mark.parametrize("rule", [*RULES, "learnsomb"])
def test_a_rule_as_a_function_follows_the_reference(rule, step):
    net, x, t = example(rule.replace("somb", "som"))
    net.inputWeights[0].learnFcn = rule
    w, lp, state = net.IW[0, 0], net.inputWeights[0].learnParam, {"step": step}
    a, distances = reference.winners(w, net.b[0] if rule == "learnk" else 0, x)
    T, gA = (None, None) if t is None else net.LW[1, 0].T @ [t, t - net(x)]
    rng(0)
    change = getattr(nn, rule)(
        w, x, N=-distances, A=a, T=T, gA=gA, D=net.layers[0].distances, LP=lp, LS=state
    )
    rng(0)
    given = nn.rand(*a.shape) < 0.9 if rule == "learnsomb" else t
    expected = getattr(reference, rule)(net, w, net.b[0] if rule == "learnk" else 0, x, given, step)
    assert expected.any()
    assert_allclose(change, expected, atol=1e-14)


def test_the_functions_keep_their_state_and_check_their_shapes():
    net, x, _ = example("learnk")
    change = nn.learncon(net.b[0], A=net(x), LP=net.biases[0].learnParam)
    assert_allclose(net.b[0] + change, adapt(net, x)[0].b[0], rtol=1e-13)
    assert nn.learnsom(0, 1, A=1, D=0, LS={"step": 4}, nargout=2)[1].step == 5
    with pytest.raises(ValueError, match="W of 7 x 3, got 3 x 7"):
        nn.learnk(net.IW[0, 0].T, x, A=net(x))


def test_every_class_gets_a_prototype():
    assert_array_equal(newlvq([0, 1], 5, [0.01, 0.98, 0, 0.01]).LW[1, 0].sum(axis=1), [1, 3, 0, 1])
    assert_array_equal(newlvq([0, 1], 10, [0.1] * 10).LW[1, 0], np.eye(10))
    assert_array_equal(newlvq([0, 1], 6, [0.33] * 3).LW[1, 0].sum(axis=1), [2, 2, 2])


def test_newsom_tells_its_conventions_apart():
    x = [[0, 1, 2], [5, 3, 4]]
    assert newsom(nn.minmax(x)).inputWeights[0].learnFcn == "learnsom"
    assert newsom(x, [2, 2], "", "", 0.5).inputWeights[0].learnParam.order_lr == 0.5
    assert newsom(x, TND=0).inputWeights[0].learnParam.tune_nd == 0
    batch = newsom(x, [2, 2], "gridtop", "dist", 50, 2)
    assert (batch.trainFcn, dict(batch.inputWeights[0].learnParam)) == (
        "trainbu",
        {"init_neighborhood": 2, "steps": 50},
    )
    assert newsom(x).layers[0].size == 40
    with pytest.raises(TypeError, match="no argument 'STEP'"):
        newsom(x, STEP=3)


def test_scaling_missing_values_and_sequences():
    x = np.random.default_rng(0).random((2, 30)) * [[1], [1000]]
    net = selforgmap([3, 2])
    rng(0)
    expected = train(net, nn.mapminmax(x)[0]).IW[0, 0]
    net.inputs[0].processFcns = ["mapminmax"]
    for data in x, con2seq(x):
        rng(0)
        assert_allclose(train(net, data).IW[0, 0], expected, atol=1e-12)
    x[0, 3] = np.nan
    for net in selforgmap([3, 2]), competlayer(3):
        with pytest.warns(UserWarning, match="NaN inputs"):
            assert np.isfinite(nn.getwb(train(net, x))).all()


@pytest.mark.parametrize("suffix", ["", ".mat"])
@pytest.mark.parametrize("make", [lambda: selforgmap([2, 3]), lambda: competlayer(3), lambda: lvqnet(4)])
def test_a_saved_network_trains_on_as_the_original_does(make, suffix, tmp_path):
    x, t = nn.iris_dataset()
    net = make()
    net = configure(net, x, t if net.numLayers > 1 else None)
    net.trainParam.epochs = 3
    nn.save(tmp_path / f"net{suffix}", net=net)
    results = []
    for each in net, nn.load(tmp_path / f"net{suffix}")["net"]:
        rng(0)
        results.append(nn.getwb(train(each, x, t)))
    assert_array_equal(*results)


def test_delays_and_an_idle_input_reach_the_kernel_as_sim_reads_them():
    net, x = competlayer(3, 0.5, 0), np.random.default_rng(0).random((2, 9))
    net.numInputs, net.inputWeights[0, 0].delays = 2, [2, 0]
    xs = nn.catsignals(con2seq(x), con2seq(x[:1]))
    net = configure(net, xs)
    delayed = np.vstack([np.pad(x, ((0, 0), (2, 0)))[:, :9], x])
    check(adapt(net, xs)[0], reference.present(net, delayed, None, np.arange(9)[:, None]))


def test_an_unconfigured_map_keeps_its_size():
    net = nn.unconfigure(configure(selforgmap([2, 3]), np.eye(3)))
    assert train(net, [0, 1, 2]).IW[0, 0].shape == (6, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: train(lvqnet(3), [0, 1, 2], [1, 2, 3]), "ind2vec"),
        (lambda: train(newlvq([0, 1], 2, [0.5, 0.5]), [0, 1], [[1, 1], [1, 0]]), "single 1"),
        (lambda: train(lvqnet(2), [0, 1, 2], np.eye(3)), "each of the 3 classes"),
        (lambda: train(lvqnet(2), [0, 1], np.eye(2), None, None, [1, 2]), "error weights"),
        (lambda: train(selforgmap(), [0, np.inf]), "finite"),
        (lambda: train(nn.newc([0, 1], 2), np.eye(3)), "1 rows"),
        (lambda: newlvq([0, 1], 4, [3, 1]), "sum to 1"),
        (lambda: competlayer(0), "numClasses"),
        (lambda: competlayer(3, 1.5), "lr"),
        (lambda: selforgmap([2, 2], 100, 3, "hexatop"), "Did you mean 'hextop'"),
        (lambda: lvqnet(3, 0.1, "learnk"), "LVQ rule"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_map_rule_needs_a_map():
    net = competlayer(3)
    net.inputWeights[0, 0].learnFcn = "learnsom"
    with pytest.raises(ValueError, match="need a map"):
        train(net, [0, 1])


def test_a_map_refuses_inputs_whose_distances_would_overflow():
    with pytest.raises(ValueError, match=r"past 1e\+150"):
        train(selforgmap([2, 2]), [1, 2, 1e160])
