"""Fixtures for the view, the sandbox and the command line."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pygame
import pytest

import carom
from carom import Circle, Look, Material, World
from carom.sandbox.app import Sandbox
from carom.sandbox.display import window, window_size
from carom.sandbox.session import Program
from carom.view import draw

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")


@pytest.fixture(autouse=True)
def _in_an_empty_folder_with_no_window(monkeypatch, tmp_path):
    if cache := os.environ.get("CAROM_CACHE_DIR"):
        monkeypatch.setenv("CAROM_CACHE_DIR", str(Path(cache).expanduser().resolve()))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.fixture
def bouncing():
    """A room in pixels, with one red ball about to fall."""
    world = World.screen(160, 120)
    look, material = Look(color=(255, 0, 0)), Material(restitution=0.9)
    world.add_body(Circle(12), position=(80, 30), material=material, look=look, name="ball")
    return world


@pytest.fixture
def render():
    """Draw a world on a clear surface, and return its RGBA pixels by x and y."""

    def render(world, camera=None, size=(160, 120), **options):
        surface = pygame.Surface(camera.size if camera else size, pygame.SRCALPHA, 32)
        draw(world, surface, camera, **options)
        colors, alpha = pygame.surfarray.array3d(surface), pygame.surfarray.array_alpha(surface)
        return np.dstack([colors, alpha]).astype(int)

    return render


@pytest.fixture
def headless_environment():
    """The environment for a child process with no display."""
    environment = {k: v for k, v in os.environ.items() if k not in DISPLAY_VARIABLES}
    environment.pop("PYGAME_HIDE_SUPPORT_PROMPT", None)
    return environment | {"PYTHONPATH": str(Path(carom.__file__).parents[1])}


@pytest.fixture
def python(headless_environment):
    """Run Python with some arguments and no display."""

    def python(*arguments, **variables):
        command, environment = [sys.executable, *arguments], headless_environment | variables
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    return python


@pytest.fixture
def desktop(headless_environment):
    """The environment of an X server of our own, on a display number that it finds free."""
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
    with subprocess.Popen(
        [*command, "-noreset"], pass_fds=[write], stderr=subprocess.DEVNULL
    ) as server:
        os.close(write)
        try:
            with os.fdopen(read) as pipe:
                number = int(pipe.readline())
            yield headless_environment | {"DISPLAY": f":{number}", "SDL_VIDEODRIVER": "x11"}
        finally:
            server.terminate()


class User:
    """Works a sandbox through pygame's event queue, a frame at a time."""

    def __init__(self, program):
        self.app = Sandbox(program)
        self.app.frame(0)
        self.app.frame(0)

    @property
    def session(self):
        return self.app.session

    def wait(self, seconds):
        for _ in range(round(seconds * 60)):
            self.app.frame(1 / 60)

    def send(self, kind, **attributes):
        pygame.event.post(pygame.event.Event(kind, **attributes))
        self.app.frame(0)

    def key(self, *names):
        for name in names:
            self.send(pygame.KEYDOWN, key=pygame.key.key_code(name))
            self.send(pygame.KEYUP, key=pygame.key.key_code(name))

    def drag(self, *pixels, button=pygame.BUTTON_LEFT):
        self.send(pygame.MOUSEMOTION, pos=pixels[0])
        self.send(pygame.MOUSEBUTTONDOWN, pos=pixels[0], button=button)
        for pixel in pixels[1:]:
            self.send(pygame.MOUSEMOTION, pos=pixel)
        self.send(pygame.MOUSEBUTTONUP, pos=pixels[-1], button=button)

    click = drag

    def press(self, control, share=0.5):
        rect = self.app.ui.controls[control].rect
        self.click((rect.x + round(share * (rect.width - 1)), rect.centery))

    def resize(self, size):
        pygame.display.set_mode(size, pygame.RESIZABLE)
        self.app.frame(0)


@pytest.fixture
def sandbox(_in_an_empty_folder_with_no_window):
    """Open a world in a sandbox on SDL's dummy display, and return its user."""
    with window((100, 100), invisible_ok=True):

        def sandbox(world, **options):
            program = Program(world, **options)
            pygame.display.set_mode(window_size(program), pygame.RESIZABLE)
            return User(program)

        yield sandbox
