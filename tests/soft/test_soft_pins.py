"""Pins, tears and fields."""

import math

import numpy as np
import pytest
from lab import WEIGHTLESS, G
from tests.soft.kitchen import KINDS, balloon, cloth, jelly, one_of, rope

from carom import Attractor, Drag, Jitter, MutualGravity, Pool, Wind


@pytest.mark.parametrize("kind", KINDS)
def test_a_pin_stays_put_and_bears_the_weight(sleepy_lab, kind):
    rig = sleepy_lab.world()
    body = one_of(kind, rig, (0, 0))
    index = body.body.nearest(rig.point((0, 0.5)))
    body.pin(index)
    forces = rig.track(
        8, lambda: sleepy_lab.metres(body.body.pin_force(index)) / sleepy_lab.scale**2
    )
    assert (body.positions[index] == body.first[index]).all()
    assert forces[120:, 1].mean() == pytest.approx(body.mass * G, rel=0.02)
    body.body.unpin(index)
    rig.run(1)
    assert body.velocity.y == pytest.approx(-G, abs=0.5)


def test_a_moved_pin_arrives_in_one_step(metres):
    rig = metres.world()
    line = rope(rig, (0, 0), (0, -2)).pin(0)
    line.body.move_pin(0, (0.1, 0))
    rig.world.step()
    assert tuple(line.positions[0]) == (0.1, 0)
    assert line.velocities[0] == pytest.approx((6, 0))


def test_a_pin_follows_a_turning_kinematic_body(sleepy_lab):
    rig = sleepy_lab.world()
    wheel = rig.ball((0, 0), 1, kind="kinematic", angular_velocity=1)
    line = rope(rig, (1, 0), (3, 0), segments=10)
    line.body.pin(0, wheel.body)
    rig.run(1)
    assert line.positions[0] == pytest.approx((math.cos(1), math.sin(1)), abs=1e-3)


def test_a_weight_on_a_rope_swings_with_a_pendulums_period(lab):
    rig, start = lab.world(), (2 * math.sin(0.1), -2 * math.cos(0.1))
    bob = rig.ball(start, 0.2, mass=3)  # the rope ends at its centre, and may stay inside it
    line = rope(rig, (0, 0), start, segments=10).pin(0)
    line.body.pin(-1, bob.body)
    x = rig.track(4, lambda: bob.position.x)
    first, _, third = np.flatnonzero(np.diff(np.sign(x)))[:3]
    assert (third - first) / 60 == pytest.approx(math.tau * math.sqrt(2 / G), rel=0.02)
    assert line.positions[-1] == pytest.approx(bob.position, abs=1e-3)


def test_a_rope_tied_to_the_floor_still_lies_on_it(metres):
    rig = metres.world()
    floor, line = rig.floor(), rope(rig, (0, 0), (1, 1), segments=8)
    line.body.pin(0, floor.body)
    rig.run(2)
    assert line.positions[1:, 1].min() > 0


def test_removing_a_body_removes_its_pins_only_and_restoring_brings_them_back(metres):
    rig = metres.world()
    hook, line = rig.ball((0, 0.5), kind="static"), rope(rig, (0, 0), (2, 0)).pin(-1)
    line.body.pin(0, hook.body)
    before = rig.world.snapshot()
    rig.world.remove(hook.body)
    rig.ball((9, 9), kind="static")  # which takes the hook's row
    rig.run(0.3)
    assert line.body.pins == {24: None}
    assert line.positions[0, 1] == pytest.approx(-G * 0.3**2 / 2, abs=0.05)
    rig.world.restore(before)
    assert line.body.pins == {24: None, 0: hook.body}


@pytest.mark.parametrize(("mass", "breaks"), [(1, False), (6, True)])
def test_a_rope_breaks_once_and_only_under_too_much_load(sleepy_lab, mass, breaks):
    rig = sleepy_lab.world()
    weight = rig.ball((0, -2.2), 0.2, mass=mass)
    line = rope(rig, (0, 0), (0, -2), segments=10, stiffness=8000, tear_strain=0.1).pin(0)
    line.body.pin(-1, weight.body)
    rig.run(1.5)
    assert line.body.torn == breaks
    assert len(line.body.links) == 10 - breaks
    assert (weight.position.y < -4) == breaks


def test_a_jelly_pulled_too_far_tears_in_two_and_keeps_its_mass(metres):
    rig = metres.world(WEIGHTLESS)
    bar = jelly(rig, (0, 0), metres.box(2, 0.5), tear_strain=0.4)
    for side in (-1, 1):
        grip = rig.box((1.2 * side, 0), (0.4, 1), kind="kinematic", velocity=(side, 0))
        for index in np.flatnonzero(np.isclose(bar.positions[:, 0], side)):
            bar.body.pin(index, grip.body)
    rig.run(2)
    lengths = np.hypot(*np.diff(bar.positions[bar.body.links], axis=1)[:, 0].T)
    assert bar.body.torn
    assert lengths.max() < 0.25
    assert bar.area > 0.75
    assert bar.mass == pytest.approx(1)


def test_cut_cloth_falls_freely_below_the_cut(sleepy_lab):
    rig = sleepy_lab.world()
    sheet = cloth(rig, (0, 0), (1, -2)).pin(*range(6))
    assert sheet.body.cut(rig.point((-1, -0.9)), rig.point((2, -0.9))) == 6
    assert sheet.area == pytest.approx(1.8)
    rig.run(1)
    below = sheet.first[:, 1] < -0.9
    assert sheet.velocities[below, 1] == pytest.approx(-G, abs=1e-6)
    assert sheet.positions[~below, 1].min() > -0.81


def test_the_faces_of_a_cut_jelly_collide(metres):
    rig = metres.room(1.1, 3)
    block = jelly(rig, (0.55, 0.51))
    block.body.cut((-1, 0.5), (2, 0.5))
    rig.run(2)
    assert block.positions[:, 1].max() > 0.75
    assert block.speed < 0.1


def test_a_cut_balloon_collapses(metres):
    rig = metres.room(4, 3)
    ball = balloon(rig, (2, 0.6))
    assert ball.body.cut((2.01, 0.6), (2.01, 2)) == 1
    rig.run(2)
    assert ball.area == 0
    assert ball.positions[:, 1].max() < 0.3


@pytest.mark.parametrize("kind", KINDS)
def test_wind_is_one_force_on_the_whole_body(sleepy_lab, kind):
    rig = sleepy_lab.world()
    body = one_of(kind, rig, (0, 0))
    rig.world.add(Wind(sleepy_lab.vector((2, 0)) * sleepy_lab.scale**2))
    rig.run(1)
    assert body.velocity == pytest.approx((2 / body.mass, -G))


def test_drag_gives_the_terminal_speed_of_the_whole_body(metres):
    rig = metres.world()
    block = jelly(rig, (0, 0), spacing=0.25, density=2)
    rig.world.add(Drag(quadratic=0.8))
    rig.run(3)
    assert block.velocity.y == pytest.approx(-math.sqrt(2 * G / 0.8), rel=0.005)


def test_a_jelly_floats_in_a_pool_by_its_density(metres):
    rig = metres.world()
    rig.world.add(Pool(metres.box(20, 10, (0, -5)), density=2))
    raft = jelly(rig, (0, 0.2), metres.box(3, 0.8), 0.15)
    assert rig.track(6, lambda: raft.center.y)[-180:].mean() == pytest.approx(0, abs=0.08)


@pytest.mark.parametrize("mutual", [False, True])
def test_a_jelly_orbits(metres, mutual):
    rig = metres.world(WEIGHTLESS)
    rig.ball((0, 0), mass=1e6)
    rig.world.add(MutualGravity(1e-3) if mutual else Attractor((0, 0), 1000))
    moon = jelly(rig, (10, 0), spacing=0.5, velocity=(0, 10))
    assert rig.track(3, lambda: moon.center.length) == pytest.approx(10, rel=0.01)


def test_jitter_shakes_a_body_as_a_whole(metres):
    rig = metres.world(WEIGHTLESS)
    block = jelly(rig, (0, 0))
    rig.world.add(Jitter(6))
    rig.world.step()
    assert block.velocity.length == pytest.approx(0.1)


def test_an_explosion_pushes_a_soft_body_as_it_does_a_small_rigid_one(metres):
    rig = metres.world(WEIGHTLESS)
    near, far = jelly(rig, (10, 0), density=2), jelly(rig, (0, 30))
    rig.world.explode((0, 0), 20, 8)
    assert near.velocity == pytest.approx((8 * 0.5 / 2, 0), abs=0.01)
    assert far.speed == 0
