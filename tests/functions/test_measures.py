from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from nntool import cell, con2seq, crossentropy, mae, mse, msereg, sae, sse
from nntool.functions.measures import MEASURES
from nntool.params import ParamSet

nan = np.nan
T = np.array([[0.0, 2, 4], [10, 30, 20]])
Y = T - [[1, -1, 2], [0, 5, -10]]


def net(name="mse", ranges=None, **params):
    return SimpleNamespace(
        performFcn=name,
        performParam=ParamSet(name, MEASURES[name].params).update(params),
        weight_vector=lambda: np.array([3.0, -1.0]),
        output_ranges=lambda: ranges,
    )


@pytest.mark.parametrize(("measure", "expected"), [(mse, 131 / 6), (sse, 131), (mae, 19 / 6), (sae, 19)])
def test_every_call_form_gives_one_float(measure, expected):
    forms = [(T - Y,), (T, Y), (net(), T, Y), (net(), T, Y, 1), (T - Y, net()), (con2seq(T), con2seq(Y))]
    values = [measure(*args) for args in forms]
    assert values == approx([expected] * len(forms))
    assert {type(value) for value in values} == {float}


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 999), rows=st.integers(1, 3), samples=st.sampled_from([2, 7, 20_000]))
def test_weighted_measures_with_gaps_match_numpy(seed, rows, samples):
    t, y, ew = np.random.default_rng(seed).random((3, rows, samples))
    t[0, 1::5] = y[-1, 2::9] = nan
    ew = [ew, ew[:1], ew[:, :1]][seed % 3]
    assert mse(t, y, ew) == approx(np.nanmean(ew * (t - y) ** 2))
    assert sae(t, y, ew) == approx(np.nansum(ew * abs(t - y)))
    entropy = -t * np.log(y) - (1 - t) * np.log(1 - y)
    assert crossentropy(t, y, ew) == approx(np.nanmean(ew * entropy))
    if rows > 1:
        y /= y.sum(axis=0)
        assert crossentropy(t, y, ew) == approx(np.nanmean(ew * -t * np.log(y)))


def test_cell_weights_apply_to_steps_outputs_or_elements():
    t, y = cell([[[1], [2]], [[3], [4]]], [5, 6]), cell([[[0], [0]], [[0], [0]]], [0, 0])
    assert sae(t, y, con2seq([1, 10])) == 8 + 130
    assert sae(t, y, cell([1], [10])) == 10 + 110
    assert sae(t, y, cell([[[1], [0]]], [2])) == 4 + 22


def test_crossentropy_is_finite_at_zero_and_one():
    assert crossentropy([1, 0], [0, 1]) == approx(-np.log(np.finfo(float).eps))


def test_a_mean_of_nothing_is_nan():
    assert np.isnan(mse([nan, nan]))
    assert sse([nan]) == 0


def test_a_diverged_output_is_not_ignored():
    assert mse([1, 2], [np.inf, 2]) == np.inf


def test_regularization_mixes_in_the_weights():
    assert mse(net(regularization=0.25), T, Y) == approx(0.75 * 131 / 6 + 0.25 * 5)
    assert sse(net(), T, Y, regularization=0.5) == approx((131 + 10) / 2)
    assert mae(net(regularization=0.25), T, Y) == approx(19 / 6)
    assert msereg(T - Y, net()) == approx(0.9 * 131 / 6 + 0.1 * 5)
    assert msereg(net("msereg", ratio=0.5), T, Y) == approx((131 / 6 + 5) / 2)


def test_normalization_uses_the_networks_ranges_or_else_the_targets():
    assert sse(T, Y, normalization="standard") == approx(6 / 4 + 125 / 100)
    assert sae(net(), T, Y, normalization="percent") == approx(4 / 4 + 15 / 20)
    assert sse(net("sse", np.array([[0, 1], [7, 7]]), normalization="percent"), T, Y) == approx(131)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: mse(T, Y.T), ValueError, "2 x 3 and 3 x 2"),
        (lambda: mse(con2seq(T), Y), ValueError, "con2seq"),
        (lambda: mse([np.inf], [np.inf]), ValueError, "finite targets"),
        (lambda: mse(T, Y, [1, 2]), ValueError, "1 or 3 samples"),
        (lambda: mse(T, Y, [1, -1, 1]), ValueError, "0 or more"),
        (lambda: mse(T, Y, [1, nan, 1]), ValueError, "finite error weights"),
        (lambda: mse(T, Y, regularization=0.1), TypeError, "network"),
        (lambda: mse(net(), T, Y, regularization=2), ValueError, "0 to 1"),
        (lambda: mse(net(), T, Y, 1, "regularization", 0.1), TypeError, "keywords"),
        (lambda: mse(T, normalization="standard"), TypeError, "ranges"),
        (lambda: mse(T, None), TypeError, "outputs"),
        (lambda: crossentropy(T), TypeError, "errors alone"),
        (lambda: crossentropy(T, Y, normalization="standard"), ValueError, "normalization"),
    ],
)
def test_wrong_calls_say_what_is_wrong(call, error, words):
    with pytest.raises(error, match=words):
        call()
