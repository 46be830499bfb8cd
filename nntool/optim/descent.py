"""Gradient descent: plain, with momentum, with an adaptive rate, and resilient."""

import math

import numpy as np

from nntool.kernels.directions import combine, resilient_step
from nntool.objective import Array, Objective
from nntool.optim.method import Method


class GradientDescent(Method):
    """traingd: a fixed multiple of the gradient."""

    fixed_rate, suited_units = True, (0.25, math.inf)

    def step(self, objective: Objective) -> None:
        w = combine(1.0, self.w, -self.params.lr, self.g)
        perf, g = self.evaluate(objective, w)
        self.move(w, perf, g)


class Momentum(GradientDescent):
    """traingdm: a running average of traingd's steps."""

    def start(self) -> None:
        self.dw = -self.params.lr * self.g

    def step(self, objective: Objective) -> None:
        lr, mc = self.params.lr, self.params.mc
        self.dw = combine(mc, self.dw, -lr * (1 - mc), self.g)
        w = combine(1.0, self.w, 1.0, self.dw)
        perf, g = self.evaluate(objective, w)
        self.move(w, perf, g)


class AdaptiveRate(Method):
    """traingda: the rate grows while the performance falls, and a step that raises it much is discarded."""

    states = ("gradient", "val_fail", "lr")

    def start(self) -> None:
        self.lr = self.params.lr

    def step(self, objective: Objective) -> None:
        self.attempt(objective, combine(1.0, self.w, -self.lr, self.g))

    def attempt(self, objective: Objective, w: Array) -> bool:
        """Move to `w` unless it is too much worse, adapt the rate, and tell whether the step was kept."""
        perf, g = self.evaluate(objective, w)
        if not perf <= self.params.max_perf_inc * self.perf:
            self.lr *= self.params.lr_dec
            return False
        if perf < self.perf:
            self.lr *= self.params.lr_inc
        self.move(w, perf, g)
        return True


class AdaptiveMomentum(AdaptiveRate):
    """traingdx: traingda's test on traingdm's step. A discarded step takes the momentum with it."""

    def start(self) -> None:
        super().start()
        self.dw = -self.lr * self.g

    def step(self, objective: Objective) -> None:
        mc = self.params.mc
        self.dw = combine(mc, self.dw, -self.lr * (1 - mc), self.g)
        if not self.attempt(objective, combine(1.0, self.w, 1.0, self.dw)):
            self.dw = -self.lr * self.g


class Resilient(Method):
    """trainrp: Riedmiller and Braun's Rprop, without backtracking. Only the gradient's signs count."""

    def start(self) -> None:
        self.sizes = np.full(self.w.size, self.params.delta0)
        self.g0 = self.g  # so the first step has already grown once, as in the toolbox

    def step(self, objective: Objective) -> None:
        p = self.params
        w = resilient_step(self.w, self.g, self.g0, self.sizes, p.delt_inc, p.delt_dec, p.deltamax)
        self.g0 = self.g
        perf, g = self.evaluate(objective, w)
        self.move(w, perf, g)
