"""Runs that are large enough to be shared between threads, and that reach every kernel."""

import hashlib
from contextlib import nullcontext

import numpy as np

import nntool as nn
from nntool.data.random import own_stream


def data(rows, samples):
    x = np.random.default_rng(rows).normal(size=(rows, samples))
    return x, np.sin(x[:1] + x[-1:])


def sequences(steps, samples):
    x, t = data(2, steps * samples)
    return nn.cell(np.hsplit(x, steps)), nn.cell(np.hsplit(t, steps))


CASES = {
    "trainlm": lambda: (nn.feedforwardnet(45), *data(10, 1500)),  # its factorisation is shared too
    "trainbr": lambda: (nn.feedforwardnet(45, "trainbr"), *data(10, 700)),
    "trainscg": lambda: (nn.feedforwardnet([20, 10], "trainscg"), *data(30, 200_000)),
    "traincgf": lambda: (nn.feedforwardnet(10, "traincgf"), *data(120, 5000)),  # it keeps its lines
    "trainbfg": lambda: (nn.feedforwardnet(20, "trainbfg"), *data(5, 5000)),
    "layrecnet": lambda: (nn.layrecnet([1, 2], 6), *sequences(40, 70)),
    "selforgmap": lambda: (nn.selforgmap([6, 5]), data(4, 20_000)[0]),
    "linearlayer": lambda: (nn.linearlayer(0, 1e-5), *data(3, 3000)),
}


def digest(name):
    """Train one case, and return a hash of its weights, record and outputs."""
    with own_stream(1):  # threads share the random stream, and this takes it in turn
        net, *given = CASES[name]()  # a constructor draws too
        net = nn.configure(net, *given)
        net = nn.setwb(net, nn.rands(net.numWeightElements) / 2)  # BLAS may have rounded those of configure
    net.divideFcn, net.trainParam.epochs = "divideblock" if len(given) > 1 else "", 3
    with own_stream(2) if name == "selforgmap" else nullcontext():  # the others draw nothing more
        trained, tr = nn.train(net, *given)
    assert (nn.getwb(trained) != nn.getwb(net)).any()
    y = trained(given[0])
    results = (
        nn.getwb(trained),
        np.asarray(tr.perf if "perf" in tr else 0),
        y if type(y) is np.ndarray else nn.cell2mat(y),
    )
    return hashlib.sha256(b"".join(result.tobytes() for result in results)).hexdigest()


def digests():
    return {name: digest(name) for name in CASES}
