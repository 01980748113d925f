"""All in a save that is not a body.

Most things are just their arguments. Those with more to them have a pair of functions here.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from carom import checks
from carom.api import persistence
from carom.api.body import Body
from carom.api.character import Character
from carom.api.joints.base import Joint, JointDef
from carom.api.joints.coupled import Coupling
from carom.api.marker import Marker
from carom.api.properties import Property
from carom.api.walls import Walls
from carom.api.world import World
from carom.formats import kinds
from carom.formats.kinds import Maker, arguments_of, keys_of
from carom.formats.node import Node
from carom.formats.saves import keys, particles, soft
from carom.formats.saves.values import Reader, Writer, check_data
from carom.geometry import ranges
from carom.geometry.vec2 import Vec2
from carom.host.handle import Handle

Values = dict[str, Any]


def _add(world: World, make: Maker, values: Values) -> None:
    world.add(make(**values))


def _walls_values(walls: Walls, _make: Maker) -> Values:
    room = persistence.walls_def(walls)
    return {
        "corner": room.low,
        "opposite": room.high,
        "material": room.material,
        "sides": room.bodies,
    }


def _add_walls(world: World, make: Maker, values: Values) -> None:
    sides, walls = values.pop("sides", ()), make(**values)
    if len(sides) != 4:
        raise ValueError(f"sides must hold 4 bodies, not {len(sides)}")
    bodies = [None if side is None else checks.instance("sides", side, Body) for side in sides]
    persistence.restore_walls(world, walls, bodies)  # A side that was removed is saved as None.


def _joint_values(joint: Joint, _make: Maker) -> Values:
    """Its anchors in the frames of its bodies, since it may be under strain as it is saved."""
    definition = persistence.joint_def(joint)
    return {**keys.to_keys(keys.JOINT, definition._asdict()), **definition.settings}


def _joint_settings(make: Any, values: Values) -> Values:
    """Check the values that are left, which must all be settings."""
    settings = {}
    for name in dir(make):
        if isinstance(setting := getattr(make, name), Property):
            key = keys_of(make).get(name)  # A setting newer than the save gets its default.
            settings[name] = setting.check(name, values.pop(name, key and key.default))
    if hasattr(make, "axis"):
        axis = Vec2(*checks.pair("local_axis", values.pop("local_axis", None)))
        if abs(axis.length - 1) > 1e-9:
            raise ValueError(f"local_axis must have a length of 1, not {axis.length:g}")
        settings["local_axis"] = axis
    if make is Coupling:  # which checks them as it is added
        settings |= {name: values.pop(name, None) for name in ("first", "second")}
    for word in values:
        raise checks.unknown_keyword(make.__name__, word, settings)
    return settings


def _add_joint(world: World, make: Any, values: Values) -> Joint:
    a, b = checks.instance("a", values.pop("a", None), Body), values.pop("b", None)
    if b is not None and checks.instance("b", b, Body) is a:
        raise ValueError("a and b are the same body")
    checked = {
        "a": a,
        "b": b,
        **{key: ranges.point(key, values.pop(key, None)) for key in ("local_a", "local_b")},
        "reference": checks.number("reference", values.pop("reference", None)),
        "broken": checks.flag("broken", values.pop("broken", False)),
    }
    fields, settings = keys.to_fields(keys.JOINT, checked), _joint_settings(make, values)
    return persistence.restore_joint(world, make, JointDef(**fields, settings=settings))


_CHARACTER_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("normal", "flight", "center", "velocity", "climb_velocity"), checks.pair),
    **dict.fromkeys(("balked", "ceiling", "placed", "climbing"), checks.flag),
    "skid": checks.number,
    "air_time": checks.non_negative,
    "wall": lambda name, value: checks.integer(name, value, -1, 1),
}
_NEWER_CHARACTER_KEYS: Values = {"skid": 0.0, "climbing": False, "climb_velocity": (0.0, 0.0)}


def _character_values(character: Character, _make: Maker) -> Values:
    names = ("body", "size", "max_slope", "step_height", "filter", "speed", "ground")
    row = persistence.character_row(character, keys.CHARACTER.values())
    return {name: getattr(character, name) for name in names} | keys.to_keys(keys.CHARACTER, row)


def _add_character(_world: World, make: Maker, values: Values) -> None:
    body = checks.instance("body", values.pop("body", None), Body)
    values = _NEWER_CHARACTER_KEYS | values
    ground, speed = values.pop("ground", None), values.pop("speed", 0)
    state = {name: check(name, values.pop(name, None)) for name, check in _CHARACTER_CHECKS.items()}
    if abs(Vec2(*state["normal"]).length - 1) > 1e-3:
        raise ValueError(f"normal must have a length of 1, not be {state['normal']}")
    row = keys.to_fields(keys.CHARACTER, state)
    size = checks.pair("size", values.pop("size", None))
    step = checks.non_negative("step_height", values.get("step_height"))
    character = make((0, 0), (size[0], max(size[1], step)), **values)
    character.size = size  # crouching, it may be lower than its step
    persistence.restore_character(character, body, speed, ground, row)


def _marker_values(marker: Marker, make: Maker) -> Values:
    """Its `type` and `properties` go under keys that are free, and that may hold any JSON."""
    values = arguments_of(marker, make)
    values["class"], values["data"] = values.pop("type"), values.pop("properties")
    return values


def _add_marker(world: World, make: Maker, values: Values) -> None:
    world.add(make(type=values.pop("class", ""), properties=values.pop("data", None), **values))


class _Codec(NamedTuple):
    describe: Callable[[Any, Maker], Values]
    add: Callable[[World, Maker, Values], object]


_PLAIN = _Codec(arguments_of, _add)
_SPECIAL = {
    "walls": _Codec(_walls_values, _add_walls),
    "characters": _Codec(_character_values, _add_character),
    "joints": _Codec(_joint_values, _add_joint),
    "emitters": _Codec(particles.emitter_values, particles.add_emitter),
    "fluids": _Codec(particles.fluid_values, particles.add_fluid),
    "soft_bodies": _Codec(soft.soft_values, soft.add_soft),
    "markers": _Codec(_marker_values, _add_marker),
}


def write_member(thing: Handle, writer: Writer) -> Values:
    section, name = kinds.name_of(thing)
    values = _SPECIAL.get(section, _PLAIN).describe(thing, kinds.MEMBERS[section][name])
    if isinstance(thing, Joint):
        writer.joints[thing] = len(writer.joints)
    data = {"data": check_data(thing, values.pop("data"))} if "data" in values else {}
    return {"section": section, "type": name, **writer.table(values), **data}


def read_member(node: Node, reader: Reader, world: World) -> None:
    section = node["section"].choice(kinds.MEMBERS, "section")
    make = kinds.MEMBERS[section][node["type"].choice(kinds.MEMBERS[section], "type")]
    data = {"data": node["data"].value} if "data" in node else {}
    values = reader.table(node, "section", "type", "data") | data
    if isinstance(thing := _SPECIAL.get(section, _PLAIN).add(world, make, values), Joint):
        reader.joints.append(thing)
