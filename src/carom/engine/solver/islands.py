"""Islands, and how many sub-steps each one needs.

Contacts and joints are stiff springs, and a stiffer one takes shorter sub-steps. Most piles do
well with the world's own. A small island that carries a heavy load or stands tall gets up to
sixteen times as many, and nothing else pays for that.
"""

import math

from carom.engine.constraints.solver_bodies import CONTACT_CYCLES, IN_SOLVER, find_root, union
from carom.engine.contacts.classify import contact_acceleration
from carom.engine.joints.islands import add_joint_demands, stretch_demand, union_joints
from carom.engine.solver.free_flight import WAS_SOLVED
from carom.engine.solver.plan_cache import graph_unchanged
from carom.engine.state.records import NONE, Contact
from carom.engine.state.solver import LEVELS, Island
from carom.engine.state.tuning import SLOP
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, inverse, length, vmax, vmin

LARGEST_REFINED = 256
"""A larger island keeps the world's own sub-steps, so that it stays fast."""
WORK = LARGEST_REFINED << (LEVELS - 1)
"""Unless it has a heavy body on joints: then its bodies times its extra sub-steps may be this."""
HEAVY_RATIO = 16.0
RATIO_DEMAND = 2500.0
COLUMN_SAFETY = 12.0
LEVEL_HOLD_STEPS = 120
"""An island keeps its level for this many steps after it last needed it."""


@inline
def contact_frequency(world: State, level: int) -> float:
    """In radians a second."""
    return 2 * math.pi * CONTACT_CYCLES * (world.substeps << level) / world.dt


@inline
def _column_demand(blocks: float, weight: float, width: float) -> float:
    """Greenhill: a column buckles unless stiffness grows as its height cubed."""
    return COLUMN_SAFETY * blocks * blocks * blocks * weight * inverse(width)


@inline
def _demand(world: State, contact: Contact, size: int) -> float:
    """The squared frequency at which a contact neither sags visibly nor lets a column buckle."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    load = contact_acceleration(contact, a, b)
    demand = load / (2 * SLOP * world.units_per_meter)
    if contact.point_count == 2:
        weight = length(b.external_accel)
        blocks = min(load * inverse(weight) * (1.0 if contact.a_is_fixed else 0.5), size)
        demand = max(demand, _column_demand(blocks, weight, 2 * b.min_extent) / 4)
    return demand


@inline
def _choose_level(world: State, island: Island) -> None:
    # A heavy body or a tower needs stiffness from the start, before any load shows it.
    ratio, extent = island.heaviest / island.lightest, island.high - island.low
    blocks = min(extent.y * inverse(extent.x), island.size)
    tower = _column_demand(blocks, length(world.gravity), extent.y / island.size)
    # A swing pulls with three times the weight, on links that each move two bodies.
    hanging = stretch_demand(world, 6 * island.mass / island.lightest * length(world.gravity))
    foreseen = hanging if island.jointed_to_fixed else 0.0 if island.jointed else tower
    demand = max(island.required_frequency_sq, max(ratio * RATIO_DEMAND, foreseen))
    allowed = island.size <= LARGEST_REFINED or (island.jointed and ratio > HEAVY_RATIO)
    needed = most = 0
    while allowed and most < LEVELS - 1 and island.size << (most + 1) <= WORK:
        most += 1
    while needed < most and contact_frequency(world, needed) ** 2 < demand:
        needed += 1
    # Softening lets a stack sink, so it waits until the need has clearly gone.
    if needed >= island.level or contact_frequency(world, island.level) ** 2 < 8 * demand:
        island.level_hold_steps = LEVEL_HOLD_STEPS
    else:
        island.level_hold_steps -= 1
    island.level = min(max(needed, island.level), most) if island.level_hold_steps > 0 else needed


@inline
def _add_body(world: State, slot: int, down: Vec) -> None:
    solver = world.solver
    body, island = world.bodies[slot], solver.islands[solver.island_parent[slot]]
    if body.substep_level >= island.level:
        island.level_hold_steps = max(
            body.level_hold_steps,
            island.level_hold_steps if body.substep_level == island.level else 0,
        )
        island.level = body.substep_level
    island.lightest = min(island.lightest, body.mass)
    island.mass += body.mass
    island.heaviest = max(island.heaviest, body.mass)
    offset = body.pose.center - world.bodies[solver.island_parent[slot]].pose.center
    place = Vec(cross(offset, down), dot(offset, down))
    margin = Vec(body.min_extent, body.min_extent)
    island.low, island.high = (vmin(island.low, place - margin), vmax(island.high, place + margin))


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


@kernel
def find_islands(world: State) -> None:
    """Give each awake body a root and a level, and mark those that are IN_SOLVER."""
    solver = world.solver
    parents = solver.island_parent
    index_of_body = solver.index_of_body
    sizes = solver.island_size
    islands = solver.islands
    parents.resize(len(world.bodies))
    index_of_body.resize(len(world.bodies))
    sizes.resize(len(world.bodies))
    islands.resize(len(world.bodies))
    solver.island_body_count = len(world.awake_bodies)
    if not graph_unchanged(world):
        _connect(world)
    for slot in world.awake_bodies:
        if parents[slot] == slot and (index_of_body[slot] != NONE or world.enable_sleep):
            islands[slot] = Island()
            islands[slot].size, islands[slot].lightest = sizes[slot], math.inf

    for result in world.narrow.solver_contacts:
        island, contact = islands[parents[result.b]], world.contacts[result.contact]
        if island.size <= LARGEST_REFINED:
            island.required_frequency_sq = max(
                island.required_frequency_sq, _demand(world, contact, island.size)
            )
        if result.a_is_fixed:
            island.grounded |= contact.point1.force + contact.point2.force > 0
            island.cannot_sleep |= world.bodies[result.a].awake
    if world.joints.count:
        add_joint_demands(world, WORK // 2)

    down = world.gravity * inverse(length(world.gravity))
    for position in range(len(world.awake_bodies)):
        slot = world.awake_bodies[position]
        if index_of_body[slot] == NONE:
            if position >= len(world.body_flags) or world.body_flags[position] & WAS_SOLVED:
                body = world.bodies[slot]
                body.substep_level, body.supported, body.speculative = 0, False, False
        elif sizes[parents[slot]] <= (
            WORK // 2 if islands[parents[slot]].jointed else LARGEST_REFINED
        ):
            _add_body(world, slot, down)
    for slot in world.awake_bodies:
        if parents[slot] == slot and index_of_body[slot] != NONE and islands[slot].heaviest > 0:
            _choose_level(world, islands[slot])
