"""What every shape has: its options, its measures and its convex pieces."""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.geometry import mass
from carom.geometry.material import Filter, Material
from carom.geometry.value import Kind, Value, put
from carom.geometry.vec2 import ZERO, Vec2, VecLike

OPTIONS = ("material", "sensor", "filter", "one_way")


class Piece(NamedTuple):
    """A convex part of a shape: all that lies within `radius` of the hull of `vertices`.

    One vertex makes a circle, and two a capsule or a segment. Three or more are strictly convex,
    and have a positive signed area. The pieces of a rounded concave polygon overlap.
    """

    vertices: tuple[Vec2, ...]
    radius: float


class Shape(Value):
    """The base of all shapes. Each takes the first four of these attributes as keywords.

    Attributes:
        material: What it is made of; None for its body's material.
        sensor: Whether it only reports overlaps, and pushes nothing.
        filter: What it collides with.
        one_way: The unit direction that its solid side faces; None if every side is solid.
        area: Its area.
        centroid: The centre of its area, or of its length if it has no area.
        moment: Its polar second moment of area about the centroid: inertia over density.
        pieces: The convex parts that make it up.
    """

    __slots__ = (*OPTIONS, "_bounds", "area", "centroid", "moment", "pieces")  # see `carving`

    material: Material | None
    sensor: bool
    filter: Filter
    one_way: Vec2 | None
    area: float
    centroid: Vec2
    moment: float
    pieces: tuple[Piece, ...]

    def __init__(self) -> None:
        raise TypeError("Shape is a base class: make a Circle, Box, Polygon or the like")

    def scaled(self, factor: float) -> Self:
        """This shape, `factor` times as large about its body's origin.

        >>> from carom.geometry.shapes import Circle
        >>> Circle(2, (1, 0)).scaled(3)
        Circle(6, center=(3, 0))
        """
        factor = checks.positive("factor", factor)
        if factor == 1.0:
            return self
        result = object.__new__(type(self))
        result._set_options(self.material, self.sensor, self.filter, self.one_way)
        try:
            result._set_scaled(self, factor)
        except ValueError as error:
            raise ValueError(f"cannot scale {self!r} by a factor of {factor!r}: {error}") from None
        return result

    def _set_scaled(self, original: Any, factor: float) -> None:
        raise NotImplementedError

    def _set_options(
        self, material: Material | None, sensor: bool, filter: Filter, one_way: VecLike | None
    ) -> None:
        if material is not None:
            checks.instance("material", material, Material)
        put(self, "material", material)
        put(self, "sensor", checks.flag("sensor", sensor))
        put(self, "filter", checks.instance("filter", filter, Filter))
        put(self, "one_way", None if one_way is None else _direction("one_way", one_way))

    def _set_geometry(self, pieces: tuple[Piece, ...], measures: mass.Measures) -> None:
        put(self, "pieces", pieces)
        put(self, "area", measures[0])
        put(self, "centroid", measures[1])
        put(self, "moment", measures[2])


class Replacement(NamedTuple):
    """What takes a shape's place."""

    shapes: tuple[Shape, ...]
    kept: NDArray[np.bool_] | None = None  # which old pieces are the first of the first shape


def with_option(shape: Kind, name: str, value: object) -> Kind:
    """Not by its constructor, which would cut a polygon up again."""
    new = object.__new__(type(shape))
    new.__setstate__(shape.__getstate__() | {name: value})
    return new


def outline_of(piece: Piece, edges: int) -> list[Vec2]:
    """A polygon for a round piece, with `edges` to a half turn and about the piece's own area."""
    corners, points = piece.vertices, []
    if len(corners) == 1:
        corners *= 2
    for index, corner in enumerate(corners):
        before, after = corner - corners[index - 1], corners[(index + 1) % len(corners)] - corner
        start = before.angle if before != ZERO else math.pi * index
        sweep = math.atan2(before.cross(after), before.dot(after)) if len(corners) > 2 else math.pi
        steps = max(math.ceil(edges * sweep / math.pi - 1e-9), 1)
        turn = sweep / steps
        radius = piece.radius * math.sqrt(turn / math.sin(turn))
        points += [
            corner + Vec2(0, -radius).rotated(start + turn * (i + 0.5)) for i in range(steps)
        ]
    return points


def _direction(name: str, value: VecLike) -> Vec2:
    vector = Vec2(*checks.pair(name, value))
    if vector == ZERO:
        raise ValueError(f"{name} must be a direction, not {checks.shown(value)}")
    # Normalising twice can change the last bit, and a shape remade from its attributes is equal.
    return vector if abs(vector.length - 1.0) < 1e-15 else vector.normalized()
