"""Springs obey Hooke at any stiffness, alone or in a mesh."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, G, cases
from workshop import period, spring, wheel


@cases(5)
@given(mass=st.floats(0.1, 50), hertz=st.floats(0.5, 8))
@example(mass=1, hertz=1)
def test_an_undamped_spring_keeps_its_period_and_amplitude(lab, mass, hertz):
    rig, omega = lab.world(), math.tau * hertz
    ball = rig.ball((0, -3), 0.1, mass=mass)
    spring(ball, None, (0, 0), mass * omega**2, rest_length=2.7 - G / omega**2)
    y = rig.track(20 / hertz, lambda: ball.position.y + 2.7)
    assert period(y) == pytest.approx(1 / hertz, rel=0.005)
    assert math.hypot(y[-1], ball.velocity.y / omega) == pytest.approx(0.3, rel=0.02)


@cases(6)
@given(mass=st.floats(0.1, 50), power=st.floats(1.5, 4))
def test_a_spring_stretches_by_weight_over_stiffness(lab, mass, power):
    rig, stiffness = lab.world(), mass * 10**power
    ball = rig.ball((0, -1), 0.1, mass=mass)
    joint = spring(ball, None, (0, 0), stiffness, damping=2 * math.sqrt(stiffness * mass))
    rig.run(3)
    assert joint.distance - 1 == pytest.approx(mass * G / stiffness, rel=0.005)
    assert joint.force == pytest.approx((0, mass * G), rel=0.005, abs=1e-6)


@cases(4)
@given(ratio=st.floats(0.02, 0.5))
def test_a_damped_spring_follows_the_textbook_curve(lab, ratio):
    rig, omega = lab.world(WEIGHTLESS), 6
    ball = rig.ball((2.5, 0), 0.1, mass=2)
    spring(ball, None, (0, 0), 2 * omega**2, damping=4 * ratio * omega, rest_length=2)
    x, t = rig.track(3, lambda: ball.position.x - 2), np.arange(1, 181) * DT
    slowed, decay = omega * math.sqrt(1 - ratio**2), ratio * omega
    right = 0.5 * np.exp(-decay * t) * (np.cos(slowed * t) + decay / slowed * np.sin(slowed * t))
    assert np.abs(x - right).max() < 0.005


@pytest.mark.parametrize("stiffness", [1e4, 1e6, 1e7, 1e9, 1e14, 1e22])
def test_a_very_stiff_spring_swings_like_a_rod(lab, stiffness):
    rig = lab.world()
    ball = rig.ball((1, 0), 0.1, mass=1)
    joint = spring(ball, None, (0, 0), stiffness)
    energy = rig.energy_meter()
    distances, energies = rig.track(5, lambda: (joint.distance, energy())).T
    assert np.abs(distances - 1).max() < 0.005
    assert np.abs(energies).max() < 0.02 * G


@pytest.mark.parametrize("stiffness", [1e3, 1e5, 1e6, 1e7, 1e10])
@pytest.mark.parametrize("size", [5, 18])
def test_a_dropped_mesh_of_springs_keeps_its_shape_and_gains_no_energy(sleepy_lab, stiffness, size):
    rig = sleepy_lab.world()
    rig.floor()
    cells = [(x, y) for x in range(size) for y in range(size)]
    balls = {(x, y): rig.ball((x / 2, y / 2 + 0.5), 0.1, mass=1 / size) for x, y in cells}
    joints = [
        spring(balls[x, y], other, other.position, stiffness)
        for x, y in cells
        for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
        if (other := balls.get((x + dx, y + dy)))
    ]
    energy = rig.energy_meter()
    start = energy()
    for _ in range(90):
        rig.world.step()
        assert energy() < 1.01 * start
    assert max(abs(joint.distance - joint.rest_length) for joint in joints) < 0.08


def test_a_spring_of_no_length_pulls_through_its_anchor(lab):
    rig = lab.world(WEIGHTLESS)
    ball = rig.ball((0, 0), 0.1, velocity=(2, 0), mass=1)
    spring(ball, None, (0, 0), 16)
    x = rig.track(4, lambda: ball.position.x)
    assert x == pytest.approx(0.5 * np.sin(4 * DT * np.arange(1, 241)), abs=0.003)


@cases(3)
@given(hertz=st.floats(1, 6))
def test_a_wheel_bounces_at_its_frequency(lab, hertz):
    rig = lab.world(WEIGHTLESS)
    chassis, tyre = rig.box((0, 1), mass=7), rig.ball((0, 0), 0.3, velocity=(0, 1), mass=2)
    joint = wheel(tyre, chassis, frequency=hertz, damping_ratio=0)
    assert period(rig.track(5, lambda: joint.translation)) == pytest.approx(1 / hertz, rel=0.005)
