"""Raw memory for kernels. An address counts 8-byte words, so that ``address + i`` is element i."""

import sys
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from nntool.runtime.internals import cgutils

DOUBLE, WORD = ir.DoubleType(), ir.IntType(64)


def primitive(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of fixed types from ``emit(builder, *arguments)``."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            given = zip(cgutils.unpack_tuple(builder, packed[0]), signature.args[0], parameters, strict=True)
            value = emit(builder, *(context.cast(builder, *argument) for argument in given))
            return context.get_dummy_value() if result is types.void else value

        def infer(context: Any, *arguments: Any) -> Any:
            return result(types.StarArgTuple.from_types(arguments)), generate

        infer.__name__, infer.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(infer)

    return define


def pointer(builder: Any, address: Any, to: Any = DOUBLE) -> Any:
    """Emit the pointer that an address stands for."""
    # Kernels are blocked by hand, and LLVM's own unrolling would only lengthen their compilation.
    builder.function.attributes.add("optsize")
    return builder.inttoptr(builder.shl(address, WORD(3)), to.as_pointer())


def record_reader(dtype: np.dtype[Any]) -> Any:
    """Make an intrinsic that views the memory at an address as one record."""
    record = ir.ArrayType(ir.IntType(8), dtype.itemsize)
    return primitive(numba.from_dtype(dtype), types.int64)(lambda builder, at: pointer(builder, at, record))


@primitive(types.float64, types.int64)
def read(builder: Any, address: Any) -> Any:
    return builder.load(pointer(builder, address))


@primitive(types.void, types.int64, types.float64)
def write(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, pointer(builder, address))


@primitive(types.int64, types.int64)
def read_word(builder: Any, address: Any) -> Any:
    return builder.load(pointer(builder, address, WORD))


@primitive(types.void, types.int64, types.int64)
def write_word(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, pointer(builder, address, WORD))


@primitive(types.int64, types.int64)
def atomic_read(builder: Any, address: Any) -> Any:
    return builder.load_atomic(pointer(builder, address, WORD), "acquire", 8, typ=WORD)


@primitive(types.void, types.int64, types.int64)
def atomic_write(builder: Any, address: Any, value: Any) -> None:
    builder.atomic_rmw("xchg", pointer(builder, address, WORD), value, "acq_rel")


@primitive(types.int64, types.int64, types.int64)
def atomic_add(builder: Any, address: Any, value: Any) -> Any:
    """Add to a word and return what it held."""
    return builder.atomic_rmw("add", pointer(builder, address, WORD), value, "acq_rel")


@primitive(types.void)
def give_way(builder: Any) -> None:
    """Offer the core to another thread, so that waiting costs a busy machine little."""
    name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
    builder.call(
        cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.IntType(32), []), name), []
    )


def _address_of(context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.lshr(builder.ptrtoint(data, WORD), WORD(3))

    return types.int64(array), generate


address_of: Any = intrinsic(_address_of)
