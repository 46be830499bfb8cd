"""A worker's share of the samples, packed once, and the sums that it gives for any weights."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nntool.engine import programs
from nntool.engine.error_jobs import ErrorJobs, check_differentiable
from nntool.engine.plan import Batch
from nntool.engine.problem import PackedData
from nntool.kernels.codes import ErrorKind
from nntool.kernels.pool import NOTHING, one_thread
from nntool.networks.compiled import compiled_form
from nntool.networks.spec import Spec
from nntool.objective import Array
from nntool.training.subsets import subset


class Setting(NamedTuple):
    """What all shards of one training have in common."""

    spec: Spec
    weights: Array  # the learnable values, then the frozen ones
    measure: ErrorKind
    row_weights: Array
    through_time: bool
    divide_mode: str


class Ask(Enum):
    """What a shard is asked for."""

    ERRORS = auto()
    GRADIENT = auto()
    CURVATURE = auto()


class Shard:
    """Some samples or sequences. Its sums are plain: the caller takes the means and adds the penalty.

    It runs on one thread, since Dask decides how a machine's cores are shared. Dask may also pickle it, to
    move it to another worker or to disk.

    Parameters
    ----------
    setting : Setting
    roles : ndarray
        For each position that the divide mode deals out, bit i tells whether it is in subset i.
    inputs, input_states, layer_states, targets, error_weights : ndarray or None
        Rows x steps x samples, not yet processed.
    """

    def __init__(
        self, setting: Setting, roles: NDArray[np.uint8], inputs: Array, input_states: Array | None,
        layer_states: Array | None, targets: Array, error_weights: Array | None,
    ) -> None:  # fmt: skip
        compiled, mode = compiled_form(setting.spec), setting.divide_mode
        model = compiled.model
        check_differentiable(model.plan)
        subsets = [subset(np.flatnonzero(roles & 1 << i), mode, targets.shape) for i in range(3)]
        batch = compiled.engine_batch(Batch(inputs, input_states, layer_states))
        with one_thread():
            problem = PackedData(model, setting.weights, batch, targets, subsets, error_weights)
        self._counts, self._skipped = problem.counts, problem.skipped
        self._frozen = setting.weights[model.plan.learnable :]
        task = programs.Measurement(
            problem.layout, setting.measure, error_weights is not None, setting.through_time
        )
        self._jobs = ErrorJobs(task, problem.groups, model.outputs, [setting.row_weights] * 3)

    def census(self) -> Array:
        """Return the number of terms in each subset, then of columns left out because of NaN inputs."""
        return np.array([*self._counts, self._skipped], float)

    def sums(self, w: Array, ask: Ask) -> Array:
        """Return the three subsets' errors, followed by the gradient if it is asked for; or J'J alone."""
        weights = np.concatenate([w, self._frozen])
        with one_thread():
            if ask is Ask.CURVATURE:
                return self._jobs.curvature(weights) if self._counts[0] else np.zeros((w.size, w.size))
            return self._errors(weights, w.size if ask is Ask.GRADIENT else 0)

    def _errors(self, weights: Array, derivatives: int) -> Array:
        jobs, sums = self._jobs, np.zeros(3 + derivatives)
        if jobs.together:
            job = jobs.gradient if derivatives else jobs.values[0]
            job.run(weights, sums[3:])
            sums[:3] = job.sums[:3]
            return sums
        for index in np.flatnonzero(self._counts).tolist():
            if derivatives and index == 0:
                sums[index] = jobs.gradient.run(weights, sums[3:])
            else:
                sums[index] = jobs.values[index].run(weights, NOTHING)
        return sums

    def __sizeof__(self) -> int:
        return sum(groups.data.nbytes for groups in self._jobs.groups)
