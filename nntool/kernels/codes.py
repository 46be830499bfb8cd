"""The integer codes that programs and kernels agree on."""

from enum import IntEnum

import numpy as np


class Transfer(IntEnum):
    """A layer's transfer function a(n)."""

    LINEAR = 0
    TANH = 1
    LOGISTIC = 2
    RECTIFIER = 3  # max(n, 0)
    CLIP_UNIT = 4  # n clipped to 0..1
    CLIP_SYMMETRIC = 5  # n clipped to -1..1
    GAUSSIAN = 6  # exp(-n^2)
    TRIANGLE = 7  # max(1 - |n|, 0)
    ELLIOT = 8  # n / (1 + |n|)
    ELLIOT_SQUARED = 9  # sign(n) n^2 / (1 + n^2)
    INVERSE = 10  # 1 / n
    STEP = 11  # 1 where n >= 0, else 0
    SIGN = 12  # 1 where n >= 0, else -1
    SOFTMAX = 13
    NORMALISED_GAUSSIAN = 14  # softmax(-n^2)
    WINNER = 15  # 1 at the first maximum, else 0


class Op(IntEnum):
    """An instruction. It writes the block c from the blocks a, b and d, which have m rows of n columns."""

    PRODUCT = 0  # c = a b, where a is m x k; meanwhile prefetch from b + ahead, `pace` words a turn
    ACTIVATE = 1  # c = f(a), and a = f'(a)
    OUTER = 2  # c += b a', where b has k rows
    ERROR = 3  # sums[slot] += the error of outputs a against targets b, and c = its derivative
    MULTIPLY = 4  # c = a * b
    SCALE_ROWS = 5  # c[i, :] = a[i, :] * b[i]
    COPY = 6  # c = a, one element at a time, so any strides will do
    PAIRS = 7  # c[i] = products of the rows of a that the table d lists
    NORMALISE = 8  # c = a over its column sums, or softmax(a), or the winner in a
    SOFTMAX_SLOPE = 9  # c = the Jacobian of softmax at the outputs b, times a
    DISTANCE = 10  # c[i] = the distance from row i of a (m x k) to each column of b
    ROW_PRODUCT = 11  # PRODUCT for m = 1, with the least delay, since a loop's next step waits for it
    PHASE = 12  # run the next m instructions on each window of columns
    SEGMENT = 13  # run the next m instructions on the whole window, or every n columns of it


class Flag(IntEnum):
    """Bits that modify an instruction."""

    ADD = 1  # add to what c holds
    BIAS = 2  # PRODUCT: add d[i] to row i
    TIMES = 4  # PRODUCT: then multiply by d
    PAIRED = 8  # OUTER: form the rows of b as PAIRS does
    WEIGHTED = 16  # ERROR: the error weights lie k rows below the targets
    NEGATE = 32  # DISTANCE
    BACKWARD = 64  # PHASE, SEGMENT: last columns first
    ONCE = 128  # PHASE: the first window only


class ErrorKind(IntEnum):
    """What ERROR computes. The first four are the terms of a loss."""

    SQUARED = 0
    ABSOLUTE = 1
    CROSS_ENTROPY = 2
    BINARY_CROSS_ENTROPY = 3
    ROOT_WEIGHT = 4  # c = the factor on each output's row of the Jacobian
    OUTPUT = 5  # c = the outputs in the targets' units


class Buffer(IntEnum):
    """Where an operand lies."""

    WEIGHTS = 0
    DATA = 1  # the packed columns of the current group
    WORK = 2  # this thread's scratch space
    SUMS = 3  # this chunk's results
    CONSTANTS = 4
    TABLES = 5
    KEPT = 6  # what a line keeps for the current group


BUFFERS = len(Buffer)
LANES = 8  # columns in a vector; narrower CPUs split it over several registers
TILE = 128  # columns in a window
PITCH = TILE + LANES  # between the rows of a tile; a power of two would map them to the same cache sets
PAIR_BATCH = 6  # rows of pairs that OUTER forms at a time

# An operand's first element is at buffer + offset + ((column - lag) & mask) * advance. Its rows are
# `stride` apart and its columns `across`. A negative size is that multiple of the window's width.
OPERAND = np.dtype(
    [(name, np.int64) for name in ["buffer", "offset", "stride", "across", "advance", "lag", "mask"]]
)
INSTRUCTION = np.dtype(
    [(name, np.int64) for name in ["code", "variant", "flags", "slot", "m", "n", "k", "ahead", "pace"]]
    + [(name, OPERAND) for name in "cabd"]
)
