"""Finds the pressures that keep every particle's volume.

Each particle is a one-sided constraint on velocities, like a contact: its fullness may not rise
past 1. As in DFSPH (Bender and Koschier 2015), pressures start from those of the last sub-step.
"""

from carom.engine.fluids.coarse_grid import solve_coarse
from carom.engine.fluids.rigid_coupling import hold_grounded, solve_supports, strike, velocity_at
from carom.engine.state.fluids import Fluids, ParticleBatch
from carom.native.formula import VecW, splat
from carom.native.gather import gather, scatter
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import clamp, dot, if_positive, maximum

SWEEPS = 2
STIFFEST = 3.0
"""A bound on how much more any pattern of pressures does than each particle's own would."""


@inline
def _squeeze(fluids: Fluids, batch: ParticleBatch, velocity: VecW) -> Lanes:
    """The rate at which particles are losing volume that they should keep."""
    boundary = gather(fluids.boundary_sums, batch.own)
    rate = batch.bias + dot(boundary.gradient, velocity) - boundary.flux
    for index in range(batch.start, batch.stop):
        neighbor = fluids.neighbors[index]
        rate += dot(
            neighbor.gradient, velocity - gather(fluids.velocities, neighbor.others).velocity
        )
    return rate  # type: ignore[no-any-return]


@kernel
def _note_fluxes(fluids: Fluids, sign: float) -> None:
    """Add to the rims, or take from them, the room that dynamic bodies are making."""
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        velocity = velocity_at(fluids.proxies[contact.proxy], contact.arm)
        fluids.boundary_sums[contact.particle].flux += sign * dot(contact.gradient, velocity)


@kernel
def press_bodies(fluids: Fluids, h: float) -> None:
    """Apply each particle's whole pressure to the bodies that it touches."""
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        impulse = contact.gradient * (h * fluids.velocities[contact.particle].pressure)
        strike(fluids.proxies[contact.proxy], contact.arm, impulse)
    solve_supports(fluids)


@kernel
def _push_bodies(fluids: Fluids, h: float) -> None:
    """Apply each particle's `push` likewise, and keep the rims up with the bodies' velocities."""
    _note_fluxes(fluids, -1.0)
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        impulse = contact.gradient * (h * fluids.velocities[contact.particle].push)
        strike(fluids.proxies[contact.proxy], contact.arm, impulse)
    hold_grounded(fluids)
    solve_supports(fluids)
    _note_fluxes(fluids, 1.0)


@kernel
def _apply_pushes(fluids: Fluids, h: float) -> None:
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.own)
        push = motion.push
        force = gather(fluids.boundary_sums, batch.own).gradient * push
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            force += neighbor.gradient * (push + gather(fluids.velocities, neighbor.others).push)
        scatter(motion, motion.velocity - force * (batch.inverse_mass * h), push, motion.pressure)
    _push_bodies(fluids, h)


@kernel
def _push_smoothly(fluids: Fluids, h: float) -> None:
    for batch in fluids.batches:
        motion, source = (
            gather(fluids.velocities, batch.own),
            gather(fluids.source_terms, batch.own),
        )
        squeeze = _squeeze(fluids, batch, motion.velocity)
        # Neither the surface nor a particle at its ceiling can take more pressure.
        batch.surface = maximum(batch.surface, motion.pressure - 0.999 * batch.ceiling)
        leak = if_positive(batch.surface, batch.compliance, batch.surface_compliance)
        scatter(source, source.shift, if_positive(batch.surface, 0.0, squeeze), leak)
    solve_coarse(fluids, h)
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.own)
        wanted = motion.pressure + if_positive(batch.surface, 0.0, motion.push)
        pressure = clamp(wanted, 0.0, batch.ceiling)
        scatter(motion, motion.velocity, pressure - motion.pressure, pressure)


@kernel
def solve_pressure(fluids: Fluids, h: float) -> None:
    """One coarse correction, then Jacobi sweeps with Chebyshev's weights (Lottes 2023)."""
    _note_fluxes(fluids, 1.0)
    _push_smoothly(fluids, h)
    _apply_pushes(fluids, h)
    for sweep in range(SWEEPS):
        momentum = max(2 * sweep - 1, 0) / (2 * sweep + 3)
        gain = splat((8 * sweep + 4) / (2 * sweep + 3) / (STIFFEST * h))
        for batch in fluids.batches:
            motion = gather(fluids.velocities, batch.own)
            squeeze = _squeeze(fluids, batch, motion.velocity)
            push = motion.push * momentum + squeeze * gain / batch.compliance
            pressure = clamp(motion.pressure + push, 0.0, batch.ceiling)
            scatter(motion, motion.velocity, pressure - motion.pressure, pressure)
        _apply_pushes(fluids, h)
