"""A program bound to its data, ready to run on any weights."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from nntool.engine.program import Program, padded
from nntool.kernels.codes import LANES
from nntool.kernels.machine import BOARD_SIZE, CANCELLED, COLUMNS, machine
from nntool.kernels.pool import THREADS, Errand, run_with_help
from nntool.objective import Array

# Sizes in multiply-adds, of which a core does some 40,000 a microsecond.
_SHARED_COST = 400_000  # the least that is worth sharing; four times as much gets twice the chunks
_LONG_COST = 2e9  # from here a job could keep Ctrl-C waiting
_COST_PER_SUM = 200  # likewise, for each sum that a chunk must clear and have added up
_MOST_CHUNKS = 64
_MOST_SUMS = 2**25  # over all chunks


def _address(array: Any) -> int:
    """Return an array's address in words, which is how the machine counts."""
    address = ctypes.addressof(ctypes.c_char.from_buffer(array))  # a fifth of the time of array.ctypes
    if address & 7:
        raise ValueError("The engine needs arrays that start on a multiple of 8 bytes. Pass a copy.")
    return address >> 3


def aligned(rows: int, columns: int) -> Array:
    """Return zeros that start on a cache line."""
    raw = np.zeros(rows * columns + LANES)
    start = -_address(raw) % LANES
    return raw[start : start + rows * columns].reshape(rows, columns)


def _chunk_count(cost: float, groups: int, sums: int) -> int:
    """Return a power of two that depends on the job alone, since the order of the sums depends on it."""
    if cost < _SHARED_COST:
        return 1
    by_sums = min((cost / (_COST_PER_SUM * sums)) ** 0.5 * 2, max(_MOST_SUMS / sums, 2))
    most = min((cost / _SHARED_COST) ** 0.5 * 2, by_sums, groups, _MOST_CHUNKS)
    return 1 << max(int(most).bit_length() - 1, 0)


class Job:
    """Runs a program over `columns` packed columns. One thread may use it at a time.

    Attributes
    ----------
    run : callable
        ``run(weights, out)`` fills `out` with the sums after the slots, and returns slot 0.
    sums : ndarray
        All the sums of the last run.
    """

    def __init__(
        self, program: Program, data: Array, constants: Array, columns: int, group_columns: int,
        kept: Array | None = None,
    ) -> None:  # fmt: skip
        cost = program.cost * columns
        chunks = _chunk_count(cost, -(-columns // group_columns), program.sums)
        threads = min(chunks, THREADS)
        work, sums = aligned(threads, padded(program.work)), aligned(chunks, padded(program.sums))
        kept = data if kept is None else kept
        buffers = (data, work, sums, constants, program.tables, kept)
        self._owned = (program, buffers)  # the job holds only their addresses
        header = (
            0,
            padded(columns),
            chunks,
            threads,
            group_columns,
            _address(program.code),
            len(program.code),
        )
        bases = (0, *map(_address, buffers))
        pitches = (0, data.shape[1], work.shape[1], sums.shape[1], 0, 0, kept.shape[1])
        self._job = np.array([*header, *bases, *pitches])
        self.sums = sums[0]
        board = np.zeros(BOARD_SIZE, np.int64)
        self.run: Callable[[Array, Array], float] = functools.partial(machine(), 0, self._job, board)
        if threads > 1:
            self.run = functools.partial(run_with_help, threads - 1, self._job, board)
        if cost > _LONG_COST:
            self.run = functools.partial(_run_interruptibly, self.run, self._job, self._owned)

    def narrow(self, columns: int) -> None:
        """Run on only the first columns from now on."""
        self._job[COLUMNS] = padded(columns)


def _run_interruptibly(
    run: Callable[[Array, Array], float], job: np.ndarray, owned: object, weights: Array, out: Array
) -> float:
    """Run on another thread, since Python handles a signal only once a kernel has returned."""
    job[CANCELLED], errand = 0, None
    try:
        # After a second Ctrl-C nobody waits for the thread, so it must hold the job's buffers itself.
        errand = Errand(lambda buffers=owned: run(weights, out))  # type: ignore[misc]
        return errand.result()
    except BaseException:
        job[CANCELLED] = 1
        if errand:
            errand.wait()
        raise
