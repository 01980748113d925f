"""Scenes of the kinds that Box2D benchmarks itself on, and that games bring.

Each is a function of `scale`, which multiplies its number of bodies.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from .engines import Array
from .model import Body, Capsule, Circle, Hinge, Polygon, Scene, Segment, Shape, Vec, polar, regular

Escaped = Callable[[Array], Array]

GROUND = Body((), kind="static")  # for hinges to the world


def box(width: float, height: float, x: float = 0.0, y: float = 0.0, **material: Any) -> Polygon:
    """A plain polygon, so that no engine can treat it as a special case."""
    w, h = width / 2, height / 2
    return Polygon(((x - w, y - h), (x + w, y - h), (x + w, y + h), (x - w, y + h)), **material)


def _tiled_bin(width: float, height: float) -> tuple[Body, Escaped]:
    """A floor and two walls of overlapping 1 m tiles, all on one static body."""
    half = round(width / 2)
    tiles = [box(1.1, 1, x, -0.5) for x in range(-half, half + 1)]
    tiles += [box(1, 1.1, x, y + 0.5) for x in (-half, half) for y in range(round(height))]
    return Body(tuple(tiles), kind="static"), lambda p: (abs(p[:, 0]) > half) | (p[:, 1] < -0.5)


def _room(side: float, **material: float) -> tuple[Body, Escaped]:
    r = side / 2 + 0.5
    walls = [box(1, side + 2, s * r, 0, **material) for s in (-1, 1)]
    walls += [box(side + 2, 1, 0, s * r, **material) for s in (-1, 1)]
    return Body(tuple(walls), kind="static"), lambda p: (abs(p) > side / 2).any(axis=1)


def _beyond(radius: float) -> Escaped:
    return lambda p: np.hypot(*p.T) > radius


def _square_of(shape: Shape, count: int, pitch: float) -> list[Body]:
    return [
        Body((shape,), (pitch * (column - count / 2), pitch * (row - count / 2)))
        for row in range(count)
        for column in range(count)
    ]


def many_pyramids(scale: float) -> Scene:
    """Hundreds of small islands, each a pyramid of 55 boxes."""
    side, bodies = round(12 * scale**0.5), []
    for shelf in range(side):
        bodies.append(Body((Segment((-2, 11 * shelf), (12 * side, 11 * shelf)),), kind="static"))
        bodies += [
            Body((box(1, 1),), (12 * place + i + row / 2, 11 * shelf + row + 0.5))
            for place in range(side)
            for row in range(10)
            for i in range(10 - row)
        ]
    return Scene(tuple(bodies), steps=120, escaped=lambda p: p[:, 1] < 0)


def compounds(scale: float) -> Scene:
    """Arrowheads of two triangles fall into a tiled bin."""
    halves = (
        Polygon(((-1, 0), (0.5, 1), (0, 2)), friction=0.5),
        Polygon(((0, 2), (-0.5, 1), (1, 0)), friction=0.5),
    )
    rows = round(60 * scale)
    tiles, escaped = _tiled_bin(80, 2.3 * rows + 10)
    arrowheads = [
        Body(halves, (2 * column - 19 + (-1) ** row / 4, 5 + 2.25 * row))
        for column in range(20)
        for row in range(rows)
    ]
    return Scene((tiles, *arrowheads), steps=360, escaped=escaped)


def junkyard(scale: float) -> Scene:
    """A kinematic blade ploughs through a bed of pentagons."""
    columns, stone = round(100 * scale), regular(5, 0.25)
    tiles, escaped = _tiled_bin(0.75 * columns + 10, 50)
    stones = [
        Body((stone,), (0.75 * (column - columns / 2) + 0.1 * (-1) ** row, 9 + row))
        for column in range(columns)
        for row in range(40)
    ]
    blade = Body((box(4, 8, 0, 4),), (-columns / 4, 0), "kinematic", velocity=(0.07 * columns, 0))
    return Scene((tiles, *stones, blade), steps=400, escaped=escaped)


def smash(scale: float) -> Scene:
    """A heavy block at 40 m/s hits a floating wall of small, touching boxes."""
    block, rows = Body((box(8, 8, density=8),), (-10, 0), velocity=(40, 0)), round(56 * scale**0.5)
    wall = [
        Body((box(0.4, 0.4),), (0.4 * column, 0.4 * (row - rows / 2)))
        for column in range(rows * 3 // 2)
        for row in range(rows)
    ]
    return Scene((block, *wall), gravity=(0, 0), steps=200)


def spinner(scale: float) -> Scene:
    """A motor stirs capsules, discs and boxes, slightly bouncy, in a round bowl."""
    size = 0.7 * scale**0.5
    rim = [polar(40 * size, math.tau * k / 240) for k in range(241)]
    bowl = Body(tuple(Segment(a, b, friction=0.1) for a, b in pairwise(rim)), kind="static")
    hub = (0, -20 * size)
    paddle = Body((box(1.2, 38 * size, friction=0),), hub)
    material: dict[str, Any] = {"density": 0.25, "friction": 0.1, "restitution": 0.1}
    shapes = (
        Capsule((-0.25, 0), (0.25, 0), 0.25, **material),
        Circle(0.35, **material),
        box(0.7, 0.7, **material),
    )
    cells = [(1.05 * i, 0.75 * j) for j in range(-99, 99) for i in range(-99, 99)]
    cells = [(x, y) for x, y in cells if math.hypot(x, y) < 38 * size and abs(x) > 1.2]
    pile = [Body((shapes[i % 3],), at) for i, at in enumerate(cells[: round(2000 * scale)])]
    motor = Hinge(len(pile) + 2, 1, hub, motor=(5, 1e12))
    return Scene((bowl, paddle, *pile, GROUND), (motor,), steps=300, escaped=_beyond(40 * size))


def motor_drum(scale: float) -> Scene:
    """A heavy square drum on a motor tumbles small boxes."""
    count = round(45 * scale**0.5)
    r = 0.2 * count + 1
    walls = [box(1, 2 * r, s * r, 0, density=50) for s in (-1, 1)]
    walls += [box(2 * r, 1, 0, s * r, density=50) for s in (-1, 1)]
    bodies = (Body(tuple(walls)), *_square_of(box(0.25, 0.25), count, 0.4), GROUND)
    motor = Hinge(len(bodies) - 1, 0, (0, 0), motor=(0.44, 1e8))
    return Scene(bodies, (motor,), steps=400, escaped=_beyond(1.42 * r))


def washer(scale: float) -> Scene:
    """A kinematic ring with four fins tumbles 20 cm boxes."""
    count = round(64 * scale**0.5)
    r, arc = 0.18 * count, math.tau / 36

    def sector(inner: float, outer: float, start: float, stop: float) -> Polygon:
        corners = (inner, start), (outer, start), (outer, stop), (inner, stop)
        return Polygon(tuple(polar(*corner) for corner in corners))

    ring = [sector(r, r + 2, (k - 0.1) * arc, (k + 1.1) * arc) for k in range(36)]
    ring += [sector(0.87 * r, r, k * arc, (k + 1) * arc) for k in range(0, 36, 9)]
    drum = Body(tuple(ring), kind="kinematic", angular_velocity=0.44)
    return Scene((drum, *_square_of(box(0.2, 0.2), count, 0.21)), steps=300, escaped=_beyond(r + 2))


def _add_ragdoll(bodies: list[Body], joints: list[Hinge], x: float, y: float, group: int) -> None:
    """Eleven capsules, with limits and friction in their joints."""

    def bone(
        parent: int | None, dx: float, top: float, length: float, radius: float, limits: Vec | None
    ) -> int:
        """A limb hangs from its top. With no limits it is of the spine, and stands on its foot."""
        shape = Capsule((0, -length / 2), (0, length / 2), radius, friction=0.2, group=group)
        bodies.append(Body((shape,), (x + dx, y + top - length / 2)))
        if parent is not None:
            at = (x + dx, y + (top if limits else top - length))
            drive = {"limits": limits or (-0.6, 0.6), "motor": (0, 0.03)}
            joints.append(Hinge(parent, len(bodies) - 1, at, **drive))
        return len(bodies) - 1

    hips = bone(None, 0, 1.0, 0.06, 0.1, None)
    chest = bone(hips, 0, 1.36, 0.3, 0.09, None)
    bone(chest, 0, 1.56, 0.1, 0.08, None)
    for dx in (-0.02, 0.02):
        bone(bone(hips, dx, 0.9, 0.3, 0.06, (-0.2, 1.3)), dx, 0.56, 0.34, 0.045, (-1.6, 0.05))
        bone(bone(chest, dx, 1.35, 0.25, 0.035, (-0.4, 2.5)), dx, 1.08, 0.25, 0.03, (-0.6, 0.9))


def ragdolls(scale: float) -> Scene:
    """Heaps of five ragdolls each land on a tiled floor."""
    heaps = round(40 * scale)
    tiles, escaped = _tiled_bin(6 * heaps + 10, 5)
    bodies, joints = [tiles], []
    for i in range(5 * heaps):
        x, y = 6 * (i // 5 - heaps / 2) + 0.25 * (i % 5), 6 + 1.8 * (i % 5)
        _add_ragdoll(bodies, joints, x, y, -1 - i)
    return Scene(tuple(bodies), tuple(joints), steps=300, escaped=escaped)


def scatter(
    count: int,
    make: Callable[..., Shape],
    steps: int,
    *,
    seed: int | None = None,
    columns: int | None = None,
    **material: float,
) -> Scene:
    """Shapes from `make(rng, **material)`, 1 m apart, fill a square room from the floor up."""
    rng = random.Random(count if seed is None else seed)
    columns, bodies = columns or math.ceil(count**0.5), []
    for i in range(count):
        x = i % columns + 0.5 - columns / 2 + rng.uniform(-0.04, 0.04)
        bodies.append(Body((make(rng, **material),), (x, i // columns + 0.5 - columns / 2)))
    walls, escaped = _room(columns, **material)
    return Scene((*bodies, walls), steps=steps, escaped=escaped)


def any_shape(rng: random.Random, **material: Any) -> Shape:
    r, sides = rng.uniform(0.2, 0.45), rng.randint(3, 7)
    shapes = (
        Circle(r, **material),
        box(1.4 * r, r, **material),
        Capsule((-r / 2, 0), (r / 2, 0), r / 2, **material),
        regular(sides, r, **material),
    )
    return rng.choice(shapes)


def bouncy_pit(scale: float) -> Scene:
    """The ball pit as most people write it: restitution 0.8."""

    def ball(rng: random.Random, **material: Any) -> Shape:
        return Circle(rng.uniform(0.25, 0.45), **material)

    return scatter(round(2000 * scale), ball, 400, restitution=0.8, friction=0.4)


def bouncy_junk(scale: float) -> Scene:
    """Mixed shapes with restitution 0.4, as in a game."""
    return scatter(round(1000 * scale), any_shape, 400, restitution=0.4)


def game_junk(scale: float) -> Scene:
    """The same at a game's size."""
    return scatter(round(150 * scale), any_shape, 900, restitution=0.4)


def one_ragdoll(scale: float) -> Scene:
    """A world of a size that agents are trained in. `scale` sets the height of its fall."""
    bodies, joints = [], []
    _add_ragdoll(bodies, joints, 0, 2 * scale, -1)
    walls, escaped = _room(8 + 4 * scale)
    return Scene((*bodies, walls), tuple(joints), steps=3000, escaped=escaped)


def walker(scale: float) -> Scene:
    """A hull on two legs, as in Gymnasium's BipedalWalker, whose four motors change every step.

    `scale` multiplies the number of the terrain's segments.
    """
    rng, count = random.Random(0), max(10, round(200 * scale))
    xs = [14 / 30 * (i - count / 2) for i in range(count + 1)]
    ys = [rng.uniform(-0.05, 0.05) for _ in xs]
    points = [(xs[0], 20), *zip(xs, ys, strict=True), (xs[-1], 20)]  # with a wall at each end
    terrain = tuple(Segment(a, b, friction=2.5) for a, b in pairwise(points))

    width, length = 8 / 30, 34 / 30
    hip = 2 * length + 0.1
    outline = ((-30, -8), (34, -8), (34, 1), (6, 9), (-30, 9))
    hull = Polygon(tuple((x / 30, y / 30) for x, y in outline), density=5, friction=0.1, group=-1)
    bodies, joints = [Body(terrain, kind="static"), Body((hull,), (0, hip + 8 / 30))], []
    for thigh in (2, 4):
        bodies.append(Body((box(width, length, friction=0.2, group=-1),), (0, hip - length / 2)))
        shin = box(0.8 * width, length, friction=0.2, group=-1)
        bodies.append(Body((shin,), (0, hip - 1.5 * length)))
        joints.append(Hinge(1, thigh, (0, hip), motor=(0, 80), limits=(-0.8, 1.1)))
        joints.append(
            Hinge(thigh, thigh + 1, (0, hip - length), motor=(0, 80), limits=(-1.6, -0.1))
        )

    def gait(step: int) -> list[float]:
        """One stride a second, at the environment's top speeds: 4 rad/s for hips, 6 for knees."""
        knee, hip = polar(1, math.tau * step / 60)
        return [4 * hip, 6 * knee, -4 * hip, -6 * knee]

    def escaped(p: Array) -> Array:
        return (p[:, 1] < np.interp(p[:, 0], xs, ys)) | (abs(p[:, 0]) > xs[-1])

    return Scene(tuple(bodies), tuple(joints), steps=3000, escaped=escaped, control=gait)


SCENES = {
    build.__name__: build
    for build in (
        *(many_pyramids, compounds, junkyard, smash, spinner, motor_drum, washer, ragdolls),
        *(bouncy_pit, bouncy_junk, game_junk, one_ragdoll, walker),
    )
}
