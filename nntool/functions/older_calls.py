"""The data helpers of older toolbox releases, as calls on the current ones."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nntool.data.arrays import as_matrix, check_finite, shape_text
from nntool.data.parts import getsamples, numsamples
from nntool.data.results import first_results
from nntool.data.sequences import Cell, map_columns
from nntool.functions.division import dividerand
from nntool.functions.processing import map_data, mapminmax, mapstd, processpca
from nntool.functions.transforms import minmax_settings, std_settings
from nntool.functions.weighting import dotprod
from nntool.objective import Array
from nntool.params import FRACTION, Struct


def premnmx(p: Any, t: Any = None, *, nargout: int | None = None) -> Any:
    """Map each row onto -1..1, and return ``pn, minp, maxp``; with targets, also ``tn, mint, maxt``.

    Parameters
    ----------
    p, t : matrices
        Inputs, and optionally targets.
    nargout : int, optional
        The number of results; all by default.

    Examples
    --------
    >>> from nntool import premnmx
    >>> premnmx([1, 2, 5])
    (array([[-1. , -0.5,  1. ]]), array([[1.]]), array([[5.]]))
    """
    return _fit(mapminmax, ("xmin", "xmax"), p, t, nargout)


def tramnmx(p: Any, minp: Any, maxp: Any) -> Any:
    """Scale new data as `premnmx` scaled the old.

    Parameters
    ----------
    p : matrix
        The data.
    minp, maxp : columns
        From `premnmx`.

    Examples
    --------
    >>> from nntool import tramnmx
    >>> tramnmx([7], 1, 4)
    array([[3.]])
    """
    return _map(minmax_settings, "apply", p, minp, maxp)


def postmnmx(pn: Any, minp: Any, maxp: Any, tn: Any = None, mint: Any = None, maxt: Any = None) -> Any:
    """Undo `premnmx`, and return ``p``, or ``p, t``.

    Parameters
    ----------
    pn, tn : matrices
        Scaled data; the second is optional.
    minp, maxp, mint, maxt : columns
        From `premnmx`.

    Examples
    --------
    >>> from nntool import postmnmx
    >>> postmnmx([3], 1, 4)
    array([[7.]])
    """
    p = _map(minmax_settings, "reverse", pn, minp, maxp)
    return p if tn is None else (p, postmnmx(tn, mint, maxt))


def prestd(p: Any, t: Any = None, *, nargout: int | None = None) -> Any:
    """Standardise each row, and return ``pn, meanp, stdp``; with targets, also ``tn, meant, stdt``.

    Parameters
    ----------
    p, t : matrices
        Inputs, and optionally targets.
    nargout : int, optional
        The number of results; all by default.

    Examples
    --------
    >>> from nntool import prestd
    >>> prestd([2, 4, 6])
    (array([[-1.,  0.,  1.]]), array([[4.]]), array([[2.]]))
    """
    return _fit(mapstd, ("xmean", "xstd"), p, t, nargout)


def trastd(p: Any, meanp: Any, stdp: Any) -> Any:
    """Scale new data as `prestd` scaled the old.

    Parameters
    ----------
    p : matrix
        The data.
    meanp, stdp : columns
        From `prestd`.

    Examples
    --------
    >>> from nntool import trastd
    >>> trastd([10], 4, 2)
    array([[3.]])
    """
    return _map(std_settings, "apply", p, meanp, stdp)


def poststd(pn: Any, meanp: Any, stdp: Any, tn: Any = None, meant: Any = None, stdt: Any = None) -> Any:
    """Undo `prestd`, and return ``p``, or ``p, t``.

    Parameters
    ----------
    pn, tn : matrices
        Scaled data; the second is optional.
    meanp, stdp, meant, stdt : columns
        From `prestd`.

    Examples
    --------
    >>> from nntool import poststd
    >>> poststd([3], 4, 2)
    array([[10.]])
    """
    p = _map(std_settings, "reverse", pn, meanp, stdp)
    return p if tn is None else (p, poststd(tn, meant, stdt))


def prepca(p: Any, min_frac: Any = 0, *, nargout: int = 2) -> Any:
    """Return the principal components of centred data, and the matrix that gives them.

    Parameters
    ----------
    p : matrix
        Data from `prestd`.
    min_frac : float
        Components with a smaller share of the variance are dropped.
    nargout : int
        The number of results.

    Examples
    --------
    >>> from nntool import prepca
    >>> prepca([[-3, 3], [-4, 4]], 0.01)
    (array([[-5.,  5.]]), array([[0.6, 0.8]]))
    """
    components, settings = processpca(p, min_frac)
    return first_results(nargout, components, settings.transform)


def trapca(p: Any, transMat: Any) -> Any:
    """Project new data as `prepca` projected the old.

    Parameters
    ----------
    p : matrix
        Data from `trastd`.
    transMat : matrix
        From `prepca`.

    Examples
    --------
    >>> from nntool import trapca
    >>> trapca([[3], [4]], [0.6, 0.8])
    array([[5.]])
    """
    return map_columns(lambda x: dotprod(transMat, x), p) if isinstance(p, Cell) else dotprod(transMat, p)


def dividevec(p: Any, t: Any, valPercent: Any = 0, testPercent: Any = 0, *, nargout: int = 3) -> Any:
    """Divide at random into training, validation and test structs, each with ``P``, ``T`` and ``indices``.

    Parameters
    ----------
    p, t : matrices or Cells
        Inputs and targets.
    valPercent, testPercent : float
        The validation and test shares, as fractions of 1.
    nargout : int
        The number of results.

    Examples
    --------
    >>> from nntool import dividevec, rand
    >>> training, validation, test = dividevec(rand(3, 10), rand(1, 10), 0.2, 0.2)
    >>> training.P.shape, test.T.shape
    ((3, 6), (1, 2))
    """
    shares = FRACTION.check("valPercent", valPercent), FRACTION.check("testPercent", testPercent)
    FRACTION.check("valPercent + testPercent", sum(shares))
    if numsamples(p) != numsamples(t):
        raise ValueError(
            f"Expected equal numbers of samples, got {numsamples(p)} inputs and {numsamples(t)} targets."
        )
    split = dividerand(numsamples(p), 1 - sum(shares), *shares)
    sets = (Struct(P=getsamples(p, indices), T=getsamples(t, indices), indices=indices) for indices in split)
    return first_results(nargout, *sets)


def _fit(process: Callable[[Any], Any], fields: tuple[str, str], p: Any, t: Any, nargout: int | None) -> Any:
    results = []
    for data in [p] if t is None else [p, t]:
        scaled, settings = process(data)
        results += [scaled, *(settings[field] for field in fields)]
    return first_results(len(results) if nargout is None else nargout, *results)


def _map(
    settings_from: Callable[[Array, Array], Struct], action: str, data: Any, first: Any, second: Any
) -> Any:
    first, second = (as_matrix(values, "the rows' statistics").reshape(-1, 1) for values in (first, second))
    if first.shape != second.shape:
        raise ValueError(
            f"Expected two statistics for each row, got {shape_text(first)} and {shape_text(second)}."
        )
    check_finite(np.hstack([first, second]), "statistics")
    settings = settings_from(first, second)
    return map_data(settings.name, action, data, settings)
