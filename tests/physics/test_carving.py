"""Cutting regions out of bodies."""

import math
import pickle
import random

import numpy as np
import pytest
import shapely
from hypothesis import given
from lab import cases, seeds

from carom import Box, Capsule, Chain, Circle, Filter, Material, Polygon, Segment, Vec2, World


def hills(world, **options):
    top = [(x / 4, 3 + math.sin(x / 3) + 0.3 * math.sin(x)) for x in range(41)]
    return world.add_body(Polygon([(10, 0), (0, 0), *top]), **options)


@cases(8)
@given(seed=seeds)
def test_what_is_left_is_what_no_cutter_covered(seed):
    rng, world, cutters = random.Random(seed), World(), World()
    pose = {"position": (rng.uniform(-1, 1), 0), "angle": rng.uniform(-0.2, 0.2)}
    ground = hills(world, kind=rng.choice(["static", "dynamic"]), **pose)
    original = World()
    hills(original, **pose)
    for _ in range(25):
        size = rng.choice([0.25, 0.5, 1])
        cutter = rng.choice([Circle(size), Box(4 * size, 0.5), Capsule((0, 0), (0, 3), size / 3)])
        where = (rng.randrange(20) / 2, rng.randrange(8) / 2), rng.choice([0, rng.random()])
        ground.carve(cutter, *where)
        cutters.add_body(cutter, position=where[0], angle=where[1], kind="static")
    for _ in range(300):
        point = rng.uniform(-1, 11), rng.uniform(-2, 6)
        if abs(cutters.nearest(point).distance) > 0.006:
            expected = original.at_point(point) and not cutters.at_point(point)
            assert bool(world.at_point(point)) == bool(expected)
    for shape in ground.shapes:
        outline = shapely.Polygon(shape.vertices, shape.holes)
        assert shape.area == pytest.approx(outline.area, rel=1e-6)
        assert pickle.loads(pickle.dumps(shape)) == shape
    if ground.kind == "dynamic":
        assert ground.mass == pytest.approx(sum(shape.area for shape in ground.shapes))


def test_cuts_whose_edges_all_but_coincide_lose_no_ground():
    rng = random.Random(1)
    body = World().add_body(Box(600, 600), angle=0.3)
    for _ in range(250):
        cutter = rng.choice([Circle(20), Box(40, 40), Box(20, 20), Capsule((0, 0), (60, 0), 10)])
        body.carve(cutter, (rng.randrange(-12, 12) * 20, rng.randrange(-12, 12) * 20))
    for shape in body.shapes:
        outline = shapely.Polygon(shape.vertices, shape.holes)
        assert shape.area == pytest.approx(outline.area, rel=1e-7, abs=1e-3)


def test_a_crater_drops_what_slept_on_it_and_leaves_the_rest_alone(lab):
    rig = lab.world()
    ground = rig.floor(20)
    over, beside = rig.ball((0, 0.2), 0.2), rig.box((5, 0.5))
    rig.run(1)
    _, began, ended = rig.log()
    assert ground.body.carve(lab.circle(0.8), rig.point((0, 0)))
    assert not ground.body.carve(lab.circle(0.8), rig.point((0, 0)))
    assert not ground.body.carve(lab.circle(0.8), rig.point((0, 9)))
    rig.run(1)
    assert over.position.y == pytest.approx(-0.6, abs=0.01)
    assert beside.position == pytest.approx((5, 0.5), abs=0.002)
    assert {touch.b for touch in (*began, *ended)} == {over.body}
    (shape,) = ground.body.shapes
    assert shape.area / lab.scale**2 == pytest.approx(20 - math.pi * 0.32, abs=0.01)


def test_islands_holes_and_nothing_left():
    options = {"material": Material(density=2), "filter": Filter(category=4), "one_way": (0, 1)}
    world = World((0, 0))
    body = world.add_body(Box(10, 4, **options), Circle(1, (0, 9)))
    body.carve(Box(1, 1), (-3, 0))
    body.carve(Box(9, 2), (1, 0), math.pi / 2)
    left, untouched, right = body.shapes
    assert (left.area, len(left.holes), right.area) == pytest.approx((19, 1, 12))
    assert untouched == Circle(1, (0, 9))
    assert all(getattr(right, name) == value for name, value in options.items())
    assert body.mass == pytest.approx(62 + math.pi)
    assert world.raycast((9, 0), (0, 0)).shape is right
    body.carve(Box(4, 4), (2, 9))
    assert body.shapes[1].area == pytest.approx(math.pi / 2, rel=0.01)
    body.carve(Circle(50))
    world.step()
    assert body.shapes == ()
    assert not body.carve(Circle(50))


def test_lines_are_cut_into_runs():
    square = [(0, 0), (4, 0), (4, 4), (0, 4)]
    body = World().add_body(Chain(square, loop=True), Segment((2, -3), (2, 3)), kind="static")
    body.carve(Box(2, 2), (2, 0))
    chain, *segments = body.shapes
    assert chain == Chain([(3, 0), *square[1:], (0, 0), (1, 0)])
    assert set(segments) == {Segment((2, -3), (2, -1)), Segment((2, 1), (2, 3))}


def test_a_shared_shape_is_carved_for_one_body_only():
    world = World((0, 0))
    comb = Polygon([(0, 0), (6, 0), (6, 2), (5, 1), (4, 2), (3, 1), (2, 2), (1, 1), (0, 2)])
    first, second = world.add_bodies(comb, [(0, 0), (0, 10)], kind="static")
    first.carve(Box(1, 1), (0.5, 0.5))
    assert [shape.area for shape in first.shapes + second.shapes] == pytest.approx([7.5, 0.5, 9])
    hits = world.raycast_many([(x + 0.5, -1) for x in range(6)], [(x + 0.5, 5) for x in range(6)])
    assert hits.points[:, 1] == pytest.approx([1, 0, 0, 0, 0, 0])


def test_a_ball_rolls_over_the_seams_that_carving_leaves(metres):
    rig = metres.world()
    ground = rig.floor(40)
    for x in np.arange(-5, 15, 0.7):
        ground.body.carve(Circle(0.2), (x, -0.6))
    ball = rig.ball((-6, 0.2), 0.2, velocity=(9, 0), angular_velocity=-45)
    heights = rig.track(2, lambda: ball.position.y)
    assert (np.ptp(heights), ball.velocity.x) == pytest.approx((0, 9), abs=0.005)


def test_bad_cutters_are_refused():
    body = World().add_body(Box(1, 1))
    with pytest.raises(ValueError, match="area"):
        body.carve(Segment((0, 0), (1, 1)))
    with pytest.raises(TypeError, match="shape"):
        body.carve(Vec2(0, 0))
    with pytest.raises(ValueError, match="position"):
        body.carve(Circle(1), (math.nan, 0))
    assert body.shapes == (Box(1, 1),)
