"""Every trainer on every kind of network."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nntool
from nntool import configure, getwb, gmultiply, perform, preparets, rng, setwb, train
from nntool.optim.table import OPTIMISERS

X, T = nntool.simplenarx_dataset()
KINDS = {
    "static": lambda: (nntool.feedforwardnet(4), None),
    "cascade": lambda: (nntool.cascadeforwardnet([3, 2]), None),
    "time delay": lambda: (nntool.timedelaynet([1, 2], 4), (X, T)),
    "open NARX": lambda: (nntool.narxnet([1, 2], [1, 2], 4), (X, None, T)),
    "closed NARX": lambda: (nntool.narxnet([1, 2], [1, 2], 4, "closed"), (X, None, T)),
    "Elman": lambda: (nntool.elmannet(1, 4), (X, T)),
}


def problem(kind):
    """Return a configured network, then inputs, targets and both states."""
    rng(2)
    net, series = KINDS[kind]()
    if series is None:
        x = np.asarray(X)
        return configure(net, x, np.sin(3 * x)), x, np.sin(3 * x), None, None
    xs, _, _, ts = preparets(net, *series)
    rng(2)  # the same start, whatever has been drawn on the way
    net = configure(net, xs, ts)
    xs, xi, ai, ts = preparets(net, *series)
    return net, xs, ts, xi, ai


def slopes(net, x, t, xi, ai):
    def value(w):
        moved = setwb(net, w)
        return perform(moved, t, moved(x, xi, ai))

    w = getwb(net)
    return np.array([(value(w + h) - value(w - h)) / 2e-6 for h in 1e-6 * np.eye(w.size)])


def first_gradient(net, *data):
    net = net.copy()
    net.trainFcn, net.divideFcn = "traingd", ""
    net.trainParam.epochs = 1
    weights = []
    train(net, *data, callback=lambda state: weights.append(state.weights))
    return (weights[0] - weights[1]) / net.trainParam.lr


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("trainer", OPTIMISERS)
def test_training_lowers_the_error_and_the_record_describes_the_result(trainer, kind):
    net, x, t, xi, ai = problem(kind)
    net.trainFcn = trainer
    net.trainParam.epochs = net.trainParam.max_fail = 60
    before = getwb(net)

    trained, tr = train(net, x, t, xi, ai)

    assert_array_equal(getwb(net), before)
    assert tr.best_perf < 0.8 * tr.perf[0]
    assert {len(tr[state]) for state in [*tr.states, "fevals", "gevals"]} == {tr.num_epochs + 1}
    y = trained(x, xi, ai)
    measured = [perform(trained, gmultiply(t, mask), y) for mask in (tr.trainMask, tr.valMask, tr.testMask)]
    assert_allclose(measured, [tr.best_perf, tr.best_vperf, tr.best_tperf], rtol=1e-8, atol=1e-20)


@pytest.mark.parametrize("kind", KINDS)
def test_the_gradient_is_that_of_perform(kind):
    net, *data = problem(kind)
    assert_allclose(first_gradient(net, *data), slopes(net, *data), atol=1e-7)


def test_staticderiv_treats_the_delayed_state_as_an_input():
    net, x, t, xi, ai = problem("Elman")
    net.derivFcn = "staticderiv"
    scaled = nntool.mapminmax(np.asarray(x))[0]
    half_span = np.ptp(np.asarray(t)) / 2
    errors = (np.asarray(net(x, xi, ai)) - np.asarray(t))[0]
    state, bias_gradient = np.zeros((4, 1)), np.zeros((4, 1))
    for p, error in zip(scaled[0], errors, strict=True):
        state = np.tanh(net.IW[0, 0] * p + net.LW[0, 0] @ state + net.b[0])
        bias_gradient += 2 * error * half_span * net.LW[1, 0].T * (1 - state**2) / errors.size
    assert_allclose(first_gradient(net, x, t, xi, ai)[:4], bias_gradient[:, 0], rtol=1e-8)
    assert not np.allclose(slopes(net, x, t, xi, ai)[:4], bias_gradient[:, 0], rtol=1e-2)


def test_a_closed_loop_can_be_trained_further():
    net, *data = problem("open NARX")
    net.trainParam.epochs = 3
    closed = nntool.closeloop(train(net, *data))
    closed.divideFcn = ""
    xs, xi, ai, ts = preparets(closed, X, None, T)
    _, tr = train(closed, xs, ts, xi, ai)
    assert tr.perf[0] == pytest.approx(perform(closed, ts, closed(xs, xi, ai)))
    assert tr.best_perf < tr.perf[0] / 2


def test_a_closed_nar_trains_with_no_input():
    rng(2)
    series = nntool.simplenar_dataset()[:, :20]
    net = nntool.narnet([1, 2], 4)
    xs, xi, ai, ts = preparets(net, None, None, series)
    closed = nntool.closeloop(configure(net, xs, ts))
    closed.divideFcn = ""
    closed.trainParam.epochs = 20
    xs, xi, ai, ts = preparets(closed, None, None, series)
    closed, tr = train(closed, xs, ts, xi, ai)
    assert perform(closed, ts, closed(xs, xi, ai)) == pytest.approx(tr.best_perf)
    assert tr.best_perf < tr.perf[0] / 2
