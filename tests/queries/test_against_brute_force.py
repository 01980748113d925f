"""Each query gives what a plain search of every outline gives."""

import math
import random

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carom import Circle, Vec2, World, overlap

seeds = st.integers(0, 2**32 - 1)
units = st.sampled_from((1, 100))
centers = st.sampled_from(((0, 0), (-3e4, 7e4)))


def assert_same_hit(hit, expected):
    assert (hit is None) == (expected is None)
    if hit:
        fraction, normal, body, shape = expected
        assert (hit.body, hit.shape) == (body, shape)
        assert hit.fraction == pytest.approx(fraction, abs=1e-8)
        assert hit.normal == pytest.approx(normal, abs=1e-6)


@settings(max_examples=8)
@given(seeds, units, centers)
def test_rays(seed, unit, center):
    world, rng = brute.jumble(seed, 60, unit, center)
    things = brute.outlines(world)
    rays = [[brute.spot(rng, 12 * unit) + center for _ in range(2)] for _ in range(25)]
    rays += [[start, Vec2(start.x, end.y)] for start, end in rays[:3]]
    rays += [[start, Vec2(end.x, start.y)] for start, end in rays[:3]]
    for start, end in rays:
        hit = world.raycast(start, end)
        assert_same_hit(hit, brute.raycast(things, start, end))
        if hit:
            assert hit.point == pytest.approx(start + (end - start) * hit.fraction, abs=1e-8)


@settings(max_examples=4)
@given(seeds, st.sampled_from((3, 30, 1e3, 1e6)))
@pytest.mark.parametrize("count", [20, 200, 500])  # each takes another way through the grid
def test_rays_through_a_moving_crowd(count, seed, reach):
    rng = np.random.default_rng(seed)
    radii = rng.uniform(0.02, 0.3, 1500)
    world = World((0, 0))
    places, speeds = rng.uniform(-25, 25, (1500, 2)), rng.normal(0, 3, (1500, 2))
    balls = world.add_bodies(Circle(1), places, scales=radii, velocities=speeds)
    for _ in range(3):
        world.step()
    middles, ways = rng.uniform(-30, 30, (count, 2)), rng.uniform(-reach, reach, (count, 2))
    starts = middles - ways * rng.integers(0, 2, (count, 1))
    hits = world.raycast_many(starts, middles + ways)

    ways = middles + ways - starts
    lengths = np.hypot(*ways.T)[:, None]
    x, y = (balls.positions[None] - starts[:, None]).transpose(2, 0, 1)
    along = (x * ways[:, :1] + y * ways[:, 1:]) / lengths
    square = radii**2 - ((x * ways[:, 1:] - y * ways[:, :1]) / lengths) ** 2
    fractions = (along - np.sqrt(abs(square))) / lengths
    fractions[(square < 0) | (fractions < 0) | (fractions > 1)] = math.inf
    assert np.isfinite(fractions).any()
    np.testing.assert_allclose(hits.fractions, fractions.min(axis=1), atol=1e-9)


@settings(max_examples=5)
@given(seeds)
def test_many_rays_are_each_a_single_ray(seed):
    world, rng = brute.jumble(seed, 80)
    starts, ends = ([brute.spot(rng, 14) for _ in range(200)] for _ in range(2))
    hits = world.raycast_many(starts, ends)
    rows = zip(starts, ends, hits.fractions, hits.points, hits.normals, hits.bodies, strict=True)
    for start, end, fraction, point, normal, body in rows:
        hit = world.raycast(start, end)
        expected = (math.inf, end, (0, 0), None)
        if hit:
            expected = hit.fraction, hit.point, hit.normal, hit.body
        assert (fraction, tuple(point), tuple(normal), body) == expected


@settings(max_examples=8)
@given(seeds, units, centers)
def test_shape_casts(seed, unit, center):
    world, rng = brute.jumble(seed, 25, unit, center)
    things = brute.outlines(world)
    for _ in range(5):
        shape, angle = brute.any_shape(rng, rng.choice((0.2, 1.5)) * unit), rng.uniform(0, 7)
        start, end = (brute.spot(rng, 12 * unit) + center for _ in range(2))
        hit = world.shapecast(shape, start, end, angle)
        mover = brute.outline(shape, start, angle)
        assert_same_hit(hit, brute.shapecast(things, mover, end - start))
        if hit:
            stopped = brute.outline(shape, start + (end - start) * hit.fraction, angle)
            for figure in (stopped, brute.outline(hit.shape, hit.body.position, hit.body.angle)):
                assert abs(brute.to_surface(figure, hit.point)) < 1e-6 * unit


@settings(max_examples=8)
@given(seeds, units, centers)
def test_points(seed, unit, center):
    world, rng = brute.jumble(seed, 40, unit, center)
    things = brute.outlines(world)
    for near in world.bodies:
        point = near.position + brute.spot(rng, 0.5 * unit)
        expected = [body for body, _, figure in things if brute.holds(figure, point)]
        assert world.at_point(point) == list(dict.fromkeys(expected))


@settings(max_examples=8)
@given(seeds, units, centers)
def test_overlapping(seed, unit, center):
    world, rng = brute.jumble(seed, 25, unit, center)
    things = brute.outlines(world)
    for near in list(world.bodies)[:5]:
        shape = brute.any_shape(rng, rng.choice((0.2, 2)) * unit)
        pose = near.position + brute.spot(rng, unit), rng.uniform(0, 7)
        probe = brute.outline(shape, *pose)
        expected = [body for body, _, figure in things if brute.overlaps(figure, probe)]
        assert world.overlapping(shape, *pose) == list(dict.fromkeys(expected))


@settings(max_examples=120)
@given(seeds, st.sampled_from((1e-3, 1, 100)))
def test_overlap_gives_the_shortest_way_apart(seed, size):
    rng = random.Random(seed)
    a, b = brute.any_shape(rng, size), brute.any_shape(rng, size)
    at_a, at_b, turn_a, turn_b = brute.spot(rng, size / 2), brute.spot(rng, size / 2), 1.0, 2.5
    found, host = overlap(a, at_a, b, at_b, turn_a, turn_b), brute.outline(a, at_a, turn_a)

    def still_overlaps(move):
        return brute.overlaps(host, brute.outline(b, at_b + move, turn_b))

    assert (found is not None) == still_overlaps((0, 0))
    if found:
        way = found.normal * found.depth
        assert overlap(a, at_a, b, at_b + way, turn_a, turn_b) is None
        assert any(not still_overlaps(way + brute.spot(rng, 1e-6 * size)) for _ in range(2000))
        assert all(still_overlaps(way.rotated(math.tau * i / 16) * 0.999) for i in range(16))
