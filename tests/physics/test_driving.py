"""Forces, impulses, torques, damping, speed limits and kinematic bodies."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, G, cases, heading, headings

from carom import Vec2

masses = st.floats(0.01, 1000)
BOX_INERTIA = (2**2 + 1**2) / 12  # of a 2 by 1 box, per unit mass


@cases(5)
@given(masses, st.floats(0.001, 100), headings)
def test_steady_force_gives_the_parabola(lab, mass, size, angle):
    rig, acceleration = lab.world(), heading(angle) * size
    ball = rig.ball(mass=mass)
    rig.world.on_step(lambda dt: ball.force(acceleration * mass))
    rig.run(2)
    total = acceleration + Vec2(0, -G)
    assert ball.velocity == pytest.approx(total * 2, abs=1e-6)
    assert ball.position == pytest.approx(total * 2**2 / 2, abs=1e-6)


def test_forces_add_up_and_last_one_call(lab):
    rig = lab.world(WEIGHTLESS)
    ball = rig.ball(mass=2)
    ball.force((60, 0))
    ball.force((60, 240))
    rig.run(1)
    assert ball.velocity == pytest.approx((1, 2))


def test_force_acts_on_every_step_of_an_advance(lab):
    rig = lab.world(WEIGHTLESS)
    ball = rig.ball(mass=1)
    ball.force((60, 0))
    rig.world.advance(6.5 * DT)
    rig.world.advance(6 * DT)
    assert ball.velocity == pytest.approx((6, 0))


def test_force_is_cleared_by_a_call_that_took_no_step(lab):
    rig = lab.world(WEIGHTLESS)
    ball = rig.ball(mass=1)
    ball.force((60, 0))
    rig.world.advance(0.1 * DT)
    rig.run(0.1)
    assert ball.velocity == (0, 0)


def test_group_forces_act_on_each_body(lab):
    rig = lab.world(WEIGHTLESS)
    group = rig.balls([(0, 0), (5, 0), (10, 0)], np.array([0.5, 1, 2]))
    wanted = np.array([lab.vector(v) for v in [(1, 0), (0, 2), (-3, 1)]])
    group.apply_forces(wanted / DT * group.masses[:, None])
    rig.run(3 * DT)
    assert group.velocities == pytest.approx(wanted)


@cases(6)
@given(masses, headings, headings, st.booleans())
def test_push_off_centre_moves_and_spins(lab, mass, aim, where, as_force):
    rig, kick, arm = lab.world(WEIGHTLESS), heading(aim) * 0.1, heading(where) * 0.5
    box = rig.box((3, 4), (2, 1), mass=mass)
    if as_force:
        box.force(kick * mass / DT, at=Vec2(3, 4) + arm)
        rig.run(DT)
    else:
        box.impulse(kick * mass, at=Vec2(3, 4) + arm)
    assert box.velocity == pytest.approx(kick, abs=1e-7)
    assert box.spin == pytest.approx(arm.cross(kick) / BOX_INERTIA, abs=1e-7)


@cases(4)
@given(masses, st.floats(-20, 20))
def test_steady_torque_spins_up_evenly(lab, mass, rate):
    rig = lab.world(WEIGHTLESS)
    box = rig.box(size=(2, 1), mass=mass)
    rig.world.on_step(lambda dt: box.torque(rate * mass * BOX_INERTIA))
    rig.run(1)
    assert (box.spin, box.angle) == pytest.approx((rate, rate / 2), abs=1e-6)
    assert box.position == pytest.approx((0, 0), abs=1e-9)


def test_fixed_rotation_resists_torques_and_impacts(lab):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 2), angle=0.3, fixed_rotation=True)
    box.torque(100)
    box.impulse((1, 0), at=(0, 2.5))
    rig.run(2)
    assert box.angle == pytest.approx(0.3)
    assert box.position.y == pytest.approx((math.cos(0.3) + math.sin(0.3)) / 2, abs=0.005)


@pytest.mark.parametrize(("share", "acceleration"), [(0.95, 0), (1.5, 3)])
def test_push_must_beat_friction(lab, share, acceleration):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 0.25), (2, 0.5), mass=4)
    rig.run(2)
    rig.world.on_step(lambda dt: box.force((share * 0.6 * 4 * G, 0)))
    rig.run(1)
    assert box.velocity.x == pytest.approx(acceleration, rel=0.01, abs=1e-3)


@cases(8)
@given(st.floats(0.01, 10), st.floats(0.01, 10), st.sampled_from([30, 60, 240]))
def test_damping_is_exponential_at_any_step(lab, linear, angular, rate):
    rig = lab.world(WEIGHTLESS)
    ball = rig.ball(
        velocity=(3, 4), angular_velocity=5, linear_damping=linear, angular_damping=angular
    )
    for _ in range(rate):
        rig.world.step(1 / rate)
    assert ball.velocity == pytest.approx(Vec2(3, 4) * math.exp(-linear))
    assert ball.spin == pytest.approx(5 * math.exp(-angular))
    assert ball.position.length == pytest.approx(5 * -math.expm1(-linear) / linear, rel=0.01)


def test_damping_is_the_same_while_sliding(lab):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 0.5), velocity=(5, 0), friction=0, linear_damping=1)
    rig.run(2)
    assert box.velocity.x == pytest.approx(5 * math.exp(-2), rel=0.001)


def test_huge_damping_never_reverses_a_velocity(lab):
    rig = lab.world(WEIGHTLESS)
    ball = rig.ball(velocity=(5, 0), linear_damping=1e4)
    speeds = rig.track(0.1, lambda: ball.velocity.x)
    assert ((speeds >= 0) & (speeds < 1e-6)).all()


@pytest.mark.parametrize("damping", [1, 5])
def test_damped_fall_reaches_terminal_speed(lab, damping):
    rig = lab.world()
    ball = rig.ball(linear_damping=damping)
    rig.run(12 / damping)
    assert ball.velocity.y == pytest.approx(-G / damping, rel=0.005)


@cases(5)
@given(st.floats(0.5, 20), headings)
def test_max_speed_limits_the_speed_and_keeps_the_direction(lab, limit, angle):
    rig = lab.world(gravity=heading(angle) * 50)
    ball = rig.ball(max_speed=limit)
    path = rig.track(1, lambda: (*ball.position, ball.velocity.length))
    assert path[:, 2].max() <= limit * (1 + 1e-6)
    assert np.hypot(*np.diff(path[:, :2], axis=0).T).max() <= limit * DT * 1.01
    assert ball.velocity == pytest.approx(heading(angle) * limit, abs=1e-6 * limit)


def test_max_speed_holds_after_a_bumper(lab):
    rig = lab.room(4, 4, WEIGHTLESS)
    ball = rig.ball((2, 2), velocity=(3, 4), restitution=2, friction=0, max_speed=8)
    speeds = rig.track(3, lambda: ball.velocity.length)
    assert speeds.max() == pytest.approx(8)


def test_kinematic_body_keeps_its_course_whatever_it_meets(lab):
    rig = lab.world()
    rig.floor()
    rig.box((3, 1), kind="static")
    crate = rig.box((6, 0.5), mass=1000)
    plough = rig.box((0, 0.6), kind="kinematic", velocity=(2, 0))
    spinner = rig.box((0, 9), kind="kinematic", angular_velocity=3)
    rig.run(5)
    assert (*plough.position, plough.angle) == pytest.approx((10, 0.6, 0), abs=1e-6)
    assert (*spinner.position, spinner.angle) == pytest.approx((0, 9, 15), abs=1e-6)
    assert crate.position.x == pytest.approx(11, abs=0.02)


@pytest.mark.parametrize("velocity", [(2, 0), (0, 2), (0, -2), (0.01, 0)])
def test_moving_platform_carries_a_box(lab, velocity):
    rig = lab.world()
    deck = rig.floor(10, kind="kinematic", velocity=velocity)
    box = rig.box((0, 0.5), velocity=velocity)
    offsets = rig.track(4, lambda: box.position - deck.position)
    assert np.abs(offsets - (0, 0.5)).max() < 0.005


@cases(5)
@given(st.floats(-5, 5), st.floats(-5, 5), st.floats(-7, 7), st.sampled_from([DT, 0.005, 0.05]))
def test_move_to_arrives_in_one_step_and_stays(lab, x, y, angle, dt):
    rig = lab.world()
    paddle = rig.add(lab.box(1, 1, (2, 0)), kind="kinematic")
    paddle.move_to((x, y), angle)
    assert paddle.position == (0, 0)
    for _ in range(3):
        rig.world.step(dt)
        assert (*paddle.position, paddle.angle) == pytest.approx((x, y, angle), abs=1e-6)


def test_move_to_strikes_with_the_speed_of_the_move(lab):
    rig = lab.world(WEIGHTLESS)
    paddle, ball = rig.box(kind="kinematic"), rig.ball((1.52, 0), restitution=1)
    for i in range(1, 21):
        paddle.move_to((3 * i * DT, 0))
        rig.run(DT)
    assert ball.velocity == pytest.approx((6, 0), abs=0.03)


def test_changing_kind_freezes_and_frees_a_body(lab):
    rig = lab.world()
    box = rig.box(mass=3)
    rig.run(1)
    box.body.kind = "static"
    rig.run(1)
    assert (box.position.y, box.mass) == pytest.approx((-5, math.inf))
    box.body.kind = "dynamic"
    rig.run(1)
    assert (box.position.y, box.mass) == pytest.approx((-10, 3))


@pytest.mark.parametrize("damping", [0.5, 6, 200])
def test_damped_box_rests_with_its_whole_weight(lab, damping):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 0.5), linear_damping=damping)
    rig.run(0.4)
    weight = box.body.mass * rig.world.gravity.length
    assert rig.world.contacts.forces.sum() == pytest.approx(weight, rel=0.005)
