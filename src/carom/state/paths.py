"""Where a body is at any time within the step."""

from carom.geometry.convex import Pose, turned
from carom.geometry.sweep import Path
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import length
from carom.state.records import Body


@inline
def center_at(body: Body, time: float) -> Vec:
    span = time - body.clock
    return body.pose.center + (body.velocity + body.glide + body.acceleration * (0.5 * span)) * span


@inline
def turn_until(body: Body, time: float) -> float:
    span = time - body.clock
    return (body.spin + body.spin_glide + 0.5 * body.spin_rate * span) * span


@inline
def pace_at(body: Body, time: float) -> Vec:
    """The velocity of its path."""
    return body.velocity + body.glide + body.acceleration * (time - body.clock)


@inline
def swing(body: Body, time: float) -> float:
    """The farthest that turning can move any of its surface from its clock until `time`."""
    span = time - body.clock
    return (abs(body.spin + body.spin_glide) + abs(body.spin_rate) * span) * span * body.reach


@inline
def pace_out(body: Body, dt: float) -> None:
    """Set the `stride` of a path that has just been laid."""
    drift = length(body.velocity + body.glide) + 0.5 * dt * length(body.acceleration)
    body.stride = drift * dt + swing(body, dt)


@inline
def travel(a: Body, b: Body, span: float) -> float:
    """The most that the gap between two bodies can change in the first `span` of the step."""
    drift = length(a.velocity + a.glide - b.velocity - b.glide)
    drift += 0.5 * span * length(a.acceleration - b.acceleration)
    return drift * span + swing(a, span) + swing(b, span)


@kernel
def path_from(path: Path, body: Body, time: float) -> None:
    """The rest of a body's path, as a sweep sees it."""
    path.pose.center, path.pose.rotation = center_at(body, time), body.pose.rotation
    path.velocity, path.acceleration = pace_at(body, time), body.acceleration
    if not body.round:
        path.pose.rotation = turned(body.pose.rotation, turn_until(body, time))
        path.spin = body.spin + body.spin_glide + body.spin_rate * (time - body.clock)
        path.spin_rate = body.spin_rate


@kernel
def pose_at(pose: Pose, body: Body, time: float) -> None:
    pose.center = center_at(body, time)
    pose.rotation = turned(body.pose.rotation, turn_until(body, time))


@inline
def move_on(body: Body, time: float) -> None:
    """Bring a body along its path to `time`."""
    span, turn = time - body.clock, turn_until(body, time)
    body.pose.center = center_at(body, time)
    if turn != 0:
        body.pose.rotation = turned(body.pose.rotation, turn)
        body.angle += turn
    body.velocity += body.acceleration * span
    body.spin += body.spin_rate * span
    body.clock = time


@inline
def coast(body: Body) -> None:
    """Leave a body nothing but its velocity."""
    body.acceleration = body.glide = Vec(0.0, 0.0)
    body.spin_rate = body.spin_glide = 0.0
