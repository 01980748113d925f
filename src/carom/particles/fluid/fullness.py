"""Measures how full each particle's surroundings are, and how that changes as particles move."""

from carom.native.formula import Vecs, spread
from carom.native.gather import gather, scatter
from carom.native.kernel import kernel
from carom.native.maths import clamp, dot, if_positive, larger, length, smaller
from carom.particles.fluid.smoothing import OWN_SHARE, REACH, bump, steepness
from carom.state.fluids import Fluids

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
def measure_fullness(fluids: Fluids, h: float) -> None:
    """Fill in the links and bundles, and apply gravity and the last sub-step's pressure.

    Leaves each particle's excess of fullness in its `push`.
    """
    zero, firm = spread(0.0), smaller(CEILING / (h * h), 1e30)
    yielding = clamp(2 * fluids.deepest, 0.02 * firm, firm)
    for bundle in fluids.bundles:
        place, trait = gather(fluids.places, bundle.own), gather(fluids.traits, bundle.own)
        motion, rim = gather(fluids.motions, bundle.own), gather(fluids.rims, bundle.own)
        rough, rest, spacing, volume = place.rough, place.rest, trait.spacing, trait.volume
        pressure = motion.pressure
        fullness, compliance = OWN_SHARE + rim.fullness, zero
        gradient, force = rim.gradient, Vecs(zero, zero)

        scale, share = 1.0 / (REACH * spacing), spread(OWN_SHARE)
        inverse_mass, lightness = bundle.inverse_mass, larger(bundle.inverse_mass * volume, 1e-12)
        for index in range(bundle.start, bundle.stop):
            link = fluids.links[index]
            if fluids.mixed:
                kind = gather(fluids.traits, link.others)
                scale = (2 / REACH) / (spacing + kind.spacing)
                share = (OWN_SHARE * REACH * REACH) * kind.volume * scale * scale
                inverse_mass = kind.inverse_mass
                contrast = (inverse_mass * kind.volume - lightness) / lightness
                share *= 1.0 + AVERSION * smaller(contrast * contrast * 1e6, 1.0)
            other = gather(fluids.places, link.others)
            offset = (other.rough - rough) + (other.rest - rest)
            q = smaller(length(offset) * scale, 1.0)
            fullness += share * bump(q)
            fluids.weights[index] = weight = (volume * scale * scale * share) * steepness(q)
            link.gradient = slope = offset * weight
            gradient += slope
            compliance += dot(slope, slope) * inverse_mass
            force += slope * gather(fluids.motions, link.others).pressure

        force += gradient * pressure
        compliance += dot(gradient, gradient) * bundle.inverse_mass + 0.4 * rim.mobility
        imbalance = 2.0 * gradient - rim.gradient
        bundle.leak = dot(imbalance, imbalance) * bundle.inverse_mass * CAUTION + rim.mobility
        excess = fullness - 1.0
        room = smaller(excess + SLACK, 0.0)
        bundle.bias = volume * (room / h + clamp(excess * RECOVERY, -1.0, FASTEST_SWELLING))
        bundle.surface = if_positive(pressure, 0.0, -room)
        bundle.compliance = larger(compliance, 0.1 * volume * bundle.inverse_mass + 1e-30)
        crushed = clamp((excess - CRUSH) / CRUSH, 0.0, 1.0)
        ceiling = firm + (yielding - firm) * crushed
        ceiling /= larger(fullness - CRUSH, 1.0)  # a crowd adds up its pushes
        bundle.ceiling = smaller(ceiling / bundle.inverse_mass, 1e25)
        bundle.gain = (bundle.pull - force * bundle.inverse_mass) * h
        scatter(motion, motion.velocity + bundle.gain, clamp(excess - CROWDING, 0.0, 0.3), pressure)
