"""Where MATLAB's run learns, ours is MATLAB's. Where a default fails, ours learns and says how."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nntool as nn
from nntool import getwb, rng, train
from nntool.optim.table import OPTIMISERS
from nntool.training.fit import worst_fit
from nntool.training.task import define_task
from tests.resume.runs import bits

X, FAT = nn.bodyfat_dataset()
CONCRETE = nn.concrete_dataset()
TWO = np.delete(X, 1, axis=0), np.vstack([FAT, 454 * X[1]])  # percent and grams
RAMP = np.linspace(0, 1, 60)[None]
WAVE = 5 + 2 * np.sin(5 * RAMP)
CHANGED = "did not learn at the defaults"
pytestmark = pytest.mark.filterwarnings("ignore:The network did not learn")


def unscaled(trainer, outputs=1):
    return nn.newff([[0, 1]], [5, outputs], ["tansig", "purelin"], trainer)


def r2(t, y):
    t, y = np.asarray(t), np.asarray(y)
    return 1 - ((t - y) ** 2).mean(axis=-1) / t.var(axis=-1)


def trained(trainer, x, t, seed=0, hidden=10, options=None, **params):
    rng(seed)
    net = nn.fitnet(hidden, trainer)
    net.trainParam.update(params)
    return train(net, x, t, **options or {})


@pytest.mark.parametrize("data", [(X, FAT), CONCRETE])
@pytest.mark.parametrize("trainer", ["traingd", "traingdm"])
def test_gradient_descent_learns_the_sample_data_and_says_how(trainer, data):
    for seed in range(5):
        with pytest.warns(UserWarning, match=CHANGED) as caught:
            net = trained(trainer, *data, seed)
        assert r2(data[1], net(data[0])) > 0.5
        assert len(caught) == 1 and net.tr.remedy in str(caught[0].message) and "rate" in net.tr.remedy
        assert net.trainParam.lr == 0.01


def test_a_wide_net_gets_a_rate_that_it_can_bear():
    tr = trained("traingd", X, FAT, hidden=100).tr
    assert tr.best_perf < FAT.var() / 2 and not tr.stop.startswith("Training diverged")


@pytest.mark.parametrize(
    "between", [lambda net: net.copy(), lambda net: pickle.loads(pickle.dumps(net)), "save"]
)
def test_a_rate_set_by_hand_is_obeyed_even_at_its_default(between, tmp_path):
    rng(0)
    net = nn.configure(nn.fitnet(10, "traingd"), X, FAT)
    net.trainParam.lr = 0.01
    if between == "save":
        nn.save(tmp_path / "net", net=net)
    net = nn.load(tmp_path / "net")["net"] if between == "save" else between(net)
    result, tr = train(net, X, FAT)
    assert tr.stop.startswith("Training diverged") and "trainParam.lr" in tr.stop and not tr.remedy
    assert_array_equal(getwb(result), getwb(net))


@pytest.mark.parametrize("trainer", [*OPTIMISERS, "trainb"])
def test_targets_of_any_size_are_learned_as_well(trainer):
    x, t = X[:, :120], FAT[:, :120]
    fits = {
        scale: np.median([r2(t, trained(trainer, x, t * scale, seed, 3)(x) / scale) for seed in range(3)])
        for scale in (1, 1e-6, 3e-4, 1e-2, 1e4, 1e9)
    }
    assert min(fits.values()) > max(fits[1] - 0.15, 0.4), fits


@pytest.mark.parametrize(("trainer", "scale"), [("trainoss", 1e-3), ("trainbfg", 3e-4)])
def test_secant_methods_learn_small_targets(trainer, scale):
    x, t = CONCRETE
    assert np.median([r2(t, trained(trainer, x, t * scale, seed)(x) / scale) for seed in range(3)]) > 0.72


@pytest.mark.parametrize(("scale", "least"), [(1e6, 0.85), (1e-6, 0.6)])
def test_regularized_runs_learn_too(scale, least):
    rng(0)
    net, (x, t) = nn.fitnet(10), CONCRETE
    net.performParam.regularization = 0.1
    net, tr = train(net, x, t * scale)
    assert r2(t, net(x) / scale) > least
    assert tr.best_perf == pytest.approx(nn.perform(net, t * scale * tr.trainMask, net(x)), rel=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_a_second_output_in_smaller_units_is_learned_and_recorded_in_the_users_units(seed):
    (x, t), net = TWO, trained("trainlm", *TWO, seed)
    assert (r2(t, net(x)) > [0.6, 0.85]).all() and net.performParam.normalization == "none"
    measured = [nn.mse(t * net.tr[f"{name}Mask"], net(x)) for name in ("train", "val", "test")]
    assert_allclose([net.tr.best_perf, net.tr.best_vperf, net.tr.best_tperf], measured, rtol=1e-9)


def test_a_normalization_set_by_hand_is_obeyed_and_its_failure_named():
    rng(0)
    net = nn.fitnet(10)
    net.performParam.normalization = "none"
    net = train(net, *TWO)
    assert "alike" not in net.tr.remedy and "check your performParam.normalization" in net.tr.stop


def test_a_limit_set_by_hand_is_obeyed_and_its_failure_named():
    tr = trained("trainlm", X, FAT * 1e-9, min_grad=1e-7).tr
    assert tr.num_epochs == 0 and tr.stop.endswith("has not learned: check your trainParam.min_grad.")


def test_the_record_of_a_scaled_run_is_in_the_users_units():
    half = np.ptp(FAT) / 2
    plain, small = trained("trainlm", X, FAT / half).tr, trained("trainlm", X, FAT * 1e-9).tr
    assert not plain.remedy and small.remedy.startswith("the targets scaled")
    for state in "perf", "vperf", "tperf", "gradient", "mu":
        assert_allclose(small[state][:5], plain[state][:5] * (half * 1e-9) ** 2, rtol=1e-6)
    tr = trained("trainlm", X, FAT * 1e-9, goal=30e-18).tr
    assert tr.stop == "Performance goal met." and tr.perf[-1] <= 30e-18 < tr.perf[-2]


@pytest.mark.filterwarnings("error")
def test_a_run_that_learns_is_matlabs_and_costs_nothing_more():
    x, t = nn.simplefit_dataset()
    for data in (X, FAT), CONCRETE, (x, t * 0.003 / np.ptp(t)):
        tr = trained("trainlm", *data).tr
        assert (tr.remedy, tr.mu[0], tr.discarded.fevals) == ("", 0.001, 0)


@pytest.mark.parametrize(
    ("trainer", "params", "options"),
    [
        ("traingd", {"epochs": 3}, None),
        ("trainoss", {"epochs": 1}, None),
        ("traingd", {"time": 0}, None),
        ("traingd", {}, {"callback": lambda state: state.epoch == 2}),
    ],
)
def test_a_run_that_the_user_cut_short_is_left_alone(trainer, params, options):
    tr = trained(trainer, X, FAT, options=options, **params).tr
    assert not tr.remedy and not tr.discarded.fevals and tr.stop.startswith(("Maximum", "User"))


@pytest.mark.parametrize("trainer", ["trainlm", "trainscg", "trainbr", "traingdx"])
def test_noise_costs_a_bounded_amount(trainer):
    starts, noise = [], np.random.default_rng(0).normal(50, 20, (1, 252))
    trained(trainer, X[:2], noise, hidden=3, options={"callback": lambda s: starts.append(s.epoch == 0)})
    assert sum(starts) <= 3


def test_compare_counts_the_discarded_attempts():
    (run,) = nn.compare(["traingd"], X, FAT, seeds=1)
    tr = run.net.tr
    assert tr.discarded.epochs == 6 and run.epochs == tr.num_epochs + 6
    assert run.fevals == tr.fevals[-1] + 7 and run.time > tr.time[-1]
    (plain,) = nn.compare(["traingd"], X, FAT, seeds=1, remedies=False)
    assert (plain.epochs, plain.net.tr.remedy) == (6, "")


def test_a_recurrent_start_that_dies_is_replaced():
    (x, t), replaced = (series[:, :2000] for series in nn.maglev_dataset()), 0
    for seed in range(12):
        rng(seed)
        net = nn.layrecnet()
        net.trainParam.goal = 0.4 * np.var(np.asarray(t))
        xs, xi, ai, ts = nn.preparets(net, x, t)
        net = train(net, xs, ts, xi, ai)
        assert r2(ts, net(xs, xi, ai)) > 0.5
        replaced += "new starting weights" in net.tr.remedy
    assert replaced


@pytest.mark.filterwarnings("error:divideMode")
@pytest.mark.parametrize("seed", range(3))
def test_an_older_recurrent_network_trains_on_all_of_one_sequence(seed):
    rng(seed)
    t = np.repeat([1.0, 3, 1, 3], 20)
    x, ts = nn.con2seq(np.tile(np.cos(np.arange(1, 21)), 4) * t), nn.con2seq(t)
    net = nn.newelm(x, ts, [10, 1], ["tansig", "purelin"], "trainlm")
    net.trainParam.goal = 0.1
    assert r2(ts, train(net, x, ts)(x)) > 0.5


@pytest.mark.parametrize("scale", [1e-6, 0.01, 1])
def test_a_competitive_layer_clusters_small_data(scale):
    rng(0)
    x = nn.iris_dataset(nargout=1) * scale
    net = nn.competlayer(3)
    net = train(net, x)
    assert net(x).sum(axis=1).min() > 35 and bool(net.tr.remedy) == (scale < 1)


def test_too_few_samples_all_train_unless_the_division_was_set():
    x, t, solved = [[0, 0, 1, 1], [0, 1, 0, 1]], [0, 1, 1, 0], 0
    for seed in range(10):
        rng(seed)
        with pytest.warns(UserWarning, match="4 samples are too few to divide"):
            solved += nn.mse(t, train(nn.feedforwardnet(4), x, t)(x)) < 1e-6
    assert solved == 10
    net = nn.feedforwardnet(4)
    net.divideParam.trainRatio = 0.7
    assert len(train(net, x, t).tr.trainInd) == 2


@pytest.mark.parametrize("seed", range(10))
def test_trainbr_fits_a_few_exact_points(seed):
    x = np.linspace(-1, 1, 10)
    net = trained("trainbr", x, np.sin(4 * x), seed)
    assert r2(np.sin(4 * x)[net.tr.trainInd], net(x)[0, net.tr.trainInd]) > 0.99


def test_a_dead_output_layer_gets_a_new_start_and_the_stream_is_left_alone():
    (x, t), restarted = nn.simplefit_dataset(), 0
    for seed in range(30):
        rng(seed)
        net = nn.fitnet(10)
        net.layers[1].transferFcn = "poslin"
        net, following = train(net, x, t), nn.rand()
        rng(seed)
        assert r2(t, net(x)) > 0.9 and following == nn.rand(1, 10 + 11 + t.size + 1)[0, -1]
        restarted += "new starting weights" in net.tr.remedy
    assert restarted


def test_adapting_a_trained_network_does_not_wreck_it():
    x = np.linspace(0, 6, 60)
    t = 100 + 30 * np.sin(x) + np.random.default_rng(0).normal(0, 2.5, 60)
    net = trained("trainlm", x, t)
    before = nn.mse(t, net(x))
    for sample in 3, 17, 30, 41, 55:
        with pytest.warns(UserWarning, match="default rate would diverge"):
            net = nn.adapt(net, x[sample], t[sample], nargout=1)
    assert nn.mse(t, net(x)) < 2 * before


@pytest.mark.parametrize(
    "arguments",
    [
        lambda: (nn.fitnet(40, "traingd"), X, FAT),
        lambda: (nn.fitnet(10), *TWO),
        lambda: (rng(1), unscaled("trainlm"), RAMP, 1e4 * WAVE)[1:],
        lambda: (nn.fitnet(3, "trainscg"), X[:1], np.random.default_rng(2).normal(0, 9, (1, 252))),
        lambda: (nn.fitnet(10, "trainbr"), np.linspace(-1, 1, 10), 1e-6 * np.sin(np.linspace(-4, 4, 10))),
    ],
)
@pytest.mark.parametrize("stride", [1, 7])
def test_a_run_of_several_attempts_resumes_bit_for_bit(arguments, stride, tmp_path):
    path, seen = tmp_path / "run.npz", []
    net, *data = arguments()
    net.trainParam.epochs = 40 if net.trainFcn == "traingd" else 1000

    def pause(state):
        seen.append(state.epoch)
        return len(seen) % stride == 0 and not state.stop

    rng(2)
    unbroken = train(net, *data)
    rng(2)
    net = train(net, *data, CheckpointFile=path, callback=pause)
    while net.tr.stop == "User stop.":
        net = nn.resume(path, *data, callback=pause)
    assert seen.count(0) > 1
    assert bits(net) == bits(unbroken) == bits(nn.resume(path, *data)) == bits(nn.load(path)["net"])


def test_a_released_checkpoint_in_scaled_units_resumes(tmp_path):
    """The first release wrote this file at epoch 3. Never write it again."""
    x = np.arange(-20, 21) / 16
    path = shutil.copy(Path(__file__).parents[1] / "resume" / "layout1_scaled.npz", tmp_path)
    resumed = nn.resume(path, x, (x * x * x - x) / 2**30).tr
    unbroken = trained("trainlm", x, (x * x * x - x) / 2**30, hidden=3, epochs=8).tr
    assert_allclose(resumed.perf, unbroken.perf, rtol=1e-7)


def test_the_three_rules_that_stay_each_give_one_line():
    net = trained("trainlm", X, FAT)
    with pytest.warns(UserWarning, match="new split"):
        train(net, X, FAT)
    net = nn.fitnet(2, "trainbr")
    net.divideFcn = "divideind"
    net.divideParam = {"trainInd": range(100), "valInd": range(100, 130), "testInd": range(130, 150)}
    x, t = nn.iris_dataset()
    with pytest.warns(UserWarning, match="trainbr trains on valInd"):
        assert len(train(net, x, t).tr.trainInd) == 130
    net.trainFcn = "trainscg"
    with pytest.warns(UserWarning, match="no sample of class 3,"):
        train(net, x, t)
    with pytest.warns(UserWarning, match="no sample of class 0,"):
        train(net, x, 1 - t[2:])


@pytest.mark.parametrize("transfer", ["logsig", "satlin"])
def test_cross_entropy_does_not_reward_raising_every_output(transfer):
    rng(0)
    (x, t), net = nn.iris_dataset(), nn.patternnet(10)
    net.layers[1].transferFcn = transfer
    net, tr = train(net, x, t)
    y = net(x).clip(2**-52, 1 - 2**-52)
    terms = -t * np.log(y) - (1 - t) * np.log1p(-y)
    assert nn.perform(net, t, y) == pytest.approx(terms.mean())
    assert tr.best_perf == pytest.approx(terms[:, tr.trainInd].mean())
    assert transfer == "satlin" or (y.argmax(axis=0) == t.argmax(axis=0)).mean() > 0.9
    assert nn.crossentropy(t, np.ones_like(t)) > 1


@pytest.mark.parametrize("transfer", ["poslin", "purelin", "tansig"])
def test_cross_entropy_refuses_outputs_that_are_not_probabilities(transfer):
    net = nn.patternnet(10)
    net.layers[1].transferFcn = transfer
    with pytest.raises(ValueError, match=r"layers\[1\] is the output layer"):
        train(net, *nn.iris_dataset())


@pytest.mark.parametrize("seed", range(12))
def test_the_performance_bounds_the_fit(seed):
    draw = np.random.default_rng(seed)
    x, rows = draw.normal(size=(2, 200)), 1 + seed % 4
    classes = np.eye(rows + 1)[:, np.abs(x.sum(0) * 2).astype(int) % (rows + 1)][: rows + (rows > 1)]
    net, t = (nn.patternnet(3), classes) if seed % 3 else (nn.fitnet(3), draw.normal(size=(rows, 2)) @ x**2)
    net.divideFcn, net.trainParam.epochs = "dividetrain", seed
    net, tr = nn.train(net, x, t)
    shares = ((t - net(x)) ** 2).mean(axis=1) / t.var(axis=1)
    assert (
        shares <= worst_fit(define_task(net, x, t, None, None, None), tr.best_perf).train * (1 + 1e-9)
    ).all()


@pytest.mark.parametrize("trainer", OPTIMISERS)
@pytest.mark.parametrize("factor", [1e-6, 1e4, 1e9])
def test_outputs_without_processing_learn_in_any_unit(trainer, factor):
    rng(1)
    net, tr = train(unscaled(trainer), RAMP, factor * WAVE)
    assert r2(factor * WAVE, net(RAMP)) > 0.9
    by_hand = net.LW[1, 0] @ np.tanh(net.IW[0, 0] @ RAMP + net.b[0]) + net.b[1]
    assert_allclose(net(RAMP), by_hand, rtol=1e-9)
    assert_allclose(tr.best_perf, np.mean((factor * WAVE - by_hand) ** 2), rtol=1e-4, atol=1e-18 * factor**2)


def test_such_outputs_take_the_steps_of_scaled_targets():
    rng(1)
    start, t = unscaled("trainlm", 2), np.vstack([1e5 * WAVE, 3e5 - 1e5 * WAVE])
    scaled, settings = nn.mapminmax(t)
    seen, expected = [], []
    train(start, RAMP, t, callback=lambda state: seen.append((state.epoch, state.net(RAMP))))
    train(start, RAMP, scaled, callback=lambda state: expected.append(state.net(RAMP)))
    again = [epoch for epoch, _ in seen].index(0, 1)
    for (_, y), wanted in zip(seen[again : again + 5], expected[:5], strict=True):
        assert_allclose(nn.mapminmax("apply", y, settings), wanted, atol=1e-8)


@pytest.mark.parametrize("trainer", ["traingd", "traingdm"])
def test_inputs_without_processing_do_not_stall_gradient_descent(trainer):
    rng(0)
    net = train(nn.newff(nn.minmax(X), [5, 1], ["tansig", "purelin"], trainer), X, FAT)
    assert r2(FAT, net(X)) > 0.5
