"""A Tiled map as a world."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.world import World
from carom.formats import limits
from carom.formats.node import Node, folded
from carom.formats.tiled import collision_properties, layer_data, merging, objects
from carom.formats.tiled.collision_properties import CollisionProperties
from carom.formats.tiled.objects import Geometry, pixels
from carom.formats.tiled.tilesets import (
    FLIP_DIAGONAL,
    Properties,
    Tile,
    Tilesets,
    plain,
    properties,
)
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2

_ALIGNMENTS = {
    f"{row}{column}" or "center": Vec2(x, y)
    for row, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for column, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
} | {"unspecified": Vec2(0.0, 1.0)}


class _Layer(NamedTuple):
    """A layer, with what it inherits from the groups that it is in."""

    node: Node
    names: tuple[str, ...] = ()  # those of its groups, and its own
    offset: Vec2 = Vec2(0.0, 0.0)
    properties: Properties = {}  # noqa: RUF012
    scenery: bool = False  # it scrolls at another speed than the map


class _Object(NamedTuple):
    node: Node
    tile: Tile | None
    collision: CollisionProperties
    properties: Properties


def _layers(group: _Layer) -> Iterator[_Layer]:
    for node in group.node.get("layers", []):
        layer = _Layer(
            node,
            (*group.names, node.get("name", "").text()),
            group.offset + Vec2(pixels(node, "offsetx"), pixels(node, "offsety")),
            group.properties | properties(node),
            group.scenery or any(node.get(f"parallax{axis}", 1).number() != 1 for axis in "xy"),
        )
        if node["type"].value == "group":
            yield from _layers(layer)
        elif node["type"].value in ("tilelayer", "objectgroup"):
            yield layer


def read_map(root: Node, names: list[str] | None, units_per_meter: float) -> World:
    """With `names`, those layers are solid and no others."""
    orientation = root.get("orientation", "orthogonal")
    if orientation.value != "orthogonal":
        orientation.fail(f"only orthogonal maps can be loaded, not {orientation.value} ones")
    layers = list(_layers(_Layer(root)))
    known = list(dict.fromkeys(name for layer in layers for name in layer.names))
    listing = f"its layers are {', '.join(map(repr, known))}" if known else "it has no layers"
    if names is not None:
        for name in names:
            if folded(name) not in map(folded, known):
                root.fail(f"no layer is named {name!r}; {listing}{checks.suggestion(name, known)}")
        wanted = set(map(folded, names))
        layers = [layer for layer in layers if wanted & set(map(folded, layer.names))]
    builder = _Builder(root, World(units_per_meter=units_per_meter, y_down=True), names is not None)
    for layer in layers:
        builder.add(layer)
    if builder.strays:
        warnings.warn(f"skipped what is only a point: {_labels(builder.strays)}", stacklevel=3)
    if not len(builder.world.bodies):
        root.fail(
            f"nothing in this map is solid; {listing}. Name the solid ones with "
            "load(path, layers=[...]), or give tiles, objects or layers the property 'collides'"
        )
    return builder.world


def _label(thing: Node) -> str:
    name = thing.get("name").value
    return f"object {thing.get('id', '').value}" + (f" {checks.shown(name)}" if name else "")


def _labels(strays: dict[int, Node], most: int = 10) -> str:
    things = list(strays.values())
    named = "; ".join(f"{_label(thing)} ({thing.place})" for thing in things[:most])
    return named + (f"; and {len(things) - most} more" if len(things) > most else "")


def _picture_middle(tile: Tile, width: float, height: float) -> Vec2:
    """The middle of an object that shows a tile at this size, from the object's origin."""
    alignment = tile.tileset.get("objectalignment", "unspecified")
    x, y = _ALIGNMENTS[alignment.choice(_ALIGNMENTS, "alignment")]
    return Vec2(
        width * (0.5 - x + tile.offset[0] / tile.width),
        height * (0.5 - y + tile.offset[1] / tile.height),
    )


class _Builder:
    def __init__(self, root: Node, world: World, chosen: bool) -> None:
        self.world, self.tilesets = world, Tilesets(root)
        self.chosen = chosen  # the caller named the solid layers
        self.cell = Vec2(root["tilewidth"].integer(1, 2**20), root["tileheight"].integer(1, 2**20))
        self.strays: dict[int, Node] = {}  # objects that are only a point, each once
        self.tiles = self.points = 0

    def add(self, layer: _Layer) -> None:
        if not self.chosen and collision_properties.read(layer.properties).solid is False:
            return
        if not self.chosen and layer.scenery and not self._is_solid(layer):
            return
        with layer.node.blamed():
            if layer.node["type"].value == "tilelayer":
                self._add_tiles(layer)
        things = [self._object(layer, thing) for thing in layer.node.get("objects", [])]
        # Where some pictures are marked as ground one by one, the rest are decoration.
        picky = any(thing.tile and thing.collision.is_ground for thing in things)
        for thing in things:
            by_name = not (picky and thing.tile)
            with thing.node.blamed():
                self._add_object(layer, thing, self._is_solid(layer, by_name))
                limits.check_load(self.world)

    def _is_solid(self, layer: _Layer, by_name: bool = True) -> bool:
        """Whether all that is in a layer is solid, unless it says otherwise."""
        named = by_name and any(map(collision_properties.is_solid_name, layer.names))
        return self.chosen or named or bool(collision_properties.read(layer.properties).solid)

    def _count(self, node: Node, points: int) -> None:
        self.points += points
        node.limit(self.points, limits.POINTS, "corners of shapes")

    def _tile_geometries(
        self, tile: Tile, collision: CollisionProperties, all_solid: bool
    ) -> list[Geometry]:
        if collision.solid is False:
            return []
        drawn = objects.of_tile(tile, self.strays)
        if not drawn and (collision.solid or all_solid):
            return [objects.whole_tile(tile, collision.slope)]
        return drawn

    def _collision_of(self, layer: _Layer, *levels: Properties) -> CollisionProperties:
        """Naming a layer overrides its own word that it is not solid, but not that of a tile."""
        solid = collision_properties.read(*levels).solid
        return collision_properties.read(layer.properties, *levels)._replace(solid=solid)

    def _object(self, layer: _Layer, thing: Node) -> _Object:
        own, tile = self.tilesets.resolve(thing)
        inherited = tile.properties if tile else {}
        return _Object(thing, tile, self._collision_of(layer, inherited, own), inherited | own)

    def _add_object(self, layer: _Layer, found: _Object, all_solid: bool) -> None:
        thing, tile, collision, _ = found
        width = pixels(thing, "width", tile.width if tile else 0)
        height = pixels(thing, "height", tile.height if tile else 0)
        middle = Vec2(width / 2, height / 2)  # from the object's origin
        if tile:
            width, height = width or tile.width, height or tile.height
            middle = _picture_middle(tile, width, height)
            gid = thing["gid"].integer() & ~FLIP_DIAGONAL
            parts = self._tile_geometries(tile, collision, all_solid)
            parts = [objects.fitted(part, tile, gid, width, height) for part in parts]
        elif "text" in thing or not (all_solid if collision.solid is None else collision.solid):
            return
        elif geometry := objects.of_object(thing):
            parts = [geometry.mapped(shift=-middle)]
        else:
            self.strays[id(thing.value)] = thing
            return
        if parts:
            self._add_body(layer, found, parts, middle)

    def _add_body(self, layer: _Layer, found: _Object, parts: list[Geometry], middle: Vec2) -> None:
        """The parts are about `middle`, which is measured from the object's origin, unturned."""
        thing, tile, collision, own = found
        self._count(thing, sum(len(part.points) for part in parts))
        thing.limit(len(self.world.bodies) + 1, limits.BODIES, "bodies")
        angle, options = objects.turn_of(thing), collision.options
        if collision.one_way:
            options["one_way"] = Vec2(0, -1).rotated(-angle)
        origin = layer.offset + Vec2(pixels(thing, "x"), pixels(thing, "y"))
        owners = [thing, tile.entry] if tile else [thing]
        kinds = [owner.get(key, "").text() for owner in owners for key in ("type", "class")]
        self.world.add_body(
            *(shape for part in parts for shape in objects.shapes(part, **options)),
            kind=collision.kind,
            position=origin + middle.rotated(angle),
            angle=angle,
            material=collision.material,
            name=thing.get("name", "").text() or None,
            data={
                "layer": layer.names[-1],
                "id": thing.get("id", 0).integer(),
                "type": next(filter(None, kinds), ""),
                "properties": plain(layer.properties | own),
            },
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

    def _add_tiles(self, layer: _Layer) -> None:
        """One static body, and one more for each set of the game's own flags."""
        groups: dict[CollisionProperties, list[merging.Stamp]] = defaultdict(list)
        for gid, places in self._cells(layer.node).items():
            tile = self.tilesets.tile(gid, layer.node)
            collision = self._collision_of(layer, tile.properties)
            to_grid = tile.tileset.get("tilerendersize").value == "grid"
            width, height = self.cell if to_grid else (tile.width, tile.height)
            across, down = (height, width) if gid & FLIP_DIAGONAL else (width, height)
            # A tile that is larger than its cell stands in the cell's bottom left corner.
            middle = Vec2(across / 2, self.cell.y - down / 2) + tile.offset
            for geometry in self._tile_geometries(tile, collision, self._is_solid(layer)):
                placed = objects.fitted(geometry, tile, gid, width, height).mapped(shift=middle)
                groups[collision._replace(solid=True, kind="", slope=None)].append((placed, places))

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
