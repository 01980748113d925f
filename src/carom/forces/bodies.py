"""Fields acting on bodies. Each is sampled halfway through the step, which makes it a leapfrog."""

import math

from carom.forces.drag import add_medium, dragged, dragged_while_held, pull_between, resists
from carom.forces.gravity import gravitate
from carom.forces.laws import boxes_meet, pull_of, reaches
from carom.forces.pools import Bath, immerse, settle
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, length, perp
from carom.state.chance import FOR_BODIES, branch
from carom.state.fields import JITTER, MUTUAL_GRAVITY, POOL, Field, Medium
from carom.state.records import DYNAMIC, NONE, Body
from carom.state.tuning import TOUCH
from carom.state.waking import wake
from carom.state.world import State

STANDSTILL = 1e-9
"""Drag never quite stops a body, so below this speed we do."""


@inline
def _may_reach(world: State, field: Field, body: Body) -> bool:
    if field.first_patch == field.last_patch:
        return True
    radius, index = 0.0, body.first_shape
    while index != NONE:
        radius, index = max(radius, world.shapes[index].convex.radius), world.shapes[index].next
    corner = Vec(1.0, 1.0) * (body.reach + radius)
    return boxes_meet(field.low, field.high, body.pose.center - corner, body.pose.center + corner)


@kernel
def disturb(world: State, row: int) -> None:
    """Wake the bodies that a field may act on."""
    field = world.fields.rows[row]
    for slot in range(len(world.bodies)):
        body = world.bodies[slot]
        if body.kind == DYNAMIC and slot != field.body and _may_reach(world, field, body):
            wake(world, slot)


@kernel
def _follow_changes(world: State) -> None:
    """Move attractors with their bodies, and let nothing sleep under a pull that is changing."""
    already = len(world.awake)
    for row in range(len(world.fields.rows)):
        field = world.fields.rows[row]
        if field.body != NONE:
            body = world.bodies[field.body]
            field.vector = body.pose.center + body.velocity * (0.5 * world.dt)
            if length(field.vector - field.noticed) <= TOUCH * world.unit:
                continue
            field.noticed = field.vector
        elif field.kind != MUTUAL_GRAVITY and field.kind != JITTER:
            continue
        if field.strength != 0:
            disturb(world, row)
    for position in range(already, len(world.awake)):
        body = world.bodies[world.awake[position]]
        if body.kind == DYNAMIC:
            body.pull, body.spin_pull = world.gravity * body.gravity_scale, 0.0


@kernel
def _resist(world: State, body: Body, felt: Medium, bath: Bath) -> None:
    """Replace a body's pull with the mean acceleration that it has under all of its drags."""
    dt, damping, extra = world.dt, body.linear_damping, Medium()
    if bath.drag.area > 0:
        extra.linear = bath.drag.area
        extra.flow = (bath.thrust - perp(bath.drag.first) * body.spin) / bath.drag.area
        add_medium(felt, extra, body.inverse_mass, body.velocity)
    if damping > 0:
        extra.linear, extra.flow = damping, Vec(0.0, 0.0)
        add_medium(felt, extra, 1.0, body.velocity)
    if body.supported and felt.constant == 0:
        final = dragged_while_held(felt, body.velocity, body.pull, dt)
    else:
        final = dragged(felt, body.velocity, body.pull, dt)
    if bath.drag.area + bath.stiffness > 0:
        final = settle(world, body, bath, final)
    held = dot(body.pull, body.pull) == 0 or dot(final, final) == 0
    if held and length(body.velocity) + length(final) < STANDSTILL * world.unit:
        body.velocity = final = Vec(0.0, 0.0)
    body.pull = pull_between(body.velocity, final, dt)
    if damping > 0:  # it is counted already, so undo what `launch` is about to do
        body.pull = (body.velocity - body.pull * (dt / math.expm1(-damping * dt))) * damping


@optional_kernel
def apply_fields(world: State) -> None:
    """Add every field to the `pull` of every awake body."""
    _follow_changes(world)
    fields, dt = world.fields, world.dt
    for field in fields.rows:
        if field.kind == MUTUAL_GRAVITY:
            gravitate(world, field)
    chance = branch(branch(world.seed, FOR_BODIES), world.steps)
    for slot in world.awake:
        body, felt, bath, key = world.bodies[slot], Medium(), Bath(), branch(chance, slot)
        if body.kind != DYNAMIC:
            continue
        point = body.pose.center + body.velocity * (0.5 * dt)
        for field in fields.rows:
            if field.kind == POOL:
                immerse(world, field, body, bath)
            elif field.body != slot and reaches(fields, field, point):
                key = branch(key, 0) if field.kind == JITTER else key
                body.pull += pull_of(field, point, body.velocity, body.inverse_mass, dt, key, felt)
        if resists(felt) or bath.drag.area + bath.stiffness > 0:
            _resist(world, body, felt, bath)
