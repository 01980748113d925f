"""Boxes and polygons with a radius."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from lab import G, cases

import carom
from carom import Box, Circle, Emitter, Material, Polygon, Pool, SoftBody, World

TRIANGLE = [(0, 0), (3, 0), (0.5, 1)]
ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]


def grown(vertices, radius):
    return shapely.Polygon(vertices).buffer(radius, quad_segs=64)


@pytest.mark.parametrize("vertices", [TRIANGLE, ELL])
def test_measures_are_those_of_the_grown_outline(vertices):
    shape = Polygon(vertices, radius=0.1).scaled(3)
    model = Polygon(grown(np.multiply(vertices, 3), 0.3).exterior.coords)
    assert shape.radius == pytest.approx(0.3)
    assert (shape.area, shape.moment, *shape.centroid) == pytest.approx(
        (model.area, model.moment, *model.centroid), rel=2e-3
    )


def test_a_box_is_a_value_with_its_radius(tmp_path):
    box = Box(2, 1, radius=0.5)
    assert box.area == pytest.approx(2 + 3 + math.pi / 4)
    assert (repr(box), box == Box(2, 1)) == ("Box(2, 1, radius=0.5)", False)
    for make in (lambda r: Box(1, 1, radius=r), lambda r: Polygon(ELL, radius=r)):
        for bad in (-1, math.nan, "1", 1e300):
            with pytest.raises((TypeError, ValueError), match="radius"):
                make(bad)
    (tmp_path / "a.toml").write_text(
        '[[bodies]]\nshape = { type = "box", width = 2, height = 1, radius = 0.5 }\n'
    )
    world = carom.load(tmp_path / "a.toml")
    world.bodies[0].add_shape(Polygon(ELL, radius=0.1))
    world.save(tmp_path / "a.carom")
    loaded = carom.load(tmp_path / "a.carom").bodies[0]
    assert (loaded.shapes, loaded.mass) == ((box, Polygon(ELL, radius=0.1)), world.bodies[0].mass)


def test_rounded_boxes_stack_and_are_seen_at_their_full_size(lab):
    rig, shape = lab.world(), lab.box(0.8, 0.6, radius=0.2 * lab.scale)
    rig.floor()
    boxes = [rig.add(shape, at=(0, 0.6 + 1.1 * i)) for i in range(3)]
    rig.run(2)
    assert [box.position.y for box in boxes] == pytest.approx([0.5, 1.5, 2.5], abs=0.006)
    hit = rig.world.raycast(rig.point((0.5, 9)), rig.point((0.5, 0)))
    assert rig.metres(hit.point).y == pytest.approx(2.8 + math.sqrt(0.03), abs=0.01)
    assert rig.world.at_point(rig.point((0.59, 2.99))) == []


@cases(12)
@given(angle=st.floats(0, math.tau), depth=st.floats(-2, 3))
def test_buoyancy_is_that_of_the_submerged_area(angle, depth):
    world = World((0, -G), dt=1e-6)
    world.add(Pool(Box(40, 20, (0, -10)), density=1, drag=0))
    body = world.add_body(Polygon(TRIANGLE, radius=0.4), position=(0, -depth), angle=angle)
    outline = grown([body.to_world(point) for point in TRIANGLE], 0.4)
    world.step()
    expected = G * (outline.intersection(shapely.box(-20, -20, 20, 0)).area / outline.area - 1)
    assert body.velocity.y / 1e-6 == pytest.approx(expected, abs=1e-3)


def test_a_rounded_region_or_jelly_has_the_whole_area():
    shape = Box(2, 1, radius=0.5)
    world = World((0, -G), dt=1e-6)
    world.add(Pool(shape, density=1, drag=0))
    body = world.add_body(Circle(5), mass=1, material=Material())
    jelly = world.add(SoftBody(shape, position=(30, 0), spacing=0.1))
    world.step()
    assert body.velocity.y / 1e-6 == pytest.approx(G * (shape.area - 1), rel=1e-3)
    assert jelly.mass == pytest.approx(shape.area, rel=0.01)
    assert np.ptp(jelly.positions, axis=0) == pytest.approx((3, 2), abs=0.02)


def test_particles_bounce_off_the_round_side():
    world = World((0, 0))
    world.add_body(Box(2, 2, radius=1), kind="static")
    jet = world.add(Emitter((4, 4), 300, 2, (5, 5), direction=1.25 * math.pi, spread=1, bounce=1))
    gaps = []
    for _ in range(60):
        world.step()
        gaps += np.hypot(*np.maximum(np.abs(jet.positions) - 1, 0).T).tolist()
    assert 1 <= min(gaps) < 1.01
