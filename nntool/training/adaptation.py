"""`adapt`: a network learns while it runs."""

from typing import Any

import numpy as np

from nntool.data.results import result_count
from nntool.data.sequences import from_signals
from nntool.functions.measures import MEASURES
from nntool.functions.performance import error_weights
from nntool.networks.bridge import prepare
from nntool.networks.columns import matched_weights
from nntool.networks.compiled import compiled_form, split_rows
from nntool.networks.model import Network, state_of
from nntool.networks.simulation import final_states
from nntool.objective import Array
from nntool.optim.presenting import Order
from nntool.optim.table import TRAINERS
from nntool.params import warn
from nntool.training.cautions import check_start, skipped_notice
from nntool.training.remedies import NO_REMEDY, calmed, has_default_rate, remedied
from nntool.training.rules.learners import learner_for
from nntool.training.rules.lesson import Lesson, is_smooth, plan_lesson
from nntool.training.task import Task

_ROUNDING = 1e-24  # of the targets' squares
_NOISE = 100  # times the squared errors
_UNDIVIDED = (np.empty(0, np.intp),) * 3


def adapt(
    net: Network, x: Any, t: Any = None, xi: Any = None, ai: Any = None, ew: Any = None, *, nargout: int = 3
) -> Any:
    """Run a network, and apply each weight's and bias's ``learnFcn`` after every time step.

    A plain matrix is one step, so it gives one update. `con2seq` makes a step of each column. The data is
    presented ``net.adaptParam.passes`` times, each from the same delay states, and is not divided.

    Parameters
    ----------
    net : Network
        It is left unchanged. If it is not yet configured, a copy is fitted to the data first.
    x, t : matrix or sequence
        Inputs and targets. NaN targets teach nothing, and unsupervised rules need none.
    xi, ai : sequence, optional
        The initial states of the input and layer delays. The default is zeros.
    ew : matrix or sequence, optional
        Error weights, which broadcast to the targets.
    nargout : int
        The number of results, from ``net, y, e, xf, af``. Each step's outputs and errors are those from
        before its update, in the last pass.

    Examples
    --------
    >>> from nntool import adapt, con2seq, linearlayer
    >>> x, t = con2seq([[1, 2, 2, 3], [2, 1, 3, 1]]), con2seq([4, 5, 7, 7])
    >>> net, y, e = adapt(linearlayer(0, 0.1), x, t)
    >>> y
    1 x 4 cell
      [0]  [2]  [6]  [5.8]
    """
    count = result_count(nargout, 5)
    functions = state_of(net).functions
    if not functions.names["adaptFcn"]:
        raise ValueError('The network has no adapt function. Set net.adaptFcn = "adaptwb".')
    problem = prepare(net, x, t, xi, ai, supervised=t is not None)
    check_start(problem)
    targets, sizes = problem.targets, problem.output_sizes
    loss = MEASURES[functions.names["performFcn"]].loss(
        functions.params("perform"), problem.net.has_exclusive_outputs()
    )
    ew = matched_weights(state_of(problem.net).spec, ew, x, t)
    factors = None if ew is None else error_weights(ew, split_rows(targets, sizes))
    task, remedy = Task(problem, TRAINERS["trains"], loss, _UNDIVIDED, factors), NO_REMEDY
    while True:
        lesson = plan_lesson(remedied(task, remedy), Order.STEPS, t is not None)
        w, y, states = _present(lesson, functions.params("adapt").passes)
        may_diverge = t is not None and is_smooth(lesson.plan) and has_default_rate(task)
        if not (may_diverge and _overshoots(lesson, w) and (calmer := calmed(task, remedy))):
            break
        remedy = calmer
    if not np.isfinite(w).all():
        raise OverflowError(
            "Adapting diverged: the weights are no longer finite. Lower the lr in each learnParam, or scale "
            "the inputs. maxlinlr gives a safe rate for a linear layer."
        )
    if remedy != NO_REMEDY:
        warn(f"The default rate would diverge, so the network adapted with {remedy}.")
    if lesson.unknown is not None:
        y[:, lesson.unknown] = np.nan
        if skipped := int((lesson.unknown & ~np.isnan(targets).all(axis=0)).sum()):
            warn(skipped_notice(skipped, problem))

    adapted = problem.trained(w[: lesson.plan.learnable])
    if count == 1:
        return adapted
    results = [from_signals(split_rows(values, sizes), problem.was_cell) for values in (y, targets - y)]
    if count > 3:
        results += final_states(compiled_form(lesson.spec), problem.raw, states)
    return (adapted, *results)[:count]


def _present(lesson: Lesson, passes: int) -> tuple[Array, Array, Array | None]:
    """Return the adapted weights, and the last pass's outputs and final layer states."""
    learner, problem = learner_for(lesson), lesson.task.problem
    w, y = problem.weights.copy(), np.full(problem.targets.shape, np.nan)
    memory: dict[str, Any] = {}
    with np.errstate(all="ignore"):
        for remaining in reversed(range(passes)):
            states = learner.sweep(w, lesson.schedule, memory, None if remaining else y.reshape(len(y), -1))
    return w, y, states


def _overshoots(lesson: Lesson, w: Array) -> bool:
    """Tell whether adapting has raised the errors. Over several updates, noise alone can do so a little."""
    problem, simulator, t = lesson.task.problem, compiled_form(lesson.spec).simulator, lesson.targets
    factors = 1.0 if lesson.task.error_weights is None else lesson.task.error_weights
    with np.errstate(all="ignore"):
        outputs = [simulator.sequence(weights, problem.batch)[0] for weights in (problem.weights, w)]
        size, before, after = ((factors * (t - y) ** 2).sum(where=t == t) for y in [np.zeros(1), *outputs])
    return not after <= _ROUNDING * size + before * (1 if len(lesson.schedule) == 1 else _NOISE)
