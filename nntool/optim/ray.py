"""The one-dimensional problem that a line search solves."""

import math

from nntool.objective import Line, Point


class Ray:
    """The performance against the distance travelled from the current weights along a downhill direction.

    A search is a function ``search(ray, params)`` that returns the distance to move, or 0 if it finds no
    lower point. Where the performance overflows, its value here is infinity.

    Attributes
    ----------
    value0, slope0 : float
        The value and the slope at distance 0. The slope is negative.
    guess : float
        The method's own estimate of a good distance.
    fevals, gevals : int
        How many values and slopes have been asked for.
    """

    def __init__(self, line: Line, length: float, value0: float, slope0: float, guess: float) -> None:
        self.value0, self.slope0, self.guess = value0, slope0, guess
        self.fevals = self.gevals = 0
        self._line, self._length = line, length
        self._sloped: dict[float, bool] = {}  # the distances tried, and whether with their slopes

    def value(self, distance: float) -> float:
        """Return the value alone, which is cheaper than `probe`."""
        self.fevals += 1
        self._sloped.setdefault(distance, False)
        value = self._line.value(distance / self._length)
        return value if value < math.inf else math.inf

    def probe(self, distance: float) -> tuple[float, float]:
        """Return the value and the slope."""
        self.fevals += 1
        self.gevals += 1
        self._sloped[distance] = True
        value, slope = self._line.probe(distance / self._length)
        return (value, slope / self._length) if math.isfinite(value + slope) else (math.inf, math.nan)

    def slope(self, distance: float) -> float:
        """Return the slope where the value is known already."""
        self.fevals -= 1
        return self.probe(distance)[1]

    def accept(self, distance: float) -> Point:
        """Return the point that the search chose, counting only what it had not asked for."""
        self.fevals += distance not in self._sloped
        self.gevals += not self._sloped.get(distance)
        return self._line.point(distance / self._length)

    def decreases(self, distance: float, value: float, share: float) -> bool:
        """Tell whether a value has fallen by `share` of what the first slope promises: Armijo's condition."""
        return value < self.value0 and value <= self.value0 + share * distance * self.slope0

    def resolves(self, distance: float) -> bool:
        """Tell whether a fall over this distance could be told from rounding."""
        return self.value0 + distance * self.slope0 < self.value0
