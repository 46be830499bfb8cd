"""Runs whose figures MATLAB printed. They follow from the seed and the rules alone."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nntool import (
    bodyfat_dataset,
    configure,
    feedforwardnet,
    fitnet,
    iris_dataset,
    patternnet,
    perform,
    rand,
    regression,
    rng,
    train,
)

X, T = bodyfat_dataset()


def printed(figure, decimals=4):
    return pytest.approx(figure, rel=0, abs=0.5 * 10**-decimals)


@pytest.fixture(autouse=True)
def default_stream():
    rng("default")


def test_starting_weights():
    net = configure(feedforwardnet(10), X, T)
    assert net.b[0][:3, 0] == printed([-1.671287, -1.299890, 0.928493], 6)
    assert net.IW[0, 0][:3, 0] == printed([0.528824, 0.509890, -0.601032], 6)
    assert net.b[1].item() == printed(0.706062, 6)
    assert net.LW[1, 0][0, :2] == printed([-0.137172, 0.821295], 6)


def test_ten_neurons():
    _, tr = train(feedforwardnet(10), X, T)
    assert (tr.num_epochs, tr.best_epoch, tr.stop) == (15, 9, "Validation stop.")
    assert tr.best_vperf == printed(26.6393)
    assert (tr.valInd[:6] + 1).tolist() == [20, 32, 37, 42, 44, 48]
    assert (tr.testInd[:6] + 1).tolist() == [12, 13, 17, 26, 27, 50]

    epochs = [0, 1, 5, 9, 14, 15]
    assert_allclose(tr.perf[epochs], [336.648, 174.920, 14.4045, 10.3011, 5.55323, 5.29767], rtol=1e-5)
    assert_allclose(tr.vperf[epochs], [364.804, 247.994, 27.8078, 26.6393, 31.9239, 36.4924], rtol=1e-5)
    assert_allclose(tr.tperf[epochs], [342.497, 136.833, 60.3761, 53.7680, 69.4445, 65.0925], rtol=1e-5)
    assert_allclose(tr.mu[epochs], [0.001, 0.001, 0.01, 0.001, 0.01, 0.001])
    assert tr.val_fail[epochs].tolist() == [0, 0, 0, 0, 5, 6]
    # Rounding grows with the epochs, and shows first in the gradient.
    assert_allclose(tr.gradient[epochs[:4]], [1719.16, 962.166, 166.244, 37.7600], rtol=1e-5)
    assert_allclose(tr.gradient[epochs[4:]], [34.2859, 62.2481], rtol=1e-3)


def test_twenty_neurons():
    net, tr = train(feedforwardnet(20), X, T)
    assert (tr.num_epochs, tr.best_epoch) == (9, 3)
    assert tr.val_fail.tolist() == [0, 0, 0, 0, 1, 2, 3, 4, 5, 6]
    assert [tr.best_perf, tr.best_vperf, tr.best_tperf] == printed([12.3078, 16.6857, 24.1796])
    assert tr.perf[-1] == printed(6.3064)

    y = net(X)
    assert y[0, 4] == printed(27.3740)
    r = [np.ravel(regression(T[:, i], y[:, i])[0])[0] for i in (tr.trainInd, tr.valInd, tr.testInd)]
    assert r[0::2] == printed([0.91107, 0.87068], 5)
    assert r[1] == printed(0.8456)


def test_regularization():
    net = feedforwardnet(10)
    net.performParam.regularization = 0.01
    net, tr = train(net, X, T)
    assert (tr.num_epochs, tr.best_epoch) == (11, 5)
    assert perform(net, T, net(X)) == printed(20.7769)


@pytest.mark.parametrize(
    ("draws", "trainer", "best_vperf", "best_epoch"),
    [(5061, "trainrp", 35.9924, 16), (3882, "trainlm", 18.1846, 9), (5454, "trainoss", 18.9488, 39)],
)
def test_a_users_saved_plots(draws, trainer, best_vperf, best_epoch):
    rand(1, draws)
    _, tr = train(fitnet(10, trainer), X, T)
    assert (tr.best_vperf, tr.best_epoch) == (printed(best_vperf), best_epoch)
    if trainer == "trainoss":
        assert (tr.gradient[-1], tr.num_epochs) == (printed(11.2225), 45)


@pytest.mark.parametrize(("regularization", "figure"), [(0, 0.0181), (0.1, 0.0267)])
def test_iris(regularization, figure):
    x, t = iris_dataset()
    net = patternnet(10)
    net.performParam.regularization = regularization
    net = train(net, x, t)
    assert perform(net, t, net(x)) == printed(figure)
