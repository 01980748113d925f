"""The stages of a step. Each ends by reading the clock, for `World.stats`."""

from carom.engine.characters.step import move_characters, set_character_velocities
from carom.engine.contacts.broad_phase import finish_broad_phase, update_broad_phase
from carom.engine.contacts.narrow_phase import apply_contact_changes
from carom.engine.contacts.sorting import should_sort_contacts, sort_contacts
from carom.engine.edits.teleports import follow_teleports
from carom.engine.emitters.step import emit_particles, move_particles
from carom.engine.fluids.rigid_coupling import apply_fluid_loads
from carom.engine.fluids.step import step_fluids
from carom.engine.forces.on_bodies import apply_fields
from carom.engine.forces.on_fluids import apply_fields_to_fluids
from carom.engine.forces.on_particles import apply_fields_to_particles
from carom.engine.forces.on_soft_bodies import apply_fields_to_soft_bodies
from carom.engine.forces.tabletop import apply_tabletops
from carom.engine.impacts.resolve import resolve_impacts
from carom.engine.joints.active import update_active_joints
from carom.engine.joints.batching import update_joint_anchors
from carom.engine.joints.results import break_joints
from carom.engine.soft.step import step_soft_bodies
from carom.engine.solver.batching import build_batches
from carom.engine.solver.free_flight import collect_moved_bodies, has_force_fields
from carom.engine.solver.islands import find_islands
from carom.engine.solver.plan_cache import hash_constraint_graph, store_graph_hash
from carom.engine.solver.scheduler import (
    COLLIDE,
    FINALIZE,
    GATHER_FORCES,
    LOAD_BODIES,
    PREDICT,
    Scheduler,
    parallel_for,
)
from carom.engine.solver.sleep import update_sleep
from carom.engine.solver.substeps import take_substeps
from carom.engine.state.solver import LEVELS
from carom.engine.state.world import State
from carom.native.atomics import seconds
from carom.native.bits import bitset_to_list
from carom.native.kernel import inline

STAGES = (
    "forces",
    "broad phase",
    "soft bodies",
    "narrow phase",
    "solver",
    "impacts",
    "emitters",
    "fluids",
    "sleep",
)
FORCES, BROAD_PHASE, SOFT_BODIES, NARROW_PHASE, SOLVER, IMPACTS, EMITTERS, FLUIDS, SLEEP = range(
    len(STAGES)
)


@inline
def _end_stage(world: State, stage: int) -> None:
    world.profile[stage + 1] = 0.0 if world.untimed else seconds()


@inline
def begin_step(world: State, dt: float) -> None:
    finish_broad_phase(world)  # in case the last step ran out of memory
    world.dt = dt
    world.profile.resize(SLEEP + 2)
    _end_stage(world, -1)
    world.hits.resize(0)
    world.touches.resize(0)
    world.control.ended.resize(0)
    world.impact_forces.resize(0)
    world.runaways.resize(0)
    world.joints.broken.resize(0)
    if len(world.joints.teleports) and world.joints.count:
        follow_teleports(world)
    world.joints.teleports.resize(0)


@inline
def integrate_forces(world: State, scheduler: Scheduler) -> None:
    """Set each awake body on the parabola that it would follow if it met nothing."""
    bitset_to_list(world.awake_set, world.awake_bodies)
    if has_force_fields(world):
        parallel_for(world, scheduler, GATHER_FORCES, 0, len(world.awake_bodies))
    if len(world.fields.rows):
        apply_fields(world)
    if len(world.fluids.particles):
        apply_fluid_loads(world)
    world.body_flags.resize(len(world.awake_bodies))
    parallel_for(world, scheduler, PREDICT, 0, len(world.awake_bodies))
    if world.fields.has_tabletop:
        apply_tabletops(world)
    collect_moved_bodies(world)
    if len(world.characters.rows):
        set_character_velocities(world)
    _end_stage(world, FORCES)


@inline
def find_pairs(world: State) -> None:
    """The broad phase: have a contact for each two shapes that their trajectories bring near."""
    if should_sort_contacts(world):
        sort_contacts(world)
    update_broad_phase(world)
    _end_stage(world, BROAD_PHASE)


@inline
def advance_soft_bodies(world: State) -> None:
    if len(world.soft.bodies):
        apply_fields_to_soft_bodies(world)
        step_soft_bodies(world)
    _end_stage(world, SOFT_BODIES)


@inline
def collide_pairs(world: State, scheduler: Scheduler) -> None:
    """The narrow phase: give each contact to the solver or to continuous collision detection."""
    bitset_to_list(world.awake_contact_set, world.awake_contacts)
    if world.joints.count:
        update_active_joints(world)
    world.narrow.results.resize(len(world.awake_contacts))
    parallel_for(world, scheduler, COLLIDE, 0, len(world.awake_contacts))
    apply_contact_changes(world)
    if world.joints.count:
        update_active_joints(world)  # again, if contacts woke any
    _end_stage(world, NARROW_PHASE)


@inline
def solve_constraints(world: State, scheduler: Scheduler) -> None:
    """Solve contacts and joints, each island with the sub-steps that it needs."""
    graph_hash = hash_constraint_graph(world)
    find_islands(world)
    if len(world.narrow.solver_contacts) or world.joints.count:
        build_batches(world)
        store_graph_hash(world, graph_hash)
        if world.joints.count:
            update_joint_anchors(world)
        parallel_for(world, scheduler, LOAD_BODIES, 0, len(world.solver.inverse_masses))
        for level_index in range(LEVELS):
            level = world.solver.levels[level_index]
            if level.body_stop > level.body_start:
                take_substeps(world, scheduler, level_index)
        update_broad_phase(world)
    _end_stage(world, SOLVER)


@inline
def advance_bodies(world: State, scheduler: Scheduler) -> None:
    """Follow the trajectories to the end of the step, resolving each impact on the way."""
    resolve_impacts(world)
    parallel_for(world, scheduler, FINALIZE, 0, len(world.awake_bodies))
    if len(world.characters.rows):
        move_characters(world)
    if world.joints.count:
        break_joints(world)
    _end_stage(world, IMPACTS)


@inline
def advance_emitters(world: State) -> None:
    if len(world.emitters.rows):
        emit_particles(world)
        apply_fields_to_particles(world)
        move_particles(world)
    _end_stage(world, EMITTERS)


@inline
def advance_fluids(world: State) -> None:
    if len(world.fluids.particles):
        apply_fields_to_fluids(world)
        step_fluids(world)
    _end_stage(world, FLUIDS)


@inline
def end_step(world: State) -> None:
    """Put resting islands to sleep, and move the clock on."""
    finish_broad_phase(world)
    if world.enable_sleep:
        update_sleep(world)
    # Kahan's sum, so that 60 steps make exactly a second.
    time = world.time + (world.dt - world.time_error)
    world.time_error = (time - world.time) - (world.dt - world.time_error)
    world.time, world.steps = time, world.steps + 1
    _end_stage(world, SLEEP)
