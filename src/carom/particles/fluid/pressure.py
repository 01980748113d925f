"""Finds the pressures that keep every particle's volume.

Each particle is a one-sided constraint on velocities, like a contact: its fullness may not rise
past 1. As in DFSPH (Bender and Koschier 2015), pressures start from those of the last sub-step.
"""

from carom.native.formula import Vecs, spread
from carom.native.gather import gather, scatter
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import clamp, dot, if_positive, larger
from carom.particles.fluid.bodies import hold_grounded, lean_on_props, strike, velocity_at
from carom.particles.fluid.coarse import spread_pressure
from carom.state.fluids import Bundle, Fluids

SWEEPS = 2
STIFFEST = 3.0
"""A bound on how much more any pattern of pressures does than each particle's own would."""


@inline
def _squeeze(fluids: Fluids, bundle: Bundle, velocity: Vecs) -> Lanes:
    """The rate at which particles are losing volume that they should keep."""
    rim = gather(fluids.rims, bundle.own)
    rate = bundle.bias + dot(rim.gradient, velocity) - rim.flux
    for index in range(bundle.start, bundle.stop):
        link = fluids.links[index]
        rate += dot(link.gradient, velocity - gather(fluids.motions, link.others).velocity)
    return rate  # type: ignore[no-any-return]


@kernel
def _note_fluxes(fluids: Fluids, sign: float) -> None:
    """Add to the rims, or take from them, the room that dynamic bodies are making."""
    for index in fluids.movers:
        near = fluids.nears[index]
        velocity = velocity_at(fluids.solids[near.solid], near.arm)
        fluids.rims[near.bead].flux += sign * dot(near.gradient, velocity)


@kernel
def press_bodies(fluids: Fluids, h: float) -> None:
    """Apply each particle's whole pressure to the bodies that it touches."""
    for index in fluids.movers:
        near = fluids.nears[index]
        impulse = near.gradient * (h * fluids.motions[near.bead].pressure)
        strike(fluids.solids[near.solid], near.arm, impulse)
    lean_on_props(fluids)


@kernel
def _push_bodies(fluids: Fluids, h: float) -> None:
    """Apply each particle's `push` likewise, and keep the rims up with the bodies' velocities."""
    _note_fluxes(fluids, -1.0)
    for index in fluids.movers:
        near = fluids.nears[index]
        impulse = near.gradient * (h * fluids.motions[near.bead].push)
        strike(fluids.solids[near.solid], near.arm, impulse)
    hold_grounded(fluids)
    lean_on_props(fluids)
    _note_fluxes(fluids, 1.0)


@kernel
def _apply_pushes(fluids: Fluids, h: float) -> None:
    for bundle in fluids.bundles:
        motion = gather(fluids.motions, bundle.own)
        push = motion.push
        force = gather(fluids.rims, bundle.own).gradient * push
        for index in range(bundle.start, bundle.stop):
            link = fluids.links[index]
            force += link.gradient * (push + gather(fluids.motions, link.others).push)
        scatter(motion, motion.velocity - force * (bundle.inverse_mass * h), push, motion.pressure)
    _push_bodies(fluids, h)


@kernel
def _push_smoothly(fluids: Fluids, h: float) -> None:
    for bundle in fluids.bundles:
        motion, need = gather(fluids.motions, bundle.own), gather(fluids.needs, bundle.own)
        squeeze = _squeeze(fluids, bundle, motion.velocity)
        # Neither the surface nor a particle at its ceiling can take more pressure.
        bundle.surface = larger(bundle.surface, motion.pressure - 0.999 * bundle.ceiling)
        leak = if_positive(bundle.surface, bundle.compliance, bundle.leak)
        scatter(need, need.shift, if_positive(bundle.surface, 0.0, squeeze), leak)
    spread_pressure(fluids, h)
    for bundle in fluids.bundles:
        motion = gather(fluids.motions, bundle.own)
        wanted = motion.pressure + if_positive(bundle.surface, 0.0, motion.push)
        pressure = clamp(wanted, 0.0, bundle.ceiling)
        scatter(motion, motion.velocity, pressure - motion.pressure, pressure)


@kernel
def solve_pressure(fluids: Fluids, h: float) -> None:
    """One coarse correction, then Jacobi sweeps with Chebyshev's weights (Lottes 2023)."""
    _note_fluxes(fluids, 1.0)
    _push_smoothly(fluids, h)
    _apply_pushes(fluids, h)
    for sweep in range(SWEEPS):
        momentum = max(2 * sweep - 1, 0) / (2 * sweep + 3)
        gain = spread((8 * sweep + 4) / (2 * sweep + 3) / (STIFFEST * h))
        for bundle in fluids.bundles:
            motion = gather(fluids.motions, bundle.own)
            squeeze = _squeeze(fluids, bundle, motion.velocity)
            push = motion.push * momentum + squeeze * gain / bundle.compliance
            pressure = clamp(motion.pressure + push, 0.0, bundle.ceiling)
            scatter(motion, motion.velocity, pressure - motion.pressure, pressure)
        _apply_pushes(fluids, h)
