"""The competitive rules as plain functions, for applying one by hand."""

import numpy as np

from nntool.data.arrays import shape_text
from nntool.data.random import rand
from nntool.kernels.competition import KEPT_SHARE
from nntool.networks.checks import is_empty
from nntool.networks.topology import NEIGHBOUR_DISTANCE
from nntool.objective import Array
from nntool.params import Struct
from nntool.training.rules.functions import needed, rule_function, with_inputs

_ONE_WINNER = "W=[[0], [4]], P=1, A=[[1], [0]]"
_PAIR = "D=[[0, 1], [1, 0]]"


@rule_function(f'{_ONE_WINNER}, LP={{"lr": 0.5}}', "array([[0.5],\n       [0. ]])")
def learnk(call: Struct) -> Array:
    """Return Kohonen's change: ``lr * (p - w)`` for each neuron whose output is not 0."""
    a, p = with_inputs(call, "A")
    return _pulls(call, call.LP.lr * (a != 0), p)


@rule_function('W=[[2], [4]], A=[[1], [0]], LP={"lr": 0.5}', "array([[0.30446754],\n       [4.        ]])")
def learncon(call: Struct) -> Array:
    """Return the conscience rule's change of the biases W, each of which is e over its share of the wins."""
    a = needed(call, "A")
    b = _shaped(call, "W", (len(a), 1))
    return np.e / ((1 - call.LP.lr) * np.e / b + call.LP.lr * a.mean(axis=1, keepdims=True)) - b


@rule_function(f"{_ONE_WINNER}, {_PAIR}", "array([[ 0.9 ],\n       [-1.35]])")
def learnsom(call: Struct) -> Array:
    """Return a map's change: the winner moves towards the sample, and its neighbours half as far."""
    a, p = with_inputs(call, "A")
    d, lp, step = _shaped(call, "D", (len(a), len(a))), call.LP, _count_step(call)
    radius, rate = lp.tune_nd, lp.tune_lr * lp.order_steps / max(step, lp.order_steps)
    if (left := 1 - step / lp.order_steps) > 0:
        radius = 1 + (d.max(where=d < np.inf, initial=1) - 1) * left
        rate = lp.tune_lr + (lp.order_lr - lp.tune_lr) * left
    return _pulls(call, rate / 2 * _with_neighbours(a, d, radius), p)


@rule_function(f"W=[[0], [4]], P=[1] * 50, A=[[1] * 50, [0] * 50], {_PAIR}", "array([[ 1.],\n       [-3.]])")
def learnsomb(call: Struct) -> Array:
    """Return a map's batch change: each neuron moves to the mean of most of its neighbourhood's samples."""
    a, p = with_inputs(call, "A")
    radius = 1 + (call.LP.init_neighborhood - 1) * (1 - _count_step(call) / call.LP.steps)
    kept = a * (rand(*a.shape) < KEPT_SHARE)
    shares = _with_neighbours(kept, _shaped(call, "D", (len(a), len(a))), radius)
    sums = shares.sum(axis=1, keepdims=True)
    return _pulls(call, shares / np.where(sums, sums, 1), p)


@rule_function(f'{_ONE_WINNER}, gA=[[-1], [1]], LP={{"lr": 0.5}}', "array([[-0.5],\n       [ 0. ]])")
def learnlv1(call: Struct) -> Array:
    """Return LVQ1's change: the winner moves towards the sample where its gA is 0, and otherwise away."""
    a, p = with_inputs(call, "A")
    return _pulls(call, call.LP.lr * a * np.where(_shaped(call, "gA", a.shape), -1, 1), p)


@rule_function(
    'W=[[0], [4]], P=2, N=[[-2], [-2]], T=[[0], [1]], LP={"lr": 0.5}',
    "array([[-1.],\n       [-1.]])",
)
def learnlv2(call: Struct) -> Array:
    """Return LVQ2.1's change: of the two nearest neurons, the one whose T is 1 gains on the other."""
    n, p = with_inputs(call, "N")
    if len(n) < 2:
        raise ValueError(f"learnlv2 needs the net inputs of two neurons or more, got {shape_text(n)}.")
    nearest, columns = np.argsort(-n, axis=0, kind="stable")[:2], np.arange(n.shape[1])
    right = _shaped(call, "T", n.shape)[nearest, columns] > 0.5
    first, second = np.abs(n[nearest, columns])
    inside = (right[0] != right[1]) & (first > second * (1 - call.LP.window) / (1 + call.LP.window))
    rates = np.zeros_like(n)
    rates[nearest, columns] = call.LP.lr * inside * np.where(right, 1, -1)
    return _pulls(call, rates, p)


def _pulls(call: Struct, rates: Array, p: Array) -> Array:
    """Return the sum of rate (p - w) over the samples, for neurons x samples rates."""
    return rates @ p.T - rates.sum(axis=1, keepdims=True) * _shaped(call, "W", (len(rates), len(p)))


def _with_neighbours(a: Array, distances: Array, radius: float) -> Array:
    return a + (distances <= radius + NEIGHBOUR_DISTANCE - 1) @ a


def _count_step(call: Struct) -> int:
    """Return the number of updates before this one, and count this one in the learning state."""
    step = 0 if is_empty(call.LS) else call.LS["step"]
    call.LS = Struct(step=step + 1)
    return step


def _shaped(call: Struct, argument: str, shape: tuple[int, ...]) -> Array:
    if (matrix := needed(call, argument)).shape != shape:
        raise ValueError(
            f"{call.name} needs {argument} of {shape[0]} x {shape[1]}, got {shape_text(matrix)}. "
            "Each neuron has a row."
        )
    return matrix
