import numpy as np
import pytest

from carom import Vec2
from carom.scenes import (
    balls,
    billiards,
    collisions,
    find,
    galton,
    logo,
    pinball,
    pyramid,
    slingshot,
    tumbler,
)
from carom.view import Camera


def run(world, seconds):
    for _ in range(round(seconds / world.dt)):
        world.step()
    return world.bodies.dynamic


def test_fifty_balls_are_heavier_when_larger_and_stay_in_the_window():
    world = balls.build()
    group = run(world, 5)
    radii = np.array([ball.shapes[0].radius for ball in group])
    assert len(set(radii)) == 50
    assert group.masses == pytest.approx(np.pi * (radii / 100) ** 2)
    assert ((group.positions > 0) & (group.positions < world.walls.opposite)).all()
    assert np.abs(group.angular_velocities).mean() > 1


def test_the_logo_keeps_its_speed():
    world = logo.build()
    before = np.abs(world.bodies.dynamic.velocities)
    assert np.abs(run(world, 30).velocities) == pytest.approx(before, rel=1e-4)


def test_the_break_scatters_the_rack_and_a_pocket_takes_a_ball():
    world = billiards.build()
    assert run(world, 3).positions[:, 1].std() > 15
    ball = world.bodies.dynamic[0]
    ball.position, ball.velocity = (0, billiards.WIDTH / 2 - 5), (0, 100)
    run(world, 0.5)
    assert ball.removed


def test_a_click_shoots_the_cue_ball_at_the_pointer():
    world = billiards.build()
    cue = world.bodies.dynamic[-1]
    billiards.on_click(world, cue.position + np.array([30, 40]))
    assert cue.velocity.normalized() == pytest.approx((0.6, 0.8))


def test_galtons_beads_make_a_bell():
    x, y = run(galton.build(), 40).positions.T
    x = x[y < galton.BIN_HEIGHT]
    assert len(x) > 300
    assert abs(x.mean()) < 0.5
    assert x.std() == pytest.approx(galton.ROWS**0.5 / 2, rel=0.25)  # a fair walk of half-bins
    assert (abs(x) < x.std()).mean() == pytest.approx(0.68, abs=0.1)


def test_the_pyramid_stands():
    world = pyramid.build()
    before = world.bodies.dynamic.positions
    assert np.abs(run(world, 3).positions - before).max() < pyramid.SIDE / 2


def test_nothing_leaves_the_tumbler():
    assert np.hypot(*run(tumbler.build(), 5).positions.T).max() < 6


def named(world, name):
    return [body for body in world.bodies if body.name == name]


def test_a_pinball_stays_on_the_table_scores_and_is_never_stuck():
    world = pinball.build()
    ball, (table,), path = world.bodies[-1], named(world, "table"), []
    for tick in range(240):
        for key in "left", "right":
            (pinball.on_key if tick % 3 == 0 else pinball.on_key_up)(world, key)
        run(world, 0.25)
        path.append(ball.position)
    path = np.array(path)
    assert ((path > (-4.5, -0.5)) & (path < (5.4, 17))).all()
    assert np.ptp(path[:, 1].reshape(-1, 20), axis=1).min() > 1
    assert table.data[1] >= 30


@pytest.mark.parametrize(("key", "side"), [("left", -1), ("right", 1)])
def test_a_flipper_sends_the_ball_up_the_table(key, side):
    world = pinball.build()
    ball = world.bodies[-1]
    ball.position, ball.velocity = (1.05 * side, 2.45), (0, 0)
    run(world, 0.05)
    assert pinball.on_key(world, key)
    run(world, 0.15)
    assert ball.velocity.y > 10


def test_the_towers_stand_until_a_stone_comes_along_the_arc_shown():
    world = slingshot.build()
    run(world, 3)
    assert len(named(world, "target")) == 6
    (stone,) = named(world, "loaded")
    slingshot.on_click(world, Vec2(0, 5))
    slingshot.on_hold(world, Vec2(-2, 4.5))
    slingshot.on_hold(world, None)
    pull = Vec2(2, 0.5)
    run(world, 0.5)
    arc = slingshot.SLING - pull + slingshot.POWER * pull * 0.5 + world.gravity / 8
    assert stone.position == pytest.approx(arc)
    run(world, 4)
    assert len(named(world, "target")) < 6


@pytest.mark.parametrize(
    ("star", "hits"),
    [
        ((-140, 0), []),
        ((-58, -85), ["Rectangles"]),
        ((-45, 18), ["Rectangles", "Circles"]),
        ((60, 18), ["Rectangles", "Circles", "Pixel masks", "Outlines"]),
    ],
)
def test_rough_collision_tests_are_fooled_and_fine_ones_are_not(star, hits):
    world, camera = collisions.build(), Camera((800, 640), center=(0, 0))
    for test, middle in collisions.QUARTERS.items():
        pair = [body for body in world.bodies if body.data == test]
        pair[0].position = middle + star
        sprites = [collisions.sprite_of(body, camera) for body in pair]
        assert collisions.touching(test, *sprites) == (test in hits)


def test_dragging_one_star_moves_all_four():
    world = collisions.build()
    collisions.on_hold(world, collisions.QUARTERS["Circles"] + (-70, 30))
    places = [star.position - collisions.QUARTERS[star.data] for star in named(world, "star")]
    assert places == [(-70, 30)] * 4


def test_names_are_forgiving():
    assert find("Ball-Pit").name == "ball_pit"
