"""The shards of a cluster as one objective.

A round trip to the workers costs milliseconds, so each brings back what the next question will need.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

import numpy as np

from nntool.data.computing import computing_on
from nntool.engine.error_jobs import check_curvature_size
from nntool.functions.loss import Term
from nntool.objective import Array, Objective
from nntool.training.cluster.client import new_keys, release, seats, unpin
from nntool.training.cluster.shard import Ask, Shard
from nntool.training.cluster.sharding import place_shards
from nntool.training.task import Task

FAN_IN = 8  # the most results that meet in one place
_REMEMBERED = 8  # a search accepts one of its last few trials


@contextmanager
def sharded(client: Any, task: Task) -> Iterator["ClusterObjective"]:
    """Give a task's objective on a cluster, and free the workers' memory however the training ends."""
    with computing_on(client):
        addresses = seats(client)
        shards = place_shards(client, task, addresses)
        try:
            unpin(client, shards, set(addresses))
            yield ClusterObjective(client, shards, task)
        finally:
            release(client, shards)


class ClusterObjective(Objective):
    """The loss over all shards. Their sums are added in a fixed order, whichever worker gives them."""

    def __init__(self, client: Any, shards: list[Any], task: Task) -> None:
        self._client, self._shards, self._loss = client, shards, task.loss
        *self._counts, self.skipped = self._total(Shard.census).astype(int).tolist()
        self.size, self.terms = task.start.size, self._counts[0]
        if not self.terms:
            raise ValueError(
                "No shard has a training sample with both a target and inputs that are not NaN. "
                "Check the data, and the ratios or indices in net.divideParam."
            )
        share = 1 - task.loss.regularization
        self._shares = [share / max(count, 1) if task.loss.mean else share for count in self._counts]
        # Beside J'J a gradient costs little, and a trial step that is accepted will need it.
        self._trial = Ask.GRADIENT if task.trainer.squared else Ask.ERRORS
        self._recent: dict[bytes, Array] = {}

    def gradient(self, w: Array) -> tuple[float, Array]:
        sums = self._sums(w, Ask.GRADIENT)
        gradient = sums[3:] * self._shares[0]
        if self._loss.regularization:
            gradient += self._loss.penalty(w)[1]
        return self._performance(w, sums, 0), gradient

    def value(self, w: Array) -> float:
        return self._performance(w, self._sums(w, self._trial), 0)

    def held_out(self, w: Array) -> tuple[float, float]:
        sums = self._sums(w, Ask.ERRORS)
        return self._performance(w, sums, 1), self._performance(w, sums, 2)

    def curvature(self, w: Array) -> Array:
        if self._loss.term != Term.SQUARED:
            return super().curvature(w)
        check_curvature_size(self.size)
        matrix = self._ask(w, Ask.CURVATURE) * self._shares[0]
        matrix.flat[:: self.size + 1] += self._loss.penalty_share(self.size)
        return matrix

    def _performance(self, w: Array, sums: Array, subset: int) -> float:
        if not self._counts[subset]:
            return math.nan
        penalty = self._loss.penalty(w)[0] if self._loss.regularization else 0.0
        return sums.item(subset) * self._shares[subset] + penalty

    def _sums(self, w: Array, ask: Ask) -> Array:
        key = w.tobytes()
        if key not in self._recent or (ask is Ask.GRADIENT and self._recent[key].size == 3):
            self._recent[key] = self._ask(w, ask)
            self._recent = dict(list(self._recent.items())[-_REMEMBERED:])
        return self._recent[key]

    def _ask(self, w: Array, ask: Ask) -> Array:
        if w.size != self.size:
            raise ValueError(f"The network has {self.size} learnable weights, but {w.size} came.")
        return self._total(partial(Shard.sums, w=w, ask=ask))

    def _total(self, question: Callable[[Shard], Array]) -> Array:
        """Make one round trip: ask every shard, and add up the answers."""
        parts = self._client.map(question, self._shards, key=new_keys("sums", len(self._shards)))
        while len(parts) > FAN_IN:
            groups = [parts[start : start + FAN_IN] for start in range(0, len(parts), FAN_IN)]
            parts = self._client.map(_add, groups, key=new_keys("add", len(groups)))
        return _add(self._client.gather(parts))


def _add(parts: list[Array]) -> Array:
    with np.errstate(all="ignore"):  # the loop reports an overflow
        return reduce(np.add, parts)
