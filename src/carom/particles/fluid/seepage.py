"""Pressure in the crack under a body, which is too thin for particles.

Without it, whatever lay on the bottom would stay there, like a suction cup.
"""

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot
from carom.particles.fluid.bodies import strike
from carom.state.fluids import Bed, Fluids, Near
from carom.state.records import DYNAMIC
from carom.state.world import State


@inline
def _ground_by(fluids: Fluids, near: Near) -> Vec:
    """The normal of the ground that a particle touches as well as a body; zero for none."""
    bead = fluids.beads[near.bead]
    for index in range(bead.near_start, bead.near_stop):
        other = fluids.nears[index]
        close = 0 < other.distance < fluids.traits[near.bead].spacing
        below = dot(other.normal, fluids.drops[bead.drop].pull) < 0
        if close and below and fluids.solids[other.solid].kind != DYNAMIC:
            return other.normal
    return Vec(0.0, 0.0)


@kernel
def seep(world: State, h: float) -> None:
    """Lift each body by the pressure at the ends of its bed, over what is dry of it."""
    fluids = world.fluids
    for solid in fluids.solids:
        solid.bed = Bed()
    for index in fluids.movers:
        near = fluids.nears[index]
        bed, normal = fluids.solids[near.solid].bed, _ground_by(fluids, near)
        if dot(normal, normal) == 0 or dot(normal, near.normal) > 0.5:
            continue
        first, pressure = dot(bed.normal, bed.normal) == 0, fluids.motions[near.bead].pressure
        bed.normal = normal if first else bed.normal
        if first or cross(bed.normal, near.arm - bed.low) < 0:
            bed.low, bed.low_pressure = near.arm, pressure
        if first or cross(bed.normal, near.arm - bed.high) > 0:
            bed.high, bed.high_pressure = near.arm, pressure
    for index in fluids.movers:
        near = fluids.nears[index]
        bed = fluids.solids[near.solid].bed
        if cross(bed.normal, near.arm - bed.low) >= 0 >= cross(bed.normal, near.arm - bed.high):
            bed.wet += max(dot(near.gradient, bed.normal), 0.0)
    for solid in fluids.solids:
        bed = solid.bed
        dry = cross(bed.normal, bed.high - bed.low) - bed.wet
        if dry > 0:
            # The lesser pressure, so that a splash at one end cannot throw the body.
            force = dry * min(bed.low_pressure, bed.high_pressure)
            strike(solid, (bed.low + bed.high) * 0.5, bed.normal * (force * h))
