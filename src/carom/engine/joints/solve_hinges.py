"""A short cut for hinges and welds, which most large scenes are made of.

It is the method of `solve.py`, knowing that the three rows are x, y and the angle.
"""

from carom.engine.constraints.softness import gather_bodies, scatter_bodies
from carom.engine.joints.anchors import rotation_by
from carom.engine.joints.drives import softened, solve_drives
from carom.engine.joints.jacobians import equality_impulses, load_inverse_masses, set_reduced
from carom.engine.joints.position_correction import deferred_gap
from carom.engine.joints.solve_pass import SolvePass
from carom.engine.state.joints import JointBatch
from carom.engine.state.solver import BodyPairW
from carom.engine.state.world import State
from carom.native.formula import VecW, splat
from carom.native.gather import gather, positive_mask
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import dot, if_positive, inverse, perp, rotate

SMALL_TURN = 0.25
"""In radians."""


@inline
def _apply_impulse(
    speed: BodyPairW, batch: JointBatch, angular_a: VecW, angular_b: VecW, impulse: VecW
) -> None:
    speed.linear_a -= impulse * batch.inverse_mass_a
    speed.angular_a -= dot(angular_a, impulse) * batch.inverse_inertia_a
    speed.linear_b += impulse * batch.inverse_mass_b
    speed.angular_b += dot(angular_b, impulse) * batch.inverse_inertia_b


@inline
def _parting(speed: BodyPairW, angular_a: VecW, angular_b: VecW) -> VecW:
    turning = angular_b * speed.angular_b - angular_a * speed.angular_a
    return (speed.linear_b - speed.linear_a) + turning


@inline
def _solve_point(
    world: State, speed: BodyPairW, batch: JointBatch, bias: VecW, stage: SolvePass
) -> None:
    x, y, impulse = batch.first, batch.second, batch.impulse
    angular_a, angular_b = VecW(x.angular_a, y.angular_a), VecW(x.angular_b, y.angular_b)
    parting = _parting(speed, angular_a, angular_b) + bias
    one, two = equality_impulses(batch, parting.x, parting.y)
    change = softened(batch, VecW(one, two), stage)
    new = VecW(impulse.first, impulse.second) + change
    _apply_impulse(speed, batch, angular_a, angular_b, change)
    if not batch.no_third_axis:
        opening = (
            _parting(speed, angular_a, angular_b) + VecW(x.curvature, y.curvature) * stage.lead
        )
        torque = solve_drives(batch, speed.angular_b - speed.angular_a, opening, stage)
        change = VecW(batch.reduced.first, batch.reduced.second) * torque
        _apply_impulse(speed, batch, angular_a, angular_b, change)
        speed.angular_a -= torque * batch.inverse_inertia_a
        speed.angular_b += torque * batch.inverse_inertia_b
        new += change
    impulse.first, impulse.second = new.x, new.y
    scatter_bodies(speed, world.solver.velocities, batch.a, batch.b)


@inline
def solve_hinges(world: State, batch: JointBatch, stage: SolvePass) -> None:
    speed, x, y = BodyPairW(), batch.first, batch.second
    gather_bodies(speed, world.solver.velocities, batch.a, batch.b)
    speed.angular_a += batch.pending.angular_a
    speed.angular_b += batch.pending.angular_b
    bias = (
        VecW(x.value, y.value) * stage.softness.bias_rate
        + VecW(x.curvature, y.curvature) * stage.lead
    )
    _solve_point(world, speed, batch, bias, stage)


@inline
def _set_jacobian(batch: JointBatch, angular_a: VecW, angular_b: VecW) -> None:
    x, y = batch.first, batch.second
    x.angular_a = angular_a.x
    y.angular_a = angular_a.y
    x.angular_b = angular_b.x
    y.angular_b = angular_b.y
    linear = batch.inverse_mass_a + batch.inverse_mass_b
    turn_a, turn_b = angular_a * batch.inverse_inertia_a, angular_b * batch.inverse_inertia_b
    across = angular_a.x * turn_a.y + angular_b.x * turn_b.y
    batch.first_mass = inverse(linear + angular_a.x * turn_a.x + angular_b.x * turn_b.x)
    batch.coupling = across * batch.first_mass
    own = linear + angular_a.y * turn_a.y + angular_b.y * turn_b.y
    batch.second_mass = inverse(own - batch.coupling * across)
    if not batch.no_third_axis:
        own, coupling = batch.inverse_inertia_a + batch.inverse_inertia_b, turn_a + turn_b
        set_reduced(batch.reduced, batch, own, coupling.x, coupling.y)


@inline
def _set_error(batch: JointBatch, gap: VecW, arm_a: VecW, arm_b: VecW, speed: BodyPairW) -> None:
    x, y = batch.first, batch.second
    curvature = arm_a * (speed.angular_a * speed.angular_a)
    curvature -= arm_b * (speed.angular_b * speed.angular_b)
    x.value, y.value, x.curvature, y.curvature = gap.x, gap.y, curvature.x, curvature.y


@kernel
def prepare_hinges(world: State, batch: JointBatch, duration: float) -> None:
    """As `prepare_joints` for free hinges. It leaves out what only a direct solve needs."""
    solver = world.solver
    speed = BodyPairW()
    delta_velocity = BodyPairW()
    joint = gather(world.joints.rows, batch.joints)
    zero = splat(0.0)
    arm_a, arm_b, gap = joint.arm_a, joint.arm_b, joint.gap
    impulse = VecW(joint.first_force, joint.second_force) * duration
    load_inverse_masses(world, batch)
    gather_bodies(speed, solver.velocities, batch.a, batch.b)
    gather_bodies(delta_velocity, solver.warm_velocities, batch.a, batch.b)
    gap -= deferred_gap(world, batch, gap, impulse, duration)
    batch.arm_a, batch.arm_b, batch.gap = arm_a, arm_b, gap
    batch.impulse.first = batch.warm_impulse.first = impulse.x
    batch.impulse.second = batch.warm_impulse.second = impulse.y
    batch.pending.angular_a = batch.pending.angular_b = batch.total_torque = zero
    batch.total_force = VecW(zero, zero)
    _set_error(batch, gap, arm_a, arm_b, speed)
    _set_jacobian(batch, perp(arm_a), perp(arm_b))
    _apply_impulse(delta_velocity, batch, perp(arm_a), perp(arm_b), impulse)
    scatter_bodies(delta_velocity, solver.warm_velocities, batch.a, batch.b)


@inline
def _rotation_by(angle: Lanes) -> VecW:
    """Within a step most bodies turn little, and then a short series is exact in float32."""
    s = angle * angle
    cos = 1 - s * (1 / 2 - s * (1 / 24 - s * (1 / 720)))
    sin = angle * (1 - s * (1 / 6 - s * (1 / 120)))
    if positive_mask(s - SMALL_TURN**2) == 0:
        return VecW(cos, sin)
    far, excess = rotation_by(angle), s - SMALL_TURN**2
    return VecW(if_positive(excess, far.x, cos), if_positive(excess, far.y, sin))


@inline
def relax_hinges(world: State, batch: JointBatch, stage: SolvePass) -> None:
    speed, delta, x, y, pending = BodyPairW(), BodyPairW(), batch.first, batch.second, batch.pending
    gather_bodies(delta, world.solver.deltas, batch.a, batch.b)
    gather_bodies(speed, world.solver.velocities, batch.a, batch.b)
    arm_a = rotate(_rotation_by(delta.angular_a), batch.arm_a)
    arm_b = rotate(_rotation_by(delta.angular_b), batch.arm_b)
    gap = batch.gap + (delta.linear_b + (arm_b - batch.arm_b))
    gap -= delta.linear_a + (arm_a - batch.arm_a)
    _set_error(batch, gap, arm_a, arm_b, speed)

    if not batch.no_third_axis:
        batch.third.value = delta.angular_b - delta.angular_a
    repeated = VecW(batch.impulse.first, batch.impulse.second)
    if stage.impulse_duration < stage.h:
        repeated += VecW(batch.warm_impulse.first, batch.warm_impulse.second)
    turned_a = perp(arm_a) - VecW(x.angular_a, y.angular_a)
    turned_b = perp(arm_b) - VecW(x.angular_b, y.angular_b)
    pending.angular_a = -dot(turned_a, repeated) * batch.inverse_inertia_a
    pending.angular_b = dot(turned_b, repeated) * batch.inverse_inertia_b
    if stage.impulse_duration > stage.h:
        speed.angular_a += pending.angular_a * (1 - stage.h / stage.impulse_duration)
        speed.angular_b += pending.angular_b * (1 - stage.h / stage.impulse_duration)

    _set_jacobian(batch, perp(arm_a), perp(arm_b))
    _solve_point(world, speed, batch, VecW(splat(0.0), splat(0.0)), stage)
    batch.total_force += VecW(batch.impulse.first, batch.impulse.second)
    if not batch.no_third_axis:
        batch.total_torque += batch.impulse.limit + batch.impulse.spring + batch.impulse.motor
