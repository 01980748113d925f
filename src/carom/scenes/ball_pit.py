"""Ten thousand balls pour into a heap.

Drag to throw in a big one.
"""

import colorsys

import numpy as np

from carom import Circle, Look, Material, World

BANDS, ROWS, COLUMNS = 10, 10, 100


def build() -> World:
    world = World()
    world.add_walls((0, 0), (30, 24))
    random = np.random.default_rng(1)
    rows, columns = np.divmod(np.arange(ROWS * COLUMNS), COLUMNS)
    for band in range(BANDS):
        grid = 0.22 * np.column_stack([columns, rows + band * ROWS]) + (0.3, 1.5)
        color = [round(255 * part) for part in colorsys.hsv_to_rgb(0.8 * band / BANDS, 0.68, 1)]
        world.add_bodies(
            Circle(0.1),
            grid + random.uniform(-0.005, 0.005, grid.shape),
            scales=random.uniform(0.8, 1.05, len(grid)),
            material=Material(friction=0.1),
            look=Look(color=color),
        )
    return world
