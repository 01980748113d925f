"""The benchmarks' measures agree with geometry, and their runs report what happened."""

import math
import time
from dataclasses import replace

import numpy as np
import pytest
import shapely
from benchmarks import (
    engines,
    paired,
    quality,
    report,
    rough,
    rough_scenes,
    scenes,
    slow_steps,
    sweeps,
)
from benchmarks.__main__ import make_parser
from benchmarks.model import Body, Box, Capsule, Circle, Hinge, Polygon, Scene
from hypothesis import given
from hypothesis import strategies as st

import carom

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


@given(coordinates, coordinates, st.floats(0, math.pi))
def test_capsules_overlap_by_their_radii_less_the_distance_of_their_axes(x, y, angle):
    capsule = Capsule((-1, 0), (1, 0), 0.6)
    axis = shapely.LineString(capsule.vertices)
    other = shapely.affinity.rotate(axis, angle, use_radians=True)
    distance = axis.distance(shapely.affinity.translate(other, x, y))
    found = sum(depths(Body((capsule,)), Body((capsule,), (x, y), angle=angle)))
    if distance:
        assert found == pytest.approx(max(0, 1.2 - distance), abs=1e-9)
    else:
        assert found >= 1.2 - 1e-9


@pytest.mark.parametrize(("groups", "count"), [((-1, -1), 0), ((-1, -2), 1), ((0, 0), 1)])
def test_shapes_of_one_negative_group_do_not_count_as_overlapping(groups, count):
    assert len(depths(*(Body((Circle(1, group=group),)) for group in groups))) == count


def test_a_capsule_weighs_as_its_outline_does():
    capsule = Capsule((0, 1), (2, 2), 0.5)
    outline = shapely.orient_polygons(shapely.LineString(capsule.vertices).buffer(0.5, 256))
    polygon = Polygon(tuple(outline.exterior.coords))
    expected = quality.mass_and_inertia(Body((polygon,)))
    assert quality.mass_and_inertia(Body((capsule,))) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("name", rough_scenes.SCENES)
def test_a_rough_scene_starts_whole_and_counts_an_escape(name):
    scene = rough_scenes.SCENES[name](0.1)
    positions, _ = pose(scene)
    assert quality.escapes(scene, positions) == 0
    body = [body.kind for body in scene.bodies].index("dynamic")
    positions[body] = (0, -1000 if scene.escaped else math.nan)
    assert quality.escapes(scene, positions) == 1


def test_a_run_samples_overlap_before_its_end():
    balls = Body((Circle(1),)), Body((Circle(1),), (0.2, 0))
    scene = Scene(balls, gravity=(0, 0), steps=295, escaped=lambda p: p[:, 0] > 0.5)
    (result,) = paired.measure(scene, math.inf, ["carom"]).values()
    assert len(result.times) == 295
    assert result.deepest > 0.5 > result.mean_overlap
    assert result.escapes == 1


def test_a_run_that_is_cut_short_says_so():
    scene = sweeps.chain(4)
    assert paired.cut_short(scene, paired.measure(scene, math.inf, ["carom"])) == ""
    assert "after 10 steps" in paired.cut_short(scene, paired.measure(scene, -1, ["carom"]))
    scene = Scene((Body((Circle(1),)),), gravity=(0, -1e12), dt=1, steps=10_000)
    assert "RunawayError" in paired.cut_short(scene, paired.measure(scene, math.inf, ["carom"]))


def test_the_walker_is_driven_by_its_motors():
    scene = replace(rough_scenes.walker(0.1), gravity=(0, 0))
    engine = engines.load("carom")(scene)
    engine.run(5)  # the knees start beyond their limits
    before = engine.angles().copy()
    engine.set_motor_speeds([1, -1, -1, -1])
    engine.run(10)
    hull, left, _, right, _ = (engine.angles() - before)[1:]
    assert (left - hull, right - hull) == pytest.approx((1 / 6, -1 / 6), abs=0.02)


def test_the_summary_is_geometric_and_leaves_out_the_walker():
    times = {name: {"carom": 1, "pyb2d3": peer} for name, peer in (("a", 8), ("b", 0.5))}
    times["walker"] = {"carom": 1, "pyb2d3": 0.01}
    assert report.summary(rough.ratios(times), "it") == (
        "Geometric mean of 2 scenes: 2 times as fast as it. Slowest: `b`, 0.5."
    )


@pytest.mark.parametrize("words", ["washer smash --scale 0.5 2", "--scale 0.5 2 washer smash"])
def test_scenes_may_come_before_or_after_the_scales(words):
    args = make_parser().parse_args(["rough", *words.split()])
    assert (args.scenes, args.scales) == (["washer", "smash"], [0.5, 2])


def stuck(scale):
    world = carom.World()
    world.on_step(lambda *_: world.time > 2.5 * world.dt and time.sleep(600))
    return world, 10


def test_a_step_that_never_returns_is_stopped():
    worst, end = slow_steps.measure(stuck, 1, limit=2)
    assert worst.startswith("at least")
    assert "stopped after 2 s, in step" in end
