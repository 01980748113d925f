"""What the window shows while kernels load or compile."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager

import pygame

from carom import compile_kernels
from carom.api.bodies import compile_set_all_materials
from carom.sandbox.widgets import ACCENT, CONTROL, MUTED, TEXT, Ui
from carom.view import palette
from carom.view.compiling import compile_painters, while_compiling

_ENGINE_SHARE = 0.85
_ONLY_ONCE = "Compiling for this processor. This happens only once."


class _Job:
    def __init__(self) -> None:
        self.share = 0.0
        self.name = ""  # of the kernel being compiled; those in the cache are not reported
        self.cancelled = threading.Event()

    def run(self) -> None:
        compile_kernels(progress=self._engine, everything=False)
        compile_painters(self._painters)
        compile_set_all_materials(lambda done, total, name: self._report(1, name))

    def _engine(self, done: int, total: int, name: str) -> None:
        self._report(_ENGINE_SHARE * done / max(total, 1), name)

    def _painters(self, done: int, total: int, name: str) -> None:
        self._report(_ENGINE_SHARE + (1 - _ENGINE_SHARE) * done / total, name)

    def _report(self, share: float, name: str) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.share = share
        self.name = name.rpartition(".")[2].replace("_", " ").strip() or self.name


def compile_with_progress(surface: pygame.Surface) -> bool:
    """Make the kernels ready while the window stays alive; False if the user closes it."""
    job, ui = _Job(), Ui()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(job.run)
        try:
            while wait([future], timeout=1 / 30).not_done:
                for event in pygame.event.get():
                    if event.type == pygame.QUIT or getattr(event, "key", 0) == pygame.K_ESCAPE:
                        return False
                ui.begin(pygame.display.get_surface() or surface)
                _paint(ui, job)
                pygame.display.flip()
        finally:
            job.cancelled.set()
    future.result()
    (pygame.display.get_surface() or surface).fill(palette.BACKGROUND)
    return True


class _Interlude:
    """The compiler calls this before each of its passes."""

    def __init__(self) -> None:
        self._ui, self._thread, self._due = Ui(), threading.get_ident(), 0.0

    def __call__(self) -> None:
        if threading.get_ident() != self._thread or time.monotonic() < self._due:
            return
        surface = pygame.display.get_surface()
        if surface is None or surface.get_locked():
            return
        self._due = time.monotonic() + 1 / 15
        pygame.event.pump()
        self._ui.begin(surface)
        card = pygame.Rect(0, 0, 380, 130)
        x, y = card.center = surface.get_rect().center
        self._ui.card(card, color=CONTROL)
        _paint_balls(surface, x, y + 8)
        self._ui.text(_ONLY_ONCE, TEXT, center=(x, y + 40))
        pygame.display.flip()


@contextmanager
def interludes() -> Iterator[None]:
    """Keep the window alive, and say why it waits, when a scene or tool needs new kernels."""
    with while_compiling(_Interlude()):
        yield


def _paint_balls(surface: pygame.Surface, x: int, floor: int) -> None:
    for index, color in enumerate(palette.DYNAMIC[:5]):
        height = 44 * abs(math.sin(3 * time.monotonic() - 0.45 * index))
        pygame.draw.aacircle(surface, color, (x + 30 * (index - 2), floor - height), 10)


def _paint(ui: Ui, job: _Job) -> None:
    ui.surface.fill(palette.BACKGROUND)
    x, y = ui.surface.get_rect().center
    _paint_balls(ui.surface, x, y - 76)
    ui.text("Carom", TEXT, size=40, center=(x, y - 30))
    bar = pygame.Rect(x - 160, y + 14, 320, 6)
    pygame.draw.rect(ui.surface, CONTROL, bar, border_radius=3)
    bar.width = round(bar.width * job.share)
    pygame.draw.rect(ui.surface, ACCENT, bar, border_radius=3)
    if job.name:
        ui.text(_ONLY_ONCE, TEXT, center=(x, y + 46))
        ui.text(f"{job.share:.0%}   {job.name}", MUTED, center=(x, y + 68))
