"""The gallery, as a page of pictures to choose from."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pygame
from pygame import Rect

from carom import scenes
from carom.sandbox.widgets import CONTROL, HOVER, MUTED, TEXT, Control, Ui
from carom.view import Camera, draw, palette

PICTURES = Path(__file__).with_name("pictures")
PICTURE_SIZE = (400, 240)
_FRAME_BUDGET = 0.03  # seconds of each frame that go to making pictures
_TRAIL_SECONDS = 10
_HEADING, _GAP, _CAPTION = 76, 10, 24
_NARROWEST, _WIDEST = 140, 300


def paint_picture(scene: scenes.Scene, surface: pygame.Surface) -> Iterator[bool]:
    """Run a scene briefly, yielding after each step, and then draw it."""
    world = scene.build()
    camera = Camera.fit(world, surface.get_size(), margin=0)
    for _ in range(round(scene.preview / world.dt)):
        if scene.on_frame:
            scene.on_frame(world, world.dt)
        world.step()
        if scene.preview - world.time < _TRAIL_SECONDS:  # a trail joins the places drawn
            draw(world, surface, camera)
        yield True
    surface.fill(palette.BACKGROUND)
    draw(world, surface, camera, debug=scene.overlays)
    if scene.on_draw:
        scene.on_draw(world, surface, camera)


class Picker:
    """A scene with no file in `PICTURES` gets its picture by running, when the page first opens."""

    def __init__(self, choose: Callable[[scenes.Scene], object]) -> None:
        self.open = False
        self.scroll = 0.0  # in pixels
        self.pictures: dict[str, pygame.Surface] = {}
        self._choose = choose
        self._work = self._get_pictures()

    def paint(self, ui: Ui) -> None:
        """Cover the window with the gallery."""
        deadline = time.monotonic() + _FRAME_BUDGET
        while next(self._work, False) and time.monotonic() < deadline:
            pass
        page, gallery = Rect((0, 0), ui.size), scenes.gallery()
        ui.card(page, color=palette.faded(palette.BACKGROUND, 246), radius=0)
        ui.controls["gallery"] = Control(page, self._close)
        cards = _grid(page, len(gallery))
        hidden = max(cards[-1].bottom + _GAP - page.bottom, 0)
        self.scroll = min(max(self.scroll, 0), hidden)
        about = "Turn the wheel for more." if hidden else "Or drop a scene file on the window."
        shelf = Rect(0, _HEADING, page.width, max(page.height - _HEADING, 0))
        ui.surface.set_clip(ui.to_pixels(shelf))
        for scene, card in zip(gallery, cards, strict=True):
            card.y -= round(self.scroll)
            ui.controls[f"scene {scene.name}"] = Control(
                card.clip(shelf), partial(self._pick, scene)
            )
            if pointed := card.clip(shelf).collidepoint(ui.pointer):
                about = scene.description
            ui.card(card, color=HOVER if pointed else CONTROL)
            frame = Rect(card.x + 4, card.y + 4, card.width - 8, card.height - _CAPTION - 4)
            if picture := self.pictures.get(scene.name):
                pixels = ui.to_pixels(frame)
                ui.surface.blit(pygame.transform.smoothscale(picture, pixels.size), pixels)
            ui.text(scene.name, TEXT, size=13, center=(card.centerx, frame.bottom + _CAPTION // 2))
        ui.surface.set_clip(None)
        ui.text("Choose a scene", TEXT, size=20, center=(page.centerx, 26))
        ui.text(about, MUTED, size=13, wrap=max(page.width - 20, 60), center=(page.centerx, 56))

    def _close(self) -> None:
        self.open = False

    def _pick(self, scene: scenes.Scene) -> None:
        self._close()
        self._choose(scene)

    def _get_pictures(self) -> Iterator[bool]:
        for scene in scenes.gallery():
            if (path := PICTURES / f"{scene.name}.webp").is_file():
                self.pictures[scene.name] = picture = pygame.Surface(PICTURE_SIZE, depth=32)
                picture.blit(pygame.image.load(path))
        for scene in scenes.gallery():
            if scene.name not in self.pictures:
                picture = pygame.Surface(PICTURE_SIZE, depth=32)
                yield from paint_picture(scene, picture)
                self.pictures[scene.name] = picture


def _grid(page: Rect, count: int) -> list[Rect]:
    """The largest cards that all fit under the heading, or else small ones that run off it."""
    aspect = PICTURE_SIZE[1] / PICTURE_SIZE[0]

    def widest_in(columns: int) -> float:
        return min((page.width - _GAP) / columns - _GAP, _WIDEST)

    def width_in(columns: int) -> float:
        tallest = (page.height - _HEADING) / math.ceil(count / columns) - _GAP - _CAPTION
        return min(widest_in(columns), tallest / aspect)

    columns = max(range(1, count + 1), key=width_in)
    if (width := int(width_in(columns))) < _NARROWEST:
        columns = max((page.width - _GAP) // (_NARROWEST + _GAP), 1)
        width = max(int(widest_in(columns)), 40)
    height = int(width * aspect) + _CAPTION
    left = page.centerx - (columns * (width + _GAP) - _GAP) // 2
    top = max(page.centery - math.ceil(count / columns) * (height + _GAP) // 2, _HEADING)
    places = (divmod(index, columns) for index in range(count))
    return [
        Rect(left + c * (width + _GAP), top + r * (height + _GAP), width, height) for r, c in places
    ]
