"""The processing functions in the toolbox's call forms, and the table that networks find them by."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from nntool.data.arrays import as_array, check_finite, shape_text
from nntool.data.results import first_results
from nntool.data.sequences import Cell, as_columns, as_signals
from nntool.functions import transforms
from nntool.functions.scaling import Scaling
from nntool.objective import Array
from nntool.params import FINITE, FRACTION, NON_NEGATIVE, POSITIVE, Param, ParamSet, Struct, one_of, warn


class Process(NamedTuple):
    """A processing function. `apply` and `reverse` check nothing, and may return their argument itself."""

    params: tuple[Param, ...]
    fit: Callable[[Array, Struct], Struct]
    apply: Callable[[Array, Struct], Array]
    reverse: Callable[[Array, Struct], Array]
    affine: Callable[[Struct], Scaling | None]  # `apply` as a per-row map, if it is one under these settings


_SCALING = transforms.apply_scaling, transforms.reverse_scaling, transforms.affine_scaling

PROCESSES = {
    "mapminmax": Process(
        (Param("ymin", -1.0, FINITE, "Each row's minimum"), Param("ymax", 1.0, FINITE, "Each row's maximum")),
        transforms.fit_minmax,
        *_SCALING,
    ),
    "mapstd": Process(
        (
            Param("ymean", 0.0, FINITE, "Each row's mean"),
            Param("ystd", 1.0, POSITIVE, "Each row's deviation"),
        ),
        transforms.fit_std,
        *_SCALING,
    ),
    "removeconstantrows": Process(
        (Param("max_range", 0.0, NON_NEGATIVE, "The widest range that counts as constant"),),
        transforms.fit_constants,
        transforms.apply_constants,
        transforms.reverse_constants,
        transforms.affine_constants,
    ),
    "fixunknowns": Process(
        (),
        transforms.fit_unknowns,
        transforms.apply_unknowns,
        transforms.reverse_unknowns,
        transforms.affine_unknowns,
    ),
    "processpca": Process(
        (Param("maxfrac", 0.0, FRACTION, "The least share of the variance that a component needs"),),
        transforms.fit_pca,
        transforms.apply_pca,
        transforms.reverse_pca,
        lambda settings: None,
    ),
}

_ACTION = one_of("apply", "reverse")


def mapminmax(*args: Any, ymin: Any = None, ymax: Any = None, nargout: int | None = None) -> Any:
    """Map each row's minimum and maximum onto ymin and ymax. A constant row is left as it is.

    Parameters
    ----------
    *args
        ``(x)``, ``(x, ymin, ymax)`` or ``(x, params)`` fits and returns ``y, settings``.
        ``("apply", x, settings)`` and ``("reverse", y, settings)`` return the data alone, unclipped.
    ymin, ymax : float
        The new range, -1..1 by default.
    nargout : int, optional
        The number of results.

    Examples
    --------
    >>> from nntool import mapminmax
    >>> y, settings = mapminmax([1, 2, 5], 0, 1)
    >>> y
    array([[0.  , 0.25, 1.  ]])
    >>> mapminmax("reverse", [0.5], settings)
    array([[3.]])
    """
    return _call("mapminmax", args, (ymin, ymax), nargout)


def mapstd(*args: Any, ymean: Any = None, ystd: Any = None, nargout: int | None = None) -> Any:
    """Map each row's mean and standard deviation onto ymean and ystd. A constant row is left as it is.

    Parameters
    ----------
    *args
        ``(x)``, ``(x, ymean, ystd)`` or ``(x, params)`` fits and returns ``y, settings``.
        ``("apply", x, settings)`` and ``("reverse", y, settings)`` return the data alone.
    ymean, ystd : float
        The new mean and deviation, 0 and 1 by default. The deviation divides by Q - 1.
    nargout : int, optional
        The number of results.

    Examples
    --------
    >>> from nntool import mapstd
    >>> mapstd([2, 4, 6], nargout=1)
    array([[-1.,  0.,  1.]])
    """
    return _call("mapstd", args, (ymean, ystd), nargout)


def removeconstantrows(*args: Any, max_range: Any = None, nargout: int | None = None) -> Any:
    """Drop the rows that do not vary. The reverse puts their values back.

    Parameters
    ----------
    *args
        ``(x)``, ``(x, max_range)`` or ``(x, params)`` fits and returns ``y, settings``.
        ``("apply", x, settings)`` and ``("reverse", y, settings)`` return the data alone.
    max_range : float
        The widest range that counts as constant, 0 by default.
    nargout : int, optional
        The number of results.

    Examples
    --------
    >>> from nntool import removeconstantrows
    >>> y, settings = removeconstantrows([[1, 2, 4], [7, 7, 7]])
    >>> y, settings.remove
    (array([[1., 2., 4.]]), array([1]))
    """
    return _call("removeconstantrows", args, (max_range,), nargout)


def fixunknowns(*args: Any, nargout: int | None = None) -> Any:
    """Turn each row that holds NaN into two: the row with its mean filled in, then 1 where it was known.

    Parameters
    ----------
    *args
        ``(x)`` fits and returns ``y, settings``.
        ``("apply", x, settings)`` and ``("reverse", y, settings)`` return the data alone.
    nargout : int, optional
        The number of results.

    Examples
    --------
    >>> from nntool import fixunknowns
    >>> fixunknowns([4, float("nan"), 6], nargout=1)
    array([[4., 5., 6.],
           [1., 0., 1.]])
    """
    return _call("fixunknowns", args, (), nargout)


def processpca(*args: Any, maxfrac: Any = None, nargout: int | None = None) -> Any:
    """Rotate the rows onto their principal components, largest first. Centre them with `mapstd` beforehand.

    Parameters
    ----------
    *args
        ``(x)``, ``(x, maxfrac)`` or ``(x, params)`` fits and returns ``y, settings``.
        ``("apply", x, settings)`` and ``("reverse", y, settings)`` return the data alone.
    maxfrac : float
        Components with a smaller share of the variance are dropped; 0 by default.
    nargout : int, optional
        The number of results.

    Examples
    --------
    >>> from nntool import processpca
    >>> processpca([[-3, 3], [-4, 4]], 0.01, nargout=1)
    array([[-5.,  5.]])
    """
    return _call("processpca", args, (maxfrac,), nargout)


def map_data(name: str, action: str, data: Any, settings: Any) -> Any:
    """Apply or reverse settings on a user's matrix or sequence, with every check."""
    if not isinstance(settings, Struct) or getattr(settings, "name", name) != name:
        got = f"those of {settings.name}" if isinstance(settings, Struct) else type(settings).__name__
        raise TypeError(f"Expected the settings that `y, settings = {name}(x)` returns, got {got}.")
    x, restore = _columns(data)
    rows = settings.xrows if action == "apply" else settings.yrows
    if len(x) != rows:
        hint = " Samples go in columns: pass the transpose." if x.shape[1] == rows else ""
        if hint and as_array(data, "data").ndim == 1:
            hint = " A 1-D array is one row: pass one sample as a column, such as x[:, [k]]."
        raise ValueError(f"These {name} settings {action} data of {rows} rows, got {shape_text(x)}.{hint}")
    check_finite(x, "data")
    return restore(getattr(PROCESSES[name], action)(x, settings))


def _call(name: str, args: tuple[Any, ...], keywords: tuple[Any, ...], nargout: int | None) -> Any:
    if not args:
        raise TypeError(f"{name} needs data: call {name}(x), or {name}('apply', x, settings).")
    if isinstance(args[0], str):
        action = _ACTION.check(f"{name}'s first argument, if not data,", args[0])
        if len(args) != 3 or any(value is not None for value in keywords):
            raise TypeError(f"Expected {name}({action!r}, data, settings) with no other argument.")
        return first_results(1 if nargout is None else nargout, map_data(name, action, *args[1:]))
    params = _parameters(name, args[1:], keywords)
    x, restore = _columns(args[0])
    settings = PROCESSES[name].fit(x, params)
    if x.shape[1] == 1 < len(x):
        warn(f"{name} got {shape_text(x)} data, which is one sample. Samples go in columns: transpose it.")
    return first_results(
        2 if nargout is None else nargout, restore(PROCESSES[name].apply(x, settings)), settings
    )


def _parameters(name: str, values: tuple[Any, ...], keywords: tuple[Any, ...]) -> Struct:
    params = ParamSet(name, PROCESSES[name].params)
    if len(values) == 1 and isinstance(source := values[0], Struct | Mapping):
        # Scripts edit a fit's settings and pass them back as the parameters of a new fit.
        params.update({key: source[key] for key in params} if "xrows" in source else source)
    elif len(values) > len(params):
        raise TypeError(
            f"Expected at most {name}({', '.join(['x', *params])}), got {len(values) + 1} arguments."
        )
    elif values:
        params.update({key: value for key, value in zip(params, values, strict=False) if value is not None})
    named = {key: value for key, value in zip(params, keywords, strict=True) if value is not None}
    return params.update(named) if named else params


def _columns(data: Any) -> tuple[Array, Callable[[Array], Any]]:
    """Return data as a matrix, and the function that gives a result the data's type and its own memory."""
    signals, was_cell = as_signals(data, "data")
    if len(signals) != 1:
        raise ValueError(f"Expected a matrix or a sequence of one signal, got {len(signals)} signals.")
    x = as_columns(signals[0])

    def restore(y: Array) -> Any:
        own = y.copy() if y is x else y
        return Cell([own.reshape(len(y), *signals[0].shape[1:])]) if was_cell else own

    return x, restore
