"""Writing a world as a scene in TOML, for people to read and edit."""

import inspect
import math
import os
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import tomlkit

from carom.api import persistence
from carom.api.body import Body
from carom.api.character import Character
from carom.api.fluid import Fluid
from carom.api.joints.base import Joint
from carom.api.joints.line import Slider, Wheel
from carom.api.soft_body import SoftBody
from carom.api.walls import Walls
from carom.api.world import World
from carom.formats import kinds
from carom.formats.kinds import Maker, arguments_of, keys_of
from carom.formats.saves.values import check_data
from carom.geometry.material import Filter
from carom.geometry.value import Value, arguments
from carom.host.body_def import DEFAULT_MATERIAL
from carom.host.handle import Handle
from carom.writing import replacing

_SHAPE_NAMES = {make: name for name, make in kinds.SHAPES.items()}
_DIGITS = 12  # enough for any typed number, and few enough to hide rounding


def write_scene(world: World, path: Path) -> list[str]:
    """Write a world as it is now. Returns the kinds of thing that a scene cannot hold."""
    with persistence.locked(world):
        writer = _Writer(world, path.resolve().parent)
        text = tomlkit.dumps(writer.document())
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return sorted(writer.left_out)


class _Writer:
    def __init__(self, world: World, folder: Path) -> None:
        self.world, self.folder = world, folder
        self.left_out: set[str] = set()
        self.names: dict[Handle, str] = {}
        self.counts = Counter(
            getattr(thing, "name", None) for thing in (*world.bodies, *world.joints)
        )

    def document(self) -> tomlkit.TOMLDocument:
        world, document = self.world, tomlkit.document()
        document["world"] = self.table({**arguments_of(world, World), "speed": world.speed}, World)
        sections: dict[str, list[tuple[Handle, dict[str, Any], Maker]]] = {
            "walls": [],
            "bodies": [],
        }
        owned = {character.body for character in world.characters}
        for thing in persistence.members(world):
            if isinstance(thing, Walls) and not self.as_made(thing):
                continue  # so its sides are written as bodies
            if isinstance(thing, Walls):
                owned.update(thing)
            if not (isinstance(thing, Joint) and thing.broken):
                section, values, make = self.member(thing)
                sections.setdefault(section, []).append((thing, values, make))
        sections["bodies"] = [
            (b, self.body(b), World.add_body) for b in world.bodies if b not in owned
        ]
        for section, entries in sections.items():
            tables = tomlkit.aot()
            for thing, values, make in entries:
                name = self.names.get(thing, values.get("name"))
                head = {"type": values.get("type"), "name": name}
                tables.append(self.table(head | values | head, make))
            if tables:
                document[section] = tables
        return document

    def as_made(self, walls: Walls) -> bool:
        sides = list(walls)
        if len(sides) < 4 or any(self.counts[side.name] > 1 for side in sides):
            return False
        room = walls.corner, walls.opposite
        fresh = World(y_down=self.world.y_down).add_walls(*room, material=walls.left.material)
        return list(map(self.body, sides)) == list(map(self.body, fresh))

    def name(self, thing: Any) -> str:
        """A name by which to refer to a body or a joint: its own, if no other has it."""
        if thing not in self.names:
            name, number = thing.name, 0
            while not name or self.counts[name] > (name == thing.name):
                number += 1
                name = f"{thing.name or type(thing).__name__.lower()} {number}"
            self.counts[name] += name != thing.name
            self.names[thing] = name
        return self.names[thing]

    def body(self, body: Body) -> dict[str, Any]:
        details, state = persistence.body_state(body)
        if state.gyration is not None or state.center is not None:
            self.left_out.add("inertias and centres of mass that were set by hand")
        shapes = {"shape": body.shapes[0]} if len(body.shapes) == 1 else {"shapes": body.shapes}
        return {**shapes, **arguments_of(body, World.add_body), "mass": details.mass}

    def member(self, thing: Handle) -> tuple[str, dict[str, Any], Maker]:
        section, kind = kinds.name_of(thing)
        if isinstance(thing, Walls):
            room = {"corner": thing.corner, "opposite": thing.opposite}
            return section, room | {"material": thing.left.material}, Walls
        if isinstance(thing, SoftBody) and thing.kind in kinds.MEMBERS[section]:
            kind = thing.kind
        make = kinds.MEMBERS[section][kind]
        values = arguments_of(thing, make)
        if len(kinds.MEMBERS[section]) > 1:
            values["type"] = kind
        if isinstance(thing, SoftBody):
            values["pins"] = [
                i if b is None else {"index": i, "body": self.name(b)}
                for i, b in thing.pins.items()
            ]
        if isinstance(thing, Character) and not thing.body.enabled:
            self.left_out.add("the disabling of characters")
        if isinstance(thing, Fluid) and thing.region is None:
            self.left_out.add("poured fluid")
        if isinstance(thing, Slider | Wheel) and thing.limits:
            values["limits"] = [limit - thing.translation for limit in thing.limits]
        if (
            "anchor" in values
            and math.dist(values["anchor"], values.get("anchor_b", (math.inf,) * 2)) < 1e-9
        ):
            del values["anchor_b"]
        for key, value in values.items():
            if isinstance(value, Body | Joint):
                values[key] = self.name(value)
        return section, values, make

    def table(
        self, values: Mapping[str, Any], make: Maker, new: Callable[[], Any] = tomlkit.table
    ) -> Any:
        """All but the values that are the defaults."""
        table, keys = new(), keys_of(make)
        for name, value in values.items():
            default = keys[name].default if name in keys else {"speed": 1, "pins": []}.get(name)
            default = {} if name == "properties" else default
            if name == "material" and make in (World.add_body, Walls):
                default = DEFAULT_MATERIAL
            if name == "filter" and make in kinds.MEMBERS["soft_bodies"].values():
                default = Filter()
            if value is None or (name != "data" and _same(value, default)):
                continue
            if name == "image" and not isinstance(value, str | Path):
                self.left_out.add("pictures that are not files")
            else:
                table[name] = self.item(name, value)
        return table

    def item(self, name: str, value: Any) -> Any:
        if name == "image":
            picture = Path(value).resolve()
            same_drive = picture.drive == self.folder.drive
            return Path(os.path.relpath(picture, self.folder) if same_drive else picture).as_posix()
        if name in ("data", "properties"):
            return self.plain(check_data(name, value))
        if name == "angle" and abs(degrees := round(math.degrees(value), 9)) >= 1e-3:
            return f"{degrees:.9f}".rstrip("0").rstrip(".") + " deg"
        if isinstance(value, Value):
            kind = next((_SHAPE_NAMES[k] for k in type(value).__mro__ if k in _SHAPE_NAMES), None)
            return self.table({"type": kind, **arguments(value)}, type(value), tomlkit.inline_table)
        if isinstance(value, tuple | list):
            array = tomlkit.array()
            array.extend(self.item("", item) for item in value)
            return array
        if isinstance(value, float):
            return float(f"{value:.{_DIGITS}g}") + 0.0 if math.isfinite(value) else str(value)
        return self.plain(value)

    def plain(self, value: Any) -> Any:
        """JSON as TOML, which has no null."""
        if isinstance(value, dict):
            table = tomlkit.inline_table()
            table.update({key: self.plain(item) for key, item in value.items()})
            return table
        if isinstance(value, tuple | list):
            array = tomlkit.array()
            array.extend(map(self.plain, value))
            return array
        if value is None:
            self.left_out.add("nulls in data")
        return "" if value is None else value


def _same(value: Any, default: Any) -> bool:
    return default is not inspect.Parameter.empty and bool(value == default)
