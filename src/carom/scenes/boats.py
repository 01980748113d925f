"""Boats, planks and a stone in a pool: each floats by the water that it displaces.

Click to drop a crate. The square, half as dense as the water, floats corner up.
"""

from carom import Box, Capsule, Circle, Look, Material, Polygon, Pool, Vec2, World

DEPTH = 4
HULL = [(-2.2, 0.6), (-1.5, -0.6), (1.5, -0.6), (2.2, 0.6), (1.4, 0.6), (1.2, 0.2), (-1.2, 0.2)]
PINE = Material(density=500)  # real densities, as if all were a metre deep
PREVIEW = 6


def build() -> World:
    world = World()
    world.add_walls((0, 0), (18, 11))
    world.add(Pool(Box(18, DEPTH, (9, DEPTH / 2)), density=1000))

    mast = Capsule((0, 0.2), (0, 3), 0.05)
    sail = Polygon([(0.1, 1.2), (1.5, 1.2), (0.1, 3)], material=Material(density=25))
    hull, wood = Polygon([*HULL, (-1.4, 0.6)]), Material(density=350)
    world.add_body(hull, mast, sail, position=(3.2, 4.6), angle=0.3, material=wood)
    on_click(world, Vec2(2.3, 6))

    for x, density in ((7.2, 250), (10, 850)):
        world.add_body(
            Box(2.2, 0.6), position=(x, 6), angle=0.5, material=Material(density=density)
        )
    world.add_body(Box(1.3, 1.3), position=(13, 5), angle=0.2, material=PINE)
    world.add_body(Circle(0.6), position=(15, 1), material=Material(density=200))
    stone = Material(density=2500)
    world.add_body(Circle(0.5), position=(16.8, 9), material=stone, look=Look(color="gray60"))
    return world


def on_click(world: World, point: Vec2) -> None:
    world.add_body(Box(0.6, 0.6), position=point, material=PINE, look=Look(color="burlywood"))
