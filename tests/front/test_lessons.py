"""Four lessons, built from `carom new` on a real X server with nothing but clicks and keys.

Each leaves screenshots in its temporary folder. Frames are run by hand, so nothing is timed.
"""

import csv
import math
import re
import shutil
import subprocess
from pathlib import Path

import pygame
import pytest

from carom import Hinge, load
from carom.cli import main
from carom.sandbox import free_body, graph_view
from carom.sandbox.app import Sandbox
from carom.sandbox.tools.notes import ruler_reading

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
G = 9.81


class Teacher:
    """Looks at the sandbox to see where things are, but acts only through the X server."""

    def __init__(self, app):
        self.app, self.window = app, pygame.display.get_wm_info()["window"]
        self.do("windowfocus", "--sync", self.window, *self.to((600, 400)))
        pygame.time.wait(50)  # SDL ignores a click that comes with the focus

    @property
    def session(self):
        return self.app.session

    def body(self, name):
        return next(body for body in self.session.world.bodies if body.name == name)

    def do(self, *words, frames=2):
        subprocess.run(["xdotool", *map(str, words)], check=True, timeout=60)
        for _ in range(frames):
            self.app.frame(0)

    def to(self, pixel):
        return "mousemove", "--window", self.window, round(pixel[0]), round(pixel[1])

    def key(self, *keys):
        for key in keys:
            self.do("key", "--delay", 0, key)

    def type(self, text):
        self.do("type", "--delay", 2, "--", text, frames=1)
        self.key("Return")

    def drag_pixels(self, *pixels):
        moves = [word for pixel in pixels[1:] for word in self.to(pixel)]
        self.do(*self.to(pixels[0]), "mousedown", 1, *moves, "mouseup", 1)

    def drag(self, *points):
        """Through points of the world, missing each by a pixel or two as a hand does."""
        self.drag_pixels(*(self.session.camera.to_screen(p) + (2, -1) for p in points))  # noqa: RUF005

    click = drag

    def press(self, *controls):
        for name in controls:
            self.drag_pixels(self.app.ui.controls[name].rect.center)

    def pick(self, item):
        self.drag_pixels(self.app.dialog.buttons[item].rect.center)
        self.app.frame(0)  # pygame_gui passes a click on through the event queue
        self.app.frame(0)

    def fill(self, **values):
        for label, value in values.items():
            self.press(f"field {label.replace('_', ' ')}")
            self.type(str(value))
            assert self.app.dialog is None, self.app.dialog.error

    def graph(self, quantity):
        self.press("Graph")
        self.pick(quantity)

    def run(self, seconds):
        self.key("space")
        for _ in range(round(seconds * 30)):
            self.app.frame(1 / 30)
        self.key("space")

    def read(self, number, *shares):
        """Drag across a graph between two shares of its width, and read the numbers under it."""
        plot = self.app.ui.controls[f"graph {number} plot"].rect
        self.drag_pixels(*((plot.x + share * (plot.width - 1), plot.centery) for share in shares))
        lines = graph_view.readings(self.session.graphs[number - 1], self.session.world.time)
        return dict(line.split(":  ") for line in lines[1:])

    def forces(self, body):
        (forces,) = free_body.diagrams(self.session, [body]).values()
        return {force.name: force.vector.length for force in forces}

    def look(self, name):
        self.session.notify("")
        self.app.frame(0)
        pygame.image.save(pygame.display.get_surface(), f"{name}.png")


def numbers(reading):
    return [float(word) for word in re.findall(r"-?[\d.]+(?:e-?\d+)?", reading)]


@pytest.fixture
def carom(desktop, monkeypatch):
    """Run the command, with a lesson in place of the window's endless loop."""
    pygame.display.quit()
    for name in ("DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.setenv(name, desktop[name])

    def carom(command, lesson):
        teachers = []

        def run(app):
            teachers.append(Teacher(app))
            lesson(teachers[0])

        monkeypatch.setattr(Sandbox, "run", run)
        assert (main(command.split()), len(teachers)) == (0, 1)

    return carom


def test_a_block_on_a_slope(carom):
    slope = math.radians(30)
    normal, acceleration = 2 * G * math.cos(slope), G * (math.sin(slope) - 0.3 * math.cos(slope))
    expected = {
        "weight": 2 * G,
        "normal": normal,
        "friction": 0.3 * normal,
        "sum": 2 * acceleration,
    }

    def build(teacher):
        assert (teacher.session.paused, len(teacher.session.world.bodies)) == (True, 0)
        teacher.press("Ground")
        teacher.drag((-2.5, 0), (2.5, 2))
        teacher.fill(Angle=30, Friction=0.3)
        teacher.press("Box")
        teacher.click((1.5, 2.2))
        teacher.fill(Name="block", Friction=0.3)
        teacher.press("field Mass")
        teacher.type("-2")
        teacher.look("refused")
        assert teacher.app.dialog.error.startswith("Mass must be")
        teacher.type("2 kg")
        teacher.press("Label")
        teacher.click((-1.5, 2.5))
        teacher.type("How fast will it slide?")
        teacher.press("Select", "Forces")
        teacher.click(teacher.body("block").position)
        teacher.look("forces")
        assert teacher.forces(teacher.body("block")) == pytest.approx(expected, rel=1e-4)

        teacher.graph("Speed")
        teacher.run(1)
        assert teacher.forces(teacher.body("block")) == pytest.approx(expected, rel=1e-4)
        assert teacher.read(1, 0.2, 0.8)["block"].endswith(f"slope {acceleration:.4g} m/s²")
        teacher.look("graph")
        teacher.press("graph 1 CSV")
        teacher.type("speed")
        teacher.key("ctrl+shift+s")
        teacher.look("save")
        teacher.type("slope")
        teacher.key("ctrl+e", "Return")

    def reopen(teacher):
        world = teacher.session.world
        assert (teacher.session.paused, world.time) == (True, pytest.approx(1))
        assert [label.name for label in world.markers] == ["How fast will it slide?"]
        teacher.key("r")
        assert (world.time, teacher.body("block").velocity) == (0, (0, 0))
        teacher.run(0.5)
        assert teacher.session.graphs[0].samples[-1] == pytest.approx([0.5, acceleration / 2], 1e-4)

    carom("new", build)
    with Path("speed.csv").open(encoding="utf-8-sig") as file:
        heading, *rows = csv.reader(file)
    assert (heading, len(rows)) == (["Time (s)", "Speed of block (m/s)"], 61)
    assert float(rows[-1][1]) == pytest.approx(acceleration, rel=1e-4)
    assert 'angle = "30 deg"' in Path("slope.toml").read_text(encoding="utf-8")
    exported = load("slope.toml")
    for _ in range(60):
        exported.step()
    assert exported.bodies[1].velocity.length == pytest.approx(acceleration, rel=1e-4)
    carom("run slope.carom", reopen)


def test_the_period_of_a_pendulum(carom):
    swing = math.radians(10)
    period = math.tau / math.sqrt(G) * (1 + swing**2 / 16 + 11 * swing**4 / 3072)

    def lesson(teacher):
        teacher.press("Ball")
        teacher.click((0, 1))
        teacher.press("Rope")
        teacher.drag((0, 1), (0, 2.5))
        teacher.fill(Length="1,00", Angle="10 deg")
        bob = teacher.body("ball 1")
        assert bob.position == pytest.approx((math.sin(swing), 2.5 - math.cos(swing)))
        teacher.press("Ruler")
        teacher.drag((0, 2.5), bob.position)
        start, end = teacher.session.ruler
        assert ruler_reading(teacher.session, end - start).startswith("1 m ")
        teacher.key("e")
        teacher.click(bob.position)
        teacher.graph("Position x")
        teacher.press("Forces")
        assert teacher.forces(bob)["tension"] == pytest.approx(bob.mass * G * math.cos(swing), 1e-3)
        teacher.key("t")
        teacher.run(4)
        teacher.key("t")
        assert teacher.session.stopwatch.seconds == pytest.approx(4)
        assert teacher.read(1, 0, 1)["ball 1"].endswith(f"period {period:.3f} s")
        teacher.look("pendulum")

    carom("new", lesson)


def test_two_carts_collide(carom):
    def lesson(teacher):
        teacher.press("Ground")
        teacher.click((0, 0))
        teacher.fill(Friction=0)
        teacher.press("Box")
        teacher.drag((-2, 0), (-1.4, 0.3))
        teacher.fill(Name="light", Mass=1, Velocity_x=2, Bounce=1)
        teacher.drag((-0.4, 0), (0.2, 0.3))
        teacher.fill(Name="heavy", Mass=3)
        teacher.press("Select")
        teacher.drag((-2.5, 1), (1, -0.5))
        teacher.graph("Momentum x")
        teacher.graph("Kinetic energy")
        teacher.run(1)
        momentum, energy = teacher.read(1, 0.2, 0.8), teacher.read(2, 0.2, 0.8)
        teacher.look("carts")
        for readings, expected in (
            (momentum, {"light": [2, -1], "heavy": [0, 3], "all together": [2, 2]}),
            (energy, {"light": [2, 0.5], "heavy": [0, 1.5], "all together": [2, 2]}),
        ):
            assert {name: numbers(text)[:2] for name, text in readings.items()} == expected

        teacher.fill(Bounce=0)  # after the run, and yet Reset keeps it
        teacher.key("r")
        teacher.run(1)
        assert numbers(teacher.read(1, 0.2, 0.8)["all together"])[:2] == [2, 2]
        assert numbers(teacher.read(2, 0.2, 0.8)["all together"])[:2] == [2, 0.5]

    carom("new", lesson)


def test_a_car_crosses_a_plank_bridge(carom):
    def lesson(teacher):
        world = teacher.session.world
        teacher.press("Ground")
        teacher.drag((-3, 0), (-1.2, 0))
        teacher.drag((1.2, 0), (3, 0))
        teacher.press("Box")
        teacher.drag((-1.2, 0), (-0.8, -0.1))
        teacher.fill(Name="plank", Mass=0.5)
        teacher.key(*["ctrl+d"] * 5)
        teacher.press("Hinge")
        for seam in range(7):
            x = -1.2 + 0.4 * seam
            teacher.click((x + (0.01 if seam == 0 else -0.03), -0.02))
        teacher.press("Box")
        teacher.drag((-2.7, 0.2), (-1.7, 0.5))
        teacher.fill(Name="chassis", Mass=1)
        teacher.press("Ball")
        teacher.click((-2.5, 0.2))
        teacher.click((-1.9, 0.2))
        teacher.press("Motor")
        teacher.click((-2.5, 0.1))
        teacher.click((-1.9, 0.1))
        teacher.look("motor")
        chassis, wheels = teacher.body("chassis"), [teacher.body(f"ball {n}") for n in (1, 2)]
        assert wheels[0].shapes == wheels[1].shapes
        assert [(j.a, j.b) for j in world.joints[7:]] == [(wheel, chassis) for wheel in wheels]

        teacher.press("Erase")
        teacher.click((0, 0))
        assert (len(world.joints), len(world.bodies)) == (8, 11)
        teacher.key("ctrl+z")
        teacher.run(2.2)
        teacher.look("bridge")
        teacher.run(2.2)
        assert all(wheel.position.x > 1.2 and wheel.position.y > 0.15 for wheel in wheels)
        hinges = [joint for joint in world.joints if isinstance(joint, Hinge)]
        assert max((hinge.anchor_a - hinge.anchor_b).length for hinge in hinges) < 0.005

        teacher.key("r", "Escape", "Escape")
        assert (chassis.position, teacher.app.running) == (pytest.approx((-2.2, 0.35)), True)
        teacher.look("question")
        teacher.pick("Don't save")
        assert not teacher.app.running

    carom("new", lesson)


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="needs setxkbmap")
@pytest.mark.parametrize(
    ("layout", "undo", "full_stop"), [("ru", "ctrl+52", "60"), ("fr", "ctrl+25", "shift+59")]
)
def test_keys_work_on_other_layouts(carom, layout, undo, full_stop):
    """xdotool takes a number for the key's place: B is 56, and the digit 2 is 11."""
    subprocess.run(["setxkbmap", layout], check=True, timeout=60)

    def lesson(teacher):
        world = teacher.session.world
        teacher.key("56", "56", undo, "11", full_stop)
        assert (len(world.bodies), teacher.app.tool.name, world.time) == (1, "Box", world.dt)

    carom("new", lesson)
