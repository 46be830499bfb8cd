"""Each method's steps against its formula, written with whole vectors and matrices."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nntool.kernels.directions import inner_products
from nntool.optim.searching import Products
from nntool.optim.secant import MOST_BFGS_WEIGHTS
from nntool.optim.spectral import VARIANTS
from tests.optim.problems import Function, Perceptron, Quadratic, minimise, noisy_sine, started

NET = Perceptron(*noisy_sine(30, 0.05, seed=0), hidden=4)
START = NET.start(3, spread=3)
DESCENT = [name for name, variant in VARIANTS.items() if variant.descent]


def exact_search(ray, params):
    """Exact on a quadratic."""
    return ray.slope0 / (ray.slope0 - ray.probe(1.0)[1])


def path(name, epochs, **params):
    """Return the weights and the gradients of a run, a row for each epoch."""
    weights = []
    minimise(name, NET, START, lambda state: weights.append(state.weights), epochs=epochs, **params)
    return np.array(weights), np.array([NET.gradient(w)[1] for w in weights])


def assert_along(step, direction):
    np.testing.assert_allclose(step / np.linalg.norm(step), direction / np.linalg.norm(direction), atol=1e-8)


def turn(variant, g0, g, d, multiple, **params):
    """Return traindsp's next direction after a given step."""
    method = started("traindsp", Function(lambda w: (1, g), len(g)), 0 * g, variant=variant, **params)
    method.g0, method.d, method.multiple, method.a = g0, d, multiple, multiple * np.linalg.norm(d)
    return method.direction(Products(*inner_products(g, g0, d)))


def random_step(seed, size, scale):
    """Return g0, g, d and a multiple, with d downhill from g0 and y'd positive, as after a Wolfe step."""
    random = np.random.default_rng(seed)
    g0, g, d = random.normal(size=(3, size))
    d *= -np.sign(g0 @ d)
    y = g * scale - g0
    return g0, g0 + y * np.sign(y @ d), d, 10 ** random.uniform(-3, 2)


@pytest.mark.parametrize("size", [2, 5, 9])
@pytest.mark.parametrize(
    ("name", "params"),
    [(name, {}) for name in ("traincgf", "traincgp", "traincgb", "trainoss", "trainbfg", "trainlbfgs")]
    + [("traindsp", {"variant": v, "correction": c}) for v in VARIANTS for c in ("spectral", "printed")],
)
def test_exact_searches_end_a_quadratic_in_n_steps(name, params, size):
    problem = Quadratic(size, condition=50, seed=size)
    outcome = minimise(name, problem, np.zeros(size), epochs=size, searchFcn=exact_search, **params)
    gradient = outcome.histories["gradient"]
    assert gradient[size] < 1e-10 * gradient[0] < 1e-5 * gradient[size - 1]
    assert outcome.histories["restarts"][-1] == 0


def test_scaled_conjugate_gradient_restarts_after_its_first_step():
    outcome = minimise("trainscg", Quadratic(40, condition=1.5), np.zeros(40), epochs=3)
    assert outcome.histories["restarts"].tolist() == [0, 1, 1, 1]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.sampled_from(DESCENT),
    st.sampled_from(["spectral", "printed"]),
    st.floats(0.251, 5),
    st.integers(0, 10**6),
    st.integers(1, 12),
    st.floats(1e-3, 1e3),
)
def test_the_descent_bound_holds_whatever_the_search(variant, correction, C, seed, size, scale):
    g0, g, d, multiple = random_step(seed, size, scale)
    delta = (g - g0) @ d / (multiple * d @ d) if VARIANTS[variant].spectral else 1
    new = turn(variant, g0, g, d, multiple, C=C, correction=correction)
    assert g @ new <= -(1 - 1 / (4 * C)) * (g @ g) / delta * (1 - 1e-9)


@pytest.mark.parametrize("variant", DESCENT)
def test_descent_variants_never_restart_on_a_net(variant):
    assert not minimise("traindsp", NET, START, epochs=150, variant=variant).histories["restarts"].any()


@pytest.mark.parametrize("correction", ["spectral", "printed"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_spectral_directions_follow_the_paper(variant, correction):
    C, xi, norm = 0.7, 2.0, np.linalg.norm
    for seed in range(40):
        g0, g, d, multiple = random_step(seed, 4, 1.0)
        s, y = multiple * d, g - g0
        delta = 1 if variant in ("perry", "dp") else y @ s / (s @ s)
        u = y - delta * s
        sp = g @ u / (delta * y @ d)
        dsp = sp - C * norm(y - s if correction == "printed" else u) ** 2 * (g @ d) / (delta * (y @ d) ** 2)
        beta = {
            "perry": sp,
            "sp": sp,
            "dp": dsp,
            "dsp": dsp,
            "dsp1": max(dsp, -C * (u @ u) * abs(g @ s) / (delta * (y @ d) ** 2)),
            "dsp2": max(dsp, -1 / (delta * norm(d) * min(xi, norm(g0)))),
        }[variant]
        new = turn(variant, g0, g, d, multiple, C=C, xi=xi, correction=correction)
        np.testing.assert_allclose(new, -g / delta + beta * d, rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "beta"),
    [("traincgf", lambda g, g0: g @ g / (g0 @ g0)), ("traincgp", lambda g, g0: g @ (g - g0) / (g0 @ g0))],
)
def test_two_term_directions_restart_every_n_epochs(name, beta):
    w, g = path(name, NET.size + 3)
    d = -g[0]
    for k in range(1, len(w)):
        assert_along(w[k] - w[k - 1], d)
        d = -g[k] + (k != NET.size) * beta(g[k], g[k - 1]) * d


def test_powell_beale_directions():
    w, g = path("traincgb", 30)
    d, dt, yt, third_terms = -g[0], None, None, 0
    for k in range(1, 30):
        y, last = g[k] - g[k - 1], d
        d = -g[k] + g[k] @ y / (last @ y) * last
        if abs(g[k] @ g[k - 1]) >= 0.2 * g[k] @ g[k]:
            dt, yt = last, y
        elif dt is not None:
            d, third_terms = d + g[k] @ yt / (dt @ yt) * dt, third_terms + 1
        assert_along(w[k + 1] - w[k], d)
    assert 3 < third_terms < 26


@pytest.mark.parametrize("name", ["traincgf", "traincgp", "traincgb"])
def test_the_first_trial_would_repeat_the_last_fall_or_else_the_last_step(name):
    outcome = minimise(name, NET, START, epochs=25)
    perf, slope, guess, a = (outcome.histories[state] for state in ("perf", "dperf", "delta", "a"))
    by_fall = 2 * np.diff(perf[:-1]) / slope[2:]
    assert (outcome.states[5:], a[0]) == (["gradient", "val_fail", "a"], 1)
    assert guess[1] == pytest.approx(2 * perf[0] / -slope[1])
    np.testing.assert_allclose(guess[2:], np.maximum(by_fall, a[1:-1]))
    assert 0 < np.count_nonzero(by_fall < a[1:-1]) < len(by_fall)


def test_one_step_secant_first_tries_its_whole_direction_however_long():
    outcome = minimise("trainoss", NET, START, epochs=1, max_step=1e-3)
    assert outcome.histories["delta"][1] == outcome.histories["gradient"][0] > 1


def bfgs_matrix(pairs, scale=1.0):
    identity = np.eye(NET.size)
    inverse = scale * identity
    for s, y in pairs:
        left = identity - np.outer(s, y) / (s @ y)
        inverse = left @ inverse @ left.T + np.outer(s, s) / (s @ y)
    return inverse


@pytest.mark.parametrize(("name", "memory"), [("trainbfg", 99), ("trainoss", 1), ("trainlbfgs", 3)])
def test_secant_directions_are_those_of_the_bfgs_matrix(name, memory):
    w, g = path(name, 10, searchFcn="srchwolfe", **({"memory": memory} if name == "trainlbfgs" else {}))
    pairs = list(zip(np.diff(w, axis=0), np.diff(g, axis=0), strict=True))
    for k in range(1, 10):
        s, y = pairs[k - 1]
        scale = s @ y / (y @ y) if name == "trainlbfgs" else 1.0
        assert_along(pairs[k][0], -bfgs_matrix(pairs[:k][-memory:], scale) @ g[k])


def test_bfgs_refuses_a_large_net_before_evaluating_it():
    with pytest.raises(MemoryError, match=r"16,385.*trainlbfgs"):
        minimise("trainbfg", Function(None), np.zeros(MOST_BFGS_WEIGHTS + 1))


def test_gradient_descent_with_and_without_momentum():
    w, g = path("traingd", 5, lr=0.05)
    np.testing.assert_allclose(np.diff(w, axis=0), -0.05 * g[:-1], atol=1e-15)
    w, g = path("traingdm", 5, lr=0.05, mc=0.8)
    steps = np.diff(w, axis=0)
    np.testing.assert_allclose(steps[0], -0.05 * g[0], atol=1e-15)
    np.testing.assert_allclose(steps[1:], 0.8 * steps[:-1] - 0.05 * 0.2 * g[1:-1], atol=1e-15)


def test_traingdx_drops_its_momentum_with_a_discarded_step():
    w, g = path("traingdx", 40, lr=1.0)
    lr, dw, discarded = 1.0, -g[0], 0
    for k, (old, new) in enumerate(pairwise(w)):
        dw = 0.9 * dw - lr * 0.1 * g[k]
        change = NET.value(old + dw) / NET.value(old)
        np.testing.assert_allclose(new, old if change > 1.04 else old + dw, atol=1e-13)
        lr *= 0.7 if change > 1.04 else 1.05 if change < 1 else 1
        if change > 1.04:
            dw, discarded = -lr * g[k], discarded + 1
    assert 1 < discarded < 30


def test_resilient_steps_grow_shrink_and_are_capped():
    w, g = path("trainrp", 25, deltamax=0.1)
    sizes = np.full(NET.size, 0.07)
    for k in range(25):
        sizes = np.minimum(sizes * np.where(g[k] * g[max(k - 1, 0)] > 0, 1.2, 0.5), 0.1)
        np.testing.assert_allclose(w[k + 1] - w[k], -sizes * np.sign(g[k]), atol=1e-14)


def test_traingda_raises_keeps_and_lowers_its_rate():
    w, g = path("traingda", 120, lr=0.2)
    lr, factors = 0.2, set()
    for k, (old, new) in enumerate(pairwise(w)):
        change = NET.value(old - lr * g[k]) / NET.value(old)
        np.testing.assert_allclose(new, old if change > 1.04 else old - lr * g[k], atol=1e-13)
        factor = 0.7 if change > 1.04 else 1.05 if change < 1 else 1
        lr, factors = lr * factor, factors | {factor}
    assert factors == {0.7, 1, 1.05}


def test_scaled_conjugate_gradient_follows_mollers_steps():
    """With a first damping large enough to matter, and each of the branches taken."""
    taken = set()
    for damping in 5e-7, 10.0:
        weights, _ = path("trainscg", 30, lambda_=damping)
        w, (value, g), curvature = START, NET.gradient(START), None
        d = -g
        for k in range(30):
            dd, descent = d @ d, -d @ g
            if curvature is None:
                h = 5e-5 / np.sqrt(dd)
                curvature = d @ (NET.gradient(w + h * d)[1] - g) / h
            damped = curvature + damping * dd
            if damped <= 0:
                damped, damping = damping * dd - damped, 2 * (damping - damped / dd)
                taken.add("indefinite")
            trial = w + descent / damped * d
            new_value, new_g = NET.gradient(trial)
            quality = 2 * damped * (value - new_value) / descent**2
            if quality >= 0:
                d = -new_g + (k % NET.size > 0) * new_g @ (new_g - g) / descent * d
                w, value, g, curvature = trial, new_value, new_g, None
            if quality >= 0.75:
                damping /= 4
            elif quality < 0.25:
                damping += damped * (1 - quality) / dd
            taken.add("good" if quality >= 0.75 else "poor" if quality >= 0 else "rejected")
            np.testing.assert_allclose(weights[k + 1], w, atol=1e-5)
    assert taken == {"indefinite", "good", "poor", "rejected"}


@pytest.mark.parametrize("name", ["trainlm", "trainbr"])
def test_damped_steps_solve_the_normal_equations(name):
    weights, _ = path(name, 8, mu=0.001)
    mu, identity, effective, retries = 0.001, np.eye(NET.size), NET.size, 0
    for old, new in pairwise(weights):
        alpha, beta = 0, 1
        if name == "trainbr":
            alpha, beta = effective / (2 * old @ old), (NET.terms - effective) / (2 * NET.value(old))
        jacobian, errors = NET.jacobian(old), NET.errors(old)
        matrix, uphill = beta * jacobian.T @ jacobian / NET.terms, beta * errors @ jacobian / NET.terms
        while True:
            trial = old - np.linalg.solve(matrix + (mu + alpha) * identity, uphill + alpha * old)
            if beta * (NET.value(trial) - NET.value(old)) + alpha * (trial @ trial - old @ old) < 0:
                break
            mu, retries = mu * 10, retries + 1
        np.testing.assert_allclose(new, trial, atol=1e-8)
        mu *= 0.1
        if name == "trainbr":
            effective = NET.size - alpha * np.trace(
                np.linalg.inv(beta * NET.curvature(new) + alpha * identity)
            )
    assert retries or name == "trainbr"
