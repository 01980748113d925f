"""Oil, water and honey sort themselves by density, and so do the balls.

Click to stir.
"""

import numpy as np

from carom import Box, Circle, Fluid, Look, Material, Vec2, World

SPACING = 0.06
PREVIEW = 2.5


def build() -> World:
    world = World()
    world.add_walls((0, 0), (5.4, 3.6))
    for x, density in [(1.2, 300), (2.2, 800), (3.2, 1300), (4.2, 3000)]:
        world.add_body(Circle(0.2), position=(x, 3), material=Material(density=density))
    liquids = [(2.7, 1000, 0, "#2684ec"), (4.5, 600, 0.005, "#f2cf4e"), (0.9, 1600, 0.1, "#b8581c")]
    for x, density, viscosity, color in liquids:
        region, look = Box(1.8, 2.4, center=(x, 1.2)), Look(color=color)
        world.add(Fluid(region, SPACING, density=density, viscosity=viscosity, look=look))
    return world


def on_click(world: World, point: Vec2) -> None:
    for fluid in world.fluids:
        offsets = fluid.positions - point
        nearness = np.exp(-(offsets**2).sum(axis=1, keepdims=True))
        fluid.velocities += 8 * nearness * offsets[:, ::-1] * (-1, 1)
