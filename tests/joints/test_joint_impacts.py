"""Hits reach through joints, and never add energy."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import WEIGHTLESS, G, Lab, cases, seeds
from workshop import bar, chain, grab, hinge, inertia, line, rod, rope, slider, total_gap, weld

from carom import Box, Circle, Hinge, Vec2, World


@cases(4)
@given(reach=st.floats(0.5, 1.9), speed=st.floats(2, 60))
def test_a_ball_bounces_off_a_hinged_door_as_the_textbook_says(lab, reach, speed):
    rig = lab.world(WEIGHTLESS)
    door = bar(rig, (0, 0), (2, 0), mass=30, friction=0)
    hinge(door, None, (0, 0))
    ball = rig.ball((reach, -0.15 - speed / 40), 0.1, velocity=(0, speed), mass=1, restitution=1)
    rig.run(0.05)
    felt = (inertia(door) + 30) / reach**2
    assert ball.velocity.y == pytest.approx(speed * (1 - felt) / (1 + felt), rel=0.005)
    assert door.spin * reach == pytest.approx(speed * 2 / (1 + felt), rel=0.005)


def rattle(lab, restitution, seed):
    """Throw jointed bodies about a room. Returns the energies as shares of the first."""
    rig, rng = lab.room(6, 6), random.Random(seed)
    bodies = rig.scatter(12, 6, 6, seed, speed=6, restitution=restitution)
    bodies.sort(key=lambda body: (body.position.x // 1.5, body.position.y))
    for i in range(0, 12, 3):
        for a, b in ((bodies[i], bodies[i + 1]), (bodies[i + 1], bodies[i + 2])):
            middle = (a.position + b.position) / 2
            kind = rng.choice([hinge, weld, rod, rope, slider])
            if kind is slider:
                slider(a, b, b.position - a.position, limits=(-0.3, 0.3))
            else:
                kind(a, b, middle, **({"limits": (-0.5, 0.5)} if kind is hinge and i % 2 else {}))
    energy = rig.energy_meter()
    start, energies = energy(), rig.track(4, energy)
    assert ((rig.positions() > 0) & (rig.positions() < 6)).all()
    return energies / start


def largest_rise(energies):
    return (energies - np.minimum.accumulate(energies)).max()


@cases(5)
@given(seed=seeds)
def test_jointed_bodies_thrown_about_a_room_only_lose_energy(lab, seed):
    assert largest_rise(rattle(lab, 0, seed)) < 0.02


@cases(5)
@given(seed=seeds)
def test_elastic_jointed_bodies_never_have_more_energy_than_at_first(lab, seed):
    assert rattle(lab, 1, seed).max() < 1.02


def test_elastic_jointed_bodies_never_regain_energy():
    assert all(largest_rise(rattle(Lab(False, True), 1, seed)) < 0.01 for seed in range(60))


def shoot_chain(lab, restitution, mass):
    """Returns the greatest gain as a share of the shot's energy, and the gaps at each step."""
    rig = lab.world()
    _, joints = chain(rig, line((0, 0), -math.pi / 2, 20, 0.5))
    rig.ball((-3, -5.2), 0.3, velocity=(40, 0), mass=mass, restitution=restitution)
    energy = rig.energy_meter()
    start = energy()
    energies, gaps = rig.track(1.5, lambda: (energy(), total_gap(joints))).T
    return (energies.max() - start) / (mass * 800), gaps


@pytest.mark.parametrize(("restitution", "mass"), [(0, 0.1), (1, 0.1), (0, 2), (0, 20)])
def test_a_shot_at_a_hanging_chain_adds_no_energy_and_parts_no_link(lab, restitution, mass):
    gain, gaps = shoot_chain(lab, restitution, mass)
    assert gain < 0.01
    assert gaps[30:].max() < 0.1
    assert gaps.max() < 0.5


def test_a_light_elastic_shot_at_a_chain_adds_under_a_thousandth():
    assert shoot_chain(Lab(False, True), 1, 0.1)[0] < 0.001


def test_a_heavy_elastic_shot_parts_no_link():
    assert all(shoot_chain(Lab(False, True), 1, mass)[1].max() < 0.1 for mass in (10, 20, 30))


@pytest.mark.parametrize("phase", [0, 0.3, 0.6, 0.9])
def test_a_door_that_is_struck_turns_on_its_hinge_from_that_moment(lab, phase):
    rig = lab.world(WEIGHTLESS)
    door = rig.box((0.5, 0), (1, 0.02), mass=1, restitution=1, friction=0)
    joint = hinge(door, None, (0, 0))
    rig.ball((0.8, -0.06 - 10 * (1 + phase) / 60), 0.05, velocity=(0, 10), mass=0.5)
    spin = 2 * 0.5 * 10 * 0.8 / (1 / 3 + 0.5 * 0.8**2)
    assert rig.track(0.1, lambda: joint.gap).max() < 0.002
    assert door.angle == pytest.approx(spin * (5 - phase) / 60, rel=0.02)


def test_a_rope_falls_freely_until_it_is_taut_and_then_holds(lab):
    rig = lab.world()
    ball = rig.ball((0, -1), 0.1, mass=2)
    joint = rope(ball, None, (0, 0), length=3)
    rig.run(0.5)
    assert ball.position.y == pytest.approx(-1 - G / 8, abs=1e-6)
    assert joint.force == (0, 0)
    assert rig.track(2, lambda: joint.distance).max() < 3.005
    assert (joint.distance, joint.force.y) == pytest.approx((3, 2 * G), rel=0.002)


def test_a_jointed_body_does_not_tunnel(lab):
    rig = lab.world(WEIGHTLESS)
    rig.add(lab.segment((5, -9), (5, 9)), kind="static")
    a, b = (rig.ball((0, y), 0.1, velocity=(200, 0)) for y in (0, 1))
    rod(a, b, b.position)
    assert rig.track(1, lambda: max(a.position.x, b.position.x)).max() < 5


@pytest.mark.parametrize("most", [None, 1e5, math.inf])
@pytest.mark.parametrize("shape", ["ball", "box"])
@cases(2)
@given(angle=st.floats(0, math.tau), distance=st.floats(10, 1000))
def test_a_grab_held_far_outside_a_room_leaves_the_body_inside(lab, most, shape, angle, distance):
    rig = lab.room(6, 6)
    body = rig.add(lab.shape(shape, 0.4), at=(3, 3), mass=1)
    grab(body, (3.1, 3.1), max_force=most).target = Vec2.from_angle(angle) * distance
    path = rig.track(2, lambda: body.position)
    assert ((path > 0) & (path < 6)).all()


@cases(4)
@given(mass=st.floats(0.01, 1000))
def test_a_grab_carries_any_mass_to_its_target(lab, mass):
    rig = lab.world()
    box = rig.box(mass=mass)
    hand = grab(box, (0, 0.4))
    hand.target = (0, 3)
    rig.run(2)
    assert hand.point == pytest.approx((0, 3), abs=0.01)
    assert hand.force.y == pytest.approx(mass * G, rel=0.01)
    hand.target = (4, 3)
    assert rig.track(2, lambda: hand.point.x).max() < 4.5
    assert hand.point == pytest.approx((4, 3), abs=0.05)


def test_a_weak_grab_pulls_with_its_most_force(lab):
    rig = lab.world(WEIGHTLESS)
    box = rig.box(mass=2)
    grab(box, max_force=10).target = (30, 40)
    rig.run(1)
    assert box.velocity == pytest.approx((3, 4), rel=0.005)


def test_a_chain_dragged_by_a_grab_holds_together(lab):
    rig = lab.world()
    bars, joints = chain(rig, line((0, 0), -math.pi / 2, 12, 0.5))
    grab(bars[-1]).target = (30, 5)
    assert rig.track(3, lambda: total_gap(joints)).max() < 0.06


@pytest.mark.parametrize("dt", [1 / 60, 1 / 15])
@pytest.mark.parametrize("spin", [-2, -8, 30])
@pytest.mark.parametrize("anchor", [(-0.09, 0.04), (-0.2, 0), (0.1, 0.1), (0.2, 0.072)])
def test_a_second_hinge_locks_two_spinning_bodies_and_keeps_their_momentum(dt, spin, anchor):
    world = World((0, 0), dt=dt)
    disc = world.add_body(Circle(0.32), angular_velocity=-1.4)
    box = world.add_body(Box(0.31, 0.23), position=(0.06, 0.14), angular_velocity=spin)
    world.add(Hinge(disc, box, (0.03, 0.07)))
    world.add(Hinge(box, disc, anchor))
    reduced = disc.mass * box.mass / (disc.mass + box.mass)
    together = disc.inertia + box.inertia + reduced * box.position.length**2
    expected = (-1.4 * disc.inertia + spin * box.inertia) / together
    for _ in range(30):
        world.step()
    assert world.bodies.angular_velocities == pytest.approx(expected, rel=0.01)
