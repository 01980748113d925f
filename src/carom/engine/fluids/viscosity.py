"""Friction within the fluid and against solids, and the easing apart of crowded particles."""

import math

from carom.engine.fluids.rigid_coupling import mobility, strike, velocity_at
from carom.engine.state.fluids import Fluids
from carom.engine.state.world import State
from carom.native.formula import VecW, splat
from carom.native.gather import gather, scatter
from carom.native.kernel import kernel
from carom.native.maths import dot, maximum, minimum, perp

SMOOTHING = 8.0
"""The rate, per second, at which even water evens out the velocities of neighbours."""
CALMING = 0.25
"""More of the same in each sub-step, for pressures that would shake particles faster than that."""
EASING = 10.0
"""The rate, per second, at which crowded particles move apart without gaining speed."""
FASTEST_DIFFUSION = 16.0
"""A bound on the decay rate of any pattern of velocities, in viscosity over spacing squared."""
CROWDED = 2.2
"""Links that weigh more than this in all are weakened, to keep within that bound."""


@kernel
def xsph(fluids: Fluids, h: float) -> None:
    """Damp the jostling of neighbours, and find a shift for those that are too close."""
    zero, blend = splat(0.0), min(SMOOTHING * h, 0.2)
    for batch in fluids.batches:
        motion, total = gather(fluids.velocities, batch.own), zero
        velocity, excess, own = motion.velocity, motion.push, batch.inverse_mass
        pressure, softness = motion.pressure, own * (0.5 * h * h)
        drift, crowding = (
            VecW(zero, zero),
            gather(fluids.boundary_sums, batch.own).gradient * excess,
        )
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            other, weight = gather(fluids.velocities, neighbor.others), fluids.weights[index]
            if fluids.mixed:
                theirs = gather(fluids.constants, neighbor.others).inverse_mass
                lightest = maximum(maximum(own, theirs), 1e-30)
                weight, softness = weight * own / lightest, lightest * (0.5 * h * h)
            strain = minimum((pressure + other.pressure) * softness, 1.0)
            weight *= blend + CALMING * strain * strain
            total += weight
            drift += (other.velocity - velocity) * weight
            crowding += neighbor.gradient * (excess + other.push)
        batch.change = drift / maximum(total * 1.3, 1.0)
        scatter(
            gather(fluids.source_terms, batch.own), crowding * -min(EASING * h, 0.3), zero, zero
        )
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.own)
        scatter(motion, motion.velocity + batch.change, zero, motion.pressure)
        batch.delta_velocity += batch.change


@kernel
def _shear(fluids: Fluids, h: float) -> None:
    """Find the change of velocity that viscous forces would make in the time `h`."""
    zero = splat(0.0)
    for batch in fluids.batches:
        constants, boundary = (
            gather(fluids.constants, batch.own),
            gather(fluids.boundary_sums, batch.own),
        )
        velocity, drift = gather(fluids.velocities, batch.own).velocity, VecW(zero, zero)
        own = constants.viscosity / maximum(batch.inverse_mass * constants.volume, 1e-30)
        shared, total = 2.0 * own, zero
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            if fluids.mixed:
                kind = gather(fluids.constants, neighbor.others)
                theirs = kind.viscosity / maximum(kind.inverse_mass * kind.volume, 1e-30)
                shared = 4.0 * own * (theirs / maximum(own + theirs, 1e-30))
            other = gather(fluids.velocities, neighbor.others).velocity
            drift += (other - velocity) * (fluids.weights[index] * shared)
            total += fluids.weights[index]
        drift *= batch.inverse_mass / maximum(total / CROWDED, 1.0)
        batch.change = (drift + boundary.boundary_velocity - velocity * boundary.drag_weight) * h


@kernel
def diffuse(world: State, h: float) -> None:
    """Apply viscosity. By Legendre's recurrence n passes are as stable as n² / 2 plain ones.

    This is the RKL1 method of Meyer, Balsara and Aslam (2012).
    """
    fluids, rate = world.fluids, 0.0
    for material in fluids.materials:
        if material.spacing > 0:
            rate = max(rate, FASTEST_DIFFUSION * material.viscosity / material.spacing**2)
    if rate == 0:
        return
    rate *= 2.0 if fluids.mixed else 1.0
    passes = max(math.ceil(math.sqrt(rate * h + 0.25) - 0.5), 1)
    share = 2 / (passes * (passes + 1))
    # Forces act within the passes, not before them, or thick fluid would not balance them.
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.own)
        scatter(motion, motion.velocity - batch.delta_velocity, motion.push, motion.pressure)
    for n in range(1, passes + 1):
        _shear(fluids, h * share)
        for batch in fluids.batches:
            motion = gather(fluids.velocities, batch.own)
            present = motion.velocity
            velocity = present + (batch.change + batch.delta_velocity * share) * ((2 * n - 1) / n)
            if n > 1:
                velocity += (present - batch.earlier) * ((n - 1) / n)
            batch.earlier = present
            scatter(motion, velocity, motion.push, motion.pressure)

    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        proxy, motion = fluids.proxies[contact.proxy], fluids.velocities[contact.particle]
        own, along = fluids.constants[contact.particle].inverse_mass, perp(contact.normal)
        slip = dot(motion.velocity - velocity_at(proxy, contact.arm), along)
        slip += world.shapes[contact.shape].surface_speed
        grip = contact.drag_weight * h / own
        impulse = along * (slip * grip / (1 + grip * (own + mobility(proxy, contact.arm, along))))
        motion.velocity -= impulse * own
        strike(proxy, contact.arm, impulse)
