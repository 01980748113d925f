"""The tiles and objects of a map's layers, as bodies and markers."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.api.marker import Marker
from carom.api.world import World
from carom.formats import limits
from carom.formats.node import Node
from carom.formats.tiled import collision_properties, layer_data, merging, objects
from carom.formats.tiled.collision_properties import CollisionProperties
from carom.formats.tiled.doubts import SMALLEST_FLOOR, Tally
from carom.formats.tiled.layer_names import SOLID, Role, is_actor
from carom.formats.tiled.objects import Geometry, pixels
from carom.formats.tiled.tilesets import (
    FLIP_DIAGONAL,
    Properties,
    Tile,
    Tilesets,
    class_of,
    plain,
)
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2

_ALIGNMENTS = {
    f"{row}{column}" or "center": Vec2(x, y)
    for row, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for column, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
} | {"unspecified": Vec2(0.0, 1.0)}


Part = tuple[Geometry, CollisionProperties]


class Layer(NamedTuple):
    """A layer, with what it inherits from the groups that it is in."""

    node: Node
    names: tuple[str, ...] = ()  # those of its groups, and its own
    offset: Vec2 = Vec2(0.0, 0.0)
    properties: Properties = {}  # noqa: RUF012
    parallax: bool = False  # it scrolls at another speed than the map
    role: Role = Role.UNKNOWN


class _Object(NamedTuple):
    """An object, filled in from its template."""

    node: Node
    tile: Tile | None
    own: Properties
    properties: Properties  # its layer's and its tile's too
    type: str
    size: Vec2  # as it is drawn
    middle: Vec2  # from its origin, unturned
    position: Vec2  # of that middle, in the world
    angle: float

    @property
    def name(self) -> str | None:
        return self.node.get("name", "").text() or None

    @property
    def is_actor(self) -> bool:
        tags = (
            str(self.properties[key].value) for key in ("tag", "type") if key in self.properties
        )
        return is_actor([self.name or "", self.type, *tags])

    def outline(self) -> Geometry | None:
        """Its own form, or its picture's rectangle, about its middle. None for a point."""
        if self.tile:
            return objects.rectangle(*self.size).mapped(shift=-self.size / 2)
        geometry = objects.of_object(self.node)
        return geometry and geometry.mapped(shift=-self.middle)


def _collision_of(layer: Layer, *levels: Properties) -> CollisionProperties:
    """Naming a layer overrides its own word that it is not solid, but not that of a tile."""
    solid = collision_properties.read(*levels).solid
    return collision_properties.read(layer.properties, *levels)._replace(solid=solid)


def _as_hit_boxes(parts: list[Part]) -> list[Part]:
    """Sensors, but for those that a property says are solid."""
    return [(geometry, c if c.solid else c._replace(sensor=True)) for geometry, c in parts]


def _stops(parts: list[Part]) -> bool:
    """Whether some part is solid, though no property says so."""
    return any(collision.solid is None for _, collision in parts)


class Builder:
    def __init__(
        self, root: Node, tilesets: Tilesets, world: World, chosen: bool, has_collision_layer: bool
    ) -> None:
        self.world, self.tilesets = world, tilesets
        self.chosen = chosen  # the caller named the solid layers
        self.has_collision_layer = has_collision_layer
        self.cell = Vec2(root["tilewidth"].integer(1, 2**20), root["tileheight"].integer(1, 2**20))
        self.strays: dict[int, Node] = {}  # shapes that are only a point, each once
        self.tallies: list[Tally] = []
        self.tiles = self.points = self.objects = 0

    def add(self, layer: Layer) -> None:
        """Add what is solid in a layer as bodies, and its other objects as markers."""
        tally = Tally(layer.names[-1], layer.role)
        self.tallies.append(tally)
        if layer.node["type"].value == "tilelayer":
            with layer.node.blamed():
                self._add_tiles(layer, tally)
        else:
            self._add_objects(layer, tally)

    def add_markers(self, layer: Layer) -> None:
        """Add all of a layer's objects as markers."""
        for marker in [self._marker(layer, thing) for thing in self._objects(layer)]:
            self.world.add(marker)

    def _is_marked(self, layer: Layer) -> bool:
        """Whether the caller or a property says that all in a layer is solid."""
        return self.chosen or bool(collision_properties.read(layer.properties).solid)

    def _is_solid_by_name(self, tally: Tally) -> bool:
        if tally.role is Role.PLATFORMS and (tally.marked or self.has_collision_layer):
            return False
        if tally.role in (Role.GROUND, Role.PLATFORMS) and tally.is_floor:
            return False
        return tally.role in SOLID

    def _count(self, node: Node, points: int) -> None:
        self.points += points
        node.limit(self.points, limits.POINTS, "corners of shapes")

    def _tile_parts(self, layer: Layer, tile: Tile, own: Properties, whole: bool) -> list[Part]:
        """A tile's collision shapes, or else its rectangle if it is solid or `whole` is set."""
        collision = _collision_of(layer, tile.properties, own)
        if collision.solid is False:
            return []
        parts = []
        for collider in tile.colliders:
            found = self.tilesets.resolve(collider)[0]
            if geometry := objects.of_collider(collider):
                each = _collision_of(layer, tile.properties, found, own) if found else collision
                parts.append((geometry, each))
            elif not (collider.get("point", False).flag() and collider.get("name").value):
                self.strays[id(collider.value)] = collider
        if not parts and (collision.solid or whole):
            return [(objects.whole_tile(tile, collision.slope), collision)]
        return [(geometry, each) for geometry, each in parts if each.solid is not False]

    def _objects(self, layer: Layer) -> list[_Object]:
        things = []
        for node in layer.node.get("objects", []):
            self.objects += 1
            node.limit(self.objects, limits.BODIES, "objects")
            with node.blamed():
                things.append(self._object(layer, node))
        return things

    def _object(self, layer: Layer, node: Node) -> _Object:
        own, tile = self.tilesets.resolve(node)
        size = Vec2(pixels(node, "width"), pixels(node, "height"))
        middle, angle = size / 2, objects.turn_of(node)
        if tile:
            width, height = size.x or tile.width, size.y or tile.height
            alignment = tile.tileset.get("objectalignment", "unspecified")
            x, y = _ALIGNMENTS[alignment.choice(_ALIGNMENTS, "alignment")]
            size, offset = tile.shown(width, height)
            middle = Vec2(width * (0.5 - x), height * (0.5 - y)) + offset
        origin = layer.offset + Vec2(pixels(node, "x"), pixels(node, "y"))
        found = layer.properties | (tile.properties if tile else {}) | own
        kind = class_of(node, tile.entry) if tile else class_of(node)
        position = origin + middle.rotated(angle)
        return _Object(node, tile, own, found, kind, size, middle, position, angle)

    def _add_objects(self, layer: Layer, tally: Tally) -> None:
        things = self._objects(layer)
        collisions = [
            _collision_of(layer, t.tile.properties if t.tile else {}, t.own) for t in things
        ]
        tally.marked = sum(collision.is_ground for collision in collisions)
        # Where some pictures are marked as ground one by one, the rest are decoration.
        picky = any(t.tile and c.is_ground for t, c in zip(things, collisions, strict=True))
        marked, named = self._is_marked(layer), self._is_solid_by_name(tally)
        for thing, collision in zip(things, collisions, strict=True):
            whole = marked or (named and not (picky and thing.tile))
            with thing.node.blamed():
                parts = self._object_parts(layer, thing, collision, whole)
                acts = layer.role is Role.ACTORS or thing.is_actor
                acts &= not (whole or collision.solid)
                if parts:
                    self._add_body(layer, thing, collision, _as_hit_boxes(parts) if acts else parts)
                if acts or not parts:
                    self.world.add(self._marker(layer, thing))
                limits.check_load(self.world)
            if parts or any(thing.size) or "polygon" in thing.node:
                tally.things += 1
                tally.marked += bool(parts) and marked
                tally.by_name += bool(parts) and whole and not (marked or collision.solid)
                tally.by_shape += _stops(parts) and not (whole or collision.solid or acts)
                tally.unmarked += not parts and collision.solid is None

    def _object_parts(
        self, layer: Layer, thing: _Object, collision: CollisionProperties, whole: bool
    ) -> list[Part]:
        """What is solid of an object, about its middle."""
        if tile := thing.tile:
            gid = thing.node["gid"].integer() & ~FLIP_DIAGONAL
            parts = self._tile_parts(layer, tile, thing.own, whole)
            return [(objects.fitted(part, tile, gid, *thing.size), each) for part, each in parts]
        if "text" in thing.node or not (whole if collision.solid is None else collision.solid):
            return []
        if geometry := thing.outline():
            return [(geometry, collision)]
        if not thing.node.get("point", False).flag():
            self.strays[id(thing.node.value)] = thing.node
        return []

    def _add_body(
        self, layer: Layer, thing: _Object, collision: CollisionProperties, parts: list[Part]
    ) -> None:
        self._count(thing.node, sum(len(geometry.points) for geometry, _ in parts))
        shapes: list[Shape] = []
        for geometry, each in parts:
            shapes += objects.shapes(
                geometry,
                sensor=each.sensor,
                one_way=Vec2(0, -1).rotated(-thing.angle) if each.one_way else None,
                material=None if each.material == collision.material else each.material,
            )
        self.world.add_body(
            *shapes,
            kind=collision.kind,
            position=thing.position,
            angle=thing.angle,
            material=collision.material,
            name=thing.name,
            data={
                "layer": layer.names[-1],
                "id": thing.node.get("id", 0).integer(),
                "type": thing.type,
                "properties": plain(thing.properties),
            },
        )

    def _marker(self, layer: Layer, thing: _Object) -> Marker:
        shapes: list[Shape] = []
        if geometry := thing.outline():
            self._count(thing.node, len(geometry.points))
            with suppress(ValueError):  # too small or too vast to be a shape, but still a place
                shapes = list(objects.shapes(geometry))
        with thing.node.blamed():
            return Marker(
                thing.position,
                name=thing.name,
                type=thing.type,
                layer=layer.names[-1],
                properties=plain(thing.properties),
                angle=thing.angle,
                shapes=shapes,
            )

    def _cells(self, layer: Node) -> dict[int, NDArray[np.int64]]:
        """The column and row of each use of each tile, row by row."""
        found = [np.empty((0, 3), np.int64)]
        for block in layer.get("chunks", []) if "chunks" in layer else [layer]:
            if block is layer and layer.get("data", []).value == []:
                continue  # an empty layer of an infinite map
            rows, columns = layer_data.size(block)
            self.tiles += rows * columns
            block.limit(self.tiles, limits.TILES, "tiles")
            ids = layer_data.decode(layer, block)
            y, x = ids.nonzero()
            left, top = (block.get(axis, 0).integer(-(2**31), 2**31) for axis in "xy")
            found.append(np.column_stack([x + left, y + top, ids[y, x]]))
        uses = np.concatenate(found)
        uses = uses[np.argsort(uses[:, 2], kind="stable")]
        gids, starts = np.unique(uses[:, 2], return_index=True)
        layer.limit(len(gids), limits.TILE_KINDS, "different tiles")
        return dict(zip(gids.tolist(), np.split(uses[:, :2], starts)[1:], strict=True))

    def _add_tiles(self, layer: Layer, tally: Tally) -> None:
        first, cells = self.tiles, self._cells(layer.node)
        tiles = {gid: self.tilesets.tile(gid, layer.node) for gid in cells}
        said = {gid: _collision_of(layer, tile.properties) for gid, tile in tiles.items()}
        tally.has_tiles, tally.things = True, sum(map(len, cells.values()))
        tally.marked = sum(
            len(cells[gid]) for gid, c in said.items() if c.is_ground and not c.slope
        )
        if cells and np.ptp(np.concatenate([*cells.values()]), axis=0).min() >= SMALLEST_FLOOR - 1:
            tally.coverage = tally.things / (self.tiles - first)
        marked, named = self._is_marked(layer), self._is_solid_by_name(tally)
        groups: dict[CollisionProperties, list[merging.Stamp]] = defaultdict(list)
        for gid, places in cells.items():
            tile = tiles[gid]
            parts = self._tile_parts(layer, tile, {}, marked or named)
            if layer.role is Role.ACTORS and not marked:
                parts = _as_hit_boxes(parts)
            if marked:
                tally.marked = tally.things
            elif said[gid].solid is None and not tile.colliders:
                tally.by_name += len(places) * named
                tally.unmarked += len(places) * (not named)
            else:
                tally.by_shape += len(places) * (_stops(parts) and not said[gid].solid)
            for geometry, each in parts:
                key = each._replace(solid=True, kind="", slope=None)
                groups[key].append((self._in_cell(geometry, tile, gid), places))
        self._add_merged(layer, groups)

    def _in_cell(self, geometry: Geometry, tile: Tile, gid: int) -> Geometry:
        """A tile that is larger than its cell stands in the cell's bottom left corner."""
        to_grid = tile.tileset.get("tilerendersize").value == "grid"
        width, height = self.cell if to_grid else (tile.width, tile.height)
        across, down = (height, width) if gid & FLIP_DIAGONAL else (width, height)
        size, offset = tile.shown(width, height)
        middle = Vec2(across / 2, self.cell.y - down / 2) + offset
        return objects.fitted(geometry, tile, gid, *size).mapped(shift=middle)

    def _add_merged(
        self, layer: Layer, groups: dict[CollisionProperties, list[merging.Stamp]]
    ) -> None:
        """One static body, and one more for each set of the game's own flags."""

        def count(points: int) -> None:
            layer.node.limit(points, limits.LAYER_POINTS, "corners of solid tiles")
            self._count(layer.node, points)

        bodies: dict[tuple[str, ...], list[Shape]] = defaultdict(list)
        for collision, members in groups.items():
            bodies[collision.tags] += merging.merged(members, self.cell, collision, count)
        for tags, shapes in sorted(bodies.items()):
            flags = plain(layer.properties) | dict.fromkeys(tags, True)
            self.world.add_body(
                *shapes,
                kind="static",
                position=layer.offset,
                name=layer.names[-1],
                data={"layer": layer.names[-1], "properties": flags},
            )
