"""The form that most processing functions reduce to, and that the engine and generated code apply."""

from typing import NamedTuple

import numpy as np

from nntool.data.arrays import Indices
from nntool.objective import Array


class Scaling(NamedTuple):
    """A map of rows: ``result[i] = (x[rows[i]] - offset[i]) * gain[i] + shift[i]``. All four are 1-D."""

    rows: Indices
    offset: Array
    gain: Array
    shift: Array

    @classmethod
    def identity(cls, size: int) -> "Scaling":
        return cls(np.arange(size), np.zeros(size), np.ones(size), np.zeros(size))
