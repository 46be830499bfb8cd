"""Methods that leave each epoch to learning rules, which the objective applies."""

from abc import abstractmethod
from enum import Enum, auto
from types import SimpleNamespace
from typing import Any

import numpy as np

from nntool.objective import Array, Objective
from nntool.optim.method import Method


class Order(Enum):
    """What is presented between two updates."""

    BATCH = auto()  # everything
    CYCLIC = auto()  # one sample with all its time steps, in turn
    RANDOM = auto()  # the same, shuffled at each epoch
    STEPS = auto()  # one time step of all samples


class Teachable(Objective):
    """An objective that can apply learning rules to its data."""

    @abstractmethod
    def learn(self, w: Array, memory: dict[str, Any]) -> Array:
        """Return the weights after one epoch. The rules keep their state in `memory`, which starts empty."""


class Incremental(Method):
    """trainc, trainr and trains. No gradient is taken."""

    states: tuple[str, ...] = ("val_fail",)
    latest_is_best = fixed_rate = True

    def __init__(self, objective: Objective, w: Array, params: SimpleNamespace) -> None:
        self.params, self.stop = params, ""
        self.fevals = self.gevals = 0
        self.w, self.gradient = w, 0.0
        self.memory: dict[str, Any] = {}
        self.visit(objective, w)

    def step(self, objective: Objective) -> None:
        assert isinstance(objective, Teachable)
        self.visit(objective, objective.learn(self.w, self.memory))

    def visit(self, objective: Objective, w: Array) -> None:
        """Move to `w` and measure it."""
        self.fevals += 1
        self.w, self.perf = w, objective.value(w)


class BatchLearning(Incremental):
    """trainb, which also watches the gradient."""

    states = Method.states
    latest_is_best = False

    def visit(self, objective: Objective, w: Array) -> None:
        self.move(w, *self.evaluate(objective, w))


class Unsupervised(Incremental):
    """trainru and trainbu. With no targets, `perf` is the mean square of the epoch's changes."""

    states, fixed_rate = (), False

    def visit(self, objective: Objective, w: Array) -> None:
        self.w, self.perf = w, float(np.square(w - self.w).mean())
