"""The classes of a Tiled project. A map leaves out each property that has its class's default."""

from pathlib import Path

from carom.formats import parsing
from carom.formats.node import Node


def classes(map_file: Path) -> dict[str, Node]:
    """By name, those of the nearest project that lies beside a map or lists a folder above it."""
    here = map_file.resolve().parent
    for folder in (here, *here.parents):
        for path in sorted(folder.glob("*.tiled-project")):
            project = parsing.parse_json(parsing.read_text(path), str(path))
            listed = [(folder / entry.text()).resolve() for entry in project.get("folders", [])]
            if folder == here or any(map(here.is_relative_to, listed)):
                kinds = project.get("propertyTypes", [])
                return {k["name"].text(): k for k in kinds if k.get("type").value == "class"}
    return {}
