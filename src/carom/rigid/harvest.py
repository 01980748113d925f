"""Takes the solver's results back to the contacts and bodies."""

from carom.collision.meeting import safe_depth
from carom.collision.pairs import refit
from carom.collision.reports import report_hit, set_touching
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel
from carom.native.maths import length
from carom.rigid.flight import halt, is_sane
from carom.state.links import follow_link
from carom.state.paths import coast, swing
from carom.state.records import NONE, STATIC, UNSOLVED, Body, Contact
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
        batch = world.batches[row]
        for lane in range(batch.count):
            index = batch.contacts[lane]
            contact = world.contacts[index]
            contact.first.force = lane_of(batch.first.impulse, lane) * rate
            contact.friction_force = lane_of(batch.slip_impulse, lane) * rate
            if batch.double:
                contact.second.force = lane_of(batch.second.impulse, lane) * rate
            contact.rolling_torque = (
                lane_of(batch.rolling_impulse, lane) * rate if batch.rolling else 0.0
            )
            impulse = lane_of(batch.total, lane)
            if lane_of(batch.effort, lane) + impulse == 0:
                continue
            world.weights[batch.a[lane]].pushed = world.weights[batch.b[lane]].pushed = True
            if not contact.first.force + contact.second.force + abs(contact.friction_force) < 1e38:
                contact.first.force = contact.second.force = 0.0
                contact.friction_force = contact.rolling_torque = 0.0
            elif contact.approach > 0 or not contact.touching:
                _note_arrival(world, contact, impulse)
            if contact.anchored:
                a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
                depth = safe_depth(world, contact, a, b)
                separation = lane_of(batch.first.separation, lane)
                if batch.double:
                    separation = min(separation, lane_of(batch.second.separation, lane))
                if a.kind == STATIC and separation < -depth:
                    _guard(world, index, depth)


@kernel
def _guard_all(world: State, body: Body) -> None:
    link = body.first_link
    while link != NONE:
        index = link >> 1
        contact, _, link = follow_link(world, link)
        if contact.color != UNSOLVED:
            a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
            _guard(world, index, safe_depth(world, contact, a, b))


@kernel
def harvest_bodies(world: State, level: Level) -> None:
    """Put each body that was pushed on a straight path to where the solver left it.

    One that felt nothing keeps its exact parabola.
    """
    dt = world.dt
    for seat in range(level.seat_start, level.seat_stop):
        weight, speed, shift = world.weights[seat], world.speeds[seat], world.shifts[seat]
        if weight.body == NONE or not weight.pushed:
            continue
        body = world.bodies[weight.body]
        coast(body)
        body.supported = True
        body.velocity, body.spin = speed.linear, speed.angular
        body.glide = shift.linear / dt - body.velocity
        body.spin_glide = shift.angular / dt - body.spin
        if not is_sane(world, body):
            halt(world, weight.body)
        if length(shift.linear) + swing(body, dt) > body.inner:
            _guard_all(world, body)  # too fast for fixed normals to be trusted
        refit(world, body, dt)
