"""Cancels the shear stress that pressure makes among unevenly packed particles.

Particles under pressure jam as grains do, and would bear a small load for ever. A liquid's
pressure is the same in all directions, so the part of each particle's virial stress that is not
is taken away. This is a kernel gradient correction, in a form that conserves momentum.
It acts only around dynamic bodies: elsewhere that stress is what brings fluid to rest.
"""

from carom.engine.state.fluids import Fluids
from carom.native.formula import VecW, splat
from carom.native.gather import gather, scatter
from carom.native.kernel import kernel
from carom.native.maths import cross, dot, length, maximum

RELIEF = 0.9
"""The share of that stress which is cancelled. The rest lets the particles settle."""


@kernel
def _find_shares(fluids: Fluids) -> None:
    """Confine the correction to the coarse cells that bodies touch, and those next to them."""
    nodes = fluids.coarse_nodes
    for index in fluids.dynamic_contacts:
        particle = fluids.sorted_particles[fluids.boundary_contacts[index].particle]
        cell = fluids.coarse_cells[particle.coarse_cell]
        nodes[cell.a].near_body = nodes[cell.b].near_body = True
        nodes[cell.c].near_body = nodes[cell.d].near_body = True
    for row in range(len(fluids.sorted_particles)):
        cell = fluids.coarse_cells[fluids.sorted_particles[row].coarse_cell]
        near = nodes[cell.a].near_body or nodes[cell.b].near_body
        near = near or nodes[cell.c].near_body or nodes[cell.d].near_body
        fluids.packing_stresses[row].share = RELIEF if near else 0.0


@kernel
def _measure_stress(fluids: Fluids) -> None:
    zero = splat(0.0)
    for batch in fluids.batches:
        constants = gather(fluids.constants, batch.indices)
        wall = gather(fluids.boundary_sums, batch.indices).gradient
        arm = wall * (0.5 * constants.spacing / maximum(length(wall), 1e-30))
        xx, xy, yy = wall.x * arm.x, wall.x * arm.y, wall.y * arm.y
        for index in range(batch.start, batch.stop):
            slope = fluids.neighbors[index].gradient
            arm = slope / maximum(fluids.weights[index], 1e-30)
            xx, xy, yy = xx + slope.x * arm.x, xy + slope.x * arm.y, yy + slope.y * arm.y
        pressure = gather(fluids.velocities, batch.indices).pressure
        stress = gather(fluids.packing_stresses, batch.indices)
        scale = stress.share * pressure / maximum(xx + yy, 2.0 * constants.volume + 1e-30)
        deviator = VecW(xx - yy, 2.0 * xy) * scale
        scatter(stress, deviator, zero, zero)


@kernel
def relieve_packing_stress(fluids: Fluids, h: float) -> None:
    """Apply the correction in this sub-step, and keep it for the rest of the round."""
    _find_shares(fluids)
    _measure_stress(fluids)
    zero = splat(0.0)
    for batch in fluids.batches:
        own, force = gather(fluids.packing_stresses, batch.indices).deviator, VecW(zero, zero)
        for index in range(batch.start, batch.stop):
            neighbor = fluids.neighbors[index]
            stress = own + gather(fluids.packing_stresses, neighbor.indices).deviator
            slope = neighbor.gradient
            force += VecW(dot(stress, slope), cross(slope, stress))
        motion, accel = gather(fluids.velocities, batch.indices), force * batch.inverse_mass
        batch.external_accel += accel
        batch.delta_velocity += accel * h
        scatter(motion, motion.velocity + accel * h, motion.delta_pressure, motion.pressure)
