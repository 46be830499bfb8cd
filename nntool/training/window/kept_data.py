"""Keeping a run's data for the plot buttons: never a copy, and large data only while the user has it too."""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from nntool.engine.plan import Batch
from nntool.networks.bridge import Problem
from nntool.objective import Array
from nntool.plots.window.buttons import RunData

MOST_KEPT_BYTES = 2**25  # of one array


def keep_data(problem: Problem) -> Callable[[], RunData | None]:
    """Return a function that gives the data back, or None once part of it has been freed."""
    keepers = [array if array is None else _keep(array) for array in (*problem.raw, problem.targets)]

    def recall() -> RunData | None:
        arrays: list[Any] = [keeper and keeper() for keeper in keepers]
        if any(keeper and array is None for keeper, array in zip(keepers, arrays, strict=True)):
            return None
        return RunData(Batch(*arrays[:-1]), arrays[-1])

    return recall


def _keep(array: Any) -> Callable[[], Array | None]:
    if not isinstance(array, np.ndarray):  # it lies on a cluster, and must not be gathered
        return lambda: None
    # A view keeps all of its owner alive, and the owner is what the user holds.
    owner = array
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    return (lambda: array) if owner.nbytes <= MOST_KEPT_BYTES else _weak_view(array, owner)


def _weak_view(array: Array, owner: Array) -> Callable[[], Array | None]:
    if not (owner.flags.c_contiguous or owner.flags.f_contiguous):
        return lambda: None
    reference, shape, strides, dtype = weakref.ref(owner), array.shape, array.strides, array.dtype
    offset = array.ctypes.data - owner.ctypes.data

    def view() -> Array | None:
        memory = reference()
        return None if memory is None else np.ndarray(shape, dtype, memory.ravel("K"), offset, strides)

    return view
