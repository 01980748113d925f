"""`move_to` once a frame, when a frame has several steps or none."""

import copy

import numpy as np
import pytest

from carom import Box, World, load


def lift_and_crate(unit):
    world = World(units_per_meter=unit)
    lift = world.add_body(Box(0.8 * unit, 0.1 * unit), kind="kinematic")
    return world, lift, world.add_body(Box(0.2 * unit, 0.2 * unit), position=(0, 0.15 * unit))


@pytest.mark.parametrize("rate", [12, 30, 50, 60, 75, 144])
@pytest.mark.parametrize(("unit", "jitter", "speed"), [(1, 0, 1), (100, 0.5, 1), (1, 0.2, 0.4)])
def test_lift_moves_evenly_and_carries_its_crate(rate, unit, jitter, speed):
    world, lift, crate = lift_and_crate(unit)
    world.speed, clock, seen = speed, 0, []
    world.on_step(lambda dt: seen.append((lift.velocity.y, crate.position.y - lift.position.y)))
    for elapsed in np.random.default_rng(rate).uniform(1 - jitter, 1 + jitter, 2 * rate) / rate:
        clock += elapsed * speed
        lift.move_to((0, unit * clock))
        world.advance(elapsed)
    speeds, gaps = np.array(seen[1:]).T / unit
    assert speeds == pytest.approx(1, rel=1e-4)
    assert gaps.max() < 0.155


@pytest.mark.parametrize("rate", [10, 25, 60, 144])
def test_one_move_arrives_within_a_step_of_its_frame_and_stays(rate):
    world, lift, _ = lift_and_crate(1)
    lift.move_to((1, -2), 0.5)
    world.advance(1 / rate)
    for _ in range(3):
        world.advance(world.dt)
        assert (*lift.position, lift.angle) == (1, -2, 0.5)
    assert lift.velocity == (0, 0)


def test_move_from_a_callback_takes_one_step():
    (world, lift, _), seen = lift_and_crate(1), []
    world.on_step(lambda dt: seen.append(lift.position.x) or lift.move_to((len(seen), 0)))
    world.advance(4.5 * world.dt)
    assert seen == [0, 1, 2, 3]


@pytest.mark.parametrize("under_way", [False, True])
def test_copies_finish_a_move_alike(under_way, tmp_path):
    def finish(world):
        return [(world.advance(0.04), world.bodies[0].position) for _ in range(2)]

    world, lift, _ = lift_and_crate(1)
    lift.move_to((1, 0))
    if under_way:
        world.advance(0.03)
    world.save(tmp_path / "a.carom")
    state, twins = world.snapshot(), [copy.deepcopy(world), load(tmp_path / "a.carom")]
    path = finish(world)
    world.restore(state)
    assert [finish(twin) for twin in (world, *twins)] == [path] * 3
