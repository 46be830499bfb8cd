"""Performance profiles: Dolan and More, "Benchmarking optimization software with performance profiles"."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from nntool.data.arrays import as_matrix
from nntool.objective import Array
from nntool.optim.method import GOAL_MET
from nntool.params import one_of
from nntool.plots.figures import Place
from nntool.plots.profiles import Profile, draw_profiles
from nntool.studies.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COST = one_of("evaluations", "fevals", "gevals", "epochs", "time")


def performanceprofile(runs: Any, cost: str | None = None) -> Profile:
    """Return, for each method, the share of runs that it solves within a factor of the best method's cost.

    The result is ``tau, rho, names``: the factors from 1 at which a share rises, and a row of shares for each
    method. The first share is how often the method is best, ties included, and the last how often it solves.

    Parameters
    ----------
    runs : table, dict or matrix
        A result of `compare`, where a run is solved if it met ``trainParam.goal``. Or costs: a dict of lists,
        or methods x runs, with infinity or NaN for a run that was not solved.
    cost : {"evaluations", "fevals", "gevals", "epochs", "time"}, optional
        Which cost to take from a table. The default, "evaluations", is fevals + gevals.

    Examples
    --------
    >>> from nntool import performanceprofile
    >>> tau, rho, names = performanceprofile({"a": [10, 10], "b": [20, float("inf")]})
    >>> tau
    array([1., 2.])
    >>> rho
    array([[1. , 1. ],
           [0. , 0.5]])
    """
    names, costs = _costs(runs, cost)
    costs = np.where(np.isnan(costs), np.inf, costs)
    if not costs.size or costs.min() < 0:
        raise ValueError("Expected a cost of 0 or more for each method and run, got none or a negative one.")
    with np.errstate(divide="ignore", invalid="ignore"):
        least = costs.min(axis=0)
        factors = np.where(np.isinf(costs), np.inf, np.where(costs == least, 1, costs / least))
    tau = np.union1d(1, factors[np.isfinite(factors)])
    solved = [np.sort(row).searchsorted(tau, side="right") for row in factors]
    return Profile(tau, np.array(solved) / costs.shape[1], names)


def plotprofile(runs: Any, cost: str | None = None, *, ax: Place = None) -> Figure:
    """Plot performance profiles against the factor, on a logarithmic axis. A higher curve is better.

    Parameters
    ----------
    runs : table, profile, costs, or dict of tables or profiles
        What `performanceprofile` takes or returns. A dict of tables or profiles gives a panel for each title.
    cost : {"evaluations", "fevals", "gevals", "epochs", "time"}, optional
        As for `performanceprofile`.
    ax : Axes, list of Axes or SubFigure, optional
        Where to draw. The default is a new figure.

    Examples
    --------
    >>> from nntool import compare, plotprofile, simplefit_dataset
    >>> study = compare(["trainlm", "trainscg"], *simplefit_dataset(), trainParam={"goal": 0.1})
    >>> [line.get_label() for line in plotprofile(study).axes[0].lines]
    ['trainlm', 'trainscg']
    """
    several = isinstance(runs, Mapping) and any(isinstance(part, Study | Profile) for part in runs.values())
    panels = runs if several else {"Performance Profile": runs}
    if cost is not None and any(isinstance(part, Profile) for part in panels.values()):
        raise TypeError("A profile's cost is already chosen: pass cost to performanceprofile.")
    return draw_profiles(
        {
            str(title): part if isinstance(part, Profile) else performanceprofile(part, cost)
            for title, part in panels.items()
        },
        ax,
    )


def _costs(runs: Any, cost: str | None) -> tuple[list[Any], Array]:
    if isinstance(runs, Study):
        return runs.names, _study_costs(runs, _COST.check("cost", cost or "evaluations"))
    if cost is not None:
        raise TypeError(
            "cost chooses a column of compare's table, and these are costs already: leave it out."
        )
    if isinstance(runs, Mapping):
        return list(runs), as_matrix([np.ravel(costs) for costs in runs.values()], "costs")
    costs = as_matrix(runs, "costs")
    return list(getattr(runs, "columns", (f"Method {i + 1}" for i in range(len(costs))))), costs


def _study_costs(study: Study, cost: str) -> Array:
    """Return names x starts, for the starts that every name has run."""
    costs = study["fevals"] + study["gevals"] if cost == "evaluations" else study[cost]
    solved = [run.stop == GOAL_MET for run in study]
    if not any(solved):
        raise ValueError(
            'No run met its goal. Set one that can be met: compare(..., trainParam={"goal": 0.01}).'
        )
    starts: dict[Any, list[float]] = {}
    for run, value in zip(study, np.where(solved, costs, np.inf), strict=True):
        starts.setdefault((run.seed, run.fold), []).append(value)
    count = len(study.names)
    return np.array([values for values in starts.values() if len(values) == count]).T
