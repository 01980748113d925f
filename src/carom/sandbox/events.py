"""What each kind of pygame event does. To handle another, list it in `HANDLERS`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pygame
from pygame.event import Event

from carom.sandbox import commands, keys

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

_ZOOM_PER_NOTCH = 1.15
_SCROLL_PER_NOTCH = 60
_PAN_BUTTONS = (pygame.BUTTON_MIDDLE, pygame.BUTTON_RIGHT)


def _quit(app: Sandbox, event: Event) -> None:
    app.quit()


def _key_down(app: Sandbox, event: Event) -> None:
    key = keys.name_of(event)
    chord, repeated = keys.chord(event, key), not app.note_key(event, key)
    if chord == "ctrl+s":
        commands.run(app, chord, repeated)
        return
    if app.picker.open:
        if chord in ("g", "escape"):
            commands.run(app, chord, repeated)
        return
    if not repeated:
        app.claimed_keys.discard(event.key)
        if (on_key := app.session.program.on_key) and on_key(key) is True:
            app.claimed_keys.add(event.key)
    # With Alt held the key is meant for the desktop, as in Alt+Tab.
    if event.key in app.claimed_keys or getattr(event, "mod", 0) & pygame.KMOD_LALT:
        return
    if app.tool.stroke and app.tool.holds_world and chord != "escape":
        return
    for digit, tool in zip(commands.TOOL_KEYS, app.tools, strict=False):
        if chord == digit:
            app.choose(tool)
    commands.run(app, chord, repeated)


def _key_up(app: Sandbox, event: Event) -> None:
    key = app.held_keys.pop(event.key, None) or keys.name_of(event)
    if on_key_up := app.session.program.on_key_up:
        on_key_up(key)


def _button_down(app: Sandbox, event: Event) -> None:
    if event.button == pygame.BUTTON_LEFT and not app.ui.press(event.pos):
        app.tool.begin(app.session.camera.to_world(event.pos))
    elif event.button in _PAN_BUTTONS:
        app.panning = not app.picker.open
        app.ui.move(event.pos)


def _motion(app: Sandbox, event: Event) -> None:
    (x, y), (last_x, last_y) = event.pos, app.ui.pixel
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
    notches = getattr(event, "precise_y", event.y)
    if app.picker.open:
        app.picker.scroll -= _SCROLL_PER_NOTCH * notches
    elif app.panel.area.collidepoint(app.ui.pointer):
        app.panel.scroll -= _SCROLL_PER_NOTCH * notches
    else:
        app.session.zoom(_ZOOM_PER_NOTCH**notches, app.ui.pixel)


def _drop(app: Sandbox, event: Event) -> None:
    from carom.sandbox.file_drop import drop  # it loads every reader of files

    # Not every desktop says where the pointer is while it carries a file.
    width, height = app.session.camera.size
    pixel = pygame.mouse.get_pos()
    if not pygame.mouse.get_focused() or app.ui.at(pixel):
        pixel = width // 2, height // 3
    drop(app, Path(event.file), pixel)


HANDLERS: dict[int, Callable[[Sandbox, Event], None]] = {
    pygame.QUIT: _quit,
    pygame.KEYDOWN: _key_down,
    pygame.KEYUP: _key_up,
    pygame.MOUSEBUTTONDOWN: _button_down,
    pygame.MOUSEMOTION: _motion,
    pygame.MOUSEBUTTONUP: _button_up,
    pygame.MOUSEWHEEL: _wheel,
    pygame.DROPFILE: _drop,
}
