"""Cutting a training's data into shards, each a task that Dask can run again if its worker dies."""

from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from nntool.data.arrays import is_lazy
from nntool.data.computing import computing_on
from nntool.engine.gaps import refuse_nan_in_loops
from nntool.engine.groups import history_and_inputs
from nntool.functions.blockwise import keep_lazy
from nntool.kernels.codes import ErrorKind
from nntool.networks.model import Network, state_of
from nntool.params import warn
from nntool.training.cluster.client import carrying_data, seats, submit_data
from nntool.training.cluster.shard import Setting, Shard
from nntool.training.subsets import dealt_shape
from nntool.training.task import Task, define_task, trainer_of

MOST_SHARD_BYTES = 2**26  # of raw data, of which a thread holds a few copies while it packs
_STEPS, _SAMPLES = 1, 2


def define_on(client: Any, net: Network, x: Any, t: Any, *others: Any) -> Task:
    """Do as `define_task` does, but leave Dask arrays on the cluster."""
    if (trainer := trainer_of(net)).order:
        raise ValueError(
            f"{trainer.name} applies learning rules, which cannot be shared over a Dask cluster. "
            'Leave useParallel out, or set a batch trainer, as in net.trainFcn = "trainscg".'
        )
    seats(client)
    with computing_on(client):
        return define_task(net, keep_lazy(x, "inputs"), keep_lazy(t, "targets"), *others)


def place_shards(client: Any, task: Task, addresses: list[str]) -> list[Any]:
    """Start packing equal shards, as many at each of the cluster's `seats`. Return their futures."""
    problem, net = task.problem, task.problem.net
    plan = problem.model.plan
    if plan.depth(False) and not is_lazy(problem.batch.inputs):  # a shard would misnumber the sequence
        refuse_nan_in_loops(problem.model, problem.batch, history_and_inputs(problem.batch, plan.depth(True)))
    row_weights = task.row_weights()
    setting = Setting(
        state_of(net).spec,
        problem.weights,
        ErrorKind(task.loss.term),
        np.ones(plan.output_size) if row_weights is None else row_weights,
        net.derivFcn != "staticderiv",
        net.divideMode,
    )
    axis, edges = _cuts(task, len(addresses))
    cut = partial(_pieces, axis, edges)
    roles = [piece.transpose(1, 2, 0).ravel() for piece in cut(_roles(task))]
    data = [cut(array) for array in (*problem.raw, problem.targets, task.error_weights)]
    if axis == _STEPS:  # a later stretch starts from the inputs before it
        inputs, depth = problem.raw.inputs, net.numInputDelays
        data[1] = [problem.raw.input_states, *(inputs[:, edge - depth : edge] for edge in edges[1:-1])]
    parts = list(zip(roles, *data, strict=True))
    if is_lazy(problem.raw.inputs) or is_lazy(problem.targets):
        parts = _computed(client, parts)
    # Packing goes first, so that raw data does not pile up on the workers.
    options = {"priority": 1, "allow_other_workers": True}
    return [
        submit_data(client, "shard", partial(_packed, setting), part, workers=[address], **options)
        for address, part in zip(cycle(addresses), parts, strict=False)
    ]


def _packed(setting: Setting, part: tuple[Any, ...]) -> Shard:
    return Shard(setting, *part)


def _computed(client: Any, parts: list[tuple[Any, ...]]) -> list[Any]:
    """Start one graph for all parts, so that a block is read once and a shard's pieces arrive together."""
    import dask

    with carrying_data():
        return client.compute([dask.delayed(tuple)(list(part)) for part in parts])


def _cuts(task: Task, threads: int) -> tuple[int, list[int]]:
    """Return the axis to cut and the shards' edges. Time can be cut only if no layer's past is read."""
    problem, net = task.problem, task.problem.net
    _, steps, samples = problem.targets.shape
    if steps > samples and not net.numLayerDelays:
        axis, length, most = _STEPS, steps, max(steps // max(net.numInputDelays, 1), 1)
    else:
        axis, length, most = _SAMPLES, samples, samples
        if samples == 1 < min(steps, threads):
            warn(
                "A network with layer delays runs each sequence whole, so one thread of the cluster does all "
                "the work. Pass several sequences, as catsamples joins them, or leave useParallel out."
            )
    size = problem.raw.inputs.nbytes + problem.targets.nbytes
    count = min(threads * -(-size // (threads * MOST_SHARD_BYTES)), most)
    return axis, [length * index // count for index in range(count + 1)]


def _roles(task: Task) -> Any:
    """Return the division as bits that broadcast to the targets, since a position may be in two subsets."""
    rows, steps, samples = dealt_shape(task.problem.net.divideMode, task.problem.targets.shape)
    roles = np.zeros(steps * samples * rows, np.uint8)
    for bit, positions in enumerate(task.split):
        roles[positions] |= 1 << bit
    return roles.reshape(steps, samples, rows).transpose(2, 0, 1)


def _pieces(axis: int, edges: list[int], array: Any) -> list[Any]:
    """Cut rows x steps x samples at the edges. What is absent, or alike all along, is repeated."""
    if is_lazy(array):  # it has one step
        blocks = array.rechunk((-1, -1, tuple(np.diff(edges).tolist())), method="tasks")
        return blocks.to_delayed().ravel().tolist()
    if array is None or array.shape[axis] <= 1:
        return [array] * (len(edges) - 1)
    return np.split(array, edges[1:-1], axis)
