"""One wind on light and heavy balls. The force is the same, so the light ones fly.

Hold the mouse button to blow from that side.
"""

import math

from carom import Circle, Emitter, Material, Vec2, Wind, World

WIDTH, FORCE = 16, 6
GUST, GUST_SECONDS = 1.5, 8  # the greatest force of the wind when left alone, and its period
PREVIEW = 1.7


def build() -> World:
    world = World()
    world.add_walls((0, 0), (WIDTH, 10))
    own, gusts = world.add(Wind((0, 0))), world.add(Wind((GUST, 0)))
    for index in range(8):
        ball, position = Circle(0.2 + 0.12 * index), (1 + 1.2 * index + 0.1 * index**2, 7)
        world.add_body(ball, position=position, material=Material(restitution=0.9))
    dust = Emitter((WIDTH / 2, 5), 500, 1.2, 0, radius=9, mass=0.1, gravity_scale=0, size=0.07)
    dust.color, dust.linear_damping = ("#aae1eb00", "#aae1ebd0", "#aae1eb00"), 2
    world.add(dust)

    @world.on_step
    def blow(dt: float) -> None:
        if not (own.removed or gusts.removed):
            force = GUST * math.cos(math.tau * world.time / GUST_SECONDS)
            gusts.force = (0 if any(own.force) else force, 0)

    return world


def on_hold(world: World, point: Vec2 | None) -> None:
    force = 0 if point is None else FORCE if point.x < WIDTH / 2 else -FORCE
    for field in world.fields[:1]:
        if isinstance(field, Wind):
            field.force = (force, 0)
