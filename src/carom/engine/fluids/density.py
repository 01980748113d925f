"""Measures how full each particle's surroundings are, and how that changes as particles move."""

from carom.engine.fluids.sph_kernel import OWN_SHARE, REACH, bump, steepness
from carom.engine.state.fluids import Fluids
from carom.native.formula import VecW, splat
from carom.native.gather import gather, scatter
from carom.native.kernel import kernel
from carom.native.maths import clamp, dot, if_positive, length, maximum, minimum

SLACK = 0.03
"""A particle that is short of full by more than this is free to close the gap."""
CROWDING = 0.08
"""One that is too full by more than this is eased out of the crowd."""
RECOVERY, FASTEST_SWELLING = 2.5, 0.3
"""Errors of volume decay at the first rate. The second keeps crushed water from exploding."""
CEILING = 1.5
"""The most pressure, in density times the square of a spacing per sub-step, that is stable."""
CRUSH = 0.15
"""Fluid that is too full by more than this pushes back with little more than its weight."""
AVERSION = 0.15
"""Fluids of different densities crowd each other by this much more, and so do not mix."""
CAUTION = 3.0
"""The coarse grid overshoots unless it is told, with a margin, how uneven the packing is."""


@kernel
def compute_density(fluids: Fluids, h: float) -> None:
    """Fill in the links and bundles, and apply gravity and the last sub-step's pressure.

    Leaves each particle's excess of fullness in its `push`.
    """
    zero, firm = splat(0.0), minimum(CEILING / (h * h), 1e30)
    yielding = clamp(2 * fluids.max_pressure_rate_sq, 0.02 * firm, firm)
    for batch in fluids.batches:
        place, constants = (
            gather(fluids.split_positions, batch.own),
            gather(fluids.constants, batch.own),
        )
        motion, boundary = (
            gather(fluids.velocities, batch.own),
            gather(fluids.boundary_sums, batch.own),
        )
        rough, rest, spacing, volume = place.rough, place.rest, constants.spacing, constants.volume
        pressure = motion.pressure
        fullness, compliance = OWN_SHARE + boundary.density, zero
        gradient, force = boundary.gradient, VecW(zero, zero)

        scale, share = 1.0 / (REACH * spacing), splat(OWN_SHARE)
        inverse_mass, lightness = batch.inverse_mass, maximum(batch.inverse_mass * volume, 1e-12)
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            if fluids.mixed:
                kind = gather(fluids.constants, neighbor.others)
                scale = (2 / REACH) / (spacing + kind.spacing)
                share = (OWN_SHARE * REACH * REACH) * kind.volume * scale * scale
                inverse_mass = kind.inverse_mass
                contrast = (inverse_mass * kind.volume - lightness) / lightness
                share *= 1.0 + AVERSION * minimum(contrast * contrast * 1e6, 1.0)
            other = gather(fluids.split_positions, neighbor.others)
            offset = (other.rough - rough) + (other.rest - rest)
            q = minimum(length(offset) * scale, 1.0)
            fullness += share * bump(q)
            fluids.weights[index] = weight = (volume * scale * scale * share) * steepness(q)
            neighbor.gradient = slope = offset * weight
            gradient += slope
            compliance += dot(slope, slope) * inverse_mass
            force += slope * gather(fluids.velocities, neighbor.others).pressure

        force += gradient * pressure
        compliance += dot(gradient, gradient) * batch.inverse_mass + 0.4 * boundary.inverse_mass
        imbalance = 2.0 * gradient - boundary.gradient
        batch.surface_compliance = (
            dot(imbalance, imbalance) * batch.inverse_mass * CAUTION + boundary.inverse_mass
        )
        excess = fullness - 1.0
        room = minimum(excess + SLACK, 0.0)
        batch.bias = volume * (room / h + clamp(excess * RECOVERY, -1.0, FASTEST_SWELLING))
        batch.surface = if_positive(pressure, 0.0, -room)
        batch.compliance = maximum(compliance, 0.1 * volume * batch.inverse_mass + 1e-30)
        crushed = clamp((excess - CRUSH) / CRUSH, 0.0, 1.0)
        ceiling = firm + (yielding - firm) * crushed
        ceiling /= maximum(fullness - CRUSH, 1.0)  # a crowd adds up its pushes
        batch.ceiling = minimum(ceiling / batch.inverse_mass, 1e25)
        batch.delta_velocity = (batch.external_accel - force * batch.inverse_mass) * h
        scatter(
            motion,
            motion.velocity + batch.delta_velocity,
            clamp(excess - CROWDING, 0.0, 0.3),
            pressure,
        )
