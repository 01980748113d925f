"""A world drawn frame by frame with no display, for a film or a notebook."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass

import pygame

from carom import RunawayError, World
from carom.api.simulation import forecasting_copy
from carom.view import palette
from carom.view.camera import Camera
from carom.view.drawing import draw
from carom.view.extent import room
from carom.view.framing import MotionFraming, resized, screen_size

_SIZE = (800, 500)
_MARGIN = 20  # pixels
_SIZE_WITH_FORCES, _MARGIN_WITH_FORCES = (800, 760), 190  # with room for the longest arrow
_LONGEST_ADVANCE = 0.2  # `advance` drops time beyond a quarter of a second


@dataclass
class Footage:
    """So many frames, evenly spaced over `seconds`. Its arguments must have been checked."""

    world: World
    seconds: float
    frames: int
    camera: Camera | None = None
    size: tuple[int, int] | None = None
    on_frame: Callable[[float], object] | None = None
    on_draw: Callable[[pygame.Surface, Camera], object] | None = None
    overlays: Set[str] = frozenset()

    def __post_init__(self) -> None:
        world, size = self.world, self.size
        screen, arrows = screen_size(world), "forces" in self.overlays and not room(world)
        default, self._margin = (
            (_SIZE_WITH_FORCES, _MARGIN_WITH_FORCES) if arrows else (_SIZE, _MARGIN)
        )
        camera = self.camera or (Camera(screen) if screen else Camera.fit(world, size or default))
        self._camera = camera if size is None or size == camera.size else resized(camera, size)
        self._framing = None if self.camera or room(world) else self._frame_the_motion()
        self.surface = pygame.Surface(self._camera.size, depth=32)
        if self.on_draw:
            pygame.font.init()  # as in the sandbox, so that the same callback can write text

    def __iter__(self) -> Iterator[pygame.Surface]:
        """Run the world, and yield `surface` as each frame is drawn on it."""
        draw(self.world, self.surface, self._camera)  # so that trails begin at the start
        for _ in range(self.frames):
            if self.on_frame:
                self.on_frame(self.seconds / self.frames)
            self._advance(self.world)
            yield self.paint()

    def paint(self) -> pygame.Surface:
        """Draw the world as it is now."""
        if self._framing:
            self._framing.hold(self.world)
        self.surface.fill(palette.BACKGROUND)
        draw(self.world, self.surface, self._camera, debug=self.overlays)
        if self.on_draw:
            self.on_draw(self.surface, self._camera)
        return self.surface

    def _frame_the_motion(self) -> MotionFraming:
        """Run a copy ahead, so that the camera can stand still. The user's code runs only once."""
        framing = MotionFraming(self.world, self._camera, self._margin)
        if self.on_frame is None and (ahead := forecasting_copy(self.world)):
            with suppress(RunawayError):  # the world itself will raise it
                for _ in range(self.frames):
                    self._advance(ahead)
                    framing.include(ahead)
        framing.settle()
        return framing

    def _advance(self, world: World) -> None:
        elapsed = self.seconds / self.frames
        parts = math.ceil(elapsed / _LONGEST_ADVANCE)
        for _ in range(parts):
            world.advance(elapsed / parts)
