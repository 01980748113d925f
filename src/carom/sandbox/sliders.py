"""The settings that have a slider. To add one, list it in `SLIDERS`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from carom.api.bodies import set_all_materials
from carom.sandbox.rows import parse
from carom.sandbox.session import Session
from carom.view.units import ACCELERATION, HERTZ, PLAIN, Unit


@dataclass(frozen=True)
class Slider:
    """A number that is read from the world each time, so that it follows a rewind."""

    label: str
    unit: Unit
    decimals: int
    low: float
    high: float
    notch: float
    get: Callable[[Session], float]
    set: Callable[[Session, float], None]

    def text(self, session: Session) -> str:
        """Its value, with its unit."""
        return self.unit.after(f"{self.get(session):.{self.decimals}f}")

    def enter(self, session: Session, text: str) -> None:
        """Take a typed value, which may lie between the notches."""
        if not self.low <= (value := parse(text, self.unit)) <= self.high:
            raise ValueError(f"{self.label} must be from {self.low:g} to {self.high:g}")
        with session.editor.change(building=True):
            self._change(session, value)

    def share(self, session: Session) -> float:
        """Where the knob is, from 0 to 1."""
        return (self.get(session) - self.low) / (self.high - self.low)

    def slide(self, session: Session, share: float) -> None:
        """Move the knob."""
        value = self.low + round(share * (self.high - self.low) / self.notch) * self.notch
        if value != self.get(session):
            self._change(session, value)

    def nudge(self, session: Session, change: float) -> None:
        """Change the value from the keyboard, and say what it has become."""
        old = self.get(session)
        new = min(max(round(old + change, 6), min(self.low, old)), max(self.high, old))
        self._change(session, new)
        session.notify(f"{self.label} {self.text(session)}", 1.5)

    def _change(self, session: Session, value: float) -> None:
        with session.editor.change(topic=self.label):
            session.editor.perform(lambda: self.set(session, value))


def _get_gravity(session: Session) -> float:
    world = session.world
    return world.gravity.length / world.units_per_meter


def _set_gravity(session: Session, value: float) -> None:
    world = session.world
    if any(world.gravity):
        session.down = world.gravity.normalized()
    world.gravity = session.down * (value * world.units_per_meter)


def _set_speed(session: Session, value: float) -> None:
    session.world.speed = value


def _set_rate(session: Session, value: float) -> None:
    session.world.dt = 1 / value


GRAVITY = Slider("Gravity", ACCELERATION, 2, 0, 30, 0.1, _get_gravity, _set_gravity)
FRICTION = Slider(
    "Friction", PLAIN, 2, 0, 1.5, 0.01,
    lambda session: session.material.friction,
    lambda session, value: set_all_materials(session.world, "friction", value),
)  # fmt: skip
BOUNCE = Slider(
    "Bounce", PLAIN, 2, 0, 1, 0.01,
    lambda session: session.material.restitution,
    lambda session, value: set_all_materials(session.world, "restitution", value),
)  # fmt: skip
SPEED = Slider("Speed", Unit("×"), 2, 0, 4, 0.05, lambda session: session.world.speed, _set_speed)
RATE = Slider("Update rate", HERTZ, 0, 5, 240, 5, lambda session: 1 / session.world.dt, _set_rate)

SLIDERS = (GRAVITY, FRICTION, BOUNCE, SPEED, RATE)
