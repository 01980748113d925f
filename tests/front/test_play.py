"""Blasts, dropped files, saves, the gallery page and a program's own callbacks."""

import json
from pathlib import Path

import numpy as np
import pygame
import pytest
from PIL import Image

from carom import Circle, World, load, record, scenes
from carom.sandbox import picker, splash
from carom.view import Camera


@pytest.fixture
def world():
    return World.screen(1000, 600, gravity=(0, 0))


def ell(path, side=100):
    """A red L on a clear ground: the top right quarter is missing."""
    pixels = np.zeros((side, side, 4), np.uint8)
    pixels[:, : side // 2] = pixels[side // 2 :] = (255, 0, 0, 255)
    Image.fromarray(pixels).save(path, "PNG")
    return path


@pytest.mark.parametrize("mass", [1e-3, 1e6])
def test_a_blast_throws_what_is_in_reach_outwards_whatever_it_weighs(sandbox, world, mass):
    left, right, far = world.add_bodies(Circle(10), [(450, 300), (600, 300), (800, 300)], mass=mass)
    user = sandbox(world)
    user.press("Explode")
    user.click((500, 300))
    assert 1500 > -left.velocity.x > right.velocity.x > 100
    assert far.velocity == (0, 0)
    user.drag((500, 300), (500, 590), (850, 300))
    assert far.velocity.x > 0


@pytest.mark.parametrize("y_down", [True, False])
def test_a_dropped_picture_is_a_body_whose_outline_fits_what_is_seen(sandbox, y_down):
    world, camera = World((0, 0), y_down=y_down), Camera((600, 600), scale=20, y_down=y_down)
    user = sandbox(world, camera=camera)
    user.send(pygame.DROPFILE, file=ell("My Ell.PNG"))
    Path("My Ell.PNG").unlink()
    (body,) = world.bodies
    assert (body.name, body.mass) == ("My Ell", pytest.approx(0.75 * 5**2, rel=0.02))
    picture, middle = user.app.picture(), camera.to_screen(body.position)
    for offset in (-25, -25), (-25, 25), (25, 25), (25, -25):
        red = picture.get_at(middle + offset)[:3] == (255, 0, 0)
        assert (
            red == bool(world.at_point(camera.to_world(middle + offset))) == (offset != (25, -25))
        )


def test_a_large_picture_is_shrunk_to_suit_the_window(sandbox, world):
    sandbox(world).send(pygame.DROPFILE, file=ell("large.png", 2000))
    left, _, right, _ = world.bodies[-1].bounds
    assert 100 < right - left < 300


def test_a_dropped_scene_opens(sandbox, world):
    scene = {"bodies": [{"name": "moon", "shapes": [{"type": "circle", "radius": 1}]}]}
    Path("night.json").write_text(json.dumps(scene))
    user = sandbox(world)
    user.send(pygame.DROPFILE, file="night.json")
    assert (user.session.program.name, user.session.world.bodies[0].name) == ("night", "moon")


@pytest.mark.parametrize(
    "name", ["text.png", "cut.png", "clear.png", "missing.png", "typo.toml", "folder", "cut.carom"]
)
def test_a_file_that_cannot_be_used_is_named_and_changes_nothing(sandbox, world, name):
    Path("text.png").write_text("hello")
    Path("cut.png").write_bytes(Path(ell("whole.png")).read_bytes()[:90])
    Image.new("RGBA", (9, 9)).save("clear.png")
    Path("typo.toml").write_text("gravty = 3")
    Path("folder").mkdir()
    Path("cut.carom").write_bytes(b"PK\3\4")
    user = sandbox(world)
    user.send(pygame.DROPFILE, file=name)
    assert user.session.notice.startswith(f"Could not open {name}: ")
    assert (user.session.world, len(world.bodies)) == (world, 4)


def test_a_save_from_the_window_opens_again_with_its_picture(sandbox, world):
    user = sandbox(world)
    user.send(pygame.DROPFILE, file=ell("ell.png"))
    user.press("Save")
    user.key("b")
    user.send(pygame.KEYDOWN, key=pygame.K_s, mod=pygame.KMOD_LCTRL)
    assert (len(load("carom-2.carom").bodies), user.session.slow) == (6, False)
    world.remove(world.bodies[-1])
    before = pygame.image.tobytes(user.app.picture(), "RGB")
    user.send(pygame.DROPFILE, file="carom.carom")
    assert user.session.world is not world
    assert pygame.image.tobytes(user.app.picture(), "RGB") == before


def test_a_world_that_cannot_be_saved_is_reported_in_the_window(sandbox, world):
    world.add_body(name="odd", data=object())
    user = sandbox(world)
    user.press("Save")
    assert "odd" in user.session.notice
    assert not list(Path().iterdir())


def test_a_program_hears_releases_and_draws_over_the_world(sandbox, world):
    heard = []

    def on_draw(surface, camera):
        surface.set_at(camera.to_screen((20, 30)), "red")

    user = sandbox(world, on_key_up=heard.append, on_hold=heard.append, on_draw=on_draw)
    user.key("x")
    user.drag((400, 300), (420, 300))
    assert heard == ["x", (400, 300), (420, 300), None]
    assert user.app.picture().get_at((20, 30)) == pygame.Color("red")
    with Image.open(record(world, "still.png", seconds=0, on_draw=on_draw)) as still:
        assert still.getpixel((20, 30))[:3] == (255, 0, 0)


def test_the_gallery_scrolls_in_a_small_window_and_keeps_the_keys(sandbox, world):
    user = sandbox(world)
    user.resize((320, 300))
    user.app.picker.pictures = {scene.name: pygame.Surface((5, 3)) for scene in scenes.gallery()}
    user.key("g", "b")
    last = f"scene {scenes.gallery()[-1].name}"
    assert not user.app.ui.controls[last].rect
    user.send(pygame.MOUSEWHEEL, y=-1000)
    assert user.app.ui.controls[last].rect.height > 80
    assert len(world.bodies) == 4


def test_a_scene_with_no_picture_file_is_run_to_make_one(sandbox, world, monkeypatch):
    logo = scenes.find("logo")
    monkeypatch.setattr(picker, "PICTURES", Path())
    monkeypatch.setattr(scenes, "gallery", lambda: (logo,))
    user = sandbox(world)
    user.key("g")
    user.wait(2)
    assert pygame.surfarray.array3d(user.app.picker.pictures["logo"]).max() > 200


def test_the_window_says_why_it_waits_for_a_late_kernel(sandbox, world):
    import numba

    import carom.native.frontend.functions  # noqa: F401 - it passes Numba's events on

    sandbox(world)
    before = pygame.display.get_surface().get_at((500, 350))
    with splash.interludes():
        numba.njit(lambda: 1)()
    assert pygame.display.get_surface().get_at((500, 350)) != before
