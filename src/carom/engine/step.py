"""One step of the world. This is the one place that orders the stages."""

from carom.engine.characters.step import move_characters, set_character_velocities
from carom.engine.contacts.broad_phase import update_broad_phase
from carom.engine.contacts.narrow_phase import apply_contact_changes
from carom.engine.contacts.sorting import should_sort_contacts, sort_contacts
from carom.engine.emitters.step import emit_particles, move_particles
from carom.engine.fluids.rigid_coupling import apply_fluid_loads
from carom.engine.fluids.step import step_fluids
from carom.engine.forces.on_bodies import apply_fields
from carom.engine.forces.on_fluids import apply_fields_to_fluids
from carom.engine.forces.on_particles import apply_fields_to_particles
from carom.engine.forces.on_soft_bodies import apply_fields_to_soft_bodies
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
from carom.engine.spatial.sorted_grid import rebuild_hash_grid
from carom.engine.state.solver import LEVELS
from carom.engine.state.world import State
from carom.native.atomics import seconds
from carom.native.bits import bitset_to_list
from carom.native.kernel import inline, nogil_kernel

HAS_HITS, HAS_TOUCHES, HAS_RUNAWAYS, HAS_BROKEN = 1, 2, 4, 8
IS_LARGE = 16
LARGE = 3000
"""With fewer live contacts than this, waking a thread costs more than it saves."""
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


@inline
def _solve(world: State, scheduler: Scheduler) -> None:
    """Solve what rests, each island with the sub-steps that it needs."""
    graph_hash = hash_constraint_graph(world)
    find_islands(world)
    if len(world.narrow.solver_contacts) or world.joints.count:
        build_batches(world)
        store_graph_hash(world, graph_hash)
        if world.joints.count:
            update_joint_anchors(world)
        parallel_for(world, scheduler, LOAD_BODIES, 0, len(world.solver.inverse_masses))
        for rank in range(LEVELS):
            level = world.solver.levels[rank]
            if level.body_stop > level.body_start:
                take_substeps(world, scheduler, rank)
        update_broad_phase(world)


@nogil_kernel
def step(world: State, scheduler: Scheduler, dt: float) -> int:
    """Move the world on by `dt`. Returns which of its event tables have rows."""
    rebuild_hash_grid(world)  # if the last step ran out of memory
    world.dt = dt
    world.profile.resize(0)
    world.profile.append(seconds())
    world.hits.resize(0)
    world.touches.resize(0)
    world.runaways.resize(0)
    world.joints.broken.resize(0)

    # Set each awake body on the parabola that it would fly if it met nothing.
    bitset_to_list(world.awake_set, world.awake_bodies)
    if has_force_fields(world):
        parallel_for(world, scheduler, GATHER_FORCES, 0, len(world.awake_bodies))
    if len(world.fields.rows):
        apply_fields(world)
    if len(world.fluids.particles):
        apply_fluid_loads(world)
    world.body_flags.resize(len(world.awake_bodies))
    parallel_for(world, scheduler, PREDICT, 0, len(world.awake_bodies))
    collect_moved_bodies(world)
    if len(world.characters.rows):
        set_character_velocities(world)
    world.profile.append(seconds())

    # Find the shapes that those paths bring near, and which of them rest on each other.
    if should_sort_contacts(world):
        sort_contacts(world)
    update_broad_phase(world)
    world.profile.append(seconds())
    if len(world.soft.bodies):
        rebuild_hash_grid(world)
        apply_fields_to_soft_bodies(world)
        step_soft_bodies(world)
    world.profile.append(seconds())
    bitset_to_list(world.awake_contact_set, world.awake_contacts)
    if world.joints.count:
        update_active_joints(world)
    world.narrow.results.resize(len(world.awake_contacts))
    parallel_for(world, scheduler, COLLIDE, 0, len(world.awake_contacts))
    apply_contact_changes(world)
    if world.joints.count:
        update_active_joints(world)  # again, if contacts woke any
    world.profile.append(seconds())

    _solve(world, scheduler)
    world.profile.append(seconds())

    # Follow the paths through the step, bending them at each impact.
    resolve_impacts(world)
    rebuild_hash_grid(world)
    parallel_for(world, scheduler, FINALIZE, 0, len(world.awake_bodies))
    if len(world.characters.rows):
        move_characters(world)
    if world.joints.count:
        break_joints(world)
    world.profile.append(seconds())
    if len(world.emitters.rows):
        emit_particles(world)
        apply_fields_to_particles(world)
        move_particles(world)
    world.profile.append(seconds())
    if len(world.fluids.particles):
        apply_fields_to_fluids(world)
        step_fluids(world)
    world.profile.append(seconds())
    if world.enable_sleep:
        update_sleep(world)
    world.profile.append(seconds())

    time = world.time + (dt - world.time_error)  # Kahan's sum: 60 steps make exactly a second
    world.time_error = (time - world.time) - (dt - world.time_error)
    world.time, world.steps = time, world.steps + 1

    is_new = HAS_HITS if len(world.hits) else 0
    is_new |= HAS_TOUCHES if len(world.touches) else 0
    is_new |= HAS_BROKEN if len(world.joints.broken) else 0
    is_new |= IS_LARGE if len(world.awake_contacts) > LARGE else 0
    return is_new | (HAS_RUNAWAYS if len(world.runaways) else 0)
