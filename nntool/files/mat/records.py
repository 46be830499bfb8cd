"""MATLAB's training records and parameter sets."""

from typing import Any

import numpy as np

from nntool.files.mat.raw import (
    POSITION_FIELDS,
    Convert,
    Fields,
    class_of,
    entries,
    fields,
    matrix,
    positions,
    text,
)
from nntool.params import Struct
from nntool.record import Record

MASKS = ("trainMask", "valMask", "testMask")
_COUNTS = ("epoch", "val_fail", "fevals", "gevals", "restarts", "resets")


def is_record(saved: Fields) -> bool:
    epoch, perf = (np.asarray(saved.get(name)) for name in ("epoch", "perf"))
    numeric = epoch.dtype == perf.dtype == float
    return numeric and (epoch.size > 1 or "states" in saved) and np.array_equal(epoch, [np.arange(perf.size)])


def read_params(raw: Any, where: str, convert: Convert) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for name, value in fields(raw).items():
        if name == "showWindow" and class_of(value):  # the apps leave their window here
            params[name] = True
        else:
            params[name] = (positions if name in POSITION_FIELDS else convert)(value, f"{where}.{name}")
    return params


def read_record(saved: Fields, where: str, convert: Convert) -> Record:
    """Return a record with 1-D histories and indices from 0. What old records lack is worked out."""
    shape = saved["epoch"].shape
    histories = [name for name, value in saved.items() if getattr(value, "shape", None) == shape]
    states = [text(name) for name in entries(saved["states"])] if "states" in saved else histories
    record: dict[str, Any] = {}
    for name, value in saved.items():
        if name in POSITION_FIELDS:
            record[name] = positions(value, f"{where}.{name}")
        elif name in states or name in _COUNTS:
            record[name] = matrix(value).ravel().astype(int if name in _COUNTS else float)
        elif name in ("trainParam", "performParam", "divideParam"):
            record[name] = Struct(**read_params(value, f"{where}.{name}", convert))
        else:
            record[name] = None if name in MASKS else convert(value, f"{where}.{name}")
    if "trainMask" in saved:
        record["targetLayout"] = _layout(saved["trainMask"])
    validation = record.get("vperf", record["perf"][:0])
    judged = validation if np.isfinite(validation).any() else record["perf"]
    best = record.get("best_epoch", np.argmin(np.nan_to_num(judged, nan=np.inf)))
    return Record(**record | {"num_epochs": shape[1] - 1, "best_epoch": int(best), "states": states})


def _layout(mask: Any) -> Struct:
    """Return the targets' layout, from which the masks are made again when they are read."""
    if mask.dtype != object:
        return Struct(rows=[len(mask)], steps=1, samples=mask.shape[1], cell=False)
    first = [matrix(entry) for entry in mask[:, :1].flat]
    samples = max((entry.shape[1] for entry in first), default=0)
    return Struct(
        rows=[len(entry) for entry in first], steps=mask.shape[1], samples=samples, cell=mask.size > 1
    )
