"""What a shape is made of, and what it collides with."""

from carom import checks
from carom.geometry.value import Value, put

ALL = 2**64 - 1
"""The mask with every category in it. `ALL & ~bits` leaves some out."""
LARGEST_PROPERTY = 1e15
"""The solver holds the properties of surfaces in float32."""
MIX_RULES = ("mean", "min", "product", "max")
"""Of two rules the later wins."""


def check_surface(name: str, value: object) -> float:
    """A coefficient of a surface, or its speed, which alone may be negative."""
    number = (checks.number if name == "surface_speed" else checks.non_negative)(name, value)
    if abs(number) > LARGEST_PROPERTY:
        raise ValueError(f"{name} must be at most {LARGEST_PROPERTY:g} in size, not {number:g}")
    return number


def _check_rule(name: str, value: object) -> str | None:
    return None if value is None else checks.choice(name, value, MIX_RULES)


class Material(Value):
    """The stuff of a shape.

    Args:
        density: Mass per square world unit.
        friction: Coulomb's coefficient. Two surfaces use their geometric mean.
        restitution: The speed after an impact over the speed before it; above 1 is a bumper.
            Two surfaces use the larger.
        rolling_resistance: How strongly rolling is braked. Two surfaces use the larger.
        surface_speed: The speed of a conveyor belt around the shape, clockwise as seen.
        friction_mix, restitution_mix: Another rule for two surfaces: "mean" (the arithmetic one),
            "min", "product" or "max". Of two rules the later in that list wins, and any over None.

    >>> Material(restitution=0.9)
    Material(restitution=0.9)
    """

    _arguments = (
        *("density", "friction", "restitution", "rolling_resistance", "surface_speed"),
        *("friction_mix", "restitution_mix"),
    )
    __slots__ = _arguments

    density: float
    friction: float
    restitution: float
    rolling_resistance: float
    surface_speed: float
    friction_mix: str | None
    restitution_mix: str | None

    def __init__(
        self,
        *,
        density: float = 1.0,
        friction: float = 0.6,
        restitution: float = 0.0,
        rolling_resistance: float = 0.0,
        surface_speed: float = 0.0,
        friction_mix: str | None = None,
        restitution_mix: str | None = None,
    ) -> None:
        put(self, "density", checks.positive("density", density))
        put(self, "friction", check_surface("friction", friction))
        put(self, "restitution", check_surface("restitution", restitution))
        put(self, "rolling_resistance", check_surface("rolling_resistance", rolling_resistance))
        put(self, "surface_speed", check_surface("surface_speed", surface_speed))
        put(self, "friction_mix", _check_rule("friction_mix", friction_mix))
        put(self, "restitution_mix", _check_rule("restitution_mix", restitution_mix))


class Filter(Value):
    """Which shapes collide, by Box2D's rule.

    Two shapes in the same positive `group` always collide, and in the same negative one never.
    Otherwise they collide if the `category` of each shares a bit with the `mask` of the other.
    Both have 64 bits; `ALL & ~bits` is the mask that leaves some categories out.
    """

    _arguments = ("category", "mask", "group")
    __slots__ = _arguments

    category: int
    mask: int
    group: int

    def __init__(self, *, category: int = 1, mask: int = ALL, group: int = 0) -> None:
        put(self, "category", checks.integer("category", category, 0, ALL))
        put(self, "mask", checks.integer("mask", mask, 0, ALL))
        put(self, "group", checks.integer("group", group, -(2**31), 2**31 - 1))
