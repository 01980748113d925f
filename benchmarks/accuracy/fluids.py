"""Fluids, at full size. The peers have none."""

from __future__ import annotations

import math

import numpy as np

import carom

from ..engines import UnsupportedError
from ..model import Scene, Vec
from ..report import figure
from .case import DT, WEIGHTLESS, G, Plot, Result, Section, Start

SECTION = Section("Fluids")
case = SECTION.case

SPACING = 0.05
MARTIN_AND_MOYCE = {1.0: 1.33, 2.0: 2.30, 3.0: 3.64, 4.0: 4.90, 5.0: 6.83}
"""The front over the width a, by the time t·√(2g/a). From their 1952 figure for a = 2.25 in, as
read by the PySPH project, and interpolated."""


def _world(start: Start, gravity: Vec = (0, -G)) -> carom.World:
    world = getattr(start(Scene((), gravity=gravity)), "world", None)
    if not isinstance(world, carom.World):
        raise UnsupportedError("fluids")
    return world


def _run(world: carom.World, seconds: float) -> None:
    for _ in range(round(seconds / DT)):
        world.step()


def tank(world: carom.World, room: Vec, width: float, height: float) -> carom.Fluid:
    """A room, with water in its lower left corner."""
    world.add_walls((0, 0), room)
    return world.add(carom.Fluid(carom.Box(width, height, (width / 2, height / 2)), SPACING))


@case(
    "Dam break, a wide and 2a high, 10,082 particles",
    "front within −10% to +20% of Martin and Moyce's experiment",
    Plot("dam-break", "time × √(2g/a)", "front / a", MARTIN_AND_MOYCE),
)
def dam_break(start: Start) -> Result:
    world, width = _world(start), 71 * SPACING
    water = tank(world, (9 * width, 3 * width), width, 2 * width)
    times, fronts = [0.0], [1.0]
    while times[-1] < max(MARTIN_AND_MOYCE):
        world.step()
        times.append(world.time * math.sqrt(2 * G / width))
        fronts.append((water.positions[:, 0].max() + SPACING / 2) / width)
    lead = np.interp(list(MARTIN_AND_MOYCE), times, fronts) / list(MARTIN_AND_MOYCE.values()) - 1
    passed = lead.min() > -0.1 and lead.max() < 0.2
    curve = np.array(times), np.array(fronts)
    return Result(f"{lead.min():+.0%} to {lead.max():+.0%}", passed, curve)


@case("Water 5 m deep, 10,000 particles, 10 s", "centre of mass drops under 3%; comes to rest")
def deep_column(start: Start) -> Result:
    world, drops = _world(start), []
    water = tank(world, (5, 6), 5, 5)
    for _ in range(round(10 / DT)):
        world.step()
        drops.append(1 - water.positions[:, 1].mean() / 2.5)
    drop, speed = np.max(drops), np.hypot(*water.velocities.T).mean()
    text = f"{drop:.2%}; mean speed {figure(100 * speed)} cm/s"
    return Result(text, drop < 0.03 and speed < 0.05)


def _plank(start: Start, ratio: float) -> tuple[carom.World, carom.Body]:
    world = _world(start)
    material = carom.Material(density=ratio * tank(world, (10, 6), 10, 2.5).density)
    plank = world.add_body(carom.Box(4, 1), position=(5, 3.1), material=material)
    _run(world, 8)
    return world, plank


@case("4 × 1 plank of half the water's density", "floats half under, ± 10% of its height")
def floating(start: Start) -> Result:
    (world, plank), depths = _plank(start, 0.5), []
    for _ in range(round(4 / DT)):
        world.step()
        x, y = world.fluids[0].positions.T
        # Clear of the plank, the level is twice the height of the centre of mass.
        depths.append(2 * y[abs(x - plank.position.x) > 2.5].mean() - plank.position.y + 0.5)
    return Result(f"{np.mean(depths):.1%} under", abs(np.mean(depths) - 0.5) < 0.1)


@case(
    "4 × 1 plank of three times the water's density", "sinks to within two particles of the floor"
)
def sinking(start: Start) -> Result:
    gap = _plank(start, 3)[1].position.y - 0.5
    return Result(f"{figure(100 * gap)} cm above it", gap < 2 * SPACING)


@case("Water in a cup of segments, carried about for 10 s", "none leaks through")
def cup(start: Start) -> Result:
    world, leaked = _world(start), 0
    holder = world.add_body(carom.Chain([(-1, 4), (-1, 0), (1, 0), (1, 4)]), kind="kinematic")
    water = world.add(carom.Fluid(carom.Box(2, 1.5, (0, 0.75)), SPACING))
    while (t := world.time + DT) < 10:
        holder.move_to((1 - math.cos(1.5 * t), 1 - math.cos(2 * t)), 0.3 * math.sin(t))
        world.step()
        cos, sin = math.cos(holder.angle), math.sin(holder.angle)
        x, y = ((water.positions - holder.position) @ [[cos, -sin], [sin, cos]]).T
        leaked = max(leaked, np.count_nonzero(~((abs(x) < 1) & (y > 0))))
    return Result(f"{leaked} of {len(water):,} leak", leaked == 0)


@case("A blob hits a free box, no gravity", "momentum kept, 2%")
def blob(start: Start) -> Result:
    world = _world(start, WEIGHTLESS)
    water = world.add(carom.Fluid(carom.Circle(1), SPACING, velocity=(5, 0)))
    box = world.add_body(carom.Box(1, 1), position=(2, 0.3))
    _run(world, 2)
    after = water.mass * water.velocities.mean(axis=0) + world.momentum
    error = math.dist(after, (5 * water.mass, 0)) / (5 * water.mass)
    return Result(f"{figure(100 * error)}% off", error < 0.02 and box.velocity.x > 1)
