"""`nntraintool`'s figure, its buttons and the data behind them, with no display."""

import gc
import math
import pickle
import subprocess
import sys
import weakref
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backend_bases import MouseEvent

import nntool as nn
from nntool.networks.model import PLOT_FUNCTIONS
from nntool.plots.window.buttons import TITLES, Subject
from nntool.plots.window.sketch import sketch
from nntool.plots.window.summary import MOST_POINTS, Summary, with_record
from nntool.training.last_run import last_run
from nntool.training.window import kept_data, process, watchers
from tests.window.screen import PRELUDE, environment


@pytest.fixture(autouse=True)
def clean_slate():
    nn.rng("default")
    yield
    pyplot.close("all")


def words(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def click(figure, plot):
    """Click a button. Return the figure that it opened, or None."""
    before = pyplot.get_fignums()
    [caption] = [text for text in figure.axes[0].texts[::-1] if text.get_text() == TITLES[plot]][:1]
    x, y = figure.axes[0].transData.transform(caption.get_position())
    figure.canvas.callbacks.process(
        "button_press_event", MouseEvent("button_press_event", figure.canvas, x, y, 1)
    )
    return pyplot.gcf() if pyplot.get_fignums() != before else None


def titles(figure):
    return [axes.get_title() for axes in figure.axes]


def briefly(net, *data):
    net.trainParam.epochs = 2
    return nn.train(net, *data)


def test_the_window_reads_as_the_toolboxs_for_its_documented_run():
    tr = nn.train(nn.feedforwardnet(10), *nn.bodyfat_dataset()).tr
    figure = nn.nntraintool()
    expected = {"Random", "(dividerand)", "Levenberg-Marquardt", "Mean Squared Error", "Validation stop."}
    assert expected | {"15 iterations", "1000", "62.2", "0.001", "1e+10", "Stop Training"} <= set(
        words(figure)
    )
    *curves, ring = figure.axes[-1].lines
    np.testing.assert_array_equal([line.get_ydata() for line in curves], [tr.perf, tr.vperf, tr.tperf])
    assert ring.get_xydata().tolist() == [[9, tr.best_vperf]]
    assert titles(click(figure, "plotperform")) == ["Best Validation Performance is 26.6393 at epoch 9"]


def test_a_tick_stands_beside_the_reason_of_a_stop():
    figure = nn.nntraintool(net := nn.fitnet(2))
    assert not figure.findobj(lambda artist: artist.get_gid() == "tick")
    figure = nn.nntraintool(briefly(net, *nn.simplefit_dataset()))
    assert len(figure.findobj(lambda artist: artist.get_gid() == "tick")) == 1


def test_the_bars():
    limits = {"epochs": 8, "time": math.inf, "goal": 1e-4, "min_grad": 0, "mu_max": 1e10, "max_fail": 6}
    tr = {"perf": [100, 1, 0.1], "gradient": [1, 1, 1e-2], "mu": [1, 1, 1e-3], "time": [0, 1, 3725.5]}
    tr |= {"val_fail": [0, 0, 3], "vperf": [3, 2, 4], "trainParam": limits, "stop": "Maximum time elapsed."}
    gauges = with_record(Summary(), tr).gauges
    assert [gauge.share for gauge in gauges] == pytest.approx([2 / 8, 1, 3 / 6, 2 / 10, 0, 3 / 6])
    assert [(gauge.label, gauge.value) for gauge in gauges if gauge.fired] == [("Time", "1:02:05")]


def test_a_long_record_is_thinned_but_keeps_its_ends_and_its_best():
    perf = np.linspace(2, 1, 100_001)
    summary = with_record(Summary(), {"perf": perf, "best_epoch": 77})
    assert len(summary.epochs) == MOST_POINTS + 1
    assert {0, 77, 100_000} <= set(summary.epochs.tolist())
    np.testing.assert_array_equal(summary.curves[0][1], perf[summary.epochs])
    assert summary.best == (77, perf[77])


@pytest.mark.parametrize("perf", [[1.0], [1, 0], [1, math.inf], [math.nan], [1e-300, 1e300]])
def test_any_record_can_be_drawn(perf):
    net = nn.fitnet(2)
    net.tr = {"perf": perf, "trainParam": {"epochs": 0, "goal": 0}}
    nn.nntraintool(net).canvas.draw()
    picture = sketch(with_record(Summary(), net.tr))
    assert all("nan" not in str(part.attrib) for part in ElementTree.fromstring(picture))


def test_the_sketch_has_a_logarithmic_axis():
    picture = ElementTree.fromstring(sketch(with_record(Summary(), {"perf": [100, 10, 1]})))
    points = [point.split(",") for point in picture.find("{*}polyline").get("points").split()]
    labels = {
        text.text: float(text.get("y")) - 4 for text in picture.findall("{*}text") if text.get("text-anchor")
    }
    assert [float(y) for _, y in points] == pytest.approx([labels["100"], labels["10"], labels["1"]])
    assert labels["1"] - labels["10"] == pytest.approx(labels["10"] - labels["100"], abs=0.2)


def test_regression_has_a_panel_for_each_set():
    x, t = nn.bodyfat_dataset()
    net, tr = briefly(nn.fitnet(3), x, t)
    y = net(x)
    sets = {"Training": tr.trainInd, "Validation": tr.valInd, "Test": tr.testInd, "All": slice(None)}
    expected = [f"{name}: R={np.corrcoef(t[0, i], y[0, i])[0, 1]:.5g}" for name, i in sets.items()]
    figure = nn.nntraintool()
    assert titles(click(figure, "plotregression")) == expected
    assert click(figure, "plotfit") is None
    assert any("Expected one row of inputs" in text for text in words(figure))


def narx():
    x, t = nn.simplenarx_dataset()
    net = nn.narxnet([1, 2], [1, 2], 2)
    xs, xi, ai, ts = nn.preparets(net, x, None, t)
    return net, xs, ts, xi, ai


def test_a_time_series_keeps_its_delay_states():
    net, xs, ts, xi, ai = narx()
    net = briefly(net, xs, ts, xi, ai)
    [errors] = watchers.subject_of(last_run()).arguments("ploterrcorr")
    np.testing.assert_allclose(nn.cell2mat(errors), nn.cell2mat(nn.gsubtract(ts, net(xs, xi, ai))))


@pytest.mark.parametrize(
    "make",
    [
        lambda: (nn.fitnet(2), *nn.simplefit_dataset()),
        lambda: (nn.patternnet(2), *nn.iris_dataset()),
        lambda: (nn.selforgmap([2, 2]), nn.iris_dataset()[0]),
        lambda: (nn.lvqnet(4), *nn.iris_dataset()),
        lambda: (nn.perceptron(), [[0, 1, 1], [1, 0, 1]], [0, 0, 1]),
        narx,
    ],
)
def test_every_default_button_opens_its_plot(make):
    net = briefly(*make())
    figure = nn.nntraintool(net)
    for plot in net.plotFcns:
        assert click(figure, plot).get_label().endswith(f"({plot})")


def test_every_plot_that_a_network_may_list_has_a_button():
    assert sorted(TITLES) == PLOT_FUNCTIONS


def test_arguments_can_be_sent_whatever_the_user_put_in_the_network():
    net = nn.fitnet(2)
    net.trainFcn = lambda objective, point: point.w - 0.01 * point.gradient
    net.userdata.hook = lambda: None
    net = briefly(net, *nn.simplefit_dataset())
    subject = Subject(net, net.tr, last_run().data)
    assert subject.summary().algorithms[1] == ("Training", "Custom", "<lambda>")
    for plot in "plotperform", "plottrainstate", "plotfit":
        assert getattr(nn, plot)(*pickle.loads(pickle.dumps(subject.arguments(plot)))).axes


def test_an_earlier_network_never_gets_the_last_runs_data():
    x, t = nn.simplefit_dataset()
    earlier = briefly(nn.fitnet(2), x, t)
    expected = titles(click(nn.nntraintool(earlier), "plotregression"))
    briefly(nn.fitnet(2), x, -t)
    assert click(nn.nntraintool(earlier), "plotregression") is None
    assert titles(click(nn.nntraintool(earlier, x, t), "plotregression")) == expected
    with pytest.raises(ValueError, match="94 samples at 1 steps, got 9 at 1"):
        nn.nntraintool(earlier, x[:, :9], t[:, :9])


@pytest.mark.parametrize("order", "CF")
def test_large_data_is_neither_copied_nor_kept_alive(monkeypatch, order):
    monkeypatch.setattr(kept_data, "MOST_KEPT_BYTES", 1000)
    table = np.array(nn.rand(200, 3), order=order)
    briefly(nn.fitnet(2), table[150:20:-2, :2].T, table[150:20:-2, 2:].T)
    data = last_run().data()
    assert np.shares_memory(data.raw.inputs, table)
    np.testing.assert_array_equal(data.raw.inputs[:, 0], table[150:20:-2, :2].T)
    figure, alive = nn.nntraintool(), weakref.ref(table)
    assert click(figure, "ploterrhist")
    del table, data
    gc.collect()
    assert alive() is None
    assert click(figure, "ploterrhist") is None
    assert any("data is gone" in text for text in words(figure))


def test_there_is_one_figure_and_close_closes_it(monkeypatch):
    monkeypatch.setattr("nntool.training.last_run._last", None)
    nn.nntraintool("close")
    assert "No network has been trained yet." in words(nn.nntraintool())
    assert "This network has no training record." in words(nn.nntraintool(nn.patternnet(3)))
    assert len(pyplot.get_fignums()) == 1
    assert (nn.nntraintool("Close"), pyplot.get_fignums()) == (None, [])


@pytest.mark.parametrize(
    ("arguments", "error"), [(["shut"], ValueError), ([3], TypeError), ([None, [1], [1]], TypeError)]
)
def test_bad_arguments_leave_no_window(arguments, error):
    with pytest.raises(error, match="Expected"):
        nn.nntraintool(*arguments)
    assert pyplot.get_fignums() == []


@pytest.mark.parametrize(
    ("platform", "variables", "backend", "expected"),
    [
        ("linux", [], "TkAgg", False),
        ("linux", ["DISPLAY"], "TkAgg", True),
        ("linux", ["WAYLAND_DISPLAY"], "QtAgg", True),
        ("linux", ["DISPLAY"], "Agg", False),
        ("darwin", [], "macosx", True),
        ("darwin", ["SSH_CONNECTION"], "macosx", False),
        ("win32", [], "TkAgg", True),
    ],
)
def test_where_there_is_a_display(monkeypatch, platform, variables, backend, expected):
    with monkeypatch.context() as patch:
        patch.setattr(process.os, "environ", dict.fromkeys(variables, "set"))
        patch.setattr(matplotlib, "rcParams", {"backend": backend})
        patch.setattr(sys, "platform", platform)
        assert process.has_display() == expected
        patch.setattr(sys, "frozen", True, raising=False)
        assert not process.has_display()


def test_the_window_opens_once_and_only_after_its_delay(monkeypatch):
    openings = []
    monkeypatch.setattr(watchers, "has_display", lambda: True)
    monkeypatch.setattr(process.WINDOW_PROCESS, "open", lambda: openings.append(last_run().log.epochs))
    net, (x, t) = nn.fitnet(2), nn.simplefit_dataset()
    for delay, show in (1e9, True), (0, False), (0, True):
        monkeypatch.setattr(watchers, "DELAY", delay)
        net.trainParam.showWindow = show
        briefly(net, x, t)
    assert openings == [1]


@pytest.mark.slow
def test_without_a_display_a_long_run_loads_no_matplotlib_and_starts_nothing():
    code = """
import psutil
train(endless(), x, t, callback=lambda state: slowly(state) or state.time > 0.8)
nntraintool("close")
print("matplotlib" in sys.modules, psutil.Process().children())
"""
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + code], env=environment(), capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("False []\n", "")
