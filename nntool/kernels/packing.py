"""Gathering the caller's columns into the groups that the machine reads."""

from typing import Any

import numpy as np
from numba import types

from nntool.kernels.codes import LANES
from nntool.kernels.memory import address_of, read, read_word, write
from nntool.kernels.vectors import fma, load, spread, store, total
from nntool.runtime.compiler import kernel, specialise


@kernel
def _pack(groups: Any, width: int, x: Any, columns: Any, table: Any, pad_with_nan: bool) -> tuple[int, int]:
    """Fill groups x rows x pitch, `width` columns a group, and count the NaN and the infinite values.

    Row i of the table is (source row, columns ahead, offset, gain, shift). The columns are padded to
    whole vectors; padding, like a column of -1, is NaN or else repeats the first.
    """
    missing = infinite = 0
    across = x.strides[1] // 8
    for group in range((columns.size + width - 1) // width):
        first = group * width
        count = min(width, columns.size - first)
        wanted = address_of(columns) + first
        lowest, whole = columns[first], count // LANES * LANES
        adjacent, gaps = across == 1, False
        for place in range(count):
            adjacent &= read_word(wanted + place) == lowest + place
            gaps |= read_word(wanted + place) < 0
        for row in range(table.shape[0]):
            source = address_of(x) + int(table[row, 0]) * (x.strides[0] // 8) + int(table[row, 1]) * across
            target = address_of(groups) + (group * groups.strides[0] + row * groups.strides[1]) // 8
            offset, gain, shift = table[row, 2], table[row, 3], table[row, 4]
            done = 0
            if not gaps:
                if not adjacent:
                    for place in range(whole):
                        write(target + place, read(source + read_word(wanted + place) * across))
                raw, faults = source + lowest if adjacent else target, spread(0.0)
                for place in range(0, whole, LANES):
                    values = (load(raw + place) - offset) * gain + shift
                    store(target + place, values)
                    faults = fma(values, 0.0, faults)
                done = whole if total(faults) == 0 else 0
            # What is left, and any row with a NaN or an infinity in it, goes one value at a time.
            for place in range(done, (count + LANES - 1) // LANES * LANES):
                column = read_word(wanted + place) if place < count else -1
                value = np.nan
                if column >= 0 or not pad_with_nan:
                    value = (
                        read(source + (lowest if column < 0 else column) * across) - offset
                    ) * gain + shift
                if column >= 0 and value - value != 0:
                    missing += value != value
                    infinite += value == value
                write(target + place, value)
    return missing, infinite


pack = specialise(
    _pack,
    types.float64[:, :, :],
    types.int64,
    types.Array(types.float64, 2, "A", readonly=True),
    types.Array(types.intp, 1, "C", readonly=True),
    types.Array(types.float64, 2, "C", readonly=True),
    types.boolean,
)
