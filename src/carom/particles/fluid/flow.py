"""One step of all fluids. It runs after the bodies have moved."""

import math

from carom.native.formula import Vec
from carom.native.kernel import kernel, optional_kernel
from carom.native.maths import clamp, dot, highest, length, lowest
from carom.particles.fluid.bodies import hand_back, pace_solids, recall_loads
from carom.particles.fluid.cells import sort_drops
from carom.particles.fluid.coarse import lay_grid
from carom.particles.fluid.fullness import measure_fullness
from carom.particles.fluid.layering import trade_places
from carom.particles.fluid.moving import move, settle
from carom.particles.fluid.neighbors import link_neighbors
from carom.particles.fluid.pressure import press_bodies, solve_pressure
from carom.particles.fluid.seepage import find_seepage, seep
from carom.particles.fluid.solids import feel_solids, find_solids
from carom.particles.fluid.viscosity import diffuse, smooth
from carom.particles.wetting import close_edges, open_edges, pace_edges
from carom.state.fluids import Fluids
from carom.state.world import State

LONGEST_ROUND = 1 / 50
"""Neighbours are found at least this often."""
COURANT = 0.9
"""The spacings that a wave may cross in a sub-step."""
MOST_ROUNDS = 64
FEWEST_SUBSTEPS, MOST_SUBSTEPS = 2, 24
FASTEST, FARTHEST = 1e9, 1e15
"""A particle that would pass either limit is stopped where it was."""
TRUST_RATE = 250
"""A round shorter than one over this finds very high pressures, a bad start for a longer one."""
STRESS_RISE, STRESS_FALL = 20, 4
"""The rates, per second, at which `fluids.stress` follows what is measured."""


@kernel
def _count_substeps(fluids: Fluids, span: float) -> int:
    """Enough that a wave on water of this depth crosses under a spacing in each."""
    low = high = fluids.drops[0].position
    strongest, finest = 0.0, math.inf
    for drop in fluids.drops:
        low, high = lowest(low, drop.position), highest(high, drop.position)
        strongest, finest = max(strongest, dot(drop.pull, drop.pull)), min(finest, 2 * drop.radius)
    # An impact or a crush must not pass for depth.
    fluids.deepest = math.sqrt(strongest) * length(high - low) / (finest * finest)
    wanted = span * math.sqrt(min(fluids.stress, fluids.deepest)) / COURANT
    return math.ceil(clamp(wanted, FEWEST_SUBSTEPS, MOST_SUBSTEPS))


@kernel
def _store(fluids: Fluids, span: float) -> None:
    """Copy the beads back to their drops, and note how hard they were pressed."""
    trust, total, squares = min(span * TRUST_RATE, 1.0), 1e-100, 0.0
    for row in range(len(fluids.beads)):
        bead, motion = fluids.beads[row], fluids.motions[row]
        drop = fluids.drops[bead.drop]
        speed = abs(motion.velocity.x) + abs(motion.velocity.y)
        if speed < FASTEST and abs(bead.position.x) + abs(bead.position.y) < FARTHEST:
            drop.position, drop.velocity = bead.position, motion.velocity
            drop.pressure += (motion.pressure - drop.pressure) * trust
        else:
            drop.velocity, drop.pressure = Vec(0.0, 0.0), 0.0
        stress = drop.pressure * fluids.traits[row].inverse_mass
        total, squares = total + stress, squares + stress * stress
    # In still water this weighted mean is two thirds of the pressure at the bottom.
    stress = 1.5 * squares / total
    rate = STRESS_RISE if stress > fluids.stress else STRESS_FALL
    fluids.stress += (stress - fluids.stress) * min(span * rate, 1)


@kernel
def _take_round(world: State, number: int, rounds: int) -> None:
    """Find neighbours once, and take the sub-steps that share them."""
    fluids, span = world.fluids, world.dt / rounds
    count = _count_substeps(fluids, span)
    h = span / count

    sort_drops(fluids, 0.5 * (span - h))
    find_solids(world, number * span, span)
    link_neighbors(fluids)
    lay_grid(fluids)
    for index in range(count):
        pace_solids(world, number * count + index, rounds * count)
        feel_solids(world)
        if len(world.softs.bodies):
            pace_edges(world, number * count + index, rounds * count)
        if index == 0:
            find_seepage(world, number * span)
        measure_fullness(fluids, h)
        seep(fluids, h)
        press_bodies(fluids, h)
        smooth(fluids, h)
        diffuse(world, h)
        solve_pressure(fluids, h)
        move(world, number * span + index * h, h)
    if number == rounds - 1:
        settle(world)
    _store(fluids, span)
    if fluids.mixed:
        trade_places(fluids, world.time + number * span, span)


@optional_kernel
def flow(world: State) -> None:
    """Move the fluids through the step, and push the bodies that they touch."""
    recall_loads(world)
    if len(world.softs.bodies):
        open_edges(world)
    rounds = math.ceil(min(world.dt / LONGEST_ROUND, MOST_ROUNDS))
    for number in range(rounds):
        _take_round(world, number, rounds)
    if len(world.softs.bodies):
        close_edges(world)
    hand_back(world)
