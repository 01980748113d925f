import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from lab import G, cases, headings
from shapely import affinity

from carom import Box, Capsule, Circle, Polygon, Pool, World

HOOK = [(-1, -1), (1, -1), (1, 1), (0.5, 1), (0.5, -0.4), (-1, -0.4)]
FRAME = [(-1, -1), (1, -1), (1, 1), (-1, 1)], [(-0.5, -0.5), (0.6, -0.5), (0, 0.7)]
FIGURES = [
    (Circle(0.9, (0.2, 0)), shapely.Point(0.2, 0).buffer(0.9, 512)),
    (Box(2, 1), shapely.box(-1, -0.5, 1, 0.5)),
    (Capsule((-1, 0), (1, 0.3), 0.5), shapely.LineString([(-1, 0), (1, 0.3)]).buffer(0.5, 512)),
    (Polygon(HOOK), shapely.Polygon(HOOK)),
    (Polygon(FRAME[0], [FRAME[1]]), shapely.Polygon(FRAME[0], [FRAME[1]])),
]


def lake(lab, **options):
    """Its surface is at y = 0, and its density is 2."""
    rig = lab.world()
    rig.world.add(Pool(lab.box(100, 50, (0, -25)), **options))
    return rig


@cases(150)
@given(
    st.sampled_from(FIGURES),
    st.sampled_from(FIGURES),
    st.sampled_from([0.3, 1, 2.5]),
    st.tuples(st.floats(-2, 2), st.floats(-2, 2)),
    headings,
)
def test_buoyancy_acts_at_the_centroid_of_the_submerged_area(figure, basin, scale, at, angle):
    world, dt = World((0, -G)), 1e-6
    world.add(Pool(basin[0].scaled(scale), density=3, drag=0))
    body = world.add_body(figure[0], position=at, angle=angle)
    outline = affinity.translate(affinity.rotate(figure[1], angle, (0, 0), True), *at)
    wet = outline & affinity.scale(basin[1], scale, scale, origin=(0, 0))
    lever = 0 if wet.is_empty else wet.centroid.x - body.center_of_mass.x
    world.step(dt)
    assert body.mass * (body.velocity.y / dt + G) / (3 * G) == pytest.approx(wet.area, abs=3e-4)
    torque = body.inertia * body.angular_velocity / dt
    assert torque / (3 * G) == pytest.approx(wet.area * lever, abs=3e-4)


@pytest.mark.parametrize("ratio", [0.25, 0.5, 0.9])
@pytest.mark.parametrize("tilt", [0, 0.6])
def test_a_plank_rights_itself_and_floats_as_deep_as_its_density_ratio(lab, ratio, tilt):
    rig = lake(lab)
    plank = rig.box((0, 1), (4, 1), density=2 * ratio, angle=tilt)
    rig.run(15)
    assert 0.5 - plank.position.y == pytest.approx(ratio, rel=0.01)
    assert plank.angle == pytest.approx(0, abs=0.005)


def test_a_square_of_half_the_density_floats_corner_up(lab):
    rig = lake(lab)
    square = rig.box(angle=0.05)
    rig.run(20)
    assert square.angle == pytest.approx(math.pi / 4, abs=0.01)
    assert square.position.y == pytest.approx(0, abs=0.005)


def test_a_plank_bobs_with_the_textbook_period(lab):
    rig = lake(lab, drag=0)
    plank = rig.box((0, 0.2), (4, 1))
    heights = rig.track(5, lambda: plank.position.y)
    times = np.arange(1, 301) / 60
    assert heights == pytest.approx(0.2 * np.cos(math.sqrt(G / 0.5) * times), abs=0.003)


def test_a_dense_ball_sinks_at_terminal_speed_and_stops_spinning(lab):
    rig = lake(lab, drag=4)
    ball = rig.ball((0, -2), density=4, angular_velocity=3)
    rig.run(1)
    assert ball.spin == pytest.approx(3 * math.exp(-4 * 2 / 4))
    rig.run(7)
    assert ball.velocity == pytest.approx((0, -G * (4 - 2) / (4 * 2)), abs=1e-4)


def test_a_river_carries_a_boat_along(lab):
    rig = lake(lab, flow=lab.vector((1.5, 0)))
    boat = rig.box(size=(4, 1))
    rig.run(10)
    assert boat.velocity == pytest.approx((1.5, 0), abs=1e-3)


@pytest.mark.parametrize("kind", ["ball", "box", "capsule"])
@pytest.mark.parametrize(("radius", "ratio"), [(0.5, 1e-3), (0.01, 0.3), (0.05, 0.01)])
def test_corks_and_balloons_come_to_rest_on_the_surface(lab, kind, radius, ratio):
    rig = lake(lab)
    cork = rig.add(lab.shape(kind, radius), at=(0, 1), density=2 * ratio, angle=0.3)
    rig.run(12)
    assert abs(cork.position.y) < radius
    assert cork.velocity.length + abs(cork.spin) * radius < 0.02


def test_the_thickest_pool_holds_a_body_still(lab):
    rig = lake(lab, drag=1e12)
    plank = rig.box(size=(4, 1), angle=0.4, velocity=(5, -5), angular_velocity=9)
    rig.run(2)
    assert plank.velocity.length + abs(plank.spin) < 1e-6
    assert plank.position.length < 0.5


def test_a_raft_carries_its_cargo(lab):
    rig = lake(lab)
    raft = rig.box(size=(6, 1), density=0.5)
    rig.box((0, 1), density=3)
    rig.run(15)
    assert 0.5 - raft.position.y == pytest.approx((3 + 3) / (2 * 6), rel=0.01)


def test_a_sensor_on_a_solid_body_displaces_nothing(lab):
    rig = lake(lab)
    plank = rig.add(lab.box(4, 1), lab.circle(3, sensor=True))
    rig.run(1)
    assert plank.position.y == pytest.approx(0, abs=1e-9)
