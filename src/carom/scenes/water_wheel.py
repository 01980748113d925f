"""A stream fills the buckets of a wheel, and its weight turns it."""

import math

from carom import Box, Capsule, Fluid, Hinge, Look, Material, Polygon, Segment, Vec2, World

AXLE = Vec2(5, 3.2)
BUCKETS = 10
SPOUT = Box(0.2, 0.42, center=(0.1, 6.22))
DRAIN = Box(0.5, 0.5, center=(9.75, 0.25))
PREVIEW = 7


def build() -> World:
    world = World()
    world.add_walls((0, 0), (10, 7))
    chute, weir = Segment((0, 6), (4.4, 5.6)), Capsule((9.2, 0), (9.2, 0.6), 0.06)
    world.add_body(chute, weir, kind="static")

    boards = []
    for bucket in range(BUCKETS):
        angle = math.tau * bucket / BUCKETS
        root, bend = Vec2.from_angle(angle, length=1.3), Vec2.from_angle(angle, length=1.8)
        lip = Vec2.from_angle(angle + 0.3, length=2.1)
        boards += [Capsule(root, bend, 0.04), Capsule(bend, lip, 0.04)]
    wheel = world.add_body(
        Polygon([Vec2.from_angle(math.tau * i / BUCKETS, length=1.3) for i in range(BUCKETS)]),
        *boards,
        position=AXLE,
        material=Material(density=300),
        angular_damping=3,  # the mill that it drives
        look=Look(color="#b9814f"),
        name="wheel",
    )
    world.add(Hinge(wheel, None, AXLE))
    water = world.add(Fluid(Box(9.1, 0.5, center=(4.55, 0.25)), spacing=0.06, density=1000))

    def flow(dt: float) -> None:
        water.pour(SPOUT, velocity=(1.5, 0))
        water.drain(DRAIN)

    world.on_step(flow)
    return world
