"""What methods with a line search share: choose a direction, search along it, and restart if that fails."""

import math
from abc import abstractmethod
from typing import NamedTuple

from nntool.kernels.directions import inner_products, slope_and_length
from nntool.objective import Array, Objective
from nntool.optim.method import MIN_STEP, Method
from nntool.optim.ray import Ray
from nntool.optim.searches import SEARCHES
from nntool.params import number

_DISTANCE = number("a finite distance that is 0 or more", lambda x: 0 <= x < math.inf)


class Products(NamedTuple):
    """Inner products of the gradient g, the one before g0, their difference y and the last direction d."""

    gg: float
    g0g0: float
    gy: float
    yy: float
    yd: float
    gd: float
    dd: float


class SearchingMethod(Method):
    """A subclass gives the direction and the first trial step.

    Attributes
    ----------
    d, g0 : array
        The last direction, and the gradient where it began.
    multiple : float
        The last step was ``multiple * d``.
    fall : float
        How much that step lowered the performance.
    age : int
        The steps taken since the direction was last -g, that one included.
    dperf, delta, a, tol : float
        The last search's first slope, first trial distance, chosen distance, and tolerance on that distance.
    """

    states: tuple[str, ...] = ("gradient", "val_fail", "a")
    extras: tuple[str, ...] = ("dperf", "tol", "delta", *Method.extras, "restarts")

    def start(self) -> None:
        self.d, self.g0 = -self.g, self.g
        self.age = self.restarts = 0
        self.multiple = self.fall = self.a = 0.0
        self.dperf, self.delta = -self.gradient, self.params.delta
        self.tol = self.delta / self.params.scale_tol

    @abstractmethod
    def direction(self, p: Products) -> Array | None:
        """Return the next direction, or None to restart from -g."""

    @abstractmethod
    def guess(self, slope: float, length: float) -> float:
        """Return the distance to try first, given the slope along the new direction and its length."""

    def descends(self, slope: float, length: float) -> bool:
        """Tell whether the new direction is worth a search."""
        return slope < 0

    def step(self, objective: Objective) -> None:
        if self.age:
            d = self.direction(Products(*inner_products(self.g, self.g0, self.d)))
            if d is not None and self.search(objective, d):
                return
            self.age = 0
            self.restarts += 1
        if not self.search(objective, -self.g):
            self.stop = MIN_STEP

    def search(self, objective: Objective, d: Array) -> bool:
        """Move along `d` if a search finds a lower point there, and tell whether it did."""
        slope, length = slope_and_length(self.g, d)
        if not 0 < length < math.inf or (self.age and not self.descends(slope, length)):
            return False
        search = self.params.searchFcn
        guess = self.guess(slope, length)
        ray = Ray(objective.line(self.w, d), length, self.perf, slope, guess if 0 < guess < math.inf else 1.0)
        if callable(search):
            distance = _DISTANCE.check("The result of searchFcn", search(ray, self.params))
        else:
            distance = SEARCHES[search](ray, self.params)
        if distance:
            w, perf, g = ray.accept(distance)
            self.d, self.g0, self.multiple, self.fall = d, self.g, distance / length, self.perf - perf
            self.dperf, self.delta, self.a = slope, ray.guess, distance
            self.tol = distance / self.params.scale_tol
            self.age += 1
            self.move(w, perf, g)
        self.fevals += ray.fevals
        self.gevals += ray.gevals
        return distance > 0
