"""A training on the cluster gives the record and the weights that one process gives."""

from contextlib import nullcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nntool import (
    Cell,
    closeloop,
    configure,
    feedforwardnet,
    iris_dataset,
    layrecnet,
    narxnet,
    patternnet,
    preparets,
    rng,
    timedelaynet,
)
from nntool.optim.searches import SEARCHES
from nntool.optim.table import OPTIMISERS
from nntool.training.cluster import sharding
from tests.cluster.common import assert_same_training, problem, remote, seeded

pytestmark = pytest.mark.slow


def agree(client, net, *data, rtol=1e-9):
    assert_same_training(seeded(net, *data, useParallel=client), seeded(net, *data), rtol)


def agree_lazily(client, net, x, t, *rest, chunks=37):
    got = seeded(net, remote(x, chunks), remote(t, 50), *rest, useParallel=client)
    expected = seeded(net, x, t, *rest)
    assert_same_training(got, expected)
    assert_allclose(got(x), expected(x), rtol=1e-9, atol=1e-9)


def sequences(count, steps=15):
    x = np.random.default_rng(1).normal(size=(2, steps, count))
    return Cell([x]), Cell([np.tanh(x[:1].cumsum(axis=1) + x[1:])])


@pytest.mark.parametrize("trainer", OPTIMISERS)
def test_every_batch_trainer(client, trainer):
    # trainscg divides a difference of gradients by sigma, and their rounding with it.
    agree(client, feedforwardnet(4, trainer), *problem(), rtol=1e-7 if trainer == "trainscg" else 1e-9)


@pytest.mark.parametrize("search", ["srchbac", "srchgol"])
def test_searches_that_ask_for_values_alone(client, search):
    assert search in SEARCHES
    net = feedforwardnet(4, "traincgp")
    net.trainParam.searchFcn = search
    agree(client, net, *problem())


def test_a_users_own_trainer_runs_on_the_caller(client):
    net = feedforwardnet(4)
    net.trainFcn = lambda objective, point: point.w - 0.01 * point.gradient
    agree(client, net, *problem())


@pytest.mark.parametrize(
    ("trainer", "measure", "normalization"),
    [
        ("trainlm", "mse", "standard"),
        ("trainlm", "sse", "none"),
        ("traingdx", "mae", "percent"),
        ("trainrp", "sae", "none"),
    ],
)
def test_measures_with_regularization_and_error_weights(client, trainer, measure, normalization):
    x, t = problem()
    net = feedforwardnet(4, trainer)
    net.performFcn = measure
    net.performParam.update({"regularization": 0.3, "normalization": normalization})
    for ew in np.linspace(0, 2, 120), [[1], [3]]:
        agree_lazily(client, net, x, t, None, None, ew)


def test_error_weights_as_a_dask_array(client):
    x, t = problem()
    got = seeded(feedforwardnet(3), x, remote(t), None, None, remote(abs(t)), useParallel=client)
    assert_same_training(got, seeded(feedforwardnet(3), x, t, None, None, abs(t)))


def test_cross_entropy_on_whole_numbers(client):
    x, t = iris_dataset()
    agree_lazily(client, patternnet(3, "traincgb"), (x * 10).astype(np.int16), t.astype(bool))


@pytest.mark.parametrize("function", ["divideblock", "divideint", "divideind", "dividetrain"])
def test_divide_functions(client, function):
    net = feedforwardnet(3)
    net.divideFcn = function
    if function == "divideblock":  # the second shard has nothing to train on
        net.divideParam.update({"trainRatio": 0.4, "valRatio": 0.3, "testRatio": 0.3})
    if function == "divideind":  # the lists overlap, and leave samples out
        net.divideParam.update({"trainInd": range(80), "valInd": range(70, 100), "testInd": [0, 119]})
    agree_lazily(client, net, *problem())


@pytest.mark.parametrize("mode", ["value", "none", "sampletime"])
def test_divide_modes_on_a_matrix(client, mode):
    net = feedforwardnet(3)
    net.divideMode = mode
    agree_lazily(client, net, *problem())


@pytest.mark.parametrize("mode", ["sample", "time", "sampletime", "value"])
@pytest.mark.parametrize("make", [timedelaynet, layrecnet])
def test_sequences_with_their_states(client, make, mode):
    x, t = sequences(9)
    net = make([1, 2], 3)
    net.divideMode = mode
    net = configure(net, x, t)
    xs, xi, ai, ts = preparets(net, x, t)
    if make is layrecnet:
        net.LW[0, 0] = net.LW[0, 0] / 4  # a chaotic loop would magnify the rounding of the sums
        ai = Cell([np.random.default_rng(2).normal(size=state.shape) for state in ai.signals])
    agree(client, net, xs, ts, xi, ai, Cell([np.linspace(1, 2, 13)[None, :, None]]))


@pytest.mark.parametrize("count", [1, 3])
def test_a_closed_loop_runs_each_sequence_whole(client, count):
    x, t = sequences(count, 40)
    net = closeloop(narxnet([1, 2], [1, 2], 3))
    net.trainFcn = "trainrp"
    xs, xi, ai, ts = preparets(net, x, None, t)
    with pytest.warns(UserWarning, match="one thread of the cluster") if count == 1 else nullcontext():
        agree(client, net, xs, ts, xi, ai)


@pytest.mark.filterwarnings("ignore:NaN inputs")
@pytest.mark.parametrize("mode", ["time", "sampletime", "value"])
@pytest.mark.parametrize(("count", "states"), [(1, True), (2, False)])
def test_a_long_series_is_cut_in_time(client, monkeypatch, mode, count, states):
    x, t = sequences(count, 64)
    x.signals[0][0, 26] = np.nan  # it reaches into the next shard
    net = narxnet([0, 4], [1, 2], 3)
    net.divideMode = mode
    net.inputs[0].processFcns = ["mapstd", "processpca"]
    xs, xi, _, ts = preparets(net, x, None, t)
    monkeypatch.setattr(sharding, "MOST_SHARD_BYTES", 8)
    task = sharding.define_on(client, net, xs, ts, xi, None, None)
    assert len(sharding.place_shards(client, task, sharding.seats(client))) == 60 // 4
    agree(client, net, xs, ts, xi if states else None, None, Cell([np.linspace(1, 2, 60)[None, :, None]]))


def test_missing_values_are_left_out_and_counted_over_all_shards(client):
    x, t = problem()
    x[1, [3, 50, 110]] = t[0, 55:] = np.nan
    with pytest.warns(UserWarning, match="NaN inputs") as caught:
        agree_lazily(client, feedforwardnet(3), x, t)
    assert [str(warning.message)[:19] for warning in caught] == ["NaN inputs leave 3 "] * 2


@pytest.mark.parametrize(
    "functions",
    [
        ["removeconstantrows", "mapminmax"],
        ["mapstd"],
        ["fixunknowns", "removeconstantrows", "mapstd", "processpca", "mapminmax"],
    ],
)
def test_processing_is_fitted_on_the_workers(client, functions):
    x, t = problem()
    x, t = np.vstack([x, np.full(120, 7.0)]), np.vstack([t, np.ones(120)])
    if "fixunknowns" in functions:
        x[0, 30:80] = np.nan
    net = feedforwardnet(3)
    net.inputs[0].processFcns = functions
    net.outputs[1].processFcns = [name for name in functions if name != "fixunknowns"]
    agree_lazily(client, net, x, t)


def test_two_inputs_in_one_matrix_with_frozen_weights_and_targets_in_memory(client):
    x, t = problem()
    net = feedforwardnet(3)
    net.numInputs = 2
    net.inputConnect[0, 1] = True
    net.inputs[1].processFcns = ["mapstd", "processpca"]
    rng(0)
    net = configure(net, Cell([x[:1, None], x[1:, None]]), Cell([t[:, None]]))
    net.biases[0].learn = False
    assert_same_training(seeded(net, remote(x), t, useParallel=client), seeded(net, x, t))


def test_chunks_that_cut_rows_or_are_empty(client):
    agree_lazily(client, feedforwardnet(3), *problem(), chunks=((2, 1), (50, 70)))
    agree_lazily(client, feedforwardnet(3), *problem(), chunks=((3,), (0, 50, 0, 69, 1)))


def test_more_shards_than_meet_in_one_place(client, monkeypatch):
    monkeypatch.setattr(sharding, "MOST_SHARD_BYTES", 250)
    agree_lazily(client, feedforwardnet(3), *problem())


def test_outputs_and_errors_come_back_for_data_in_memory(client):
    x, t = problem()
    net, _, y, e = seeded(feedforwardnet(3), x, t, useParallel=client, nargout=4)
    assert_allclose(y, net(x))
    assert_allclose(e, t - y)
