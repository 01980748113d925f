"""The edges of soft bodies, as the fluid's sub-steps meet them. See `wetting.py`.

Each edge is a solid of its own, with NONE for its body and its shape.
"""

from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import length, unrotate
from carom.particles.fluid.cells import accepts
from carom.particles.nearest import nearest
from carom.particles.soft.tree import find_facets
from carom.state.fluids import Near
from carom.state.records import NONE
from carom.state.world import State


@inline
def nearest_of(world: State, near: Near, point: Vec) -> tuple[float, Vec]:
    """`nearest`, for a near's shape or edge."""
    edge = near.shape == NONE
    convex = world.fluids.solids[near.solid].edge if edge else world.shapes[near.shape].convex
    return nearest(world.softs.vertices if edge else world.vertices, convex, point)


@optional_kernel
def list_edges(world: State, row: int, margin: float) -> None:
    """Add nears for the edges that may come within `margin` of a bead."""
    fluids, softs, bead = world.fluids, world.softs, world.fluids.beads[row]
    corner = Vec(margin, margin)
    find_facets(softs, bead.position - corner, bead.position + corner, 0, len(softs.facets))
    for found in softs.found:
        facet = softs.facets[found]
        a, b = softs.nodes[facet.a], softs.nodes[facet.b]
        soft = softs.bodies[a.owner]
        if facet.a == facet.b:
            continue
        if accepts(fluids.liquids[bead.fluid], soft.category, soft.mask, soft.group):
            near, pose = fluids.nears.add(), fluids.solids[facet.solid].pose
            near.bead, near.solid = row, facet.solid
            local = unrotate(pose.rotation, bead.position - pose.center)
            travel = max(length(a.pace), length(b.pace)) * world.dt
            if nearest_of(world, near, local)[0] > margin + travel:
                fluids.nears.pop()
