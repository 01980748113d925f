import numpy as np
import pytest

from carom.scenes import balls, billiards, find, galton, logo, pyramid, tumbler


def run(world, seconds):
    for _ in range(round(seconds / world.dt)):
        world.step()
    return world.bodies.dynamic


def test_fifty_balls_are_heavier_when_larger_and_stay_in_the_window():
    world = balls.build()
    group = run(world, 5)
    radii = np.array([ball.shapes[0].radius for ball in group])
    assert len(set(radii)) == 50
    assert group.masses == pytest.approx(np.pi * radii**2)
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


def test_names_are_forgiving():
    assert find("Ball-Pit").name == "ball_pit"
