"""Branch-free tanh, exp and log on vectors. Numba's own are scalar library calls, twenty times slower."""

import math

from nntool.kernels.vectors import Vector, clip, exponent_as_low_bits, fma, if_less, low_bits_as_exponent
from nntool.runtime.compiler import part

_LN2 = math.log(2)
# ln 2 in two pieces, the first with enough trailing zeros that its whole multiples are exact.
_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
# Adding this rounds to a whole number k, and leaves k + 1023 in the low bits.
_ROUNDER = 1.5 * 2.0**52 + 1023
_ROOT_TWO = math.sqrt(2)
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))


@part
def _pade(h: Vector) -> tuple[Vector, Vector]:
    """Return (p, q), where tanh(h) = q / p and exp(2h) = (p + q) / (p - q), for |h| <= ln(2) / 4."""
    square = h * h
    p = fma(fma(square + 210.0, square, 4725.0), square, 10395.0)
    return p, h * fma(fma(square, 21.0, 1260.0), square, 10395.0)


@part
def tanh(x: Vector) -> Vector:
    # With x = h + k ln(2) / 2, the addition formula needs only tanh(h) and 2^k.
    x = clip(x, -20.0, 20.0)
    rounded = fma(x, 2 / _LN2, _ROUNDER)
    p, q = _pade(fma(rounded - _ROUNDER, -_LN2 / 2, x))
    power = low_bits_as_exponent(rounded)
    below, above = power - 1.0, power + 1.0
    return fma(below, p, above * q) / fma(above, p, below * q)


@part
def exp(x: Vector) -> Vector:
    """Return e^x, as 0 below e^-708, where doubles turn subnormal, and as e^700 above that."""
    bounded = clip(x, -708.0, 700.0)
    rounded = fma(bounded, 1 / _LN2, _ROUNDER)
    k = rounded - _ROUNDER
    p, q = _pade(0.5 * fma(k, -_LN2_LOW, fma(k, -_LN2_HIGH, bounded)))
    return if_less(x, -708.0, 0.0, (p + q) / (p - q) * low_bits_as_exponent(rounded))


@part
def log(x: Vector) -> Vector:
    """Return ln x for a positive, normal x."""
    biased = exponent_as_low_bits(x * _ROOT_TWO)
    power = low_bits_as_exponent(biased)
    z = (x - power) / (x + power)  # ln(x / power) = 2 atanh(z), and |z| < 0.172
    series = z * z * (2 / 21)
    for coefficient in _ATANH_SERIES[:-1]:
        series = (series + coefficient) * (z * z)
    return fma(biased - (2.0**52 + 1023), _LN2, z * (series + 2.0))
