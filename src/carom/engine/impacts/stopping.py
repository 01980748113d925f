"""Keeps a body from passing through another, by a change to its trajectory alone.

It keeps its velocity, which the next step's solver deals with.
"""

from carom.engine.constraints.impact_rows import add_impact_body, advance_if_awake
from carom.engine.geometry.convex import Pose
from carom.engine.geometry.manifold import Manifold
from carom.engine.state.records import DYNAMIC, FREE, NONE, BodyRow, Contact
from carom.engine.state.trajectory import center_at, clear_acceleration, pose_at, velocity_at_time
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, inverse, perp, rotate, unrotate

MAX_STOPS = 3
"""The times that a body may be stopped at one wall in a step, before it is held to that wall."""


@inline
def _turning(body: BodyRow) -> float:
    return body.angular_velocity + body.pseudo_angular_velocity


@inline
def _carrying_velocity(world: State, wall: BodyRow, point: Vec, now: float) -> Vec:
    """The steady velocity with which a point ends the step where it would on the wall."""
    start, end = Pose(), Pose()
    pose_at(start, wall, now)
    pose_at(end, wall, world.dt)
    arrival = end.center + rotate(end.rotation, unrotate(start.rotation, point - start.center))
    return (arrival - point) * inverse(world.dt - now)


@inline
def _is_heavier(wall: BodyRow, other: BodyRow) -> bool:
    """Static counts as heavier than kinematic, and anything as heavier than the null body."""
    if wall.kind == other.kind:
        return wall.inverse_mass < other.inverse_mass
    return other.kind == FREE or FREE < wall.kind < other.kind


@kernel
def hold(world: State, slot: int, wall_slot: int, now: float) -> None:
    """Hold a body to a wall for the rest of the step, or still if that is NONE.

    Of several walls the heaviest has it, so that none carries it through a heavier one.
    """
    body, wall, held_to = world.bodies[slot], world.bodies[wall_slot], world.toi.held_to
    held_to.resize(len(world.bodies))
    if body.kind != DYNAMIC or not body.awake:
        return
    if body.toi_frozen and not _is_heavier(wall, world.bodies[held_to[slot]]):
        return
    held_to[slot] = wall_slot
    advance_if_awake(body, now)
    clear_acceleration(body)
    body.pseudo_velocity = -body.velocity
    body.pseudo_angular_velocity = -body.angular_velocity
    if wall_slot != NONE and wall.awake:
        body.pseudo_velocity += _carrying_velocity(world, wall, body.pose.center, now)
        body.pseudo_angular_velocity += _turning(wall)
    body.toi_frozen = True
    world.toi.bodies.append(slot)


@inline
def hold_apart(world: State, contact: Contact, now: float) -> None:
    """The last resort for a contact that has no impacts left."""
    light, heavy = contact.b.body, contact.a.body
    if world.bodies[light].inverse_mass < world.bodies[heavy].inverse_mass:
        light, heavy = heavy, light
    hold(world, light, heavy if contact.has_wall else NONE, now)
    if not contact.has_wall:
        hold(world, heavy, NONE, now)


@inline
def stop_at_wall(world: State, contact: Contact, manifold: Manifold, now: float) -> None:
    """Keep the lighter body of a speculative contact from sinking deeper in this step."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    b_yields = b.inverse_mass >= a.inverse_mass
    slot, body, wall = (contact.b.body, b, a) if b_yields else (contact.a.body, a, b)
    if body.toi_frozen or contact.impacts > MAX_STOPS:
        hold(world, slot, contact.a.body if b_yields else contact.b.body, now)
        return
    add_impact_body(world, slot, now)
    normal = manifold.normal if b_yields else -manifold.normal
    arm = center_at(b, now) + manifold.point1.arm - center_at(wall, now)
    velocity = velocity_at_time(body, now)
    closing = dot(velocity_at_time(wall, now) + perp(arm) * _turning(wall) - velocity, normal)
    turning = _turning(body) if body.is_circle else _turning(wall)

    body.velocity += body.acceleration * (world.dt - now)
    body.angular_velocity += body.angular_accel * (world.dt - now)
    clear_acceleration(body)
    body.pseudo_velocity = velocity + normal * max(closing, 0.0) - body.velocity
    body.pseudo_angular_velocity = turning - body.angular_velocity
