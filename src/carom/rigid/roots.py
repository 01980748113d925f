"""What contacts and joints both do to bodies: tie them into islands and seat them in the solver."""

from carom.native.kernel import inline
from carom.native.record import I4
from carom.native.table import Table
from carom.state.records import Body
from carom.state.scratch import Level
from carom.state.world import State

SEATED = -1
"""In `world.seats`, marks a body that is to get a seat."""
CONTACT_CYCLES = 0.15
"""The cycles of the contact spring in a sub-step. Much above this, an iterative solver rings."""


@inline
def root_of(roots: Table[I4], slot: int) -> int:
    while roots[slot] != slot:
        roots[slot] = roots[roots[slot]]
        slot = roots[slot]
    return slot


@inline
def unite(roots: Table[I4], a: int, b: int) -> None:
    a, b = root_of(roots, a), root_of(roots, b)
    roots[max(a, b)] = min(a, b)


@inline
def seat_body(world: State, level: Level, body: Body, slot: int) -> int:
    """Seat a body. An immovable one gets a seat for each contact and joint, so none are shared."""
    seat = level.seat_stop
    level.seat_stop += 1
    weight, speed, gain = world.weights[seat], world.speeds[seat], world.earlier_speeds[seat]
    weight.inverse_mass, weight.inverse_inertia = body.inverse_mass, body.inverse_inertia
    weight.body = slot
    speed.linear, speed.angular = body.velocity, body.spin
    gain.linear, gain.angular = body.acceleration, body.spin_rate
    return seat
