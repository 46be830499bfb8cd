"""A model and its data as an objective."""

import math
from collections.abc import Sequence

import numpy as np

from nntool.engine import programs
from nntool.engine.error_jobs import ErrorJobs, check_differentiable
from nntool.engine.job import Job
from nntool.engine.kept import kept_rows
from nntool.engine.lines import LineKeeper
from nntool.engine.plan import Batch, Model, Subset
from nntool.engine.problem import PackedData
from nntool.functions.loss import Loss, Term
from nntool.kernels.codes import ErrorKind
from nntool.kernels.directions import dot
from nntool.kernels.pool import NOTHING
from nntool.objective import Array, Line, Objective

_LEAST_KEPT_DATA = 100_000  # values; with fewer, the extra calls cost more than a kept line saves


class NetObjective(Objective):
    """The loss on the training subset, as a function of the learnable weights. One thread uses it at a time.

    Parameters
    ----------
    model, batch : Model, Batch
    weights : ndarray
        The whole weight vector, of which the frozen part is kept.
    targets : ndarray
        Outputs x steps x samples. NaN is ignored.
    subsets : sequence of Subset
        Training, validation and test.
    loss : Loss
    error_weights, row_weights : ndarray, optional
        Factors on the terms: any that broadcast to the targets, and one for each output.
    through_time : bool
        Whether derivatives follow delayed links.

    Attributes
    ----------
    counts : list of int
        The terms in each subset.
    skipped : int
        The columns left out because of NaN inputs.
    """

    def __init__(
        self, model: Model, weights: Array, batch: Batch, targets: Array, subsets: Sequence[Subset],
        loss: Loss, error_weights: Array | None = None, row_weights: Array | None = None,
        through_time: bool = True,
    ) -> None:  # fmt: skip
        plan = model.plan
        if weights.size != plan.size:
            raise ValueError(f"The network has {plan.size} weights, but {weights.size} came.")
        problem = PackedData(model, weights, batch, targets, subsets, error_weights)
        self.size, self.counts, self.skipped = plan.learnable, problem.counts, problem.skipped
        self.terms = self.counts[0]
        if not self.terms:
            raise ValueError(
                "There is nothing to train on: no training sample has both a target and inputs that are "
                "not NaN. Check the data, and the ratios or indices in net.divideParam."
            )
        self._loss = loss
        self._frozen = weights[self.size :].copy() if weights.size > self.size else None
        share = (1 - loss.regularization) * (
            np.ones(plan.output_size) if row_weights is None else row_weights
        )
        shares = [share / count if loss.mean and count else share for count in self.counts]
        task = programs.Measurement(
            problem.layout, ErrorKind(loss.term), error_weights is not None, through_time
        )
        self._jobs = ErrorJobs(task, problem.groups, model.outputs, shares)
        self._latest: tuple[bytes, Job] | None = None
        self._keeper: LineKeeper | None = None
        self._keeps_lines = problem.groups[0].data.size >= _LEAST_KEPT_DATA and kept_rows(problem.layout) > 0

    def gradient(self, w: Array) -> tuple[float, Array]:
        gradient = np.empty(self.size)
        if self._keeper:
            value = self._keeper.gradient(self._whole(w), gradient)
        else:
            value = self._run(self._jobs.gradient, w, gradient)
        if self._loss.regularization:
            penalty, slope = self._loss.penalty(w)
            return value + penalty, gradient + slope
        return value, gradient

    def line(self, w: Array, direction: Array) -> Line:
        if not self._keeps_lines:
            return Line(self, w, direction)
        jobs = self._jobs
        check_differentiable(jobs.task.layout.plan)
        self._keeper = self._keeper or LineKeeper(jobs.task, jobs.groups[0], jobs.constants)
        return _KeptLine(self, self._keeper, w, direction)

    def value(self, w: Array) -> float:
        return self._run(self._jobs.values[0], w, NOTHING) + self._penalty(w)

    def held_out(self, w: Array) -> tuple[float, float]:
        penalty = self._penalty(w)
        return self._held_out_error(w, 1) + penalty, self._held_out_error(w, 2) + penalty

    def _held_out_error(self, w: Array, subset: int) -> float:
        if not self.counts[subset]:
            return math.nan
        if not self._jobs.together:
            return self._jobs.values[subset].run(self._whole(w), NOTHING)
        if self._latest is None or self._latest[0] != w.tobytes():
            self.value(w)
        assert self._latest is not None
        return float(self._latest[1].sums[subset])

    def curvature(self, w: Array) -> Array:
        if self._loss.term != Term.SQUARED:
            raise TypeError("Only a sum of squared errors has Gauss-Newton terms: use mse or sse.")
        matrix = self._jobs.curvature(self._whole(w))
        if self._loss.regularization:
            matrix.flat[:: self.size + 1] += self._loss.penalty_share(self.size)
        return matrix

    def _whole(self, w: Array) -> Array:
        if w.size != self.size:
            raise ValueError(f"The network has {self.size} learnable weights, but {w.size} came.")
        return w if self._frozen is None else np.concatenate([w, self._frozen])

    def _run(self, job: Job, w: Array, out: Array) -> float:
        if not self._jobs.together:
            return job.run(self._whole(w), out)
        self._latest = None
        value = job.run(self._whole(w), out)
        self._latest = w.tobytes(), job
        return value

    def _penalty(self, w: Array) -> float:
        return self._loss.penalty(w)[0] if self._loss.regularization else 0.0


class _KeptLine(Line):
    objective: NetObjective

    def __init__(self, objective: NetObjective, keeper: LineKeeper, w: Array, direction: Array) -> None:
        super().__init__(objective, w, direction)
        self._keeper, self._start = keeper, objective._whole(w)
        self._rates = np.concatenate([direction, np.zeros(self._start.size - w.size)])

    def value(self, step: float) -> float:
        return self._trial(step, slope=False)[0]

    def probe(self, step: float) -> tuple[float, float]:
        return self._trial(step, slope=True)

    def _trial(self, step: float, slope: bool) -> tuple[float, float]:
        value, input_slope, gradient = self._keeper.trial(self._start, self._rates, step, slope)
        if self.objective._loss.regularization:
            penalty, pull = self.objective._loss.penalty(self.w + step * self.direction)
            value, gradient = value + penalty, gradient + pull if slope else gradient
        return value, input_slope + dot(gradient, self.direction) if slope else math.nan
