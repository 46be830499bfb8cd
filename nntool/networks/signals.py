"""Users' inputs, targets and delay states, checked against a network and stacked for the engine."""

from typing import Any, NamedTuple

import numpy as np

from nntool.data.arrays import check_finite
from nntool.data.labels import by_index
from nntool.data.sequences import as_signals, stack_signals
from nntool.engine.plan import Batch
from nntool.functions.blockwise import Ungathered
from nntool.networks.compiled import Compiled, split_rows
from nntool.networks.gaps import check_layer_states
from nntool.networks.provisional import ProvisionalStates
from nntool.objective import Array
from nntool.params import warn

_ORDER = "Mind the order: preparets gives xs, xi, ai, ts, but train takes xs, ts, xi, ai."
_HAND_OVER = f"An open loop's states are converted by net, xi, ai = closeloop(net, xf, af). {_ORDER}"


class Signals(NamedTuple):
    """One rows x steps x samples array for each input, or for each output."""

    arrays: list[Array]
    was_cell: bool
    steps: int

    @property
    def samples(self) -> int:
        return self.arrays[0].shape[2] if self.arrays else 0

    @property
    def rows(self) -> int:
        return sum(map(len, self.arrays))

    def __str__(self) -> str:
        shape = f"{self.rows} x {self.samples}"
        return f"{self.steps} steps of {shape}" if self.was_cell else shape


def read_signals(data: Any, sizes: list[int], what: str) -> Signals:
    """Return "inputs" or "targets" as one array per port. A size of 0 accepts any number of rows."""
    arrays, was_cell = ([data.matrix[:, None]], False) if type(data) is Ungathered else as_signals(data, what)
    if not sizes and not any(array.size for array in arrays):
        return Signals([], True, data.steps if was_cell else 0)
    if not arrays:
        raise ValueError(f"Expected {what} for this network, got none.")
    signals = Signals(arrays, was_cell, arrays[0].shape[1])
    if not all(array.size for array in arrays):
        raise ValueError(f"Expected at least one row, step and sample of {what}, got empty data ({signals}).")
    if len(arrays) == 1 < len(sizes) and all(sizes) and sum(sizes) == signals.rows:
        return signals._replace(arrays=split_rows(arrays[0], sizes))
    if len(arrays) != len(sizes):
        if not sizes:
            remedy = "With no input, cell(0, n) runs n steps."
        elif what == "targets" and len(arrays) > len(sizes):
            remedy = _ORDER
        else:
            remedy = "Give one signal for each, as preparets or cell([x1], [x2]) does."
        raise ValueError(f"Expected {what} with {len(sizes)} signal(s), got {len(arrays)}. {remedy}")
    for index, (array, size) in enumerate(zip(arrays, sizes, strict=True)):
        if size and len(array) != size:
            which = f" in signal {index}" if len(sizes) > 1 else ""
            raise ValueError(
                f"Expected {what} of {size} rows{which}, got {signals._replace(arrays=[array])}. "
                + (
                    "Samples go in columns: pass the transpose."
                    if array.shape[2] == size
                    else "To fit the network to data of another size, call configure."
                )
            )
    return signals


def read_pair(x: Any, t: Any, input_sizes: list[int], output_sizes: list[int]) -> tuple[Signals, Signals]:
    """Return inputs and targets, which must cover the same steps and samples."""
    t = by_index(t, x, "targets")
    inputs, targets = read_signals(x, input_sizes, "inputs"), read_signals(t, output_sizes, "targets")
    if not inputs.arrays and x is None:
        inputs = inputs._replace(steps=targets.steps)
    if inputs.steps == targets.steps and (not inputs.arrays or inputs.samples == targets.samples):
        return inputs, targets
    if inputs.was_cell != targets.was_cell:
        remedy = "pass both as matrices, or both as sequences (con2seq)"
    elif inputs.steps != targets.steps:
        remedy = "they need the same time steps, as preparets gives them"
    elif inputs.rows == targets.rows > 1:
        remedy = "samples go in columns, pass x.T and t.T"
    elif inputs.rows == targets.samples:
        remedy = "samples go in columns, pass x.T"
    elif inputs.samples == targets.rows:
        remedy = "samples go in columns, pass t.T"
    else:
        remedy = "they need the same number of samples, in columns"
    raise ValueError(f"{inputs} inputs and {targets} targets: {remedy}.")


def read_states(
    states: Any, sizes: list[int], depth: int, samples: int, name: str, remedy: str = _ORDER
) -> Array | None:
    """Return the delay states "xi" or "ai" stacked, or None for zeros. With `samples` 0, any number fits."""
    arrays, was_cell = as_signals(states, name)
    filled = [array for array in arrays if array.size]
    if not filled:
        return None
    if not was_cell and len(arrays[0]) == sum(sizes):
        arrays = split_rows(arrays[0], sizes)
    _, steps, given = filled[0].shape
    if len(arrays) != len(sizes) or steps != depth:
        raise ValueError(
            f"Expected {name} as a {len(sizes)} x {depth} cell ({'inputs' if name == 'xi' else 'layers'} x "
            f"delays), got {len(arrays)} x {steps}. {remedy}"
        )
    samples = samples or given
    for index, size in enumerate(sizes):
        array = arrays[index]
        if not array.size:
            arrays[index] = np.zeros((size, depth, samples))
        elif array.shape != (size, depth, samples):
            raise ValueError(
                f"Expected entries of {size} x {samples} (rows x samples) in row {index} of {name}, "
                f"got {len(array)} x {array.shape[2]}."
            )
    return stack_signals(arrays)


def read_layer_states(compiled: Compiled, ai: Any, samples: int) -> Array | None:
    """Return "ai" as `read_states` does, in the units of this network's layers."""
    states = ai.settled(compiled.outputs) if isinstance(ai, ProvisionalStates) else ai
    return read_states(states, compiled.layer_sizes, compiled.layer_depth, samples, "ai")


def read_batch(
    compiled: Compiled, inputs: Signals, xi: Any, ai: Any, samples: int = 0, targets: Array | None = None
) -> Batch:
    """Stack raw inputs and states. With no input, `samples` or the states say how many sequences run."""
    batch = _stack_batch(compiled, inputs, xi, ai, samples)
    check_layer_states(compiled.model.plan, batch, targets)
    return batch


def _stack_batch(compiled: Compiled, inputs: Signals, xi: Any, ai: Any, samples: int) -> Batch:
    samples = inputs.samples or samples
    remedy = _HAND_OVER if compiled.closed else _ORDER
    input_states = read_states(xi, compiled.input_sizes, compiled.input_depth, samples, "xi", remedy)
    layer_states = read_layer_states(compiled, ai, samples)
    if not inputs.arrays:
        if not inputs.steps:
            raise ValueError("This network has no input: pass cell(0, n) to run it for n steps.")
        samples = samples or (1 if layer_states is None else layer_states.shape[2])
        return Batch(np.empty((0, inputs.steps, samples)), None, layer_states)
    stepping = samples == 1 and (xi is not None or ai is not None)
    if compiled.dynamic and not (inputs.was_cell or stepping):
        warn(
            f"This network has delays, and a plain matrix is one time step of {samples} separate samples. "
            "For a time series, convert it with con2seq."
        )
    return Batch(stack_signals(inputs.arrays), input_states, layer_states)


def check_all_finite(signals: Signals, what: str) -> None:
    for array in signals.arrays:
        check_finite(array if array.shape[1] > 1 else array[:, 0], what)
