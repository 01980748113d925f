"""Buttons, sliders and text, drawn anew each frame.

Drawing a control also registers it, so a click is matched against what the user last saw.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pygame
from pygame import Rect

from carom.view import Camera
from carom.view.canvas import painting
from carom.view.palette import Color
from carom.view.raster import Floats
from carom.view.text import rendered

TEXT: Color = (230, 235, 246, 255)
MUTED: Color = (146, 157, 182, 255)
ACCENT: Color = (64, 196, 255, 255)
WARM: Color = (255, 203, 71, 255)
ALERT: Color = (255, 99, 104, 255)
CARD: Color = (29, 35, 52, 222)
CONTROL: Color = (50, 59, 83, 255)
HOVER: Color = (68, 80, 111, 255)
INK: Color = (12, 18, 30, 255)

BUTTON_HEIGHT = 26


@dataclass(frozen=True)
class Control:
    """An area that takes the mouse. `slide` gets the pointer's share of its width."""

    rect: Rect
    press: Callable[[], object] | None = None
    slide: Callable[[float], object] | None = None


class Ui:
    """The controls of the present frame, by name.

    Places and sizes are in points, of `scale` pixels each, except where they are called pixels.
    """

    def __init__(self) -> None:
        self.surface = pygame.Surface((1, 1))
        self.controls: dict[str, Control] = {}
        self.scale = 1.0
        self.pixel = (-1, -1)  # of the pointer
        self._held: Control | None = None
        self._slid_to: int | None = None

    def begin(self, surface: pygame.Surface) -> None:
        """Start a frame."""
        self.surface, self.controls = surface, {}

    @property
    def size(self) -> tuple[int, int]:
        """The size of the window."""
        return self._to_point(self.surface.get_size())

    @property
    def pointer(self) -> tuple[int, int]:
        """Where the pointer is."""
        return self._to_point(self.pixel)

    @property
    def holding(self) -> bool:
        """Whether the button is down on a control."""
        return self._held is not None

    def to_pixels(self, rect: Rect) -> Rect:
        """The pixels that a rectangle covers."""
        return Rect([round(side * self.scale) for side in rect])

    def at(self, pixel: tuple[int, int]) -> Control | None:
        """The topmost control at a pixel."""
        point = self._to_point(pixel)
        return next(
            (c for c in reversed(self.controls.values()) if c.rect.collidepoint(point)), None
        )

    def press(self, pixel: tuple[int, int]) -> bool:
        """Handle a press of the mouse; False if it hit no control."""
        self._held = control = self.at(pixel)
        self.move(pixel)
        if control and control.press:
            control.press()
        return control is not None

    def move(self, pixel: tuple[int, int]) -> None:
        """Follow the pointer."""
        self.pixel = pixel
        if self._held:
            self._slid_to = self.pointer[0]

    def settle(self) -> None:
        """Apply a slider's latest position: once a frame, however many events moved it."""
        if self._held and self._held.slide and self._slid_to is not None:
            rect = self._held.rect
            self._held.slide(min(max((self._slid_to - rect.x) / max(rect.width - 1, 1), 0), 1))
        self._slid_to = None

    def release(self) -> None:
        """Let go of the control being held."""
        self.settle()
        self._held = None

    def measure(self, text: str, size: int = 12, wrap: int = 0) -> tuple[int, int]:
        """The size that some text would take."""
        return self._to_point(self._label(text, TEXT, size, wrap).get_size())

    def shortened(self, text: str, width: int) -> str:
        """Some text as one line, cut short if it would be wider than `width`."""
        text = " ".join(text[:200].split())
        needed = (
            self._to_point(self._label(text, TEXT, 12, 0).get_size())[0]
            if 7 * len(text) > width
            else 0
        )
        return text if needed <= width else f"{text[: max(len(text) * width // needed - 2, 1)]}…"

    def text(
        self, text: str, color: Color, *, size: int = 12, wrap: int = 0, **anchor: tuple[int, int]
    ) -> None:
        """Write text, placed by an attribute of its Rect such as `topleft` or `center`."""
        label = self._label(text, color, size, wrap)
        pixels = {
            name: self.to_pixels(Rect(point, (0, 0))).topleft for name, point in anchor.items()
        }
        self.surface.blit(label, label.get_rect(**pixels))

    def card(self, rect: Rect, name: str = "", color: Color = CARD, radius: int = 8) -> None:
        """A translucent backing. One with a name keeps clicks from the world beneath."""
        pixels = self.to_pixels(rect)
        self.surface.blit(_rounded(pixels.size, color, round(radius * self.scale)), pixels)
        if name:
            self.controls[name] = Control(rect.copy())

    def fill(self, rect: Rect, color: Color) -> None:
        """A plain rectangle."""
        pixels = self.to_pixels(rect)
        layer = pygame.Surface(pixels.size, pygame.SRCALPHA, 32)
        layer.fill(color)
        self.surface.blit(layer, pixels)

    def curve(self, points: Floats, width: float, color: Color) -> None:
        """A line through some points, with a gap at any that is NaN."""
        known = np.isfinite(points.sum(axis=1))
        drawn, pixels = known[:-1] & known[1:], points * self.scale
        with painting(self.surface, Camera(self.surface.get_size())) as canvas:
            canvas.lines(pixels[:-1][drawn], pixels[1:][drawn], width * self.scale, color)

    def button(
        self,
        label: str,
        rect: Rect,
        press: Callable[[], object],
        lit: Color | None = None,
        name: str = "",
    ) -> None:
        """A button, filled with the colour `lit` while what it stands for is on."""
        self.controls[name or label] = Control(rect, press)
        self.card(
            rect, color=lit or (HOVER if rect.collidepoint(self.pointer) else CONTROL), radius=6
        )
        self.text(label, INK if lit else TEXT, center=(rect.centerx, rect.centery + 1))

    def slider(self, name: str, rect: Rect, share: float, slide: Callable[[float], object]) -> None:
        """A track across `rect`, with its knob at `share` of the way."""
        self.controls[name] = Control(rect, slide=slide)
        track = self.to_pixels(Rect(rect.x, rect.centery - 2, rect.width, 4))
        pygame.draw.rect(self.surface, CONTROL, track, border_radius=2)
        track.width = round(track.width * min(max(share, 0), 1))
        pygame.draw.rect(self.surface, ACCENT, track, border_radius=2)
        radius = 6 if rect.collidepoint(self.pointer) else 5
        pygame.draw.aacircle(self.surface, TEXT, track.midright, radius * self.scale)

    def _to_point(self, pixel: tuple[int, int]) -> tuple[int, int]:
        return round(pixel[0] / self.scale), round(pixel[1] / self.scale)

    def _label(self, text: str, color: Color, size: int, wrap: int) -> pygame.Surface:
        return rendered(text, color, round(size * self.scale), round(wrap * self.scale))


@lru_cache(64)
def _rounded(size: tuple[int, int], color: Color, radius: int) -> pygame.Surface:
    """Drawn at twice the size and shrunk, for smooth corners."""
    width, height = max(size[0], 1), max(size[1], 1)
    large = pygame.Surface((2 * width, 2 * height), pygame.SRCALPHA, 32)
    large.fill((*color[:3], 0))
    pygame.draw.rect(large, color, large.get_rect(), border_radius=2 * radius)
    return pygame.transform.smoothscale(large, (width, height))
