"""`Lanes`: WIDTH float32 values that arithmetic treats as one number.

LLVM lowers its portable vectors to SSE, AVX or NEON. Nothing here fuses or reorders operations,
so every lane gives the same bits at every width.
"""

from typing import Any, Self, TypeVar, cast

from llvmlite import ir
from numba.core import cgutils

from carom.native.machine import WIDTH

IR_F32, IR_F64, IR_I32, IR_I64 = ir.FloatType(), ir.DoubleType(), ir.IntType(32), ir.IntType(64)
WIDE = ir.VectorType(IR_F32, WIDTH)


def shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    """The chosen elements of two LLVM vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(IR_I32, len(picks))(picks))


def ir_splat(builder: Any, value: Any) -> Any:
    """An LLVM float64 copied to every lane; lanes are left as they are."""
    if value.type == WIDE:
        return value
    one = builder.insert_element(WIDE(None), builder.fptrunc(value, IR_F32), IR_I32(0))
    return shuffle(builder, one, one, [0] * WIDTH)


class Lanes:
    """While a formula is compiled, this stands for a value and emits code for what is done to it.

    A plain float64 is traced by the same class, and is widened when it meets lanes.
    """

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def alike(self, *numbers: "Lanes | float") -> list[Any]:
        """The LLVM values of `numbers`, all wide if any is."""
        values = [n.value if isinstance(n, Lanes) else IR_F64(float(n)) for n in numbers]
        if any(value.type == WIDE for value in values):
            return [ir_splat(self.builder, value) for value in values]
        return values

    def _apply(self, instruction: str, *operands: "Lanes | float") -> Self:
        if not all(isinstance(operand, Lanes | int | float) for operand in operands):
            return cast(Self, NotImplemented)
        return type(self)(self.builder, getattr(self.builder, instruction)(*self.alike(*operands)))

    def __add__(self, other: "Lanes | float") -> Self:
        return self._apply("fadd", self, other)

    def __radd__(self, other: float) -> Self:
        return self._apply("fadd", other, self)

    def __sub__(self, other: "Lanes | float") -> Self:
        return self._apply("fsub", self, other)

    def __rsub__(self, other: float) -> Self:
        return self._apply("fsub", other, self)

    def __mul__(self, other: "Lanes | float") -> Self:
        return self._apply("fmul", self, other)

    def __rmul__(self, other: float) -> Self:
        return self._apply("fmul", other, self)

    def __truediv__(self, other: "Lanes | float") -> Self:
        return self._apply("fdiv", self, other)

    def __rtruediv__(self, other: float) -> Self:
        return self._apply("fdiv", other, self)

    def __neg__(self) -> Self:
        return self._apply("fneg", self)


Real = TypeVar("Real", float, Lanes)


def select(left: Any, right: Any, greater: Any, otherwise: Any) -> Any:
    """`greater if left > right else otherwise`, traced, with no branch."""
    traced = next(n for n in (left, right, greater, otherwise) if isinstance(n, Lanes))
    left, right, greater, otherwise = traced.alike(left, right, greater, otherwise)
    test = traced.builder.fcmp_ordered(">", left, right)
    return Lanes(traced.builder, traced.builder.select(test, greater, otherwise))


def square_root(number: Any) -> Any:
    """The square root of a traced number."""
    kind = number.value.type
    name = f"llvm.sqrt.v{WIDTH}f32" if kind == WIDE else "llvm.sqrt.f64"
    root = cgutils.get_or_insert_function(
        number.builder.module, ir.FunctionType(kind, [kind]), name
    )
    return Lanes(number.builder, number.builder.call(root, [number.value]))
