"""A curtain and a flag in the wind, and a ball on a rope.

Click to cut the cloth or the rope.
"""

from carom import Box, Capsule, Circle, Drag, Look, Material, SoftBody, Vec2, World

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
    world.add(Drag(linear=2, flow=(7, 0), region=Box(3.4, 2.4, (10.3, 1.3))))

    ball = world.add_body(Circle(0.4), position=(10.9, 7.2), material=Material(density=12))
    rope = world.add(SoftBody.rope((6.8, 7.6), (10.5, 7.2), segments=16, look=Look(color="tan")))
    rope.pin(0)
    rope.pin(-1, ball)
    return world


def on_click(world: World, point: Vec2) -> None:
    for body in world.soft_bodies:
        body.cut(point - Vec2(0.5, 0.1), point + Vec2(0.5, 0.1))
