"""Threads, child processes and long lives change no result and leave nothing behind."""

import gc
import multiprocessing
import os
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import nntool as nn
from nntool.kernels import pool
from tests.robust.common import PATIENCE, apart, finish, start
from tests.robust.workload import CASES, data, digest, digests

FORK = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
LINUX = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(scope="module")
def alone():
    with pool.one_thread():
        return digests()


def test_threads_that_train_at_once_get_what_each_gets_alone(alone):
    names = list(CASES) * 2
    with ThreadPoolExecutor(5) as workers:
        assert list(workers.map(digest, names)) == [alone[name] for name in names]


def test_threads_may_share_one_network():
    x, t = data(3, 200)
    net = nn.configure(nn.feedforwardnet(4), x, t)
    net.divideFcn, net.trainParam.epochs = "", 2

    def use(count):
        return net(x[:, :count]).tobytes(), nn.getwb(nn.train(net, x[:, :count], t[:, :count])).tobytes()

    interval, counts = sys.getswitchinterval(), range(1, 200)
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as workers:
            assert list(workers.map(use, counts)) == list(map(use, counts))
    finally:
        sys.setswitchinterval(interval)


def digests_and_helpers():
    return digests(), len(pool._pool.bells)


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_the_thread_count_changes_no_bit(threads, alone):
    assert apart(digests_and_helpers, NUMBA_NUM_THREADS=threads).result == [alone, threads - 1]


def in_children(method):
    digests()
    if method in ("loky", "threading"):
        from joblib import Parallel, delayed

        return Parallel(2, method, timeout=PATIENCE)(delayed(digest)(name) for name in CASES)
    with multiprocessing.get_context(method).Pool(2) as workers:
        return workers.map_async(digest, CASES).get(PATIENCE)


@pytest.mark.slow
@pytest.mark.parametrize("method", [pytest.param("fork", marks=FORK), "spawn", "loky", "threading"])
def test_children_and_joblib_train_after_the_parent_has(method, alone):
    assert apart(in_children, method, NUMBA_NUM_THREADS=3).result == list(alone.values())


def forks_in_mid_run(count):
    """Fork while another thread loads kernels, draws numbers and has the pool."""
    done, results = threading.Event(), set()

    def keep_training():
        while not done.is_set():
            results.add(digest("trainlm"))

    busy = threading.Thread(target=keep_training)
    busy.start()
    try:
        for _ in range(count):
            with multiprocessing.get_context("fork").Pool(1) as workers:
                results.add(workers.apply_async(digest, ["trainlm"]).get(PATIENCE / 2))
    finally:
        done.set()
        busy.join()
    return list(results)


@FORK
@pytest.mark.slow
def test_a_fork_in_the_middle_of_a_run(alone):
    assert apart(forks_in_mid_run, 12, NUMBA_NUM_THREADS=3).result == [alone["trainlm"]]


def draws_in_forks(seed):
    nn.rng(seed)
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as workers:
        return [workers.apply(nn.rand) for _ in range(3)]


@FORK
@pytest.mark.slow
@pytest.mark.parametrize(("seed", "different"), [("shuffle", 3), (7, 1)])
def test_forked_children_draw_differently_unless_the_parent_was_seeded(seed, different):
    assert len(set(apart(draws_in_forks, seed).result)) == different


def train_after_the_main_thread():
    def late():
        threading.main_thread().join()
        print(f'"{digest("trainscg")}"')

    threading.Thread(target=late).start()


@pytest.mark.slow
def test_a_thread_may_outlive_the_main_one(alone):
    assert apart(train_after_the_main_thread, NUMBA_NUM_THREADS=3).result == alone["trainscg"]


def footprint():
    gc.collect()
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return np.array([resident, len(gc.get_objects()), len(os.listdir("/proc/self/fd"))])


def growth(runs):
    """Return the bytes, objects and open files that so many trainings add, once the caches are full."""
    warnings.simplefilter("ignore")
    random, trainers = np.random.default_rng(0), ["trainlm", "trainscg", "traincgb", "trainbr", "trainrp"]

    def train(count):
        for run in range(count):
            rows, size, samples = random.integers([1, 1, 8], [7, 7, 60])
            x, t = data(rows, samples)
            if run % 10:
                net = nn.feedforwardnet([size, random.integers(1, 9)], trainers[run % 5])
            else:
                net, x, t = nn.layrecnet([1], size), nn.con2seq(x), nn.con2seq(t)
            net.trainParam.epochs = 2
            nn.train(net, x, t)(x)

    train(runs // 4)
    before = footprint()
    train(runs)
    return (footprint() - before).tolist()


@LINUX
@pytest.mark.slow
def test_ten_thousand_trainings_do_not_grow_the_process():
    size, objects, files = apart(growth, 10_000).result
    assert size < 4_000_000  # 400 bytes a run
    assert objects < 3000  # the bounded caches hold other plans now
    assert files == 0


def train_once():
    nn.train(nn.feedforwardnet(2), *data(1, 20))


@pytest.mark.slow
def test_numba_without_its_compiler_is_explained():
    assert "Unset NUMBA_DISABLE_JIT" in finish(start(train_once, NUMBA_DISABLE_JIT=1), 1).stderr
