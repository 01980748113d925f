"""A wall of water falls on a stack of crates.

Click to drop in more water.
"""

from carom import Box, Circle, Fluid, Material, Vec2, World

PREVIEW = 1.3


def build() -> World:
    world = World()
    world.add_walls((0, 0), (12, 7))
    crates = [
        (7.5 + 0.55 * (column + row / 2), 0.25 + 0.5 * row)
        for row in range(4)
        for column in range(4 - row)
    ]
    world.add_bodies(Box(0.5, 0.5), crates, material=Material(density=400))
    world.add(Fluid(Box(3.5, 4.9, center=(1.75, 2.45)), spacing=0.06, density=1000))
    return world


def on_click(world: World, point: Vec2) -> None:
    for water in world.fluids:
        water.pour(Circle(0.6, center=point))
