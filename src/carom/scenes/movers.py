"""Constant and random acceleration, under a speed limit.

Above, a steady wind speeds balls up. Below, they are jostled at random. None can pass the limit.
"""

from typing import Any

from carom import Box, Circle, Jitter, Look, Material, Segment, Wind, World

TOP_SPEED = 4
PREVIEW = 3


def build() -> World:
    world = World(gravity=(0, 0))
    world.add_walls((0, 0), (16, 10))
    world.add_body(Segment((0, 7), (16, 7)), kind="static")
    world.add(Wind((1, 0), region=Box(16, 3, (8, 8.5))))
    world.add(Jitter(25, region=Box(16, 7, (8, 3.5))))

    bouncy = Material(restitution=1, friction=0)
    options: dict[str, Any] = {"material": bouncy, "max_speed": TOP_SPEED, "look": Look(trail=2)}
    lanes = [(0.5, y) for y in (7.6, 8.5, 9.4)]
    world.add_bodies(Circle(0.25), lanes, masses=(0.25, 0.5, 1), **options)
    crowd = [(x, y) for x in range(2, 16, 3) for y in (1.5, 3.5, 5.5)]
    world.add_bodies(Circle(0.2), crowd, **options)
    return world
