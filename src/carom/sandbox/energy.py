"""The recent history of a world's energy."""

from __future__ import annotations

from collections import deque

from carom import World
from carom.api.bodies import potential_energy
from carom.view.extent import extent, room

SECONDS = 8.0
_INTERVAL = 1 / 30


class EnergyLog:
    """Samples of time, kinetic energy, and potential energy in the world's gravity.

    Heights count from the lowest corner of the room, or else of the first view.
    """

    def __init__(self, world: World) -> None:
        self.samples: deque[tuple[float, float, float]] = deque(maxlen=round(SECONDS / _INTERVAL))
        self._world = world
        self._first_view = extent(world)

    def note(self) -> None:
        """Call after the world has moved on."""
        now = self._world.time
        while self.samples and self.samples[-1][0] > now:
            self.samples.pop()
        if not self.samples or now - self.samples[-1][0] > _INTERVAL - 1e-9:
            self.samples.append((now, self._world.kinetic_energy, self.potential()))

    def potential(self) -> float:
        """The work that gravity would do if every body fell to the floor."""
        (low, high), (x, y) = room(self._world) or self._first_view, self._world.gravity
        floor = high.x if x > 0 else low.x, high.y if y > 0 else low.y
        return potential_energy(self._world, floor)
