"""Sliding, rolling, seams and conveyors."""

import math
import random

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import G, cases, heading, in_order, seeds

from carom import Vec2


def lay_tiles(rig, style, width, seed):
    """A flat floor of 100 flush pieces, from x = 0."""
    lab, order = rig.lab, random.Random(seed).sample(range(100), 100)
    if style == "bodies":
        for i in order:
            rig.box(((i + 0.5) * width, -0.5), (width, 1), kind="static")
    elif style == "shapes":
        rig.add(*[lab.box(width, 1, ((i + 0.5) * width, -0.5)) for i in order], kind="static")
    elif style == "segments":
        rig.add(*[lab.segment((i * width, 0), ((i + 1) * width, 0)) for i in order], kind="static")
    else:
        rig.add(lab.chain([(i * width, 0) for i in range(101)]), kind="static")


def assert_glides(rig, body, distance):
    speed = body.velocity.x
    track = rig.track(distance / abs(speed), lambda: (body.velocity.x, body.position.y, body.angle))
    assert np.abs(track[:, 0] / speed - 1).max() < 0.01
    assert track[:, 1].min() > 0.5 - 0.005
    assert track[:, 1].max() < 0.5 + 0.001
    assert np.abs(track[:, 2]).max() < 0.002


@pytest.mark.parametrize("speed", [1, 20])
def test_frictionless_box_glides_over_a_hundred_tiles(lab, speed):
    rig = lab.world()
    lay_tiles(rig, "bodies", 1, seed=0)
    assert_glides(rig, rig.box((0.5, 0.5), velocity=(speed, 0), friction=0), 98.5)


@pytest.mark.parametrize("style", ["bodies", "shapes", "segments", "chain"])
@cases(5)
@given(st.floats(1, 20), st.floats(0.2, 1), st.booleans(), st.booleans(), seeds)
def test_no_seam_snags_a_slider(lab, style, speed, width, boxed, leftward, seed):
    rig = lab.world()
    lay_tiles(rig, style, width, seed)
    start, velocity = (100 * width - 1, -speed) if leftward else (1, speed)
    make = rig.box if boxed else rig.ball
    body = make((start, 0.5), velocity=(velocity, 0), friction=0)
    assert_glides(rig, body, min(100 * width - 3, 5 * speed))


def test_box_falls_freely_down_a_tiled_wall_that_it_is_pressed_to(lab):
    rig = lab.world(gravity=(-5, -G))
    for i in range(30):
        rig.box((-0.5, -i), kind="static")
    box = rig.box((0.5, 0), friction=0)
    rig.run(2)
    assert box.velocity.y == pytest.approx(-2 * G, rel=0.01)


def test_real_step_between_tiles_stops_a_box(lab):
    rig = lab.world()
    rig.box((0, -0.5), (6, 1), kind="static")
    rig.box((6, -0.4), (6, 1), kind="static")
    box = rig.box((0, 0.25), (2, 0.5), velocity=(1, 0), friction=0)
    rig.run(4)
    assert box.position.x < 2.01


@cases(6)
@given(st.floats(5, 50), st.floats(0.1, 2), st.floats(0.01, 100), st.booleans())
@example(30, 0.5, 1, True)
def test_disc_rolls_down_a_slope_at_two_thirds_g_sin_theta(lab, degrees, radius, mass, forward):
    rig, theta = lab.world(), math.radians(degrees)
    _, disc = in_order(
        forward,
        lambda: rig.floor(angle=-theta),
        lambda: rig.ball(Vec2(0, radius).rotated(-theta), radius, mass=mass),
    )
    rig.run(2)
    speed = disc.velocity.dot(heading(-theta))
    assert speed / 2 == pytest.approx(2 / 3 * G * math.sin(theta), rel=0.001)
    assert -disc.spin * radius == pytest.approx(speed, rel=0.005)


def block_on_slope(lab, friction, slope, mass=1):
    rig, theta = lab.world(), math.atan(slope)
    rig.floor(angle=-theta, friction=friction)
    block = rig.box(Vec2(0, 0.5).rotated(-theta), angle=-theta, friction=friction, mass=mass)
    return rig, lambda: block.position.dot(heading(-theta))


@cases(3)
@given(st.floats(0.1, 0.8), st.floats(0.01, 100))
@example(0.5, 1)
def test_block_holds_just_below_the_friction_angle(lab, friction, mass):
    rig, slid = block_on_slope(lab, friction, 0.99 * friction, mass)
    rig.run(60)
    assert abs(slid()) < 0.001


@cases(5)
@given(st.floats(0.1, 0.8), st.floats(0.01, 100))
@example(0.5, 1)
def test_block_slides_just_above_the_friction_angle(lab, friction, mass):
    rig, slid = block_on_slope(lab, friction, 1.01 * friction, mass)
    rig.run(5)
    acceleration = G * math.cos(math.atan(1.01 * friction)) * 0.01 * friction
    assert slid() == pytest.approx(acceleration * 5**2 / 2, rel=0.5)


@cases(6)
@given(st.floats(0.1, 1), st.floats(0.1, 1), st.floats(2, 6))
def test_sliding_distance_follows_the_geometric_mean_of_the_frictions(lab, mine, floors, speed):
    rig, friction = lab.world(), math.sqrt(mine * floors)
    rig.floor(friction=floors)
    block = rig.box((0, 0.25), (2, 0.5), velocity=(speed, 0), friction=mine)
    rig.run(speed / (friction * G) + 0.5)
    assert block.position.x == pytest.approx(speed**2 / (2 * friction * G), rel=0.02)


@cases(5)
@given(st.floats(0.5, 10), st.floats(0.1, 1))
def test_sliding_disc_ends_rolling_at_two_thirds_of_its_speed(lab, speed, radius):
    rig = lab.world()
    rig.floor()
    disc = rig.ball((0, radius), radius, velocity=(speed, 0))
    rig.run(5)
    assert (disc.velocity.x, -disc.spin * radius) == pytest.approx((2 / 3 * speed,) * 2, rel=0.005)


@cases(5)
@given(st.floats(0.03, 0.2), st.floats(1, 4), st.floats(0.1, 1), st.booleans())
@example(0.05, 2, 0.5, True)
def test_rolling_resistance_stops_a_disc_where_it_should(lab, resistance, speed, radius, on_disc):
    rig = lab.world()
    rig.floor(rolling_resistance=resistance / 2 if on_disc else resistance)
    disc = rig.ball(
        (0, radius),
        radius,
        velocity=(speed, 0),
        angular_velocity=-speed / radius,
        rolling_resistance=resistance if on_disc else 0,
    )
    deceleration = 2 / 3 * resistance * G  # a torque of c·m·g·r on an inertia of 3/2·m·r²
    rig.run(speed / deceleration + 1)
    assert disc.position.x == pytest.approx(speed**2 / (2 * deceleration), rel=0.02)
    assert disc.velocity.length < 1e-3


@pytest.mark.parametrize(("slope", "rolls"), [(0.09, False), (0.11, True)])
def test_rolling_resistance_holds_a_disc_on_a_gentler_slope(lab, slope, rolls):
    rig, theta = lab.world(), math.atan(slope)
    rig.floor(angle=-theta)
    disc = rig.ball(Vec2(0, 0.5).rotated(-theta), rolling_resistance=0.1)
    rig.run(5)
    expected = rolls * 2 / 3 * G * math.cos(theta) * (slope - 0.1) * 5**2 / 2
    assert disc.position.dot(heading(-theta)) == pytest.approx(expected, rel=0.1, abs=0.001)


@pytest.mark.parametrize("speed", [3, -3, 0.02])
def test_conveyor_brings_a_box_up_to_its_speed(lab, speed):
    rig = lab.world()
    belt = rig.floor(surface_speed=speed)
    box = rig.box((0, 0.25), (1, 0.5))
    rig.run(3)
    lag = speed * abs(speed) / (2 * 0.6 * G)
    assert box.velocity.x == pytest.approx(speed, rel=0.001)
    assert box.position.x == pytest.approx(3 * speed - lag, rel=0.01)
    assert belt.position == pytest.approx((0, 0))


def test_underside_of_a_conveyor_runs_the_other_way(lab):
    rig = lab.world(gravity=(0, G))
    rig.floor(surface_speed=2)
    box = rig.box((0, -1.25), (1, 0.5))
    rig.run(2)
    assert box.velocity.x == pytest.approx(-2, rel=0.001)


@pytest.mark.parametrize("floor_first", [True, False])
def test_surface_speeds_add(lab, floor_first):
    rig = lab.world()
    _, tank = in_order(
        floor_first,
        lambda: rig.floor(surface_speed=2),
        lambda: rig.box((0, 0.25), (2, 0.5), surface_speed=1),  # clockwise tracks drive right
    )
    rig.run(2)
    assert tank.velocity.x == pytest.approx(3, rel=0.001)


def test_disc_on_a_conveyor_rolls_at_a_third_of_its_speed(lab):
    rig = lab.world()
    rig.floor(surface_speed=3)
    disc = rig.ball((0, 0.5))
    rig.run(2)
    assert (disc.velocity.x, disc.spin * 0.5) == pytest.approx((1, 2), rel=0.005)
