"""The one training loop. It owns stopping, validation, the best weights and the histories."""

import math
from collections.abc import Callable, Sequence
from contextvars import copy_context
from time import perf_counter

import numpy as np

from nntool.objective import Array, Objective
from nntool.optim import method as stops
from nntool.optim.method import Method
from nntool.params import Struct
from nntool.training.log import Log
from nntool.training.progress import Observer
from nntool.training.stopwatch import Stopwatch

Conversion = Callable[[Array, tuple[float, ...]], tuple[Array, tuple[float, ...]]]


def run(
    start: Callable[[], Method], objective: Objective, params: Struct, log: Log,
    observers: Sequence[Observer] = (), convert: Conversion | None = None,
    seconds: float = 0.0,
) -> None:  # fmt: skip
    """Start a method, and step it until a stop rule holds.

    Parameters
    ----------
    start : callable
        Returns the method at its first point or, if the log has rows already, at the last of them.
    objective : Objective
        What to minimise.
    params : Struct
        The trainer's parameters, already checked.
    log : Log
        Takes the result.
    observers : sequence of Observer, optional
        They are told in this order, and closed however the run ends.
    convert : callable, optional
        Given the weights and an epoch's figures, returns them in the user's units.
    seconds : float
        The time that earlier attempts have taken, which counts towards the limit.
    """

    def run_quietly() -> None:
        # An overflow is reported once, as the reason for stopping, and not as NumPy's warnings.
        with np.errstate(all="ignore"):
            stopwatch = Stopwatch()
            log.method = method = start()
            _iterate(method, objective, params, observers, log, stopwatch, convert, seconds)

    try:
        copy_context().run(run_quietly)  # a copy, so that not even Ctrl-C can leave NumPy silenced
    finally:
        log.method = None
        _close(observers)


def _close(observers: Sequence[Observer]) -> None:
    """Close them from the last to the first, even if one fails."""
    if observers:
        try:
            observers[-1].close()
        finally:
            _close(observers[:-1])


def _iterate(
    method: Method, objective: Objective, params: Struct, observers: Sequence[Observer], log: Log,
    stopwatch: Stopwatch, convert: Conversion | None, seconds: float,
) -> None:  # fmt: skip
    """An epoch can take two microseconds, so this keeps to locals."""
    epochs, time_limit, limit = params.epochs, params.time - seconds, vars(params).get
    goal, min_grad = limit("goal", -math.inf), limit("min_grad", -math.inf)
    max_fail = limit("max_fail") or math.inf
    rows, read, pack, step, inf = log.rows, log.read, log.pack, method.step, math.inf
    wake = min([observer.due for observer in observers], default=inf)

    judged, epoch, fails = method.w, log.epochs, 0
    best, vperf, tperf = log.scores if epoch else (inf, *objective.held_out(judged))
    validating = vperf == vperf
    holding_out = validating or tperf == tperf
    keep_latest = method.latest_is_best and not validating
    if epoch:
        fails = int(log.last("val_fail"))
        stopwatch.set(log.last("time"))
        step(objective)
    while True:
        w, perf, gradient = method.w, method.perf, method.gradient
        if holding_out and w is not judged:
            vperf, tperf = objective.held_out(w)
            judged = w

        score = vperf if validating else perf
        improved = (score < best or keep_latest) and perf < inf
        if improved:
            best, fails = score, 0
        elif validating and score != best:
            fails += 1
        elapsed = perf_counter() - stopwatch.origin
        row = (elapsed, perf, vperf, tperf, fails, *read(method))
        if convert:
            w, row = convert(w, row)
        rows += pack(*row)
        if improved:
            log.best = epoch, w

        if not perf + gradient < inf:
            stop = stops.DIVERGED
        elif row[1] <= goal:
            stop = stops.GOAL_MET
        elif epoch >= epochs:
            stop = stops.MAX_EPOCH
        elif elapsed >= time_limit:
            stop = stops.MAX_TIME
        elif gradient <= min_grad:
            stop = stops.MIN_GRADIENT
        elif fails >= max_fail and method.stop != stops.MAX_MU:
            stop = stops.VALIDATION_STOP
        else:
            stop = method.stop

        if elapsed >= wake or stop:
            log.stop, log.scores = stop, (best, vperf, tperf)
            figures = dict(zip(log.columns, row, strict=True))
            for observer in observers:
                due = stop or elapsed >= observer.due
                if due and observer.update(Struct(epoch=epoch, **figures, weights=w, stop=stop)):
                    stop = stops.USER_STOP
            if stop:
                log.stop = stop
                return
            wake = min([observer.due for observer in observers])

        step(objective)
        epoch += 1
