"""The gallery, as a page of pictures to choose from."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from functools import partial

import pygame
from pygame import Rect

from carom import scenes
from carom.sandbox.widgets import CONTROL, HOVER, MUTED, TEXT, Control, Ui
from carom.view import Camera, draw, palette

_PICTURE = (400, 240)
_FRAME_BUDGET = 0.03  # seconds of each frame that go to making pictures
_GAP, _CAPTION, _WIDEST = 14, 58, 300


class Picker:
    """Its pictures are made by running each scene briefly, the first time it opens."""

    def __init__(self, choose: Callable[[scenes.Scene], object]) -> None:
        self.open = False
        self.pictures: dict[str, pygame.Surface] = {}
        self._choose = choose
        self._work = self._make_pictures()

    def paint(self, ui: Ui) -> None:
        """Cover the window with the gallery."""
        deadline = time.monotonic() + _FRAME_BUDGET
        while next(self._work, False) and time.monotonic() < deadline:
            pass
        page, gallery = ui.surface.get_rect(), scenes.gallery()
        ui.card(page, color=palette.faded(palette.BACKGROUND, 240), radius=0)
        ui.controls["gallery"] = Control(page, self._close)
        ui.text("Choose a scene", TEXT, size=20, center=(page.centerx, 34))
        for scene, card in zip(gallery, _grid(page, len(gallery)), strict=True):
            ui.card(card, color=HOVER if card.collidepoint(ui.pointer) else CONTROL)
            ui.controls[f"scene {scene.name}"] = Control(card, partial(self._pick, scene))
            frame = Rect(card.x + 6, card.y + 6, card.width - 12, card.height - _CAPTION - 6)
            if picture := self.pictures.get(scene.name):
                ui.surface.blit(pygame.transform.smoothscale(picture, frame.size), frame)
            x, y = frame.x + 4, frame.bottom + 7
            ui.surface.set_clip(card)
            ui.text(scene.name, TEXT, size=14, topleft=(x, y))
            ui.text(scene.description, MUTED, size=11, wrap=frame.width - 8, topleft=(x, y + 19))
            ui.surface.set_clip(None)

    def _close(self) -> None:
        self.open = False

    def _pick(self, scene: scenes.Scene) -> None:
        self._close()
        self._choose(scene)

    def _make_pictures(self) -> Iterator[bool]:
        for scene in scenes.gallery():
            world = scene.build()
            camera = Camera.fit(world, _PICTURE, margin=0)
            for _ in range(round(scene.preview / world.dt)):
                world.step()
                yield True
            self.pictures[scene.name] = picture = pygame.Surface(_PICTURE, depth=32)
            picture.fill(palette.BACKGROUND)
            draw(world, picture, camera)


def _grid(page: Rect, count: int) -> list[Rect]:
    """The largest cards that all fit under the heading."""
    aspect = _PICTURE[1] / _PICTURE[0]

    def width_in(columns: int) -> float:
        tallest = (page.height - 64) / math.ceil(count / columns) - _GAP - _CAPTION
        return min((page.width - _GAP) / columns - _GAP, tallest / aspect, _WIDEST)

    columns = max(range(1, count + 1), key=width_in)
    width = max(int(width_in(columns)), 40)
    height = int(width * aspect) + _CAPTION
    left = page.centerx - (columns * (width + _GAP) - _GAP) // 2
    top = max(page.centery - math.ceil(count / columns) * (height + _GAP) // 2, 64)
    places = (divmod(index, columns) for index in range(count))
    return [
        Rect(left + c * (width + _GAP), top + r * (height + _GAP), width, height) for r, c in places
    ]
