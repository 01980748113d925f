"""Vectors, and the `formula` decorator that lets one piece of maths serve floats and lanes.

A formula is straight-line Python. Where a kernel calls it, it runs once on stand-ins for its
arguments, which emit LLVM code. That costs Numba no compile time and leaves no call behind.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Generic, Self, TypeVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.extending import models, register_model

from carom.native.intrinsics import ANYTHING, attributes, intrinsic
from carom.native.lanes import IR_F64, IR_I32, WIDE, Lanes, Real, ir_splat


class Pair(Generic[Real]):
    """The arithmetic that `Vec` and `VecW` share."""

    def __init__(self, x: Real, y: Real) -> None:
        self.x: Real = x
        self.y: Real = y

    def each(self, operation: Callable[[Any, Any], Any], other: "Pair[Any]") -> Self:
        """Combine x with x, and y with y."""
        return type(self)(operation(self.x, other.x), operation(self.y, other.y))

    def __add__(self, other: Self) -> Self:
        return self.each(operator.add, other)

    def __sub__(self, other: Self) -> Self:
        return self.each(operator.sub, other)

    def __mul__(self, factor: Real | float) -> Self:
        return self.each(operator.mul, Pair[Any](factor, factor))

    def __rmul__(self, factor: Real | float) -> Self:
        return self * factor

    def __truediv__(self, divisor: Real | float) -> Self:
        return self * (1.0 / divisor)

    def __neg__(self) -> Self:
        return type(self)(-self.x, -self.y)


class Vec(Pair[float]):
    """A float64 vector inside a kernel. A rotation is the unit vector (cos, sin)."""


class VecW(Pair[Lanes]):
    """One float32 vector in each lane."""


PACKED = ir.VectorType(IR_F64, 2)
"""A `Vec` lies in one register, so that one instruction serves x and y."""


def _pack(builder: Any, x: Any, y: Any) -> Any:
    """The LLVM value of a `Vec` or of `VecW`."""
    x, y = Lanes(builder, None).alike(x, y)
    if x.type == WIDE:
        return cgutils.pack_array(builder, [x, y])
    return builder.insert_element(builder.insert_element(PACKED(None), x, IR_I32(0)), y, IR_I32(1))


def _component(builder: Any, value: Any, index: int) -> Any:
    if value.type == PACKED:
        return builder.extract_element(value, IR_I32(index))
    return builder.extract_value(value, index)


class _Traced(Pair[Lanes]):
    """Stands for a vector while a formula is compiled."""

    @staticmethod
    def of(builder: Any, value: Any) -> "_Traced":
        return _Traced(*(Lanes(builder, _component(builder, value, index)) for index in (0, 1)))

    def each(self, operation: Callable[[Any, Any], Any], other: Pair[Any]) -> Any:
        builder = self.x.builder
        if self.x.alike(self.x, self.y, other.x, other.y)[0].type == WIDE:
            return super().each(operation, other)
        ours, theirs = (Lanes(builder, _pack(builder, pair.x, pair.y)) for pair in (self, other))
        return self.of(builder, operation(ours, theirs).value)


class ValueType(types.Type):  # type: ignore[misc]
    """The Numba type of `Lanes`, `Vec` or `VecW`."""


LANES, VEC, VECS = ValueType("Lanes"), ValueType("Vec"), ValueType("VecW")
_COMPONENT = {VEC: types.float64, VECS: LANES}
_LAYOUT = {LANES: WIDE, VEC: PACKED, VECS: ir.ArrayType(WIDE, 2)}


@register_model(ValueType)
class _ValueModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: ValueType) -> None:
        super().__init__(manager, kind, _LAYOUT[kind])


attributes(ValueType, lambda kind, name: _COMPONENT.get(kind) if name in ("x", "y") else None)
lower_getattr_generic(ValueType)(
    lambda _context, builder, _kind, value, name: _component(builder, value, "xy".index(name))
)


def _stand_in(builder: Any, kind: Any, value: Any) -> Any:
    if kind in _COMPONENT:
        return _Traced.of(builder, value)
    return Lanes(builder, value)


def _outcome(builder: Any, result: Any) -> tuple[Any, Any]:
    """The Numba type and LLVM value of what a formula returned."""
    if not isinstance(result, Pair):
        return (LANES if result.value.type == WIDE else types.float64), result.value
    value = _pack(builder, result.x, result.y)
    return (VEC if value.type == PACKED else VECS), value


def _trace(key: object, function: Callable[..., Any], patterns: Sequence[Sequence[Any]]) -> None:
    known: dict[tuple[Any, ...], Any] = {}

    def typer(*kinds: Any) -> Any:
        ours = [isinstance(kind, ValueType) for kind in kinds]
        if not all(
            mine or isinstance(k, types.Number) for mine, k in zip(ours, kinds, strict=True)
        ):
            return None
        if patterns is not ANYTHING and not any(ours):
            return None  # operators on plain numbers are Numba's own
        if kinds not in known:
            scratch = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "scratch")
            builder = ir.IRBuilder(scratch.append_basic_block())
            blanks = [_stand_in(builder, k, _LAYOUT.get(k, IR_F64)(None)) for k in kinds]
            known[kinds] = _outcome(builder, function(*blanks))[0]
        return known[kinds]

    def emit(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        arguments = [
            _stand_in(builder, kind, value)
            if isinstance(kind, ValueType)
            else Lanes(builder, context.cast(builder, value, kind, types.float64))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return _outcome(builder, function(*arguments))[1]

    intrinsic(key, typer, emit, patterns)


Function = TypeVar("Function", bound=Callable[..., Any])


def formula(function: Function) -> Function:
    """Let kernels call a branch-free function of numbers, lanes and vectors."""
    _trace(function, function, ANYTHING)
    return function


@formula
def splat(number: Any) -> Lanes:
    """A number, in every lane."""
    return Lanes(number.builder, ir_splat(number.builder, number.value))


_EITHER = ((ValueType, ValueType), (ValueType, types.Number), (types.Number, ValueType))
for _name in ("add", "sub", "mul", "truediv"):
    for _key in (_name, "i" + _name):
        _trace(getattr(operator, _key), getattr(operator, _name), _EITHER)
_trace(operator.neg, operator.neg, ((ValueType,),))
_trace(Vec, Pair, ANYTHING)
_trace(VecW, Pair, ANYTHING)
