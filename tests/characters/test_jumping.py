"""Flight, ceilings and one-way platforms."""

import math

import numpy as np
import pytest
from hero import HEIGHT, WIDTH, Hero, platform
from hypothesis import given
from hypothesis import strategies as st
from lab import DT, G, cases


def on_floor(lab, **options):
    rig = lab.world()
    rig.floor(**options)
    return rig, Hero(rig)


@cases(6)
@given(st.floats(1, 12), st.floats(-8, 8), st.sampled_from([0, 0.9]))
def test_jumps_to_the_textbook_height_and_lands_dead(lab, speed, pace, restitution):
    _, hero = on_floor(lab, restitution=restitution)
    hero.walk(pace)
    assert hero.jump(speed)
    assert not hero.grounded
    x, y, grounded = hero.track(2.6)
    time = DT * np.arange(1, len(y) + 1)
    assert y == pytest.approx(np.maximum(speed * time - G * time**2 / 2, 0), abs=1e-6)
    assert x == pytest.approx(pace * time, abs=1e-6)
    assert grounded[time > 2 * speed / G + 1e-6].all()


def test_jumps_in_the_air_only_on_request(lab):
    rig, hero = on_floor(lab)
    hero.jump(5)
    rig.run(0.5)
    assert not hero.jump(5)
    assert hero.jump(5, midair=True)
    assert hero.track(1)[1].max() == pytest.approx(2.5, abs=1e-3)


def test_jump_while_running_up_a_slope_is_not_swallowed(lab):
    rig = lab.world()
    rig.floor(angle=math.pi / 4)
    hero = Hero(rig, (0, WIDTH / 2))
    hero.walk(8)
    hero.jump(4)
    _, y, grounded = hero.track(0.35)
    assert not grounded.any()
    assert y[-1] - WIDTH / 2 == pytest.approx(4 * 0.35 - G * 0.35**2 / 2, abs=0.01)


def test_slides_up_and_down_a_tiled_wall_that_it_leans_on(lab):
    rig, hero = on_floor(lab)
    for row in range(20):  # ill-fitting, by half a millimetre
        rig.box((WIDTH / 2 + 0.5 + 0.0005 * (row % 2), 0.125 + row / 4), (1, 0.25), kind="static")
    hero.walk(5)
    hero.jump(6)
    x, y, grounded = hero.track(1.15)
    time = DT * np.arange(1, len(y) + 1)
    assert y == pytest.approx(6 * time - G * time**2 / 2, abs=1e-6)
    assert abs(x).max() < 1e-3
    assert (grounded.any(), hero.wall) == (False, 1)


@pytest.mark.parametrize("tilt", [0, -0.1, 0.1])
def test_ceiling_ends_the_rise_but_not_the_run(lab, tilt):
    rig, hero = on_floor(lab)
    rig.add(lab.box(9, 1, (0, 0.5)), at=(0, HEIGHT + 0.5), angle=tilt, kind="static")
    hero.walk(4)
    hero.jump(6)
    x, y, ceiling = rig.track(0.6, lambda: (*hero.feet, hero.ceiling)).T
    assert ceiling.any()
    assert y.max() < 0.55
    assert np.diff(x) / DT == pytest.approx(4, abs=0.6 if tilt else 1e-6)
    assert hero.grounded


def test_obeys_impulses_and_gravity_scale(lab):
    rig, hero = on_floor(lab)
    hero.body.gravity_scale = 2
    hero.body.apply_impulse(lab.vector((3, 10)) * hero.mass)
    assert hero.track(1.5)[1].max() == pytest.approx(2.5, abs=1e-3)
    assert hero.feet == pytest.approx((3, 0), abs=1e-3)
    rig.world.gravity = -rig.world.gravity
    rig.box((0, 4.5), (20, 1), kind="static")
    rig.run(1)
    assert (hero.feet.y, hero.grounded) == (pytest.approx(4 - HEIGHT), True)


@pytest.mark.parametrize("thickness", [0.01, 1])
@pytest.mark.parametrize("spare", [-0.5, -0.1, -0.005, 0.005, 0.5])
def test_lands_on_a_one_way_platform_only_if_its_feet_clear_it(lab, spare, thickness):
    rig, hero = on_floor(lab)
    platform(rig, (0, 2), one_way=True, thickness=thickness)
    hero.jump(math.sqrt(2 * G * (2 + spare)))
    assert hero.track(2)[1].max() == pytest.approx(2 + spare, abs=1e-3)
    assert (hero.feet.y, hero.grounded) == (pytest.approx(2 * (spare > 0), abs=1e-6), True)


def test_walks_through_the_side_of_a_one_way_platform(lab):
    rig, hero = on_floor(lab)
    platform(rig, (3, 0.3), 2, one_way=True)
    hero.walk(6)
    assert abs(hero.track(1)[1]).max() < 1e-6
    assert hero.feet.x == pytest.approx(6)


def test_drops_through_one_platform_at_a_time(lab):
    rig = lab.world()
    rig.floor()
    levels = [platform(rig, (0, height), one_way=True).body for height in (3, 2.7)]
    hero = Hero(rig, (0, 3))
    rig.run(1)
    _, began, ended = rig.log()
    for height in (2.7, 0):
        assert hero.drop_through()
        rig.run(1)
        assert hero.feet.y == pytest.approx(height, abs=1e-6)
    assert [touch.a for touch in ended] == levels
    assert len(began) == 2
    assert not hero.drop_through()
    assert hero.grounded


def test_does_not_drop_while_one_foot_is_on_solid_ground(lab):
    rig = lab.world()
    platform(rig, (-2, 0), one_way=True)
    platform(rig, (2, 0))
    hero = Hero(rig, (-0.2, 0))
    assert not hero.drop_through()
    assert hero.track(0.2)[2].all()


def test_walks_on_a_one_way_chain_and_drops_through_it(lab):
    rig = lab.world()
    ramp = [(-1, 0), *((x / 5, x / 10) for x in range(2, 40))]
    rig.add(lab.chain(ramp, one_way=lab.direction((0, 1))), kind="static")
    hero = Hero(rig, (-0.8, 0.5))
    rig.run(0.5)
    hero.walk(3)
    assert hero.track(1.5)[2].all()
    hero.walk(0)
    height = hero.feet.y
    assert hero.drop_through()
    rig.run(1)
    assert hero.feet.y == pytest.approx(height - G / 2, abs=0.01)
