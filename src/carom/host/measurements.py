"""Totals over a world's bodies, and its contacts as arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.engine.state.records import DYNAMIC, NONE, UNSOLVED
from carom.engine.state.tuning import SLOP
from carom.geometry.vec2 import Vec2
from carom.host.core import Core
from carom.host.events import frozen


class Contacts(NamedTuple):
    """The points where bodies rest on each other, as arrays."""

    points: NDArray[np.float64]
    normals: NDArray[np.float64]
    forces: NDArray[np.float64]
    separations: NDArray[np.float64]


def _of_dynamic_bodies(core: Core, *fields: str) -> list[NDArray[np.float64]]:
    with core.lock:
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
    with core.lock:
        rows = core.memory.rows("contacts")
        rows = rows[(rows["b"]["body"] != NONE) & (rows["color"] != UNSOLVED)]
        centers = core.rows["pose"]["center"][rows["b"]["body"]]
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
    return Contacts(*(frozen(array.astype(np.float64)) for array in arrays))
