"""Where a body is at any time within the step."""

from carom.engine.geometry.convex import Pose, turned
from carom.engine.geometry.time_of_impact import Sweep
from carom.engine.state.records import BodyRow
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import length


@inline
def center_at(body: BodyRow, time: float) -> Vec:
    span = time - body.local_time
    return (
        body.pose.center
        + (body.velocity + body.pseudo_velocity + body.acceleration * (0.5 * span)) * span
    )


@inline
def rotation_until(body: BodyRow, time: float) -> float:
    span = time - body.local_time
    return (
        body.angular_velocity + body.pseudo_angular_velocity + 0.5 * body.angular_accel * span
    ) * span


@inline
def velocity_at_time(body: BodyRow, time: float) -> Vec:
    """The velocity of its trajectory."""
    return body.velocity + body.pseudo_velocity + body.acceleration * (time - body.local_time)


@inline
def rotation_bound(body: BodyRow, time: float) -> float:
    """The farthest that turning can move any of its surface from its `local_time` until `time`."""
    return _turning_bound(body, time) * (time - body.local_time)


@inline
def update_motion_bound(body: BodyRow, dt: float) -> None:
    """Set the `motion_bound` of a new trajectory."""
    drift = length(body.velocity + body.pseudo_velocity) + 0.5 * dt * length(body.acceleration)
    body.motion_bound = drift * dt + rotation_bound(body, dt)


@inline
def _turning_bound(body: BodyRow, stop: float) -> float:
    """The most speed that turning gives any of its surface until a time."""
    turning = abs(body.angular_velocity + body.pseudo_angular_velocity)
    return (turning + abs(body.angular_accel) * (stop - body.local_time)) * body.max_extent


@inline
def relative_motion_bound(a: BodyRow, b: BodyRow, start: float, stop: float) -> float:
    """The most that the gap between two bodies can change between two times in the step."""
    speed = length(velocity_at_time(a, start) - velocity_at_time(b, start))
    speed += 0.5 * (stop - start) * length(a.acceleration - b.acceleration)
    return (speed + _turning_bound(a, stop) + _turning_bound(b, stop)) * (stop - start)


@kernel
def make_sweep(sweep: Sweep, body: BodyRow, time: float) -> None:
    """The rest of a body's trajectory, as a sweep sees it."""
    sweep.pose.center, sweep.pose.rotation = center_at(body, time), body.pose.rotation
    sweep.velocity, sweep.acceleration = velocity_at_time(body, time), body.acceleration
    if not body.is_circle:
        sweep.pose.rotation = turned(body.pose.rotation, rotation_until(body, time))
        sweep.angular_velocity = (
            body.angular_velocity
            + body.pseudo_angular_velocity
            + body.angular_accel * (time - body.local_time)
        )
        sweep.angular_accel = body.angular_accel


@kernel
def pose_at(pose: Pose, body: BodyRow, time: float) -> None:
    if time == body.local_time:
        pose.center, pose.rotation = body.pose.center, body.pose.rotation
    else:
        pose.center = center_at(body, time)
        pose.rotation = turned(body.pose.rotation, rotation_until(body, time))


@inline
def advance_to(body: BodyRow, time: float) -> None:
    """Bring a body along its trajectory to `time`."""
    span, turn = time - body.local_time, rotation_until(body, time)
    body.pose.center = center_at(body, time)
    if turn != 0:
        body.pose.rotation = turned(body.pose.rotation, turn)
        body.angle += turn
    body.velocity += body.acceleration * span
    body.angular_velocity += body.angular_accel * span
    body.local_time = time


@inline
def clear_acceleration(body: BodyRow) -> None:
    """Leave a body nothing but its velocity."""
    body.acceleration = body.pseudo_velocity = Vec(0.0, 0.0)
    body.angular_accel = body.pseudo_angular_velocity = 0.0
