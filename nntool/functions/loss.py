"""The arithmetic form of a performance function, shared by `perform` and the engine."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from nntool.objective import Array

# Cross-entropy keeps outputs this far from 0 and 1, so that its logarithm stays finite.
PROBABILITY_MARGIN = float(np.finfo(float).eps)


class Term(IntEnum):
    """What one target t and output y add to the performance."""

    SQUARED = 0  # (t - y)^2
    ABSOLUTE = 1  # |t - y|
    CROSS_ENTROPY = 2  # -t ln y
    BINARY_CROSS_ENTROPY = 3  # -t ln y - (1 - t) ln(1 - y)


class Loss(NamedTuple):
    """``(1 - regularization) * errors + regularization * penalty``, each a mean or a sum."""

    term: Term = Term.SQUARED
    mean: bool = True
    regularization: float = 0.0

    def penalty(self, w: Array) -> tuple[float, Array]:
        """Return the weights' share of the performance, and its gradient."""
        share = self.penalty_share(w.size)
        if self.term == Term.ABSOLUTE:
            return share * float(np.abs(w).sum()), share * np.sign(w)
        return share * float(np.square(w).sum()), 2 * share * w

    def penalty_share(self, weights: int) -> float:
        """Return the factor on each weight's term."""
        return self.regularization / max(weights, 1) if self.mean else self.regularization
