"""Tells when the last step's islands and batches still hold, as in a stack or a net they mostly do.

Both follow from which bodies are awake and which contacts and joints are solved, so a hash of those
stands for them. Keeping them changes no result.
"""

from carom.engine.state.world import State
from carom.native.kernel import inline, kernel

_ODD = 0x5851_F42D_4C95_7F2D


@inline
def _mix(graph_hash: int, number: int) -> int:
    graph_hash = (graph_hash + number) * _ODD
    return graph_hash ^ (graph_hash >> 32)


@inline
def graph_unchanged(world: State) -> bool:
    return len(world.solver.graph_hash) > 0


@inline
def store_graph_hash(world: State, graph_hash: int) -> None:
    world.solver.graph_hash.resize(1)
    world.solver.graph_hash[0] = graph_hash


@kernel
def hash_constraint_graph(world: State) -> int:
    """Forget the stored hash unless the graph is unchanged. Returns this step's hash."""
    solver = world.solver
    if len(world.narrow.solver_contacts) == 0 and world.joints.count == 0:
        solver.graph_hash.resize(0)
        return 0
    graph_hash = _mix(len(world.bodies), world.joints.count << 32)
    for slot in world.awake_bodies:
        graph_hash = _mix(graph_hash, slot)
    for contact in world.narrow.solver_contacts:
        sort = contact.batch_key << 2 | contact.a_is_fixed << 1 | contact.rolling
        graph_hash = _mix(
            graph_hash, _mix(contact.contact << 32 | sort, 0) + (contact.a << 32 | contact.b)
        )
    if graph_unchanged(world) and solver.graph_hash[0] != graph_hash:
        solver.graph_hash.resize(0)
    return graph_hash
