"""Class numbers, one-hot targets, and the scores of a classifier."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nntool.data.arrays import Indices, as_matrix, as_whole, as_wholes, check_finite, shape_text
from nntool.data.results import first_results, result_count
from nntool.data.sequences import Cell, as_matrix_pair, map_columns
from nntool.objective import Array


def ind2vec(ind: Any, n: Any = None) -> Any:
    """Turn class numbers into one-hot columns.

    Parameters
    ----------
    ind : list or Cell
        Class numbers, counted from 1. NaN gives a column of NaN, which training ignores.
    n : int, optional
        The number of classes; by default the greatest class number.

    Examples
    --------
    >>> from nntool import ind2vec
    >>> ind2vec([1, 3, 2, 3])
    array([[1., 0., 0., 0.],
           [0., 0., 1., 0.],
           [0., 1., 0., 1.]])
    """
    if isinstance(ind, Cell):
        return map_columns(lambda numbers: ind2vec(numbers, n), ind)
    numbers = as_matrix(ind, "class numbers")
    if (numbers == 0).any():
        raise ValueError(
            "Class numbers count from 1, as in MATLAB, but got 0. Add 1 to labels that start at 0."
        )
    missing = np.isnan(numbers)
    classes = as_wholes(np.where(missing, 1, numbers), "class numbers", minimum=1)
    greatest = int(classes.max(initial=0))
    rows = greatest if n is None else as_whole(n, "the number of classes", minimum=greatest)
    vectors = np.zeros((rows, classes.size))
    vectors[classes - 1, np.arange(classes.size)] = 1
    vectors[:, missing.ravel()] = np.nan
    return vectors


def vec2ind(vec: Any, *, nargout: int = 1) -> Any:
    """Return the class number, counted from 1, of each column's first maximum.

    Parameters
    ----------
    vec : matrix or Cell
        Classes x samples. If a column holds NaN its class is NaN, and the result is float.
    nargout : int
        2 adds the number of classes.

    Examples
    --------
    >>> from nntool import vec2ind
    >>> vec2ind([[0.1, 0.8], [0.9, 0.2]])
    array([2, 1])
    """
    vectors = as_matrix(vec, "class vectors")
    if isinstance(vec, Cell):
        return first_results(nargout, map_columns(vec2ind, vec), len(vectors))
    if not len(vectors):
        raise ValueError(f"Expected a row for each class, got an empty {shape_text(vectors)} matrix.")
    classes = vectors.argmax(axis=0) + 1
    missing = np.isnan(vectors.max(axis=0))
    return first_results(
        nargout, np.where(missing, np.nan, classes) if missing.any() else classes, len(vectors)
    )


def confusion(t: Any, y: Any, *, nargout: int = 2) -> Any:
    """Compare the classes of outputs with those of targets. Samples with NaN are left out.

    Parameters
    ----------
    t, y : matrices or Cells
        One-hot targets and outputs. A single row of 0/1 targets is two classes split at 0.5: as in
        MATLAB, the 1s come first.
    nargout : int
        The number of results.

    Returns
    -------
    c : float
        The fraction of samples misclassified.
    cm : array
        ``cm[i, j]`` counts samples of class i taken for class j. For a single row, the 1s come first.
    ind : array of arrays
        ``ind[i, j]`` holds those samples' positions.
    per : array
        For each class: false negatives over output negatives, false positives over output positives,
        true positives over output positives, and true negatives over output negatives.

    Examples
    --------
    >>> from nntool import confusion, ind2vec
    >>> confusion(ind2vec([1, 1, 2, 2]), ind2vec([1, 2, 2, 2]))
    (0.25, array([[1, 1], [0, 2]]))
    """
    count = result_count(nargout, 4)
    targets, outputs, known = _classified(t, y)
    winners = np.where(known, (targets == targets.max(axis=0)).sum(axis=0), 1)
    if (winners > 1).any():
        raise ValueError(
            f"Expected one class for each column of the {shape_text(targets)} targets, got a tie in column "
            f"{winners.argmax()}. Samples go in columns, and ind2vec makes them from class numbers."
        )
    classes = max(len(targets), 2)
    pairs = (_classes(targets) * classes + _classes(outputs))[known]
    counts = np.bincount(pairs, minlength=classes**2).reshape(classes, classes)
    wrong = float((pairs.size - counts.trace()) / pairs.size)
    if count <= 2:
        return first_results(count, wrong, counts)
    groups = np.split(np.flatnonzero(known)[pairs.argsort(kind="stable")], counts.cumsum()[:-1])
    members = np.fromiter(groups, dtype=object).reshape(classes, classes)
    return first_results(count, wrong, counts, members, _rates(counts))


def roc(t: Any, y: Any, *, nargout: int = 3) -> Any:
    """Return each class's receiver operating characteristic. Samples with NaN are left out.

    Parameters
    ----------
    t, y : matrices or Cells
        Targets, 1 for the members of each row's class, and outputs.
    nargout : int
        The number of results.

    Returns
    -------
    tpr, fpr, thresholds : lists of arrays, one per class; plain arrays for a single row
        The shares of members and of others whose output reaches each threshold. Thresholds fall from
        infinity, so a curve runs from (0, 0) to (1, 1). A share of no samples is NaN.

    Examples
    --------
    >>> from nntool import roc
    >>> roc([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9], nargout=2)
    (array([0. , 0.5, 0.5, 1. , 1. ]), array([0. , 0. , 0.5, 0.5, 1. ]))
    """
    targets, outputs, known = _classified(t, y)
    curves = [_curve(row[known] >= 0.5, scores[known]) for row, scores in zip(targets, outputs, strict=True)]
    if len(curves) == 1:
        return first_results(nargout, *curves[0])
    return first_results(nargout, *map(list, zip(*curves, strict=True)))


def _classified(t: Any, y: Any) -> tuple[Array, Array, NDArray[np.bool_]]:
    """Return checked targets and outputs, and which samples have no NaN."""
    targets, outputs = as_matrix_pair(t, y)
    check_finite(targets, "targets")
    known = np.asarray(~(np.isnan(targets).any(axis=0) | np.isnan(outputs).any(axis=0)))
    if not targets.size or not known.any():
        raise ValueError(
            f"Expected a sample with no NaN, got none in {shape_text(targets)} targets and outputs."
        )
    if len(targets) == 1 and ((targets < 0) | (targets > 1)).any():
        raise ValueError(
            f"Expected 0/1 targets in a single row, got {np.nanmin(targets):g} to {np.nanmax(targets):g}. "
            "Turn class numbers into one-hot columns with ind2vec."
        )
    return targets, outputs, known


def _classes(x: Array) -> Indices:
    return (x[0] < 0.5).astype(np.intp) if len(x) == 1 else x.argmax(axis=0)


def _rates(counts: Indices) -> Array:
    hits, chosen = counts.diagonal(), counts.sum(axis=0)
    misses, passed = counts.sum(axis=1) - hits, counts.sum() - chosen
    parts = np.column_stack([misses, chosen - hits, hits, passed - misses])
    return parts / np.maximum(np.column_stack([passed, chosen, chosen, passed]), 1)


def _curve(members: NDArray[np.bool_], scores: Array) -> tuple[Array, Array, Array]:
    order = scores.argsort()[::-1]
    scores, members = scores[order], members[order]
    last_of_ties = np.append(scores[1:] != scores[:-1], True)
    true, false = (np.append(0, flags.cumsum()[last_of_ties]) for flags in (members, ~members))
    with np.errstate(invalid="ignore"):
        return true / true[-1], false / false[-1], np.append(np.inf, scores[last_of_ties])
