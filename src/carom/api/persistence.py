"""The state that public properties do not show, for `carom.formats` to read and put back.

It speaks in the engine's field names and knows nothing of files. Values must have been checked.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.api.body import Body
from carom.api.character import Character
from carom.api.emitter import Emitter
from carom.api.fluid import Fluid
from carom.api.joints.base import Joint, JointDef
from carom.api.soft_body import SoftBody
from carom.api.soft_options import SoftBodyDef
from carom.api.walls import Walls, WallsDef
from carom.api.world import Snapshot, World
from carom.engine.edits.forces import add_force
from carom.engine.joints.results import deactivate_joint
from carom.engine.state.records import BEGAN, CANCELLED, ENDED, NONE, TouchRow
from carom.geometry.shapes import Shape
from carom.geometry.triangles import Floats
from carom.geometry.vec2 import ZERO, Vec2, VecLike
from carom.host import soft_pins, soft_tables, warm_state
from carom.host.body_def import DEFAULT_MATERIAL, BodyDetails
from carom.host.body_rows import AT, rebuild, scaled_details
from carom.host.events import EventRows, Touch
from carom.host.handle import Handle
from carom.host.regions import add_rows


class Clock(NamedTuple):
    time: float
    steps: int
    speed: float
    accumulator: float
    dropped_time: float
    emitters_made: int  # each has its own stream of random numbers


class Sizes(NamedTuple):
    """What a world's memory grows with."""

    pairs: int
    region_corners: int
    soft_particles: int
    emitter_particles: float  # those alive, or those that will be at a steady rate


class BodyState(NamedTuple):
    gyration: float | None
    center: Vec2 | None
    velocity_from_target: bool
    force: VecLike = ZERO
    torque: float = 0.0
    step_force: VecLike = ZERO
    step_torque: float = 0.0
    target: VecLike | None = None
    target_angle: float | None = None


def locked(world: World) -> AbstractContextManager[object]:
    """Keeps other threads out, so that all that is read is of one moment."""
    return world._core.lock


def members(world: World) -> list[Handle]:
    """All that was passed to `world.add`, in that order."""
    return [thing for thing in world._core.non_bodies if not isinstance(thing, soft_pins.PinOwner)]


def adopt(world: World, other: World) -> Snapshot:
    """Turn another world of the same units into a snapshot of this one. The other is used up."""
    present = world.snapshot()
    world._core.copy_in(other._core.copy_out())
    adopted = world.snapshot()
    world.restore(present)
    return adopted


def sizes(world: World) -> Sizes:
    memory, steady = world._core.memory, 0.0
    if memory.count("emitters.rows"):
        emitters = memory.rows("emitters.rows")
        steady = (emitters["rate"] * emitters["longest_life"]).sum()
    return Sizes(
        memory.count("contacts"),
        memory.count("fields.vertices"),
        memory.count("soft.nodes"),
        max(steady, memory.count("emitters.particles")),
    )


def shape_corners(world: World) -> int:
    convex = world._core.memory.rows("shapes")["convex"]
    return int((convex["stop"] - convex["start"]).sum())


def clock(world: World) -> Clock:
    core, fields = world._core, world._core.memory.fields
    steps, made = int(fields["steps"]), int(fields["emitters"]["streams"])
    return Clock(world.time, steps, core.speed, core.accumulator, core.dropped, made)


def restore_clock(world: World, clock: Clock) -> None:
    core, fields = world._core, world._core.memory.fields
    fields["time"], fields["steps"] = clock.time, clock.steps
    fields["emitters"]["streams"] = clock.emitters_made
    core.speed, core.accumulator, core.dropped = clock.speed, clock.accumulator, clock.dropped_time


def solver_cache(world: World) -> dict[str, bytes]:
    """What `warm_state` keeps, by the name of each entry."""
    return warm_state.write(world._core)


def cache_reader(
    world: World, entries: Mapping[str, bytes], limits: warm_state.Limits
) -> warm_state.CacheReader:
    return warm_state.CacheReader(entries, world._core, limits)


def pending_touches(world: World) -> list[tuple[Touch, bool]]:
    """What the next step has still to report, and whether each is a begin."""
    return [
        (batch.touch(row), change == BEGAN)
        for batch in world._core.events.pending
        for row, change in enumerate(batch.change_column())
        if change != CANCELLED
    ]


def restore_touches(world: World, pending: Sequence[tuple[Touch, bool]]) -> None:
    rows = np.zeros(len(pending), TouchRow.dtype)
    rows["a"] = rows["shape_a"] = 2 * np.arange(len(rows))
    rows["b"] = rows["shape_b"] = rows["a"] + 1
    rows["change"] = [BEGAN if began else ENDED for _, began in pending]
    bodies = [body for touch, _ in pending for body in touch[:2]]
    shapes = [shape for touch, _ in pending for shape in touch[2:]]
    batch = EventRows(bytearray(rows.tobytes()), rows.dtype, bodies, shapes, np.ones(len(shapes)))
    world._core.events.pending = [batch] if pending else []


def removed_body(world: World, name: str | None = None, data: Any = None) -> Body:
    """Stands for a body that left the world before it was saved."""
    gone = BodyDetails("static", (), (), DEFAULT_MATERIAL, None, False, None, None, None)
    return Body._make(world._core, NONE, gone._replace(name=name, data=data))


def body_state(body: Body) -> tuple[BodyDetails, BodyState]:
    details, rows, slot = scaled_details(body), body._core.rows, body._slot
    state = BodyState(details.gyration, details.center, bool(rows["velocity_from_target"][slot]))
    if rows["has_force"][slot]:
        state = state._replace(
            force=body._vector(AT["force"]),
            torque=body._number("torque"),
            step_force=body._vector(AT["step_force"]),
            step_torque=body._number("step_torque"),
        )
    if rows["has_target"][slot]:
        target, angle = body._vector(AT["target"]), body._number("target_angle")
        state = state._replace(target=target, target_angle=angle)
    return details, state


def place_anywhere(body: Body, position: tuple[float, float]) -> None:
    """Teleport a body, even beyond the range that `position` takes."""
    body._teleport(position, body.angle)


def restore_body(body: Body, state: BodyState) -> None:
    core = body._core
    if state.gyration is not None or state.center is not None:
        rebuild(body, gyration=state.gyration, center=state.center)
    if state.target is not None:
        body.move_to(state.target, state.target_angle)
    if state.velocity_from_target:
        core.rows["velocity_from_target"][body._slot] = True
    forces = (state.force, state.torque, False), (state.step_force, state.step_torque, True)
    for (x, y), torque, one_step in forces:
        if x or y or torque:
            add_force(core.state, body._slot, x, y, torque, one_step)
            core.has_forces = True


def walls_def(walls: Walls) -> WallsDef:
    return walls._details


def restore_walls(world: World, walls: Walls, sides: Sequence[Body | None]) -> None:
    """Add walls whose bodies are in the world already. None comes back as a removed body."""
    core = world._core
    bodies = tuple(removed_body(world) if side is None else side for side in sides)
    walls._core, walls._slot, walls._details = core, 1, walls._details._replace(bodies=bodies)
    core.register(walls)


def joint_def(joint: Joint) -> JointDef:
    return joint._details


def restore_joint(world: World, kind: type[Joint], definition: JointDef) -> Joint:
    joint = object.__new__(kind)
    joint._slot, joint._details = NONE, definition
    world.add(joint)
    if definition.broken:
        deactivate_joint(world._core.state, joint._slot)
    return joint


def character_row(character: Character, fields: Iterable[str]) -> dict[str, Any]:
    return {field: character._row[field].tolist() for field in fields}


def restore_character(
    character: Character, body: Body, speed: float, ground: Body | None, row: Mapping[str, Any]
) -> None:
    """Add a character to the world that its body is in already."""
    core = body._core
    if any(isinstance(other, Character) for other in core.dependents.get(body, ())):
        raise ValueError("body belongs to another character")
    character._details = character._details._replace(body=body)
    body.world.add(character).walk(speed)
    slot = NONE if ground is None else core.check_own("ground", ground, Body)
    # Any piece of its ground will do: each step begins by finding the one underfoot.
    underfoot = {"ground_body": slot, "ground": core.rows["first_shape"][slot]}
    for field, value in {**row, **underfoot}.items():
        character._row[field] = value


def emitter_rows(emitter: Emitter) -> tuple[Any, Any]:
    """Its own row, and those of its particles."""
    memory, index = emitter._core.memory, emitter._slot - 1
    particles = memory.rows("emitters.particles")
    return memory.rows("emitters.rows")[index], particles[particles["emitter"] == index]


def restore_emitter(
    emitter: Emitter, row: Mapping[str, Any], particles: Mapping[str, NDArray[Any]]
) -> None:
    """Set fields of an emitter that was just added, and give it particles."""
    core, index = emitter._core, emitter._slot - 1
    rows = add_rows(core, "emitters.particles", len(particles["age"]))
    rows["emitter"] = index
    with np.errstate(over="ignore"):
        for field, values in particles.items():
            rows[field] = values
    for field, value in {**row, "alive": len(rows)}.items():
        core.memory.rows("emitters.rows")[index][field] = value


def restore_fluid(
    fluid: Fluid, region: Shape | None, positions: ArrayLike, velocities: ArrayLike
) -> None:
    """Give a live fluid just these particles, and the region that it once filled."""
    fluid._details = fluid._details._replace(region=region)
    fluid._set_particles(positions, velocities)


def soft_body_def(soft: SoftBody) -> SoftBodyDef:
    """A live body as it is now, with its model, pins and anchors."""
    core = soft._core
    pins = soft_tables.table(core, "pins")[soft_pins.pin_rows(core, soft._serial())]
    anchors: Floats = np.column_stack([pins["anchor"], pins["clearance"]])
    return soft._details._replace(
        model=soft._model(), pins=tuple(soft.pins.items()), anchors=anchors
    )


def restore_soft_body(world: World, definition: SoftBodyDef) -> None:
    """Not by its constructor, which would mesh it again, and in a later release differently."""
    soft = object.__new__(SoftBody)
    soft._slot, soft._details = NONE, definition._replace(from_constructor=False)
    world.add(soft)
