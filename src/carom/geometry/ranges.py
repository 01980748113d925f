"""The range of sizes and coordinates that a shape may have, and the checks for it."""

from typing import Any

from carom import checks
from carom.geometry.vec2 import ZERO, Vec2

MIN_SIZE = 1e-9
MAX_SIZE = 1e15
MAX_COORDINATE = 1e18


def size(name: str, value: Any) -> float:
    """A length that the engine can work with."""
    if (type(value) is float or type(value) is int) and MIN_SIZE <= value <= MAX_SIZE:
        return float(value)
    result = checks.positive(name, value)
    if MIN_SIZE <= result <= MAX_SIZE:
        return result
    raise ValueError(f"{name} must be from {MIN_SIZE:g} to {MAX_SIZE:g}, not {result!r}")


def point(name: str, value: object) -> Vec2:
    """A point that the engine can work with."""
    if value is ZERO:
        return ZERO
    x, y = result = checks.pair(name, value)
    if abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE:
        return tuple.__new__(Vec2, result)
    raise ValueError(f"{name} must have coordinates within ±{MAX_COORDINATE:g}, not {result}")


def points(name: str, value: Any) -> tuple[Vec2, ...]:
    """Any number of such points."""
    if not checks.is_row(value):
        raise TypeError(f"{name} must be a sequence of points, not {checks.shown(value)}")
    return tuple([point(f"{name}[{index}]", item) for index, item in enumerate(value)])
