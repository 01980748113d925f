"""A turning drum with paddles, and shapes of every kind inside."""

import math
import random

from carom import Box, Capsule, Circle, Polygon, Shape, Vec2, World


def ring(sides: int, radius: float) -> list[Vec2]:
    return [Vec2.from_angle(math.tau * i / sides, length=radius) for i in range(sides)]


def build() -> World:
    world = World()
    drum = Polygon(ring(8, 6.4), holes=[ring(8, 6)])
    paddles = [Capsule(corner, 0.72 * corner, 0.16) for corner in ring(4, 6)]
    world.add_body(drum, *paddles, kind="kinematic", angular_velocity=0.5)

    shapes: list[Shape] = [Circle(0.19), Box(0.34, 0.34), Capsule((-0.1, 0), (0.1, 0), 0.12)]
    shapes += [Polygon(ring(sides, 0.23)) for sides in (3, 5, 6)]
    choose = random.Random(1).choice
    for x in range(-10, 11):
        for y in range(-10, 11):
            if math.hypot(x, y) < 10.5 and (x * y or abs(x + y) < 8):  # clear of the paddles
                world.add_body(choose(shapes), position=(x / 2, y / 2), angle=x * y)
    return world
