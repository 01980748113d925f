"""What each kind of pygame event does. To handle another, list it in `HANDLERS`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import pygame
from pygame.event import Event

from carom.sandbox import commands

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

_ZOOM_PER_NOTCH = 1.15
_PAN_BUTTONS = (pygame.BUTTON_MIDDLE, pygame.BUTTON_RIGHT)


def _quit(app: Sandbox, event: Event) -> None:
    app.running = False


def _key_down(app: Sandbox, event: Event) -> None:
    key = pygame.key.name(event.key)
    repeated = event.key in app.held_keys
    app.held_keys.add(event.key)
    on_key = None if app.picker.open else app.session.program.on_key
    if not repeated:
        app.claimed_keys.discard(event.key)
        if on_key and on_key(key) is True:
            app.claimed_keys.add(event.key)
    # With these held the key is meant for the desktop, as in Alt+Tab.
    if event.key in app.claimed_keys or getattr(event, "mod", 0) & (
        pygame.KMOD_LALT | pygame.KMOD_GUI
    ):
        return
    for number, tool in enumerate(app.tools, 1):
        if key == str(number):
            app.choose(tool)
    commands.run(app, key, repeated)


def _key_up(app: Sandbox, event: Event) -> None:
    app.held_keys.discard(event.key)


def _button_down(app: Sandbox, event: Event) -> None:
    if event.button == pygame.BUTTON_LEFT and not app.ui.press(event.pos):
        app.tool.begin(app.session.camera.to_world(event.pos))
    elif event.button in _PAN_BUTTONS:
        app.panning = not app.picker.open
        app.ui.move(event.pos)


def _motion(app: Sandbox, event: Event) -> None:
    (x, y), (last_x, last_y) = event.pos, app.ui.pointer
    if app.panning:
        app.session.pan((x - last_x, y - last_y))
    app.ui.move(event.pos)
    app.tool.extend(app.session.camera.to_world(event.pos))


def _button_up(app: Sandbox, event: Event) -> None:
    if event.button == pygame.BUTTON_LEFT:
        app.ui.release()
        app.tool.end(app.session.camera.to_world(event.pos))
    elif event.button in _PAN_BUTTONS:
        app.panning = False


def _wheel(app: Sandbox, event: Event) -> None:
    if not app.picker.open:
        app.session.zoom(_ZOOM_PER_NOTCH ** getattr(event, "precise_y", event.y), app.ui.pointer)


HANDLERS: dict[int, Callable[[Sandbox, Event], None]] = {
    pygame.QUIT: _quit,
    pygame.KEYDOWN: _key_down,
    pygame.KEYUP: _key_up,
    pygame.MOUSEBUTTONDOWN: _button_down,
    pygame.MOUSEMOTION: _motion,
    pygame.MOUSEBUTTONUP: _button_up,
    pygame.MOUSEWHEEL: _wheel,
}
