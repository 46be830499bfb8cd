"""What one call of `train` is to minimise, settled before anything runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nntool.engine.error_jobs import check_curvature_size
from nntool.engine.objective import NetObjective
from nntool.engine.plan import Subset
from nntool.functions.division import Split
from nntool.functions.loss import Loss, Term
from nntool.functions.measures import MEASURES
from nntool.functions.performance import error_weights, row_weights
from nntool.networks.bridge import Problem, prepare
from nntool.networks.columns import matched_weights
from nntool.networks.compiled import split_rows
from nntool.networks.model import Network, state_of, wrap
from nntool.objective import Array
from nntool.optim.table import Trainer, trainer_for
from nntool.params import Struct, warn
from nntool.record import make_record
from nntool.training.cautions import check_start
from nntool.training.log import Outcome
from nntool.training.subsets import draw_split, subset


class Origin(NamedTuple):
    """A task without its data: the configured network, trainer's name, division and targets' layout."""

    net: Network
    trainer: str
    split: Split
    layout: Struct

    def result(self, outcome: Outcome, **more: object) -> Network:
        """Return a new network with a run's best weights and its record, which gains the fields `more`."""
        net, (train, validation, test) = self.net, self.split
        setup = {
            "trainFcn": self.trainer,
            "trainParam": _snapshot(net.trainParam),
            "performFcn": net.performFcn,
            "performParam": _snapshot(net.performParam),
            "derivFcn": net.derivFcn,
            "divideFcn": net.divideFcn or "dividetrain",
            "divideMode": net.divideMode,
            "divideParam": _snapshot(net.divideParam),
            "trainInd": train,
            "valInd": validation,
            "testInd": test,
        }
        state = state_of(net).copy()
        state.weights[: outcome.weights.size] = outcome.weights
        state.record = make_record(setup, self.layout, *outcome[1:])
        vars(state.record).update(more)
        return wrap(state)


class Task(NamedTuple):
    """A configured network with its data, method, measure and division."""

    problem: Problem
    trainer: Trainer
    loss: Loss
    split: Split
    error_weights: Array | None
    balance: Array | None = None  # a remedy's factor on each output's errors

    @property
    def start(self) -> Array:
        """The learnable weights before training."""
        return self.problem.weights[: self.problem.model.plan.learnable]

    def row_weights(self) -> Array | None:
        """Return the factor on each output's errors, if they are normalized."""
        normalization = self.problem.net.performParam.normalization
        if normalization == "none":
            return self.balance
        return row_weights(self.loss.term, normalization, self.problem.output_range())

    def objective(self, subsets: Sequence[Subset] = ()) -> NetObjective:
        """Pack the data, and return the performance as a function of the learnable weights.

        `subsets` stand in for the task's own division.
        """
        problem, net = self.problem, self.problem.net
        return NetObjective(
            problem.model,
            problem.weights,
            problem.batch,
            problem.targets,
            subsets or [subset(positions, net.divideMode, problem.targets.shape) for positions in self.split],
            self.loss,
            self.error_weights,
            self.row_weights(),
            through_time=net.derivFcn != "staticderiv",
        )

    def origin(self) -> Origin:
        """Return what a result needs of the task."""
        problem = self.problem
        _, steps, samples = problem.targets.shape
        layout = Struct(rows=list(problem.output_sizes), steps=steps, samples=samples, cell=problem.was_cell)
        return Origin(problem.net, self.trainer.name, self.split, layout)


def define_task(net: Network, x: Any, t: Any, xi: Any, ai: Any, ew: Any, split: Split | None = None) -> Task:
    """Check the arguments of `train`, configure a copy of the network if need be, and draw any `split`."""
    trainer = trainer_of(net)
    problem = prepare(
        net, x, t, xi, ai, check_curvature_size if trainer.squared else trainer.check_size, trainer.supervised
    )
    net, targets = problem.net, problem.targets
    check_start(problem)
    ew = matched_weights(state_of(net).spec, ew, x, t)
    factors = None if ew is None else error_weights(ew, split_rows(targets, problem.output_sizes))
    loss = _settle_loss(net, trainer)
    return Task(problem, trainer, loss, split or draw_split(problem, trainer), factors)


def trainer_of(net: Network) -> Trainer:
    """Return what the network's trainFcn names."""
    function = state_of(net).functions.names["trainFcn"]
    if not function:
        raise ValueError('The network has no training function. Set one, as in net.trainFcn = "trainlm".')
    return trainer_for(function)


def _settle_loss(net: Network, trainer: Trainer) -> Loss:
    """Return the loss. One that the trainer cannot use is replaced in `net` too, so that `perform` agrees."""
    loss = asked = MEASURES[net.performFcn].loss(net.performParam, net.has_exclusive_outputs())
    if trainer.squared and loss.term != Term.SQUARED:
        warn(
            f"{trainer.name} needs squared errors, so performFcn {net.performFcn!r} is replaced by 'mse'. "
            'To keep it, set net.trainFcn = "trainscg".'
        )
        loss = Loss(regularization=loss.regularization)
    if trainer.self_regularizing and loss.regularization:
        warn(f"{trainer.name} chooses its own regularization, so the one in performParam is set to 0.")
        loss = loss._replace(regularization=0.0)
    if loss is not asked:
        params = {"regularization": loss.regularization, "normalization": net.performParam.normalization}
        net.performFcn = "mse" if loss.mean else "sse"
        net.performParam.update(params, quiet=True)
    return loss


def _snapshot(params: Struct) -> Struct:
    return Struct(**vars(params))
