"""What the keys do. The list on screen is made from this table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from carom.sandbox import clipboard, documents, graph_view, sliders
from carom.sandbox.session import Session
from carom.sandbox.tools import LAB_TOOLS
from carom.sandbox.tools.ball import add_random_ball
from carom.sandbox.tools.select import SelectTool
from carom.view.overlays import OVERLAYS

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox


@dataclass(frozen=True)
class Command:
    """A line in the list of keys: actions by pygame's key name, and whether they auto-repeat."""

    label: str
    actions: dict[str, Callable[[Sandbox], object]]
    repeats: bool = False
    listed_in: tuple[bool, ...] = (False,)  # whether the lab is on where it is listed
    shown: str = ""  # its keys in short

    @property
    def keys(self) -> str:
        """The keys as they are listed."""
        return self.shown or "  ".join(key.title() for key in self.actions)


def _nudges(label: str, slider: sliders.Slider, steps: dict[str, float]) -> Command:
    def nudge(change: float, app: Sandbox) -> None:
        slider.nudge(app.session, change)

    return Command(label, {key: partial(nudge, step) for key, step in steps.items()}, repeats=True)


def _flip(owner: object, flag: str) -> None:
    setattr(owner, flag, not getattr(owner, flag))


def _mute(app: Sandbox) -> None:
    app.muted = not app.muted
    if app.session.sounds.audible:
        app.session.notify("Sound off" if app.muted else "Sound on", 1.5)
    else:
        app.session.notify("There is no audio device.")


def _film(app: Sandbox) -> None:
    if app.capture.filming:
        app.capture.stop_film(app.session)
    else:
        app.capture.start_film(app.session, app.picture())


def _debug(app: Sandbox) -> None:
    app.overlays = set() if app.overlays else set(OVERLAYS)


def _forces(app: Sandbox) -> None:
    app.overlays ^= {"forces"}


def _select(app: Sandbox) -> None:
    app.session.lab = True
    app.choose(next(tool for tool in app.tools if isinstance(tool, SelectTool)))


def _lab(app: Sandbox) -> None:
    if not app.session.lab:
        _select(app)
        return
    app.session.lab = False
    if type(app.tool) in LAB_TOOLS:
        app.choose(app.tools[0])


def _between_strokes(action: Callable[[Session], object]) -> Callable[[Sandbox], None]:
    def act(app: Sandbox) -> None:
        app.tool.cancel()
        action(app.session)

    return act


def _paste(app: Sandbox) -> None:
    app.tool.cancel()
    clipboard.paste(app.session, app.session.camera.to_world(app.ui.pixel))


_LAB, _ALWAYS = (True,), (False, True)
_redo = _between_strokes(lambda session: session.editor.redo())
TOOL_KEYS = "1234567890"
COMMANDS = (
    Command("Add a ball", {"b": lambda app: add_random_ball(app.session)}, repeats=True),
    _nudges("Gravity", sliders.GRAVITY, {"up": 1, "down": -1}),
    _nudges("Friction", sliders.FRICTION, {"left": -0.1, "right": 0.1}),
    _nudges("Faster, slower", sliders.SPEED, {"a": 0.25, "z": -0.25}),
    Command("Pause", {"space": lambda app: _flip(app.session, "paused")}, listed_in=_ALWAYS),
    Command(
        "Step back, on",
        {",": lambda app: app.session.step_back(), ".": lambda app: app.session.step()},
        repeats=True,
        listed_in=_ALWAYS,
    ),
    Command("Slow motion", {"s": lambda app: _flip(app.session, "slow")}, listed_in=_ALWAYS),
    Command("Reset", {"r": _between_strokes(lambda s: s.editor.reset())}, listed_in=_ALWAYS),
    Command(
        "Start from here",
        {"ctrl+r": _between_strokes(lambda s: s.editor.start_here())},
        listed_in=_LAB,
    ),
    Command("Select", {"e": _select}, listed_in=_LAB),
    Command(
        "Delete",
        dict.fromkeys(("delete", "backspace"), _between_strokes(clipboard.delete)),
        listed_in=_LAB,
        shown="Delete",
    ),
    Command("Duplicate", {"ctrl+d": _between_strokes(clipboard.duplicate)}, listed_in=_LAB),
    Command(
        "Cut, copy, paste",
        {
            "ctrl+x": _between_strokes(clipboard.cut),
            "ctrl+c": _between_strokes(clipboard.copy),
            "ctrl+v": _paste,
        },
        listed_in=_LAB,
        shown="Ctrl+X C V",
    ),
    Command(
        "Undo, redo",
        {
            "ctrl+z": _between_strokes(lambda s: s.editor.undo()),
            "ctrl+y": _redo,
            "ctrl+shift+z": _redo,
        },
        repeats=True,
        listed_in=_LAB,
        shown="Ctrl+Z Y",
    ),
    Command("Stopwatch", {"t": lambda app: app.session.stopwatch.press()}, listed_in=_LAB),
    Command("Scenes", {"g": lambda app: _flip(app.picker, "open")}),
    Command("Follow a body", {"f": lambda app: app.session.follow_selected()}, listed_in=_ALWAYS),
    Command("Reset the view", {"c": lambda app: app.session.reset_view()}, listed_in=_ALWAYS),
    Command("Debug drawing", {"d": _debug}),
    Command("Mute", {"m": _mute}),
    Command(
        "Photo, record",
        {
            "p": lambda app: app.capture.photograph(app.session, app.picture()),
            "v": _film,
        },
    ),
    Command("Save the world", {"ctrl+s": documents.save}, listed_in=_ALWAYS),
    Command("The lab", {"ctrl+l": _lab}, listed_in=_ALWAYS),
    Command(
        "Keys, panel",
        {"h": lambda app: _flip(app, "show_keys"), "tab": lambda app: _flip(app, "show_panel")},
        listed_in=_ALWAYS,
    ),
    Command("Quit", {"escape": lambda app: app.back_out()}),
    Command(
        "The lab's buttons",
        {
            "ctrl+n": documents.new,
            "ctrl+o": documents.open_file,
            "ctrl+shift+s": documents.save_as,
            "ctrl+e": documents.export_scene,
            "ctrl+g": lambda app: _flip(app.session, "grid"),
            "ctrl+f": _forces,
            "ctrl+p": graph_view.offer,
        },
        listed_in=(),
    ),
)


def listed(lab: bool) -> list[Command]:
    """The commands for the list of keys."""
    return [command for command in COMMANDS if lab in command.listed_in]


def run(app: Sandbox, key: str, repeated: bool = False) -> None:
    """Do what a key stands for, if anything."""
    for command in COMMANDS:
        # Outside the lab, its plain keys are left to the program.
        if command.listed_in == _LAB and not (app.session.lab or key.startswith("ctrl+")):
            continue
        if key in command.actions and (command.repeats or not repeated):
            command.actions[key](app)
