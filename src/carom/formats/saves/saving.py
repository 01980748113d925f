"""Writing a world to a save, and reading it back."""

import json
import os
import warnings
from pathlib import Path
from typing import Any

from carom import __version__, checks
from carom.api.world import World
from carom.errors import FormatError
from carom.formats import kinds, limits, parsing
from carom.formats.kinds import keys_of
from carom.formats.node import Node
from carom.formats.saves import archive, warm_state
from carom.formats.saves.bodies import read_body, write_body
from carom.formats.saves.members import read_member, write_member
from carom.formats.saves.values import Reader, Writer

FORMAT, VERSION = "carom save", 1


def save(world: World, path: str | os.PathLike[str]) -> None:
    file, core = parsing.as_path(path), world._core
    with core.lock:
        writer = Writer(core.bodies)
        settings = writer.table({name: getattr(world, name) for name in keys_of(World)})
        bodies = [write_body(body, writer) for body in core.bodies]
        members = [
            write_member(m, writer) for m in core.non_bodies if not isinstance(m, kinds.HIDDEN)
        ]
        clock, cached = _clock(world), warm_state.write(core)
        runs = core.memory.rows("shapes")["convex"]
        limits.check_count(len(bodies), limits.BODIES, "bodies")
        limits.check_count((runs["stop"] - runs["start"]).sum(), limits.POINTS, "corners of shapes")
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
    }
    text = json.dumps(model, separators=(",", ":"), allow_nan=False)
    archive.write(file, {archive.MODEL: text.encode(), **writer.arrays, **cached})


def _clock(world: World) -> dict[str, Any]:
    core = world._core
    return {
        "time": world.time,
        "steps": int(core.memory.fields["steps"]),
        "speed": world.speed,
        "backlog": core.accumulator,
        "dropped_time": core.dropped,
        "emitters": int(core.memory.fields["emitters"]["streams"]),  # ever made
    }


def _set_clock(world: World, clock: Node) -> None:
    core = world._core
    core.memory.fields["time"] = checks.non_negative("time", clock["time"].value)
    core.memory.fields["steps"] = clock["steps"].integer(0, 2**62)
    core.memory.fields["emitters"]["streams"] = clock["emitters"].integer(0, 2**62)
    world.speed = clock["speed"].value
    core.dropped = checks.non_negative("dropped_time", clock["dropped_time"].value)
    core.accumulator = clock["backlog"].number()
    clock.limit(abs(core.accumulator) / core.dt, 2 * 10**6, "steps in the backlog")


def read_save(path: Path) -> World:
    entries = archive.read(path)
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
    cached = warm_state.Cache(entries, world._core)
    cached.reserve_rows()
    _populate(world, root, reader)
    with root["clock"].blamed():
        _set_clock(world, root["clock"])
    if fault := cached.apply():
        message = f"{path}: dropped the solver's cache, so motion may differ slightly: {fault}"
        warnings.warn(message, stacklevel=3)
    world._core.events.pending.clear()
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
