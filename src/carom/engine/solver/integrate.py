"""Kicks and drifts: the passes of a sub-step over the solver bodies, a block of them at a time.

A kick repeats all that the last sub-step did to a body's velocity. That is gravity and the warm
start of every constraint at once, with no pass over the constraints.
"""

from carom.engine.state.world import State
from carom.native.gather import read_rows, write_rows
from carom.native.kernel import kernel
from carom.native.machine import WIDTH

BODY_BLOCK = 4
"""Levels start on multiples of this, the most solver bodies that one vector holds."""
BODIES_PER_VECTOR = WIDTH // 4


@kernel
def scale_accelerations(world: State, start: int, stop: int) -> None:
    """Turn the accelerations in `warm_velocities` into what half a sub-step gains from them."""
    delta_velocities = world.solver.warm_velocities
    impulse_duration = world.solver.substep.impulse_duration
    for solver_body in range(start * BODY_BLOCK, stop * BODY_BLOCK, BODIES_PER_VECTOR):
        write_rows(
            delta_velocities,
            solver_body,
            read_rows(delta_velocities, solver_body) * impulse_duration,
        )


@kernel
def first_kick(world: State, start: int, stop: int) -> None:
    """Half a kick. The other half ended the last step; the next kick will repeat both."""
    solver = world.solver
    for solver_body in range(start * BODY_BLOCK, stop * BODY_BLOCK, BODIES_PER_VECTOR):
        speed = read_rows(solver.velocities, solver_body)
        delta_velocity = read_rows(solver.warm_velocities, solver_body)
        write_rows(solver.velocities, solver_body, speed + delta_velocity)
        write_rows(solver.warm_velocities, solver_body, speed - delta_velocity)


@kernel
def kick(world: State, start: int, stop: int, fraction: float) -> None:
    solver = world.solver
    for solver_body in range(start * BODY_BLOCK, stop * BODY_BLOCK, BODIES_PER_VECTOR):
        speed = read_rows(solver.velocities, solver_body)
        delta_velocity = speed - read_rows(solver.warm_velocities, solver_body)
        write_rows(solver.warm_velocities, solver_body, speed)
        write_rows(solver.velocities, solver_body, speed + delta_velocity * fraction)


@kernel
def drift(world: State, start: int, stop: int) -> None:
    solver = world.solver
    h = solver.substep.h
    for solver_body in range(start * BODY_BLOCK, stop * BODY_BLOCK, BODIES_PER_VECTOR):
        delta = (
            read_rows(solver.deltas, solver_body) + read_rows(solver.velocities, solver_body) * h
        )
        write_rows(solver.deltas, solver_body, delta)
