"""The threads that help with large jobs.

A helper stays inside the kernel for a moment after each job, so the next epoch finds it ready and
neither the GIL nor the scheduler is involved. One caller has the pool at a time; the others work alone.

Only the locks, queues and threads that are written in C are used. Ctrl-C can land between any two lines of
an executor and leave it locked, and an executor refuses work once the main thread has ended.
"""

import _thread
import contextlib
import contextvars
import functools
from collections import deque
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

import numba
import numpy as np

from nntool.kernels.machine import BOARD_SIZE, HELPERS, machine
from nntool.runtime.forking import in_child

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
NOTHING = np.empty(0)
Result = TypeVar("Result")
_alone = contextvars.ContextVar("alone", default=False)


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Keep the jobs that this thread runs off the other cores. Their results do not change."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


class Errand(Generic[Result]):
    """A call on a new thread, which keeps its arguments alive until it ends."""

    def __init__(self, call: Callable[[], Result]) -> None:
        self._returned: list[Result] = []
        self._raised: list[BaseException] = []
        self._running = _thread.allocate_lock()
        self._running.acquire()
        _thread.start_new_thread(contextvars.copy_context().run, (self._run, call))

    def _run(self, call: Callable[[], Result]) -> None:
        try:
            self._returned.append(call())
        except BaseException as error:
            self._raised.append(error)
        self._running.release()

    def wait(self) -> None:
        while not (self._returned or self._raised):
            self._running.acquire(timeout=0.05)  # a signal that another thread took would not end the wait

    def result(self) -> Result:
        self.wait()
        if self._raised:
            raise self._raised[0]
        return self._returned[0]


class _Pool:
    """A seat owns a share of each job's scratch space, so it has one thread, for good."""

    def __init__(self) -> None:
        self.board = np.zeros(BOARD_SIZE, np.int64)
        self.taken = _thread.allocate_lock()
        self.bells: list[SimpleQueue[None]] = []

    def run(self, helpers: int, job: Any, own_board: Any, weights: Any, out: Any) -> float:
        if _alone.get() or self.taken.locked():
            return machine()(0, job, own_board, weights, out)
        with self.taken:
            if self.board[HELPERS] < helpers:
                self._wake(helpers)
            return machine()(0, job, self.board, weights, out)

    def _wake(self, count: int) -> None:
        while len(self.bells) < count:
            self.bells.append(SimpleQueue())
            _thread.start_new_thread(self._help, (len(self.bells), self.bells[-1]))
        for bell in self.bells[:count]:
            if bell.empty():
                bell.put(None)

    def _help(self, seat: int, bell: SimpleQueue[None]) -> None:
        while True:
            bell.get()
            machine()(seat, self.board, self.board, NOTHING, NOTHING)


def run_with_help(helpers: int, job: Any, own_board: Any, weights: Any, out: Any) -> float:
    return _pool.run(helpers, job, own_board, weights, out)


def run_together(function: Callable[..., Result], *arguments: Any, most: int) -> Result:
    """Return ``function(*arguments, True)``, while other threads make the same call with False."""
    for _ in range(0 if _alone.get() else min(THREADS, most) - 1):
        Errand(functools.partial(function, *arguments, False))
    return function(*arguments, True)


def run_each(task: Callable[[int], Result], items: range) -> list[Result]:
    """Return the results of independent tasks, which share the cores if there are plenty of them."""
    if len(items) < 3 * THREADS or THREADS == 1 or _alone.get():
        return [task(item) for item in items]
    waiting, results = deque(items), {}

    def work() -> None:
        _alone.set(True)
        try:
            while True:
                try:
                    item = waiting.popleft()
                except IndexError:
                    return
                results[item] = task(item)
        finally:
            waiting.clear()  # a failure stops the others too

    others = [Errand(work) for _ in range(THREADS - 1)]
    contextvars.copy_context().run(work)
    for other in others:
        other.result()
    return [results[item] for item in items]


def _start_afresh() -> None:
    global _pool
    _pool = _Pool()


_pool = _Pool()
in_child(_start_afresh)
