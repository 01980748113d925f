"""Drag, solved over the whole step, so that no strength can make it overshoot.

A `DragModel` here holds accelerations: its coefficients have been divided by the mass.
"""

import math

from carom.engine.state.fields import DragModel
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, inverse, length, minimum, sqrt

MAX_DRAG = 1e100
"""Any stronger drag acts the same, and its square would overflow."""
REST_SPEED = 1e-9
"""Drag never quite stops a body, so one below this speed is set to rest."""
UNDERSHOOT = 1 - 2e-15
"""A change of velocity is scaled by this, so that rounding cannot make it overshoot."""


@inline
def has_drag(drag: DragModel) -> bool:
    return drag.constant + drag.linear + drag.quadratic > 0


@inline
def _rate(drag: DragModel, velocity: Vec) -> float:
    """The linear drag that would give the same force at this velocity."""
    speed = length(velocity - drag.flow) + 1e-12
    return drag.constant / speed + drag.linear + drag.quadratic * speed


@inline
def _blend(total: DragModel, drag: DragModel, share: float, velocity: Vec) -> None:
    """Drags with different flows act as one linear drag with a flow between theirs."""
    old, new = _rate(total, velocity), min(_rate(drag, velocity) * share, MAX_DRAG)
    total.flow += (drag.flow - total.flow) * (new / (old + new))
    total.constant, total.linear, total.quadratic = 0.0, min(old + new, MAX_DRAG), 0.0


@inline
def add_drag(total: DragModel, drag: DragModel, share: float, velocity: Vec) -> None:
    """Add `share` of a drag. Solved one after another, two drags could reverse a body."""
    if not has_drag(total):
        total.flow = drag.flow
    if total.flow.x == drag.flow.x and total.flow.y == drag.flow.y:
        total.constant = minimum(total.constant + drag.constant * share, MAX_DRAG)
        total.linear = minimum(total.linear + drag.linear * share, MAX_DRAG)
        total.quadratic = minimum(total.quadratic + drag.quadratic * share, MAX_DRAG)
    else:
        _blend(total, drag, share, velocity)


@inline
def _viscous(velocity: Vec, accel: Vec, linear: float, quadratic: float, dt: float) -> Vec:
    """The velocity after `dt` of dv/dt = accel - (linear + quadratic * |v|) * v.

    Along a line this is Riccati's equation, and this is its exact solution.
    """
    rate_squared = 0.25 * linear * linear + length(accel) * quadratic
    s = rate_squared * dt * dt
    if s < 1e-3:
        span = dt * (1 - s * (1 / 3 - s * (2 / 15 - s * (17 / 315))))  # the series of the next line
    else:
        span = math.tanh(sqrt(s)) / sqrt(rate_squared)
    ahead = velocity * (dot(accel, velocity) / (dot(velocity, velocity) + 1e-300))
    half, braking = minimum(0.5 * linear * span, 1.0), quadratic * length(velocity) * span
    # A push from the side turns the velocity but adds no speed, so it meets half the braking.
    along = (velocity * (1 - half) + ahead * span) / (1 + half + braking)
    return along + (accel - ahead) * (span / (1 + half + 0.5 * braking))


@kernel
def _with_friction(
    velocity: Vec, accel: Vec, constant: float, linear: float, quadratic: float, dt: float
) -> Vec:
    """`_viscous`, with a constant drag that stops a body and then holds it."""
    heading = velocity + accel * dt
    heading *= inverse(length(heading))
    final = _viscous(velocity, accel - heading * constant, linear, quadratic, dt)
    if dot(final, heading) > 0:
        return final
    excess = accel * (max(length(accel) - constant, 0.0) * inverse(length(accel)))
    return _viscous(Vec(0.0, 0.0), excess, linear, quadratic, dt)


@inline
def integrate_drag(drag: DragModel, velocity: Vec, accel: Vec, dt: float) -> Vec:
    """The velocity after `dt` under a drag and a constant acceleration."""
    relative = velocity - drag.flow
    linear, quadratic = drag.linear, drag.quadratic
    if drag.constant > 0:
        return drag.flow + _with_friction(relative, accel, drag.constant, linear, quadratic, dt)
    return drag.flow + _viscous(relative, accel, linear, quadratic, dt)


@inline
def integrate_drag_supported(drag: DragModel, velocity: Vec, accel: Vec, dt: float) -> Vec:
    """`integrate_drag`, for a body that contacts or joints push on too.

    They may cancel its acceleration, so drag must not act on speed that it has yet to gain: that
    would lighten it. This is Euler's step, shortened where it could overshoot.
    """
    relative = velocity - drag.flow
    braking = drag.quadratic * length(relative)
    rate = drag.linear + 2 * max(braking, sqrt(drag.quadratic * length(accel)))
    return velocity + (accel - relative * (drag.linear + braking)) * min(dt, UNDERSHOOT / rate)


@inline
def accel_between(velocity: Vec, final: Vec, dt: float) -> Vec:
    """The acceleration that gives `final`."""
    return (final - velocity) * (UNDERSHOOT / dt)


@inline
def drag_accel_supported(drag: DragModel, velocity: Vec, accel: Vec, dt: float) -> Vec:
    """The mean acceleration under drag of a particle that its neighbours push on too."""
    if drag.constant > 0:  # which `integrate_drag_supported` leaves out
        return accel_between(velocity, integrate_drag(drag, velocity, accel, dt), dt)
    if has_drag(drag):
        return accel_between(velocity, integrate_drag_supported(drag, velocity, accel, dt), dt)
    return accel
