"""Lines whose trial steps cost no product with the inputs."""

from typing import NamedTuple

import numpy as np

from nntool.engine import programs
from nntool.engine.groups import Groups
from nntool.engine.job import aligned
from nntool.engine.kept import RATE, SLOPE_SLOT, START, KeepingPasses, TrialPasses, kept_rows
from nntool.engine.layout import STEP
from nntool.kernels.codes import PITCH
from nntool.kernels.pool import NOTHING
from nntool.objective import Array


class Trial(NamedTuple):
    """The errors at a step. The slope is `input_slope` plus the other weights' gradient along the line."""

    value: float
    input_slope: float
    other_gradient: Array


class LineKeeper:
    """Holds one line's kept arrays. All weights here are whole vectors."""

    def __init__(self, task: programs.Measurement, groups: Groups, constants: Array) -> None:
        kept, layout = aligned(len(groups.data), kept_rows(task.layout) * PITCH), task.layout
        self._constants, self._learnable = constants, layout.plan.learnable
        self._gradient, self._value, self._slope, self._start, self._rate = (
            groups.job(program, constants, kept)
            for program in (
                programs.evaluation(task, True, KeepingPasses),
                programs.evaluation(task, False, TrialPasses),
                programs.evaluation(task, True, TrialPasses),
                programs.keeping(layout, START),
                programs.keeping(layout, RATE),
            )
        )
        self._started_at = self._direction = NOTHING

    def gradient(self, weights: Array, out: Array) -> float:
        """Evaluate in full, and be ready for a line from here."""
        self._started_at = NOTHING
        value = self._gradient.run(weights, out)
        self._started_at = weights.copy()
        return value

    def trial(self, start: Array, direction: Array, step: float, slope: bool) -> Trial:
        if not np.array_equal(self._started_at, start):
            self._start.run(start, NOTHING)
            self._started_at = start.copy()
        if direction is not self._direction:
            self._rate.run(direction, NOTHING)
            self._direction = direction
        self._constants[STEP.offset] = step
        job, gradient = (self._slope, np.empty(self._learnable)) if slope else (self._value, NOTHING)
        value = job.run(start + step * direction, gradient)
        return Trial(value, float(job.sums[SLOPE_SLOT]), gradient)
