"""`show` in a notebook, and in the consoles that have a kernel too."""

import base64
import io
import json
import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from carom import Box, Circle, Look, Rod, World, show
from carom.sandbox import notebook
from carom.view import Camera, force_arrows, player


@pytest.fixture
def kernel(monkeypatch):
    """Pretend to be a kernel of some module, started by some command. Returns what it displays."""

    def kernel(module="ipykernel.ipkernel", parent="python jupyter-lab"):
        shown = []
        shell = SimpleNamespace(kernel=type("Kernel", (), {"__module__": module})())
        process = SimpleNamespace(parents=lambda: [SimpleNamespace(cmdline=parent.split)])
        modules = {
            "IPython": SimpleNamespace(get_ipython=lambda: shell),
            "IPython.display": SimpleNamespace(display=lambda bundle, raw: shown.append(bundle)),
            "psutil": SimpleNamespace(Process=lambda: process, Error=OSError),
        }
        for name, stand_in in modules.items():
            monkeypatch.setitem(sys.modules, name, stand_in)
        monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
        return shown

    return kernel


def decoded(text):
    return Image.open(io.BytesIO(base64.b64decode(text))).convert("RGB")


def film_in(bundle):
    """The rate, times and pixels of a player's frames, put together as its script does."""
    film = json.loads(re.search('application/json">(.*?)</script>', bundle["text/html"])[1])
    frames = []
    for _, keyframe, patch, x, y in film["frames"]:
        image = decoded(film["pictures"][keyframe])
        if film["pictures"][patch]:
            image.paste(decoded(film["pictures"][patch]), (x, y))
        frames.append(np.asarray(image, int))
    return film["fps"], [frame[0] for frame in film["frames"]], frames


def test_each_frame_of_the_player_shows_the_world_at_its_time(kernel):
    shown, world = kernel(), World.screen(320, 120, gravity=(0, 0))
    world.add_body(Box(20, 20), position=(20, 60), velocity=(140, 0), look=Look(color="white"))
    show(world, seconds=2)
    fps, times, frames = film_in(shown[0])
    assert fps == 30
    assert times == pytest.approx(np.linspace(0, 2, 61), abs=1e-5)
    for time, pixels in zip(times, frames, strict=True):
        lit = np.flatnonzero(pixels[60, :, 1] > 128)
        assert len(lit) == pytest.approx(20, abs=1)
        assert lit.mean() == pytest.approx(20 + 140 * time, abs=1 + 140 * world.dt)
    assert np.abs(np.asarray(decoded(shown[0]["image/png"]), int) - frames[-1]).mean() < 3


def test_a_long_film_keeps_its_length_and_pace_within_its_size(kernel, bouncing, monkeypatch):
    monkeypatch.setattr(player, "MAX_BYTES", 15_000)
    shown = kernel()
    show(bouncing, seconds=4.1)
    fps, times, _ = film_in(shown[0])
    assert 1 < fps < 30
    assert np.diff(times[:-1]) == pytest.approx(1 / fps, abs=1e-5)
    assert (times[0], times[-1]) == (0, pytest.approx(4.1))
    assert len(shown[0]["text/html"]) < 15_000 + 7_000  # the script and the poster


def test_the_player_shows_overlays(kernel):
    shown, world = kernel(), World((0, 0), y_down=True)
    world.add_body(Circle(2), position=(10, 20), velocity=(400, 0))
    for overlays in (), ["velocities"]:
        show(world, seconds=0, camera=Camera((100, 41)), overlays=overlays)
    plain, marked = (film_in(bundle)[2][0][19:21, 40, 1].max() for bundle in shown)
    assert marked > 100 > plain


@pytest.mark.parametrize(
    ("module", "parent", "expected"),
    [
        ("ipykernel.ipkernel", "python /opt/qtconsole/bin/jupyter-lab", True),
        ("google.colab._kernel", "node app.js", True),
        ("spyder_kernels.console.kernel", "python spyder", False),
        ("ipykernel.ipkernel", "python /opt/bin/jupyter-qtconsole", False),
        ("ipykernel.ipkernel", "python -m qtconsole", False),
        ("ipykernel.ipkernel", "jupyter-console.exe", False),
    ],
)
def test_a_console_is_not_a_notebook(kernel, module, parent, expected):
    kernel(module, parent)
    assert notebook.is_running() == expected


def test_the_forces_on_a_pendulum_are_whole_from_the_first_frame(kernel):
    shown, world = kernel(), World()
    bob = world.add_body(Circle(0.04), position=(0, -1), mass=1)
    world.add(Rod(bob, None, bob.position, (0, 0)))
    show(world, seconds=0.1, overlays="forces")
    red, green, blue = film_in(shown[0])[2][0].transpose(2, 0, 1)
    weight, tension = np.minimum(red, green) > blue + 40, green > red + 40  # yellow, and green
    lengths = [arrow.any(axis=1).sum() for arrow in (weight, tension)]
    assert min(lengths) >= force_arrows._WEIGHT
    assert lengths[0] == pytest.approx(lengths[1], rel=0.15)
