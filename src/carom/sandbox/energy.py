"""The recent history of a world's energy."""

from __future__ import annotations

from collections import deque

import numpy as np

from carom import World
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
        self._revision: int | None = None
        self._scales = np.empty(0)
        self._arms = np.empty(0, complex)

    def note(self) -> None:
        """Call after the world has moved on."""
        now = self._world.time
        while self.samples and self.samples[-1][0] > now:
            self.samples.pop()
        if not self.samples or now - self.samples[-1][0] > _INTERVAL - 1e-9:
            self.samples.append((now, self._world.kinetic_energy, self.potential()))

    def potential(self) -> float:
        """The work that gravity would do if every body fell to the floor."""
        world, bodies = self._world, self._world.bodies.dynamic
        centers = np.array(bodies.positions).view(complex)[:, 0]  # these turn by multiplying
        if world.revision != self._revision:
            self._revision = world.revision
            self._scales = np.array([body.gravity_scale for body in bodies])
            arms = np.array([complex(*body.center_of_mass) for body in bodies], complex) - centers
            self._arms = arms * np.exp(-1j * bodies.angles)
        if self._arms.any():
            centers += self._arms * np.exp(1j * bodies.angles)
        (low, high), (x, y) = room(world) or self._first_view, world.gravity
        floor = complex(high.x if x > 0 else low.x, high.y if y > 0 else low.y)
        drops = ((floor - centers) * complex(x, -y)).real
        return float((bodies.masses * self._scales * drops).sum())
