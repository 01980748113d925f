"""What the narrow phase and the impacts both ask about a contact."""

from carom.engine.geometry.convex import Pose
from carom.engine.geometry.manifold import Manifold, collide, collide_circles
from carom.engine.state.contact_control import LISTENED, STUCK
from carom.engine.state.records import BUSY_PILE, EXACT, NONE, STILL_PILE, BodyRow, Contact
from carom.engine.state.trajectory import center_at, pose_at
from carom.engine.state.tuning import (
    JITTER_SPEED,
    NOISE_SPEED,
    RESTING_STEPS,
    SLOP,
    SWEEP_TOLERANCE,
)
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, maximum

LOADED = 0.05
"""A contact is under load if it bears this share of a body's weight."""


@kernel
def manifold_at(out: Manifold, world: State, contact: Contact, time: float, within: float) -> None:
    """The manifold of a contact's shapes, at a time within the step."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    if a.is_circle and b.is_circle:
        offset = center_at(a, time) - center_at(b, time)
        collide_circles(out, offset, a.min_extent, Vec(0.0, 0.0), b.min_extent)
        return
    pose_a, pose_b = Pose(), Pose()
    pose_at(pose_a, a, time)
    pose_at(pose_b, b, time)
    shape_a, shape_b = world.shapes[contact.a.shape].convex, world.shapes[contact.b.shape].convex
    tolerance = SWEEP_TOLERANCE * world.units_per_meter
    collide(out, world.vertices, shape_a, pose_a, shape_b, pose_b, within, tolerance)


@inline
def approach_speed(a: BodyRow, b: BodyRow, normal: Vec, arm_b: Vec) -> float:
    arm_a = arm_b + (b.pose.center - a.pose.center)
    turning = a.angular_velocity * cross(arm_a, normal) - b.angular_velocity * cross(arm_b, normal)
    return dot(a.velocity - b.velocity, normal) + turning


@inline
def contact_acceleration(contact: Contact, a: BodyRow, b: BodyRow) -> float:
    """The acceleration at which the bodies would close if the contact let go."""
    return (contact.point1.force + contact.point2.force) * (a.inverse_mass + b.inverse_mass)


@inline
def restitution_threshold(
    world: State, contact: Contact, a: BodyRow, b: BodyRow, normal: Vec
) -> float:
    """The closing speed below which a collision is no impact.

    A bounce that would be over in a step or two cannot be seen. So the threshold comes from what
    presses the bodies together, and in space the gentlest touch still bounces.
    """
    press_a, press_b = dot(a.external_accel, normal), -dot(b.external_accel, normal)
    press, floor = press_a + press_b, NOISE_SPEED
    if a.supported or b.supported:
        press, floor = max(max(press_a, press_b), contact_acceleration(contact, a, b)), JITTER_SPEED
    return max(press, 0.0) * RESTING_STEPS * world.dt + floor * world.units_per_meter


@inline
def restitution_of(contact: Contact) -> float:
    return 0.0 if contact.forced_inelastic else contact.restitution


@inline
def is_loaded(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> bool:
    load = contact_acceleration(contact, a, b)
    weight_sq = maximum(
        dot(a.external_accel, a.external_accel), dot(b.external_accel, b.external_accel)
    )
    above_noise = load * world.dt > JITTER_SPEED * world.units_per_meter
    return above_noise & (load * load > LOADED * LOADED * weight_sq)


@inline
def awaits_decision(contact: Contact) -> bool:
    """Whether the user must be asked before it may push."""
    return (contact.control & LISTENED != 0) & (not contact.touching)


@inline
def is_stuck(contact: Contact) -> bool:
    return contact.control & STUCK != 0


@inline
def is_speculative(contact: Contact, a: BodyRow, b: BodyRow) -> bool:
    """Whether the solver takes this contact's impacts, as there are too many to take in turn."""
    most = max(a.impact_mode, b.impact_mode)
    least = b.impact_mode if contact.a_is_fixed else min(a.impact_mode, b.impact_mode)
    inelastic = (most != EXACT) & (restitution_of(contact) == 0)
    exact = awaits_decision(contact) | is_stuck(contact)
    return (inelastic | (least >= STILL_PILE) | (most == BUSY_PILE)) & (not exact)


@inline
def turning_side(world: State, contact: Contact) -> int:
    """For a contact with a wall: -1 if that is a and its surface turns, 1 if it is b, or else 0."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    side, wall, end = (-1, a, contact.a) if a.inverse_mass < b.inverse_mass else (1, b, contact.b)
    sinking = 0.5 * (wall.angular_velocity * world.dt) ** 2 * wall.max_extent
    if sinking <= SWEEP_TOLERANCE * world.units_per_meter:
        return 0
    convex = world.shapes[end.shape].convex
    return side if convex.stop - convex.start > 1 else 0  # a circle's normals stay put


@inline
def needs_sweep(contact: Contact, a: BodyRow, b: BodyRow) -> bool:
    """Whether to look for a time of impact. Between like bodies in a pile, none is needed."""
    alike = (a.impact_mode != EXACT) & (b.impact_mode != EXACT) & (not contact.has_wall)
    return contact.sensor or contact.one_way or not (alike and is_speculative(contact, a, b))


@inline
def safe_depth(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> float:
    """An overlap from which the solver still pushes the shapes out the way they came."""
    depth = 0.5 * (b.min_extent if contact.a_is_fixed else min(a.min_extent, b.min_extent))
    # An impact in mid-step opens the joints between moving bodies, so they use all that is safe.
    if b.first_joint != NONE and b.impact_mode != EXACT:
        depth = min(4 * depth, 0.5 * (a.min_extent + b.min_extent))
    return max(depth, SLOP * world.units_per_meter)
