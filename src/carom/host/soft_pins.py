"""The rows of soft bodies' pins."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from carom.engine.soft.pins import add_pin
from carom.engine.state.records import NONE
from carom.host import soft_tables
from carom.host.core import Core
from carom.host.handle import Handle

if TYPE_CHECKING:
    from carom.api.body import Body


class PinOwner(Handle):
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


def pin_rows(core: Core, serial: int) -> NDArray[np.intp]:
    run, nodes = soft_tables.run_of(core, serial, "nodes"), soft_tables.table(core, "pins")["node"]
    return np.flatnonzero((nodes >= run.start) & (nodes < run.stop))


def owners(core: Core, serial: int) -> list[PinOwner]:
    return [
        owner
        for owner in core.non_bodies
        if isinstance(owner, PinOwner) and owner._details[0] == serial
    ]


def attach(core: Core, serial: int, index: int, body: Body | None) -> None:
    row = soft_tables.run_of(core, serial, "nodes").start + index
    add_pin(core.state, row, NONE if body is None else body._slot)
    if body is not None and not any(owner._details[1] is body for owner in owners(core, serial)):
        core.add(PinOwner(serial, body))


def row_of(core: Core, serial: int, index: int) -> NDArray[np.intp]:
    """The row of a particle's pin, or no row."""
    node = soft_tables.run_of(core, serial, "nodes").start + index
    return np.flatnonzero(soft_tables.table(core, "pins")["node"] == node)


def pinned_bodies(core: Core, serial: int) -> dict[int, Body | None]:
    """By the index of each pinned particle. None is the world."""
    pins = soft_tables.table(core, "pins")[pin_rows(core, serial)]
    indices = pins["node"] - soft_tables.run_of(core, serial, "nodes").start
    slots = zip(indices.tolist(), pins["body"].tolist(), strict=True)
    return {index: None if slot == NONE else core.handle_by_row[slot] for index, slot in slots}
