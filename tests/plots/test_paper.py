"""Every plot serves a paper: it follows rcParams, fits a column, and can be one panel of a larger figure."""

import io
import logging

import matplotlib
import numpy as np
import pytest
from matplotlib import font_manager, pyplot
from matplotlib.figure import Figure

import nntool as nn
from tests.plots.cases import AWKWARD, FLOWERS, LONG, ONE_PANEL, RUNS, SEVERAL_PANELS, T, Y, classified, run
from tests.plots.looks import faults, legend_texts, line, shown_texts

PAPER = {"figure.figsize": (3.5, 2.6), "font.size": 8, "lines.linewidth": 1, "lines.markersize": 4}
EVERY = ONE_PANEL | SEVERAL_PANELS
CASES = EVERY | AWKWARD


@pytest.fixture
def paper():
    with matplotlib.rc_context(PAPER):
        yield


@pytest.mark.parametrize("family", ["sans-serif", pytest.param("serif", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", CASES)
def test_a_plot_is_legible_in_one_column(paper, name, family):
    matplotlib.rcParams["font.family"] = family
    figure = CASES[name](ax=None)
    assert figure.get_size_inches().tolist() == [3.5, 2.6]
    assert faults(figure) == []
    assert max(text.get_size() for text in shown_texts(figure)) <= 9.6
    assert all(each.get_linewidth() <= 1 for axes in figure.axes for each in axes.lines)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_a_plot_is_legible_at_its_own_size(name):
    assert faults(CASES[name](ax=None)) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", EVERY)
def test_a_plot_makes_room_for_a_title_above_it(name):
    figure = EVERY[name](ax=None)
    figure.suptitle("Mine")
    assert faults(figure) == []


@pytest.mark.parametrize("name", EVERY)
def test_a_plot_can_be_one_panel_and_leaves_the_rest_alone(paper, name):
    figure = Figure((7, 2.6), layout="constrained", label="mine")
    if name in ONE_PANEL:
        other, place = figure.subplots(1, 2)
    else:
        left, place = figure.subfigures(1, 2)
        other = left.subplots()
    other.set_title("mine")
    engine, settings = figure.get_layout_engine(), matplotlib.rcParams.copy()
    assert EVERY[name](ax=place) is figure
    assert (figure.get_label(), figure.get_layout_engine(), figure.get_figwidth()) == ("mine", engine, 7)
    assert not pyplot.get_fignums() and matplotlib.rcParams == settings and not other.has_data()
    assert (other.title.get_weight(), other.xaxis.majorTicks[0].get_tickdir()) == ("normal", "out")
    assert faults(figure) == []


@pytest.mark.parametrize("name", ONE_PANEL)
def test_without_a_layout_a_plot_keeps_to_the_place_of_its_axes(name):
    figure = Figure()
    other, axes = figure.subplots(1, 2)
    before, place = other.get_position().bounds, axes.get_position().padded(1e-9)
    ONE_PANEL[name](ax=axes)
    assert figure.get_layout_engine() is None and not figure.legends and other.get_position().bounds == before
    assert all(place.count_contains(each.get_position().corners()) == 4 for each in figure.axes[1:])


def test_several_panels_can_go_on_given_axes():
    upper, lower = panels = Figure().subplots(2)
    nn.plotcompare(RUNS, ax=panels)
    assert (upper.get_title(), lower.get_title(), upper.get_xlim()) == (
        "Training Performance",
        "Gradient",
        (0, 5000),
    )
    nn.plotcompare(RUNS, ax=(alone := Figure().subplots()))
    assert legend_texts(alone) == list(RUNS) and alone.get_xlabel() == "5000 Epochs"


def test_a_boundary_goes_to_the_panel_that_is_named_or_else_the_latest():
    _, (first, second) = pyplot.subplots(1, 2)
    for axes in first, second:
        nn.plotpv([[0, 1], [0, 1]], [0, 1], ax=axes)
    nn.plotpc([1, 1], -1, ax=first), nn.plotpc([1, 1], -1), nn.plotpc([1, 1], -0.5)
    assert (len(first.lines), len(second.lines), len(pyplot.get_fignums())) == (3, 4, 1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda ax: nn.plotresponse(T, Y, ax=ax), ValueError, "2 axes.*subfigure"),
        (lambda ax: nn.plotsom(nn.hextop(2, 2, 2), ax=ax), ValueError, "3d"),
        (lambda ax: nn.plotperform(run(3), ax="left"), TypeError, "got str"),
        (lambda ax: nn.plotcompare(RUNS, xscale="ln", ax=ax), ValueError, '"linear" or "log"'),
        (lambda ax: nn.plotconfusion(*classified(3), classNames="abc", ax=ax), ValueError, "3 classNames"),
        (lambda ax: nn.plotregression([-1e305, 1e305], [0, 1], ax=ax), ValueError, "1e"),
    ],
)
def test_a_refusal_leaves_the_axes_empty(call, error, message):
    with pytest.raises(error, match=message):
        call(axes := Figure().subplots())
    assert not axes.has_data() and not axes.get_title()


def test_the_defaults_give_the_toolboxs_look():
    [axes] = nn.plotperform(run(15)).axes
    axes.figure.canvas.draw()
    assert (axes.title.get_size(), axes.xaxis.label.get_size(), axes.xaxis.label.get_weight()) == (
        12,
        12,
        "bold",
    )
    assert (line(axes, "Train").get_linewidth(), axes.xaxis.majorTicks[0].get_tickdir()) == (2, "in")
    assert not axes.spines["top"].get_visible() and not axes.spines["right"].get_visible()
    [axes] = nn.plotroc(*classified(3)).axes
    curves = [line(axes, f"Class {i}") for i in (1, 2, 3)]
    assert [each.get_color() for each in curves] == [(0, 0, 1), (0, 1, 0), (1, 0, 0)]
    assert np.all(np.diff(curves[0].get_path().vertices, axis=0).prod(axis=1) == 0)
    assert axes.xaxis.label.get_weight() == "normal"
    [axes] = nn.plotregression(T, Y).axes
    assert axes.get_xlim() == (min(*T, *Y), max(*T, *Y))


def test_the_users_settings_win():
    mine = {"font.family": "serif", "axes.titlesize": 7, "axes.labelsize": 6.5, "legend.fontsize": 6}
    with matplotlib.rc_context(mine | {"lines.linewidth": 3, "lines.markersize": 3}):
        figure = nn.plotperform(run(15))
    [axes] = figure.axes
    texts = axes.title, axes.xaxis.label, axes.get_legend().get_texts()[0]
    assert [text.get_size() for text in texts] == [7, 6.5, 6]
    assert {tuple(text.get_family()) for text in shown_texts(figure)} == {("serif",)}
    assert (line(axes, "Train").get_linewidth(), axes.lines[-1].get_markersize()) == (3, 8)


@pytest.mark.parametrize(("installed", "first"), [([], "sans-serif"), (["FreeSans", "Arial"], "Arial")])
def test_only_an_installed_font_is_asked_for(monkeypatch, installed, first):
    monkeypatch.setattr(font_manager, "get_font_names", lambda: installed)
    assert nn.plotperform(run(3)).axes[0].title.get_family()[0] == first


def test_no_font_is_missed(caplog):
    with caplog.at_level(logging.WARNING):
        nn.plotperform(run(3)).savefig(io.BytesIO(), format="pdf", bbox_inches="tight")
    assert not caplog.records


def test_text_is_fitted_again_when_the_figure_changes_size_but_the_users_own_stays():
    figure = nn.plotinerrcorr(T, T - Y)
    [axes] = figure.axes
    title = axes.get_title()
    figure.set_size_inches(3, 3)
    assert faults(figure) == [] and "\n" in axes.get_title()
    figure.set_size_inches(9, 4)
    assert faults(figure) == [] and (axes.get_title(), axes.title.get_size()) == (title, 12)
    axes.set(title="(a)", ylim=(-1, 1))
    figure.set_size_inches(3, 3)
    assert faults(figure) == [] and (axes.get_title(), axes.get_ylim()) == ("(a)", (-1, 1))


@pytest.mark.parametrize("name", ["response", "fit"])
def test_a_legend_inside_the_axes_hides_no_point(paper, name):
    figure = EVERY[name](ax=None)
    figure.canvas.draw()
    for axes in figure.axes:
        points = np.vstack([each.get_transform().transform(each.get_xydata()) for each in axes.lines])
        box = axes.get_legend().get_window_extent()
        assert axes.bbox.count_contains(box.corners()) == 4 and not box.count_contains(points)


@pytest.mark.parametrize("names", [FLOWERS, np.array([r"$\nonsense{$", "_low", "$5 to $9"]), [10, 20, 30]])
def test_class_names_stay_text(names):
    matrix, curves = (plot(*classified(3), classNames=names) for plot in (nn.plotconfusion, nn.plotroc))
    assert faults(matrix) == faults(curves) == []
    [axes] = matrix.axes
    for texts in axes.get_xticklabels(), axes.get_yticklabels(), curves.axes[0].get_legend().get_texts():
        assert [text.get_text() for text in texts] == list(map(str, names))
        assert not any(text.get_parse_math() for text in texts)


def test_one_row_has_the_names_of_0_and_1():
    data = {"classNames": ["well", "ill"]}
    [axes] = nn.plotconfusion([0, 1], [0, 1], **data).axes
    assert [text.get_text() for text in axes.get_yticklabels()] == ["well", "ill"]
    assert legend_texts(nn.plotroc([0, 1], [0, 1], **data).axes[0]) == ["ill"]


def test_long_names_stay_apart_and_a_long_list_says_what_it_leaves_out(paper):
    names = legend_texts(nn.plotcompare({f"{LONG} {i}": run(2) for i in range(100)}))
    assert len(set(names)) == len(names) and names[-1] == f"{101 - len(names)} more"


def test_a_logarithmic_epoch_axis_gives_short_runs_room_and_keeps_epoch_0():
    for axes in nn.plotcompare(RUNS, xscale="log").axes:
        points = (axes.transData - axes.transAxes).transform(line(axes, "trainlm").get_xydata())
        assert points[0, 0] == pytest.approx(0, abs=1e-9) and points[1, 0] > 0.05 and points[-1, 0] > 0.3
