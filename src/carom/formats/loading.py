"""`load`: a world from any file that holds one."""

import os
from collections.abc import Iterable
from pathlib import Path

from carom import checks
from carom.api.world import World
from carom.formats import parsing, strangers
from carom.formats.node import Node
from carom.formats.saves.archive import MAGIC
from carom.formats.saves.saving import read_save
from carom.formats.scene import read_scene
from carom.formats.tiled import tmx
from carom.geometry import ranges

_SHAPES = "this is a PhysicsEditor export, which holds shapes and no world: use load_shapes"


def load(
    path: str | os.PathLike[str],
    *,
    layers: Iterable[str] | str | None = None,
    units_per_meter: float | None = None,
) -> World:
    """Read a world from a save (.carom), a scene (.toml, .json) or a Tiled map (.tmx, .tmj, .json).

    Args:
        path: The file. Its kind is told from its content.
        layers: For a map, the layers that are solid. None goes by their names and properties.
        units_per_meter: For a map, the pixels in a metre. None is 100.

    Raises:
        FormatError: The file is damaged, too large, or none of these.

    Warns:
        UserWarning: A map does not make plain which of its layers are solid.
    """
    file, names = parsing.as_path(path), _names(layers)
    unit = 100.0 if units_per_meter is None else ranges.size("units_per_meter", units_per_meter)
    root = None if is_save(file) else _parse(file)
    if root and _is_map(root):
        from carom.formats.tiled.maps import read_map  # It loads shapely.

        return read_map(root, names, unit)
    for name, value in ("layers", layers), ("units_per_meter", units_per_meter):
        if value is not None:
            raise ValueError(f"{name} is only for Tiled maps, and {file} is not one")
    return read_scene(root) if root else read_save(file)


def is_save(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == ".carom" or file.read(len(MAGIC)) == MAGIC


def _names(layers: Iterable[str] | str | None) -> list[str] | None:
    if layers is None or isinstance(layers, str):
        return None if layers is None else [layers]
    if not isinstance(layers, Iterable):
        raise TypeError(f"layers must be a list of names, not {checks.shown(layers)}")
    return [checks.instance("each of layers", name, str) for name in layers]


def _parse(path: Path) -> Node:
    text, file = parsing.read_text(path), str(path)
    if parsing.is_xml(text):
        root = strangers.parsed_xml(text, file)
        if root.tag not in ("map", "tileset", "template"):
            stranger = f"not a Tiled map: its root is <{root.tag}>"
            Node(None, file).fail(_SHAPES if root.tag in ("plist", "bodydef") else stranger)
        return tmx.as_json(root, file)
    is_json = text.lstrip().startswith("{") or path.suffix.lower() in (".json", ".tmj")
    return strangers.parsed(parsing.parse_json if is_json else parsing.parse_toml, text, file)


def _is_map(root: Node) -> bool:
    kind = root.get("type").value
    if kind in ("tileset", "template"):
        root.fail(f"this is a Tiled {kind}; load the map that uses it")
    if "generator_info" in root:
        root.fail(_SHAPES)
    return kind == "map" or ("layers" in root and "tilewidth" in root)
