"""One step of the world. This is the one place that orders the stages."""

from carom.engine.solver.scheduler import Scheduler
from carom.engine.stages import (
    advance_bodies,
    advance_emitters,
    advance_fluids,
    advance_soft_bodies,
    begin_step,
    collide_pairs,
    end_step,
    find_pairs,
    integrate_forces,
    solve_constraints,
)
from carom.engine.state.world import State
from carom.native.kernel import nogil_kernel

HAS_HITS, HAS_TOUCHES, HAS_RUNAWAYS, HAS_BROKEN, IS_LARGE = 1, 2, 4, 8, 16
LARGE = 3000
"""With fewer awake contacts than this, waking a thread costs more than it saves."""


@nogil_kernel
def step(world: State, scheduler: Scheduler, dt: float) -> int:
    """Move the world on by `dt`. Returns flags for the event tables that have rows."""
    begin_step(world, dt)
    integrate_forces(world, scheduler)
    find_pairs(world)
    advance_soft_bodies(world)
    collide_pairs(world, scheduler)
    solve_constraints(world, scheduler)
    advance_bodies(world, scheduler)
    advance_emitters(world)
    advance_fluids(world)
    end_step(world)

    flags = HAS_HITS * (len(world.hits) > 0) + HAS_TOUCHES * (len(world.touches) > 0)
    flags += HAS_RUNAWAYS * (len(world.runaways) > 0) + HAS_BROKEN * (len(world.joints.broken) > 0)
    return flags + IS_LARGE * (len(world.awake_contacts) > LARGE)
