"""The benchmark judges fairly, and its NumPy contenders do the same arithmetic as nntool."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(__file__).parents[2] / "examples" / "benchmarks"


@pytest.fixture(scope="module")
def bench():
    """Import the benchmark's modules, which are top-level ones, as attributes."""

    class Modules:
        def __getattr__(self, name):
            return importlib.import_module(name)

    sys.path.insert(0, str(FOLDER))
    yield Modules()
    sys.path.remove(str(FOLDER))


def row(bench, ours, peers, target=2, **options):
    timing = bench.timing.Timing
    peers = {name: timing(*fields) for name, fields in peers.items()}
    return bench.harness.Row("case", "measure", timing(*ours), peers, target, **options)


@pytest.mark.parametrize(
    ("ours", "peers", "options", "ratio", "verdict"),
    [
        ([1.0], {"a": [9.0], "b": [2.0]}, {}, 2, "met"),
        ([1.0], {"a": [9.0], "b": [1.5]}, {}, 1.5, "MISSED"),
        ([1.0], {"a": [0.5], "b": [None, "absent"]}, {}, 0.5, "SLOWER"),
        ([None, "not reached"], {"a": [1.0]}, {}, None, "MISSED"),
        ([1.0], {"a": [None, "absent"]}, {}, None, ""),
        ([3.0], {"a": [1.0]}, {"ceiling": True}, 3, "MISSED"),
        ([1.0, "", [0.5, 0.4]], {"a": [9.0, "", [0.5, 0.41]]}, {}, 9, "DIFFERS from a"),
        ([1.0, "", [np.nan]], {"a": [9.0, "", [0.5]]}, {}, 9, "DIFFERS from a"),
    ],
)
def test_a_row_is_judged_against_its_fastest_peer(bench, ours, peers, options, ratio, verdict):
    judged = row(bench, ours, peers, **options)
    assert (judged.ratio, bench.report.verdict(judged)) == (ratio, verdict)


def test_rounds_keep_the_best_time_of_each_job(bench, monkeypatch):
    workers, times = bench.harness.Workers(), iter([3.0, 7.0, 2.0, 8.0, None, 9.0])
    monkeypatch.setattr(workers, "call", lambda *_: bench.timing.Timing(next(times)))
    clocks = (bench.harness.per_epoch(epochs) for epochs in [10, 20] * 3)
    assert [workers.measure("ours:epochs", (), clock).seconds for clock in clocks] == [3, 7, 2, 7, 2, 7]


def test_a_missing_peer_is_named(bench, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrenn", None)
    timing = bench.timing.measure("on_pyrenn:trainlm", (), bench.timing.time_call)
    assert (timing.seconds, timing.note) == (None, "pyrenn is not installed")


def test_the_report_replaces_only_what_lies_between_the_markers(bench, tmp_path):
    case = bench.results.Case([row(bench, [0.002], {"a": [0.001], "b": [None, "absent"]})], {})
    host = {"cpu": "cpu", "cores": 2, "blas": "blas", "versions": {}, "peak": 1e11, "avx2": False}
    bench.results.Results("calls", host, {"refit": case}).save(tmp_path)
    page = tmp_path / "page.md"
    page.write_text("before\n<!-- benchmarks -->\nstale\n<!-- /benchmarks -->\nafter\n")

    text = bench.report.write(tmp_path, page).read_text()

    assert text.startswith("before\n") and text.endswith("after\n") and "stale" not in text
    assert "| case | 2.00 ms | **1.00 ms** | absent | 0.500x | 2x | SLOWER |" in text
    assert (tmp_path / "performance.png").exists()

    page.write_text("no markers\n")
    with pytest.raises(ValueError, match="needs the lines"):
        bench.report.write(tmp_path, page)
    assert page.read_text() == "no markers\n"


@pytest.mark.parametrize(
    ("trainer", "peer", "options"),
    [
        ("traingd", "descent", {}),
        ("traingd", "descent", {"softmax": True, "defaults": True}),
        ("trainlm", "trainlm", {"defaults": True}),
        ("trainlm", "trainlm", {"cascade": True}),
        ("trainbr", "trainbr", {}),
    ],
)
def test_every_numpy_form_follows_nntool(bench, trainer, peer, options):
    problem = bench.problems.Static((3, 5, 4, 2), 3301, **options)
    (ours,) = getattr(bench, "contenders.ours").epochs(problem, trainer)
    errors = ours.run(4)[:4]
    for form in getattr(getattr(bench, "contenders.on_numpy"), peer)(problem):
        np.testing.assert_allclose(form.run(4)[:4], errors, rtol=1e-8, err_msg=form.name)


@pytest.mark.parametrize("reader", ["readmatrix", "readtable", "readsamples"])
def test_the_readers_agree_with_pandas(bench, monkeypatch, reader):
    readers = getattr(bench, "contenders.readers")
    monkeypatch.setattr(readers, "ROWS", 200)
    for kind in getattr(bench, "suites.tables").TARGETS:
        [ours], [peer] = readers.ours(kind, reader), readers.on_pandas(kind)
        np.testing.assert_allclose(ours.run(), peer.run(), rtol=1e-12)
