"""nntool, through its public calls alone."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from clouds import Centres, Map
from problems import NARX_DELAYS, SPLIT_SEED, Array, Recurrent, Static
from timing import Form, NoResult

import nntool

NEVER = 10**9


def construct(problem: Static | Recurrent, trainer: str) -> Any:
    hidden = list(problem.sizes[1:-1])
    if isinstance(problem, Recurrent):
        delays = list(range(1, NARX_DELAYS + 1))
        if problem.narx:
            return nntool.narxnet(delays, delays, hidden, "closed", trainer)
        return nntool.layrecnet(1, hidden, trainer)
    if problem.softmax:
        return nntool.patternnet(hidden, trainer)
    return (nntool.cascadeforwardnet if problem.cascade else nntool.feedforwardnet)(hidden, trainer)


def user_data(problem: Static | Recurrent) -> tuple[Any, Any]:
    if isinstance(problem, Static):
        return problem.user_data()
    x, t = (nntool.catsamples(*map(nntool.con2seq, a.transpose(1, 2, 0))) for a in problem.data())
    return x, t


def ready(problem: Static | Recurrent, trainer: str) -> tuple[Any, Any, Any]:
    """Return a net with the problem's weights, which only epochs or a goal can stop, and its data."""
    net, (x, t) = construct(problem, trainer), user_data(problem)
    if isinstance(problem, Recurrent) or not problem.defaults:
        net.inputs[0].processFcns = []
        net.outputs[net.numLayers - 1].processFcns = []
        net.divideFcn = "dividetrain"
    else:
        net.trainParam.max_fail = NEVER
    net.trainParam.min_grad = 0
    net.trainParam.showWindow = False
    return nntool.setwb(nntool.configure(net, x, t), problem.weights()), x, t


def train(net: Any, x: Any, t: Any) -> Any:
    nntool.rng(SPLIT_SEED)
    return nntool.train(net, x, t)


def epochs(problem: Static | Recurrent, trainer: str) -> Iterator[Form]:
    net, x, t = ready(problem, trainer)

    def run(count: int) -> Array:
        net.trainParam.epochs = count
        record = train(net, x, t).tr
        if record.num_epochs < count:
            raise NoResult(f"stopped at epoch {record.num_epochs}: {record.stop}")
        if record.discarded.epochs:
            raise NoResult("trained more than once")
        return record.perf

    yield Form("", run)


def reaching(run: Callable[[], Any], goal: float) -> Iterator[Form]:
    """Yield a training run for timing, unless it stops short of the goal."""
    record = run().tr
    if record.perf.min() > goal:
        excess = record.perf.min() / goal
        raise NoResult(f"not reached: {excess:.3g} times the error at epoch {record.num_epochs}")

    def unchecked() -> list[float]:
        run()
        return []  # another method ends at other weights

    yield Form(f"{record.num_epochs} epochs", unchecked)


def to_goal(problem: Static, trainer: str, goal: float, most_epochs: int) -> Iterator[Form]:
    net, x, t = ready(problem, trainer)
    net.trainParam.goal, net.trainParam.epochs = goal, most_epochs
    return reaching(lambda: train(net, x, t), goal)


def fitnet_start(dataset: str, seed: int) -> tuple[Array, Array, Array, Any]:
    """Return a sample set, and the starting weights and training indices that a seed gives on it."""
    x, t = getattr(nntool, f"{dataset}_dataset")()
    net = nntool.fitnet(10)
    net.trainParam.epochs = 0
    nntool.rng(seed)
    net = nntool.train(net, x, t)
    return x, t, nntool.getwb(net), net.tr.trainInd


def fitnet(dataset: str, seed: int, goal: float) -> Iterator[Form]:
    x, t = getattr(nntool, f"{dataset}_dataset")()

    def run() -> Any:
        nntool.rng(seed)
        net = nntool.fitnet(10)
        net.trainParam.goal = goal
        return nntool.train(net, x, t)

    return reaching(run, goal)


def simulate(problem: Static, samples: int) -> Iterator[Form]:
    net, x, _ = ready(problem, "trainlm")
    x = np.ascontiguousarray(x[:, :samples])
    yield Form("", lambda: nntool.sim(net, x))


def refit(problem: Static, count: int) -> Iterator[Form]:
    (net, x, t), start = ready(problem, "trainlm"), problem.weights()
    net.trainParam.epochs = count
    yield Form("", lambda: nntool.sim(nntool.train(nntool.setwb(net, start), x, t), x))


def sweep(problems: list[Static], count: int | None) -> Iterator[Form]:
    """Construct, configure, copy and set each net; then, given a `count` of epochs, train and simulate."""
    x, t = problems[0].data()
    starts = [problem.weights() for problem in problems]

    def fit(problem: Static, start: Array) -> Any:
        net = construct(problem, "trainlm")
        net.divideFcn = "dividetrain"
        net.trainParam.epochs = count or 1
        net = nntool.setwb(nntool.configure(net, x, t).copy(), start)
        return nntool.sim(nntool.train(net, x, t), x) if count else []

    yield Form("", lambda: list(map(fit, problems, starts)))


def fitness(problem: Static) -> Iterator[Form]:
    (net, x, t), w = ready(problem, "trainlm"), problem.weights()

    def run() -> float:
        candidate = nntool.setwb(net, w)
        return nntool.perform(candidate, t, nntool.sim(candidate, x))

    yield Form("", run)


def closed_loop(problem: Recurrent) -> Iterator[Form]:
    net, x, _ = ready(problem, "trainlm")
    steps = [x[:, i : i + 1] for i in range(problem.steps)]

    def run() -> list[Array]:
        xi, ai, ys = None, None, []
        for step in steps:
            y, xi, ai = nntool.sim(net, step, xi, ai, nargout=3)
            ys.append(nntool.cell2mat(y))
        return ys

    yield Form("", run)


def interpolate(problem: Centres) -> Iterator[Form]:
    x, t, _ = problem.data()
    queries = x[:, np.arange(problem.queries) % problem.samples]
    yield Form("", lambda: nntool.sim(nntool.newrbe(x, t, problem.spread), queries))


def simulate_radial(problem: Centres) -> Iterator[Form]:
    x, t, new = problem.data()
    net = (nntool.newpnn if problem.classes else nntool.newgrnn)(x, t, problem.spread)
    yield Form("", lambda: nntool.sim(net, new))


def new_map(problem: Map) -> Any:
    x = problem.data()
    if problem.batch:
        net = nntool.configure(nntool.selforgmap(problem.dimensions, problem.epochs // 2), x)
    else:
        net = nntool.newsom(nntool.minmax(x), problem.dimensions)
    net.trainParam.epochs, net.trainParam.showWindow = problem.epochs, False
    return net


def som(problem: Map) -> Iterator[Form]:
    net, x = new_map(problem), problem.data()
    positions = net.layers[0].positions.T
    yield Form("", lambda: (train(net, x, None).IW[0, 0], positions))
