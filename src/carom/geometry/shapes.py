"""The shapes that bodies are made of: immutable values, in their body's coordinates."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from math import cos, dist, sin
from typing import TYPE_CHECKING, Any

from carom import checks
from carom.geometry import decomposition, mass, ranges, rings
from carom.geometry.material import Filter, Material
from carom.geometry.shape import OPTIONS, Piece, Shape
from carom.geometry.value import put
from carom.geometry.vec2 import ZERO, Vec2, VecLike

__all__ = ["Box", "Capsule", "Chain", "Circle", "Piece", "Polygon", "Segment", "Shape"]

_new = tuple.__new__
_DEFAULT_FILTER = Filter()
_SHARP = 0.0
_MEASURES = ("area", "centroid", "moment")
_MEASURING_EDGES = 128
"""For a quarter turn, where a rounded concave polygon is measured. That loses 3e-5 of an arc."""


def _check_rounding(radius: object) -> float:
    return ranges.size("radius", radius) if checks.non_negative("radius", radius) else 0.0


class Circle(Shape):
    """A disc."""

    __slots__ = ("center", "radius")
    _arguments = ("radius", "center", *OPTIONS)

    radius: float
    center: Vec2

    def __init__(
        self,
        radius: float,
        center: VecLike = ZERO,
        *,
        material: Material | None = None,
        sensor: bool = False,
        filter: Filter = _DEFAULT_FILTER,
        one_way: VecLike | None = None,
    ) -> None:
        self._set(radius, center)
        self._set_options(material, sensor, filter, one_way)

    def _set(self, radius: float, center: VecLike) -> None:
        radius, center = ranges.size("radius", radius), ranges.point("center", center)
        put(self, "radius", radius)
        put(self, "center", center)
        self._set_geometry((_new(Piece, ((center,), radius)),), mass.circle(center, radius))

    def _set_scaled(self, original: Circle, factor: float) -> None:
        self._set(original.radius * factor, original.center * factor)


class Box(Shape):
    """A rectangle of full `width` and `height`, turned by `angle` about its `center`.

    A `radius` rounds it, by growing it that far outwards.
    """

    __slots__ = ("angle", "center", "height", "radius", "width")
    _arguments = ("width", "height", "center", "angle", "radius", *OPTIONS)

    width: float
    height: float
    center: Vec2
    angle: float
    radius: float

    def __init__(
        self,
        width: float,
        height: float,
        center: VecLike = ZERO,
        angle: float = 0.0,
        *,
        radius: float = _SHARP,
        material: Material | None = None,
        sensor: bool = False,
        filter: Filter = _DEFAULT_FILTER,
        one_way: VecLike | None = None,
    ) -> None:
        self._set(width, height, center, angle, radius)
        self._set_options(material, sensor, filter, one_way)

    def _set(
        self, width: float, height: float, center: VecLike, angle: float, radius: float
    ) -> None:
        radius = radius if radius is _SHARP else _check_rounding(radius)
        width, height = ranges.size("width", width), ranges.size("height", height)
        center, angle = ranges.point("center", center), checks.number("angle", angle)
        x, y = center
        c, s = cos(angle) / 2, sin(angle) / 2
        ux, uy, vx, vy = c * width, s * width, -s * height, c * height
        corners = (
            _new(Vec2, (x - (ux + vx), y - (uy + vy))),
            _new(Vec2, (x + (ux - vx), y + (uy - vy))),
            _new(Vec2, (x + (ux + vx), y + (uy + vy))),
            _new(Vec2, (x - (ux - vx), y - (uy - vy))),
        )
        noise = 1e-12 * (abs(x) + abs(y) + width + height)
        if (width < noise or height < noise) and not rings.is_convex(corners):
            raise ValueError(
                f"width {width!r} and height {height!r} are lost in rounding "
                f"at center {(x, y)} and angle {angle!r}"
            )
        put(self, "width", width)
        put(self, "height", height)
        put(self, "center", center)
        put(self, "angle", angle)
        put(self, "radius", radius)
        measures = mass.rounded(corners, radius) if radius else mass.box(center, width, height)
        self._set_geometry((_new(Piece, (corners, radius)),), measures)

    def _set_scaled(self, original: Box, factor: float) -> None:
        width, height = original.width * factor, original.height * factor
        self._set(width, height, original.center * factor, original.angle, original.radius * factor)


class Capsule(Shape):
    """All that lies within `radius` of the line from `a` to `b`."""

    __slots__ = ("a", "b", "radius")
    _arguments = ("a", "b", "radius", *OPTIONS)

    a: Vec2
    b: Vec2
    radius: float

    def __init__(
        self,
        a: VecLike,
        b: VecLike,
        radius: float,
        *,
        material: Material | None = None,
        sensor: bool = False,
        filter: Filter = _DEFAULT_FILTER,
        one_way: VecLike | None = None,
    ) -> None:
        self._set(a, b, radius)
        self._set_options(material, sensor, filter, one_way)

    def _set(self, a: VecLike, b: VecLike, radius: float) -> None:
        a, b, radius = ranges.point("a", a), ranges.point("b", b), ranges.size("radius", radius)
        core = (a,) if dist(a, b) < ranges.MIN_SIZE else _line("a", a, "b", b)
        put(self, "a", a)
        put(self, "b", b)
        put(self, "radius", radius)
        self._set_geometry((Piece(core, radius),), mass.capsule(a, b, radius))

    def _set_scaled(self, original: Capsule, factor: float) -> None:
        self._set(original.a * factor, original.b * factor, original.radius * factor)


class Polygon(Shape):
    """The inside of an outline, less any `holes`.

    Outlines may be concave, wound either way, and have repeated or collinear points. They may
    touch themselves and each other, but not cross. `vertices` and `holes` are kept as given.
    A `radius` rounds it, by growing it that far outwards, and into its holes.

    >>> ell = Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    >>> ell.area, len(ell.pieces)
    (3.0, 2)
    """

    __slots__ = ("_boxes", "_outline", "holes", "radius", "vertices")  # two are for `carving`
    _arguments = ("vertices", "holes", "radius", *OPTIONS)

    vertices: tuple[Vec2, ...]
    holes: tuple[tuple[Vec2, ...], ...]
    radius: float

    def __init__(
        self,
        vertices: Iterable[VecLike],
        holes: Iterable[Iterable[VecLike]] = (),
        *,
        radius: float = _SHARP,
        material: Material | None = None,
        sensor: bool = False,
        filter: Filter = _DEFAULT_FILTER,
        one_way: VecLike | None = None,
    ) -> None:
        self._set_options(material, sensor, filter, one_way)
        self._set_outlines(vertices, holes, radius)
        self._set_parts(decomposition.convex_parts(self.vertices, self.holes))

    def _set_outlines(
        self, vertices: Iterable[VecLike], holes: Iterable[Iterable[VecLike]], radius: float
    ) -> None:
        put(self, "radius", _check_rounding(radius))
        put(self, "vertices", ranges.points("vertices", vertices))
        if not checks.is_row(holes):
            raise TypeError(f"holes must be a sequence of outlines, not {checks.shown(holes)}")
        put(self, "holes", tuple(ranges.points(f"holes[{i}]", h) for i, h in enumerate(holes)))

    def _set_parts(self, parts: list[rings.Ring]) -> None:
        measures = mass.polygons(parts)
        span = ranges.size("the extent of vertices", rings.extent(self.vertices))
        if measures[0] < span * ranges.MIN_SIZE / 4:
            raise ValueError(f"vertices make a polygon thinner than {ranges.MIN_SIZE:g}")
        self._set_geometry(tuple([Piece(part, self.radius) for part in parts]), measures)
        if self.radius and len(parts) == 1:
            self._set_geometry(self.pieces, mass.rounded(parts[0], self.radius))
        elif self.radius:
            from carom.geometry import areas, triangulation  # which load shapely

            triangles = triangulation.triangles_of(areas.area_of(self, _MEASURING_EDGES))
            self._set_geometry(self.pieces, mass.polygons(triangles))

    if not TYPE_CHECKING:  # Seeing __getattr__, a type checker would allow any misspelt name.

        def __getattr__(self, name):
            """A carved polygon works these out when they are first wanted. Terrain has no mass."""
            if name in ("vertices", "holes"):
                from carom.geometry import areas

                shell, *holes = areas.rings_of(self._outline)
                put(self, "vertices", shell)
                put(self, "holes", tuple(holes))
            if name in _MEASURES:
                self._set_geometry(self.pieces, mass.polygons([p.vertices for p in self.pieces]))
            return object.__getattribute__(self, name)

    def _set_scaled(self, original: Polygon, factor: float) -> None:
        holes = [_times(hole, factor) for hole in original.holes]
        self._set_outlines(_times(original.vertices, factor), holes, original.radius * factor)
        # Cutting is the slow part, so the cuts are kept unless rounding has flattened a corner.
        parts = [_times(piece.vertices, factor) for piece in original.pieces]
        if not all(map(rings.is_convex, parts)):
            parts = decomposition.convex_parts(self.vertices, self.holes)
        self._set_parts(parts)


def polygon_of_pieces(
    vertices: Iterable[VecLike],
    holes: Iterable[Iterable[VecLike]],
    radius: float,
    pieces: list[rings.Ring],
    options: dict[str, Any],
) -> Polygon:
    """A polygon whose convex pieces are given, rather than worked out."""
    polygon = object.__new__(Polygon)
    polygon._set_options(**options)
    polygon._set_outlines(vertices, holes, radius)
    if min(map(len, (polygon.vertices, *polygon.holes))) < 3:
        raise ValueError("vertices and each of holes must hold at least 3 points")
    polygon._set_parts(pieces)
    return polygon


class Segment(Shape):
    """A line from `a` to `b`, with no thickness and no area."""

    __slots__ = ("a", "b")
    _arguments = ("a", "b", *OPTIONS)

    a: Vec2
    b: Vec2

    def __init__(
        self,
        a: VecLike,
        b: VecLike,
        *,
        material: Material | None = None,
        sensor: bool = False,
        filter: Filter = _DEFAULT_FILTER,
        one_way: VecLike | None = None,
    ) -> None:
        self._set(a, b)
        self._set_options(material, sensor, filter, one_way)

    def _set(self, a: VecLike, b: VecLike) -> None:
        a, b = ranges.point("a", a), ranges.point("b", b)
        put(self, "a", a)
        put(self, "b", b)
        self._set_geometry((Piece(_line("a", a, "b", b), 0.0),), mass.wire((a, b)))

    def _set_scaled(self, original: Segment, factor: float) -> None:
        self._set(original.a * factor, original.b * factor)


class Chain(Shape):
    """Segments joined end to end through `points`, and back to the first if `loop` is set.

    A repeated point adds no segment.
    """

    __slots__ = ("loop", "points")
    _arguments = ("points", "loop", *OPTIONS)

    points: tuple[Vec2, ...]
    loop: bool

    def __init__(
        self,
        points: Iterable[VecLike],
        *,
        loop: bool = False,
        material: Material | None = None,
        sensor: bool = False,
        filter: Filter = _DEFAULT_FILTER,
        one_way: VecLike | None = None,
    ) -> None:
        self._set(points, loop)
        self._set_options(material, sensor, filter, one_way)

    def _set(self, points: Iterable[VecLike], loop: bool) -> None:
        put(self, "points", ranges.points("points", points))
        put(self, "loop", checks.flag("loop", loop))
        path = rings.distinct(self.points, ranges.MIN_SIZE, closed=self.loop)
        if len(path) < (needed := 3 if self.loop else 2):
            raise ValueError(f"points must hold at least {needed} distinct points, not {len(path)}")
        if self.loop:
            path.append(path[0])
        lines = [_line("one of points", a, "the next", b) for a, b in pairwise(path)]
        self._set_geometry(tuple([Piece(line, 0.0) for line in lines]), mass.wire(path))

    def _set_scaled(self, original: Chain, factor: float) -> None:
        self._set(_times(original.points, factor), original.loop)


def _line(a_name: str, a: Vec2, b_name: str, b: Vec2) -> tuple[Vec2, ...]:
    ranges.size(f"the distance from {a_name} to {b_name}", dist(a, b))
    return a, b


def _times(points: Iterable[Vec2], factor: float) -> tuple[Vec2, ...]:
    return tuple([_new(Vec2, (x * factor, y * factor)) for x, y in points])
