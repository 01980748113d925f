"""Limits, motors, servos, and the joints that make machines."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, G, cases, heading, headings
from workshop import bar, chain, gear, hinge, inertia, line, pulley, slider, weld, wheel


def arm(lab, gravity=(0, -G), **options):
    """A level bar of 1 kg and 2 m, hinged at one end."""
    rig = lab.world(gravity)
    body = bar(rig, (0, 0), (2, 0))
    return rig, body, hinge(body, None, (0, 0), **options)


@pytest.mark.parametrize("most", [math.inf, 40])
@cases(3)
@given(degrees=st.floats(-400, 400))
@example(degrees=90)
@example(degrees=135)
def test_a_servo_settles_at_its_target(lab, most, degrees):
    target = math.radians(degrees)
    rig, body, joint = arm(lab, target_angle=target, max_torque=most)
    angles = rig.track(3, lambda: joint.angle)
    assert angles[-30:] == pytest.approx(target, abs=0.002)
    assert np.abs(angles).max() < abs(target) + 0.02
    assert joint.torque == pytest.approx(G * math.cos(target), abs=0.05)
    assert body.body.asleep == lab.sleep


def test_a_servo_turns_no_faster_than_its_motor_speed(lab):
    rig, _, joint = arm(lab, target_angle=-2, motor_speed=1)
    angles = rig.track(3, lambda: joint.angle)
    assert (angles[59], angles[-1]) == pytest.approx((-1, -2), abs=0.005)


def test_a_servo_too_weak_for_its_load_hangs_where_its_torque_balances(lab):
    rig, body, joint = arm(lab, target_angle=0.5, max_torque=G / 2)
    body.body.angular_damping = 10
    rig.run(15)
    assert joint.angle == pytest.approx(-math.pi / 3, abs=0.01)


@pytest.mark.parametrize("most", [math.inf, 2000])
def test_an_arm_of_servos_holds_its_pose_under_a_load(lab, most):
    rig = lab.world()
    _, joints = chain(rig, line((0, 0), 0, 4, 1), 10, solid=False)
    targets = [0.8, -0.5, -0.6, 0.4]
    for joint, target in zip(joints, targets, strict=True):
        joint.target_angle, joint.max_torque = target, most
    rig.run(3)
    assert [joint.angle for joint in joints] == pytest.approx(targets, abs=0.005)
    assert np.abs(rig.velocities()).max() < 0.01


@pytest.mark.parametrize("most", [math.inf, 50])
@cases(3)
@given(degrees=st.floats(10, 600), speed=st.floats(4, 30))
@example(degrees=270, speed=4)
def test_a_motor_stops_at_a_limit(lab, most, degrees, speed):
    limit = math.radians(degrees)
    rig, _, joint = arm(lab, limits=(0, limit), motor_speed=speed, max_torque=most)
    angles = rig.track(4, lambda: joint.angle)
    assert angles.max() < limit + 0.01
    assert angles[-30:] == pytest.approx(limit, abs=0.005)
    assert joint.gap < 0.001
    assert joint.torque == pytest.approx(G * math.cos(limit), abs=0.1)
    joint.motor_speed = -speed
    rig.run(4)
    assert joint.angle == pytest.approx(0, abs=0.005)


def test_a_target_beyond_a_limit_stops_at_the_limit(lab):
    rig, _, joint = arm(lab, limits=(-1, 1), target_angle=2)
    rig.run(2)
    assert joint.angle == pytest.approx(1, abs=0.005)


def test_an_arm_falls_on_to_its_limit_and_rests(lab):
    rig, body, joint = arm(lab, limits=(-0.5, math.inf))
    assert rig.track(2, lambda: joint.angle).min() > -0.505
    assert joint.angle == pytest.approx(-0.5, abs=0.002)
    assert joint.torque == pytest.approx(G * math.cos(0.5), rel=0.005)
    assert body.body.asleep == lab.sleep
    joint.limits = None
    assert rig.track(1, lambda: joint.angle).min() < -2


def test_limits_set_around_another_angle_bring_the_arm_there_without_flinging_it(lab):
    rig, body, joint = arm(lab, WEIGHTLESS)
    joint.limits = (1, 3)
    rig.run(2)
    assert joint.angle == pytest.approx(1, abs=0.1)
    assert abs(body.spin) < 0.05


@cases(4)
@given(torque=st.floats(0.5, 4))
def test_a_limited_motor_accelerates_by_torque_over_inertia(lab, torque):
    rig, body, joint = arm(lab, WEIGHTLESS, motor_speed=100, max_torque=torque)
    rig.run(1)
    assert body.spin == pytest.approx(torque / (inertia(body) + 1), rel=0.005)
    assert joint.torque == pytest.approx(torque, rel=0.005)


def test_a_motor_turns_both_its_bodies_and_keeps_angular_momentum(lab):
    rig = lab.world(WEIGHTLESS)
    a, b = rig.ball(mass=1), rig.ball(mass=3)
    hinge(a, b, (0, 0), motor_speed=4)
    rig.run(1)
    assert (a.spin, b.spin) == pytest.approx((3, -1), rel=1e-3)


def test_a_motor_switched_off_lets_its_wheel_coast_and_at_zero_brakes_it(lab):
    rig, body, joint = arm(lab, WEIGHTLESS, motor_speed=3)
    rig.run(0.5)
    joint.motor_speed = None
    rig.run(1)
    assert body.spin == pytest.approx(3, rel=0.002)
    joint.motor_speed, joint.max_torque = 0, inertia(body) + 1
    rig.run(1)
    assert body.spin == pytest.approx(2, rel=0.005)


@cases(5)
@given(angle=headings)
def test_a_slider_runs_down_its_line_without_turning(lab, angle):
    rig, axis = lab.world(), heading(angle)
    box = rig.box(mass=2)
    joint = slider(box, None, axis * 3)
    rig.run(1)
    assert joint.translation == pytest.approx(-G * axis.y / 2, abs=0.002)
    assert (box.position.cross(axis), box.angle) == pytest.approx((0, 0), abs=0.001)
    assert joint.force.length == pytest.approx(2 * G * abs(axis.x), abs=0.05)


def test_a_bead_on_a_turning_line_flies_out_as_cosh(lab):
    rig = lab.world(WEIGHTLESS)
    table = rig.ball(kind="kinematic", angular_velocity=2)
    bead = rig.ball((1, 0), 0.1, velocity=(0, 2), angular_velocity=2)
    slider(bead, table, (1, 0))
    rig.run(1)
    assert bead.position == pytest.approx(heading(2) * math.cosh(2), abs=0.01)


@pytest.mark.parametrize("most", [math.inf, 500])
def test_a_lift_raises_a_crate_to_its_limit(lab, most):
    rig = lab.world()
    deck, crate = rig.box((0, 0), (3, 0.2), mass=1), rig.box((1, 0.6), mass=20)
    joint = slider(deck, None, (0, 1), limits=(0, 2), motor_speed=1, max_force=most)
    rig.run(4)
    assert crate.position.y == pytest.approx(2.6, abs=0.005)
    assert joint.force.y == pytest.approx(21 * G, rel=0.01)
    assert joint.torque == pytest.approx(20 * G, rel=0.01)


def test_a_weld_reports_the_force_and_moment_of_its_load(lab):
    rig = lab.world()
    joint = weld(rig.box((2, 0), mass=3), None, (0, 0))
    rig.run(1)
    assert (*joint.force, joint.torque) == pytest.approx((0, 3 * G, 6 * G), abs=0.05)


def test_a_car_drives_at_the_speed_of_its_wheels_and_sits_on_its_springs(lab):
    rig = lab.world()
    rig.floor()
    chassis = rig.box((0, 1), (3, 0.5), mass=20)
    tyres = [rig.ball((x, 0.4), 0.4, mass=2, friction=1) for x in (-1, 1)]
    joints = [wheel(t, chassis, frequency=5, motor_speed=-10, max_torque=20) for t in tyres]
    rig.run(5)
    assert chassis.velocity == pytest.approx((4, 0), abs=0.02)
    stiffness = (math.tau * 5) ** 2 * 2 * 20 / 22
    assert [j.translation for j in joints] == pytest.approx([10 * G / stiffness] * 2, rel=0.02)


@cases(4)
@given(ratio=st.floats(0.2, 5), sign=st.sampled_from([-1, 1]))
def test_gears_trade_speed_for_torque(lab, ratio, sign):
    rig, ratio = lab.world(), ratio * sign
    a, b = rig.ball((0, 0), mass=2), rig.ball((2, 0), mass=5)
    hinge(a, None, (0, 0), motor_speed=1000, max_torque=1)
    hinge(b, None, (2, 0))
    gear(a, b, ratio)
    rig.run(2)
    assert a.spin == pytest.approx(2 / (inertia(a) + inertia(b) / ratio**2), rel=0.005)
    assert a.angle + ratio * b.angle == pytest.approx(0, abs=0.002)


def test_a_train_of_gears_stays_in_mesh_and_changes_ratio_without_a_jump(lab):
    rig = lab.world()
    cogs = [rig.ball((2 * i, 0)) for i in range(6)]
    axles = [hinge(cog, None, cog.position) for cog in cogs]
    meshes = [gear(cogs[i], cogs[i + 1], 2) for i in range(5)]
    axles[0].motor_speed = 32
    rig.run(10)
    assert [c.angle for c in cogs] == pytest.approx(320 * (-0.5) ** np.arange(6), rel=0.005)
    before, meshes[-1].ratio = cogs[-1].angle, 1
    rig.run(1)
    assert cogs[-1].angle - before == pytest.approx(-2, rel=0.02)


@cases(4)
@given(first=st.floats(0.5, 20), second=st.floats(0.5, 20), ratio=st.sampled_from([1, 2, 0.5]))
@example(first=3, second=2, ratio=1)
def test_an_atwood_machine_accelerates_as_it_should(lab, first, second, ratio):
    rig = lab.world()
    a, b = rig.box((0, 0), mass=first), rig.box((3, 0), mass=second)
    joint = pulley(a, b, 30, ratio=ratio)
    rig.run(1)
    right = G * (first - second / ratio) / (first + second / ratio**2)
    assert -a.velocity.y == pytest.approx(right, rel=0.005, abs=1e-3)
    assert joint.force.y == pytest.approx(first * (G - right), rel=0.005)


def test_a_pulley_goes_slack_when_its_weight_lands(lab):
    rig = lab.world()
    rig.floor()
    a, b = rig.box((0, 2.5), mass=3), rig.box((3, 0.5), mass=1)
    pulley(a, b, 10)
    # It is let go at 4.5 m/s, to within half a step, and flies on for 1 m.
    assert 3.5 - 4.5 * DT / 2 < rig.track(3, lambda: b.position.y).max() < 3.505


def test_a_weight_that_reaches_its_pulley_does_not_explode(lab):
    rig = lab.world()
    a, b = rig.ball((0, 0), 0.1, mass=3), rig.ball((3, 0), 0.1, mass=1)
    joint = pulley(a, b, 1)
    energy = rig.energy_meter()
    assert rig.track(4, energy).max() < 0.5
    assert joint.joint.length_a <= 1.01 * joint.joint.length
