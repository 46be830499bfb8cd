"""The result of `compare` and `crossval`: a table with one row for each run."""

import html
import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from nntool.objective import Array
from nntool.optim.method import GOAL_MET
from nntool.params import suggest
from nntool.studies.candidates import Name
from nntool.studies.choice import choose
from nntool.studies.runs import COLUMNS, Run
from nntool.studies.table import Table, one_line

_MEDIANS = ("epochs", "fevals", "gevals", "restarts", "time")
_MEANS = ("perf", "mse", "accuracy")
_DETAILS = ("gevals", "restarts", "gradient")  # left out of the display, which must fit a terminal
_MOST_SHOWN = 24
_MOST_REASONS = 5


class Study(Table):
    """One row for each run, ordered by name, seed and fold. A row also has its trained ``net``.

    ``study["epochs"]`` is a column. The result of `crossval` has the held-out outputs as ``y``.
    """

    rows: list[Run]
    y: Any

    def __init__(self, runs: list[Run], marks: dict[Name, str]) -> None:
        super().__init__(COLUMNS, runs)
        self.marks = marks

    @property
    def names(self) -> list[Name]:
        """The candidates' names, in order."""
        return list(dict.fromkeys(run.name for run in self.rows))

    def where(self, **values: Any) -> "Study":
        """Return the runs that have these values, as in ``study.where(name="trainlm", seed=[0, 1])``."""
        runs = self.rows
        for column, value in values.items():
            if column not in COLUMNS:
                raise TypeError(f"There is no column {column!r}. {suggest(column, COLUMNS)}")
            allowed = set(value) if np.iterable(value) and not isinstance(value, str) else {value}
            runs = [run for run in runs if getattr(run, column) in allowed]
        return Study(runs, self.marks)

    def best(self) -> Run:
        """Return the run to choose, whose network is its ``net``. The test set has no say.

        That is the run of least validation error or, where trainbr ran without one, of greatest evidence.
        Failed runs are passed over. If the rest have no yardstick in common, it raises a ValueError.

        Examples
        --------
        >>> from nntool import compare, feedforwardnet, simplefit_dataset
        >>> study = compare({size: feedforwardnet(size) for size in (1, 8)}, *simplefit_dataset(), seeds=2)
        >>> study.best().name
        8
        """
        runs = [run for run in self.rows if not run.failed and math.isfinite(run.perf)]
        if not runs:
            raise ValueError(" ".join(["There is no finished run to choose.", *self.failures()[:1]]))
        vperf = np.array([run.vperf for run in runs])
        return runs[choose([run.name for run in runs], vperf, [run.merit for run in runs])]

    def records(self) -> dict[Name, Any]:
        """Return the training record of each name's first run that has one, as `plotcompare` takes them."""
        firsts = {run.name: run.net.tr for run in reversed(self.rows) if run.net is not None}
        if not firsts:
            raise ValueError(
                "No run has a record: those that failed, or are from a file or keep=False, lack one."
            )
        return {name: firsts[name] for name in self.names if name in firsts}

    def summary(self) -> Table:
        """Return one row for each name: its counts of runs, median costs and mean errors."""
        rows = []
        for name in self.names:
            runs = self.where(name=name)
            counts = len(runs), sum(run.failed for run in runs), sum(run.stop == GOAL_MET for run in runs)
            costs = [_statistic(np.median, runs[column]) for column in _MEDIANS]
            errors = [_statistic(np.mean, runs[column]) for column in _MEANS]
            spreads = [_statistic(lambda v: v.std(ddof=1), runs[column], 2) for column in _MEANS[1:]]
            rows.append((name, *counts, *costs, *errors, *spreads))
        columns = ("name", "runs", "failed", "goal_met", *_MEDIANS, *_MEANS, "mse_sd", "accuracy_sd")
        return Table(columns, rows, "Median costs and mean errors")

    def failures(self) -> list[str]:
        """Return one line for each name and reason among the runs that failed."""
        counts = Counter((run.name, run.stop) for run in self.rows if run.failed)
        return [one_line(f"{name}, {count} run(s). {stop}") for (name, stop), count in counts.items()]

    def __repr__(self) -> str:
        return "\n\n".join(self._display(Table.text, str))

    def _repr_html_(self) -> str:
        return "".join(self._display(Table.html, lambda line: f"<pre>{html.escape(line)}</pre>"))

    def _display(self, table: Callable[..., str], line: Callable[[str], str]) -> list[str]:
        parts = [table(self, _DETAILS, _MOST_SHOWN)]
        if len(self) > len(self.names):
            summary = self.summary()
            unused = [column for column in ("failed", "goal_met") if not summary[column].any()]
            parts.append(table(summary, [*_DETAILS, *unused]))
        return parts + [line(reason) for reason in self.failures()[:_MOST_REASONS]]


def _statistic(function: Callable[[Array], Any], values: Array, least: int = 1) -> float:
    known = values[~np.isnan(values)]
    with np.errstate(all="ignore"):
        return float(function(known)) if len(known) >= least else math.nan
