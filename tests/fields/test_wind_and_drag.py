"""In pixels, a lab's masses are scale² times larger, and so its forces scale³ times."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, G, cases, heading, headings

from carom import Circle, Drag, Jitter, Polygon, Vec2, Wind, World

strengths = st.just(0.0) | st.floats(-3, 300).map(lambda power: 10.0**power)


def wind(lab, force, **options):
    return Wind(lab.vector(force) * lab.scale**2, **options)


def drag(lab, constant=0, linear=0, quadratic=0, flow=(0, 0), **options):
    s = lab.scale
    return Drag(
        constant=constant * s**3,
        linear=linear * s**2,
        quadratic=quadratic * s,
        flow=lab.vector(flow),
        **options,
    )


def test_wind_moves_light_bodies_more_and_they_fall_together(lab):
    rig = lab.world()
    rig.world.add(wind(lab, (6, 0)))
    light, heavy = rig.ball((0, 0), mass=1), rig.ball((-5, 0), mass=3)
    rig.run(2)
    assert light.position == pytest.approx((12, -2 * G), abs=1e-9)
    assert heavy.position == pytest.approx((-5 + 4, -2 * G), abs=1e-9)


def test_wind_blows_only_within_a_concave_region(lab):
    rig = lab.world(WEIGHTLESS)
    corners = [(0, 0), (9, 0), (9, 3), (3, 3), (3, 9), (0, 9)]
    rig.world.add(wind(lab, (1, 0), region=Polygon([lab.vector(c) for c in corners])))
    balls = [rig.ball(at, mass=1) for at in [(6, 1), (1, 6), (6, 6), (-2, 1)]]
    rig.run(0.5)
    assert [ball.velocity.x for ball in balls] == pytest.approx([0.5, 0.5, 0, 0])


def test_wind_works_against_friction(lab):
    rig = lab.world()
    rig.floor(friction=0.5)
    rig.world.add(wind(lab, (8, 0)))
    light, heavy = (rig.box((x, 0.5), mass=m, friction=0.5) for x, m in [(0, 1), (-5, 3)])
    rig.run(2)
    assert light.velocity.x == pytest.approx(2 * (8 - 0.5 * G), rel=0.01)
    assert heavy.position.x == pytest.approx(-5, abs=1e-3)


@pytest.mark.parametrize(("mass", "q"), [(1, 0.1), (3, 2), (0.01, 50), (1, 1e9)])
def test_a_fall_through_quadratic_drag_follows_the_tanh_to_terminal_speed(lab, mass, q):
    rig = lab.world()
    rig.world.add(drag(lab, quadratic=q))
    ball, terminal = rig.ball(mass=mass), math.sqrt(mass * G / q)
    speeds = rig.track(6, lambda: -ball.velocity.y)
    times = DT * np.arange(1, len(speeds) + 1)
    assert speeds == pytest.approx(terminal * np.tanh(G * times / terminal), rel=1e-6)
    assert speeds[-1] == pytest.approx(terminal, rel=0.005)


def test_a_throw_through_drag_matches_a_fine_integration(lab):
    rig = lab.world()
    rig.world.add(drag(lab, linear=0.1, quadratic=0.05))
    ball = rig.ball(mass=1, velocity=(20, 15))
    rig.run(3)
    position, velocity, h = 0j, 20 + 15j, 1e-4
    for _ in range(30_000):
        middle = velocity + h / 2 * (-G * 1j - (0.1 + 0.05 * abs(velocity)) * velocity)
        velocity += h * (-G * 1j - (0.1 + 0.05 * abs(middle)) * middle)
        position += h * middle
    assert ball.position == pytest.approx((position.real, position.imag), abs=0.01)


@cases(40)
@given(strengths, strengths, strengths, headings, st.integers(1, 3))
def test_no_drag_reverses_a_velocity(lab, constant, linear, quadratic, angle, copies):
    rig = lab.world(WEIGHTLESS)
    for _ in range(copies):
        rig.world.add(drag(lab, constant, linear, quadratic))
    ball = rig.ball(mass=1, velocity=heading(angle) * 30)
    speeds = np.array([30, *rig.track(0.3, lambda: ball.velocity.dot(heading(angle)))])
    assert (speeds >= 0).all()
    assert (np.diff(speeds) <= 1e-12).all()


def test_drag_leaves_a_sliding_block_its_weight_and_its_terminal_speed(lab):
    rig, slope = lab.world(), 0.6
    rig.floor(angle=-slope, friction=0.3)
    rig.world.add(drag(lab, linear=8))
    block = rig.box(heading(math.pi / 2 - slope) * 0.5, angle=-slope, friction=0.3)
    rig.run(3)
    terminal = G * (math.sin(slope) - 0.3 * math.cos(slope)) / 8
    assert block.velocity.length == pytest.approx(terminal, rel=0.005)


def test_drag_adds_to_a_body_s_own_damping():
    world = World(WEIGHTLESS)
    world.add(Drag(linear=200))
    ball = world.add_body(Circle(1), mass=1, velocity=(5, 0), linear_damping=100)
    world.step()
    assert ball.velocity.x == pytest.approx(5 * math.exp(-300 * DT))


def test_constant_drag_stops_a_body_and_holds_it_against_a_weaker_wind(lab):
    rig = lab.world(WEIGHTLESS)
    rig.world.add(drag(lab, constant=5))
    breeze = rig.world.add(wind(lab, (1, 0)))
    ball = rig.ball(mass=2, velocity=(4, 0))
    rig.run(4)
    assert ball.position.x == pytest.approx(4**2 / (2 * 2), rel=1e-3)
    assert ball.velocity == (0, 0)
    assert ball.body.asleep == lab.sleep
    breeze.force *= 7
    rig.run(1)
    assert ball.velocity.x == pytest.approx((7 - 5) / 2)


def test_bodies_drift_with_the_weighted_mean_of_two_flows(lab):
    rig = lab.world(WEIGHTLESS)
    rig.world.add(drag(lab, linear=3000, flow=(4, 0)))
    rig.world.add(drag(lab, linear=1000, flow=(0, 4)))
    ball = rig.ball(mass=1)
    rig.run(0.2)
    assert ball.velocity == pytest.approx((3, 1))


def jittered(seed, count=2000):
    world = World(WEIGHTLESS, seed=seed)
    world.add(Jitter(6))
    return world, world.add_bodies((), np.zeros((count, 2)))


def test_jitter_has_one_size_and_a_fresh_even_direction_for_each_body_and_step():
    world, group = jittered(1)
    world.step()
    first = group.velocities / (6 * DT)
    world.step()
    second = group.velocities / (6 * DT) - first
    assert np.hypot(*first.T) == pytest.approx(1)
    sectors = np.histogram(np.arctan2(*first.T), 8, (-math.pi, math.pi))[0]
    assert sectors == pytest.approx([250] * 8, abs=60)
    assert abs((first * second).sum(axis=1).mean()) < 0.06
    assert abs((first[1:] * first[:-1]).sum(axis=1).mean()) < 0.06


def test_jitter_depends_on_the_seed_alone():
    results = []
    for seed in (1, 1, 2):
        world, group = jittered(seed, 5)
        world.step()
        results.append(group.velocities.tolist())
    assert results[0] == results[1] != results[2]


def test_jitter_respects_a_speed_limit():
    world = World(WEIGHTLESS)
    world.add(Jitter(500))
    ball = world.add_body(Circle(1), max_speed=2)
    for _ in range(100):
        world.step()
        assert Vec2(0, 0) != ball.velocity
        assert ball.velocity.length <= 2 + 1e-12
