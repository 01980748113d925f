"""`Energy`: the mechanical energy of all that a world holds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.api.body import Body
from carom.api.fields import Attractor, Field, MutualGravity, passes
from carom.engine.forces.binding_energy import binding_energy
from carom.engine.forces.n_body import MIN_SQUARED
from carom.engine.forces.on_bodies import list_filtered
from carom.engine.joints.kinds import HOLDS_LINE, IS_ANGULAR
from carom.engine.state.records import DYNAMIC, NONE
from carom.geometry.lattice import holds
from carom.geometry.material import ALL, Filter
from carom.geometry.triangles import Floats
from carom.host import measurements, soft_energy
from carom.host.core import Core

if TYPE_CHECKING:
    from carom.api.world import World


class Energy(NamedTuple):
    """The mechanical energy of a world's dynamic bodies, fluids and soft bodies.

    Motors, winds, pools and your own forces do work from outside. An emitter's particles are left
    out. In a world of pixels, divide by `units_per_meter` squared for joules.

    >>> from carom import Circle, World
    >>> world = World((0, -10))
    >>> ball = world.add_body(Circle(0.5), position=(0, 3), velocity=(4, 0), mass=2)
    >>> world.energy
    Energy(kinetic=16.0, gravitational=60.0, elastic=0.0, total=76.0)
    """

    kinetic: float
    """Spin included."""
    gravitational: float
    """Zero at the origin for `world.gravity`, and far away for attractors and mutual gravity."""
    elastic: float
    """In the springs of joints, and in the strain and the gas of soft bodies."""
    total: float
    """The sum of the three."""


class _Masses(NamedTuple):
    """Centres of mass, or particles."""

    positions: Floats
    masses: Floats
    slots: NDArray[np.intp]  # of their bodies; NONE for a particle


def energy_of(world: World) -> Energy:
    core = world._core
    with core.read_lock:
        bodies, nodes = core.memory.rows("bodies"), core.memory.rows("soft.nodes")
        drops = core.memory.rows("fluids.particles")
        slots = np.flatnonzero(bodies["kind"] == DYNAMIC)
        matter = _Masses(
            np.concatenate([bodies["pose"]["center"][slots], nodes["position"], drops["position"]]),
            np.concatenate([bodies["mass"][slots], nodes["mass"], drops["mass"]]),
            np.concatenate([slots, np.full(len(nodes) + len(drops), NONE)]),
        )
        soft_scales = core.memory.rows("soft.bodies")["gravity_scale"][nodes["owner"]]
        scales = np.concatenate([bodies["gravity_scale"][slots], soft_scales, np.ones(len(drops))])
        gravitational = 0.0 - float((matter.masses * scales) @ (matter.positions @ world.gravity))
        for field in world.fields:
            if isinstance(field, Attractor):
                gravitational += _in_attractor(field, _passing(core, field, matter))
            elif isinstance(field, MutualGravity):
                gravitational += _in_mutual_gravity(core, field, _passing(core, field, matter))
        kinetic = measurements.kinetic_energy(core)
        for particles in nodes, drops:
            kinetic += float(particles["mass"] @ (particles["velocity"] ** 2).sum(axis=1)) / 2
        elastic = _in_springs(core) + soft_energy.elastic_energy(core)
    return Energy(kinetic, gravitational, elastic, kinetic + gravitational + elastic)


def _passing(core: Core, field: Field, matter: _Masses) -> _Masses:
    """The matter that a field's filter lets it act on."""
    if field.filter is None:
        return matter
    list_filtered(core.state, field._slot - 1)
    rows = core.memory.rows
    kept = [np.isin(matter.slots[matter.slots != NONE], rows("io.body_ids"))]
    for table, owners in (
        ("soft.bodies", rows("soft.nodes")["owner"]),
        ("fluids.materials", rows("fluids.particles")["fluid"]),
    ):
        filters = (
            Filter(category=category & ALL, mask=mask & ALL, group=group)
            for category, mask, group in rows(table)[["category", "mask", "group"]].tolist()
        )
        kept.append(np.array([passes(field.filter, own) for own in filters], bool)[owners])
    mask = np.concatenate(kept)
    return _Masses(matter.positions[mask], matter.masses[mask], matter.slots[mask])


def _inverse_distances(offsets: Floats, softening: float) -> Floats:
    inverses: Floats = ((offsets**2).sum(axis=-1) + softening**2 + MIN_SQUARED) ** -0.5
    return inverses


def _in_attractor(field: Attractor, matter: _Masses) -> float:
    source, pulled = field.position, np.ones(len(matter.masses), bool)
    if isinstance(source, Body):
        pulled, source = matter.slots != source._slot, source.center_of_mass
    depths = _inverse_distances(matter.positions - source, field.softening)
    if field.region is not None:
        # Zero where the region reaches farthest, so that nothing jumps at the rim of a disc.
        pieces = field.region.pieces
        reach = max((end - source).length + p.radius for p in pieces for end in p.vertices)
        depths -= _inverse_distances(np.array([reach, 0.0]), field.softening)
        pulled &= holds(field.region, matter.positions)
    return -field.strength * float(matter.masses[pulled] @ depths[pulled])


def _in_mutual_gravity(core: Core, field: MutualGravity, matter: _Masses) -> float:
    """Bodies attract each other and particles. Particles attract nothing."""
    # Put the tree back afterwards, since a callback may be reading this in the middle of a step.
    tree = {name: core.memory.rows(name).copy() for name in ("fields.point_masses", "fields.nodes")}
    energy, rigid = -binding_energy(core.state, field._slot - 1), matter.slots != NONE
    for name, rows in tree.items():
        core.memory.resize(name, len(rows))[:] = rows
    if not rigid.all():
        positions, masses = matter.positions[~rigid], matter.masses[~rigid]
        for center, mass in zip(matter.positions[rigid], matter.masses[rigid], strict=True):
            depths = _inverse_distances(positions - center, field.softening)
            energy -= field.G * float(mass * masses @ depths)
    return energy


def _complex(pairs: NDArray[Any]) -> NDArray[np.complex128]:
    """Vectors as complex numbers, which a product rotates."""
    numbers: NDArray[np.complex128] = pairs @ np.array([1, 1j])
    return numbers


def _anchors(bodies: NDArray[Any], local: NDArray[Any]) -> NDArray[np.complex128]:
    arms = _complex(local - bodies["local_center"]) * _complex(bodies["pose"]["rotation"])
    return _complex(bodies["pose"]["center"]) + arms


def _in_springs(core: Core) -> float:
    """Hooke's ½kx², where x is the joint's free coordinate: a length, translation or angle."""
    joints = core.memory.rows("joints.rows")
    joints = joints[joints["active"] & (joints["settings"]["stiffness"] > 0)]
    if not len(joints):
        return 0.0
    settings, a, b = joints["settings"], core.rows[joints["a"]], core.rows[joints["b"]]
    gap = _anchors(b, settings["local_b"]) - _anchors(a, settings["local_a"])
    line = _complex(settings["line_a"]) * _complex(a["pose"]["rotation"])
    kinds = 1 << joints["kind"].astype(np.int64)
    stretches = np.select(
        [kinds & IS_ANGULAR != 0, kinds & HOLDS_LINE != 0],
        [b["angle"] - a["angle"] - settings["reference"], (gap * line.conj()).real],
        np.abs(gap) - settings["target"],
    )
    inverse_masses = np.where(joints["per_mass"], a["inverse_mass"] + b["inverse_mass"], 1.0)
    moves = inverse_masses > 0
    return float((settings["stiffness"][moves] / inverse_masses[moves]) @ stretches[moves] ** 2) / 2
