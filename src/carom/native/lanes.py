"""`Lanes`: WIDTH float32 values that arithmetic treats as one number.

LLVM lowers its portable vectors to SSE, AVX or NEON. Nothing here fuses or reorders operations,
so every lane gives the same bits at every width.
"""

from typing import Any, Self, TypeVar


class Lanes:
    """While a formula is compiled, a subclass stands for a value and emits code for its uses.

    A plain float64 is traced in the same way, and is widened when it meets lanes.
    """

    def apply(self, operation: str, *operands: "Lanes | float") -> Self:
        """Emit an operation, and return what stands for its result."""
        raise NotImplementedError

    def __add__(self, other: "Lanes | float") -> Self:
        return self.apply("fadd", self, other)

    def __radd__(self, other: float) -> Self:
        return self.apply("fadd", other, self)

    def __sub__(self, other: "Lanes | float") -> Self:
        return self.apply("fsub", self, other)

    def __rsub__(self, other: float) -> Self:
        return self.apply("fsub", other, self)

    def __mul__(self, other: "Lanes | float") -> Self:
        return self.apply("fmul", self, other)

    def __rmul__(self, other: float) -> Self:
        return self.apply("fmul", other, self)

    def __truediv__(self, other: "Lanes | float") -> Self:
        return self.apply("fdiv", self, other)

    def __rtruediv__(self, other: float) -> Self:
        return self.apply("fdiv", other, self)

    def __neg__(self) -> Self:
        return self.apply("fneg", self)


Real = TypeVar("Real", float, Lanes)


def select(left: Any, right: Any, greater: Any, otherwise: Any) -> Any:
    """`greater if left > right else otherwise`, traced, with no branch."""
    traced = next(n for n in (left, right, greater, otherwise) if isinstance(n, Lanes))
    return traced.apply("select", left, right, greater, otherwise)


def square_root(number: Any) -> Any:
    """The square root of a traced number."""
    return number.apply("sqrt", number)
