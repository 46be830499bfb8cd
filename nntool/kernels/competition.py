"""Competitive learning: each sample pulls the nearest prototype, and on a map its neighbours too."""

import math
from typing import Any

from numba import types

from nntool.kernels.codes import LANES
from nntool.kernels.memory import address_of, read
from nntool.kernels.twister import pick
from nntool.kernels.vectors import fma, if_less, load, root, spread, store, total
from nntool.runtime.compiler import kernel, part, specialise

BLOCK = 4 * LANES  # neurons measured at a time. Rows are padded to it, with prototypes at infinity.
FIXED, KOHONEN, MAP, BATCH_MAP, LVQ1, LVQ2 = range(6)  # the rules
# The settings. Over STEPS updates a map's radius falls to 1, and its rate from RATE to LATE_RATE.
RULE, RATE, LATE_RATE, STEPS, FIRST_RADIUS, LATE_RADIUS, WINDOW, CONSCIENCE, BIASED = range(9)
SETTINGS = 9
BIASES, SCORES, WINS, LANE_BEST, LANE_BLOCK = range(5)  # the rows of what is kept for each neuron
NEURON_ROWS = 5
KEPT_SHARE = 0.9  # a batch map leaves the other samples out of an update, which shakes it out of ties
_ROOM = 0.00001  # for rounding in a map's distances


@part
def _measure(weights: Any, sample: int, scores: int) -> None:
    """Write each prototype's squared distance from the sample at an address."""
    inputs, pitch = weights.shape
    for first in range(0, pitch, BLOCK):
        a = b = c = d = spread(0.0)
        at = address_of(weights) + first
        for k in range(inputs):
            value = read(sample + k)
            e, f = load(at) - value, load(at + LANES) - value
            g, h = load(at + 2 * LANES) - value, load(at + 3 * LANES) - value
            a, b, c, d = fma(e, e, a), fma(f, f, b), fma(g, g, c), fma(h, h, d)
            at += pitch
        store(scores + first, a)
        store(scores + first + LANES, b)
        store(scores + first + 2 * LANES, c)
        store(scores + first + 3 * LANES, d)


@part
def _lowest(neurons: Any, count: int) -> int:
    """Return the first neuron of the lowest score."""
    scores, best, block = address_of(neurons[SCORES]), spread(math.inf), spread(0.0)
    for first in range(0, count, LANES):
        score = load(scores + first)
        best, block = if_less(score, best, score, best), if_less(score, best, float(first), block)
    store(address_of(neurons[LANE_BEST]), best)
    store(address_of(neurons[LANE_BLOCK]), block)
    lowest = math.inf
    for lane in range(LANES):
        lowest = min(lowest, neurons[LANE_BEST, lane])
    winner = count - 1
    for lane in range(LANES):
        winner = min(
            winner, int(neurons[LANE_BLOCK, lane]) + lane if neurons[LANE_BEST, lane] == lowest else count
        )
    return winner


@part
def _pull(weights: Any, moved: Any, sample: Any, neuron: int, rate: float) -> None:
    for k in range(len(weights)):
        moved[k, neuron] += rate * (sample[k] - weights[k, neuron])


@part
def _map_schedule(settings: Any, step: int) -> tuple[float, float]:
    """Return the radius and the rate of an ordering step, or of a tuning step after those."""
    if step >= settings[STEPS]:
        return settings[LATE_RADIUS] + _ROOM, settings[LATE_RATE] * settings[STEPS] / step
    left = 1 - step / settings[STEPS]
    radius = 1 + _ROOM + (settings[FIRST_RADIUS] - 1) * left
    return radius, settings[LATE_RATE] + (settings[RATE] - settings[LATE_RATE]) * left


@part
def _average(weights: Any, sums: Any, wins: Any, distances: Any, neuron: int, radius: float) -> None:
    """Move a prototype to the mean of its neighbourhood's samples, in which its own count twice."""
    inputs, count = len(weights), len(distances)
    mean, samples = sums[count], wins[neuron]
    for k in range(inputs):
        mean[k] = sums[neuron, k]
    for other in range(count if radius >= 0 else 0):
        if distances[neuron, other] <= radius and wins[other]:
            samples += wins[other]
            for k in range(inputs):
                mean[k] += sums[other, k]
    for k in range(inputs if samples else 0):
        weights[k, neuron] = mean[k] / samples


@kernel
def _compete(
    weights: Any, changes: Any, sums: Any, neurons: Any, settings: Any, distances: Any, classes: Any,
    samples: Any, labels: Any, winners: Any, columns: Any, twister: Any, first: int, last: int, done: int,
) -> None:  # fmt: skip
    """Take turns first..last. Each row of `columns` makes one update, and `done` updates came before.

    A turn presents one column. For BATCH_MAP, each row is followed by a turn that moves each neuron.

    weights, changes : inputs x padded neurons. An update of several columns gathers in `changes`.
    sums : neurons and one spare x inputs, for BATCH_MAP, which also draws from `twister`.
    classes, labels : each neuron's and each sample's class. A sample labelled -1 moves no prototype.
    """
    rule, count, pitch = int(settings[RULE]), len(classes), weights.shape[1]
    width = columns.shape[1]
    turns = width + count if rule == BATCH_MAP else width
    moved, wins = weights if width == 1 else changes, neurons[WINS]
    scores, biases = address_of(neurons[SCORES]), address_of(neurons[BIASES])
    row, turn = first // turns, first % turns
    for _ in range(first, last):
        step = done + row
        if turn >= width:
            radius = 1 + _ROOM + (settings[FIRST_RADIUS] - 1) * (1 - step / settings[STEPS])
            _average(weights, sums, wins, distances, turn - width, radius)
        elif columns[row, turn] >= 0:
            column = columns[row, turn]
            sample, label = samples[column], labels[column]
            _measure(weights, address_of(sample), scores)
            for lane in range(0, count if settings[BIASED] else 0, LANES):
                store(scores + lane, root(load(scores + lane)) - load(biases + lane))
            winners[column] = winner = _lowest(neurons, count)
            # The toolbox draws a number for every neuron, although only the winner's counts.
            if label >= 0 and (rule != BATCH_MAP or pick(twister, winner, count) < KEPT_SHARE):
                wins[winner] += 1
                if rule == BATCH_MAP:
                    for k in range(len(sample)):
                        sums[winner, k] += sample[k]
                elif rule == MAP:
                    radius, rate = _map_schedule(settings, step)
                    for neuron in range(count):
                        if distances[winner, neuron] < radius:
                            _pull(weights, moved, sample, neuron, rate if neuron == winner else rate / 2)
                elif rule == LVQ2:
                    nearest, neurons[SCORES, winner] = neurons[SCORES, winner], math.inf
                    second, right = _lowest(neurons, count), classes[winner] == label
                    least = (1 - settings[WINDOW]) / (1 + settings[WINDOW])
                    if right != (classes[second] == label) and nearest > least**2 * neurons[SCORES, second]:
                        _pull(weights, moved, sample, winner if right else second, settings[RATE])
                        _pull(weights, moved, sample, second if right else winner, -settings[RATE])
                elif rule != FIXED:
                    right = rule == KOHONEN or classes[winner] == label
                    _pull(weights, moved, sample, winner, settings[RATE] if right else -settings[RATE])
        turn += 1
        if turn < turns:
            continue
        if rule == BATCH_MAP:
            for neuron in range(count):
                for k in range(len(weights)):
                    sums[neuron, k] = 0.0
        elif width > 1:
            for k in range(len(weights)):
                for neuron in range(count):
                    weights[k, neuron] += changes[k, neuron]
                    changes[k, neuron] = 0.0
        _finish(neurons, pitch, settings[CONSCIENCE])
        row, turn = row + 1, 0


@part
def _finish(neurons: Any, pitch: int, rate: float) -> None:
    """Clear the wins. A bias is e over its neuron's running share of them (DeSieno's conscience)."""
    wins, biases, summed = address_of(neurons[WINS]), address_of(neurons[BIASES]), spread(0.0)
    for lane in range(0, pitch if rate else 0, LANES):
        summed = summed + load(wins + lane)
    count = total(summed)
    for lane in range(0, pitch, LANES):
        if count:
            share = (1 - rate) * math.e / load(biases + lane) + rate / count * load(wins + lane)
            store(biases + lane, math.e / share)
        store(wins + lane, 0.0)


_MATRIX, _INDICES = types.float64[:, ::1], types.int64[::1]
_READ_ONLY = types.Array(types.float64, 2, "C", readonly=True)
compete = specialise(
    _compete,
    *[_MATRIX] * 4, types.float64[::1], _READ_ONLY, _INDICES, _READ_ONLY, _INDICES, _INDICES,
    types.int64[:, ::1], types.uint32[::1], *[types.int64] * 3,
)  # fmt: skip
