"""Ctrl-C and errors, in this process: what `lasttrained` keeps."""

import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nntool as nn
from nntool import getwb, lasttrained, resume, train
from nntool.training import last_run, log, loop, task
from tests.resume.runs import CASES, T, X, bits, case, crash_at, stop_at

PATIENCE = 30  # seconds


@pytest.mark.parametrize("name", CASES)
def test_ctrl_c_keeps_what_a_stop_at_that_epoch_returns(name):
    stopped = train(*case(name), callback=stop_at(3))
    with pytest.raises(KeyboardInterrupt) as interruption:
        train(*case(name), callback=crash_at(3, KeyboardInterrupt))
    assert str(interruption.value).endswith("after epoch 3. The best network so far is at lasttrained().")
    assert bits(lasttrained()) == bits(stopped)


def interrupting(count, files):
    """Return a trace function that raises KeyboardInterrupt once it has passed `count` lines of the files."""

    def trace(frame, event, argument):
        nonlocal count
        count -= event == "line"
        if count < 0:
            raise KeyboardInterrupt
        return trace if frame.f_code.co_filename in files else None

    return trace


def test_ctrl_c_on_any_line_of_the_loop_leaves_a_whole_result():
    weights, reached, numpy_errors = [], set(), np.geterr()
    unbroken = train(*case("trainlm", epochs=4), callback=lambda state: weights.append(getwb(state.net)))
    for count in range(1000):
        arguments, former = case("trainlm", epochs=4), sys.gettrace()
        sys.settrace(interrupting(count, {loop.__file__, log.__file__}))
        try:
            train(*arguments)
            break
        except KeyboardInterrupt:
            net, tr = lasttrained()
        finally:
            sys.settrace(former)
        assert (tr.stop, np.geterr()) == ("User stop.", numpy_errors)
        if not np.isnan(tr.perf[0]):
            assert_array_equal(tr.vperf, unbroken.tr.vperf[: tr.num_epochs + 1])
            assert_array_equal(getwb(net), weights[tr.best_epoch])
            assert tr.best_epoch in (tr.vperf.argmin(), tr.vperf[: max(tr.num_epochs, 1)].argmin())
            reached.add(tr.num_epochs)
    assert reached == set(range(5))


def test_ctrl_c_in_a_users_trainer_keeps_the_epoch_before():
    def descent(objective, point):
        if point.value < 0.9 * objective.memory.setdefault("first", point.value):
            raise KeyboardInterrupt("mine")
        return point.w - 0.01 * point.gradient

    net, *data = case("traingd")
    net.trainFcn = descent
    with pytest.raises(KeyboardInterrupt, match=r"mine\n.*lasttrained\(\)"):
        train(net, *data)
    tr = lasttrained().tr
    assert (tr.stop, tr.trainFcn) == ("User stop.", "descent")
    assert tr.perf[-1] < 0.9 * tr.perf[0] <= tr.perf[-2]


def test_the_message_tells_how_to_resume(tmp_path):
    unbroken, path = train(*case("trainscg")), tmp_path.resolve() / "run.npz"
    with pytest.raises(KeyboardInterrupt) as interruption:
        train(
            *case("trainscg"), CheckpointFile=path, CheckpointDelay=0, callback=crash_at(5, KeyboardInterrupt)
        )
    assert f"from epoch 4, call resume({str(path)!r}" in str(interruption.value)
    assert bits(resume(path, X, T)) == bits(unbroken)


@pytest.mark.parametrize("blocked", ["prepare", "NetObjective"])
def test_ctrl_c_during_the_set_up_leaves_the_network_as_it_was_given(blocked, monkeypatch):
    given = train(*case("trainlm"))
    train(*case("competlayer"))
    given.tr = None

    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(task, blocked, interrupted)
    with pytest.raises(KeyboardInterrupt, match=r"before its first epoch.*lasttrained\(\)"):
        train(given, X, T)
    net, tr = lasttrained()
    assert_array_equal(net(X), given(X))
    assert (tr.stop, tr.num_epochs, tr.trainFcn) == ("User stop.", 0, "trainlm")
    assert np.isnan(tr.best_perf)


def test_an_error_in_mid_run_keeps_the_network_and_bad_input_keeps_the_one_before():
    stopped = train(*case("trainlm"), callback=stop_at(2))
    with pytest.raises(MemoryError):
        train(*case("trainlm"), callback=crash_at(2, MemoryError))
    with pytest.raises(ValueError):
        train(nn.feedforwardnet(2), X, T[:, 1:])
    assert bits(lasttrained()) == bits(stopped) | {"stop": "Stopped by MemoryError."}


def test_lasttrained_follows_a_run_and_is_not_changed_by_edits_to_its_result():
    seen = []
    net = train(*case("trainlm"), callback=lambda state: seen.append(lasttrained().tr))
    assert [(tr.num_epochs, tr.stop) for tr in seen[:2]] == [(0, "Not finished."), (1, "Not finished.")]
    before = bits(net)
    net.IW[0, 0][...] = net.tr.perf[...] = lasttrained().b[0][...] = 0
    assert bits(lasttrained()) == before


def test_a_run_on_another_thread_counts():
    with ThreadPoolExecutor(1) as pool:
        net = pool.submit(train, *case("trainrp")).result()
    assert bits(lasttrained()) == bits(net)


def test_lasttrained_keeps_no_large_data_alive():
    x = np.tile(X, 2**15)
    reference = weakref.ref(x)
    train(case("traingd", epochs=1)[0], x[:, :60], T)
    del x
    gc.collect()
    assert reference() is None


def test_before_any_training_there_is_no_network(monkeypatch):
    monkeypatch.setattr(last_run, "_last", None)
    with pytest.raises(RuntimeError, match="no trained network yet"):
        lasttrained()
