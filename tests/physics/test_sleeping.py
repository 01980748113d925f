"""Sleep saves work and changes no answer."""

import numpy as np
import pytest
from lab import G


def settled_stack(lab, kind="static"):
    """Two boxes at rest on a shelf, 5 m above the floor."""
    rig = lab.world()
    rig.floor(at=(0, -5))
    shelf = rig.add(lab.box(10, 1, (0, -0.5)), lab.circle(0.1, (20, 0)), kind=kind)
    boxes = [rig.box((0, 0.5 + i), mass=1) for i in range(2)]
    rig.run(2)
    assert [box.body.asleep for box in boxes] == [lab.sleep] * 2
    return rig, shelf, boxes


def test_sleeping_stack_is_perfectly_still(sleepy_lab):
    rig, _, _ = settled_stack(sleepy_lab)
    before = rig.positions()
    rig.run(2)
    assert (rig.positions() == before).all()
    assert not rig.velocities().any()


@pytest.mark.parametrize("how", ["remove", "remove_shape", "teleport", "bulk", "dynamic"])
def test_stack_falls_at_once_when_its_support_goes(lab, how):
    rig, shelf, boxes = settled_stack(lab)
    if how == "remove":
        rig.world.remove(shelf.body)
    elif how == "remove_shape":
        shelf.body.remove_shape(shelf.body.shapes[0])
    elif how == "teleport":
        shelf.position = (50, 0)
    elif how == "bulk":
        positions = rig.world.bodies.positions.copy()
        positions[1] = rig.point((50, 0))
        rig.world.bodies.positions = positions
    else:
        shelf.body.kind = "dynamic"
    rig.run(0.5)
    assert [box.velocity.y for box in boxes] == pytest.approx([-G / 2] * 2, abs=0.1)


def test_upper_box_drops_when_the_lower_is_removed(lab):
    rig, _, (lower, upper) = settled_stack(lab)
    rig.world.remove(lower.body)
    rig.run(1)
    assert upper.position == pytest.approx((0, 0.5), abs=0.005)


@pytest.mark.parametrize("velocity", [(0.3, 0), (0, 1), (0, -1), (0.02, 0), (0, -0.02)])
@pytest.mark.parametrize("by_move_to", [False, True], ids=["velocity", "move_to"])
def test_stack_follows_a_support_that_starts_to_move(lab, velocity, by_move_to):
    rig, shelf, boxes = settled_stack(lab, "kinematic")
    if by_move_to:
        rig.world.on_step(lambda dt: shelf.move_to(np.array(velocity) * dt + shelf.position))
    else:
        shelf.velocity = velocity
    rig.run(3)
    assert shelf.position == pytest.approx(tuple(3 * np.array(velocity)), abs=1e-6)
    for i, box in enumerate(boxes):
        assert box.position - shelf.position == pytest.approx((0, 0.5 + i), abs=0.02)
        assert box.velocity == pytest.approx(velocity, abs=0.005)


@pytest.mark.parametrize("how", ["velocity", "impulse", "force", "gravity", "gravity_scale"])
def test_sleeper_answers_at_once(lab, how):
    rig, _, (_, top) = settled_stack(lab)
    if how == "velocity":
        top.velocity = (0, 10)
    elif how == "impulse":
        top.impulse((0, 10))
    elif how == "force":
        rig.world.on_step(lambda dt: top.force((0, 2 * G)))
    elif how == "gravity":
        rig.world.gravity = lab.vector((0, G))
    else:
        top.body.gravity_scale = -1
    rig.run(0.5)
    assert top.velocity.y == pytest.approx(5, abs=0.1)


def test_sleeper_takes_a_blow_as_a_free_body(lab):
    rig = lab.world()
    rig.floor(friction=0)
    target = rig.box((0, 0.5), mass=1)
    rig.run(2)
    ball = rig.ball((-2, 0.5), velocity=(4, 0), mass=1, restitution=1, friction=0)
    rig.run(1)
    assert (ball.velocity.x, target.velocity.x) == pytest.approx((0, 4), abs=0.04)


def test_body_teleported_into_a_sleeper_pushes_it_aside(lab):
    rig, _, (_, top) = settled_stack(lab)
    post = rig.box((30, 0), (1, 0.5), kind="static")
    rig.run(1)
    post.position = (-0.8, 1.5)
    rig.run(1)
    assert top.position.x > 0.19


def test_only_the_disturbed_island_wakes(sleepy_lab):
    rig, _, (lower, upper) = settled_stack(sleepy_lab)
    other = rig.box((3, 0.5))
    rig.run(2)
    upper.impulse((1, 0))
    rig.run(0.1)
    assert [box.body.asleep for box in (lower, upper, other)] == [False, False, True]
    rig.run(4)
    assert [box.body.asleep for box in (lower, upper, other)] == [True] * 3


def test_slow_slide_and_slow_roll_go_on(lab):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 0.5), velocity=(0.04, 0), friction=0)
    ball = rig.ball((5, 0.5), velocity=(0.04, 0), angular_velocity=-0.08)
    rig.run(10)
    assert (box.position.x, ball.position.x - 5) == pytest.approx((0.4, 0.4), rel=0.01)


def test_rod_barely_off_balance_topples(lab):
    rig = lab.world()
    rig.floor()
    rod = rig.add(lab.shape("capsule", 2), at=(0, 2), angle=np.pi / 2 + 0.002)
    assert rig.track(10, lambda: rod.position.y).min() < 1
