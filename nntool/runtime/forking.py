"""Locks and fork. A child has none of its parent's other threads, so a lock that one held would stay shut."""

import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
_on_fork = getattr(os, "register_at_fork", lambda **hooks: None)  # Windows has no fork


def in_child(function: Callable[[], None]) -> None:
    """Have each forked child call a function first."""
    _on_fork(after_in_child=function)


def fork_safe(lock: Any) -> Any:
    """Return the lock, for which a fork now waits. Locks are taken in the reverse order of these calls."""
    _on_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock


class cached_property(Generic[Value]):
    """As functools' of Python 3.12. In 3.11 that one holds a lock, which all instances share."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
