"""A save with more in it than `load` reads: an earlier moment of the same world, and notes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from carom.api import persistence
from carom.api.world import Snapshot, World
from carom.errors import FormatError
from carom.formats import parsing
from carom.formats.node import Node
from carom.formats.saves import archive
from carom.formats.saves.saving import entries_of, world_of

_NOTES = "sandbox.json"
_START = "start/"


def save(world: World, moments: Sequence[Snapshot], notes: dict[str, Any], path: Path) -> None:
    """Write the present and, if there is a second moment, the start. The world is left at that."""
    entries = {_NOTES: json.dumps(notes, separators=(",", ":"), allow_nan=False).encode()}
    for prefix, moment in zip(("", _START), moments, strict=False):
        world.restore(moment)
        entries |= {prefix + name: data for name, data in entries_of(world).items()}
    archive.write(path, entries)


def read(path: Path) -> tuple[World, Snapshot | None, Node | None]:
    """The world, a snapshot of its start, and the notes. A plain save has neither of the last."""
    entries = archive.read(path)
    world, start, notes = world_of(entries, path), None, None
    if _START + archive.MODEL in entries:
        own = {
            name[len(_START) :]: data for name, data in entries.items() if name.startswith(_START)
        }
        first = world_of(own, path)
        same = (first.y_down, first.units_per_meter) == (world.y_down, world.units_per_meter)
        if not same or first.time >= world.time:
            raise FormatError(f"{path}: this save is damaged: its start is of another world")
        start = persistence.adopt(world, first)
    if _NOTES in entries:
        notes = parsing.parse_json(entries[_NOTES].decode(errors="replace"), str(path))
    return world, start, notes
