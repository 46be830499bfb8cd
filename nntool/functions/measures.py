"""The performance functions in the toolbox's call forms, and the table that networks find them by."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from nntool.data.arrays import row_ranges, shape_text
from nntool.data.labels import by_name, by_shared_name, column_names, weights_beside
from nntool.data.sequences import as_columns, as_pair, as_signals, stack_signals
from nntool.functions.loss import Loss, Term
from nntool.functions.performance import error_value, error_weights, row_weights
from nntool.objective import Array
from nntool.params import FRACTION, Param, ParamSet, Struct, one_of


class Measured(Protocol):
    """What a performance function reads from a network."""

    performFcn: str
    performParam: Struct
    outputs: Any  # by layer, each None or with its columnNames

    def weight_vector(self) -> Array:
        """Return the learnable weights and biases, flat."""

    def has_exclusive_outputs(self) -> bool:
        """Tell whether each output's rows are made to sum to 1."""

    def output_ranges(self) -> Array | None:
        """Return the configured target ranges, output rows x 2, or None before configuration."""


class Measure(NamedTuple):
    """A performance function: ``loss(params, exclusive)`` gives its arithmetic.

    Outputs are exclusive if each column's sum to 1, as those of softmax do.
    """

    title: str
    params: tuple[Param, ...]
    loss: Callable[[Struct, bool], Loss]


_SUM_ROUNDING = 0.011  # lets probabilities that were printed to two places pass
_ENOUGH = 100  # steps or samples, to tell whether outputs sum to 1
_REGULARIZATION = Param("regularization", 0.0, FRACTION, "The weights' share of the performance")
_RATIO = Param("ratio", 0.9, FRACTION, "The errors' share of the performance")
_NORMALIZATION = Param(
    "normalization", "none", one_of("none", "standard", "percent"), "Scales errors by the targets' ranges"
)


def _of_errors(title: str, term: Term, mean: bool) -> Measure:
    return Measure(
        title, (_REGULARIZATION, _NORMALIZATION), lambda p, exclusive: Loss(term, mean, p.regularization)
    )


MEASURES = {
    "mse": _of_errors("Mean Squared Error", Term.SQUARED, mean=True),
    "sse": _of_errors("Sum Squared Error", Term.SQUARED, mean=False),
    "mae": _of_errors("Mean Absolute Error", Term.ABSOLUTE, mean=True),
    "sae": _of_errors("Sum Absolute Error", Term.ABSOLUTE, mean=False),
    "crossentropy": Measure(
        "Cross-Entropy",
        (_REGULARIZATION, _NORMALIZATION._replace(rule=one_of("none"))),
        lambda p, exclusive: Loss(
            Term.CROSS_ENTROPY if exclusive else Term.BINARY_CROSS_ENTROPY, True, p.regularization
        ),
    ),
    "msereg": Measure(
        "Mean Squared Error with Regularization",
        (_RATIO, _NORMALIZATION),
        lambda p, exclusive: Loss(Term.SQUARED, True, 1 - p.ratio),
    ),
}

_DEFAULTS = {name: ParamSet(name, measure.params) for name, measure in MEASURES.items()}


def mse(*args: Any, regularization: Any = None, normalization: Any = None) -> float:
    """Return the mean squared error over all elements that are not NaN.

    Parameters
    ----------
    *args
        ``(e)``, ``(t, y)`` or ``(net, t, y)``; error weights may follow y.
    regularization : float, optional
        The share, 0..1, of the network's mean squared weight.
    normalization : "none", "standard" or "percent", optional
        Count errors as if each row of targets spanned 2 or 1.

    Examples
    --------
    >>> from nntool import mse
    >>> mse([1, -3]), mse([1, 2, float("nan")], [1, 0, 5])
    (5.0, 2.0)
    """
    return _call("mse", args, regularization=regularization, normalization=normalization)


def sse(*args: Any, regularization: Any = None, normalization: Any = None) -> float:
    """Return the sum of the squared errors that are not NaN.

    Parameters
    ----------
    *args
        ``(e)``, ``(t, y)`` or ``(net, t, y)``; error weights may follow y.
    regularization : float, optional
        The share, 0..1, of the sum of the network's squared weights.
    normalization : "none", "standard" or "percent", optional
        Count errors as if each row of targets spanned 2 or 1.

    Examples
    --------
    >>> from nntool import sse
    >>> sse([1, -3])
    10.0
    """
    return _call("sse", args, regularization=regularization, normalization=normalization)


def mae(*args: Any, regularization: Any = None, normalization: Any = None) -> float:
    """Return the mean absolute error over all elements that are not NaN.

    Parameters
    ----------
    *args
        ``(e)``, ``(t, y)`` or ``(net, t, y)``; error weights may follow y.
    regularization : float, optional
        The share, 0..1, of the network's mean absolute weight.
    normalization : "none", "standard" or "percent", optional
        Count errors as if each row of targets spanned 2 or 1.

    Examples
    --------
    >>> from nntool import mae
    >>> mae([1, -3])
    2.0
    """
    return _call("mae", args, regularization=regularization, normalization=normalization)


def sae(*args: Any, regularization: Any = None, normalization: Any = None) -> float:
    """Return the sum of the absolute errors that are not NaN.

    Parameters
    ----------
    *args
        ``(e)``, ``(t, y)`` or ``(net, t, y)``; error weights may follow y.
    regularization : float, optional
        The share, 0..1, of the sum of the network's absolute weights.
    normalization : "none", "standard" or "percent", optional
        Count errors as if each row of targets spanned 2 or 1.

    Examples
    --------
    >>> from nntool import sae
    >>> sae([1, -3])
    4.0
    """
    return _call("sae", args, regularization=regularization, normalization=normalization)


def crossentropy(*args: Any, regularization: Any = None, normalization: Any = None) -> float:
    """Return the mean of -t ln y over all elements.

    Unless each column of outputs sums to 1, as under softmax, -(1 - t) ln(1 - y) is added. Without that term,
    raising every output would lower the result.

    Parameters
    ----------
    *args
        ``(t, y)`` or ``(net, t, y)``; error weights may follow y.
    regularization : float, optional
        The share, 0..1, that training gives to the mean squared weight. The result is the rest alone, as in
        the toolbox: ``(1 - regularization)`` times the cross-entropy.
    normalization : "none", optional
        Probabilities need no other.

    Examples
    --------
    >>> from nntool import crossentropy
    >>> round(crossentropy([[1], [0]], [[0.5], [0.5]]), 4)
    0.3466
    """
    return _call("crossentropy", args, regularization=regularization, normalization=normalization)


def msereg(*args: Any, ratio: Any = None, normalization: Any = None) -> float:
    """Return ``ratio * mse + (1 - ratio) * mean(w^2)``: the older form of regularization.

    Parameters
    ----------
    *args
        ``(e, net)`` or ``(net, t, y)``; error weights may follow y.
    ratio : float, optional
        The errors' share, 0.9 by default.
    normalization : "none", "standard" or "percent", optional
        Count errors as if each row of targets spanned 2 or 1.

    Examples
    --------
    >>> from nntool import msereg
    >>> msereg([1, -3], ratio=1)
    5.0
    """
    return _call("msereg", args, ratio=ratio, normalization=normalization)


def evaluate(name: str, params: Struct, net: Measured | None, t: Any, y: Any, ew: Any = None) -> float:
    """Return a measure of a user's targets and outputs. With `y` None, `t` holds the errors."""
    if net is not None and (column_names(t) or column_names(y)):
        names = sum((output.columnNames for output in net.outputs if output is not None), ())
        t, y = by_name(t, names, "targets"), by_shared_name(y, names, "outputs")
    ew = None if ew is None else weights_beside(ew, column_names(t), t, y)
    if y is None:
        targets, outputs = as_signals(t, "errors")[0], None
    else:
        targets, output_signals = as_pair(t, y)
        outputs = stack_signals(output_signals)
    if not targets:
        raise TypeError(f"{name} needs errors, or targets and outputs, but got none.")
    stacked = stack_signals(targets)
    exclusive = name == "crossentropy" and y is not None and all(map(_sums_to_one, output_signals))
    loss = MEASURES[name].loss(params, exclusive and (net is None or net.has_exclusive_outputs()))
    if y is None and loss.term not in (Term.SQUARED, Term.ABSOLUTE):
        raise TypeError(f"{name} cannot be found from errors alone: call {name}(t, y).")
    factors = [] if ew is None or (weights := error_weights(ew, targets)) is None else [weights]
    if params.normalization != "none":
        ranges = _target_ranges(net, stacked, are_errors=y is None)
        factors.append(row_weights(loss.term, params.normalization, ranges)[:, None, None])
    value = error_value(loss, stacked, outputs, factors)
    if not loss.regularization:
        return value
    if net is None:
        raise TypeError(f"Regularization needs the network's weights: call {name}(net, t, y).")
    # The toolbox trains a cross-entropy with its weight term, but prints it without.
    penalty = 0.0 if name == "crossentropy" else loss.penalty(net.weight_vector())[0]
    return (1 - loss.regularization) * value + penalty


def _sums_to_one(y: Array) -> bool:
    sums = as_columns(y[:, :: y.shape[1] // _ENOUGH + 1, :: y.shape[2] // _ENOUGH + 1]).sum(axis=0)
    low, high = np.fmin.reduce(sums, axis=None, initial=1), np.fmax.reduce(sums, axis=None, initial=1)
    return len(y) > 1 and bool(low > 1 - _SUM_ROUNDING and high < 1 + _SUM_ROUNDING)


def _call(name: str, args: tuple[Any, ...], **keywords: Any) -> float:
    net = None
    if args and hasattr(args[0], "performFcn"):
        net, args = args[0], args[1:]
    elif len(args) == 2 and hasattr(args[1], "performFcn"):
        net, args = args[1], args[:1]
    if not 1 <= len(args) <= 3 or any(isinstance(arg, str) for arg in args[1:]):
        raise TypeError(
            f"Expected {name}(e), {name}(t, y) or {name}(net, t, y, ew), with options as keywords."
        )
    if len(args) > 1 and args[1] is None:
        raise TypeError("Expected outputs after the targets, got None.")
    params = net.performParam if net is not None and net.performFcn == name else _DEFAULTS[name]
    if given := {key: value for key, value in keywords.items() if value is not None}:
        params = _DEFAULTS[name].copy().update({key: params[key] for key in _DEFAULTS[name]} | given)
    return evaluate(name, params, net, *(*args, None, None)[:3])


def _target_ranges(net: Measured | None, targets: Array, are_errors: bool) -> Array:
    ranges = None if net is None else net.output_ranges()
    if ranges is None:
        if are_errors:
            raise TypeError("Normalization needs the targets' ranges: pass targets and outputs, not errors.")
        return np.hstack(row_ranges(as_columns(targets), "targets"))
    if len(ranges) != len(targets):
        raise ValueError(
            f"Expected targets of {len(ranges)} rows for this network, got {shape_text(targets[:, 0])}."
        )
    return ranges
