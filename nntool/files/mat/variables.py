"""A MAT file's variables as raw values. SciPy reads what it can, and mat-io the rest, if it is installed."""

import importlib
import importlib.util
import io
import warnings
from collections.abc import Iterable
from types import ModuleType
from typing import Any, BinaryIO

import numpy as np

from nntool.files.mat.integrity import check_hdf5, check_version4, version_of
from nntool.files.mat.raw import NEEDS_MATIO
from nntool.files.mat.version5 import HEADER, list_variables


def read_variables(file: BinaryIO) -> dict[str, Any]:
    """Return the raw values. Plain text in a value's place says why it could not be decoded."""
    version, order = version_of(file)
    with warnings.catch_warnings(action="ignore"):  # of what `_mended` mends, or the caller reports
        if version == 5:
            return _read_version5(file, order)
        if version == 4:
            check_version4(file, order)
            return _loadmat(file)
        if not has_matio():
            raise ModuleNotFoundError(
                f"{file.name} is of version 7.3, which {NEEDS_MATIO} Or save it from MATLAB with -v7.",
                name="matio",
            )
        check_hdf5(file)
        return _read_with_matio(file.name, import_matio().whosmat(file.name))


def has_matio() -> bool:
    return importlib.util.find_spec("matio") is not None


def import_matio() -> ModuleType:
    """Import mat-io, and undo its change to how every later DataFrame holds text."""
    import pandas as pd

    option = "future.infer_string"
    with warnings.catch_warnings(action="ignore"), pd.option_context(option, pd.get_option(option)):
        return importlib.import_module("matio")


def _read_version5(file: BinaryIO, order: str) -> dict[str, Any]:
    listed, saved = list_variables(file, order), dict[str, Any]()
    file.seek(0)
    header = file.read(HEADER)
    for variable in listed:
        if variable.has_objects and has_matio():
            saved[variable.name] = ""
            continue
        file.seek(variable.start)
        try:
            saved[variable.name] = _read_alone(header + file.read(variable.size), order, variable.has_complex)
        except MemoryError:
            raise
        except Exception as error:
            saved[variable.name] = f"SciPy reports {type(error).__name__}: {error}. Perhaps it {NEEDS_MATIO}"
    if (left := [name for name, raw in saved.items() if isinstance(raw, str)]) and has_matio():
        saved |= _read_with_matio(file.name, left)
    return saved


def _read_alone(contents: bytes, order: str, has_complex: bool) -> Any:
    """Read a file of one variable. `mat_dtype` gives numbers their class, not the type they are stored in."""
    codec = "utf-16-le" if order == "<" else "utf-16-be"
    (value,) = _loadmat(io.BytesIO(contents), uint16_codec=codec, mat_dtype=True).values()
    (stored,) = _loadmat(io.BytesIO(contents), uint16_codec=codec).values() if has_complex else [None]
    return _mended(value, stored)


def _mended(value: Any, stored: Any) -> Any:
    """Put back the imaginary parts that SciPy's `mat_dtype` drops, and make unassigned cells 0 x 0 again."""
    if not isinstance(value, np.ndarray):
        return value
    if stored is not None and stored.dtype.kind == "c":
        return stored.astype(np.result_type(value, np.complex64))
    for name in value.dtype.names or ():
        for index, item in np.ndenumerate(value[name]):
            value[name][index] = _mended(item, None if stored is None else stored[name][index])
    if value.dtype == object:
        for index, item in np.ndenumerate(value):
            unassigned = type(item) is np.ndarray and item.shape == (1, 0) and item.dtype == float
            value[index] = (
                np.empty((0, 0)) if unassigned else _mended(item, None if stored is None else stored[index])
            )
    return value


def _loadmat(file: BinaryIO, **options: object) -> dict[str, Any]:
    from scipy.io import loadmat

    return {name: raw for name, raw in loadmat(file, **options).items() if not name.startswith("__")}


def _read_with_matio(path: str, names: Iterable[str]) -> dict[str, Any]:
    names = list(names)
    try:
        saved = import_matio().load_from_mat(path, variable_names=names.copy(), spmatrix=False)
        return {name: saved[name] for name in names}
    except MemoryError:
        raise
    except Exception as error:  # one variable that mat-io cannot decode fails the whole call
        if len(names) == 1:
            return {names[0]: f"mat-io reports {type(error).__name__}: {error}."}
        return {name: _read_with_matio(path, [name])[name] for name in names}
