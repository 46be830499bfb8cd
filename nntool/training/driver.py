"""The one driver of `train`, `resume` and `compare`: MATLAB's run, and then remedies while it needs them."""

from contextlib import AbstractContextManager, nullcontext
from operator import mul

import numpy as np

from nntool.objective import Array, Objective
from nntool.optim.method import USER_STOP, Method
from nntool.params import Struct, warn
from nntool.training import loop, remedies
from nntool.training.cautions import skipped_notice
from nntool.training.fit import Fit, fit_of
from nntool.training.last_run import Attempt, Training
from nntool.training.log import Log
from nntool.training.progress import Observer
from nntool.training.remedies import CLEAR, NO_REMEDY, Remedy
from nntool.training.rules.objective import RuleObjective
from nntool.training.stretching import Stretch, Stretched, stretch_for
from nntool.training.task import Task

_POWERS = {"perf": 1, "vperf": 1, "tperf": 1, "gradient": 1, "dperf": 1}  # of the unit, in a log's columns


class Driver:
    """Takes a new or resumed run to its end. A subclass says where it runs, and who watches."""

    def __init__(self, task: Task, run: Training | None = None) -> None:
        self.task, self.run = task, run or Training.of(task)

    def pack(self, task: Task) -> AbstractContextManager[Objective]:
        """Pack a task's data, as the objective that suits its trainer."""
        return nullcontext(RuleObjective(task) if task.trainer.order else task.objective())

    def observers(self, params: Struct) -> list[Observer]:
        """Return those who watch an attempt."""
        return []

    def started(self, method: Method) -> None:
        """See an attempt's method at its first point."""

    def tell(self, message: str) -> None:
        warn(message)

    def drive(self) -> None:
        run = self.run
        while True:
            if not run.stop:
                self._make_attempt()
            if run.start is None or run.stop == USER_STOP or not _try_again(self.task, run):
                break
        if run.attempt.remedy != NO_REMEDY:
            remedy = run.attempt.remedy
            self.tell(f"The network did not learn at the defaults, so it was trained again, with {remedy}.")

    def _make_attempt(self) -> None:
        task, (remedy, log) = self.task, self.run.attempt
        changed = remedies.remedied(task, remedy)
        reweighted = remedy.balanced or (remedy.unit != 1 and task.loss.regularization)
        with self.pack(changed) as objective, self.pack(task) if reweighted else nullcontext() as original:
            if objective.skipped and self.run.rival is None:
                self.tell(skipped_notice(objective.skipped, task.problem))
            params = getattr(objective, "limits", changed.problem.net.trainParam)

            stretch = stretch_for(task.problem) if remedy.stretched else None
            seen = Stretched(objective, stretch) if stretch else objective

            def start() -> Method:
                w = stretch.to_method(changed.start) if stretch else changed.start
                method = task.trainer.start(seen, w, params)
                self.started(method)
                return method

            is_converted = stretch or changed.balance is not None
            convert = _conversion(task, remedy, log, original, stretch) if is_converted else None
            observers = self.observers(getattr(objective, "limits", task.problem.net.trainParam))
            loop.run(start, seen, params, log, observers, convert, self.run.discarded["time"])


def _conversion(
    task: Task, remedy: Remedy, log: Log, original: Objective | None, stretch: Stretch | None
) -> loop.Conversion:
    """Return what puts an epoch's weights and figures in the user's units, by `original` if need be."""
    powers = {param.name: param.power for param in task.trainer.params} | _POWERS
    factors = [remedy.unit ** powers[name] if powers.get(name) else 1 for name in log.columns]

    def convert(w: Array, row: tuple[float, ...]) -> tuple[Array, tuple[float, ...]]:
        w, row = stretch.to_network(w) if stretch else w, tuple(map(mul, row, factors))
        return w, row if original is None else (row[0], original.value(w), *original.held_out(w), *row[4:])

    return convert


def _try_again(task: Task, run: Training) -> bool:
    """Set up the next attempt and return True, or else settle the run on its best one."""
    latest, rival = run.attempt, run.rival
    is_left_alone = task.trainer.function is not None or remedies.is_cut_short(task, latest.log)
    if rival is None and is_left_alone:
        return False
    if rival is None and remedies.has_surely_learned(task, latest.log):
        run.start = None
        return False
    best, fit = latest, fit_of(task, latest.log.best[1])
    remedy = None if is_left_alone else remedies.next_remedy(task, latest.remedy, latest.log, fit)
    if rival and not _beats(task, fit, rival, rival_fit := fit_of(task, rival.log.best[1])):
        best, fit = rival, rival_fit
    _add_cost(run, latest, 1)
    if remedy:
        start = remedies.remedied(task, remedy).start
        run.rival, run.attempt = best, Attempt(remedy, Log(task.trainer.method, start))
        return True
    _add_cost(run, best, -1)
    best.log.stop = remedies.failure(task, best.log, fit)
    run.rival, run.attempt, run.start = None, best, None
    return False


def _beats(task: Task, fit: Fit, rival: Attempt, rival_fit: Fit) -> bool:
    """Tell whether a new fit is better than an earlier attempt's: clearly so, if that is MATLAB's run."""
    if remedies.has_diverged(task, rival.log) and not rival.log.best[0]:
        return True
    margin = CLEAR if rival.remedy == NO_REMEDY and not remedies.swings(task, rival.log) else 0
    gain = np.mean(rival_fit.train - fit.train)
    return bool(gain > margin and fit.validation.mean() < rival_fit.validation.mean())


def _add_cost(run: Training, attempt: Attempt, sign: int) -> None:
    for name, cost in attempt.cost().items():
        run.discarded[name] += sign * cost if name == "time" else sign * int(cost)
