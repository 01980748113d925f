"""Handles across removal, restoring and copying; and callbacks that do awkward things."""

import copy
import gc
import pickle
import weakref

import invariants
import pytest

from carom import Box, Circle, Hinge, Material, RemovedError, World

COPIERS = [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))]


@pytest.fixture
def world():
    return World.screen(800, 600)


def test_stale_handle_never_drives_the_body_that_took_its_row(world):
    state = world.snapshot()
    removed = world.add_body(Circle(5))
    world.remove(removed)
    undone = world.add_body(Circle(5))
    world.restore(state)
    heir = world.add_body(Circle(5), position=(50, 50))
    for stale in (removed, undone):
        with pytest.raises(RemovedError):
            stale.position = (1, 1)
        assert stale != heir
    assert heir.position == (50, 50)


def test_restore_goes_back_and_forward_with_the_same_objects(world):
    group = world.add_bodies(Circle(5), [(50, 50), (90, 50)], scales=[1, 2])
    first, second = group
    hinge = world.add(Hinge(first, second, (70, 50)))
    early = world.snapshot()
    world.remove(first)
    second.add_shape(Box(1, 1))
    newcomer = world.add_body(Circle(1), position=(9, 9))
    late = world.snapshot()
    for _ in range(2):
        world.restore(early)
        assert (list(group), world.joints, newcomer.removed) == ([first, second], (hinge,), True)
        assert second.shapes == (Circle(10),)
        world.restore(late)
        assert (list(group), hinge.removed, newcomer.position) == ([second], True, (9, 9))
        invariants.check(world)


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("start", range(6))
def test_handles_copied_with_their_world_belong_to_the_copy(world, copier, start):
    group = world.add_bodies(Circle(5), [(50, 50), (90, 50), (200, 50)])
    ball, friend, gone = group
    hinge = world.add(Hinge(ball, friend, (70, 50)))
    ball.data, friend.data = {"friend": friend, "hinge": hinge}, group
    state = world.snapshot()
    world.remove(gone)
    things = list(enumerate([world, group, ball, hinge, gone, state]))
    copied = copier(dict(things[start:] + things[:start]))  # whichever is reached first
    world2, group2, ball2, hinge2, gone2, state2 = (copied[i] for i in range(6))
    assert list(group2) == list(world2.bodies.dynamic) == [ball2, ball2.data["friend"]]
    assert (hinge2.a, ball2.data["hinge"], ball2.world) == (ball2, hinge2, world2)
    world2.restore(state2)
    world2.remove(ball2)
    world2.step()
    assert (gone2.removed, hinge2.removed) == (False, True)
    assert (gone.removed, hinge.removed, world.time) == (True, False, 0)
    invariants.check(world2)


def test_shallow_copy_never_shares_a_world(world):
    copy.copy(world).step()
    assert world.time == 0
    with pytest.raises(TypeError, match="handle"):
        copy.copy(world.walls.left)


def test_handle_keeps_its_world_alive_and_nothing_else_does():
    ball = World.screen(80, 60).add_body(Circle(5), position=(40, 50), velocity=(0, 900))
    gc.collect()
    ball.on_hit(lambda hit, ball=ball: None)
    ball.world.step()
    assert ball.world.events.hits
    alive = weakref.ref(ball.world)
    del ball
    gc.collect()
    assert alive() is None


def test_events_name_the_right_bodies_after_their_rows_are_reused(world):
    ball = world.add_body(Circle(5), position=(40, 590), velocity=(0, 900))
    world.step()
    events = world.events
    world.remove(ball)
    world.add_bodies(Box(1, 1), [(5 * i, 9) for i in range(200)])
    for (event,) in (events.hits, events.began):
        assert (event.b, event.shape_b) == (ball, Circle(5))


def test_stepping_from_a_callback_is_refused(world):
    callback = world.on_step(world.step)
    with pytest.raises(RuntimeError, match="callback"):
        world.step()
    world.off(callback)
    world.step()
    assert world.time == world.dt


def test_off_finds_a_bound_method_on_the_world_and_on_bodies(world):
    heard = []
    ball = world.add_body(Circle(5), position=(40, 590), velocity=(0, 900))
    ball.on_hit(heard.append)
    world.on_step(heard.append)
    world.off(heard.append)
    world.step()
    assert (len(world.events.hits), heard) == (1, [])


def test_callback_that_rewinds_each_step_does_not_trap_advance(world):
    states = []

    @world.on_step
    def rewind(dt):
        states.append(world.snapshot())
        world.restore(states[0])
        assert len(states) < 100

    assert world.advance(0.1) == 6


def test_frames_cut_short_by_exceptions_are_not_made_up_later(world):
    callback = world.on_step(lambda dt: 1 / (world.time < 0.01))
    for _ in range(20):
        with pytest.raises(ZeroDivisionError):
            world.advance(0.25)
    world.off(callback)
    assert world.advance(0.25) == 15
    assert world.time + world.dropped_time == pytest.approx(21 * 0.25)


@pytest.mark.parametrize("dt", [1e-9, 1 / 30])
def test_changing_dt_in_a_callback_adds_neither_steps_nor_time(world, dt):
    world.on_step(lambda _: setattr(world, "dt", dt))
    assert world.advance(0.25) <= 15
    assert world.time <= 0.25


def test_events_behind_a_failing_callback_come_with_the_next_step(world):
    bouncy = Material(restitution=1)
    balls = world.add_bodies(
        Circle(5), [(40, 590), (90, 590)], velocities=(0, 900), material=bouncy
    )
    heard = []
    world.on_hit(lambda hit: heard.append(hit.b) or 1 / (len(heard) - 1))
    with pytest.raises(ZeroDivisionError):
        world.step()
    world.step()
    assert set(heard) == set(balls)


@pytest.mark.parametrize("listener", ["world", "body"])
def test_listener_that_missed_a_begin_gets_no_end(world, listener):
    ball = world.add_body(Circle(5), position=(40, 590), velocity=(0, 900))
    heard = []
    world.on_hit(lambda hit: None)
    world.on_begin(lambda touch: world.remove(world.bodies.dynamic))
    other = world.add_body(Circle(5), position=(90, 585), velocity=(0, 900))
    source = world if listener == "world" else other
    source.on_end(lambda touch: heard.append({touch.a, touch.b}))
    world.step()
    world.step()
    assert heard == ([{ball, world.walls.bottom}] if listener == "world" else [])
