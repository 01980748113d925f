"""A car on a bridge of hinged planks.

Left and Right drive; Down brakes.
"""

from itertools import pairwise
from pathlib import Path

from carom import Box, Capsule, Circle, Filter, Hinge, Look, Material, Polygon, Vec2, Wheel, World

SPAN, SAG, PLANKS = 14.0, 0.7, 20
SPEEDS = {"left": 12.0, "right": -12.0, "down": 0.0}  # of the wheels; clockwise is negative
BODYWORK = [(-1.3, -0.2), (1.3, -0.2), (1.3, 0.1), (0.6, 0.25), (0.2, 0.7), (-1.1, 0.7)]
PLANK = Filter(group=-1)  # planks and banks do not collide
PREVIEW = 2.0


def build() -> World:
    world = World()
    world.add_walls((-13, -4), (13, 8))
    for side in (-1, 1):
        world.add_body(Box(6, 4, filter=PLANK), position=(side * (SPAN / 2 + 3), -2), kind="static")
    add_bridge(world)
    add_car(world, Vec2(-10.5, 0.9))
    for x, y in ((9.6, 0.3), (10.3, 0.3), (9.95, 0.9)):
        world.add_body(Box(0.6, 0.6), position=(x, y), mass=30)
    return world


def add_bridge(world: World) -> None:
    shares = [2 * i / PLANKS - 1 for i in range(PLANKS + 1)]
    points = [Vec2(x * SPAN / 2, SAG * (x * x - 1) - 0.1) for x in shares]
    wood, look, last = Material(density=500, friction=0.9), Look(color="#b9824f"), None
    for start, end in pairwise(points):
        half = (end - start) / 2
        plank = world.add_body(
            Capsule(-half, half, 0.1, filter=PLANK), position=start + half, material=wood, look=look
        )
        plank.linear_damping = 0.5
        world.add(Hinge(plank, last, start))
        last = plank
    world.add(Hinge(plank, None, points[-1]))


def add_car(world: World, position: Vec2) -> None:
    red, black = Look(color="#ff6368"), Look(image=Path(__file__).with_name("tyre.png"))
    chassis = world.add_body(Polygon(BODYWORK), position=position, mass=700, look=red, name="car")
    for x in (-0.85, 0.85):
        hub = position + Vec2(x, -0.5)
        tyre = world.add_body(
            Circle(0.4), position=hub, mass=40, material=Material(friction=1.2), look=black
        )
        axle = world.add(Wheel(tyre, chassis, hub, (0, 1), frequency=7, limits=(-0.15, 0.2)))
        axle.motor_speed, axle.max_torque = SPEEDS["right"], 900


def on_key(world: World, key: str) -> bool:
    for joint in world.joints:
        if isinstance(joint, Wheel) and key in SPEEDS:
            joint.motor_speed = SPEEDS[key]
    return key in SPEEDS
