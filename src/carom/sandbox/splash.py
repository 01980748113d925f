"""What the window shows while kernels load or compile."""

from __future__ import annotations

import math
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait

import pygame

from carom import compile_kernels
from carom.sandbox.widgets import ACCENT, CONTROL, MUTED, TEXT, Ui
from carom.view import palette
from carom.view.compiling import compile_painters

_PATIENCE = 1.0  # seconds before the wait is explained; a warm start is over by then
_ENGINE_SHARE = 0.85


class _Job:
    def __init__(self) -> None:
        self.share = 0.0
        self.name = ""
        self.cancelled = threading.Event()

    def run(self) -> None:
        compile_kernels(progress=self._engine, everything=False)
        compile_painters(self._painters)

    def _engine(self, done: int, total: int, name: str) -> None:
        self._report(_ENGINE_SHARE * done / max(total, 1), name)

    def _painters(self, done: int, total: int, name: str) -> None:
        self._report(_ENGINE_SHARE + (1 - _ENGINE_SHARE) * done / total, name)

    def _report(self, share: float, name: str) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.share, self.name = share, name.rpartition(".")[2].replace("_", " ").strip()


def compile_with_progress(surface: pygame.Surface) -> bool:
    """Make the kernels ready while the window stays alive; False if the user closes it."""
    job, ui, start = _Job(), Ui(), time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(job.run)
        try:
            while wait([future], timeout=1 / 30).not_done:
                for event in pygame.event.get():
                    if event.type == pygame.QUIT or getattr(event, "key", 0) == pygame.K_ESCAPE:
                        return False
                ui.begin(pygame.display.get_surface() or surface)
                _paint(ui, job, time.monotonic() - start)
                pygame.display.flip()
        finally:
            job.cancelled.set()
    future.result()
    return True


def _paint(ui: Ui, job: _Job, seconds: float) -> None:
    ui.surface.fill(palette.BACKGROUND)
    x, y = ui.surface.get_rect().center
    for index, color in enumerate(palette.DYNAMIC[:5]):
        height = 44 * abs(math.sin(3 * seconds - 0.45 * index))
        pygame.draw.aacircle(ui.surface, color, (x + 30 * (index - 2), y - 76 - height), 10)
    ui.text("Carom", TEXT, size=40, center=(x, y - 30))
    bar = pygame.Rect(x - 160, y + 14, 320, 6)
    pygame.draw.rect(ui.surface, CONTROL, bar, border_radius=3)
    bar.width = round(bar.width * job.share)
    pygame.draw.rect(ui.surface, ACCENT, bar, border_radius=3)
    if seconds > _PATIENCE:
        ui.text("Compiling for this processor. This happens only once.", TEXT, center=(x, y + 46))
        ui.text(f"{job.share:.0%}   {job.name}", MUTED, center=(x, y + 68))
