"""Fields acting on bodies. Each is sampled halfway through the step, which makes it a leapfrog."""

import math

from carom.engine.forces.buoyancy import Immersion, add_buoyancy, apply_pool_drag
from carom.engine.forces.drag import (
    REST_SPEED,
    accel_between,
    add_drag,
    has_drag,
    integrate_drag,
    integrate_drag_supported,
)
from carom.engine.forces.laws import aabbs_overlap, acts_on_body, field_acceleration, is_in_field
from carom.engine.forces.n_body import apply_n_body
from carom.engine.state.fields import JITTER, MUTUAL_GRAVITY, POOL, DragModel, FieldRow
from carom.engine.state.random import FOR_BODIES, split_key
from carom.engine.state.records import DYNAMIC, NONE, BodyRow
from carom.engine.state.tuning import TOUCH
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, length, perp


@inline
def _may_reach(world: State, field: FieldRow, body: BodyRow) -> bool:
    if not acts_on_body(world, field.filter, body):
        return False
    if field.first_piece == field.last_piece:
        return True
    radius, index = 0.0, body.first_shape
    while index != NONE:
        radius, index = max(radius, world.shapes[index].convex.radius), world.shapes[index].next
    corner = Vec(1.0, 1.0) * (body.max_extent + radius)
    return aabbs_overlap(
        field.low, field.high, body.pose.center - corner, body.pose.center + corner
    )


@kernel
def wake_in_field(world: State, row: int) -> None:
    """Wake the bodies that a field may act on."""
    field = world.fields.rows[row]
    for slot in range(len(world.bodies)):
        body = world.bodies[slot]
        if body.kind == DYNAMIC and slot != field.body and _may_reach(world, field, body):
            wake(world, slot)


@optional_kernel
def list_filtered(world: State, row: int) -> None:
    """List in `world.io.body_ids` the bodies that pass a field's filter."""
    world.io.body_ids.resize(0)
    for slot in range(len(world.bodies)):
        if acts_on_body(world, world.fields.rows[row].filter, world.bodies[slot]):
            world.io.body_ids.append(slot)


@kernel
def _update_fields(world: State) -> None:
    """Move attractors with their bodies, and let nothing sleep in a field that is changing."""
    already = len(world.awake_bodies)
    for row in range(len(world.fields.rows)):
        field = world.fields.rows[row]
        if field.body != NONE:
            body = world.bodies[field.body]
            field.vector = body.pose.center + body.velocity * (0.5 * world.dt)
            if length(field.vector - field.last_wake_position) <= TOUCH * world.units_per_meter:
                continue
            field.last_wake_position = field.vector
        elif field.kind != MUTUAL_GRAVITY and field.kind != JITTER:
            continue
        if field.strength != 0:
            wake_in_field(world, row)
    for position in range(already, len(world.awake_bodies)):
        body = world.bodies[world.awake_bodies[position]]
        if body.kind == DYNAMIC:
            body.external_accel = world.gravity * body.gravity_scale
            body.external_angular_accel = 0.0


@kernel
def _apply_drag(world: State, body: BodyRow, drag: DragModel, immersion: Immersion) -> None:
    """Replace a body's external acceleration with its mean acceleration under all its drags."""
    dt, damping, extra = world.dt, body.linear_damping, DragModel()
    if immersion.drag.area > 0:
        extra.linear = immersion.drag.area
        force = immersion.flow_force - perp(immersion.drag.first) * body.angular_velocity
        extra.flow = force / immersion.drag.area
        add_drag(drag, extra, body.inverse_mass, body.velocity)
    if damping > 0:
        extra.linear, extra.flow = damping, Vec(0.0, 0.0)
        add_drag(drag, extra, 1.0, body.velocity)
    if body.supported and drag.constant == 0:
        final = integrate_drag_supported(drag, body.velocity, body.external_accel, dt)
    else:
        final = integrate_drag(drag, body.velocity, body.external_accel, dt)
    if immersion.drag.area + immersion.stiffness > 0:
        final = apply_pool_drag(world, body, immersion, final)
    held = dot(body.external_accel, body.external_accel) == 0 or dot(final, final) == 0
    if held and length(body.velocity) + length(final) < REST_SPEED * world.units_per_meter:
        body.velocity = final = Vec(0.0, 0.0)
    body.external_accel = accel_between(body.velocity, final, dt)
    if damping > 0:  # it is counted already, so undo what `predict_trajectories` is about to do
        undamped = body.velocity - body.external_accel * (dt / math.expm1(-damping * dt))
        body.external_accel = undamped * damping


@optional_kernel
def apply_fields(world: State) -> None:
    """Add every field to the external acceleration of every awake body."""
    _update_fields(world)
    fields, dt = world.fields, world.dt
    for field in fields.rows:
        if field.kind == MUTUAL_GRAVITY:
            apply_n_body(world, field)
    step_key = split_key(split_key(world.seed, FOR_BODIES), world.steps)
    for slot in world.awake_bodies:
        body = world.bodies[slot]
        drag = DragModel()
        immersion = Immersion()
        key = split_key(step_key, slot)
        if body.kind != DYNAMIC:
            continue
        point = body.pose.center + body.velocity * (0.5 * dt)
        for field in fields.rows:
            if not acts_on_body(world, field.filter, body):
                continue
            if field.kind == POOL:
                add_buoyancy(world, field, body, immersion)
            elif field.body != slot and is_in_field(fields, field, point):
                key = split_key(key, 0) if field.kind == JITTER else key
                body.external_accel += field_acceleration(
                    field, point, body.velocity, body.inverse_mass, dt, key, drag
                )
        if has_drag(drag) or immersion.drag.area + immersion.stiffness > 0:
            _apply_drag(world, body, drag, immersion)
