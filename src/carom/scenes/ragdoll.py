"""Ragdolls tumble down a flight of stairs.

Drag one by a hand or a foot, and throw it.
"""

from carom import Body, Box, Capsule, Circle, Filter, Hinge, Look, Material, Vec2, World

STAIRS, TREAD, RISE = 9, 0.45, 0.4
SHIRTS = ("#ff6368", "#3edba4", "#ffcb47")
SKIN, TROUSERS = "#f2c29b", "#5886ff"
DENSITY = 85  # a doll weighs about 70 kg
STIFFNESS = 0.02  # the torque of the friction in each joint, for each unit of density
PREVIEW = 1.3


def build() -> World:
    world = World()
    world.add_walls((0, 0), (10, 7))
    for step in range(STAIRS):
        width = TREAD * (STAIRS - step)
        world.add_body(Box(width, RISE), position=(width / 2, RISE * (step + 0.5)), kind="static")
    for number, shirt in enumerate(SHIRTS):
        add_doll(world, Vec2(0.3 + 1.1 * number, 3.9 - 0.6 * number), shirt, group=-1 - number)
    return world


def add_doll(world: World, feet: Vec2, shirt: str, group: int, density: float = DENSITY) -> None:
    """A figure 1.8 m tall, seen from the side. Its own parts pass through each other."""
    own, flesh = Filter(group=group), Material(density=density)

    def part(low: float, high: float, radius: float, color: str) -> Body:
        half, middle = Vec2(0, (high - low) / 2), feet + Vec2(0, (low + high) / 2)
        shape = Capsule(-half, half, radius, filter=own) if half.y else Circle(radius, filter=own)
        look = Look(color=color)
        return world.add_body(shape, position=middle, velocity=(1, 0), material=flesh, look=look)

    def join(limb: Body, parent: Body, height: float, limits: tuple[float, float]) -> None:
        anchor, torque = feet + Vec2(0, height), STIFFNESS * density
        world.add(Hinge(limb, parent, anchor, limits=limits, motor_speed=0, max_torque=torque))

    belly, chest = part(0.95, 1.15, 0.12, shirt), part(1.15, 1.38, 0.13, shirt)
    join(chest, belly, 1.15, (-0.7, 0.3))
    join(part(1.66, 1.66, 0.14, SKIN), chest, 1.5, (-0.6, 0.5))
    for side in (-1, 1):
        thigh, shin = part(0.5, 0.92, 0.085, TROUSERS), part(0.07, 0.5, 0.07, TROUSERS)
        join(thigh, belly, 0.92, (-0.5, 2))
        join(shin, thigh, 0.5, (-2.3, 0))
        arm, forearm = part(1.1, 1.4, 0.06, shirt), part(0.8, 1.1, 0.05, SKIN)
        join(arm, chest, 1.4, (-1, 3))
        join(forearm, arm, 1.1, (0, 2.4))
        thigh.angular_velocity, arm.angular_velocity = 8 * side, -15 * side
