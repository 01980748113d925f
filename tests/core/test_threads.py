"""One step shared among threads."""

import multiprocessing
import sys
import threading

import numpy as np
import pytest

from carom import Box, Circle, Hinge, Material, World
from carom.engine.step import step as real_step
from carom.host import workers


def heap(count):
    """Enough falling balls and boxes for workers to be called, and a heavy hinged bar."""
    rng = np.random.default_rng(0)
    world = World(threads=count)
    world.add_walls((0, 0), (31, 30))
    grid = np.mgrid[0.5:30.5:0.5, 0.5:20.5:0.5].reshape(2, -1).T
    grid += rng.uniform(-0.02, 0.02, grid.shape)
    world.add_bodies(Circle(0.22), grid[::2], material=Material(rolling_resistance=0.01))
    world.add_bodies(Box(0.4, 0.35), grid[1::2], velocities=(0, -3))
    bar = world.add_body(Box(8, 0.5), position=(15, 22))
    world.add(Hinge(bar, None, (11, 22)))
    return world


def outcome(world):
    hits = []
    for _ in range(60):
        world.step()
        hits.append(world.events.hits.impulses.tobytes())
    return world.bodies.positions.tobytes(), world.bodies.angular_velocities.tobytes(), hits


@pytest.fixture(scope="module")
def alone():
    return outcome(heap(1))


@pytest.mark.parametrize("count", [2, 3, None])
def test_any_number_of_threads_gives_the_same_bits(alone, count):
    assert outcome(heap(count)) == alone
    started = sum(thread.name == "carom worker" for thread in threading.enumerate())
    assert started >= (count or 1) - 1


def test_a_worker_is_called_for_every_step_of_a_run(monkeypatch):
    world, called = heap(2), []

    def step(state, scheduler, dt):
        called.append(int(world._core.scheduler.fields["workers"]))
        return real_step(state, scheduler, dt)

    monkeypatch.setattr("carom.host.workers.step", step)
    for _ in range(30):
        world.step()
    assert len(called) > 10
    assert set(called) == {1}


def test_an_interrupt_while_workers_are_called_loses_none(monkeypatch):
    world, call = heap(2), workers._wake_workers

    def interrupted(core, wanted):
        call(core, wanted)
        raise KeyboardInterrupt

    monkeypatch.setattr(workers, "_wake_workers", interrupted)
    with pytest.raises(KeyboardInterrupt):
        outcome(world)
    assert world._core not in workers._assignments.values()


def test_a_small_world_calls_no_worker(monkeypatch):
    calls = []
    monkeypatch.setattr("carom.host.stepping.step_in_parallel", lambda *call: calls.append(call))
    world = World.screen(800, 600, threads=4)
    world.add_bodies(Circle(10), [(20 + 15 * i, 300 + 25 * (i % 2)) for i in range(50)])
    outcome(world)
    assert calls == []


def _compare(expected):
    sys.exit(outcome(heap(2)) != expected)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_steps_without_its_parents_workers(alone):
    outcome(heap(2))
    child = multiprocessing.get_context("fork").Process(target=_compare, args=(alone,), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_stats_count_a_stack_and_time_its_stages():
    world = World(sleep=False)
    assert sum(world.stats.seconds.values()) == 0
    world.add_body(Box(10, 1), kind="static")
    world.add_bodies(Box(1, 1), [(0, 1), (0, 2), (0, 3)])
    world.step()
    stats = world.stats
    assert (stats.bodies, stats.awake, stats.contacts) == (4, 3, 3)
    assert stats.seconds["solver"] > 0
    assert min(stats.seconds.values()) >= 0
