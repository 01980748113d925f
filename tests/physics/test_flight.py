"""Bodies that touch nothing follow the closed-form path."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import DT, SHAPES, WEIGHTLESS, G, cases, heading, headings, phases

from carom import Circle, Vec2, World


def error_from_parabola(rig, body, seconds=2, g=G):
    start, velocity = np.array(body.position), np.array(body.velocity)
    path = rig.track(seconds, lambda: body.position)
    t = DT * np.arange(1, len(path) + 1)[:, None]
    return np.abs(path - (start + velocity * t + np.array([0, -g]) * t**2 / 2)).max()


@cases(12)
@given(st.sampled_from(SHAPES), st.floats(0.02, 5), st.floats(0, 100), headings, st.floats(-30, 30))
@example("ball", 0.5, 0, 0, 0)
def test_throw_follows_the_parabola(lab, kind, radius, speed, angle, spin):
    rig = lab.world()
    body = rig.add(lab.shape(kind, radius), velocity=heading(angle) * speed, angular_velocity=spin)
    assert error_from_parabola(rig, body) < 1e-6


@cases(8)
@given(st.floats(0.05, 1), st.floats(-30, 30), st.booleans())
def test_fall_one_centimetre_from_a_wall_follows_the_parabola(lab, radius, speed, boxed):
    rig = lab.world()
    rig.box((-0.5, 0), (1, 400), kind="static")
    shape = lab.box(2 * radius, 2 * radius) if boxed else lab.circle(radius)
    body = rig.add(shape, at=(radius + 0.01, 0), velocity=(0, speed))
    assert error_from_parabola(rig, body) < 1e-6


@pytest.mark.parametrize("side", [-1, 1], ids=["over", "under"])
@cases(10)
@given(st.floats(0.05, 0.5), st.floats(6, 60), st.floats(-10, 20), phases)
def test_throw_that_misses_a_wall_top_by_a_centimetre_is_not_deflected(
    lab, side, radius, vx, vy, phase
):
    t = 1 + phase * DT
    nearest = Vec2(vx * t, vy * t - G * t**2 / 2)
    away = Vec2(G * t - vy, vx).normalized() * side
    tip = nearest + away * (radius + 0.01)
    rig = lab.world()
    rig.add(lab.box(1, 0.002, (0.5, 0)), at=tip, angle=away.angle, kind="static")
    ball = rig.ball(radius=radius, velocity=(vx, vy), restitution=0.5)
    hits, _, _ = rig.log()
    assert error_from_parabola(rig, ball) < 1e-6
    assert hits == []


def test_centre_of_mass_of_a_lopsided_spinning_body_follows_the_parabola(lab):
    rig = lab.world()
    shapes = lab.box(1, 1, (1, 0)), lab.box(1, 3, (3, 0))
    body = rig.add(*shapes, velocity=(3, 8), angular_velocity=7)
    rig.run(2)
    assert rig.metres(body.body.center_of_mass) == pytest.approx((2.5 + 6, 16 - 2 * G), abs=1e-6)
    assert body.position == pytest.approx(Vec2(8.5, 16 - 2 * G) - heading(14) * 2.5, abs=1e-6)


def test_long_fall_meets_no_speed_cap(lab):
    rig = lab.world()
    ball = rig.ball()
    rig.run(60)
    assert ball.velocity == pytest.approx((0, -60 * G), abs=1e-6)
    assert ball.position == pytest.approx((0, -G * 60**2 / 2), abs=1e-6)


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("spin", [200, -1000])
def test_fast_spin_meets_no_cap_and_the_angle_does_not_wrap(lab, kind, spin):
    rig = lab.world(WEIGHTLESS)
    body = rig.add(lab.shape(kind, 0.5), angular_velocity=spin)
    rig.run(2)
    assert (body.spin, body.angle) == pytest.approx((spin, 2 * spin))


@cases(4)
@given(st.floats(1e-4, 0.05), headings)
@example(0.04, 0)
def test_drifting_ball_never_falls_asleep(lab, speed, angle):
    rig = lab.world(WEIGHTLESS)
    ball = rig.ball(velocity=heading(angle) * speed)
    assert not rig.track(10, lambda: ball.body.asleep).any()
    assert ball.position == pytest.approx(heading(angle) * speed * 10, abs=1e-6)


def test_slowly_turning_box_keeps_turning(lab):
    rig = lab.world(WEIGHTLESS)
    box = rig.box(angular_velocity=0.01)
    rig.run(10)
    assert box.angle == pytest.approx(0.1)


@pytest.mark.parametrize("scale", [0, 0.001, 0.5, -2])
def test_gravity_scale_multiplies_gravity(lab, scale):
    rig = lab.world()
    assert error_from_parabola(rig, rig.ball(gravity_scale=scale), g=G * scale) < 1e-6


def test_default_gravity_points_down_the_screen():
    from_rest = 9.81 / 2
    for world, fall in [(World(), -from_rest), (World.screen(800, 600), 100 * from_rest)]:
        ball = world.add_body(Circle(5), position=(400, 50))
        for _ in range(60):
            world.step()
        assert ball.position == pytest.approx((400, 50 + fall), abs=1e-6)
        assert world.time == pytest.approx(1)


@cases(5)
@given(st.lists(st.floats(1e-4, 0.1), min_size=5, max_size=30))
def test_uneven_steps_follow_the_parabola(lab, steps):
    rig = lab.world()
    ball = rig.ball(velocity=(2, 5))
    for dt in steps:
        rig.world.step(dt)
    t = math.fsum(steps)
    assert ball.position == pytest.approx((2 * t, 5 * t - G * t**2 / 2), abs=1e-6)
