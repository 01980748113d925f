"""How many sub-steps each island takes.

Contacts and joints are stiff springs, and a stiffer one needs shorter sub-steps. Each level doubles
the sub-steps, and so quarters the error. An island rises a level at once if it would otherwise be
unstable, or if it is a mechanism that would be inexact. For a visible overlap or gap it rises only
if the error lasts, and is large beside the work that it would take to remove.

A demand is the square of the contact frequency that something calls for.
"""

import math

from carom.engine.constraints.solver_bodies import CONTACT_CYCLES, MAX_WORK, island_cost
from carom.engine.joints.islands import stretch_demand
from carom.engine.state.solver import LEVELS, Island
from carom.engine.state.tuning import TOUCH, VISIBLE_ERROR
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.maths import length

COLUMN_SAFETY = 3.0
"""How far a column is kept from its buckling load."""
MASS_RATIO_DEMAND = 5000.0
"""For each multiple of the lightest mass in the mean, as if the lightest bore all the weight."""
WORK_PER_ERROR = 512
"""An island tolerates one more VISIBLE_ERROR for each so much work."""
VOTES_TO_RISE, VOTES_TO_FALL = 10, 30
"""In steps. The errors of a landing are over before refinement could help."""


@inline
def substep_count(world: State, level: int) -> int:
    count = world.substeps << level
    return min(count, world.max_substeps) if world.max_substeps else count


@inline
def contact_frequency(world: State, level: int) -> float:
    """In radians a second."""
    return 2 * math.pi * CONTACT_CYCLES * substep_count(world, level) / world.dt


@inline
def _level_for(world: State, demand: float, cost: int, tolerance: float) -> int:
    """The lowest level that meets a demand, less a tolerance for each unit of work, or the highest
    that is allowed.
    """
    level = 0
    while level < LEVELS - 1 and cost << (level + 1) <= MAX_WORK:
        enough = demand <= contact_frequency(world, level) ** 2 * (1 + (cost << level) * tolerance)
        if enough or substep_count(world, level + 1) == substep_count(world, level):
            break
        level += 1
    return level


@inline
def _strict_demand(world: State, island: Island) -> float:
    # Greenhill: a column buckles unless stiffness grows as its height cubed.
    blocks = min(island.column_blocks, island.column_contacts + 1)
    demand = max(COLUMN_SAFETY * blocks**3 * island.column_slenderness, island.strict_demand)
    if island.jointed_to_fixed:
        # A swing pulls with three times the weight, on links that each move two bodies.
        load = 6 * island.jointed_mass / island.lightest_jointed * length(world.gravity)
        demand = max(demand, stretch_demand(load, TOUCH * world.units_per_meter))
    return demand


@kernel
def choose_level(world: State, island: Island) -> None:
    """Turn the sums of the levels and votes of an island's bodies into its own."""
    cost, level = island_cost(island), (island.level + island.size // 2) // island.size
    votes = int(island.level_votes / island.size)
    strict = _strict_demand(world, island)
    # A heavy body needs stiffness from the start, before any error shows it.
    foreseen = MASS_RATIO_DEMAND * island.mass / (island.size * island.lightest)
    foreseen = max(foreseen, island.foreseen_demand)
    overlap = island.overlap / (VISIBLE_ERROR * world.units_per_meter)
    measured = max(overlap * contact_frequency(world, level) ** 2, island.tolerant_demand)

    tolerant, tolerance = max(foreseen, measured), 1 / WORK_PER_ERROR
    least = max(
        _level_for(world, strict, island.cost, 0.0), _level_for(world, foreseen, cost, tolerance)
    )
    if island.displaced and island.joint_count:  # only a refined island corrects its joints
        least = max(least, 1)
    wanted = _level_for(world, tolerant, cost, tolerance)
    # Softening lets a stack sink, so it waits for a margin of two.
    ample = max(
        _level_for(world, 2 * strict, island.cost, 0.0),
        _level_for(world, 2 * tolerant, cost, tolerance),
    )

    votes = max(votes, 0) + 1 if wanted > level else min(votes, 0) - 1 if ample < level else 0
    if votes >= VOTES_TO_RISE or votes <= -VOTES_TO_FALL:
        level, votes = wanted if votes > 0 else ample, 0
    island.level = min(max(level, least), _level_for(world, math.inf, island.cost, 0.0))
    island.level_votes = votes
