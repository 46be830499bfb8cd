"""Packing inputs, targets and states into groups, and reading results back."""

import functools

import numpy as np

from nntool.data.arrays import Indices
from nntool.data.sequences import as_columns
from nntool.engine.job import Job, aligned
from nntool.engine.layout import GroupLayout, taps
from nntool.engine.plan import Batch, Model
from nntool.engine.program import Program, padded
from nntool.kernels.codes import LANES, TILE
from nntool.kernels.packing import pack
from nntool.kernels.pool import run_each
from nntool.objective import Array

_VALUES_PER_CALL = 2**18  # packed by one thread, between two chances for Ctrl-C


def input_table(model: Model, samples: int) -> Array:
    """Return `pack`'s table for inputs that start with their states."""
    _, sources, lags = taps(model.plan)
    rows, offset, gain, shift = model.inputs
    table = np.empty((sources.size, 5))
    table[:, 0], table[:, 1] = rows[sources], (model.plan.depth(True) - lags) * samples
    table[:, 2], table[:, 3], table[:, 4] = offset[sources], gain[sources], shift[sources]
    return table


@functools.lru_cache(64)
def _unscaled(rows: int) -> Array:
    return np.array([(row, 0, 0, 1, 0) for row in range(rows)], float)


def packable(signal: Array) -> Array:
    """Return rows x columns that lie on whole words, as a field of a record array may not."""
    columns = as_columns(signal) if signal.ndim > 2 else signal
    return columns if columns.flags.aligned else columns.copy()


def check_rows(model: Model, rows: int) -> None:
    """Refuse inputs that the scaling would read past."""
    if model.inputs.rows.size and model.inputs.rows.max() >= rows:
        raise ValueError(f"The network reads input row {model.inputs.rows.max()}, but only {rows} rows came.")


def history_and_inputs(batch: Batch, depth: int) -> Array:
    """Return the columns of the input states followed by those of the inputs."""
    if not depth:
        return packable(batch.inputs)
    rows, steps, samples = batch.inputs.shape
    joined = np.empty((rows, depth + steps, samples))
    joined[:, :depth] = 0 if batch.input_states is None else batch.input_states
    joined[:, depth:] = batch.inputs
    return as_columns(joined)


def sequence_columns(layout: GroupLayout, samples: int) -> Indices:
    """Return the column behind each place in the groups, or -1 for padding."""
    step, lane = np.divmod(np.arange(layout.columns), layout.width)
    sample = np.arange(0, samples, layout.width)[:, None] + lane
    return np.where((step < layout.steps) & (sample < samples), step * samples + sample, -1).ravel()


class Groups:
    """Room for `count` columns in a layout."""

    def __init__(self, layout: GroupLayout, count: int) -> None:
        self.layout, self.count = layout, count
        self.width = layout.columns
        if not layout.steps and count > TILE:  # an even number of like tiles shares well between threads
            self.width = padded(-(-count // padded(-(-count // TILE), 2)), 4 * LANES)
        self.data = aligned(-(-count // self.width), layout.size)
        rows, pitch = layout.rows, layout.pitch
        signals = self.data[:, : rows * pitch].reshape(len(self.data), rows, pitch)
        self.inputs, self.outputs = signals[:, : layout.input_rows], signals[:, layout.input_rows :]

    def job(self, program: Program, constants: Array, kept: Array | None = None) -> Job:
        return Job(program, self.data, constants, self.count, self.width, kept)

    def fill_inputs(self, x: Array, columns: Indices, table: Array) -> bool:
        """Pack the inputs, and return whether any is NaN."""
        return self._fill(self.inputs, x, columns, table, "inputs") > 0

    def fill_outputs(self, index: int, values: Array, columns: Indices, what: str = "targets") -> int:
        """Pack one block with a row for each output, and return how many of its values are NaN."""
        rows = len(values)
        return self._fill(
            self.outputs[:, index * rows : (index + 1) * rows], values, columns, _unscaled(rows), what
        )

    def _fill(self, rows: Array, values: Array, columns: Indices, table: Array, what: str) -> int:
        batch, width = max(_VALUES_PER_CALL // (rows.shape[1] * self.layout.pitch + 1), 1), self.width
        if len(rows) <= batch:
            missing, infinite = pack()(rows, width, values, columns, table, what != "inputs")
            refuse_infinity(infinite, what)
            return missing

        def fill(first: int) -> int:
            wanted = columns[first * width : (first + batch) * width]
            return self._fill(rows[first : first + batch], values, wanted, table, what)

        return sum(run_each(fill, range(0, len(rows), batch)))

    def states(self) -> Array:
        """Return a view of the layers' states, for `spread` and `gather`."""
        layout = self.layout
        stored = self.data[:, layout.rows * layout.pitch :][:, : layout.neurons * layout.history]
        return self._by_lane(stored.reshape(len(stored), layout.neurons, layout.history))

    def sequence_outputs(self) -> Array:
        """Return a view of the output rows, for `gather`."""
        return self._by_lane(self.outputs[:, :, : self.layout.steps * self.layout.width])

    def _by_lane(self, rows: Array) -> Array:
        groups, size, columns = rows.shape
        return rows.reshape(groups, size, columns // self.layout.width, self.layout.width).transpose(
            1, 2, 0, 3
        )


def spread(grouped: Array, values: Array | None, samples: int) -> None:
    """Write rows x steps x samples, or zeros, into rows x steps x groups x lanes."""
    rows, steps, groups, lanes = grouped.shape
    if lanes == 1:
        grouped[..., 0] = 0 if values is None else values
        return
    filled = np.zeros((rows, steps, groups * lanes))
    filled[:, :, :samples] = 0 if values is None else values
    grouped[...] = filled.reshape(grouped.shape)


def gather(grouped: Array, samples: int) -> Array:
    """Undo `spread`."""
    rows, steps, groups, lanes = grouped.shape
    return grouped.reshape(rows, steps, groups * lanes)[:, :, :samples].copy()


def refuse_infinity(count: int, what: str) -> None:
    if count:
        raise ValueError(f"The {what} must be finite, but hold infinity. Use NaN to mark a missing value.")
