"""Defaults that learn: what to change when MATLAB's defaults have left a network unlearned.

`train` always makes MATLAB's run first. If that ends by itself with a poor fit, and a default that the user
never set may be the cause, it tries again with a `Remedy` and keeps the better run.

The unit of a performance is its size when each error is half the targets' span. The defaults suit
a unit of 1.
"""

import math
import zlib
from typing import NamedTuple

import numpy as np

from nntool.data.random import own_stream
from nntool.engine.graph import ancestors
from nntool.functions.loss import Term
from nntool.functions.performance import row_weights
from nntool.networks.configuration import init
from nntool.networks.edits import with_weight
from nntool.networks.learning import Signal
from nntool.networks.model import Network, state_of
from nntool.objective import Array
from nntool.optim import method as stops
from nntool.training.fit import Fit, worst_fit
from nntool.training.log import Log
from nntool.training.rules.lesson import is_smooth, learned_blocks
from nntool.training.stretching import output_stretch, stretch_for
from nntool.training.task import Task

# Shares of the targets' variance that a fit leaves unexplained.
POOR = 0.75  # above this a run has not learned
CLEAR = 0.05  # a gain under this does not justify leaving MATLAB's run

_RUNAWAY = 10  # times the first performance
_FEWEST_EPOCHS = 10
_STEEP = 1e-4  # a gradient of this many units is not yet that of a minimum
_FAR = 1e6  # a unit this far from 1 slows every method, if no processing scales the outputs
_NARROW, _LOST = 3, 30  # times narrower than the widest row of targets
_BRISK = 5  # on the default rate for a unit of 1, at which 1000 epochs fit only roughly
_PATIENCE = 100  # epochs; momentum can raise the validation error for dozens before it falls again
_WARM_UP = 20  # epochs
_FEW_TARGETS = 20  # with more, a penalty that drives every weight to 0 is believed: the targets are noise
_LOOP_SHARE = 0.25  # of a new start's weights in a feedback loop, so that it does not begin in chaos
_MOST_STARTS = 4
_LEAST_RATE = 1e-100
_EXTREME = 1e150  # of half a span, so that its square and the reciprocal stay finite
_LIMITS = {stops.MIN_GRADIENT: "min_grad", stops.MAX_MU: "mu_max"}
_STUCK = (*_LIMITS, stops.MIN_STEP)


class Remedy(NamedTuple):
    """What an attempt changes. The default changes nothing, and so gives MATLAB's run."""

    unit: float = 1.0  # the method sees the performance over this
    balanced: bool = False  # the rows of targets count alike, whatever their spans
    rate: float = 1.0  # the factor on each learning rate that is at its default
    patient: bool = False  # validation stopping waits longer
    warm_up: bool = False  # a self-regularizing method fits the data before its penalty takes hold
    start: int = 0  # the number of the new start, if the weights are drawn again
    stretched: bool = False  # inputs and outputs with no processing are trained as if they had mapminmax

    def __str__(self) -> str:
        changes = {
            "the targets scaled to span 2": self.unit != 1,
            "the weights scaled to the ranges of the data": self.stretched,
            "the rows of targets weighted alike": self.balanced,
            f"the learning rate times {self.rate:.3g}": self.rate != 1,
            f"max_fail {_PATIENCE}": self.patient,
            f"the weight penalty held back for {_WARM_UP} epochs": self.warm_up,
            "new starting weights": self.start > 0,
        }
        return " and ".join(change for change, made in changes.items() if made)


NO_REMEDY = Remedy()


def remedied(task: Task, remedy: Remedy) -> Task:
    """Return a task with a remedy's changes. Values that the user set keep their effect."""
    if remedy == NO_REMEDY:
        return task
    problem, loss, balance = task.problem, task.loss, None
    net = _with_params(task, remedy)
    if remedy.balanced:
        balance = row_weights(loss.term, "standard", problem.output_range())
    elif remedy.unit != 1:
        balance = np.full(len(problem.targets), 1 / remedy.unit)
    if remedy.unit > 1 and (share := loss.regularization):  # the penalty must not gain on the errors
        loss = loss._replace(regularization=share / (share + (1 - share) * remedy.unit))
    weights = _new_start(task, remedy.start) if remedy.start else problem.weights
    if remedy.stretched and _has_drawn_weights(task):
        learnable, frozen = np.split(weights, [task.start.size])
        weights = np.concatenate([output_stretch(problem).to_network(learnable), frozen])
    return task._replace(problem=problem._replace(net=net, weights=weights), loss=loss, balance=balance)


def is_cut_short(task: Task, log: Log) -> bool:
    """Tell whether a limit that the user chose ended a run, which is then left alone."""
    if log.stop == stops.MAX_EPOCH:
        epochs = log.epochs - 1
        if has_diverged(task, log):  # that is named at least, unless the run was a look at the first steps
            return epochs < _FEWEST_EPOCHS and has_default_rate(task)
        return bool(epochs < task.trainer.by_name["epochs"].default)
    return log.stop in (stops.USER_STOP, stops.GOAL_MET, stops.MAX_TIME)


def has_surely_learned(task: Task, log: Log) -> bool:
    """Tell from the record alone that MATLAB's run is good enough, which spares most runs a simulation."""
    worst = worst_fit(task, log.history("perf")[log.best[0]])
    return bool(worst and not has_diverged(task, log) and not _is_unlearned(task, NO_REMEDY, log, worst))


def has_diverged(task: Task, log: Log) -> bool:
    """Tell whether a run's rate was too high."""
    if not (task.trainer.method.fixed_rate and is_smooth(task.problem.model.plan)):
        return False
    return not log.last("perf") <= _RUNAWAY * log.first("perf")


def swings(task: Task, log: Log) -> bool:
    """Tell whether a batch rule's rate is on the verge of diverging, so that the run never settles."""
    by_rule = task.trainer.order and "gradient" in log.columns and log.stop == stops.MAX_EPOCH
    return bool(by_rule and log.last("gradient") > CLEAR * log.first("gradient"))


def next_remedy(task: Task, tried: Remedy, log: Log, fit: Fit) -> Remedy | None:
    """Return what to try after an attempt, or None if it has learned or nothing is left."""
    if has_diverged(task, log):
        perf = log.history("perf")
        learned = log.best[0] and fit.train.mean() < CLEAR
        with np.errstate(all="ignore"):
            return None if learned else calmed(task, tried, perf[1:] / perf[:-1])
    if not task.trainer.supervised:
        return _for_conscience(task, tried, fit)
    if not _is_unlearned(task, tried, log, fit):
        return None
    remedy, most_starts = tried, _most_starts(task, log)
    if tried == NO_REMEDY:
        remedy = _first_remedy(task)
    if (remedy == tried or most_starts > 1) and tried.start < most_starts:
        remedy = remedy._replace(start=tried.start + 1)
    return None if remedy == tried else remedy


def calmed(task: Task, tried: Remedy, growths: Array | None = None) -> Remedy | None:
    """Return a remedy with lower rates, after epochs that multiplied the performance by `growths`."""
    if not has_default_rate(task) or tried.rate < _LEAST_RATE:
        return None
    scaled = all(port.steps for port in state_of(task.problem.net).spec.outputs.values())
    first = _first_remedy(task)
    if tried == NO_REMEDY and (first.stretched or (scaled and first.unit > 2 * first.rate)):
        return first
    # A batch step at the rate r on a curvature c multiplies the error by r c - 1, and is best at r c = 1.
    growth = 9.0
    if growths is not None and task.trainer.in_batches:
        growth = np.max(growths, where=np.isfinite(growths), initial=1.0)
    return tried._replace(rate=tried.rate / (1 + math.sqrt(growth)), patient=first.patient)


def failure(task: Task, log: Log, fit: Fit) -> str:
    """Return the reason why a run stopped, which says so if it diverged or the user's settings failed."""
    own = ", ".join(_own_settings(task, log))
    if has_diverged(task, log):
        stop = log.stop if log.stop == stops.DIVERGED else stops.RAN_AWAY
        return f"{stop} Lower your {own}." if own.endswith("lr") else stop
    if own and fit.train[_narrowness(task) > _NARROW].max(initial=fit.train.mean()) > POOR:
        return f"{log.stop} The network has not learned: check your {own}."
    return log.stop


def _is_unlearned(task: Task, tried: Remedy, log: Log, fit: Fit) -> bool:
    """Tell whether a fit is poor, or could be clearly better and shows signs that units held it back."""
    unit, narrowness = _unit(task), _narrowness(task)
    held_back = _stopped_on_a_slope(task, log)
    if tried != NO_REMEDY:
        return bool(fit.train.mean() > (CLEAR if held_back else POOR))
    least, most = task.trainer.method.suited_units
    held_back |= not least <= unit <= most or bool(task.loss.regularization and unit < _STEEP)
    held_back |= swings(task, log) or (not 1 / _FAR < unit < _FAR and _can_stretch(task))
    return bool(
        fit.train.mean() > (CLEAR if held_back else POOR)
        or (fit.train[narrowness > _NARROW] > POOR).any()
        or (fit.train[narrowness > _LOST] > CLEAR).any()
    )


def _spans(task: Task) -> Array:
    ranges = task.problem.output_range()
    return np.fmax(ranges[:, 1] - ranges[:, 0], 0)  # a row with no known value has none


def _narrowness(task: Task) -> Array:
    spans = _spans(task)
    return spans.max() / np.where(spans > 0, spans, np.inf)


def _has_units(task: Task) -> bool:
    squared_or_absolute = task.loss.term in (Term.SQUARED, Term.ABSOLUTE)
    return squared_or_absolute and task.problem.net.performParam.normalization == "none"


def _unit(task: Task) -> float:
    """Return the performance's unit. Targets from 0 to 1, as classes are, count as ordinary."""
    half = float(_spans(task).max()) / 2
    if not (half and _has_units(task)) or 0.5 <= half <= 1:
        return 1.0
    return float(min(max(half, 1 / _EXTREME), _EXTREME) ** (2 if task.loss.term == Term.SQUARED else 1))


def _first_remedy(task: Task) -> Remedy:
    """Return the remedy that takes the targets' units out of the error, and helps gradient descent along."""
    net, trainer = task.problem.net, task.trainer
    free = _has_units(task) and "normalization" not in net.performParam.assigned()
    rules = learned_blocks(state_of(net).spec) if trainer.order else ()
    momentum = "mc" in trainer.by_name or any("mc" in learned.params for learned in rules)
    return Remedy(
        unit=_unit(task),
        balanced=free and bool(_narrowness(task).max() > _NARROW),
        rate=_BRISK if trainer.method.fixed_rate and trainer.in_batches and has_default_rate(task) else 1.0,
        patient=momentum and len(task.split[1]) > 0 and "max_fail" not in net.trainParam.assigned(),
        warm_up=trainer.self_regularizing and _training_targets(task) <= _FEW_TARGETS,
        stretched=_can_stretch(task),
    )


def _for_conscience(task: Task, tried: Remedy, fit: Fit) -> Remedy | None:
    """A conscience's biases are distances, so on small data they must change more slowly."""
    spread = math.sqrt(fit.variance)
    drowned = tried == NO_REMEDY and 0 < spread < 1 and fit.train.mean() > CLEAR
    return Remedy(rate=spread / 2) if drowned and has_default_rate(task) else None


def _most_starts(task: Task, log: Log) -> int:
    """Return how many new starts are worth trying. Weights that were assigned or trained are kept."""
    state, plan = state_of(task.problem.net), task.problem.model.plan
    if task.trainer.order or not _has_drawn_weights(task):
        return 0
    saturates = any(
        state.spec.layers[i].transfer_fcn not in ("purelin", "softmax") for i in state.spec.outputs
    )
    loops = any(index in upstream for index, upstream in enumerate(ancestors(plan)))
    stuck = log.stop in _STUCK
    underdetermined = _training_targets(task) < plan.learnable
    return _MOST_STARTS if loops or (stuck and (saturates or underdetermined)) else int(stuck or saturates)


def _can_stretch(task: Task) -> bool:
    return not task.trainer.order and stretch_for(task.problem) is not None


def _has_drawn_weights(task: Task) -> bool:
    state = state_of(task.problem.net)
    return state.initial is not None and np.array_equal(state.initial, state.weights)


def _training_targets(task: Task) -> int:
    return len(task.problem.targets) * len(task.split[0])


def _new_start(task: Task, number: int) -> Array:
    """Draw weights that follow from the first ones, and leave the user's random stream where it is."""
    problem = task.problem
    with own_stream(zlib.crc32(problem.weights.tobytes(), number)):
        state = state_of(init(problem.net))
    upstream = ancestors(problem.model.plan)
    for key, block in state.spec.layout.blocks.items():
        if key.kind == "LW" and key.layer in upstream[key.source]:
            state.weights[block.span] *= _LOOP_SHARE
    return np.concatenate([state.weights[: task.start.size], problem.weights[task.start.size :]])


def _with_params(task: Task, remedy: Remedy) -> Network:
    """Return the network with the default rates changed, and the user's values in the method's units."""
    net = task.problem.net.copy()
    state, params = state_of(net), vars(net.trainParam)
    assigned = net.trainParam.assigned()
    for param in task.trainer.params:
        if param.name in assigned and param.power:
            params[param.name] /= remedy.unit**param.power
        elif param.name == "lr":
            params["lr"] *= remedy.rate
    if remedy.warm_up:
        params["warm_up"] = _WARM_UP
    if remedy.patient:
        params["max_fail"] = _PATIENCE
    for key, _, _, rule, values in learned_blocks(state.spec) if task.trainer.order else ():
        if "lr" in values:
            weight = state.spec.weights[key]
            own = remedy.unit if rule.signal == Signal.GRADIENT else 1.0
            lr = values["lr"] * (remedy.rate if key in _default_rates(task) else own)
            state.spec = with_weight(
                state.spec, key, weight._replace(learn_params=(*weight.learn_params, ("lr", lr)))
            )
    return net


def _rated_blocks(task: Task) -> dict[object, bool]:
    """Tell, for each block whose rule has a rate that depends on units, whether the user set it."""
    spec = state_of(task.problem.net).spec
    return {
        key: "lr" in dict(spec.weights[key].learn_params)
        for key, _, name, rule, values in learned_blocks(spec)
        if "lr" in values and (rule.signal in (Signal.GRADIENT, Signal.ERROR) or name == "learncon")
    }


def _default_rates(task: Task) -> list[object]:
    return [key for key, assigned in _rated_blocks(task).items() if not assigned]


def has_default_rate(task: Task) -> bool:
    if task.trainer.order:
        return bool(_default_rates(task))
    return "lr" not in task.problem.net.trainParam.assigned()


def _own_settings(task: Task, log: Log) -> list[str]:
    """Return what the user has set of the things that a remedy would have changed."""
    net, own = task.problem.net, []
    if (
        "normalization" in net.performParam.assigned()
        and _has_units(task)
        and _narrowness(task).max() > _NARROW
    ):
        own.append("performParam.normalization")
    suspects = [_LIMITS[log.stop]] if _stopped_on_a_slope(task, log) else []
    suspects += ["lr"] * task.trainer.method.fixed_rate
    own += [f"trainParam.{name}" for name in suspects if name in net.trainParam.assigned()]
    return own + ["learnParam.lr"] * bool(task.trainer.order and any(_rated_blocks(task).values()))


def _stopped_on_a_slope(task: Task, log: Log) -> bool:
    """Tell whether a limit that has units ended a run short of a minimum."""
    limit = task.trainer.by_name.get(_LIMITS.get(log.stop, ""))
    return bool(limit and limit.power and log.last("gradient") > _STEEP * _unit(task))
