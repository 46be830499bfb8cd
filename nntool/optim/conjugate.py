"""The toolbox's conjugate gradient methods: ``d = -g + beta d``, with one formula for beta each."""

from abc import abstractmethod

from nntool.kernels.directions import combine, dot
from nntool.objective import Array
from nntool.optim.method import ratio
from nntool.optim.searching import Products, SearchingMethod

# A direction is clearly downhill if the cosine of its angle with -g is at least this.
LEAST_COSINE = 1e-3


class ConjugateGradient(SearchingMethod):
    """Restarts after as many steps as there are weights, and when a direction is not clearly downhill."""

    def start(self) -> None:
        super().start()
        self.a = 1.0  # what the toolbox records at epoch 0

    @abstractmethod
    def beta(self, p: Products) -> float:
        """Return the share of the last direction in the next."""

    def direction(self, p: Products) -> Array | None:
        return combine(-1.0, self.g, self.beta(p), self.d) if self.age < self.w.size else None

    def descends(self, slope: float, length: float) -> bool:
        return slope <= -LEAST_COSINE * self.gradient

    def guess(self, slope: float, length: float) -> float:
        """Return the minimum of a parabola that falls as far as the last step did, or at first to 0."""
        if self.multiple:
            return max(ratio(2 * self.fall, -slope), self.a)
        return ratio(2 * self.perf, -slope) if self.params.searchFcn == "srchcha" else self.params.delta


class FletcherReeves(ConjugateGradient):
    """traincgf."""

    def beta(self, p: Products) -> float:
        return ratio(p.gg, p.g0g0)


class PolakRibiere(ConjugateGradient):
    """traincgp."""

    def beta(self, p: Products) -> float:
        return ratio(p.gy, p.g0g0)


class PowellBeale(ConjugateGradient):
    """traincgb, after Powell (1977).

    A restart keeps the last direction, `dt`, and the gradient's change along it, `yt`. A third term holds the
    later directions conjugate to it. Like the toolbox, this leaves out Powell's test that d'g is near -g'g.
    """

    def start(self) -> None:
        super().start()
        self.dt = self.yt = self.d
        self.dtyt = 0.0
        self.since_restart = 0

    def beta(self, p: Products) -> float:
        return ratio(p.gy, p.yd)

    def direction(self, p: Products) -> Array | None:
        two_terms = combine(-1.0, self.g, self.beta(p), self.d)
        if self.age == 1:  # the last direction was -g
            self.dtyt, self.since_restart = 0.0, 0
        self.since_restart += 1
        if abs(p.gg - p.gy) >= 0.2 * p.gg or self.since_restart >= self.w.size:
            self.dt, self.yt, self.dtyt = self.d, combine(1.0, self.g, -1.0, self.g0), p.yd
            self.since_restart = 0
            self.restarts += 1
            return two_terms
        return combine(1.0, two_terms, dot(self.g, self.yt) / self.dtyt, self.dt) if self.dtyt else two_terms
