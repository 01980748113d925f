"""Islands, and how many sub-steps each one needs.

Contacts and joints are stiff springs, and a stiffer one takes shorter sub-steps. Most piles do
well with the world's own. A small island that carries a heavy load or stands tall gets up to
sixteen times as many, and nothing else pays for that.
"""

import math

from carom.collision.meeting import load_of
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, highest, inverse, length, lowest
from carom.rigid.flight import WAS_SOLVED
from carom.rigid.joints.demands import stretch_demand, unite_joints, weigh_joints
from carom.rigid.plans import has_plan
from carom.rigid.roots import CONTACT_CYCLES, SEATED, root_of, unite
from carom.state.records import NONE, Contact
from carom.state.scratch import LEVELS, Island
from carom.state.tuning import SLOP
from carom.state.world import State

LARGEST_REFINED = 256
"""A larger island keeps the world's own sub-steps, so that it stays fast."""
WORK = LARGEST_REFINED << (LEVELS - 1)
"""Unless it has a heavy body on joints: then its bodies times its extra sub-steps may be this."""
HEAVY_RATIO = 16.0
RATIO_DEMAND = 2500.0
COLUMN_SAFETY = 12.0
PATIENCE = 120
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
    load = load_of(contact, a, b)
    demand = load / (2 * SLOP * world.unit)
    if contact.count == 2:
        weight = length(b.pull)
        blocks = min(load * inverse(weight) * (1.0 if contact.anchored else 0.5), size)
        demand = max(demand, _column_demand(blocks, weight, 2 * b.inner) / 4)
    return demand


@inline
def _choose_level(world: State, island: Island) -> None:
    # A heavy body or a tower needs stiffness from the start, before any load shows it.
    ratio, extent = island.heaviest / island.lightest, island.high - island.low
    blocks = min(extent.y * inverse(extent.x), island.size)
    tower = _column_demand(blocks, length(world.gravity), extent.y / island.size)
    # A swing pulls with three times the weight, on links that each move two bodies.
    hanging = stretch_demand(world, 6 * island.mass / island.lightest * length(world.gravity))
    foreseen = hanging if island.hung else 0.0 if island.jointed else tower
    demand = max(island.demand, max(ratio * RATIO_DEMAND, foreseen))
    allowed = island.size <= LARGEST_REFINED or (island.jointed and ratio > HEAVY_RATIO)
    needed = most = 0
    while allowed and most < LEVELS - 1 and island.size << (most + 1) <= WORK:
        most += 1
    while needed < most and contact_frequency(world, needed) ** 2 < demand:
        needed += 1
    # Softening lets a stack sink, so it waits until the need has clearly gone.
    if needed >= island.level or contact_frequency(world, island.level) ** 2 < 8 * demand:
        island.patience = PATIENCE
    else:
        island.patience -= 1
    island.level = min(max(needed, island.level), most) if island.patience > 0 else needed


@inline
def _survey(world: State, slot: int, down: Vec) -> None:
    body, island = world.bodies[slot], world.islands[world.roots[slot]]
    if body.level >= island.level:
        island.patience = max(body.patience, island.patience if body.level == island.level else 0)
        island.level = body.level
    island.lightest = min(island.lightest, body.mass)
    island.mass += body.mass
    island.heaviest = max(island.heaviest, body.mass)
    offset = body.pose.center - world.bodies[world.roots[slot]].pose.center
    place, margin = Vec(cross(offset, down), dot(offset, down)), Vec(body.inner, body.inner)
    island.low, island.high = (
        lowest(island.low, place - margin),
        highest(island.high, place + margin),
    )


@inline
def _connect(world: State) -> None:
    roots, seats, sizes = world.roots, world.seats, world.sizes
    for slot in world.awake:
        roots[slot], seats[slot], sizes[slot] = slot, NONE, 0
    for contact in world.solved:
        seats[contact.b] = SEATED
        if not contact.anchored:
            seats[contact.a] = SEATED
            unite(roots, contact.a, contact.b)
    if world.joints.count:
        unite_joints(world)
    for slot in world.awake:
        roots[slot] = root = root_of(roots, slot)
        sizes[root] += 1


@kernel
def find_islands(world: State) -> None:
    """Give each awake body a root and a level, and mark those that the solver needs as SEATED."""
    roots, seats, sizes, islands = world.roots, world.seats, world.sizes, world.islands
    roots.resize(len(world.bodies))
    seats.resize(len(world.bodies))
    sizes.resize(len(world.bodies))
    islands.resize(len(world.bodies))
    world.planned = len(world.awake)
    if not has_plan(world):
        _connect(world)
    for slot in world.awake:
        if roots[slot] == slot and (seats[slot] != NONE or world.may_sleep):
            islands[slot] = Island()
            islands[slot].size, islands[slot].lightest = sizes[slot], math.inf

    for verdict in world.solved:
        island, contact = islands[roots[verdict.b]], world.contacts[verdict.contact]
        if island.size <= LARGEST_REFINED:
            island.demand = max(island.demand, _demand(world, contact, island.size))
        if verdict.anchored:
            island.grounded |= contact.first.force + contact.second.force > 0
            island.restless |= world.bodies[verdict.a].awake
    if world.joints.count:
        weigh_joints(world, WORK // 2)

    down = world.gravity * inverse(length(world.gravity))
    for position in range(len(world.awake)):
        slot = world.awake[position]
        if seats[slot] == NONE:
            if position >= len(world.errands) or world.errands[position] & WAS_SOLVED:
                body = world.bodies[slot]
                body.level, body.supported, body.crowded = 0, False, False
        elif sizes[roots[slot]] <= (WORK // 2 if islands[roots[slot]].jointed else LARGEST_REFINED):
            _survey(world, slot, down)
    for slot in world.awake:
        if roots[slot] == slot and seats[slot] != NONE and islands[slot].heaviest > 0:
            _choose_level(world, islands[slot])
