"""J'J through time, by carrying each layer's derivatives forward with the weights along the lanes.

Only the steps that a delay can still reach are kept, and only one window of the Jacobian.
"""

import numpy as np

from nntool.data.arrays import Indices
from nntool.engine.frames import WeightedSource
from nntool.engine.layout import COUPLED, MINUS_ONE, unaliased
from nntool.engine.passes import Passes
from nntool.engine.program import WINDOW, BufferBlock, Phase, Program, assemble, padded
from nntool.kernels.codes import TILE, Buffer, Flag, Op, Transfer
from nntool.kernels.machine import SLOTS

_BAND = 48  # rows of J'J in one product, which starts at the diagonal


def curvature_program(passes: Passes, weighted: bool, through_time: bool) -> tuple[Program, Indices]:
    """Return the program, and the place in its sums of each entry of J'J."""
    phase, weights, outputs = Phase(), passes.plan.learnable, passes.plan.output_size
    lanes, pitch = padded(weights), unaliased(weights)
    passes.forward(phase)
    factors = passes.jacobian_factors(phase, weighted)._replace(advance=1, mask=TILE - 1)
    kept = 1 << passes.layout.history.bit_length()
    rings = []
    for layer in passes.layers:
        ring = passes.scratch.take(kept * layer.size, pitch)
        passes.prologue.emit(Op.PRODUCT, kept * layer.size, lanes, ring)
        rings.append(ring._replace(advance=layer.size * pitch, mask=kept - 1))
    jacobian = passes.scratch.take(outputs * TILE, pitch)
    current = jacobian._replace(stride=TILE * pitch, advance=pitch, mask=TILE - 1)
    with phase.stepping(1):
        for stage in passes.stages:
            for index in stage.layers:
                _net_input_derivatives(passes, phase, index, rings, through_time)
                _through_transfer(passes, phase, index, rings[index], stage.loops)
        for index, row in passes.output_rows():
            phase.emit(
                Op.SCALE_ROWS,
                passes.layers[index].size,
                lanes,
                current.at(row),
                rings[index],
                factors.at(row),
            )
    for output in range(outputs):
        for start in range(0, weights, _BAND):
            band, results = (
                jacobian.at(output * TILE, start),
                BufferBlock(Buffer.SUMS, SLOTS, pitch).at(start, start),
            )
            phase.emit(
                Op.PRODUCT, min(_BAND, weights - start), lanes - start, results, band.transposed(), band,
                k=WINDOW, flags=Flag.ADD,
            )  # fmt: skip
    order = np.arange(weights)
    places = SLOTS + pitch * np.minimum.outer(order, order) + np.maximum.outer(order, order)
    return assemble([passes.prologue, phase], passes.scratch.size, SLOTS + weights * pitch), places


def _net_input_derivatives(
    passes: Passes, phase: Phase, index: int, rings: list[BufferBlock], through_time: bool
) -> None:
    size, lanes, ring = passes.layers[index].size, padded(passes.plan.learnable), rings[index]
    terms = [
        WeightedSource(
            passes.weights(tap), tap.size, rings[tap.source].delayed(tap.delay * passes.layout.width)
        )
        for tap in passes.taps[index]
        if tap.source is not None and (through_time or not tap.delay)
    ]
    if not terms:
        phase.emit(Op.PRODUCT, size, lanes, ring)
    for position, (weights, depth, source) in enumerate(terms):
        phase.emit(Op.PRODUCT, size, lanes, ring, weights, source, k=depth, flags=Flag.ADD if position else 0)
    for offset, columns, source in passes.learned(index):
        # Source row a adds to neuron i's derivative for weight (i, a): a diagonal of the ring.
        diagonals = ring.at(0, offset)._replace(stride=size, across=ring.stride + 1)
        phase.emit(Op.COPY, columns, size, diagonals, source._replace(across=0), flags=Flag.ADD)


def _through_transfer(passes: Passes, phase: Phase, index: int, ring: BufferBlock, loops: bool) -> None:
    function, size, lanes = (
        passes.layers[index].transfer,
        passes.layers[index].size,
        padded(passes.plan.learnable),
    )
    frame = passes.stepped if loops else passes.rows
    if function not in (Transfer.LINEAR, Transfer.SOFTMAX):
        phase.emit(Op.SCALE_ROWS, size, lanes, ring, ring, frame.net[index])
    if function in COUPLED:
        mean, out = passes.scratch.take(1, lanes), frame.out[index]
        phase.emit(Op.PRODUCT, 1, lanes, mean, out.transposed(), ring, k=size)
        phase.emit(Op.PRODUCT, size, lanes, ring, MINUS_ONE, mean, k=1, flags=Flag.ADD)
        phase.emit(Op.SCALE_ROWS, size, lanes, ring, ring, out)
