"""Buttons, sliders and text, drawn anew each frame.

Drawing a control also registers it, so a click is matched against what the user last saw.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import pygame
from pygame import Rect

from carom.view.palette import Color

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
_OVERSAMPLING = 3  # how many times too large text is drawn


@dataclass(frozen=True)
class Control:
    """An area that takes the mouse. `slide` gets the pointer's share of its width."""

    rect: Rect
    press: Callable[[], object] | None = None
    slide: Callable[[float], object] | None = None


class Ui:
    """The controls of the present frame, by name."""

    def __init__(self) -> None:
        self.surface = pygame.Surface((1, 1))
        self.controls: dict[str, Control] = {}
        self.pointer = (-1, -1)
        self._held: Control | None = None
        self._slid_to: int | None = None
        # Cached for each Ui, since a font must not outlive `pygame.quit`.
        self._font = lru_cache(lambda size: pygame.font.Font(pygame.font.get_default_font(), size))
        self._label = lru_cache(512)(self._render)

    def begin(self, surface: pygame.Surface) -> None:
        """Start a frame."""
        self.surface, self.controls = surface, {}

    def at(self, pixel: tuple[int, int]) -> Control | None:
        """The topmost control at a pixel."""
        return next(
            (c for c in reversed(self.controls.values()) if c.rect.collidepoint(pixel)), None
        )

    def press(self, pixel: tuple[int, int]) -> bool:
        """Handle a press of the mouse; False if it hit no control."""
        self._held = control = self.at(pixel)
        if control and control.press:
            control.press()
        self.move(pixel)
        return control is not None

    def move(self, pixel: tuple[int, int]) -> None:
        """Follow the pointer."""
        self.pointer = pixel
        if self._held:
            self._slid_to = pixel[0]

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
        return self._label(text, TEXT, size, wrap).get_size()

    def text(
        self, text: str, color: Color, *, size: int = 12, wrap: int = 0, **anchor: tuple[int, int]
    ) -> None:
        """Write text, placed by an attribute of its Rect such as `topleft` or `center`."""
        label = self._label(text.replace("\0", ""), color, size, wrap)
        self.surface.blit(label, label.get_rect(**anchor))

    def card(self, rect: Rect, name: str = "", color: Color = CARD, radius: int = 8) -> None:
        """A translucent backing. One with a name keeps clicks from the world beneath."""
        self.surface.blit(_rounded(rect.size, color, radius), rect)
        if name:
            self.controls[name] = Control(rect.copy())

    def button(
        self, label: str, rect: Rect, press: Callable[[], object], lit: Color | None = None
    ) -> None:
        """A button, filled with the colour `lit` while what it stands for is on."""
        self.controls[label] = Control(rect, press)
        self.card(
            rect, color=lit or (HOVER if rect.collidepoint(self.pointer) else CONTROL), radius=6
        )
        self.text(label, INK if lit else TEXT, center=(rect.centerx, rect.centery + 1))

    def slider(self, name: str, rect: Rect, share: float, slide: Callable[[float], object]) -> None:
        """A track across `rect`, with its knob at `share` of the way."""
        self.controls[name] = Control(rect, slide=slide)
        track = Rect(rect.x, rect.centery - 2, rect.width, 4)
        pygame.draw.rect(self.surface, CONTROL, track, border_radius=2)
        track.width = round(rect.width * min(max(share, 0), 1))
        pygame.draw.rect(self.surface, ACCENT, track, border_radius=2)
        radius = 6 if rect.collidepoint(self.pointer) else 5
        pygame.draw.aacircle(self.surface, TEXT, track.midright, radius)

    def _render(self, text: str, color: Color, size: int, wrap: int) -> pygame.Surface:
        """Drawn large and shrunk, since small letters are unevenly spaced."""
        large = self._font(size * _OVERSAMPLING).render(
            text or " ", True, color, None, wrap * _OVERSAMPLING
        )
        width, height = (-(-side // _OVERSAMPLING) for side in large.get_size())
        padded = pygame.Surface(
            (width * _OVERSAMPLING, height * _OVERSAMPLING), pygame.SRCALPHA, 32
        )
        padded.fill((*color[:3], 0))
        padded.blit(large, (0, 0), special_flags=pygame.BLEND_RGBA_MAX)
        return pygame.transform.smoothscale(padded, (width, height))


@lru_cache(64)
def _rounded(size: tuple[int, int], color: Color, radius: int) -> pygame.Surface:
    """Drawn at twice the size and shrunk, for smooth corners."""
    width, height = max(size[0], 1), max(size[1], 1)
    large = pygame.Surface((2 * width, 2 * height), pygame.SRCALPHA, 32)
    large.fill((*color[:3], 0))
    pygame.draw.rect(large, color, large.get_rect(), border_radius=2 * radius)
    return pygame.transform.smoothscale(large, (width, height))
