"""A Galton board: chance bounces add up to a bell curve."""

import numpy as np

from carom import Capsule, Circle, Look, Material, World

ROWS, BINS, BEADS = 12, 15, 500
BIN_HEIGHT, TOP = 8.0, 19.0
PREVIEW = 36  # seconds to run for its picture in the gallery


def build() -> World:
    world = World()
    world.add_walls((-BINS / 2, 0), (BINS / 2, TOP + 2))
    pegs = [
        (column + row % 2 / 2, TOP - 1 - 0.8 * row)
        for row in range(ROWS)
        for column in range(-(BINS // 2), BINS // 2 + 1 - row % 2)
    ]
    steel = Look(color="#aab6d3")
    world.add_bodies(Circle(0.2), pegs, kind="static", look=steel)
    dividers = [Capsule((x, 0), (x, BIN_HEIGHT), 0.04) for x in np.arange(1, BINS) - BINS / 2]
    world.add_body(*dividers, kind="static", look=steel)

    def pour(dt: float) -> None:
        # Taken from the world alone, with no counter of our own, so that rewinding works.
        count = len(world.bodies.dynamic)
        if count < min(BEADS, 12 * world.time):
            x = np.random.default_rng(count).uniform(-0.12, 0.12)
            world.add_body(
                Circle(0.13),
                position=(x, TOP + 1),
                velocity=(0, -4),
                linear_damping=3,
                material=Material(friction=0.1, restitution=0.4),
            )

    world.on_step(pour)
    return world
