"""Carving craters out of a traced terrain of 1,920 by 768 pixels."""

from __future__ import annotations

import random
import time

import numpy as np

from . import report

WIDTH, HEIGHT = 1920, 768
RADII = (15, 40, 80)


def terrain() -> np.ndarray:
    """Hills with caves in them, as rows of solid pixels."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    top = 300 + 120 * np.sin(x / 170) + 45 * np.sin(x / 53 + 1) + 9 * np.sin(x / 13)
    caves = np.sin(x / 90) * np.sin(y / 45 + x / 400) > 0.8
    return (y > top) & ~caves


def blast(radius: float, craters: int) -> list[str]:
    """Each crater is where a shell from above would land."""
    import carom

    rng, world = random.Random(0), carom.World(units_per_meter=100, y_down=True)
    shapes = carom.trace(terrain())
    world.add_body(carom.Box(9, 9), kind="static").carve(carom.Circle(1))  # loads the kernels
    world.remove(world.bodies)
    ground = world.add_body(*shapes, position=(WIDTH / 2, HEIGHT / 2), kind="static")
    times = []
    for _ in range(craters):
        x = rng.uniform(0, WIDTH)
        if hit := world.raycast((x, 0), (x, HEIGHT)):
            start = time.process_time()
            ground.carve(carom.Circle(radius), hit.point)
            times.append(time.process_time() - start)
    pieces = [sum(len(shape.pieces) for shape in own) for own in (shapes, ground.shapes)]
    durations = times[0], np.median(times), np.percentile(times, 95), max(times)
    return [f"{radius} px", "{} to {}".format(*pieces), *map(report.duration, durations)]


def run() -> None:
    heads = ["Radius", "Convex pieces", "First", "Median", "95th percentile", "Slowest"]
    print(report.table(heads, [blast(radius, 100) for radius in RADII]))
    print(f"\nProcessor time for each of 100 craters.\n\n{report.machine(['carom'])}")
