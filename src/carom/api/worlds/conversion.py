"""From a `World` to a copy in a batch, and back.

A lone world keeps in Python what its user asked for, and a copy has only tables.
"""

from __future__ import annotations

import copy
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.api.body import Body
from carom.api.joints.base import Joint
from carom.api.world import World
from carom.api.worlds.chains import ChainRows
from carom.engine.batch.records import Copy, Drive, Surface
from carom.engine.state.world import State
from carom.geometry.shape import with_option
from carom.geometry.shapes import Chain
from carom.geometry.value import arguments, replaced
from carom.host.batch import single_copy
from carom.host.body_rows import own_details
from carom.host.memory_array import MemoryArray
from carom.native.memory import copy_of
from carom.native.record import Record

_DRIVE_FIELDS = {
    "motor_speed": "speed",
    "target_angle": "target",
    "max_torque": "strength",
    "max_force": "strength",
}


def _unset(record: type[Record], count: int) -> NDArray[Any]:
    return np.full(count * len(record.layout), math.nan).view(record.dtype)


def _joints(world: World) -> list[Joint]:
    return [thing for thing in world._core.non_bodies if isinstance(thing, Joint)]


def to_copy(world: World) -> MemoryArray:
    memory = world._core.memory
    drives = _unset(Drive, memory.count("joints.rows"))
    for joint in _joints(world):
        for name, field in _DRIVE_FIELDS.items():
            if (value := joint._settings.get(name)) is not None:
                drives[field][joint._slot] = value
    surfaces = _unset(Surface, memory.count("bodies"))
    return single_copy(memory.copy_out(), drives=drives, surfaces=surfaces)


def _read_body(body: Body, model: Body, surface: dict[str, float]) -> None:
    """Bring a body's details up to date with its rows. `model` is what it was in the template."""
    core, details = body._core, own_details(body)
    shapes, material = list(details.shapes), details.material
    if len(shapes) == 1 and isinstance(shapes[0], Chain) and details.kind != "dynamic":
        chain = ChainRows(model)
        starts = core.memory.rows("shapes")["convex"]["start"][chain.rows]
        corners = [*starts, starts[-1] + 1][: chain.count]
        now, before = (b._core.memory.rows("vertices")["point"][corners] for b in (body, model))
        if (now != before).any():
            shapes = [Chain(**arguments(shapes[0]) | {"points": now.tolist()})]
    if surface:
        material = replaced(material, surface)
        shapes = [
            with_option(shape, "material", replaced(own, surface))
            if (own := shape.material)
            else shape
            for shape in shapes
        ]
    rows = core.memory.rows("shapes")
    for shape_id, shape, old in zip(details.shape_ids, shapes, details.shapes, strict=True):
        if shape is not old:
            pieces = np.flatnonzero((rows["body"] == body._slot) & (rows["shape_id"] == shape_id))
            core.shape_by_row[pieces], core.scale_by_row[pieces] = shape, 1.0
    mass = details.mass if body.mass == model.mass else body.mass
    body._details = details._replace(shapes=tuple(shapes), material=material, mass=mass)


def to_world(model: World, words: NDArray[np.int64]) -> World:
    """The world of the `Copy` that lies in `words`, which was made from `model`."""
    world, tables = copy.deepcopy(model), copy_of(words, Copy).tables
    core = world._core
    memory = copy_of(words[: State.dtype.itemsize // 8], State)
    core.copy_in(core.copy_out()._replace(memory=memory))
    surfaces = np.frombuffer(tables["surfaces"], Surface.dtype)
    for body, original in zip(world.bodies, model.bodies, strict=True):
        values = zip(Surface.layout, surfaces[body._slot].item(), strict=True)
        _read_body(body, original, {name: x for name, x in values if not math.isnan(x)})
    drives = np.frombuffer(tables.get("drives", b""), Drive.dtype)
    active, was_active = (w._core.memory.rows("joints.rows")["active"] for w in (world, model))
    for joint in _joints(world):
        for name in _DRIVE_FIELDS.keys() & joint._settings.keys():
            value = float(drives[_DRIVE_FIELDS[name]][joint._slot])
            joint._fix(**{name: None if math.isnan(value) else value})
        if was_active[joint._slot] and not active[joint._slot]:
            joint._details = joint._details._replace(broken=True)
    return world
