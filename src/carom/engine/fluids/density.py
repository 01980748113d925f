"""Each particle's SPH density, relative to that at rest, and its gradient."""

from carom.engine.fluids.sph_kernel import SELF_DENSITY, SUPPORT_RADIUS, wendland, wendland_slope
from carom.engine.state.fluids import Fluids
from carom.native.formula import VecW, splat
from carom.native.gather import gather, scatter
from carom.native.kernel import kernel
from carom.native.maths import clamp, dot, if_positive, length, maximum, minimum

SURFACE_DEFICIT = 0.03
"""A particle whose density is below 1 by more than this is at the free surface."""
SHIFT_EXCESS = 0.08
"""One whose density is above 1 by more than this is shifted away from its neighbours."""
MAX_CROWDING = 0.3
"""The most excess past that which counts towards the shift."""
RECOVERY_RATE, MAX_EXPANSION_RATE = 2.5, 0.3
"""Errors of volume decay at the first rate. The second keeps crushed water from exploding."""
WALL_EXPANSION_RATE = 8.0
"""Added to that limit, times the density that walls give. Crushed particles gather in a string
along a wall, and a layer so thin can swell quickly without throwing anything."""
MAX_PRESSURE = 1.5
"""The most pressure, in density times the square of a spacing per sub-step, that is stable."""
CRUSH_EXCESS = 0.15
"""Fluid that is compressed by more than this pushes back with little more than its weight."""
IMMISCIBILITY = 0.15
"""Particles of unlike fluids add this much more to each other's density, and so do not mix."""
SAFETY_FACTOR = 3.0
"""The coarse grid overshoots unless the compliance of uneven packing is scaled up by this."""


@kernel
def compute_density(fluids: Fluids, h: float) -> None:
    """Fill in the neighbours and batches, and apply gravity and the last sub-step's pressure.

    Leaves each particle's excess of density in its `delta_pressure`, for `xsph`.
    """
    zero, stable_limit = splat(0.0), minimum(MAX_PRESSURE / (h * h), 1e30)
    crushed_limit = clamp(2 * fluids.max_pressure_rate_sq, 0.02 * stable_limit, stable_limit)
    for batch in fluids.batches:
        split = gather(fluids.split_positions, batch.indices)
        constants = gather(fluids.constants, batch.indices)
        motion = gather(fluids.velocities, batch.indices)
        boundary = gather(fluids.boundary_sums, batch.indices)
        hi, lo, spacing, volume = split.hi, split.lo, constants.spacing, constants.volume
        pressure = motion.pressure
        density, compliance = SELF_DENSITY + boundary.density, zero
        gradient, force = boundary.gradient, VecW(zero, zero)

        scale, share = 1.0 / (SUPPORT_RADIUS * spacing), splat(SELF_DENSITY)
        inverse_mass = batch.inverse_mass
        inverse_density = maximum(batch.inverse_mass * volume, 1e-12)
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            if fluids.mixed:
                theirs = gather(fluids.constants, neighbor.indices)
                scale = (2 / SUPPORT_RADIUS) / (spacing + theirs.spacing)
                share = (
                    (SELF_DENSITY * SUPPORT_RADIUS * SUPPORT_RADIUS) * theirs.volume * scale * scale
                )
                inverse_mass = theirs.inverse_mass
                contrast = (inverse_mass * theirs.volume - inverse_density) / inverse_density
                share *= 1.0 + IMMISCIBILITY * minimum(contrast * contrast * 1e6, 1.0)
            other = gather(fluids.split_positions, neighbor.indices)
            offset = (other.hi - hi) + (other.lo - lo)
            q = minimum(length(offset) * scale, 1.0)
            density += share * wendland(q)
            fluids.weights[index] = weight = (volume * scale * scale * share) * wendland_slope(q)
            neighbor.gradient = slope = offset * weight
            gradient += slope
            compliance += dot(slope, slope) * inverse_mass
            force += slope * gather(fluids.velocities, neighbor.indices).pressure

        force += gradient * pressure
        compliance += dot(gradient, gradient) * batch.inverse_mass + 0.4 * boundary.inverse_mass
        imbalance = 2.0 * gradient - boundary.gradient
        batch.surface_compliance = (
            dot(imbalance, imbalance) * batch.inverse_mass * SAFETY_FACTOR + boundary.inverse_mass
        )
        excess = density - 1.0
        deficit = minimum(excess + SURFACE_DEFICIT, 0.0)
        fastest = MAX_EXPANSION_RATE * density + WALL_EXPANSION_RATE * boundary.density
        recovery = clamp(excess * RECOVERY_RATE, -1.0, fastest)
        batch.bias = volume * (deficit / h + recovery)
        batch.surface = if_positive(pressure, 0.0, -deficit)
        batch.compliance = maximum(compliance, 0.1 * volume * batch.inverse_mass + 1e-30)
        crushed = clamp((excess - CRUSH_EXCESS) / CRUSH_EXCESS, 0.0, 1.0)
        limit = stable_limit + (crushed_limit - stable_limit) * crushed
        limit /= maximum(density - CRUSH_EXCESS, 1.0)  # the pressures of a cluster add up
        batch.max_pressure = minimum(limit / batch.inverse_mass, 1e25)
        batch.delta_velocity = (batch.external_accel - force * batch.inverse_mass) * h
        crowding = clamp(excess - SHIFT_EXCESS, 0.0, MAX_CROWDING)
        scatter(motion, motion.velocity + batch.delta_velocity, crowding, pressure)
