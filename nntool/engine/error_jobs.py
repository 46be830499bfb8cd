"""The jobs that sum a packed problem's errors, their gradient and J'J."""

from collections.abc import Sequence
from typing import Any

from nntool.data.arrays import Indices
from nntool.engine import programs
from nntool.engine.groups import Groups
from nntool.engine.job import Job
from nntool.engine.layout import constants
from nntool.engine.plan import Plan
from nntool.functions.scaling import Scaling
from nntool.kernels.pool import NOTHING
from nntool.objective import Array
from nntool.runtime.forking import cached_property

MOST_CURVATURE_WEIGHTS = 10_000  # J'J, its sums and its factor then take about 4 GB


def check_curvature_size(weights: int) -> None:
    """Refuse a J'J that is too large, before anything is allocated."""
    if weights > MOST_CURVATURE_WEIGHTS:
        raise MemoryError(
            f"Levenberg-Marquardt training takes at most {MOST_CURVATURE_WEIGHTS:,} weights, but the network "
            f"has {weights:,}, whose J'J alone would fill {8e-9 * weights**2:,.1f} GB. "
            'Set net.trainFcn = "trainscg", or use fewer neurons.'
        )


def check_differentiable(plan: Plan) -> None:
    """Refuse a network that has no gradient."""
    if plan.without_derivatives:
        raise ValueError(
            f"Layer {plan.without_derivatives[0]} has no derivatives here: gradient training needs dotprod "
            "weights, a netsum net input and a transfer function other than compet."
        )


class ErrorJobs:
    """Each job is bound on first use, and takes the whole weight vector.

    Parameters
    ----------
    task : programs.Task
    groups : list of Groups
        As `Problem` packs them.
    outputs : Scaling
    shares : sequence of ndarray
        For each subset, the factor on each output's terms.

    Attributes
    ----------
    together : bool
        Sequences run whole, so the first subset's jobs measure all three, in their first three sums.
    constants : ndarray
        Those of the first subset's jobs.
    """

    def __init__(
        self, task: programs.Measurement, groups: list[Groups], outputs: Scaling, shares: Sequence[Array]
    ) -> None:
        self.task, self.groups, self._outputs, self._shares = task, groups, outputs, shares
        self.together = len(groups) == 1
        self.constants = constants(outputs, *shares[: None if self.together else 1])

    @cached_property
    def values(self) -> dict[int, Job]:
        """The job that sums each subset's errors, if it has columns."""
        return {i: self._evaluation(i, gradient=False) for i, part in enumerate(self.groups) if part.count}

    @cached_property
    def gradient(self) -> Job:
        """The job that sums the first subset's errors and their gradient."""
        check_differentiable(self.task.layout.plan)
        return self._evaluation(0, gradient=True)

    def curvature(self, weights: Array) -> Array:
        """Return the first subset's J'J."""
        job, places = self._curvature
        job.run(weights, NOTHING)
        return job.sums.take(places, mode="wrap")

    def _evaluation(self, subset: int, gradient: bool) -> Job:
        table = constants(self._outputs, self._shares[subset]) if subset else self.constants
        return self.groups[subset].job(programs.evaluation(self.task, gradient), table)

    @cached_property
    def _curvature(self) -> tuple[Job, Indices]:
        plan = self.task.layout.plan
        check_differentiable(plan)
        check_curvature_size(plan.learnable)
        program, places = programs.curvature(self.task)
        return self.groups[0].job(program, self.constants), places

    def __getstate__(self) -> tuple[Any, ...]:
        """Jobs hold addresses, so they are left behind."""
        return self.task, [(part.count, part.data) for part in self.groups], self._outputs, self._shares

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        """An array may come back read-only or off its word boundaries, so the data gets new room."""
        task, packed, outputs, shares = state
        groups = [Groups(task.layout, count) for count, _ in packed]
        for part, (_, data) in zip(groups, packed, strict=True):
            part.data[...] = data
        ErrorJobs.__init__(self, task, groups, outputs, shares)
