import numpy as np
import pytest
from matplotlib.figure import Figure

import nntool as nn
from nntool.formatting import format_number
from nntool.plots.performance import draw_performance
from tests.plots.looks import assert_draws_whole, labels, legend_texts, line


@pytest.fixture(scope="module")
def golden():
    nn.rng("default")
    return nn.train(nn.feedforwardnet(10), *nn.bodyfat_dataset()).tr


def short_run(trainer, divide="dividerand"):
    nn.rng(1)
    net = nn.feedforwardnet(2, trainer)
    net.trainParam.epochs, net.divideFcn = 4, divide
    return nn.train(net, *nn.simplefit_dataset()).tr


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (7115.24071, "7115.2407"),
        (0.000146389, "0.00014639"),
        (-3.43421, "-3.4342"),
        (1e10, "10000000000"),
        (1e-7, "1e-07"),
        (1e200, "1e+200"),
        (np.int64(6), "6"),
        (-0.0, "0"),
        (np.nan, "NaN"),
        (-np.inf, "-Inf"),
    ],
)
def test_number_format(value, text):
    assert format_number(value) == text


def test_plotperform_shows_matlabs_run(golden):
    figure = nn.plotperform(golden)
    [axes] = figure.axes
    title = "Best Validation Performance is 26.6393 at epoch 9"
    assert labels(axes) == (title, "15 Epochs", "Mean Squared Error (mse)")
    assert figure.get_label() == "Performance (plotperform)"
    assert legend_texts(axes) == ["Train", "Validation", "Test", "Best"]
    assert (axes.get_yscale(), axes.get_xlim()) == ("log", (0, 15))
    assert axes.get_ylim() == pytest.approx((0.9, 1100))
    sets = ("Train", "perf", (0, 0, 1)), ("Validation", "vperf", (0, 0.8, 0)), ("Test", "tperf", (1, 0, 0))
    for name, state, color in sets:
        np.testing.assert_array_equal(line(axes, name).get_data(), [np.arange(16), golden[state]])
        assert line(axes, name).get_color() == color
    [ring] = [each for each in axes.lines if each.get_markersize() == 16]
    assert ring.get_xydata().tolist() == [[9, golden.best_vperf]]
    assert_draws_whole(figure)


def test_plotperform_without_validation_marks_the_best_training_epoch():
    tr = short_run("trainlm", "dividetrain")
    [axes] = nn.plotperform(tr).axes
    assert axes.get_title() == f"Best Training Performance is {format_number(tr.perf[4])} at epoch 4"
    assert legend_texts(axes) == ["Train", "Best"]


def test_a_goal_is_listed_and_within_the_axis():
    [axes] = nn.plotperform({"perf": [8, 2], "goal": 1e-6, "performFcn": "crossentropy"}).axes
    assert legend_texts(axes) == ["Train", "Best", "Goal"]
    assert axes.get_ylim() == pytest.approx((9e-7, 11))
    assert axes.get_ylabel() == "Cross-Entropy (crossentropy)"


def test_zero_lies_on_the_lower_edge_below_every_other_value():
    [axes] = nn.plotperform({"perf": [1, 0.1, 0]}).axes
    assert axes.get_title() == "Best Training Performance is 0 at epoch 2"
    assert line(axes, "Train").get_ydata()[-1] == axes.get_ylim()[0] < 0.01


@pytest.mark.parametrize("values", [[3], [0, 0], [3, 1e150, 1e308, np.inf, np.nan], [np.nan], [1, 1e-320]])
@pytest.mark.parametrize("plot", [nn.plotperform, nn.plottrainstate, nn.plotcompare])
def test_degenerate_runs_plot(plot, values):
    assert_draws_whole(plot({"perf": values, "gradient": values}))


def test_performance_can_be_drawn_on_given_axes_during_a_run():
    axes = Figure().add_subplot()
    draw_performance(axes, {"perf": [9, 4, 2], "vperf": [9, 5, 6]})
    assert axes.get_title() == "Best Validation Performance is 5 at epoch 1"


def test_plotperf_gives_the_last_training_value(golden):
    [axes] = nn.plotperf(golden).axes
    assert axes.get_title() == "Performance is 5.2977"
    assert legend_texts(axes) == ["Test", "Validation", "Train"]


def test_plottrainstate_shows_the_last_epoch(golden):
    figure = nn.plottrainstate(golden)
    gradient, mu, checks = figure.axes
    assert labels(gradient) == (f"Gradient = {round(golden.gradient[-1], 4)}, at epoch 15", "", "gradient")
    assert labels(mu) == ("Mu = 0.001, at epoch 15", "", "mu")
    assert labels(checks) == ("Validation Checks = 6, at epoch 15", "15 Epochs", "val fail")
    assert [axes.get_yscale() for axes in figure.axes] == ["log", "log", "linear"]
    for axes, state in zip(figure.axes, ["gradient", "mu", "val_fail"], strict=True):
        np.testing.assert_array_equal(axes.lines[0].get_ydata(), golden[state])
    assert (checks.lines[0].get_marker(), checks.lines[0].get_linestyle()) == ("d", "None")
    assert_draws_whole(figure)


@pytest.mark.parametrize(
    ("trainer", "states"),
    [
        ("trainscg", ["gradient", "val fail"]),
        ("traingdx", ["gradient", "val fail", "lr"]),
        ("traincgb", ["gradient", "val fail", "a"]),
        ("trainbr", ["gradient", "mu", "gamk", "ssX", "val fail"]),
    ],
)
def test_each_trainer_gets_its_own_panels(trainer, states):
    assert [axes.get_ylabel() for axes in nn.plottrainstate(short_run(trainer)).axes] == states


def test_a_users_own_state_gets_a_panel():
    [axes] = nn.plottrainstate({"states": ["perf", "radius"], "perf": [2, 1], "radius": [1, 0.5]}).axes
    assert axes.get_title() == "radius = 0.5, at epoch 1"


def test_plotcompare_takes_a_dict_or_pairs(golden):
    other = short_run("trainscg")
    for figure in nn.plotcompare({"LM": golden, "trainscg": other}), nn.plotcompare(golden, "LM", other):
        assert legend_texts(figure) == ["LM", "trainscg"]
        for axes, state in zip(figure.axes, ["perf", "gradient"], strict=True):
            assert (axes.get_yscale(), axes.get_xlim()) == ("log", (0, 15))
            np.testing.assert_array_equal(line(axes, "LM").get_ydata(), golden[state])
            np.testing.assert_array_equal(line(axes, "trainscg").get_ydata(), other[state])


def test_many_compared_runs_each_look_different(golden):
    figure = nn.plotcompare(dict.fromkeys(range(25), golden))
    assert len({(each.get_color(), each.get_linestyle()) for each in figure.axes[0].lines}) == 25
    assert_draws_whole(figure)


def test_different_measures_are_not_labelled_as_one():
    figure = nn.plotcompare({"perf": [2, 1], "performFcn": "mse"}, {"perf": [2, 1], "performFcn": "mae"})
    assert figure.axes[0].get_ylabel() == "Performance"
