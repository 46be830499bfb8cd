"""Python values as a MATLAB workspace, in a compressed version 7 file."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from nntool.data.sequences import Cell, as_signals
from nntool.files.atomic import replacing
from nntool.files.encoding import check_depth, is_array, refusal
from nntool.files.mat.elements import MOST_BYTES, Instance, write_variables
from nntool.files.mat.objects import CellRows, from_one, network_fields
from nntool.files.mat.processing import process_of
from nntool.files.mat.reader import read_mat
from nntool.files.mat.records import MASKS
from nntool.networks.model import Network
from nntool.params import Struct
from nntool.record import Record

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
_TYPES = "?bBhHiIlLqQfdFD"  # NumPy's codes for the types that MATLAB has
_EXACT = 2**53  # a double holds every whole number up to here


def write_mat(path: Path, variables: dict[str, Any]) -> None:
    converted = _struct(variables, "", 0)
    _check_replaceable(path)
    with replacing(path) as file:
        write_variables(file, converted)


def _check_replaceable(path: Path) -> None:
    """Refuse to overwrite what `load` could not have handed to the user."""
    if not path.is_file() or not path.stat().st_size:
        return
    try:
        faults = [fault for notes in read_mat(path)[1].values() for fault in notes]
    except (ValueError, ModuleNotFoundError) as error:
        faults = [str(error)]
    if faults:
        raise FileExistsError(
            f"Overwriting {path} would lose what nntool cannot read. Save under another name, or delete the "
            f"file first. {' '.join(faults[:5])}"
        )


def _convert(value: Any, where: str, depth: int) -> Any:
    check_depth(depth, where)
    if value is None:
        return np.empty((0, 0))
    if isinstance(value, str):
        return value
    if isinstance(value, bool | float | complex):
        return np.array([[value]])
    if isinstance(value, int):
        if abs(value) > _EXACT:
            raise ValueError(f"Cannot save {where} for MATLAB: a double would round it. Use numpy.int64.")
        return np.array([[value]], float)
    if is_array(value) and value.dtype.char in _TYPES:
        if value.nbytes >= MOST_BYTES:
            raise ValueError(f"Cannot save {where} for MATLAB: it takes 2 GiB or more. Save to .npz.")
        return np.atleast_2d(np.asarray(value, value.dtype.newbyteorder("=")))
    if is_array(value) and value.dtype.kind == "U":
        return _convert(value.tolist(), where, depth + 1)
    if isinstance(value, Network):
        return Instance("network", _struct(network_fields(value, where), f"{where}.", depth))
    if isinstance(value, Cell):
        return _sequence(value)
    if isinstance(value, Record):
        return _struct(_record_fields(value), f"{where}.", depth)
    if isinstance(value, Struct | dict):
        return _struct(_settings_fields(value) if process_of(value.keys()) else value, f"{where}.", depth)
    if isinstance(value, CellRows):
        return _cell(value, value.shape, where, depth)
    if isinstance(value, list | tuple):
        if _are_numbers(value) or (all(map(_are_numbers, value)) and len({len(row) for row in value}) == 1):
            return np.array(value, float, ndmin=2)
        return _cell([value], (1, len(value)), where, depth)
    raise refusal(value, where)


def _are_numbers(items: Any) -> bool:
    """Tell whether a list stands for a row of a matrix."""
    if not isinstance(items, list | tuple) or not items:
        return False
    return all(
        isinstance(x, float) or (isinstance(x, int | np.integer) and abs(int(x)) <= _EXACT) for x in items
    )


def _struct(fields: Any, prefix: str, depth: int) -> dict[str, Any]:
    for name in fields:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise ValueError(
                f"Cannot save {prefix}{name} for MATLAB, whose names are a letter and then up to 62 letters, "
                "digits or underscores. Rename it."
            )
    return {name: _convert(value, prefix + name, depth + 1) for name, value in fields.items()}


def _cell(rows: Any, shape: tuple[int, int], where: str, depth: int) -> Any:
    cell = np.empty(shape, object)
    for i, j in np.ndindex(shape):
        cell[i, j] = _convert(rows[i][j], f"{where}[{i + j if 1 in shape else f'{i}, {j}'}]", depth + 1)
    return cell


def _sequence(sequence: Cell) -> Any:
    cell = np.empty(sequence.shape, object)
    for i, step in np.ndindex(cell.shape):
        cell[i, step] = sequence.signals[i][:, step]
    return cell


def _settings_fields(settings: Any) -> dict[str, Any]:
    fields = from_one(settings)
    if "shift" in fields:
        fields["shift"] = np.asarray(fields["shift"], float)
    if "keep" in fields:
        fields.pop("name", None)  # MATLAB's own removeconstantrows has none
    return fields


def _record_fields(record: Record) -> dict[str, Any]:
    fields = from_one(record)
    fields.pop("targetLayout", None)
    for name, value in fields.items():
        if name in MASKS:
            fields[name] = Cell(as_signals(value, name)[0])
        elif name == "divideParam":
            fields[name] = from_one(value)
        elif isinstance(value, np.ndarray) and value.dtype.kind == "i":
            fields[name] = value.astype(float)
    return fields
