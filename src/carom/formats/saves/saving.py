"""Writing a world to a save, and reading it back."""

import json
import os
import warnings
from pathlib import Path

from carom import __version__, checks
from carom.api import persistence
from carom.api.world import World
from carom.errors import FormatError
from carom.formats import limits, parsing
from carom.formats.kinds import keys_of
from carom.formats.node import Node
from carom.formats.saves import archive, keys
from carom.formats.saves.bodies import read_body, write_body
from carom.formats.saves.members import read_member, write_member
from carom.formats.saves.touches import read_touches, write_touches
from carom.formats.saves.values import Reader, Writer
from carom.host.warm_state import Limits

FORMAT, VERSION = "carom save", 1


def save(world: World, path: str | os.PathLike[str]) -> None:
    archive.write(parsing.as_path(path), entries_of(world))


def entries_of(world: World) -> dict[str, bytes]:
    with persistence.locked(world):
        writer = Writer(world.bodies)
        settings = writer.table({name: getattr(world, name) for name in keys_of(World)})
        bodies = [write_body(body, writer) for body in world.bodies]
        members = [write_member(thing, writer) for thing in persistence.members(world)]
        touches = write_touches(world, writer)
        clock = keys.to_keys(keys.CLOCK, persistence.clock(world)._asdict())
        cached = persistence.solver_cache(world)
        limits.check_count(len(bodies), limits.BODIES, "bodies")
        limits.check_count(persistence.shape_corners(world), limits.POINTS, "corners of shapes")
        limits.check_load(world)
    model = {
        "format": FORMAT,
        "version": VERSION,
        "release": __version__,
        "world": settings,
        "clock": clock,
        "values": writer.values,
        "bodies": bodies,
        "members": members,
        **touches,
    }
    text = json.dumps(model, separators=(",", ":"), allow_nan=False)
    return {archive.MODEL: text.encode(), **writer.arrays, **cached}


def _read_clock(clock: Node, dt: float) -> persistence.Clock:
    values = {
        "time": checks.non_negative("time", clock["time"].value),
        "steps": clock["steps"].integer(0, 2**62),
        "emitters": clock["emitters"].integer(0, 2**62),
        "speed": checks.non_negative("speed", clock["speed"].value),
        "dropped_time": checks.non_negative("dropped_time", clock["dropped_time"].value),
        "backlog": clock["backlog"].number(),
    }
    clock.limit(abs(values["backlog"]) / dt, 2 * 10**6, "steps in the backlog")
    return persistence.Clock(**keys.to_fields(keys.CLOCK, values))


def read_save(path: Path) -> World:
    return world_of(archive.read(path), path)


def world_of(entries: dict[str, bytes], path: Path) -> World:
    try:
        root = parsing.parse_json(entries[archive.MODEL].decode(), str(path))
    except UnicodeDecodeError:
        raise FormatError(f"{path}: this save is damaged: its model is not text") from None
    root.source = ""  # It is all one line.
    if root.get("format").value != FORMAT:
        root.fail("not a Carom save")
    if (version := root["version"].integer(1)) > VERSION:
        root.fail(f"this save needs a newer Carom: it is of version {version}, not {VERSION}")
    reader = Reader(entries, root["values"])
    with root["world"].blamed():
        world = World(**reader.table(root["world"]))
    most = Limits(rows=limits.POINTS, members=limits.BODIES, replaced_rows=4 * limits.PAIRS)
    cached = persistence.cache_reader(world, entries, most)
    cached.reserve_rows()
    _populate(world, root, reader)
    with root["clock"].blamed():
        persistence.restore_clock(world, _read_clock(root["clock"], world.dt))
    if fault := cached.apply():
        message = f"{path}: dropped the solver's cache, so motion may differ slightly: {fault}"
        warnings.warn(message, stacklevel=4)
    read_touches(root, reader, world)
    return world


def _populate(world: World, root: Node, reader: Reader) -> None:
    bodies, corners = root["bodies"], 0
    bodies.limit(
        len(bodies.value) if isinstance(bodies.value, list) else 0, limits.BODIES, "bodies"
    )
    for node in bodies:
        with node.blamed():
            shapes = reader.decode(node.table().get("shapes", []))
            corners += sum(len(p.vertices) for s in shapes for p in getattr(s, "pieces", ()))
            node.limit(corners, limits.POINTS, "corners of shapes")
            reader.bodies.append(read_body(node, reader, world))
            limits.check_load(world)
    for node in root["members"]:
        with node.blamed():
            read_member(node, reader, world)
            limits.check_load(world)
    for node, body in zip(bodies, reader.bodies, strict=True):
        if "asleep" in node and node["asleep"].flag():
            with node.blamed():
                body.asleep = True
