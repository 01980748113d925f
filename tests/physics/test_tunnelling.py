"""Nothing passes through anything, however fast."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import DT, SHAPES, WEIGHTLESS, cases, heading, headings, in_order, phases, seeds

from carom import Hinge, Polygon, Vec2

PHASES = np.arange(50) / 50


def barrier(lab, kind):
    """A long, thin shape on the y axis."""
    if kind == "wall":
        return lab.box(0.1, 400)
    if kind == "segment":
        return lab.segment((0, -200), (0, 200))
    return lab.chain([(0, y) for y in range(-200, 201, 20)])


@pytest.mark.parametrize("kind", ["wall", "segment", "chain"])
@cases(6)
@given(st.sampled_from(SHAPES), st.floats(20, 1000), st.floats(-1, 1), phases, headings)
@example("ball", 300, 0, 0, 0)
def test_no_bullet_passes_a_thin_barrier(lab, kind, shape, speed, aim, e, tilt):
    rig = lab.world(WEIGHTLESS)
    rig.add(barrier(lab, kind), kind="static", angle=tilt)
    velocity = heading(aim) * speed
    for i, phase in enumerate(PHASES):
        start = Vec2(-0.2 - velocity.x * DT * (1 + phase), i - 25)
        rig.add(
            lab.shape(shape, 0.05),
            at=start.rotated(tilt),
            velocity=velocity.rotated(tilt),
            restitution=e,
        )
    assert rig.track(6 * DT, lambda: rig.positions() @ np.array(heading(tilt))).max() < 0


@cases(3)
@given(st.floats(50, 600), st.floats(0.01, 10), phases, st.booleans())
@example(300, 0.2, 0, True)
def test_no_bullet_passes_a_dynamic_plank(lab, speed, mass, e, forward):
    rig = lab.world(WEIGHTLESS)
    pairs = [
        in_order(
            forward,
            lambda i=i, phase=phase: rig.ball(
                (-0.2 - speed * DT * phase, 5 * i), 0.05, velocity=(speed, 0), restitution=e
            ),
            lambda i=i: rig.box((0, 5 * i), (0.1, 2), mass=mass),
        )
        for i, phase in enumerate(PHASES)
    ]
    leads = rig.track(6 * DT, lambda: [plank.position.x - b.position.x for b, plank in pairs])
    assert leads.min() > 0
    for ball, plank in pairs:
        momentum = ball.velocity * ball.mass + plank.velocity * mass
        assert momentum / ball.mass == pytest.approx((speed, 0), abs=1e-5 * speed)


@cases(10)
@given(st.floats(50, 600), st.floats(-0.8, 0.8), phases)
def test_bullet_off_centre_sets_a_plank_spinning(lab, speed, arm, phase):
    rig = lab.world(WEIGHTLESS)
    plank = rig.box(size=(0.1, 2), mass=1)
    start = (-0.2 - speed * DT * phase, arm)
    rig.ball(start, 0.05, velocity=(speed, 0), mass=0.01, restitution=1, friction=0)
    rig.run(4 * DT)
    inertia = (0.1**2 + 2**2) / 12
    impulse = 2 * speed / (1 / 0.01 + 1 + arm**2 / inertia)
    assert plank.velocity.x == pytest.approx(impulse, rel=0.01)
    assert plank.spin * inertia == pytest.approx(-arm * impulse, abs=0.01 * impulse)


@cases(4)
@given(st.floats(50, 600), st.floats(0, 600), st.floats(0.1, 10), phases)
@example(300, 300, 1, 0)
@example(300, 300, 1, 1)
def test_fast_balls_never_pass_through_each_other(lab, speed, other_speed, mass, e):
    rig = lab.world(WEIGHTLESS)
    pairs = []
    for i, phase in enumerate(PHASES):
        start = -0.2 - (speed + other_speed) * DT * phase
        a = rig.ball((start, i), 0.05, velocity=(speed, 0), mass=1, restitution=e)
        pairs.append((a, rig.ball((0, i), 0.05, velocity=(-other_speed, 0), mass=mass)))
    assert rig.track(6 * DT, lambda: [b.position.x - a.position.x for a, b in pairs]).min() > 0
    scale = speed + mass * other_speed
    for a, b in pairs:
        momentum = a.velocity + b.velocity * mass
        assert momentum == pytest.approx((speed - mass * other_speed, 0), abs=1e-5 * scale)


@cases(8)
@given(phases)
def test_fast_balls_on_crossing_paths_collide(lab, phase):
    rig = lab.world(WEIGHTLESS)
    back = 300 * DT * (1 + phase)
    a = rig.ball((-back, 0), 0.05, velocity=(300, 0), restitution=1, friction=0)
    b = rig.ball((0, -back), 0.05, velocity=(0, 300), restitution=1, friction=0)
    rig.run(4 * DT)
    assert (*a.velocity, *b.velocity) == pytest.approx((0, 300, 300, 0), abs=3)


@cases(8)
@given(phases)
def test_ball_struck_by_a_bullet_does_not_pass_the_wall_behind_it(lab, phase):
    rig = lab.world(WEIGHTLESS)
    rig.add(barrier(lab, "segment"), kind="static")
    rig.ball((-0.5, 0), 0.05, restitution=1)
    rig.ball((-1 - 300 * DT * phase, 0), 0.05, velocity=(300, 0), restitution=1)
    x = rig.track(6 * DT, lambda: rig.positions()[:, 0])
    assert x.max() < 0
    assert (x[:, 1] < x[:, 0]).all()


@cases(4)
@given(seeds, st.sampled_from([1, 0.5]))
def test_bullets_stay_in_a_small_room_of_thin_walls(lab, seed, e):
    rig = lab.world()
    rig.add(lab.chain([(0, 0), (3, 0), (3, 3), (0, 3)], loop=True), kind="static")
    rig.scatter(3, 3, 3, seed, speed=300, restitution=e)
    assert np.abs(rig.track(1, rig.positions) - 1.5).max() < 1.5


@cases(8)
@given(st.floats(20, 300), phases)
def test_fast_kinematic_paddle_does_not_pass_through_a_ball(lab, speed, phase):
    rig = lab.world(WEIGHTLESS)
    start = (-0.2 - speed * DT * phase, 0)
    paddle = rig.box(start, (0.1, 2), kind="kinematic", velocity=(speed, 0))
    ball = rig.ball(radius=0.05)
    assert rig.track(6 * DT, lambda: ball.position.x - paddle.position.x).min() > 0


@cases(8)
@given(st.floats(20, 60), st.floats(0.3, 1.2))
def test_fast_flipper_strikes_a_ball(lab, spin, angle):
    rig = lab.world(WEIGHTLESS)
    rig.add(lab.box(2, 0.05, (1, 0)), kind="kinematic", angular_velocity=spin)
    ball = rig.ball(heading(angle) * 1.5, 0.05, restitution=1, friction=0)
    rig.run(math.ceil(angle / spin / DT + 1) * DT)
    assert ball.velocity.length == pytest.approx(2 * 1.5 * spin, rel=0.05)


@cases(8)
@given(st.floats(2, 20), st.integers(3, 12), st.floats(0.03, 0.2), st.booleans(), st.booleans())
def test_a_turning_drum_keeps_what_it_carries(lab, spin, sides, size, motor, ball):
    outer, inner = (
        [lab.vector(heading(math.tau * i / sides) * radius) for i in range(sides)]
        for radius in (2.22, 2)
    )
    rig, kind = lab.world(), "dynamic" if motor else "kinematic"
    drum = rig.add(Polygon(outer, holes=[inner]), kind=kind, angular_velocity=spin)
    if motor:
        rig.world.add(Hinge(drum.body, None, rig.point((0, 0)), motor_speed=lab.up * spin))
    shape = lab.shape("ball" if ball else "box", size)
    load = rig.add(shape, at=(1.95 - 2.2 * size, 0), velocity=(0, 1.9 * spin))
    assert rig.track(3, lambda: load.position.length).max() < 2


@cases(40)
@given(st.floats(20, 300), st.floats(0.2, 2), headings, st.sampled_from([0, 0.5]))
def test_a_thrown_stick_does_not_cartwheel_through_a_wall(lab, speed, length, angle, e):
    rig = lab.world(WEIGHTLESS)
    rig.box((5, 0), (0.1, 2000), kind="static")
    stick = rig.box((0, 0), (length, 0.02), velocity=(speed, 0), angle=angle, restitution=e)
    assert rig.track(0.5, lambda: stick.position.x).max() < 5


@cases(2)
@given(seeds, st.sampled_from([0, 0.4, 0.8]))
def test_hundreds_of_mixed_bodies_stay_in_a_closed_chain(metres, seed, e):
    rig = metres.world()
    rig.add(metres.chain([(0, 0), (12, 0), (12, 30), (0, 30)], loop=True), kind="static")
    rig.scatter(600, 12, 30, seed, speed=20, restitution=e)
    rig.run(4)
    assert ((rig.positions() > 0) & (rig.positions() < (12, 30))).all()
