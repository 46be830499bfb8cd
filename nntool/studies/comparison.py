"""`compare` and `crossval`: many trainings from the same starts and splits."""

from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from nntool.data.arrays import as_flag, as_whole, as_wholes
from nntool.data.computing import computing_on
from nntool.data.sequences import as_signals, from_signals
from nntool.networks.model import Network, state_of
from nntool.params import warn
from nntool.studies.candidates import Name, named_networks
from nntool.studies.design import Design, RunKey, make_design
from nntool.studies.folds import fold_count
from nntool.studies.journal import Journal
from nntool.studies.study import Study
from nntool.studies.workers import read_parallel, run_all
from nntool.training.cluster.client import is_client
from nntool.training.progress import BAR_DELAY, open_bar

MOST_RUNS = 10_000_000

_last: Journal | None = None


def compare(
    candidates: Any,
    x: Any,
    t: Any,
    *,
    net: Network | None = None,
    seeds: Any = 10,
    folds: Any = None,
    trainParam: Any = None,
    ew: Any = None,
    keep: bool = True,
    remedies: bool = True,
    useParallel: Any = "yes",
    resume: Study | None = None,
    CheckpointFile: Any = None,
) -> Study:
    """Train several networks or trainers from the same starting weights and splits, and tabulate the runs.

    Each seed draws a new split, and new weights but for those that you assigned. The random stream is left as
    it was. A run that fails is a row with its reason, and an interrupted call leaves its finished runs at
    `lastcompared`. The result's ``best()`` is the run to choose.

    Parameters
    ----------
    candidates : list or dict
        Networks or trainers, or a dict of them by name. A trainer is a name, your own function, or a dict of
        its parameters, such as ``{"trainFcn": "traindsp", "variant": "sp"}``.
    x, t : matrices or sequences
        Inputs and targets. Pass series whole, and None for no input: `preparets` is called for each network.
    net : Network, optional
        The network that the trainers train. The default is ``feedforwardnet()``.
    seeds : int or list of int
        How many seeds, from 0, or which.
    folds : int or list of int, optional
        Cross-validate for every seed, as `crossval` does.
    trainParam : dict, optional
        Parameters for every candidate, such as ``{"goal": 0.01}``.
    ew : matrix or sequence, optional
        Error weights, as for `train`.
    keep : bool
        Whether each row keeps its trained network and record. Thousands of them take much memory.
    remedies : bool
        Whether a run that does not learn is made again with other defaults, as in `train`. Its costs then
        include the discarded runs. With False, each row is one run of the method from the common start.
    useParallel : "yes", "no", a distributed.Client or an executor
        "yes" spreads a long study over this machine's cores. Only the times depend on it.
    resume : table, optional
        An earlier result, or ``lastcompared()``. Its runs are not made again.
    CheckpointFile : path, optional
        A file that gets each row as its run ends. The rows already there are not made again.

    Examples
    --------
    >>> from nntool import compare, feedforwardnet, simplefit_dataset
    >>> x, t = simplefit_dataset()
    >>> study = compare(["trainlm", "traingd"], x, t, net=feedforwardnet(5), seeds=3)
    >>> len(study), study.summary()["mse"].argmin().item()
    (6, 0)
    >>> compare({size: feedforwardnet(size) for size in (2, 4)}, x, t, seeds=1)["name"]
    array([2, 4])
    """
    design = _design(named_networks(candidates, net, trainParam), x, t, ew, folds, useParallel)
    design = design._replace(remedies=as_flag(remedies, "remedies"))
    path = None if CheckpointFile is None else Path(CheckpointFile)
    return _run_study(design, seeds, as_flag(keep, "keep"), useParallel, resume, path)


def crossval(
    net: Network,
    x: Any,
    t: Any,
    folds: Any = 10,
    *,
    seed: int = 0,
    ew: Any = None,
    useParallel: Any = "yes",
    resume: Study | None = None,
) -> Study:
    """Cross-validate a network: each fold in turn is the test set of a new training on the others.

    Folds are stratified when the targets are classes, and are runs of consecutive steps in a time series. The
    scaling is fitted to the other folds alone, and ``net.divideFcn`` takes the validation set from them. The
    result is `compare`'s table. Its ``y`` has each sample's output from the network that did not see it.

    Parameters
    ----------
    net : Network
        It is left unchanged.
    x, t : matrices or sequences
        Inputs and targets, as for `compare`.
    folds : int or list of int
        The number of folds, or a number for each sample that names its group.
    seed : int
        For the folds and the starting weights. ``compare(net, x, t, seeds=5, folds=10)`` takes several.
    ew : matrix or sequence, optional
        Error weights, as for `train`.
    useParallel : "yes", "no", a distributed.Client or an executor
        As for `compare`.
    resume : table, optional
        ``lastcompared()`` after an interruption. Its folds are not trained again.

    Examples
    --------
    >>> from nntool import crossval, iris_dataset, patternnet
    >>> cv = crossval(patternnet(5), *iris_dataset(), 5)
    >>> len(cv), cv.y.shape, bool(cv["accuracy"].mean() > 0.9)
    (5, (3, 150), True)
    """
    state_of(net)
    if folds is None:
        raise TypeError("Expected a number of folds, or a fold for each sample, got None.")
    design = _design(named_networks(net, None, None), x, t, ew, folds, useParallel)
    if isinstance(resume, Study):  # the outputs need each fold's network
        resume = Study([run for run in resume if run.net is not None], resume.marks)
    study = _run_study(design, [as_whole(seed, "seed")], True, useParallel, resume, None)
    study.y = _held_out_outputs(design, study)
    return study


def lastcompared() -> Study:
    """Return the runs that the last `compare` or `crossval` finished, even if it was interrupted.

    To go on, repeat the call with ``resume=lastcompared()``.

    Examples
    --------
    >>> from nntool import compare, lastcompared, simplefit_dataset
    >>> _ = compare("trainlm", *simplefit_dataset(), seeds=2)
    >>> len(compare("trainlm", *simplefit_dataset(), seeds=3, resume=lastcompared()))
    3
    """
    if _last is None:
        raise RuntimeError("There are no runs yet: this process has not called compare or crossval.")
    return Study(_last.finished(), _last.marks)


def _design(nets: dict[Name, Network], x: Any, t: Any, ew: Any, folds: Any, useParallel: Any) -> Design:
    """Every run needs all the data, so Dask arrays are gathered, from the cluster if there is one."""
    with computing_on(useParallel if is_client(useParallel) else None):
        return make_design(nets, x, t, ew, folds)


def _run_study(design: Design, seeds: Any, keep: bool, useParallel: Any, resume: Any, path: Any) -> Study:
    global _last
    parallel, jobs = read_parallel(useParallel), _jobs(design, seeds)
    if not isinstance(resume, Study | None):
        raise TypeError(
            f"Expected a result of compare or lastcompared to resume, got {type(resume).__name__}."
        )
    journal = Journal(design, jobs, path)
    if resume is not None:
        for run in resume:
            journal.adopt(run, resume.marks[run.name], "resume")
    _last = journal
    _fill(journal, design, keep, parallel)
    study = Study(journal.finished(), journal.marks)
    _warn_of_runs(study)
    return study


def _fill(journal: Journal, design: Design, keep: bool, parallel: Any) -> None:
    """Make the runs that a journal lacks. Candidates take turns, so that a partial study is fair."""
    total = len(journal.jobs)
    left = sorted((job for job in journal.jobs if job not in journal.runs), key=lambda job: job[1:])
    try:
        with (
            closing(run_all(design, left, keep, parallel)) as runs,
            open_bar(total=total, initial=total - len(left), unit="run", delay=BAR_DELAY) as bar,
        ):
            for run in runs:
                journal.add(run)
                bar.update()
    except KeyboardInterrupt as interruption:
        interruption.add_note(
            f"{len(journal.finished())} of {total} runs are finished, and at lastcompared(). "
            "To go on, repeat the call with resume=lastcompared()."
        )
        raise


def _warn_of_runs(study: Study) -> None:
    for message in dict.fromkeys(message for run in study for message in run.warnings):
        warn(message)
    if failures := study.failures():
        warn(f"{sum(run.failed for run in study)} of {len(study)} runs failed. {failures[0]}")


def _jobs(design: Design, seeds: Any) -> list[RunKey]:
    listed = as_wholes(seeds, "seeds").tolist() if np.iterable(seeds) else None
    seed_count = as_whole(seeds, "seeds", 1) if listed is None else len(listed)
    count = len(design.nets) * seed_count * (1 if design.folds is None else fold_count(design.folds))
    if not 0 < count <= MOST_RUNS:
        raise ValueError(f"Expected 1 to {MOST_RUNS} runs, got {count}. For the one seed s, pass seeds=[s].")
    numbers = listed or range(seed_count)
    folds = [None] if design.folds is None else range(fold_count(design.folds))
    if len(set(numbers)) < len(numbers) or max(numbers) >= 2**32:
        raise ValueError("Expected seeds that all differ and are below 2**32.")
    return [RunKey(name, seed, fold) for name in design.nets for seed in numbers for fold in folds]


def _held_out_outputs(design: Design, study: Study) -> Any:
    """Return outputs shaped as the targets, with NaN at a failed fold and at the steps that fill delays."""
    targets, was_cell = as_signals(design.t, "targets")
    joined = [np.full(signal.shape, np.nan) for signal in targets]
    for run in study:
        if run.net is not None:
            x, _, xi, ai, _ = design.aligned(run.net)
            outputs, masks = (as_signals(y, "outputs")[0] for y in (run.net(x, xi, ai), run.net.tr.testMask))
            for whole, y, mask in zip(joined, outputs, masks, strict=True):
                np.copyto(whole[:, -y.shape[1] :], y, where=mask == 1)
    return from_signals(joined, was_cell)
