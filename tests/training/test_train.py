"""The arguments, options and results of `train`."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nntool
from nntool import Cell, con2seq, configure, feedforwardnet, getwb, gmultiply, perform, rng, train
from nntool.optim.table import TRAINERS
from tests.training.memory import peak_memory

pytestmark = pytest.mark.filterwarnings("error", "ignore:The network did not learn")

X = np.random.default_rng(0).random((3, 40))
T = np.array([np.sin(3 * X[0]) + X[1], 50 * X[2] ** 2])


def small(trainer="trainlm", epochs=5):
    rng(3)
    net = configure(feedforwardnet(3, trainer), X, T)
    net.trainParam.epochs = epochs
    return net


def undivided(trainer="trainlm", epochs=5):
    net = small(trainer, epochs)
    net.divideFcn = ""
    return net


def with_value(array, index, value):
    array = array.astype(type(value))
    array[index] = value
    return array


def test_the_arguments_are_left_alone():
    net, x, t = feedforwardnet(3), X.copy(), T.copy()
    before = pickle.dumps(net)
    trained = train(net, x, t)
    assert pickle.dumps(net) == before
    assert_array_equal(x, X)
    assert_array_equal(t, T)
    trained.trainParam.epochs = 1
    assert trained.tr.trainParam.epochs == net.trainParam.epochs == 1000


def test_a_second_call_goes_on_with_the_same_weights_and_scaling():
    first = train(undivided(), X, T)
    x, t = 2 * X[:, :20], T[:, :20]
    second, tr = train(first, x, t)
    assert tr.perf[0] == pytest.approx(perform(first, t, first(x)))
    assert_array_equal(second.inputs[0].range, first.inputs[0].range)


@pytest.mark.parametrize("convert", [np.asfortranarray, np.ndarray.tolist, lambda a: a.astype(np.int16)])
def test_any_layout_or_type_of_data_gives_the_same_run(convert):
    x, t = np.round(100 * X), np.round(100 * T)
    assert_array_equal(getwb(train(undivided(), convert(x), convert(t))), getwb(train(undivided(), x, t)))


def test_nargout_gives_outputs_errors_and_final_states():
    net, tr, y, e = train(small(), X, T, nargout=4)
    assert tr is net.tr
    assert_array_equal(y, net(X))
    assert_array_equal(e, T - y)

    x, t = nntool.simpleseries_dataset()
    net = nntool.layrecnet(1, 2)
    net.trainParam.epochs = 2
    net, _, y, e, xf, af = train(net, x, t, nargout=6)
    assert (y, xf, af) == net(x, nargout=3)
    assert e == nntool.gsubtract(t, y)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    mode=st.sampled_from(["sample", "time", "sampletime", "value", "all", "none"]),
    function=st.sampled_from(["dividerand", "divideblock", "divideint"]),
    kind=st.sampled_from([feedforwardnet, nntool.timedelaynet, nntool.layrecnet]),
    steps=st.integers(5, 9),
    samples=st.integers(5, 9),
)
def test_every_mode_partitions_the_targets_as_its_masks_say(mode, function, kind, steps, samples):
    random = np.random.default_rng(steps)
    x, t = Cell([random.random((1, steps, samples))]), Cell([random.random((2, steps, samples))])
    net = kind(hiddenSizes=2)
    net.divideFcn, net.divideMode, net.trainParam.epochs = function, mode, 2
    net, tr = train(net, x, t)

    masks = tr.trainMask, tr.valMask, tr.testMask
    assert_array_equal(np.nansum([mask.signals[0] for mask in masks], axis=0), 1)
    measured = [perform(net, gmultiply(t, mask), net(x)) for mask in masks]
    assert_allclose(measured, [tr.best_perf, tr.best_vperf, tr.best_tperf])
    count = {"sample": samples, "time": steps, "sampletime": steps * samples, "none": steps * samples}
    positions = np.concatenate([tr.trainInd, tr.valInd, tr.testInd])
    assert sorted(positions) == list(range(count.get(mode, 2 * steps * samples)))


@pytest.mark.parametrize("normalization", ["none", "standard", "percent"])
@pytest.mark.parametrize("measure", ["mse", "sse", "mae", "sae"])
def test_measures_with_weights_regularization_and_missing_targets(measure, normalization):
    net = undivided("trainscg")
    net.performFcn = measure
    net.performParam.regularization, net.performParam.normalization = 0.2, normalization
    t, ew = with_value(T, (0, 5), np.nan), np.linspace(0, 2, 40)
    net, tr = train(net, X, t, ew=ew)

    span = {"none": np.ptp(T, axis=1, keepdims=True), "standard": 2, "percent": 1}[normalization]
    errors = (t - net(X)) * span / np.ptp(T, axis=1, keepdims=True)
    term = np.square if measure.endswith("se") else np.abs
    total = np.nanmean if measure.startswith("m") else np.nansum
    assert tr.best_perf == pytest.approx(0.8 * total(ew * term(errors)) + 0.2 * total(term(getwb(net))))


@pytest.mark.parametrize("load", [nntool.iris_dataset, nntool.spect_dataset])
def test_patternnet_classifies(load):
    rng(3)
    x, t = load()
    net, tr = train(nntool.patternnet(10), x, t)
    assert nntool.confusion(t, net(x))[0] < (0.05 if len(t) > 1 else 0.2)
    assert tr.best_perf == pytest.approx(nntool.crossentropy(t * tr.trainMask, net(x)))


def test_frozen_weights_stay():
    net = undivided()
    net.inputWeights[0, 0].learn = False
    trained = train(net, X, T)
    assert_array_equal(trained.IW[0, 0], net.IW[0, 0])
    assert perform(trained, T, trained(X)) == pytest.approx(trained.tr.best_perf)
    assert trained.tr.best_perf < trained.tr.perf[0] / 2


def test_processing_that_mixes_or_drops_rows():
    x, t = with_value(X, (1, 4), np.nan), np.vstack([T, np.full(40, 7.0)])
    net = feedforwardnet(3)
    net.inputs[0].processFcns = ["fixunknowns", "mapstd", "processpca"]
    net, tr = train(net, x, t)
    assert perform(net, t * tr.trainMask, net(x)) == pytest.approx(tr.best_perf)


def test_samples_with_nan_inputs_are_counted_and_left_out():
    with pytest.warns(UserWarning, match="NaN inputs leave 2 of the samples out") as caught:
        net = train(undivided(), with_value(X, (1, [0, 1]), np.nan), T)
    assert [warning.filename for warning in caught] == [__file__]
    assert_allclose(getwb(net), getwb(train(undivided(), X[:, 2:], T[:, 2:])))


def test_padding_gives_no_warning_and_adds_nothing():
    x, t = nntool.simpleseries_dataset()
    net = configure(nntool.layrecnet(1, 2), x, t)
    net.divideFcn, net.performFcn, net.trainParam.epochs = "", "sse", 0
    padded = [nntool.catsamples(series, series[:, :30], "pad") for series in (x, t)]
    apart = train(net, x, t).tr.best_perf + train(net, x[:, :30], t[:, :30]).tr.best_perf
    assert train(net, *padded).tr.best_perf == pytest.approx(apart)


def test_divideind_lists_from_one_get_a_warning():
    net = small()
    net.divideFcn = "divideind"
    net.divideParam.trainInd, net.divideParam.valInd = range(1, 30), range(30, 39)
    with pytest.warns(UserWarning, match="take 1 off"):
        assert train(net, X, T).tr.valInd.tolist() == list(range(30, 39))
    net.divideParam.testInd = [40]
    with pytest.raises(IndexError, match="take 1 off"):
        train(net, X, T)


def test_a_matrix_for_a_net_with_delays_gets_one_warning():
    with pytest.warns(UserWarning, match="con2seq") as caught:
        train(nntool.timedelaynet([0, 1], 2), X[0], T[0], nargout=3)
    assert len(caught) == 1


def test_one_sequence_divided_by_sample_gets_a_warning():
    with pytest.warns(UserWarning, match='divideMode = "time"'):
        assert train(small(), con2seq(X), con2seq(T)).tr.valInd.size == 0


def test_a_custom_network_is_given_weights_unless_zeros_were_asked_for():
    net = nntool.network(1, 2, [1, 1], [1, 0], [[0, 0], [1, 0]], [0, 1])
    net.layers[0].size, net.layers[0].transferFcn = 3, "tansig"
    net.trainFcn, net.trainParam.epochs = "trainlm", 20
    net = nntool.configure(net, X, T)
    with pytest.warns(UserWarning, match="Every weight is 0"):
        stuck = train(nntool.setwb(net, nntool.getwb(net)), X, T)
    rng(3)
    assert train(net, X, T).tr.best_perf < stuck.tr.best_perf / 2
    rng(3)
    for layer in net.layers:
        layer.initFcn = "initnw"
    assert train(nntool.init(net), X, T).tr.best_perf < stuck.tr.best_perf / 2


def test_trainlm_replaces_a_measure_that_is_not_squared():
    net = undivided()
    net.performFcn = "mae"
    net.performParam.regularization = 0.1
    with pytest.warns(UserWarning, match="'mae' is replaced by 'mse'"):
        trained, tr = train(net, X, T)
    assert (net.performFcn, trained.performFcn, tr.performFcn) == ("mae", "mse", "mse")
    assert tr.best_perf == pytest.approx(nntool.mse(trained, T, trained(X), regularization=0.1))
    assert tr.best_perf == pytest.approx(perform(trained, T, trained(X)))


def test_trainbr_sets_its_own_regularization():
    net = undivided("trainbr")
    net.performParam.regularization = 0.5
    with pytest.warns(UserWarning, match="its own regularization"):
        trained = train(net, X, T)
    assert_array_equal(getwb(trained), getwb(train(undivided("trainbr"), X, T)))


def test_a_callback_sees_each_epochs_network_and_can_stop():
    seen = []

    def watch(state):
        seen.append(perform(state.net, T, state.net(X)))
        return state.epoch == 3

    _, tr = train(undivided(), X, T, callback=watch)
    assert (tr.stop, tr.num_epochs) == ("User stop.", 3)
    assert_allclose(seen, tr.perf)


def test_a_users_function_gets_the_loops_stopping_and_record():
    def descend(objective, point):
        return point.w - 1e-4 * point.gradient

    builtin = small("traingd", epochs=50)
    builtin.trainParam.lr = 1e-4
    expected = train(builtin, X, T).tr
    tr = train(small(descend, epochs=50), X, T).tr
    assert (tr.trainFcn, tr.stop) == ("descend", expected.stop)
    assert_allclose(tr.vperf, expected.vperf)


def test_every_trainer_is_a_function_too():
    assert {getattr(nntool, name).__name__ for name in TRAINERS} == TRAINERS.keys()
    net = undivided(epochs=2)
    assert_array_equal(getwb(nntool.trainlm(net, X, T)), getwb(train(net, X, T)))
    _, tr = nntool.trainscg(net, X, T, callback=lambda state: state.epoch == 4)
    assert (tr.trainFcn, tr.num_epochs, net.trainFcn) == ("trainscg", 4, "trainlm")
    net.trainFcn = nntool.trainrp
    assert net.trainFcn == "trainrp"


def test_resource_options_do_not_change_the_result(capsys):
    with pytest.warns(UserWarning, match="trains on the CPU") as caught:
        net = train(undivided(), X, T, useParallel="yes", useGPU="yes", showResources="yes", reduction=2)
    assert len(caught) == 1
    assert "Computing Resources" in capsys.readouterr().out
    assert_array_equal(getwb(net), getwb(train(undivided(), X, T)))


@pytest.mark.parametrize("configured", [False, True])
@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        ((X[:, :30], T), {}, ValueError, "3 x 30 inputs and 2 x 40 targets"),
        ((X.T, T.T), {}, ValueError, "columns"),
        ((X[None], T), {}, ValueError, "1 x 3 x 40"),
        ((X[:, :0], T[:, :0]), {}, ValueError, "empty"),
        ((X,), {}, ValueError, "Expected targets"),
        ((con2seq(X), T), {}, ValueError, "both as sequences"),
        ((with_value(X, (0, 3), np.inf), T), {}, ValueError, "infinit"),
        ((X, with_value(T, (1, 3), -np.inf)), {}, ValueError, "infinit"),
        ((X, np.nan * T), {}, ValueError, "NaN"),
        ((np.nan * X, T), {}, ValueError, "NaN"),
        ((with_value(X, (0, 0), "a"), T), {}, TypeError, "text"),
        ((X, T + 1j), {}, TypeError, "real numbers"),
        ((X, T, "useGPU", "no"), {}, TypeError, "keywords"),
        ((X, T, X), {}, ValueError, "xi"),
        ((X, T), {"ew": [1, 2, 3]}, ValueError, "1 or 40 samples"),
        ((X, T), {"ew": -1}, ValueError, "0 or more"),
        ((X, T), {"epochs": 5}, TypeError, "epochs"),
        ((X, T), {"nargout": 7}, ValueError, "at most 6"),
        ((X, T), {"callback": "print"}, TypeError, "callback"),
        ((X, T), {"useGPU": "only"}, ValueError, "CPU"),
        ((X, T), {"useParallel": "maybe"}, ValueError, '"yes", "no" or a distributed.Client'),
        ((X, T), {"reduction": 0}, ValueError, "at least 1"),
    ],
)
def test_bad_input_gets_a_clear_error_and_changes_nothing(data, options, error, message, configured):
    net = small() if configured else feedforwardnet(3)
    before = pickle.dumps(net)
    with pytest.raises(error, match=message):
        train(net, *data, **options)
    assert pickle.dumps(net) == before


def test_an_infinite_target_is_refused_even_in_a_sample_that_no_set_uses():
    net = small()
    net.divideFcn = "divideind"
    net.divideParam.trainInd = range(30)
    with pytest.raises(ValueError, match="infinit"):
        train(net, X, with_value(T, (0, 39), np.inf))


def test_bad_names_and_parameters_are_refused_before_training():
    net = small()
    with pytest.raises(ValueError, match="trainlm"):
        net.trainFcn = "trainlmm"
    with pytest.raises(ValueError, match="epochs"):
        net.trainParam.epochs = -1
    assert train(net, X, T).tr.num_epochs == 5


def test_a_network_that_cannot_train_says_why():
    with pytest.raises(TypeError, match="Expected a network"):
        train(X, T)
    net = small()
    net.divideParam.trainRatio = 0
    with pytest.raises(ValueError, match="divideParam"):
        train(net, X, T)
    net.trainFcn = ""
    with pytest.raises(ValueError, match="no training function"):
        train(net, X, T)
    net = small()
    for part in net.inputWeights[0, 0], net.layerWeights[1, 0], net.biases[0], net.biases[1]:
        part.learn = False
    with pytest.raises(ValueError, match="nothing to learn"):
        train(net, X, T)


def test_the_packed_tiles_are_the_only_copy_of_the_data():
    x = np.random.default_rng(0).random((20, 100_000))
    t = x[:1] ** 2
    net = feedforwardnet(4, "traingd")
    net.trainParam.epochs = 1
    train(net, x[:, :100], t[:, :100])  # loads the kernels, which are not to be counted
    with peak_memory() as peak:
        train(net, x, t)
    assert peak.bytes < 1.3 * (x.nbytes + t.nbytes)


def test_a_callback_may_be_any_callable_and_nothing_else():
    class Networks(list):  # false while it is empty
        def __call__(self, state):
            self.append(state.net)

    net, seen = feedforwardnet(2), Networks()
    net.trainParam.epochs = 2
    train(net, X, T, callback=seen)
    assert len(seen) == 3
    with pytest.raises(TypeError, match="function of one argument for callback, got str"):
        train(net, X, T, callback="stop")
