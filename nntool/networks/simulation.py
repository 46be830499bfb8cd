"""Running a network on users' data."""

from functools import partial
from typing import Any

import numpy as np

from nntool.data.arrays import as_array, as_wholes, is_lazy
from nntool.data.labels import sample_by_name
from nntool.data.results import result_count
from nntool.data.sequences import Cell, as_columns, cell
from nntool.engine.plan import Batch
from nntool.functions.blockwise import Ungathered, lazy_matrix, map_blocks
from nntool.kernels.pool import one_thread
from nntool.networks.compiled import Compiled, compiled_form, split_rows
from nntool.networks.signals import Signals, read_batch, read_signals
from nntool.networks.spec import Spec
from nntool.networks.state import State
from nntool.objective import Array

_FLOAT = np.dtype(float)


def simulate(state: State, x: Any, xi: Any, ai: Any, nargout: int) -> Any:
    compiled = compiled_form(state.spec)
    if not compiled.input_sizes:
        return run(compiled, state.weights, *_free_run(compiled, x, xi, ai), result_count(nargout, 3))
    if not isinstance(x, Cell) and x is not None:
        if type(x) is not np.ndarray or x.dtype is not _FLOAT:
            if is_lazy(x):
                return _simulate_lazily(state, x, xi, ai, nargout)
            x = as_array(sample_by_name(x, compiled.input_names, "inputs"), "inputs")
        if x.ndim < 2:
            x = x.reshape((-1, 1) if x.size == sum(compiled.input_sizes) else (1, x.size))
        direct = len(x) == compiled.direct_rows and x.ndim == 2 and x.size
        if direct and xi is None and ai is None and nargout == 1:
            return compiled.simulator.static(state.weights, x)
    count = result_count(nargout, 3)
    inputs = read_signals(x, compiled.input_sizes, "inputs")
    return run(compiled, state.weights, read_batch(compiled, inputs, xi, ai), inputs.was_cell, count)


def run(compiled: Compiled, weights: Array, raw: Batch, as_cell: bool, count: int) -> Any:
    """Return the outputs, or the first `count` of the outputs and the final input and layer states."""
    weights, batch = compiled.engine_weights(weights), compiled.engine_batch(raw)
    _, steps, samples = raw.inputs.shape
    if compiled.dynamic:
        y, layer_states = compiled.simulator.sequence(weights, batch)
    else:
        y = compiled.simulator.static(weights, as_columns(batch.inputs)).reshape(-1, steps, samples)
        layer_states = None
    outputs = Cell(split_rows(y, compiled.output_sizes)) if as_cell else y[:, 0]
    if count == 1:
        return outputs
    return (outputs, *final_states(compiled, raw, layer_states))[:count]


def _simulate_lazily(state: State, x: Any, xi: Any, ai: Any, nargout: int) -> Any:
    """Return the outputs for a Dask array as a Dask array."""
    compiled = compiled_form(state.spec)
    if compiled.dynamic or xi is not None or ai is not None or result_count(nargout, 3) > 1:
        raise ValueError(
            "A Dask array is one time step, for a network without delays and with no xi, ai or nargout. "
            "Pass a time series in memory, as con2seq makes it."
        )
    x = lazy_matrix(x, "inputs")
    read_signals(Ungathered(x), compiled.input_sizes, "inputs")
    # The copy keeps later changes to the network out of the result.
    return map_blocks(partial(_on_block, state.spec, state.weights.copy()), x, sum(compiled.output_sizes))


def _on_block(spec: Spec, weights: Array, x: Array) -> Array:
    with one_thread():  # Dask decides how the cores are shared. It may deliver the weights unaligned.
        return run(compiled_form(spec), weights.copy(), Batch(x[:, None]), False, 1)


def _free_run(compiled: Compiled, x: Any, xi: Any, ai: Any) -> tuple[Batch, bool]:
    """Read the call of a network that has no input, and tell whether it asks for a sequence."""
    if x is None or (isinstance(x, Cell) and not any(signal.size for signal in x.signals)):
        samples, inputs = 0, read_signals(x, [], "inputs")
    elif (counts := np.ravel(x if isinstance(x, Cell) else as_array(x, "(samples, steps)"))).size in (1, 2):
        given = as_wholes(counts, "(samples, steps)", 1).tolist()
        braced = isinstance(x, Cell | list | tuple) or len(given) == 2  # MATLAB's {steps} and {samples steps}
        samples, steps = [0, *given][-2:] if braced else (given[0], 1)
        inputs = Signals([], braced, steps)
    else:
        raise ValueError(
            f"This network has no input, but {counts.size} values came. Pass cell(0, n) to run it for n "
            "steps, and its starting states as ai: sim(net, cell(0, n), None, ai)."
        )
    if isinstance(ai, list) and ai and np.ndim(ai[0]) == 2:  # MATLAB's {a}
        ai = cell(ai)
    elif not isinstance(ai, Cell) and ai is not None and np.shape(ai) == (sum(compiled.layer_sizes),):
        ai = as_array(ai, "ai")[:, None]
    return read_batch(compiled, inputs, xi, ai, samples), inputs.was_cell


def final_states(compiled: Compiled, raw: Batch, layer_states: Array | None) -> tuple[Cell, Cell]:
    """Return xf and af after a run. `layer_states` may be None for a network without layer delays."""
    if layer_states is None:
        layer_states = np.empty((sum(compiled.layer_sizes), 0, raw.inputs.shape[2]))
    if unread := compiled.layer_depth - layer_states.shape[1]:  # the delays of weights with no elements
        layer_states = np.pad(layer_states, ((0, 0), (unread, 0), (0, 0)))
    depth = compiled.input_depth
    xf = Cell(split_rows(_final_inputs(raw, depth), compiled.input_sizes), depth)
    return xf, Cell(split_rows(layer_states, compiled.layer_sizes))


def _final_inputs(raw: Batch, depth: int) -> Array:
    rows, steps, samples = raw.inputs.shape
    if steps >= depth:
        return raw.inputs[:, steps - depth :].copy()
    earlier = np.zeros((rows, depth, samples)) if raw.input_states is None else raw.input_states
    return np.concatenate([earlier[:, steps:], raw.inputs], axis=1)
