"""Choosing among a study's runs, by one yardstick for all and never by the test set."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nntool.data.sequences import as_columns, as_signals, stack_signals
from nntool.networks.model import Network
from nntool.networks.ports import data_range
from nntool.objective import Array
from nntool.training.task import Task


class Merit(NamedTuple):
    """What a run can be chosen by. Lower is better, and NaN means that it does not apply."""

    measure: str = ""  # runs with the same one have comparable vperf; a regularized run has none
    validation: float = math.nan  # the mean squared validation error, with each output over its range
    information: float = math.nan  # the information criterion of a trainbr run


def merit_of(task: Task, net: Network, y: Array) -> Merit:
    """Measure a trained network, whose outputs are y, on its training and validation sets."""
    tr, t = net.tr, task.problem.targets
    spans = np.ptp(data_range(as_columns(t), "targets"), axis=1)
    with np.errstate(all="ignore"):
        squares = ((t - y) / np.where(spans > 0, spans, 1)[:, None, None]) ** 2
        if task.error_weights is not None:
            squares = squares * task.error_weights
    training, validation = (
        squares[(stack_signals(as_signals(mask, "mask")[0]) == 1) & ~np.isnan(squares)]
        for mask in (tr.trainMask, tr.valMask)
    )
    terms = "mean" if task.loss.mean else f"sum of {validation.size}"
    measure = f"{task.loss.term.name} {terms} {tr.performParam.normalization}"
    return Merit(
        "" if task.loss.regularization else measure,
        float(validation.mean()) if validation.size else math.nan,
        _information(training, tr.gamk[tr.best_epoch]) if "gamk" in tr and training.size else math.nan,
    )


def _information(squares: Array, effective_weights: float) -> float:
    """Schwarz's (1978) approximation to -2 ln evidence, per target, with MacKay's count of weights."""
    count = squares.size
    with np.errstate(divide="ignore"):
        return float(np.log(squares.mean()) + effective_weights * math.log(count) / count)


def choose(names: Sequence[object], vperf: Array, merits: Sequence[Merit]) -> int:
    """Return the position of the best of some finished runs."""
    measures, validation, information = map(np.array, zip(*merits, strict=True))
    unvalidated = np.isnan(validation)
    if not unvalidated.any():
        alike = measures[0] and (measures == measures[0]).all() and not np.isnan(vperf).any()
        return int((vperf if alike else validation).argmin())
    if not np.isnan(information).any():
        return int(information.argmin())
    if (unvalidated & ~np.isnan(vperf)).any():
        raise ValueError(
            "Some rows come from an older CheckpointFile, which does not say what their vperf measures. "
            "Run them again without that file."
        )
    lacking = list(dict.fromkeys(name for name, lacks in zip(names, unvalidated, strict=True) if lacks))
    raise ValueError(
        f"There is no fair choice: the runs of {lacking} have no validation error, and the test set must "
        "not choose. Give every candidate a validation set, with net.divideParam.valRatio above 0 and, for "
        'trainbr, trainParam={"max_fail": 6}. Or choose among some, as in study.where(name=...).best().'
    )
