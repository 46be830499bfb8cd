"""A task as the rule-based trainers see it."""

from typing import Any

import numpy as np

from nntool.data.random import randperm
from nntool.objective import Array
from nntool.optim.presenting import Order, Teachable
from nntool.params import Struct
from nntool.training.rules.learners import learner_for
from nntool.training.rules.lesson import is_smooth, plan_lesson
from nntool.training.subsets import subset
from nntool.training.task import Task


class RuleObjective(Teachable):
    """The task's performance, and its network's learning rules on the training set.

    Attributes
    ----------
    limits : Struct
        The part of ``trainParam`` that applies to this run.
    """

    def __init__(self, task: Task) -> None:
        trainer, problem = task.trainer, task.problem
        assert trainer.order is not None
        chosen = subset(task.split[0], problem.net.divideMode, problem.targets.shape)
        self._lesson = lesson = plan_lesson(task, trainer.order, trainer.supervised, chosen)
        self._learner, self._smooth = learner_for(lesson), is_smooth(lesson.plan)
        self._measured = task.objective() if trainer.supervised else None
        self.size, self.terms = lesson.plan.learnable, self._measured.terms if self._measured else 0
        if not lesson.schedule.size:
            raise ValueError("There is nothing to train on. Check the inputs for NaN, and net.divideParam.")
        unknown = 0 if lesson.unknown is None else int(lesson.unknown.sum())
        self.skipped = self._measured.skipped if self._measured else unknown
        given = vars(problem.net.trainParam)
        self.limits = Struct(**{param.name: given[param.name] for param in trainer.params})
        if "min_grad" in self.limits and not self._smooth:
            self.limits.min_grad = -np.inf  # a hard limit's gradient is always 0

    def learn(self, w: Array, memory: dict[str, Any]) -> Array:
        whole, schedule = self._lesson.task.problem.weights.copy(), self._lesson.schedule
        whole[: self.size] = w
        if self._lesson.order == Order.RANDOM:
            schedule = schedule[randperm(len(schedule))]
        self._learner.sweep(whole, schedule, memory, None)
        return whole[: self.size]

    def value(self, w: Array) -> float:
        assert self._measured
        return self._measured.value(w)

    def gradient(self, w: Array) -> tuple[float, Array]:
        assert self._measured
        return self._measured.gradient(w) if self._smooth else (self.value(w), np.zeros(self.size))

    def held_out(self, w: Array) -> tuple[float, float]:
        return self._measured.held_out(w) if self._measured else super().held_out(w)
