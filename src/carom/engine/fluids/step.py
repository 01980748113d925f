"""One step of all fluids. It runs after the bodies have moved."""

import math

from carom.engine.fluids.advect import advect, sync_to_bodies
from carom.engine.fluids.boundaries import compute_boundary_terms, find_boundaries
from carom.engine.fluids.cells import sort_particles
from carom.engine.fluids.coarse_grid import build_coarse_grid
from carom.engine.fluids.density import compute_density
from carom.engine.fluids.gap_pressure import apply_gap_pressure, find_gap_pressure
from carom.engine.fluids.jamming import find_jams
from carom.engine.fluids.neighbors import find_neighbors
from carom.engine.fluids.overlap import damp_overlaps
from carom.engine.fluids.packing_stress import relieve_packing_stress
from carom.engine.fluids.pressure import apply_pressure_to_bodies, solve_pressure
from carom.engine.fluids.regularize import regularize
from carom.engine.fluids.rigid_coupling import (
    apply_to_bodies,
    interpolate_boundaries,
    remove_predicted_loads,
)
from carom.engine.fluids.soft_coupling import close_edges, interpolate_edges, open_edges
from carom.engine.fluids.stratify import stratify
from carom.engine.fluids.viscosity import damp_clusters, diffuse, xsph
from carom.engine.state.fluids import Fluids
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import kernel, optional_kernel
from carom.native.maths import clamp, dot, length, vmax, vmin

MAX_ROUND_TIME = 1 / 50
"""A round is the sub-steps that share one neighbour search. It lasts at most this long."""
COURANT = 0.9
"""The CFL number: the spacings that a wave may cross in a sub-step."""
MAX_ROUNDS = 64
MIN_SUBSTEPS, MAX_SUBSTEPS = 2, 24
"""These bound the cost of a step. `lag_at` needs at least two sub-steps."""
FASTEST, FARTHEST = 1e9, 1e15
"""A particle that would pass either limit is stopped where it was."""
WARM_START_RATE = 250
"""A round shorter than one over this finds very high pressures, a bad start for a longer one."""
RISE_RATE, FALL_RATE = 20, 4
"""The rates, per second, at which `fluids.pressure_rate_sq` follows what is measured."""


@kernel
def _count_substeps(fluids: Fluids, span: float) -> int:
    """Enough that a wave on water of this depth crosses under a spacing in each."""
    low = high = fluids.particles[0].position
    strongest, finest = 0.0, math.inf
    for particle in fluids.particles:
        low, high = vmin(low, particle.position), vmax(high, particle.position)
        strongest = max(strongest, dot(particle.external_accel, particle.external_accel))
        finest = min(finest, 2 * particle.radius)
    # An impact or a crush must not pass for depth.
    fluids.max_pressure_rate_sq = math.sqrt(strongest) * length(high - low) / (finest * finest)
    wanted = span * math.sqrt(min(fluids.pressure_rate_sq, fluids.max_pressure_rate_sq)) / COURANT
    return math.ceil(clamp(wanted, MIN_SUBSTEPS, MAX_SUBSTEPS))


@kernel
def _store(fluids: Fluids, span: float) -> None:
    """Copy the sorted particles back to `particles`, and update `pressure_rate_sq`."""
    blend, total, squares = min(span * WARM_START_RATE, 1.0), 1e-100, 0.0
    for row in range(len(fluids.sorted_particles)):
        particle, motion = fluids.sorted_particles[row], fluids.velocities[row]
        stored = fluids.particles[particle.particle]
        speed = abs(motion.velocity.x) + abs(motion.velocity.y)
        if speed < FASTEST and abs(particle.position.x) + abs(particle.position.y) < FARTHEST:
            stored.position, stored.velocity = particle.position, motion.velocity
            stored.pressure += (motion.pressure - stored.pressure) * blend
        else:
            stored.velocity, stored.pressure = Vec(0.0, 0.0), 0.0
        rate_sq = stored.pressure * fluids.constants[row].inverse_mass
        total, squares = total + rate_sq, squares + rate_sq * rate_sq
    # In still water this weighted mean is two thirds of the pressure at the bottom.
    rate_sq = 1.5 * squares / total
    rate = RISE_RATE if rate_sq > fluids.pressure_rate_sq else FALL_RATE
    fluids.pressure_rate_sq += (rate_sq - fluids.pressure_rate_sq) * min(span * rate, 1)


@kernel
def _take_round(world: State, number: int, rounds: int) -> None:
    """Find neighbours once, and take the sub-steps that share them."""
    fluids, span = world.fluids, world.dt / rounds
    count = _count_substeps(fluids, span)
    h = span / count

    sort_particles(fluids, 0.5 * (span - h))
    find_boundaries(world, number * span, span)
    find_neighbors(fluids)
    build_coarse_grid(fluids)
    for index in range(count):
        interpolate_boundaries(world, number * count + index, rounds * count)
        compute_boundary_terms(world)
        if len(world.soft.bodies):
            interpolate_edges(world, number * count + index, rounds * count)
        if index == 0:
            find_gap_pressure(world, number * span)
        compute_density(fluids, h)
        find_jams(fluids)
        if index == 0 and len(fluids.dynamic_contacts):
            relieve_packing_stress(fluids, h)
        apply_gap_pressure(fluids, h)
        apply_pressure_to_bodies(fluids, h)
        damp_clusters(fluids)
        xsph(fluids, h)
        diffuse(world, h)
        regularize(fluids, h)
        damp_overlaps(world, h)
        solve_pressure(fluids, h)
        advect(world, number * span + index * h, h)
    if number == rounds - 1:
        sync_to_bodies(world)
    _store(fluids, span)
    if fluids.mixed:
        stratify(fluids, world.time + number * span, span)


@optional_kernel
def step_fluids(world: State) -> None:
    """Move the fluids through the step, and push the bodies that they touch."""
    remove_predicted_loads(world)
    if len(world.soft.bodies):
        open_edges(world)
    rounds = math.ceil(min(world.dt / MAX_ROUND_TIME, MAX_ROUNDS))
    for number in range(rounds):
        _take_round(world, number, rounds)
    if len(world.soft.bodies):
        close_edges(world)
    apply_to_bodies(world)
