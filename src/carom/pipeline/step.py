"""One step of the world. This is the one place that orders the stages."""

from carom.characters.control import find_ways, set_off
from carom.collision.narrow import file_verdicts
from carom.collision.proxies import refit_listed
from carom.collision.sheet import close_sheet
from carom.collision.tidying import is_time_to_tidy, tidy_contacts
from carom.forces.bodies import apply_fields
from carom.forces.drops import pull_drops
from carom.forces.points import pull_sparks
from carom.forces.soft import pull_softs
from carom.native.bits import list_members
from carom.native.kernel import inline, long_kernel
from carom.native.system import seconds
from carom.particles.fluid.bodies import load_bodies
from carom.particles.fluid.flow import flow
from carom.particles.soft.step import step_softs
from carom.particles.sparks import emit_sparks, move_sparks
from carom.rigid.crew import ARRIVE, EXAMINE, LAUNCH, PULL, SEAT, Crew, share
from carom.rigid.flight import has_other_pulls, run_errands
from carom.rigid.impacts import resolve_impacts
from carom.rigid.islands import find_islands
from carom.rigid.joints.results import break_joints
from carom.rigid.joints.roster import list_joints
from carom.rigid.joints.seating import pose_joints
from carom.rigid.plans import check_plan, keep_plan
from carom.rigid.seating import seat_everything
from carom.rigid.sleep import fall_asleep
from carom.rigid.substeps import take_substeps
from carom.state.scratch import LEVELS
from carom.state.world import State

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
def _solve(world: State, crew: Crew) -> None:
    """Solve what rests, each island with the sub-steps that it needs."""
    mark = check_plan(world)
    find_islands(world)
    if len(world.solved) or world.joints.count:
        seat_everything(world)
        keep_plan(world, mark)
        if world.joints.count:
            pose_joints(world)
        share(world, crew, SEAT, 0, len(world.weights))
        for rank in range(LEVELS):
            level = world.levels[rank]
            if level.seat_stop > level.seat_start:
                take_substeps(world, crew, rank)
        refit_listed(world)


@long_kernel
def step(world: State, crew: Crew, dt: float) -> int:
    """Move the world on by `dt`. Returns which of its event tables have rows."""
    close_sheet(world)  # if the last step ran out of memory
    world.dt = dt
    world.times.resize(0)
    world.times.append(seconds())
    world.hits.resize(0)
    world.touches.resize(0)
    world.runaways.resize(0)
    world.joints.broken.resize(0)

    # Set each awake body on the parabola that it would fly if it met nothing.
    list_members(world.awake_set, world.awake)
    if has_other_pulls(world):
        share(world, crew, PULL, 0, len(world.awake))
    if len(world.fields.rows):
        apply_fields(world)
    if len(world.fluids.drops):
        load_bodies(world)
    world.errands.resize(len(world.awake))
    share(world, crew, LAUNCH, 0, len(world.awake))
    run_errands(world)
    if len(world.characters.walkers):
        set_off(world)
    world.times.append(seconds())

    # Find the shapes that those paths bring near, and which of them rest on each other.
    if is_time_to_tidy(world):
        tidy_contacts(world)
    refit_listed(world)
    world.times.append(seconds())
    if len(world.softs.bodies):
        close_sheet(world)
        pull_softs(world)
        step_softs(world)
    world.times.append(seconds())
    list_members(world.live_set, world.live)
    if world.joints.count:
        list_joints(world)
    world.verdicts.resize(len(world.live))
    share(world, crew, EXAMINE, 0, len(world.live))
    file_verdicts(world)
    if world.joints.count:
        list_joints(world)  # again, if contacts woke any
    world.times.append(seconds())

    _solve(world, crew)
    world.times.append(seconds())

    # Follow the paths through the step, bending them at each impact.
    resolve_impacts(world)
    close_sheet(world)
    share(world, crew, ARRIVE, 0, len(world.awake))
    if len(world.characters.walkers):
        find_ways(world)
    if world.joints.count:
        break_joints(world)
    world.times.append(seconds())
    if len(world.sparks.sources):
        emit_sparks(world)
        pull_sparks(world)
        move_sparks(world)
    world.times.append(seconds())
    if len(world.fluids.drops):
        pull_drops(world)
        flow(world)
    world.times.append(seconds())
    if world.may_sleep:
        fall_asleep(world)
    world.times.append(seconds())

    time = world.time + (dt - world.time_error)  # Kahan's sum: 60 steps make exactly a second
    world.time_error = (time - world.time) - (dt - world.time_error)
    world.time, world.steps = time, world.steps + 1

    news = HAS_HITS if len(world.hits) else 0
    news |= HAS_TOUCHES if len(world.touches) else 0
    news |= HAS_BROKEN if len(world.joints.broken) else 0
    news |= IS_LARGE if len(world.live) > LARGE else 0
    return news | (HAS_RUNAWAYS if len(world.runaways) else 0)
