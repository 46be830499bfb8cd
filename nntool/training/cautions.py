"""What is refused or warned of before a run: a start or targets with which it would learn little."""

import math

import numpy as np

from nntool.data.arrays import is_lazy
from nntool.functions.transfer import TRANSFERS
from nntool.networks import ports
from nntool.networks.bridge import Problem
from nntool.networks.compiled import split_rows
from nntool.networks.model import state_of
from nntool.objective import Array
from nntool.params import warn

_ROUNDING = 1e-9
_NOISE = 0.5  # noisy targets may stray this far past what a layer gives


def check_start(problem: Problem) -> None:
    """Refuse a network that cannot learn these targets, and warn of one that can learn them only badly."""
    if not problem.model.plan.learnable:
        raise ValueError("The network has nothing to learn. Set learn = True on a weight or a bias.")
    if problem.net.performFcn == "crossentropy":
        _check_probabilities(problem)
    else:
        _warn_of_unreachable_targets(problem)
    if len(problem.model.plan.layers) > 1 and not np.count_nonzero(problem.weights):
        warn(
            "Every weight is 0, so the neurons of a hidden layer cannot come to differ. "
            'Set each layer\'s initFcn, as in net.layers[0].initFcn = "initnw", and call net = init(net).'
        )


def skipped_notice(count: int, problem: Problem) -> str:
    """Return the warning that some columns are not learned from because of NaN inputs."""
    unit = "time steps" if problem.targets.shape[1] > 1 else "samples"
    port = "net.inputs[0]." if problem.net.numInputs == 1 else "their input's "
    return (
        f"NaN inputs leave {count} of the {unit} out of training. "
        f'To keep them, put "fixunknowns" first in {port}processFcns.'
    )


def _check_probabilities(problem: Problem) -> None:
    low, high = _ends(_values(problem))
    if low < -_ROUNDING or high > 1 + _ROUNDING:  # a negative loss would pass for a goal that is met
        raise ValueError(
            f"crossentropy needs targets from 0 to 1, got {low:g} to {high:g}. "
            "Turn class numbers into one-hot columns with ind2vec, or -1 and 1 into 0 and 1."
        )
    spec = state_of(problem.net).spec
    for index, port in spec.outputs.items():
        transfer = spec.layers[index].transfer_fcn
        ends = np.tile(TRANSFERS[transfer].output_range, (port.processed_size, 1))
        low, high = _ends(ports.reverse(port.steps, ends))
        if not -_ROUNDING <= low <= high <= 1 + _ROUNDING:
            raise ValueError(
                f"crossentropy needs outputs from 0 to 1, but net.layers[{index}] is the output layer, "
                f'and its {transfer} gives {low:g} to {high:g}. Make it "softmax" or "logsig".'
            )


def _warn_of_unreachable_targets(problem: Problem) -> None:
    spec = state_of(problem.net).spec
    for position, (layer, port) in enumerate(spec.outputs.items()):
        transfer = spec.layers[layer].transfer_fcn
        floor, ceiling = TRANSFERS[transfer].output_range
        if port.steps or floor == -math.inf:
            continue
        low, high = _ends(split_rows(_values(problem), problem.output_sizes)[position])
        if low < floor - _NOISE or high > ceiling + _NOISE:
            warn(
                f"The targets span {low:g} to {high:g}, but {transfer} gives only {floor:g} to {ceiling:g}. "
                f"Scale them with mapminmax, or change net.layers[{layer}].transferFcn."
            )


def _values(problem: Problem) -> Array:
    """Return the targets, or just their rows' ranges where reading them would be a cluster's work."""
    return problem.output_range() if is_lazy(problem.targets) else problem.targets


def _ends(values: Array) -> tuple[float, float]:
    return np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
