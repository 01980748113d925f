"""Islands: the sets of bodies that the solver's contacts and joints tie together."""

import math

from carom.engine.constraints.solver_bodies import (
    IN_SOLVER,
    MAX_WORK,
    find_root,
    may_refine,
    mechanism_cost,
    union,
)
from carom.engine.contacts.classify import contact_acceleration
from carom.engine.joints.islands import add_joint_demands, count_island_joints, union_joints
from carom.engine.solver.free_flight import WAS_SOLVED
from carom.engine.solver.plan_cache import graph_unchanged
from carom.engine.solver.refinement import choose_level
from carom.engine.state.records import EXACT, NONE, BodyRow
from carom.engine.state.solver import Island
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, length, minimum

MAX_COLUMN_TILT = 0.05
"""In radians. A column that leans more is falling anyway."""


@inline
def _connect(world: State) -> None:
    solver = world.solver
    parents, index_of_body, sizes = (solver.island_parent, solver.index_of_body, solver.island_size)
    for slot in world.awake_bodies:
        parents[slot], index_of_body[slot], sizes[slot] = slot, NONE, 0
    for contact in world.narrow.solver_contacts:
        index_of_body[contact.b] = IN_SOLVER
        if not contact.a_is_fixed:
            index_of_body[contact.a] = IN_SOLVER
            union(parents, contact.a, contact.b)
    if world.joints.count:
        union_joints(world)
    for slot in world.awake_bodies:
        parents[slot] = root = find_root(parents, slot)
        sizes[root] += 1


@inline
def _add_contacts(world: State) -> None:
    solver = world.solver
    for result in world.narrow.solver_contacts:
        island = solver.islands[solver.island_parent[result.b]]
        if result.overlap > island.overlap:
            island.overlap = result.overlap
        island.busy |= result.moving
        island.displaced |= result.depenetrating
        island.on_turning_wall |= result.turning
        solver.loaded_degree[result.b] += result.loaded
        if result.a_is_fixed:
            island.grounded |= result.loaded
            island.cannot_sleep |= world.bodies[result.a].awake
        else:
            solver.loaded_degree[result.a] += result.loaded
            island.constraints += 1
            island.loaded_contacts += result.loaded


@inline
def _find_columns(world: State) -> None:
    """Measure the level faces between bodies that are stacked one on one."""
    solver = world.solver
    for result in world.narrow.solver_contacts:
        degree = max(solver.loaded_degree[result.a], solver.loaded_degree[result.b])
        if result.a_is_fixed | (degree > 2) | (not result.loaded) | (result.batch_key & 1 == 0):
            continue
        contact, a, b = (
            world.contacts[result.contact],
            world.bodies[result.a],
            world.bodies[result.b],
        )
        weight, width = length(b.external_accel), length(contact.point2.arm - contact.point1.arm)
        level = abs(cross(contact.normal, b.external_accel)) < MAX_COLUMN_TILT * weight
        if level and width > min(a.min_extent, b.min_extent):
            island = solver.islands[solver.island_parent[result.b]]
            island.column_contacts += 1
            island.column_blocks = max(
                island.column_blocks, 0.5 * contact_acceleration(contact, a, b) / weight
            )
            island.column_slenderness = max(island.column_slenderness, weight / width)


@inline
def _add_body(island: Island, body: BodyRow) -> None:
    mass = 1 / body.inverse_mass  # nearer in memory than `mass`
    island.level += body.substep_level
    island.level_votes += body.level_votes
    island.mass, island.lightest = island.mass + mass, minimum(island.lightest, mass)
    if body.first_joint != NONE:
        island.jointed_mass += mass
        island.lightest_jointed = minimum(island.lightest_jointed, mass)


@kernel
def find_islands(world: State) -> None:
    """Give each awake body a root and a level, and mark those that are IN_SOLVER."""
    solver, awake = world.solver, world.awake_bodies
    parents, index_of_body, islands = solver.island_parent, solver.index_of_body, solver.islands
    parents.resize(len(world.bodies))
    index_of_body.resize(len(world.bodies))
    solver.island_size.resize(len(world.bodies))
    solver.loaded_degree.resize(len(world.bodies))
    islands.resize(len(world.bodies))
    solver.island_body_count = len(awake)
    if not graph_unchanged(world):
        _connect(world)
    for slot in awake:
        solver.loaded_degree[slot] = 0
        if parents[slot] == slot and (index_of_body[slot] != NONE or world.enable_sleep):
            islands[slot] = Island()
            islands[slot].size = solver.island_size[slot]
            islands[slot].lightest = islands[slot].lightest_jointed = math.inf
    _add_contacts(world)
    if world.joints.count:
        count_island_joints(world)
    stacked = False
    for slot in awake:
        if parents[slot] == slot and index_of_body[slot] != NONE:
            islands[slot].cost = min(mechanism_cost(islands[slot]), MAX_WORK)
            stacked |= may_refine(islands[slot]) & (islands[slot].size > 2)
    if stacked:
        _find_columns(world)
    if world.joints.count:
        add_joint_demands(world)
    for position in range(len(awake)):
        slot, body = awake[position], world.bodies[awake[position]]
        if index_of_body[slot] != NONE:
            if may_refine(islands[parents[slot]]):
                _add_body(islands[parents[slot]], body)
        elif position >= len(world.body_flags) or world.body_flags[position] & WAS_SOLVED:
            body.substep_level = body.level_votes = 0
            body.supported, body.impact_mode = False, EXACT
    solver.displaced_levels = solver.turning_levels = 0
    for slot in awake:
        if parents[slot] == slot and index_of_body[slot] != NONE:
            if may_refine(islands[slot]):
                choose_level(world, islands[slot])
            solver.displaced_levels |= islands[slot].displaced << islands[slot].level
            solver.turning_levels |= islands[slot].on_turning_wall << islands[slot].level
