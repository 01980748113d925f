"""The window's loop: events, time, then drawing."""

from __future__ import annotations

import gc
import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pygame
from pygame import Rect

from carom.sandbox import (
    display,
    documents,
    free_body,
    graph_view,
    grid,
    help_overlay,
    highlight,
    panel,
    toolbar,
)
from carom.sandbox.capture import Capture
from carom.sandbox.events import HANDLERS
from carom.sandbox.picker import Picker
from carom.sandbox.session import Program, Session
from carom.sandbox.tools import Tool, tools_for
from carom.sandbox.tools.notes import paint_ruler
from carom.sandbox.widgets import Ui
from carom.view import draw, palette
from carom.view.canvas import painting

if TYPE_CHECKING:
    from pygame_gui import UIManager

    from carom.sandbox.dialogs import Dialog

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
        self.picker = Picker(
            lambda scene: documents.unless_unsaved(self, lambda: self.open(Program.of(scene)))
        )
        self.panel = panel.Panel()
        self.dialog: Dialog | None = None
        self.folder = Path()  # where the last file was chosen
        self.overlays = set(program.overlays)
        self.muted = False
        self.show_keys = True
        self.show_panel = self._roomy = False
        self.panning = False
        self.held_keys: dict[int, str] = {}  # with the names that they went down under
        self.claimed_keys: set[int] = set()  # held keys that the program's `on_key` has taken
        self._top = 0
        self._asking_to_quit: Dialog | None = None
        self._desktop_scale = display.desktop_scale()
        display.set_icon()
        self.open(program)

    def open(self, program: Program) -> None:
        """Replace the running program."""
        session = Session(program, _surface().get_size())
        if hasattr(self, "tool"):
            self.tool.cancel()
            self.overlays = self.overlays - self.session.program.overlays | program.overlays
        self.session = session
        self.tools = tools_for(self.session)
        self.tool = self.tools[0]
        if program.setup is not None:
            self.overlays = set(program.setup.overlays)
        if session.lab:
            self.tool = next(tool for tool in self.tools if tool.name == "Select")
        self._arrange()

    def choose(self, tool: Tool) -> None:
        """Put a tool in the user's hand."""
        self.tool.cancel()
        self.tool = tool

    @cached_property
    def gui(self) -> UIManager:
        """What holds the open dialog's elements. It is slow to load, so it waits to be needed."""
        from carom.sandbox.dialogs import new_manager

        return new_manager(self.ui.scale)

    def close_dialog(self) -> None:
        """Close the dialog, if one is open."""
        if self.dialog is not None:
            self.dialog.close()

    def note_key(self, event: pygame.Event, name: str) -> bool:
        """Note that a key is down, and say whether it was up before."""
        fresh = event.key not in self.held_keys
        self.held_keys.setdefault(event.key, name)
        return fresh

    def back_out(self) -> None:
        """Close the gallery, or drop the stroke being made or the lab's selection, or else quit."""
        if self.picker.open:
            self.picker.open = False
        elif self.tool.stroke:
            self.tool.cancel()
        elif self.session.lab and self.session.selection:
            self.session.selection = []
        else:
            self.quit()

    def quit(self) -> None:
        """Stop, after asking about unsaved work. Told again instead of answered, it stops."""
        if self.dialog is not None and self.dialog is self._asking_to_quit:
            self.running = False  # and `run` saves the work
            return

        def stop() -> None:
            self.session.editor.mark_saved()
            self.running = False

        self.close_dialog()
        documents.unless_unsaved(self, stop)
        self._asking_to_quit = self.dialog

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
            if self.session.editor.unsaved:  # after an error or an interrupt, too
                self.session.path = None
                documents.save(self)
            if pygame.display.get_init():
                pygame.key.set_repeat(*repeat)

    def frame(self, elapsed: float) -> None:
        """Handle the waiting events, let `elapsed` seconds pass, and draw."""
        for event in pygame.event.get():
            if self.dialog is not None and self.dialog.handle(event):
                continue
            if handle := HANDLERS.get(event.type):
                handle(self, event)
        self.ui.settle()
        self._arrange()
        if not (self.picker.open or self.dialog or (self.tool.stroke and self.tool.holds_world)):
            self.session.sounds.volume = 0 if self.muted else 1
            self.session.advance(elapsed)
        surface = _surface()
        self._paint_world(surface)
        self.capture.add_frame(self.session, surface, elapsed)
        self._paint_marks(surface)
        self._paint_controls(surface)
        if self.dialog is not None:
            self.dialog.paint(elapsed)
        display.set_title(self.session.name, self.session.editor.unsaved)

    def picture(self) -> pygame.Surface:
        """The world as the window shows it, without the controls."""
        surface = pygame.Surface(self.session.camera.size, depth=32)
        self._paint_world(surface)
        return surface

    def _arrange(self) -> None:
        size = _surface().get_size()
        self.ui.scale = min(self._desktop_scale, max(size[0] / _ROOM_FOR_PANEL, 1))
        width, height = (round(side / self.ui.scale) for side in size)
        if (roomy := width >= _ROOM_FOR_PANEL) != self._roomy:
            self.show_panel = self._roomy = roomy
        left = (help_overlay.KEYS_WIDTH + _MARGIN) * self.show_keys
        right = (panel.WIDTH + _MARGIN) * self.show_panel
        if width - left - right < _NARROWEST_STAGE:
            left = right = 0
        self._stage = Rect(left, self._top, width - left - right, height - self._top)
        self._stage.height = max(self._stage.height - graph_view.height(self.session.graphs), 1)
        self.session.arrange(size, self.ui.to_pixels(self._stage))

    def _paint_world(self, surface: pygame.Surface) -> None:
        surface.fill(palette.BACKGROUND)
        session = self.session
        if session.grid:
            with painting(surface, session.camera) as canvas:
                grid.paint(canvas, session.world)
        draw(session.world, surface, session.camera, debug=self.overlays - {"forces"})
        with painting(surface, session.camera) as canvas:
            if "forces" in self.overlays:
                free_body.paint(canvas, session)
            paint_ruler(canvas, session)
        if on_draw := session.program.on_draw:
            on_draw(surface, session.camera)

    def _paint_marks(self, surface: pygame.Surface) -> None:
        with painting(surface, self.session.camera) as canvas:
            highlight.paint(canvas, self.session.selection)
            self.tool.linger(canvas)
            if self.tool.stroke:
                self.tool.paint(canvas)

    def _paint_controls(self, surface: pygame.Surface) -> None:
        self.ui.begin(surface)
        if self.picker.open:
            self.picker.paint(self.ui)
            return
        session, stage, top = self.session, self._stage, self._top + _MARGIN
        if self.show_keys:
            help_overlay.paint_keys(self, _MARGIN, top)
        graphs = Rect(stage.bottomleft, (stage.width, graph_view.height(session.graphs)))
        graph_view.paint(self, graphs.inflate(-2 * _MARGIN, 0).move(0, -_MARGIN))
        if session.stopwatch.shown:
            session.stopwatch.paint(self.ui, stage.right - _MARGIN, stage.bottom - 60)
        self.panel.paint(self, self.ui.size[0] - panel.WIDTH - _MARGIN, top)
        self._top = toolbar.paint(self)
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
