"""SI units for a world's figures. Masses are taken as kilograms."""

from __future__ import annotations

import math
from typing import NamedTuple

from carom import World


class Unit(NamedTuple):
    """A unit, and the power of length in it."""

    symbol: str
    length_power: int = 0
    factor: float = 1.0

    def per_world_unit(self, world: World) -> float:
        """What a world's value is multiplied by to be in this unit."""
        return self.factor / world.units_per_meter**self.length_power

    def text(self, value: float, world: World, digits: int = 4) -> str:
        """A world's value, with this unit's symbol."""
        return self.after(figure(value * self.per_world_unit(world), digits))

    def after(self, number: str) -> str:
        """A number with this unit's symbol."""
        return f"{number}{'' if self.symbol in ('', '°', '×') else ' '}{self.symbol}"


PLAIN = Unit("")
SECOND = Unit("s")
HERTZ = Unit("Hz")
PER_SECOND = Unit("/s")
METER = Unit("m", 1)
SPEED = Unit("m/s", 1)
ACCELERATION = Unit("m/s²", 1)
DEGREE = Unit("°", 0, 180 / math.pi)
SPIN = Unit("rad/s")
KILOGRAM = Unit("kg")
DENSITY = Unit("kg/m²", -2)
INERTIA = Unit("kg·m²", 2)
MOMENTUM = Unit("kg·m/s", 1)
ANGULAR_MOMENTUM = Unit("kg·m²/s", 2)
NEWTON = Unit("N", 1)
TORQUE = Unit("N·m", 2)
JOULE = Unit("J", 2)
STIFFNESS = Unit("N/m")
DAMPING = Unit("N·s/m")


def figure(value: float, digits: int = 4) -> str:
    """A number to so many significant digits. What is below a millionth is rounding, and is 0."""
    if abs(value) < 1e-6:
        return "0"
    return f"{value:.0f}" if 10**digits - 0.5 <= abs(value) < 1e7 else f"{value:.{digits}g}"


def round_up(value: float) -> float:
    """The least number that is 1, 2 or 5 times a power of ten, and at least `value`."""
    power = math.floor(math.log10(value))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5, 10))
    return next(step for step in steps if step >= value * (1 - 1e-9))
