"""The MATLAB Neural Network Toolbox for Python, on Numba kernels."""

import types

from nntool.data import *
from nntool.datasets import *
from nntool.export import *
from nntool.families import *
from nntool.files import *
from nntool.functions import *
from nntool.networks import *
from nntool.plots import *
from nntool.studies import *
from nntool.tables import *
from nntool.training import *

__version__ = "0.2.0.dev0"

# Every subpackage's public names, but not the subpackages: a script's own `data` must survive a star import.
__all__ = sorted(
    name for name, value in globals().items() if name[0] != "_" and not isinstance(value, types.ModuleType)
)
