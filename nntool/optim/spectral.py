"""The descent spectral conjugate gradient family: ``d = -g / delta + beta d``.

Equation numbers are those of Livieris, Sotiropoulos and Pintelas, "On Descent Spectral CG algorithms for
Training Recurrent Neural Networks". With s the last step and y the change of gradient, ``delta = y's / s's``
and ``u = y - delta s``. Their equation 9 prints ``y - s`` where we use u.
``correction="printed"`` follows the paper.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from nntool.kernels.directions import combine
from nntool.objective import Array
from nntool.optim.conjugate import LEAST_COSINE
from nntool.optim.method import Method, ratio
from nntool.optim.searching import Products, SearchingMethod


class Terms(NamedTuple):
    """What the formulas for beta are written in."""

    p: Products
    delta: float
    gs: float  # g's
    uu: float  # u'u
    correction: float  # the squared norm in equation 9
    C: float
    xi: float


def beta_sp(t: Terms) -> float:
    """Birgin and Martinez, equation 7."""
    return ratio(t.p.gy - t.delta * t.gs, t.delta * t.p.yd)


def beta_dsp(t: Terms) -> float:
    """Yu, Guan and Chen, equation 9."""
    return beta_sp(t) - ratio(t.C * t.correction * t.p.gd, t.delta * t.p.yd * t.p.yd)


def beta_dsp1(t: Terms) -> float:
    """Equation 10."""
    return max(beta_dsp(t), -ratio(t.C * t.uu * abs(t.gs), t.delta * t.p.yd * t.p.yd))


def beta_dsp2(t: Terms) -> float:
    """Equation 11."""
    return max(beta_dsp(t), -ratio(1, t.delta * math.sqrt(t.p.dd) * min(t.xi, math.sqrt(t.p.g0g0))))


class Variant(NamedTuple):
    """One member of the family."""

    beta: Callable[[Terms], float]
    spectral: bool  # otherwise delta is 1
    descent: bool  # whether beta guarantees sufficient descent


VARIANTS = {
    "perry": Variant(beta_sp, spectral=False, descent=False),
    "sp": Variant(beta_sp, spectral=True, descent=False),
    "dp": Variant(beta_dsp, spectral=False, descent=True),
    "dsp": Variant(beta_dsp, spectral=True, descent=True),
    "dsp1": Variant(beta_dsp1, spectral=True, descent=True),
    "dsp2": Variant(beta_dsp2, spectral=True, descent=True),
}


class DescentSpectral(SearchingMethod):
    """traindsp. `spectral` is the delta of the formulas; the attribute `delta` is the search's."""

    states = ("gradient", "val_fail", "dperf", "a")
    extras = (*Method.extras, "restarts")

    def start(self) -> None:
        super().start()
        self.spectral = 1.0

    def direction(self, p: Products) -> Array | None:
        params = self.params
        variant = VARIANTS[params.variant]
        ys, gs, ss = self.multiple * p.yd, self.multiple * p.gd, self.a * self.a
        self.spectral = delta = ratio(ys, ss) if variant.spectral else 1.0
        if not (ys > 0 and delta > 0):  # only a step that fails the Wolfe conditions does this
            return None
        uu = max(p.yy - 2 * delta * ys + delta * delta * ss, 0.0)
        correction = max(p.yy - 2 * ys + ss, 0.0) if params.correction == "printed" else uu
        beta = variant.beta(Terms(p, delta, gs, uu, correction, params.C, params.xi))
        return combine(-1 / delta, self.g, beta, self.d)

    def descends(self, slope: float, length: float) -> bool:
        if not VARIANTS[self.params.variant].descent:
            return slope <= -LEAST_COSINE * self.gradient
        # This bound is a theorem, so only rounding can break it.
        return slope * length <= -(1 - 0.25 / self.params.C) * self.gradient * self.gradient / self.spectral

    def guess(self, slope: float, length: float) -> float:
        return self.a or length / float(abs(self.g).max())
