"""Takes the solver's results back to the contacts and bodies."""

from carom.collision.meeting import is_cushioned, safe_depth
from carom.collision.reports import report_hit, set_touching
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import length
from carom.native.table import prefetch
from carom.state.links import follow_link
from carom.state.paths import coast
from carom.state.records import NONE, STATIC, UNSOLVED, Body, Contact
from carom.state.runaways import halt, is_sane
from carom.state.scratch import Level
from carom.state.world import State


@inline
def _guard(world: State, index: int, depth: float) -> None:
    """Have a contact swept too, in case the solver has let it sink past `depth`."""
    contact = world.contacts[index]
    if contact.depth == 0:
        contact.depth = depth
        world.loose.append(index)


@kernel
def _note_arrival(world: State, contact: Contact, impulse: float) -> None:
    if contact.approach > 0 and impulse > 0:
        spot = contact.second if contact.touching and contact.count == 2 else contact.first
        point = world.bodies[contact.b.body].pose.center + spot.arm
        report_hit(world, contact, point, contact.normal, contact.approach, impulse)
    if not contact.touching:
        set_touching(world, contact, True, True)


@kernel
def harvest_contacts(world: State, level: Level, duration: float) -> None:
    rate = 1 / duration
    for row in range(level.batch_start, level.batch_stop):
        batch, coming = world.batches[row], world.lineups[min(row + 2, level.batch_stop - 1)]
        for lane in range(WIDTH):
            prefetch(world.contacts[coming.contacts[lane]], 3)
        for lane in range(batch.lineup.count):
            index = batch.lineup.contacts[lane]
            contact = world.contacts[index]
            contact.first.force = lane_of(batch.first.impulse, lane) * rate
            contact.friction_force = lane_of(batch.slip_impulse, lane) * rate
            if batch.lineup.double:
                contact.second.force = lane_of(batch.second.impulse, lane) * rate
            contact.rolling_torque = (
                lane_of(batch.rolling_impulse, lane) * rate if batch.lineup.rolling else 0.0
            )
            impulse = lane_of(batch.total, lane)
            if lane_of(batch.effort, lane) + impulse == 0:
                continue
            world.weights[batch.lineup.a[lane]].pushed = world.weights[
                batch.lineup.b[lane]
            ].pushed = True
            if not contact.first.force + contact.second.force + abs(contact.friction_force) < 1e38:
                contact.first.force = contact.second.force = 0.0
                contact.friction_force = contact.rolling_torque = 0.0
            elif contact.approach > 0 or not contact.touching:
                _note_arrival(world, contact, impulse)
            if contact.anchored:
                a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
                depth = safe_depth(world, contact, a, b)
                separation = lane_of(batch.first.separation, lane)
                if batch.lineup.double:
                    separation = min(separation, lane_of(batch.second.separation, lane))
                if a.kind == STATIC and separation < -depth:
                    _guard(world, index, depth)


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


@kernel
def harvest_bodies(world: State, level: Level) -> None:
    """Put each body that was pushed on a straight path to where the solver left it.

    One that felt nothing keeps its exact parabola.
    """
    dt = world.dt
    for seat in range(level.seat_start, level.seat_stop):
        prefetch(world.bodies[world.weights[min(seat + 8, level.seat_stop - 1)].body], 3)
        weight, speed, shift = world.weights[seat], world.speeds[seat], world.shifts[seat]
        if weight.body == NONE:
            continue
        body = world.bodies[weight.body]
        expected, body.supported = body.supported, weight.pushed
        if not weight.pushed:
            continue
        coast(body)
        body.velocity, body.spin = speed.linear, speed.angular
        body.glide = shift.linear / dt - body.velocity
        body.spin_glide = shift.angular / dt - body.spin
        if not is_sane(world, body):
            halt(world, weight.body)
        moved = length(shift.linear) + abs(shift.angular) * body.reach
        if moved > body.inner or not expected:  # too fast for fixed normals, or off its course
            _sweep_all(world, body, moved > body.inner)
        world.movers.append_if(weight.body, not moved < body.leeway)
