"""The part of a world that deals with fields and emitters."""

from __future__ import annotations

from carom import checks
from carom.api.body import Body
from carom.api.core import Core
from carom.api.emitter import Emitter
from carom.api.fields import Field
from carom.api.startup import prepare
from carom.forces.blast import blast
from carom.forces.drops import blast_drops
from carom.geometry import extents
from carom.geometry.vec2 import Vec2, VecLike

STRONGEST_BLAST = 1e100


class Forcing:
    """A base of `World`."""

    __slots__ = ()
    _core: Core

    @property
    def fields(self) -> tuple[Field, ...]:
        """Its fields, in the order that they were added."""
        with self._core.lock:
            return tuple(thing for thing in self._core.others if isinstance(thing, Field))

    @property
    def emitters(self) -> tuple[Emitter, ...]:
        """Its emitters, in the order that they were added."""
        with self._core.lock:
            return tuple(thing for thing in self._core.others if isinstance(thing, Emitter))

    def explode(self, position: VecLike, radius: float, impulse: float) -> list[Body]:
        """Push dynamic bodies away from a point at once, and return those within reach.

        Each is struck at its nearest point, with an impulse that falls evenly from `impulse` at
        no distance to nothing at `radius`. A negative impulse pulls. Walls give no shelter.
        """
        x, y = extents.point("position", position)
        radius, impulse = checks.positive("radius", radius), checks.number("impulse", impulse)
        if abs(impulse) > STRONGEST_BLAST:  # velocities must stay finite
            raise ValueError(f"impulse must be within ±{STRONGEST_BLAST:g}, not {impulse:g}")
        core = self._core
        with core.lock:
            prepare((blast,))
            blast(core.state, x, y, radius, impulse)
            if core.memory.count("fluids.drops"):
                blast_drops(core.state, x, y, radius, impulse)
            if core.memory.count("softs.bodies"):
                for soft in core.world.soft_bodies:
                    soft._blast(Vec2(x, y), radius, impulse)
            return [core.owners[slot] for slot in core.memory.rows("chosen").tolist()]
