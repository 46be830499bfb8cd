"""J'J without J, for networks whose columns stand alone.

The entry for weight (i, a) of one layer and (j, b) of another is the sum over samples of
(sum over outputs of delta_i delta_j) * (x_a x_b). So each block is one product of a list of delta
pairs with a list of input pairs, and within a layer both lists need only one triangle.
"""

from typing import NamedTuple

import numpy as np

from nntool.data.arrays import Indices
from nntool.engine.frames import WeightedSource
from nntool.engine.layout import COUPLED, ONES
from nntool.engine.passes import Passes
from nntool.engine.program import WINDOW, BufferBlock, Phase, Program, assemble, padded
from nntool.kernels.codes import PAIR_BATCH, PITCH, Buffer, Flag, Op, Transfer
from nntool.kernels.machine import SLOTS

_HELD_ROWS = 360  # pairs held at once, which fit the second-level cache
_ORIGIN = BufferBlock(Buffer.WORK, 0, PITCH)


class _Factors(NamedTuple):
    """A layer's Jacobian, as the scratch offsets of its two factors' rows."""

    deltas: Indices  # for the first output
    own_outputs: Indices | None  # for a last layer, the one output that each neuron reaches
    inputs: Indices
    positions: Indices  # each weight's place in the weight vector, input by input


class _Pairs(NamedTuple):
    table: Indices  # pairs x 2 scratch offsets
    places: Indices  # the pair behind each (left, right); -1 where the product is zero
    terms: int = 1


def curvature_program(passes: Passes, weighted: bool) -> tuple[Program, Indices]:
    """Return the program, and the place in its sums of each entry of J'J."""
    phase, plan = Phase(), passes.plan
    passes.forward(phase)
    factors, step = _factors(passes, phase, passes.jacobian_factors(phase, weighted))
    held = passes.scratch.take(_HELD_ROWS)
    places = np.empty((plan.learnable, plan.learnable), np.intp)
    tables, table_size, sums = [], 0, SLOTS + 1  # the first sum stays zero
    for later, first in enumerate(factors):
        for second in factors[: later + 1]:
            deltas = _delta_pairs(first, second, step, plan.output_size)
            inputs = _pairs(first.inputs, second.inputs)
            delta_places, input_places = deltas.places[None, :, None, :], inputs.places[:, None, :, None]
            # The shorter list is held, and the other formed a few rows at a time.
            if len(deltas.table) <= len(inputs.table):
                short, long, block = deltas, inputs, input_places * len(deltas.table) + delta_places
            else:
                short, long, block = inputs, deltas, delta_places * len(inputs.table) + input_places
            block = np.where(delta_places < 0, SLOTS, block + sums).reshape(first.positions.size, -1)
            rows, columns = first.positions, second.positions
            places[np.ix_(rows, columns)] = block
            if first is not second:
                places[np.ix_(columns, rows)] = block.T
            short_at = BufferBlock(Buffer.TABLES, table_size, 2)
            long_at, origin = short_at.at(len(short.table)), _ORIGIN._replace(across=step)
            for start, count in _even_pieces(len(short.table)):
                results = BufferBlock(Buffer.SUMS, sums + start, len(short.table))
                phase.emit(Op.PAIRS, count, WINDOW, held, origin, d=short_at.at(start), variant=short.terms)
                phase.emit(
                    Op.OUTER, count, WINDOW, results, held, origin, long_at,
                    k=len(long.table), flags=Flag.PAIRED, variant=long.terms,
                )  # fmt: skip
            tables += [short.table.ravel(), long.table.ravel()]
            table_size += short.table.size + long.table.size
            sums += len(short.table) * len(long.table)
    return assemble([phase], passes.scratch.size, sums, np.concatenate(tables)), places


def _even_pieces(count: int) -> list[tuple[int, int]]:
    size = padded(-(-count // -(-count // _HELD_ROWS)), 2 * PAIR_BATCH) if count else 1
    return [(start, min(size, count - start)) for start in range(0, count, size)]


def _factors(passes: Passes, phase: Phase, seeds: BufferBlock) -> tuple[list[_Factors], int]:
    """Emit each output's backward pass. Return the layers' factors, and how far outputs' deltas lie apart."""
    layers, first_rows = passes.layers, dict(passes.output_rows())
    last = {i for i in first_rows if not passes.readers(i) and layers[i].transfer not in COUPLED}
    starts = np.cumsum([0, *(1 if index in last else layer.size for index, layer in enumerate(layers))])
    deltas = passes.scratch.take(int(starts[-1]) * passes.plan.output_size)
    for index, row in first_rows.items():
        for neuron in range(layers[index].size):
            own = deltas.at((row + neuron) * int(starts[-1]))
            homes = [own.at(int(start)) for start in starts[:-1]]
            _backward_from(passes, phase, index, neuron, seeds.at(row + neuron), homes, last)
    factors = []
    copies: dict[BufferBlock, BufferBlock] = {}
    for index, layer in enumerate(layers):
        neurons, inputs, positions = np.arange(layer.size), [], []
        for offset, columns, source in passes.learned(index):
            if source.buffer != Buffer.WORK:  # pairs are formed from scratch rows alone
                if source not in copies:
                    copies[source] = passes.scratch.take(columns)
                    phase.emit(Op.MULTIPLY, columns, WINDOW, copies[source], source, ONES)
                source = copies[source]
            inputs.append(source.offset + source.stride * np.arange(columns))
            positions.append(offset + np.arange(columns * layer.size))
        if inputs and layer.size:
            rows = deltas.offset + PITCH * (starts[index] + neurons * (index not in last))
            own_outputs = first_rows[index] + neurons if index in last else None
            factors.append(_Factors(rows, own_outputs, np.concatenate(inputs), np.concatenate(positions)))
    return factors, int(starts[-1]) * PITCH


def _backward_from(
    passes: Passes,
    phase: Phase,
    output: int,
    neuron: int,
    seed: BufferBlock,
    deltas: list[BufferBlock],
    last: set[int],
) -> None:
    """Emit one output's deltas. A last layer keeps only the row of the neuron that is that output."""
    frame = passes.rows
    for (index,), _ in reversed(passes.stages):
        layer, delta = passes.layers[index], deltas[index]
        if index in last:
            if index == output:
                slope = ONES if layer.transfer == Transfer.LINEAR else frame.net[index].at(neuron)
                phase.emit(Op.MULTIPLY, 1, WINDOW, delta, seed, slope)
            continue
        terms = []
        for tap in passes.readers(index):
            weights = passes.weights(tap).transposed()
            if tap.layer not in last:
                terms.append(WeightedSource(weights, passes.layers[tap.layer].size, deltas[tap.layer]))
            elif tap.layer == output:
                terms.append(WeightedSource(weights.at(0, neuron), 1, deltas[output]))
        if index == output:
            frame.combine(phase, delta, layer.size, [])
            phase.emit(Op.MULTIPLY, 1, WINDOW, delta.at(neuron), seed, ONES)
        passes.pull_back(phase, frame, index, delta, terms, index == output)


def _pairs(left: Indices, right: Indices) -> _Pairs:
    """List the products of two sets of rows, each once however often and in whichever order it occurs."""
    span = max(left.max(), right.max()) + 1
    keys = np.minimum.outer(left, right) * span + np.maximum.outer(left, right)
    distinct, places = np.unique(keys, return_inverse=True)
    return _Pairs(np.column_stack(np.divmod(distinct, span)), places.reshape(keys.shape))


def _delta_pairs(first: _Factors, second: _Factors, step: int, outputs: int) -> _Pairs:
    left, right = first.own_outputs, second.own_outputs
    if left is not None and right is not None:
        shared = left[:, None] == right
        i, j = np.nonzero(shared)
        table = np.column_stack([first.deltas[i], second.deltas[j]]) + step * left[i, None]
        return _Pairs(table, np.where(shared, np.arange(left.size)[:, None], -1))
    if left is not None:
        table, places, _ = _delta_pairs(second, first, step, outputs)
        return _Pairs(table, places.T)
    if right is None:
        return _pairs(first.deltas, second.deltas)._replace(terms=outputs)
    i, j = np.indices((first.deltas.size, second.deltas.size)).reshape(2, -1)
    table = np.column_stack([first.deltas[i], second.deltas[j]]) + step * right[j, None]
    return _Pairs(table, np.arange(i.size).reshape(-1, right.size))
