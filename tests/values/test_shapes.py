import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carom.geometry.material import Filter, Material
from carom.geometry.shapes import Box, Capsule, Chain, Circle, Piece, Polygon, Segment, Shape
from carom.geometry.vec2 import Vec2

ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
sizes = st.floats(0.5, 3)
points = st.tuples(st.floats(-2, 2), st.floats(-2, 2))


def assert_measures_match_sampling(shape, center, reach, contains):
    """Count the cells of a fine grid, turned so that no row lies along an edge."""
    axis = np.linspace(-reach, reach, 501)
    grid = complex(*center) + (axis + 1j * axis[:, None]) * np.exp(0.377j)
    cells, cell = grid[contains(grid)], (axis[1] - axis[0]) ** 2
    assert shape.area == pytest.approx(cells.size * cell, rel=0.02)
    assert complex(*shape.centroid) == pytest.approx(cells.mean(), abs=0.02)
    assert shape.moment == pytest.approx((abs(cells - cells.mean()) ** 2).sum() * cell, rel=0.02)


@settings(max_examples=25)
@given(sizes, points)
def test_circle_measures(radius, center):
    circle = Circle(radius, center)
    assert circle.pieces == (Piece((center,), radius),)
    assert_measures_match_sampling(
        circle, center, radius, lambda z: abs(z - complex(*center)) < radius
    )


@settings(max_examples=25)
@given(sizes, points, points)
def test_capsule_measures(radius, a, b):
    def contains(z):
        line, z = complex(*b) - complex(*a), z - complex(*a)
        along = (z * line.conjugate()).real / (abs(line) ** 2 + 1e-30)
        return abs(z - np.clip(along, 0, 1) * line) < radius

    middle, reach = np.mean([a, b], axis=0), math.dist(a, b) / 2 + radius
    assert_measures_match_sampling(Capsule(a, b, radius), middle, reach, contains)


@given(sizes, sizes, points, st.floats(-7, 7))
def test_a_box_is_the_polygon_of_its_corners(width, height, center, angle):
    box = Box(width, height, center, angle)
    signs = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    corners = [center + Vec2(i * width / 2, j * height / 2).rotated(angle) for i, j in signs]
    polygon = Polygon(corners)
    assert np.allclose(box.pieces[0].vertices, corners)
    assert (box.area, *box.centroid, box.moment) == pytest.approx(
        (polygon.area, *polygon.centroid, polygon.moment)
    )


def test_a_capsule_of_no_length_is_a_circle():
    capsule, circle = Capsule((1, 2), (1, 2), 3), Circle(3, (1, 2))
    assert (capsule.pieces, capsule.area, capsule.moment) == (
        circle.pieces,
        circle.area,
        circle.moment,
    )


def test_lines_have_no_area_and_balance_on_their_length():
    segment, chain = Segment((0, 0), (4, 2)), Chain([(0, 0), (3, 0), (3, 0), (3, 1)])
    assert (segment.area, segment.centroid, segment.moment) == (0, (2, 1), 0)
    assert (chain.area, chain.centroid, chain.moment) == (0, (7.5 / 4, 0.5 / 4), 0)
    assert chain.pieces == (Piece(((0, 0), (3, 0)), 0), Piece(((3, 0), (3, 1)), 0))


@pytest.mark.parametrize("closing", [[], [(0, 0)], [(1e-16, 0)]])
def test_a_loop_is_closed_once(closing):
    loop = Chain(ELL + closing, loop=True)
    assert [piece.vertices for piece in loop.pieces] == list(
        zip(ELL, ELL[1:] + ELL[:1], strict=True)
    )


def test_one_way_is_kept_as_a_unit_vector():
    assert Box(1, 1).one_way is None
    assert Box(1, 1, one_way=[0, -5]).one_way.y == -1


@pytest.mark.parametrize(
    "make",
    [
        lambda k, **options: Circle(k, (k, 2 * k), **options),
        lambda k, **options: Box(k, 2 * k, (k, 0), 0.3, **options),
        lambda k, **options: Capsule((k, 0), (0, k), k, **options),
        lambda k, **options: Segment((k, 0), (0, k), **options),
        lambda k, **options: Chain(np.multiply(ELL, k), loop=True, **options),
        lambda k, **options: Polygon(np.multiply(ELL, 8 * k), [np.add(ELL, 1) * k], **options),
    ],
)
@pytest.mark.parametrize("factor", [1e-6, 1, 2.5, 1e12])
def test_scaling_equals_making_it_larger(make, factor):
    options = {"material": Material(), "sensor": True, "filter": Filter(group=1), "one_way": (1, 3)}
    scaled, made = make(1, **options).scaled(factor), make(factor, **options)
    assert scaled == made
    assert (scaled.area, *scaled.centroid, scaled.moment) == pytest.approx(
        (made.area, *made.centroid, made.moment), rel=1e-12, abs=0
    )
    for bad in (0, -1, math.nan, 1e-12, 1e16, 1e308):
        with pytest.raises(ValueError, match="factor"):
            make(1).scaled(bad)


@pytest.mark.parametrize("size", [1e-9, 1e15])
def test_the_smallest_and_largest_sizes_work(size):
    square = Polygon([(0, 0), (size, 0), (size, size), (0, size)])
    for shape in square, Box(size, size):
        assert shape.moment / size**4 == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Circle(0), "radius"),
        (lambda: Circle("1"), "radius"),
        (lambda: Circle(True), "radius"),
        (lambda: Circle(1e-10), "radius must be from 1e-09 to 1e"),
        (lambda: Circle(1e16), "radius"),
        (lambda: Circle(1, (0, 2e18)), "center"),
        (lambda: Circle(1, 2), "center"),
        (lambda: Circle(1, material=0.5), "material"),
        (lambda: Circle(1, sensor="yes"), "sensor"),
        (lambda: Circle(1, filter=1), "filter"),
        (lambda: Circle(1, one_way=(0, 0)), "one_way"),
        (lambda: Circle(1, one_way=True), "one_way"),
        (lambda: Circle(1, senser=True), "senser"),
        (lambda: Box(-1, 1), "width"),
        (lambda: Box(1, math.inf), "height"),
        (lambda: Box(1, 1, angle=math.nan), "angle"),
        (lambda: Box(1, 1, (1e18, 0)), "lost in rounding"),
        (lambda: Capsule((0, 0), (1, 0), 0), "radius"),
        (lambda: Capsule((0, 0), (1e16, 0), 1), "from a to b"),
        (lambda: Segment((1, 1), (1, 1)), "from a to b"),
        (lambda: Chain([(1, 1), (1, 1)]), "points"),
        (lambda: Chain([(0, 0), (1, 1)], loop=True), "points"),
        (lambda: Chain([(0, 0), (1, math.nan)]), r"points\[1\]"),
        (lambda: Chain(ELL, True), "positional"),
        (lambda: Polygon(set(ELL)), "vertices"),
        (lambda: Polygon(np.multiply(ELL, 1e-10)), "vertices"),
        (lambda: Polygon([(0, 0), (1, 0), (0, 1e-10)]), "thinner"),
        (lambda: Polygon(ELL, ELL), r"holes\[0\]"),
        (lambda: Polygon(ELL, None), "holes"),
        (Shape, "base class"),
    ],
)
def test_a_bad_argument_is_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
