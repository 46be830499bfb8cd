"""Ctrl-C is seen in every stage of a large design or run, but for the inside of one NumPy call."""

import os
import signal

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import nntool as nn
from nntool.kernels.pool import one_thread

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers")]


def one_epoch(net, *data):
    net.trainParam.epochs = 1
    nn.train(net, *data)


CASES = {
    "newrb, many neurons": ((8, 1500), lambda x: nn.newrb(x, x[0] % 0.01, 0, 0.3)),
    "newrb, many inputs": ((1500, 1500), lambda x: nn.newrb(x, x[0], 0, 10, 2)),
    "newrb, many outputs": ((1000, 3000), lambda x: nn.newrb(x[:3], x, 0, 0.1, 1)),
    "a large map": ((200, 1000), lambda x: one_epoch(nn.selforgmap([60, 60], 100, 60), x)),
    "a map of many inputs": ((2000, 3000), lambda x: one_epoch(nn.selforgmap(), x)),
    "a long epoch": ((100, 50_000), lambda x: one_epoch(nn.newsom(nn.minmax(x), [30, 30]), x)),
    "LVQ": ((100, 50_000), lambda x: one_epoch(nn.lvqnet(900), x, nn.ind2vec(1 + (x[0] > 0.5)))),
}


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    nn.newrb([1, 2, 3], [1, 3, 2])
    one_epoch(nn.selforgmap(2), [1, 2, 3])


@pytest.mark.parametrize("name", CASES)
def test_a_signal_never_waits_half_a_second(name):
    """The wait is in user time on one core, which neither a busy machine nor slow paging lengthens."""
    shape, run = CASES[name]
    x, handled = np.random.default_rng(0).random(shape), [os.times().user]
    before = signal.signal(signal.SIGVTALRM, lambda *_: handled.append(os.times().user))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02, 0.02)
    try:
        with one_thread(), threadpool_limits(1):
            run(x)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert np.diff([*handled, os.times().user]).max() < 0.5


def test_a_long_shuffle_is_the_order_of_as_many_draws():
    nn.rng(3)
    assert np.array_equal(nn.randperm(1_200_001), np.random.RandomState(3).random_sample(1_200_001).argsort())
