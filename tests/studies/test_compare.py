import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nntool as nn
from nntool.studies import workers

X, T = nn.simplefit_dataset()
SMALL = {"net": nn.feedforwardnet(3), "trainParam": {"epochs": 8}}


def untimed(study):
    return [repr(run._replace(time=0)) for run in study], [nn.getwb(run.net).tolist() for run in study]


def descend(objective, point):
    return point.w - 0.01 * point.gradient


def test_a_row_is_what_train_gives_from_that_seed():
    [run] = nn.compare("trainscg", X, T, net=nn.feedforwardnet(4), seeds=[7])
    nn.rng(7)
    net = nn.configure(nn.feedforwardnet(4, "trainscg"), X, T)
    nn.rng(7)
    net, tr = nn.train(net, X, T)
    assert_array_equal(nn.getwb(run.net), nn.getwb(net))
    assert (run.epochs, run.fevals, run.gevals) == (tr.num_epochs, tr.fevals[-1], tr.gevals[-1])
    assert (run.perf, run.vperf, run.tperf, run.stop) == (tr.best_perf, tr.best_vperf, tr.best_tperf, tr.stop)
    assert run.mse == pytest.approx(np.mean((T - net(X))[:, tr.testInd] ** 2))
    assert np.isnan(run.accuracy)


@pytest.mark.parametrize("net", [nn.feedforwardnet([3, 2]), nn.newff(X, T, [3, 2])])
def test_trainers_share_starts_and_sizes_share_splits(net):
    study = nn.compare({"a": "trainlm", "b": "trainrp", "wide": nn.feedforwardnet(9)}, X, T, net=net, seeds=2)
    (a, b, wide), (other, *_) = ([run.net for run in study.where(seed=seed)] for seed in (0, 1))
    assert_array_equal(nn.getwb(nn.revert(a)), nn.getwb(nn.revert(b)))
    assert_array_equal(a.tr.testInd, wide.tr.testInd)
    assert_array_equal(a.tr.valInd, b.tr.valInd)
    assert a.tr.perf[0] != other.tr.perf[0] and set(a.tr.testInd) != set(other.tr.testInd)


def test_parameters_come_from_the_network_then_the_study_then_the_candidate():
    net = nn.feedforwardnet(2)
    net.trainParam.update({"epochs": 3, "goal": 1e-9, "mu": 1})
    candidates = {"gd": "traingd", "sp": {"trainFcn": "traindsp", "variant": "sp", "goal": 1e-3}, "lm": {}}
    gd, sp, lm = nn.compare(candidates, X, T, net=net, seeds=1, trainParam={"goal": 1e-6}).records().values()
    assert (gd.trainParam.epochs, gd.trainParam.goal, gd.trainParam.min_grad) == (3, 1e-6, 1e-5)
    assert (sp.trainParam.variant, sp.trainParam.goal, lm.trainParam.mu) == ("sp", 1e-3, 1)
    assert (net.trainFcn, net.trainParam.goal, nn.isconfigured(net)) == ("trainlm", 1e-9, False)


def test_results_do_not_depend_on_the_workers_or_move_the_stream(monkeypatch):
    def noisy(objective, point):
        return descend(objective, point) + 1e-3 * nn.rand()

    def study(parallel):
        return nn.compare(
            ["trainlm", "traincgp", "trainr", noisy], X, T, seeds=3, folds=2, useParallel=parallel, **SMALL
        )

    nn.rng(5)
    alone = study("no")
    with ThreadPoolExecutor(3) as threads:
        assert untimed(study(threads)) == untimed(alone)
    monkeypatch.setattr(workers, "THREADS", 2)
    monkeypatch.setattr(workers, "PATIENCE", 0)
    monkeypatch.setattr(workers, "_run_batch", batch_elsewhere(os.getpid()))
    assert untimed(study("yes")) == untimed(alone)
    assert nn.rand() == np.random.RandomState(5).random_sample()


def batch_elsewhere(parent):
    def run_batch(design, jobs, keep):
        assert os.getpid() != parent
        return [workers.run_job(design, job, keep) for job in jobs]

    return run_batch


def test_a_failed_run_is_a_row_and_a_warning_comes_once():
    def broken(objective, point):
        raise ArithmeticError("no\nstep")

    with pytest.warns(UserWarning) as caught:
        study = nn.compare([broken, "trainlm"], *nn.iris_dataset(), net=nn.patternnet(2), seeds=2)
    assert [str(warning.message)[:18] for warning in caught] == ["trainlm needs squa", "2 of 4 runs failed"]
    assert [run.failed for run in study] == [True, True, False, False]
    assert "broken, 2 run(s). Failed: ArithmeticError: no step" in repr(study)
    assert_array_equal(study.summary()["failed"], [2, 0])


def test_series_are_prepared_for_each_network_with_the_same_targets():
    x, t = nn.simplenarx_dataset()
    nets = {
        "narx": nn.narxnet(1, 1, 2),
        "closed": nn.narxnet(1, [1, 2], 2, "closed"),
        "nar": nn.narnet([1, 4], 2),
        "static": nn.feedforwardnet(2),
    }
    study = nn.compare(nets, x, t, seeds=1, trainParam={"epochs": 3})
    assert len({tuple(tr.testInd) for tr in study.records().values()}) == 1
    run = study.rows[0]
    xs, xi, ai, ts = nn.preparets(run.net, x[:, 3:], None, t[:, 3:])
    errors = nn.cell2mat(ts) - nn.cell2mat(run.net(xs, xi, ai))
    assert errors.shape == (1, 96)
    assert run.mse == pytest.approx(np.mean(errors[:, run.net.tr.testInd] ** 2))
    with pytest.warns(UserWarning, match="not the results of preparets"):
        nn.compare(run.net, xs, ts, seeds=1)


def test_error_weights_reach_training():
    plain, doubled = (nn.compare("traingd", X, T, seeds=1, ew=ew, **SMALL) for ew in (None, 2))
    assert doubled.rows[0].net.tr.perf[0] == pytest.approx(2 * plain.rows[0].net.tr.perf[0])


class Counting:
    """A trainer that counts its steps, and is interrupted at one of them."""

    def __init__(self, fatal=0):
        self.steps, self.fatal = 0, fatal

    def __call__(self, objective, point):
        self.steps += 1
        if self.steps == self.fatal:
            raise KeyboardInterrupt
        return descend(objective, point)


def counted(trainer, t=T, **options):
    return nn.compare({"own": trainer}, X, t, seeds=5, **SMALL | {"useParallel": "no"} | options)


def test_an_interrupted_study_keeps_its_runs_and_goes_on():
    with pytest.raises(KeyboardInterrupt) as interruption:
        counted(Counting(fatal=20))
    assert "2 of 5 runs" in interruption.value.__notes__[0]
    kept, trainer = nn.lastcompared(), Counting()
    assert untimed(counted(trainer, resume=kept)) == untimed(counted(Counting()))
    assert trainer.steps == 3 * 8
    for change in {"t": T + 1}, {"trainParam": {"epochs": 9}}, {"net": nn.feedforwardnet(4)}:
        with pytest.raises(ValueError, match="another network, other parameters or other data"):
            counted(Counting(), resume=kept, **change)


def test_an_interrupted_crossval_goes_on():
    def crossval(trainer, **options):
        net = nn.feedforwardnet(3)
        net.trainFcn = trainer
        net.trainParam.update({"epochs": 8, "max_fail": 99})
        return nn.crossval(net, X, T, 4, useParallel="no", **options)

    with pytest.raises(KeyboardInterrupt):
        crossval(Counting(fatal=20))
    kept, trainer = nn.lastcompared(), Counting()
    assert_array_equal(crossval(trainer, resume=kept).y, crossval(Counting()).y)
    assert trainer.steps == 2 * 8


def test_runs_are_kept_while_others_are_still_being_handed_over():
    class Immediate(Executor):
        def submit(self, function, *arguments):
            future = Future()
            future.set_result(function(*arguments))
            return future

    with pytest.raises(KeyboardInterrupt):
        counted(Counting(fatal=20), useParallel=Immediate())
    assert len(nn.lastcompared()) == 2


def test_a_rate_that_is_too_high_is_reported_as_train_reports_it():
    (run,) = nn.compare(nn.linearlayer(0, 1), X, T, seeds=1, trainParam={"epochs": 5})
    assert run.stop.startswith("Training diverged") and run.stop.endswith("learnParam.lr.")


def test_a_checkpoint_survives_a_row_cut_short(tmp_path):
    path = tmp_path / "runs.jsonl"
    whole = counted(Counting(), CheckpointFile=path, net=nn.newff(X, T, 3))
    path.write_bytes(path.read_bytes()[:-20] + b"\n5\n[1, 2]")
    for steps in 8, 0:
        trainer = Counting()
        again = counted(trainer, CheckpointFile=path, net=nn.newff(X, T, 3))
        assert trainer.steps == steps
        assert_array_equal(again["mse"], whole["mse"])


def test_another_file_is_not_taken_for_a_checkpoint(tmp_path):
    path = tmp_path / "thesis.txt"
    path.write_text("Chapter 1")
    with pytest.raises(ValueError, match="not a checkpoint"):
        counted(descend, CheckpointFile=path)
    assert path.read_text() == "Chapter 1"


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"candidates": []}, ValueError, "at least one"),
        ({"candidates": ["trainln"]}, ValueError, "trainlm"),
        ({"candidates": [nn.fitnet(2), nn.fitnet(3)]}, ValueError, "Two candidates"),
        ({"candidates": [nn.fitnet(2)], "net": nn.fitnet(3)}, TypeError, "all of these are networks"),
        ({"candidates": nn.removedelay(nn.timedelaynet())}, ValueError, "before removedelay"),
        ({"trainParam": {"epoch": 3}}, AttributeError, "epochs"),
        ({"x": X.T}, ValueError, "samples go in columns"),
        ({"t": T * np.inf}, ValueError, "infinity"),
        ({"t": None}, TypeError, "no targets"),
        ({"seeds": 0}, ValueError, "seeds"),
        ({"seeds": [1, 1]}, ValueError, "differ"),
        ({"seeds": 10**12}, ValueError, "runs"),
        ({"seeds": 10**30}, ValueError, "runs"),
        ({"folds": 10**30}, ValueError, "Cannot fill"),
        ({"folds": 1}, ValueError, "folds"),
        ({"useParallel": 4}, ValueError, "executor"),
        ({"resume": True}, TypeError, "lastcompared"),
    ],
)
def test_bad_arguments_are_refused_before_any_run(change, error, message):
    with pytest.raises(error, match=message):
        nn.compare(**{"candidates": "trainlm", "x": X, "t": T} | change)


UNGUARDED = """
import signal, sys, time
from nntool import *
signal.signal(signal.SIGINT, signal.default_int_handler)
print("began", flush=True)
def slow(objective, point):
    time.sleep(0.1)
    return point.w - 0.01 * point.gradient
try:
    compare(slow, *simplefit_dataset(), seeds=400, trainParam={"epochs": 6}, CheckpointFile=sys.argv[1])
except KeyboardInterrupt:
    print(len(lastcompared()))
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="signals a process group")
def test_ctrl_c_ends_the_pool_of_a_script_with_no_main_guard(tmp_path):
    script, rows = tmp_path / "sweep.py", tmp_path / "rows"
    script.write_text(UNGUARDED)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, script, rows], start_new_session=True, **pipes) as process:
        while process.poll() is None and not (rows.exists() and rows.read_text().count("\n") >= 5):
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=30)
    began, finished = out.split()
    assert began == "began" and "Traceback" not in err
    assert 3 <= int(finished) < 400


@pytest.mark.slow
def test_a_worker_that_dies_gives_failed_rows_that_can_be_run_again(monkeypatch):
    parent = os.getpid()

    def fatal(objective, point):
        return descend(objective, point) if os.getpid() == parent else os._exit(1)

    monkeypatch.setattr(workers, "THREADS", 2)
    monkeypatch.setattr(workers, "PATIENCE", 0)
    with pytest.warns(UserWarning, match="2 of 2 runs failed"):
        study = nn.compare(fatal, X, T, seeds=2, **SMALL)
    assert not nn.compare(fatal, X, T, seeds=2, resume=study, useParallel="no", **SMALL).failures()
