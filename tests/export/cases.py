"""Networks to export, each with data and what `sim` makes of it."""

from functools import cache
from typing import NamedTuple

import numpy as np

import nntool as nn
from nntool.data.sequences import Cell
from nntool.functions.transfer import TRANSFERS
from nntool.networks.model import state_of

STEPS, SERIES = 6, 2
HOSTILE = 'a */ b\n"""\'; error(1) %{ \\\r??/ $name {0} coding: rot13 \u2028\u00e9\0\\'
# A jump or a pole would turn a difference in the last bit into a large one.
SMOOTH = [name for name in TRANSFERS if name not in ("netinv", "hardlim", "hardlims", "compet")]
PROCESSING = [
    [],
    ["mapminmax"],
    ["removeconstantrows", "mapminmax"],
    ["removeconstantrows", "mapstd", "processpca", "mapminmax"],
    ["mapminmax", "removeconstantrows", "mapstd", "mapminmax"],
]


class Case(NamedTuple):
    """Every array is rows x steps x series, with the signals stacked."""

    net: nn.Network
    x: np.ndarray
    xi: np.ndarray
    ai: np.ndarray
    y: np.ndarray
    xf: np.ndarray
    af: np.ndarray

    @property
    def dynamic(self):
        return self.xi.shape[1] + self.ai.shape[1] > 0

    def cells(self):
        inputs, layers = ([part.size for part in parts] for parts in (self.net.inputs, self.net.layers))
        return as_cell(self.x, inputs), as_cell(self.xi, inputs), as_cell(self.ai, layers)

    def matrices(self):
        """Return the arguments and results of the MatrixOnly form, for the first series."""
        x, xi, ai = self.cells()
        y, xf, af = nn.sim(self.net, x, xi, ai, nargout=3)
        weights = state_of(self.net).spec.weights
        delayed = sorted({(key.kind, key.source) for key, weight in weights.items() if any(weight.delays)})

        def pieces(data, inputs, layers):
            states = [(inputs if kind == "IW" else layers).signals[source] for kind, source in delayed]
            return [signal[:, :, 0] for signal in data.signals + states if len(signal)]

        return [STEPS] * (not x.signals) + pieces(x, xi, ai), pieces(y, xf, af)


def as_cell(array, sizes):
    return Cell(np.split(array, np.cumsum(sizes)[:-1]) if sizes else [], array.shape[1])


def assert_agrees(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-12, atol=1e-12, strict=True)


def simulated(net, random, gaps=False):
    rows, neurons = (sum(part.size for part in parts) for parts in (net.inputs, net.layers))
    x, xi = (random.uniform(1, 3, (rows, steps, SERIES)) for steps in (STEPS, net.numInputDelays))
    if gaps:
        x[0, 1], x[-1, 3, 0], xi[0, :1] = np.nan, np.nan, np.nan
    case = Case(net, x, xi, random.uniform(0.1, 1, (neurons, net.numLayerDelays, SERIES)), None, None, None)
    y, xf, af = (np.concatenate(cell.signals or [xi]) for cell in nn.sim(net, *case.cells(), nargout=3))
    if not rows and not net.numLayerDelays:
        y, af = y.repeat(SERIES, axis=2), af.repeat(SERIES, axis=2)
    return case._replace(y=y, xf=xf, af=af)


def random_graph(random, delays):
    """Any connections that sim runs, with every kind of weight, net input and processing."""
    inputs, layers = random.integers(1, 4), random.integers(1, 5)
    order = random.permutation(layers)  # a layer may run before one of a lower index
    forward = order[:, None] > order
    links = (random.random((layers, layers)) < 0.6) & (forward | delays)
    outputs = random.random(layers) < 0.3
    outputs[order.argmax()] = True
    net = nn.network(
        inputs, layers, random.random(layers) < 0.7, random.random((layers, inputs)) < 0.6, links, outputs
    )
    for layer in net.layers:
        layer.size, layer.transferFcn = random.integers(1, 4), str(random.choice(SMOOTH))
    for i in range(layers):
        weights = [weight for weight in (net.inputWeights[i, j] for j in range(inputs)) if weight]
        for weight in weights if delays else []:
            weight.delays = random.permutation(4)[: random.integers(1, 4)]
        for j in np.flatnonzero(links[i]):
            weights.append(net.layerWeights[i, j])
            if delays:
                weights[-1].delays = random.permutation(3)[: random.integers(1, 3)] + (not forward[i, j])
        if weights and not (delays and links[i].any()):
            net.layers[i].netInputFcn = str(random.choice(["netsum", "netprod"]))
            for weight in weights:
                weight.weightFcn = str(random.choice(["dotprod", "dist", "negdist"]))

    def signal(port):
        port.processFcns = PROCESSING[random.integers(len(PROCESSING))]
        data = random.uniform(1, 3, (random.integers(2, 5), 1, 30))
        data[random.integers(len(data))] = 2
        return data

    x, t = Cell(map(signal, net.inputs)), Cell(signal(port) for port in net.outputs if port)
    return randomised(nn.configure(net, x, t), random)


def randomised(net, random):
    return nn.setwb(net, random.uniform(-1, 1, nn.getwb(net).size))


def one_layer(random, transfer="tansig", weight="dotprod"):
    net = nn.network(1, 1, 1, 1, 0, 1)
    net.inputs[0].size, net.layers[0].size = 3, 5
    net.layers[0].transferFcn, net.inputWeights[0, 0].weightFcn = transfer, weight
    return randomised(net, random)


def with_unknowns(net, x, t):
    x = x.copy()
    x[[0, -1], [2, 5]] = np.nan
    net.inputs[0].processFcns = ["fixunknowns", "mapminmax"]
    return nn.configure(net, nn.con2seq(x), nn.con2seq(t))


def named(net):
    net.name = net.inputs[0].name = net.layers[0].name = net.outputs[1].name = HOSTILE
    return net


def without_input(random):
    net = nn.network(0, 1, 1, None, 0, 1)
    net.layers[0].size = 2
    return randomised(net, random)


def all_zero(net):
    """Net inputs of exactly 0: the edge of a hard limit, a tie for compet, a sum of 0 for normprod."""
    return nn.setwb(net, 0 * nn.getwb(net))


def zero_sum(random):
    net = nn.network(1, 2, [1, 1], [1, 0], [[0, 0], [1, 0]], [0, 1])
    net.inputs[0].size, net.layers[0].size, net.layers[1].size = 1, 2, 2
    net.layerWeights[1, 0].weightFcn = "normprod"
    net.b[0], net.LW[1, 0] = [1, -1], random.random((2, 2))
    return net


def constructed(random):
    x, t = random.uniform(1, 3, (3, 30)), random.uniform(10, 50, (2, 30))
    xs, ts = nn.con2seq(x), nn.con2seq(t)

    def static(net, x=x, t=t):
        return nn.configure(net, x, t)

    def narx():
        return nn.configure(nn.narxnet([0, 2], [1, 3], 4), Cell(xs.signals + ts.signals), ts)

    return {
        "fitnet": lambda: static(nn.fitnet([4, 3])),
        "wide": lambda: static(nn.fitnet(12), random.uniform(1, 3, (14, 30))),
        "patternnet": lambda: static(nn.patternnet(4), t=np.eye(3)[:, np.arange(30) % 3]),
        "cascade": lambda: static(nn.cascadeforwardnet([4, 3])),
        "newff": lambda: nn.newff(x, t, [3], ["logsig", "logsig"]),
        "names": lambda: named(static(nn.fitnet(2))),
        "constant_inputs": lambda: static(nn.fitnet(2), x=0 * x),
        "constant_targets": lambda: static(nn.fitnet(2), t=0 * t + [[3], [4]]),
        "unknowns": lambda: with_unknowns(nn.fitnet(3), x, t),
        "delayed_unknowns": lambda: with_unknowns(nn.timedelaynet([0, 1, 2], 3), x, t),
        "timedelay": lambda: static(nn.timedelaynet([1, 2], 3), xs, ts),
        "long_delay": lambda: static(nn.timedelaynet([STEPS + 2], 3), xs, ts),
        "distdelay": lambda: static(nn.distdelaynet([[0, 1], [0, 2]], 3), xs, ts),
        "layrec": lambda: static(nn.layrecnet([1, 2], [3, 2]), xs, ts),
        "elman": lambda: static(nn.elmannet([1], 3), xs, ts),
        "narx": narx,
        "closed_narx": lambda: nn.closeloop(narx()),
        "closed_nar": lambda: nn.closeloop(static(nn.narnet([1, 2], 3), ts, ts)),
        "no_input": lambda: without_input(random),
        "zero_sum": lambda: zero_sum(random),
        **{name: lambda name=name: one_layer(random, transfer=name) for name in TRANSFERS},
        **{
            name: lambda name=name: one_layer(random, weight=name) for name in ("dist", "negdist", "normprod")
        },
        **{
            f"{name}_at_0": lambda name=name: all_zero(one_layer(random, name))
            for name in ("hardlim", "hardlims", "compet", "netinv")
        },
    }


GRAPHS = 20
NAMES = [
    *constructed(np.random.default_rng(0)),
    *(f"{kind}_{seed}" for kind in ("static", "dynamic") for seed in range(GRAPHS)),
]


@cache
def case(name):
    seed = NAMES.index(name)
    nn.rng(seed)
    random = np.random.default_rng(seed)
    makers = constructed(random)
    net = makers[name]() if name in makers else random_graph(random, name.startswith("dynamic"))
    return simulated(net, random, gaps="unknowns" in name or name in (*TRANSFERS, "dist", "normprod"))
