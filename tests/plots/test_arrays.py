import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nntool as nn
from nntool.plots.classes import RIGHT_FILL, WRONG_FILL
from tests.plots.looks import assert_draws_whole, labels, legend_texts, line

NAN = np.nan
random = np.random.default_rng


def cells(axes):
    """The texts of a confusion matrix, by row and column."""
    found = {}
    for text in axes.texts:
        column, row = text.get_position()
        found.setdefault((round(row), column), []).append(text.get_text())
    return found


def classified(classes, samples):
    t = np.eye(classes)[:, np.arange(samples) % classes]
    return t, t + random(0).normal(0, 0.3, t.shape)


def test_plotregression_pools_rows_and_drops_nan():
    t = np.array([[1, 2, 3, NAN], [4, 5, 6, 7]])
    y = np.array([[4.1, 4.7, 5.9, 99], [6.2, 7.5, NAN, 9]])
    known = ~np.isnan(t + y)
    slope, offset = np.polyfit(t[known], y[known], 1)
    r = np.corrcoef(t[known], y[known])[0, 1]
    for convert in np.array, nn.con2seq:
        [axes] = nn.plotregression(convert(t), convert(y), "Train").axes
        assert labels(axes) == (f"Train: R={r:.5g}", "Target", f"Output ~= {slope:.2g}*Target + {offset:.2g}")
        assert legend_texts(axes) == ["Data", "Fit", "Y = T"]
        np.testing.assert_array_equal(line(axes, "Data").get_data(), [t[known], y[known]])
        ends, fitted = line(axes, "Fit").get_data()
        np.testing.assert_allclose(fitted, slope * ends + offset)
        assert axes.get_xlim() == axes.get_ylim()


def test_four_groups_make_two_by_two_panels_even_if_one_is_empty():
    t, y = np.arange(5.0), np.arange(5.0) * 2
    figure = nn.plotregression(t, y, "Training", t * NAN, y, "Validation", [], [], "Test", t, -y, "All")
    titles = ["Training: R=1", "Validation: R=NaN", "Test: R=NaN", "All: R=-1"]
    assert [axes.get_title() for axes in figure.axes] == titles
    assert figure.axes[0].get_subplotspec().get_geometry()[:2] == (2, 2)
    assert_draws_whole(figure)


@pytest.mark.parametrize(("names", "second"), [(("Train", "Test"), (1, 0, 0)), (("A", "B"), (0, 1, 0))])
def test_sets_are_coloured_by_name_or_else_by_position(names, second):
    figure = nn.plotregression([1, 2], [1, 3], names[0], [1, 2], [2, 3], names[1])
    assert [line(axes, "Fit").get_color() for axes in figure.axes] == [(0, 0, 1), second]


def test_postreg_takes_outputs_first():
    m, b, r, figure = nn.postreg([3, 5, 7], [1, 2, 3], nargout=4)
    assert (m, b, r) == pytest.approx((2, 1, 1))
    assert labels(figure.axes[0]) == ("Best Linear Fit: A = (2) T + (1)\nR = 1", "T", "A")
    assert legend_texts(figure.axes[0]) == ["Data Points", "Best Linear Fit", "A = T"]


def test_ploterrhist_stacks_sets_over_their_pooled_range():
    data = [-2, -1.5, 0.5, NAN], "Training", [0.1, 2], "Test"
    for figure in nn.ploterrhist(*data, bins=4), nn.ploterrhist(*data, "bins", 4.0):
        [axes] = figure.axes
        assert labels(axes) == ("Error Histogram with 4 Bins", "Errors = Targets - Outputs", "Instances")
        assert legend_texts(axes) == ["Training", "Test", "Zero Error"]
        training, test = axes.containers
        assert [bar.get_height() for bar in training] == [bar.get_y() for bar in test] == [2, 0, 1, 0]
        assert [bar.get_height() for bar in test] == [0, 0, 1, 1]
        assert [text.get_text() for text in axes.get_xticklabels()] == ["-1.5", "-0.5", "0.5", "1.5"]


@pytest.mark.parametrize(("offset", "shows_zero"), [(0.1, True), (1000, False), (-1000, False)])
def test_a_distant_zero_does_not_squash_the_bars(offset, shows_zero):
    left, right = nn.ploterrhist(np.linspace(0, 1) + offset).axes[0].get_xlim()
    assert right - left < 1.4 and (left < 0 < right) == shows_zero


@settings(derandomize=True, deadline=None, database=None, max_examples=15)
@given(st.lists(st.floats(-1e150, 1e150) | st.just(NAN), max_size=8))
def test_every_known_error_is_counted_once(errors):
    [axes] = nn.ploterrhist(errors, bins=5).axes
    assert sum(bar.get_height() for bar in axes.containers[0]) == np.count_nonzero(~np.isnan(errors))
    assert len({text.get_text() for text in axes.get_xticklabels()}) == 5


def test_plotconfusion_has_outputs_in_rows():
    t = np.eye(3)[:, [0, 0, 0, 1, 1]]
    y = np.eye(3)[:, [0, 1, 1, 1, 0]]
    t[:, 4] = NAN
    figure = nn.plotconfusion(t, y, "Test")
    [axes] = figure.axes
    assert labels(axes) == ("Test Confusion Matrix", "Target Class", "Output Class")
    table = cells(axes)
    assert (table[1, 0], table[0, 1]) == (["2", "50.0%"], ["0", "0.0%"])
    assert (table[0, 3], table[1, 3]) == (["100%", "0.0%"], ["33.3%", "66.7%"])
    assert (table[3, 0], table[3, 2]) == (["33.3%", "66.7%"], ["NaN%", "NaN%"])
    assert table[3, 3] == ["50.0%", "50.0%"]
    assert [text.get_text() for text in axes.get_yticklabels()] == ["1", "2", "3"]
    np.testing.assert_allclose(axes.images[0].get_array()[0, :2], [RIGHT_FILL, WRONG_FILL])
    assert_draws_whole(figure)


def test_one_target_row_is_classes_0_and_1():
    [axes] = nn.plotconfusion([0, 0, 0, 1], [0.1, 0.2, 0.7, 0.9]).axes
    assert [text.get_text() for text in axes.get_xticklabels()] == ["0", "1"]
    assert [[cells(axes)[i, j][0] for j in (0, 1)] for i in (0, 1)] == [["2", "0"], ["1", "1"]]


def test_plotconfusion_is_the_transpose_of_confusion():
    t, y = classified(3, 60)
    table = cells(nn.plotconfusion(t, y[::-1] + t).axes[0])
    assert [[int(table[j, i][0]) for j in range(3)] for i in range(3)] == nn.confusion(t, y[::-1] + t)[
        1
    ].tolist()


def test_thirty_classes_keep_every_count_inside_its_cell():
    figure = nn.plotconfusion(*classified(30, 600))
    assert_draws_whole(figure)
    [axes] = figure.axes
    assert sum(int(texts[0]) for place, texts in cells(axes).items() if max(place) < 30) == 600
    assert max(text.get_window_extent().width for text in axes.texts) < axes.bbox.width / 31


def test_hundreds_of_classes_are_shaded():
    [axes] = nn.plotconfusion(np.eye(300), np.eye(300)).axes
    shades = axes.images[0].get_array()
    assert not axes.texts and shades[0, 1].tolist() == [1, 1, 1] != shades[0, 0].tolist()


def test_plotroc_has_false_positives_on_x():
    t, y = np.array([0, 1, 0, 1]), np.array([0.1, 0.4, 0.6, 0.9])
    [axes] = nn.plotroc([t, 1 - t], [y, 1 - y], "Test").axes
    assert labels(axes) == ("Test ROC", "False Positive Rate", "True Positive Rate")
    assert legend_texts(axes) == ["Class 1", "Class 2"]
    assert axes.get_xlim() == axes.get_ylim() == (0, 1)
    [single] = nn.plotroc(t, y).axes
    for curve in line(axes, "Class 1"), line(single, "Class 1"):
        assert curve.get_xydata().tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]


@pytest.mark.parametrize("t", [[1, 1, 1], [1], [NAN, NAN]], ids=["constant", "one sample", "all masked"])
@pytest.mark.parametrize("plot", [nn.plotregression, nn.plotconfusion, nn.plotroc, nn.plotresponse])
def test_degenerate_targets_plot(plot, t):
    assert_draws_whole(plot(t, np.ones(len(t))))


def test_plotfit_draws_the_networks_function():
    x, t = np.array([2.0, 0, 1, 3]), np.array([[1, 2, 3, 4], [4, 0, NAN, 9]])
    net = nn.configure(nn.fitnet(3), x, t)
    figure = nn.plotfit(net, x, t, outputIndex=1)
    upper, lower = figure.axes
    assert labels(upper) == ("Function Fit for Output Element 2", "", "Output and Target")
    assert labels(lower) == ("", "Input", "Error")
    assert legend_texts(upper) == ["Targets", "Outputs", "Errors", "Fit"]
    grid, curve = line(upper, "Fit").get_data()
    assert (grid[0], grid[-1]) == (0, 3)
    np.testing.assert_allclose(curve, net(grid)[1])
    errors = (t - net(x))[1, [0, 1, 3]]
    np.testing.assert_allclose(line(lower, "Targets - Outputs").get_data(), [[2, 0, 3], errors])
    assert_draws_whole(figure)


def test_plotresponse_splits_masked_targets_into_sets():
    y = nn.con2seq([1.5, 1, 3.5])
    figure = nn.plotresponse(nn.con2seq([1, NAN, 3]), "Training", nn.con2seq([NAN, 2, NAN]), "Test", y)
    upper, lower = figure.axes
    assert (upper.get_title(), lower.get_xlabel()) == (
        "Response of Output Element 1 for Time-Series 1",
        "Time",
    )
    points = ["Training Targets", "Training Outputs", "Test Targets", "Test Outputs"]
    assert legend_texts(upper) == [*points, "Errors", "Response"]
    assert legend_texts(lower) == ["Targets - Outputs"]
    assert line(upper, "Test Targets").get_xydata().tolist() == [[2, 2]]
    assert line(upper, "Response").get_xydata().tolist() == [[1, 1.5], [2, 1], [3, 3.5]]
    bars = line(upper, "Errors").get_ydata().reshape(-1, 3)[:, :2]
    assert bars.tolist() == [[1, 1.5], [3, 3.5], [1, 2]]
    assert_draws_whole(figure)


def test_plotresponse_picks_an_element_and_a_sequence():
    t = nn.cell([[[1, 2], [3, 4]], [[5, 6], [7, 8]]])
    upper, _ = nn.plotresponse(t, t, "sampleIndex", 1, outputIndex=0).axes
    assert upper.get_title() == "Response of Output Element 1 for Time-Series 2"
    assert line(upper, "Targets").get_ydata().tolist() == [2, 6]


def test_merged_error_bars_keep_the_extremes():
    t = random(0).normal(size=50_000)
    _, lower = nn.plotresponse(t, 0 * t).axes
    heights = line(lower, "Errors").get_ydata()
    assert len(heights) < 10_000 and (np.nanmin(heights), np.nanmax(heights)) == (t.min(), t.max())


def test_ploterrcorr_is_not_normalised():
    e = random(0).normal(size=(2, 100))
    [axes] = nn.ploterrcorr(nn.con2seq(e), "outputIndex", 1).axes
    assert labels(axes) == ("Autocorrelation of Error 2", "Lag", "Correlation")
    assert legend_texts(axes) == ["Correlations", "Zero Correlation", "Confidence Limit"]
    expected = [np.mean(e[1, abs(lag) :] * e[1, : 100 - abs(lag)]) for lag in range(-20, 21)]
    np.testing.assert_allclose([bar.get_height() for bar in axes.containers[0]], expected)
    limit = 2 * np.mean(e[1] ** 2) / 10
    assert [each.get_ydata()[0] for each in axes.lines] == pytest.approx([0, limit, -limit])


def test_an_error_that_follows_its_input_peaks_at_that_lag():
    x = random(0).normal(size=400)
    [axes] = nn.plotinerrcorr(nn.con2seq(x), nn.con2seq(np.roll(x, 3))).axes
    assert axes.get_title() == "Correlation between Input 1 and Error 1 = Target 1 - Output 1"
    assert max(axes.containers[0], key=lambda bar: bar.get_height()).get_center()[0] == pytest.approx(3)
    assert axes.lines[1].get_ydata()[0] == pytest.approx(2 * x.var() / 20)


def test_an_inputs_offset_does_not_pass_for_a_correlation():
    x, e = random(0).normal(size=(2, 300)) + np.array([[98], [0.1]])
    [axes] = nn.plotinerrcorr(nn.con2seq(x), nn.con2seq(e)).axes
    heights = np.array([bar.get_height() for bar in axes.containers[0]])
    assert heights[23] == pytest.approx(np.mean(e[3:] * (x - x.mean())[:-3]))
    assert np.mean(abs(heights) > axes.lines[1].get_ydata()[0]) < 0.15


def test_the_limits_widen_for_the_scattered_errors_of_one_set():
    e = np.where(random(1).random(4000) < 0.15, random(0).normal(size=4000), NAN)
    [axes] = nn.ploterrcorr(nn.con2seq(e)).axes
    pairs = 4000 * 0.15**2
    assert axes.lines[1].get_ydata()[0] == pytest.approx(2 * np.nanmean(e**2) / np.sqrt(pairs), rel=0.15)


def test_errors_whose_products_overflow_are_refused():
    with pytest.raises(ValueError, match="past 1e"):
        nn.ploterrcorr([1e170, -1e170])


@pytest.mark.parametrize("e", [[0, 0, 0], [1], [1, NAN, 2]])
def test_degenerate_errors_plot(e):
    assert_draws_whole(nn.ploterrcorr(e))
    assert_draws_whole(nn.plotinerrcorr(e, e))


@pytest.mark.slow
@pytest.mark.parametrize("plot", [nn.plotregression, nn.plotconfusion, nn.plotroc, nn.plotresponse])
def test_a_million_samples_give_a_small_file(plot, tmp_path):
    plot(*classified(2, 10**6)).savefig(tmp_path / "plot.svg")
    assert (tmp_path / "plot.svg").stat().st_size < 3e6
