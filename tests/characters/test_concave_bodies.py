"""Concave outlines in a world: they weigh what their outline says, and their seams never snag."""

import math
import random

import numpy as np
import pytest
from hero import Hero
from hypothesis import given
from hypothesis import strategies as st
from lab import cases, heading, seeds

from carom import Polygon, Vec2


def moments(ring):
    """The area, first moments and polar moment of an anticlockwise ring, by Green's theorem."""
    a, b = np.array(ring), np.roll(ring, -1, axis=0)
    cross = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
    polar = cross @ (a * a + a * b + b * b).sum(axis=1) / 12
    return np.array([cross.sum() / 2, *(cross @ (a + b) / 6), polar])


def comb(teeth, height):
    """A bar with teeth on one side. The other, y = 0, is all but flat, so seams reach it."""
    flat = [(x, 5e-5 * height * (x % 2)) for x in range(2 * teeth + 1)]
    return flat + [
        (x + 0.3 * (0 < x < 2 * teeth), height * (1 if x % 2 else 0.1)) for x, _ in flat[::-1]
    ]


@cases(10)
@given(seeds, st.sampled_from([1, -1]), st.sampled_from([1, -1]))
def test_concave_body_has_its_own_area_centroid_and_inertia(lab, seed, winding, hole_winding):
    rng = random.Random(seed)
    outer, hole = (
        [heading(math.tau * i / 11) * rng.uniform(size / 2, size) + Vec2(3, 1) for i in range(11)]
        for size in (4, 1.5)
    )
    area, x, y, polar = moments(outer) - moments(hole)
    rings = [[lab.vector(point) for point in ring] for ring in (outer, hole)]
    rig = lab.world()
    probe = rig.add(Polygon(rings[0][::winding], [rings[1][::hole_winding]]), at=(5, 7), angle=1)
    assert probe.mass == pytest.approx(area)
    center = Vec2(x, y) / area
    assert rig.metres(probe.body.center_of_mass) == pytest.approx(center.rotated(1) + Vec2(5, 7))
    assert probe.body.inertia / lab.scale**4 == pytest.approx(polar - area * center.dot(center))
    assert rig.world.at_point(probe.body.to_world(lab.vector((3, 1)))) == []


def test_ball_comes_to_rest_inside_a_cup(lab):
    rig = lab.world()
    rig.floor()
    cup = [(-2, 0), (2, 0), (2, 3), (1.5, 3), (1.5, 0.5), (-1.5, 0.5), (-1.5, 3), (-2, 3)]
    rig.add(Polygon([lab.vector(point) for point in cup]))
    ball = rig.ball((0.3, 5))
    rig.run(2)
    assert ball.position == pytest.approx((0.3, 1), abs=0.01)


@pytest.mark.parametrize("speed", [1, 7, 20])
@pytest.mark.parametrize("kind", ["box", "ball"])
def test_nothing_snags_on_the_seams_of_a_concave_floor(lab, kind, speed):
    rig, floor = lab.world(), Polygon([lab.vector(point) for point in comb(25, -2)])
    assert sum(any(p.y == 0 for p in piece.vertices) for piece in floor.pieces) > 10
    rig.add(floor, kind="static", friction=0)
    slider = getattr(rig, kind)((1, 0.5), velocity=(speed, 0), friction=0)
    speeds, heights = rig.track(
        min(45 / speed, 6), lambda: (slider.velocity.x, slider.position.y)
    ).T
    assert speeds == pytest.approx(speed, rel=0.01)
    assert heights == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("speed", [1, 7, 20])
def test_seams_of_a_concave_body_do_not_snag_on_tiles(lab, speed):
    rig = lab.world()
    for x in range(55):
        rig.box((x, -0.5), kind="static")
    outline = Polygon([lab.vector(point) for point in comb(4, 1)])
    slider = rig.add(outline, velocity=(speed, 0), friction=0)
    speeds, heights = rig.track(2, lambda: (slider.velocity.x, slider.position.y)).T
    assert speeds == pytest.approx(speed, rel=0.01)
    assert abs(heights).max() < 0.005


def test_character_does_not_feel_the_seams_of_a_concave_floor(lab):
    rig = lab.world()
    rig.add(Polygon([lab.vector(point) for point in comb(10, -2)]), kind="static")
    hero = Hero(rig, (1, 0), step_height=0)
    hits, began, ended = rig.log()
    hero.walk(6)
    assert hero.track(3)[2].all()
    assert hero.feet == pytest.approx((19, 0), abs=1e-3)
    assert (len(hits), len(began), len(ended)) == (0, 1, 0)
