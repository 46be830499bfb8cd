"""The vector work of the training methods. Unlike NumPy's products, it starts no BLAS thread."""

import math

import numpy as np
from numpy.typing import NDArray

from nntool.runtime.compiler import kernel

Array = NDArray[np.float64]


@kernel
def norm(x: Array) -> float:
    """Return the Euclidean length."""
    total = 0.0
    for i in range(x.size):
        total += x[i] * x[i]
    return math.sqrt(total)


def combine(a: float, x: Array, b: float, y: Array) -> Array:
    """Return ``a x + b y``, with NaN where that overflows."""
    result = np.empty(len(x))  # handing back an array of its own would double the kernel's cost
    _combine(a, x, b, y, result)
    return result


@kernel
def _combine(a: float, x: Array, b: float, y: Array, result: Array) -> None:
    for i in range(x.size):
        value = a * x[i] + b * y[i]
        # A saturated unit would hide an infinite weight, whereas NaN always reaches the performance.
        result[i] = value if abs(value) < math.inf else math.nan


@kernel
def slope_and_length(g: Array, d: Array) -> tuple[float, float]:
    """Return the derivative per unit of distance along `d`, and the length of `d`."""
    gd = dd = 0.0
    for i in range(g.size):
        gd += g[i] * d[i]
        dd += d[i] * d[i]
    length = math.sqrt(dd)
    return (gd / length if length > 0 else 0.0), length


@kernel
def inner_products(g: Array, g0: Array, d: Array) -> tuple[float, float, float, float, float, float, float]:
    """Return g'g, g0'g0, g'y, y'y, y'd, g'd and d'd, where ``y = g - g0``."""
    gg = g0g0 = gy = yy = yd = gd = dd = 0.0
    for i in range(g.size):
        y = g[i] - g0[i]
        gg += g[i] * g[i]
        g0g0 += g0[i] * g0[i]
        gy += g[i] * y
        yy += y * y
        yd += y * d[i]
        gd += g[i] * d[i]
        dd += d[i] * d[i]
    return gg, g0g0, gy, yy, yd, gd, dd


@kernel
def dot(x: Array, y: Array) -> float:
    """Return the inner product."""
    total = 0.0
    for i in range(x.size):
        total += x[i] * y[i]
    return total


@kernel
def resilient_step(w: Array, g: Array, g0: Array, sizes: Array, up: float, down: float, most: float) -> Array:
    """Return the weights, each moved downhill by its own size.

    The sizes first change in place: by `up` where the gradient kept its sign, and by `down` where it flipped.
    """
    result = np.empty(w.size)
    for i in range(w.size):
        agreement = np.sign(g[i]) * np.sign(g0[i])
        factor = up if agreement > 0 else down if agreement < 0 else 1.0
        sizes[i] = min(sizes[i] * factor, most)
        result[i] = w[i] - sizes[i] * np.sign(g[i])
    return result


@kernel
def multiply(matrix: Array, x: Array) -> Array:
    """Return the product of a symmetric matrix and a vector, as a sum of rows, which vectorises."""
    result = np.zeros(x.size)
    for i in range(x.size):
        xi = x[i]
        for j in range(x.size):
            result[j] += xi * matrix[i, j]
    return result


@kernel
def add_outer_pair(matrix: Array, x: Array, y: Array) -> None:
    """Add ``x y' + y x'`` to a square matrix, in place."""
    for i in range(x.size):
        xi, yi = x[i], y[i]
        for j in range(x.size):
            matrix[i, j] += xi * y[j] + yi * x[j]


@kernel
def two_loop(g: Array, s: Array, y: Array, sy: Array, pairs: int, scale: float) -> Array:
    """Return the L-BFGS direction, starting from ``scale`` times the identity.

    Pair k, of the `pairs` seen so far, is in row ``k % len(sy)`` of the steps `s` and gradient changes `y`.
    """
    memory, n = s.shape
    oldest = max(pairs - memory, 0)
    shares = np.empty(memory)
    d = np.empty(n)
    for i in range(n):
        d[i] = -g[i]
    for k in range(pairs - 1, oldest - 1, -1):
        row, total = k % memory, 0.0
        for i in range(n):
            total += s[row, i] * d[i]
        shares[row] = share = total / sy[row]
        for i in range(n):
            d[i] -= share * y[row, i]
    for i in range(n):
        d[i] *= scale
    for k in range(oldest, pairs):
        row, total = k % memory, 0.0
        for i in range(n):
            total += y[row, i] * d[i]
        share = shares[row] - total / sy[row]
        for i in range(n):
            d[i] += share * s[row, i]
    return d
