"""The stages of `train` and `resume`: define the task, pack its data, run the epochs, give the results."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from nntool.data.arithmetic import gsubtract
from nntool.data.computing import computing_on
from nntool.data.sequences import from_signals
from nntool.networks.compiled import split_rows
from nntool.networks.model import Network
from nntool.objective import Objective
from nntool.optim.method import Method
from nntool.params import Struct
from nntool.training.checkpoint import fingerprints
from nntool.training.cluster.objective import sharded
from nntool.training.cluster.sharding import define_on
from nntool.training.driver import Driver
from nntool.training.last_run import Training
from nntool.training.progress import Observer, observers_for
from nntool.training.recovery import Recovery
from nntool.training.request import Request, check_request
from nntool.training.task import Task, define_task
from nntool.training.window.kept_data import keep_data
from nntool.training.window.watchers import watchers_for


def carry_out(request: Request) -> Any:
    """Train from the start or from a checkpoint, and return the results of `train`."""
    count, resumed, client = check_request(request), request.resumed, request.client
    with (
        Recovery(request.net, request.saver, resumed.run if resumed else None) as recovery,
        computing_on(client),
    ):
        define = define_task if client is None else partial(define_on, client)
        task = define(request.net, *request.data, resumed.run.origin.split if resumed else None)
        recovery.run = run = resumed.run if resumed else Training.of(task)
        run.data = keep_data(task.problem)
        if request.saver:
            request.saver.follow(run, digests := fingerprints(task))
            if resumed:
                resumed.check(digests)
        _CallDriver(task, run, request, recovery).drive()
        recovery.accept()
        if request.saver:
            request.saver.conclude()
        return _results(run.network(), task, count)


class _CallDriver(Driver):
    """The driver of one call, with its cluster, checkpoints and observers."""

    def __init__(self, task: Task, run: Training, request: Request, recovery: Recovery) -> None:
        super().__init__(task, run)
        self.request, self.recovery = request, recovery

    def pack(self, task: Task) -> AbstractContextManager[Objective]:
        return super().pack(task) if self.request.client is None else sharded(self.request.client, task)

    def observers(self, params: Struct) -> list[Observer]:
        task, request = self.task, self.request
        callback = None if request.callback is None else _with_network(request.callback, task)
        observers = observers_for(task.trainer.name, params, callback, task.problem.net.name)
        observers += watchers_for(self.run)
        if request.saver:  # last, so that it sees the others' stops and their draws from the random stream
            observers.append(request.saver.for_attempt())
        return observers

    def started(self, method: Method) -> None:
        if self.request.resumed and self.run.log.epochs:
            self.request.resumed.restore(method)
        self.recovery.accept()


def _with_network(callback: Callable[[Struct], Any], task: Task) -> Callable[[Struct], Any]:
    def watch(state: Struct) -> Any:
        state.net = task.problem.trained(state.weights)
        return callback(state)

    return watch


def _results(trained: Network, task: Task, count: int) -> Any:
    if count == 1:
        return trained
    if count == 2:
        return trained, trained.tr
    problem = task.problem
    y, xf, af = problem.simulate(trained, nargout=3)
    targets = from_signals(split_rows(problem.targets, problem.output_sizes), problem.was_cell)
    return (trained, trained.tr, y, gsubtract(targets, y), xf, af)[:count]
