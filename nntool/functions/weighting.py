"""The weight and net input functions as plain calls."""

from functools import reduce
from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix, shape_text
from nntool.data.sequences import Cell
from nntool.objective import Array


def dotprod(w: Any, p: Any) -> Array:
    """Return the product W p.

    Parameters
    ----------
    w : matrix
        Weights, neurons x inputs.
    p : matrix
        Inputs x samples.

    Examples
    --------
    >>> from nntool import dotprod
    >>> dotprod([1, 2], [[1, 2], [3, 2]])
    array([[7., 6.]])
    """
    return np.matmul(*_operands(w, p))


def normprod(w: Any, p: Any) -> Array:
    """Return W p over the sum of each sample's inputs.

    Parameters
    ----------
    w : matrix
        Weights, neurons x inputs.
    p : matrix
        Inputs x samples. A sample that sums to 0 is not divided.

    Examples
    --------
    >>> from nntool import normprod
    >>> normprod([1, 2], [[1, 2], [3, 2]])
    array([[1.75, 1.5 ]])
    """
    w, p = _operands(w, p)
    sums = p.sum(axis=0)
    return w @ p / np.where(sums == 0, 1, sums)


def dist(w: Any, p: Any = None) -> Array:
    """Return the Euclidean distance from each row of W to each column of p.

    Parameters
    ----------
    w : matrix
        Weights, neurons x inputs. Alone, it holds positions in columns, and gives the distances between them.
    p : matrix, optional
        Inputs x samples.

    Examples
    --------
    >>> from nntool import dist
    >>> dist([0, 0], [[3, 1], [4, 0]])
    array([[5., 1.]])
    """
    return distances_by("euclidean", w, p)


def negdist(w: Any, p: Any) -> Array:
    """Return minus the Euclidean distance from each row of W to each column of p.

    Parameters
    ----------
    w : matrix
        Weights, neurons x inputs.
    p : matrix
        Inputs x samples.

    Examples
    --------
    >>> from nntool import negdist
    >>> negdist([0, 0], [[3, 1], [4, 0]])
    array([[-5., -1.]])
    """
    return -dist(w, p)


def netsum(*z: Any) -> Array:
    """Add weighted inputs and biases.

    Parameters
    ----------
    *z : matrices
        Neurons x samples, or columns; separately or in one list.

    Examples
    --------
    >>> from nntool import netsum
    >>> netsum([[1, 2], [3, 4]], [[10], [20]])
    array([[11., 12.],
           [23., 24.]])
    """
    return _fold(np.add, z)


def netprod(*z: Any) -> Array:
    """Multiply weighted inputs and biases, element by element.

    Parameters
    ----------
    *z : matrices
        Neurons x samples, or columns; separately or in one list.

    Examples
    --------
    >>> from nntool import netprod
    >>> netprod([[1, 2], [3, 4]], [[10], [20]])
    array([[10., 20.],
           [60., 80.]])
    """
    return _fold(np.multiply, z)


def distances_by(metric: str, w: Any, p: Any) -> Array:
    """Return one of SciPy's distances from the rows of w to the columns of p, or between w's columns."""
    from scipy.spatial.distance import cdist

    w, p = _operands(as_matrix(w, "positions").T, w) if p is None else _operands(w, p)
    return cdist(w, p.T, metric)


def _operands(w: Any, p: Any) -> tuple[Array, Array]:
    w, p = as_matrix(w, "weights"), as_matrix(p, "inputs")
    if w.shape[1] != len(p):
        raise ValueError(
            f"Expected inputs of {w.shape[1]} rows for {shape_text(w)} weights, got {shape_text(p)}. "
            "Samples go in columns."
        )
    return w, p


def _fold(operation: np.ufunc, z: tuple[Any, ...]) -> Array:
    listed = z[0] if len(z) == 1 and isinstance(z[0], list | tuple | Cell) else z
    terms = [as_matrix(term, "weighted inputs") for term in listed]
    if len({len(term) for term in terms}) != 1 or len({term.shape[1] for term in terms} - {1}) > 1:
        got = ", ".join(map(shape_text, terms)) or "none"
        raise ValueError(f"Expected matrices of one shape, or columns of their height, got {got}.")
    return reduce(operation, terms[1:], terms[0].copy())
