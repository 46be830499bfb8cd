"""Transfer functions and their slopes, on blocks of rows."""

import math
from typing import Any

from nntool.kernels.codes import LANES, Transfer
from nntool.kernels.elementary import exp, tanh
from nntool.kernels.vectors import Vector, clip, fma, if_less, if_nan, load, magnitude, spread, store
from nntool.runtime.compiler import inlined, part


@part
def activate(op: Any, c: int, a: int, n: int) -> None:
    """Write the outputs to c, and the slopes over the net inputs in a."""
    function = op.variant
    for row in range(op.m):
        net, out = a + row * op.a.stride, c + row * op.c.stride
        if function == Transfer.TANH:  # a loop of its own keeps its constants in registers
            for column in range(0, n, LANES):
                value = tanh(load(net + column))
                store(out + column, value)
                store(net + column, 1.0 - value * value)
        elif function == Transfer.NORMALISED_GAUSSIAN:  # NORMALISE takes the softmax of this
            for column in range(0, n, LANES):
                value = load(net + column)
                store(out + column, 0.0 - value * value)
                store(net + column, -2.0 * value)
        else:
            for column in range(0, n, LANES):
                value, slope = _value_and_slope(function, load(net + column))
                store(out + column, value)
                store(net + column, slope)


@part
def _value_and_slope(function: int, n: Vector) -> tuple[Vector, Vector]:
    if function == Transfer.LOGISTIC:
        a = 1.0 / (1.0 + exp(0.0 - n))
        return a, a * (1.0 - a)
    if function == Transfer.RECTIFIER:
        return if_less(n, 0.0, 0.0, n), if_less(n, 0.0, 0.0, 1.0)
    if function == Transfer.CLIP_UNIT or function == Transfer.CLIP_SYMMETRIC:
        low = 0.0 if function == Transfer.CLIP_UNIT else -1.0
        return clip(n, low, 1.0), if_less(n, low, 0.0, if_less(1.0, n, 0.0, 1.0))
    if function == Transfer.GAUSSIAN:
        a = exp(0.0 - n * n)
        return a, -2.0 * n * a
    size, sign = magnitude(n), if_less(n, 0.0, -1.0, 1.0)
    if function == Transfer.TRIANGLE:
        return if_less(1.0, size, 0.0, 1.0 - size), if_less(1.0, size, 0.0, 0.0 - sign)
    if function == Transfer.ELLIOT:
        share = 1.0 / (1.0 + size)
        return n * share, share * share
    if function == Transfer.ELLIOT_SQUARED:
        share = 1.0 / fma(n, n, 1.0)
        return n * share * size, 2.0 * size * share * share
    if function == Transfer.INVERSE:
        return 1.0 / n, -1.0 / (n * n)
    low = 0.0 if function == Transfer.STEP else -1.0
    return if_nan(n, n, if_less(n, 0.0, low, 1.0)), spread(0.0)


@part
def normalise(op: Any, c: int, a: int, n: int) -> None:
    """Apply SOFTMAX or WINNER down each column, or for LINEAR divide each column by its sum."""
    rows, source, target = op.m, op.a.stride, op.c.stride
    for column in range(0, n, LANES):
        if op.variant == Transfer.SOFTMAX:
            _softmax(rows, c + column, target, a + column, source)
        elif op.variant == Transfer.WINNER:
            _winner(rows, c + column, target, a + column, source)
        else:
            _shares(rows, c + column, target, a + column, source)


@inlined
def _softmax(rows: int, c: int, target: int, a: int, source: int) -> None:
    highest, summed = spread(-math.inf), spread(0.0)
    for row in range(rows):  # a NaN reaches every row through the sum
        value = load(a + row * source)
        highest = if_less(highest, value, value, highest)
    for row in range(rows):
        value = exp(load(a + row * source) - highest)
        summed = summed + value
        store(c + row * target, value)
    share = 1.0 / summed
    for row in range(rows):
        store(c + row * target, load(c + row * target) * share)


@inlined
def _winner(rows: int, c: int, target: int, a: int, source: int) -> None:
    highest, winner, unknown = spread(-math.inf), spread(0.0), spread(0.0)
    for row in range(rows):
        value = load(a + row * source)
        winner, unknown = if_less(highest, value, float(row), winner), if_nan(value, value, unknown)
        highest = if_less(highest, value, value, highest)
    for row in range(rows):
        store(c + row * target, unknown + if_less(magnitude(winner - float(row)), 0.5, 1.0, 0.0))


@inlined
def _shares(rows: int, c: int, target: int, a: int, source: int) -> None:
    summed = spread(0.0)
    for row in range(rows):
        summed = summed + load(a + row * source)
    # A column of zeros stays zeros. A subnormal sum would overflow its reciprocal, so this divides.
    summed = if_less(0.0, magnitude(summed), summed, if_nan(summed, summed, 1.0))
    for row in range(rows):
        store(c + row * target, load(a + row * source) / summed)


@part
def softmax_slope(op: Any, c: int, a: int, b: int, n: int) -> None:
    """Multiply each column of a by diag(b) - b b'."""
    for column in range(0, n, LANES):
        mean = spread(0.0)
        for row in range(op.m):
            mean = fma(load(a + row * op.a.stride + column), load(b + row * op.b.stride + column), mean)
        for row in range(op.m):
            centred = load(a + row * op.a.stride + column) - mean
            store(c + row * op.c.stride + column, centred * load(b + row * op.b.stride + column))
