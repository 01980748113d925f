"""The recent history of a world's energy."""

from __future__ import annotations

from collections import deque

from carom import Vec2, World
from carom.view.extent import room

SECONDS = 8.0
_INTERVAL = 1 / 30


def floor_of(world: World) -> Vec2:
    """The point from which heights count: the lowest corner of the room, or else the origin."""
    if (walls := room(world)) is None:
        return Vec2(0, 0)
    (low, high), (x, y) = walls, world.gravity
    return Vec2(high.x if x > 0 else low.x, high.y if y > 0 else low.y)


def measure(world: World) -> tuple[float, float]:
    """`world.energy`, as kinetic and all the rest, with heights counted from the floor."""
    energy, per_mass = world.energy, floor_of(world).dot(world.gravity)
    potential = energy.gravitational + energy.elastic
    if per_mass:
        particles = sum(fluid.mass for fluid in world.fluids)
        particles += sum(soft.mass for soft in world.soft_bodies)
        bodies = world.bodies.dynamic
        potential += per_mass * (float(bodies.masses[bodies.enabled].sum()) + particles)
    return energy.kinetic, potential


class EnergyLog:
    """Samples of time, kinetic energy and potential energy."""

    def __init__(self, world: World) -> None:
        self.samples: deque[tuple[float, float, float]] = deque(maxlen=round(SECONDS / _INTERVAL))
        self._world = world

    def note(self) -> None:
        """Call after the world has moved on."""
        now = self._world.time
        while self.samples and self.samples[-1][0] > now:
            self.samples.pop()
        if not self.samples or now - self.samples[-1][0] > _INTERVAL - 1e-9:
            self.samples.append((now, *measure(self._world)))
