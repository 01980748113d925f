"""What can be done with a batch's axes, whatever they measure."""

from carom.engine.joints.anchors import Anchor, place_anchors
from carom.engine.joints.kinds import MOTOR_ON_SECOND, has_trait, set_jacobian_rows
from carom.engine.state.joints import Impulses, JacobianRow, JointBatch, ReducedRow
from carom.engine.state.solver import BodyPairW
from carom.engine.state.world import State
from carom.native.formula import VecW, splat
from carom.native.gather import gather
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import dot, inverse, maximum
from carom.native.prefetch import prefetch


@inline
def load_inverse_masses(world: State, batch: JointBatch) -> None:
    a = gather(world.solver.inverse_masses, batch.a)
    b = gather(world.solver.inverse_masses, batch.b)
    batch.inverse_mass_a, batch.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
    batch.inverse_mass_b, batch.inverse_inertia_b = b.inverse_mass, b.inverse_inertia


@inline
def prefetch_next(world: State, index: int) -> None:
    """Start to fetch the joints of the batch after this one. It changes only the time taken."""
    batches = world.joints.batches
    prefetch(batches[min(index + 2, len(batches) - 1)], 2)
    batch = batches[min(index + 1, len(batches) - 1)]
    for lane in range(batch.count):
        prefetch(world.joints.rows[batch.joints[lane]], 2)


@inline
def speed_of(axis: JacobianRow, speed: BodyPairW) -> Lanes:
    linear = dot(speed.linear_b, axis.linear_b) - dot(speed.linear_a, axis.linear_a)
    return linear + (speed.angular_b * axis.angular_b - speed.angular_a * axis.angular_a)


@inline
def apply_impulse(speed: BodyPairW, batch: JointBatch, axis: JacobianRow, impulse: Lanes) -> None:
    speed.linear_a -= axis.linear_a * (impulse * batch.inverse_mass_a)
    speed.angular_a -= axis.angular_a * (impulse * batch.inverse_inertia_a)
    speed.linear_b += axis.linear_b * (impulse * batch.inverse_mass_b)
    speed.angular_b += axis.angular_b * (impulse * batch.inverse_inertia_b)


@inline
def response(batch: JointBatch, one: JacobianRow, other: JacobianRow) -> Lanes:
    """The speed along one axis from a unit impulse along the other."""
    linear = dot(one.linear_a, other.linear_a) * batch.inverse_mass_a
    linear += dot(one.linear_b, other.linear_b) * batch.inverse_mass_b
    angular = one.angular_a * other.angular_a * batch.inverse_inertia_a
    return linear + angular + one.angular_b * other.angular_b * batch.inverse_inertia_b


@inline
def equality_impulses(batch: JointBatch, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
    """The impulses that change the speeds of the equality rows by these amounts."""
    second = (second - batch.coupling * first) * batch.second_mass
    return first * batch.first_mass - batch.coupling * second, second


@inline
def add_impulses(speed: BodyPairW, batch: JointBatch, impulse: Impulses, share: float) -> None:
    """Change some velocities by a share of all of a joint's impulses."""
    on_second = has_trait(batch.kind, MOTOR_ON_SECOND)
    if batch.equality_count:
        apply_impulse(speed, batch, batch.first, impulse.first * share)
        apply_impulse(
            speed, batch, batch.second, (impulse.motor if on_second else impulse.second) * share
        )
    if not batch.no_third_axis:
        third = impulse.limit + impulse.spring
        apply_impulse(
            speed, batch, batch.third, (third if on_second else third + impulse.motor) * share
        )


@inline
def clear(pair: BodyPairW) -> None:
    pair.angular_a = pair.angular_b = zero = splat(0.0)
    pair.linear_a = pair.linear_b = VecW(zero, zero)


@inline
def add_to(pair: BodyPairW, change: BodyPairW, share: float) -> None:
    pair.linear_a += change.linear_a * share
    pair.angular_a += change.angular_a * share
    pair.linear_b += change.linear_b * share
    pair.angular_b += change.angular_b * share


@inline
def set_reduced(reduced: ReducedRow, batch: JointBatch, own: Lanes, one: Lanes, two: Lanes) -> None:
    """From a row's inverse mass, and its coupling to the two equality rows."""
    reduced.first, reduced.second = equality_impulses(batch, -one, -two)
    reduced.inverse_mass = maximum(own + reduced.first * one + reduced.second * two, own * 1e-6)
    reduced.mass = inverse(reduced.inverse_mass)


@inline
def reduce_row(reduced: ReducedRow, batch: JointBatch, axis: JacobianRow) -> None:
    own = response(batch, axis, axis)
    if batch.equality_count:
        set_reduced(
            reduced,
            batch,
            own,
            response(batch, axis, batch.first),
            response(batch, axis, batch.second),
        )
    else:
        reduced.inverse_mass, reduced.mass = own, inverse(own)


@kernel
def compute_jacobian(batch: JointBatch, delta: BodyPairW, speed: BodyPairW) -> None:
    """Set a batch's axes for bodies that have moved by `shift` since the step began."""
    a, b = Anchor(), Anchor()
    place_anchors(a, b, batch, delta, speed)
    set_jacobian_rows(batch, a, b)
    if batch.equality_count:
        batch.first_mass = inverse(response(batch, batch.first, batch.first))
        batch.coupling = batch.second_mass = splat(0.0)
    if batch.equality_count == 2:
        across = response(batch, batch.first, batch.second)
        batch.coupling = across * batch.first_mass
        own = response(batch, batch.second, batch.second)
        batch.second_mass = inverse(own - batch.coupling * across)
    if not batch.no_third_axis:
        reduce_row(batch.reduced, batch, batch.third)
