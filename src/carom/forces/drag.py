"""Drag, solved over the whole step, so that no strength can make it overshoot.

A `Medium` here holds accelerations: its coefficients have been divided by the mass.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, inverse, length, smaller, sqrt
from carom.state.fields import Medium

STRONGEST = 1e100
"""Any stronger drag acts the same, and its square would overflow."""
ALMOST_ALL = 1 - 2e-15
"""A change of velocity falls this hair short, so that rounding cannot make it overshoot."""


@inline
def resists(medium: Medium) -> bool:
    return medium.constant + medium.linear + medium.quadratic > 0


@inline
def _rate(medium: Medium, velocity: Vec) -> float:
    """The linear drag that would give the same force at this velocity."""
    speed = length(velocity - medium.flow) + 1e-12
    return medium.constant / speed + medium.linear + medium.quadratic * speed


@inline
def _blend(total: Medium, medium: Medium, share: float, velocity: Vec) -> None:
    """Media that flow differently act as one linear medium with a flow between theirs."""
    old, new = _rate(total, velocity), min(_rate(medium, velocity) * share, STRONGEST)
    total.flow += (medium.flow - total.flow) * (new / (old + new))
    total.constant, total.linear, total.quadratic = 0.0, min(old + new, STRONGEST), 0.0


@inline
def add_medium(total: Medium, medium: Medium, share: float, velocity: Vec) -> None:
    """Add `share` of a medium. Solved one after another, two drags could reverse a body."""
    if not resists(total):
        total.flow = medium.flow
    if total.flow.x == medium.flow.x and total.flow.y == medium.flow.y:
        total.constant = smaller(total.constant + medium.constant * share, STRONGEST)
        total.linear = smaller(total.linear + medium.linear * share, STRONGEST)
        total.quadratic = smaller(total.quadratic + medium.quadratic * share, STRONGEST)
    else:
        _blend(total, medium, share, velocity)


@inline
def _viscous(velocity: Vec, pull: Vec, linear: float, quadratic: float, dt: float) -> Vec:
    """The velocity after `dt` of dv/dt = pull - (linear + quadratic * |v|) * v.

    Along a line this is Riccati's equation, and this is its exact solution.
    """
    rate_squared = 0.25 * linear * linear + length(pull) * quadratic
    s = rate_squared * dt * dt
    if s < 1e-3:
        span = dt * (1 - s * (1 / 3 - s * (2 / 15 - s * (17 / 315))))  # the series of the next line
    else:
        span = math.tanh(sqrt(s)) / sqrt(rate_squared)
    ahead = velocity * (dot(pull, velocity) / (dot(velocity, velocity) + 1e-300))
    half, braking = smaller(0.5 * linear * span, 1.0), quadratic * length(velocity) * span
    # A push from the side turns the velocity but adds no speed, so it meets half the braking.
    along = (velocity * (1 - half) + ahead * span) / (1 + half + braking)
    return along + (pull - ahead) * (span / (1 + half + 0.5 * braking))


@kernel
def _with_friction(
    velocity: Vec, pull: Vec, constant: float, linear: float, quadratic: float, dt: float
) -> Vec:
    """`_viscous`, with a constant drag that stops a body and then holds it."""
    heading = velocity + pull * dt
    heading *= inverse(length(heading))
    final = _viscous(velocity, pull - heading * constant, linear, quadratic, dt)
    if dot(final, heading) > 0:
        return final
    excess = pull * (max(length(pull) - constant, 0.0) * inverse(length(pull)))
    return _viscous(Vec(0.0, 0.0), excess, linear, quadratic, dt)


@inline
def dragged(medium: Medium, velocity: Vec, pull: Vec, dt: float) -> Vec:
    """The velocity after `dt` in a medium, under a steady pull."""
    relative = velocity - medium.flow
    linear, quadratic = medium.linear, medium.quadratic
    if medium.constant > 0:
        return medium.flow + _with_friction(relative, pull, medium.constant, linear, quadratic, dt)
    return medium.flow + _viscous(relative, pull, linear, quadratic, dt)


@inline
def dragged_while_held(medium: Medium, velocity: Vec, pull: Vec, dt: float) -> Vec:
    """`dragged`, for a body that contacts or joints push on too.

    They may cancel its pull, so drag must not act on speed that it has yet to gain: that would
    lighten it. This is Euler's step, shortened where it could overshoot.
    """
    relative = velocity - medium.flow
    braking = medium.quadratic * length(relative)
    rate = medium.linear + 2 * max(braking, sqrt(medium.quadratic * length(pull)))
    return velocity + (pull - relative * (medium.linear + braking)) * min(dt, ALMOST_ALL / rate)


@inline
def pull_between(velocity: Vec, final: Vec, dt: float) -> Vec:
    """The acceleration that gives `final`."""
    return (final - velocity) * (ALMOST_ALL / dt)


@inline
def pull_while_held(medium: Medium, velocity: Vec, pull: Vec, dt: float) -> Vec:
    """The mean acceleration in a medium of a particle that its neighbours push on too."""
    if medium.constant > 0:  # which `dragged_while_held` leaves out
        return pull_between(velocity, dragged(medium, velocity, pull, dt), dt)
    if resists(medium):
        return pull_between(velocity, dragged_while_held(medium, velocity, pull, dt), dt)
    return pull
