"""A Numba type for LANES doubles, with arithmetic. Explicit vectors leave nothing to the auto-vectoriser."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from nntool.kernels.codes import LANES
from nntool.kernels.memory import DOUBLE, WORD, pointer, primitive
from nntool.runtime.internals import cgutils

_DOUBLES, _WORDS = ir.VectorType(DOUBLE, LANES), ir.VectorType(WORD, LANES)


class _VectorType(types.Type):
    pass


vector = _VectorType("vector")
Vector = Any  # the annotation for a value of that type


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    """Emit the vector of the given lanes, which count on from `first` into `second`."""
    lanes = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


def broadcast(builder: Any, value: Any, lanes: int = LANES) -> Any:
    """Emit the vector that repeats a scalar."""
    one = builder.insert_element(ir.VectorType(DOUBLE, lanes)(ir.Undefined), value, WORD(0))
    return shuffle(builder, one, one, [0] * lanes)


def call_llvm(builder: Any, name: str, *arguments: Any) -> Any:
    """Emit a call of one of LLVM's functions of vectors."""
    kind = arguments[0].type
    signature = ir.FunctionType(kind, [kind] * len(arguments))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{kind.count}f64")
    return builder.call(function, arguments)


@lower_cast(types.Float, _VectorType)
def _from_scalar(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return broadcast(builder, value)


def _define_operator(function: Any, instruction: str) -> None:
    @type_callable(function)
    def infer(context: Any) -> Any:
        return lambda left, right: vector if vector in (left, right) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = zip(arguments, signature.args, strict=True)
        return getattr(builder, instruction)(*(context.cast(builder, *each, vector) for each in given))

    for operands in (vector, vector), (vector, types.float64), (types.float64, vector):
        lower_builtin(function, *operands)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@primitive(vector, vector)
def spread(builder: Any, value: Any) -> Any:
    """Return a scalar as a vector."""
    return value


@primitive(vector, types.int64)
def load(builder: Any, address: Any) -> Any:
    return builder.load(pointer(builder, address, _DOUBLES), align=8, typ=_DOUBLES)


@primitive(types.void, types.int64, vector)
def store(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, pointer(builder, address, _DOUBLES), align=8)


@primitive(types.void, *[types.int64] * 4)
def copy_lanes(builder: Any, target: Any, target_step: Any, source: Any, source_step: Any) -> None:
    """Copy LANES doubles that lie a step apart."""
    for _ in range(LANES):
        builder.store(builder.load(pointer(builder, source)), pointer(builder, target))
        source, target = builder.add(source, source_step), builder.add(target, target_step)


@primitive(vector, vector, vector, vector)
def fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c, fused where the CPU can."""
    return call_llvm(builder, "fmuladd", a, b, c)


@primitive(vector, vector)
def magnitude(builder: Any, a: Any) -> Any:
    return call_llvm(builder, "fabs", a)


@primitive(vector, vector)
def root(builder: Any, a: Any) -> Any:
    return call_llvm(builder, "sqrt", a)


@primitive(vector, vector, vector, vector, vector)
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` where a < b, and `otherwise` elsewhere, NaN included."""
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@primitive(vector, vector, vector, vector)
def if_nan(builder: Any, a: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_unordered("uno", a, a), then, otherwise)


@primitive(vector, vector, vector, vector)
def clip(builder: Any, a: Any, low: Any, high: Any) -> Any:
    """Limit a to low..high, keeping NaN."""
    a = builder.select(builder.fcmp_ordered("<", a, low), low, a)
    return builder.select(builder.fcmp_ordered(">", a, high), high, a)


@primitive(types.float64, vector)
def total(builder: Any, a: Any) -> Any:
    """Return the sum of the lanes."""
    while (half := a.type.count // 2) > 0:
        a = builder.fadd(shuffle(builder, a, a, range(half)), shuffle(builder, a, a, range(half, 2 * half)))
    return builder.extract_element(a, WORD(0))


@primitive(vector, vector)
def low_bits_as_exponent(builder: Any, a: Any) -> Any:
    """Return the power of two whose biased exponent is the low bits of a."""
    return builder.bitcast(builder.shl(builder.bitcast(a, _WORDS), _WORDS([52] * LANES)), _DOUBLES)


@primitive(vector, vector)
def exponent_as_low_bits(builder: Any, a: Any) -> Any:
    """Return 2^52 plus the biased exponent of a positive a."""
    exponent = builder.lshr(builder.bitcast(a, _WORDS), _WORDS([52] * LANES))
    return builder.bitcast(builder.or_(exponent, _WORDS([0x433 << 52] * LANES)), _DOUBLES)
