import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.polynomial import Polynomial

from nntool.optim.interpolation import (
    backtracking_minimum,
    cubic_minimum,
    parabola_minimum,
    quadratic_minimum,
)
from nntool.optim.ray import Ray
from nntool.optim.searches import SEARCHES
from tests.optim.problems import Function, Perceptron, Quadratic, minimise, noisy_sine, started

NET = Perceptron(*noisy_sine(20, 0.1, seed=0), hidden=3)
DEFAULTS = vars(started("traincgf", NET, NET.start(0)).params)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=100)
guesses = st.floats(-6, 3).map(lambda power: 10**power)


def search(name, objective, w, guess, **params):
    """Search along -g. Return the distance, and a ray on which to check it."""
    value, g = objective.gradient(w)
    length = float(np.linalg.norm(g))
    ray = Ray(objective.line(w, -g), length, value, -length, guess)
    with np.errstate(all="ignore"):
        return SEARCHES[name](ray, SimpleNamespace(**DEFAULTS | params)), ray


@quick
@given(st.integers(0, 10**6), guesses, st.floats(1e-5, 0.04), st.floats(0.05, 0.9), st.booleans())
def test_the_strong_wolfe_conditions_hold(seed, guess, decrease, flatten, toolbox):
    params = {"alpha": decrease, "beta": flatten} if toolbox else {"sigma1": decrease, "sigma2": flatten}
    distance, ray = search("srchcha" if toolbox else "srchwolfe", NET, NET.start(seed, 3), guess, **params)
    value, slope = ray.probe(distance)
    assert value <= ray.value0 + decrease * distance * ray.slope0
    assert abs(slope) <= flatten * abs(ray.slope0)


@quick
@given(st.integers(0, 10**6), guesses)
def test_backtracking_ends_lower_and_within_its_longest_step(seed, guess):
    distance, ray = search("srchbac", NET, NET.start(seed, 3), guess)
    assert 0 < distance <= max(guess, 100)
    assert ray.value(distance) < ray.value0


def trials(name, f, guess, **params):
    """Search a polynomial from 0. Return the result, and each distance tried."""
    tried = []

    def noted(w):
        tried.extend([w[0]] * (w[0] not in tried))
        return f(w[0]), f.deriv()(w)

    return search(name, Function(noted), np.zeros(1), guess, **params)[0], tried[1:]


def test_srchcha_extends_threefold_and_then_fits_a_cubic():
    cubic = Polynomial([0, -192, 0, 1])  # least at 8
    assert trials("srchcha", cubic, 1) == (pytest.approx(8), pytest.approx([1, 3, 10, 8]))
    assert trials("srchcha", cubic, 7.9)[1] == pytest.approx([7.9])  # near enough
    assert trials("srchcha", cubic, 8.5)[1] == pytest.approx([8.5, 7.65])  # lower, but past the minimum


def test_srchcha_keeps_away_from_the_ends_of_its_bracket():
    parabola = Polynomial([1, -0.2, 1])  # least at 0.1
    assert trials("srchcha", parabola, 20)[1] == pytest.approx([20, 2, 0.2, 0.1])
    assert trials("srchcha", parabola, 16, gama=0.25)[1] == pytest.approx([16, 4, 1, 0.25, 0.1])


def test_srchbac_backtracks_by_a_parabola_and_then_by_cubics():
    assert trials("srchbac", Polynomial([0, -4, 1]), 10)[1] == pytest.approx([10, 2])
    assert trials("srchbac", Polynomial([0, -3, 0, 1]), 300)[1] == pytest.approx([300, 30, 3, 1])
    assert trials("srchbac", Polynomial([0, -2, 1]), 1.999)[1] == pytest.approx([1.999, 0.9995])


def test_srchbac_goes_on_from_a_steep_point_and_returns_the_lowest():
    wall = Polynomial([0, -1, 0, 0, 0, 0, 0, 0, 1])
    distance, tried = trials("srchbac", wall, 2)
    assert tried == pytest.approx([2, 0.2, 0.2 + 0.2 * 1.8, 0.56 + 0.2 * 1.44])
    assert distance == min(tried, key=wall)
    distance, tried = trials("srchbac", wall, 2.2)
    assert distance == min(tried, key=wall) != tried[-1]


def test_srchbac_doubles_a_first_trial_that_is_too_short():
    assert trials("srchbac", Polynomial([0, -16, 1]), 1)[1] == pytest.approx([1, 2, 4, 8])


@quick
@given(st.sampled_from(["srchgol", "srchbre", "srchhyb"]), guesses, st.sampled_from([20, 1000]))
def test_interval_searches_locate_the_minimum_to_their_tolerance(name, guess, scale_tol):
    valley = Function(lambda w: (np.exp(w[0]) - 5 * w[0], np.exp(w) - 5))
    distance, ray = search(name, valley, np.zeros(1), guess, scale_tol=scale_tol)
    assert abs(distance - math.log(5)) <= distance / scale_tol
    assert (ray.gevals > 0) == (name == "srchhyb")


def test_parabolas_and_cubics_save_evaluations():
    counts = {
        name: search(name, Quadratic(3), np.zeros(3), 0.5, scale_tol=1e4)[1].fevals for name in SEARCHES
    }
    assert counts["srchcha"] <= 3
    assert counts["srchbre"] < counts["srchgol"] / 2


@pytest.mark.parametrize("name", sorted(set(SEARCHES) - {"srchwolfe"}))
def test_the_longest_step_is_respected(name):
    slope = Function(lambda w: (1e4 - w[0], -1))
    assert search(name, slope, np.zeros(1), 1, bmax=7, max_step=7)[0] == 7


@pytest.mark.parametrize("name", SEARCHES)
def test_a_false_slope_ends_the_run_where_it_began(name):
    liar = Function(lambda w: (1 + w[0] ** 2, 1))
    outcome = minimise("traincgp", liar, [0], searchFcn=name)
    assert (outcome.stop, outcome.weights) == ("Minimum step size reached.", 0)
    assert outcome.histories["fevals"][-1] < 65


def test_a_failed_search_is_tried_again_along_the_gradient():
    calls = []

    def second_call_fails(ray, params):
        calls.append(ray.slope0)
        return 0 if len(calls) == 2 else SEARCHES["srchcha"](ray, params)

    histories = minimise("traincgp", NET, NET.start(0), epochs=3, searchFcn=second_call_fails).histories
    assert histories["restarts"].tolist() == [0, 0, 1, 1]
    assert calls[2] == pytest.approx(-histories["gradient"][1])


@pytest.mark.parametrize("result", [None, -1.0, math.nan, math.inf, "1", (1.0, 2.0)])
def test_a_users_search_must_return_a_distance(result):
    with pytest.raises((TypeError, ValueError), match="result of searchFcn must be a finite distance"):
        minimise("traincgf", NET, NET.start(0), searchFcn=lambda ray, params: result)


def test_interpolation_is_exact_on_polynomials():
    cubic = Polynomial([5, -6, -1.5, 1])  # least at 2
    slope = cubic.deriv()
    for a, b in (0, 3), (3, 0), (0.5, 1):
        assert cubic_minimum((a, cubic(a), slope(a)), (b, cubic(b), slope(b))) == pytest.approx(2)
    assert backtracking_minimum(5, -6, 4, cubic(4), 7, cubic(7)) == pytest.approx(2)
    assert quadratic_minimum(9, -6, 1, 4) == parabola_minimum(0, 9, 1, 4, 5, 4) == 3
    assert np.isnan([quadratic_minimum(9, -6, 1, 3), cubic_minimum((0, 0, -1), (1, -1, -1))]).all()
