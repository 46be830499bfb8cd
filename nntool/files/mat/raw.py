"""Taking apart what SciPy and mat-io return, in which everything is an array of two or more axes."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from nntool.data.arrays import Indices, as_wholes
from nntool.objective import Array

Fields = dict[str, Any]
Convert = Callable[[Any, str], Any]  # takes a raw value and its name to the value that users get

POSITION_FIELDS = ("trainInd", "valInd", "testInd", "keep", "remove", "known", "unknown")
MOST_DENSE = 100_000_000  # elements of a sparse matrix, which is made full
MOST_HOLLOW = 1_000_000  # places in a cell array, struct or text that has no content to back its size
NEEDS_MATIO = (
    "needs mat-io. The extra 'files' brings that under Python 3.11 to 3.13, except on Intel Macs and on ARM "
    "outside macOS. With a C compiler, run: python -m pip install mat-io."
)


def check_hollow(shape: tuple[int, ...]) -> None:
    if prod(length or 1 for length in shape) > MOST_HOLLOW:
        raise ValueError(f"an array with no content declares the size {shape}, of over {MOST_HOLLOW:,}.")


def is_empty(raw: Any) -> bool:
    return raw is None or type(raw).__name__ == "MatlabCanonicalEmpty" or 0 in getattr(raw, "shape", ())


def _is_undecoded(raw: Any) -> bool:
    """Tell whether a value is SciPy's reference to a classdef object, whose contents it does not read."""
    return type(raw).__name__ == "MatlabOpaque" and isinstance(raw, np.ndarray)


def class_of(raw: Any) -> str | None:
    """Return an object's class, and None for any other value."""
    return np.array(raw.item(0)[-2], str).item() if _is_undecoded(raw) else getattr(raw, "classname", None)


def check_decoded(raw: Any) -> None:
    if _is_undecoded(raw):
        raise ValueError(f"an object of MATLAB's class {class_of(raw)} {NEEDS_MATIO}")


def fields(raw: Any) -> Fields:
    """Return the raw fields of one struct or object."""
    check_decoded(raw)
    if hasattr(raw, "properties"):
        held = raw.properties or {}
    elif is_empty(raw) or is_bare_struct(raw):
        held = {}
    elif raw.dtype.names and raw.size == 1:
        held = {name: raw.flat[0][name] for name in raw.dtype.names}
    else:
        kind = "struct array" if raw.dtype.names else "cell array" if raw.dtype == object else "matrix"
        raise ValueError(f"expected one struct, got a {kind} of size {raw.shape}.")
    if "any" in held:  # a classdef network is saved as one struct
        return fields(held["any"])
    wraps = {"fcn", "values"} <= held.keys()  # version 7's parameters and settings
    return fields(held["values"]) if wraps else held


def is_bare_struct(raw: Any) -> bool:
    """Tell whether a value is a struct with no fields, which comes as an array of None."""
    return getattr(raw, "dtype", None) == np.dtype(object) and raw.size > 0 and raw.flat[0] is None


def entries(raw: Any) -> list[Any]:
    """Return the entries of a cell array that is one row or one column."""
    if is_empty(raw):
        return []
    if raw.dtype != object:
        raise ValueError(f"expected a cell array, got {raw.dtype} of size {raw.shape}.")
    return list(raw.flat)


def text(raw: Any) -> str:
    check_decoded(raw)
    return "" if is_empty(raw) else str(raw.item())


def dense(raw: Any) -> Any:
    if not hasattr(raw, "toarray"):
        return np.empty((0, 0)) if not hasattr(raw, "shape") else np.asarray(raw)
    if prod(raw.shape) > MOST_DENSE:
        raise ValueError(f"a sparse matrix of {raw.shape} has over {MOST_DENSE:,} elements when made full.")
    # SciPy would write wherever a damaged index points, and its own check passes a matrix that ends at 0.
    if raw.format == "csc":  # version 4 gives coordinates, which were checked
        if (raw.indptr[1:] < raw.indptr[:-1]).any():
            raise ValueError("a sparse matrix's columns are damaged.")
        raw.check_format()
    return raw.toarray()


def matrix(raw: Any) -> Array:
    return dense(raw).astype(float, casting="same_kind")


def scalar(raw: Any, default: Any = None) -> Any:
    return default if is_empty(raw) else matrix(raw).item()


def positions(raw: Any, where: str) -> Indices:
    """Return MATLAB's indices, or those that a logical mask marks, counted from 0."""
    values = dense(raw).ravel(order="F")
    return np.flatnonzero(values) if values.dtype == bool else as_wholes(values, where, 1) - 1
