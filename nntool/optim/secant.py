"""Quasi-Newton methods: ``d = -H g``, where H maps the last change of gradient, y, to the last step, s."""

import math
from types import SimpleNamespace

import numpy as np

from nntool.kernels.directions import add_outer_pair, combine, dot, multiply, two_loop
from nntool.objective import Array, Objective
from nntool.optim.method import Method, ratio
from nntool.optim.searching import Products, SearchingMethod

MOST_BFGS_WEIGHTS = 16_384  # a matrix of 2 GiB


def check_bfgs_size(weights: int) -> None:
    """Refuse an inverse Hessian that is too large, before anything is allocated."""
    if weights > MOST_BFGS_WEIGHTS:
        raise MemoryError(
            f"trainbfg takes at most {MOST_BFGS_WEIGHTS:,} weights, but this network has {weights:,}, "
            f"whose matrix would need {8 * weights**2 / 2**30:,.1f} GiB. Use trainlbfgs or trainscg."
        )


class QuasiNewton(SearchingMethod):
    """Tries the whole step first."""

    states: tuple[str, ...] = ("gradient", "val_fail", "dperf", "tol", "delta", "a")
    extras = (*Method.extras, "restarts")

    def guess(self, slope: float, length: float) -> float:
        return length

    def secant_pair(self, p: Products) -> tuple[Array, Array, float] | None:
        """Return s, y and s'y, unless the last step met too little upward curvature to learn from."""
        sy = self.multiple * p.yd
        if not sy > 1e-10 * self.a * math.sqrt(p.yy):
            return None
        return combine(self.multiple, self.d, 0.0, self.d), combine(1.0, self.g, -1.0, self.g0), sy


class BFGS(QuasiNewton):
    """trainbfg. It updates the inverse Hessian itself, so an epoch costs n^2 and solves nothing."""

    states = (*QuasiNewton.states, "resets")
    suited_units = 0.02, 1e4

    def __init__(self, objective: Objective, w: Array, params: SimpleNamespace) -> None:
        check_bfgs_size(w.size)
        super().__init__(objective, w, params)
        self.inverse = np.zeros((w.size, w.size))

    @property
    def resets(self) -> int:
        """The toolbox's name for the restarts."""
        return self.restarts

    def direction(self, p: Products) -> Array | None:
        if self.age == 1:
            self.inverse.fill(0.0)
            np.fill_diagonal(self.inverse, 1.0)
        if pair := self.secant_pair(p):
            s, y, sy = pair
            hy = multiply(self.inverse, y)
            add_outer_pair(self.inverse, s, combine((1 + dot(y, hy) / sy) / (2 * sy), s, -1 / sy, hy))
        return multiply(self.inverse, -self.g)


class OneStepSecant(QuasiNewton):
    """trainoss, after Battiti (1992): BFGS that starts from the identity at every step."""

    suited_units = 0.02, math.inf

    def direction(self, p: Products) -> Array | None:
        if self.age >= self.w.size:
            return None
        sy = self.multiple * p.yd
        b = ratio(p.gd, p.yd)
        a = ratio(p.gy, sy) - (1 + ratio(p.yy, sy)) * b
        # -g + a s + b y
        return combine(1.0, combine(b - 1, self.g, -b, self.g0), a * self.multiple, self.d)


class LimitedMemoryBFGS(QuasiNewton):
    """trainlbfgs, after Liu and Nocedal (1989): BFGS from the last `memory` pairs alone."""

    def start(self) -> None:
        super().start()
        memory = self.params.memory
        self.s, self.y = np.zeros((2, memory, self.w.size))
        self.sy = np.zeros(memory)
        self.pairs, self.scale = 0, 1.0

    def guess(self, slope: float, length: float) -> float:
        return length if self.age else min(length, 1.0)  # -g has no natural length

    def direction(self, p: Products) -> Array | None:
        if self.age == 1:
            self.pairs = 0
        if pair := self.secant_pair(p):
            row = self.pairs % len(self.sy)
            self.s[row], self.y[row], self.sy[row] = pair
            self.scale = ratio(pair[2], p.yy)
            self.pairs += 1
        return two_loop(self.g, self.s, self.y, self.sy, self.pairs, self.scale)
