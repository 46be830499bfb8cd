"""One run of a study: on one thread, from its own seed, and measured on its test set."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from nntool.data.random import own_stream
from nntool.data.sequences import as_signals, stack_signals
from nntool.kernels.pool import one_thread
from nntool.networks.model import Network
from nntool.objective import Array
from nntool.optim.method import USER_STOP
from nntool.optim.presenting import Order
from nntool.params import Struct
from nntool.studies.blas import ONE_BLAS_THREAD
from nntool.studies.candidates import Name
from nntool.studies.choice import Merit, merit_of
from nntool.studies.design import Design, RunKey
from nntool.studies.folds import are_classes, class_scores
from nntool.training import last_run
from nntool.training.driver import Driver
from nntool.training.progress import Observer
from nntool.training.task import Task, define_task

FAILED = "Failed: "
_LAST_VALUES = ("fevals", "gevals", "restarts", "time", "gradient")

_warmed: set[str] = set()


class Run(NamedTuple):
    """A row of a study's table, then the trained network and the warnings that it gave."""

    name: Name
    seed: int
    fold: int | None
    epochs: float = math.nan
    fevals: float = math.nan
    gevals: float = math.nan
    restarts: float = math.nan
    time: float = math.nan
    perf: float = math.nan
    vperf: float = math.nan
    tperf: float = math.nan
    gradient: float = math.nan
    mse: float = math.nan
    accuracy: float = math.nan
    stop: str = ""
    net: Network | None = None
    warnings: tuple[str, ...] = ()
    merit: Merit = Merit()

    @property
    def job(self) -> RunKey:
        return RunKey(self.name, self.seed, self.fold)

    @property
    def failed(self) -> bool:
        return self.stop.startswith(FAILED)

    def __repr__(self) -> str:
        return repr(Struct(**{column: getattr(self, column) for column in COLUMNS}))


COLUMNS = Run._fields[: Run._fields.index("net")]


def failure(job: RunKey, error: BaseException) -> Run:
    return Run(*job, stop=f"{FAILED}{type(error).__name__}: {error}")


def run_job(design: Design, job: RunKey, keep: bool, patience: float = math.inf) -> Run | None:
    """Return a finished or failed run, or None if it was given up after `patience` seconds."""
    notes: list[str] = []
    try:
        with one_thread(), ONE_BLAS_THREAD.hold():
            with _noting(job.seed, notes):
                task = define_task(*design.start(job))
            training = _train(task, job.seed, design.remedies, patience, notes)
            if training.stop == USER_STOP:
                return None
            net = training.network()
            return Run(
                *job,
                **_measures(task, net, training.discarded),
                net=net if keep else None,
                warnings=tuple(notes),
            )
    except Exception as error:
        return failure(job, error)


@contextmanager
def _noting(seed: int, notes: list[str]) -> Iterator[None]:
    """Draw from a seed, and keep the warnings. Threads take the stream in turn, which guards both."""
    with own_stream(seed), warnings.catch_warnings(record=True, action="always") as caught:
        yield
    notes += [str(warning.message) for warning in caught or ()]


def _train(task: Task, seed: int, remedies: bool, patience: float, notes: list[str]) -> last_run.Training:
    trainer, params = task.trainer, task.problem.net.trainParam
    own_code = trainer.function is not None or callable(vars(params).get("searchFcn"))
    if not own_code and trainer.name not in _warmed:  # or a method's first run takes up to thrice as long
        with own_stream(seed):
            _Timed(task, [], patience, epochs=2).drive()
        _warmed.add(trainer.name)
    driver = _Timed(task, notes, patience)
    if not remedies:
        driver.run.start = None
    with own_stream(seed) if own_code or trainer.order is Order.RANDOM else nullcontext():
        driver.drive()
    return driver.run


class _Timed(Driver, Observer):
    """Keeps a run's warnings, and gives it up after some seconds or epochs."""

    def __init__(self, task: Task, notes: list[str], seconds: float, epochs: float = math.inf) -> None:
        super().__init__(task)
        self.notes, self.seconds, self.epochs = notes, seconds, epochs
        self.due = seconds if epochs == math.inf else 0.0

    def observers(self, params: Struct) -> list[Observer]:
        return [self]

    def tell(self, message: str) -> None:
        self.notes.append(message)

    def update(self, state: Struct) -> bool:
        return state.epoch >= self.epochs or (state.time >= self.seconds and not state.stop)


def _measures(task: Task, net: Network, discarded: dict[str, float]) -> dict[str, Any]:
    tr = net.tr
    last = {name: tr[name].item(-1) for name in _LAST_VALUES if name in vars(tr)}
    best = {name: tr["best_" + name] for name in ("perf", "vperf", "tperf")}
    last["epochs"] = tr.num_epochs
    last |= {name: last[name] + cost for name, cost in discarded.items()}
    y = task.problem.outputs(net)
    return {"stop": tr.stop, "merit": merit_of(task, net, y)} | last | best | _on_test_set(task, net, y)


def _on_test_set(task: Task, net: Network, y: Array) -> dict[str, float]:
    if not len(net.tr.testInd):
        return {}
    t = task.problem.targets
    with np.errstate(over="ignore"):
        squares = (t - y) ** 2 * stack_signals(as_signals(net.tr.testMask, "mask")[0])
        counted = ~np.isnan(squares)
        scores = {"mse": float(squares[counted].mean())} if counted.any() else {}
    whole = counted.all(axis=0)
    if whole.any() and are_classes(t):
        right = class_scores(t[:, whole]).argmax(axis=0) == class_scores(y[:, whole]).argmax(axis=0)
        scores["accuracy"] = float(right.mean())
    return scores
