"""The transfer functions as plain NumPy calls, and the table that networks and kernels find them by."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import numpy as np

from nntool.data.arrays import as_matrix
from nntool.kernels.codes import Transfer
from nntool.objective import Array

Range = tuple[float, float]

_ALL = (-np.inf, np.inf)
_UNIT = (0.0, 1.0)
_SYMMETRIC = (-1.0, 1.0)

_REFERENCE = """{summary}

    Parameters
    ----------
    n : array_like
        Net inputs, neurons x samples.

    Examples
    --------
    >>> from nntool import {name}
    >>> {name}([[-2], [0], [0.5]]).round(3).ravel().tolist()
    {example}
    """


class TransferFunction(NamedTuple):
    """A transfer function, the values it gives, the net inputs over which it varies, and its kernel."""

    function: Callable[[Any], Array]
    output_range: Range
    active_range: Range
    code: Transfer


TRANSFERS: dict[str, TransferFunction] = {}


def _transfer(
    code: Transfer, output: Range, active: Range, example: list[float]
) -> Callable[[Callable[[Array], Array]], Callable[[Any], Array]]:
    """Enter a formula in the table, as a documented function of any data that keeps NaN."""

    def register(formula: Callable[[Array], Array]) -> Callable[[Any], Array]:
        name = formula.__name__
        formula.__doc__ = _REFERENCE.format(summary=formula.__doc__, name=name, example=example)

        @wraps(formula)
        def function(n: Any) -> Array:
            with np.errstate(over="ignore", divide="ignore"):
                return formula(as_matrix(n, "net inputs"))

        TRANSFERS[name] = TransferFunction(function, output, active, code)
        return function

    return register


@_transfer(Transfer.LINEAR, _ALL, _ALL, example=[-2.0, 0.0, 0.5])
def purelin(n: Array) -> Array:
    """Linear: n."""
    return n.copy()


@_transfer(Transfer.TANH, _SYMMETRIC, (-2.0, 2.0), example=[-0.964, 0.0, 0.462])
def tansig(n: Array) -> Array:
    """Symmetric sigmoid: tanh(n)."""
    return np.tanh(n)


@_transfer(Transfer.LOGISTIC, _UNIT, (-4.0, 4.0), example=[0.119, 0.5, 0.622])
def logsig(n: Array) -> Array:
    """Logistic sigmoid: 1 / (1 + exp(-n))."""
    return 1 / (1 + np.exp(-n))


@_transfer(Transfer.RECTIFIER, (0.0, np.inf), (0.0, np.inf), example=[0.0, 0.0, 0.5])
def poslin(n: Array) -> Array:
    """Positive linear: max(n, 0)."""
    return np.maximum(n, 0)


@_transfer(Transfer.CLIP_UNIT, _UNIT, _UNIT, example=[0.0, 0.0, 0.5])
def satlin(n: Array) -> Array:
    """Saturating linear: n clipped to 0..1."""
    return n.clip(0, 1)


@_transfer(Transfer.CLIP_SYMMETRIC, _SYMMETRIC, _SYMMETRIC, example=[-1.0, 0.0, 0.5])
def satlins(n: Array) -> Array:
    """Symmetric saturating linear: n clipped to -1..1."""
    return n.clip(-1, 1)


@_transfer(Transfer.STEP, _UNIT, _SYMMETRIC, example=[0.0, 1.0, 1.0])
def hardlim(n: Array) -> Array:
    """Hard limit: 1 where n >= 0, else 0."""
    return np.heaviside(n, 1)


@_transfer(Transfer.SIGN, _SYMMETRIC, _SYMMETRIC, example=[-1.0, 1.0, 1.0])
def hardlims(n: Array) -> Array:
    """Symmetric hard limit: 1 where n >= 0, else -1."""
    return 2 * np.heaviside(n, 1) - 1


@_transfer(Transfer.GAUSSIAN, _UNIT, (-2.0, 2.0), example=[0.018, 1.0, 0.779])
def radbas(n: Array) -> Array:
    """Radial basis: exp(-n^2)."""
    return np.exp(-n * n)


@_transfer(Transfer.NORMALISED_GAUSSIAN, _UNIT, (-2.0, 2.0), example=[0.01, 0.556, 0.433])
def radbasn(n: Array) -> Array:
    """Normalised radial basis: exp(-n^2) over its column's sum."""
    return softmax(-n * n)


@_transfer(Transfer.TRIANGLE, _UNIT, _SYMMETRIC, example=[0.0, 1.0, 0.5])
def tribas(n: Array) -> Array:
    """Triangular basis: max(1 - abs(n), 0)."""
    return np.maximum(1 - np.abs(n), 0)


@_transfer(Transfer.SOFTMAX, _UNIT, _ALL, example=[0.049, 0.359, 0.592])
def softmax(n: Array) -> Array:
    """Soft maximum: exp(n) over its column's sum."""
    powers = np.exp(n - n.max(axis=0))
    return powers / powers.sum(axis=0)


@_transfer(Transfer.WINNER, _UNIT, _ALL, example=[0.0, 0.0, 1.0])
def compet(n: Array) -> Array:
    """Competition: 1 at each column's first maximum, else 0."""
    return np.where(np.isnan(n.max(axis=0)), np.nan, np.arange(len(n))[:, None] == n.argmax(axis=0))


@_transfer(Transfer.ELLIOT, _SYMMETRIC, (-2.0, 2.0), example=[-0.667, 0.0, 0.333])
def elliotsig(n: Array) -> Array:
    """Elliot's sigmoid: n / (1 + abs(n))."""
    return np.sign(n) / (1 + 1 / np.abs(n))


@_transfer(Transfer.ELLIOT_SQUARED, _SYMMETRIC, (-2.0, 2.0), example=[-0.8, 0.0, 0.2])
def elliot2sig(n: Array) -> Array:
    """Elliot's second sigmoid: sign(n) n^2 / (1 + n^2)."""
    return np.sign(n) / (1 + 1 / (n * n))


@_transfer(Transfer.INVERSE, _ALL, _ALL, example=[-0.5, np.inf, 2.0])
def netinv(n: Array) -> Array:
    """Inverse: 1 / n."""
    return 1 / n
