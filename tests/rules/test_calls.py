"""Call forms, bad input, missing values and interruption."""

import os
import signal
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nntool
from nntool import adapt, cell, con2seq, getwb, linearlayer, maxlinlr, newlin, newlind, newp, rng, train

X, T = np.random.default_rng(0).normal(size=(2, 2, 12))
NETS = {"layer": lambda: newlin(X, T), "graph": lambda: nntool.newff(X, T, 3)}


def test_the_manuals_perceptron_step_by_hand():
    w, p = np.array([[1, -0.8]]), [[1], [2]]
    e = 1 - nntool.hardlim(w @ p)
    dw = nntool.learnp(w, p, [], [], [], [], e, [], [], [], [])
    assert e == 1
    assert_array_equal(dw, [[1, 2]])
    assert_allclose(w + dw, [[2, 1.2]])
    assert_array_equal(nntool.learnp(P=[1, 2], E=1), dw)


@pytest.mark.parametrize("rule", ["learnp", "learnpn", "learnwh", "learnh", "learngd", "learngdm"])
def test_a_rules_function_gives_the_changes_that_adapt_makes(rule):
    net = nntool.setwb(newlin(X, T), np.arange(6) / 6)
    net.inputWeights[0, 0].learnFcn, net.biases[0].learn = getattr(nntool, rule), False
    net.adaptParam.passes = 3
    w, state = net.IW[0, 0].copy(), None
    for _ in range(3):
        a = w @ X + net.b[0]
        change, state = getattr(nntool, rule)(
            w, X, A=a, E=T - a, gW=2 * (T - a) @ X.T / T.size, LS=state, nargout=2
        )
        w += change
    assert_allclose(adapt(net, X, T, nargout=1).IW[0, 0], w)


def test_a_rule_answers_questions():
    assert nntool.learngdm("pnames") == ["lr", "mc"]
    assert nntool.learnwh("pdefaults").lr == 0.01
    assert nntool.learngd("needg") and not nntool.learnp("needg")


@pytest.mark.parametrize("kind", NETS)
def test_adapt_leaves_its_arguments_alone_and_skips_nan_inputs(kind):
    net, gapped = NETS[kind](), X.copy()
    before, gapped[1, [0, 5]] = getwb(net), np.nan
    kept = ~np.isnan(gapped[1])
    for form in np.asarray, con2seq:
        with pytest.warns(UserWarning, match="leave 2 of"):
            result, y, _ = adapt(net, form(gapped), form(T))
        expected, outputs, _ = adapt(net, form(X[:, kept]), form(T[:, kept]))
        assert_allclose(getwb(result), getwb(expected))
        assert_allclose(np.asarray(y)[:, kept], outputs)
        assert np.isnan(np.asarray(y)[:, ~kept]).all()
    assert_array_equal(getwb(net), before)


def test_padding_after_a_recurrent_sequence_teaches_nothing():
    net = nntool.configure(nntool.layrecnet(1, 2), con2seq(X), con2seq(T))
    for part in *net.biases, net.inputWeights[0, 0], net.layerWeights[0, 0], net.layerWeights[1, 0]:
        part.learnFcn = "learngd"
    padded = [con2seq(np.hstack([data, np.full((2, 3), np.nan)])) for data in (X, T)]
    assert_allclose(getwb(adapt(net, *padded)[0]), getwb(adapt(net, con2seq(X), con2seq(T))[0]))


def test_divergence_is_reported():
    with pytest.raises(OverflowError, match="maxlinlr"):
        adapt(linearlayer(0, 1), con2seq([100] * 200), con2seq([1] * 200))
    net, tr = train(linearlayer(0, 0.02), 100 * X, T)
    assert tr.stop.startswith("Training diverged") and np.isfinite(getwb(net)).all()


@pytest.mark.parametrize("samples", [200, 201, 5000])
@pytest.mark.parametrize("delays", [[0], [0, 1, 2]])
def test_the_default_rate_is_lowered_rather_than_diverge(samples, delays):
    x, noise = np.random.default_rng(2).normal(size=(2, samples))
    t = 3 * x + 1 + noise
    taps = np.column_stack([np.ones(samples), *(np.r_[np.zeros(d), x[: samples - d]] for d in delays)])
    with pytest.warns(UserWarning, match="the learning rate times") as caught:
        net, tr = train(linearlayer(delays), con2seq(x), con2seq(t))
    assert len(caught) == 1 and (np.diff(tr.perf) < 1e-12).all()
    assert_allclose(getwb(net), np.linalg.lstsq(taps, t)[0], atol=1e-4)


@pytest.mark.filterwarnings("error")
def test_a_stable_default_rate_is_kept_to_the_end():
    x = X * np.sqrt(190 / np.linalg.eigvalsh(X @ X.T)[-1])  # close to the limit of 200
    p = np.vstack([np.ones(12), x])
    net, w = newlin(x, T), np.zeros((2, 3))
    net.trainParam.epochs = 20
    for _ in range(20):
        w += 0.01 * (T - w @ p) @ p.T
    assert_allclose(getwb(train(net, x, T)), w.ravel("F"))
    net.trainParam.epochs, net.trainParam.min_grad = 2000, 0  # far into rounding, which must not lower it
    assert_allclose(getwb(train(net, x, T)), getwb(newlind(x, T)), atol=1e-7)


def test_maxlinlr_is_half_the_rate_at_which_training_diverges():
    assert maxlinlr([[3, 0], [0, 1]]) == pytest.approx(0.9999 / 9)
    rate = maxlinlr(con2seq(X), "bias")
    assert_allclose(getwb(train(newlin(X, T, 0, 1.9 * rate), X, T)), getwb(newlind(X, T)), atol=1e-5)
    assert train(newlin(X, T, 0, 2.1 * rate), X, T).tr.stop.endswith("tenfold. Lower your learnParam.lr.")


def test_newlind_designs_a_filter_from_initial_states():
    p = np.random.default_rng(1).normal(size=12)
    t = 2 * p[2:] - p[1:-1] + 0.5 * p[:-2] + 3
    net = newlind(con2seq(p[2:]), con2seq(t), con2seq(p[:2]))
    assert_allclose(getwb(net), [3, 2, -1, 0.5])
    assert_allclose(net(con2seq(p[2:]), con2seq(p[:2])), [t])


def test_newlind_copes_with_offsets_units_constant_rows_and_gaps():
    x = np.vstack([1e9 + np.arange(12), 1e-12 * X[0], np.ones(12)])
    t = np.vstack([np.arange(12) + X[0], X[0]])
    gapped = t.copy()
    gapped[0, 3] = gapped[1, 4] = np.nan
    assert_allclose(newlind(x, gapped)(x), t, atol=1e-5)


def test_the_older_constructors_take_ranges_or_data_and_a_size_or_targets():
    shapes = [
        net.IW[0, 0].shape
        for net in (newp([[0, 1]] * 3, 2), newp(X, T), newlin(con2seq(X), con2seq(T), [0, 2]), newlin(2, 0.5))
    ]
    assert shapes == [(2, 3), (2, 2), (2, 4), (1, 1)]
    assert_array_equal(newp(X, 1).inputs[0].range, nntool.minmax(X))
    assert newlin([0, 1], 1, [], 0.3).biases[0].learnParam.lr == 0.3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: newp(X, 1.5), "number of neurons"),
        (lambda: newp(X, T.T), "Samples go in columns"),
        (lambda: linearlayer(0, -1), "lr"),
        (lambda: linearlayer(-1), "delays"),
        (lambda: maxlinlr([0, 0]), "other than 0"),
        (lambda: maxlinlr(X, "bais"), "bias"),
        (lambda: newlind([1, np.nan], [np.nan, 1]), "not NaN"),
        (lambda: adapt(newp(X, 1), X), "needs targets"),
        (lambda: adapt(newlin(X, T), X.T, T), "transpose"),
        (lambda: adapt(newlin(1, 1), np.inf, 1), "infinity"),
        (lambda: adapt(newlin(1, 1, [0, 1]), 1, 1, cell([np.inf])), "infinity"),
        (lambda: adapt(nntool.network(1, 1, 1, 1, 0, 1), 1, 1), "adaptFcn"),
        (lambda: nntool.trainc(nntool.network(1, 1, 1, 1, 0, 1), 1, 1), "learnFcn"),
        (lambda: nntool.learnp(P=X), "needs E"),
        (lambda: nntool.learnp(P=X, E=T.T), "same samples"),
        (lambda: nntool.learngdm(gW=X, LS={"dw": 1}), "one LS for each"),
        (lambda: nntool.nngenc([[0, 1]], 2, 2, -1), "deviation"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_initialisation_functions_draw_as_init_does():
    net = NETS["graph"]()
    results = []
    for start in nntool.init, nntool.initlay, lambda net: nntool.initnw(nntool.initnw(net, 0), 1):
        rng(5)
        results.append(getwb(start(net)))
    assert_array_equal(results, results[:1] * 3)
    net.layerWeights[1, 0].initFcn = "initzero"
    zeroed = nntool.initwb(net, 1)
    assert not zeroed.LW[1, 0].any()
    assert_array_equal(zeroed.IW[0, 0], net.IW[0, 0])
    with pytest.raises(IndexError, match="count from 0"):
        nntool.initnw(net, 2)


def test_nngenc_interleaves_clusters_within_the_bounds():
    rng(1)
    points = nntool.nngenc([[0, 1], [10, 20]], 3, 400, 0.05).reshape(2, 400, 3)
    rng(1)
    assert_allclose(points.mean(axis=1), [[0], [10]] + [[1], [10]] * nntool.rand(2, 3), atol=0.01)
    assert_allclose(points.std(axis=1), 0.05, rtol=0.15)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
@pytest.mark.parametrize("make", [lambda x: newlin(x, x, range(200), 0), lambda x: nntool.newff(x, x, 2000)])
def test_ctrl_c_is_seen_in_the_middle_of_a_long_pass(make):
    x = np.random.default_rng(0).normal(size=(30, 300_000))
    net, steps = make(x), con2seq(x)
    adapt(net, steps[:, :2], steps[:, :2])
    former = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        began = os.times().user  # which a busy machine does not lengthen
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
        with pytest.raises(KeyboardInterrupt):
            adapt(net, steps, steps)
        assert os.times().user - began < 1
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, former)
