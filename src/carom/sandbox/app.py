"""The window's loop: events, time, then drawing."""

from __future__ import annotations

import gc
import time

import pygame
from pygame import Rect

from carom.sandbox import display, help_overlay, panel, toolbar
from carom.sandbox.capture import Capture
from carom.sandbox.events import HANDLERS
from carom.sandbox.picker import Picker
from carom.sandbox.session import Program, Session
from carom.sandbox.tools import Tool, tools_for
from carom.sandbox.widgets import ACCENT, Ui
from carom.view import draw, palette
from carom.view.bodies import reach_of
from carom.view.canvas import painting

_MARGIN = 10
_ROOM_FOR_PANEL = 1000  # the panel hides when the window is narrower, until it is asked for
_NARROWEST_STAGE = 400  # rather than squeeze the world into less, let the cards cover it


class Sandbox:
    """A program running in the open pygame window."""

    session: Session
    picker: Picker
    capture: Capture
    tool: Tool

    def __init__(self, program: Program) -> None:
        self.running = True
        self.ui = Ui()
        self.capture = Capture()
        self.picker = Picker(lambda scene: self.open(Program.of(scene)))
        self.overlays = set(program.overlays)
        self.muted = False
        self.show_keys = True
        self.show_panel = self._roomy = False
        self.panning = False
        self.held_keys: set[int] = set()
        self.claimed_keys: set[int] = set()  # held keys that the program's `on_key` has taken
        self._top = 0
        self.open(program)

    def open(self, program: Program) -> None:
        """Replace the running program."""
        session = Session(program, _surface().get_size())
        if hasattr(self, "tool"):
            self.tool.cancel()
        self.session = session
        self.tools = tools_for(self.session)
        self.tool = self.tools[0]
        display.set_title(program.name)
        self._arrange()

    def choose(self, tool: Tool) -> None:
        """Put a tool in the user's hand."""
        self.tool.cancel()
        self.tool = tool

    def back_out(self) -> None:
        """Close the gallery, or drop the stroke being made, or else quit."""
        if self.picker.open:
            self.picker.open = False
        elif self.tool.stroke:
            self.tool.cancel()
        else:
            self.running = False

    def run(self) -> None:
        """Run until the window is closed."""
        clock, last = pygame.time.Clock(), time.perf_counter()
        rate = max(pygame.display.get_current_refresh_rate(), 60)
        repeat = pygame.key.get_repeat()
        pygame.key.set_repeat(300, 60)
        settled = None
        try:
            while self.running:
                if settled is not self.session:
                    settled = self.session
                    _set_aside_old_objects()
                now = time.perf_counter()
                self.frame(now - last)
                last = now
                pygame.display.flip()
                clock.tick(rate)
        finally:
            gc.unfreeze()
            self.capture.stop_film(self.session)
            self.tool.cancel()
            if pygame.display.get_init():
                pygame.key.set_repeat(*repeat)

    def frame(self, elapsed: float) -> None:
        """Handle the waiting events, let `elapsed` seconds pass, and draw."""
        for event in pygame.event.get():
            if handle := HANDLERS.get(event.type):
                handle(self, event)
        self.ui.settle()
        self._arrange()
        if not self.picker.open:
            self.session.sounds.volume = 0 if self.muted else 1
            self.session.advance(elapsed)
        surface = _surface()
        self._paint_world(surface)
        self.capture.add_frame(self.session, surface, elapsed)
        self._paint_marks(surface)
        self._paint_controls(surface)

    def picture(self) -> pygame.Surface:
        """The world as the window shows it, without the controls."""
        surface = pygame.Surface(self.session.camera.size, depth=32)
        self._paint_world(surface)
        return surface

    def _arrange(self) -> None:
        width, height = _surface().get_size()
        if (roomy := width >= _ROOM_FOR_PANEL) != self._roomy:
            self.show_panel = self._roomy = roomy
        left = (help_overlay.KEYS_WIDTH + _MARGIN) * self.show_keys
        right = (panel.WIDTH + _MARGIN) * self.show_panel
        if width - left - right < _NARROWEST_STAGE:
            left = right = 0
        stage = Rect(left, self._top, width - left - right, max(height - self._top, 1))
        self.session.arrange((width, height), stage)

    def _paint_world(self, surface: pygame.Surface) -> None:
        surface.fill(palette.BACKGROUND)
        draw(self.session.world, surface, self.session.camera, debug=self.overlays)
        if on_draw := self.session.program.on_draw:
            on_draw(surface, self.session.camera)

    def _paint_marks(self, surface: pygame.Surface) -> None:
        camera = self.session.camera
        with painting(surface, camera) as canvas:
            if (body := self.session.selected) is not None:
                reach = max(map(reach_of, body.shapes), default=0) + 5 / camera.scale
                canvas.rings([body.interpolated_position], reach, 2, ACCENT)
            self.tool.linger(canvas)
            if self.tool.stroke:
                self.tool.paint(canvas)

    def _paint_controls(self, surface: pygame.Surface) -> None:
        self.ui.begin(surface)
        if self.picker.open:
            self.picker.paint(self.ui)
            return
        self._top = toolbar.paint(self)
        top = self._top + _MARGIN
        if self.show_keys:
            help_overlay.paint_keys(self, _MARGIN, top)
        panel.paint(self, surface.get_width() - panel.WIDTH - _MARGIN, top)
        if notice := self.session.notice:
            help_overlay.paint_notice(self.ui, notice, top)


def _set_aside_old_objects() -> None:
    """A full collection would otherwise walk all of Numba and the world, for several frames."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _surface() -> pygame.Surface:
    surface = pygame.display.get_surface()
    if surface is None:
        raise RuntimeError("the sandbox's window has been closed")
    return surface
