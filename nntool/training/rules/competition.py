"""The rules of competitive layers, self-organizing maps and LVQ, on their own kernel."""

from contextlib import nullcontext
from typing import Any

import numpy as np

from nntool.data.arrays import LARGEST_SQUARED, Indices, check_finite
from nntool.data.pieces import VALUE_COST, pieces
from nntool.data.random import lent_twister
from nntool.data.sequences import as_columns
from nntool.engine.groups import history_and_inputs, input_table
from nntool.engine.job import aligned
from nntool.engine.plan import Weighting
from nntool.engine.program import padded
from nntool.kernels import competition as kernel
from nntool.kernels.codes import Transfer
from nntool.networks.prototypes import check_classes
from nntool.networks.spec import Key
from nntool.networks.topology import distances_of
from nntool.objective import Array
from nntool.optim.presenting import Order
from nntool.training.rules.lesson import Learner, Lesson

_PROTOTYPES, _BIASES, _CLASSES = Key("IW", 0, 0), Key("b", 0), Key("LW", 1, 0)
_RULES = {
    "learnk": kernel.KOHONEN,
    "learnsom": kernel.MAP,
    "learnsomb": kernel.BATCH_MAP,
    "learnlv1": kernel.LVQ1,
    "learnlv2": kernel.LVQ2,
}
_SETTINGS = {
    "lr": kernel.RATE,
    "order_lr": kernel.RATE,
    "tune_lr": kernel.LATE_RATE,
    "order_steps": kernel.STEPS,
    "steps": kernel.STEPS,
    "init_neighborhood": kernel.FIRST_RADIUS,
    "tune_nd": kernel.LATE_RADIUS,
    "window": kernel.WINDOW,
}
_LVQ = (kernel.LVQ1, kernel.LVQ2)
_NO_TWISTER = np.empty(0, np.uint32)


class CompetitiveLearner(Learner):
    """A competitive layer on one input, alone or under a linear layer that gives each neuron's class."""

    @staticmethod
    def accepts(lesson: Lesson) -> bool:
        plan, rules = lesson.plan, {learned.key: learned.name for learned in lesson.blocks}
        layer, *others = plan.layers
        rule = rules.pop(_PROTOTYPES, "learnk")
        return (
            rule in _RULES
            and rules in ({}, {_BIASES: "learncon"})
            and not (layer.bias is not None and rule == "learnlv2")
            and lesson.spec.weights.keys() - {_BIASES} == {_PROTOTYPES, *[_CLASSES] * len(others)}
            and plan.outputs == (len(others),)
            and (layer.transfer, layer.multiplies) == (Transfer.WINNER, False)
            and layer.links[0].weighting == Weighting.NEGATIVE_DISTANCE
            and [other.transfer for other in others] in ([], [Transfer.LINEAR])
            and not plan.depth(False)
            and bool(others or not rule.startswith("learnlv"))
        )

    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson)
        if lesson.task.error_weights is not None:
            raise ValueError(
                "Competitive rules take no error weights. Leave ew out, or repeat samples instead."
            )
        self.blocks = lesson.spec.layout.blocks
        self.count, inputs = self.blocks[_PROTOTYPES].shape
        self.settings, self.distances = np.zeros(kernel.SETTINGS), np.empty((0, 0))
        self.settings[kernel.BIASED] = _BIASES in self.blocks
        for learned in lesson.blocks:
            if learned.key == _BIASES:
                self.settings[kernel.CONSCIENCE] = learned.params["lr"]
                continue
            self.settings[kernel.RULE] = _RULES[learned.name]
            self.settings[[_SETTINGS[name] for name in learned.params]] = list(learned.params.values())
        self.rule = self.settings[kernel.RULE]
        self.samples = _samples(lesson)
        self.classes, self.labels = np.zeros(self.count, np.int64), np.zeros(len(self.samples), np.int64)
        self.winners = np.zeros(len(self.samples), np.int64)
        if self.rule in (kernel.MAP, kernel.BATCH_MAP):
            self._read_map()
        elif self.rule in _LVQ:
            self._read_classes()
        pitch = padded(self.count, kernel.BLOCK)
        self.weights, self.neurons = aligned(inputs, pitch), aligned(kernel.NEURON_ROWS, pitch)
        self.weights[:, self.count :] = np.inf
        self.room = np.zeros_like(self.weights), np.zeros((self.count + 1, inputs)), self.neurons

    def sweep(self, w: Array, schedule: Indices, memory: dict[str, Any], y: Array | None) -> None:
        pairs = [(self.weights[:, : self.count].T, self.blocks[_PROTOTYPES].view(w))]
        if _BIASES in self.blocks:
            pairs.append((self.neurons[kernel.BIASES, : self.count, None], self.blocks[_BIASES].view(w)))
        for working, block in pairs:
            working[...] = block
        done, turns = memory.get("updates", 0), schedule.size
        if self.rule == kernel.BATCH_MAP:
            turns += len(schedule) * self.count
        elif self.rule in _LVQ and self.lesson.order == Order.RANDOM and not done:
            self._scatter(schedule)
        schedule = np.ascontiguousarray(schedule)
        with lent_twister() if self.rule == kernel.BATCH_MAP else nullcontext(_NO_TWISTER) as twister:
            for piece in pieces(turns, self.weights.size + self.neurons.size):
                kernel.compete()(
                    self.weights, *self.room, self.settings, self.distances, self.classes, self.samples,
                    self.labels, self.winners, schedule, twister, piece.start, piece.stop, done,
                )  # fmt: skip
        memory["updates"] = done + len(schedule)
        for working, block in pairs:
            block[...] = working
        if y is not None:
            self._write_outputs(w, y)

    def _scatter(self, schedule: Indices) -> None:
        """Move prototypes that all lie on one point to the first samples of their classes.

        From one point, the first few to reach the data win every sample, and whole classes are never given.
        """
        prototypes = self.weights[:, : self.count]
        if np.ptp(prototypes, axis=1).any():
            return
        columns = schedule[schedule >= 0]
        labels = self.labels[columns]
        for label in np.unique(self.classes):
            neurons = np.flatnonzero(self.classes == label)
            members = columns[labels == label][: len(neurons)]
            prototypes[:, neurons[: len(members)]] = self.samples[members].T

    def _read_map(self) -> None:
        self.distances = distances_of(self.lesson.spec.layers[0])
        if not self.distances.size:
            raise ValueError(
                "learnsom and learnsomb need a map. "
                'Set net.layers[0].topologyFcn = "hextop" and net.layers[0].distanceFcn = "linkdist".'
            )
        if self.rule == kernel.MAP:
            blocks = (self.distances[piece] for piece in pieces(self.count, self.count))
            self.settings[kernel.FIRST_RADIUS] = max(d.max(where=d < np.inf, initial=1) for d in blocks)

    def _read_classes(self) -> None:
        targets = as_columns(self.lesson.targets)
        self.labels[:] = np.where(check_classes(targets), targets.argmax(axis=0), -1)
        self.classes[:] = self.blocks[_CLASSES].view(self.lesson.task.problem.weights).argmax(axis=0)

    def _write_outputs(self, w: Array, y: Array) -> None:
        if _CLASSES in self.blocks:
            values = self.blocks[_CLASSES].view(w)[:, self.winners]
        else:
            values = self.winners == np.arange(self.count)[:, None]
        _, offset, gain, shift = self.lesson.task.problem.model.outputs
        y[...] = (values - offset[:, None]) * gain[:, None] + shift[:, None]


def _samples(lesson: Lesson) -> Array:
    """Return the processed and delayed inputs that the prototypes meet, with samples in rows."""
    model, batch = lesson.task.problem.model, lesson.task.problem.batch
    _, steps, concurrent = lesson.targets.shape
    x, table = history_and_inputs(batch, model.plan.depth(True)), input_table(model, concurrent)
    check_finite(x, "inputs", LARGEST_SQUARED)
    samples = np.empty((steps * concurrent, len(table)))
    for piece in pieces(len(samples), VALUE_COST * len(table)):
        for column, (row, start, offset, gain, shift) in zip(samples.T, table, strict=True):
            column[piece] = (x[int(row), int(start) :][piece] - offset) * gain + shift
    return samples
