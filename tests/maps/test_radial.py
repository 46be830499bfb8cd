"""newrbe, newrb, newgrnn, newpnn and newhop."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RBFInterpolator
from scipy.io import loadmat
from scipy.linalg import qr

from nntool import (
    cell,
    getwb,
    ind2vec,
    init,
    load,
    newgrnn,
    newhop,
    newpnn,
    newrb,
    newrbe,
    save,
    sim,
    vec2ind,
)
from nntool.data import pieces
from nntool.families import interpolation

quick = settings(max_examples=20, derandomize=True, deadline=None, database=None)
P, T = [1, 2, 3], [2, 4.1, 5.9]
PATTERNS = np.array([[-1.0, 1], [-1, -1], [1, 1]])


def gaussians(centres, x, spread):
    return 0.5 ** (((centres[:, :, None] - x[:, None]) ** 2).sum(axis=0) / spread**2)


def least_error(centres, x, t, spread, bias=True):
    a = np.vstack([gaussians(centres, x, spread), np.full(x.shape[1], float(bias))])
    return np.mean((t - np.linalg.lstsq(a.T, t.T)[0].T @ a) ** 2)


def test_the_manuals_values():
    assert_allclose(newrbe(P, T)(P), [T], atol=1e-13)
    # The two nearest samples weigh 2^-0.25 each and the third 2^-2.25, which gives 3.3666...
    assert newgrnn(P, T)(1.5).item() == pytest.approx((4 * 2 + 4 * 4.1 + 5.9) / 9, abs=1e-14)
    x = np.random.default_rng(0).random((2, 301))
    assert newrbe(x, x[0]).numWeightElements == 1205


def test_newrbe_rebuilds_matlabs(shared):
    saved = load(shared / "matlab" / "newrbe_01.mat")
    net = newrbe(saved["ptrain"], saved["ttrain"], saved["ss"])
    assert net.name == saved["mushbiorbe"].name
    assert_allclose(getwb(net), getwb(saved["mushbiorbe"]), atol=1e-12)
    assert_allclose(net(saved["ptest"]), saved["atest"], atol=1e-12)


def test_newrb_takes_its_centres_in_matlabs_order(shared):
    path = shared / "matlab" / "newrb_01.mat"
    theirs, x = load(path)["net"], np.arange(-9, 9)
    targets = loadmat(path, squeeze_me=True)["net"]["outputs"].item()[1]["exampleOutput"].item()
    net = newrb(x, targets, 0, 2)
    assert_array_equal(net.IW[0, 0], theirs.IW[0, 0])
    assert_allclose(net.b[0], theirs.b[0], rtol=1e-15)
    assert_allclose(net(x), theirs(x), atol=1e-8)


def test_newpnn_rebuilds_matlabs(shared):
    saved = load(shared / "matlab" / "pnn_01.mat")
    net = newpnn(saved["five"], saved["t"], 0.0036)
    assert_allclose(getwb(net), getwb(saved["net2"]), rtol=1e-14)
    assert_array_equal(vec2ind(net(saved["five"])), np.ravel(saved["yc"]))


@quick
@given(st.integers(1, 9), st.integers(10, 37), st.integers(1, 140), st.integers(2, 4))
def test_weighted_designs_follow_their_formulas(inputs, centres, queries, outputs):
    random = np.random.default_rng(centres)
    x, new, t = (
        random.random((inputs, centres)),
        random.random((inputs, queries)),
        random.random((outputs, centres)),
    )
    a = gaussians(x, new, 0.4)
    assert_allclose(newgrnn(x, t, 0.4)(new), t @ a / a.sum(axis=0), rtol=1e-12)
    classes = ind2vec(t.argmax(axis=0) + 1, outputs)
    assert_array_equal(newpnn(x, classes, 0.4)(new).argmax(axis=0), (classes @ a).argmax(axis=0))


@pytest.mark.parametrize("design", [newgrnn, newrbe])
def test_an_input_whose_square_would_overflow_is_refused(design):
    with pytest.raises(ValueError, match=r"1e\+160, which is past 1e\+150"):
        design(P, T)([1, 1e160])


def test_far_from_every_centre_the_nearest_decides():
    far = [-1e6, 2.4, 50, 1e6, np.nan]
    assert_allclose(newgrnn(P, T, 0.001)(far), [[2, 4.1, 5.9, 5.9, np.nan]])
    assert_array_equal(vec2ind(newpnn(P, ind2vec([3, 1, 2]), 0.001)(far)), [3, 1, 2, 2, np.nan])


def test_simulation_holds_no_table_of_centres_by_samples():
    random = np.random.default_rng(0)
    net, new = newgrnn(random.random((2, 500)), random.random(500)), random.random((2, 40_000))
    net(new[:, :1])
    tracemalloc.start()
    net(new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 500 * 40_000 / 4


def test_a_large_exact_design_is_scipys_interpolant():
    random = np.random.default_rng(0)
    x, t, new = random.random((4, 523)), random.random((2, 523)), random.random((4, 50))
    theirs = RBFInterpolator(x.T, t.T, kernel="gaussian", epsilon=np.log(2) ** 0.5 / 0.15, degree=0)
    assert_allclose(newrbe(x, t, 0.15)(new), theirs(new.T).T, atol=1e-9)


@pytest.mark.parametrize(("work", "sure_pivot"), [(2**24, 1e-12), (2**24, 1), (900, 1)])
def test_a_small_exact_design_leaves_out_the_weight_that_pivoting_does(work, sure_pivot, monkeypatch):
    monkeypatch.setattr(pieces, "WORK_PER_PIECE", work)
    monkeypatch.setattr(interpolation, "_SURE_PIVOT", sure_pivot)
    random = np.random.default_rng(0)
    x, t = random.random((3, 43)), random.random((5, 43))
    system, expected = np.vstack([gaussians(x, x, 0.2), np.ones(43)]).T, np.zeros((44, 5))
    kept = qr(system, pivoting=True)[2][:43]
    expected[kept] = np.linalg.solve(system[:, kept], t.T)
    net = newrbe(x, t, 0.2)
    assert_allclose(np.hstack([net.LW[1, 0], net.b[1]]), expected.T, atol=1e-11)
    assert_allclose(newrb(x, t, 0, 0.2)(x), t, atol=1e-11)


@pytest.mark.parametrize("count", [40, 600])
def test_repeated_samples_and_wide_spreads_give_least_squares(count):
    x = np.linspace(-1, 1, count // 2)
    t = np.sin(3 * x)
    net = newrbe(np.r_[x, x], np.r_[t + 0.1, t - 0.1], 0.5)
    assert_allclose(net(x)[0], t, atol=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_newrb_follows_a_greedy_search_that_solves_afresh(seed):
    random = np.random.default_rng(seed)
    x, t = random.random((2, 27)), random.random((1, 27))
    net, tr = newrb(x, t, 0, 0.2, 8)
    chosen = []
    for _ in range(8):
        errors = {i: least_error(x[:, [*chosen, i]], x, t, 0.2, False) for i in range(27) if i not in chosen}
        chosen.append(min(errors, key=errors.get))
    assert_array_equal(net.IW[0, 0], x[:, chosen].T)
    assert_allclose(tr.perf, [least_error(x[:, chosen[:k]], x, t, 0.2) for k in range(9)], rtol=1e-9)
    assert tr.perf[-1] == pytest.approx(np.mean((net(x) - t) ** 2))
    assert tr.stop == "Maximum number of neurons reached."


def test_newrb_stops_at_the_goal_and_prints_on_request(capsys):
    x = np.linspace(-1, 1, 41)
    t = np.array([np.sin(4 * x), 0 * x, x**2])
    net, tr = newrb(x, t, 1e-4, 0.3, None, 2)
    assert np.mean((net(x) - t) ** 2) <= 1e-4 < tr.perf[-2]
    lines = capsys.readouterr().out.splitlines()
    assert lines == [f"NEWRB, neurons = {k}, MSE = {tr.perf[k]:g}" for k in tr.epoch[::2]]


def test_newrb_says_when_its_goal_is_out_of_reach():
    x = np.linspace(-1, 1, 30)
    with pytest.warns(UserWarning, match="smaller spread"):
        net, tr = newrb(x, np.sin(9 * x), 1e-3, 100)
    assert net.layers[0].size < 30
    assert tr.perf[-1] == pytest.approx(np.mean((net(x) - np.sin(9 * x)) ** 2), rel=1e-2)


@pytest.mark.parametrize("design", [newrb, newrbe])
def test_too_many_samples_are_refused_before_allocating(design):
    x = np.broadcast_to(1.0, (1, 10**8))
    tracemalloc.start()
    with pytest.raises(ValueError, match="at most 10,000 samples"):
        design(x, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


@pytest.mark.parametrize("design", [newrb, newrbe, newgrnn, newpnn])
def test_a_design_checks_its_data_and_survives_a_file(design, tmp_path):
    x, t = np.array([1, 2, np.nan, 3]), ind2vec([1, 2, 1, 1])
    with pytest.warns(UserWarning, match="1 of 4 samples"):
        net = design(x, t, spread=0.1)
    assert_allclose(net(P), t[:, [0, 1, 3]], atol=1e-12)
    save(tmp_path / "net", net=net)
    assert_array_equal(init(load(tmp_path / "net")["net"])(P), net(P))
    for arguments, spread, message in [
        ((P, [1, 2]), 1, "same number of samples"),
        (([1, np.inf], [[1, 0], [0, 1]]), 1, "finite"),
        (([], []), 1, "empty"),
        (([np.nan], [1]), 1, "without NaN"),
        ((P, T), 0, "spread"),
    ]:
        with pytest.raises(ValueError, match=message):
            design(*arguments, spread=spread)


def test_newpnn_refuses_class_numbers():
    with pytest.raises(ValueError, match="ind2vec"):
        newpnn(P, [1, 2, 1])


def test_hopfield_weights_are_the_manuals():
    net = newhop(PATTERNS)
    assert_allclose(net.LW[0, 0], np.diag([1.1618, 0.2231, 0.2231]), atol=5e-5)
    assert_allclose(net.b[0].T, [[0, -0.8546, 0.8546]], atol=5e-5)


@quick
@given(st.integers(1, 12), st.integers(1, 6), st.integers(0, 99))
def test_every_pattern_is_stable(size, count, seed):
    t = np.random.default_rng(seed).choice([-1.0, 1.0], (size, count))
    assert_allclose(sim(newhop(t), count, None, t), t, atol=1e-12)


def test_hopfield_runs_in_the_forms_that_scripts_use():
    net, start = newhop(PATTERNS), np.array([[-0.3], [-0.8], [0.1]])
    states = [start]
    for _ in range(12):
        states.append(np.clip(net.LW[0, 0] @ states[-1] + net.b[0], -1, 1))
    assert_array_equal(states[-1], PATTERNS[:, :1])
    for x in (1, 12), [1, 12], [12], cell([12]), cell([1, 12]), cell(0, 12):
        for ai in start, [start], cell([start]), start.ravel():
            y, _, af = net(x, None, ai, nargout=3)
            assert_allclose(np.asarray(y), np.hstack(states[1:]), atol=1e-15)
            assert_array_equal(af[0], y[-1])
    assert_allclose(sim(net, 1, [], start), states[1], atol=1e-15)
    with pytest.raises(ValueError, match="3 x 2"):
        sim(net, (2, 5), None, start)
    with pytest.raises(ValueError, match="no input"):
        sim(net, PATTERNS)
    with pytest.raises(ValueError, match=r"2 \* T - 1"):
        newhop([[0, 1], [1, 0]])
