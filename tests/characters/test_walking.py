"""Floors, slopes, steps and walls."""

import math
import random

import numpy as np
import pytest
from hero import HEIGHT, STEP, WIDTH, Hero, platform, terrain
from hypothesis import given
from hypothesis import strategies as st
from lab import DT, G, cases, seeds

styles = pytest.mark.parametrize("style", ["polygon", "chain"])


def incline(lab, degrees, **options):
    """A character that just touches a long slope through (0, 0)."""
    rig, angle = lab.world(), math.radians(degrees)
    rig.floor(angle=angle)
    return Hero(rig, (0, abs(math.tan(angle)) * WIDTH / 2), **options)


@pytest.mark.parametrize("origin", [(0, 0), (1e6, -1e6)])
@pytest.mark.parametrize("speed", [0.02, -3, 20])
def test_walks_over_tiles_at_its_speed(lab, speed, origin):
    rig = lab.world(origin=origin)
    for x in range(-5, 23):
        rig.box((x, -0.5), kind="static")
    hero = Hero(rig)
    assert hero.grounded
    hero.walk(speed)
    x, y, grounded = hero.track(1)
    assert np.diff(x) / DT == pytest.approx(speed, rel=1e-4)
    assert abs(y).max() < 1e-6
    assert grounded.all()
    assert (hero.velocity, hero.wall) == (pytest.approx((speed, 0)), 0)


@pytest.mark.parametrize("degrees", [-50, -20, 5, 45])
def test_stands_still_on_a_slope_and_walks_it_at_its_speed(lab, degrees):
    hero = incline(lab, degrees)
    start = hero.feet
    assert hero.track(3)[2].all()
    assert hero.feet == pytest.approx(start, abs=1e-6)
    hero.walk(4)
    x, y, grounded = hero.track(1)
    assert np.hypot(np.diff(x), np.diff(y)) / DT == pytest.approx(4)
    assert grounded.all()
    assert lab.direction(hero.ground_normal).angle == pytest.approx(math.radians(degrees + 90))


@pytest.mark.parametrize("speed", [0, 5])
@pytest.mark.parametrize("degrees", [52, 75])
def test_slides_down_a_steep_slope_even_when_walking_at_it(lab, degrees, speed):
    hero = incline(lab, degrees)
    start = hero.feet
    hero.walk(speed)
    assert not hero.track(1)[2].any()
    assert not hero.jump(5)
    assert (hero.feet - start).length == pytest.approx(
        G * math.sin(math.radians(degrees)) / 2, 1e-3
    )


def test_max_slope_can_be_changed(lab):
    hero = incline(lab, 60, max_slope=math.radians(65))
    assert hero.track(0.2)[2].all()
    hero.character.max_slope = math.radians(55)
    assert not hero.track(0.2)[2].any()


@styles
def test_stops_at_the_foot_of_a_steep_slope(lab, style):
    rig = lab.world()
    terrain(rig, [(-5, 0), (2, 0), (4, 3), (9, 3)], style)
    hero = Hero(rig)
    hero.walk(6)
    _, y, grounded = hero.track(2)
    assert grounded.all()
    assert abs(y).max() < 1e-6
    assert (hero.feet.x, hero.wall) == (pytest.approx(2 - WIDTH / 2), 1)


@cases(8)
@given(seeds, st.floats(1, 25), st.sampled_from(["polygon", "chain"]), st.sampled_from([-1, 1]))
def test_never_hops_off_a_crest(lab, seed, speed, style, side):
    rng, profile = random.Random(seed), [(-1, 0), (1, 0)]
    while profile[-1][0] < 32:
        run, (x, y) = rng.uniform(0.2, 3), profile[-1]
        profile.append((x + run, y + run * rng.uniform(-1.15, 1.15)))
    rig = lab.world()
    terrain(rig, [(x * side, y) for x, y in profile][::side], style)
    hero = Hero(rig)
    hero.walk(speed * side)
    x, y, grounded = hero.track(1.2)
    assert grounded.all()
    xs, ys = np.array(profile).T
    for at, height in zip(x * side, y, strict=True):
        under = [at - WIDTH / 2, at + WIDTH / 2, *xs[abs(xs - at) < WIDTH / 2]]
        assert height == pytest.approx(np.interp(under, xs, ys).max(), abs=2e-3)
    pace = np.diff(x * side) / DT / speed
    assert 0.6 < pace.min() <= pace.max() < 1.01


@styles
@pytest.mark.parametrize("speed", [0.8, 9])
@pytest.mark.parametrize("rise", [0.01, STEP])
def test_walks_up_and_down_stairs_at_its_speed(lab, style, speed, rise):
    rig = lab.world()
    stairs = [(0.5 + 0.25 * (i // 2), rise * ((i + 1) // 2)) for i in range(10)]
    terrain(rig, [(-5, 0), *stairs, (9, 5 * rise)], style)
    hero, seconds, (hits, _, _) = Hero(rig), round(3 / speed / DT) * DT, rig.log()
    for way, end in ((speed, (3, 5 * rise)), (-speed, (0, 0))):
        hero.walk(way)
        assert hero.track(seconds)[2].all()
        assert hero.feet == pytest.approx(end, abs=0.01)
    assert [hit for hit in hits if abs(hit.normal.x) > 0.1] == []  # it may land, but never trips


@pytest.mark.parametrize(("height", "headroom"), [(STEP + 0.01, 9), (0.2, 0.19)])
def test_stops_at_a_step_that_is_too_high_or_has_no_room(lab, height, headroom):
    rig = lab.world()
    terrain(rig, [(-5, 0), (1, 0), (1, height), (9, height)])
    rig.box((0, HEIGHT + headroom + 0.5), (20, 1), kind="static")
    hero = Hero(rig)
    hero.walk(5)
    rig.run(1)
    assert hero.feet == pytest.approx((1 - WIDTH / 2, 0), abs=1e-6)
    assert hero.velocity == pytest.approx((0, 0), abs=1e-6)


@pytest.mark.parametrize("speed", [1, 6])
def test_walks_over_a_bevelled_step_and_a_log(lab, speed):
    rig = lab.world()
    terrain(rig, [(-5, 0), (1, 0), (1.15, 0.3), (9, 0.3)])
    rig.ball((3, 0.45), 0.2, kind="static")
    hero = Hero(rig)
    hero.walk(speed)
    x, y, _ = hero.track(6 / speed)
    assert y.max() == pytest.approx(0.65)
    assert x[-1] > 5.5
    assert np.diff(x).max() < 1.2 * speed * DT


def test_walks_off_a_cliff_on_a_parabola(lab):
    rig = lab.world()
    terrain(rig, [(-5, 0), (0, 0), (0, -STEP - 0.05), (20, -STEP - 0.05)])
    hero = Hero(rig)
    hero.walk(8)
    _, y, grounded = hero.track(1)
    air = y[grounded == 0]
    assert air == pytest.approx(-G / 2 * (DT * np.arange(len(air))) ** 2, abs=1e-6)
    assert len(air) * DT == pytest.approx(math.sqrt(2 * (STEP + 0.05) / G), abs=1.1 * DT)


def test_is_stopped_by_a_thin_wall_at_any_speed(lab):
    rig = lab.world()
    rig.floor()
    rig.add(lab.segment((7, 0), (7, 5)), kind="static")
    hero = Hero(rig)
    hero.walk(1000)
    assert hero.track(0.1)[0] == pytest.approx(7 - WIDTH / 2)


def test_passes_a_corridor_of_its_own_height_and_stops_where_the_roof_comes_down(lab):
    rig = lab.world()
    rig.floor()
    roof = [(1, HEIGHT + 1), (1, HEIGHT), (3, HEIGHT), (5, HEIGHT), (9, HEIGHT - 0.4)]
    rig.add(lab.chain(roof), kind="static")
    hero = Hero(rig)
    hero.walk(4)
    assert hero.track(2)[2].all()
    assert hero.feet == pytest.approx((5 - WIDTH / 2, 0), abs=0.02)
    hero.walk(-4)
    rig.run(1)
    assert hero.feet.x == pytest.approx(1 - WIDTH / 2, abs=0.02)


def test_can_jump_out_of_a_gully_that_is_too_steep_to_stand_in(lab):
    rig = lab.world()
    terrain(rig, [(-3, 6), (0, 0), (2, 6)])
    hero = Hero(rig, (0.5, 4))
    rig.run(2)
    rest = hero.feet
    for speed in (0, 3, -3):
        hero.walk(speed)
        assert hero.track(0.3)[2].all()
        assert hero.feet == pytest.approx(rest, abs=2e-3)
    hero.walk(0)
    assert hero.jump(4)
    assert hero.track(1)[1].max() == pytest.approx(rest.y + 0.8, abs=3e-3)


@pytest.mark.parametrize("depth", [0.003, 0.3])
def test_rises_out_of_a_floor_that_it_was_put_into(lab, depth):
    rig = lab.world()
    for x in range(-3, 4):
        rig.box((x, -0.5), kind="static")
    hero = Hero(rig, (0.21, -depth))
    rig.run(0.1)
    assert (hero.feet, hero.grounded) == (pytest.approx((0.21, 0), abs=1e-6), True)


def test_falls_when_its_ground_is_removed(lab):
    rig = lab.world()
    ground, hero = platform(rig, (0, 0)), Hero(rig)
    rig.run(2)
    assert hero.ground is ground.body
    rig.world.remove(ground.body)
    rig.run(1)
    assert (hero.feet.y, hero.air_time) == pytest.approx((-G / 2, 1))
