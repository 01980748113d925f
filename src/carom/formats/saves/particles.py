"""Emitters, fluids and soft bodies in a save: their arguments, and arrays of their particles."""

from typing import Any

import numpy as np

from carom import checks
from carom.api.emitter import Emitter
from carom.api.fluid import Fluid
from carom.api.soft_body import SoftBody
from carom.api.soft_options import CHECKS, KINDS, Options, SoftBodyDef
from carom.api.world import World
from carom.engine.state.records import NONE
from carom.engine.state.tuning import RUNAWAY_DISTANCE
from carom.formats.kinds import Maker, arguments_of
from carom.geometry import ranges
from carom.geometry.shapes import Shape
from carom.host import soft_model
from carom.host.regions import add_rows

Values = dict[str, Any]

_SPARKS = {
    "positions": "position",
    "velocities": "velocity",
    "ages": "age",
    "lifetimes": "lifetime",
}


_FIELDS = {"owed": "emit_accumulator", "stream": "rng_stream", "born": "emitted_count"}


def emitter_values(emitter: Emitter, make: Maker) -> Values:
    memory, index = emitter._core.memory, emitter._slot - 1
    source, sparks = memory.rows("emitters.rows")[index], memory.rows("emitters.particles")
    own = sparks["emitter"] == index
    return {
        **arguments_of(emitter, make),
        **{name: source[_FIELDS.get(name, name)] for name in ("owed", "stream", "born")},
        **{name: sparks[column][own] for name, column in _SPARKS.items()},
    }


def add_emitter(world: World, make: Maker, values: Values) -> None:
    count = len(soft_model.column(values, "ages", "f", None))
    arrays = {
        name: soft_model.column(values, name, "f", count, 2) for name in ("positions", "velocities")
    }
    arrays |= {name: soft_model.column(values, name, "f", count) for name in ("ages", "lifetimes")}
    soft_model.within("positions", arrays["positions"], -RUNAWAY_DISTANCE, RUNAWAY_DISTANCE)
    soft_model.within("velocities", arrays["velocities"], -1e300, 1e300)
    soft_model.within("ages", arrays["ages"], -1e18, 1e300)
    soft_model.within("lifetimes", arrays["lifetimes"], 0, np.inf)
    owed = checks.number("owed", values.pop("owed", 0))
    soft_model.within("owed", np.array([owed]), -1e-6, 1)
    counts = {n: checks.integer(n, values.pop(n, 0), 0, 2**62) for n in ("stream", "born")}
    emitter = world.add(make(**{name: v for name, v in values.items() if name not in _SPARKS}))
    sparks = add_rows(world._core, "emitters.particles", count)
    with np.errstate(over="ignore"):
        for name, column in _SPARKS.items():
            sparks[column] = arrays[name]
    sparks["emitter"] = index = emitter._slot - 1
    source = world._core.memory.rows("emitters.rows")[index]
    for name, value in {**counts, "owed": owed, "alive": count}.items():
        source[_FIELDS.get(name, name)] = value


def fluid_values(fluid: Fluid, make: Maker) -> Values:
    particles = {"positions": fluid.positions, "velocities": fluid.velocities}
    return arguments_of(fluid, make) | particles


def add_fluid(world: World, make: Maker, values: Values) -> None:
    """It starts empty, as its region was filled long ago."""
    positions, velocities = values.pop("positions", None), values.pop("velocities", None)
    if (region := values.pop("region", None)) is not None:
        checks.instance("region", region, Shape)
    fluid = world.add(make(None, **values))
    fluid._details = fluid._details._replace(region=region)
    fluid._set_particles(positions, velocities)


_LAYOUTS = {
    "jelly": ("shape", "position", "spacing"),
    "balloon": ("shape", "position", "spacing"),
    "rope": ("start", "end", "length", "segments", "thickness", "spacing"),
    "cloth": ("corner", "opposite", "spacing", "rows", "columns"),
}
_PINS = ("pin_particles", "pin_bodies", "pin_anchors")


def soft_values(soft: SoftBody, _make: Maker) -> Values:
    details = soft._details
    holders = [body for body in dict.fromkeys(soft.pins.values()) if body is not None]
    arrays = soft._to_arrays(holders)
    return {"kind": soft.kind, **details.layout, **details.settings, "holders": holders, **arrays}


def _check_layout(name: str, value: Any) -> Any:
    if name == "shape":
        return checks.instance(name, value, Shape)
    if name in ("segments", "rows", "columns"):
        return checks.integer(name, value, 1, soft_model.MOST_PARTICLES)
    if name == "spacing":  # A rope's is length / segments, which may be below the least size.
        return checks.positive(name, value)
    if name in ("length", "thickness"):
        return ranges.size(name, value)
    return ranges.point(name, value)


def add_soft(world: World, _make: Maker, values: Values) -> None:
    """Not by its constructor, which would mesh it again, and in a later release differently."""
    kind = checks.choice("kind", values.pop("kind", None), KINDS)
    layout = {name: _check_layout(name, values.pop(name, None)) for name in _LAYOUTS[kind]}
    defaults = vars(Options()) | {"pressure": 0.0}
    del defaults["velocity"]  # Each particle has its own.
    settings = {name: CHECKS[name](name, values.pop(name, v)) for name, v in defaults.items()}
    if settings["pressure"] and kind != "balloon":
        raise ValueError(f"{kind} cannot hold a pressure")
    holders, made = list(values.pop("holders", ())), soft_model.checked(values, kind)
    for word in values.keys() - {*made._fields, *_PINS}:
        raise checks.unknown_keyword("SoftBody", word, settings)
    soft = object.__new__(SoftBody)
    soft._slot, soft._details = NONE, SoftBodyDef(kind, settings, layout, made.areas, made)
    soft._from_arrays(values, holders)
    world.add(soft)
