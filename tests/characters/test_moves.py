"""Knock-back, ladders, crouching and ropes."""

import math

import numpy as np
import pytest
from hero import HEIGHT, WIDTH, Hero, platform, terrain
from lab import DT, G

import carom
from carom import Filter, Hinge, Rope, Spring


def standing(lab, **options):
    rig = lab.world()
    platform(rig, (0, 0), width=80, thickness=2)
    hero = Hero(rig, **options)
    hero.track(0.1)
    return rig, hero


def kick(hero, velocity):
    hero.body.apply_impulse(hero.rig.lab.vector(velocity) * hero.mass)


@pytest.mark.parametrize("up", [0, 0.1, 0.5, 1.5])
def test_a_kick_knocks_it_back(lab, up):
    _, hero = standing(lab)
    kick(hero, (5, up))
    x, _, grounded = hero.track(1)
    flight = 2 * up / G
    assert x[-1] == pytest.approx(5 * flight + (5 - G * flight) ** 2 / (2 * G), abs=0.07)
    assert grounded[-1]
    assert hero.velocity == (0, 0)


def test_an_explosion_knocks_it_back_as_far_as_a_wall(lab):
    rig, hero = standing(lab)
    platform(rig, (1.3, 3), width=1, thickness=3)
    rig.world.explode(rig.point((-1, 1)), 5 * lab.scale, 9 * hero.mass * lab.scale)
    assert hero.track(0.15)[0, -1] == pytest.approx(0.5, abs=1e-3)
    hero.walk(-2)
    assert hero.track(0.25)[0, -1] == pytest.approx(0, abs=1e-3)


def test_stopping_it_by_its_velocity_is_no_kick_backwards(lab):
    _, hero = standing(lab)
    hero.walk(4)
    start = hero.track(0.5)[0, -1]
    hero.character.velocity = (0, 0)
    hero.walk(0)
    assert hero.track(0.5)[0] == pytest.approx(start)


def test_a_skid_carries_it_off_a_ledge(lab):
    rig = lab.world()
    platform(rig, (-1.5, 0))
    hero = Hero(rig)
    kick(hero, (6, 0))
    hero.track(1)
    assert hero.velocity.x == pytest.approx(math.sqrt(36 - 2 * G * 0.8), abs=0.3)


def test_it_climbs_hangs_and_stops_at_floor_and_ceiling(lab):
    rig, hero = standing(lab)
    platform(rig, (0, 5.2))
    hero.walk(3)
    hero.climb(lab.vector((0, 2)))
    assert hero.track(1)[:2, -1] == pytest.approx([0, 2])
    hero.climb((0, 0))
    assert hero.track(1)[1] == pytest.approx(2)
    hero.climb(lab.vector((0, 2)))
    assert hero.track(1)[1, -1] == pytest.approx(5 - HEIGHT)
    hero.climb(lab.vector((1, -4)))
    assert hero.track(1.5)[:, -1] == pytest.approx([1.5, 0, 1], abs=1e-6)


def test_letting_go_falls_and_jumping_lets_go(lab):
    hero = Hero(lab.world())
    hero.climb((0, 0))
    hero.track(0.2)
    assert hero.jump(4)
    assert not hero.climbing
    assert hero.track(0.4)[1, -1] == pytest.approx(0.8)
    hero.climb((0, 0))
    hero.track(0.2)
    hero.climb(None)
    assert hero.track(0.4)[1, -1] == pytest.approx(0, abs=1e-6)


def test_it_crouches_through_a_tunnel(lab):
    rig, hero = standing(lab)
    platform(rig, (3, 1.2), width=2)
    platform(rig, (6, 1.2), width=2, one_way=True)
    tall, low, mass = hero.size, (WIDTH * lab.scale, 0.3 * lab.scale), hero.mass
    hero.walk(3)
    assert hero.track(1)[0, -1] == pytest.approx(1.7)
    assert hero.fits(tall)
    hero.character.size = low
    assert hero.grounded
    assert rig.metres(hero.position).y == pytest.approx(0.15)
    assert hero.track(0.5)[2].all()
    assert hero.fits(low)
    assert not hero.fits(tall)
    hero.track(1)
    assert hero.fits(tall)
    hero.character.size = tall
    assert hero.track(0.5)[1] == pytest.approx(0, abs=1e-6)
    assert (hero.mass, len(hero.body.shapes)) == (mass, 1)


def test_a_new_filter_lets_it_through(lab):
    rig, hero = standing(lab)
    rig.add(lab.box(1, 4, filter=Filter(category=2)), at=(1.5, 2), kind="static")
    hero.walk(3)
    assert hero.track(1)[0, -1] == pytest.approx(0.7)
    hero.character.filter = Filter(mask=1)
    assert hero.track(1)[:2, -1] == pytest.approx([3.7, 0], abs=1e-6)


def tie(hero, point, kind=Rope, **options):
    rig = hero.rig
    return rig.world.add(kind(hero.body, None, hero.position, rig.point(point), **options))


def test_it_swings_as_a_pendulum_and_flies_on(lab):
    rig = lab.world()
    hero = Hero(rig, feet=(-3, -4 - HEIGHT / 2))
    rope = tie(hero, (0, 0))
    x, y, _ = hero.track(10)
    assert np.hypot(x, y + HEIGHT / 2) == pytest.approx(5, abs=2e-3)
    assert [x[300:].min(), x[300:].max()] == pytest.approx([-3, 3], abs=0.02)
    velocity = hero.velocity
    assert velocity.length**2 / 2 == pytest.approx(G * (-4 - y[-1] - HEIGHT / 2), abs=0.1)
    rig.world.remove(rope)
    hero.track(0.5)
    assert hero.velocity == pytest.approx(velocity - (0, G / 2))


@pytest.mark.parametrize("height", [0.8, 2, 3.5])
def test_a_tether_stops_its_walk(lab, height):
    _, hero = standing(lab)
    tie(hero, (0, height), length=4 * lab.scale)
    hero.walk(4)
    x, _, grounded = hero.track(3)
    assert x[-60:] == pytest.approx(math.sqrt(16 - (height - 0.8) ** 2), abs=0.01)
    assert grounded.all()


def test_a_winch_lifts_it_and_sets_it_down(lab):
    _, hero = standing(lab)
    rope = tie(hero, (0, 6))
    for speed, end in (1, 2), (-1.5, 0):
        for _ in range(120):
            rope.length -= speed * DT * lab.scale
            hero.track(DT)
        assert hero.track(0.5)[1:, -1] == pytest.approx([end, float(end == 0)], abs=5e-3)


def test_a_spring_that_outweighs_it_lifts_it(lab):
    _, hero = standing(lab)
    tie(hero, (0, 5.8), Spring, stiffness=1.3 * hero.mass * G / 2, rest_length=3 * lab.scale)
    assert hero.track(2)[1].max() == pytest.approx(2 * (2 - 2 / 1.3), abs=0.02)


def test_it_hangs_from_a_chain_of_links(lab):
    rig, above = lab.world(), None
    for i in range(8):
        link = rig.add(lab.box(0.5, 0.1, filter=Filter(mask=0)), at=(0.5 * i + 0.25, 0)).body
        rig.world.add(Hinge(link, above, rig.point((0.5 * i, 0))))
        above = link
    hero = Hero(rig, feet=(4, -HEIGHT / 2))
    rig.world.add(Hinge(above, hero.body, hero.position))
    x, y, _ = hero.track(4)
    assert np.hypot(x, y + HEIGHT / 2).max() < 4.02
    assert x.min() < -3.7


def test_it_drags_a_crate_and_is_dragged_by_a_truck(lab):
    rig, hero = standing(lab)
    crate = rig.add(lab.box(1, 1.6), at=(-2, 0.8), fixed_rotation=True)
    rope = rig.world.add(Rope(crate.body, hero.body, crate.body.position, hero.position))
    hero.walk(2)
    x = hero.track(2)[0, -1]
    assert 3.5 < x <= 4.001
    assert rope.distance == pytest.approx(2 * lab.scale, rel=5e-3)
    hero.walk(0)
    crate.body.kind, crate.body.velocity = "kinematic", lab.vector((-3, 0))
    assert hero.track(1)[0, -1] == pytest.approx(x - 3, abs=0.02)


def test_a_swing_ends_against_a_wall(lab):
    rig = lab.world()
    platform(rig, (-1.3, 0), width=2, thickness=9)
    hero = Hero(rig, feet=(3, -4 - HEIGHT / 2))
    tie(hero, (-0.3, 0), length=5 * lab.scale)
    hero.walk(-3)
    x, y, _ = hero.track(4)
    assert x[-60:] == pytest.approx(0, abs=1e-3)
    assert y[-60:] + HEIGHT / 2 == pytest.approx(-math.sqrt(25 - 0.09), abs=5e-3)


def test_what_it_carries_does_not_keep_it_off_the_stairs(lab):
    rig = lab.world()
    terrain(rig, [(-3, 0), (2, 0), (2, 0.3), (3, 0.3), (3, 0.6), (5, 0.6), (7, 2), (20, 2)])
    hero = Hero(rig)
    lantern = rig.add(lab.circle(0.1), at=(0, 1)).body
    rig.world.add(Hinge(lantern, hero.body, rig.point((0, 1.4))))
    hero.walk(3)
    x, y, grounded = hero.track(3)
    assert (x[-1], y[-1]) == (pytest.approx(9 - 0.44, abs=0.15), pytest.approx(2, abs=1e-3))
    assert grounded.all()


@pytest.mark.parametrize("move", ["skid", "climb", "crouch", "swing"])
def test_a_save_goes_on_exactly(lab, move, tmp_path):
    rig, hero = standing(lab)
    kick(hero, (5, 0))
    if move == "climb":
        hero.climb(lab.vector((1, 2)))
    elif move == "crouch":
        hero.character.size = (lab.scale, 0.2 * lab.scale)
    elif move == "swing":
        tie(hero, (1, 4), length=3 * lab.scale)
    hero.track(0.1)
    rig.world.save(tmp_path / "a.carom")
    twin = carom.load(tmp_path / "a.carom")
    for _ in range(20):
        twin.step(), rig.world.step()
    assert twin.characters[0].position == hero.position
    assert twin.characters[0].step_height == hero.step_height


def test_bad_values_change_nothing(lab):
    _, hero = standing(lab)
    before = hero.size, hero.position, hero.body.shapes
    for name, value in ("size", (1, 0)), ("size", 2), ("filter", None):
        with pytest.raises((TypeError, ValueError), match=name):
            setattr(hero.character, name, value)
    for call, name in (hero.climb, "velocity"), (hero.fits, "size"):
        for value in (0, math.nan), (1e300, 1), 3:
            with pytest.raises((TypeError, ValueError), match=name):
                call(value)
    assert (hero.size, hero.position, hero.body.shapes, hero.climbing) == (*before, False)
