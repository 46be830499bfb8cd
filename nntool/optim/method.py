"""What the training loop asks of a method, and the reasons why a run stops."""

import math
from abc import ABC, abstractmethod
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np

from nntool.kernels.directions import norm
from nntool.objective import Array, Objective

USER_STOP = "User stop."
GOAL_MET = "Performance goal met."
MAX_EPOCH = "Maximum epoch reached."
MAX_TIME = "Maximum time elapsed."
MIN_GRADIENT = "Minimum gradient reached."
MAX_MU = "Maximum MU reached."
VALIDATION_STOP = "Validation stop."
MIN_STEP = "Minimum step size reached."
DIVERGED = "Training diverged: the performance or its gradient is not finite."
RAN_AWAY = "Training diverged: the performance rose over tenfold."
UNFINISHED = "Not finished."


class Method(ABC):
    """The state of a run, and the step that takes it one epoch further.

    The state is plain attributes and the objective is passed to each step, so a copy of a method goes on
    exactly as the original would. The array `w` is replaced, never changed, so the loop can keep it.
    A checkpoint saves the attributes by name, so all of them must exist from the start.

    Attributes
    ----------
    w, perf, g, gradient
        The weights, the value there, its gradient, and that gradient's norm.
    fevals, gevals : int
        How many values, and how many gradients or slopes, the method has asked for.
    stop : str
        Why the method can go no further, if it cannot.
    states, extras : tuple of str
        The attributes to record at each epoch: the toolbox's, in its order, and our own.
        ``val_fail`` is the loop's own, and is listed for its place.
    latest_is_best : bool
        Whether, with no validation set, the last epoch is kept rather than the one with the lowest `perf`.
    fixed_rate : bool
        Whether a step is taken however much it raises the performance, so that too high a rate diverges.
    suited_units : tuple of float
        The least and greatest size of a performance for which its steps have a sound length.
    unsaved : tuple of str
        The attributes that a checkpoint leaves out, because they are made again.
    """

    states: tuple[str, ...] = ("gradient", "val_fail")
    extras: tuple[str, ...] = ("fevals", "gevals")
    latest_is_best = False
    fixed_rate = False
    suited_units = 0.0, math.inf
    unsaved: tuple[str, ...] = ("params",)

    def __init__(self, objective: Objective, w: Array, params: SimpleNamespace) -> None:
        self.params = params
        self.stop = ""
        self.fevals = self.gevals = 1
        self.move(w, *objective.gradient(w))
        self.start()

    def start(self) -> None:  # noqa: B027
        """Set up the method's own state, at the first point."""

    @abstractmethod
    def step(self, objective: Objective) -> None:
        """Do one epoch's update."""

    def move(self, w: Array, perf: float, g: Array) -> None:
        """Accept a new point."""
        self.w, self.perf, self.g, self.gradient = w, perf, g, norm(g)

    def evaluate(self, objective: Objective, w: Array) -> tuple[float, Array]:
        """Return the value and gradient at `w`, and count them."""
        self.fevals += 1
        self.gevals += 1
        return objective.gradient(w)

    def state(self) -> dict[str, Any]:
        """Return what a checkpoint saves. The arrays are the method's own."""
        return {name: value for name, value in vars(self).items() if name not in self.unsaved}

    def restore(self, saved: dict[str, Any]) -> None:
        """Go from the start to a saved state. Its form must be the same, as the kernels check nothing."""
        own = self.state()
        for name in own | saved:
            if not (name in own and name in saved and _can_replace(saved[name], own[name])):
                raise ValueError(
                    f"it is damaged: the trainer's {name} is missing, or does not fit the network."
                )
        vars(self).update(saved)


def _can_replace(saved: Any, own: Any) -> bool:
    if isinstance(own, np.ndarray):
        same_form = isinstance(saved, np.ndarray) and (saved.shape, saved.dtype) == (own.shape, own.dtype)
        return same_form and saved.flags.c_contiguous
    if own is None or isinstance(own, float):
        return saved is own or isinstance(saved, Real)
    return type(saved) is type(own)


def ratio(above: float, below: float) -> float:
    """Divide, giving NaN where Python would raise an error."""
    return above / below if below else math.nan
