"""One wind on light and heavy balls.

Hold the mouse button to blow from that side. The force is the same, so the light ones fly.
"""

from carom import Circle, Material, Vec2, Wind, World

WIDTH, FORCE = 16, 6


def build() -> World:
    world = World()
    world.add_walls((0, 0), (WIDTH, 10))
    world.add(Wind((0, 0)))
    for index in range(8):
        ball, position = Circle(0.2 + 0.12 * index), (1 + 1.2 * index + 0.1 * index**2, 7)
        world.add_body(ball, position=position, material=Material(restitution=0.9))
    return world


def on_hold(world: World, point: Vec2 | None) -> None:
    force = 0 if point is None else FORCE if point.x < WIDTH / 2 else -FORCE
    for field in world.fields:
        if isinstance(field, Wind) and field.region is None:
            field.force = (force, 0)
