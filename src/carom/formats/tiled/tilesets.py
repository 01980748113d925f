"""What a map refers to: its tilesets and templates, and the properties on everything."""

from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from carom.formats import limits, parsing
from carom.formats.node import Node
from carom.formats.tiled import project, tmx
from carom.geometry.vec2 import Vec2

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
_ID_BITS = (1 << 28) - 1
_FORMS = {"polygon", "polyline", "ellipse", "capsule", "point", "text"}

Properties = dict[str, Node]


def properties(owner: Node, key: str = "properties") -> Properties:
    listed = owner.get(key, [])
    _limit(listed, "properties")
    if isinstance(listed.value, dict):  # before Tiled 1.2
        return dict(listed.items())
    return {entry["name"].text(): entry.child("value", _typed(entry)) for entry in listed}


def _limit(listed: Node, what: str) -> None:
    if isinstance(listed.value, dict | list):
        listed.limit(len(listed.value), limits.PROPERTIES, what)


def _typed(entry: Node) -> Any:
    value, kind = entry.get("value", ""), entry.get("type", "string").text()
    if "members" in entry:
        return plain(properties(entry, "members"))
    if kind == "list":
        _limit(value, "items")
        return [_typed(item) for item in entry.get("value", [])]
    if kind == "bool":
        return value.flag()
    if kind == "float":
        return value.number()
    return value.integer() if kind in ("int", "object") else value.value


def plain(found: Properties) -> dict[str, Any]:
    return {name: node.value for name, node in found.items()}


class Tile(NamedTuple):
    tileset: Node
    entry: Node  # what the tileset says of it, which may be nothing
    width: float
    height: float
    properties: Properties

    @property
    def colliders(self) -> list[Node]:
        listed = self.entry.get("objectgroup", {}).get("objects", [])
        _limit(listed, "collision shapes")
        return list(listed)

    def shown(self, width: float, height: float) -> tuple[Vec2, Vec2]:
        """The size and the offset at which Tiled draws it, to fill a box of this size."""
        across, down = width / self.width, height / self.height
        if self.tileset.get("fillmode").value == "preserve-aspect-fit":
            across = down = min(across, down)
        x, y = (self.tileset.get("tileoffset", {}).get(axis, 0).number() for axis in "xy")
        return Vec2(self.width * across, self.height * down), Vec2(x * across, y * down)


def class_of(*owners: Node) -> str:
    """That of the first object or tile to have one. Tiled 1.9 calls it "class", others "type"."""
    names = (owner.get(key, "").text() for owner in owners for key in ("type", "class"))
    return next(filter(None, names), "")


def linked(link: Node) -> Path:
    """The file that a path in another file means."""
    return Path(link.file).parent / link.text().replace("\\", "/")


class Tilesets:
    """Reads each file that a map links to once."""

    def __init__(self, root: Node) -> None:
        self._root = root
        self._files: dict[Path, Node] = {}
        self._entries: dict[int, dict[int, Node]] = {}
        self._bytes = 0
        self._tilesets = sorted(root.get("tilesets", []), key=lambda t: t["firstgid"].integer())
        self._firsts = [tileset["firstgid"].integer() for tileset in self._tilesets]

    @cached_property
    def _classes(self) -> dict[str, Node]:
        try:
            with self._root.blamed():
                return project.classes(Path(self._root.file))
        except OSError as error:
            self._root.fail(f"cannot read the project {error.filename}: {error.strerror}")

    def defaults(self, name: str) -> Properties:
        """The properties that everything of a class has."""
        return properties(self._classes[name], "members") if name and name in self._classes else {}

    def with_defaults(self, owner: Node) -> Properties:
        """The properties of a layer or a tileset."""
        return self.defaults(owner.get("class", "").text()) | properties(owner)

    def _open(self, link: Node, kind: str) -> Node:
        path = linked(link)
        if path not in self._files:
            link.limit(len(self._files) + 1, limits.LINKED_FILES, "linked files")
            try:
                with link.blamed():
                    text = parsing.read_text(path)
            except OSError as error:
                link.fail(f"cannot read the {kind} {path}: {error.strerror}")
            self._bytes += len(text)
            link.limit(self._bytes, limits.TEXT_BYTES, "bytes in linked files")
            if parsing.is_xml(text):
                self._files[path] = tmx.as_json(parsing.parse_xml(text, str(path)), str(path))
            else:
                self._files[path] = parsing.parse_json(text, str(path))
        if self._files[path].get("type", kind).value != kind:
            link.fail(f"{path} is not a {kind}")
        return self._files[path]

    def tile(self, gid: int, user: Node) -> Tile:
        index = bisect_right(self._firsts, gid & _ID_BITS) - 1
        if index < 0:
            user.fail(f"tile {gid & _ID_BITS} is in no tileset")
        return self._tile(self._tilesets[index], gid)

    def _tile(self, reference: Node, gid: int) -> Tile:
        number = (gid & _ID_BITS) - reference["firstgid"].integer()
        tileset = self._open(reference["source"], "tileset") if "source" in reference else reference
        if id(tileset.value) not in self._entries:
            self._entries[id(tileset.value)] = _entries(tileset)
        entry = self._entries[id(tileset.value)].get(number) or tileset.child("tile", {})
        found = self.with_defaults(tileset) | self.defaults(class_of(entry)) | properties(entry)
        width, height = (_side(tileset, entry, side) for side in ("width", "height"))
        return Tile(tileset, entry, width, height, found)

    def resolve(self, thing: Node) -> tuple[Properties, Tile | None]:
        """Fill in an object from its template. Returns its properties, and any tile it shows."""
        found, tile = properties(thing), None
        if "gid" in thing:
            tile = self.tile(thing["gid"].integer(0, 2**32 - 1), thing)
        if "template" in thing:
            template = self._open(thing["template"], "template")
            base = template["object"]
            if tile is None and "gid" in base:
                tile = self._tile(template["tileset"], base["gid"].integer(0, 2**32 - 1))
            found = properties(base) | found
            replaced = _FORMS if any(form in thing for form in _FORMS) else ()
            for key, value in base.table().items():
                if key not in replaced:
                    thing.table().setdefault(key, value)
        defaults = self.defaults(class_of(thing))
        set_by_tile = properties(tile.entry) if tile else {}
        return {k: node for k, node in defaults.items() if k not in set_by_tile} | found, tile


def _entries(tileset: Node) -> dict[int, Node]:
    tiles = tileset.get("tiles", {})
    if isinstance(tiles.value, list):
        return {entry["id"].integer(): entry for entry in tiles}
    # Before Tiled 1.2, tiles and their properties were two tables by id.
    for key, found in tileset.get("tileproperties", {}).items():
        tiles.child(key, tiles.table().setdefault(key, {})).table()["properties"] = found.value
    return {tiles.child(key, key).integer(): entry for key, entry in tiles.items()}


def _side(tileset: Node, entry: Node, side: str) -> float:
    """A tile of a collection has the size of its own image, or of the part of it that it shows."""
    own = [entry[key] for key in (side, f"image{side}") if key in entry]
    length = own[0] if own else tileset[f"tile{side}"]
    if not 0.001 <= length.number() <= 2**20:
        length.expected("a tile's size in pixels")
    return length.number()
