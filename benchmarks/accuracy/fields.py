"""Fields. The peers have none built in; `python -m benchmarks gravity` compares with REBOUND."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

import carom

from .. import nbody
from ..engines import Array, UnsupportedError
from ..model import Scene, Vec
from ..report import figure
from .case import DT, WEIGHTLESS, G, Result, Section, Start

SECTION = Section("Fields")
case = SECTION.case


def _world(start: Start, *fields: carom.Field, gravity: Vec = (0, -G)) -> carom.World:
    world = getattr(start(Scene((), gravity=gravity)), "world", None)
    if not isinstance(world, carom.World):
        raise UnsupportedError("fields")
    for field in fields:
        world.add(field)
    return world


def _velocities(world: carom.World, seconds: float) -> Array:
    """Those of every body after each step."""
    values = []
    for _ in range(round(seconds / DT)):
        world.step()
        values.append(world.bodies.velocities)
    return np.array(values)


def _orbiting(start: Start) -> partial[nbody.Carom]:
    return partial(nbody.Carom, world=_world(start, gravity=WEIGHTLESS))


@case("Wind of 6 N on masses 1 and 3, under gravity", "a = 6 and 2 m/s²; they fall together")
def wind(start: Start) -> Result:
    world = _world(start, carom.Wind((6, 0)))
    world.add_bodies(carom.Circle(0.5), [(0, 0), (-5, 0)], masses=(1, 3))
    pulls = _velocities(world, 2)[-1] / 2
    passed = np.allclose(pulls, [(6, -G), (2, -G)], rtol=1e-9)
    return Result(f"{figure(pulls[0, 0])} and {figure(pulls[1, 0])} m/s²", passed)


@case("Quadratic drag, q = 0.1 to 1e9", "terminal speed √(mg/q), 0.5%; never reverses")
def terminal_speed(start: Start) -> Result:
    errors, reverses = [], False
    for q in (0.1, 10, 1e9):
        world = _world(start, carom.Drag(quadratic=q))
        world.add_body(carom.Circle(0.5), mass=1, velocity=(30, 0))
        velocities = _velocities(world, 8)[:, 0]
        errors.append(abs(np.hypot(*velocities[-1]) / math.sqrt(G / q) - 1))
        reverses |= (velocities[:, 0] < -1e-12).any()
    text = f"{np.max(errors):.3%} off" + "; reverses" * bool(reverses)
    return Result(text, np.max(errors) < 0.005 and not reverses)


def _afloat(start: Start, width: float, ratio: float, tilt: float) -> carom.Body:
    world = _world(start, carom.Pool(carom.Box(100, 50, (0, -25)), density=1 / ratio))
    body = world.add_body(carom.Box(width, 1), position=(0, 1), angle=tilt)
    _velocities(world, 20)
    return body


@case("Tilted 4 × 1 plank of density ratio 0.25, 0.5, 0.9", "floats that deep, 1%, and level")
def planks(start: Start) -> Result:
    ratios = (0.25, 0.5, 0.9)
    bodies = [_afloat(start, 4, ratio, 0.6) for ratio in ratios]
    depths = [0.5 - body.position.y for body in bodies]
    level = all(abs(body.angle) < 0.01 for body in bodies)
    text = ", ".join(f"{depth:.3f}" for depth in depths) + ("" if level else "; tilted")
    return Result(text, level and np.allclose(depths, ratios, rtol=0.01))


@case("Square of density ratio 0.5", "floats corner up: 45° ± 1°")
def square(start: Start) -> Result:
    angle = math.degrees(_afloat(start, 1, 0.5, 0.05).angle) % 90
    return Result(f"{angle:.1f}°", abs(angle - 45) < 1)


@case("Figure-eight orbit, 1,000 steps a period", "energy error under 2.5e-6")
def figure_eight(start: Start) -> Result:
    error = nbody.energy_errors(_orbiting(start), nbody.figure_eight(), 10_000).max()
    return Result(f"{error:.2e}", error < 2.5e-6)


@case("Kepler, eccentricity 0.5, 100 orbits of 1,000 steps", "energy error under 3e-5; no drift")
def kepler(start: Start) -> Result:
    errors = nbody.energy_errors(_orbiting(start), nbody.kepler(), 100_000)
    first, last = errors[:1000].max(), errors[-1000:].max()
    passed = errors.max() < 3e-5 and abs(last / first - 1) < 0.01
    return Result(f"{first:.2e} at first, {last:.2e} at last", passed)


@case("10,000 gravitating bodies in a disc, theta 0.5", "median force error under 1%")
def tree(start: Start) -> Result:
    error = np.median(nbody.force_errors(_orbiting(start), nbody.disc(10_000)))
    return Result(f"{error:.3%}", error < 0.01)
