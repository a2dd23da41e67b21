"""A numba type for several floats at once, so that the unchanged equations run on vector registers."""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

from etsbook.search.problem import LANES

# Without Python's exceptions and numba's memory manager, the machine code needs neither to run.
FLAGS = {"error_model": "numpy", "_nrt": False}
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Let compiled code call a plain function, which stays as it is for Python."""
    register_jitable(**FLAGS)(function)
    return function


def inlined(function: _Function) -> _Function:
    register_jitable(forceinline=True, **FLAGS)(function)
    return function


_primitive: Callable[[Callable[..., Any]], Any] = intrinsic
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number, vector = context.cast(builder, value, kind, types.float64), _VECTOR(ir.Undefined)
    for lane in range(LANES):
        vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
    return vector


def _define(function: Any, instruction: str, operands: int) -> None:
    """Teach numba that `function` of lanes, or of lanes and a number, is one LLVM instruction or intrinsic."""

    def unary(value: Any) -> Any:
        return _LANES if value == _LANES else None

    def binary(left: Any, right: Any) -> Any:
        return unary(left) or unary(right)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [_as_vector(context, builder, *pair) for pair in zip(values, signature.args, strict=True)]
        if not instruction.startswith("llvm."):
            return getattr(builder, instruction)(*vectors)
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * operands)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"{instruction}.v{LANES}f64"), vectors)

    type_callable(function)(lambda _: unary if operands == 1 else binary)
    for kinds in [(_Lanes,)] if operands == 1 else [(_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)]:
        lower_builtin(function, *kinds)(lower)


_define(operator.add, "fadd", 2)
_define(operator.sub, "fsub", 2)
_define(operator.mul, "fmul", 2)
_define(operator.truediv, "fdiv", 2)
_define(operator.pow, "llvm.pow", 2)
_define(abs, "llvm.fabs", 1)
_define(math.log, "llvm.log", 1)
_define(math.exp, "llvm.exp", 1)


def _row(builder: Any, buffer: Any, row: Any) -> Any:
    return builder.gep(builder.bitcast(buffer, _VECTOR.as_pointer()), [row])


@_primitive
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _LANES(number), lambda context, builder, _, values: _as_vector(context, builder, values[0], number)


@_primitive
def load(_: Any, buffer: Any, row: Any) -> Any:
    """A row of a buffer that is laid out by row and lane."""
    return _LANES(buffer, types.intp), lambda _, builder, __, values: builder.load(_row(builder, *values), align=8)


@_primitive
def store(_: Any, buffer: Any, row: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        builder.store(values[2], _row(builder, *values[:2]), align=8)
        return context.get_dummy_value()

    return types.none(buffer, types.intp, _LANES), lower
