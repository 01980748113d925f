"""What can be done with a batch's axes, whatever they measure."""

from carom.native.formula import Vecs, spread
from carom.native.gather import gather
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.maths import dot, inverse
from carom.native.prefetch import prefetch
from carom.rigid.joints.frame import Anchor, place_anchors
from carom.rigid.joints.kinds import (
    measure_distance,
    measure_gear,
    measure_line,
    measure_pin,
    measure_pulley,
)
from carom.state.joints import DISTANCE, GEAR, GRAB, WHEEL, Axis, Impulses, JointBatch
from carom.state.scratch import Pair
from carom.state.world import State


@inline
def load_weights(world: State, batch: JointBatch) -> None:
    a, b = gather(world.weights, batch.a), gather(world.weights, batch.b)
    batch.inverse_mass_a, batch.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
    batch.inverse_mass_b, batch.inverse_inertia_b = b.inverse_mass, b.inverse_inertia


@inline
def preload_next(world: State, index: int) -> None:
    """Start to fetch the joints of the batch after this one. It changes only the time taken."""
    batches = world.joints.batches
    prefetch(batches[min(index + 2, len(batches) - 1)], 2)
    batch = batches[min(index + 1, len(batches) - 1)]
    for lane in range(WIDTH):
        prefetch(world.joints.rows[batch.joints[lane]], 2)


@inline
def speed_of(axis: Axis, speed: Pair) -> Lanes:
    linear = dot(speed.linear_b, axis.along_b) - dot(speed.linear_a, axis.along_a)
    return linear + (speed.angular_b * axis.lever_b - speed.angular_a * axis.lever_a)


@inline
def push(speed: Pair, batch: JointBatch, axis: Axis, impulse: Lanes) -> None:
    speed.linear_a -= axis.along_a * (impulse * batch.inverse_mass_a)
    speed.angular_a -= axis.lever_a * (impulse * batch.inverse_inertia_a)
    speed.linear_b += axis.along_b * (impulse * batch.inverse_mass_b)
    speed.angular_b += axis.lever_b * (impulse * batch.inverse_inertia_b)


@inline
def response(batch: JointBatch, one: Axis, other: Axis) -> Lanes:
    """The speed along one axis from a unit impulse along the other."""
    linear = dot(one.along_a, other.along_a) * batch.inverse_mass_a
    linear += dot(one.along_b, other.along_b) * batch.inverse_mass_b
    angular = one.lever_a * other.lever_a * batch.inverse_inertia_a
    return linear + angular + one.lever_b * other.lever_b * batch.inverse_inertia_b


@inline
def held_impulses(batch: JointBatch, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
    """The impulses that change the speeds of the held coordinates by these amounts."""
    second = (second - batch.coupling * first) * batch.second_mass
    return first * batch.first_mass - batch.coupling * second, second


@inline
def add_impulses(speed: Pair, batch: JointBatch, impulse: Impulses, share: float) -> None:
    """Change some velocities by a share of all of a joint's impulses."""
    wheel = batch.kind == WHEEL
    if batch.held:
        push(speed, batch, batch.first, impulse.first * share)
        push(speed, batch, batch.second, (impulse.motor if wheel else impulse.second) * share)
    if not batch.plain:
        third = impulse.limit + impulse.spring
        push(speed, batch, batch.third, (third if wheel else third + impulse.motor) * share)


@inline
def clear(pair: Pair) -> None:
    pair.angular_a = pair.angular_b = zero = spread(0.0)
    pair.linear_a = pair.linear_b = Vecs(zero, zero)


@inline
def add_to(pair: Pair, change: Pair, share: float) -> None:
    pair.linear_a += change.linear_a * share
    pair.angular_a += change.angular_a * share
    pair.linear_b += change.linear_b * share
    pair.angular_b += change.angular_b * share


@kernel
def measure(batch: JointBatch, shift: Pair, speed: Pair) -> None:
    """Set a batch's axes for bodies that have moved by `shift` since the step began."""
    a, b = Anchor(), Anchor()
    place_anchors(a, b, batch, shift, speed)
    if batch.kind <= GRAB:
        measure_pin(batch, a, b)
    elif batch.kind <= WHEEL:
        measure_line(batch, a, b)
    elif batch.kind == DISTANCE:
        measure_distance(batch, a, b)
    elif batch.kind == GEAR:
        measure_gear(batch, a, b)
    else:
        measure_pulley(batch, a, b)
    if batch.held:
        batch.first_mass = inverse(response(batch, batch.first, batch.first))
        batch.coupling = batch.second_mass = spread(0.0)
    if batch.held == 2:
        across = response(batch, batch.first, batch.second)
        batch.coupling = across * batch.first_mass
        own = response(batch, batch.second, batch.second)
        batch.second_mass = inverse(own - batch.coupling * across)
