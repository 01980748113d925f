"""The types of lanes and vectors, and the tracing of formulas."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, Self, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.extending import models, register_model

from carom.native.formula import Pair, Vec, VecW
from carom.native.frontend.intrinsics import (
    ANYTHING,
    IR_F32,
    IR_F64,
    IR_I32,
    attributes,
    call_c,
    intrinsic,
)
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH

WIDE = ir.VectorType(IR_F32, WIDTH)
PACKED = ir.VectorType(IR_F64, 2)
"""A `Vec` lies in one register, so that one instruction serves x and y."""


def shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    """The chosen elements of two LLVM vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(IR_I32, len(picks))(picks))


def _splat(builder: Any, value: Any) -> Any:
    """An LLVM float64 copied to every lane; lanes are left as they are."""
    if value.type == WIDE:
        return value
    one = builder.insert_element(WIDE(None), builder.fptrunc(value, IR_F32), IR_I32(0))
    return shuffle(builder, one, one, [0] * WIDTH)


def _select(builder: Any, left: Any, right: Any, greater: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), greater, otherwise)


def _square_root(builder: Any, value: Any) -> Any:
    name = f"llvm.sqrt.v{WIDTH}f32" if value.type == WIDE else "llvm.sqrt.f64"
    return call_c(builder, name, value.type, value)


_OPERATIONS: dict[str, Any] = {"splat": _splat, "select": _select, "sqrt": _square_root}
"""Any other operation is an instruction of LLVM's."""


class _Number(Lanes):
    """Stands for a float64 or for lanes while a formula is compiled."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def alike(self, *numbers: Any) -> list[Any]:
        """The LLVM values of `numbers`, all wide if any is."""
        values = [n.value if isinstance(n, _Number) else IR_F64(float(n)) for n in numbers]
        if any(value.type == WIDE for value in values):
            return [_splat(self.builder, value) for value in values]
        return values

    def apply(self, operation: str, *operands: Lanes | float) -> Self:
        if any(isinstance(operand, Pair) for operand in operands):
            return cast(Self, NotImplemented)
        emit = _OPERATIONS.get(operation) or getattr(ir.IRBuilder, operation)
        return type(self)(self.builder, emit(self.builder, *self.alike(*operands)))


def _pack(builder: Any, x: Any, y: Any) -> Any:
    """The LLVM value of a `Vec` or of `VecW`."""
    x, y = _Number(builder, None).alike(x, y)
    if x.type == WIDE:
        return cgutils.pack_array(builder, [x, y])
    return builder.insert_element(builder.insert_element(PACKED(None), x, IR_I32(0)), y, IR_I32(1))


def _component(builder: Any, value: Any, index: int) -> Any:
    if value.type == PACKED:
        return builder.extract_element(value, IR_I32(index))
    return builder.extract_value(value, index)


class _Traced(Pair[Any]):
    """Stands for a vector while a formula is compiled."""

    @staticmethod
    def of(builder: Any, value: Any) -> "_Traced":
        return _Traced(*(_Number(builder, _component(builder, value, index)) for index in (0, 1)))

    def each(self, operation: Callable[[Any, Any], Any], other: Pair[Any]) -> Any:
        builder = self.x.builder
        if self.x.alike(self.x, self.y, other.x, other.y)[0].type == WIDE:
            return super().each(operation, other)
        ours, theirs = (_Number(builder, _pack(builder, pair.x, pair.y)) for pair in (self, other))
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
    return _Number(builder, value)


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
            else _Number(builder, context.cast(builder, value, kind, types.float64))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return _outcome(builder, function(*arguments))[1]

    intrinsic(key, typer, emit, patterns)


@functools.cache
def teach_formula(function: Callable[..., Any]) -> None:
    _trace(function, function, ANYTHING)


_EITHER = ((ValueType, ValueType), (ValueType, types.Number), (types.Number, ValueType))
for _name in ("add", "sub", "mul", "truediv"):
    for _key in (_name, "i" + _name):
        _trace(getattr(operator, _key), getattr(operator, _name), _EITHER)
_trace(operator.neg, operator.neg, ((ValueType,),))
_trace(Vec, Pair, ANYTHING)
_trace(VecW, Pair, ANYTHING)
