"""Search for a gait on Dask, a batch of walkers to a task. Needs the `examples` extra.

python examples/dask_rollouts.py
"""

import copy
import pickle
import time

import numpy as np
from distributed import Client, LocalCluster

from carom import Worlds
from carom.envs import walker

SHARD, SHARDS, STEPS = 256, 8, 500


def random_gaits(count):
    """For each of four joints: the radians a step, phase, swing and middle of a sine wave."""
    low, high = [[0.05], [0], [0], [-0.4]], [[0.2], [2 * np.pi], [1], [0.4]]
    gaits = np.random.default_rng(0).uniform(low, high, (count, 4, 4))
    gaits[:, 0] = gaits[:, 0, :1]  # all its joints keep one beat
    return gaits


def roll_out(gaits, worlds, steps=STEPS):
    """Where each walker's hull is at the end."""
    worlds = copy.copy(worlds)  # the tasks of one worker share their arguments
    hull, joints = worlds[worlds.template.bodies[1]], worlds[worlds.template.joints]
    rate, phase, swing, middle = gaits.swapaxes(0, 1)
    joints.motor_speed, joints.max_torque = 5, walker.MAX_TORQUE
    for step in range(steps):
        joints.target_angle = middle + swing * np.sin(rate * step + phase)
        worlds.step()
    return np.array(hull.position)


def search(client, gaits, shard=SHARD, steps=STEPS):
    """One batch reaches each worker as a pickle, once. After that a task sends only its gaits."""
    shared = client.scatter(Worlds(walker.build(), shard, threads=1), broadcast=True, hash=False)
    parts = np.split(gaits, len(gaits) // shard)
    return np.concatenate(client.gather(client.map(roll_out, parts, worlds=shared, steps=steps)))


def local_cluster():
    """Two processes that only this machine can reach."""
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def report_costs(client, gaits):
    """What a shard costs to compute, to send, and to schedule."""
    worlds, start = Worlds(walker.build(), SHARD, threads=1), time.thread_time()
    roll_out(gaits[:SHARD], worlds)
    print(
        f"a shard of {SHARD} walkers for {STEPS} steps: {time.thread_time() - start:.2f} s of CPU"
    )
    print(f"the batch as a pickle: {len(pickle.dumps(worlds)) / 1e6:.1f} MB")
    print(f"a task's gaits: {gaits[:SHARD].nbytes / 1e3:.0f} kB")
    parts, start = [gaits[:SHARD] + task for task in range(200)], time.process_time()
    client.gather(client.map(np.sum, parts))
    each = (time.process_time() - start) / len(parts)  # the scheduler runs in this process
    print(f"a task, to the client and the scheduler: {1e3 * each:.1f} ms of CPU")


if __name__ == "__main__":
    gaits = random_gaits(SHARD * SHARDS)
    with local_cluster() as cluster, Client(cluster) as client:
        ends = search(client, gaits)
        print(f"the best of {len(gaits)} gaits went {ends[:, 0].max() - walker.START.x:.1f} m")
        report_costs(client, gaits)
