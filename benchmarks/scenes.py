"""The timed scenes. Each is deterministic and has one material throughout."""

from __future__ import annotations

import math
import random

from .model import Body, Box, Circle, Hinge, Scene, Shape, Vec, regular, walls


def _lattice(n: int, side: float, radius: float, rng: random.Random) -> tuple[Vec, ...]:
    """Jittered points in a centred square; discs of `radius` there never overlap."""
    columns = math.ceil(math.sqrt(n))
    cell = side / columns
    play = cell / 2 - radius
    return tuple(
        (
            (i % columns + 0.5) * cell - side / 2 + rng.uniform(-play, play),
            (i // columns + 0.5) * cell - side / 2 + rng.uniform(-play, play),
        )
        for i in range(n)
    )


def ball_pit(n: int = 10_000, steps: int = 480, seed: int = 0) -> Scene:
    """Balls of radius 0.1 to 0.2 m fall to the bottom of a closed box and pile up."""
    rng = random.Random(seed)
    side = 0.45 * math.ceil(math.sqrt(n))
    box = Body(walls(side, side, friction=0.4), kind="static")
    balls = [
        Body((Circle(rng.uniform(0.1, 0.2), friction=0.4),), position)
        for position in _lattice(n, side, 0.2, rng)
    ]
    return Scene((box, *balls), steps=steps, room=(side, side))


def gas(
    n: int = 10_000,
    area_fraction: float = 0.2,
    speed: float = 10.0,
    steps: int = 300,
    seed: int = 0,
) -> Scene:
    """Elastic frictionless balls without gravity: kinetic energy should be constant."""
    rng = random.Random(seed)
    ball = Circle(0.25, friction=0.0, restitution=1.0)
    side = ball.radius * math.sqrt(n * math.pi / area_fraction)
    bodies = [Body(walls(side, side, friction=0.0, restitution=1.0), kind="static")]
    for position in _lattice(n, side, ball.radius, rng):
        heading = rng.uniform(0, math.tau)
        velocity = (speed * math.cos(heading), speed * math.sin(heading))
        bodies.append(Body((ball,), position, velocity=velocity))
    return Scene(tuple(bodies), gravity=(0.0, 0.0), steps=steps, room=(side, side))


def pyramid(base: int = 100, steps: int = 300) -> Scene:
    """Touching 1 m boxes that should stay where they are."""
    ground = Body((Box(4 * base, 2, (0, -1)),), kind="static")
    boxes = [
        Body((Box(1, 1),), (i + (row - base + 1) / 2, row + 0.5))
        for row in range(base)
        for i in range(base - row)
    ]
    return Scene((ground, *boxes), steps=steps)


def tumbler(n: int = 2_000, steps: int = 480, seed: int = 0) -> Scene:
    """Boxes and 3- to 8-sided polygons in a square drum turning at 0.4 rad/s."""
    rng = random.Random(seed)
    side = 0.65 * math.ceil(math.sqrt(n))
    bodies = [Body(walls(side, side), kind="kinematic", angular_velocity=0.4)]
    for i, position in enumerate(_lattice(n, side, 0.32, rng)):
        shape: Shape
        if i % 2:
            shape = Box(rng.uniform(0.25, 0.45), rng.uniform(0.25, 0.45))
        else:
            shape = regular(rng.randint(3, 8), rng.uniform(0.2, 0.3))
        bodies.append(Body((shape,), position, angle=rng.uniform(0, math.tau)))
    return Scene(tuple(bodies), steps=steps, room=(side, side))


def joint_grid(size: int = 60, steps: int = 300) -> Scene:
    """A net of discs 1 m apart, hinged midway, hung by the middle of its top row."""
    bodies: list[Body] = []
    joints: list[Hinge] = []
    for row in range(size):
        for column in range(size):
            i = len(bodies)
            fixed = row == 0 and abs(column - (size - 1) / 2) <= max(size / 20, 0.5)
            position = (float(column), float(-row))
            bodies.append(Body((Circle(0.4),), position, "static" if fixed else "dynamic"))
            if row:
                joints.append(Hinge(i - size, i, (column, 0.5 - row)))
            if column and not (fixed and bodies[i - 1].kind == "static"):
                joints.append(Hinge(i - 1, i, (column - 0.5, -row)))
    return Scene(tuple(bodies), tuple(joints), steps=steps)


def tiny(n: int = 50, steps: int = 3_000, seed: int = 0) -> Scene:
    """A small ball pit, where the fixed cost of a step shows."""
    return ball_pit(n, steps, seed)
