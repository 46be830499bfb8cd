"""Where a layer's neurons lie on its map, and how far apart they are."""

from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix, check_finite
from nntool.data.pieces import VALUE_COST, pieces
from nntool.data.random import rands
from nntool.functions.weighting import dist, distances_by
from nntool.networks.checks import SIZES
from nntool.networks.spec import Layer
from nntool.objective import Array

NEIGHBOUR_DISTANCE = 1.00001  # 1, with room for rounding
MOST_NEURONS = 10_000  # of a map, whose table of distances then takes 800 MB
_METRICS = {"dist": "euclidean", "mandist": "cityblock", "boxdist": "chebyshev"}
_JITTER = 0.2


def gridtop(*dimensions: Any) -> Array:
    """Return the positions of neurons on a square grid, in columns.

    Parameters
    ----------
    *dimensions : ints, or one list of them
        The neurons along each axis. The first axis runs fastest.

    Examples
    --------
    >>> from nntool import gridtop
    >>> gridtop(2, 3)
    array([[0., 1., 0., 1., 0., 1.],
           [0., 0., 1., 1., 2., 2.]])
    """
    sizes = map_dimensions(dimensions[0] if len(dimensions) == 1 else dimensions)
    return np.indices(sizes, dtype=float).reshape(len(sizes), -1, order="F")


def hextop(*dimensions: Any) -> Array:
    """Return the positions of neurons on a hexagonal grid, where each has six neighbours at distance 1.

    Parameters
    ----------
    *dimensions : ints, or one list of them
        The neurons along each axis. Every second row, or plane, lies in the hollows of the one before.

    Examples
    --------
    >>> from nntool import hextop
    >>> hextop([2, 2]).round(3)
    array([[0.   , 1.   , 0.5  , 1.5  ],
           [0.   , 0.   , 0.866, 0.866]])
    """
    steps = gridtop(*dimensions)
    positions, hollow = steps.copy(), np.empty(0)
    for axis, step in enumerate(steps):
        height = np.sqrt(1 - hollow @ hollow)
        positions[axis] = step * height
        positions[:axis] += np.outer(hollow, step % 2)
        hollow = np.append(hollow, height / (axis + 2))
    return positions


def tritop(*dimensions: Any) -> Array:
    """Return the positions of neurons at the centres of triangles, where each has three neighbours.

    Parameters
    ----------
    *dimensions : ints, or one list of them
        The neurons along each axis. Axes after the second are spaced as in `gridtop`.

    Examples
    --------
    >>> from nntool import tritop
    >>> tritop(2, 2).round(3)
    array([[0.   , 0.866, 0.   , 0.866],
           [0.   , 0.5  , 2.   , 1.5  ]])
    """
    positions = gridtop(*dimensions)
    if len(positions) > 1:
        x, y = positions[:2]
        positions[:2] = x * np.sqrt(0.75), 1.5 * y + (x + y) % 2 / 2
    return positions


def randtop(*dimensions: Any) -> Array:
    """Return the positions of neurons on a hexagonal grid that has been shrunk and shaken at random.

    Parameters
    ----------
    *dimensions : ints, or one list of them
        The neurons along each axis.

    Examples
    --------
    >>> from nntool import randtop
    >>> randtop(4, 5).min(axis=1)
    array([0., 0.])
    """
    positions = hextop(*dimensions)
    positions = (1 - _JITTER) * (positions + _JITTER * rands(*positions.shape))
    return positions - positions.min(axis=1, keepdims=True)


def linkdist(pos: Any) -> Array:
    """Return the fewest steps between neurons, each step at most 1 long. With no such path it is infinite.

    Parameters
    ----------
    pos : matrix
        Positions, in columns.

    Examples
    --------
    >>> from nntool import gridtop, linkdist
    >>> linkdist(gridtop(2, 2))[0]
    array([0., 1., 1., 2.])
    """
    from scipy.sparse.csgraph import dijkstra
    from scipy.spatial import KDTree

    positions = as_matrix(pos, "positions")
    check_finite(positions, "positions")
    if not positions.size:
        return np.empty((0, 0))
    tree, count = KDTree(positions.T), positions.shape[1]
    links = tree.sparse_distance_matrix(tree, NEIGHBOUR_DISTANCE, output_type="coo_matrix").tocsr()
    neurons, steps = np.arange(count), np.empty((count, count))
    for piece in pieces(count, VALUE_COST * links.nnz):
        steps[piece] = dijkstra(links, unweighted=True, indices=neurons[piece])
    return steps


def boxdist(pos: Any) -> Array:
    """Return the distances between neurons along the axis where they differ most.

    Parameters
    ----------
    pos : matrix
        Positions, in columns.

    Examples
    --------
    >>> from nntool import boxdist, gridtop
    >>> boxdist(gridtop(3, 2))[0]
    array([0., 1., 2., 1., 1., 2.])
    """
    return distances_by(_METRICS["boxdist"], pos, None)


def mandist(w: Any, p: Any = None) -> Array:
    """Return the Manhattan distance from each row of W to each column of p.

    Parameters
    ----------
    w : matrix
        Weights, neurons x inputs. Alone, it holds positions in columns, and gives the distances between them.
    p : matrix, optional
        Inputs x samples.

    Examples
    --------
    >>> from nntool import mandist
    >>> mandist([0, 0], [[3, 1], [4, 0]])
    array([[7., 1.]])
    """
    return distances_by(_METRICS["mandist"], w, p)


TOPOLOGIES: dict[str, Callable[..., Array]] = {f.__name__: f for f in (gridtop, hextop, tritop, randtop)}
DISTANCES: dict[str, Callable[..., Array]] = {f.__name__: f for f in (dist, mandist, boxdist, linkdist)}


def map_dimensions(dimensions: Any) -> tuple[int, ...]:
    """Return the checked number of neurons along each axis of a map."""
    sizes = SIZES.check("dimensions", dimensions)
    if not sizes or prod(sizes) > MOST_NEURONS:
        got = " x ".join(map(str, sizes[:8])) or "none"
        raise ValueError(
            f"Expected dimensions such as [8, 8], of at most {MOST_NEURONS:,} neurons, got {got}."
        )
    return sizes


def placed(layer: Layer) -> Layer:
    """Return a layer whose map is new. Random positions are drawn now and kept; others follow when read."""
    drawn = randtop(layer.dimensions).tolist() if layer.topology_fcn == "randtop" and layer.size else []
    return layer._replace(positions=tuple(map(tuple, drawn)))


def positions_of(layer: Layer) -> Array:
    if layer.positions:
        return np.array(layer.positions)
    return (
        TOPOLOGIES[layer.topology_fcn](layer.dimensions)
        if layer.topology_fcn and layer.size
        else np.empty((0, 0))
    )


@lru_cache(1)  # scripts train one map again and again
def distances_of(layer: Layer) -> Array:
    """Return a layer's distances, which are shared and so read-only."""
    positions = positions_of(layer)
    count = positions.shape[1] if layer.distance_fcn else 0
    if count and layer.distance_fcn == "linkdist":
        distances = linkdist(positions)
    else:
        distances = np.empty((count, count))
        for piece in pieces(count, positions.size):
            distances[piece] = distances_by(_METRICS[layer.distance_fcn], positions.T[piece], positions)
    distances.flags.writeable = False
    return distances
