"""Three double pendulums that start a thousandth of a radian apart, and soon part ways."""

from carom import Circle, Filter, Look, Rod, Vec2, World

LENGTH = 2.0
COLORS = ("#ff6368", "#ffcb47", "#40c4ff")
BOB = Circle(0.2, filter=Filter(mask=0))  # so that they pass through each other
PREVIEW = 9.0


def build() -> World:
    world = World()
    world.add_walls((-4.5, -4.5), (4.5, 4.5))
    for number, color in enumerate(COLORS):
        elbow = Vec2.from_angle(0.7, length=LENGTH)
        tip = elbow + Vec2.from_angle(1.2 + number / 1000, length=LENGTH)
        upper = world.add_body(BOB, position=elbow, look=Look(color=color))
        lower = world.add_body(BOB, position=tip, look=Look(color=color, trail=2))
        world.add(Rod(upper, None, elbow, (0, 0)))
        world.add(Rod(lower, upper, tip, elbow))
    return world
