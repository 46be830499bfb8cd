"""What a run has done so far. It is whole at every moment, for Ctrl-C, checkpoints and other threads."""

import math
import struct
from collections.abc import Callable, Mapping
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from nntool.objective import Array
from nntool.optim.method import UNFINISHED, Method

_COUNTS = {"val_fail", "fevals", "gevals", "restarts", "resets"}


class Outcome(NamedTuple):
    """A run's result: the best epoch's weights, then the last four arguments of `make_record`."""

    weights: Array
    stop: str
    best_epoch: int
    states: list[str]
    histories: dict[str, Array]


class Log:
    """A row of figures for each epoch, and the best weights.

    Attributes
    ----------
    columns : tuple of str
        The figures' names. `read` gives a method's share of a row, and `pack` makes the row.
    rows : bytearray
        It grows in place, and may be copied but not viewed meanwhile.
    best : tuple
        The best epoch and its weights. It changes only once that epoch's row is in.
    stop : str
        Why the run ended, if it has.
    scores : tuple of float
        The best score, and the latest validation and test values, in the method's own units.
    method : Method or None
        The method, while it runs.
    """

    def __init__(self, kind: type[Method], start: Array) -> None:
        self.columns, self.read, self.pack = _row_format(kind)
        self.states = kind.states
        self.rows, self.best, self.stop = bytearray(), (0, start), ""
        self.scores = math.inf, math.nan, math.nan
        self.method: Method | None = None

    def outcome(self) -> Outcome:
        """Return the run so far. Until epoch 0 has been measured, its figures are NaN and its counts 0."""
        stop, (best_epoch, weights) = self.stop or UNFINISHED, self.best
        rows = bytes(self.rows) or self.pack(*(0 if name in _COUNTS else math.nan for name in self.columns))
        states = ["epoch", "time", "perf", "vperf", "tperf", *self.states]
        return Outcome(weights, stop, best_epoch, states, _histories(rows, self.columns))

    def row(self, epoch: int) -> tuple[float, ...]:
        """Return an epoch's figures."""
        count = len(self.columns)
        return struct.unpack_from(f"{count}d", self.rows, 8 * count * epoch)

    def history(self, name: str) -> Array:
        """Return one figure at every epoch."""
        return np.frombuffer(bytes(self.rows))[self.columns.index(name) :: len(self.columns)]

    def first(self, name: str) -> float:
        return self.row(0)[self.columns.index(name)]

    def last(self, name: str) -> float:
        return self.row(self.epochs - 1)[self.columns.index(name)]

    def recall(self, earlier: Mapping[str, Any], best_epoch: int) -> None:
        """Take over the histories of an earlier run, whose best weights this log began with."""
        table = np.column_stack([earlier[name] for name in self.columns]).astype(float, copy=False)
        if table.shape[1] != len(self.columns) or not 0 <= best_epoch < len(table):
            raise ValueError("it is damaged: its histories do not hold its best epoch.")
        self.rows += table.tobytes()
        self.best = best_epoch, self.best[1]

    @property
    def epochs(self) -> int:
        """The number of rows."""
        return len(self.rows) // (8 * len(self.columns))


def _histories(rows: bytes, columns: tuple[str, ...]) -> dict[str, Any]:
    """Return a log's rows as the record's arrays."""
    epochs = len(rows) // (8 * len(columns))
    table = np.ndarray((len(columns), epochs), float, rows, order="F").copy()
    series = {"epoch": np.arange(epochs)}
    for index, name in enumerate(columns):
        series[name] = table[index].astype(int) if name in _COUNTS else table[index]
    return series


@cache
def _row_format(kind: type[Method]) -> tuple[tuple[str, ...], Callable[[Method], Any], Callable[..., bytes]]:
    own = [name for name in (*kind.states, *kind.extras) if name != "val_fail"]
    columns = ("time", "perf", "vperf", "tperf", "val_fail", *own)
    return columns, attrgetter(*own), struct.Struct(f"{len(columns)}d").pack
