"""Random graphs and property writes, through the public API, against the NumPy reference."""

import numpy as np
import pytest

import nntool as nn
from nntool.data.sequences import Cell, as_signals
from nntool.files.description import describe
from nntool.functions.transfer import TRANSFERS
from nntool.optim.table import TRAINERS
from nntool.params import same
from tests.networks.reference import reference
from tests.robust.common import may_refuse

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")

# At a jump or a pole, rounding alone could part the two results.
CONTINUOUS = [name for name in TRANSFERS if name not in ("compet", "hardlim", "hardlims", "netinv")]
BATCH_TRAINERS = [name for name, trainer in TRAINERS.items() if not trainer.order]
STEPS = ["mapminmax", "mapstd", "removeconstantrows", "processpca"]
JUNK = [None, -1, 0, 1, 2.5, 10**30, np.nan, np.inf, True, "", "x", [], [3], [[1, 2], [3]], {}, 1j, object()]


def pick(random, options):
    return options[random.integers(len(options))]


def some(random, options, least=0):
    return [options[k] for k in random.permutation(len(options))[: random.integers(least, 3)]]


def connected(grid):
    return [grid[i, j] for i, j in np.ndindex(grid.shape) if grid[i, j]]


def random_network(random):
    """Return a graph that can run, with its parts' properties written in a random order."""
    inputs, layers, dynamic = random.integers(1, 3), random.integers(1, 5), random.random() < 0.5
    net = nn.network(inputs, layers)
    net.biasConnect = random.random((layers, 1)) < 0.8
    net.inputConnect = (random.random((layers, inputs)) < 0.4) | np.eye(layers, inputs, dtype=bool)
    links = (random.random((layers, layers)) < 0.3) | np.eye(layers, k=-1, dtype=bool)
    net.layerConnect = links if dynamic else np.tril(links, -1)
    net.outputConnect = np.append(random.random(layers - 1) < 0.2, True)
    writes = [(net, "initFcn", "initlay"), (net, "performFcn", "mse")]
    for layer in net.layers:
        writes += [(layer, "size", pick(random, [1, 2, 3, 7, 9, 17])), (layer, "initFcn", "initnw")]
        writes.append((layer, "transferFcn", pick(random, CONTINUOUS)))
    for port in [*net.inputs, *connected(net.outputs)]:
        writes.append((port, "processFcns", some(random, STEPS)))
    for weight in connected(net.inputWeights) * dynamic:
        writes.append((weight, "delays", some(random, [0, 1, 2, 5], 1)))
    for i, j in np.argwhere(net.layerConnect) if dynamic else ():
        writes.append((net.layerWeights[i, j], "delays", some(random, [0, 1, 3][int(j >= i) :], 1)))
    writes += [(part, "learn", random.random() < 0.9) for part in connected(net.layerWeights)]
    for k in random.permutation(len(writes)):
        setattr(*writes[k])
    return net


def random_data(random, ports, steps, samples):
    return [random.normal(size=(port.size or random.integers(1, 5), steps, samples)) for port in ports]


def assert_simulates(net, x):
    with np.errstate(all="ignore"):
        expected = np.concatenate(reference(net, x))
    actual = np.concatenate(as_signals(net(Cell(x)), "outputs")[0])
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-6, equal_nan=False)
    return expected


@pytest.mark.parametrize("seed", range(45))
def test_a_random_graph_trains_to_the_performance_that_it_reports(seed):
    random = np.random.default_rng(seed)
    nn.rng(seed)
    net = random_network(random)
    shape = pick(random, [(1, 5), (1, 129), (1, 300), (6, 1), (5, 3), (3, 9), (12, 2)])
    x, t = random_data(random, net.inputs, *shape), random_data(random, connected(net.outputs), *shape)
    net.trainFcn = BATCH_TRAINERS[seed % len(BATCH_TRAINERS)]
    net.trainParam.epochs = 3
    net = nn.configure(net, Cell(x), Cell(t))
    net = nn.setwb(net, random.normal(size=net.numWeightElements) / 4)
    if not net.numWeightElements:
        return
    before = assert_simulates(net, x)
    net, tr = nn.train(net, Cell(x), Cell(t))
    for y, perf in (before, tr.perf[0]), (assert_simulates(net, x), tr.best_perf):
        assert perf == pytest.approx(np.mean((np.concatenate(t) - y) ** 2), rel=1e-6, abs=1e-12)


def random_write(random, net):
    """Return a part, one of its properties, and a value that might suit it."""
    small = random.integers(0, 4)
    writes = [(net, "numInputs", small), (net, "numLayers", small + 1)]
    for name in "biasConnect", "inputConnect", "layerConnect", "outputConnect":
        flags = np.array(getattr(net, name))
        writes.append((net, name, flags ^ (random.random(flags.shape) < 0.25)))
    writes += [(net, "trainFcn", pick(random, list(TRAINERS))), (net, "initFcn", "initlay")]
    writes += [(net, "performFcn", pick(random, ["mse", "sse", "mae", "sae", "crossentropy"]))]
    writes += [(net, "divideFcn", pick(random, ["dividerand", "divideblock", "divideint", "divideind", ""]))]
    writes += [(net, "divideMode", pick(random, ["sample", "time", "sampletime", "value", "none"]))]
    for params in net.trainParam, net.divideParam, net.performParam:
        writes += [(params, name, random.random()) for name in some(random, list(params))]
    for layer in net.layers:
        writes += [(layer, "size", small * 3), (layer, "transferFcn", pick(random, CONTINUOUS))]
        writes += [(layer, "dimensions", [small, 2]), (layer, "initFcn", pick(random, ["initnw", "initwb"]))]
        writes += some(random, [(layer, "netInputFcn", "netprod"), (layer, "topologyFcn", "hextop")])
    for port in [*net.inputs, *connected(net.outputs)]:
        writes += [(port, "size", small), (port, "processFcns", some(random, [*STEPS, "fixunknowns"]))]
        writes.append((port, "range", np.sort(random.normal(size=(small, 2)))))
    for port in connected(net.outputs):
        writes.append((port, "feedbackMode", pick(random, ["open", "closed", "none"])))
    for weight in connected(net.inputWeights) + connected(net.layerWeights):
        writes += [(weight, "delays", some(random, [0, 1, 2])), (weight, "learn", small % 2)]
        writes += some(random, [(weight, "weightFcn", "negdist"), (weight, "initFcn", "rands")])
    return pick(random, writes)


def snapshot(value):
    if isinstance(value, dict):
        return [(name, snapshot(item)) for name, item in value.items()]
    return [*map(snapshot, value)] if isinstance(value, list) else np.copy(value) if np.ndim(value) else value


STARTS = [
    lambda: nn.feedforwardnet([3, 2]),
    lambda: nn.newff([[0, 1, 2], [4, 3, 5]], [1, 0, 2], 3),
    lambda: nn.cascadeforwardnet(2),
    lambda: nn.narxnet([1], [1, 2], 2),
    lambda: nn.closeloop(nn.narxnet([0], [1], 2)),
    lambda: nn.layrecnet([1], 2),
    lambda: nn.linearlayer([0, 1]),
    lambda: nn.patternnet(3),
]


@pytest.mark.parametrize("seed", range(48))
def test_writes_in_any_order_leave_a_network_that_is_right_or_explains_itself(seed):
    random = np.random.default_rng(seed)
    nn.rng(seed)
    net = STARTS[seed % len(STARTS)]()
    for _ in range(3):
        for _ in range(random.integers(1, 6)):
            part, name, value = random_write(random, net)
            before = snapshot(describe(net))
            with may_refuse() as write:
                setattr(part, name, pick(random, JUNK) if random.random() < 0.2 else value)
            assert not write.error or same(snapshot(describe(net)), before)
        assert repr(net)
        x, t = random_data(random, net.inputs, 4, 5), random_data(random, connected(net.outputs), 4, 5)
        with may_refuse():
            net(Cell(x, 4))
        with may_refuse():
            net.trainParam.epochs = 2
            net = nn.train(net, Cell(x, 4), Cell(t, 4))
            assert np.isfinite(nn.getwb(net)).all()
            if x and not net.tr.stop.startswith("Training diverged"):
                assert_simulates(net, x)
