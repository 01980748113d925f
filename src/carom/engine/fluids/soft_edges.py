"""The edges of soft bodies, as boundaries of the fluid. See `soft_coupling.py`.

Each edge has a proxy of its own, with NONE for its body and its shape.
"""

from carom.engine.fluids.cells import accepts
from carom.engine.geometry.point_distance import nearest
from carom.engine.soft.bvh import find_facets
from carom.engine.state.fluids import BoundaryContact
from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import length, unrotate


@inline
def nearest_of(world: State, contact: BoundaryContact, point: Vec) -> tuple[float, Vec]:
    """`nearest`, for a boundary contact's shape or edge."""
    edge = contact.shape == NONE
    proxy, shape = world.fluids.proxies[contact.proxy], world.shapes[contact.shape]
    convex = proxy.edge if edge else shape.convex
    return nearest(world.soft.vertices if edge else world.vertices, convex, point)


@optional_kernel
def list_edges(world: State, row: int, margin: float) -> None:
    """Add boundary contacts for the edges that may come within `margin` of a particle."""
    fluids, soft_bodies, particle = world.fluids, world.soft, world.fluids.sorted_particles[row]
    corner = Vec(margin, margin)
    low, high = particle.position - corner, particle.position + corner
    find_facets(soft_bodies, low, high, 0, len(soft_bodies.facets))
    for found in soft_bodies.found:
        facet = soft_bodies.facets[found]
        a, b = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b]
        soft = soft_bodies.bodies[a.owner]
        if facet.a == facet.b:
            continue
        if accepts(fluids.materials[particle.fluid], soft.category, soft.mask, soft.group):
            contact, pose = fluids.boundary_contacts.add(), fluids.proxies[facet.fluid_proxy].pose
            contact.particle, contact.proxy = row, facet.fluid_proxy
            local = unrotate(pose.rotation, particle.position - pose.center)
            travel = max(length(a.predicted_velocity), length(b.predicted_velocity)) * world.dt
            if nearest_of(world, contact, local)[0] > margin + travel:
                fluids.boundary_contacts.pop()
