"""A curtain, a flag in the wind, and a ball on a rope.

Click to cut the cloth or the rope.
"""

import math

from carom import Box, Capsule, Circle, Drag, Look, Material, SoftBody, Vec2, World

STRIPS, STRIP = 8, 0.42  # of air, each with its own flow
PREVIEW = 1.7


def build() -> World:
    world = World()
    world.add_walls((0, 0), (12, 8))

    curtain = world.add(SoftBody.cloth((0.8, 7.4), (5.6, 3.4), 0.2, tear_strain=0.5))
    for column in range(0, curtain.columns, 6):
        curtain.pin(column)

    world.add_body(Capsule((8.6, 0), (8.6, 2.5), 0.04), kind="static")
    flag = world.add(SoftBody.cloth((8.7, 2.4), (11.1, 1.2), 0.2, density=0.2, gravity_scale=0.3))
    for row in range(flag.rows):
        flag.pin(row * flag.columns)
    add_gusts(world)

    ball = world.add_body(Circle(0.4), position=(10.9, 7.2), material=Material(density=12))
    rope = world.add(SoftBody.rope((6.8, 7.6), (10.5, 7.2), segments=16, look=Look(color="tan")))
    rope.pin(0)
    rope.pin(-1, ball)
    return world


def add_gusts(world: World) -> None:
    """A wave runs through the wind, as eddies do. A steady wind would hold the flag still."""
    regions = [Box(STRIP, 3, (8.64 + STRIP * (i + 0.5), 1.5)) for i in range(STRIPS)]
    strips = [world.add(Drag(linear=2, region=region)) for region in regions]

    @world.on_step
    def blow(dt: float) -> None:
        for i, strip in enumerate(strips):
            if not strip.removed:
                strip.flow = (5, 2.5 * math.sin(7 * world.time - 1.1 * i))


def on_click(world: World, point: Vec2) -> None:
    for body in world.soft_bodies:
        body.cut(point - Vec2(0.5, 0.1), point + Vec2(0.5, 0.1))
