"""What the narrow phase and the impacts both ask about a contact."""

from carom.geometry.convex import Pose
from carom.geometry.manifold import Manifold, Spot, between_points, collide
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot
from carom.state.paths import center_at, pose_at
from carom.state.records import Body, Contact
from carom.state.tuning import JITTER_SPEED, NOISE_SPEED, RESTING_STEPS, SLOP, SWEEP_TOLERANCE
from carom.state.world import State


@kernel
def manifold_at(out: Manifold, world: State, contact: Contact, time: float, within: float) -> None:
    """The manifold of a contact's shapes, at a time within the step."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    if a.round and b.round:
        offset = center_at(a, time) - center_at(b, time)
        between_points(out, offset, a.inner, Vec(0.0, 0.0), b.inner)
        return
    pose_a, pose_b = Pose(), Pose()
    pose_at(pose_a, a, time)
    pose_at(pose_b, b, time)
    shape_a, shape_b = world.shapes[contact.a.shape].convex, world.shapes[contact.b.shape].convex
    tolerance = SWEEP_TOLERANCE * world.unit
    collide(out, world.vertices, shape_a, pose_a, shape_b, pose_b, within, tolerance)


@inline
def approach_speed(a: Body, b: Body, normal: Vec, spot: Spot) -> float:
    arm_a = spot.arm + (b.pose.center - a.pose.center)
    turning = a.spin * cross(arm_a, normal) - b.spin * cross(spot.arm, normal)
    return dot(a.velocity - b.velocity, normal) + turning


@inline
def load_of(contact: Contact, a: Body, b: Body) -> float:
    """The acceleration at which the bodies would close if the contact let go."""
    return (contact.first.force + contact.second.force) * (a.inverse_mass + b.inverse_mass)


@inline
def resting_speed(world: State, contact: Contact, a: Body, b: Body, normal: Vec) -> float:
    """The closing speed below which a meeting is no impact.

    A bounce that would be over in a step or two cannot be seen. So the bar comes from what
    presses the bodies together, and in space the gentlest touch still bounces.
    """
    press_a, press_b = dot(a.pull, normal), -dot(b.pull, normal)
    press, floor = press_a + press_b, NOISE_SPEED
    if a.supported or b.supported:
        press, floor = max(max(press_a, press_b), load_of(contact, a, b)), JITTER_SPEED
    return max(press, 0.0) * RESTING_STEPS * world.dt + floor * world.unit


@inline
def restitution_of(contact: Contact) -> float:
    return 0.0 if contact.jammed else contact.restitution


@inline
def is_cushioned(contact: Contact, a: Body, b: Body) -> bool:
    """Whether the solver absorbs this contact's impacts, as there are too many to resolve."""
    return (a.crowded or b.crowded) and restitution_of(contact) == 0


@inline
def safe_depth(world: State, contact: Contact, a: Body, b: Body) -> float:
    """An overlap from which the solver still pushes the shapes out the way they came."""
    inner = b.inner if contact.anchored else min(a.inner, b.inner)
    return max(0.5 * inner, SLOP * world.unit)
