"""Light limbs and suspensions bear a heavy body, hold their limits, and come to rest."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import cases, heading
from workshop import hinge, weld, wheel

from carom import Filter, Vec2, World
from carom.scenes.ragdoll import add_doll

LEGS = {
    "weld": lambda side, mass: None,
    "brake": lambda side, mass: {"motor_speed": 0, "max_torque": 40 * mass},
    "motor": lambda side, mass: {
        "motor_speed": -0.3 * side,
        "max_torque": 10 * mass,
        "limits": sorted((0, 0.5 * side)),
    },
}


@pytest.mark.parametrize("legs", LEGS)
@cases(5)
@given(
    mass=st.sampled_from([1, 5, 20, 80]),
    friction=st.sampled_from([0.1, 1]),
    substeps=st.sampled_from([4, 64]),
)
def test_a_lander_on_light_legs_stands_and_sleeps(sleepy_lab, legs, mass, friction, substeps):
    """Its legs weigh 70 g, and are hinged at the hull's centre, nearly a metre from their own."""
    lab, own = sleepy_lab, Filter(group=-1)
    rig = lab.world()
    rig.world.substeps = substeps
    rig.floor(friction=friction)
    hull = rig.add(lab.box(1.1, 0.7, filter=own), at=(0, 0.65), mass=mass)
    for side in (-1, 1):
        leg = rig.add(lab.box(0.13, 0.5, filter=own), at=(0.8 * side, 0.27), mass=0.07)
        options = LEGS[legs](side, mass)
        (hinge if options else weld)(leg, hull, hull.position, **options or {})
    rig.run(4)
    assert hull.body.asleep
    assert hull.position == pytest.approx((0, 0.63), abs=0.01)


@cases(8)
@given(st.floats(0.3, 3), st.floats(-3, 3))
def test_friction_in_its_joints_does_not_keep_a_ragdoll_awake(height, push):
    world = World()
    world.add_walls((0, 0), (10, 6))
    add_doll(world, Vec2(5, height), "red", -1)
    world.bodies.dynamic.velocities = (push, 0)
    for _ in range(1200):
        world.step()
    assert world.bodies.dynamic.asleep.all()


@cases(8)
@given(st.floats(3, 20), st.sampled_from([3, 20, 100]), st.floats(-0.3, 0.3))
def test_a_heavy_landing_keeps_the_wheels_within_their_travel(lab, speed, mass, tilt):
    rig, along = lab.world(), heading(tilt)
    rig.floor()
    middle, down = Vec2(0, 2), heading(tilt - math.pi / 2)
    chassis = rig.box(middle, (2, 0.3), angle=tilt, mass=mass, velocity=(0, -speed))
    joints = []
    for x in (-0.8, 0.8):
        tyre = rig.ball(middle + along * x + down * 0.6, 0.35, mass=1, velocity=(0, -speed))
        joints.append(wheel(tyre, chassis, -down, limits=(-0.2, 0.2)))
    assert rig.track(1.5, lambda: [abs(joint.translation) for joint in joints]).max() < 0.22
