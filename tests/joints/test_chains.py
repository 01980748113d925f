"""Chains, trees and loops of joints hold together under load."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import G, cases, heading
from workshop import bar, chain, hinge, line, rod, rope, total_gap, weld

from carom import Vec2

DOWN = -math.pi / 2


def worst(rig, seconds, read):
    """The most that `read` gives, ten times a second."""
    return max((rig.run(0.1), read())[1] for _ in range(round(10 * seconds)))


@cases(2)
@given(count=st.integers(5, 60), ratio=st.floats(1, 100), angle=st.floats(DOWN, 0))
@example(count=30, ratio=100, angle=DOWN)
@example(count=30, ratio=100, angle=0)
def test_a_chain_with_a_heavy_end_does_not_stretch(lab, count, ratio, angle):
    rig = lab.world()
    _, joints = chain(rig, line((0, 0), angle, count, 0.5), ratio)
    energy = rig.energy_meter()
    start = energy()
    stretch, gain = np.array(
        [(rig.run(0.1), total_gap(joints), energy() - start)[1:] for _ in range(50)]
    ).max(axis=0)
    assert stretch < 0.01 * count * 0.5
    assert gain < 0.005 * (ratio + count / 2) * G * count * 0.5


@pytest.mark.parametrize("tie", [rod, rope])
def test_a_string_of_beads_with_a_heavy_end_does_not_stretch(lab, tie):
    rig, last, joints = lab.world(), None, []
    for i in range(1, 31):
        bead = rig.ball((i / 2, 0), 0.1, mass=100 if i == 30 else 1)
        joints.append(tie(bead, last, ((i - 1) / 2, 0)))
        last = bead
    assert worst(rig, 4, lambda: sum(max(j.distance - 0.5, 0) for j in joints)) < 0.15


def test_a_chain_of_two_hundred_links_does_not_stretch(sleepy_lab):
    rig = sleepy_lab.world()
    _, joints = chain(rig, line((0, 0), -0.8, 200, 0.25), 100)
    assert worst(rig, 3, lambda: total_gap(joints)) < 0.5


def test_each_joint_of_a_hanging_chain_bears_the_weight_below_it(lab):
    rig = lab.world()
    _, joints = chain(rig, line((0, 0), DOWN, 30, 0.5), 100)
    rig.run(2)
    assert [j.force.y for j in joints] == pytest.approx(G * np.arange(129, 99, -1), rel=0.005)


@pytest.mark.parametrize("obstacle", ["peg", "floor", "crates"])
def test_a_heavy_chain_holds_while_it_touches_things(lab, obstacle):
    rig = lab.world()
    if obstacle == "peg":
        rig.ball((2, -3), 1, kind="static")
    else:
        rig.floor(at=(0, -7 if obstacle == "floor" else -10.5))
    if obstacle == "crates":
        for i in range(4):
            rig.box((0, i - 10), mass=5)
    _, joints = chain(rig, line((0, 0), 0, 20, 0.5), 100)
    energy = rig.energy_meter()
    start = energy()
    stretch, gain = np.array(
        [(rig.run(0.1), total_gap(joints), energy() - start)[1:] for _ in range(50)]
    ).max(axis=0)
    assert stretch < 0.1
    assert gain < 0.005 * 110 * G * 10


def test_a_mobile_hangs_from_its_top_joint(lab):
    rig = lab.world()

    def hang(parent, top, depth):
        half = Vec2(2.0**depth / 4, 0)
        arm = bar(rig, top - half, top + half, solid=False, mass=1 if depth else 50)
        joints = [hinge(arm, parent, top)]
        for side in (-1, 1) if depth else ():
            joints += hang(arm, top + half * side, depth - 1)
        return joints

    joints = hang(None, Vec2(0, 0), 4)
    rig.run(1)
    assert joints[0].force.y == pytest.approx((15 + 16 * 50) * G, rel=0.005)
    assert max(joint.gap for joint in joints) < 0.002


def test_a_welded_cantilever_stays_straight(lab):
    rig, last, joints = lab.world(), None, []
    for i in range(10):
        piece = bar(rig, (i / 2, 0), (i / 2 + 0.5, 0))
        joints.append(weld(piece, last, (i / 2, 0)))
        last = piece
    assert worst(rig, 3, lambda: -last.position.y) < 0.05
    assert joints[0].torque == pytest.approx(10 * G * 2.5, rel=0.01)


@cases(3)
@given(speed=st.floats(1, 10), coupler=st.floats(3, 4))
def test_a_four_bar_linkage_follows_its_geometry(lab, speed, coupler):
    def elbow(angle):  # where the circles about the crank's tip and the rocker's foot meet
        span = Vec2(4, 0) - heading(angle)
        along = (coupler**2 - 2.5**2 + span.length**2) / (2 * span.length)
        return heading(angle) + Vec2(along, math.sqrt(coupler**2 - along**2)).rotated(span.angle)

    rig = lab.world()
    bars, joints = chain(rig, [(0, 0), (1, 0), elbow(0), (4, 0)], both_ends=True, solid=False)
    joints[0].motor_speed = speed
    assert worst(rig, 4, lambda: (joints[2].anchor - elbow(bars[0].angle)).length) < 0.005
    assert bars[0].angle == pytest.approx(4 * speed, rel=0.005)


@pytest.mark.parametrize("sag", [0, 1])
@pytest.mark.parametrize("load", [5, 100])
def test_a_bridge_fixed_at_both_ends_bears_a_load(lab, sag, load):
    rig = lab.world()
    points = [(i / 2 - 5, sag * ((i / 10 - 1) ** 2 - 1)) for i in range(21)]
    _, joints = chain(rig, points, both_ends=True, linear_damping=1)
    crate = rig.box((0, 1), mass=load, linear_damping=1)
    assert worst(rig, 6, lambda: total_gap(joints)) < 0.1
    assert crate.position.y > -sag
    held = rig.track(1, lambda: joints[0].force + joints[-1].force).mean(axis=0)
    assert held == pytest.approx((0, (20 + load) * G), abs=0.02 * (20 + load) * G)


def test_redundant_joints_share_a_load(lab):
    rig = lab.world()
    box = rig.box((0, 0), mass=4)
    joints = [hinge(box, None, (x, 0)) for x in (-0.5, 0.5) for _ in range(10)]
    rig.run(2)
    assert box.position.length < 0.001
    assert sum(joint.force.y for joint in joints) == pytest.approx(4 * G, rel=0.005)


def test_joints_that_contradict_each_other_do_not_explode(lab):
    rig = lab.world()
    ball = rig.ball((0, 0), 0.1, mass=1)
    for x in (-2, 2):
        rod(ball, None, (x, 0), length=1.5)
    assert rig.track(3, lambda: ball.position.length).max() < 0.1
    assert ball.velocity.length < 0.5


def test_a_hub_with_more_spokes_than_colours_holds_them_all(lab):
    rig = lab.world()
    hub = rig.ball((0, 0), 0.5, mass=5)
    axle = hinge(hub, None, (0, 0))
    spokes = [
        rod(rig.ball((i / 10 - 2, -3), 0.02, mass=1), hub, (0, 0), collide=True) for i in range(40)
    ]
    assert worst(rig, 0.5, lambda: max(abs(s.distance - s.length) for s in spokes)) < 0.005
    assert axle.gap < 0.005


@pytest.mark.parametrize("count", [250, 257, 600])
def test_a_falling_chain_holds_at_any_length(metres, count):
    rig = metres.world()
    _, joints = chain(rig, line((0, 0), 0, count, 0.25))
    assert worst(rig, 5, lambda: max(joint.gap for joint in joints)) < 0.005
