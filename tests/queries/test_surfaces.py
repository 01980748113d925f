"""Where chance never goes: seams, corners, surfaces, and lengths beyond reason."""

import itertools
import math

import pytest

from carom import Box, Capsule, Chain, Circle, Polygon, Segment, Vec2, World, overlap

CUP = Polygon([(-3, 0), (3, 0), (3, 4), (2, 4), (2, 1), (-2, 1), (-2, 4), (-3, 4)])
SQUARE = [(-2, -2), (2, -2), (2, 2), (-2, 2)]


def world_of(*shapes, **options):
    world = World()
    world.add_body(*shapes, kind="static", **options)
    return world


def tiles(count=40):
    """A floor whose top is y = 0, with a seam at each whole x."""
    world = World()
    world.add_bodies(Box(1, 1), [(x + 0.5, -0.5) for x in range(count)], kind="static")
    return world


@pytest.mark.parametrize("shape", [Circle(1), Box(2, 2), Capsule((-2, 0), (2, 0), 1), CUP])
def test_ray_skips_the_shape_that_it_starts_in(shape):
    world = world_of(shape)
    wall = world.add_body(Box(1, 20), position=(10.5, 0))
    hit = world.raycast((-0.5, 0.5), (20, 0.5))
    assert (hit.body, hit.point) == (wall, pytest.approx((10, 0.5)))


def test_start_in_one_piece_skips_the_whole_shape_but_not_its_siblings():
    knob = Circle(0.5, (6, 3))
    world = world_of(CUP, knob)
    assert world.raycast((-2.5, 3), (9, 3)).shape is knob
    assert world.shapecast(Circle(0.2), (-1.9, 3), (9, 3)).shape is knob
    assert world.raycast((0, 3), (9, 3)).shape is CUP


def test_ray_from_a_seam_is_inside():
    world = world_of(CUP)
    edges = [edge for piece in CUP.pieces for edge in itertools.permutations(piece.vertices, 2)]
    seams = [edge for edge in edges if edges.count(edge) > 1]
    assert seams
    for (a, b), turn in itertools.product(seams, range(8)):
        middle = (a + b) / 2
        assert world.at_point(middle)
        assert world.raycast(middle, middle + Vec2(9, 0).rotated(turn * math.pi / 4)) is None


@pytest.mark.parametrize("angle", [0, 0.7])
def test_ray_at_a_corner_gets_the_normal_of_an_outer_face(angle):
    world = world_of(CUP, angle=angle)
    for corner, x, y in itertools.product(CUP.vertices, range(-5, 6), range(-2, 7)):
        start = Vec2(x + 0.5, y + 0.5)
        hit = world.raycast(start.rotated(angle), (corner * 2 - start).rotated(angle))
        if hit:
            assert sorted(map(abs, hit.normal.rotated(-angle))) == pytest.approx([0, 1])


@pytest.mark.parametrize("slant", [-3, -1, 0, 1, 3])
def test_seam_between_tiles_is_floor(slant):
    start, end = (20 - slant, 1), (20 + slant, -1)
    for hit in (
        tiles().raycast(start, end),
        tiles().shapecast(Box(2, 1, (0, 0.5)), start, end),
        tiles().shapecast(Segment((0, 0), (0, 1)), start, end),
    ):
        assert (hit.fraction, hit.normal) == (pytest.approx(0.5), (0, 1))


@pytest.mark.parametrize("shape", [Box(1, 1), Circle(0.5)])
def test_shape_slides_flush_along_tiles_but_not_into_them(shape):
    assert tiles().shapecast(shape, (2, 0.5), (35, 0.5)) is None
    assert tiles().shapecast(shape, (2, 0.5), (3, 2)) is None
    hit = tiles().shapecast(shape, (2.5, 0.5), (2.5, -1))
    assert (hit.fraction, hit.point, hit.normal) == (0, (2.5, 0), (0, 1))


def test_ray_from_a_surface_hits_it_only_going_in():
    for x in (7, 7.5):
        assert tiles().raycast((x, 0), (x, -1)).fraction == 0
        assert tiles().raycast((x, 0), (x + 1, 1)) is None


@pytest.mark.parametrize(
    "room", [Chain(SQUARE, loop=True), Polygon([Vec2(*p) * 2 for p in SQUARE], [SQUARE])]
)
def test_mirrored_ray_goes_on_from_the_very_point_that_it_hit(room):
    world = world_of(room, angle=0.3, position=(50, 20))
    point, way = Vec2(50, 20), Vec2(9, 4)
    for _ in range(200):
        hit = world.raycast(point, point + way)
        assert hit.fraction > 1e-6
        point, way = hit.point, way - hit.normal * 2 * way.dot(hit.normal)


def test_no_ray_slips_between_the_links_of_a_chain():
    points = [Vec2(5, 0).rotated(math.tau * i / 60) for i in range(60)]
    world = world_of(Chain(points, loop=True), angle=1)
    hits = world.raycast_many((0, 0), [point.rotated(1) * 2 for point in points])
    assert hits.fractions == pytest.approx([0.5] * 60)


def test_ray_that_ends_on_a_surface_hits_it_and_one_of_no_length_hits_nothing():
    assert tiles().raycast((3.5, 2), (3.5, 0)).fraction == 1
    assert tiles().raycast((3.5, 2), (3.5, 1e-6)) is None
    assert tiles().raycast((3.5, 0), (3.5, 0)) is None
    assert tiles().shapecast(Circle(1), (3, 1), (3, 1)) is None


@pytest.mark.parametrize("length", [1e3, 1e9, 1e18, 1e100, 1.7e308])
def test_rays_of_any_length(length):
    world = tiles(500)
    world.add_bodies(Circle(1e-6), [(x * 1e12, 50) for x in range(20)])
    assert world.raycast((5.5, 3), (5.5, -length)).point == pytest.approx((5.5, 0))
    assert world.shapecast(Circle(1), (5.5, 3), (5.5, -length)).point == pytest.approx((5.5, 0))
    assert world.raycast((5.5, 3), (length, length)) is None
    assert world.shapecast(Box(1e9, 1), (0, -3), (length, -length)) is None
    world.raycast((-length, -length), (length, length))  # too coarse to hit or miss, but it ends
    assert world.raycast_many([(0, 3)] * 99, (length, 3)).fractions.min() == math.inf


def test_ray_finds_a_body_far_beyond_a_crowd():
    world = tiles(500)
    far = world.add_body(Box(1, 1), position=(1e11, 3), kind="static")
    assert world.raycast((0, 3), (1e12, 3)).body is far
    assert world.raycast((1e10, -0.5), (-1e10, -0.5)).point == pytest.approx((500, -0.5))


def test_touching_is_not_overlapping_but_a_surface_holds_its_points():
    assert tiles().overlapping(Box(3, 1), (5, 0.5)) == []
    assert len(tiles().overlapping(Box(3, 1), (5, 0.499))) == 4
    assert len(tiles().at_point((5, 0))) == 2
    assert overlap(Box(1, 1), (0, 0), Circle(0.5), (1, 0)) is None


def test_overlap_leaves_an_inner_corner_by_both_walls_at_once():
    found = overlap(CUP, (0, 0), Circle(0.5), (1.8, 1.1))
    assert found.normal * found.depth == pytest.approx((-0.3, 0.4))


def test_overlap_of_shapes_at_one_point_or_on_one_line():
    found = overlap(Circle(1), (3, 3), Circle(2), (3, 3))
    assert (found.depth, found.normal.length) == (3, 1)
    rod = Capsule((-1, 0), (1, 0), 0.5)
    assert overlap(rod, (0, 0), rod, (3.1, 0)) is None
    assert overlap(rod, (0, 0), rod, (2.75, 0)) == ((1, 0), 0.25)
    assert overlap(rod, (0, 0), rod, (0, 0)).depth == 1


def test_line_through_the_joint_of_a_chain_crosses_it():
    chain, line = Chain([(-2, 0), (0, 0), (2, 0)]), Segment((0, -0.5), (0, 1))
    assert world_of(chain).overlapping(line)
    assert overlap(chain, (0, 0), line, (0, 0)) == ((0, 1), 0.5)


def test_many_rays_along_the_lines_of_a_tile_map_are_each_a_single_ray():
    world = World()
    cells = [(x, y) for x in range(12) for y in range(12) if (x * x + 3 * y) % 5 == 0]
    world.add_bodies(Box(1, 1, (0.5, 0.5)), cells, kind="static")
    world.add_bodies(Circle(0.5), [(x + 2, y) for x, y in cells], kind="static")
    ways = [(0, 30), (-30, 0), (-0.0, -30), (30, 30), (1e200, 0)]
    rays = [
        (Vec2(x, y), Vec2(x, y) + way) for x in range(-1, 14) for y in (-1, 4, 7) for way in ways
    ]
    singles = [world.raycast(*ray) for ray in rays]
    hits = world.raycast_many(*zip(*rays, strict=True))
    assert hits.fractions == pytest.approx(
        [h.fraction if h else math.inf for h in singles], abs=1e-9
    )
