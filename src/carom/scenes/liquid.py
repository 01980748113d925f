"""Balls of different masses fall together, then sink at their own terminal speeds.

Click to drop them again.
"""

from carom import Box, Circle, Drag, Look, Material, Vec2, World

HEIGHT = 9
PREVIEW = 2


def build() -> World:
    world = World()
    world.add_walls((0, 0), (16, 10))
    world.add(Drag(quadratic=2, region=Box(16, 5.5, (8, 2.75))))
    for index in range(8):
        world.add_body(
            Circle(0.15 + 0.09 * index),
            position=(1 + 2 * index, HEIGHT),
            material=Material(restitution=0.4),
            look=Look(trail=1),
        )
    return world


def on_click(world: World, point: Vec2) -> None:
    for ball in world.bodies.dynamic:
        ball.position, ball.velocity = (ball.position.x, HEIGHT), (0, 0)
