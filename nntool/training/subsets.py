"""Dividing the targets into training, validation and test sets, in every divideMode."""

from math import inf, prod

import numpy as np

from nntool.data.arrays import Indices, is_lazy
from nntool.data.sequences import as_columns
from nntool.engine.plan import Subset
from nntool.functions.division import DIVISIONS, Split
from nntool.networks.bridge import Problem
from nntool.networks.model import Network, state_of
from nntool.optim.table import Trainer
from nntool.params import Struct, warn

FEWEST_DIVIDED = 10  # samples; with fewer, a default division would leave too few to learn from
Shape = tuple[int, ...]  # of the targets: rows x steps x samples

# The axes whose positions each mode deals out.
_AXES = {
    "sample": slice(2, 3),
    "time": slice(1, 2),
    "sampletime": slice(1, 3),
    "none": slice(1, 3),
    "value": slice(0, 3),
    "all": slice(0, 3),
}


def divide(function: str, params: Struct, mode: str, shape: Shape) -> Split:
    """Return the record's three lists of positions."""
    division = DIVISIONS[function if function and mode != "none" else "dividetrain"]
    return division.divide(prod(shape[_AXES[mode]]), params)


def draw_split(problem: Problem, trainer: Trainer) -> Split:
    """Divide a network's data, and tell the user of what would make the run's figures mislead."""
    net, shape = problem.net, problem.targets.shape
    train, validation, test = split = divide(net.divideFcn, net.divideParam, net.divideMode, shape)
    count, (_, steps, samples) = sum(map(len, split)), shape
    if count == 1 < steps and "valRatio" in net.divideParam and not net.numInputDelays + net.numLayerDelays:
        warn(
            f"divideMode is {net.divideMode!r}, and a sequence of {steps} steps is one sample, so none is "
            'left for validation or testing. Set net.divideMode = "time" to divide its steps.'
        )
    if steps * samples < FEWEST_DIVIDED and len(train) < count and _has_default_division(net):
        warn(f"{steps * samples} samples are too few to divide, so all of them train.")
        return np.arange(count), train[:0], train[:0]
    if trainer.self_regularizing and net.trainParam.max_fail in (0, inf):
        if net.divideFcn == "divideind" and len(validation) and "divideFcn" in state_of(net).functions.chosen:
            warn(f"{trainer.name} trains on valInd too, unless you set net.trainParam.max_fail above 0.")
        split = np.union1d(train, validation), validation[:0], test
    if net.divideFcn == "dividerand" and _tests_on_trained(net.tr, test, shape):
        warn(
            "Each train draws a new split, so this test set was in part trained on before. "
            'To keep a split, set net.divideFcn = "divideind" with the lists in tr.'
        )
    if len(split[0]) < count and (absent := _untrained_classes(problem, split[0])):
        warn(f"The training set has no sample of class {absent}, so the network cannot learn it.")
    return split


def fix_split(net: Network, split: Split) -> None:
    """Give a network a division that we drew for it, and that is so not the user's own choice."""
    net.divideFcn = "divideind"
    net.divideParam = dict(zip(("trainInd", "valInd", "testInd"), split, strict=True))
    state_of(net).functions.chosen -= {"divideFcn"}


def _has_default_division(net: Network) -> bool:
    assigned = state_of(net).functions.assigned()
    return net.divideFcn == "dividerand" and not any(name.startswith("divide") for name in assigned)


def _tests_on_trained(earlier: Struct | None, test: Indices, shape: Shape) -> bool:
    layout = getattr(earlier, "targetLayout", None)
    if earlier is None or layout is None or (layout.steps, layout.samples) != shape[1:]:
        return False
    return bool(np.isin(test, earlier.trainInd).any())


def _untrained_classes(problem: Problem, train: Indices) -> str:
    """Return the numbers of the classes that the training set lacks, if the targets are classes."""
    if is_lazy(problem.targets) or not (problem.output_range() == (0, 1)).all():
        return ""
    t = as_columns(problem.targets)
    trained = t[:, subset(train, problem.net.divideMode, problem.targets.shape).columns]
    present = (trained == 1).any(axis=1) if len(t) > 1 else np.isin([1, 0], trained)
    if present.all() or ((t > 0) & (t < 1)).any():
        return ""
    return ", ".join(map(str, np.flatnonzero(~present) + 1 if len(t) > 1 else [int(present[1])]))


def dealt_shape(mode: str, shape: Shape) -> Shape:
    """Return the targets' shape, with 1 on the axes that a mode keeps whole."""
    return tuple(length if axis in range(3)[_AXES[mode]] else 1 for axis, length in enumerate(shape))


def subset(positions: Indices, mode: str, shape: Shape) -> Subset:
    """Return the targets that one of the lists stands for."""
    rows, steps, samples = shape
    if mode in ("value", "all"):
        chosen = np.zeros((steps * samples, rows), bool)  # the toolbox counts down each column first
        chosen.flat[positions] = True
        return Subset(np.flatnonzero(chosen.any(axis=1)), chosen.T.reshape(shape))
    if mode == "sample" and steps > 1:
        return Subset(np.add.outer(np.arange(steps) * samples, positions).ravel())
    if mode == "time" and samples > 1:
        return Subset(np.add.outer(positions * samples, np.arange(samples)).ravel())
    return Subset(positions)
