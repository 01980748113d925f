"""A motor turns a train of gears, and the last one works a piston.

Left and Right change the motor's speed. Hold a gear to stall it.
"""

import math
from itertools import pairwise

from carom import Body, Box, Filter, Gear, Hinge, Polygon, Rod, Slider, Vec2, World

MODULE = 0.16  # a gear's diameter for each tooth
TRAIN = ((12, 0.0), (28, 0.5), (10, -0.7), (20, 0.6))  # teeth, and the direction from the last
SMOOTH = Filter(group=-1)  # the teeth are for show: a Gear joint does their work


def build() -> World:
    world = World()
    world.add_walls((-2, -3), (15, 6))
    center, phase = Vec2(0, 0), 0.0
    cog = add_cog(world, TRAIN[0][0], center, phase)
    world.add(Hinge(cog, None, center, motor_speed=3, max_torque=150))
    for (last_teeth, _), (teeth, direction) in pairwise(TRAIN):
        center += Vec2.from_angle(direction, length=MODULE * (last_teeth + teeth) / 2)
        # Turn it so that a gap meets each of the last gear's teeth.
        phase = direction + math.pi + ((direction - phase) * last_teeth + math.pi) / teeth
        last, cog = cog, add_cog(world, teeth, center, phase)
        world.add(Hinge(cog, None, center))
        world.add(Gear(last, cog, teeth / last_teeth))

    piston = world.add_body(Box(1.2, 0.9), position=center + Vec2(4.8, 0))
    world.add(Slider(piston, None, piston.position, (1, 0), limits=(-2.6, 0.4)))
    world.add(Rod(piston, cog, piston.position, center + Vec2(1.1, 0)))
    return world


def add_cog(world: World, teeth: int, center: Vec2, angle: float) -> Body:
    radius = MODULE * teeth / 2
    profile = ((-0.3, -1.2), (-0.13, 0.9), (0.13, 0.9), (0.3, -1.2))  # in pitches and modules
    outline = [
        Vec2.from_angle(math.tau * (tooth + along) / teeth, length=radius + MODULE * out)
        for tooth in range(teeth)
        for along, out in profile
    ]
    return world.add_body(Polygon(outline, filter=SMOOTH), position=center, angle=angle)


def on_key(world: World, key: str) -> bool:
    for joint in world.joints:
        if isinstance(joint, Hinge) and joint.motor_speed is not None:
            joint.motor_speed += {"left": -1, "right": 1}.get(key, 0)
    return key in ("left", "right")
