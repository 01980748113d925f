"""The sandbox end to end: a real X server, with real clicks and keys."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from carom import load

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

PROGRAM = """
import json, pathlib
from carom import Circle, World
from carom.sandbox import show

world = World.screen(800, 600, gravity=(0, 0))
world.add_body(Circle(20), position=(400, 100))

def report(dt):
    state = {
        "balls": world.bodies.dynamic.positions.round().tolist(),
        "gravity": world.gravity.y,
        "room": world.walls.opposite,
    }
    pathlib.Path("draft").write_text(json.dumps(state))
    pathlib.Path("draft").replace("state.json")

show(world, on_frame=report)
"""


def eventually(look):
    """The first true result of `look`. The limit only ends a hang; it allows for compiling."""
    deadline = time.monotonic() + 120
    while not (result := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def test_clicks_keys_and_resizing_reach_the_world(desktop):
    def xdotool(*words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=desktop, capture_output=True, text=True, timeout=60
        ).stdout

    def state():
        assert app.poll() is None
        return json.loads(Path("state.json").read_text()) if Path("state.json").exists() else None

    with subprocess.Popen([sys.executable, "-c", PROGRAM], env=desktop) as app:
        try:
            eventually(state)
            window = eventually(lambda: xdotool("search", "--pid", app.pid).split())[-1]
            xdotool("windowfocus", "--sync", window, "mousemove", "--window", window, 600, 400)
            time.sleep(0.2)  # SDL ignores a click that comes with the focus
            xdotool("click", 1)
            eventually(lambda: state()["balls"] == [[400, 100], [600, 400]])
            xdotool("key", "4", "click", 1)
            eventually(lambda: state()["balls"] == [[400, 100]])
            xdotool("key", "b", "Up")
            eventually(lambda: len(state()["balls"]) == 2 and state()["gravity"] == 100)
            xdotool("key", "ctrl+s")
            eventually(Path("carom.carom").exists)
            xdotool("windowsize", window, 500, 420)
            eventually(lambda: state()["room"] == [500, 420])
            xdotool("mousemove", "--window", window, 250, 250, "key", "p", "Escape")
            assert app.wait(60) == 0
        finally:
            app.kill()
    assert len(load("carom.carom").bodies.dynamic) == 2
    with Image.open("carom.png") as photo:
        assert photo.size == (500, 420)
