"""A world's bodies as arrays to paint. Only the bodies that have changed are read again."""

from __future__ import annotations

import math
from itertools import count, repeat
from operator import is_not
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray

from carom import Body, Circle, Look, Shape, World
from carom.api.bodies import drawing_data
from carom.view import palette
from carom.view.canvas import Canvas
from carom.view.pieces import Pieces, box_around, sort_pieces
from carom.view.raster import RIM, RIM_LIGHT, Floats, Ints
from carom.view.texture import Texture, texture_of

_PLAIN = Look()
_STRIPE = 0.8
_SEGMENT_PIXELS = 2.5  # a segment has no thickness, yet must be seen
_COLORS = {"static": palette.STATIC, "kinematic": palette.KINEMATIC}
_ROW = np.dtype(
    [
        *(("key", "i8"), ("color", "i8", 4), ("stripe", "f8"), ("trail", "f8"), ("reach", "f8")),
        *(("picture", "i8"), ("box", "f8", 4), ("dynamic", "?"), ("static", "?")),
    ],
    align=True,
)


def reach_of(shape: Shape) -> float:
    """How far a shape extends from its body's origin."""
    return max(math.hypot(*v) + radius for vertices, radius in shape.pieces for v in vertices)


def poses(world: World) -> tuple[Floats, Floats]:
    """The positions and angles at which to draw every body."""
    return world.bodies.interpolated_positions, world.bodies.interpolated_angles


class BodyArrays:
    """What is needed to paint the bodies, bar their poses. Arrays follow `world.bodies`.

    It holds no body, or the cache would keep the world alive.
    """

    keys: Ints  # numbers that bodies get as they are first seen, to keep a colour and a trail
    dynamic: NDArray[np.bool_]
    colors: Ints
    trails: Floats
    reaches: Floats
    circles: Pieces
    capsules: Pieces
    polygons: Pieces

    def __init__(self) -> None:
        self.revision: int | None = None
        self._keys: WeakKeyDictionary[Body, int] = WeakKeyDictionary()
        self._counter = count()
        self._handles: list[ref[Body]] = []
        self._data: tuple[list[Any], ...] = [], [], [], []  # the last `drawing_data`
        self._rows = np.empty(0, _ROW)
        self._textures: list[Texture] = []
        self._pieces = sort_pieces(())

    def update(self, world: World) -> None:
        """Catch up with the world."""
        bodies = list(world.bodies)
        handles = list(map(ref, bodies))
        data = drawing_data(world)
        shapes, origins = data[0], self._origins(handles, *data)
        fresh = np.flatnonzero(origins < 0).tolist()
        # A picture may fail to load, so read before anything is replaced.
        read = np.array([self._read(bodies[index]) for index in fresh], _ROW)
        added = sort_pieces((index, shapes[index]) for index in fresh)

        origins[fresh] = len(self._rows) + np.arange(len(fresh))
        moves = np.full(len(self._rows) + len(fresh), -1)
        moves[origins] = np.arange(len(bodies))
        self._rows = np.concatenate([self._rows, read]).take(origins)
        self._pieces = tuple(a.merged(moves, b) for a, b in zip(self._pieces, added, strict=True))
        self._handles, self._data = handles, data
        self._spread([bodies.index(wall) for wall in world.walls or () if wall.look is None])
        self.revision = world.revision

    def _origins(self, *present: list[Any]) -> Ints:
        """The row that each body had, or -1 if it is new or has changed."""
        past: tuple[list[Any], ...] = self._handles, *self._data
        known, total = len(self._handles), len(present[0])
        # Mostly bodies have only been added, which whole lists can show at once.
        if all(now[:known] == then for now, then in zip(present, past, strict=True)):
            return np.concatenate([np.arange(known), np.full(total - known, -1)])
        # `map` keeps these loops over every body out of the interpreter.
        places = dict(zip(self._handles, count()))
        origins = list(map(places.get, present[0], repeat(-1)))
        result = np.array(origins, np.int64)
        for now, then in zip(present[1:], past[1:], strict=True):
            result[np.fromiter(map(is_not, now, map(then.__getitem__, origins)), bool)] = -1
        return result

    def _read(self, body: Body) -> tuple[Any, ...]:
        """A body's row."""
        look, kind, shapes = body.look or _PLAIN, body.kind, body.shapes
        if not body.enabled:
            look, shapes = Look(color=look.color), ()
        if (key := self._keys.get(body)) is None:
            key = self._keys[body] = next(self._counter)
        if look.color is not None:
            color = palette.rgba(look.color)
        else:
            color = _COLORS.get(kind) or palette.DYNAMIC[key % len(palette.DYNAMIC)]
        reach = max(map(reach_of, shapes), default=0.0) if look.trail else 0.0
        picture, box = -1, (0.0, 0.0, 0.0, 0.0)
        if look.image is not None and shapes:
            texture = texture_of(look.image, len(shapes) == 1 and isinstance(shapes[0], Circle))
            if texture not in self._textures:
                self._textures.append(texture)
            picture, box = self._textures.index(texture), box_around(shapes)
        stripe = _STRIPE * (kind != "static" and not body.fixed_rotation)  # it shows the turning
        return (
            key,
            color,
            stripe,
            look.trail,
            reach,
            picture,
            box,
            kind == "dynamic",
            kind == "static",
        )

    def _spread(self, plain_walls: list[int]) -> None:
        """Lay the rows out as painting needs them."""
        rows = self._rows
        self.keys, self.dynamic, self.stripes = rows["key"], rows["dynamic"], rows["stripe"].copy()
        self.trails, self.reaches, self.colors = rows["trail"], rows["reach"], rows["color"].copy()
        self.colors[plain_walls] = palette.WALL
        self.circles, self.capsules, self.polygons, self._rims = self._pieces
        self._bare = self.polygons.partial | np.isin(self.polygons.owners, plain_walls)
        self._sort_into_layers()

    def _sort_into_layers(self) -> None:
        """Find the fills and the pictures of the backdrop, and those of the rest."""
        rows = self._rows
        pictured = np.flatnonzero(rows["picture"] >= 0)
        used, numbers = np.unique(rows["picture"][pictured], return_inverse=True)
        self._textures = [self._textures[number] for number in used]  # the rest are let go
        rows["picture"][pictured] = numbers
        boxes = np.column_stack([pictured, rows["box"][pictured]])
        # Static bodies go under trails. With no trails, one pass is quicker.
        behind = rows["static"] & self.trails.any()
        self._layers = {}
        for backdrop in (False, True) if self.trails.any() else (False,):
            fills = self.colors * ((behind == backdrop) & (rows["picture"] < 0))[:, None]
            here = behind[pictured] == backdrop
            batches = {t: boxes[here & (numbers == i)] for i, t in enumerate(self._textures)}
            self._layers[backdrop] = fills, {t: b for t, b in batches.items() if len(b)}

    def paint(self, canvas: Canvas, positions: Floats, angles: Floats, backdrop: bool) -> None:
        """Paint bodies in their colours or with their pictures: the backdrop, or the rest."""
        fills, pictures = self._layers[backdrop]
        self.tint(canvas, positions, angles, fills)
        for texture, rows in pictures.items():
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


_cache: WeakKeyDictionary[World, BodyArrays] = WeakKeyDictionary()


def arrays_of(world: World) -> BodyArrays:
    """The arrays of a world as it is now."""
    if (arrays := _cache.get(world)) is None:
        arrays = _cache[world] = BodyArrays()
    if arrays.revision != world.revision:
        arrays.update(world)
    return arrays


def paint(canvas: Canvas, world: World) -> None:
    """Paint the world's bodies, but for those that `paint_backdrop` has."""
    arrays_of(world).paint(canvas, *poses(world), backdrop=False)


def paint_backdrop(canvas: Canvas, world: World) -> None:
    """Paint the static bodies of a world with trails, which they would otherwise hide."""
    if (arrays := arrays_of(world)).trails.any():
        arrays.paint(canvas, *poses(world), backdrop=True)
