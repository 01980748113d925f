"""Buoyancy and drag on the submerged part of a body."""

import math

from carom.engine.forces.laws import aabbs_overlap, is_in_field
from carom.engine.forces.submerged_area import Moments, add_overlap
from carom.engine.geometry.convex import Pose, bounds, turned
from carom.engine.state.fields import FieldRow
from carom.engine.state.records import NONE, BodyRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import cross, dot, inverse, length
from carom.native.record import Record


class Immersion(Record):
    """The sum of the pools that a body is in."""

    drag: Moments  # of the drag coefficient over the submerged area
    flow_force: Vec  # the force and torque of the flow, were the body held still
    flow_torque: float
    stiffness: float  # at most how fast buoyancy grows with depth
    radius: float


@inline
def _is_all_sensors(world: State, body: BodyRow) -> bool:
    """As with mass, sensors count only in a body that has nothing else."""
    index = body.first_shape
    while index != NONE and world.shapes[index].sensor:
        index = world.shapes[index].next
    return index == NONE


@optional_kernel
def add_buoyancy(world: State, pool: FieldRow, body: BodyRow, immersion: Immersion) -> None:
    """Add a pool's buoyancy to a body's external acceleration, and its drag to `immersion`."""
    fields, pose, submerged = world.fields, Pose(), Moments()
    pose.center = body.pose.center + body.velocity * (0.5 * world.dt)
    pose.rotation = turned(body.pose.rotation, body.angular_velocity * 0.5 * world.dt)
    all_sensors, radius, index = _is_all_sensors(world, body), 0.0, body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        index, convex = shape.next, shape.convex
        flat = convex.radius == 0 and convex.stop - convex.start < 3
        if flat or (shape.sensor and not all_sensors):
            continue
        radius = max(radius, body.max_extent + convex.radius)
        low, high = bounds(world.vertices, convex, pose)
        for row in range(pool.first_piece, pool.last_piece):
            piece = fields.region_pieces[row]
            if aabbs_overlap(low, high, piece.low, piece.high):
                add_overlap(submerged, fields, piece.polygon, world.vertices, convex, pose)
    if not submerged.area > 0:
        return

    buoyancy = world.gravity * (-pool.strength * body.gravity_scale)  # on each unit of area
    body.external_accel += buoyancy * (submerged.area * body.inverse_mass)
    body.external_angular_accel += cross(submerged.first, buoyancy) * body.inverse_inertia

    drag, flow = pool.drag.linear * pool.strength, pool.drag.flow
    immersion.drag.area += drag * submerged.area
    immersion.drag.first += submerged.first * drag
    immersion.drag.second += drag * submerged.second
    immersion.flow_force += flow * (drag * submerged.area)
    immersion.flow_torque += drag * cross(submerged.first, flow)
    if not is_in_field(fields, pool, pose.center + buoyancy * (radius * inverse(length(buoyancy)))):
        immersion.stiffness += length(buoyancy) * 2 * radius  # it may break the surface
        immersion.radius = radius


@inline
def _implicit_damping(stiffness: float, dt: float) -> float:
    """What to divide a speed by, so that a spring too stiff for the step settles.

    This is an implicit step for a very light body, and tends to 1 for a heavy one.
    """
    z = stiffness * dt * dt
    return 1 + z * z / (1 + z)


@optional_kernel
def apply_pool_drag(world: State, body: BodyRow, immersion: Immersion, final: Vec) -> Vec:
    """Apply the torque of the pools' drag, given the final velocity. Returns that, damped."""
    dt = world.dt
    up = world.gravity * inverse(length(world.gravity))
    heave = _implicit_damping(immersion.stiffness * body.inverse_mass, dt)
    final -= up * (dot(final, up) * (1 - 1 / heave))

    torque = immersion.flow_torque - cross(immersion.drag.first, final)
    accel = body.external_angular_accel + torque * body.inverse_inertia
    rate = abs(immersion.drag.second) * body.inverse_inertia
    exact = rate > 0 and not body.supported  # see `integrate_drag_supported`
    span = -math.expm1(-rate * dt) / rate if exact else min(dt, 1 / rate)
    angular_velocity = body.angular_velocity + (accel - rate * body.angular_velocity) * span
    if not body.is_circle:
        roll = immersion.stiffness * immersion.radius**2 / 3 * body.inverse_inertia
        angular_velocity /= _implicit_damping(roll, dt)
    body.external_angular_accel = (angular_velocity - body.angular_velocity) / dt
    return final
