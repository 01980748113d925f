import math
import re
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from carom.geometry.shapes import Polygon
from carom.geometry.vec2 import Vec2


def square(x, y, side):
    return [(x, y), (x + side, y), (x + side, y + side), (x, y + side)]


def ring(text):
    return [tuple(map(int, point.split(","))) for point in text.split()]


def around(radii):
    return [Vec2.from_angle(math.tau * i / len(radii), length=r) for i, r in enumerate(radii)]


def moved(points, angle, offset=0):
    return [Vec2(*point).rotated(angle) + Vec2(offset, offset) for point in points]


def exact_measures(vertices, holes=()):
    """Green's theorem about the origin, in rational arithmetic."""
    totals = np.zeros(4, object)
    for sign, outline in [(1, vertices), *((-1, hole) for hole in holes)]:
        points = [(Fraction(x), Fraction(y)) for x, y in outline]
        sums = np.zeros(4, object)
        for (x, y), (u, v) in zip(points, points[1:] + points[:1], strict=True):
            square_terms = x * x + x * u + u * u + y * y + y * v + v * v
            terms = [Fraction(1, 2), (x + u) / 6, (y + v) / 6, square_terms / 12]
            sums += np.array(terms) * (x * v - u * y)
        totals += sums * (sign if sums[0] > 0 else -sign)
    area, mx, my, second = totals
    return float(area), (float(mx / area), float(my / area)), float(second - (mx**2 + my**2) / area)


def assert_tiled(vertices, holes=(), rel=1e-10):
    """Make a polygon, and check that its pieces are convex, disjoint and add up to it."""
    polygon = Polygon(vertices, holes)
    area, centroid, moment = exact_measures(vertices, holes)
    assert (polygon.area, polygon.moment) == pytest.approx((area, moment), rel=rel)
    assert polygon.centroid == pytest.approx(centroid, rel=1e-15, abs=10 * rel)

    given_points = {tuple(point) for outline in (vertices, *holes) for point in outline}
    for corners, radius in polygon.pieces:
        assert radius == 0
        assert len(corners) >= 3
        assert set(corners) <= given_points
        for i, b in enumerate(corners):
            a = corners[i - 1]
            assert all((b - a).cross(c - a) > 0 for c in corners if c not in (a, b))
    margin = 10 * rel
    origin = polygon.centroid
    cores = [
        shapely.Polygon([corner - origin for corner in piece.vertices]).buffer(-margin)
        for piece in polygon.pieces
    ]
    assert not any(a.intersects(b) for a, b in combinations(cores, 2))
    return polygon


@st.composite
def untidy(draw, points):
    """The same outline from another start, either way round, with needless points."""
    start = draw(st.integers(0, len(points) - 1))
    points = (points[start:] + points[:start])[:: draw(st.sampled_from([1, -1]))]
    result = []
    for a, b in zip(points, points[1:] + points[:1], strict=True):
        result += [a, *draw(st.sampled_from([[], [a], [a + (b - a) / 3]]))]
    return result + draw(st.sampled_from([[], result[:1]]))


@given(st.lists(st.floats(2, 9), min_size=5, max_size=24), st.booleans(), st.data())
def test_any_star_is_tiled_as_if_it_were_tidy(radii, hollow, data):
    holes = [data.draw(untidy(around([r / 9 for r in radii])))] if hollow else []
    polygon = assert_tiled(data.draw(untidy(around(radii))), holes)
    assert len(polygon.pieces) <= len(radii) * (1 + hollow)


@given(st.integers(0, 2**32), st.sampled_from([0, 0.3, 2.5]), st.sampled_from([0, 1e6]))
def test_traced_pixels_are_tiled(seed, angle, offset):
    filled = np.argwhere(np.random.default_rng(seed).random((6, 6)) < 0.75)
    blobs = shapely.union_all([shapely.Polygon(square(x, y, 1)) for x, y in filled])
    blob = max(shapely.get_parts(blobs), key=shapely.area)
    shell, *holes = [moved(line.coords, angle, offset) for line in shapely.get_rings(blob)]
    polygon = assert_tiled(shell, holes, rel=1e-8)
    # The smallest triangle on a grid has an area of one half, so anything less is a sliver.
    assert min(exact_measures(piece.vertices)[0] for piece in polygon.pieces) > 0.49


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=3, max_size=7))
def test_any_scribble_is_tiled_or_refused_alike_at_any_angle(points):
    try:
        Polygon(points)
    except ValueError:
        assert not shapely.Polygon(points).is_valid
        with pytest.raises(ValueError, match=r"crosses itself at|area"):
            Polygon(moved(points, 2.5))
    else:
        assert_tiled(points)
        assert_tiled(moved(points, 2.5))


def test_no_digits_are_lost_far_from_the_origin():
    assert_tiled(moved(around([5, 2, 4, 1, 6, 2, 3]), 0, 1e9), rel=1e-13)


@pytest.mark.parametrize("angle", [0, 0.3, 2])
@pytest.mark.parametrize(
    ("vertices", "holes", "fewest"),
    [
        pytest.param(ring("0,0 2,0 2,1 1,1 1,2 0,2"), [], 2, id="L"),
        pytest.param(ring("1,0 2,0 2,2 3,2 3,3 0,3 0,2 1,2"), [], 2, id="T"),
        pytest.param(ring("0,0 3,0 3,3 2,3 2,1 1,1 1,3 0,3"), [], 3, id="U"),
        pytest.param(ring("1,0 2,0 2,1 3,1 3,2 2,2 2,3 1,3 1,2 0,2 0,1 1,1"), [], 3, id="plus"),
        pytest.param(square(0, 0, 3), [square(1, 1, 1)], 4, id="frame"),
        pytest.param(around([1] * 50), [], 1, id="disc"),
    ],
)
def test_familiar_outlines_get_the_fewest_pieces(vertices, holes, fewest, angle):
    polygon = assert_tiled(moved(vertices, angle), [moved(hole, angle) for hole in holes])
    assert len(polygon.pieces) == fewest


def test_there_is_no_limit_on_vertices():
    assert len(Polygon(around([1] * 5000)).pieces[0].vertices) == 5000
    gear = around([10, 10, 9, 9] * 250)
    assert Polygon(gear).area == pytest.approx(exact_measures(gear)[0])


@pytest.mark.parametrize("angle", [0, 1.6109846175143832, 3.6492486916141704])
@pytest.mark.parametrize(
    ("vertices", "holes"),
    [
        pytest.param(ring("0,0 1,0 1,1 2,1 2,2 1,2 1,1 0,1"), [], id="corner to corner"),
        pytest.param(ring("0,0 3,0 3,3 0,3 0,0 1,1 1,2 2,2 2,1 1,1"), [], id="keyhole"),
        pytest.param(ring("0,0 2,0 2,1 5,1 2,1 2,2 0,2"), [], id="spike"),
        pytest.param(square(0, 0, 4), [ring("1,0 2,4 4,2")], id="hole touches three sides"),
        pytest.param(square(0, 0, 4), [ring("0,4 3,0 4,4")], id="hole shares a side"),
        pytest.param(square(0, 0, 5), [square(1, 1, 2), square(3, 2, 1)], id="holes touch"),
    ],
)
def test_touching_is_not_crossing(vertices, holes, angle):
    assert_tiled(moved(vertices, angle), [moved(hole, angle) for hole in holes])


@pytest.mark.parametrize(
    ("vertices", "holes", "message"),
    [
        ([], [], "vertices must hold at least 3 points"),
        (ring("0,0 1,1"), [], "vertices must hold at least 3 points"),
        (ring("1,1 1,1 1,1"), [], "vertices must enclose an area"),
        (moved(ring("0,0 1,0 3,0 7,0"), 1), [], "vertices must enclose an area"),
        (ring("0,0 4,2 4,0 0,2"), [], "vertices crosses itself at (2, 1)"),
        (ring("0,0 2,1 4,3 4,0 2,1 0,3"), [], "vertices crosses itself at (2, 1)"),
        (square(0, 0, 1) * 2, [], "vertices crosses itself at"),
        (square(0, 0, 9), [ring("1,1 3,3 3,1 1,3")], "holes[0] crosses itself at (2, 2)"),
        (square(0, 0, 9), [ring("1,1 2,2 3,3")], "holes[0] must enclose an area"),
        (square(0, 0, 9), [square(1, 1, 1), square(10, 1, 1)], "holes[1] lies outside"),
        (square(0, 0, 9), [square(8, 1, 2)], "holes[0] crosses the outline at (9, "),
        (square(0, 0, 9), [square(1, 1, 2), square(2, 2, 2)], "holes[0] and holes[1] overlap"),
        (square(1, 1, 1), [square(0, 0, 9)], "holes[0] surrounds the outline"),
        (square(0, 0, 9), [square(0, 0, 9)], "no area outside the holes"),
    ],
)
def test_a_bad_outline_says_what_is_wrong(vertices, holes, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Polygon(vertices, holes)


def test_a_pentagram_says_where_it_crosses():
    with pytest.raises(ValueError, match="crosses itself") as error:
        Polygon((around([1] * 5) * 2)[::2])
    x, y = re.search(r"at \((.*), (.*)\)", str(error.value)).groups()
    golden_ratio = (1 + 5**0.5) / 2
    assert math.hypot(float(x), float(y)) == pytest.approx(golden_ratio**-2)
