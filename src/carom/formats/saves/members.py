"""All in a save that is not a body.

Most things are just their arguments. Those with more to them have a pair of functions here.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from carom import checks
from carom.api.body import Body
from carom.api.character import Character
from carom.api.joints.base import Joint, JointDef
from carom.api.properties import Property
from carom.api.walls import Walls
from carom.api.world import World
from carom.engine.joints.results import deactivate_joint
from carom.engine.state.records import NONE
from carom.formats import kinds
from carom.formats.kinds import Maker, arguments_of, keys_of
from carom.formats.node import Node
from carom.formats.saves import particles
from carom.formats.saves.values import Reader, Writer, check_data
from carom.geometry import ranges
from carom.geometry.vec2 import Vec2
from carom.host.body_def import DEFAULT_MATERIAL, BodyDetails
from carom.host.handle import Handle

Values = dict[str, Any]


def _add(world: World, make: Maker, values: Values) -> None:
    world.add(make(**values))


def _adopt(world: World, thing: Handle) -> None:
    """Add what has no rows of its own, and would otherwise make its bodies a second time."""
    thing._core, thing._slot = world._core, 1
    world._core.register(thing)


def _walls_values(walls: Walls, _make: Maker) -> Values:
    room = walls._details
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
    # A side that was removed is saved as None, and comes back as a removed body.
    gone = BodyDetails("static", (), (), DEFAULT_MATERIAL, None, False, None, None, None)
    bodies = tuple(
        Body._make(world._core, NONE, gone)
        if side is None
        else checks.instance("sides", side, Body)
        for side in sides
    )
    walls._details = walls._details._replace(bodies=bodies)
    _adopt(world, walls)


def _joint_values(joint: Joint, _make: Maker) -> Values:
    """Its anchors in the frames of its bodies, since it may be under strain as it is saved."""
    details = joint._details
    frames = {
        "local_a": details.local_a,
        "local_b": details.local_b,
        "reference": details.reference,
    }
    return {"a": details.a, "b": details.b, **frames, "broken": details.broken, **details.settings}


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
    for word in values:
        raise checks.unknown_keyword(make.__name__, word, settings)
    return settings


def _add_joint(world: World, make: Any, values: Values) -> None:
    a, b = checks.instance("a", values.pop("a", None), Body), values.pop("b", None)
    if b is not None and checks.instance("b", b, Body) is a:
        raise ValueError("a and b are the same body")
    anchors = [ranges.point(name, values.pop(name, None)) for name in ("local_a", "local_b")]
    reference = checks.number("reference", values.pop("reference", None))
    broken = checks.flag("broken", values.pop("broken", False))
    settings = _joint_settings(make, values)
    joint = object.__new__(make)
    joint._slot = NONE
    joint._details = JointDef(a, b, anchors[0], anchors[1], reference, settings, broken)
    world.add(joint)
    if broken:
        deactivate_joint(world._core.state, joint._slot)


_GAIT: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("normal", "flight", "center", "velocity"), checks.pair),
    **dict.fromkeys(("balked", "ceiling", "placed"), checks.flag),
    "air_time": checks.non_negative,
    "wall": lambda name, value: checks.integer(name, value, -1, 1),
}


_FIELDS = {"flight": "external_velocity", "balked": "blocked", "placed": "teleported"}


def _character_values(character: Character, _make: Maker) -> Values:
    names = ("body", "size", "max_slope", "step_height", "filter", "speed", "ground")
    gait = {name: character._row[_FIELDS.get(name, name)].tolist() for name in _GAIT}
    return {name: getattr(character, name) for name in names} | gait


def _add_character(world: World, make: Maker, values: Values) -> None:
    body = checks.instance("body", values.pop("body", None), Body)
    ground, speed = values.pop("ground", None), values.pop("speed", 0)
    gait = {name: check(name, values.pop(name, None)) for name, check in _GAIT.items()}
    if abs(Vec2(*gait["normal"]).length - 1) > 1e-3:
        raise ValueError(f"normal must have a length of 1, not be {gait['normal']}")
    if any(isinstance(other, Character) for other in world._core.dependents.get(body, ())):
        raise ValueError("body belongs to another character")
    character = make((0, 0), **values)
    character._details = character._details._replace(body=body)
    world.add(character).walk(speed)
    slot = NONE if ground is None else world._core.check_own("ground", ground, Body)
    # Any piece of its ground will do: each step begins by finding the one underfoot.
    gait |= {"ground_body": slot, "ground": world._core.rows["first_shape"][slot]}
    for name, value in gait.items():
        character._row[_FIELDS.get(name, name)] = value


class _Codec(NamedTuple):
    describe: Callable[[Any, Maker], Values]
    add: Callable[[World, Maker, Values], None]


_PLAIN = _Codec(arguments_of, _add)
_SPECIAL = {
    "walls": _Codec(_walls_values, _add_walls),
    "characters": _Codec(_character_values, _add_character),
    "joints": _Codec(_joint_values, _add_joint),
    "emitters": _Codec(particles.emitter_values, particles.add_emitter),
    "fluids": _Codec(particles.fluid_values, particles.add_fluid),
    "soft_bodies": _Codec(particles.soft_values, particles.add_soft),
}


def write_member(thing: Handle, writer: Writer) -> Values:
    section, name = kinds.name_of(thing)
    values = _SPECIAL.get(section, _PLAIN).describe(thing, kinds.MEMBERS[section][name])
    data = {"data": check_data(thing, values.pop("data"))} if "data" in values else {}
    return {"section": section, "type": name, **writer.table(values), **data}


def read_member(node: Node, reader: Reader, world: World) -> None:
    section = node["section"].choice(kinds.MEMBERS, "section")
    make = kinds.MEMBERS[section][node["type"].choice(kinds.MEMBERS[section], "type")]
    data = {"data": node["data"].value} if "data" in node else {}
    values = reader.table(node, "section", "type", "data") | data
    _SPECIAL.get(section, _PLAIN).add(world, make, values)
