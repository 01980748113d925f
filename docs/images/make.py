"""Redraw the pictures in this folder: `python docs/images/make.py`."""

import os
from pathlib import Path

import pygame

from carom import scenes
from carom.sandbox.app import Sandbox
from carom.sandbox.display import WINDOW_SIZE, window
from carom.sandbox.session import Program
from carom.view import Camera, draw, palette
from carom.view.framing import resized
from carom.view.writers.gif import GifStream
from carom.view.writers.png import to_image

HERE = Path(__file__).parent


def film(size=(560, 336), seconds=3, fps=25, colors=96):
    """As `carom record balls`, but with fewer colours, for a smaller file."""
    world, surface = scenes.find("balls").build(), pygame.Surface(size, depth=32)
    camera = resized(Camera(WINDOW_SIZE), size)
    with (HERE / "balls.gif").open("wb") as file:
        stream = GifStream(file, colors)
        for _ in range(round(seconds * fps)):
            world.advance(1 / fps)
            surface.fill(palette.BACKGROUND)
            draw(world, surface, camera)
            stream.add(to_image(surface), 1 / fps)
        stream.finish()


def screenshots():
    with window(WINDOW_SIZE, invisible_ok=True) as surface:
        app = Sandbox(Program.of(scenes.find("balls")))
        app.session.selected = app.session.world.bodies.dynamic[14]
        for _ in range(150):
            app.frame(1 / 60)
        to_image(surface).save(HERE / "sandbox.png", optimize=True)
        app.picker.open = True
        while len(app.picker.pictures) < len(scenes.gallery()):
            app.frame(0)
        to_image(surface).save(HERE / "gallery.png", optimize=True)


if __name__ == "__main__":
    os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    film()
    screenshots()
