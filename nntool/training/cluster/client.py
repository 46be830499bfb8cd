"""What training and studies need of a `distributed.Client`."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from nntool.runtime.forking import fork_safe

_configuring = fork_safe(threading.Lock())  # all threads share Dask's settings


def is_client(value: Any) -> bool:
    """Tell whether a value is a Dask client. There can be none before its module is loaded."""
    return "distributed" in sys.modules and isinstance(value, sys.modules["distributed"].Client)


def seats(client: Any) -> list[str]:
    """Return a worker's address for each thread of the cluster, with the workers taking turns."""
    if client.asynchronous:
        raise TypeError("Expected a blocking Dask client, got one made with asynchronous=True.")
    if client.status != "running":
        raise RuntimeError(
            f"Expected a running Dask client, got one that is {client.status}. Make a new one."
        )
    threads = client.nthreads()
    if not threads:
        raise RuntimeError(
            "The Dask cluster has no workers. Start some, then call client.wait_for_workers(1)."
        )
    return [address for _, address in sorted((i, a) for a, count in threads.items() for i in range(count))]


def release(client: Any, futures: Any) -> None:
    """Free what the futures hold on the workers, and cancel the tasks that wait for them."""
    if client.status == "running":
        client.cancel(futures)


def unpin(client: Any, futures: list[Any], addresses: set[str]) -> None:
    """Let tasks that were sent to these workers run anywhere, once they have ended or a worker is lost.

    Even with allow_other_workers, Dask never gives a new worker a task that is pinned to a lost one.
    """
    lift = partial(client.sync, client.scheduler.set_restrictions, worker={each.key: () for each in futures})
    for future in futures:
        while not future.done():
            with suppress(TimeoutError):
                future.exception(timeout=0.2)
            if not future.done() and not addresses <= client.nthreads().keys():
                with suppress(KeyError):  # the scheduler has yet to receive some
                    lift()
                    return
        if future.status in ("error", "cancelled"):  # whoever asks for its result is told at once
            return
    lift()


def new_keys(name: str, count: int) -> list[tuple[str, int]]:
    """Name tasks as a group of their own. The scheduler would place a large group away from its data."""
    group = f"nntool-{name}-{uuid4().hex}"
    return [(group, index) for index in range(count)]


@contextmanager
def carrying_data() -> Iterator[None]:
    """Let tasks carry data with no warning. Unlike scattered data, it outlasts a lost worker."""
    import dask

    with _configuring, dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
        yield


def submit_data(client: Any, name: str, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Submit a task that carries data."""
    with carrying_data():
        return client.submit(function, *arguments, key=new_keys(name, 1)[0], **options)
