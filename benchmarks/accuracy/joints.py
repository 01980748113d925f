"""Joints."""

from __future__ import annotations

import math

import numpy as np

from .. import quality
from ..engines import Array, Engine
from ..model import Body, Box, Grab, Hinge, Pulley, Rod, Scene, Spring, Vec, rotated, walls
from ..report import length
from .case import DT, ELASTIC, G, Plot, Result, Section, Start, advance, ball, box, track

SECTION = Section("Joints")
case = SECTION.case


def _hook(at: Vec = (0, 0)) -> Body:
    return Body((), at, "static")


def _period(samples: Array) -> float:
    """The mean time between upward crossings of zero."""
    before = np.flatnonzero((samples[:-1] < 0) & (samples[1:] >= 0))
    times = (before + samples[before] / (samples[before] - samples[before + 1])) * DT
    return float(np.diff(times).mean()) if len(times) > 1 else math.nan


def _energy(engine: Engine, radius: float, lowest: float) -> float:
    """Per kilogram, of like discs, with `lowest` as the datum."""
    balls = [i for i, body in enumerate(engine.scene.bodies) if body.kind == "dynamic"]
    speeds = (engine.velocities()[balls] ** 2).sum()
    spins = (engine.angular_velocities()[balls] ** 2).sum() * radius**2 / 2
    return float((speeds + spins) / 2 + G * (engine.positions()[balls, 1] - lowest).sum())


def _pendulum(start: Start, joint: Hinge | Rod, reach: float) -> Result:
    engine = start(Scene((_hook(), ball(rotated((0, -1), math.pi / 3), 0.1)), (joint,)))
    x, energy = track(engine, 60, lambda: (engine.positions()[1, 0], _energy(engine, 0.1, -1))).T
    mean, geometric = 1.0, math.cos(math.pi / 6)
    for _ in range(6):  # Gauss's mean gives the period of a wide swing
        mean, geometric = (mean + geometric) / 2, math.sqrt(mean * geometric)
    late = _period(x) / (math.tau * math.sqrt(reach / G) / mean) - 1
    left = energy / (G / 2)
    text = f"energy {left[-1] - 1:+.2%}; period {late:+.2%}"
    passed = abs(left[-1] - 1) < 0.005 and abs(late) < 0.001
    return Result(text, passed, (np.arange(1, len(x) + 1) * DT, 100 * left))


@case(
    "Pendulum on a hinge, 1 m, 60°, 60 s",
    "energy 0.5%; period 0.1%",
    Plot("pendulum", "Time, s", "Energy, %", 100),
)
def hinged_pendulum(start: Start) -> Result:
    return _pendulum(start, Hinge(0, 1, (0, 0)), 1 + 0.1**2 / 2)


@case("The same on a rod", "energy 0.5%; period 0.1%")
def rod_pendulum(start: Start) -> Result:
    return _pendulum(start, Rod(0, 1), 1)


@case("Cradle of 5 on rods, 60 s", "one out, to 1% of the height; energy never up 0.5%")
def cradle(start: Start) -> Result:
    hooks = [_hook((i / 2, 0)) for i in range(5)]
    places = [rotated((0, -2), -math.pi / 6), *((i / 2, -2) for i in range(1, 5))]
    balls = [ball(place, 0.25, **ELASTIC) for place in places]
    engine = start(Scene((*hooks, *balls), tuple(Rod(i, i + 5) for i in range(5))))
    drop = places[0][1] + 2
    rows = track(engine, 60, lambda: (_energy(engine, 0.25, -2), *engine.positions()[6:, 1] + 2))
    rise, out = rows[:, 0].max() / (G * drop) - 1, rows[:120, -1].max() / drop
    others = rows[:, 1:-1].max() / drop
    text = f"last {out:.1%}, middle {others:.1%}; energy {rise:+.2%}"
    return Result(text, abs(out - 1) < 0.01 and others < 0.01 and rise < 0.005)


@case("Spring, 1 Hz, 20 periods", "period 0.5%; stretch mg/k 0.5%; amplitude 2%")
def spring(start: Start) -> Result:
    bodies, stiffness = (_hook(), box((0, -2))), math.tau**2
    stretch = G / stiffness
    engine = start(Scene(bodies, (Spring(0, 1, stiffness),)))
    y = track(engine, 20)[:, 1, 1] + 2 + stretch
    late, kept = _period(y) - 1, math.hypot(y[-1], engine.velocities()[1, 1] / math.tau) / stretch
    damped = advance(start(Scene(bodies, (Spring(0, 1, stiffness, 2 * math.tau),))), 5)
    sag = (-2 - damped.positions()[1, 1]) / stretch - 1
    passed = abs(late) < 0.005 and abs(sag) < 0.005 and abs(kept - 1) < 0.02
    return Result(f"{late:+.2%}; {sag:+.2%}; keeps {kept:.1%}", passed)


@case("30 links, the last 100 times heavier; hanging, swung", "stretch under 1%")
def heavy_chain(start: Start) -> Result:
    def stretch(angle: float) -> float:
        bars = [Box(0.5, 0.1, density=100 if i == 29 else 1) for i in range(30)]
        links = [
            Body((bar,), rotated((i / 2 + 0.25, 0), angle), angle=angle)
            for i, bar in enumerate(bars)
        ]
        joints = tuple(Hinge(i, i + 1, rotated((i / 2, 0), angle)) for i in range(30))
        scene = Scene((_hook(), *links), joints)
        engine = start(scene)
        gaps = track(
            engine, 5, lambda: quality.joint_gaps(scene, engine.positions(), engine.angles())
        )
        return float(gaps.sum(axis=1).max() / 15)

    hanging, swung = stretch(-math.pi / 2), stretch(0)
    return Result(f"{hanging:,.2%}, {swung:,.2%}", hanging < 0.01 and swung < 0.01)


def _settled_angle(start: Start, hinge: Hinge) -> float:
    engine = start(Scene((_hook(), Body((Box(2, 0.5),), (1, 0))), (hinge,)))
    return math.degrees(np.unwrap(track(engine, 5, lambda: engine.angles()[1]))[-1])


@case("Hinge targets of 90° and 135°", "settles there, 0.5°")
def targets(start: Start) -> Result:
    low, high = (_settled_angle(start, Hinge(0, 1, (0, 0), math.radians(d))) for d in (90, 135))
    return Result(f"{low:.1f}°, {high:.1f}°", abs(low - 90) < 0.5 and abs(high - 135) < 0.5)


@case("A motor drives a hinge to its limit of 270°", "settles there, 0.5°")
def limit(start: Start) -> Result:
    angle = _settled_angle(start, Hinge(0, 1, (0, 0), motor=(2, 50), limits=(0, 1.5 * math.pi)))
    return Result(f"{angle:.1f}°", abs(angle - 270) < 0.5)


@case("Atwood machine, 3 kg and 2 kg", "a = g(m₁ − m₂)/(m₁ + m₂), 0.5%")
def atwood(start: Start) -> Result:
    scene = Scene((box((0, 0), density=3), box((3, 0), density=2)), (Pulley(0, 1, 10),))
    error = advance(start(scene), 1).velocities()[1, 1] / (G / 5) - 1
    return Result(f"{error:+.2%}", abs(error) < 0.005)


@case("Grab held 100 m outside a closed room", "the body stays inside")
def grab(start: Start) -> Result:
    scene = Scene((Body(walls(6, 6), kind="static"), box((0, 0))), (Grab(0, 1, (96, 28)),))
    beyond = np.abs(track(start(scene), 3)[:, 1]).max() - 3
    return Result("inside" if beyond < 0 else f"{length(beyond)} outside", beyond < 0)
