import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carom import Box, Circle, World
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
