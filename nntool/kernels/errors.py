"""Outputs against targets: the terms of a loss and their derivatives."""

import sys
from typing import Any

from nntool.kernels.codes import LANES, ErrorKind, Flag
from nntool.kernels.elementary import log
from nntool.kernels.memory import read
from nntool.kernels.vectors import clip, fma, if_less, if_nan, load, magnitude, root, spread, store, total
from nntool.runtime.compiler import part

_MARGIN = sys.float_info.epsilon  # keeps a probability's logarithm finite


@part
def measure(op: Any, c: int, a: int, b: int, d: int, n: int) -> float:
    """Return the weighted error, skipping NaN targets. Row i of d is (offset, gain, shift, weight)."""
    kind = op.variant
    summed = spread(0.0)
    for row in range(op.m):
        offset, gain, shift = read(d + 4 * row), read(d + 4 * row + 1), read(d + 4 * row + 2)
        outputs, targets, results = a + row * op.a.stride, b + row * op.b.stride, c + row * op.c.stride
        for column in range(0, n, LANES):
            y = fma(load(outputs + column) - offset, gain, shift)
            if kind == ErrorKind.OUTPUT:
                store(results + column, y)
                continue
            t = load(targets + column)
            weight = spread(read(d + 4 * row + 3))
            if op.flags & Flag.WEIGHTED.value:
                weight = weight * load(targets + op.k * op.b.stride + column)
            error = y - t
            if kind == ErrorKind.SQUARED:
                term, slope = error * error, 2.0 * error
            elif kind == ErrorKind.ABSOLUTE:
                term, slope = magnitude(error), if_less(error, 0.0, -1.0, if_less(0.0, error, 1.0, 0.0))
            elif kind == ErrorKind.ROOT_WEIGHT:
                term, slope, weight = spread(0.0), spread(1.0), root(weight)
            else:
                y = clip(y, _MARGIN, 1 - _MARGIN)
                term, slope = 0.0 - t * log(y), 0.0 - t / y
                if kind == ErrorKind.BINARY_CROSS_ENTROPY:
                    term, slope = term - (1.0 - t) * log(1.0 - y), slope + (1.0 - t) / (1.0 - y)
            summed = summed + if_nan(t, 0.0, weight * term)
            store(results + column, if_nan(t, 0.0, weight * gain * slope))
    return total(summed)
