"""Walls enclose, and go on enclosing when they are moved."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import WEIGHTLESS, G, cases, seeds


def resize(rig, corner, opposite):
    rig.walls.resize(rig.point(corner), rig.point(opposite))


@pytest.mark.parametrize(
    ("name", "way", "rest"),
    [
        ("left", (-1, 0), (0.5, 3)),
        ("right", (1, 0), (7.5, 3)),
        ("top", (0, 1), (4, 5.5)),
        ("bottom", (0, -1), (4, 0.5)),
    ],
)
def test_walls_lie_on_the_edges_and_are_named_as_seen(lab, name, way, rest):
    rig = lab.room(8, 6, gravity=G * np.array(way))
    ball = rig.ball((4, 3))
    hits, _, _ = rig.log()
    rig.run(2)
    assert ball.position == pytest.approx(rest, abs=0.005)
    assert [{hit.a, hit.b} for hit in hits] == [{ball.body, getattr(rig.walls, name)}]


@pytest.mark.parametrize("speed", [5, 500])
def test_ball_shot_into_a_corner_comes_straight_back(lab, speed):
    rig = lab.room(6, 6, WEIGHTLESS)
    ball = rig.ball((3, 3), 0.1, velocity=(speed, speed), restitution=1, friction=0)
    path = rig.track(1, lambda: ball.position)
    assert np.abs(path - 3).max() < 2.905
    assert path[:, 0] == pytest.approx(path[:, 1], abs=0.01)
    assert ball.velocity.length == pytest.approx(speed * 2**0.5, rel=0.001)


@cases(4)
@given(seeds, st.floats(0, 4), st.floats(0, 4), st.floats(3, 6), st.sampled_from([0.1, 4]))
@example(0, 0, 0, 3, 4)
def test_room_shrunk_around_twenty_balls_keeps_them_all(lab, seed, x, y, side, seconds):
    rig = lab.room(10, 10)
    rig.scatter(20, 10, 10, seed, ["ball"], restitution=0.5)
    rig.run(seconds)
    velocities = rig.velocities()
    resize(rig, (x, y), (x + side, y + side))
    assert (rig.velocities() == velocities).all()
    path = np.array([rig.positions(), *rig.track(3, rig.positions)])
    assert ((path > (x, y)) & (path < (x + side, y + side))).all()


def test_room_dragged_smaller_frame_by_frame_keeps_its_bodies(lab):
    rig = lab.room(10, 10)
    rig.scatter(20, 10, 10, seed=3, restitution=0.5)
    for side in np.linspace(10, 3, 90):
        resize(rig, (0, 10 - side), (side, 10))
        rig.world.step()
        positions = rig.positions()
        assert ((positions > (0, 10 - side)) & (positions < (side, 10))).all()


def test_resize_moves_a_body_inside_without_throwing_it(lab):
    rig = lab.room(10, 10, WEIGHTLESS)
    stranded, clear = rig.ball((9, 5), restitution=1), rig.ball((1, 1))
    outsider = rig.ball((500, 500))
    rig.run(1)
    resize(rig, (0, 0), (4, 10))
    rig.run(1)
    assert 0.5 < stranded.position.x < 3.505
    assert stranded.velocity == pytest.approx((0, 0), abs=1e-6)
    assert (*clear.position, *outsider.position) == pytest.approx((1, 1, 500, 500))


def test_resting_ball_follows_a_lowered_floor(lab):
    rig = lab.room(4, 4)
    ball = rig.ball((2, 0.5))
    rig.run(2)
    resize(rig, (0, -3), (4, 4))
    rig.run(2)
    assert ball.position == pytest.approx((2, -2.5), abs=0.005)
