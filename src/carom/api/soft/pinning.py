"""Pinning a soft body's particles."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.body import Body
from carom.api.soft.particles import Particles
from carom.engine.soft.pins import add_pin
from carom.engine.state.records import NONE
from carom.geometry import ranges
from carom.geometry.vec2 import Vec2, VecLike
from carom.host import soft_tables
from carom.host.core import Core, Handle


def pin_rows(core: Core, serial: int) -> NDArray[np.intp]:
    run, nodes = soft_tables.run_of(core, serial, "nodes"), soft_tables.table(core, "pins")["node"]
    return np.flatnonzero((nodes >= run.start) & (nodes < run.stop))


class Tie(Handle):
    """Stands for a soft body's pins on one rigid body, so that they go when that does.

    It has no state of its own: pinning makes it again.
    """

    __slots__ = ()
    _details: tuple[int, Body]  # the soft body's serial number

    def __init__(self, serial: int, body: Body) -> None:
        self._slot, self._details = NONE, (serial, body)

    def _enter(self, core: Core) -> int:
        return 1

    def _needs(self) -> tuple[Body, ...]:
        return (self._details[1],)

    def _leave(self) -> None:
        core, (serial, body) = self._core, self._details
        ours = pin_rows(core, serial)
        soft_tables.discard(
            core, "pins", ours[soft_tables.table(core, "pins")["body"][ours] == body._slot]
        )


def ties(core: Core, serial: int) -> list[Tie]:
    return [tie for tie in core.non_bodies if isinstance(tie, Tie) and tie._details[0] == serial]


def fasten(core: Core, serial: int, index: int, body: Body | None) -> None:
    row = soft_tables.run_of(core, serial, "nodes").start + index
    add_pin(core.state, row, NONE if body is None else body._slot)
    if body is not None and not any(tie._details[1] is body for tie in ties(core, serial)):
        core.world.add(Tie(serial, body))


class Pinning(Particles):
    """A base of `SoftBody`."""

    __slots__ = ()

    def _index(self, index: int) -> int:
        count = len(self._details.areas)
        return checks.integer("index", index, -count, count - 1) % count

    def _pin_row(self, index: int) -> Any:
        node = soft_tables.run_of(self._core, self._serial(), "nodes").start + index
        return np.flatnonzero(soft_tables.table(self._core, "pins")["node"] == node)

    def _held(self, index: int) -> tuple[Core, int]:
        """The row of a pin that must exist."""
        self._serial()
        if self._index(index) not in self.pins:
            raise ValueError(f"index {index} is not pinned")
        return self._core, int(self._pin_row(self._index(index))[0])

    @property
    def pins(self) -> dict[int, Body | None]:
        """The index of each pinned particle, and its body, or None for the world."""
        if self._waiting():
            return dict(self._details.pins)
        core = self._core
        with core.lock:
            pins = soft_tables.table(core, "pins")[pin_rows(core, self._serial())]
            indices = pins["node"] - soft_tables.run_of(core, self._slot, "nodes").start
            slots = zip(indices.tolist(), pins["body"].tolist(), strict=True)
            return {
                index: None if slot == NONE else core.handle_by_row[slot] for index, slot in slots
            }

    def pin(self, index: int, body: Body | None = None) -> None:
        """Hold a particle where it is: to the world, or to a body, which feels the pull.

        This replaces any pin that the particle has. A pin goes when its body is removed.
        """
        index = self._index(index)
        if self._waiting():
            if body is not None and checks.instance("body", body, Body).removed:
                body._raise_removed()
            pins = {**dict(self._details.pins), index: body}
            self._details = self._details._replace(pins=tuple(pins.items()), anchors=None)
            return
        core = self._core
        with core.lock:
            if body is not None:
                core.check_own("body", body, Body)
            soft_tables.discard(core, "pins", self._pin_row(index))
            fasten(core, self._slot, index, body)

    def unpin(self, index: int) -> None:
        """Let a pinned particle go."""
        if self._waiting() and self._index(index) in self.pins:
            pins = tuple(pin for pin in self._details.pins if pin[0] != self._index(index))
            self._details = self._details._replace(pins=pins, anchors=None)
            return
        self._serial()
        with self._core.lock:
            core, row = self._held(index)
            soft_tables.discard(core, "pins", row)

    def move_pin(self, index: int, position: VecLike) -> None:
        """Move a pin to the world. Its particle arrives during the next step."""
        position = ranges.point("position", position)
        self._serial()
        with self._core.lock:
            core, row = self._held(index)
            pins = soft_tables.table(core, "pins")
            if pins["body"][row] != NONE:
                raise ValueError(f"index {index} is pinned to a body; move that instead")
            pins["anchor"][row] = position

    def pin_force(self, index: int) -> Vec2:
        """The force of a pin on its particle, averaged over the last step."""
        self._serial()
        with self._core.lock:
            core, row = self._held(index)
            return Vec2(*soft_tables.table(core, "pins")["force"][row].tolist())
