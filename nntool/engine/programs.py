"""The programs that the engine runs, each built once for a layout."""

import functools
from typing import NamedTuple

from nntool.data.arrays import Indices
from nntool.engine import pairs, sensitivities
from nntool.engine.kept import KeepingPasses
from nntool.engine.layout import GroupLayout
from nntool.engine.passes import Passes
from nntool.engine.program import Phase, Program, assemble
from nntool.kernels.codes import ErrorKind, Flag, Op
from nntool.kernels.machine import SLOTS

_MOST_CACHED_WEIGHTS = 400  # the places of a larger J'J are too many to keep


class Measurement(NamedTuple):
    """What is measured. Error weights, if any, are the layout's last block; the others are targets."""

    layout: GroupLayout
    measure: ErrorKind
    weighted: bool
    through_time: bool


@functools.lru_cache(256)
def simulation(layout: GroupLayout) -> Program:
    """Write the outputs to the data, and the final states over the first."""
    passes, phase, epilogue = Passes(layout, training=False), Phase(), Phase(Flag.ONCE)
    passes.forward(phase)
    passes.measure(phase, ErrorKind.OUTPUT, 0, layout.outputs(0), weighted=False)
    for index, layer in enumerate(passes.layers if layout.history else ()):
        final = passes.rows.out[index].at(0, layout.steps * layout.width - layout.history)
        epilogue.emit(Op.COPY, layer.size, layout.history, layout.states(index), final)
    return assemble([passes.prologue, phase, epilogue], passes.scratch.size, SLOTS)


@functools.lru_cache(256)
def evaluation(task: Measurement, gradient: bool, kind: type[Passes] = Passes) -> Program:
    """Sum each set's error in its slot and, if asked, the first set's gradient after the slots."""
    passes, forward, backward = kind(task.layout, training=gradient), Phase(), Phase(Flag.BACKWARD)
    passes.forward(forward)
    discarded = passes.scratch.take(1)._replace(stride=0)
    for slot in range(task.layout.sets - task.weighted):
        passes.measure(
            forward, task.measure, slot, None if gradient and not slot else discarded, task.weighted
        )
    if gradient:
        passes.backward(backward, task.through_time)
    sums = SLOTS + gradient * passes.plan.learnable
    return assemble([passes.prologue, forward, backward], passes.scratch.size, sums)


@functools.lru_cache(256)
def keeping(layout: GroupLayout, which: int) -> Program:
    """Keep the products with the inputs, as a line's START or RATE."""
    passes, phase = KeepingPasses(layout, training=False), Phase()
    for index in range(len(passes.layers)):
        passes.keep(phase, index, which)
    return assemble([phase], passes.scratch.size, SLOTS)


def curvature(task: Measurement) -> tuple[Program, Indices]:
    """Sum the entries of J'J. Return the program and the place of each entry."""
    small = task.layout.plan.learnable <= _MOST_CACHED_WEIGHTS
    return _curvature(task) if small else _curvature.__wrapped__(task)


@functools.lru_cache(32)
def _curvature(task: Measurement) -> tuple[Program, Indices]:
    passes = Passes(task.layout, training=False)
    if task.layout.steps:
        return sensitivities.curvature_program(passes, task.weighted, task.through_time)
    return pairs.curvature_program(passes, task.weighted)
