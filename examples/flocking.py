"""A thousand birds flock by Reynolds' three rules: keep apart, fly alike, stay together.

This is how to write a force of your own: arrays in, arrays out, and no loop over bodies.
"""

import numpy as np

from carom import Capsule, Filter, World, show

BIRDS, WIDTH, HEIGHT = 1000, 1100, 700
SIGHT, ELBOW_ROOM, MARGIN = 36, 14, 70  # pixels
CRUISE = 130  # pixels a second


def neighbours(places):
    """Index arrays of each pair within sight. Places are complex numbers, x + iy.

    Birds are sorted by row and then by x, so those near one bird lie in two runs: further along
    its own row, and in the next row. That is far fewer than all pairs.
    """
    row_length = np.ptp(places.real) + 3 * SIGHT
    keys = places.imag // SIGHT * row_length + places.real
    order = np.argsort(keys)
    keys, rank = keys[order], np.arange(len(keys))
    starts = np.concatenate([rank + 1, keys.searchsorted(keys + row_length - SIGHT)])
    counts = keys.searchsorted(np.concatenate([keys, keys + row_length]) + SIGHT) - starts
    a = np.tile(order, 2).repeat(counts)
    b = order[np.arange(len(a)) + (starts + counts - counts.cumsum()).repeat(counts)]
    near = abs(places[a] - places[b]) < SIGHT
    return a[near], b[near]


def steering(positions, velocities):
    """The acceleration that each bird wants."""
    places, speeds = positions @ (1, 1j), velocities @ (1, 1j)
    a, b = neighbours(places)
    count, offsets = len(places), places[b] - places[a]

    def total(values):  # what a gains from each pair, b loses
        sums = np.zeros(count, complex)
        np.add.at(sums, a, values)
        np.subtract.at(sums, b, values)
        return sums

    distances = np.maximum(abs(offsets), 1e-9)
    apart = total(-offsets / distances * np.maximum(1 - distances / ELBOW_ROOM, 0))
    company = np.maximum(np.bincount(np.concatenate([a, b]), minlength=count), 1)
    alike, together = total(speeds[b] - speeds[a]) / company, total(offsets) / company
    cruise = speeds * (CRUISE / np.maximum(abs(speeds), 1e-9) - 1)
    wanted = 700 * apart + 4 * alike + 5 * together + 3 * cruise
    homewards = positions.clip(MARGIN, (WIDTH - MARGIN, HEIGHT - MARGIN)) - positions
    return np.column_stack([wanted.real, wanted.imag]) + 12 * homewards


def build():
    world, random = World.screen(WIDTH, HEIGHT, gravity=(0, 0)), np.random.default_rng(0)
    birds = world.add_bodies(
        Capsule((-3, 0), (3, 0), 1.5, filter=Filter(group=-1)),  # they hit walls, not each other
        random.uniform(MARGIN, (WIDTH - MARGIN, HEIGHT - MARGIN), (BIRDS, 2)),
        velocities=random.normal(0, CRUISE / 2, (BIRDS, 2)),
        max_speed=2 * CRUISE,
    )

    @world.on_step
    def fly(dt):
        if len(birds):
            velocities = birds.velocities
            birds.apply_forces(steering(birds.positions, velocities) * birds.masses[:, None])
            birds.angles = np.arctan2(velocities[:, 1], velocities[:, 0])

    return world


if __name__ == "__main__":
    show(build())
