"""Where a study's runs start, and which of them `best` chooses."""

import errno
import json
import os

import numpy as np
import pytest

import nntool as nn

X, T = nn.simplefit_dataset()
NOISY = T + np.random.default_rng(0).normal(0, 0.5, T.shape)


def starts(net, **options):
    study = nn.compare(net, X, T, seeds=2, trainParam={"epochs": 0}, **options)
    return [run.net for run in study]


@pytest.fixture
def net():
    nn.rng(5)
    return nn.configure(nn.feedforwardnet(3), X, T)


@pytest.mark.parametrize("folds", [None, 2])
def test_assigned_weights_are_the_start(net, folds, tmp_path):
    for given in (
        nn.setwb(net, np.arange(10) / 10),
        nn.setwb(trained := nn.train(net, X, T), nn.getwb(trained)),
    ):
        nn.save(tmp_path / "net", net=given)
        for start in starts(given, folds=folds) + starts(nn.load(tmp_path / "net")["net"]):
            np.testing.assert_array_equal(start(X), given(X))


def test_only_the_assigned_blocks_are_kept(net):
    net.b[0] = [1, 2, 3]
    net.LW[1, 0][0, 1] = 7
    assert net.IW[0, 0].any()  # reading is not assigning
    first, second = starts(net)
    assert (first.b[0].ravel().tolist(), second.LW[1, 0][0, 1]) == ([1, 2, 3], 7)
    assert (first.IW[0, 0] != second.IW[0, 0]).any() or first.b[1] != second.b[1]


def test_drawn_and_learnt_weights_are_drawn_anew(net):
    given = nn.setwb(net, np.arange(10) / 10)
    fresh = [nn.getwb(start) for start in starts(nn.feedforwardnet(3))]
    adapted = nn.adapt(given, X, T)[0]
    for candidate in net, nn.train(given, X, T), adapted, nn.init(given), nn.revert(given):
        np.testing.assert_array_equal([nn.getwb(start) for start in starts(candidate)], fresh)


def test_runs_from_other_assigned_weights_are_not_resumed(net):
    study = nn.compare({"a": nn.setwb(net, np.ones(10))}, X, T, seeds=1)
    with pytest.raises(ValueError, match="another network"):
        nn.compare({"a": nn.setwb(net, np.arange(10))}, X, T, seeds=1, resume=study)


def test_best_has_the_least_validation_error_and_passes_over_failures():
    def broken(*args):
        raise RuntimeError("no")

    with pytest.warns(UserWarning, match="failed"):
        study = nn.compare([broken, "trainlm", "trainscg"], X, NOISY, seeds=3, useParallel="no")
    assert study.best().vperf == np.nanmin(study["vperf"])
    with pytest.raises(ValueError, match="no finished run"):
        study.where(name="broken").best()


@pytest.mark.parametrize("params", [{"normalization": "percent"}, {"regularization": 0.999}])
def test_best_is_not_misled_by_another_measure(params):
    poor = nn.feedforwardnet(1)
    poor.performParam.update(params)
    study = nn.compare({"poor": poor, "good": nn.feedforwardnet(6)}, X, 10 * NOISY, seeds=2)
    errors = [nn.mse(10 * NOISY * run.net.tr.valMask, run.net(X)) for run in study]
    assert study["vperf"].argmin() != np.argmin(errors)
    assert study.best() is study.rows[np.argmin(errors)]


def test_best_chooses_among_trainbr_runs_also_from_a_file(tmp_path):
    nets = {size: nn.feedforwardnet(size, "trainbr") for size in (1, 6, 2)}
    options = {"seeds": 2, "trainParam": {"epochs": 100}, "CheckpointFile": tmp_path / "runs"}
    best = nn.compare(nets, X, NOISY, **options).best()
    again = nn.compare(nets, X, NOISY, **options).best()
    assert (best.name, again.job, again.net) == (6, best.job, None)


def test_best_refuses_without_a_common_yardstick():
    options = {"seeds": 1, "net": nn.feedforwardnet(3)}
    with pytest.raises(ValueError, match=r"\['trainbr'\].*max_fail"):
        nn.compare(["trainlm", "trainbr"], X, NOISY, **options).best()
    study = nn.compare(["trainlm", "trainbr"], X, NOISY, trainParam={"max_fail": 6}, **options)
    assert study.best().vperf == study["vperf"].min()
    options["net"].divideParam.valRatio = 0
    with pytest.raises(ValueError, match="no fair choice"):
        nn.compare("trainlm", X, NOISY, **options).best()


def test_a_full_disk_leaves_the_old_table_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    study, path = nn.compare("trainlm", X, T, seeds=1), tmp_path / "runs.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        study.to_csv(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_file_of_the_first_version_is_resumed(tmp_path):
    row = ["472dca3a3b118de0", "trainlm", 0, None, 1234, *[1.0] * 10, "Validation stop."]
    (tmp_path / "runs").write_text('{"nntool": "compare", "version": 1}\n\n' + json.dumps(row))
    study = nn.compare("trainlm", *nn.bodyfat_dataset(), seeds=1, CheckpointFile=tmp_path / "runs")
    assert study["epochs"].tolist() == [1234]
    with pytest.raises(ValueError, match="older"):
        study.best()
