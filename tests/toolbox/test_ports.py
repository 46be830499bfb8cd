"""The scripts in examples/ports run without a warning, and get their jobs done."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose, assert_array_equal

from nntool import cell2mat

PORTS = Path(__file__).resolve().parents[2] / "examples" / "ports"


def fitting_app(valPerformance, trainPerformance, testPerformance, **_):
    assert valPerformance == pytest.approx(26.6393, abs=1e-4)  # as MATLAB prints it
    assert_allclose([trainPerformance, testPerformance], [10.3011, 53.768], rtol=1e-4)


def newff_ranges(T, before, after, by_hand, **_):
    assert np.mean((T - after) ** 2) < 2e-3 < 0.1 < np.mean((T - before) ** 2)
    assert_allclose(by_hand, after, atol=1e-12)


def manual_scaling(t_test, y_test, r, **_):
    assert np.mean((t_test - y_test) ** 2) < t_test.var() / 3
    assert r == pytest.approx(np.corrcoef(t_test, y_test)[0, 1])


def size_sweep(best, errors, x, t, **_):
    held = best.tr.valInd
    assert np.mean((t - best(x))[:, held] ** 2) == pytest.approx(errors.min(), rel=1e-4)
    assert errors.min() < errors[0].min() / 1000
    assert len(set(errors[-1])) == 5


def k_fold(y, accuracy, **_):
    assert_allclose(y.sum(axis=0), 1)
    assert accuracy > 0.9


def genetic_weights(trace, tr, **_):
    assert trace == sorted(trace, reverse=True)
    assert tr.perf[3] == pytest.approx(trace[-1])  # training starts from the fittest genes
    assert tr.best_perf < trace[-1] < trace[0]


def pattern_net(percentErrors, cm, tr, species, **_):
    assert percentErrors < 6
    assert (cm.sum(), species.tolist()) == (len(tr.testInd), [1])


def narx_forecast(forecast, T_future, next_value, **_):
    y, t = cell2mat(forecast), cell2mat(T_future)
    assert y.shape == (1, 20)
    assert np.mean((t - y) ** 2) < t.var() / 10
    assert next_value == pytest.approx(y[0, 0])


def perceptron_lab(net, P, T, a, **_):
    assert_array_equal(net.IW[0, 0] @ P + net.b[0] >= 0, [T])
    assert a.item() == 0


def som_clusters(net, x, winners, purity, **_):
    distances = np.linalg.norm(net.IW[0, 0][:, :, None] - x, axis=1)
    assert_allclose(distances[winners - 1, np.arange(150)], distances.min(axis=0))
    assert distances.min(axis=0).mean() < 0.5
    assert purity > 0.9


@pytest.mark.filterwarnings("error::UserWarning", "ignore:The network did not learn")
@pytest.mark.parametrize("name", sorted(path.stem for path in PORTS.glob("*.py")))
def test_a_port_gets_its_result(name, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: None)
    try:
        variables = runpy.run_path(str(PORTS / f"{name}.py"))
    finally:
        plt.close("all")
    globals()[name](**variables)
