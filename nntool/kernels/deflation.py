"""Gram-Schmidt on rows whose length is a multiple of LANES: choosing centres, and solving for weights."""

import math
from typing import Any

from nntool.kernels.codes import LANES
from nntool.kernels.memory import address_of
from nntool.kernels.vectors import fma, load, spread, store, total
from nntool.runtime.compiler import kernel, part


@part
def _dot(a: int, b: int, length: int) -> float:
    even = odd = spread(0.0)  # two sums halve the chain of dependent additions
    for column in range(0, length - LANES, 2 * LANES):
        even = fma(load(a + column), load(b + column), even)
        odd = fma(load(a + column + LANES), load(b + column + LANES), odd)
    if length & LANES:
        even = fma(load(a + length - LANES), load(b + length - LANES), even)
    return total(even + odd)


@part
def _reject(row: int, direction: int, squared: float, length: int) -> tuple[float, float]:
    """Take a direction out of a row, given its squared length. Return its share, and the row's new square."""
    share, summed = _dot(row, direction, length) / squared, spread(0.0)
    for column in range(0, length, LANES):
        value = fma(-share, load(direction + column), load(row + column))
        store(row + column, value)
        summed = fma(value, value, summed)
    return share, total(summed)


@kernel
def deflate(rows: Any, unit: Any, targets: Any, lengths: Any, overlaps: Any) -> None:
    """Take a unit direction out of each row. Write its squared length, and its product with each target."""
    length = unit.size
    for index in range(len(rows)):
        row = address_of(rows[index])
        lengths[index] = _reject(row, address_of(unit), 1.0, length)[1]
        for other in range(len(targets)):
            overlaps[index, other] = _dot(row, address_of(targets[other]), length)


@kernel
def triangulate(rows: Any, lengths: Any, order: Any, shares: Any, floor: float, first: int, last: int) -> int:
    """Take steps first..last of a pivoted QR factorization, or stop early. Return the next step.

    Step k takes the longest candidate, whose number it moves to order[k], out of the rows that remain.
    `lengths` holds the candidates' squared lengths, and rows after theirs are targets. shares[k, i] is how
    much was taken out of row i. A squared length of at most `floor` is only rounding error.
    """
    candidates, length = len(lengths), rows.shape[1]
    for step in range(first, last):
        best, longest = step, -math.inf
        for place in range(step, candidates):
            if lengths[order[place]] > longest:
                best, longest = place, lengths[order[place]]
        if longest <= floor:
            return step
        order[step], order[best] = order[best], order[step]
        direction = address_of(rows[order[step]])
        for place in range(step + 1, len(rows)):
            index = order[place] if place < candidates else place
            shares[step, index], left = _reject(address_of(rows[index]), direction, longest, length)
            if index < candidates:
                lengths[index] = left
    return last


@kernel
def substitute(shares: Any, order: Any, first_target: int, solutions: Any) -> None:
    """Fill rows of zeros with the weights that best give each target, from the candidates in `order`."""
    for target in range(len(solutions)):
        weights = solutions[target]
        for step in range(len(order) - 1, -1, -1):
            weight = shares[step, first_target + target]
            for later in range(step + 1, len(order)):
                weight -= shares[step, order[later]] * weights[order[later]]
            weights[order[step]] = weight
