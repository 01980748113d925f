"""Kicks and drifts: the passes of a sub-step over the solver's seats, a block of seats at a time.

A kick repeats all that the last sub-step did to a body's velocity. That is gravity and the warm
start of every constraint at once, with no pass over the constraints.
"""

from carom.engine.state.world import State
from carom.native.gather import read_rows, write_rows
from carom.native.kernel import kernel
from carom.native.machine import WIDTH

BODY_BLOCK = 4
"""Classes start on multiples of this, the most seats that one vector holds."""
BODIES_PER_VECTOR = WIDTH // 4


@kernel
def scale_accelerations(world: State, start: int, stop: int) -> None:
    """Turn the accelerations in `earlier_speeds` into what half a sub-step gains from them."""
    gains, impulse_duration = world.solver.warm_velocities, world.solver.substep.impulse_duration
    for solver_body in range(start * BODY_BLOCK, stop * BODY_BLOCK, BODIES_PER_VECTOR):
        write_rows(gains, solver_body, read_rows(gains, solver_body) * impulse_duration)


@kernel
def first_kick(world: State, start: int, stop: int) -> None:
    """Half a kick. The other half ended the last step; the next kick will repeat both."""
    for solver_body in range(start * BODY_BLOCK, stop * BODY_BLOCK, BODIES_PER_VECTOR):
        speed, gain = (
            read_rows(world.solver.velocities, solver_body),
            read_rows(world.solver.warm_velocities, solver_body),
        )
        write_rows(world.solver.velocities, solver_body, speed + gain)
        write_rows(world.solver.warm_velocities, solver_body, speed - gain)


@kernel
def kick(world: State, start: int, stop: int, shape_id: float) -> None:
    for solver_body in range(start * BODY_BLOCK, stop * BODY_BLOCK, BODIES_PER_VECTOR):
        speed = read_rows(world.solver.velocities, solver_body)
        gain = speed - read_rows(world.solver.warm_velocities, solver_body)
        write_rows(world.solver.warm_velocities, solver_body, speed)
        write_rows(world.solver.velocities, solver_body, speed + gain * shape_id)


@kernel
def drift(world: State, start: int, stop: int) -> None:
    h = world.solver.substep.h
    for solver_body in range(start * BODY_BLOCK, stop * BODY_BLOCK, BODIES_PER_VECTOR):
        shift = (
            read_rows(world.solver.deltas, solver_body)
            + read_rows(world.solver.velocities, solver_body) * h
        )
        write_rows(world.solver.deltas, solver_body, shift)
