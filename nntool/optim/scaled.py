"""Moller's scaled conjugate gradient (1993): a damped estimate of curvature in place of a line search."""

import math

from nntool.kernels.directions import combine, inner_products, slope_and_length
from nntool.objective import Objective
from nntool.optim.method import MIN_STEP, Method, ratio

# The quality given to a step that overflows. It makes the next one five times shorter.
_OVERFLOWED = -3.0


class ScaledConjugateGradient(Method):
    """trainscg. A rejected step uses up its epoch.

    The paper's curvature and damping are divided by d'd here, so that steps are distances.
    """

    extras = (*Method.extras, "restarts")

    def start(self) -> None:
        self.d = -self.g
        self.damping = self.params.lambda_
        self.curvature: float | None = None  # along d, kept while steps are rejected
        self.epoch = self.restarts = 0

    def step(self, objective: Objective) -> None:
        slope, length = slope_and_length(self.g, self.d)
        if not 0 < length < math.inf:
            self.stop = MIN_STEP
            return
        line = objective.line(self.w, self.d)

        if self.curvature is None:
            sigma = self.params.sigma
            self.curvature = (line.probe(sigma / length)[1] / length - slope) / sigma
            self.fevals += 1
            self.gevals += 1
        damped = self.curvature + self.damping
        if damped <= 0:
            damped, self.damping = -self.curvature, -2 * self.curvature

        distance = ratio(-slope, damped)
        if not 0 < abs(distance) < math.inf:
            self.stop = MIN_STEP
            return
        w, perf, g = line.point(distance / length)
        self.fevals += 1
        self.gevals += 1
        quality = ratio(self.perf - perf, -slope * distance / 2)  # the actual fall over the predicted one
        if not math.isfinite(quality):
            quality = _OVERFLOWED

        if quality >= 0:
            # The toolbox counts from 0, so its first restart follows its first step.
            restart = self.epoch % g.size == 0
            gy = inner_products(g, self.g, self.d)[2]
            self.d = combine(-1.0, g, 0.0 if restart else gy / -slope / length, self.d)
            self.restarts += restart
            self.curvature = None
            self.move(w, perf, g)
        if quality >= 0.75:
            self.damping /= 4
        elif quality < 0.25:
            self.damping += damped * (1 - quality)
        self.epoch += 1
