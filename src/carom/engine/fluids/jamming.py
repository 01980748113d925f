"""Friction for particles that are squeezed between two surfaces, as in a wedge or a crack.

A wall that pushes nearly sideways needs many times the ambient pressure to turn a particle back,
which is more than a sub-step can stably apply. The particle would slide on in, as would the next,
and the crack would swallow any amount of fluid. So the surfaces hold it, as they would a cork,
until its neighbours have made room.
"""

from carom.engine.fluids.rigid_coupling import apply_impulse, inverse_mass_at, velocity_at
from carom.engine.state.fluids import Fluids
from carom.engine.state.records import NONE
from carom.native.kernel import kernel
from carom.native.maths import dot, length

MAX_GAP = 2.5
"""Surfaces that are more spacings apart than this leave a particle room to be turned back."""
FULL_GRIP = 0.25
"""Friction grows with a particle's excess of density past `SHIFT_EXCESS`, and holds it at this."""
FACING = -0.1
"""Two surfaces face each other if the cosine of the angle between their normals is below this."""
PARALLEL = 0.02
"""Surfaces that are within this angle of parallel have no open end."""


@kernel
def find_jams(fluids: Fluids) -> None:
    """List the crowded particles that are between facing surfaces, or inside a shape.

    Reads the excess of density that `compute_density` leaves in `delta_pressure`.
    """
    fluids.jams.resize(0)
    for row in fluids.boundary_particles:
        crowding = fluids.velocities[row].delta_pressure
        if crowding == 0:
            continue
        particle, first, second = fluids.sorted_particles[row], -1, -1
        narrowest = MAX_GAP * fluids.constants[row].spacing
        for index in range(particle.contact_start, particle.contact_stop):
            a = fluids.boundary_contacts[index]
            for other in range(index, particle.contact_stop):
                b = fluids.boundary_contacts[other]
                facing = dot(a.normal, b.normal) < FACING or (index == other and a.distance < 0)
                rigid = a.shape != NONE and b.shape != NONE  # a soft body gives way instead
                if facing and rigid and a.distance + b.distance < narrowest:
                    first, second, narrowest = index, other, a.distance + b.distance
        if first >= 0:
            jam = fluids.jams.add()
            jam.first, jam.second, jam.grip = first, second, min(crowding / FULL_GRIP, 1.0)


@kernel
def solve_jams(fluids: Fluids) -> None:
    """Bring each jammed particle towards the mean velocity of its two surfaces."""
    for jam in fluids.jams:
        a, b = fluids.boundary_contacts[jam.first], fluids.boundary_contacts[jam.second]
        first, second = fluids.proxies[a.proxy], fluids.proxies[b.proxy]
        motion, own = fluids.velocities[a.particle], fluids.constants[a.particle].inverse_mass
        slip = motion.velocity - (velocity_at(first, a.arm) + velocity_at(second, b.arm)) * 0.5
        if jam.first != jam.second:  # it is free to leave by the open end, if there is one
            outwards = (a.normal + b.normal) / max(length(a.normal + b.normal), PARALLEL)
            slip -= outwards * max(dot(slip, outwards), 0.0)
        along = slip / max(length(slip), 1e-30)
        theirs = inverse_mass_at(first, a.arm, along) + inverse_mass_at(second, b.arm, along)
        impulse = slip * (jam.grip / (own + 0.5 * theirs))
        motion.velocity -= impulse * own
        apply_impulse(first, a.arm, impulse * 0.5)
        apply_impulse(second, b.arm, impulse * 0.5)
