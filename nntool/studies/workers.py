"""Where a study's runs take place: in this process, on this machine's cores, or on a user's cluster.

Short runs spend their time in Python, so threads would slow them down. Processes do not, but take about a
second to start. A study therefore begins here, and moves to processes once it proves long enough.
"""

import math
import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from nntool.kernels.pool import THREADS
from nntool.params import YES_OR_NO
from nntool.studies.design import Design, RunKey
from nntool.studies.runs import Run, failure, run_job
from nntool.training.cluster.client import is_client, release, seats, submit_data

WORTH_A_POOL = 2.5  # seconds of work left
PATIENCE = 0.5  # a run that takes longer starts again in the pool
SAMPLE = 16  # runs from which to judge the rest
SETUP = 0.0005  # roughly what a run takes besides its training
BATCH = 0.1  # seconds of work that go to a process at once
MOST_PENDING = 2000  # tasks handed over and not yet ended

Pending = dict[Future[Any], list[RunKey]]


def read_parallel(useParallel: Any) -> Any:
    """Return the user's Dask client or executor, or whether to use this machine's cores."""
    if is_client(useParallel) or isinstance(useParallel, Executor):
        return useParallel
    return YES_OR_NO._replace(description='"yes", "no", a distributed.Client or an executor').check(
        "useParallel", useParallel
    )


def run_all(design: Design, jobs: list[RunKey], keep: bool, parallel: Any) -> Generator[Run, None, None]:
    """Yield each job's run as it ends. Closing the iterator abandons the others."""
    if is_client(parallel):
        yield from _run_on_cluster(parallel, design, jobs, keep)
        return
    if not isinstance(parallel, bool):
        yield from _run_on_shared(parallel, design, jobs, keep)
        return
    # A daemon, such as a worker of multiprocessing's Pool, may start no processes.
    alone = not parallel or THREADS == 1 or multiprocessing.current_process().daemon
    spent = 0.0
    for done, job in enumerate(jobs):
        left, each = len(jobs) - done, spent / max(done, 1) + SETUP
        here = alone or left == 1
        long = not here and (done >= SAMPLE or spent > PATIENCE) and each * left > WORTH_A_POOL
        run = None if long else run_job(design, job, keep, math.inf if here else PATIENCE)
        if run is None:
            yield from _run_in_pool(design, jobs[done:], keep, math.ceil(BATCH / each) if long else 1)
            return
        spent += 0 if run.failed else run.time
        yield run


def _run_in_pool(design: Design, jobs: list[RunKey], keep: bool, batch: int) -> Iterator[Run]:
    import loky  # its workers do not run the user's script again, and accept functions from a notebook

    pool = loky.ProcessPoolExecutor(
        min(THREADS, loky.cpu_count(), len(jobs)),
        timeout=60,  # workers leave by themselves if this process is killed
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield from _run_on(pool.submit, {}, design, jobs, keep, batch)
    finally:
        pool.shutdown(kill_workers=True)


def _run_on_cluster(client: Any, design: Design, jobs: list[RunKey], keep: bool) -> Iterator[Run]:
    seats(client)
    # The data is sent once, and each run gets it from this future.
    held = submit_data(client, "design", partial(Design, *design))
    try:
        # Not through client.get_executor, whose futures never end if the cluster is lost.
        yield from _run_on(partial(client.submit, pure=False), {}, held, jobs, keep, 1)
    finally:
        release(client, held)  # and with it every run that waits for it


def _run_on_shared(executor: Executor, design: Design, jobs: list[RunKey], keep: bool) -> Iterator[Run]:
    pending: Pending = {}
    try:
        yield from _run_on(executor.submit, pending, design, jobs, keep, 1)
    finally:
        for future in pending:
            future.cancel()


def _run_on(
    submit: Callable[..., Any], pending: Pending, design: Design, jobs: list[RunKey], keep: bool, batch: int
) -> Iterator[Run]:
    ended: SimpleQueue[Future[Any]] = SimpleQueue()

    def collect(most_left: int) -> Iterator[Run]:
        while len(pending) > most_left or not ended.empty():
            try:
                future = ended.get(timeout=0.05)  # on Windows, Ctrl-C cannot end a wait
            except Empty:
                continue
            yield from _runs_of(future, pending.pop(future))

    for start in range(0, len(jobs), batch):
        part = jobs[start : start + batch]
        try:
            future = submit(_run_batch, design, part, keep)
        except BrokenExecutor as error:
            yield from (failure(job, error) for job in part)
        else:
            pending[future] = part
            future.add_done_callback(ended.put)
        yield from collect(MOST_PENDING)  # a run is safe as soon as it ends, however many wait behind it
    yield from collect(0)


def _runs_of(future: Future[Any], jobs: list[RunKey]) -> list[Run]:
    try:
        return future.result()
    except CancelledError:  # the whole study was, so no run is to blame
        raise
    except Exception as error:
        return [failure(job, error) for job in jobs]


def _run_batch(design: Design, jobs: list[RunKey], keep: bool) -> list[Run | None]:
    return [run_job(design, job, keep) for job in jobs]
