"""Redraw the pictures in the docs: `python docs/images/make.py [PART [SCENE ...]]`.

The part `gallery` draws the scenes named, or all, for the sandbox's picker, and writes gallery.md.
"""

import math
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pygame
from PIL import Image, ImageDraw

from carom import scenes
from carom.sandbox.app import Sandbox
from carom.sandbox.display import WINDOW_SIZE, window
from carom.sandbox.picker import PICTURE_SIZE, PICTURES, paint_picture
from carom.sandbox.session import Program
from carom.view import Camera, draw, palette
from carom.view.framing import resized
from carom.view.writers.gif import GifStream
from carom.view.writers.png import to_image
from carom.writing import replacing

HERE = Path(__file__).parent
COLUMNS = 3
INTRODUCTION = """\
# The gallery

Open a scene with `carom run NAME`, or press G in the [sandbox](sandbox.md). Each name links to the
scene's source: a short use of the public API, to copy from. `python docs/images/make.py gallery`
writes this page.

The lessons show the textbook's answer beside the motion: `slope`, `pendulum`, `carts`,
`projectile`, `springs`, `pulley` and `gas`.

"""


def save(surface, path, **options):
    with replacing(path) as draft:
        image = to_image(surface)
        (image.quantize(256) if path.suffix == ".png" else image).save(draft, **options)


def film(size=(560, 336), seconds=3, fps=25, colors=96):
    """As `carom record balls`, but with fewer colours, for a smaller file."""
    world, surface = scenes.find("balls").build(), pygame.Surface(size, depth=32)
    camera = resized(Camera(WINDOW_SIZE), size)
    with replacing(HERE / "balls.gif") as draft, draft.open("wb") as file:
        stream = GifStream(file, colors)
        for _ in range(round(seconds * fps)):
            world.advance(1 / fps)
            surface.fill(palette.BACKGROUND)
            draw(world, surface, camera)
            stream.add(to_image(surface), 1 / fps)
        stream.finish()


def art(side=128):
    """The pictures that scenes put on their bodies."""
    offsets = (np.arange(side) + 0.5) * 2 / side - 1
    radii = np.hypot(offsets[:, None], offsets)
    shades = np.array([(255, 255, 235), (255, 238, 150), (255, 176, 48)])  # darker at the limb
    sun = np.dstack([np.interp(radii, (0.2, 0.75, 1), channel) for channel in shades.T])

    tyre = Image.new("RGB", (800, 800), "#3a4052")
    pen = ImageDraw.Draw(tyre)
    for count, distance, radius, color in (
        (18, 400, 30, "#20242f"),  # the tread
        (1, 0, 250, "#20242f"),
        (1, 0, 225, "#c9d1e4"),
        (5, 135, 50, "#3a4052"),
    ):
        for angle in np.arange(count) * math.tau / count:
            pen.circle(400 + distance * np.array([np.cos(angle), np.sin(angle)]), radius, color)

    pictures = {"sun": Image.fromarray(sun.astype(np.uint8)), "tyre": tyre.resize((side, side))}
    for name, picture in pictures.items():  # opaque, since a picture on a circle is cut round
        with replacing(Path(scenes.__file__).with_name(f"{name}.png")) as draft:
            picture.save(draft, optimize=True)


def gallery(*names):
    PICTURES.mkdir(exist_ok=True)
    for scene in map(scenes.find, names) if names else scenes.gallery():
        large = pygame.Surface([2 * side for side in PICTURE_SIZE], depth=32)
        for _ in paint_picture(scene, large):
            pass
        picture = pygame.transform.smoothscale(large, PICTURE_SIZE)
        save(picture, PICTURES / f"{scene.name}.webp", quality=82, method=6)
    cells = [
        f"![{s.name}](../src/carom/sandbox/pictures/{s.name}.webp)<br>"
        f"[`{s.name}`](../src/carom/scenes/{s.name}.py): {s.description}"
        for s in scenes.gallery()
    ]
    cells += [""] * (-len(cells) % COLUMNS)
    rows = [[""] * COLUMNS, ["---"] * COLUMNS]
    rows += [cells[start : start + COLUMNS] for start in range(0, len(cells), COLUMNS)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    with replacing(HERE.parent / "gallery.md") as draft:
        draft.write_text(INTRODUCTION + table, encoding="utf-8")


def sandbox():
    app = Sandbox(Program.of(scenes.find("balls")))
    for _ in range(150):
        app.frame(1 / 60)
    to_image(pygame.display.get_surface()).save(HERE / "sandbox.png", optimize=True)


def lesson():
    """The screenshots that the test of the first lesson takes. It needs Xvfb and xdotool."""
    test = HERE.parents[1] / "tests" / "front" / "test_lessons.py::test_a_block_on_a_slope"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-m", "pytest", "-q", test, "--basetemp", folder], check=True
        )
        for name in ("refused", "forces", "graph"):
            screenshot = pygame.image.load(next(Path(folder).glob(f"*/{name}.png")))
            to_image(screenshot).save(HERE / f"lesson-{name}.png", optimize=True)


def bricks():
    """The tutorial's game, played until a star and some rubble are in the air."""
    example = runpy.run_path(str(HERE.parents[1] / "examples" / "bricks.py"))
    game, screen = example["Game"](), pygame.Surface((800, 600), depth=32)
    font = pygame.font.Font(None, 32)
    while not game.over and (game.bricks > 35 or all(s.rect.y < 290 for s in game.stars)):
        game.launch()
        example["steer"](game.paddle, game.ball.position.x + 20)
        game.world.step()
        game.paint(screen, font)
    save(pygame.transform.smoothscale(screen, (560, 420)), HERE / "bricks.png", optimize=True)


PARTS = {part.__name__: part for part in (film, art, gallery, sandbox, lesson, bricks)}

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] not in PARTS:
        sys.exit(f"choose a part from {', '.join(PARTS)}")
    os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    with window(WINDOW_SIZE, invisible_ok=True):
        for name in sys.argv[1:2] or PARTS:
            PARTS[name](*sys.argv[2:])
