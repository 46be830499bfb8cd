"""The one kernel behind every network: it runs a program of block operations on groups of columns.

A job's groups are dealt into a fixed number of chunks. Threads claim chunks from a board, and the
chunks' sums are added in order, so the result does not depend on who ran what.
"""

from typing import Any

import numpy as np
from numba import types

from nntool.kernels.codes import BUFFERS, INSTRUCTION, LANES, PAIR_BATCH, PITCH, TILE, Buffer, Flag, Op
from nntool.kernels.errors import measure
from nntool.kernels.memory import (
    address_of,
    atomic_add,
    atomic_read,
    atomic_write,
    give_way,
    read,
    read_word,
    record_reader,
    write,
    write_word,
)
from nntool.kernels.products import outer, product
from nntool.kernels.rows import copy, distance, form_pairs, multiply, row_product
from nntool.kernels.transfer import activate, normalise, softmax_slope
from nntool.kernels.vectors import load, store
from nntool.runtime.compiler import inlined, kernel, part, specialise

# `columns` is the total, a multiple of LANES, and each group but the last has `group_columns` of them.
# `pitches` say how far a buffer moves with each group (DATA, KEPT), thread (WORK) or chunk (SUMS).
JOB = np.dtype(
    [
        (name, np.int64)
        for name in ["cancelled", "columns", "chunks", "threads", "group_columns", "program", "length"]
    ]
    + [("bases", np.int64, BUFFERS), ("pitches", np.int64, BUFFERS)]
)
CANCELLED, COLUMNS, CHUNKS = 0, 1, 2  # the words of a job that change after it is built
WORK_HEADER = 2 * LANES  # WORK starts with the buffers' current addresses, then a batch of pairs
WORK_RESERVED = WORK_HEADER + PAIR_BATCH * PITCH
SLOTS = LANES  # SUMS starts with the slots of ERROR

# The words of a board. The last, which Python reads, is on a cache line of its own.
_UNCLAIMED, _HELPED, _FINISHED, _JOB, HELPERS = 0, 1, 2, 3, 16
BOARD_SIZE = 24
_PATIENCE = 2000  # times that a helper gives way before it leaves: about a millisecond

_WORDS = INSTRUCTION.itemsize // 8
_job_at, _instruction_at = record_reader(JOB), record_reader(INSTRUCTION)


@part
def _locate(operand: Any, bases: int, column: int) -> int:
    moved = ((column - operand.lag) & operand.mask) * operand.advance
    return read_word(bases + operand.buffer) + operand.offset + moved


@inlined
def _execute(first: int, count: int, bases: int, column: int, step: int, steps: int, width: int) -> None:
    """Run `count` instructions at each of `steps` columns."""
    for _ in range(steps):
        for index in range(count):
            op = _instruction_at(first + index * _WORDS)
            code = op.code
            c, a = _locate(op.c, bases, column), _locate(op.a, bases, column)
            n = op.n if op.n >= 0 else -op.n * width
            if code == Op.ACTIVATE:
                activate(op, c, a, n)
                continue
            b, d = _locate(op.b, bases, column), _locate(op.d, bases, column)
            if code == Op.ROW_PRODUCT:
                row_product(op, c, a, b, d, n)
            elif code == Op.PRODUCT:
                k = op.k if op.k >= 0 else -op.k * width
                product(
                    op.flags, op.m, n, k, c, op.c.stride, a, op.a.stride, op.a.across,
                    b, op.b.stride, d, op.d.stride, b + op.ahead, op.pace,
                )  # fmt: skip
            elif code == Op.OUTER:
                paired = op.flags & Flag.PAIRED.value
                batch = PAIR_BATCH if paired else op.k
                source, stride = (bases + WORK_HEADER, PITCH) if paired else (b, op.b.stride)
                for row in range(0, op.k, batch):
                    rows = min(batch, op.k - row)
                    if paired:
                        form_pairs(source, rows, b, d + 2 * row, op.variant, op.b.across, n)
                    outer(op.m, n, rows, c + row * op.c.stride, op.c.stride, a, op.a.stride, source, stride)
            elif code == Op.ERROR:
                slot = read_word(bases + Buffer.SUMS.value) + op.slot
                write(slot, read(slot) + measure(op, c, a, b, d, n))
            elif code == Op.MULTIPLY or code == Op.SCALE_ROWS:
                multiply(op, c, a, b, n)
            elif code == Op.COPY:
                copy(op, c, a, n)
            elif code == Op.PAIRS:
                form_pairs(c, op.m, a, d, op.variant, op.a.across, n)
            elif code == Op.NORMALISE:
                normalise(op, c, a, n)
            elif code == Op.SOFTMAX_SLOPE:
                softmax_slope(op, c, a, b, n)
            else:
                distance(op, c, a, b, n)
        column += step


@inlined
def _run_group(at: int, bases: int, columns: int) -> None:
    """Run the program of the job at an address: its phases, their windows, and their segments."""
    job = _job_at(at)
    phase_at, end = job.program, job.program + job.length * _WORDS
    while phase_at < end:
        phase = _instruction_at(phase_at)
        phase_end = phase_at + (1 + phase.m) * _WORDS
        windows = 1 if phase.flags & Flag.ONCE.value else (columns + TILE - 1) // TILE
        for window in range(windows):
            start = TILE * (windows - 1 - window if phase.flags & Flag.BACKWARD.value else window)
            width = min(TILE, columns - start)
            segment_at = phase_at + _WORDS
            while segment_at < phase_end and not atomic_read(at + CANCELLED):
                segment = _instruction_at(segment_at)
                step = segment.n if segment.n else width
                first = start
                steps = width // step
                if segment.flags & Flag.BACKWARD.value:
                    first, step = start + width - step, -step
                _execute(segment_at + _WORDS, segment.m, bases, first, step, steps, width)
                segment_at += (1 + segment.m) * _WORDS
        phase_at = phase_end


@inlined
def _run_chunk(at: int, chunk: int, seat: int) -> None:
    job = _job_at(at)
    work, sums = Buffer.WORK.value, Buffer.SUMS.value
    bases = job.bases[work] + job.pitches[work] * (chunk if job.chunks <= job.threads else seat)
    for buffer in range(BUFFERS):
        write_word(bases + buffer, job.bases[buffer])
    results = job.bases[sums] + job.pitches[sums] * chunk
    write_word(bases + work, bases)
    write_word(bases + sums, results)
    for word in range(0, job.pitches[sums], LANES):
        store(results + word, 0.0)
    groups = (job.columns + job.group_columns - 1) // job.group_columns
    for group in range(chunk * groups // job.chunks, (chunk + 1) * groups // job.chunks):
        for buffer in (Buffer.DATA.value, Buffer.KEPT.value):
            write_word(bases + buffer, job.bases[buffer] + job.pitches[buffer] * group)
        _run_group(at, bases, min(job.group_columns, job.columns - group * job.group_columns))


@part
def _add_chunks(job: Any, out: int, size: int) -> float:
    sums, pitch = job.bases[Buffer.SUMS.value], job.pitches[Buffer.SUMS.value]
    for chunk in range(1, job.chunks):
        for word in range(0, pitch, LANES):
            store(sums + word, load(sums + word) + load(sums + chunk * pitch + word))
    for index in range(size):
        write(out + index, read(sums + SLOTS + index))
    return read(sums)


@kernel
def _run(seat: int, job: Any, board: Any, weights: Any, out: Any) -> float:
    """In seat 0, run a job: fill `out` and return slot 0. In another, help with whatever is posted."""
    shared = address_of(board)
    if seat == 0:
        posted = _job_at(address_of(job))
        posted.bases[Buffer.WEIGHTS.value] = address_of(weights)
        write_word(shared + _JOB, address_of(job))
        write_word(shared + _HELPED, 0)
        write_word(shared + _FINISHED, 0)
        atomic_write(shared + _UNCLAIMED, posted.chunks)
    else:
        atomic_add(shared + HELPERS, 1)
    waited = taken = 0
    while waited < _PATIENCE:
        ticket = atomic_add(shared + _UNCLAIMED, -1) if atomic_read(shared + _UNCLAIMED) > 0 else 0
        if ticket > 0:  # only now is the posted job sure to stay alive
            at = read_word(shared + _JOB)
            # Helpers work from the far end, so that a chunk's data tends to stay in one core's cache.
            chunk = taken if seat == 0 else read_word(at + CHUNKS) - 1 - atomic_add(shared + _HELPED, 1)
            _run_chunk(at, chunk, seat)
            atomic_add(shared + _FINISHED, 1)
            waited, taken = 0, taken + 1
        elif seat == 0 and atomic_read(shared + _FINISHED) == job[CHUNKS]:
            return _add_chunks(_job_at(address_of(job)), address_of(out), out.size)
        else:
            give_way()
            waited += seat > 0
    atomic_add(shared + HELPERS, -1)
    return 0.0


machine = specialise(
    _run,
    types.int64,
    types.int64[::1],
    types.int64[::1],
    types.Array(types.float64, 1, "C", readonly=True),
    types.float64[::1],
)
