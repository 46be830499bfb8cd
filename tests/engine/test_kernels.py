"""Accuracy of the vector functions, layers without derivatives, missing values, and threads."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nntool.engine import programs
from nntool.engine.job import Job
from nntool.engine.layout import layout_for
from nntool.engine.objective import NetObjective
from nntool.engine.plan import Batch, Model, Subset, Weighting
from nntool.engine.simulation import Simulator
from nntool.functions.loss import Loss, Term
from nntool.functions.scaling import Scaling
from nntool.kernels.codes import Transfer
from nntool.kernels.pool import one_thread
from tests.reference import TRANSFERS, make_plan, random_case, simulate

EPS = np.finfo(float).eps
NONE = Subset(np.empty(0, np.intp))


def unscaled(plan):
    return Model(plan, Scaling.identity(sum(plan.inputs)), Scaling.identity(plan.output_size))


def neuron(function):
    return unscaled(make_plan([1], [(1, function, False, [(0, True, (0,))])], [0]))


def through(function, n):
    return Simulator(neuron(function)).static(np.ones(1), np.array([n], float))[0]


def objective_of(model, weights, x, t, loss=None):
    subsets = [Subset(np.arange(t[0].size)), NONE, NONE]
    return NetObjective(model, weights, Batch(x), t, subsets, loss or Loss())


def elman():
    links = [(0, True, (0,)), (0, False, (1,))]
    layers = [(3, Transfer.TANH, True, links), (1, Transfer.LINEAR, True, [(0, False, (0,))])]
    model = unscaled(make_plan([1], layers, [1]))
    return model, np.random.default_rng(0).normal(size=model.plan.size)


@pytest.mark.parametrize("function", [Transfer.TANH, Transfer.LOGISTIC])
def test_sigmoids_are_within_four_roundings(function):
    sizes = np.concatenate([np.geomspace(1e-300, 690, 20_001), np.linspace(0, 25, 50_001)])
    n = np.concatenate([sizes, -sizes])
    exact = TRANSFERS[function](n.astype(np.longdouble))
    assert np.all(np.abs(through(function, n) - exact) <= 4 * EPS * np.abs(exact))


def test_huge_net_inputs_saturate():
    n = [-1e308, -1e5, 1e5, 1e308]
    assert through(Transfer.TANH, n).tolist() == [-1, -1, 1, 1]
    assert through(Transfer.LOGISTIC, n) == pytest.approx([0, 0, 1, 1], abs=1e-300)
    assert through(Transfer.GAUSSIAN, n).tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize("y", np.geomspace(1e-15, 0.999, 25))
def test_the_logarithm_is_within_four_roundings(y):
    x, t = np.full((1, 1, 1), y), np.ones((1, 1, 1))
    objective = objective_of(neuron(Transfer.LINEAR), np.ones(1), x, t, Loss(Term.CROSS_ENTROPY))
    assert objective.value(np.ones(1)) == pytest.approx(-np.log(y), rel=4 * EPS, abs=0)


@pytest.mark.parametrize("function", Transfer)
def test_nan_stays_nan_and_in_its_own_column(function):
    y = through(function, [0.25, np.nan, 0.5])
    assert np.isnan(y).tolist() == [False, True, False]


def test_the_inverse_has_its_slope_although_a_tile_is_padded():
    x, t = np.array([[[0.5, 2.0, 4.0]]]), np.zeros((1, 1, 3))
    value, gradient = objective_of(neuron(Transfer.INVERSE), np.ones(1), x, t).gradient(np.ones(1))
    assert (value, gradient[0]) == pytest.approx((np.mean(x**-2), -2 * np.mean(x**-2)))


@pytest.mark.parametrize("multiplies", [False, True])
@pytest.mark.parametrize("weighting", Weighting)
@pytest.mark.parametrize("function", [Transfer.GAUSSIAN, Transfer.WINNER])
def test_radial_and_competitive_layers(function, weighting, multiplies):
    plan = make_plan([3, 2], [(7, function, True, [(0, True, (0,)), (1, True, (0,))])], [0])
    links = tuple(link._replace(weighting=weighting) for link in plan.layers[0].links)
    model = unscaled(
        dataclasses.replace(plan, layers=(plan.layers[0]._replace(links=links, multiplies=multiplies),))
    )
    random = np.random.default_rng(0)
    weights, x = random.normal(size=plan.size) / 2, random.random((5, 150))
    expected = simulate(model, weights, Batch(x[:, None]))[0][:, 0]
    np.testing.assert_allclose(Simulator(model).static(weights, x), expected, rtol=1e-12)


def test_the_first_of_equal_maxima_wins():
    model = unscaled(make_plan([1], [(3, Transfer.WINNER, False, [(0, True, (0,))])], [0]))
    assert Simulator(model).static(np.array([1.0, 2, 2]), np.ones((1, 1))).ravel().tolist() == [0, 1, 0]


def test_a_long_simulation_is_done_in_blocks():
    case = random_case(4, "taps", 3, 140_001)
    y, _ = Simulator(case.model).sequence(case.weights, case.batch)
    np.testing.assert_allclose(y, simulate(case.model, case.weights, case.batch)[0], atol=1e-12)


def test_samples_with_nan_inputs_are_left_out():
    model, random = neuron(Transfer.TANH), np.random.default_rng(0)
    x, t = random.normal(size=(2, 1, 1, 200))
    known = random.random(200) < 0.9
    gappy = objective_of(model, np.ones(1), np.where(known, x, np.nan), t)
    clean = objective_of(model, np.ones(1), x[..., known], t[..., known])
    assert gappy.skipped == np.count_nonzero(~known)
    assert gappy.gradient(np.ones(1)) == clean.gradient(np.ones(1))


@pytest.mark.parametrize("samples", [2, 5])
def test_padding_of_short_sequences_adds_nothing(samples):
    model, weights = elman()
    x, t = np.random.default_rng(1).normal(size=(2, 1, 20, samples))
    t[:, 12:, 1] = np.nan
    expected = objective_of(model, weights, x, t).gradient(weights)
    x[:, 12:, 1] = np.nan
    padded = objective_of(model, weights, x, t)
    assert padded.skipped == 0
    np.testing.assert_array_equal(padded.gradient(weights)[1], expected[1])


def test_a_nan_inside_a_loop_is_refused():
    model, weights = elman()
    x = np.ones((1, 9, 2))
    x[0, 4, 1] = np.nan
    with pytest.raises(ValueError, match="step 4 of sequence 1"):
        Simulator(model).sequence(weights, Batch(x))
    with pytest.raises(ValueError, match="step 4 of sequence 1"):
        objective_of(model, weights, x, np.ones((1, 9, 2)))


def test_what_the_kernel_could_not_check_is_refused_first():
    model, weights = elman()
    x = np.ones((1, 3, 1))
    with pytest.raises(ValueError, match="infinity"):
        objective_of(model, weights, x * np.inf, x)
    with pytest.raises(ValueError, match="infinity"):
        objective_of(model, weights, x, x * np.inf)
    with pytest.raises(ValueError, match="nothing to train on"):
        objective_of(model, weights, x, x * np.nan)
    with pytest.raises(ValueError, match="learnable weights"):
        objective_of(model, weights, x, x).gradient(weights[1:])
    with pytest.raises(ValueError, match="only 0 rows"):
        Simulator(model).sequence(weights, Batch(x[:0]))


def test_a_loop_without_delay_is_refused():
    model = unscaled(make_plan([1], [(1, Transfer.TANH, False, [(0, True, (0,)), (0, False, (0,))])], [0]))
    with pytest.raises(ValueError, match="no delay"):
        Simulator(model).static(np.ones(2), np.ones((1, 1)))


@pytest.mark.parametrize("arguments", [(3, "static", 1, 60_000), (3, "loops", 200, 70)], ids=str)
def test_results_do_not_depend_on_who_runs_the_chunks(arguments):
    case = random_case(*arguments)

    def results(_):
        objective = NetObjective(*case)
        gradients = [objective.gradient(case.start)[1] for _ in range(20)]
        return np.concatenate([*gradients, objective.curvature(case.start).ravel()])

    with one_thread():
        alone = results(0)
    with ThreadPoolExecutor(3) as callers:
        for together in [results(0), *callers.map(results, range(3))]:
            np.testing.assert_array_equal(together, alone)
    assert alone[0] == pytest.approx(case.value(case.start + 1e-30j * np.eye(case.start.size)[0]).imag * 1e30)


@pytest.mark.parametrize("count", [5, 300])
def test_any_strides_give_the_same_outputs(count):
    model = unscaled(make_plan([2], [(1, Transfer.LINEAR, False, [(0, True, (0,))])], [0]))
    x = np.random.default_rng(0).normal(size=(2, count))
    records = np.zeros((2, count), [("flag", "i1"), ("value", "f8")])
    records["value"] = x
    views = records["value"], np.asfortranarray(x), x[::-1, ::-1].copy()[::-1, ::-1], x.repeat(2, 1)[:, ::2]
    for view in views:
        np.testing.assert_allclose(Simulator(model).static(np.array([1.0, 2]), view), [x[0] + 2 * x[1]])


def test_a_job_refuses_data_that_lies_between_words():
    layout = layout_for(make_plan([2], [(1, Transfer.LINEAR, True, [(0, True, (0,))])], [0]), 1)
    askew = np.zeros(8 * layout.size + 1, np.uint8)[1:].view(float)[None]
    with pytest.raises(ValueError, match="multiple of 8 bytes"):
        Job(programs.simulation(layout), askew, np.zeros(200), 8, layout.columns)
