"""Islands, and how many sub-steps each one needs.

A contact is a stiff spring, and a stiffer one takes shorter sub-steps. Most piles do well with
the world's own. A small island that carries a heavy load or stands tall gets up to sixteen times
as many, and nothing else pays for that.
"""

import math

from carom.collision.meeting import load_of
from carom.native.kernel import inline, kernel
from carom.native.maths import length
from carom.native.record import I4
from carom.native.table import Table
from carom.state.records import DYNAMIC, Contact
from carom.state.scratch import LEVELS, Island
from carom.state.tuning import CROWD, SLOP
from carom.state.world import State

LARGEST_REFINED = 256
"""A larger island keeps the world's own sub-steps, so that it stays fast."""
CYCLES_PER_SUBSTEP = 0.15
"""The frequency of the contact spring. Much above this, an iterative solver rings."""
COLUMN_SAFETY = 4.0

SEATED = -1


@inline
def root_of(roots: Table[I4], slot: int) -> int:
    while roots[slot] != slot:
        roots[slot] = roots[roots[slot]]
        slot = roots[slot]
    return slot


@inline
def unite(roots: Table[I4], a: int, b: int) -> None:
    a, b = root_of(roots, a), root_of(roots, b)
    roots[max(a, b)] = min(a, b)


@inline
def contact_frequency(world: State, level: int) -> float:
    """In radians a second."""
    return 2 * math.pi * CYCLES_PER_SUBSTEP * (world.substeps << level) / world.dt


@inline
def _demand(world: State, contact: Contact, size: int) -> float:
    """The squared frequency at which a contact neither sags visibly nor lets a column buckle."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    load = load_of(contact, a, b)
    demand = load / (2 * SLOP * world.unit)
    weight = length(b.pull)
    if contact.count == 2 and weight > 0:
        # Greenhill: n blocks topple under their own weight unless stiffness grows as n cubed.
        height = min(0.5 * load / weight, size)
        demand = max(demand, COLUMN_SAFETY * height**2 * 0.5 * load / (2 * b.inner + 1e-30))
    return demand


@inline
def _choose_level(world: State, island: Island) -> None:
    # Under a heavy body, a light one must be as stiff as their ratio before any load shows it.
    demand = max(island.demand, island.heaviest / island.lightest * 2500.0)
    needed = 0
    while needed < LEVELS - 1 and contact_frequency(world, needed) ** 2 < demand:
        needed += 1
    # Softening lets a stack sink, so it waits until the load has clearly gone.
    keep = island.level > needed and contact_frequency(world, island.level) ** 2 < 64 * demand
    island.level = island.level if keep else needed


@kernel
def find_islands(world: State) -> None:
    """Give each awake body a root, and mark those that the solver needs as SEATED."""
    roots, seats, islands = world.roots, world.seats, world.islands
    roots.resize(len(world.bodies))
    seats.resize(len(world.bodies))
    islands.resize(len(world.bodies))
    world.planned = len(world.awake)
    for slot in world.awake:
        roots[slot], seats[slot] = slot, 0
        islands[slot] = Island()
        islands[slot].lightest = math.inf
    for index in world.solved:
        contact = world.contacts[index]
        seats[contact.b.body] = SEATED
        if not contact.anchored:
            seats[contact.a.body] = SEATED
            unite(roots, contact.a.body, contact.b.body)

    for slot in world.awake:
        roots[slot] = root_of(roots, slot)
        body, island = world.bodies[slot], islands[roots[slot]]
        island.size += 1
        island.level = max(island.level, body.level)
        island.lightest = min(island.lightest, body.mass)
        island.heaviest = max(island.heaviest, body.mass)
    for index in world.solved:
        contact = world.contacts[index]
        island = islands[roots[contact.b.body]]
        if island.size <= LARGEST_REFINED:
            island.demand = max(island.demand, _demand(world, contact, island.size))
        if contact.anchored:
            island.grounded |= contact.first.force + contact.second.force > 0
            island.restless |= world.bodies[contact.a.body].awake

    for slot in world.awake:
        if roots[slot] == slot:
            if seats[slot] == SEATED and islands[slot].size <= LARGEST_REFINED:
                _choose_level(world, islands[slot])
            else:
                islands[slot].level = 0
    for slot in world.awake:
        body, island = world.bodies[slot], islands[roots[slot]]
        body.level, body.supported = island.level, False
        body.crowded = body.kind == DYNAMIC and island.size > CROWD
