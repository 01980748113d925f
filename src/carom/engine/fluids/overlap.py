"""Bodies that pass through each other, such as the limbs of a ragdoll, in fluid.

Fluid presses on the outline of their union. Where two outlines nearly coincide, it pushes
whichever sticks out back into the other, as a stiff spring between them would.
"""

from carom.engine.contacts.contact_pool import should_collide
from carom.engine.fluids.rigid_coupling import apply_impulse, inverse_mass_at, velocity_at
from carom.engine.fluids.sph_kernel import WALL_STIFFNESS
from carom.engine.state.fluids import BoundaryContact
from carom.engine.state.records import DYNAMIC, NONE, ShapeRow
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.maths import dot

LAG = 0.6
"""The steps by which the load on a body trails its position. Much more damping is unstable too."""


@kernel
def may_overlap(world: State, a: ShapeRow, b: ShapeRow) -> bool:
    """Whether two shapes are on different dynamic bodies, and pass through each other."""
    dynamic = world.bodies[a.body].kind == DYNAMIC and world.bodies[b.body].kind == DYNAMIC
    return dynamic and a.body != b.body and not should_collide(world, a, b)


@inline
def contacts_may_overlap(world: State, a: BoundaryContact, b: BoundaryContact) -> bool:
    proxies = world.fluids.proxies
    rigid = proxies[a.proxy].body != NONE and proxies[b.proxy].body != NONE
    return rigid and may_overlap(world, world.shapes[a.shape], world.shapes[b.shape])


@kernel
def damp_overlaps(world: State, h: float) -> None:
    """Damp that spring by its stiffness times the lag, as implicit integration would.

    Bodies move under the last step's load, and a spring that acts late gains energy.
    """
    fluids, listed = world.fluids, world.fluids.dynamic_contacts
    for position in range(len(listed)):
        a = fluids.boundary_contacts[listed[position]]
        stiffness = WALL_STIFFNESS * fluids.velocities[a.particle].pressure
        for later in range(position + 1, len(listed)):
            b = fluids.boundary_contacts[listed[later]]
            if b.particle != a.particle:
                break
            damping = stiffness * dot(a.normal, b.normal) * LAG * world.dt * h
            if damping > 0 and contacts_may_overlap(world, a, b):
                first, second = fluids.proxies[a.proxy], fluids.proxies[b.proxy]
                normal = (a.normal + b.normal) * 0.5
                speed = dot(velocity_at(first, a.arm) - velocity_at(second, b.arm), normal)
                inverse_mass = inverse_mass_at(first, a.arm, normal)
                inverse_mass += inverse_mass_at(second, b.arm, normal)
                impulse = normal * (speed * damping / (1 + damping * inverse_mass))
                apply_impulse(first, a.arm, -impulse)
                apply_impulse(second, b.arm, impulse)
