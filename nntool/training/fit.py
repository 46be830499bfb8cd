"""How well weights fit a task's data, in a measure that has no units."""

from typing import NamedTuple

import numpy as np

from nntool.data.arrays import Indices, is_lazy
from nntool.data.computing import compute
from nntool.data.sequences import as_columns
from nntool.functions.loss import Term
from nntool.networks.compiled import compiled_form
from nntool.networks.model import Network, state_of
from nntool.networks.spec import Key
from nntool.objective import Array
from nntool.training.subsets import subset
from nntool.training.task import Task

_MOST_COLUMNS = 20_000  # of a subset; an even selection of so many tells a poor fit as well as all do


class Fit(NamedTuple):
    """Each row's mean squared error over its variance, which is 1 - R2. A constant row counts as fitted."""

    train: Array
    validation: Array  # the same as `train` if there is no such set
    variance: float  # the sum over the rows


def fit_of(task: Task, w: Array) -> Fit:
    """Measure weights on the training and validation sets. Without targets, the rows are the inputs."""
    problem = task.problem
    mode, shape = problem.net.divideMode, problem.targets.shape
    train, validation = (subset(positions, mode, shape).columns for positions in task.split[:2])
    parts = [_thinned(train), _thinned(validation)]
    t, y, factors = _columns(task, w, np.concatenate(parts))
    with np.errstate(all="ignore"):
        known = np.where(np.isnan(t + y), 0, factors)
        t, y = np.where(known, t, 0), np.where(known, y, 0)
        weight = known.sum(axis=1)
        centred = t - ((known * t).sum(axis=1) / weight)[:, None]
        variances = np.nan_to_num((known * centred**2).sum(axis=1) / weight)
        if not task.trainer.supervised:  # a distance mixes the rows
            variances[:] = variances.mean()
        squares = known * (t - y) ** 2
        shares = [
            np.where(variances, np.nan_to_num(squares[:, part].sum(1) / known[:, part].sum(1) / variances), 0)
            for part in (slice(len(parts[0])), slice(len(parts[0]) if len(validation) else 0, None))
        ]
    return Fit(shares[0], shares[1], float(variances.sum()))


def worst_fit(task: Task, perf: float) -> Fit | None:
    """Return the worst fit that a training performance allows, or None if it sets no bound.

    The mean squared error is at most the cross-entropy too, by Pinsker's inequality.
    """
    problem, loss = task.problem, task.loss
    if (
        loss.term == Term.ABSOLUTE
        or loss.regularization
        or problem.net.performParam.normalization != "none"
        or task.error_weights is not None
        or task.trainer.order
        or is_lazy(problem.targets)
    ):
        return None
    columns = subset(task.split[0], problem.net.divideMode, problem.targets.shape).columns
    with np.errstate(all="ignore"):
        variances = as_columns(problem.targets)[:, _thinned(columns)].var(axis=1)
        shares = len(variances) * perf / variances
    return Fit(shares, shares, float(variances.sum())) if np.isfinite([shares, variances]).all() else None


def _thinned(columns: Indices) -> Indices:
    return columns[:: len(columns) // _MOST_COLUMNS + 1]


def _columns(task: Task, w: Array, columns: Indices) -> tuple[Array, Array, Array | float]:
    """Return some columns' targets, outputs and error weights."""
    problem = task.problem
    net = problem.trained(w)
    state = state_of(net)
    if not task.trainer.supervised:
        x = as_columns(problem.raw.inputs)[:, columns]
        return x, _nearest_prototypes(net, x), 1.0
    x, t = as_columns(problem.raw.inputs), as_columns(problem.targets)[:, columns]
    if compiled_form(state.spec).dynamic:
        y = as_columns(problem.outputs(net))[:, columns]
    else:
        x, t = compute(x[:, columns], t) if is_lazy(x) or is_lazy(t) else (x[:, columns], t)
        y = net(x)
    if task.error_weights is None:
        return t, y, 1.0
    return t, y, as_columns(np.broadcast_to(task.error_weights, problem.targets.shape))[:, columns]


def _nearest_prototypes(net: Network, x: Array) -> Array:
    """Return each sample's prototype in a competitive layer on raw inputs. Other networks are not judged."""
    spec = state_of(net).spec
    competes = [layer.transfer_fcn for layer in spec.layers] == ["compet"] and Key("b", 0) in spec.weights
    if not competes or net.numInputDelays or net.numInputs != 1 or net.inputs[0].processFcns:
        return x
    return net.IW[0, 0].T @ net(x)
