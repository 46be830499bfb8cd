"""Levenberg-Marquardt (Hagan and Menhaj, 1994) and Bayesian regularisation (Foresee and Hagan, 1997).

With H = J'J / N the objective's curvature and g = -2 J'e / N its gradient, the step solves
``(H + mu I) dw = -g / 2``. So mu is relative to the mean, as in the toolbox since its version 8.
"""

import math

from nntool.objective import Array, Objective
from nntool.optim.cholesky import effective_rank, solve
from nntool.optim.method import MAX_MU, Method, ratio

_LEAST_MU = 1e-20
_WEAK_PENALTY = 1e-3  # alpha over beta, during any warm-up


class LevenbergMarquardt(Method):
    """trainlm: the damping mu rises until a step lowers the performance, and then falls."""

    states: tuple[str, ...] = ("mu", "gradient", "val_fail")

    def start(self) -> None:
        self.set_mu(self.params.mu)

    def step(self, objective: Objective) -> None:
        self.damped_step(objective, objective.curvature(self.w), 0.5 * self.g)

    def cost(self, w: Array, perf: float) -> float:
        """Return what a step has to lower."""
        return perf

    def damped_step(
        self, objective: Objective, matrix: Array, uphill: Array, scale: float = 1.0, shift: float = 0.0
    ) -> bool:
        """Solve ``(matrix + (shift + mu) I / scale) dw = -uphill`` for rising mu. Tell if it stepped."""
        cost = self.cost(self.w, self.perf)
        while self.mu <= self.params.mu_max and self.mu < math.inf:
            change = solve(matrix, (shift + self.mu) / scale, uphill)
            if change is not None:
                w = self.w - change
                perf = objective.value(w)
                self.fevals += 1
                if self.cost(w, perf) < cost:
                    self.move(w, perf, objective.gradient(w)[1])
                    self.gevals += 1
                    self.set_mu(max(self.mu * self.params.mu_dec, _LEAST_MU))
                    return True
            self.set_mu(self.mu * self.params.mu_inc)
        return False

    def move(self, w: Array, perf: float, g: Array) -> None:
        # NumPy's norm, so that the commonest trainer waits for no kernel of its own to compile.
        self.w, self.perf, self.g, self.gradient = w, perf, g, math.sqrt(g.dot(g))

    def set_mu(self, mu: float) -> None:
        """Change the damping, and with it whether the run may go on."""
        self.mu = mu
        self.stop = MAX_MU if mu >= self.params.mu_max else ""


class BayesianRegularization(LevenbergMarquardt):
    """trainbr: trainlm on ``beta perf + alpha w'w``, with alpha and beta estimated anew after each step.

    `gamk` is the effective number of weights, and `ssX` is w'w.
    """

    states = ("mu", "gradient", "gamk", "ssX", "val_fail")
    # The lowest error is usually an early epoch that fits the noise, before the penalty has taken hold.
    latest_is_best = True
    unsaved = (*Method.unsaved, "curvature")

    def start(self) -> None:
        super().start()
        self.alpha = self.beta = 1.0
        self.gamk = float(self.w.size)
        self.ssX = float(self.w.dot(self.w))
        self.curvature: Array | None = None  # at w: the estimate of gamk needs it, and then the next step

    def step(self, objective: Objective) -> None:
        self.alpha = _positive(ratio(self.gamk, 2 * self.ssX))
        self.beta = _positive(ratio(objective.terms - self.gamk, 2 * self.perf))
        if self.gevals <= self.params.warm_up:
            self.beta = max(self.beta, self.alpha / _WEAK_PENALTY)
        alpha, beta = self.alpha, self.beta
        if self.curvature is None:
            self.curvature = objective.curvature(self.w)
        if self.damped_step(objective, self.curvature, 0.5 * self.g + alpha / beta * self.w, beta, alpha):
            self.curvature = objective.curvature(self.w)
            self.gamk = effective_rank(self.curvature, alpha / beta)
            self.ssX = float(self.w.dot(self.w))

    def cost(self, w: Array, perf: float) -> float:
        return self.beta * perf + self.alpha * float(w.dot(w))


def _positive(estimate: float) -> float:
    return estimate if 0 < estimate < math.inf else 1.0
