"""Finds the pressures that keep every particle's volume.

Each particle is a one-sided constraint on velocities, like a contact: its density may not rise
past 1. As in DFSPH (Bender and Koschier 2015), pressures are warm started from the last sub-step.
"""

from carom.engine.fluids.coarse_grid import solve_coarse
from carom.engine.fluids.jamming import solve_jams
from carom.engine.fluids.rigid_coupling import (
    apply_impulse,
    solve_supports,
    solve_touching_contacts,
    velocity_at,
)
from carom.engine.state.fluids import Fluids, ParticleBatch
from carom.native.formula import VecW, splat
from carom.native.gather import gather, scatter
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import clamp, dot, if_positive, maximum

ITERATIONS = 2
"""Few are needed, as the coarse grid removes the smooth part of the error."""
MAX_EIGENVALUE = 3.0
"""A bound on the eigenvalues of the pressure system, once it is scaled by its diagonal."""


@inline
def _compression_rate(fluids: Fluids, batch: ParticleBatch, velocity: VecW) -> Lanes:
    """The rate at which particles are losing volume that they should keep."""
    boundary = gather(fluids.boundary_sums, batch.indices)
    rate = batch.bias + dot(boundary.gradient, velocity) - boundary.flux
    for index in range(batch.start, batch.stop):
        neighbor = fluids.neighbors[index]
        other = gather(fluids.velocities, neighbor.indices)
        rate += dot(neighbor.gradient, velocity - other.velocity)
    return rate  # type: ignore[no-any-return]


@kernel
def _add_fluxes(fluids: Fluids, sign: float) -> None:
    """Add to `boundary_sums`, or take from them, the flux of the dynamic bodies."""
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        velocity = velocity_at(fluids.proxies[contact.proxy], contact.arm)
        fluids.boundary_sums[contact.particle].flux += sign * dot(contact.gradient, velocity)


@kernel
def apply_pressure_to_bodies(fluids: Fluids, h: float) -> None:
    """Apply each particle's whole pressure to the bodies that it touches."""
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        impulse = contact.gradient * (h * fluids.velocities[contact.particle].pressure)
        apply_impulse(fluids.proxies[contact.proxy], contact.arm, impulse)
    solve_supports(fluids)


@kernel
def _apply_delta_to_bodies(fluids: Fluids, h: float) -> None:
    """Apply each particle's `delta_pressure` likewise, and keep the fluxes up to date."""
    _add_fluxes(fluids, -1.0)
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        impulse = contact.gradient * (h * fluids.velocities[contact.particle].delta_pressure)
        apply_impulse(fluids.proxies[contact.proxy], contact.arm, impulse)
    solve_jams(fluids)
    solve_touching_contacts(fluids)
    solve_supports(fluids)
    _add_fluxes(fluids, 1.0)


@kernel
def _apply_delta_pressure(fluids: Fluids, h: float) -> None:
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.indices)
        delta = motion.delta_pressure
        force = gather(fluids.boundary_sums, batch.indices).gradient * delta
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            other = gather(fluids.velocities, neighbor.indices)
            force += neighbor.gradient * (delta + other.delta_pressure)
        scatter(motion, motion.velocity - force * (batch.inverse_mass * h), delta, motion.pressure)
    _apply_delta_to_bodies(fluids, h)


@kernel
def _coarse_correction(fluids: Fluids, h: float) -> None:
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.indices)
        source = gather(fluids.source_terms, batch.indices)
        compression = _compression_rate(fluids, batch, motion.velocity)
        # Neither the surface nor a particle at `max_pressure` can take more pressure.
        batch.surface = maximum(batch.surface, motion.pressure - 0.999 * batch.max_pressure)
        compliance = if_positive(batch.surface, batch.compliance, batch.surface_compliance)
        scatter(source, source.shift, if_positive(batch.surface, 0.0, compression), compliance)
    solve_coarse(fluids, h)
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.indices)
        wanted = motion.pressure + if_positive(batch.surface, 0.0, motion.delta_pressure)
        pressure = clamp(wanted, 0.0, batch.max_pressure)
        scatter(motion, motion.velocity, pressure - motion.pressure, pressure)


@kernel
def solve_pressure(fluids: Fluids, h: float) -> None:
    """One coarse correction, then Jacobi iterations with Chebyshev's weights (Lottes 2023)."""
    _add_fluxes(fluids, 1.0)
    _coarse_correction(fluids, h)
    _apply_delta_pressure(fluids, h)
    for iteration in range(ITERATIONS):
        momentum = max(2 * iteration - 1, 0) / (2 * iteration + 3)
        relaxation = splat((8 * iteration + 4) / (2 * iteration + 3) / (MAX_EIGENVALUE * h))
        for batch in fluids.batches:
            motion = gather(fluids.velocities, batch.indices)
            compression = _compression_rate(fluids, batch, motion.velocity)
            delta = motion.delta_pressure * momentum + compression * relaxation / batch.compliance
            pressure = clamp(motion.pressure + delta, 0.0, batch.max_pressure)
            scatter(motion, motion.velocity, pressure - motion.pressure, pressure)
        _apply_delta_pressure(fluids, h)
