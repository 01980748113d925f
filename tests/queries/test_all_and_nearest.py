"""`raycast_all` and `nearest`, against a plain search of every outline."""

import math

import brute
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import cases, seeds

from carom import Box, Circle, Filter, Polygon, Vec2, World

units = st.sampled_from((1, 100))
ELL = Polygon([(0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)])


@cases(5)
@given(seeds, units)
def test_a_ray_hits_every_shape_on_its_way_once(seed, unit):
    world, rng = brute.jumble(seed, 50, unit)
    things = brute.outlines(world)
    for _ in range(12):
        start, end = brute.spot(rng, 12 * unit), brute.spot(rng, 12 * unit)
        each = [brute.raycast([thing], start, end) for thing in things]
        expected = sorted(filter(None, each), key=lambda hit: hit[0])
        hits = world.raycast_all(start, end)
        assert [hit[:2] for hit in hits] == [hit[2:] for hit in expected]
        for hit, (fraction, normal, *_) in zip(hits, expected, strict=True):
            assert hit.fraction == pytest.approx(fraction, abs=1e-8)
            assert hit.normal == pytest.approx(normal, abs=1e-6)
            assert hit.point == pytest.approx(start + (end - start) * fraction, abs=1e-6)
        assert world.raycast(start, end) == (hits[0] if hits else None)


@pytest.mark.parametrize("reach", [50, 1e6, 1e200])
def test_a_long_ray_lists_a_row_of_a_crowd(reach):
    world = World()
    balls = world.add_bodies(Circle(1), np.mgrid[:40, :40].reshape(2, -1).T, scales=0.25)
    hits = world.raycast_all((7, -1), (7, reach))
    assert [hit.body for hit in hits] == list(balls[280:320])
    assert hits[3].shape is balls[283].shapes[0]


@cases(5)
@given(seeds, units)
def test_the_nearest_surface(seed, unit):
    world, rng = brute.jumble(seed, 40, unit)
    things = brute.outlines(world)
    for reach in [10] * 25 + [300]:
        point = brute.spot(rng, reach * unit)
        distances = [
            brute.to_surface(figure, point) * (-1 if brute.encloses(figure, point) else 1)
            for *_, figure in things
        ]
        body, shape, figure = things[np.argmin(distances)]
        found = world.nearest(point)
        assert (found.body, found.shape) == (body, shape)
        assert found.distance == pytest.approx(min(distances), abs=1e-6)
        assert brute.to_surface(figure, found.point) == pytest.approx(0, abs=1e-6)
        assert found.point + found.normal * found.distance == pytest.approx(point)
        assert world.nearest(point, unit) == (found if found.distance <= unit else None)


@pytest.mark.parametrize("point", [(1, 1), (1.5, 1.5), (2, 1.2), (1.2, 2), (2, 2), (3, 2)])
def test_an_internal_edge_is_no_surface(point):
    world = World()
    world.add_body(ELL)
    depth = brute.to_surface(brute.outline(ELL), Vec2(*point))
    assert world.nearest(point).distance == pytest.approx(-depth, abs=1e-9)


def test_both_take_the_keywords_of_every_query():
    world = World()
    assert (world.nearest((0, 0)), world.raycast_all((0, 0), (9, 0))) == (None, [])
    sensor = world.add_body(Circle(0.5, sensor=True), position=(1, 0))
    near = world.add_body(Box(1, 1), position=(3, 0))
    far = world.add_body(Box(1, 1, filter=Filter(category=2)), position=(500, 0))
    for options, seen in [
        ({}, [near, far]),
        ({"sensors": True}, [sensor, near, far]),
        ({"ignore": near}, [far]),
        ({"filter": Filter(mask=2)}, [far]),
    ]:
        assert [hit.body for hit in world.raycast_all((0, 0), (900, 0), **options)] == seen
        assert world.nearest((0, 0), **options).body is seen[0]
    assert world.nearest((0, 0), filter=Filter(mask=4)) is None
    assert world.nearest((0, 0), 2.5).body is near
    assert world.nearest((0, 0), 0) is None


@pytest.mark.parametrize("reach", [-1, math.nan, None])
def test_a_bad_max_distance_is_refused(reach):
    with pytest.raises((TypeError, ValueError), match="max_distance"):
        World().nearest((0, 0), reach)
