"""Friction within the fluid and against solids, and the easing apart of crowded particles."""

import math

from carom.native.formula import Vecs, spread
from carom.native.gather import gather, scatter
from carom.native.kernel import kernel
from carom.native.maths import dot, larger, perp, smaller
from carom.particles.fluid.bodies import mobility, strike, velocity_at
from carom.state.fluids import Fluids
from carom.state.world import State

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
def smooth(fluids: Fluids, h: float) -> None:
    """Damp the jostling of neighbours, and find a shift for those that are too close."""
    zero, blend = spread(0.0), min(SMOOTHING * h, 0.2)
    for bundle in fluids.bundles:
        motion, total = gather(fluids.motions, bundle.own), zero
        velocity, excess, own = motion.velocity, motion.push, bundle.inverse_mass
        pressure, softness = motion.pressure, own * (0.5 * h * h)
        drift, crowding = Vecs(zero, zero), gather(fluids.rims, bundle.own).gradient * excess
        for index in range(bundle.start, bundle.stop):
            link = fluids.links[index]
            other, weight = gather(fluids.motions, link.others), fluids.weights[index]
            if fluids.mixed:
                theirs = gather(fluids.traits, link.others).inverse_mass
                lightest = larger(larger(own, theirs), 1e-30)
                weight, softness = weight * own / lightest, lightest * (0.5 * h * h)
            strain = smaller((pressure + other.pressure) * softness, 1.0)
            weight *= blend + CALMING * strain * strain
            total += weight
            drift += (other.velocity - velocity) * weight
            crowding += link.gradient * (excess + other.push)
        bundle.change = drift / larger(total * 1.3, 1.0)
        scatter(gather(fluids.needs, bundle.own), crowding * -min(EASING * h, 0.3), zero, zero)
    for bundle in fluids.bundles:
        motion = gather(fluids.motions, bundle.own)
        scatter(motion, motion.velocity + bundle.change, zero, motion.pressure)
        bundle.gain += bundle.change


@kernel
def _shear(fluids: Fluids, h: float) -> None:
    """Find the change of velocity that viscous forces would make in the time `h`."""
    zero = spread(0.0)
    for bundle in fluids.bundles:
        trait, rim = gather(fluids.traits, bundle.own), gather(fluids.rims, bundle.own)
        velocity, drift = gather(fluids.motions, bundle.own).velocity, Vecs(zero, zero)
        own = trait.viscosity / larger(bundle.inverse_mass * trait.volume, 1e-30)
        shared, total = 2.0 * own, zero
        for index in range(bundle.start, bundle.stop):
            link = fluids.links[index]
            if fluids.mixed:
                kind = gather(fluids.traits, link.others)
                theirs = kind.viscosity / larger(kind.inverse_mass * kind.volume, 1e-30)
                shared = 4.0 * own * (theirs / larger(own + theirs, 1e-30))
            other = gather(fluids.motions, link.others).velocity
            drift += (other - velocity) * (fluids.weights[index] * shared)
            total += fluids.weights[index]
        drift *= bundle.inverse_mass / larger(total / CROWDED, 1.0)
        bundle.change = (drift + rim.wind - velocity * rim.grip) * h


@kernel
def diffuse(world: State, h: float) -> None:
    """Apply viscosity. By Legendre's recurrence n passes are as stable as n² / 2 plain ones.

    This is the RKL1 method of Meyer, Balsara and Aslam (2012).
    """
    fluids, rate = world.fluids, 0.0
    for liquid in fluids.liquids:
        if liquid.spacing > 0:
            rate = max(rate, FASTEST_DIFFUSION * liquid.viscosity / liquid.spacing**2)
    if rate == 0:
        return
    rate *= 2.0 if fluids.mixed else 1.0
    passes = max(math.ceil(math.sqrt(rate * h + 0.25) - 0.5), 1)
    share = 2 / (passes * (passes + 1))
    # Forces act within the passes, not before them, or thick fluid would not balance them.
    for bundle in fluids.bundles:
        motion = gather(fluids.motions, bundle.own)
        scatter(motion, motion.velocity - bundle.gain, motion.push, motion.pressure)
    for n in range(1, passes + 1):
        _shear(fluids, h * share)
        for bundle in fluids.bundles:
            motion = gather(fluids.motions, bundle.own)
            present = motion.velocity
            velocity = present + (bundle.change + bundle.gain * share) * ((2 * n - 1) / n)
            if n > 1:
                velocity += (present - bundle.earlier) * ((n - 1) / n)
            bundle.earlier = present
            scatter(motion, velocity, motion.push, motion.pressure)

    for index in fluids.movers:
        near = fluids.nears[index]
        solid, motion = fluids.solids[near.solid], fluids.motions[near.bead]
        own, along = fluids.traits[near.bead].inverse_mass, perp(near.normal)
        slip = dot(motion.velocity - velocity_at(solid, near.arm), along)
        slip += world.shapes[near.shape].surface_speed
        grip = near.grip * h / own
        impulse = along * (slip * grip / (1 + grip * (own + mobility(solid, near.arm, along))))
        motion.velocity -= impulse * own
        strike(solid, near.arm, impulse)
