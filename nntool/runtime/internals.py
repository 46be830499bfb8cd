"""Every private interface of Numba and llvmlite that nntool uses. Review this file to raise Numba's bound.

One that has gone does not stop the import. Kernels then go without the disk cache, the guard against a fork
in mid-compilation or the blocking for this CPU, or else say what is missing when they compile.
"""

import contextlib
import pkgutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, Protocol

import numba


class _Missing:
    """Stands in for an interface that has gone. It is false, and any use of it says what to install."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> "_Missing":
        return self

    def __call__(self, *arguments: object) -> NoReturn:
        raise RuntimeError(
            f"nntool needs {self._name}, which is not there with Numba {numba.__version__}. "
            "Install nntool again, so that pip chooses a Numba that fits."
        )


def _find(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return _Missing(name)


cgutils = _find("numba.core.cgutils:")
compiler_lock = _find("numba.core.compiler_lock:global_compiler_lock") or threading.RLock()
llvm_lock = _find("llvmlite.binding.ffi:lib._lock._lock") or threading.RLock()
_target = _find("numba.core.registry:cpu_target")
_FunctionCache = _find("numba.core.caching:FunctionCache")
_dumps = _find("numba.core.serialize:dumps")

# Options of njit. The second is for a function that also allocates nothing.
NO_C_CALLERS = {"no_cfunc_wrapper": True}
ONLY_KERNEL_CALLERS = NO_C_CALLERS | {"no_cpython_wrapper": True, "_nrt": False}


def target_cpu() -> tuple[str, list[str]]:
    """Return LLVM's triple and features of the CPU that is compiled for."""
    try:
        triple, _, features = _target.target_context.codegen().magic_tuple()
    except (AttributeError, RuntimeError):
        return "", []
    return triple, features.split(",")


class CodeStore(Protocol):
    """Keeps a kernel's compiled code, under a text that names the signature and the CPU."""

    def load(self, key: str) -> Any: ...

    def save(self, key: str, pickled: bytes) -> None: ...


def cache_in(dispatcher: Any, store_at: Callable[[Path], CodeStore], on_miss: Callable[[bool], None]) -> None:
    """Have a kernel load from and save to the store in Numba's cache folder.

    `on_miss` is called before it compiles, with whether the result will be kept.
    """
    try:
        cache = _FunctionCache(dispatcher.py_func)  # a RuntimeError if no folder is writable
        if not (_dumps and cache._cache_file):
            raise RuntimeError
        cache._cache_file = _Index(store_at(Path(cache.cache_path)))
        dispatcher._cache = _ReportingCache(cache, lambda: on_miss(True))
    except (AttributeError, RuntimeError):
        dispatcher._cache = _ReportingCache(getattr(dispatcher, "_cache", None), lambda: on_miss(False))


class _Index:
    """Takes the place of Numba's index file, whose keys are a signature, a CPU and a digest of the source."""

    def __init__(self, store: CodeStore) -> None:
        self._store = store

    def load(self, key: tuple[object, ...]) -> Any:
        return self._store.load(f"{key[0]}{key[1]}")

    def save(self, key: tuple[object, ...], compiled: object) -> None:
        self._store.save(f"{key[0]}{key[1]}", _dumps(compiled))


class _ReportingCache:
    """One of Numba's caches, which reports its misses."""

    def __init__(self, cache: Any, on_miss: Callable[[], None]) -> None:
        self._cache, self._on_miss = cache, on_miss

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, signature: object, context: object) -> Any:
        if (found := self._cache.load_overload(signature, context)) is None:
            self._on_miss()
        return found

    def save_overload(self, signature: object, compiled: object) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the next process time, not this one its run
            self._cache.save_overload(signature, compiled)
