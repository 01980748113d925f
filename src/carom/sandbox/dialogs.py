"""Text fields, lists and dialogs, made of pygame_gui's elements. One is open at a time.

While one is open it takes the mouse and the keys, and the world waits.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pygame
import pygame_gui
from pygame import Rect
from pygame.event import Event
from pygame_gui.elements import UIButton, UILabel, UISelectionList, UITextEntryLine, UIWindow

from carom.sandbox import keys, widgets
from carom.sandbox.widgets import ACCENT, ALERT, CARD, CONTROL, HOVER, INK, TEXT

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

_ITEM_HEIGHT = 22
_CONFIRM = ("return", "enter")
_PARENT = "../"


def new_manager(scale: float) -> pygame_gui.UIManager:
    """pygame_gui, in the sandbox's colours and font."""
    colors = {
        **dict.fromkeys(("normal_bg", "normal_border", "disabled_bg"), CONTROL),
        **dict.fromkeys(("hovered_bg", "hovered_border", "active_bg", "active_border"), HOVER),
        **dict.fromkeys(("normal_text", "hovered_text", "active_text"), TEXT),
        "dark_bg": CARD,
        "selected_bg": ACCENT,
        "selected_text": INK,
    }
    font = {"name": "noto_sans", "size": str(round(13 * scale))}
    flat = {"shadow_width": "0", "border_width": "1"}
    item = {**flat, "border_width": "0", "text_horiz_alignment": "left"}
    theme: dict[str, Any] = {
        "defaults": {"colours": {name: _hex(color) for name, color in colors.items()}},
        "window": {"misc": flat},
        "button": {"font": font, "misc": flat},
        "label": {"font": font, "misc": {"text_horiz_alignment": "left"}},
        "text_entry_line": {
            "font": font,
            "colours": {"dark_bg": _hex(INK), "normal_border": _hex(ACCENT)},
            "misc": {**flat, "padding": "3,0"},
        },
        "selection_list": {"misc": {**flat, "list_item_height": str(round(_ITEM_HEIGHT * scale))}},
        "selection_list.@selection_list_item": {
            "font": font,
            "colours": {"normal_bg": _hex(CARD)},
            "misc": {**item, "text_horiz_alignment_padding": "8"},
        },
    }
    return pygame_gui.UIManager((1, 1), theme, enable_live_theme_updates=False)


def _hex(color: Sequence[int]) -> str:
    return f"#{bytes(color[:3]).hex()}"


class Dialog:
    """What they all share. A subclass makes its elements, and overrides what it answers to."""

    def __init__(self, app: Sandbox, area: Rect) -> None:
        self.app, self.ui, self.manager = app, app.ui, app.gui
        self.area = area.clamp(Rect((0, 0), app.ui.size))
        self.buttons: dict[str, UIButton] = {}
        self.window: UIWindow | None = None
        self._repeat = pygame.key.get_repeat()
        self._error = ""
        self.manager.set_window_resolution(app.ui.surface.get_size())

    def handle(self, event: Event) -> bool:
        """Take an event, and say whether the sandbox must leave it alone."""
        if event.type == pygame.KEYDOWN:
            name = keys.name_of(event)
            repeated = not self.app.note_key(event, name)
            if name in ("escape", "tab", *_CONFIRM):
                if not repeated:
                    self.close() if name == "escape" else self.key(name, event)
                return True
            if len(name) == 1:  # so that Ctrl+A, C and V work on any layout
                event = Event(event.type, {"mod": 0, **event.dict, "key": ord(name)})
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            inside = self.ui.to_pixels(self.area).collidepoint(event.pos)
            if not inside:
                return self.click_outside()
        self.manager.process_events(event)
        self.react(event)
        return event.type not in (
            pygame.QUIT,
            pygame.KEYUP,
            pygame.MOUSEBUTTONUP,
            pygame.MOUSEMOTION,
        )

    def key(self, name: str, event: Event) -> None:
        """Enter or Tab was pressed."""

    def click_outside(self) -> bool:
        """The mouse went down elsewhere. Say whether the click is spent."""
        return True

    def react(self, event: Event) -> None:
        """See an event after the elements have."""

    def attempt(self, action: Callable[[], object]) -> bool:
        """Do something. If it is refused, show why and stay open."""
        try:
            action()
        except (ValueError, TypeError, OSError) as error:
            reason = getattr(error, "strerror", None) or str(error)
            self._error = reason[:1].upper() + reason[1:300]
            return False
        return True

    @property
    def error(self) -> str:
        """Why the last thing tried was refused."""
        return self._error

    def close(self) -> None:
        """Take it off the screen."""
        self.manager.set_focus_set(None)
        self.manager.clear_and_reset()  # type: ignore[no-untyped-call]
        pygame.key.set_repeat(*self._repeat)  # which a text field changes
        if self.app.dialog is self:
            self.app.dialog = None

    def paint(self, elapsed: float) -> None:
        """Draw it, with any error beside it."""
        self.manager.update(elapsed)
        self.manager.draw_ui(self.ui.surface)
        if self._error:
            wrap = max(self.area.width, 240) - 20
            note = Rect((0, 0), self.ui.measure(self._error, wrap=wrap)).inflate(20, 12)
            note.topright = self.area.right, self.area.bottom + 4
            note.clamp_ip(Rect((0, 0), self.ui.size))
            self.ui.card(note, color=ALERT, radius=5)
            self.ui.text(self._error, INK, wrap=wrap, center=note.center)

    def _text_field(self, rect: Rect, text: str, window: UIWindow | None = None) -> UITextEntryLine:
        field = UITextEntryLine(self.ui.to_pixels(rect), self.manager, window)
        field.set_text(text)
        self.manager.set_focus_set(field)
        field.select_range = [0, len(text)]
        return field

    def _window(self, title: str, buttons: Sequence[str]) -> UIWindow:
        window = UIWindow(self.ui.to_pixels(self.area), self.manager, title, draggable=False)
        for index, label in enumerate(reversed(buttons), 1):
            rect = Rect(self.area.width - 6 - 106 * index, self.area.height - 72, 100, 30)
            self.buttons[label] = UIButton(self.ui.to_pixels(rect), label, self.manager, window)
        return window

    def _pressed(self, event: Event) -> str | None:
        """The label of the button that an event is a press of. Closing the window is Cancel."""
        if event.type == pygame_gui.UI_WINDOW_CLOSE and event.ui_element is self.window:
            return "Cancel"
        element = event.ui_element if event.type == pygame_gui.UI_BUTTON_PRESSED else None
        return next((label for label, button in self.buttons.items() if button is element), None)


def _centered(ui: widgets.Ui, width: int, height: int) -> Rect:
    return Rect(0, 0, width, height).move_to(center=Rect((0, 0), ui.size).center)


class Entry(Dialog):
    """A value being typed in its place. Enter or a click elsewhere takes it; Tab moves on."""

    def __init__(
        self,
        app: Sandbox,
        field: Rect,
        text: str,
        enter: Callable[[str], object],
        move_on: Callable[[int], object] = lambda step: None,
    ) -> None:
        super().__init__(app, field.inflate(4, 6))
        self._before, self._enter, self._move_on = text, enter, move_on
        self._field = self._text_field(self.area, text)

    def key(self, name: str, event: Event) -> None:
        if self._take() and name == "tab":
            self._move_on(-1 if getattr(event, "mod", 0) & pygame.KMOD_SHIFT else 1)

    def click_outside(self) -> bool:
        return not self._take()

    def _take(self) -> bool:
        text = self._field.get_text()
        # What was shown is rounded, so it must not replace the value.
        if taken := text == self._before or self.attempt(lambda: self._enter(text)):
            self.close()
        else:
            self._field.select_range = [0, len(text)]
        return taken


class Choice(Dialog):
    """A list that drops down from a control."""

    def __init__(
        self, app: Sandbox, under: Rect, items: Sequence[str], choose: Callable[[str], object]
    ) -> None:
        height = min(len(items) * _ITEM_HEIGHT + 4, app.ui.size[1])
        super().__init__(app, Rect(under.bottomleft, (max(under.width, 170), height)))
        self._choose = choose
        self._list = UISelectionList(self.ui.to_pixels(self.area), list(items), self.manager)
        self.buttons = {item["text"]: item["button_element"] for item in self._list.item_list}

    def click_outside(self) -> bool:
        self.close()
        return True

    def react(self, event: Event) -> None:
        picked = event.type == pygame_gui.UI_SELECTION_LIST_NEW_SELECTION
        if (
            picked
            and event.ui_element is self._list
            and self.attempt(lambda: self._choose(event.text))
        ):
            self.close()


class Question(Dialog):
    """Buttons for some answers, and for Cancel. Enter gives the first."""

    def __init__(
        self, app: Sandbox, title: str, text: str, answers: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__(app, _centered(app.ui, 440, 140))
        self._answers = answers
        self.window = self._window(title, [*answers, "Cancel"])
        line = self.ui.to_pixels(Rect(14, 16, 410, 30))
        UILabel(line, self.ui.shortened(text, 390), self.manager, self.window)

    def key(self, name: str, event: Event) -> None:
        if name in _CONFIRM:
            self._answer(next(iter(self._answers)))

    def react(self, event: Event) -> None:
        if label := self._pressed(event):
            self._answer(label)

    def _answer(self, label: str) -> None:
        self.close()
        if label in self._answers:
            self._answers[label]()


class FileChooser(Dialog):
    """A folder's files, and a field for a name or a path.

    pygame_gui's own dialog sets the process's locale, and has a button that deletes files.
    """

    def __init__(
        self,
        app: Sandbox,
        verb: str,
        path: Path,
        suffixes: Sequence[str],
        choose: Callable[[Path], object],
    ) -> None:
        super().__init__(app, _centered(app.ui, 480, 400))
        self._verb, self._suffixes, self._choose = verb, suffixes, choose
        self.window, pixels = self._window(verb, [verb, "Cancel"]), self.ui.to_pixels
        self._place = UILabel(pixels(Rect(10, 6, 456, 24)), "", self.manager, self.window)
        self._list = UISelectionList(
            pixels(Rect(10, 34, 456, 248)), [], self.manager, container=self.window
        )
        self._folder = folder = path if path.is_dir() else path.parent
        self._field = self._text_field(
            Rect(10, 290, 456, 28), "" if path is folder else path.name, self.window
        )
        self.attempt(lambda: self._show(folder))

    def key(self, name: str, event: Event) -> None:
        if name in _CONFIRM:
            self._take(self._field.get_text())

    def react(self, event: Event) -> None:
        if (label := self._pressed(event)) == "Cancel":
            self.close()
        elif label:
            self._take(self._field.get_text())
        elif event.type == pygame_gui.UI_SELECTION_LIST_DOUBLE_CLICKED_SELECTION:
            self._take(event.text)
        elif event.type == pygame_gui.UI_SELECTION_LIST_NEW_SELECTION and event.text[-1] != "/":
            self._field.set_text(event.text)

    def _show(self, folder: Path) -> None:
        folder = folder.resolve()
        paths = sorted(folder.iterdir(), key=lambda path: path.name.casefold())
        paths = [path for path in paths if path.name.isprintable() and path.name[0] != "."]
        folders = [f"{path.name}/" for path in paths if path.is_dir()]
        files = [path.name for path in paths if path.suffix.lower() in self._suffixes]
        self._list.set_item_list([_PARENT, *folders, *files])
        self._folder, self._error = folder, ""
        self._place.set_text(str(folder) if len(str(folder)) < 56 else f"…{str(folder)[-54:]}")

    def _take(self, name: str) -> None:
        def take() -> None:
            path = self._folder / name.strip().replace(
                "~/", f"{Path.home()}/", name.startswith("~/")
            )
            if not path.is_dir():
                self._choose(path)  # which closes this, unless it refuses
                return
            self._show(path)
            if name == self._field.get_text():
                self._field.set_text("")

        self.attempt(take)
