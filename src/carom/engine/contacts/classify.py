"""What the narrow phase and the impacts both ask about a contact."""

from carom.engine.geometry.convex import Pose
from carom.engine.geometry.manifold import Manifold, ManifoldPoint, collide, collide_circles
from carom.engine.state.records import BodyRow, Contact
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
from carom.native.maths import cross, dot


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
def approach_speed(a: BodyRow, b: BodyRow, normal: Vec, point: ManifoldPoint) -> float:
    arm_a = point.arm + (b.pose.center - a.pose.center)
    turning = a.angular_velocity * cross(arm_a, normal) - b.angular_velocity * cross(
        point.arm, normal
    )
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
def is_speculative(contact: Contact, a: BodyRow, b: BodyRow) -> bool:
    """Whether the solver absorbs this contact's impacts, as there are too many to resolve."""
    return (a.speculative or b.speculative) and restitution_of(contact) == 0


@inline
def safe_depth(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> float:
    """An overlap from which the solver still pushes the shapes out the way they came."""
    min_extent = b.min_extent if contact.a_is_fixed else min(a.min_extent, b.min_extent)
    return max(0.5 * min_extent, SLOP * world.units_per_meter)
