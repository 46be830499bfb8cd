"""Holding BLAS to one thread, safely when several Python threads do so at once.

Apple's Accelerate offers threadpoolctl no limit, so it keeps its own threads.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from nntool.runtime.forking import in_child


@cache
def _blas_pools() -> list[Any]:
    import scipy.linalg  # noqa: F401  (the controller sees only the libraries already loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


class _OneThread:
    """Holds BLAS to one thread while any Python thread is inside, and restores it when the last leaves."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.counts: list[int] = []

    @contextmanager
    def hold(self) -> Iterator[None]:
        pools = _blas_pools()
        with self.lock:
            if not self.users:
                self.counts = [pool.get_num_threads() for pool in pools]
                for pool in pools:
                    pool.set_num_threads(1)
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if not self.users:
                    for pool, count in zip(pools, self.counts, strict=True):
                        pool.set_num_threads(count)


ONE_BLAS_THREAD = _OneThread()
in_child(ONE_BLAS_THREAD.reset)
