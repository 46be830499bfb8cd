"""Training data, packed by subset, with its missing values left out."""

import functools
from collections.abc import Sequence

import numpy as np

from nntool.data.arrays import Indices
from nntool.engine.gaps import refuse_nan_in_loops, touched
from nntool.engine.groups import (
    Groups,
    check_rows,
    history_and_inputs,
    input_table,
    packable,
    sequence_columns,
    spread,
)
from nntool.engine.layout import GroupLayout, layout_for
from nntool.engine.plan import Batch, Model, Subset
from nntool.engine.simulation import Simulator
from nntool.objective import Array


@functools.lru_cache(16)
def _no_groups(layout: GroupLayout) -> Groups:
    return Groups(layout, 0)


class PackedData:
    """Packs tiles for each subset, or one set of sequences that holds the targets of all three.

    Attributes
    ----------
    groups : list of Groups
    counts : list of int
        The targets that count, in each subset.
    skipped : int
        The columns that NaN inputs have left out.
    """

    def __init__(
        self, model: Model, weights: Array, batch: Batch, targets: Array, subsets: Sequence[Subset],
        error_weights: Array | None,
    ) -> None:  # fmt: skip
        _, steps, samples = batch.inputs.shape
        if targets.shape != (model.plan.output_size, steps, samples):
            raise ValueError(
                f"Expected targets of {(model.plan.output_size, steps, samples)}, not {targets.shape}."
            )
        for columns, _ in subsets:
            if columns.size and not 0 <= columns.min() <= columns.max() < steps * samples:
                raise IndexError(f"A subset's indices must lie in 0..{steps * samples - 1}.")
        self._model, self._batch, self._x = model, batch, history_and_inputs(batch, model.plan.depth(True))
        check_rows(model, len(self._x))
        self._table = input_table(model, samples)
        self._error_weights = (
            None if error_weights is None else packable(np.broadcast_to(error_weights, targets.shape))
        )
        target_sets = len(subsets) if model.plan.depth(False) else 1
        self.layout = layout_for(model.plan, target_sets + (error_weights is not None), steps, samples)
        self.groups: list[Groups] = []
        self.counts: list[int] = []
        self.skipped = 0
        if self.layout.steps:
            self._pack_sequences(weights, targets, subsets)
        else:
            for subset in subsets:
                self._pack_tiles(targets, subset)

    def _pack_tiles(self, targets: Array, subset: Subset) -> None:
        if not subset.columns.size:
            self.groups.append(_no_groups(self.layout))
            self.counts.append(0)
            return
        columns = np.ascontiguousarray(subset.columns, np.intp)
        groups = Groups(self.layout, columns.size)
        if groups.fill_inputs(self._x, columns, self._table):
            del groups
            known = ~touched(self._model, self._x, *targets.shape[1:]).ravel()[columns]
            self.skipped += int(
                np.count_nonzero(~known & ~np.isnan(packable(targets)[:, columns]).all(axis=0))
            )
            columns = columns[known]
            groups = Groups(self.layout, columns.size)
            groups.fill_inputs(self._x, columns, self._table)
        self._fill_targets(groups, 0, targets, subset, columns, columns.size)
        self._finish(groups, columns)

    def _pack_sequences(self, weights: Array, targets: Array, subsets: Sequence[Subset]) -> None:
        _, steps, samples = targets.shape
        columns, states = sequence_columns(self.layout, samples), self._batch.layer_states
        groups = Groups(self.layout, columns.size)
        if groups.fill_inputs(self._x, columns, self._table) or (
            states is not None and np.isnan(states).any()
        ):
            # Mask what the NaNs reach, then give them a value, since even a zero delta times NaN is NaN.
            refuse_nan_in_loops(self._model, self._batch, self._x)
            unknown = np.isnan(Simulator(self._model).sequence(weights, self._batch)[0])
            self.skipped = int(np.count_nonzero((unknown & ~np.isnan(targets)).any(axis=0)))
            targets = np.where(unknown, np.nan, targets)
            np.nan_to_num(groups.inputs, copy=False)
            states = None if states is None else np.nan_to_num(states)
        spread(groups.states(), states, samples)
        for index, subset in enumerate(subsets):
            member = np.zeros(steps * samples + 1, bool)  # the last stands for padding
            member[subset.columns] = True
            chosen = np.where(member[columns], columns, -1)
            self._fill_targets(groups, index, targets, subset, chosen, int(np.count_nonzero(member)))
        self._finish(groups, columns)

    def _fill_targets(
        self, groups: Groups, index: int, targets: Array, subset: Subset, columns: Indices, members: int
    ) -> None:
        if subset.mask is not None:
            targets = np.where(subset.mask, targets, np.nan)
        self.counts.append(len(targets) * members - groups.fill_outputs(index, packable(targets), columns))

    def _finish(self, groups: Groups, columns: Indices) -> None:
        if self._error_weights is not None:
            groups.fill_outputs(self.layout.sets - 1, self._error_weights, columns, "error weights")
        self.groups.append(groups)
