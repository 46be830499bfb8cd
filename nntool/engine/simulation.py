"""A model's outputs, for any weights and inputs."""

from queue import Empty, SimpleQueue

import numpy as np

from nntool.data.arrays import LARGEST_SQUARED, check_finite
from nntool.data.sequences import as_columns
from nntool.engine import programs
from nntool.engine.gaps import refuse_nan_in_loops
from nntool.engine.groups import (
    Groups,
    check_rows,
    gather,
    history_and_inputs,
    input_table,
    packable,
    refuse_infinity,
    sequence_columns,
    spread,
)
from nntool.engine.layout import GroupLayout, constants, layout_for
from nntool.engine.plan import Batch, Model, Weighting
from nntool.kernels.codes import TILE
from nntool.kernels.packing import pack
from nntool.kernels.pool import NOTHING, run_each
from nntool.objective import Array

_BLOCK_VALUES = 2**18  # packed at a time, so that they are still in cache when they are read
_KEPT_COLUMNS = 64  # the buffers of a run of at most this many columns are kept for the next
_TILE_COLUMNS = np.arange(TILE)


class _Bench:
    """The buffers for one size of run."""

    def __init__(self, model: Model, layout: GroupLayout, count: int) -> None:
        self.groups = Groups(layout, count)
        self.job = self.groups.job(programs.simulation(layout), constants(model.outputs, model.outputs.gain))


class _SequenceBench(_Bench):
    def __init__(self, model: Model, steps: int, samples: int) -> None:
        layout = layout_for(model.plan, 1, steps, samples)
        self.columns = sequence_columns(layout, samples)
        super().__init__(model, layout, self.columns.size)
        self.table, self.states = input_table(model, samples), self.groups.states()
        self.outputs = self.groups.sequence_outputs()


class Simulator:
    """Simulates one model. It keeps the buffers of short runs, and serves any number of threads."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._size, self._lead, self._looks_back = (
            model.plan.size,
            model.plan.depth(True),
            model.plan.depth(False) > 0,
        )
        self._rows = int(model.inputs.rows.max(initial=-1)) + 1
        self._squares = any(
            link.weighting in (Weighting.DISTANCE, Weighting.NEGATIVE_DISTANCE)
            for layer in model.plan.layers
            for link in layer.links
        )
        self._table = input_table(model, 0)
        self._spare: dict[tuple[int, int] | None, _Bench] = {}  # a bench in use is absent

    def static(self, weights: Array, x: Array) -> Array:
        """Return outputs x samples for a plan without delays."""
        self._check(weights, x)
        return self._columns(weights, packable(x), self._table, x.shape[1])

    def sequence(self, weights: Array, batch: Batch) -> tuple[Array, Array]:
        """Return outputs x steps x samples, and the layers' final states."""
        self._check(weights, batch.inputs)
        model, (_, steps, samples) = self.model, batch.inputs.shape
        x = history_and_inputs(batch, self._lead)
        if not (self._looks_back and steps and samples):
            y = self._columns(weights, x, input_table(model, samples), steps * samples)
            states = np.zeros(
                (sum(layer.size for layer in model.plan.layers), model.plan.depth(False), samples)
            )
            if batch.layer_states is not None:
                states[...] = batch.layer_states
            return y.reshape(len(y), steps, samples), states
        bench = self._spare.pop((steps, samples), None) or _SequenceBench(model, steps, samples)
        assert isinstance(bench, _SequenceBench)
        if bench.groups.fill_inputs(x, bench.columns, bench.table):
            refuse_nan_in_loops(model, batch, x)
        spread(bench.states, batch.layer_states, samples)
        bench.job.run(weights, NOTHING)
        results = gather(bench.outputs, samples), gather(bench.states, samples)
        if steps * samples <= _KEPT_COLUMNS:
            self._spare = {(steps, samples): bench}
        return results

    def _check(self, weights: Array, x: Array) -> None:
        if len(x) < self._rows:
            check_rows(self.model, len(x))
        if self._squares:
            check_finite(x, "inputs", LARGEST_SQUARED)
        if weights.size != self._size:
            raise ValueError(f"The network has {self._size} weights, but {weights.size} came.")

    def _columns(self, weights: Array, x: Array, table: Array, count: int) -> Array:
        if 0 < count <= TILE:
            bench = self._spare.pop(None, None) or _Bench(self.model, layout_for(self.model.plan, 1), TILE)
            refuse_infinity(
                pack()(bench.groups.inputs, TILE, x, _TILE_COLUMNS[:count], table, False)[1], "inputs"
            )
            bench.job.narrow(count)
            bench.job.run(weights, NOTHING)
            y = bench.groups.outputs[0, :, :count].copy()
            self._spare[None] = bench
            return y
        layout = layout_for(self.model.plan, 1)
        block = TILE * max(_BLOCK_VALUES // layout.size, 16)
        y, benches = np.empty((self.model.plan.output_size, count)), SimpleQueue[_Bench]()

        def simulate_block(first: int) -> None:
            try:
                bench = benches.get_nowait()
            except Empty:
                bench = _Bench(self.model, layout, min(block, count))
            columns = np.arange(first, min(first + block, count))
            bench.groups.fill_inputs(x, columns, table)
            bench.job.narrow(columns.size)
            bench.job.run(weights, NOTHING)
            tiles = bench.groups.outputs[:, :, : bench.groups.width].transpose(1, 0, 2)
            y[:, first : first + block] = as_columns(tiles)[:, : columns.size]
            benches.put(bench)

        run_each(simulate_block, range(0, count, block))
        return y
