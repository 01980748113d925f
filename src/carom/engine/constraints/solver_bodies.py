"""Union-find for islands, and the solver's compact copies of the bodies."""

from carom.engine.state.records import BUSY_PILE, DYNAMIC, EXACT, NONE, SPECULATIVE, STILL_PILE
from carom.engine.state.solver import Island, SubstepLevel, Twist
from carom.engine.state.tuning import PILE_CONTACTS, SPECULATIVE_ISLAND_SIZE
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.prefetch import prefetch
from carom.native.record import I32
from carom.native.table import Table

IN_SOLVER = -1
"""In `index_of_body`, marks a body that needs a solver body. NONE marks one that does not."""
CONTACT_CYCLES = 0.15
"""The cycles of the contact spring in a sub-step. Much above this, an iterative solver rings."""


LOOP_COST = 32
"""A loop of constraints counts as this many bodies. A pile or a net has many ways to carry a load,
so it gains less from refinement than a stack or a chain does."""
MAX_WORK = 16384
"""The most that an island's cost times its refinement may be."""


@inline
def island_cost(island: Island) -> int:
    return island.size + LOOP_COST * max(island.constraints - (island.size - 1), 0)


@inline
def mechanism_cost(island: Island) -> int:
    """As `island_cost`, but a chain that touches itself is still a chain, and must be as stable."""
    unjointed = max(island.size - island.joint_count, 0)
    loops = max(island.constraints - (island.size - 1), 0) * unjointed // island.size
    return island.size + LOOP_COST * (loops + max(island.joint_count - island.size, 0))


@inline
def may_refine(island: Island) -> bool:
    return 2 * island.cost <= MAX_WORK


@inline
def find_root(parents: Table[I32], slot: int) -> int:
    while parents[slot] != slot:
        parents[slot] = parents[parents[slot]]
        slot = parents[slot]
    return slot


@inline
def union(parents: Table[I32], a: int, b: int) -> None:
    if parents[a] != parents[b]:
        root_a, root_b = find_root(parents, a), find_root(parents, b)
        parents[a] = parents[b] = parents[root_a] = parents[root_b] = min(root_a, root_b)


@inline
def add_solver_body(world: State, level: SubstepLevel, slot: int) -> int:
    """Add a solver body. An immovable body gets one for each constraint, so none is shared."""
    world.solver.body_of_index[level.body_stop] = slot
    level.body_stop += 1
    return level.body_stop - 1


@inline
def _impact_mode(island: Island) -> int:
    if island.loaded_contacts > PILE_CONTACTS:
        return BUSY_PILE if island.busy else STILL_PILE
    # A hit in mid-step would pull joints apart, so the solver takes all that it can.
    return (
        SPECULATIVE
        if island.size > (1 if island.joint_count else SPECULATIVE_ISLAND_SIZE)
        else EXACT
    )


@kernel
def load_solver_bodies(world: State, start: int, stop: int) -> None:
    """Copy the bodies into the solver's arrays. Only dynamic ones are named there."""
    solver = world.solver
    for solver_body in range(start, stop):
        prefetch(world.bodies[solver.body_of_index[min(solver_body + 16, stop - 1)]], 4)
        masses = solver.inverse_masses[solver_body]
        speed = solver.velocities[solver_body]
        delta_velocity = solver.warm_velocities[solver_body]
        masses.body = solver.body_of_index[solver_body]
        body = world.bodies[masses.body]
        solver.velocities[solver_body] = solver.warm_velocities[solver_body] = Twist()
        solver.deltas[solver_body] = Twist()
        masses.inverse_mass, masses.inverse_inertia = body.inverse_mass, body.inverse_inertia
        masses.has_impulse, masses.flags = False, 0
        speed.linear, speed.angular = body.velocity, body.angular_velocity
        delta_velocity.linear, delta_velocity.angular = body.acceleration, body.angular_accel
        if body.kind == DYNAMIC:
            island = solver.islands[solver.island_parent[masses.body]]
            body.substep_level, body.level_votes = island.level, island.level_votes
            masses.was_in_pile = body.impact_mode >= STILL_PILE
            body.impact_mode = _impact_mode(island)
        else:
            masses.body = NONE
