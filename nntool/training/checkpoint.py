"""Checkpoints: all that a run needs to go on, but for its data, of which they hold a fingerprint.

The entries written here and each method's attribute names are the file's layout. A change to either needs a
new `LAYOUT`, and a way to read the old one. Layout 1 had no "attempts".
"""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import Any, Self

import numpy as np

from nntool.data.fingerprint import fingerprint
from nntool.data.random import StreamState, rng
from nntool.files.atomic import PathLike, prepare_to_replace
from nntool.files.container import CHECKPOINT, explained, read_container, write_container
from nntool.files.settings import checked_matrix
from nntool.files.workspace import with_extension
from nntool.networks.model import Network, state_of
from nntool.objective import Array
from nntool.optim.method import UNFINISHED, Method
from nntool.optim.table import Trainer
from nntool.params import NON_NEGATIVE, Struct, warn
from nntool.record import Record
from nntool.training.last_run import Attempt, Training
from nntool.training.log import Log
from nntool.training.progress import Observer
from nntool.training.remedies import Remedy
from nntool.training.task import Origin, Task, trainer_of

LAYOUT = 2
DELAY = 60.0  # seconds between checkpoints, as in the toolbox
_TWISTER_WORDS = 624


def checkpoint_path(path: PathLike) -> Path:
    """Return the file that a name stands for, which a change of folder in mid-run does not move."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"Expected the checkpoint's path as text or a Path, got {type(path).__name__}.")
    return Path(os.path.realpath(with_extension(path)))


def fingerprints(task: Task) -> dict[str, str]:
    """Return a digest of each kind of data that a task has."""
    inputs, input_states, layer_states = task.problem.raw
    data = {
        "inputs": inputs,
        "targets": task.problem.targets if task.trainer.supervised else None,
        "input states": input_states,
        "layer states": layer_states,
        "error weights": task.error_weights,
    }
    return {name: fingerprint(array).hex() for name, array in data.items() if array is not None}


class Saver(Observer):
    """Writes a run's checkpoints. Made before the run, it refuses a path that it could not or must not write.

    Attributes
    ----------
    epoch : int or None
        The epoch of this run that the file holds, if any.
    """

    def __init__(self, path: PathLike, delay: Any, resumed: "Checkpoint | None" = None) -> None:
        self.path, self.delay = checkpoint_path(path), NON_NEGATIVE.check("CheckpointDelay", delay)
        prepare_to_replace(self.path)
        self.epoch: int | None = None
        self._in_the_way = self._failing = False
        self._saved_stop = ""
        if resumed and resumed.path == self.path:
            self._saved_stop = resumed.run.stop
            self.epoch, self.due = resumed.net.tr.num_epochs, resumed.net.tr.time[-1] + self.delay
        elif self.path.exists() and self.path.stat().st_size:
            self._in_the_way = _is_unfinished(self.path)

    def follow(self, run: Training, data: dict[str, str]) -> None:
        """Take the run to save, and its data's fingerprints."""
        self._run, self.data = run, data

    def for_attempt(self) -> Self:
        """Return the saver, due at once if an attempt has yet to be saved."""
        if not self._run.log.epochs:
            self.due = 0.0
        return self

    def conclude(self) -> None:
        """Save the verdict on a finished run, if it is not that of the last epoch saved."""
        run = self._run
        if run.start is None and (any(run.discarded.values()) or run.stop != self._saved_stop):
            self.update(Struct(epoch=run.log.epochs - 1, time=0.0, stop=run.stop))

    def update(self, state: Struct) -> bool:
        began = perf_counter()
        if self._in_the_way:
            self._in_the_way = False
            _move_aside(self.path)
        try:
            write_container(self.path, CHECKPOINT, self._contents(state.stop))
        except Exception as error:  # whatever it is, the run in memory is worth more than its copy
            if self.epoch is None:
                raise
            if state.stop or not self._failing:
                warn(
                    f"Could not write the checkpoint {self.path} at epoch {state.epoch}: {error!r}. It still "
                    f"holds epoch {self.epoch}. "
                    + ("Save the trained network." if state.stop else "Training goes on, and will try again.")
                )
            self._failing = True
        else:
            self.epoch, self._saved_stop, self._failing = state.epoch, state.stop, False
        self.due = state.time + perf_counter() - began + self.delay  # a slow disk leaves time to train
        return False

    def _contents(self, stop: str) -> dict[str, Any]:
        run, stream = self._run, rng()
        net, log, rival = run.network(), run.log, run.rival
        assert stream
        net.tr.stop = stop or UNFINISHED
        attempts = {
            "remedy": tuple(run.attempt.remedy),
            "scores": log.scores,
            "discarded": run.discarded,
            "start": run.start,
            "rival": rival and (tuple(rival.remedy), rival.log.best[1], _plain(run.network(rival).tr)),
        }
        return {
            "layout": LAYOUT,
            "stop": net.tr.stop,
            "finished": bool(log.stop),  # a callback's stop leaves more to do
            "delay": self.delay,
            "data": self.data,
            "functions": _take_out_functions(net),
            "net": net,
            "method": log.method.state() if log.method else {},
            "attempts": attempts,
            "stream": (stream.seeded, stream.twister),
        }


class Checkpoint:
    """A checkpoint, read and checked.

    Attributes
    ----------
    net : Network
        The best so far, with the user's own `functions` back in their places.
    run : Run
        The run as far as it got.
    """

    def __init__(self, path: PathLike, functions: dict[str, Callable[..., Any] | None]) -> None:
        self.path = checkpoint_path(path)
        saved = read_container(self.path, CHECKPOINT)
        with explained(self.path):
            if saved["layout"] not in (1, LAYOUT):
                raise ValueError(
                    f"it has layout {saved['layout']!r}, and this nntool resumes layouts up to {LAYOUT}. "
                    "Upgrade nntool, or take the best network from it with load."
                )
            self.net, self.delay, self._data = saved["net"], saved["delay"], dict(saved["data"])
            self._method, self._stream = dict(saved["method"]), StreamState(*saved["stream"])
            names, tr, state = dict(saved["functions"]), self.net.tr, state_of(self.net)
            split = tr.trainInd, tr.valInd, tr.testInd
            if any(part.ndim != 1 or part.dtype.kind != "i" for part in split):
                raise ValueError("it is damaged: its division is not three lists of positions.")
            np.random.RandomState().set_state(self._stream.twister)
            if not 0 <= self._stream.twister[2] <= _TWISTER_WORDS:
                raise ValueError("it is damaged: its place in the random stream is out of range.")
        _put_back_functions(self.net, names, functions)
        with explained(self.path):
            trainer = trainer_of(self.net)
            log = _recalled(trainer, state.weights[: state.spec.layout.learnable], vars(tr))
            log.stop = tr.stop if saved["finished"] else ""
            self.run = Training(Origin(self.net, trainer.name, split, tr.targetLayout), log)
            self._recall_attempts(trainer, saved["attempts"] if saved["layout"] > 1 else self._first_layout())

    def _recall_attempts(self, trainer: Trainer, attempts: dict[str, Any]) -> None:
        run, size = self.run, self.run.log.best[1].shape
        run.attempt = Attempt(Remedy(*attempts["remedy"]), run.log)
        best, vperf, tperf = map(float, attempts["scores"])
        run.log.scores = best, vperf, tperf
        run.discarded.update(attempts["discarded"])
        if attempts["start"] is not None:
            run.start = checked_matrix(attempts["start"], size, "its start")
            state_of(self.net).weights[: run.start.size] = run.start  # each attempt begins there
        if attempts["rival"]:
            remedy, weights, record = attempts["rival"]
            run.rival = Attempt(
                Remedy(*remedy), _recalled(trainer, checked_matrix(weights, size, "its rival"), record)
            )

    def _first_layout(self) -> dict[str, Any]:
        """Return the one attempt of layout 1. Its method may have seen the performance in another unit."""
        tr, seen = self.net.tr, self._method["perf"]
        unit = tr.perf[-1] / seen if 0 < seen < np.inf else 1.0
        best = tr.best_perf if np.isnan(tr.best_vperf) else tr.best_vperf
        scores = np.array([best, tr.vperf[-1], tr.tperf[-1]]) / unit
        return {"remedy": (float(unit),), "scores": scores, "discarded": {}, "start": None, "rival": None}

    def check(self, data: dict[str, str]) -> None:
        """Refuse data whose fingerprints are not the run's."""
        if other := [name for name in self._data | data if self._data.get(name) != data.get(name)]:
            raise ValueError(
                f"{self.path} was written for other {' and '.join(other)}. Pass the data that train was "
                'given. To go on with new data, train load(path)["net"].'
            )

    def restore(self, method: Method) -> None:
        """Put a newly started method, and the random stream, where the run had them."""
        with explained(self.path):
            method.restore(self._method)
        rng(self._stream)


def _plain(record: Record) -> dict[str, Any]:
    """Return a record without its parameters, which may hold a user's function."""
    return {name: value for name, value in vars(record).items() if not isinstance(value, Struct)}


def _recalled(trainer: Trainer, weights: Array, record: dict[str, Any]) -> Log:
    log = Log(trainer.method, weights.copy())
    log.recall(record, record["best_epoch"])
    log.stop = record["stop"]
    return log


def _is_unfinished(path: Path) -> bool:
    try:
        return bool(read_container(path, CHECKPOINT, ["stop"])["stop"] == UNFINISHED)
    except ValueError as error:
        raise FileExistsError(
            f"{path} exists and is not a checkpoint of train, or is damaged. Delete it, or give another name."
        ) from error


def _move_aside(path: Path) -> None:
    names = (path.with_suffix(f".{number}{path.suffix}") for number in count(1))
    kept = path.rename(next(name for name in names if not os.path.lexists(name)))
    warn(f"{path} held an unfinished run, now at {kept}. train starts afresh, and resume goes on with a run.")


def _name_of(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _take_out_functions(net: Network) -> dict[str, str]:
    """Remove a user's own functions, which no file can hold, and return their names."""
    functions, names = state_of(net).functions, {}
    params = vars(net.trainParam)
    if callable(params.get("searchFcn")):
        names["searchFcn"] = net.tr.trainParam.searchFcn = _name_of(params.pop("searchFcn"))
    if callable(net.trainFcn):
        names["trainFcn"], functions.names["trainFcn"] = _name_of(net.trainFcn), ""
    return names


def _put_back_functions(net: Network, names: dict[str, str], given: dict[str, Any]) -> None:
    for role, function in given.items():
        if function is None and role in names:
            raise TypeError(f"The run used your own {role}. Pass it to resume, as {role}={names[role]}.")
        if function is not None and not (callable(function) and _name_of(function) == names.get(role)):
            expected = f"the function {names[role]}" if role in names else "none, as the run had no function"
            raise ValueError(f"For {role}, expected {expected}, but got {function!r}.")
    params, assigned = dict(net.trainParam.items()), state_of(net).functions.assigned()
    if "trainFcn" in names:
        net.trainFcn = given["trainFcn"]
    if "searchFcn" in names:
        params["searchFcn"] = given["searchFcn"]
    net.trainParam.update(params, quiet=True)
    state_of(net).functions.mark(assigned)
