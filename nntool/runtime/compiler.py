"""How kernels are compiled."""

import functools
from collections.abc import Callable
from typing import Any

import numba

from nntool.runtime.cache import cache
from nntool.runtime.forking import fork_safe
from nntool.runtime.internals import NO_C_CALLERS, ONLY_KERNEL_CALLERS, compiler_lock, llvm_lock

fork_safe(llvm_lock)
fork_safe(compiler_lock)

_jit: Any = numba.njit  # its stubs lack the options below
# A part of a kernel. It allocates nothing and Python never calls it, which halves its compile time.
part = _jit(error_model="numpy", **ONLY_KERNEL_CALLERS)
# A part with one caller. Merged into it before typing, its callees are not optimised once more.
inlined = _jit(inline="always")


def kernel(function: Callable[..., Any]) -> Any:
    """Make an entry point that compiles on first use, releases the GIL, and is cached on disk."""
    dispatcher = _jit(nogil=True, error_model="numpy", **NO_C_CALLERS)(function)
    cache(dispatcher)
    return dispatcher


def specialise(dispatcher: Any, *argument_types: Any) -> Callable[[], Any]:
    """Return a getter of the kernel compiled for one signature, to which other array types convert."""

    @functools.cache
    def compiled() -> Any:
        if not hasattr(dispatcher, "signatures"):
            raise RuntimeError("nntool's kernels work only when compiled. Unset NUMBA_DISABLE_JIT.")
        with compiler_lock:
            if not dispatcher.signatures:
                dispatcher.compile(argument_types)
            dispatcher.disable_compile()
        return dispatcher

    return compiled
