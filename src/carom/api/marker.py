"""`Marker`: a place in a level that nothing collides with."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from carom import checks
from carom.api.properties import ConfigurableHandle, Property, Values
from carom.geometry import ranges
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import VecLike
from carom.host.body_def import check_name
from carom.host.core import Core


def _text(name: str, value: object) -> str:
    return checks.instance(name, value, str)


def _shapes(name: str, value: object) -> tuple[Shape, ...]:
    if not isinstance(value, Iterable):
        raise TypeError(f"{name} must be a list of shapes, not {checks.shown(value)}")
    return tuple(checks.instance(f"each of {name}", shape, Shape) for shape in value)


def _table(name: str, value: object) -> dict[str, Any]:
    return {} if value is None else dict(checks.instance(name, value, dict))


class Marker(ConfigurableHandle):
    """A spawn point, a zone or anything else in a level that is not solid. Steps ignore it.

    `load` makes one of each such object in a Tiled map. For one of your own, use `world.add`.

    >>> from carom import World
    >>> world = World()
    >>> _ = world.add(Marker((3, 1), name="start"))
    >>> {marker.name: marker.position for marker in world.markers}
    {'start': Vec2(x=3.0, y=1.0)}
    """

    __slots__ = ()
    position = Property(ranges.point, "A point, or the middle of a rectangle, ellipse or picture.")
    name = Property(lambda _name, value: check_name(value), "A label, or None.")
    type = Property(_text, "Its class in Tiled.")
    layer = Property(_text, "The name of its layer.")
    properties = Property(_table, "Its custom properties, by name. To be saved they must be JSON.")
    angle = Property(checks.number, "How far it is turned.")
    shapes = Property(_shapes, "What it covers, about its position. A point has none.")

    def __init__(
        self,
        position: VecLike,
        *,
        name: str | None = None,
        type: str = "",
        layer: str = "",
        properties: dict[str, Any] | None = None,
        angle: float = 0.0,
        shapes: Iterable[Shape] = (),
    ) -> None:
        labels = {"name": name, "type": type, "layer": layer, "properties": properties}
        super().__init__(position=position, **labels, angle=angle, shapes=shapes)

    def _enter(self, core: Core) -> int:
        return 1  # it has no rows

    def _rewrite(self, old: Values) -> None:
        pass
