"""Gradient descent

One `traingd` epoch on a bare net, beside a jitted JAX step, PyTorch and in-place NumPy. nntool's time is a
whole `train` call over its epochs; the peers' set-up is not timed. For scale, the smallest nets are also
set against JAX with the loop over epochs compiled, which can be neither stopped nor watched.
"""

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean

from harness import Bench, Row, per_epoch
from problems import Static
from timing import Timing

PEERS = {"NumPy": "on_numpy:descent", "PyTorch": "on_torch:descent", "JAX": "on_jax:descent"}
PEER_BUDGET = 0.08

STANDARD = [
    Static((1, 10, 1), 94),
    Static((22, 6, 1), 80),
    Static((7, 16, 8), 336),
    Static((8, 20, 1), 4177),
    Static((85, 20, 1), 5822),
    Static((10, 20, 1), 200_000),
    Static((50, 64, 10), 50_000),
]
WIDE = Static((784, 100, 10), 10_000)
ODD = [Static((3, 7, 2), 1001), Static((37, 53, 3), 2999), Static((201, 13, 5), 7919)]


def epoch_count(problem: Static) -> int:
    """One short of the default 1000, after which a poor fit would be trained again; fewer for large nets."""
    return 999 if problem.gradient_flops < 1e7 else 100 if problem.gradient_flops < 5e8 else 40


def traingd(problem: Static, target: float, bench: Bench) -> Iterator[Row]:
    epochs = epoch_count(problem)
    peers = bench.peers(PEERS, problem, clock=per_epoch(epochs, PEER_BUDGET))
    ours = bench.ours("epochs", problem, "traingd", clock=per_epoch(epochs))
    scope = "wide net" if problem == WIDE else ""
    yield Row(str(problem), "traingd epoch", ours, peers, target, flops=problem.gradient_flops, scope=scope)
    if problem in STANDARD[:3]:
        compiled = bench.peers({"JAX": "on_jax:compiled_descent"}, problem, epochs, clock=per_epoch(epochs))
        yield Row(str(problem), "traingd epoch, against a compiled loop", ours, compiled, None)


CASES = {str(p): partial(traingd, p, 1 if p is WIDE else 2) for p in [*STANDARD, WIDE, *ODD]}


def summary(rows: list[Row]) -> Iterator[Row]:
    names = set(map(str, STANDARD))
    times = [(r.ours.seconds, r.ratio) for r in rows if r.case in names and r.target and r.ratio]
    if len(times) == len(STANDARD):
        ours, ratio = map(geometric_mean, zip(*times, strict=True))
        peers = {"fastest of each": Timing(ours * ratio)}
        yield Row("the first seven nets", "traingd epoch, geometric mean", Timing(ours), peers, 3)
