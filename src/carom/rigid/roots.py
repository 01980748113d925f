"""What contacts and joints both do to bodies: tie them into islands and seat them in the solver."""

from carom.native.kernel import inline, kernel
from carom.native.prefetch import prefetch
from carom.native.record import I4
from carom.native.table import Table
from carom.state.records import DYNAMIC, NONE
from carom.state.scratch import Level, Twist
from carom.state.tuning import CROWD
from carom.state.world import State

SEATED = -1
"""In `world.seats`, marks a body that is to get a seat. NONE marks one that needs none."""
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
    if roots[a] != roots[b]:
        root_a, root_b = root_of(roots, a), root_of(roots, b)
        roots[a] = roots[b] = roots[root_a] = roots[root_b] = min(root_a, root_b)


@inline
def seat_body(world: State, level: Level, slot: int) -> int:
    """Book a seat. An immovable body gets one for each contact and joint, so none are shared."""
    world.sitters[level.seat_stop] = slot
    level.seat_stop += 1
    return level.seat_stop - 1


@kernel
def fill_seats(world: State, start: int, stop: int) -> None:
    """Copy the bodies into their seats. Only dynamic ones are named there."""
    for seat in range(start, stop):
        prefetch(world.bodies[world.sitters[min(seat + 16, stop - 1)]], 4)
        weight, speed, gain = world.weights[seat], world.speeds[seat], world.earlier_speeds[seat]
        weight.body = world.sitters[seat]
        body = world.bodies[weight.body]
        world.speeds[seat] = world.earlier_speeds[seat] = world.shifts[seat] = Twist()
        weight.inverse_mass, weight.inverse_inertia = body.inverse_mass, body.inverse_inertia
        weight.pushed, weight.fate = False, 0
        speed.linear, speed.angular = body.velocity, body.spin
        gain.linear, gain.angular = body.acceleration, body.spin_rate
        if body.kind == DYNAMIC:
            island = world.islands[world.roots[weight.body]]
            body.level, body.patience = island.level, island.patience
            # A hit in mid-step would pull joints apart, so the solver takes all that it can.
            body.crowded = island.size > (1 if island.jointed else CROWD)
        else:
            weight.body = NONE
