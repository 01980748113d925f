"""Fifty balls in a box whose walls are the edges of the window."""

import numpy as np

from carom import Circle, Material, World


def build() -> World:
    world = World.screen(1200, 720)
    # A kilogram to the square metre, of 100 by 100 pixels. Friction spins them, and calms them.
    rubber = Material(density=1e-4, restitution=1, friction=0.02)
    for wall in world.bodies:
        wall.material = rubber
    random = np.random.default_rng(1)
    grid = np.array(
        [(105 + 110 * column, 100 + 95 * row) for row in range(5) for column in range(10)]
    )
    balls = world.add_bodies(
        Circle(1),
        grid + random.uniform(-6, 6, (50, 2)),
        scales=random.uniform(14, 40, 50),  # mass follows area, so larger balls are heavier
        velocities=random.uniform(-450, 450, (50, 2)),
        angles=random.uniform(0, np.pi, 50),
        material=rubber,
    )
    balls.angular_velocities = random.uniform(-5, 5, 50)
    return world
