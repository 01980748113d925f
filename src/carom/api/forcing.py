"""The part of a world that deals with fields and emitters."""

from __future__ import annotations

from carom import checks
from carom.api.body import Body
from carom.api.emitter import Emitter
from carom.api.fields import Field
from carom.engine.forces.explosion import explode_bodies
from carom.engine.forces.on_fluids import explode_fluids
from carom.geometry import ranges
from carom.geometry.vec2 import Vec2, VecLike
from carom.host.core import Core
from carom.host.startup import prepare

STRONGEST_BLAST = 1e100


class Forcing:
    """A base of `World`."""

    __slots__ = ()
    _core: Core

    @property
    def fields(self) -> tuple[Field, ...]:
        """Its fields, in the order that they were added."""
        with self._core.lock:
            return tuple(thing for thing in self._core.non_bodies if isinstance(thing, Field))

    @property
    def emitters(self) -> tuple[Emitter, ...]:
        """Its emitters, in the order that they were added."""
        with self._core.lock:
            return tuple(thing for thing in self._core.non_bodies if isinstance(thing, Emitter))

    def explode(self, position: VecLike, radius: float, impulse: float) -> list[Body]:
        """Push dynamic bodies away from a point at once, and return those within reach.

        Each is struck at its nearest point, with an impulse that falls evenly from `impulse` at
        no distance to nothing at `radius`. A negative impulse pulls. Walls give no shelter.
        """
        x, y = ranges.point("position", position)
        radius, impulse = checks.positive("radius", radius), checks.number("impulse", impulse)
        if abs(impulse) > STRONGEST_BLAST:  # velocities must stay finite
            raise ValueError(f"impulse must be within ±{STRONGEST_BLAST:g}, not {impulse:g}")
        core = self._core
        with core.lock:
            prepare((explode_bodies,))
            explode_bodies(core.state, x, y, radius, impulse)
            if core.memory.count("fluids.particles"):
                explode_fluids(core.state, x, y, radius, impulse)
            if core.memory.count("soft.bodies"):
                for soft in core.world.soft_bodies:
                    soft._blast(Vec2(x, y), radius, impulse)
            return [core.handle_by_row[slot] for slot in core.memory.rows("io.body_ids").tolist()]
