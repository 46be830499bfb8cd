"""MATLAB's processing settings of every generation, brought to the current fields."""

from collections.abc import Collection

import numpy as np

from nntool.files.mat.raw import Fields, matrix, positions, scalar
from nntool.functions.transforms import minmax_settings, std_settings
from nntool.objective import Array
from nntool.params import Struct


def process_of(names: Collection[str]) -> str | None:
    """Return the processing function whose settings have these fields, if any. Not all hold their name."""
    found = (name for name, (mark, _) in _READERS.items() if mark in names)
    return next(found, None) if "xrows" in names and "yrows" in names else None


def read_settings(name: str, saved: Fields) -> Struct:
    with np.errstate(invalid="ignore"):  # an unknown range is -Inf..Inf
        settings = _READERS[name][1](saved)
    if scalar(saved.get("no_change")) and not settings.no_change:
        raise ValueError(f"the settings of {name} are marked no_change, and yet change the data.")
    return settings


def _column(saved: Fields, name: str) -> Array:
    return matrix(saved[name]).reshape(-1, 1)


def _minmax(saved: Fields) -> Struct:
    low, high = scalar(saved["ymin"]), scalar(saved["ymax"])
    return _with_saved_gain(
        minmax_settings(_column(saved, "xmin"), _column(saved, "xmax"), low, high), saved, low
    )


def _std(saved: Fields) -> Struct:
    mean, spread = scalar(saved["ymean"]), scalar(saved["ystd"])
    settings = std_settings(_column(saved, "xmean"), _column(saved, "xstd"), mean, spread)
    return _with_saved_gain(settings, saved, mean)


def _with_saved_gain(settings: Struct, saved: Fields, origin: float) -> Struct:
    """From version 8 on, MATLAB computes with the gain and offset that it saved, unless it skips the step."""
    if "gain" in saved and "xoffset" in saved:
        settings.gain, settings.xoffset = _column(saved, "gain"), _column(saved, "xoffset")
    settings.no_change = bool(scalar(saved.get("no_change"), settings.no_change and "gain" not in saved))
    if settings.no_change:
        settings.gain, settings.xoffset = np.ones((settings.xrows, 1)), np.full((settings.xrows, 1), origin)
    return settings


def _constants(saved: Fields) -> Struct:
    keep, remove = positions(saved["keep"], "keep"), positions(saved["remove"], "remove")
    constants = _column(saved, "constants" if "constants" in saved else "value")
    return Struct(
        name="removeconstantrows",
        max_range=scalar(saved.get("max_range"), 0.0),
        keep=keep,
        remove=remove,
        value=constants,
        xrows=keep.size + remove.size,
        yrows=keep.size,
        constants=constants,
        no_change=not remove.size,
    )


def _unknowns(saved: Fields) -> Struct:
    unknown, known = positions(saved["unknown"], "unknown"), positions(saved["known"], "known")
    rows = unknown.size + known.size
    return Struct(
        name="fixunknowns",
        xrows=rows,
        yrows=rows + unknown.size,
        unknown=unknown,
        known=known,
        shift=np.searchsorted(unknown, np.arange(rows)),
        xmeans=_column(saved, "xmeans"),
        no_change=not unknown.size,
    )


def _components(saved: Fields) -> Struct:
    transform = matrix(saved["transform"])
    inverse = matrix(saved["inverseTransform"]) if "inverseTransform" in saved else np.linalg.pinv(transform)
    return Struct(
        name="processpca",
        xrows=transform.shape[1],
        maxfrac=scalar(saved.get("maxfrac"), 0.0),
        yrows=len(transform),
        transform=transform,
        inverseTransform=inverse,
        no_change=False,
    )


# Each function's telltale field, and its reader.
_READERS = {
    "mapminmax": ("xmin", _minmax),
    "mapstd": ("xstd", _std),
    "removeconstantrows": ("keep", _constants),
    "fixunknowns": ("unknown", _unknowns),
    "processpca": ("transform", _components),
}
