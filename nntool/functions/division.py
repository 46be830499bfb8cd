"""The ways of dividing samples into training, validation and test sets, and their table."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nntool.data.arrays import Indices, as_matrix, as_whole, as_wholes, check_positions, shape_text
from nntool.data.random import randperm
from nntool.data.results import first_results, result_count
from nntool.data.sequences import Cell
from nntool.params import Param, ParamSet, Rule, Struct, number, warn

Split = tuple[Indices, Indices, Indices]


class Division(NamedTuple):
    """A divide function: ``divide(count, params)`` gives sorted training, validation and test positions."""

    title: str
    params: tuple[Param, ...]
    divide: Callable[[int, Struct], Split]


def _position_list(values: Any) -> Indices:
    is_mask = np.asarray(values).dtype == bool
    positions = np.flatnonzero(values) if is_mask else as_wholes(values, "positions")
    positions.flags.writeable = False  # copies of a network share it
    return positions


_WIDEST = 10  # ratios on both sides of 1 that differ more are taken for a mix of scales
_SHARE = number("a finite number that is 0 or more", lambda x: 0 <= x < math.inf)
_POSITIONS = Rule("a list of whole positions counted from 0", _position_list)
_RATIOS = (
    Param("trainRatio", 0.7, _SHARE, "The training share"),
    Param("valRatio", 0.15, _SHARE, "The validation share"),
    Param("testRatio", 0.15, _SHARE, "The test share"),
)
_LISTS = (
    Param("trainInd", _position_list(None), _POSITIONS, "The training positions"),
    Param("valInd", _position_list(None), _POSITIONS, "The validation positions"),
    Param("testInd", _position_list(None), _POSITIONS, "The test positions"),
)


def without_test(params: ParamSet) -> ParamSet:
    """Return ratios that divide between training and validation alone."""
    unit = 2.0 ** math.ceil(math.log2(_total(params)))  # fractions cannot look mixed, and this is exact
    shares = {"trainRatio": params.trainRatio / unit, "valRatio": params.valRatio / unit, "testRatio": 0}
    return params.copy().update(shares)


def _total(params: Struct) -> float:
    """Return the ratios' sum. They are checked together here, since a script sets them one at a time."""
    ratios = params.trainRatio, params.valRatio, params.testRatio
    total, most = ratios[0] + ratios[1] + ratios[2], max(ratios)
    if total == 0:
        raise ValueError("trainRatio, valRatio and testRatio are all 0: at least one must be above 0.")
    least = min(filter(None, ratios))
    if least < 1 < most and most > _WIDEST * least and round(total, 6) not in (10, 100):
        raise ValueError(
            "trainRatio, valRatio and testRatio are {:g}, {:g} and {:g}, which mixes percentages with "
            "fractions. Set all three on one scale, as in 80, 10, 10 or 0.8, 0.1, 0.1.".format(*ratios)
        )
    return total


def _sizes(count: int, params: Struct) -> tuple[int, int, int]:
    """Round the validation and test shares, halves upwards as MATLAB does; training takes the rest."""
    total = _total(params)
    validation = math.floor(params.valRatio / total * count + 0.5)
    test = min(math.floor(params.testRatio / total * count + 0.5), count - validation)
    return count - validation - test, validation, test


def _cut(order: Indices, sizes: tuple[int, int, int]) -> Split:
    first, second = sizes[0], sizes[0] + sizes[1]
    return order[:first], order[first:second], order[second:]


def _at_random(count: int, params: Struct) -> Split:
    sizes = _sizes(count, params)
    split = _cut(randperm(count), sizes)
    for positions in split:
        positions.sort()
    return split


def _in_blocks(count: int, params: Struct) -> Split:
    return _cut(np.arange(count), _sizes(count, params))


def _interleaved(count: int, params: Struct) -> Split:
    # Each set's members fall due at even intervals; positions go to them in the order that they do.
    sizes = _sizes(count, params)
    order = np.concatenate([np.arange(0.5, size) / size for size in sizes]).argsort(kind="stable")
    positions = np.empty_like(order)
    positions[order] = np.arange(count)
    return _cut(positions, sizes)


def _as_listed(count: int, params: Struct) -> Split:
    lists = params.trainInd, params.valInd, params.testInd
    for positions in lists:
        check_positions(positions, count, "samples or time steps")
    if min((positions.min() for positions in lists if positions.size), default=0) == 1:
        warn("divideind's lists start at 1, but positions count from 0: take 1 off MATLAB's indices.")
    return lists


def _by_index(count: int, params: Struct) -> Split:
    train, validation, test = (np.bincount(positions).nonzero()[0] for positions in _as_listed(count, params))
    return train, validation, test


def _all_training(count: int, params: Struct) -> Split:
    return _cut(np.arange(count), (count, 0, 0))


DIVISIONS = {
    "dividerand": Division("Random", _RATIOS, _at_random),
    "divideblock": Division("Block", _RATIOS, _in_blocks),
    "divideint": Division("Interleaved", _RATIOS, _interleaved),
    "divideind": Division("Index", _LISTS, _by_index),
    "dividetrain": Division("Training Only", (), _all_training),
}


def dividerand(
    q: Any, trainRatio: Any = 0.7, valRatio: Any = 0.15, testRatio: Any = 0.15, *, nargout: int = 3
) -> Any:
    """Divide at random: MATLAB's sets from the same seed.

    Parameters
    ----------
    q : int or data
        A count gives three sorted lists of positions. Data gives its three parts, then the three lists.
    trainRatio, valRatio, testRatio : float
        The shares, relative to their sum.
    nargout : int
        The number of results.

    Examples
    --------
    >>> from nntool import dividerand
    >>> [len(positions) for positions in dividerand(1030)]
    [720, 155, 155]
    """
    return _call("dividerand", _at_random, q, (trainRatio, valRatio, testRatio), nargout)


def divideblock(
    q: Any, trainRatio: Any = 0.7, valRatio: Any = 0.15, testRatio: Any = 0.15, *, nargout: int = 3
) -> Any:
    """Divide into three runs: training first, then validation, then test.

    Parameters
    ----------
    q : int or data
        A count gives three lists of positions. Data gives its three parts, then the three lists.
    trainRatio, valRatio, testRatio : float
        The shares, relative to their sum.
    nargout : int
        The number of results.

    Examples
    --------
    >>> from nntool import divideblock
    >>> divideblock(5, 0.6, 0.2, 0.2)
    (array([0, 1, 2]), array([3]), array([4]))
    """
    return _call("divideblock", _in_blocks, q, (trainRatio, valRatio, testRatio), nargout)


def divideint(
    q: Any, trainRatio: Any = 0.7, valRatio: Any = 0.15, testRatio: Any = 0.15, *, nargout: int = 3
) -> Any:
    """Divide in turn, so that each set is spread evenly over the data.

    Parameters
    ----------
    q : int or data
        A count gives three sorted lists of positions. Data gives its three parts, then the three lists.
    trainRatio, valRatio, testRatio : float
        The shares, relative to their sum.
    nargout : int
        The number of results.

    Examples
    --------
    >>> from nntool import divideint
    >>> divideint(8, 2, 1, 1)
    (array([0, 3, 4, 7]), array([1, 5]), array([2, 6]))
    """
    return _call("divideint", _interleaved, q, (trainRatio, valRatio, testRatio), nargout)


def divideind(
    q: Any, trainInd: Any = None, valInd: Any = None, testInd: Any = None, *, nargout: int = 3
) -> Any:
    """Divide by lists of positions.

    Parameters
    ----------
    q : int or data
        A count gives the three lists. Data gives its three parts, in the lists' order, then the lists.
    trainInd, valInd, testInd : list of int
        Positions, counted from 0, or boolean masks.
    nargout : int
        The number of results.

    Examples
    --------
    >>> from nntool import divideind
    >>> divideind([10, 20, 30, 40], [0, 3], [1], [2])
    (array([[10., 40.]]), array([[20.]]), array([[30.]]))
    """
    return _call("divideind", _as_listed, q, (trainInd, valInd, testInd), nargout)


def dividetrain(q: Any, *, nargout: int = 3) -> Any:
    """Give everything to training.

    Parameters
    ----------
    q : int or data
        A count gives three lists of positions. Data gives its three parts, then the three lists.
    nargout : int
        The number of results.

    Examples
    --------
    >>> from nntool import dividetrain
    >>> dividetrain(4, nargout=1)
    array([0, 1, 2, 3])
    """
    return _call("dividetrain", _all_training, q, (), nargout)


def _call(
    name: str, divide: Callable[[int, Struct], Split], q: Any, values: tuple[Any, ...], nargout: int
) -> Any:
    params = ParamSet(name, DIVISIONS[name].params)
    params.update(
        values[0]
        if values and isinstance(values[0], Struct | dict)
        else dict(zip(params, values, strict=True))
    )
    is_count = not np.iterable(q)
    result_count(nargout, 3 if is_count else 6)  # before the stream moves
    if is_count:
        return first_results(nargout, *divide(as_whole(q, "the count"), params))
    if isinstance(q, Cell):
        split = divide(q.samples, params)
        parts = [Cell([signal[:, :, positions] for signal in q.signals], q.steps) for positions in split]
        return first_results(nargout, *parts, *split)
    x = as_matrix(q, "data")
    if x.shape[1] == 1:
        warn(f"{name} got {shape_text(x)} data, which is one sample. Pass a count, or samples in columns.")
    split = divide(x.shape[1], params)
    return first_results(nargout, *(x[:, positions] for positions in split), *split)
