"""Platforms that move, and bodies that give way."""

import math

import numpy as np
import pytest
from hero import HEIGHT, WIDTH, Hero, platform
from lab import DT, SHAPES, G

from carom import Hinge, Pool, Vec2

one_ways = pytest.mark.parametrize("one_way", [False, True])


def zigzag(time):
    """At 2 m/s, turning at once."""
    return abs((2 * time + 3) % 4 - 2) - 1


PATHS = {
    "sine": lambda t: Vec2(0, 2 * math.sin(t)),
    "up and down": lambda t: Vec2(0, zigzag(t)),
    "to and fro": lambda t: Vec2(zigzag(t), 0),
    "fast circle": lambda t: Vec2(3 * math.sin(5 * t), 3 - 3 * math.cos(5 * t)),
}


@one_ways
@pytest.mark.parametrize("steered", [False, True])
@pytest.mark.parametrize("path", PATHS)
def test_rides_a_lift(lab, path, steered, one_way):
    rig = lab.world()
    lift, hero = platform(rig, (0, 0), one_way=one_way, kind="kinematic"), Hero(rig, (1, 0))
    rig.run(0.1)
    for step in range(1, 380):
        goal = PATHS[path](step * DT)
        if steered:
            lift.move_to(goal)
        else:
            lift.velocity = (goal - lift.position) / DT
        rig.world.step()
        assert hero.grounded
        assert math.dist(hero.feet - lift.position, (1, 0)) < 1e-6


@one_ways
@pytest.mark.parametrize("steered", [False, True])
def test_rides_a_rocking_platform(lab, steered, one_way):
    rig = lab.world()
    plank, hero = platform(rig, (0, 0), 8, one_way, "kinematic"), Hero(rig, (2, 0))
    for step in range(1, 400):
        angle = 0.6 * math.sin(2 * step * DT)
        if steered:
            plank.move_to((0, 0), angle)
        else:
            plank.body.angular_velocity = (angle - plank.angle) / DT * lab.up
        rig.world.step()
        x, y = hero.feet.rotated(-angle)
        assert hero.grounded
        assert y == pytest.approx(abs(math.sin(angle)) * WIDTH / 2, abs=1e-3)
        assert x == pytest.approx(2, abs=0.1)


def test_is_carried_by_a_wheel_and_by_a_belt(lab):
    rig = lab.world()
    platform(rig, (50, 0), 20, surface_speed=2)
    rig.ball((0, -10), 10, kind="kinematic", angular_velocity=-0.1)
    on_belt, on_wheel = Hero(rig, (50, 0)), Hero(rig, (WIDTH / 2, 0))
    on_belt.walk(-0.5)
    rig.run(2)
    assert on_belt.feet == pytest.approx((53, 0), abs=1e-6)
    assert on_wheel.feet - (WIDTH / 2, -10) == pytest.approx(Vec2(0, 10).rotated(-0.2), abs=1e-3)


@one_ways
@pytest.mark.parametrize("velocity", [(3, 0), (-1, 4), (0, -4)])
def test_jump_on_a_steady_platform_is_as_on_the_ground(lab, velocity, one_way):
    rig = lab.world()
    lift, hero = platform(rig, (0, 0), 2, one_way, "kinematic", velocity=velocity), Hero(rig)
    rig.run(0.1)
    assert hero.jump(5)
    x, y = rig.track(1.2, lambda: hero.feet - lift.position).T
    assert (abs(x).max(), y.max(), y[-1]) == pytest.approx((0, 1.25, 0), abs=1e-3)


@one_ways
@pytest.mark.parametrize("speed", [1, 150])
def test_lift_that_rises_through_the_floor_picks_it_up(lab, speed, one_way):
    rig = lab.world()
    rig.floor()
    lift, hero = platform(rig, (0, -0.5), 2, one_way, "kinematic", velocity=(0, speed)), Hero(rig)
    assert hero.track(1)[2].all()
    assert hero.feet == pytest.approx(lift.position, abs=1e-6)


@pytest.mark.parametrize("speed", [1, 60])
def test_moving_wall_shoves_it_but_never_through_the_scenery(lab, speed):
    rig = lab.world()
    rig.floor()
    rig.add(lab.segment((3, 0), (3, 9)), kind="static")
    wall, hero = rig.box((-1, 1.5), (0.2, 3), kind="kinematic", velocity=(speed, 0)), Hero(rig)
    while wall.position.x < 2.2:
        assert hero.feet.x == pytest.approx(max(wall.position.x + 0.1 + WIDTH / 2, 0), abs=1e-6)
        rig.world.step()
    x, y, _ = hero.track(3 / speed)
    assert x.max() < 3 - WIDTH / 2 + 1e-6
    assert abs(y).max() < 1e-6


def test_press_does_not_push_it_through_the_floor(lab):
    rig = lab.world()
    rig.add(lab.segment((-9, 0), (9, 0)), kind="static")
    rig.box((0, 4), (20, 4), kind="kinematic", velocity=(0, -1))
    hero = Hero(rig)
    assert abs(hero.track(2.5)[:2]).max() < 1e-6


def test_one_way_lift_leaves_it_under_a_ceiling(lab):
    rig = lab.world()
    rig.add(lab.segment((-9, 3), (9, 3)), kind="static")
    platform(rig, (0, 0), 4, True, "kinematic", velocity=(0, 2))
    _, y, _ = Hero(rig).track(2)
    assert y.max() == pytest.approx(3 - HEIGHT, abs=1e-3)
    assert y[-1] < 0


def test_pushes_a_crate_as_far_as_a_wall(lab):
    rig = lab.room(12, 6)
    crate, hero = rig.box((4, 0.5)), Hero(rig, (2, 0))
    rig.run(1)
    hero.walk(2)
    rig.run(2)
    assert crate.velocity.x == pytest.approx(2, rel=0.1)
    assert hero.track(5)[2].all()
    assert crate.position == pytest.approx((11.5, 0.5), abs=0.01)
    assert hero.feet == pytest.approx((11 - WIDTH / 2, 0), abs=0.01)


def test_cannot_push_what_is_far_heavier_but_steps_on_it_if_it_is_low(lab):
    rig = lab.world()
    rig.floor()
    rig.box((3, 0.15), (4, 0.3), mass=500)
    block, hero = rig.box((4, 0.8), mass=500), Hero(rig)
    hero.walk(3)
    rig.run(3)
    assert block.position.x == pytest.approx(4, abs=0.02)
    assert hero.feet == pytest.approx((3.5 - WIDTH / 2, 0.3), abs=0.02)


@pytest.mark.parametrize("mass", [0.05, 1, 20])
def test_stands_still_on_a_crate_with_another_on_its_head(lab, mass):
    rig = lab.world()
    rig.floor()
    rig.box((0, 0.5), mass=mass)
    hat, hero = rig.box((0.1, 1.25 + HEIGHT), (0.5, 0.5), mass=mass), Hero(rig, (0.1, 1))
    assert hero.track(4)[2].all()
    assert hero.feet == pytest.approx((0.1, 1), abs=0.01)
    assert hat.position == pytest.approx((0.1, 1.25 + HEIGHT), abs=0.02)


def test_its_weight_tips_a_seesaw(lab):
    rig = lab.world()
    rig.floor()
    rig.ball((0, 0.3), 0.3, kind="static")
    plank, hero = rig.box((0, 0.7), (6, 0.2)), Hero(rig, (2, 0.8))
    assert hero.track(3)[2].all()
    assert plank.angle == pytest.approx(-0.2, abs=0.02)
    rest = hero.feet
    rig.run(3)
    assert hero.feet == pytest.approx(rest, abs=0.01)


def test_light_ball_overhead_takes_only_its_share_of_a_jump(lab):
    rig = lab.world()
    rig.floor()
    hero = Hero(rig)
    rig.ball((0, HEIGHT + 0.25), 0.2, mass=WIDTH * HEIGHT / 19)
    hero.jump(6)
    assert hero.track(1)[1].max() == pytest.approx((0.95 * 6) ** 2 / (2 * G), rel=0.02)


def test_characters_block_and_carry_each_other(lab):
    rig = lab.world()
    rig.floor()
    rider, left, right = Hero(rig, (-2, HEIGHT)), Hero(rig, (-2, 0)), Hero(rig, (2, 0))
    left.walk(2)
    right.walk(-2)
    gaps = rig.track(3, lambda: right.feet.x - left.feet.x)
    assert np.array([gaps.min(), gaps[-1]]) == pytest.approx(WIDTH, abs=0.01)
    assert rider.feet - left.feet == pytest.approx((0, HEIGHT), abs=0.05)


def test_its_body_triggers_sensors_and_reports_hits(lab):
    rig = lab.world()
    floor, wall = rig.floor().body, rig.box((6, 1), (1, 2), kind="static", restitution=0.5).body
    coin = rig.add(lab.circle(0.1, sensor=True), at=(4, 1), kind="static").body
    hero, began, ended, hits = Hero(rig, (0, 1.25)), [], [], []
    hero.body.on_begin(lambda touch: began.append(touch.b))
    hero.body.on_end(lambda touch: ended.append(touch.b))
    hero.body.on_hit(hits.append)
    hero.walk(4)
    rig.run(3)
    assert (began, ended) == ([floor, coin, wall], [coin])
    assert [hit.b for hit in hits] == [floor, wall]
    assert [hit.speed / lab.scale for hit in hits] == pytest.approx([5, 4], rel=0.04)


def test_crosses_a_rope_bridge(lab):
    rig = lab.world()
    platform(rig, (-2, 0))
    platform(rig, (10, 0))
    planks = [rig.box((0.25 + i / 2, -0.1), (0.5, 0.2), density=3).body for i in range(16)]
    for i, (a, b) in enumerate(zip([*planks, planks[-1]], [None, *planks[:-1], None], strict=True)):
        rig.world.add(Hinge(a, b, rig.point((i / 2, -0.1))))
    hero = Hero(rig, (-1, 0))
    rig.run(1)
    hero.walk(3)
    x, _, grounded = hero.track(3.5)
    assert grounded.all()
    assert x[-1] == pytest.approx(9.5, abs=0.15)


def test_rides_a_dynamic_cart_and_a_floating_raft(lab):
    rig = lab.world()
    rig.floor(friction=0, at=(0, 20))
    cart, driver = rig.box((0, 20.25), (3, 0.5), velocity=(2, 0)), Hero(rig, (0, 20.5))
    rig.world.add(Pool(lab.box(40, 10, (0, -5))))
    raft, sailor = rig.box((0, 0), (6, 1)), Hero(rig, (0.5, 0.5))
    rig.run(0.5)
    seats = driver.feet.x - cart.position.x, sailor.feet.x - raft.position.x
    assert rig.track(6, lambda: driver.grounded and sailor.grounded).all()
    assert (driver.feet.x - cart.position.x, sailor.feet.x - raft.position.x) == pytest.approx(
        seats, abs=0.03
    )
    assert driver.velocity.x > 1
    assert abs(raft.position.x) < 0.1
    assert raft.position.y == pytest.approx(-WIDTH * HEIGHT / (2 * 6), abs=0.02)


def test_pebbles_neither_stop_it_nor_fling_it(lab):
    rig = lab.world()
    rig.floor()
    for i in range(20):
        rig.add(lab.shape(SHAPES[i % 4], 0.1), at=(1 + 0.4 * i, 0.1))
    hero = Hero(rig, (1, 3))
    rig.run(1)
    hero.walk(4)
    x, y, _ = hero.track(2)
    assert x[-1] == pytest.approx(9, abs=1)
    assert y.max() < 0.5
