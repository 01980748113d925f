"""Vector maths for kernels. Each function works on floats and on lanes."""

import operator
from typing import TypeVar, cast

from carom.native.formula import Pair, Vec, VecW, formula
from carom.native.lanes import Real, select, square_root

V = TypeVar("V", Vec, VecW)


@formula
def dot(a: Pair[Real], b: Pair[Real]) -> Real:
    products = a.each(operator.mul, b)
    return products.x + products.y


@formula
def cross(a: Pair[Real], b: Pair[Real]) -> Real:
    return a.x * b.y - a.y * b.x


@formula
def perp(a: V) -> V:
    """A quarter turn: at angular velocity w, the point on arm r moves at w * perp(r)."""
    return type(a)(-a.y, a.x)


@formula
def rotate(rotation: V, a: V) -> V:
    return a * rotation.x + perp(a) * rotation.y


@formula
def unrotate(rotation: V, a: V) -> V:
    return a * rotation.x - perp(a) * rotation.y


@formula
def sqrt(x: Real) -> Real:
    return cast(Real, square_root(x))


@formula
def length(a: Pair[Real]) -> Real:
    return sqrt(dot(a, a))


@formula
def maximum(a: Real, b: Real | float) -> Real:
    return cast(Real, select(a, b, a, b))


@formula
def minimum(a: Real, b: Real | float) -> Real:
    return cast(Real, select(b, a, a, b))


@formula
def clamp(x: Real, low: Real | float, high: Real | float) -> Real:
    return minimum(maximum(x, low), high)


@formula
def if_positive(test: Real, then: Real | float, otherwise: Real | float) -> Real:
    return cast(Real, select(test, 0.0, then, otherwise))


@formula
def inverse(x: Real) -> Real:
    """1 / x, or zero where x is not positive: the mass behind an inverse mass."""
    return if_positive(x, 1.0 / x, 0.0)


@formula
def vmin(a: V, b: V) -> V:
    return a.each(minimum, b)


@formula
def vmax(a: V, b: V) -> V:
    return a.each(maximum, b)
