"""Impacts obey the coefficient of restitution and the conservation laws."""

import math
import random

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, G, apexes, cases, heading, headings, in_order, phases, seeds

from carom import Vec2


def fall_time(height):
    return math.sqrt(2 * height / G)


@cases(3)
@given(st.floats(0.5, 3), st.floats(0.05, 1), st.booleans())
@example(5, 0.5, True)
def test_elastic_ball_returns_to_its_height_a_hundred_times(lab, drop, radius, floor_first):
    rig = lab.world()
    _, ball = in_order(
        floor_first, rig.floor, lambda: rig.ball((0, drop + radius), radius, restitution=1)
    )
    tops = apexes(rig.track(201 * fall_time(drop), lambda: ball.position.y - radius))
    assert len(tops) == 100
    assert tops == pytest.approx(drop, rel=0.005)


@cases(10)
@given(st.floats(0.2, 1.3), st.floats(1, 20), st.floats(0.05, 1), st.floats(0.01, 1000))
@example(0.3, 5, 0.5, 1)
@example(0.5, 5, 0.5, 1)
@example(0.9, 5, 0.5, 1)
def test_first_apex_is_restitution_squared(lab, e, drop, radius, mass):
    rig = lab.room(4, 40)
    ball = rig.ball((2, drop + radius), radius, restitution=e, mass=mass)
    heights = rig.track((1 + 1.5 * e) * fall_time(drop) + 0.05, lambda: ball.position.y - radius)
    assert apexes(heights)[0] / drop == pytest.approx(e**2, abs=0.005)


@pytest.mark.parametrize("e", [0.3, 0.5, 0.9])
def test_ball_reports_one_hit_per_bounce_and_comes_to_rest(lab, e):
    rig = lab.room(4, 8)
    ball = rig.ball((2, 5.5), restitution=e)
    hits, _, _ = rig.log()
    rig.run((1 + e) / (1 - e) * fall_time(5) + 1)  # the sum of all the flights, and a second
    expected = [10 * e**k for k in range(30) if 10 * e**k > 1]
    speeds = [hit.speed / lab.scale for hit in hits]
    assert speeds[: len(expected)] == pytest.approx(expected, rel=0.02)
    assert speeds == sorted(speeds, reverse=True)

    hits.clear()
    assert rig.track(2, lambda: ball.velocity.length).max() < 1e-3
    assert ball.position == pytest.approx((2, 0.5), abs=0.005)
    assert ball.body.asleep == lab.sleep
    assert hits == []


@pytest.mark.parametrize(("ball_e", "floor_e"), [(0, 0.8), (0.8, 0.3), (0.8, 0.8)])
def test_restitution_mixes_as_the_larger(lab, ball_e, floor_e):
    rig = lab.world()
    rig.floor(restitution=floor_e)
    ball = rig.ball((0, 5.5), restitution=ball_e)
    heights = rig.track(2.5, lambda: ball.position.y - 0.5)
    assert apexes(heights)[0] / 5 == pytest.approx(0.64, abs=0.005)


@cases(8)
@given(st.floats(0.1, 30), st.floats(2, 90), headings, phases)
@example(0.3, 90, 0, 0.5)
@example(0.3, 88, 0, 0.5)
@example(0.3, 2, 0, 0.5)
def test_elastic_ball_leaves_a_wall_mirrored(lab, speed, degrees, tilt, phase):
    rig = lab.world(WEIGHTLESS)
    rig.floor(400, angle=tilt)
    along, into = heading(math.radians(degrees)) * speed
    start = Vec2(0, 0.5 + 0.03 + into * phase * DT)
    ball = rig.ball(
        start.rotated(tilt), velocity=Vec2(along, -into).rotated(tilt), restitution=1, friction=0
    )
    rig.run(0.03 / into + 0.5)
    assert ball.velocity.rotated(-tilt) == pytest.approx((along, into), abs=1e-5 * speed)


def assert_bounces_straight_up(rig, ball, e, drop):
    x, top = ball.position
    path = rig.track((1 + 1.5 * e) * fall_time(drop), lambda: ball.position)
    rising = path[round(fall_time(drop) / DT) + 1 :, 1]
    assert (rising.max() - (top - drop)) / drop == pytest.approx(e**2, abs=0.02)
    assert path[:, 0] == pytest.approx(x, abs=0.002 * drop)


@cases(8)
@given(st.floats(0.3, 1), st.floats(1, 8), st.floats(0.1, 0.5), st.booleans())
@example(0.9, 5, 0.5, True)
def test_ball_bounces_off_a_grounded_box_as_off_the_ground(lab, e, drop, radius, forward):
    rig = lab.world()
    *_, ball = in_order(
        forward,
        rig.floor,
        lambda: rig.box((0, 0.5), mass=1),
        lambda: rig.ball((0, 1 + radius + drop), radius, mass=1, restitution=e),
    )
    assert_bounces_straight_up(rig, ball, e, drop)


@cases(5)
@given(st.integers(2, 6), st.floats(0.5, 0.95), st.floats(1, 5), st.booleans())
def test_ball_bounces_off_a_resting_stack_and_leaves_it_standing(lab, count, e, drop, forward):
    rig = lab.world()
    rig.floor()
    places = [(0, 0.5 + i) for i in range(count)][:: 1 if forward else -1]
    boxes = [rig.box(place) for place in places]
    rig.run(2)
    ball = rig.ball((0, count + 0.3 + drop), 0.3, restitution=e)
    assert_bounces_straight_up(rig, ball, e, drop)
    assert np.array([box.position for box in boxes]) == pytest.approx(np.array(places), abs=0.01)


@cases(10)
@given(st.floats(0.3, 1), st.floats(1, 8), st.floats(-0.05, 0.05), st.booleans())
@example(0.9, 5, 0, True)
def test_ball_bounces_straight_up_from_the_seam_of_two_tiles(lab, e, drop, x, forward):
    rig = lab.world()
    *_, ball = in_order(
        forward,
        lambda: rig.box((-0.5, -0.5), kind="static"),
        lambda: rig.box((0.5, -0.5), kind="static"),
        lambda: rig.ball((x, 0.25 + drop), 0.25, restitution=e),
    )
    assert_bounces_straight_up(rig, ball, e, drop)


@cases(20)
@given(st.floats(0.05, 20), st.floats(0.1, 0.9), st.floats(0.5, 50), phases, st.booleans())
@example(2, 0.5, 5, 0.3, True)
def test_oblique_elastic_hit_matches_the_textbook(lab, mass, offset, speed, phase, forward):
    rig = lab.world(WEIGHTLESS)
    elastic = {"restitution": 1, "friction": 0}
    normal = Vec2(math.sqrt(1 - offset**2), offset)
    start = -normal - Vec2(speed * DT * (10 + phase), 0)
    a, b = in_order(
        forward,
        lambda: rig.ball(start, 0.4, velocity=(speed, 0), mass=1, **elastic),
        lambda: rig.ball((0, 0), 0.6, mass=mass, **elastic),
    )
    energy = rig.energy_meter()
    rig.run(0.5)
    impulse = normal * (2 * mass / (1 + mass) * speed * normal.x)
    assert rig.momentum() == pytest.approx((speed, 0), abs=1e-5 * speed)
    assert energy() == pytest.approx(speed**2 / 2, rel=1e-5)
    for body, expected in [(a, Vec2(speed, 0) - impulse), (b, impulse)]:
        turn = math.atan2(expected.cross(body.velocity), expected.dot(body.velocity))
        assert abs(math.degrees(turn)) < 0.1


@cases(10)
@given(st.floats(0, 1), st.floats(0.05, 20), st.floats(0.5, 50), phases)
def test_head_on_hit_separates_at_restitution_times_the_approach(lab, e, mass, speed, phase):
    rig = lab.world(WEIGHTLESS)
    a = rig.ball((-1 - speed * DT * (3 + phase), 0), velocity=(speed, 0), mass=1, restitution=e)
    b = rig.ball(mass=mass)
    rig.run(0.5)
    assert b.velocity.x - a.velocity.x == pytest.approx(e * speed, abs=0.005 * speed)
    assert rig.momentum() == pytest.approx((speed, 0), abs=1e-5 * speed)


@pytest.mark.parametrize("gap", [0, 0.001, -0.001])
@pytest.mark.parametrize("moving", [1, 2])
@pytest.mark.parametrize("count", [5, 50])
@cases(3)
@given(st.floats(0.5, 10), st.floats(0.1, 0.5), phases, seeds)
@example(2, 0.5, 0.5, 0)
def test_cradle_sends_out_as_many_as_came_in(lab, count, moving, gap, speed, radius, phase, seed):
    rig = lab.world(WEIGHTLESS)
    run_up = speed * DT * (5 + phase)
    balls = {}
    for i in random.Random(seed).sample(range(count), count):
        x, v = i * (2 * radius + gap), 0
        if i < moving:
            x, v = x - run_up, speed
        balls[i] = rig.ball((x, 0), radius, velocity=(v, 0), restitution=1, friction=0)
    rig.run(1)
    expected = [(0, 0)] * (count - moving) + [(speed, 0)] * moving
    velocities = np.array([balls[i].velocity for i in range(count)])
    assert velocities == pytest.approx(np.array(expected), abs=0.01 * speed)


def test_cradle_that_has_lain_still_passes_the_blow_on(lab):
    rig = lab.world()
    rig.floor()
    elastic = {"restitution": 1, "friction": 0}
    row = [rig.ball((i, 0.5), **elastic) for i in range(4)]
    rig.run(2)
    striker = rig.ball((-1.51, 0.5), velocity=(2, 0), **elastic)
    rig.run(1)
    assert [ball.velocity.x for ball in [striker, *row]] == pytest.approx([0, 0, 0, 0, 2], abs=0.02)


@cases(10)
@given(st.floats(0.3, 1), st.floats(-5, 5), st.floats(-30, 30), st.floats(0.05, 1), phases)
def test_spinning_ball_grips_or_slips_as_coulomb_says(lab, e, vx, spin, friction, phase):
    rig = lab.world(WEIGHTLESS)
    rig.floor(friction=friction)
    ball = rig.ball(
        (0, 0.5 + 5 * DT * (3 + phase)),
        velocity=(vx, -5),
        angular_velocity=spin,
        restitution=e,
        friction=friction,
    )
    rig.run(0.3)
    # Per unit mass, a third of the slip stops a disc's contact point.
    limit = friction * (1 + e) * 5
    grip = np.clip(-(vx + 0.5 * spin) / 3, -limit, limit)
    assert ball.velocity == pytest.approx((vx + grip, 5 * e), abs=0.05)
    assert ball.spin * 0.5 == pytest.approx(spin * 0.5 + 2 * grip, abs=0.1)


@cases(6)
@given(st.floats(0.3, 1), st.floats(1, 8), st.floats(0.3, 3))
def test_box_dropped_flat_bounces_flat(lab, e, drop, width):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 0.5 + drop), (width, 1), restitution=e)
    assert_bounces_straight_up(rig, box, e, drop)
    assert box.angle == pytest.approx(0, abs=0.01)


@cases(6)
@given(st.floats(0.5, 20), st.floats(0, 1), phases)
def test_kinematic_bat_sends_a_ball_off_at_one_plus_e_times_its_speed(lab, speed, e, phase):
    rig = lab.world(WEIGHTLESS)
    bat = rig.box((-1 - speed * DT * (3 + phase), 0), (1, 4), kind="kinematic", velocity=(speed, 0))
    ball = rig.ball(restitution=e)
    rig.run(0.5)
    assert ball.velocity == pytest.approx(((1 + e) * speed, 0), abs=0.005 * speed)
    assert bat.velocity == pytest.approx((speed, 0))
