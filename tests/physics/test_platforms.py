"""One-way shapes and chains."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, G, cases, heading, headings, phases


def platform(rig, thin, **options):
    """A one-way platform whose solid top is at y = 0."""
    lab = rig.lab
    up = lab.direction((0, 1))
    shape = (
        lab.segment((-5, 0), (5, 0), one_way=up)
        if thin
        else lab.box(10, 0.4, (0, -0.2), one_way=up)
    )
    return rig.add(shape, **{"kind": "static", **options})


@cases(10)
@given(st.floats(0.1, 10), st.booleans(), st.booleans())
def test_body_jumps_up_through_a_platform_and_lands_on_it(lab, clearance, thin, boxed):
    rig = lab.world()
    platform(rig, thin)
    speed = math.sqrt(2 * G * (2.5 + clearance))
    body = (rig.box if boxed else rig.ball)((0, -2), velocity=(0, speed))
    hits, _, _ = rig.log()
    heights = rig.track(2 * speed / G + 1, lambda: body.position.y)
    assert heights.max() == pytest.approx(0.5 + clearance, abs=0.001)
    assert body.position == pytest.approx((0, 0.5), abs=0.005)
    assert len(hits) == 1


@cases(10)
@given(st.floats(0.05, 1.2), st.booleans(), st.booleans())
def test_jump_that_falls_short_falls_back(lab, shortfall, thin, boxed):
    rig = lab.world()
    platform(rig, thin)
    speed = math.sqrt(2 * G * (2.5 - shortfall))
    body = (rig.box if boxed else rig.ball)((0, -2), velocity=(0, speed))
    rig.run(2)
    assert body.position == pytest.approx((0, -2 + 2 * speed - 2 * G), abs=1e-6)


@pytest.mark.parametrize(("side", "stopped"), [(1, True), (-1, False)], ids=["solid", "open"])
@cases(8)
@given(st.floats(2, 500), phases, st.booleans(), headings)
def test_one_way_shape_turns_with_its_body_and_stops_bullets_from_one_side(
    lab, side, stopped, speed, phase, thin, tilt
):
    rig, away = lab.world(WEIGHTLESS), heading(tilt + math.pi / 2) * side
    platform(rig, thin, angle=tilt)
    start = away * (0.6 + speed * DT * phase)
    ball = rig.ball(start, 0.05, velocity=-away * speed, restitution=1, friction=0)
    rig.run(1)
    assert ball.velocity.dot(away) == pytest.approx(speed if stopped else -speed, rel=0.001)


def test_body_enters_a_platform_from_the_side_unhindered(lab):
    rig = lab.world(WEIGHTLESS)
    platform(rig, thin=False)
    box = rig.box((-7, -0.2), velocity=(5, 0))
    rig.run(3)
    assert box.position == pytest.approx((8, -0.2), abs=1e-6)


def test_rising_one_way_lift_carries_its_load(lab):
    rig = lab.world()
    lift = platform(rig, thin=False, kind="kinematic", velocity=(0, 2))
    box = rig.box((0, 0.6))
    rig.run(0.5)
    assert rig.track(3, lambda: box.position.y - lift.position.y) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("winding", [1, -1])
@pytest.mark.parametrize("side", [1, -1])
def test_chain_is_solid_from_both_sides_in_either_winding(lab, winding, side):
    rig = lab.world(gravity=(0, -G * side))
    rig.add(lab.chain([(x, 0) for x in range(-3, 4)][::winding]), kind="static")
    box = rig.box((0, 3 * side))
    rig.run(2)
    assert box.position == pytest.approx((0, 0.5 * side), abs=0.005)


@pytest.mark.parametrize("loop", [True, False])
def test_loop_closes_a_chain(lab, loop):
    rig = lab.world()
    rig.add(lab.chain([(-2, 0), (-2, 4), (2, 4), (2, 0)], loop=loop), kind="static")
    ball = rig.ball((0, 2))
    rig.run(2)
    assert ball.position.y == pytest.approx(0.5 if loop else 2 - 2 * G, abs=0.005)


def test_ball_settles_in_the_corner_of_a_chain(lab):
    rig = lab.world()
    rig.add(lab.chain([(-3, 3), (0, 0), (3, 3)]), kind="static")
    ball = rig.ball((1, 4), restitution=0.3)
    rig.run(8)
    assert ball.position == pytest.approx((0, 0.5 * math.sqrt(2)), abs=0.005)


def test_ball_slides_up_the_far_side_of_a_smooth_bowl(lab):
    rig = lab.world()
    rim = [heading(angle) * 5 for angle in np.linspace(math.pi, math.tau, 201)]
    rig.add(lab.chain(rim), kind="static")
    start = heading(math.radians(210)) * 4.49
    ball = rig.ball(start, friction=0)
    path = rig.track(3, lambda: ball.position)
    # A corner of δ costs δ² of the kinetic energy: 2.5% in all, or twice that if the velocity
    # turns only once a step.
    climbed = (path[path[:, 0] > 0, 1].max() + 4.5) / (start.y + 4.5)
    assert 0.93 < climbed < 1.001
