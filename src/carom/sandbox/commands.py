"""What the keys do. The list on screen is made from this table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from carom.sandbox import sliders
from carom.sandbox.capture import save_world
from carom.sandbox.tools.ball import add_random_ball
from carom.view.overlays import OVERLAYS

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox


@dataclass(frozen=True)
class Command:
    """A line in the list of keys: actions by pygame's key name, and whether they auto-repeat."""

    label: str
    actions: dict[str, Callable[[Sandbox], object]]
    repeats: bool = False

    @property
    def keys(self) -> str:
        """The keys as they are listed."""
        return "  ".join(key.title() for key in self.actions)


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


TOOL_KEYS = "1234567890"
COMMANDS = (
    Command("Add a ball", {"b": lambda app: add_random_ball(app.session)}, repeats=True),
    _nudges("Gravity", sliders.GRAVITY, {"up": 1, "down": -1}),
    _nudges("Friction", sliders.FRICTION, {"left": -0.1, "right": 0.1}),
    _nudges("Faster, slower", sliders.SPEED, {"a": 0.25, "z": -0.25}),
    Command("Pause", {"space": lambda app: _flip(app.session, "paused")}),
    Command(
        "Step back, on",
        {",": lambda app: app.session.step_back(), ".": lambda app: app.session.step()},
        repeats=True,
    ),
    Command("Slow motion", {"s": lambda app: _flip(app.session, "slow")}),
    Command("Reset", {"r": lambda app: app.session.reset()}),
    Command("Scenes", {"g": lambda app: _flip(app.picker, "open")}),
    Command("Follow a body", {"f": lambda app: app.session.follow_selected()}),
    Command("Reset the view", {"c": lambda app: app.session.reset_view()}),
    Command("Debug drawing", {"d": _debug}),
    Command("Mute", {"m": _mute}),
    Command(
        "Photo, record",
        {
            "p": lambda app: app.capture.photograph(app.session, app.picture()),
            "v": _film,
        },
    ),
    Command("Save the world", {"ctrl+s": lambda app: save_world(app.session)}),
    Command(
        "Keys, panel",
        {"h": lambda app: _flip(app, "show_keys"), "tab": lambda app: _flip(app, "show_panel")},
    ),
    Command("Quit", {"escape": lambda app: app.back_out()}),
)


def run(app: Sandbox, key: str, repeated: bool = False) -> None:
    """Do what a key stands for, if anything."""
    for command in COMMANDS:
        if key in command.actions and (command.repeats or not repeated):
            command.actions[key](app)
