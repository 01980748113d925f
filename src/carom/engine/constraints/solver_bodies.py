"""What contacts and joints both do to bodies: tie them into islands and seat them in the solver."""

from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.solver import SubstepLevel, Twist
from carom.engine.state.tuning import SPECULATIVE_ISLAND_SIZE
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.prefetch import prefetch
from carom.native.record import I32
from carom.native.table import Table

IN_SOLVER = -1
"""In `world.solver.index_of_body`, marks a body that is to get a seat. NONE marks one that needs none."""
CONTACT_CYCLES = 0.15
"""The cycles of the contact spring in a sub-step. Much above this, an iterative solver rings."""


@inline
def find_root(roots: Table[I32], slot: int) -> int:
    while roots[slot] != slot:
        roots[slot] = roots[roots[slot]]
        slot = roots[slot]
    return slot


@inline
def union(roots: Table[I32], a: int, b: int) -> None:
    if roots[a] != roots[b]:
        root_a, root_b = find_root(roots, a), find_root(roots, b)
        roots[a] = roots[b] = roots[root_a] = roots[root_b] = min(root_a, root_b)


@inline
def add_solver_body(world: State, level: SubstepLevel, slot: int) -> int:
    """Book a seat. An immovable body gets one for each contact and joint, so none are shared."""
    world.solver.body_of_index[level.body_stop] = slot
    level.body_stop += 1
    return level.body_stop - 1


@kernel
def load_solver_bodies(world: State, start: int, stop: int) -> None:
    """Copy the bodies into their seats. Only dynamic ones are named there."""
    for solver_body in range(start, stop):
        prefetch(world.bodies[world.solver.body_of_index[min(solver_body + 16, stop - 1)]], 4)
        weight, speed, gain = (
            world.solver.inverse_masses[solver_body],
            world.solver.velocities[solver_body],
            world.solver.warm_velocities[solver_body],
        )
        weight.body = world.solver.body_of_index[solver_body]
        body = world.bodies[weight.body]
        world.solver.velocities[solver_body] = world.solver.warm_velocities[
            solver_body
        ] = world.solver.deltas[solver_body] = Twist()
        weight.inverse_mass, weight.inverse_inertia = body.inverse_mass, body.inverse_inertia
        weight.has_impulse, weight.flags = False, 0
        speed.linear, speed.angular = body.velocity, body.angular_velocity
        gain.linear, gain.angular = body.acceleration, body.angular_accel
        if body.kind == DYNAMIC:
            island = world.solver.islands[world.solver.island_parent[weight.body]]
            body.substep_level, body.level_hold_steps = island.level, island.level_hold_steps
            # A hit in mid-step would pull joints apart, so the solver takes all that it can.
            body.speculative = island.size > (1 if island.jointed else SPECULATIVE_ISLAND_SIZE)
        else:
            weight.body = NONE
