"""A short cut for free hinges, which most large scenes are made of.

It is the method of `lanes.py`, knowing that the two axes are x and y and that there is no third.
"""

from carom.native.formula import Vecs, spread
from carom.native.gather import gather, positives
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import dot, if_positive, inverse, perp, rotate
from carom.rigid.joints.axes import held_impulses, load_weights
from carom.rigid.joints.frame import rotation_by
from carom.rigid.joints.mending import deferred_gap
from carom.rigid.joints.stages import Pass
from carom.rigid.pairs import commit, fetch
from carom.state.joints import JointBatch
from carom.state.scratch import Pair
from carom.state.world import State

SMALL_TURN = 0.25
"""In radians."""


@inline
def _push(speed: Pair, batch: JointBatch, lever_a: Vecs, lever_b: Vecs, impulse: Vecs) -> None:
    speed.linear_a -= impulse * batch.inverse_mass_a
    speed.angular_a -= dot(lever_a, impulse) * batch.inverse_inertia_a
    speed.linear_b += impulse * batch.inverse_mass_b
    speed.angular_b += dot(lever_b, impulse) * batch.inverse_inertia_b


@inline
def _hold(world: State, speed: Pair, batch: JointBatch, bias: Vecs, firm: float) -> None:
    x, y, impulse = batch.first, batch.second, batch.impulse
    lever_a, lever_b = Vecs(x.lever_a, y.lever_a), Vecs(x.lever_b, y.lever_b)
    parting = (speed.linear_b - speed.linear_a) + bias
    parting += lever_b * speed.angular_b - lever_a * speed.angular_a
    one, two = held_impulses(batch, parting.x, parting.y)
    old = Vecs(impulse.first, impulse.second)
    new = (old - Vecs(one, two)) * firm
    impulse.first, impulse.second, change = new.x, new.y, new - old
    _push(speed, batch, lever_a, lever_b, change)
    commit(speed, world.speeds, batch.a, batch.b)


@inline
def solve_pivots(world: State, batch: JointBatch, stage: Pass) -> None:
    speed, x, y = Pair(), batch.first, batch.second
    fetch(speed, world.speeds, batch.a, batch.b)
    speed.angular_a += batch.pending.angular_a
    speed.angular_b += batch.pending.angular_b
    bias = Vecs(x.value, y.value) * stage.softness.rate + Vecs(x.curve, y.curve) * stage.lead
    _hold(world, speed, batch, bias, 1 / (1 + stage.softness.give))


@inline
def _turn_levers(batch: JointBatch, lever_a: Vecs, lever_b: Vecs) -> None:
    x, y = batch.first, batch.second
    x.lever_a, y.lever_a, x.lever_b, y.lever_b = lever_a.x, lever_a.y, lever_b.x, lever_b.y
    linear = batch.inverse_mass_a + batch.inverse_mass_b
    turn_a, turn_b = lever_a * batch.inverse_inertia_a, lever_b * batch.inverse_inertia_b
    across = lever_a.x * turn_a.y + lever_b.x * turn_b.y
    batch.first_mass = inverse(linear + lever_a.x * turn_a.x + lever_b.x * turn_b.x)
    batch.coupling = across * batch.first_mass
    own = linear + lever_a.y * turn_a.y + lever_b.y * turn_b.y
    batch.second_mass = inverse(own - batch.coupling * across)


@inline
def _note_gap(batch: JointBatch, gap: Vecs, arm_a: Vecs, arm_b: Vecs, speed: Pair) -> None:
    x, y = batch.first, batch.second
    curve = arm_a * (speed.angular_a * speed.angular_a)
    curve -= arm_b * (speed.angular_b * speed.angular_b)
    x.value, y.value, x.curve, y.curve = gap.x, gap.y, curve.x, curve.y


@kernel
def prepare_pivots(world: State, batch: JointBatch, duration: float) -> None:
    """As `prepare_joints`, but the axes' directions are not set, so not for the exact solver."""
    speed, gain, joint, zero = Pair(), Pair(), gather(world.joints.rows, batch.joints), spread(0.0)
    arm_a, arm_b, gap = joint.arm_a, joint.arm_b, joint.gap
    impulse = Vecs(joint.first_force, joint.second_force) * duration
    load_weights(world, batch)
    fetch(speed, world.speeds, batch.a, batch.b)
    fetch(gain, world.earlier_speeds, batch.a, batch.b)
    gap -= deferred_gap(world, batch, gap, impulse, duration)
    batch.arm_a, batch.arm_b, batch.gap = arm_a, arm_b, gap
    batch.impulse.first = batch.carried.first = impulse.x
    batch.impulse.second = batch.carried.second = impulse.y
    batch.pending.angular_a = batch.pending.angular_b = batch.total_torque = zero
    batch.total_force = Vecs(zero, zero)
    _note_gap(batch, gap, arm_a, arm_b, speed)
    _turn_levers(batch, perp(arm_a), perp(arm_b))
    _push(gain, batch, perp(arm_a), perp(arm_b), impulse)
    commit(gain, world.earlier_speeds, batch.a, batch.b)


@inline
def _rotation_by(angle: Lanes) -> Vecs:
    """Within a step most bodies turn little, and then a short series is exact in float32."""
    s = angle * angle
    cos, sin = (
        1 - s * (1 / 2 - s * (1 / 24 - s * (1 / 720))),
        angle * (1 - s * (1 / 6 - s * (1 / 120))),
    )
    if positives(s - SMALL_TURN**2) == 0:
        return Vecs(cos, sin)
    far, excess = rotation_by(angle), s - SMALL_TURN**2
    return Vecs(if_positive(excess, far.x, cos), if_positive(excess, far.y, sin))


@inline
def relax_pivots(world: State, batch: JointBatch, stage: Pass) -> None:
    speed, shift, x, y, pending = Pair(), Pair(), batch.first, batch.second, batch.pending
    fetch(shift, world.shifts, batch.a, batch.b)
    fetch(speed, world.speeds, batch.a, batch.b)
    arm_a = rotate(_rotation_by(shift.angular_a), batch.arm_a)
    arm_b = rotate(_rotation_by(shift.angular_b), batch.arm_b)
    gap = batch.gap + (shift.linear_b + (arm_b - batch.arm_b))
    gap -= shift.linear_a + (arm_a - batch.arm_a)
    _note_gap(batch, gap, arm_a, arm_b, speed)

    repeated = Vecs(batch.impulse.first, batch.impulse.second)
    if stage.window < stage.h:
        repeated += Vecs(batch.carried.first, batch.carried.second)
    turned_a = perp(arm_a) - Vecs(x.lever_a, y.lever_a)
    turned_b = perp(arm_b) - Vecs(x.lever_b, y.lever_b)
    pending.angular_a = -dot(turned_a, repeated) * batch.inverse_inertia_a
    pending.angular_b = dot(turned_b, repeated) * batch.inverse_inertia_b
    if stage.window > stage.h:
        speed.angular_a += pending.angular_a * (1 - stage.h / stage.window)
        speed.angular_b += pending.angular_b * (1 - stage.h / stage.window)

    _turn_levers(batch, perp(arm_a), perp(arm_b))
    _hold(world, speed, batch, Vecs(spread(0.0), spread(0.0)), 1.0)
    batch.total_force += Vecs(batch.impulse.first, batch.impulse.second)
