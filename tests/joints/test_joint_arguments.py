"""A bad argument is named at once, and changes nothing."""

import math

import pytest

import carom
from carom import Circle, Gear, Grab, Hinge, Pulley, Rod, Rope, Slider, Spring, Weld, Wheel, World

P, Q, NAN, INF = (0, 0), (2, 0), math.nan, math.inf
ENDS = {"anchor_a": P, "anchor_b": Q}
GOOD = {
    Hinge: {"anchor": P},
    Weld: {"anchor": P},
    Slider: {"anchor": P, "axis": Q},
    Wheel: {"anchor": P, "axis": Q},
    Rod: ENDS,
    Rope: ENDS,
    Spring: {**ENDS, "stiffness": 5},
    Gear: {"ratio": 2},
    Pulley: {**ENDS, "over_a": (0, 3), "over_b": (2, 3)},
}
FIXED = [
    (Hinge, "anchor", (NAN, 0)),
    (Hinge, "anchor_b", (0, INF)),
    (Hinge, "angle", NAN),
    (Weld, "anchor", None),
    (Slider, "axis", (0, 0)),
    (Wheel, "axis", (INF, 0)),
    (Rod, "anchor_b", P),
    (Spring, "anchor_a", "here"),
]
LIVE = [
    *((Hinge, "limits", bad) for bad in [(1, -1), (0, NAN), 3, (1, 2, 3), (INF, INF), "ab"]),
    (Hinge, "motor_speed", INF),
    (Hinge, "target_angle", NAN),
    (Hinge, "max_torque", -1),
    (Hinge, "collide", "no"),
    (Hinge, "stiffness", -1),
    (Hinge, "damping", INF),
    (Hinge, "max_torque", -1.0),
    (Weld, "break_force", -1),
    (Weld, "break_torque", NAN),
    (Weld, "name", 3),
    (Rope, "min_length", 3),
    (Slider, "max_force", NAN),
    (Slider, "limits", (2, 1)),
    (Wheel, "frequency", -1),
    (Wheel, "damping_ratio", "soft"),
    (Rod, "length", 0),
    (Rope, "length", -1),
    (Spring, "stiffness", -1),
    (Spring, "stiffness", 1e300),
    (Spring, "damping", -1),
    (Spring, "rest_length", INF),
    (Gear, "ratio", 0),
    (Pulley, "ratio", -1),
    (Pulley, "over_a", (1,)),
]


def pair():
    world = World()
    return world, world.add_body(Circle(0.5)), world.add_body(Circle(0.5), position=Q)


def outcome(world):
    for _ in range(10):
        world.step()
    return world.bodies.positions.tolist(), len(world.joints)


@pytest.mark.parametrize(("kind", "name", "value"), FIXED + LIVE)
def test_a_bad_argument_is_named(kind, name, value):
    world, a, b = pair()
    with pytest.raises((ValueError, TypeError), match=name):
        kind(a, b, **GOOD[kind] | {name: value})
    assert outcome(world) == outcome(pair()[0])


@pytest.mark.parametrize(("kind", "name", "value"), LIVE)
def test_a_bad_setting_changes_nothing(kind, name, value):
    (world, a, b), (twin, c, d) = pair(), pair()
    joint, other = world.add(kind(a, b, **GOOD[kind])), twin.add(kind(c, d, **GOOD[kind]))
    with pytest.raises((ValueError, TypeError), match=name):
        setattr(joint, name, value)
    assert getattr(joint, name) == getattr(other, name)
    assert outcome(world) == outcome(twin)


@pytest.mark.parametrize("kind", GOOD)
def test_a_joint_needs_two_live_bodies_of_its_world(kind):
    (world, a, b), (other, stranger, _) = pair(), pair()
    with pytest.raises(ValueError, match="two bodies"):
        kind(a, a, **GOOD[kind])
    with pytest.raises(TypeError, match="a must be"):
        kind(None, a, **GOOD[kind])
    with pytest.raises(ValueError, match="another world"):
        kind(a, stranger, **GOOD[kind])
    late = kind(a, b, **GOOD[kind])
    with pytest.raises(ValueError, match="another world"):
        other.add(late)
    world.remove(b)
    with pytest.raises(carom.RemovedError):
        kind(a, b, **GOOD[kind])
    with pytest.raises(carom.RemovedError):
        world.add(late)
    assert world.joints == other.joints == ()


def test_a_joint_is_added_once_and_has_no_misspelt_settings():
    world, a, _ = pair()
    hand = Grab(a, P)
    with pytest.raises(ValueError, match=r"world\.add"):
        _ = hand.force
    world.add(hand)
    with pytest.raises(ValueError, match="already"):
        world.add(hand)
    with pytest.raises(AttributeError):
        hand.traget = Q
    with pytest.raises(ValueError, match="target"):
        hand.target = (NAN, 0)
    world.remove(hand)
    with pytest.raises(carom.RemovedError):
        hand.target = Q


def test_a_pulley_refuses_a_ratio_that_would_leave_it_no_rope():
    world, a, b = pair()
    joint = world.add(Pulley(a, b, **GOOD[Pulley]))
    joint.length = 1
    with pytest.raises(ValueError, match="ratio"):
        joint.ratio = 0.1
    assert (joint.length, joint.ratio) == (1, 1)
