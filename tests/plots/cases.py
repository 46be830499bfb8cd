"""A call of every plot, and awkward ones. Each takes the keyword `ax`."""

from functools import partial

import numpy as np

import nntool as nn
from nntool.plots.profiles import draw_profiles

random = np.random.default_rng(0)
X = np.linspace(0, 10, 60)
T = 20 * np.sin(X) + 30
Y = T + random.normal(0, 3, 60)
SETS = {
    name: np.where(np.arange(60) % 3 == i, T, np.nan)
    for i, name in enumerate(["Training", "Validation", "Test"])
}
POINTS = random.random((4, 200))
GRID = np.linspace(-2, 2, 11)
LONG = "a name that goes on for far longer than anyone could have room for"


def run(epochs, *states):
    fall = 900 / (1 + np.arange(epochs + 1.0)) ** 2
    tr = {"perf": fall + 5, "vperf": fall + 26.6393, "tperf": fall + 40, "performFcn": "mse"}
    return tr | {"val_fail": np.arange(epochs + 1) % 7} | dict.fromkeys(("gradient", *states), fall)


def classified(classes, samples=150):
    t = np.eye(classes)[:, np.arange(samples) % classes]
    return t, t + np.random.default_rng(0).normal(0, 0.3, t.shape)


def by_set(arrange):
    return [item for name, t in SETS.items() for item in (*arrange(t), name)]


def som(size=(6, 5), x=POINTS):
    net = nn.configure(nn.selforgmap(list(size)), x)
    net.IW[0, 0] = x.T[: np.prod(size)]
    return net


def fitted():
    return nn.configure(nn.fitnet(5), X, T)


def surface(ax):
    figure = nn.plotes(GRID, GRID, nn.errsurf([1, -1.2], [0.5, 1], GRID, GRID, "purelin"), ax=ax)
    return nn.plotep([-1, 0], [-1, 0.7], [5, 0.1], figure, ax=ax)


def boundary(rows, ax):
    nn.plotpv(POINTS[:rows, :9], POINTS[0, :9] > 0.5, ax=ax)
    return nn.plotpc([1] * rows, -1, ax=ax)


def profiles(count, ax):
    profile = nn.performanceprofile({"trainlm": [1, 5, 3], "trainscg": [20, 4, 90], "traindsp": [2, 2, 7]})
    return draw_profiles({f"Problem {i}": profile for i in range(count)}, ax)


RUNS = {"traingd": run(5000), "trainlm": run(12), "trainscg": run(150)}
FLOWERS = ["setosa", "versicolor", "virginica"]

ONE_PANEL = {
    "perform": partial(nn.plotperform, run(15)),
    "perf": partial(nn.plotperf, run(15), 1),
    "regression": partial(nn.plotregression, T, Y, "Validation"),
    "postreg": lambda ax: nn.postreg(Y, T, nargout=4, ax=ax)[-1],
    "errhist": partial(nn.ploterrhist, *by_set(lambda t: [t - Y])),
    "confusion": partial(nn.plotconfusion, *classified(3), classNames=FLOWERS),
    "roc": partial(nn.plotroc, *classified(3)),
    "errcorr": partial(nn.ploterrcorr, T - Y),
    "inerrcorr": partial(nn.plotinerrcorr, T, T - Y),
    "wb": lambda ax: nn.plotwb(fitted(), ax=ax),
    "view": lambda ax: nn.view(fitted(), ax=ax),
    "somtop": lambda ax: nn.plotsomtop(som(), ax=ax),
    "somnc": lambda ax: nn.plotsomnc(som(), ax=ax),
    "somnd": lambda ax: nn.plotsomnd(som(), ax=ax),
    "somhits": lambda ax: nn.plotsomhits(som(), POINTS, ax=ax),
    "sompos": lambda ax: nn.plotsompos(som(), POINTS, ax=ax),
    "som": partial(nn.plotsom, nn.hextop(4, 3)),
    "vec": partial(nn.plotvec, POINTS, np.arange(200) % 3 + 1),
    "pv": partial(boundary, 2),
    "profile": partial(profiles, 1),
}
SEVERAL_PANELS = {
    "trainstate": partial(nn.plottrainstate, run(15, "mu")),
    "compare": partial(nn.plotcompare, RUNS, xscale="log"),
    "regressions": partial(nn.plotregression, *by_set(lambda t: [t, Y]), T, Y, "All"),
    "confusions": partial(nn.plotconfusion, *[*classified(3), "Validation"] * 4),
    "rocs": partial(nn.plotroc, *[*classified(3), "Validation"] * 4),
    "fit": lambda ax: nn.plotfit(fitted(), X, T, ax=ax),
    "response": partial(nn.plotresponse, *by_set(lambda t: [t]), Y),
    "somplanes": lambda ax: nn.plotsomplanes(som(), ax=ax),
    "es": surface,
    "pv3": partial(boundary, 3),
    "som3": partial(nn.plotsom, nn.gridtop(2, 3, 2)),
    "profiles": partial(profiles, 4),
}
AWKWARD = {
    "no epochs": partial(nn.plotperform, run(0)),
    "one epoch": partial(nn.plotcompare, run(1), xscale="log"),
    "many epochs": partial(nn.plotperform, run(250_000)),
    "five states": partial(nn.plottrainstate, run(300, "mu", "gamk", "ssX")),
    "many runs": partial(nn.plotcompare, {f"{LONG} {i}": run(i) for i in range(40)}),
    "long title": partial(nn.plotregression, T, Y, LONG * 3),
    "huge": partial(nn.plotregression, 1e120 * T, -1e120 * Y),
    "tiny": partial(nn.ploterrhist, 1e-120 * (T - Y), LONG),
    "tiny errors": partial(nn.plotinerrcorr, T, 1e-9 * (T - Y)),
    "offset": partial(nn.plotresponse, 1e6 + T / 1e4, 1e6 + Y / 1e4),
    "long names": partial(nn.plotconfusion, *classified(5), classNames=[f"{LONG} {i}" for i in range(5)]),
    "10 classes": partial(nn.plotconfusion, *classified(10, 900)),
    "26 classes": partial(nn.plotconfusion, *classified(26, 900)),
    "300 classes": partial(nn.plotconfusion, *classified(300, 900)),
    "60 curves": partial(nn.plotroc, *classified(60, 900)),
    "steep": partial(nn.plotes, GRID, GRID, 5000 * np.add.outer(GRID, GRID) ** 2),
    "narx": lambda ax: nn.view(nn.closeloop(nn.narxnet()), ax=ax),
    "large map": lambda ax: nn.plotsomhits(som((14, 14)), POINTS, ax=ax),
    "13 planes": lambda ax: nn.plotsomplanes(som(x=np.tile(POINTS, (4, 1))[:13]), ax=ax),
}
