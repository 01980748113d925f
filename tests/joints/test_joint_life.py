"""Joints as they are changed, broken, put to sleep, copied and removed."""

import copy
import gc
import math
import os
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from lab import DT, WEIGHTLESS, G
from workshop import chain, gear, hinge, line, one_of_each, rod, rope, slider, spring, weld

from carom import RemovedError

DOWN = -math.pi / 2


def state(world):
    group = world.bodies
    forces = [(*joint.force, joint.torque) for joint in world.joints]
    return group.positions.tolist(), group.angles.tolist(), group.velocities.tolist(), forces


def test_a_rod_and_a_spring_take_new_settings_even_in_their_sleep(lab):
    rig = lab.world()
    a, b = rig.ball((0, -1), 0.1, mass=1), rig.ball((3, -1), 0.1, mass=1)
    stick, coil = rod(a, None, (0, 0)), spring(b, None, (3, 0), 100, damping=20)
    rig.run(3)
    assert a.body.asleep == b.body.asleep == lab.sleep
    stick.length, coil.stiffness, coil.rest_length = 2, 50, 3
    rig.run(4)
    assert (a.position.y, b.position.y) == pytest.approx((-2, -3.2), abs=0.002)


def test_a_rope_wound_in_at_once_does_not_fling_its_load(lab):
    rig = lab.world()
    ball = rig.ball((0, -5), 0.1)
    rope(ball, None, (0, 0)).length = 3
    assert rig.track(2, lambda: ball.position.y).max() < -2.5
    assert ball.position.y == pytest.approx(-3, abs=0.002)


def test_a_teleported_link_returns_to_its_chain_without_exploding(lab):
    rig = lab.world()
    bars, joints = chain(rig, line((0, 0), DOWN, 6, 0.5), solid=False)
    bars[3].position = (5, 0)
    rig.run(3)
    assert max(joint.gap for joint in joints) < 0.005
    assert np.abs(rig.velocities()).max() < 15


@pytest.mark.parametrize("join", [hinge, weld, rod, rope])
def test_a_joint_breaks_just_above_its_break_force(lab, join):
    rig = lab.world()
    weak, strong = rig.box((0, -1), mass=2), rig.box((3, -1), mass=2)
    fails = join(weak, None, (0, 0), break_force=1.9 * G)
    holds = join(strong, None, (3, 0), break_force=2.2 * G)
    events = [joint for _ in range(60) for joint in (rig.world.step(), rig.world.events.broken)[1]]
    assert events == [fails.joint]
    assert (fails.broken, holds.broken) == (True, False)
    assert fails.force.length > 1.9 * G
    assert rig.world.joints == (holds.joint,)
    assert weak.position.y < -5
    holds.break_force = G
    rig.run(0.2)
    assert holds.broken


def test_a_gear_breaks_by_torque_and_a_hinge_by_a_hit(lab):
    rig = lab.world(WEIGHTLESS)
    cog, target = rig.ball((0, 5)), rig.box(mass=1)
    mesh, pin = gear(cog, None, 1, break_force=2), hinge(target, None, (0, 0), break_force=100)
    rig.ball((-2, 0), 0.2, velocity=(20, 0), mass=1)
    cog.torque(3)
    rig.world.advance(10 * DT)
    assert rig.world.events.broken == [mesh.joint, pin.joint]


def test_a_broken_joint_can_be_changed_removed_and_restored(lab):
    rig = lab.world()
    box = rig.box((0, -1), mass=1)
    joint = hinge(box, None, (0, 0), break_force=1)
    whole = rig.world.snapshot()
    rig.run(0.2)
    joint.motor_speed = 1
    rig.world.remove(joint.joint)
    rig.world.restore(whole)
    assert not joint.broken
    assert joint.joint.motor_speed is None
    joint.break_force = None
    rig.run(1)
    assert box.position == pytest.approx((0, -1), abs=0.001)


def test_joined_bodies_collide_only_when_asked(lab):
    rig = lab.world()
    base, box = rig.box(kind="static"), rig.box((0, 1))
    joint = slider(box, base, (0, 1), collide=True)
    rig.run(1)
    assert box.position.y == pytest.approx(1, abs=0.005)
    joint.collide = False
    rig.run(1)
    assert box.position.y < -3
    box.position, box.velocity = (0, 1.01), (0, 0)
    rig.world.remove(joint.joint)
    rig.run(1)
    assert box.position.y == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("flipped", [False, True])
def test_a_kinematic_partner_wakes_and_carries_what_hangs_on_it(lab, flipped):
    rig = lab.world()
    crane, load = rig.box(kind="kinematic"), rig.box((0, -2), mass=3)
    joint = weld(*((crane, load) if flipped else (load, crane)), (0, -1))
    rig.run(1)
    assert load.body.asleep == lab.sleep
    crane.velocity = (2, 0)
    rig.run(1)
    assert load.position == pytest.approx((2, -2), abs=0.002)
    assert joint.force.y == pytest.approx(-3 * G if flipped else 3 * G, rel=0.01)
    for i in range(1, 61):
        crane.move_to((2, 0), math.pi * i / 120)
        rig.world.step()
    assert load.position == pytest.approx((4, 0), abs=0.005)


def test_a_sleeping_load_follows_a_static_partner_that_is_moved(lab):
    rig = lab.world()
    hook, load = rig.box(kind="static"), rig.box((0, -2))
    weld(load, hook, (0, -1))
    rig.run(1)
    hook.position = (1, 1)
    rig.run(2)
    assert load.position == pytest.approx((1, -1), abs=0.002)


@pytest.mark.parametrize("kind", ["static", "kinematic"])
def test_a_joint_waits_while_neither_body_can_move(lab, kind):
    rig = lab.world()
    a, b = rig.box((2, 0), kind=kind), rig.box(kind="static")
    joint = hinge(a, b, (0, 0))
    rig.run(1)
    assert joint.force == (0, 0)
    a.body.kind = "dynamic"
    assert rig.track(1, lambda: a.position.y).min() == pytest.approx(-2, abs=0.01)
    a.body.kind = kind
    a.velocity, a.body.angular_velocity = (0, 0), 0
    rig.run(0.1)
    assert joint.force == (0, 0)
    b.body.kind = a.body.kind = "dynamic"
    rig.run(1)
    assert b.position.y < -4
    assert joint.gap < 0.001


def test_a_chain_sleeps_and_wakes_as_one_and_falls_when_cut(sleepy_lab):
    rig = sleepy_lab.world()
    bars, joints = chain(rig, line((0, 0), DOWN, 8, 0.5))
    rig.run(2)
    assert rig.world.bodies.asleep.all()
    assert joints[0].force.y == pytest.approx(8 * G, rel=0.005)
    bars[-1].impulse((0.001, 0))
    assert not rig.world.bodies.asleep.any()
    rig.run(2)
    rig.world.remove(bars[3].body)
    rig.run(1)
    assert [joint.joint.removed for joint in joints] == [i in (3, 4) for i in range(8)]
    assert (bars[2].position.y, bars[4].position.y) == pytest.approx((-1.25, -7.25), abs=0.01)
    with pytest.raises(RemovedError):
        _ = joints[3].force


def test_a_ball_wakes_a_sleeping_chain_and_finds_it_whole(sleepy_lab):
    rig = sleepy_lab.world()
    bars, joints = chain(rig, line((0, 0), DOWN, 8, 0.5))
    rig.run(2)
    rig.ball((-1, -3.7), 0.2, velocity=(8, 0), mass=1, gravity_scale=0)
    assert rig.track(0.5, lambda: max(joint.gap for joint in joints)).max() < 0.02
    assert bars[-1].position.x > 0.3


def test_a_slow_motor_and_a_small_swing_never_fall_asleep(sleepy_lab):
    rig = sleepy_lab.world()
    hand, bob = rig.ball((5, 0), 0.1), rig.ball((0.01, -10), 0.1)
    hinge(hand, None, (5, 0), motor_speed=0.001)
    rod(bob, None, (0, 0))
    x = rig.track(20, lambda: bob.position.x)
    assert hand.angle == pytest.approx(0.02, rel=0.01)
    assert np.ptp(x[-400:]) == pytest.approx(0.02, rel=0.05)


def test_snapshots_pickles_and_copies_go_on_bit_for_bit(lab):
    rig = lab.world()
    rig.floor(at=(0, 1.5))
    joints = one_of_each(rig)
    chain(rig, line((-9, 5), 0, 10, 0.5), 50)[1][4].break_force = 1500
    rig.run(0.5)
    world, snapshot = rig.world, rig.world.snapshot()
    twins = [pickle.loads(pickle.dumps(world)), copy.deepcopy(world)]
    rig.run(2)
    expected = state(world)
    joints[0].motor_speed = -5
    world.remove(joints[1].joint)
    late = rod(rig.ball((0, 20)), None, (0, 21))
    world.restore(snapshot)
    assert late.joint.removed
    for twin in (world, *twins):
        for _ in range(120):
            twin.step()
        assert state(twin) == expected


def test_removing_every_joint_leaves_free_bodies_and_frees_the_world(lab):
    rig = lab.world()
    one_of_each(rig)
    rig.run(0.3)
    for joint in rig.world.joints[::2] + rig.world.joints[1::2]:
        rig.world.remove(joint)
        rig.world.step()
    before = rig.momentum()
    rig.run(1)
    assert rig.momentum() - before == pytest.approx((0, -30 * G), abs=1e-3)
    world = weakref.ref(rig.world)
    del rig, joint
    gc.collect()
    assert world() is None


PROGRAM = """
import hashlib
from lab import Lab
from workshop import chain, hinge, line, one_of_each, rod
rig = Lab(False, True).world()
rig.floor(at=(0, 1.5))
joints = one_of_each(rig) + chain(rig, line((-9, 5), 0, 20, 0.3), 50)[1]
hub = rig.ball((60, 5))
joints += [rod(rig.ball((50 + i, 7), 0.1), hub, (60, 5), break_force=5) for i in range(20)]
for joint in joints[::3]:
    rig.run(0.2)
    rig.world.remove(joint.joint)
print(hashlib.sha256(rig.positions().tobytes()).hexdigest())
"""


@pytest.mark.skipif(not os.environ.get("CAROM_SLOW_TESTS"), reason="compiles every kernel again")
def test_checked_indices_and_narrow_lanes_change_nothing():
    def run(**variables):
        folders = [str(Path(folder).resolve()) for folder in sys.path]
        environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(folders)}
        return subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment)

    assert run(NUMBA_BOUNDSCHECK="1", CAROM_LANES="4") == run()
