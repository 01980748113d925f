"""A parameter sweep on Dask: how far does a column of grains spread? Needs the `examples` extra.

python examples/dask_sweep.py
"""

import copy

import numpy as np
from distributed import Client, LocalCluster

from carom import Box, Material, World

FRICTIONS = (0.05, 0.1, 0.2, 0.4, 0.8)


def build():
    """A loose column of 150 grains on a floor."""
    world, rng = World(), np.random.default_rng(0)
    world.add_walls((-20, 0), (20, 10))
    places = [(0.15 * (i % 6 - 2.5), 0.15 * (i // 6 + 0.5)) for i in range(150)]
    world.add_bodies(Box(0.1, 0.1), places, angles=rng.uniform(0, np.pi, len(places)))
    return world


def collapse(friction, world):
    """Where the grains are after three seconds."""
    world = copy.deepcopy(world)  # the tasks of one worker share their arguments
    for body in world.bodies:
        body.material = Material(friction=friction)
    for _ in range(180):
        world.step()
    return np.array(world.bodies.dynamic.positions)


def sweep(client, world, frictions=FRICTIONS):
    """The world reaches the workers as a pickle, which is exact."""
    shared = client.scatter(world, broadcast=True)
    return client.gather(client.map(collapse, frictions, world=shared))


def local_cluster():
    """Two processes that only this machine can reach."""
    return LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


if __name__ == "__main__":
    world = build()  # first, so that the workers find the kernels compiled
    with local_cluster() as cluster, Client(cluster) as client:
        for friction, grains in zip(FRICTIONS, sweep(client, world), strict=True):
            print(f"friction {friction}: spread {grains[:, 0].std():.2f} m")
