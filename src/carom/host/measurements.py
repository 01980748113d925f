"""Totals over a world's bodies, and its contacts as arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.engine.state.records import DYNAMIC, NONE, UNSOLVED
from carom.engine.state.tuning import SLOP
from carom.geometry.vec2 import Vec2
from carom.host.core import Core
from carom.host.events import frozen
from carom.host.handle_table import HandleTable, LazyHandleTable


class _ContactsFields(NamedTuple):
    points: NDArray[np.float64]
    normals: NDArray[np.float64]
    forces: NDArray[np.float64]
    separations: NDArray[np.float64]


class Contacts(_ContactsFields):
    """The points where bodies rest on each other, as arrays."""

    _handles: HandleTable | LazyHandleTable
    _slots: tuple[NDArray[np.int32], NDArray[np.int32]]
    _friction_forces: NDArray[np.float64]

    @property
    def a(self) -> NDArray[np.object_]:
        """Shape (n,): the body that each normal points away from."""
        return frozen(self._handles.take(self._slots[0]))

    @property
    def b(self) -> NDArray[np.object_]:
        """Shape (n,): the body that each normal points into, and that `forces` push along it."""
        return frozen(self._handles.take(self._slots[1]))

    @property
    def friction_forces(self) -> NDArray[np.float64]:
        """Shape (n,): the force on `b` along the tangent, which is (-y, x) for a normal (x, y)."""
        return self._friction_forces

    def __getstate__(self) -> None:
        """A pickle holds the four arrays, and not the whole world."""


def _of_dynamic_bodies(core: Core, *fields: str) -> list[NDArray[np.float64]]:
    with core.read_lock:
        rows = core.memory.rows("bodies")
        dynamic = np.flatnonzero(rows["kind"] == DYNAMIC)
        return [rows[field][dynamic] for field in fields]


def kinetic_energy(core: Core) -> float:
    fields = "mass", "velocity", "inertia", "angular_velocity"
    mass, velocity, inertia, angular_velocity = _of_dynamic_bodies(core, *fields)
    rotational = np.where(angular_velocity == 0, 0.0, inertia) * angular_velocity**2
    return float((mass * (velocity**2).sum(axis=1) + rotational).sum() / 2)


def momentum(core: Core) -> Vec2:
    mass, velocity = _of_dynamic_bodies(core, "mass", "velocity")
    return Vec2(*(mass[:, None] * velocity).sum(axis=0).tolist())


def contacts(core: Core) -> Contacts:
    with core.read_lock:
        rows = core.memory.rows("contacts")
        rows = rows[(rows["b"]["body"] != NONE) & (rows["color"] != UNSOLVED)]
        centers = core.rows["pose"]["center"][rows["b"]["body"]]
        handles = core.share_handle_table()
    contact = np.concatenate([np.arange(len(rows)), np.flatnonzero(rows["point_count"] == 2)])
    points = np.concatenate([rows["point1"], rows["point2"][rows["point_count"] == 2]])
    near = (points["force"] > 0) | (points["separation"] < SLOP * core.units_per_meter)
    contact, points = contact[near], points[near]
    arrays = (
        centers[contact] + points["arm"],
        rows["normal"][contact],
        points["force"],
        points["separation"],
    )
    result = Contacts(*(frozen(array.astype(np.float64)) for array in arrays))
    result._handles = handles
    result._slots = rows["a"]["body"][contact], rows["b"]["body"][contact]
    # A contact has one friction force, which its points share as they share its load.
    loads = np.bincount(contact, result.forces)[contact]
    shares = result.forces / np.where(loads > 0, loads, 1.0)
    result._friction_forces = frozen(rows["friction_force"][contact] * shares)
    return result
