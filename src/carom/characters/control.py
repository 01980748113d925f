"""How a character takes part in a step.

Its body is an ordinary dynamic one. It sets off at the velocity that the character wants, so it
pushes, weighs and makes events like any other. When all else has arrived, the character makes its
own way from where it began, among the bodies as they really moved, and its body is put there.
"""

import math

from carom.characters.footing import UPRIGHT, ground_velocity, nears_step, run_up, sweep_down
from carom.characters.obstacles import NOTHING, Trip, along, begin_trip, is_light, look_around
from carom.characters.sweeps import get_clear, sweep
from carom.characters.travel import travel
from carom.collision.proxies import refit
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, length
from carom.state.characters import Walker
from carom.state.links import follow_link
from carom.state.paths import pace_out
from carom.state.records import DYNAMIC, NONE
from carom.state.waking import wake
from carom.state.world import State


@inline
def _is_active(world: State, walker: Walker) -> bool:
    body = world.bodies[walker.body]
    return body.kind == DYNAMIC and body.awake


@kernel
def _note_ground(world: State, walker: Walker, trip: Trip) -> None:
    walker.ground, walker.ground_body, walker.normal = NONE, NONE, trip.up
    if trip.ground != NOTHING:
        ground = world.characters.obstacles[trip.ground]
        walker.ground, walker.ground_body = ground.shape, ground.body
        walker.normal, walker.air_time = trip.normal, 0.0


@kernel
def _take_stock(world: State, walker: Walker, trip: Trip, rest: float) -> None:
    """Find the ground as things are now: anything may have been moved, removed or kicked.

    It stays on the ground unless it has been given more upward speed than `rest`.
    """
    body = world.bodies[walker.body]
    begin_trip(trip, world, walker, body.pose.center)
    kick, stayed = body.velocity - walker.velocity, length(body.pose.center - walker.center) == 0
    walker.flight += kick
    walker.center, walker.velocity = body.pose.center, body.velocity
    standing = stayed and walker.ground != NONE
    reach = 2 * trip.graze + (walker.step_height if standing else 0.0)
    look_around(world, walker, trip, reach, False)
    index, _, normal = sweep_down(world, trip, trip.offset, reach)
    if index != NOTHING:
        rise, ground = dot(normal, trip.up), world.characters.obstacles[index]
        leaving = dot(kick if standing else walker.flight - ground.velocity, trip.up) > rest
        leaving &= not walker.placed or dot(walker.flight, trip.up) > rest
        if not leaving and (rise >= trip.level or (standing and rise > UPRIGHT)):
            trip.ground, trip.normal = index, normal if rise >= trip.level else walker.normal
            if standing and is_light(world, walker, ground):
                walker.flight -= kick  # only what its body has felt may carry it
            else:
                walker.flight = ground_velocity(world, trip)
    _note_ground(world, walker, trip)


@kernel
def _brief_contacts(world: State, walker: Walker, trip: Trip) -> None:
    """Have the body's contacts agree on what it passes through, and grip only under its feet."""
    link = world.bodies[walker.body].first_link
    while link != NONE:
        contact, other, link = follow_link(world, link)
        contact.friction = contact.surface_speed = 0.0
        if other.shape == walker.ground:
            pace = trip.walk * math.copysign(1.0, walker.normal.y)
            contact.friction, contact.passing = 1 + math.tan(walker.max_slope), False
            contact.surface_speed = pace + world.shapes[other.shape].surface_speed
        elif contact.one_way:
            for obstacle in world.characters.obstacles:
                contact.passing |= obstacle.shape == other.shape and obstacle.open


@optional_kernel
def set_off(world: State) -> None:
    """Give each character's body the velocity that the character would like."""
    for walker in world.characters.walkers:
        if not _is_active(world, walker):
            continue
        body, trip = world.bodies[walker.body], Trip()
        _take_stock(world, walker, trip, length(body.pull) * world.dt)
        if dot(body.pull, trip.up) > 0:
            trip.ground = NOTHING
            _note_ground(world, walker, trip)
        # Its body is not sent into what the character has already met, or is about to step over.
        walker.balked &= walker.wall * walker.speed > 0
        walker.balked |= nears_step(world, walker, trip)
        if walker.balked:
            trip.walk = 0.0
        body.velocity = walker.flight + along(walker.normal) * trip.walk
        _brief_contacts(world, walker, trip)
        pace_out(body, world.dt)
        refit(world, body, world.dt)


@optional_kernel
def find_ways(world: State) -> None:
    """Move each character through the step that everything else has just taken."""
    for walker in world.characters.walkers:
        if not _is_active(world, walker):
            continue
        body, trip, dt = world.bodies[walker.body], Trip(), world.dt
        begin_trip(trip, world, walker, body.last_center)
        stride = (length(walker.flight) + abs(walker.speed) + length(body.pull) * dt) * dt
        reach = stride * (2 + math.tan(walker.max_slope)) + walker.step_height
        look_around(world, walker, trip, reach + run_up(walker, trip), True)
        for index in range(len(world.characters.obstacles)):
            obstacle = world.characters.obstacles[index]
            if obstacle.shape == walker.ground and not obstacle.open:
                trip.ground, trip.normal = index, walker.normal
        get_clear(world, walker, trip)
        travel(world, walker, trip, body.pull)

        walker.air_time, walker.placed = walker.air_time + dt, False
        _note_ground(world, walker, trip)
        body.pose.center = walker.center = body.last_center + trip.offset
        body.velocity = walker.velocity
        refit(world, body, 0.0)
        wake(world, walker.body)


@kernel
def feel_ground(world: State, row: int) -> None:
    _take_stock(world, world.characters.walkers[row], Trip(), 0.0)


@kernel
def jump(world: State, row: int, speed: float, midair: bool) -> bool:
    walker, trip = world.characters.walkers[row], Trip()
    _take_stock(world, walker, trip, 0.0)
    if world.bodies[walker.body].kind != DYNAMIC or (walker.ground == NONE and not midair):
        return False
    if walker.ground == NONE:
        walker.flight = Vec(walker.flight.x, 0.0)
    walker.flight, walker.placed = walker.flight + trip.up * speed, False
    walker.velocity = world.bodies[walker.body].velocity = walker.flight + Vec(walker.speed, 0.0)
    trip.ground = NOTHING
    _note_ground(world, walker, trip)
    wake(world, walker.body)
    return True


@kernel
def drop_through(world: State, row: int) -> bool:
    """Sink a little into the one-way shapes underfoot, which then let it pass."""
    walker, trip = world.characters.walkers[row], Trip()
    body = world.bodies[walker.body]
    _take_stock(world, walker, trip, 0.0)
    if body.kind != DYNAMIC or walker.ground == NONE or not world.shapes[walker.ground].one_way:
        return False
    gap = max(world.characters.obstacles[trip.ground].gap, 0.0)
    sink = -trip.up * ((gap + 2 * trip.graze) / abs(walker.normal.y))
    for obstacle in world.characters.obstacles:
        obstacle.open |= obstacle.one_way
    if sweep(world, trip, trip.offset, sink, 0.0)[0] != NOTHING:
        return False
    body.pose.center = walker.center = body.pose.center + sink
    trip.ground = NOTHING
    _note_ground(world, walker, trip)
    refit(world, body, 0.0)
    wake(world, walker.body)
    return True
