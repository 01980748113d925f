"""Vectors, and the `formula` decorator that lets one piece of maths serve floats and lanes.

A formula is straight-line Python. Where a kernel calls it, it runs once on stand-ins for its
arguments, which emit LLVM code. That costs Numba no compile time and leaves no call behind.
"""

import operator
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, cast

from carom.native.lanes import Lanes, Real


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


Function = TypeVar("Function", bound=Callable[..., Any])
FORMULAS: list[Callable[..., Any]] = []


def formula(function: Function) -> Function:
    """Let kernels call a branch-free function of numbers, lanes and vectors."""
    FORMULAS.append(function)
    return function


@formula
def splat(number: Any) -> Lanes:
    """A number, in every lane."""
    return cast(Lanes, number.apply("splat", number))
