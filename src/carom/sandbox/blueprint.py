"""Things described by the arguments that would make them, to be made again elsewhere."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from carom import (
    Body,
    Field,
    Hinge,
    Joint,
    Marker,
    Shape,
    Slider,
    SoftBody,
    Vec2,
    Weld,
    Wheel,
    World,
)
from carom.formats import kinds

Thing: TypeAlias = Body | Joint | Marker | Field | SoftBody
Pin: TypeAlias = Hinge | Weld | Wheel | Slider  # the joints that have one anchor
Settings: TypeAlias = dict[str, Any]

_FRAMES = {"anchor": "a", "anchor_a": "a", "anchor_b": "b"}  # the body that each point is on
_WORLD_POINTS = ("position", "over_a", "over_b")
_ZERO = Vec2(0, 0)


def things_in(world: World) -> list[Thing]:
    """All that can be built, with each thing after those that it refers to."""
    return [*world.bodies, *world.joints, *world.fields, *world.markers, *world.soft_bodies]


def settings_of(thing: Thing) -> Settings:
    """The arguments that would make it as it is now."""
    if isinstance(thing, Body):
        return {"shapes": thing.shapes, **kinds.arguments_of(thing, World.add_body)}
    settings = kinds.arguments_of(thing, _maker(thing))
    if isinstance(thing, Pin):
        settings.pop("anchor_b", None)  # a new one holds both bodies at the same point
    return settings


def assign(thing: Thing, settings: Mapping[str, Any]) -> None:
    """Change some of a thing's settings, passing over those that only a new thing can be given."""
    if isinstance(thing, Body):
        thing.kind = settings.get("kind", thing.kind)
    for name, value in settings.items():
        if isinstance(thing, Body) and name == "shapes":
            reshape(thing, value)
        elif name != "mass" and getattr(getattr(type(thing), name), "fset", True) is not None:
            setattr(thing, name, value)
    if isinstance(thing, Body) and thing.kind == "dynamic" and "mass" in settings:
        thing.mass = None  # so that it goes on following the density, if it did
        if not math.isclose(thing.mass, settings["mass"]):
            thing.mass = settings["mass"]


def reshape(body: Body, shapes: tuple[Shape, ...]) -> None:
    """Put other shapes in the places of a body's own."""
    for old, new in zip(body.shapes, shapes, strict=True):
        body.replace_shape(old, new)


class Blueprint(NamedTuple):
    """How to make a thing again. A joint's anchors are kept in the frames of its bodies."""

    source: Thing
    settings: Settings

    @classmethod
    def of(cls, thing: Thing) -> Blueprint:
        """Describe a thing as it is now."""
        settings = settings_of(thing)
        for point, owner in _FRAMES.items():
            if point in settings and settings[owner] is not None:
                settings[point] = settings[owner].to_local(settings[point])
        if "axis" in settings:
            settings["axis"] = settings["axis"].rotated(-settings["a"].angle)
        return cls(thing, settings)

    def make(
        self, world: World, find: Callable[[Any], Any] = lambda same: same, shift: Vec2 = _ZERO
    ) -> Thing | None:
        """Make it on what `find` gives for each body that it refers to; None if one is missing."""
        settings = dict(self.settings)
        for name, value in settings.items():
            if isinstance(value, Body | Joint) and name != "data":
                settings[name] = find(value)
                if settings[name] is None:
                    return None
            elif name in _WORLD_POINTS:
                settings[name] = value + shift
        for point, owner in _FRAMES.items():
            if point in settings:
                body, local = settings[owner], settings[point]
                settings[point] = local + shift if body is None else body.to_world(local)
        if "axis" in settings:
            settings["axis"] = settings["axis"].rotated(settings["a"].angle)
        if not isinstance(self.source, Body):
            made: Thing = world.add(_maker(self.source)(**settings))
            return made
        mass = settings.pop("mass")
        body = world.add_body(*settings.pop("shapes"), **settings)
        assign(body, {"mass": mass})
        return body


def _maker(thing: Thing) -> kinds.Maker:
    section, name = kinds.name_of(thing)
    return kinds.MEMBERS[section][name]
