"""Threads, forks, Ctrl-C and long runs."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import invariants
import numpy as np
import pytest

from carom import Box, Circle, Hinge, Polygon, RemovedError, World
from carom.host import stepping

ELL = Polygon([(0, 0), (20, 0), (20, 10), (10, 10), (10, 30), (0, 30)])
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
forks_with_threads = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


def pile(seed, count=60):
    world, rng = World.screen(200, 200), np.random.default_rng(seed)
    world.add_bodies(Circle(8), rng.uniform(10, 190, (count, 2)))
    return world


def large_pile(threads):
    """Enough contacts for a step to be shared among threads."""
    world = World.screen(500, 500, threads=threads)
    world.add_bodies(Box(10, 10), np.mgrid[5:500:10, 105:500:10].reshape(2, -1).T)
    return world


def run(world, steps=60):
    for _ in range(steps):
        world.step()
    return invariants.motion(world)


@pytest.fixture
def quick_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def test_worlds_in_threads_give_the_bits_of_a_serial_run(quick_switches):
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(lambda seed: run(pile(seed)), range(8)))
    assert threaded == [run(pile(seed)) for seed in range(8)]


def test_large_worlds_that_compete_for_workers_give_the_bits_of_one_thread(quick_switches):
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(lambda threads: run(large_pile(threads), 10), [None, 2, 3]))
    assert threaded == [run(large_pile(threads=1), 10)] * 3


def test_step_lets_other_threads_run():
    """With switching all but off, another thread gets a turn only if the step gives it one."""
    world, go, turns = pile(0), threading.Event(), []
    world.step()
    other = threading.Thread(target=lambda: (go.wait(), turns.append(world.time)))
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        while not turns and world.time < 1000:
            world.step()
        assert turns
    finally:
        sys.setswitchinterval(usual)
        other.join()


def test_one_world_survives_many_threads(quick_switches):
    world = pile(0)
    state = world.snapshot()

    def churn(i):
        group = world.add_bodies(ELL, [(i, 50), (i, 90)])
        for body in group:
            body.add_shape(Circle(3))
            world.add(Hinge(body, None, (i, 70)))
        world.remove(group)

    def meddle(i):
        body = world.bodies[-1]
        body.position, body.kind = (i, i), ("static", "dynamic")[i % 2]
        world.bodies.dynamic.velocities = (0, 10)
        world.raycast((0, 0), (200, i))
        assert np.isfinite(world.contacts.points).all()

    def repeat(job):
        for i in range(150):
            with suppress(RemovedError):  # by another thread
                job(i)

    jobs = [churn, meddle, lambda i: world.step(), lambda i: i % 30 or world.restore(state)]
    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(repeat, jobs))
    invariants.check(world)


def in_a_fork(job):
    """The job's result or exception."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def main():
        try:
            theirs.send(job())
        except RuntimeError as error:
            theirs.send(error)

    child = context.Process(target=main)
    child.start()
    try:
        assert ours.poll(120), "the child hangs"
        return ours.recv()
    finally:
        child.kill()
        child.join()


@needs_fork
@forks_with_threads
def test_forked_child_steps_on_as_the_parent_does():
    world = large_pile(threads=2)
    run(world, 5)
    assert world._core.use_threads  # so the parent has worker threads, which the child will lack
    assert in_a_fork(lambda: run(world, 5)) == run(world, 5)


@needs_fork
@forks_with_threads
def test_world_forked_in_the_middle_of_a_step_says_so_and_does_not_hang():
    world, meeting = pile(0), threading.Barrier(2, timeout=120)
    world.on_step(lambda dt: (meeting.wait(), meeting.wait()))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(world.step)
        meeting.wait()
        try:
            outcome = in_a_fork(world.step)
        finally:
            meeting.wait()
    assert "forked while another thread" in str(outcome)


def interrupt(job, moment):
    """Press Ctrl-C at the nth place where Python looks for it. False if the job ends sooner."""
    places = itertools.count()

    def watch(frame, event, argument):
        if event in ("call", "c_return") and next(places) == moment:
            signal.raise_signal(signal.SIGINT)

    sys.setprofile(watch)
    try:
        job()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    assert next(places) <= moment + 1, "Ctrl-C was swallowed"
    return False


@pytest.fixture
def ctrl_c():
    """A job in the background starts with the signal ignored."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler


EDITS = {
    "step": lambda world, ball, state: world.step(),
    "advance": lambda world, ball, state: world.advance(0.02),
    "add_body": lambda world, ball, state: world.add_body(ELL, position=(50, 170)),
    "add_bodies": lambda world, ball, state: world.add_bodies(ELL, [(50, 170)] * 3),
    "add": lambda world, ball, state: world.add(Hinge(ball, None, (0, 0))),
    "remove": lambda world, ball, state: world.remove(world.bodies),
    "add_shape": lambda world, ball, state: ball.add_shape(ELL),
    "kind": lambda world, ball, state: setattr(ball, "kind", "static"),
    "restore": lambda world, ball, state: world.restore(state),
}


@pytest.mark.parametrize("edit", EDITS)
def test_ctrl_c_at_any_moment_leaves_a_usable_world(ctrl_c, edit):
    world = World.screen(100, 200)
    empty = world.snapshot()
    ball = world.add_body(Circle(8), position=(50, 192))
    world.add(Hinge(ball, world.add_body(Box(9, 9), position=(70, 190)), (60, 190)))
    world.step()
    start = world.snapshot()
    job = EDITS[edit]
    job(world, ball, empty)  # so that its kernels are loaded
    moment = 0
    while world.restore(start) or interrupt(lambda: job(world, ball, empty), moment):
        world.step()
        invariants.check(world)
        moment += 1 + moment // 25
    assert moment > 5


def test_removal_cut_off_by_ctrl_c_is_whole_or_not_begun(ctrl_c):
    world = World.screen(100, 200)
    ball = world.add_body(Circle(8), position=(20, 192))
    world.step()
    start, moment = world.snapshot(), 0
    while world.restore(start) or interrupt(lambda: world.remove(ball), moment):
        assert ball.removed == (ball not in world.bodies)
        world.step()
        assert [touch.b for touch in world.events.ended] == [ball] * ball.removed
        invariants.check(world)
        moment += 1
    assert moment > 5


def test_step_cut_off_by_ctrl_c_loses_no_begin_and_no_broken_joint(monkeypatch):
    world = World.screen(100, 200)
    ball = world.add_body(Circle(8), position=(20, 190), velocity=(0, 500))
    hinge = world.add(Hinge(world.add_body(Circle(8), position=(70, 50)), None, (70, 40)))
    hinge.break_force = 1
    step = stepping.step

    def interrupted(*arguments):
        step(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(stepping, "step", interrupted)
        with pytest.raises(KeyboardInterrupt):
            world.step()
    world.step()
    assert hinge.broken
    assert [touch.b for touch in world.events.began] == [ball]


def test_tables_stay_flat_while_bodies_come_and_go():
    world, rng = World.screen(800, 600), np.random.default_rng(0)
    core, groups = world._core, []

    def room_after(steps):
        for step in range(steps):
            shape = (Circle(4), Box(6, 6), ELL.scaled(0.3))[step % 3]
            groups.append(world.add_bodies(shape, rng.uniform(20, 580, (100, 2))))
            world.step()
            if len(groups) > 3:
                world.remove(groups.pop(0))
        tables = sum(core.memory.capacity_view(name).nbytes for name in core.memory._tables)
        return np.array(
            [tables, len(core.handle_by_row), len(core.shape_by_row), len(core.dependents)]
        )

    assert (room_after(60) * 1.2 >= room_after(400)).all()
