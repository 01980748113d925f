"""Tiled's XML, put into the form of its JSON so that one reader serves both."""

from typing import Any

from carom.formats.node import Node, Table
from carom.formats.parsing import Element

_LAYERS = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "group": "group",
    "imagelayer": "imagelayer",
}


def as_json(root: Element, file: str) -> Node:
    """A map, a tileset or a template."""
    table = _table(root)
    table["type"] = root.tag
    return Node(table, file)


def _table(element: Element) -> Table:
    table = element.attributes

    def add(key: str, value: Table) -> None:
        if not isinstance(table.get(key), list):
            table[key] = []
        table[key].append(value)

    for child in element.children:
        if child.tag == "properties":
            table["properties"] = [_property(entry) for entry in child.all("property")]
        elif element.tag == "template" or (element.tag, child.tag) == ("tile", "objectgroup"):
            table[child.tag] = _table(child)
        elif child.tag in _LAYERS:
            child.attributes["type"] = _LAYERS[child.tag]
            add("layers", _table(child))
        elif child.tag in ("tileset", "tile", "object"):
            add(f"{child.tag}s", _table(child))
        elif child.tag == "data":
            table.update(child.attributes, data=_cells(child))
            for chunk in child.all("chunk"):
                chunk.attributes["data"] = _cells(chunk)
                add("chunks", chunk.attributes)
        elif child.tag == "image":
            for key, name in (
                ("source", "image"),
                ("width", "imagewidth"),
                ("height", "imageheight"),
            ):
                table[name] = child.attributes.get(key)
        elif child.tag in ("polygon", "polyline"):
            pairs = [pair.partition(",") for pair in child.attributes.get("points", "").split()]
            table[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif child.tag in ("ellipse", "capsule", "point"):
            table[child.tag] = True
        elif child.tag in ("tileoffset", "text"):
            table[child.tag] = child.attributes
    return table


def _cells(element: Element) -> Any:
    return element.text or [tile.attributes.get("gid", 0) for tile in element.all("tile")]


def _property(element: Element) -> Table:
    """Or an item of a list."""
    table, members = element.attributes, element.first("properties")
    if table.get("type") == "list":
        table["value"] = [_property(item) for item in element.all("item")]
    table.setdefault("value", {} if table.get("type") == "class" else element.text)
    if members:
        table["members"] = [_property(entry) for entry in members.all("property")]
    return table
