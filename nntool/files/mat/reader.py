"""A MATLAB workspace as Python values."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from nntool.data.sequences import Cell
from nntool.files.atomic import PathLike
from nntool.files.container import explained
from nntool.files.mat.networks import NetworkReader
from nntool.files.mat.processing import process_of, read_settings
from nntool.files.mat.raw import Fields, check_decoded, class_of, dense, fields, is_bare_struct, is_empty
from nntool.files.mat.records import is_record, read_params, read_record
from nntool.files.mat.variables import read_variables
from nntool.files.rebuilding import rebuild
from nntool.networks.model import Network
from nntool.params import Struct


class Unreadable(ValueError):
    """Stands in for a value that `load` could not read. Any use of it raises an error that says why."""

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(str(self))

    def __call__(self, *args: Any, **keywords: Any) -> NoReturn:
        raise ValueError(str(self))

    __array__ = __getitem__ = __call__


def read_mat(path: PathLike) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Return a file's variables, and for each a sentence on every part that could not be read."""
    with open(path, "rb") as file, explained(path):
        saved = read_variables(file)
        if not saved:
            raise ValueError("it holds no variables.")
    readers = {name: _Reader() for name in saved}
    variables = {name: reader.convert(saved[name], name) for name, reader in readers.items()}
    return variables, {name: reader.faults for name, reader in readers.items()}


class _Reader:
    def __init__(self) -> None:
        self.faults: list[str] = []

    def convert(self, raw: Any, where: str) -> Any:
        try:
            return self._convert(raw, where)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            reason = (
                error if isinstance(error, ValueError | TypeError) else f"its layout is unknown ({error!r})."
            )
            self.faults.append(f"{where} could not be read: {reason}")
            return Unreadable(self.faults[-1])

    def _convert(self, raw: Any, where: str) -> Any:
        kind, classname = type(raw).__name__, class_of(raw)
        if isinstance(raw, str):  # the report of a fault; MATLAB's text comes as arrays
            raise ValueError(raw)
        if isinstance(raw, Mapping):
            return {key: self.convert(value, f"{where}[{key!r}]") for key, value in raw.items()}
        if classname == "network" and getattr(raw, "size", 1) == 1:
            return self._network(raw, where)
        if classname == "nnetParam":
            return Struct(**read_params(raw, where, self.convert))
        if classname == "nnetSetting":
            return self._struct(fields(raw), where)
        if classname == "Autoencoder":
            raise ValueError(
                "it is an Autoencoder, which nntool does not have. In MATLAB, save network(autoenc) instead."
            )
        check_decoded(raw)
        if classname or kind == "MatlabFunction":
            raise ValueError(f"it is of MATLAB's class {classname or 'function_handle'}.")
        if kind == "EmptyMatStruct" or is_bare_struct(raw):
            return Struct()
        if kind == "MatlabCanonicalEmpty" or hasattr(raw, "toarray"):
            return dense(raw)
        if not isinstance(raw, np.ndarray):  # mat-io makes tables and categories pandas objects
            return raw
        if raw.dtype.names:
            structs = [
                self._struct({name: item[name] for name in raw.dtype.names}, _entry_name(where, raw, index))
                for index, item in np.ndenumerate(raw)
            ]
            return structs[0] if len(structs) == 1 else _nested(structs, raw.shape)
        if raw.dtype == object:
            return self._cell(raw, where)
        if raw.dtype.kind in "UT":
            return _nested(raw.ravel().tolist(), raw.shape) if raw.size > 1 else "".join(raw.flat)
        return raw.item() if raw.size == 1 and raw.dtype.kind in "biufc" else raw

    def _network(self, raw: Any, where: str) -> Network:
        reader = NetworkReader(raw, where, self.convert)
        net = rebuild(reader.describe(), where)
        self.faults += [f"{note} It is left unset; the network still simulates." for note in reader.lacking]
        return net

    def _struct(self, saved: Fields, where: str) -> Struct:
        if is_record(saved):
            return read_record(saved, where, self.convert)
        if process := process_of(saved):
            return read_settings(process, saved)
        return Struct(**{name: self.convert(raw, f"{where}.{name}") for name, raw in saved.items()})

    def _cell(self, raw: Any, where: str) -> Any:
        if (sequence := _sequence(raw)) is not None:
            return sequence
        items = [self.convert(item, _entry_name(where, raw, index)) for index, item in np.ndenumerate(raw)]
        return _nested(items, raw.shape)


def _sequence(raw: Any) -> Cell | None:
    """Return a cell array as a sequence, if its entries are real matrices that are laid out as one."""
    if raw.ndim != 2:
        return None
    signals, steps = [], raw.shape[1]
    for row in raw:
        if all(is_empty(entry) and dense(entry).dtype.kind == "f" for entry in row):
            rows, samples = getattr(row[0], "shape", (0, 0))[:2] if steps else (0, 0)
            signals.append(np.empty((rows, steps, samples)))
        elif all(_is_matrix(entry) and entry.shape == row[0].shape for entry in row):
            signals.append(np.array(row.tolist(), float).transpose(1, 0, 2).copy())
        else:
            return None
    return Cell(signals, steps) if len({signal.shape[2] for signal in signals if signal.size}) < 2 else None


def _is_matrix(raw: Any) -> bool:
    return type(raw) is np.ndarray and raw.ndim == 2 and raw.dtype.kind in "bf"


def _nested(items: list[Any], shape: tuple[int, ...]) -> list[Any]:
    """Return one row or column as a flat list, and anything wider as a list of rows."""
    if max(shape) >= len(items):
        return items
    width = len(items) // shape[0]
    return [_nested(items[k : k + width], shape[1:]) for k in range(0, len(items), width)]


def _entry_name(where: str, raw: Any, index: tuple[int, ...]) -> str:
    if raw.size == 1 and raw.dtype.names:
        return where
    return where + "".join(f"[{k}]" for k in ([max(index)] if max(raw.shape) == raw.size else index))
