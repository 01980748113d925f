"""A stopwatch that runs on the world's clock, so that pausing and slow motion do not upset it."""

from __future__ import annotations

from pygame import Rect

from carom import World
from carom.sandbox.widgets import TEXT, WARM, Ui


class Stopwatch:
    """It keeps the times at which it was started and stopped, and so follows a rewind."""

    def __init__(self, world: World) -> None:
        self.shown = False
        self._world = world
        self._presses: list[float] = []

    @property
    def running(self) -> bool:
        """Whether it has been started and not stopped."""
        return len(self._past()) % 2 == 1

    @property
    def seconds(self) -> float:
        """What it reads."""
        times = [*self._past(), self._world.time]
        return sum(stop - start for start, stop in zip(times[::2], times[1::2], strict=False))

    def press(self) -> None:
        """Start or stop."""
        self.shown, self._presses = True, [*self._past(), self._world.time]

    def forget_future(self) -> None:
        """Call as the world runs on, or after a reset it would start and stop by itself."""
        self._presses = self._past()

    def zero(self) -> None:
        """Stop, and go back to nothing."""
        self._presses = []

    def paint(self, ui: Ui, right: int, top: int) -> None:
        """Draw it with its buttons."""
        card = Rect(right - 220, top, 220, 42)
        ui.card(card, "stopwatch")
        reading = f"{self.seconds:.3f} s"
        ui.text(
            reading,
            WARM if self.running else TEXT,
            size=18,
            midright=(card.x + 104, card.centery + 1),
        )
        ui.button(
            "Stop" if self.running else "Start", Rect(card.x + 114, top + 8, 48, 26), self.press
        )
        ui.button("Zero", Rect(card.x + 166, top + 8, 46, 26), self.zero)

    def _past(self) -> list[float]:
        return [time for time in self._presses if time <= self._world.time]
