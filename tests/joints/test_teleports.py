"""Teleporting one body of a jointed assembly flings nothing."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import WEIGHTLESS, cases, heading, headings
from workshop import bar, chain, hinge, line, slider, total_gap, weld, wheel

from carom import Box, World

distances = st.sampled_from([0.05, 1, 10, 300])


def top_speed(rig):
    return np.hypot(*rig.velocities().T).max()


@cases(6)
@given(headings, distances, st.integers(1, 20), st.sampled_from([hinge, weld]))
def test_a_free_chain_comes_along_with_the_link_that_is_moved(lab, way, distance, count, join):
    rig, points = lab.world(WEIGHTLESS), line((0, 0), 0, count + 1, 0.25)
    links = [bar(rig, start, end) for start, end in pairwise(points)]
    joints = [join(links[i + 1], links[i], points[i + 1]) for i in range(count)]
    rig.run(0.05)
    start, shift = rig.positions(), heading(way) * distance
    links[count // 2].position += shift
    assert rig.track(1, lambda: top_speed(rig)).max() < 0.01
    assert rig.positions() == pytest.approx(start + shift, abs=0.001)
    assert total_gap(joints) < 0.001


@cases(6)
@given(headings, distances)
def test_a_car_comes_along_with_its_chassis(lab, way, distance):
    rig = lab.world(WEIGHTLESS)
    chassis, boom = rig.box((0, 0), (2, 0.4), mass=10), rig.box((0, 0.5), (0.2, 0.4))
    slider(boom, chassis, (0, 1), limits=(0, 0.02))
    for x in (-0.7, 0.7):
        wheel(rig.ball((x, -0.6), 0.3), chassis, limits=(-0.1, 0.1))
    rig.run(0.05)
    start, shift = rig.positions(), heading(way) * distance
    chassis.position += shift
    assert rig.track(1, lambda: top_speed(rig)).max() < 0.01
    assert rig.positions() == pytest.approx(start + shift, abs=0.03)


def test_bodies_that_the_program_places_itself_are_left_there(lab):
    rig = lab.world(WEIGHTLESS)
    first, second = bar(rig, (0, 0), (1, 0)), bar(rig, (1, 0), (2, 0))
    hinge(second, first, (1, 0))
    first.position, second.position = (5.5, 3), (6, 3.5)
    second.body.angle = lab.up * np.pi / 2
    rig.run(0.5)
    assert rig.positions() == pytest.approx(np.array([(5.5, 3), (6, 3.5)]), abs=0.001)


@cases(6)
@given(headings, st.floats(0.1, 8), st.integers(1, 10))
def test_a_link_of_an_anchored_chain_is_drawn_back(lab, way, distance, count):
    rig = lab.world(WEIGHTLESS)
    links, joints = chain(rig, line((0, 0), 0, count, 0.5), solid=False)
    rig.run(0.05)
    links[-1].position += heading(way) * distance
    assert rig.track(2, lambda: top_speed(rig)).max() < 1
    assert total_gap(joints) < 0.01


def test_a_chain_that_is_moved_while_disabled_comes_along(lab):
    rig = lab.world(WEIGHTLESS)
    first, second = bar(rig, (0, 0), (1, 0)), bar(rig, (1, 0), (2, 0))
    hinge(second, first, (1, 0))
    rig.world.bodies.enabled = False
    rig.run(0.05)
    first.position = (10.5, 0)
    rig.world.bodies.enabled = True
    rig.run(0.05)
    assert rig.positions() == pytest.approx(np.array([(10.5, 0), (11.5, 0)]), abs=0.001)


# Each makes a joint, opens it by `gap`, and gives what is left of that.
OPENINGS = [
    ("Slider(body, None, (0, 0), (1, 0))", "body.position = (0, gap)", "body.position.y"),
    ("Wheel(body, None, (0, 0), (1, 0), 0, 0)", "body.position = (0, gap)", "body.position.y"),
    ("Hinge(body, None, (0, 0))", "body.position = (0, gap)", "body.position.y"),
    ("Hinge(body, None, (0, 0))", "joint.limits = (gap, 9)", "gap - body.angle"),
    ("Weld(body, None, (0, 0))", "body.angle = gap", "body.angle"),
    ("Gear(body, None, 1)", "body.angle = gap", "body.angle"),
    ("Rod(body, None, (0, 0), (5, 0))", "joint.length -= gap", "gap - body.position.x"),
    ("Rope(body, None, (0, 0), (5, 0))", "joint.length -= gap", "gap - body.position.x"),
    (
        "Pulley(body, None, (0, 0), (9, 0), (0, 5), (9, 5))",
        "joint.length -= gap",
        "gap - body.position.y",
    ),
]


@pytest.mark.parametrize("gap", [0.004, 0.3, 3])
@pytest.mark.parametrize(("make", "edit", "left"), OPENINGS)
def test_a_weightless_joint_that_is_left_open_closes(make, edit, left, gap):
    world = World((0, 0))
    names = {"body": world.add_body(Box(1, 1)), "gap": gap}
    exec("from carom import Gear, Grab, Hinge, Pulley, Rod, Rope, Slider, Weld, Wheel", names)
    names["joint"] = world.add(eval(make, names))
    world.step()
    exec(edit, names)
    for _ in range(180):
        world.step()
    assert eval(left, names) == pytest.approx(0, abs=5e-4)
