"""Newton's cradle: one ball in, one ball out.

Drag one ball aside, or two, and let go.
"""

from carom import Box, Circle, Look, Material, Rod, Vec2, World

COUNT, RADIUS, LENGTH = 5, 0.5, 4.0
STEEL = Material(restitution=1, friction=0)
PREVIEW = 2.0


def build() -> World:
    world = World()
    world.add_walls((-6.5, -5.5), (6.5, 1))
    beam = world.add_body(Box(2 * RADIUS * COUNT + 0.5, 0.3), kind="static")
    for number in range(COUNT):
        top = Vec2(RADIUS * (2 * number + 1 - COUNT), 0)
        position = top + Vec2(0, -LENGTH).rotated(-0.8 if number == 0 else 0)
        look = Look(color="lightsteelblue")
        ball = world.add_body(Circle(RADIUS), position=position, material=STEEL, look=look)
        world.add(Rod(ball, beam, position, top))
    return world
