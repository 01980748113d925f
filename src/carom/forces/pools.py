"""Buoyancy and drag on the submerged part of a body."""

import math

from carom.forces.laws import boxes_meet, reaches
from carom.forces.overlap import Moments, add_overlap
from carom.geometry.convex import Pose, bounds, turned
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import cross, dot, inverse, length
from carom.native.record import Record
from carom.state.fields import Field
from carom.state.records import NONE, Body
from carom.state.world import State


class Bath(Record):
    """The sum of the pools that a body is in."""

    drag: Moments  # of the drag on each bit of submerged area
    thrust: Vec  # the force and torque of the flow, were the body held still
    twist: float
    stiffness: float  # at most how fast buoyancy grows with depth
    radius: float


@inline
def _is_all_sensors(world: State, body: Body) -> bool:
    """As with mass, sensors count only in a body that has nothing else."""
    index = body.first_shape
    while index != NONE and world.shapes[index].sensor:
        index = world.shapes[index].next
    return index == NONE


@optional_kernel
def immerse(world: State, pool: Field, body: Body, bath: Bath) -> None:
    """Add a pool's buoyancy to a body's pull, and its drag to `bath`."""
    fields, pose, wet = world.fields, Pose(), Moments()
    pose.center = body.pose.center + body.velocity * (0.5 * world.dt)
    pose.rotation = turned(body.pose.rotation, body.spin * 0.5 * world.dt)
    all_sensors, radius, index = _is_all_sensors(world, body), 0.0, body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        index, convex = shape.next, shape.convex
        flat = convex.radius == 0 and convex.stop - convex.start < 3
        if flat or (shape.sensor and not all_sensors):
            continue
        radius = max(radius, body.reach + convex.radius)
        low, high = bounds(world.vertices, convex, pose)
        for row in range(pool.first_patch, pool.last_patch):
            patch = fields.patches[row]
            if boxes_meet(low, high, patch.low, patch.high):
                add_overlap(wet, fields, patch.polygon, world.vertices, convex, pose)
    if not wet.area > 0:
        return

    lift = world.gravity * (-pool.strength * body.gravity_scale)  # on each unit of area
    body.pull += lift * (wet.area * body.inverse_mass)
    body.spin_pull += cross(wet.first, lift) * body.inverse_inertia

    drag, flow = pool.medium.linear * pool.strength, pool.medium.flow
    bath.drag.area += drag * wet.area
    bath.drag.first += wet.first * drag
    bath.drag.second += drag * wet.second
    bath.thrust += flow * (drag * wet.area)
    bath.twist += drag * cross(wet.first, flow)
    if not reaches(fields, pool, pose.center + lift * (radius * inverse(length(lift)))):
        bath.stiffness += length(lift) * 2 * radius  # it may break the surface
        bath.radius = radius


@inline
def _steadying(stiffness: float, dt: float) -> float:
    """What to divide a speed by, so that a spring too stiff for the step settles.

    This is an implicit step for a cork, and fades to nothing for a boat.
    """
    z = stiffness * dt * dt
    return 1 + z * z / (1 + z)


@optional_kernel
def settle(world: State, body: Body, bath: Bath, final: Vec) -> Vec:
    """Add the torque of a bath's drag, given the final velocity. Returns that, steadied."""
    dt = world.dt
    up = world.gravity * inverse(length(world.gravity))
    heave = _steadying(bath.stiffness * body.inverse_mass, dt)
    final -= up * (dot(final, up) * (1 - 1 / heave))

    torque = bath.twist - cross(bath.drag.first, final)
    pull = body.spin_pull + torque * body.inverse_inertia
    rate = abs(bath.drag.second) * body.inverse_inertia
    exact = rate > 0 and not body.supported  # as for `dragged_while_held`
    span = -math.expm1(-rate * dt) / rate if exact else min(dt, 1 / rate)
    spin = body.spin + (pull - rate * body.spin) * span
    if not body.round:
        spin /= _steadying(bath.stiffness * bath.radius**2 / 3 * body.inverse_inertia, dt)
    body.spin_pull = (spin - body.spin) / dt
    return final
