"""Viscosity within the fluid and against boundaries, XSPH smoothing, and particle shifting."""

import math

from carom.engine.fluids.density import MAX_CROWDING
from carom.engine.fluids.rigid_coupling import apply_impulse, inverse_mass_at, velocity_at
from carom.engine.state.fluids import Fluids, ParticleBatch
from carom.engine.state.world import State
from carom.native.formula import VecW, splat
from carom.native.gather import gather, lane_of, positive_mask, scatter
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot, maximum, minimum, perp

XSPH_RATE = 8.0
"""The rate, per second, at which XSPH evens out the velocities of neighbours, even in water."""
PRESSURE_XSPH = 0.25
"""More smoothing in each sub-step, for pressures that would shake particles faster than that."""
CLUSTER_DAMPING = 0.25
"""The same between crushed particles. Undamped, a tight cluster shakes and never parts."""
SHIFT_RATE = 10.0
"""The rate, per second, at which clustered particles are shifted apart without gaining speed."""
MAX_DECAY_RATE = 16.0
"""A bound on the decay rate of any pattern of velocities, in viscosity over spacing squared."""
MAX_TOTAL_WEIGHT = 2.2
"""Neighbours' weights that sum to more than this are scaled down, to keep within that bound."""


@inline
def _damp_pairs(fluids: Fluids, batch: ParticleBatch, lane: int) -> None:
    row = batch.indices[lane]
    motion, own = fluids.velocities[row], fluids.constants[row].inverse_mass
    for index in range(batch.start, batch.stop):
        neighbor = fluids.neighbors[index].indices[lane]
        other, theirs = fluids.velocities[neighbor], fluids.constants[neighbor].inverse_mass
        share = min(CLUSTER_DAMPING * lane_of(fluids.weights[index], lane), 1.0)
        impulse = (other.velocity - motion.velocity) * (share / (own + theirs))
        motion.velocity += impulse * own
        other.velocity -= impulse * theirs


@kernel
def damp_clusters(fluids: Fluids) -> None:
    """Smooth the velocities of crushed particles a pair at a time, which is stable at any density.

    `xsph` would have to scale so many weights down, and that loses momentum.
    """
    for batch in fluids.batches:
        crowding = gather(fluids.velocities, batch.indices).delta_pressure
        # A spare lane has no inverse mass.
        crushed = positive_mask((crowding - 0.99 * MAX_CROWDING) * batch.inverse_mass)
        for lane in range(WIDTH if crushed else 0):
            if crushed >> lane & 1:
                _damp_pairs(fluids, batch, lane)


@kernel
def xsph(fluids: Fluids, h: float) -> None:
    """Smooth the velocities of neighbours, and find a shift for those that are too close."""
    zero, blend = splat(0.0), min(XSPH_RATE * h, 0.2)
    for batch in fluids.batches:
        motion, total = gather(fluids.velocities, batch.indices), zero
        velocity, excess, own = motion.velocity, motion.delta_pressure, batch.inverse_mass
        pressure, softness = motion.pressure, own * (0.5 * h * h)
        change = VecW(zero, zero)
        crowding = gather(fluids.boundary_sums, batch.indices).gradient * excess
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            other, weight = gather(fluids.velocities, neighbor.indices), fluids.weights[index]
            if fluids.mixed:
                theirs = gather(fluids.constants, neighbor.indices).inverse_mass
                lightest = maximum(maximum(own, theirs), 1e-30)
                weight, softness = weight * own / lightest, lightest * (0.5 * h * h)
            strain = minimum((pressure + other.pressure) * softness, 1.0)
            weight *= blend + PRESSURE_XSPH * strain * strain
            total += weight
            change += (other.velocity - velocity) * weight
            crowding += neighbor.gradient * (excess + other.delta_pressure)
        batch.change = change / maximum(total * 1.3, 1.0)
        shift = crowding * -min(SHIFT_RATE * h, 0.3)
        scatter(gather(fluids.source_terms, batch.indices), shift, zero, zero)
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.indices)
        scatter(motion, motion.velocity + batch.change, zero, motion.pressure)
        batch.delta_velocity += batch.change


@kernel
def _shear(fluids: Fluids, h: float) -> None:
    """Find the change of velocity that viscous forces would make in the time `h`."""
    zero = splat(0.0)
    for batch in fluids.batches:
        constants = gather(fluids.constants, batch.indices)
        boundary = gather(fluids.boundary_sums, batch.indices)
        velocity, change = gather(fluids.velocities, batch.indices).velocity, VecW(zero, zero)
        own = constants.viscosity / maximum(batch.inverse_mass * constants.volume, 1e-30)
        shared, total = 2.0 * own, zero
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            if fluids.mixed:
                kind = gather(fluids.constants, neighbor.indices)
                theirs = kind.viscosity / maximum(kind.inverse_mass * kind.volume, 1e-30)
                shared = 4.0 * own * (theirs / maximum(own + theirs, 1e-30))
            other = gather(fluids.velocities, neighbor.indices).velocity
            change += (other - velocity) * (fluids.weights[index] * shared)
            total += fluids.weights[index]
        change *= batch.inverse_mass / maximum(total / MAX_TOTAL_WEIGHT, 1.0)
        batch.change = (change + boundary.boundary_velocity - velocity * boundary.drag_weight) * h


@kernel
def diffuse(world: State, h: float) -> None:
    """Apply viscosity. By Legendre's recurrence n passes are as stable as n² / 2 plain ones.

    This is the RKL1 method of Meyer, Balsara and Aslam (2012).
    """
    fluids, rate = world.fluids, 0.0
    for material in fluids.materials:
        if material.spacing > 0:
            rate = max(rate, MAX_DECAY_RATE * material.viscosity / material.spacing**2)
    if rate == 0:
        return
    rate *= 2.0 if fluids.mixed else 1.0
    passes = max(math.ceil(math.sqrt(rate * h + 0.25) - 0.5), 1)
    share = 2 / (passes * (passes + 1))
    # Forces act within the passes, not before them, or thick fluid would not balance them.
    for batch in fluids.batches:
        motion = gather(fluids.velocities, batch.indices)
        scatter(
            motion, motion.velocity - batch.delta_velocity, motion.delta_pressure, motion.pressure
        )
    for n in range(1, passes + 1):
        _shear(fluids, h * share)
        for batch in fluids.batches:
            motion = gather(fluids.velocities, batch.indices)
            present = motion.velocity
            velocity = present + (batch.change + batch.delta_velocity * share) * ((2 * n - 1) / n)
            if n > 1:
                velocity += (present - batch.previous_velocity) * ((n - 1) / n)
            batch.previous_velocity = present
            scatter(motion, velocity, motion.delta_pressure, motion.pressure)

    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        proxy, motion = fluids.proxies[contact.proxy], fluids.velocities[contact.particle]
        own, tangent = fluids.constants[contact.particle].inverse_mass, perp(contact.normal)
        slip = dot(motion.velocity - velocity_at(proxy, contact.arm), tangent)
        slip += world.shapes[contact.shape].surface_speed
        drag = contact.drag_weight * h / own
        inverse_mass = own + inverse_mass_at(proxy, contact.arm, tangent)
        impulse = tangent * (slip * drag / (1 + drag * inverse_mass))
        motion.velocity -= impulse * own
        apply_impulse(proxy, contact.arm, impulse)
