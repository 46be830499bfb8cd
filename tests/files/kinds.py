"""One network of every kind and condition, with data to run it on, and a strict comparison."""

import dataclasses
import warnings

import numpy as np
import pytest

import nntool as nn
from nntool.networks.functions import Functions, default_params
from nntool.networks.model import state_of
from nntool.networks.spec import Port, Spec, Weight
from nntool.networks.state import State
from nntool.params import Struct

RANDOM = np.random.default_rng(4)
X, T = RANDOM.uniform(2, 9, (3, 20)), RANDOM.uniform(10, 50, (2, 20))
CLASSES = np.eye(2)[:, np.arange(20) % 2]
U, Y = nn.con2seq(X[:1]), nn.con2seq(T[:1])


def trained(net, *data):
    net.trainParam.epochs = 2
    return nn.train(net, *data)


def static(net, t=T):
    return trained(net, X, t), [X]


def dynamic(net, *series):
    xs, xi, ai, ts = nn.preparets(net, *series)
    return trained(net, xs, ts, xi, ai), [xs, xi, ai]


def closed():
    net = nn.closeloop(dynamic(nn.narxnet([1, 2], [1, 2], 2), U, None, Y)[0])
    return net, list(nn.preparets(net, U, None, Y)[:3])


def processed():
    x = np.vstack([X, np.full(20, 7.0)])
    x[1, 3] = np.nan
    net = nn.feedforwardnet(2)
    net.inputs[0].processFcns = ["fixunknowns", "removeconstantrows", "mapstd", "processpca"]
    net.inputs[0].processParams[2].ystd = 2
    return trained(net, x, np.vstack([T, np.ones(20)])), [x]


def customised():
    net = nn.configure(nn.cascadeforwardnet([2, 2], "trainscg"), X, T)
    net.name, net.sampleTime, net.derivFcn, net.divideFcn = "Netz für $x$", 0.25, "staticderiv", "divideind"
    net.divideParam.trainInd, net.divideParam.valInd = range(12), [14, 15]
    net.performParam.regularization = 0.1
    net.layers[1].transferFcn, net.layers[1].name = "radbas", "Bumps"
    net.layers[1].topologyFcn, net.layers[1].distanceFcn = "gridtop", "mandist"
    net.inputWeights[0, 0].learn = net.biases[1].learn = False
    net.layerWeights[1, 0].learnFcn = "learngdm"
    net.layerWeights[1, 0].learnParam.mc = 0.5
    net.userdata.units, net.layers[0].userdata.rank = "kg", 2.0
    net.inputs[0].userdata.sensor = net.outputs[2].userdata.sensor = "B7"
    net.biases[0].userdata.why = net.layerWeights[2, 0].userdata.why = "test"
    with warnings.catch_warnings(action="ignore"):
        net.trainParam.lr = 0.3  # another trainer's parameter
    return static(net)


def resized():
    net, _ = static(nn.feedforwardnet([2, 2]))
    net.layers[1].size = 3
    return net, [X]


def pending():
    net = nn.configure(nn.feedforwardnet(2), X, T)
    net.inputs[0].processFcns.append("mapstd")
    return net, None


def named_and_assigned():
    net = nn.newff(pytest.importorskip("pandas").DataFrame(X.T, columns=["wind", "rain", "sun"]), T, 2)
    return nn.setwb(net, nn.getwb(net) / 2), [X]


def random_map():
    net = nn.selforgmap([2, 3], 10, 2, "randtop", "dist")
    return trained(net, X), [X]


# Each gives a network and the arguments of sim, or None if it cannot run yet.
KINDS = {
    "feedforwardnet": lambda: static(nn.feedforwardnet(2)),
    "fitnet": lambda: static(nn.fitnet(2, "trainbr")),
    "patternnet": lambda: static(nn.patternnet(2), CLASSES),
    "patternnet_one_row": lambda: static(nn.patternnet(2), CLASSES[:1]),
    "cascadeforwardnet": customised,
    "newff": lambda: static(nn.newff(X, T, [2], ["tansig", "logsig"], "traingdx")),
    "newelm": lambda: (nn.newelm([[0, 9]], [2, 1]), [U]),
    "timedelaynet": lambda: dynamic(nn.timedelaynet([0, 2], 2), U, Y),
    "distdelaynet": lambda: dynamic(nn.distdelaynet([[0, 1], [1, 3]], 2), U, Y),
    "layrecnet": lambda: dynamic(nn.layrecnet([1, 2], 2), U, Y),
    "elmannet": lambda: dynamic(nn.elmannet([1], 2), U, Y),
    "narxnet": lambda: dynamic(nn.narxnet([1, 2], [1, 2], 2), U, None, Y),
    "narnet": lambda: dynamic(nn.removedelay(nn.narnet([1, 2], 2)), None, None, Y),
    "late narnet": lambda: dynamic(nn.adddelay(nn.narnet([1, 2], 2)), None, None, Y),
    "perceptron": lambda: static(nn.perceptron(), CLASSES),
    "linearlayer": lambda: dynamic(nn.linearlayer([0, 1], 1e-4), U, Y),
    "newlind": lambda: (nn.newlind(X, T), [X]),
    "newrb": lambda: (nn.newrb(X, T, 0, 4, 3), [X]),
    "newrbe": lambda: (nn.newrbe(X[:, :4], T[:, :4], 4), [X]),
    "newgrnn": lambda: (nn.newgrnn(X[:, :4], T[:, :4]), [X]),
    "newpnn": lambda: (nn.newpnn(X[:, :4], CLASSES[:, :4]), [X]),
    "newhop": lambda: (nn.newhop([[1, -1], [-1, 1], [1, 1]]), [20, None, X / 9]),
    "competlayer": lambda: (trained(nn.competlayer(3), X), [X]),
    "selforgmap": lambda: (trained(nn.selforgmap([2, 2]), X), [X]),
    "random_map": random_map,
    "lvqnet": lambda: (nn.configure(nn.lvqnet(4), X, CLASSES), [X]),
    "closed": closed,
    "named and assigned": named_and_assigned,
    "processed": processed,
    "resized": resized,
    "pending": pending,
    "unconfigured": lambda: (nn.feedforwardnet(2), None),
    "network": lambda: (nn.network(), None),
}


def build(kind):
    nn.rng(3)
    return KINDS[kind]()


def contents(value):
    """Return all that a value holds as nested tuples, floats by their bits. It walks internals blindly."""
    if isinstance(value, nn.Network):
        return contents(state_of(value))
    if isinstance(value, State):
        held = {name: getattr(value, name) for name in State.__slots__ if name != "_views"}
        held["userdata"] = {part: data for part, data in value.userdata.items() if not _is_unused(data)}
        return _unordered(held | {"userdata": _unordered(held["userdata"])})
    if isinstance(value, Functions):
        assert set(Functions.__slots__) == {"_params", "chosen", "names"}
        kinds = {"adapt", "divide", "perform", "train", *value._params}
        return (
            _unordered(value.names),
            _unordered({kind: value.params(kind) for kind in kinds}),
            *value.assigned(),
        )
    if isinstance(value, Spec):
        held = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return _unordered(held | {"weights": _unordered(value.weights)})
    if isinstance(value, Port):  # an idle step is fitted again before it is used
        return contents(tuple(value._replace(idle=[(place, *step[:2]) for place, step in value.idle])))
    if isinstance(value, Weight):
        params = default_params("learn", value.learn_fcn).update(dict(value.learn_params), quiet=True)
        return contents(tuple(value._replace(learn_params=params)))
    if isinstance(value, np.ndarray | np.generic):
        return isinstance(value, np.generic), value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, nn.Cell):
        return "Cell", value.steps, contents(value.signals)
    if isinstance(value, Struct):
        return type(value).__name__, contents(vars(value))
    if isinstance(value, dict):
        return "dict", contents(list(value.items()))
    if isinstance(value, list | tuple):
        return type(value).__name__, *map(contents, value)
    return repr(sorted(value) if isinstance(value, frozenset) else value)


def _unordered(fields):
    return contents(sorted(fields.items(), key=lambda item: item[0]))


def _is_unused(userdata):
    return type(userdata) is Struct and not userdata
