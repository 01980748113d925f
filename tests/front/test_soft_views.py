"""Soft bodies as they are drawn, their tool, and their scenes."""

from pathlib import Path

import numpy as np
import pytest

from carom import Box, Circle, Look, Polygon, SoftBody, Vec2, World
from carom.scenes import find
from carom.view import Camera

RED = Look(color=(255, 0, 0))


def blank():
    return World((0, 0), units_per_meter=100, y_down=True)


@pytest.mark.parametrize("pressure", [0, 1])
def test_a_concave_body_is_filled_only_within_its_outline(render, pressure):
    world, outline = blank(), [(10, 10), (80, 80), (150, 10), (150, 110), (10, 110)]
    world.add(SoftBody(Polygon(outline), (0, 0), 15, pressure=pressure, look=RED))
    pixels = render(world)
    assert (pixels[20:140, 85:105, 0] > 200).all()
    assert not pixels[20:140, 85:105, 1:3].any()
    assert pixels[20:140, 85:105, 3].all()
    assert not pixels[70:90, :55, 3].any()


def test_a_rope_is_as_thick_as_it_is_and_shows_its_cut(render):
    world = blank()
    rope = world.add(SoftBody.rope((20, 60), (140, 60), segments=3, thickness=10, look=RED))
    assert render(world)[80, :, 3].sum() / 255 == pytest.approx(10, abs=1)
    rope.cut((80, 0), (80, 120))
    assert not render(world)[80, :, 3].any()


def test_cloth_is_filled_but_for_where_it_is_cut(render):
    world = blank()
    cloth = world.add(SoftBody.cloth((20, 20), (140, 100), 20))
    cloth.cut((90, 0), (90, 120))
    pixels = render(world)
    assert pixels[22:78, 22:98, 3].all()
    assert not pixels[85:95, :, 3].any()


def test_a_fitted_camera_finds_a_lone_soft_body(render):
    world = World()
    world.add(SoftBody(Circle(1), (500, 500), 0.5))
    assert render(world, Camera.fit(world, (160, 120)))[80, 60, 3]


@pytest.fixture
def user(sandbox):
    user = sandbox(World.screen(900, 600, gravity=(0, 0)))
    user.press("Jelly")
    return user


def test_a_click_drops_a_jelly_and_the_eraser_takes_it(user):
    user.click((300, 350))
    (jelly,) = user.session.world.soft_bodies
    assert jelly.position == pytest.approx(user.session.camera.to_world((300, 350)))
    user.press("Erase")
    user.click((300, 350))
    assert jelly.removed


def test_a_loop_becomes_a_jelly_of_its_area(user):
    user.drag((200, 300), (400, 300), (400, 400), (200, 400))
    (jelly,) = user.session.world.soft_bodies
    assert jelly.area * user.session.camera.scale**2 == pytest.approx(200 * 100)


def test_a_drag_pulls_a_jelly_and_lets_go(user):
    world = user.session.world
    jelly, tool = world.add(SoftBody(Box(100, 100), (300, 350), 20)), user.app.tool
    tool.begin(Vec2(350, 350))
    for x in range(355, 500, 5):
        tool.extend(Vec2(x, 350))
        world.step()
    tool.end(Vec2(500, 350))
    assert jelly.position.x > 420
    assert world.soft_bodies == (jelly,)
    assert jelly.pins == {}


@pytest.mark.parametrize("name", ["jelly", "cloth"])
def test_the_scenes_stay_calm_and_in_their_rooms(name):
    scene = find(name)
    world = scene.build()
    links = sum(len(body.links) for body in world.soft_bodies)
    scene.on_click(world, Vec2(3, 6))
    assert sum(len(body.links) for body in world.soft_bodies) != links
    for _ in range(180):
        world.step()
    for body in world.soft_bodies:
        assert np.abs(body.velocities).max() < 20
        assert (np.abs(body.positions - (6, 4)) < (6, 4)).all()


def test_the_manuals_example_runs():
    page = Path(__file__).parents[2] / "docs" / "soft-bodies.md"
    names = {}
    exec(page.read_text(encoding="utf-8").split("```python")[1].split("```")[0], names)
    assert len(names["world"].soft_bodies) == 4
