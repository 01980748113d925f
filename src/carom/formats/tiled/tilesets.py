"""What a map refers to: its tilesets and templates, and the properties on everything."""

from bisect import bisect_right
from pathlib import Path
from typing import Any, NamedTuple

from carom.formats import limits, parsing
from carom.formats.node import Node
from carom.formats.tiled import tmx

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
_ID_BITS = (1 << 28) - 1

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

    @property
    def properties(self) -> Properties:
        return properties(self.tileset) | properties(self.entry)

    @property
    def colliders(self) -> list[Node]:
        listed = self.entry.get("objectgroup", {}).get("objects", [])
        _limit(listed, "collision shapes")
        return list(listed)

    @property
    def offset(self) -> tuple[float, float]:
        offset = self.tileset.get("tileoffset", {})
        return offset.get("x", 0).number(), offset.get("y", 0).number()


def linked(link: Node) -> Path:
    """The file that a path in another file means."""
    return Path(link.file).parent / link.text().replace("\\", "/")


class Tilesets:
    """Reads each file that a map links to once."""

    def __init__(self, root: Node) -> None:
        self._files: dict[Path, Node] = {}
        self._entries: dict[int, dict[int, Node]] = {}
        self._bytes = 0
        self._tilesets = sorted(root.get("tilesets", []), key=lambda t: t["firstgid"].integer())
        self._firsts = [tileset["firstgid"].integer() for tileset in self._tilesets]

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
        return Tile(tileset, entry, _side(tileset, entry, "width"), _side(tileset, entry, "height"))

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
            for key, value in base.table().items():
                thing.table().setdefault(key, value)
        return found, tile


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
