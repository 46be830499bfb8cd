"""What a training method may ask of the function that it minimises."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nntool.kernels.directions import combine, dot

Array = NDArray[np.float64]


class Point(NamedTuple):
    """Weights, with the objective's value and gradient there."""

    w: Array
    value: float
    gradient: Array


class Objective(ABC):
    """A function of one flat weight vector.

    Weights and directions are contiguous float64 vectors of ``size`` values. No call changes its
    arguments, and results are new arrays. An overflow gives a value that is not finite, never an error.

    Attributes
    ----------
    size : int
        The number of weights.
    terms : int
        The number of training errors that make up the value.
    skipped : int
        The number of samples that were left out because of NaN inputs.
    """

    size: int
    terms: int
    skipped = 0

    @abstractmethod
    def gradient(self, w: Array) -> tuple[float, Array]:
        """Return the value and its gradient."""

    def value(self, w: Array) -> float:
        """Return the value alone."""
        return self.gradient(w)[0]

    def line(self, w: Array, direction: Array) -> "Line":
        """Restrict the objective to ``w + step * direction``. A new line ends the use of earlier ones."""
        return Line(self, w, direction)

    def curvature(self, w: Array) -> Array:
        """Return half the Gauss-Newton Hessian: J'J / N for a mean of N squared errors."""
        raise TypeError(f"{type(self).__name__} is not a sum of squares, so it has no Gauss-Newton terms.")

    def held_out(self, w: Array) -> tuple[float, float]:
        """Return the validation and test values, NaN for a set that is absent."""
        return np.nan, np.nan


class Line:
    """An objective along one direction. The gradient behind a slope is kept for the step accepted."""

    def __init__(self, objective: Objective, w: Array, direction: Array) -> None:
        self.objective, self.w, self.direction = objective, w, direction
        self._points: dict[float, Point] = {}

    def value(self, step: float) -> float:
        """Return the value alone, for searches that use no slopes."""
        return self.objective.value(combine(1.0, self.w, step, self.direction))

    def probe(self, step: float) -> tuple[float, float]:
        """Return the value and the slope."""
        point = self.point(step)
        return point.value, dot(point.gradient, self.direction)

    def point(self, step: float) -> Point:
        """Return the weights, value and full gradient at a step."""
        if step not in self._points:
            w = combine(1.0, self.w, step, self.direction)
            self._points[step] = Point(w, *self.objective.gradient(w))
        return self._points[step]
