"""Runs a room, and measures how far it strays from what must hold in any."""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np

from carom import Hinge, RunawayError, Slider, Vec2, Weld, Wheel, World, load

from .generate import Room

DRIVEN_STEPS, PAUSE_STEPS, PASSIVE_STEPS = 120, 20, 1200

BOUNDS = {
    "energy": (0.01, "With no source, energy rises above an earlier low by more than 1%"),
    "escape": (0, "A body or a particle leaves the room"),
    "joints": (0.05, "A joint is open, or past a limit, by 5 cm for more than three steps"),
    "rest": (0.05, "After 20 s, a body in a room with no fluid is faster than 5 cm/s"),
    "save": (0, "A save does not go on bit for bit"),
    "runaway": (0, "`RunawayError`"),
}
"""The most that each measure may be, and what it means to pass that."""


def _edit(room: Room) -> None:
    rng, world = room.random, room.world
    kind = rng.choice(("teleport", "teleport jointed", "remove", "resize", "add"))
    if kind == "teleport jointed" and room.assemblies:
        parts, target = rng.choice(room.assemblies), room.random_point() * 0.5
        middle = sum((part.position for part in parts), Vec2(0, 0)) / len(parts)
        rng.choice(parts).position += target - middle
    elif kind == "add" or not room.loose:
        room.add_loose(room.random_point())
    elif kind == "remove":
        world.remove(room.loose.pop(rng.randrange(len(room.loose))))
    elif kind == "resize":
        body = rng.choice(room.loose)
        old = body.shapes
        body.position = room.random_point()
        for shape in room.shapes(rng.uniform(0.2, 0.6)):
            body.add_shape(shape)
        for shape in old:
            body.remove_shape(shape)
    else:
        rng.choice(room.loose).position = room.random_point()


def _energy(room: Room) -> float:
    """Counted from the lowest that the floor can be."""
    world = room.world
    mass = world.bodies.dynamic.masses.sum()
    if room.fluid:
        mass += len(room.fluid) * room.fluid.density * room.fluid.spacing**2
    floor = room.half * room.unit * (2**0.5 if room.walls else 1)
    return float(world.energy.total + mass * world.gravity.length * floor)


def _escaped(room: Room) -> int:
    walls, points = room.walls, room.world.bodies.dynamic.centers_of_mass
    if room.fluid:
        points = np.concatenate([points, room.fluid.positions])
    if walls:
        cos, sin = Vec2.from_angle(walls.angle)
        points = (points - walls.position) @ np.array([[cos, -sin], [sin, cos]])
    return int((np.abs(points).max(axis=1, initial=0) > (room.half + 0.2) * room.unit).sum())


def _joint_error(room: Room) -> float:
    worst = 0.0
    for joint in room.world.joints:
        gap = joint.anchor_a - joint.anchor_b
        if isinstance(joint, Hinge | Weld):
            worst = max(worst, gap.length)
        elif isinstance(joint, Slider | Wheel):
            (low, high), along = joint.limits, joint.translation
            worst = max(worst, abs(gap.cross(joint.axis)), low - along, along - high)
    return worst / room.unit


def _reloaded(world: World) -> World:
    with tempfile.TemporaryDirectory() as folder:
        world.save(path := Path(folder, "room.carom"))
        return load(path)


def _state(world: World) -> bytes:
    bodies = world.bodies
    particles = (fluid.positions for fluid in world.fluids)
    arrays = bodies.positions, bodies.angles, bodies.velocities, *particles
    return b"".join(array.tobytes() for array in arrays)


def _run(room: Room, found: dict[str, float]) -> None:
    world, rng, errors = room.world, room.random, []

    def step(watch_joints: bool) -> None:
        world.step()
        if watch_joints:
            errors.append(_joint_error(room))
            found["joints"] = max(found["joints"], min(errors[-4:]) * (len(errors) >= 4))

    saved_at = rng.randrange(DRIVEN_STEPS)
    for index in range(DRIVEN_STEPS):
        if rng.random() < room.edit_rate:
            _edit(room)
        if index == saved_at:
            twin = _reloaded(world)
            for _ in range(20):
                step(True)
                twin.step()
            found["save"] = float(_state(world) != _state(twin))
        step(True)
    room.rest()
    for _ in range(PAUSE_STEPS):  # the last edit's overlaps are eased apart, which takes energy
        step(True)

    first = lowest = _energy(room)
    for index in range(PASSIVE_STEPS // (4 if room.fluid else 1)):
        step(index < 60)
        if index < 120 or index % 5 == 0:
            lowest = min(lowest, energy := _energy(room))
            found["energy"] = max(found["energy"], (energy - lowest) / first)
            if not room.fluid and world.bodies.dynamic.asleep.all():
                break
    found["escape"] = _escaped(room)
    if not room.fluid:
        speeds = np.hypot(*world.bodies.velocities.T)
        found["rest"] = float(speeds.max()) / room.unit


def measure(seed: int) -> dict[str, float]:
    """The worst of each measure in one room."""
    found = dict.fromkeys(BOUNDS, 0.0)
    try:
        _run(Room(seed), found)
    except RunawayError:
        found["runaway"] = 1
    return found


def faults(seed: int) -> dict[str, float]:
    return {name: value for name, value in measure(seed).items() if value > BOUNDS[name][0]}
