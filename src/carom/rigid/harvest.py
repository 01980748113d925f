"""Takes the solver's results back to the contacts and bodies."""

from carom.collision.meeting import is_cushioned, safe_depth
from carom.collision.reports import report_hit, set_touching
from carom.native.bits import lowest_bit
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import length
from carom.native.prefetch import prefetch
from carom.rigid.contact_lanes import preload_batch
from carom.state.links import follow_link
from carom.state.paths import coast
from carom.state.records import NONE, STATIC, UNSOLVED, Body, Contact
from carom.state.runaways import halt, is_sane
from carom.state.scratch import Batch, Level, Twist
from carom.state.world import State

RUNAWAY, OUTGROWN, OFF_COURSE = 1, 2, 4
FAST = 8
"""Too fast for the solver's fixed normals to be trusted."""


@inline
def _guard(world: State, index: int, depth: float) -> None:
    """Have a contact swept too, in case the solver has let it sink past `depth`."""
    contact = world.contacts[index]
    if contact.depth == 0:
        contact.depth = depth
        world.loose.append(index)


@kernel
def _note_arrival(world: State, contact: Contact, impulse: float) -> None:
    if contact.approach > 0 and 0 < impulse < 1e38:
        spot = contact.second if contact.touching and contact.count == 2 else contact.first
        point = world.bodies[contact.b.body].pose.center + spot.arm
        report_hit(world, contact, point, contact.normal, contact.approach, impulse)
    if not contact.touching:
        set_touching(world, contact, True, True)


@inline
def _sunk(world: State, batch: Batch, lane: int, contact: Contact) -> float:
    """The safe depth, if the solver has left a body deeper than that in a wall; else zero."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    depth, separation = safe_depth(world, contact, a, b), lane_of(batch.first.separation, lane)
    if batch.lineup.double:
        separation = min(separation, lane_of(batch.second.separation, lane))
    return depth if a.kind == STATIC and separation < -depth else 0.0


@kernel
def harvest_contacts(world: State, start: int, stop: int) -> None:
    """Keep the forces for the next step, and note the lanes that `report_contacts` must see."""
    rate = 1 / world.substep.window
    for row in range(start, stop):
        preload_batch(world, row)
        batch, lineup = world.batches[row], world.lineups[row]
        for lane in range(WIDTH):
            prefetch(world.contacts[world.lineups[min(row + 2, stop - 1)].contacts[lane]], 3)
        for lane in range(lineup.count):
            contact = world.contacts[lineup.contacts[lane]]
            first = lane_of(batch.first.impulse, lane) * rate
            second = lane_of(batch.second.impulse, lane) * rate if lineup.double else 0.0
            slip = lane_of(batch.slip_impulse, lane) * rate
            rolling = lane_of(batch.rolling_impulse, lane) * rate if lineup.rolling else 0.0
            if not first + second + abs(slip) + abs(rolling) < 1e38:
                first = second = slip = rolling = 0.0  # its bodies are about to be halted
            contact.first.force, contact.second.force = first, second
            contact.friction_force, contact.rolling_torque = slip, rolling
            if lane_of(batch.effort, lane) + lane_of(batch.total, lane) == 0:
                continue
            for seat in (lineup.a[lane], lineup.b[lane]):
                if not world.weights[seat].pushed:  # threads read a shared line more cheaply
                    world.weights[seat].pushed = True
            news = contact.approach > 0 or not contact.touching
            if news or (contact.anchored and _sunk(world, batch, lane, contact) > 0):
                lineup.noted |= 1 << lane


@kernel
def report_contacts(world: State, level: Level) -> None:
    for row in range(level.batch_start, level.batch_stop):
        batch, lineup = world.batches[row], world.lineups[row]
        while lineup.noted:
            lane = lowest_bit(lineup.noted)
            lineup.noted &= lineup.noted - 1
            contact = world.contacts[lineup.contacts[lane]]
            _note_arrival(world, contact, lane_of(batch.total, lane))
            depth = _sunk(world, batch, lane, contact) if contact.anchored else 0.0
            if depth > 0:
                _guard(world, lineup.contacts[lane], depth)


@kernel
def _sweep_all(world: State, body: Body, fast: bool) -> None:
    """Have a body's loose contacts swept; if it is `fast`, those in the solver too."""
    link = body.first_link
    while link != NONE:
        index = link >> 1
        contact, _, link = follow_link(world, link)
        a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
        if contact.color == UNSOLVED:
            world.loose.append_if(index, fast or not is_cushioned(contact, a, b))
        elif fast:
            _guard(world, index, safe_depth(world, contact, a, b))


@inline
def _lay_path(body: Body, speed: Twist, shift: Twist, dt: float) -> None:
    """A path to the solver's end pose and velocity.

    A body that slides or rolls steadily gains its speed along the way, so that a bounce in
    mid-step finds the speed that belongs to that height. Any other has its end speed throughout.
    """
    coast(body)
    steady = False
    if not body.crowded and body.first_joint == NONE:
        gain, most = length(speed.linear - body.velocity), length(body.pull) * dt
        steady = 0.01 * most < gain < 1.5 * most
    if steady:
        body.acceleration = (speed.linear - body.velocity) / dt
        body.spin_rate = (speed.angular - body.spin) / dt
    else:
        body.velocity, body.spin = speed.linear, speed.angular
    body.glide = shift.linear / dt - (body.velocity + speed.linear) * 0.5
    body.spin_glide = shift.angular / dt - (body.spin + speed.angular) * 0.5


@kernel
def harvest_bodies(world: State, start: int, stop: int) -> None:
    """Put each body that was pushed on a path to where the solver left it.

    One that felt nothing keeps its exact parabola.
    """
    dt = world.dt
    for seat in range(start, stop):
        prefetch(world.bodies[world.weights[min(seat + 16, stop - 1)].body], 3)
        weight, speed, shift = world.weights[seat], world.speeds[seat], world.shifts[seat]
        if weight.body == NONE:
            continue
        body = world.bodies[weight.body]
        expected, body.supported = body.supported, weight.pushed
        if not weight.pushed:
            continue
        _lay_path(body, speed, shift, dt)
        moved = length(shift.linear) + abs(shift.angular) * body.reach
        weight.fate = RUNAWAY * (not is_sane(world, body)) + FAST * (moved > body.inner)
        weight.fate += OFF_COURSE * (not expected) + OUTGROWN * (not moved < body.leeway)


@kernel
def follow_bodies(world: State, level: Level) -> None:
    """Do what the new paths call for."""
    for seat in range(level.seat_start, level.seat_stop):
        slot, fate = world.weights[seat].body, world.weights[seat].fate
        if fate & RUNAWAY:
            halt(world, slot)
        if fate & (FAST | OFF_COURSE):
            _sweep_all(world, world.bodies[slot], fate & FAST != 0)
        world.movers.append_if(slot, fate & OUTGROWN != 0)
