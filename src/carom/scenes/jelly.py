"""Jellies and balloons tumble over pegs, with crates among them.

Click to drop another jelly.
"""

import math

from carom import Box, Capsule, Circle, Polygon, Shape, SoftBody, Vec2, World

PREVIEW = 2.5
SPACING = 0.16


def star(points: int, outer: float, inner: float) -> list[Vec2]:
    radii = [outer, inner] * points
    return [Vec2.from_angle(math.pi * i / points, length=r) for i, r in enumerate(radii)]


SHAPES: list[Shape] = [
    Box(1.6, 1.2),
    Polygon(star(5, 1.1, 0.6)),
    Polygon(star(12, 0.95, 0.95), holes=[star(8, 0.45, 0.45)]),
    Capsule((-0.6, 0), (0.6, 0), 0.45),
    Circle(0.75),
]


def build() -> World:
    world = World()
    world.add_walls((0, 0), (12, 8))
    for x in (2.7, 6.3, 9.6):
        world.add_body(Circle(0.35), position=(x, 2.8), kind="static")
    for i, shape in enumerate(SHAPES):
        world.add(SoftBody(shape, (1.5 + 2.25 * i, 4.6), SPACING, stiffness=150))
    for x in (2, 6, 10):
        world.add(SoftBody(Circle(0.65), (x, 7), SPACING, density=0.3, pressure=8))
    for x in (3.9, 8.2):
        world.add_body(Box(0.8, 0.8), position=(x, 7), angle=x)
    return world


def on_click(world: World, point: Vec2) -> None:
    shape = SHAPES[len(world.soft_bodies) % len(SHAPES)]
    place = min(max(point.x, 1.2), 10.8), min(max(point.y, 1.2), 6.8)
    world.add(SoftBody(shape, place, SPACING, stiffness=150))
