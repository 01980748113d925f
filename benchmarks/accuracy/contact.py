"""Contact."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from .. import scenes
from ..engines import Engine
from ..model import Body, Box, Circle, Scene, Segment, Vec, rotated
from ..report import figure, length
from .case import DT, WEIGHTLESS, G, Result, Section, Start, advance, ball, box, floor, track

SECTION = Section("Contact")
case = SECTION.case


def _shoot(start: Start, target: Body) -> tuple[int, list[Engine]]:
    """Fire 50 bullets at a target at x = 0, spread over a step's travel; count those that pass."""
    closing = 300 - target.velocity[0]
    bullets = [ball((-1 - closing * DT * i / 50, 0), 0.05, (300, 0)) for i in range(50)]
    runs = [advance(start(Scene((b, target), gravity=WEIGHTLESS)), 0.1) for b in bullets]
    return sum(not run.positions()[0, 0] < run.positions()[1, 0] for run in runs), runs


@case("Ball, r = 0.05, at 300 m/s; 0.1 m wall, segment", "none of 50 passes")
def bullet_at_wall(start: Start) -> Result:
    shapes = Box(0.1, 10), Segment((0, -5), (0, 5))
    wall, segment = (_shoot(start, Body((shape,), kind="static"))[0] for shape in shapes)
    return Result(f"{wall}, {segment} pass", wall == segment == 0)


@case("The same at a dynamic plank, another fast ball", "none passes; momentum 1e-5")
def bullet_at_body(start: Start) -> Result:
    counts, errors = [], []
    plank, rival = Body((Box(0.1, 2),)), ball((0, 0), 0.05, (-300, 0))
    for target, ratio in [(plank, 0.2 / (math.pi * 0.05**2)), (rival, 1)]:
        passed, runs = _shoot(start, target)
        momentum = 300 + ratio * target.velocity[0]
        errors += [abs(run.velocities()[:, 0] @ (1, ratio) - momentum) / 300 for run in runs]
        counts.append(passed)
    text = f"{counts[0]}, {counts[1]} pass; {np.max(errors):.0e}"
    return Result(text, not any(counts) and np.max(errors) < 1e-5)


@case("Frictionless box over 100 flush tiles, 1–20 m/s", "speed 1%; no hop over 1 mm")
def tiles(start: Start) -> Result:
    ground = [floor(1, at=(i, 0), friction=0) for i in range(100)]
    snags = 0
    for speed in np.linspace(1, 20, 25):
        engine = start(Scene((box((0, 0.5), (speed, 0), friction=0), *ground)))
        x, y = track(engine, 98 / speed)[:, 0].T
        snags += not (np.abs(np.diff(x) / DT / speed - 1).max() < 0.01 and y.max() < 0.501)
    return Result(f"{snags} of 25 snag", snags == 0)


@case("Disc rolling down 30°", "a = ⅔ g sin θ, 0.1%")
def rolling(start: Start) -> Result:
    tilt = -math.radians(30)
    engine = advance(start(Scene((ball(rotated((0, 0.5), tilt)), floor(angle=tilt)))), 2)
    error = abs(np.linalg.norm(engine.velocities()[0]) / 2 / (G / 3) - 1)
    return Result(f"{error:.2%} off", error < 0.001)


@case("Block, μ = 0.5, on slopes of 0.495 for 60 s and 0.505 for 5 s", "under 1 mm; 280–840 mm")
def slope(start: Start) -> Result:
    def slid(tangent: float, seconds: float) -> float:
        tilt = -math.atan(tangent)
        block = box(rotated((0, 0.5), tilt), angle=tilt, friction=0.5)
        engine = advance(start(Scene((block, floor(angle=tilt, friction=0.5)))), seconds)
        return rotated(engine.positions()[0], -tilt)[0]

    # The exact slide is 558 mm; the range allows friction to be off by 0.5%.
    held, freed = abs(slid(0.495, 60)), slid(0.505, 5)
    return Result(f"{length(held)}; {length(freed)}", held < 0.001 and 0.28 < freed < 0.84)


@case("Rolling resistance 0.05, from 2 m/s", "stops in 6.0 m ± 2%")
def rolling_resistance(start: Start) -> Result:
    disc = replace(ball((0, 0.5), velocity=(2, 0), rolling_resistance=0.05), angular_velocity=-4)
    distance = advance(start(Scene((disc, floor()))), 20).positions()[0, 0]
    return Result(length(distance), abs(distance / 6 - 1) < 0.02)


@case("Box on box, 100:1 and 1000:1", "sag under 10 mm and 50 mm")
def heavy_on_light(start: Start) -> Result:
    sags = []
    for ratio in (100, 1000):
        engine = advance(start(Scene((floor(), box((0, 0.5)), box((0, 1.5), density=ratio)))), 1)
        sags.append(np.abs(track(engine, 4)[:, 2, 1] - 1.5).max())
    return Result(", ".join(map(length, sags)), sags[0] < 0.01 and sags[1] < 0.05)


@case("Column of 20, offsets 1 cm", "stands for 30 s")
def column(start: Start) -> Result:
    boxes = [box((0.01 * (-1) ** i, i + 0.5)) for i in range(20)]
    top = track(start(Scene((floor(), *boxes))), 30)[:, -1]
    standing = np.linalg.norm(top - boxes[-1].position, axis=1) < 1
    if standing.all():
        return Result("stands", True)
    return Result(f"falls after {standing.argmin() * DT:.1f} s", False)


@case("A throw, bounce, slide and resting stack 1e6 m away", "same motion, 1 mm")
def far_away(start: Start) -> Result:
    errors = []
    for movers in [
        [box((0, 5), (3, 30))],
        [ball((0, 5), velocity=(1, 0), restitution=0.8)],
        [box((0, 0.5), (6, 0), friction=0.1)],
        [box((0.01 * (-1) ** i, i + 0.5)) for i in range(5)],
    ]:
        paths = []
        for shift in (0, 1e6):
            bodies = [
                replace(body, position=(body.position[0] + shift, body.position[1] + shift))
                for body in (floor(), *movers)
            ]
            paths.append(track(start(Scene(tuple(bodies))), 4) - shift)
        errors.append(np.abs(paths[0] - paths[1]).max())
    return Result(f"{length(np.max(errors))} off", np.max(errors) < 0.001)


@case("Two balls at one point", "part gently, left with under 1 m/s")
def coincident(start: Start) -> Result:
    engine = advance(start(Scene((ball((0, 0)), ball((0, 0))), gravity=WEIGHTLESS)), 3)
    distance = np.linalg.norm(np.diff(engine.positions(), axis=0))
    speed = np.linalg.norm(np.diff(engine.velocities(), axis=0))
    text = f"centres {length(distance)} apart, {speed:.2f} m/s"
    return Result(text, distance > 0.99 and speed < 1)


@case("Resting box; its support slides or sinks at 0.3 m/s, or is removed", "follows, or falls")
def support(start: Start) -> Result:
    def resting() -> Engine:
        return advance(start(Scene((box((0, 0.5)), replace(floor(10), kind="kinematic")))), 2)

    def follows(velocity: Vec) -> bool:
        engine = resting()
        engine.set_velocity(1, velocity)
        rider, shelf = advance(engine, 2).positions()
        return bool(np.linalg.norm(rider - shelf - (0, 0.5)) < 0.02)

    engine = resting()
    engine.remove(1)
    falls = abs(advance(engine, 1).velocities()[0, 1] + G) < 0.1
    right = sum([follows((0.3, 0)), follows((0, -0.3)), falls])
    return Result(f"{right} of 3 right", right == 3)


@case("Sensor crossing a wall at 300 m/s; a body removed mid-overlap", "one begin, one end")
def sensors(start: Start) -> Result:
    wall, sensor = Body((Box(0.1, 10),), kind="static"), Circle(0.05, sensor=True)
    seen = 0
    for i in range(50):
        probe = Body((sensor,), (-1 - 300 * DT * i / 50, 0), velocity=(300, 0))
        engine = start(Scene((wall, probe), gravity=WEIGHTLESS), events=True)
        seen += track(engine, 0.1, engine.sensor_events).sum(axis=0).tolist() == [1, 1]

    zone = Body((Box(2, 2, sensor=True),), kind="static")
    engine = start(Scene((zone, ball((0, 0))), gravity=WEIGHTLESS), events=True)
    before = track(engine, 1, engine.sensor_events).sum(axis=0)
    engine.remove(1)
    began, ended = before + track(engine, 1, engine.sensor_events).sum(axis=0)
    text = f"{seen} of 50 crossings; {began} begin, {ended} end"
    return Result(text, seen == 50 and began == ended == 1)


@case("Room shrunk from 10 m to 4 m around 20 balls", "all stay inside")
def shrunk_room(start: Start) -> Result:
    balls = [ball((2 * (i % 5) - 4, 2 * (i // 5) - 3), 0.25) for i in range(20)]
    engine = start(Scene(tuple(balls)))
    engine.add_room((10, 10))
    advance(engine, 0.5).resize_room((4, 4))
    inside = (np.abs(advance(engine, 3).positions()[:20]) < 2).all(axis=1).sum()
    return Result(f"{inside} inside", inside == 20)


@case("Pickle of a tumbling pile, 300 more steps", "bit-identical")
def pickled(start: Start) -> Result:
    engine = advance(start(scenes.tumbler(100)), 2)
    twin = engine.clone()
    apart = np.abs(advance(engine, 5).positions() - advance(twin, 5).positions()).max()
    return Result("identical" if apart == 0 else f"{figure(apart)} m apart", apart == 0)
