"""An input's or output's chain of processing functions: fitting it to data, and editing it afterwards.

`floor` is the default ymin of mapminmax: -1, or the low end of an output layer that cannot reach -1.
"""

from collections.abc import Iterable
from functools import cache, partial

import numpy as np

from nntool.data.arrays import is_lazy, row_ranges
from nntool.data.sequences import as_columns
from nntool.functions import blockwise
from nntool.functions.processing import PROCESSES
from nntool.networks.spec import Port, Step
from nntool.objective import Array
from nntool.params import ParamSet

_FIT_BY_RANGE = ("mapminmax", "removeconstantrows")
_ONLY_IF_NEEDED = ("removeconstantrows", "fixunknowns")
KEEP_ORDER = (*_FIT_BY_RANGE, "mapstd")  # these map a row's extremes onto the extremes of its result


def parameters(step: Step, floor: float) -> ParamSet:
    """Return a step's parameters, with the defaults filled in. The result may be shared: do not edit it."""
    defaults = _defaults(step.name, floor)
    return defaults.copy().update(dict(step.params)) if step.params else defaults


def data_range(x: Array, what: str) -> Array:
    """Return each row's least and greatest value, as rows x 2."""
    return np.concatenate(row_ranges(blockwise.extremes(x, what) if is_lazy(x) else x, what), axis=1)


def fitted(port: Port, x: Array, what: str, floor: float = -1.0) -> Port:
    """Fit every step to data. The data is transformed only as far as a step needs more than its range."""
    raw = bounds = data_range(x, what)
    if np.isnan(raw).all():
        raise ValueError(f"Expected at least one known value in the {what}, got only NaN.")
    steps: list[Step] = []
    applied = 0
    for step in all_steps(port):
        if step.name not in _FIT_BY_RANGE:
            x, applied = apply(steps[applied:], x), len(steps)
        step = _fit(step, bounds if step.name in _FIT_BY_RANGE else x, bounds, floor)
        assert step.range is not None
        steps.append(step)
        bounds = step.range
    # As in the toolbox, idle steps are not listed, so that processSettings[0] is usually mapminmax's.
    idle = {place: step for place, step in enumerate(steps) if _is_idle(step)}
    kept = tuple(step for place, step in enumerate(steps) if place not in idle)
    return resized(port, len(raw))._replace(steps=kept, range=raw, idle=tuple(idle.items()))


def apply(steps: Iterable[Step], x: Array) -> Array:
    for step in steps:
        if step.settings is not None:
            x = _applied(step, x)
    return x


def reverse(steps: tuple[Step, ...], y: Array) -> Array:
    for step in reversed(steps):
        if step.settings is not None:
            y = PROCESSES[step.name].reverse(y, step.settings)
    return y


def to_layer_units(port: Port, signal: Array) -> Array:
    """Return what an output's layer must have held for the output to be `signal`."""
    values = apply(port.steps, as_columns(signal))
    return values.reshape(len(values), *signal.shape[1:])


def to_output_units(port: Port, signal: Array) -> Array:
    """Undo `to_layer_units`."""
    return reverse(port.steps, as_columns(signal)).reshape(port.size, *signal.shape[1:])


def alike(first: Port, second: Port) -> bool:
    """Tell whether two ports process their data in the same way."""

    def active(port: Port) -> list[object]:
        return [step.settings for step in port.steps if step.settings and not step.settings.no_change]

    return first.size == second.size and active(first) == active(second)


def resized(port: Port, size: int) -> Port:
    """Set the size by hand. The range is then unknown, and the steps pass their data through."""
    steps, columns = _unfitted(all_steps(port)), port.columns if size == port.size else ()
    return port._replace(steps=steps, size=size, range=None, pending=False, idle=(), columns=columns)


def with_range(port: Port, bounds: Array, floor: float) -> Port:
    return _refitted(resized(port, len(bounds))._replace(range=bounds), 0, floor)


def with_steps(port: Port, steps: tuple[Step, ...], floor: float) -> Port:
    """Change the steps' names or parameters. The unchanged steps at the front keep their settings."""
    same = 0
    while same < min(len(steps), len(port.steps)) and steps[same][:2] == port.steps[same][:2]:
        same += 1
    if same == len(steps) == len(port.steps):
        return port
    if [step.name for step in steps] != [step.name for step in port.steps]:
        port = port._replace(idle=())
    kept = port.steps[:same]
    if port.pending:
        kept = tuple(step for step in kept if step.settings is not None)
    return _refitted(port._replace(steps=kept + steps[len(kept) :]), len(kept), floor)


def with_floor(port: Port, floor: float) -> Port:
    """Move a fitted mapminmax onto a new floor, unless its ymin was given."""
    for index, step in enumerate(port.steps):
        if step.name == "mapminmax" and step.settings is not None and "ymin" not in dict(step.params):
            return _refitted(port, index, floor)
    return port


def all_steps(port: Port) -> list[Step]:
    """Return the steps with the idle ones back in their places, since other data may need them."""
    steps = list(port.steps)
    for place, step in port.idle:
        steps.insert(place, step)
    return steps


def _is_idle(step: Step) -> bool:
    return step.name in _ONLY_IF_NEEDED and step.settings is not None and step.settings.no_change


def _refitted(port: Port, start: int, floor: float) -> Port:
    """Fit the steps from `start` on by the range alone. One that needs data leaves the port pending."""
    steps, rest = list(port.steps[:start]), list(_unfitted(port.steps[start:]))
    bounds = port._replace(steps=tuple(steps)).processed_range
    while rest and bounds is not None and rest[0].name in _FIT_BY_RANGE:
        steps.append(_fit(rest.pop(0), bounds, bounds, floor))
        bounds = steps[-1].range
    pending = bool(rest) and port.size > 0
    return port._replace(steps=_unfitted(port.steps) if bounds is None else (*steps, *rest), pending=pending)


def _fit(step: Step, x: Array, bounds: Array, floor: float) -> Step:
    if not len(bounds):  # every row was removed
        return Step(step.name, step.params, None, bounds)
    process = PROCESSES[step.name]
    settings = (blockwise.LAZY_FITS[step.name] if is_lazy(x) else process.fit)(x, parameters(step, floor))
    if step.name in KEEP_ORDER:
        bounds = process.apply(bounds, settings)
    elif not settings.no_change:
        bounds = data_range(_applied(step._replace(settings=settings), x), "processed data")
    return Step(step.name, step.params, settings, bounds)


def _applied(step: Step, x: Array) -> Array:
    assert step.settings is not None
    if is_lazy(x):
        return blockwise.map_blocks(partial(_applied, step), x, step.settings.yrows)
    return PROCESSES[step.name].apply(x, step.settings)


def _unfitted(steps: Iterable[Step]) -> tuple[Step, ...]:
    return tuple(Step(step.name, step.params) for step in steps)


@cache
def _defaults(name: str, floor: float) -> ParamSet:
    params = ParamSet(name, PROCESSES[name].params)
    return params.update({"ymin": floor}) if name == "mapminmax" else params
