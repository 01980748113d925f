"""Ear clipping gives the triangles that shapely gives, and leaves hard outlines to it."""

import math
import random
import subprocess
import sys

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from carom import Vec2
from carom.geometry import ear_clipping, rings, triangulation


def clipped(ring):
    return ear_clipping.triangles(ring, rings.noise(ring))


@pytest.mark.parametrize("corners", [4, 5, 9, 20, 64])
@pytest.mark.parametrize("seed", range(4))
def test_a_star_has_its_one_constrained_delaunay_triangulation(corners, seed):
    rng = random.Random(seed)
    ring = tuple(
        Vec2.from_angle(math.tau * (i + 0.8 * rng.random()) / corners, length=rng.uniform(0.2, 1))
        for i in range(corners)
    )
    expected = triangulation.triangles(ring, [], rings.noise(ring))
    assert set(map(frozenset, clipped(ring))) == set(map(frozenset, expected))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=4, max_size=8))
def test_an_outline_on_a_grid_is_tiled_just_if_it_is_simple(points):
    ring = rings.corners([Vec2(x * 1.0, y * 1.0) for x, y in points], 0.0)
    if not ring:
        return
    ring = ring if rings.signed_area(ring) > 0 else ring[::-1]
    found, region = clipped(ring), shapely.Polygon(ring)
    assert (found is not None) == region.is_valid
    if found:
        assert min(map(rings.signed_area, found)) > 0
        assert sum(map(rings.signed_area, found)) == region.area
        assert shapely.union_all(shapely.polygons(found)).equals(region)


def test_a_simple_concave_polygon_does_not_load_shapely():
    program = (
        "import sys, carom; carom.Polygon([(0, 0), (1, 0), (0.3, 0.3), (0, 1)]);"
        "assert 'shapely' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
