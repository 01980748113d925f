import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carom import Box, Circle, Rod, World
from carom.view import Camera

points = st.tuples(st.floats(-1e3, 1e3), st.floats(-1e3, 1e3))
cameras = st.builds(
    Camera, st.just((640, 480)), center=points, scale=st.floats(0.01, 100), y_down=st.booleans()
)


def test_by_default_world_coordinates_are_pixels():
    assert Camera((640, 480)).to_screen((12, 34)) == (12, 34)


def test_with_y_up_higher_points_are_nearer_the_top():
    camera = Camera((200, 100), center=(0, 0), scale=10, y_down=False)
    assert camera.to_screen((2, 3)) == (120, 20)


@given(cameras, points)
def test_the_maps_to_and_from_the_screen_agree(camera, point):
    pixel = camera.to_screen(point)
    assert camera.to_world(pixel) == pytest.approx(point, abs=1e-6)
    assert camera.to_screen_many([point])[0] == pytest.approx(np.array(pixel))


@given(cameras, points, st.floats(0.1, 10))
def test_zooming_keeps_the_point_under_the_pointer(camera, pixel, factor):
    before, scale = camera.to_world(pixel), camera.scale
    camera.zoom(factor, about=pixel)
    assert camera.to_world(pixel) == pytest.approx(before, abs=1e-6)
    assert camera.scale == pytest.approx(scale * factor)


@given(cameras, points)
def test_panning_slides_the_picture_with_the_pointer(camera, pixels):
    before = camera.to_screen((1, 2))
    camera.pan(pixels)
    assert camera.to_screen((1, 2)) == pytest.approx(before + pixels, abs=1e-6)


def test_a_fitted_camera_shows_the_whole_room():
    world = World()
    world.add_walls((0, 0), (10, 5))
    camera = Camera.fit(world, (420, 400), margin=10)
    assert camera.to_screen((0, 0)) == (10, 300)
    assert camera.to_screen((10, 5)) == (410, 100)


def test_a_vast_floor_does_not_shrink_the_action():
    world = World()
    world.add_body(Box(10_000, 1), kind="static", position=(0, -0.5))
    world.add_body(Circle(0.5), position=(0, 12))
    camera = Camera.fit(world, (400, 400))
    assert 0 < camera.to_screen((0, 12.5)).y < camera.to_screen((0, 0)).y < 400
    assert camera.scale > 20


def test_a_fitted_camera_shows_what_a_pendulum_hangs_from():
    world = World()
    bob = world.add_body(Circle(0.01), position=(0, -1))
    world.add(Rod(bob, None, bob.position, (0, 0)))
    assert 0 < Camera.fit(world, (400, 400)).to_screen((0, 0)).y < 100


def test_an_empty_world_can_be_fitted():
    assert Camera.fit(World(), (100, 100)).center == (0, 0)


def test_following_lets_a_body_roam_within_the_slack_and_ends_on_removal():
    world = World(gravity=(0, 0))
    body = world.add_body(Circle(1))
    camera = Camera((200, 200), center=(0, 0), scale=10)
    camera.follow(body, slack=(30, 0))
    body.position = (2, 1)
    assert camera.center == (0, 1)
    body.position = (10, 1)
    assert camera.center == (7, 1)
    world.remove(body)
    assert camera.center == (7, 1)
    assert camera.following is None


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"size": (0, 10)}, "size"),
        ({"size": (10.5, 10)}, "size"),
        ({"scale": 0}, "scale"),
        ({"center": (math.nan, 0)}, "center"),
    ],
)
def test_bad_arguments_are_named(options, name):
    with pytest.raises(ValueError, match=name):
        Camera(**{"size": (10, 10)} | options)


def test_a_camera_follows_its_body_only_to_the_edge_of_the_level():
    world = World(gravity=(0, 0))
    body = world.add_body(Circle(1))
    camera = Camera((200, 100), scale=10)
    camera.follow(body)
    camera.limits = (100, 30), (0, 0)
    for position, center in ((1, 1), (10, 5)), ((50, 12), (50, 12)), ((140, 29), (90, 25)):
        body.position = position
        assert camera.center == center
    camera.scale = 2.5  # the view is now taller than the level
    assert camera.center == (60, 15)
    camera.limits = None
    assert camera.center == (140, 29)


@given(st.lists(st.tuples(st.floats(-900, 900), st.floats(-900, 900), st.floats(1, 3)), max_size=5))
def test_no_pan_or_zoom_shows_what_is_beyond_the_limits(moves):
    camera = Camera((200, 100), y_down=False)
    camera.limits = (-300, 0), (300, 200)
    for x, y, factor in moves:
        camera.pan((x, y))
        camera.zoom(factor, about=(y, x))
        for corner in map(camera.to_world, [(0, 0), camera.size]):
            assert max(abs(corner.x) / 300, abs(corner.y - 100) / 100) < 1 + 1e-9


@pytest.mark.parametrize("bad", [(0, 0, 9, 9), (800, 600), 5, "ab", ((0, 0), (math.nan, 1))])
def test_bad_limits_change_nothing(bad):
    camera = Camera((10, 10))
    camera.limits = (0, 0), (50, 50)
    with pytest.raises((TypeError, ValueError), match="limits"):
        camera.limits = bad
    assert camera.limits == ((0, 0), (50, 50))
