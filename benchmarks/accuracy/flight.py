"""Flight and bounces."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

import numpy as np

from .. import scenes
from ..engines import Array
from ..model import Body, Box, Circle, Scene, rotated
from ..quality import energy_meter
from ..report import figure, length
from .case import (
    DT,
    ELASTIC,
    WEIGHTLESS,
    G,
    Plot,
    Result,
    Section,
    Start,
    advance,
    apexes,
    ball,
    box,
    floor,
    track,
)

SECTION = Section("Flight and bounces")
case = SECTION.case


@case("Free fall and a throw for 2 s, also 1 cm past a wall", "on the parabola, 1e-6 m")
def parabola(start: Start) -> Result:
    wall = Body((Box(1, 100),), (-1.01, 0), "static")
    errors = []
    for velocity, others in [((0, 0), ()), ((7, 12), ()), ((0, 12), (wall,))]:
        path = track(start(Scene((ball((0, 0), velocity=velocity), *others))), 2)[:, 0]
        t = DT * np.arange(1, len(path) + 1)[:, None]
        errors.append(np.abs(path - (t * velocity + t**2 / 2 * (0, -G))).max())
    return Result(f"{length(np.max(errors))} off", np.max(errors) < 1e-6)


@case("Fall for 60 s, spinning at 200 rad/s", "600 m/s and 200 rad/s, 0.1%")
def speed_cap(start: Start) -> Result:
    engine = advance(start(Scene((Body((Circle(0.5),), angular_velocity=200),))), 60)
    speed, spin = -engine.velocities()[0, 1], engine.angular_velocities()[0]
    passed = np.allclose((speed, spin), (600, 200), rtol=0.001)
    return Result(f"{figure(speed)} m/s, {figure(spin)} rad/s", passed)


@case(
    "e = 1 from 5 m, 100 bounces",
    "every apex 5 m ± 0.5%",
    Plot("bounces", "Bounce", "Apex, m", exact=5),
)
def elastic_bounces(start: Start) -> Result:
    engine = start(Scene((ball((0, 5.5), restitution=1), floor(restitution=1))))
    tops = apexes(track(engine, 220)[:, 0, 1] - 0.5)[:100]
    passed = len(tops) == 100 and np.abs(tops / 5 - 1).max() < 0.005
    curve = np.arange(1, len(tops) + 1), tops
    return Result(f"{tops.min():.3f} to {tops.max():.3f} m", passed, curve)


def _drop(start: Start, e: float) -> Array:
    """Height, upward speed and reported hits at each step of a drop from 5 m."""
    engine = start(Scene((ball((0, 5.5), restitution=e), floor(restitution=e))), events=True)
    return track(
        engine,
        (1 + e) / (1 - e) + 3,  # the sum of all the flights, and 3 s
        lambda: (engine.positions()[0, 1] - 0.5, engine.velocities()[0, 1], engine.hits()),
    ).T


@case("e = 0.3, 0.5, 0.9 from 5 m: first apex", "0.09, 0.25, 0.81 of the drop, ± 0.005")
def first_apex(start: Start) -> Result:
    restitutions = np.array([0.3, 0.5, 0.9])
    tops = np.array([apexes(_drop(start, e)[0]).max(initial=0) / 5 for e in restitutions])
    text = ", ".join(f"{top:.3f}" for top in tops)
    return Result(text, np.abs(tops - restitutions**2).max() < 0.005)


@case("The same drops: hits and rest", "one hit per bounce above 1.5 m/s; comes to rest")
def hits_and_rest(start: Start) -> Result:
    bounces, right, resting = 0, 0, 0
    for e in (0.3, 0.5, 0.9):
        _, speeds, hits = _drop(start, e)
        for i in np.flatnonzero((speeds[:-1] < -1.5) & (speeds[1:] > 0)) + 1:
            bounces += 1
            right += hits[i - 2 : i + 3].sum() == 1
        resting += np.abs(speeds[-60:]).max() < 1e-3 and not hits[-60:].any()
    text = f"{right} of {bounces} bounces; {resting} of 3 rest"
    return Result(text, right == bounces > 0 and resting == 3)


@case("e = 1, no gravity, 0.3 m/s into a wall, square on or at 2°", "leaves mirrored, 0.1%")
def slow_bounce(start: Start) -> Result:
    errors = []
    for degrees in (90, 88, 2):
        vx, vy = rotated((0.3, 0), math.radians(degrees))
        bodies = ball((0, 0.53), velocity=(vx, -vy), **ELASTIC), floor(**ELASTIC)
        engine = advance(start(Scene(bodies, gravity=WEIGHTLESS)), 5)
        errors.append(np.linalg.norm(engine.velocities()[0] - (vx, vy)) / 0.3)
    return Result(f"{np.max(errors):.2%} off", np.max(errors) < 0.001)


@case("Free ball drifting at 4 cm/s for 10 s", "never stops: 400 mm")
def drift(start: Start) -> Result:
    scene = Scene((ball((0, 0), velocity=(0.04, 0)),), gravity=WEIGHTLESS)
    distance = advance(start(scene), 10).positions()[0, 0]
    return Result(length(distance), abs(distance - 0.4) < 0.001)


def _rebound(start: Start, *ground: Body) -> Result:
    """Drop a ball of mass 1 and e = 0.9 from 5 m onto ground whose top is at y = 0."""
    dropped = ball((0, 5.5), density=4 / math.pi, restitution=0.9)
    x, y = track(start(Scene((dropped, *ground))), 2.5)[70:, 0].T
    top, aside = (y.max() - 0.5) / 5, abs(x[y.argmax()])
    return Result(
        f"{top:.3f}, {aside * 1000:.1f} mm aside", abs(top - 0.81) < 0.02 and aside < 0.01
    )


@case("Ball, e = 0.9, onto a grounded box of its own mass", "to 0.81 ± 0.02, under 10 mm aside")
def grounded_box(start: Start) -> Result:
    return _rebound(start, box((0, -0.5)), floor(at=(0, -1)))


@case("The same onto the seam of two tiles", "to 0.81 ± 0.02, under 10 mm aside")
def seam(start: Start) -> Result:
    return _rebound(start, floor(1, at=(-0.5, 0)), floor(1, at=(0.5, 0)))


@case("Oblique hit at 5 m/s, masses 1 and 2, e = 1", "momentum and energy 1e-5; exit angles 0.1°")
def oblique(start: Start) -> Result:
    normal = np.array([math.sqrt(0.75), 0.5])
    impulse = normal * (4 / 3 * 5 * normal[0])
    exact = np.array([(5, 0) - impulse, impulse / 2]) @ (1, 1j)
    drifts, turns = [], []
    for phase in np.arange(10) / 10:
        striker = ball((-2 - 5 * DT * phase, -0.5), velocity=(5, 0), **ELASTIC)
        scene = Scene((striker, ball((0, 0), density=2, **ELASTIC)), gravity=WEIGHTLESS)
        engine = advance(start(scene), 1)
        velocities = engine.velocities() @ (1, 1j)
        drifts += [abs(velocities @ (1, 2) / 5 - 1), abs(energy_meter(engine)() - 1)]
        turns.append(np.abs(np.angle(velocities / exact, deg=True)).max())
    error, turn = np.max(drifts), np.max(turns)
    return Result(f"{error:.0e}; {turn:.2f}°", error < 1e-5 and turn < 0.1)


@case("Cradle of 5 or 50, gaps of 0 or ± 1 mm", "one in, one out; two in, two out; 1%")
def cradle(start: Start) -> Result:
    errors = []
    for count, gap, moving in itertools.product((5, 50), (0, 0.001, -0.001), (1, 2)):
        speeds = np.array([2.0] * moving + [0.0] * (count - moving))
        row = [
            ball((i * (1 + gap) - 0.105 * speed, 0), velocity=(speed, 0), **ELASTIC)
            for i, speed in enumerate(speeds)
        ]
        engine = advance(start(Scene(tuple(row), gravity=WEIGHTLESS)), 3)
        errors.append(np.abs(engine.velocities()[:, 0] - speeds[::-1]).max() / 2)
    right = sum(error < 0.01 for error in errors)
    return Result(f"{right} of {len(errors)} right", right == len(errors))


def _energy(start: Start, scene: Scene, seconds: float, tolerance: float) -> Result:
    engine = start(scene)
    energies = track(engine, seconds, energy_meter(engine, floor=-scene.room[1] / 2))
    worst = energies[np.abs(energies - 1).argmax()]
    curve = DT * np.arange(1, len(energies) + 1), 100 * energies
    return Result(f"{worst:.2%} at worst", abs(worst - 1) < tolerance, curve)


@case("20 elastic frictionless discs, 60 s", "energy 100 ± 0.1%")
def discs(start: Start) -> Result:
    return _energy(start, scenes.gas(20, speed=5), 60, 0.001)


@case(
    "20 elastic frictionless discs under gravity, 60 s",
    "energy 100 ± 2%",
    Plot("energy", "Time, s", "Energy, %", exact=100),
)
def discs_under_gravity(start: Start) -> Result:
    return _energy(start, replace(scenes.gas(20, speed=5), gravity=(0, -G)), 60, 0.02)


@case("Gas of 10,000 elastic discs, 5 s", "energy 100 ± 0.1%")
def gas(start: Start) -> Result:
    return _energy(start, scenes.gas(), 5, 0.001)
