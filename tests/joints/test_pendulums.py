"""What swings keeps its energy and its time."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import WEIGHTLESS, G, cases, heading
from workshop import chain, hinge, inertia, line, period, rod, rope, swing_factor, weld


@pytest.mark.parametrize("kind", ["hinge", "rod"])
@cases(3)
@given(length=st.floats(0.5, 3), degrees=st.floats(5, 85), radius=st.floats(0.02, 0.2))
@example(length=1, degrees=60, radius=0.1)
def test_a_pendulum_keeps_its_energy_and_period(lab, kind, length, degrees, radius):
    rig, amplitude = lab.world(), math.radians(degrees)
    bob = rig.ball(heading(amplitude - math.pi / 2) * length, radius, mass=1)
    (hinge if kind == "hinge" else rod)(bob, None, (0, 0))
    energy = rig.energy_meter()
    start, x = energy(), rig.track(60, lambda: bob.position.x)
    reach = length + (inertia(bob) / length if kind == "hinge" else 0)
    height = max(0.005 * length * (1 - math.cos(amplitude)), 1e-4)  # a joint gives by 0.05 mm
    assert energy() == pytest.approx(start, abs=G * height)
    right = math.tau * math.sqrt(reach / G) * swing_factor(amplitude)
    assert period(x) == pytest.approx(right, rel=0.001)


@cases(2)
@given(count=st.integers(3, 7), gap=st.sampled_from([0, 0.001]), degrees=st.floats(15, 50))
@example(count=5, gap=0, degrees=30)
def test_a_cradle_on_rods_sends_one_out_for_one_in(lab, count, gap, degrees):
    rig, balls, lift = lab.world(), [], math.radians(degrees)
    for i in range(count):
        top = lab.metres(lab.vector((i * (0.5 + gap), 2)))
        at = top + heading(-math.pi / 2 - lift * (i == 0)) * 2
        balls.append(rig.ball(at, 0.25, restitution=1, friction=0, mass=1))
        rod(balls[-1], None, top)
    energy = rig.energy_meter()
    start = energy()
    heights = rig.track(2, lambda: rig.positions()[:, 1]).max(axis=0)
    assert heights[-1] == pytest.approx(start / G, rel=0.01)
    assert heights[1:-1].max() < 0.001 * heights[-1]
    later = np.array([(rig.run(0.1), energy(), *rig.positions()[:, 1])[1:] for _ in range(580)])
    assert later[:, 0].max() < 1.005 * start
    assert later[:, 0].min() > 0.95 * start
    if gap == 0:
        assert later[-40:, 2:-1].max() < 0.01 * heights[-1]


def test_a_double_pendulum_keeps_its_energy(lab):
    rig = lab.world()
    chain(rig, line((0, 0), 0.3, 2, 1), solid=False)
    energy = rig.energy_meter()
    start = energy()
    assert np.abs(rig.track(20, energy) - start).max() < 0.02 * (start + 2 * G)


@cases(4)
@given(spin=st.floats(1, 20))
def test_a_whirled_ball_keeps_its_speed_and_pulls_with_m_v_squared_over_r(lab, spin):
    rig = lab.world(WEIGHTLESS)
    ball = rig.ball((2, 0), 0.1, velocity=(0, 2 * spin), mass=3)
    tether = rope(ball, None, (0, 0))
    rig.run(5)
    assert ball.velocity.length == pytest.approx(2 * spin, rel=0.005)
    assert tether.force.length == pytest.approx(3 * spin**2 * 2, rel=0.02)
    assert tether.distance == pytest.approx(2, abs=0.005)


def test_a_welded_pair_tumbles_as_one_body(lab):
    rig = lab.world(WEIGHTLESS)
    a = rig.box((1, 0), velocity=(1, 3), angular_velocity=3, mass=1)
    b = rig.box((-1, 0), velocity=(1, -3), angular_velocity=3, mass=1)
    joint = weld(a, b, (0.3, 0.2))
    rig.run(10)
    assert rig.momentum() == pytest.approx((2, 0), abs=1e-3)
    assert (a.angle, b.angle) == pytest.approx((30, 30), rel=0.002)
    assert joint.gap < 0.001


def test_a_pendulum_far_from_the_origin_swings_the_same(lab):
    def swing(origin):
        rig = lab.world(origin=origin)
        bars, _ = chain(rig, line((0, 0), -1, 3, 1))
        return rig.track(3, lambda: bars[-1].position)

    assert np.abs(swing((1e6, -1e6)) - swing((0, 0))).max() < 0.001
