"""Learning in one layer, a column at a time. Neurons lie along the lanes, since a column cannot fill them."""

import math
from typing import Any

import numpy as np
from numba import from_dtype, types

from nntool.kernels.codes import INSTRUCTION, LANES, Transfer
from nntool.kernels.memory import address_of, read, write
from nntool.kernels.transfer import activate
from nntool.kernels.vectors import fma, load, spread, store
from nntool.runtime.compiler import kernel, specialise

ERROR_RATE, NORMALISED_RATE, OUTPUT_RATE, BLOCK = range(4)  # the columns of `rates`


@kernel
def _present(
    matrices: Any, scratch: Any, transfer: Any, rates: Any, unscaling: Any, table: Any,
    x: Any, t: Any, factors: Any, y: Any, columns: Any, width: int, first: int, last: int,
) -> None:  # fmt: skip
    """Present columns[first:last], skipping -1, and update the weights after every `width` of them.

    `matrices` is the weights and their pending change, each sources x padded neurons. The sources are the
    rows of `pack`'s table, then any bias. Each has its rates and the number of its block. `unscaling` is each
    output's offset, gain and shift. `factors` weight the errors and `y` takes the outputs, unless empty.
    """
    _, sources, pitch = matrices.shape
    weights = address_of(matrices)
    pending = weights + sources * pitch
    changed = weights if width == 1 else pending
    net = address_of(scratch)
    out = net if transfer[0].variant == Transfer.LINEAR else net + pitch
    error, p = net + 2 * pitch, net + 3 * pitch
    lengths = p + sources
    normalising = False
    for source in range(sources):
        write(p + source, 1.0)
        normalising |= rates[source, NORMALISED_RATE] != 0
    remaining = width - first % width
    for place in range(first, last):
        column = columns[np.uintp(place)]
        if column >= 0:
            for row in range(table.shape[0]):
                value = x[np.uintp(table[row, 0]), np.uintp(column + np.intp(table[row, 1]))]
                write(p + row, (value - table[row, 2]) * table[row, 3] + table[row, 4])
            # Summed in the machine's order, so that a hard limit falls on the same side in both.
            for lane in range(0, pitch, LANES):
                summed = spread(0.0)
                for source in range(sources):
                    summed = fma(load(weights + source * pitch + lane), read(p + source), summed)
                store(net + lane, summed)
            if out != net:
                activate(transfer[0], out, net, pitch)
            for neuron in range(t.shape[0]):
                gain = unscaling[neuron, 1]
                output = (read(out + neuron) - unscaling[neuron, 0]) * gain + unscaling[neuron, 2]
                if y.size:
                    y[neuron, np.uintp(column)] = output
                target = t[neuron, np.uintp(column)]
                factor = factors[neuron, np.uintp(column)] if factors.size else 1.0
                write(error + neuron, (target - output) * (factor / gain) if target == target else 0.0)
            if normalising:
                for source in range(sources):
                    write(lengths + source, 1.0)
                for source in range(sources):
                    length = lengths + np.intp(rates[source, BLOCK])
                    write(length, read(length) + read(p + source) * read(p + source))
            for source in range(sources):
                rate = rates[source, ERROR_RATE]
                if normalising:
                    length = lengths + np.intp(rates[source, BLOCK])
                    rate += rates[source, NORMALISED_RATE] / math.sqrt(read(length))
                by_error, by_output = rate * read(p + source), rates[source, OUTPUT_RATE] * read(p + source)
                for lane in range(0, pitch, LANES):
                    at = changed + source * pitch + lane
                    moved = fma(load(error + lane), by_error, load(at))
                    store(at, fma(load(out + lane), by_output, moved) if by_output else moved)
        remaining -= 1
        if remaining == 0 and width > 1:
            remaining = width
            for word in range(0, sources * pitch, LANES):
                store(weights + word, load(weights + word) + load(pending + word))
                store(pending + word, 0.0)


_TABLE = types.Array(types.float64, 2, "C", readonly=True)
_DATA = types.Array(types.float64, 2, "A", readonly=True, aligned=False)
present = specialise(
    _present,
    types.float64[:, :, ::1],
    types.float64[::1],
    types.Array(from_dtype(INSTRUCTION), 1, "C", aligned=False),
    *[_TABLE] * 3,
    *[_DATA] * 3,
    types.float64[:, ::1],
    types.Array(types.intp, 1, "C", readonly=True),
    *[types.int64] * 3,
)
