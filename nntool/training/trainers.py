"""Each trainer as a function, whose help lists its parameters."""

from collections.abc import Callable
from typing import Any

from nntool.networks.model import Network, state_of, wrap
from nntool.optim.table import TRAINERS
from nntool.params import brief
from nntool.training.train import train

_DOC = """Train by {title}.

Parameters
----------
net : Network
    It is left unchanged. Its ``trainParam`` is used if its ``trainFcn`` is "{name}", and otherwise the
    defaults below.
*data, **options
    As for `train`, whose results this returns.

Notes
-----
The fields of ``trainParam``, with their defaults::

{params}

Examples
--------
{example}
>>> tr.trainFcn
'{name}'
"""
_SUPERVISED = """>>> from nntool import feedforwardnet, simplefit_dataset, {name}
>>> net, tr = {name}(feedforwardnet(3), *simplefit_dataset())"""
_BY_RULE = """>>> from nntool import perceptron, {name}
>>> net, tr = {name}(perceptron(), [[0, 0, 1, 1], [0, 1, 0, 1]], [0, 1, 1, 1])"""
_UNSUPERVISED = """>>> from nntool import newlin, {name}
>>> net = newlin([-1, 1], 1)
>>> net.inputWeights[0, 0].learnFcn, net.biases[0].learn = "learnh", False
>>> net, tr = {name}(net, [0.1, -0.2])"""


def _as_function(name: str) -> Callable[..., Any]:
    def function(net: Network, *data: Any, **options: Any) -> Any:
        net = wrap(state_of(net).copy())
        if net.trainFcn != name:
            net.trainFcn = name
        return train(net, *data, **options)

    trainer = TRAINERS[name]
    params = "\n".join(f"    {p.name:<16} {brief(p.default):<12} {p.doc}" for p in trainer.params)
    function.__name__ = function.__qualname__ = name
    supervised = _BY_RULE if trainer.order else _SUPERVISED
    example = (supervised if trainer.supervised else _UNSUPERVISED).format(name=name)
    function.__doc__ = _DOC.format(name=name, title=trainer.title, params=params, example=example)
    return function


traingd = _as_function("traingd")
traingdm = _as_function("traingdm")
traingda = _as_function("traingda")
traingdx = _as_function("traingdx")
trainrp = _as_function("trainrp")
traincgf = _as_function("traincgf")
traincgp = _as_function("traincgp")
traincgb = _as_function("traincgb")
trainscg = _as_function("trainscg")
traindsp = _as_function("traindsp")
trainoss = _as_function("trainoss")
trainbfg = _as_function("trainbfg")
trainlbfgs = _as_function("trainlbfgs")
trainlm = _as_function("trainlm")
trainbr = _as_function("trainbr")
trainb = _as_function("trainb")
trainc = _as_function("trainc")
trainr = _as_function("trainr")
trains = _as_function("trains")
trainbu = _as_function("trainbu")
trainru = _as_function("trainru")
