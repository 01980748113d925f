"""Resting contact: heavy on light, tall columns, overlap, squeezing, distance from the origin."""

import random

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, cases, heading, headings, in_order, lattice, seeds


@pytest.mark.parametrize(("ratio", "limit"), [(100, 0.01), (1000, 0.05)])
@cases(4)
@given(st.floats(0.01, 100), st.floats(-0.1, 0.1), st.booleans())
@example(1, 0, True)
def test_heavy_box_does_not_crush_a_light_one(lab, ratio, limit, mass, x, forward):
    rig = lab.world()
    *_, top = in_order(
        forward,
        rig.floor,
        lambda: rig.box((0, 0.5), mass=mass),
        lambda: rig.box((x, 1.5), mass=mass * ratio),
    )
    rig.run(1)
    assert np.abs(rig.track(4, lambda: top.position.y) - 1.5).max() < limit
    assert top.position.x == pytest.approx(x, abs=limit)


def test_heavy_box_laid_on_a_settled_light_one_does_not_crush_it(lab):
    rig = lab.world()
    rig.floor()
    rig.box((0, 0.5), mass=1)
    rig.run(2)
    top = rig.box((0, 1.6), mass=1000)
    rig.run(3)
    assert top.position == pytest.approx((0, 1.5), abs=0.05)


@pytest.mark.parametrize("pattern", ["zigzag", "random", "leaning"])
def test_column_of_twenty_stands(lab, pattern):
    rig, rng = lab.world(), random.Random(pattern)
    offsets = {
        "zigzag": [0.01 * (-1) ** i for i in range(20)],
        "random": [rng.uniform(-0.01, 0.01) for _ in range(20)],
        "leaning": [0.01 * i for i in range(20)],
    }[pattern]
    order = rng.sample(range(20), 20) if pattern == "random" else range(20)
    places = np.array([(offsets[i], i + 0.5) for i in order])
    rig.floor()
    for place in places:
        rig.box(place)
    rig.run(30)
    assert np.abs(rig.positions() - places).max() < 0.25
    assert np.abs(rig.velocities()).max() < 0.05


def test_pyramid_stays_as_it_was_built(lab):
    rig = lab.world()
    rig.floor()
    places = np.array([(i + row / 2, row + 0.5) for row in range(12) for i in range(12 - row)])
    for place in places:
        rig.box(place)
    rig.run(5)
    assert np.abs(rig.positions() - places).max() < 0.02


@pytest.mark.parametrize(("overhang", "falls"), [(-0.05, False), (0.05, True)])
def test_box_topples_only_when_its_centre_is_past_the_edge(lab, overhang, falls):
    rig = lab.world()
    rig.box((-2, -0.5), (4, 1), kind="static")
    box = rig.box((overhang, 0.5))
    rig.run(4)
    assert (box.position.y < 0) == falls


def throw(rig):
    rig.box((0, 5), velocity=(3, 30), angular_velocity=2)


def bounce(rig):
    rig.ball((0, 5), velocity=(1, 0), restitution=0.8)


def slide(rig):
    rig.box((0, 0.5), velocity=(6, 0), friction=0.1)


def stack(rig):
    for i in range(5):
        rig.box((0.01 * (-1) ** i, i + 0.5))


@pytest.mark.parametrize("build", [throw, bounce, slide, stack])
@cases(3)
@given(headings)
def test_motion_is_the_same_a_thousand_kilometres_away(lab, build, angle):
    paths = []
    for origin in [(0, 0), heading(angle) * 1e6]:
        rig = lab.world(origin=origin)
        rig.floor()
        build(rig)
        paths.append(rig.track(4, rig.positions))
    assert np.abs(paths[0] - paths[1]).max() < 0.001


@cases(6)
@given(st.floats(0.05, 1), st.floats(0.05, 1), st.sampled_from([0, 0.5, 1]))
@example(0.5, 0.5, 0)
@example(0.5, 0.5, 1)
def test_two_balls_at_one_point_part_gently(lab, radius, other_radius, e):
    rig = lab.world(WEIGHTLESS)
    a = rig.ball(radius=radius, restitution=e)
    b = rig.ball(radius=other_radius, restitution=e)
    distances = rig.track(3, lambda: (a.position - b.position).length)
    assert distances[-1] > radius + other_radius - 0.01
    assert np.diff(distances, prepend=0).max() / DT < 3.1
    assert (a.velocity - b.velocity).length < 1


def test_box_made_half_in_the_floor_rises_out_without_a_jump(lab):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 0.1), restitution=0.9)
    heights = rig.track(3, lambda: box.position.y)
    assert heights.max() < 0.55
    assert heights[-1] == pytest.approx(0.5, abs=0.005)


@cases(5)
@given(st.floats(0.2, 3), st.sampled_from([0, 0.9, 1]))
def test_ball_squeezed_by_a_paddle_stays_between_it_and_the_floor(lab, speed, e):
    rig = lab.room(6, 6)
    ball = rig.ball((3, 0.5), restitution=e)
    paddle = rig.box((3, 1.75), (5, 1), kind="kinematic")
    down = np.arange(1.75, 1.3, -speed * DT)  # ends a fifth of the way into the ball
    for y in [*down, *[1.3] * 30, *down[::-1]]:
        paddle.move_to((3, y))
        rig.run(DT)
        assert 0 < ball.position.y < y - 0.5
        assert 0 < ball.position.x < 6
        assert ball.velocity.length < 2 * speed + 3
    assert paddle.position == pytest.approx((3, 1.75))


@cases(2)
@given(seeds, st.floats(1, 4))
def test_heavy_crate_pushes_no_ball_through_a_wall(lab, seed, drop):
    rng = random.Random(seed)
    rig = lab.room(9, 16)
    radii = np.array([rng.uniform(0.1, 0.2) for _ in range(400)])
    balls = rig.balls(lattice(400, 9, 9, 0.2, rng), radii, friction=0.4)
    rig.run(2.5)
    surface = rig.positions()[:, 1].max() + 0.2
    mass = 1000 * balls.masses.mean() / lab.scale**2
    crate = rig.box((4.5, surface + 1 + drop), (2, 2), mass=mass)
    path = rig.track(4, rig.positions)
    assert (path > 0).all()
    assert (path < (9, 16)).all()
    assert 0.95 < crate.position.y < surface + 1
