"""Line searches. Each takes a `Ray` and the parameters, and returns a distance, or 0 if nothing is lower."""

import math
from collections.abc import Callable
from types import SimpleNamespace

from nntool.optim.interpolation import (
    Trial,
    backtracking_minimum,
    clip,
    cubic_minimum,
    parabola_minimum,
    quadratic_minimum,
)
from nntool.optim.ray import Ray

_MOST_TRIALS = 60
_MOST_GROWTH = 10.0  # of the distance, from one trial to the next
_MARGIN = 0.1  # the share of a bracket that srchwolfe keeps from its ends
_LEAST_ADVANCE = 0.2  # the share of a bracket by which srchbac moves on
_GOLDEN = (3 - math.sqrt(5)) / 2

Sample = tuple[float, float]  # distance, value


def srchwolfe(ray: Ray, params: SimpleNamespace) -> float:
    """Find a step that meets the strong Wolfe conditions with `sigma1` and `sigma2`.

    These are Nocedal and Wright's algorithms 3.5 and 3.6: go further until a minimum is bracketed, then close
    in. Short of both conditions, the result is the lowest point that met the first.
    """
    best: Trial = (0.0, ray.value0, ray.slope0)
    distance, far = ray.guess, None
    for _ in range(_MOST_TRIALS):
        value, slope = ray.probe(distance)
        if abs(slope) <= params.sigma2 * -ray.slope0 and ray.decreases(distance, value, params.sigma1):
            return distance
        before = best
        best, far = _narrow(ray, best, far, (distance, value, slope), params.sigma1)
        if far is None:
            estimate = cubic_minimum(before, best)
            growth = max(estimate / distance, 1 + _MARGIN) if estimate > distance else math.inf
            distance *= min(growth, _MOST_GROWTH)
        else:
            width = far[0] - best[0]
            share = clip((cubic_minimum(best, far) - best[0]) / width, _MARGIN, 1 - _MARGIN, _MARGIN)
            distance = best[0] + share * width
            if distance == best[0] or not ray.resolves(abs(width)):
                break
    return best[0]


def srchcha(ray: Ray, params: SimpleNamespace) -> float:
    """Charalambous's search (1992): extend, then fit cubics, until the `alpha` and `beta` tests hold."""
    low: Trial = (0.0, ray.value0, ray.slope0)
    high: Trial = (math.inf, math.inf, math.nan)
    distance = min(ray.guess, params.bmax)
    for _ in range(_MOST_TRIALS):
        value, slope = ray.probe(distance)
        if abs(slope) <= params.beta * -ray.slope0 and ray.decreases(distance, value, params.alpha):
            return distance
        further = min(low[0] + 3 * distance, params.bmax)
        if value < low[1] and slope < 0:
            low = distance, value, slope
        else:
            high = distance, value, slope
        if high[0] == math.inf:
            distance = further
        else:
            margin = params.gama * (high[0] - low[0])
            distance = clip(cubic_minimum(low, high), low[0] + margin, high[0] - margin, low[0] + margin)
        if not ray.resolves(distance - low[0]):
            break
    return low[0]


def srchhyb(ray: Ray, params: SimpleNamespace) -> float:
    """Scales's hybrid: a cubic's minimum if it lies in the bracket, else bisection, down to the tolerance."""
    tolerance = 1 / params.scale_tol
    best: Trial = (0.0, ray.value0, ray.slope0)
    far = None
    distance = min(ray.guess, params.bmax)
    for _ in range(_MOST_TRIALS):
        best, far = _narrow(ray, best, far, (distance, *ray.probe(distance)), params.alpha)
        if far is None:
            following = min(2 * distance, params.bmax)
        else:
            low, high = sorted((best[0], far[0]))
            following = cubic_minimum(best, far)
            if not low <= following <= high or following == far[0]:
                following = (low + high) / 2
        flat = abs(best[2]) <= params.beta * -ray.slope0
        if following == distance or (flat and abs(following - best[0]) <= tolerance * best[0]):
            break
        if not ray.resolves(abs(following - best[0])):
            break
        distance = following
    return best[0]


def srchbac(ray: Ray, params: SimpleNamespace) -> float:
    """Dennis and Schnabel's backtracking, with their refinement of a step that ends where it is still steep.

    The result is the lowest point tried.
    """
    steep, distance = params.beta * ray.slope0, ray.guess
    value, slope = ray.probe(distance)  # the first trial is often kept, and then its gradient is needed
    best: Sample = distance, value
    high: Sample = math.inf, math.inf  # the nearest trial that failed the alpha test

    while not ray.decreases(distance, value, params.alpha):
        if high[1] == math.inf:
            estimate = quadratic_minimum(ray.value0, ray.slope0, distance, value)
        else:
            estimate = backtracking_minimum(ray.value0, ray.slope0, distance, value, high[0], high[1])
        high, shortest = (distance, value), params.low_lim * distance
        distance = clip(estimate, shortest, params.up_lim * distance, shortest)
        if distance < params.min_step or not ray.resolves(distance):
            return 0.0
        value = ray.value(distance)
        best = (distance, value) if value < best[1] else best
    low: Trial = distance, value, slope if high[0] == math.inf else ray.slope(distance)

    for _ in range(_MOST_TRIALS):
        width = high[0] - low[0]
        if not low[2] < steep or width < params.min_step:
            break
        if width < math.inf:
            step = quadratic_minimum(low[1], low[2], width, high[1])
            distance = low[0] + clip(step, _LEAST_ADVANCE * width, width, _LEAST_ADVANCE * width)
        else:
            distance = min(2 * low[0], params.max_step)
        if not low[0] < distance < high[0]:
            break
        value = ray.value(distance)
        best = (distance, value) if value < best[1] else best
        if ray.decreases(distance, value, params.alpha):
            low = distance, value, ray.slope(distance)
        else:
            high = distance, value
    return best[0]


def srchgol(ray: Ray, params: SimpleNamespace) -> float:
    """Golden section search, which uses no slopes."""
    return _section(ray, params, parabolic=False)


def srchbre(ray: Ray, params: SimpleNamespace) -> float:
    """Brent's search, which uses no slopes: parabolas while they make progress, else golden sections."""
    return _section(ray, params, parabolic=True)


def _narrow(
    ray: Ray, best: Trial, far: Trial | None, trial: Trial, decrease: float
) -> tuple[Trial, Trial | None]:
    """Take in a trial. Return the lowest point so far, and one beyond the minimum if that is bracketed."""
    distance, value, slope = trial
    if value >= best[1] or not ray.decreases(distance, value, decrease):
        return best, trial
    return trial, best if slope * (distance - best[0]) >= 0 else far


def _section(ray: Ray, params: SimpleNamespace, parabolic: bool) -> float:
    """Shrink a bracket until it is narrower than the step over `scale_tol`."""
    (a, fa), (b, fb), (c, fc) = _bracket(ray, params.bmax)
    older = old = math.inf  # the bracket's last two widths
    for _ in range(_MOST_TRIALS):
        tolerance = b / params.scale_tol
        if not a < b < c or c - a <= tolerance:
            break
        wider = c - b if c - b > b - a else a - b
        x = parabola_minimum(a, fa, b, fb, c, fc) if parabolic and c - a < older / 2 else math.nan
        if not a < x < c:
            x = b + _GOLDEN * wider
        elif abs(x - b) < tolerance / 3:
            x = b + math.copysign(tolerance / 3, wider)
        older, old = old, c - a
        fx = ray.value(x)
        if x < b:
            (b, fb), (x, fx) = (x, fx), (b, fb)
        if fx < fb:
            (a, fa), (b, fb) = (b, fb), (x, fx)
        else:
            c, fc = x, fx
    return b


def _bracket(ray: Ray, most: float) -> tuple[Sample, Sample, Sample]:
    """Return three points with the lowest in the middle. That is also an end if no minimum is in reach."""
    start = low = 0.0, ray.value0
    distance = min(ray.guess, most)
    middle = high = distance, ray.value(distance)
    while middle[1] >= ray.value0:
        distance *= _GOLDEN
        if not ray.resolves(distance):
            return start, start, start
        middle, high = (distance, ray.value(distance)), middle
    while high is middle and distance < most:
        distance = min(2 * distance, most)
        high = distance, ray.value(distance)
        if high[1] < middle[1]:
            low, middle = middle, high
    return low, middle, high


SEARCHES: dict[str, Callable[[Ray, SimpleNamespace], float]] = {
    search.__name__: search for search in (srchcha, srchwolfe, srchbac, srchbre, srchgol, srchhyb)
}
