"""Reading and writing one body of one copy, to the same bits as `Body` does."""

import math

from carom.engine.batch.properties import (
    ANGLE,
    ANGULAR_VELOCITY,
    ASLEEP,
    CONTACT_FORCE,
    FORCE,
    FORCE_AT,
    FRICTION,
    GRAVITY,
    IMPULSE,
    IMPULSE_AT,
    MASS,
    POSITION,
    RESTITUTION,
    SUBSTEP_LIMIT,
    TORQUE,
    VELOCITY,
)
from carom.engine.batch.records import Copy, Member
from carom.engine.contacts.reports import contact_force
from carom.engine.edits.bodies import insert_body, set_mass
from carom.engine.edits.forces import add_force
from carom.engine.edits.motion import set_velocity, teleport, wake_all
from carom.engine.queries.poses import origin_at
from carom.engine.state.edges import next_edge
from carom.engine.state.records import NONE, STATIC, BodyRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross


@inline
def _is_touching(world: State, body: BodyRow) -> bool:
    edge = body.first_edge
    while edge != NONE:
        contact, _, edge = next_edge(world, edge)
        if contact.touching:
            return True
    return False


@kernel
def _contact_force(world: State, body: BodyRow) -> Vec:
    total, edge = Vec(0.0, 0.0), body.first_edge
    while edge != NONE:
        sign = 1.0 if edge & 1 else -1.0
        contact, _, edge = next_edge(world, edge)
        if contact.touching and not contact.sensor:
            total += contact_force(world, contact) * sign
    return total


@inline
def read_body(copy: Copy, slot: int, name: int) -> Vec:
    """A pair, or else a number along x."""
    body = copy.world.bodies[slot]
    if name == POSITION:
        return origin_at(body, 0.0)
    if name == VELOCITY:
        return body.velocity
    if name == CONTACT_FORCE:
        return _contact_force(copy.world, body)
    if name == GRAVITY:
        return copy.world.gravity
    if name == ANGLE:
        number = body.angle
    elif name == ANGULAR_VELOCITY:
        number = body.angular_velocity
    elif name == MASS:
        number = body.mass
    elif name == FRICTION:
        number = copy.surfaces[slot].friction
    elif name == RESTITUTION:
        number = copy.surfaces[slot].restitution
    elif name == SUBSTEP_LIMIT:
        number = float(copy.world.max_substeps)
    elif name == ASLEEP:
        number = 0.0 if body.awake or body.kind == STATIC else 1.0
    else:
        number = 1.0 if _is_touching(copy.world, body) else 0.0
    return Vec(number, 0.0)


@inline
def _apply_impulse(copy: Copy, slot: int, impulse: Vec, moment: float) -> None:
    body = copy.world.bodies[slot]
    velocity = body.velocity + impulse * body.inverse_mass
    spin = body.angular_velocity + moment * body.inverse_inertia
    if not math.isfinite(velocity.x + velocity.y + spin):
        copy.failed = True
    elif body.inverse_mass > 0 and (impulse.x != 0 or impulse.y != 0):
        set_velocity(copy.world, slot, velocity.x, velocity.y, spin)


@inline
def _set_surface(copy: Copy, slot: int, name: int, value: float) -> None:
    index = copy.world.bodies[slot].first_shape
    while index != NONE:
        shape = copy.world.shapes[index]
        if name == FRICTION:
            shape.friction = value
        else:
            shape.restitution = value
        index = shape.next
    if name == FRICTION:
        copy.surfaces[slot].friction = value
    else:
        copy.surfaces[slot].restitution = value


@kernel
def write_body(copy: Copy, member: Member, name: int, value: Vec, at: Vec) -> None:
    """`value` is a pair, or else a number along x. `at` is where a force or an impulse acts."""
    world, slot = copy.world, member.slot
    body = world.bodies[slot]
    moment = cross(at - body.pose.center, value) if name in (FORCE_AT, IMPULSE_AT) else 0.0
    if name == VELOCITY:
        set_velocity(world, slot, value.x, value.y, body.angular_velocity)
    elif name == ANGULAR_VELOCITY:
        set_velocity(world, slot, body.velocity.x, body.velocity.y, value.x)
    elif name in (FORCE, FORCE_AT):
        add_force(world, slot, value.x, value.y, moment, False)
    elif name == TORQUE:
        add_force(world, slot, 0.0, 0.0, value.x, False)
    elif name in (IMPULSE, IMPULSE_AT):
        _apply_impulse(copy, slot, value, moment)
    elif name == POSITION:
        teleport(world, slot, value.x, value.y, body.angle)
    elif name == ANGLE:
        origin = origin_at(body, 0.0)
        teleport(world, slot, origin.x, origin.y, value.x)
    elif name == MASS:
        center = body.local_center
        set_mass(world, slot, value.x, value.x * member.gyration, center.x, center.y)
        insert_body(world, slot)
    elif name in (FRICTION, RESTITUTION):
        _set_surface(copy, slot, name, value.x)
        insert_body(world, slot)
    elif name == SUBSTEP_LIMIT:
        if world.max_substeps != value.x:
            world.max_substeps = int(value.x)
            wake_all(world)
    elif world.gravity.x != value.x or world.gravity.y != value.y:
        world.gravity = value
        wake_all(world)
