"""The benchmarks' engine-neutral measures agree with geometry."""

import math

import numpy as np
import pytest
import shapely
from benchmarks import quality, scenes
from benchmarks.model import Body, Box, Circle, Hinge, Scene
from hypothesis import given
from hypothesis import strategies as st

coordinates = st.floats(-2, 2)


def pose(scene):
    return np.array([b.position for b in scene.bodies]), np.array([b.angle for b in scene.bodies])


def depths(*bodies, joints=()):
    scene = Scene(bodies, joints)
    return list(quality.overlaps(scene, *pose(scene)))


@given(coordinates, coordinates)
def test_ball_overlaps_a_box_by_its_radius_less_its_distance(x, y):
    box, centre = shapely.box(-1, -0.5, 1, 0.5), shapely.Point(x, y)
    distance = box.exterior.distance(centre) * (-1 if box.contains(centre) else 1)
    found = depths(Body((Box(2, 1),)), Body((Circle(0.7),), (x, y)))
    assert sum(found) == pytest.approx(max(0, 0.7 - distance), abs=1e-9)


def test_corner_of_a_turned_box_overlaps_a_floor():
    floor = Body((Box(9, 1, (0, -0.5)),), kind="static")
    box = Body((Box(1, 1),), (0, 0.6), angle=math.pi / 4)
    assert depths(floor, box) == pytest.approx([math.sqrt(0.5) - 0.6])


def test_joined_bodies_do_not_count_as_overlapping():
    balls = Body((Circle(1),)), Body((Circle(1),), (0.9, 1.2))
    assert depths(*balls) == pytest.approx([0.5])
    assert depths(*balls, joints=(Hinge(1, 0, (0, 0)),)) == []


def test_mass_and_inertia_come_from_the_geometry():
    assert quality.mass_and_inertia(Body((Box(2, 1, density=3),))) == pytest.approx([6, 2.5])
    assert quality.mass_and_inertia(Body((Circle(1),))) == pytest.approx([math.pi, math.pi / 2])


def test_shuffled_net_keeps_its_hinges_between_neighbours():
    scene = scenes.joint_grid(4).shuffled()
    positions, angles = pose(scene)
    assert [math.dist(positions[j.a], positions[j.b]) for j in scene.joints] == [1] * 23
    positions[scene.joints[0].a] += (0.3, 0.4)
    assert quality.joint_gaps(scene, positions, angles).max() == pytest.approx(0.5)


def test_outside_follows_a_turning_room():
    scene = Scene((), room=(2, 2))
    positions = np.array([(0, 0), (0.9, 0.9), (1.3, 0)])
    found = quality.outside(scene, positions, np.full(3, math.pi / 4))
    assert list(found) == [False, True, False]
