"""What properties say about collision. Tiled has no standard, so these are customs."""

import re
from typing import Any, NamedTuple

from carom.formats.tiled.tilesets import Properties
from carom.geometry.material import Material

SOLID_PROPERTIES = ("collides", "solid", "blocked", "collision", "collidable")
_ONE_WAY = ("unisolid", "oneway")
_SENSOR = ("sensor", "issensor")
_MATERIAL = ("density", "friction", "restitution")
_KINDS = ("static", "dynamic", "kinematic")


class CollisionProperties(NamedTuple):
    solid: bool | None  # None if nothing says
    kind: str
    material: Material | None
    one_way: bool
    sensor: bool
    slope: tuple[float, float] | None  # the heights of a tile's left and right sides, from 0 to 1
    tags: tuple[str, ...]  # the game's own flags that are set, such as "lethal"

    @property
    def is_ground(self) -> bool:
        return bool(self.solid) and self.kind == "static" and not (self.one_way or self.sensor)

    @property
    def options(self) -> dict[str, Any]:
        return {"sensor": self.sensor, "one_way": (0, -1) if self.one_way else None}


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _is_set(value: Any) -> bool:
    """Old maps have only text, and often mark a tile by a property with no value."""
    return str(value).strip().lower() not in ("false", "no", "0", "0.0", "none")


def _votes(found: Properties, names: tuple[str, ...]) -> list[bool]:
    """Whether each is set, of the names that are there."""
    return [_is_set(found[name].value) for name in names if name in found]


def _implies_solid(found: Properties) -> bool:
    """To say how a thing collides is to say that it does."""
    typed = "bodytype" in found and bool(found["bodytype"].value)
    return typed or any(_votes(found, _ONE_WAY + _SENSOR)) or _slope(found) is not None


def read(*levels: Properties) -> CollisionProperties:
    """Each level, such as a layer, a tile and an object, overrides the one before."""
    solid = None
    found: Properties = {}
    tags: dict[str, bool] = {}
    for level in levels:
        own = {_folded(name): node for name, node in level.items()}
        votes = _votes(own, SOLID_PROPERTIES)
        if _implies_solid(own):
            solid = True
        elif votes:
            solid = any(votes)
        found |= own
        tags |= {name: node.value is True for name, node in level.items()}
    values: dict[str, Any] = {name: found[name].number() for name in _MATERIAL if name in found}
    if values.get("density") == 0:  # Box2D's way to say that the body is static
        del values["density"]
    for name, value in values.items():
        with found[name].blamed():
            Material(**{name: value})
    kind = found.get("bodytype")
    ours = (*SOLID_PROPERTIES, *_ONE_WAY, *_SENSOR)
    return CollisionProperties(
        solid,
        kind.choice(_KINDS, "bodyType") if kind and kind.value else "static",
        Material(**values) if values else None,
        any(_votes(found, _ONE_WAY)),
        any(_votes(found, _SENSOR)),
        _slope(found),
        tuple(sorted(name for name, on in tags.items() if on and _folded(name) not in ours)),
    )


def _slope(found: Properties) -> tuple[float, float] | None:
    """As "0_2": in half tiles."""
    match = re.fullmatch("([012])_([012])", str(found["slope"].value)) if "slope" in found else None
    return (int(match[1]) / 2, int(match[2]) / 2) if match and match[0] != "0_0" else None
