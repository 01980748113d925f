"""The vector that Carom hands back."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from carom import checks

VecLike: TypeAlias = Iterable[float]
"""Any pair of numbers: a tuple, a list, a NumPy row, a `pygame.Vector2`."""

_new = tuple.__new__


class Vec2(NamedTuple):
    """An immutable 2D vector. It is a tuple, but `+` and `*` are arithmetic.

    >>> Vec2(3, 4).length
    5.0
    >>> (1, 1) + 2 * Vec2(3, 4)
    Vec2(x=7.0, y=9.0)
    """

    x: float
    y: float

    @classmethod
    def from_angle(cls, angle: float, *, length: float = 1.0) -> Vec2:
        """The vector at `angle` radians from +x towards +y."""
        angle, length = checks.number("angle", angle), checks.number("length", length)
        return cls(length * math.cos(angle), length * math.sin(angle))

    @property
    def length(self) -> float:
        """The Euclidean length."""
        return math.hypot(self.x, self.y)

    @property
    def angle(self) -> float:
        """The angle from +x towards +y, from -π to π; 0 for the zero vector."""
        return math.atan2(self.y, self.x) if self.x or self.y else 0.0

    def normalized(self) -> Vec2:
        """The same direction with length 1. The zero vector stays zero."""
        x, y = self
        length = math.hypot(x, y)
        if length == 0.0:
            return ZERO
        if not 1e-300 < length < 1e300:  # The length itself has overflowed or lost digits.
            scale = max(abs(x), abs(y))
            x, y = x / scale, y / scale
            length = math.hypot(x, y)
        return _new(Vec2, (x / length, y / length))

    def with_length(self, length: float) -> Vec2:
        """The same direction with another length. The zero vector stays zero."""
        return self.normalized() * checks.number("length", length)

    def limited(self, max_length: float) -> Vec2:
        """This vector, shortened if it is longer than `max_length`."""
        max_length = checks.limit("max_length", max_length)
        return self.with_length(max_length) if self.length > max_length else self

    def rotated(self, angle: float) -> Vec2:
        """This vector turned by `angle` radians, from +x towards +y."""
        cos, sin = Vec2.from_angle(angle)
        return _new(Vec2, (cos * self.x - sin * self.y, sin * self.x + cos * self.y))

    def dot(self, other: VecLike) -> float:
        """The dot product."""
        x, y = _components(other)
        return self.x * x + self.y * y

    def cross(self, other: VecLike) -> float:
        """The cross product: positive if `other` lies at a positive angle from this vector."""
        x, y = _components(other)
        return self.x * y - self.y * x

    # A wrong operand raises, since NotImplemented would let a tuple concatenate. Only an array of
    # many values is handed on, for NumPy to broadcast.

    def __add__(self, other: VecLike) -> Vec2:  # type: ignore[override]
        if isinstance(other, np.ndarray) and other.ndim > 1:
            return NotImplemented
        x, y = _components(other)
        return _new(Vec2, (self.x + x, self.y + y))

    def __radd__(self, other: VecLike) -> Vec2:
        return self.__add__(other)

    def __sub__(self, other: VecLike) -> Vec2:
        if isinstance(other, np.ndarray) and other.ndim > 1:
            return NotImplemented
        x, y = _components(other)
        return _new(Vec2, (self.x - x, self.y - y))

    def __rsub__(self, other: VecLike) -> Vec2:
        x, y = _components(other)
        return _new(Vec2, (x - self.x, y - self.y))

    def __mul__(self, factor: float) -> Vec2:  # type: ignore[override]
        if isinstance(factor, np.ndarray) and factor.ndim > 0:
            return NotImplemented
        factor = _scalar(factor)
        return _new(Vec2, (self.x * factor, self.y * factor))

    def __rmul__(self, factor: float) -> Vec2:  # type: ignore[override]
        return self.__mul__(factor)

    def __truediv__(self, divisor: float) -> Vec2:
        if isinstance(divisor, np.ndarray) and divisor.ndim > 0:
            return NotImplemented
        divisor = _scalar(divisor)
        return _new(Vec2, (self.x / divisor, self.y / divisor))

    def __neg__(self) -> Vec2:
        return _new(Vec2, (-self.x, -self.y))

    def __pos__(self) -> Vec2:
        return self

    def __abs__(self) -> float:
        return self.length


# Between NumPy's scalars and its arrays: a scalar times a Vec2 is a Vec2, while an array still
# broadcasts over it, in place too. Inside the class, type checkers would take this for a field.
Vec2.__array_priority__ = -1.0  # type: ignore[attr-defined]

ZERO = Vec2(0.0, 0.0)


def _components(other: Any) -> tuple[float, float]:
    if type(other) is Vec2:
        return other
    if isinstance(other, tuple) or checks.is_row(other):
        try:
            x, y = other
            return _scalar(x), _scalar(y)
        except (TypeError, ValueError):
            pass
    raise TypeError(f"a Vec2 combines with a pair of numbers, not {checks.shown(other)}")


def _scalar(value: Any) -> float:
    # True and False count here, as in `direction * pressed`.
    if type(value) is float:
        return value
    if isinstance(value, (float, int, np.bool_)) or checks.is_real(value):
        return float(value)
    raise TypeError(f"a Vec2 is scaled by a number, not {checks.shown(value)}")
