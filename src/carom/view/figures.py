"""A world's bodies as arrays to paint, gathered again only when its revision changes."""

from __future__ import annotations

import math
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from carom import Body, Circle, Look, Shape, World
from carom.view import palette
from carom.view.canvas import Canvas
from carom.view.pieces import box_around, sort_pieces
from carom.view.raster import RIM, RIM_LIGHT, Floats, Ints
from carom.view.texture import Texture, texture_of

_PLAIN = Look()
_STRIPE = 0.8
_SEGMENT_PIXELS = 2.5  # a segment has no thickness, yet must be seen


def reach_of(shape: Shape) -> float:
    """How far a shape extends from its body's origin."""
    return max(math.hypot(*v) + radius for vertices, radius in shape.pieces for v in vertices)


class Numbering:
    """Numbers bodies as they are first seen, so that each keeps its colour and its trail."""

    def __init__(self) -> None:
        self._numbers: WeakKeyDictionary[Body, int] = WeakKeyDictionary()
        self._count = 0

    def __call__(self, body: Body) -> int:
        number = self._numbers.get(body)
        if number is None:
            number = self._numbers[body] = self._count
            self._count += 1
        return number


def poses(world: World) -> tuple[Floats, Floats]:
    """The positions and angles at which to draw every body."""
    return world.bodies.interpolated_positions, world.bodies.interpolated_angles


class Figures:
    """What is needed to paint the bodies, bar their poses. Arrays follow `world.bodies`.

    It holds no body, or the cache would keep the world alive.
    """

    def __init__(self, world: World, numbering: Numbering) -> None:
        self.revision, self.numbering = world.revision, numbering
        bodies = list(world.bodies)
        looks = [body.look or _PLAIN for body in bodies]
        shapes = [body.shapes for body in bodies]
        kinds = np.array([body.kind for body in bodies], str)
        self.keys: Ints = np.array(list(map(numbering, bodies)), np.int64)
        self.dynamic: NDArray[np.bool_] = kinds == "dynamic"
        self.stripes = _STRIPE * (kinds != "static")
        self.colors = np.array(palette.DYNAMIC, np.int64)[self.keys % len(palette.DYNAMIC)]
        self.colors[kinds == "static"] = palette.STATIC
        self.colors[kinds == "kinematic"] = palette.KINEMATIC
        plain_walls = [bodies.index(wall) for wall in world.walls or () if wall.look is None]
        self.colors[plain_walls] = palette.WALL
        if colored := [index for index, look in enumerate(looks) if look.color is not None]:
            self.colors[colored] = [palette.rgba(looks[index].color) for index in colored]
        self.trails = np.array([look.trail for look in looks])
        self.reaches = np.zeros(len(bodies))
        for index in np.flatnonzero(self.trails).tolist():
            self.reaches[index] = max(map(reach_of, shapes[index]), default=0.0)
        self.circles, self.capsules, self.polygons, self._rims = sort_pieces(shapes)
        self._bare = self.polygons.partial | np.isin(self.polygons.owners, plain_walls)

        self._fills = self.colors.copy()
        pictured: dict[Texture, list[tuple[float, ...]]] = {}
        for index, (look, own) in enumerate(zip(looks, shapes, strict=True)):
            if look.image is not None and own:
                texture = texture_of(look.image, len(own) == 1 and isinstance(own[0], Circle))
                pictured.setdefault(texture, []).append((index, *box_around(own)))
                self._fills[index] = 0
        self._pictures = {texture: np.array(rows) for texture, rows in pictured.items()}

    def paint(self, canvas: Canvas, positions: Floats, angles: Floats) -> None:
        """Paint every body in its colour, or with its picture."""
        self.tint(canvas, positions, angles, self._fills)
        for texture, rows in self._pictures.items():
            owners, (x, y) = rows[:, 0].astype(int), rows[:, 1:3].T
            cos, sin = np.cos(angles[owners]), np.sin(angles[owners])
            centers = positions[owners] + np.column_stack([x * cos - y * sin, x * sin + y * cos])
            canvas.pictures(texture, centers, rows[:, 3:], angles[owners])

    def tint(self, canvas: Canvas, positions: Floats, angles: Floats, colors: Ints) -> None:
        """Paint every body's shapes in the given colours."""
        if part := self.polygons:
            corners = part.place(positions, angles)
            canvas.polygons(corners, part.counts, part.pick(colors), self._bare)
        if part := self._rims:
            tips, bright = part.place(positions, angles), part.pick(colors)
            bright[:, :3] += (RIM_LIGHT * (255 - bright[:, :3])).astype(np.int64)
            canvas.lines(tips[::2], tips[1::2], RIM + 0.25, bright)
        if part := self.capsules:
            tips = part.place(positions, angles)
            widths = np.maximum(2 * part.radii * canvas.camera.scale, _SEGMENT_PIXELS)
            canvas.lines(tips[::2], tips[1::2], widths, part.pick(colors))
        if part := self.circles:
            centers, stripes = part.place(positions, angles), self.stripes[part.owners]
            canvas.balls(centers, part.radii, part.pick(colors), angles[part.owners], stripes)


_cache: WeakKeyDictionary[World, Figures] = WeakKeyDictionary()


def figures_of(world: World) -> Figures:
    """The figures of a world as it is now."""
    figures = _cache.get(world)
    if figures is None or figures.revision != world.revision:
        figures = _cache[world] = Figures(world, figures.numbering if figures else Numbering())
    return figures


def paint(canvas: Canvas, world: World) -> None:
    """Paint the world's bodies."""
    figures_of(world).paint(canvas, *poses(world))
