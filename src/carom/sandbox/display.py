"""Opening and closing the window."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pygame

from carom.sandbox.session import Program
from carom.view import Camera, palette
from carom.view.canvas import painting
from carom.view.framing import screen_size
from carom.view.silence import quietly

WINDOW_SIZE = (1200, 720)
_INVISIBLE = ("dummy", "evdev", "offscreen")  # SDL's drivers that show nothing


class NoDisplayError(RuntimeError):
    """There is no screen to open a window on."""


def desktop_scale() -> float:
    """How much the desktop enlarges controls. Only Windows leaves that to the program."""
    if sys.platform != "win32":
        return 1.0
    # Until it is told this, Windows gives 96 DPI, and stretches and blurs the window.
    ctypes.windll.user32.SetProcessDPIAware()
    return float(ctypes.windll.user32.GetDpiForSystem()) / 96


def default_size() -> tuple[int, int]:
    """`WINDOW_SIZE`, enlarged as the desktop asks."""
    return round(WINDOW_SIZE[0] * desktop_scale()), round(WINDOW_SIZE[1] * desktop_scale())


def window_size(program: Program) -> tuple[int, int]:
    """The size of window that a program asks for."""
    return program.camera.size if program.camera else screen_size(program.world) or default_size()


@contextmanager
def window(size: tuple[int, int], invisible_ok: bool) -> Iterator[pygame.Surface]:
    """A resizable window that fits the desktop. Parts of pygame that were off go off again."""
    had_display, had_mixer = pygame.display.get_init(), pygame.mixer.get_init()
    try:
        yield _open(size, invisible_ok)
    finally:
        if not had_mixer:
            pygame.mixer.quit()
        if not had_display:
            pygame.display.quit()


def _open(size: tuple[int, int], invisible_ok: bool) -> pygame.Surface:
    desktop_scale()  # which must come before any window
    try:
        with quietly():
            pygame.display.init()
        driver = pygame.display.get_driver()
        asked_for = os.environ.get("SDL_VIDEODRIVER", "").lower() == driver
        if driver in _INVISIBLE and not (invisible_ok and asked_for):
            raise NoDisplayError
        if driver not in _INVISIBLE:
            desktop = pygame.display.get_desktop_sizes()[0]
            shrink = min(desktop[0] / size[0], desktop[1] / size[1])
            if shrink < 1:
                size = max(int(0.9 * shrink * size[0]), 1), max(int(0.9 * shrink * size[1]), 1)
        pygame.font.init()
        pygame.display.set_caption("Carom")
        return pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        raise NoDisplayError from error


def set_title(name: str, unsaved: bool) -> None:
    """Name the window after what it shows."""
    title = ("Carom" if name == "carom" else f"Carom: {name}") + " *" * unsaved
    if title != pygame.display.get_caption()[0]:
        pygame.display.set_caption(title)


def set_icon() -> None:
    """Give the window a ball for an icon."""
    icon = pygame.Surface((64, 64), pygame.SRCALPHA, 32)
    with painting(icon, Camera((64, 64))) as canvas:
        canvas.balls([(32, 32)], 30, palette.DYNAMIC[0], -0.6, 0.8)
    pygame.display.set_icon(icon)
