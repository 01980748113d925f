"""Speeds, labels, breaking by torque, hinges' springs and anchors, and a rope's least length."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import cases

import carom
from carom import Box, Circle, Hinge, Rope, Slider, Weld, Wheel, World


def track(world, steps, read):
    return np.array([(world.step(), read())[1] for _ in range(steps)])


@pytest.mark.parametrize("kind", [Hinge, Slider, Wheel])
def test_speed_is_the_rate_of_the_coordinate(kind):
    world = World((0, 0), dt=1e-3)
    a = world.add_body(Box(1, 1), position=(1, 0.5), velocity=(1, 2), angular_velocity=4)
    b = world.add_body(Box(2, 1), angular_velocity=-2)
    joint = world.add(kind(a, b, (0.5, 0), *[(1, 1)] * (kind is not Hinge)))
    name = "translation" if kind is Slider else "angle"
    values, speeds = track(world, 60, lambda: (getattr(joint, name), joint.speed)).T
    assert abs(speeds[-1]) > 0.1
    assert np.gradient(values, 1e-3)[20:-1] == pytest.approx(speeds[20:-1], rel=0.01)


def test_labels_wake_nothing_and_outlast_the_joint():
    world = World()
    bob = world.add_body(Circle(0.5))
    joint = world.add(Hinge(bob, None, (0, 1), name="knee", data=[1]))
    bob.asleep, state = True, world.snapshot()
    joint.name, joint.data = "hip", {"a": 2}
    assert bob.asleep
    assert "Hinge 'hip'" in repr(joint)
    world.restore(state)
    world.remove(bob)
    assert (joint.name, joint.data) == ("knee", [1])


@pytest.mark.parametrize(("strength", "breaks"), [(29, True), (31, False)])
def test_a_cantilever_breaks_by_its_moment(strength, breaks):
    world = World((0, -10))
    beam = world.add_body(Box(2, 0.2), position=(1, 0), mass=3, gravity_scale=0)
    joint = world.add(Weld(beam, None, (0, 0), break_torque=strength))
    broken = []
    for step in range(120):
        beam.gravity_scale = min(step / 60, 1)
        world.step()
        broken += world.events.broken
    assert broken == [joint] * breaks


@pytest.mark.parametrize(("arm", "hertz"), [(0, 0.3), (0, 6), (2, 1)])
def test_a_torsion_pendulum_keeps_its_period_and_energy(arm, hertz):
    world = World((0, 0))
    disc = world.add_body(Circle(0.5), position=(arm, 0), mass=2)
    stiffness = (disc.inertia + 2 * arm**2) * (math.tau * hertz) ** 2
    joint = world.add(Hinge(disc, None, (0, 0), angle=0.5, stiffness=stiffness))
    assert joint.angle == 0.5
    times, angles, energies = track(
        world, 240, lambda: (world.time, joint.angle, world.energy.total)
    ).T
    assert angles == pytest.approx(0.5 * np.cos(math.tau * hertz * times), abs=0.04)
    assert energies == pytest.approx(stiffness / 8, rel=0.01)


def test_a_damper_alone_slows_a_hinge_exponentially():
    world = World((0, 0))
    disc = world.add_body(Circle(1), angular_velocity=5)
    joint = world.add(Hinge(disc, None, (0, 0), damping=2 * disc.inertia))
    assert track(world, 60, lambda: joint.speed)[-1] == pytest.approx(5 / math.e**2, rel=0.01)
    joint.damping = 0
    assert np.ptp(track(world, 5, lambda: joint.speed)) == 0


def test_a_weak_servo_stalls_against_the_spring():
    world = World((0, 0))
    disc = world.add_body(Circle(0.5))
    joint = world.add(
        Hinge(disc, None, (0, 0), stiffness=10, damping=2, target_angle=1, max_torque=4)
    )
    assert track(world, 120, lambda: joint.angle)[-1] == pytest.approx(0.4, abs=1e-3)


def test_separate_anchors_come_together_without_a_fling():
    world = World((0, 0))
    a, b = world.add_body(Box(1, 0.2)), world.add_body(Box(1, 0.2), position=(3, 0))
    joint = world.add(Hinge(a, b, (0.5, 0), anchor_b=(2.5, 0)))
    assert (joint.anchor_a, joint.anchor_b) == ((0.5, 0), (2.5, 0))
    assert track(world, 150, lambda: world.kinetic_energy).max() < 1e-3
    assert [a.position.x, b.position.x] == pytest.approx([1, 2], abs=2e-3)


def test_a_rope_keeps_its_ends_between_its_two_lengths():
    world = World((0, -10))
    bob = world.add_body(Circle(0.1), position=(0, 2), velocity=(0, 6))
    rope = world.add(Rope(bob, None, (0, 2), (0, 0), length=3, min_length=1))
    distances = track(world, 120, lambda: rope.distance)
    assert [distances.max(), distances.min(), distances[-1]] == pytest.approx([3, 1, 1], abs=6e-3)
    for name, value in ("min_length", 4), ("length", 0.5):
        with pytest.raises(ValueError, match="min_length"):
            setattr(rope, name, value)
    assert (rope.min_length, rope.length) == (1, 3)


SETTINGS = st.one_of(
    st.tuples(st.sampled_from(["motor_speed", "target_angle"]), st.sampled_from([None, 0, -2.0])),
    st.tuples(st.just("max_torque"), st.sampled_from([0.0, 0.5, 3, math.inf])),
)


@cases(30)
@given(st.lists(SETTINGS, min_size=6, max_size=12))
def test_steering_a_motor_is_the_same_as_rewriting_its_joint(changes):
    runs = []
    for rewrite in (False, True):
        world = World()
        joint = world.add(Hinge(world.add_body(Box(1, 1)), None, (0.1, 0), motor_speed=1))
        for name, value in changes:
            setattr(joint, name, value)
            assert getattr(joint, name) == value
            if rewrite:
                joint.limits = None
            runs.append(track(world, 2, lambda: joint.angle).tolist())  # noqa: B023
    assert runs[: len(changes)] == runs[len(changes) :]


def test_steering_leaves_snapshots_alone():
    world = World()
    joint = world.add(Hinge(world.add_body(Box(1, 1)), None, (0, 0), motor_speed=1))
    joint.motor_speed = np.float32(2)
    state = world.snapshot()
    for speed in (3.0, 4.0):
        joint.motor_speed = speed
        world.restore(state)
        world.step()
        assert (joint.motor_speed, joint.speed) == (2, pytest.approx(2))


def test_all_of_it_is_in_scenes_and_saves(tmp_path):
    (tmp_path / "a.toml").write_text("""
        [[bodies]]
        name = "door"
        shape = { type = "box", width = 2, height = 0.2 }
        [[joints]]
        type = "hinge"
        a = "door"
        anchor = [-1, 0]
        anchor_b = [-1, 0.01]
        angle = "90 deg"
        stiffness = 3
        damping = 0.1
        break_torque = 99
        name = "pin"
        data = { number = "inf" }
        [[joints]]
        type = "rope"
        a = "door"
        anchor_a = [1, 0]
        anchor_b = [1, 2]
        min_length = 1.5
    """)
    world = carom.load(tmp_path / "a.toml")
    assert world.joints[0].angle == math.pi / 2
    world.step()
    world.save(tmp_path / "a.carom")
    twin = carom.load(tmp_path / "a.carom")
    hinge, rope = twin.joints
    assert (hinge.name, hinge.data, hinge.break_torque) == ("pin", {"number": "inf"}, 99)
    assert (hinge.stiffness, hinge.damping, rope.min_length) == (3, 0.1, 1.5)
    angles = track(twin, 20, lambda: hinge.angle)
    assert (track(world, 20, lambda: world.joints[0].angle) == angles).all()
