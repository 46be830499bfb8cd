"""The engine against the NumPy reference and finite differences, on random graphs."""

import numpy as np
import pytest

from nntool.engine.objective import NetObjective
from nntool.engine.simulation import Simulator
from nntool.functions.loss import Term
from nntool.kernels.codes import Transfer
from nntool.objective import Line
from tests.reference import make_plan, random_case, simulate

# Sizes of one, below a vector, between vectors, and across tiles and windows.
SHAPES = [
    *[("static", 1, samples) for samples in (1, 7, 94, 128, 301)],
    *[("taps", steps, samples) for steps, samples in ((1, 1), (9, 3), (140, 1))],
    *[("loops", steps, samples) for steps, samples in ((1, 1), (2, 9), (7, 1), (6, 3), (19, 5))],
]
CASES = [(seed + 100 * place, *shape) for place, shape in enumerate(SHAPES) for seed in range(10)]
CASES += [(seed, "loops", 133, 1) for seed in range(3)]
LONG = [(seed, "loops", 530, 1 + seed % 2 * 4) for seed in range(20, 40)]  # past the rings' ends


def assert_close(actual, expected):
    np.testing.assert_allclose(
        actual, expected, rtol=0, atol=1e-11 * max(np.abs(expected).max(initial=0), 1e-3)
    )


@pytest.mark.parametrize("arguments", CASES, ids=str)
def test_outputs_and_states_match_the_reference(arguments):
    case = random_case(*arguments)
    results = Simulator(case.model).sequence(case.weights, case.batch)
    for actual, expected in zip(results, simulate(case.model, case.weights, case.batch), strict=True):
        assert actual.shape == expected.shape
        assert_close(actual, expected)


@pytest.mark.parametrize("arguments", CASES, ids=str)
def test_values_and_gradients_match_the_reference(arguments):
    case = random_case(*arguments, term=Term(arguments[0] % 10 % 4))
    objective = NetObjective(*case)
    objective.gradient(case.start[::-1].copy())  # nothing may be left over from an earlier call
    value, gradient = objective.gradient(case.start)
    assert_close(value, case.value(case.start))
    assert_close(gradient, case.derivatives(case.value))
    assert objective.value(case.start) == pytest.approx(value, rel=1e-13)
    for w in case.start, case.start / 2:
        for subset, held_out in enumerate(objective.held_out(w), 1):
            assert_close(np.nan_to_num(held_out), case.value(w, subset) if case.factors(subset).any() else 0)


@pytest.mark.parametrize("arguments", CASES, ids=str)
def test_gauss_newton_terms_match_a_dense_jacobian(arguments):
    case = random_case(*arguments)
    objective = NetObjective(*case)
    objective.curvature(case.start / 2)
    assert_close(objective.curvature(case.start), case.curvature())


@pytest.mark.parametrize("arguments", CASES[::3], ids=str)
def test_slopes_match_finite_differences(arguments):
    case = random_case(*arguments)._replace(through_time=True)
    direction = np.random.default_rng(0).normal(size=case.start.size)
    line = NetObjective(*case).line(case.start, direction)
    value, slope = line.probe(0.01)
    assert value == pytest.approx(case.value(case.start + 0.01 * direction), rel=1e-11)
    assert slope == pytest.approx(
        (line.value(0.01 + 1e-7) - line.value(0.01 - 1e-7)) / 2e-7, rel=1e-5, abs=1e-7 * value
    )


@pytest.mark.parametrize("sizes", [(200, 3, 1), (3, 29, 2), (2, 13, 11, 7), (30, 7, 1)], ids=str)
def test_layers_wider_than_the_blocks(sizes):
    layers = [
        (size, Transfer.TANH, True, [(max(i - 1, 0), i == 0, (0,))]) for i, size in enumerate(sizes[1:])
    ]
    case = random_case(1, "static", 1, 45, plan=make_plan(sizes[:1], layers, [len(layers) - 1]))
    objective = NetObjective(*case)
    assert_close(objective.gradient(case.start)[1], case.derivatives(case.value))
    assert_close(objective.curvature(case.start), case.curvature())


@pytest.mark.parametrize("samples", [1, 4])
def test_a_loop_wider_than_the_blocks(samples):
    layers = [
        (17, Transfer.TANH, True, [(0, True, (0,)), (0, False, (1,))]),
        (2, Transfer.LINEAR, True, [(0, False, (0,))]),
    ]
    case = random_case(2, "loops", 5, samples, plan=make_plan([2], layers, [1]))
    objective = NetObjective(*case)
    assert_close(objective.gradient(case.start)[1], case.derivatives(case.value))
    assert_close(objective.curvature(case.start), case.curvature())


@pytest.mark.parametrize("seed", range(6))
def test_kept_lines_agree_with_full_evaluations(seed):
    random = np.random.default_rng(seed)
    layers = [
        (5, Transfer.TANH, True, [(0, True, (0,)), (1, True, (0, 1))]),
        (3, Transfer.LOGISTIC, False, [(0, False, (0,))]),
        (2, Transfer.SOFTMAX, True, [(1, True, (0,)), (1, False, (0,))]),
    ]
    plan = make_plan([100, 7], layers, [2], lambda: random.random() < 0.3)
    case = random_case(seed, "taps", 1, 1500, plan=plan)
    objective, w = NetObjective(*case), case.start
    for _ in range(3):
        direction = random.normal(size=w.size)
        line = objective.line(w, direction)
        assert type(line) is not Line
        for step in 0.02, 0.05:  # the second follows a full evaluation elsewhere
            exact = case.value(w + (step + 1e-30j) * direction)
            assert line.probe(step) == pytest.approx((exact.real, exact.imag * 1e30), rel=1e-10)
            assert line.value(step) == pytest.approx(exact.real, rel=1e-12)
            point = line.point(step)
        w = point.w
        np.testing.assert_array_equal(point.gradient, NetObjective(*case).gradient(w)[1])


@pytest.mark.parametrize("arguments", LONG, ids=str)
def test_long_sequences_along_one_direction(arguments):
    case = random_case(*arguments)
    objective, direction = NetObjective(*case), np.random.default_rng(0).normal(size=case.start.size)
    objective.gradient(case.start / 2)
    stepped = case.start + 1e-30j * direction
    assert objective.gradient(case.start)[1] @ direction == pytest.approx(
        case.value(stepped).imag * 1e30, rel=1e-9
    )
