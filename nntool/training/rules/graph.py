"""Update-by-update learning in any layer graph, on the engine's machine."""

from typing import Any

import numpy as np

from nntool.data.arrays import Indices
from nntool.data.pieces import WORK_PER_PIECE
from nntool.data.sequences import as_columns
from nntool.engine.groups import Groups, history_and_inputs, input_table, packable
from nntool.engine.job import aligned
from nntool.engine.layout import constants
from nntool.engine.program import padded
from nntool.functions.loss import Term
from nntool.kernels.codes import ErrorKind
from nntool.kernels.pool import NOTHING
from nntool.networks.learning import Signal
from nntool.objective import Array
from nntool.optim.presenting import Order
from nntool.training.rules import program
from nntool.training.rules.descent import rates_and_momenta
from nntool.training.rules.lesson import Learner, Lesson, is_smooth

_BLOCK_VALUES = 2**17  # packed at a time, so that they are still in cache when they are read


class GraphLearner(Learner):
    """Gradient rules anywhere, and error rules on the output layers."""

    @staticmethod
    def accepts(lesson: Lesson) -> bool:
        plan = lesson.plan
        return (lesson.order == Order.STEPS or not plan.depth(False)) and all(
            is_smooth(plan)
            if learned.rule.signal == Signal.GRADIENT
            else learned.rule.signal == Signal.ERROR and learned.key.layer in plan.outputs
            for learned in lesson.blocks
        )

    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson)
        model, loss, (updates, width) = lesson.task.problem.model, lesson.task.loss, lesson.schedule.shape
        spans: dict[Signal, tuple[range, ...]] = {}
        for _, (span, _), _, rule, _ in lesson.blocks:
            spans[rule.signal] = (*spans.get(rule.signal, ()), range(span.start, span.stop))
        self.layout = layout = program.step_layout(lesson.plan, len(spans), padded(width))
        self.store, self.decay = program.Store.of(layout), self._decay()
        code = program.learning(layout, tuple(spans.items()), ErrorKind(loss.term), self.decay is not None)
        most = min(_BLOCK_VALUES // layout.size, int(16 * WORK_PER_PIECE / (code.cost * layout.width)))
        self.groups = Groups(layout, max(min(updates, most), 1) * layout.width)
        self.factors, shares = zip(*map(self._weighting, spans), strict=True)
        unused = [model.outputs.gain] * program.FACTORS
        # At no cost, the job is one chunk, whose groups run in order.
        self.job = self.groups.job(code._replace(cost=0), constants(model.outputs, *unused, *shares))
        self.table, self.targets = input_table(model, lesson.targets.shape[2]), packable(lesson.targets)
        self.x = history_and_inputs(lesson.task.problem.batch, lesson.plan.depth(True))
        if lesson.unknown is not None:  # their targets are masked, but even a zero delta times NaN is NaN
            self.x = np.nan_to_num(self.x)

    def sweep(self, w: Array, schedule: Indices, memory: dict[str, Any], y: Array | None) -> Array | None:
        groups, store, lanes, width = self.groups, self.store, self.layout.width, schedule.shape[1]
        values = aligned(1, store.size)[0]
        values[: w.size] = w
        vectors = values[store.vectors : store.neurons].reshape(program.VECTORS, -1)
        vectors[...] = memory["vectors"] if memory else self._first_vectors()
        neurons = values[store.neurons :].reshape(-1, store.pitch // lanes, lanes)
        if (initial := self.lesson.task.problem.batch.layer_states) is not None:
            neurons[:, :-1, :width] = np.nan_to_num(initial)
        for first in range(0, len(schedule), len(groups.data)):
            rows = schedule[first : first + len(groups.data)]
            self._pack(rows)
            self.job.narrow(len(rows) * lanes)
            self.job.run(values, NOTHING)
            if y is not None:
                outputs = groups.outputs[: len(rows), program.OUTPUTS * len(y) :][:, : len(y), :width]
                y[:, rows[rows >= 0]] = outputs.transpose(1, 0, 2)[:, rows >= 0]
        learnable = self.lesson.plan.learnable
        w[:learnable], memory["vectors"] = values[:learnable], vectors.copy()
        return neurons[:, :-1, :width].copy() if self.layout.history else None

    def _pack(self, rows: Indices) -> None:
        places = np.full((len(rows), self.layout.width), -1)
        places[:, : rows.shape[1]] = rows
        columns = places.ravel()
        self.groups.fill_inputs(self.x, np.maximum(columns, 0), self.table)
        self.groups.fill_outputs(program.TARGETS, self.targets, columns)
        for index, factors in enumerate(self.factors, program.FACTORS):
            self.groups.fill_outputs(index, factors, columns, "error weights")

    def _first_vectors(self) -> Array:
        """Return the store's vectors. The first update is a full one, whatever the momentum."""
        rates, momenta = rates_and_momenta(self.lesson)
        vectors = np.zeros((program.VECTORS, self.store.length))
        own = vectors[:, : rates.size]
        own[program.RATE], own[program.LATER_RATE] = -rates, (momenta - 1) * rates
        own[program.MOMENTUM], own[program.DECAY] = momenta, 0 if self.decay is None else self.decay
        return vectors

    def _weighting(self, signal: Signal) -> tuple[Array, Array]:
        """Return the factors on a signal's terms: one for each target, and one for each output."""
        task, targets, schedule = self.lesson.task, self.lesson.targets, self.lesson.schedule
        factors = packable(
            np.broadcast_to(1.0 if task.error_weights is None else task.error_weights, targets.shape)
        )
        if signal == Signal.ERROR:  # so that the slope of the squared error is the layer's own error
            return factors, 0.5 / task.problem.model.outputs.gain**2
        if task.loss.mean:
            counts = np.zeros(factors.shape[1] + 1)  # the last stands for no column
            counts[:-1] = len(targets) - np.isnan(as_columns(targets)).sum(axis=0)
            counts[schedule] = counts[schedule].sum(axis=1, keepdims=True)
            factors = factors / np.maximum(counts[:-1], 1)
        normalizing = task.row_weights()
        share = np.full(len(targets), 1 - task.loss.regularization)
        return factors, share if normalizing is None else share * normalizing

    def _decay(self) -> Array | None:
        """Return the slope of the performance's penalty over each weight, if it has one."""
        loss, learnable = self.lesson.task.loss, self.lesson.plan.learnable
        if not loss.regularization or Signal.GRADIENT not in self.lesson.signals:
            return None
        if loss.term == Term.ABSOLUTE:
            raise ValueError(
                "Regularization of mae and sae is not built for incremental learning. "
                'Use mse, or a batch trainer such as "trainb".'
            )
        decay = np.zeros(learnable)
        for learned in self.lesson.blocks:
            if learned.rule.signal == Signal.GRADIENT:
                decay[learned.block.span] = 2 * loss.penalty_share(learnable)
        return decay
