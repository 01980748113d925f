"""The impacts foreseen for the rest of the step, soonest first, in a binary heap.

An entry is never taken back. A contact holds the stamp of its one valid entry instead.
"""

import math

from carom.collision.meeting import is_cushioned, resting_speed, safe_depth
from carom.collision.preload import LARGE, preload
from carom.geometry.manifold import Manifold, collide
from carom.geometry.sweep import Path, circles_meet, time_of_impact
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length
from carom.native.prefetch import prefetch
from carom.native.table import Table
from carom.state.paths import center_at, pace_at, path_from
from carom.state.records import NONE, STATIC, Body, Contact
from carom.state.scratch import Appointment
from carom.state.tuning import NOISE_SPEED, SWEEP_TOLERANCE
from carom.state.world import State

ENTRY_BITS, TICKS = 27, 2.0**35
"""A key in the heap is a time, in so many ticks a step, and then the number of its entry."""


@inline
def _entry_of(world: State, key: int) -> Appointment:
    return world.appointments[key & ((1 << ENTRY_BITS) - 1)]


@inline
def _rise(heap: Table[int], place: int, key: int) -> None:
    while place > 0 and key < heap[(place - 1) >> 1]:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = key


@inline
def _push(world: State, index: int, time: float) -> None:
    key = int(time / world.dt * TICKS) << ENTRY_BITS | len(world.appointments)
    entry = world.appointments.add()
    entry.time, entry.contact, entry.stamp = time, index, world.contacts[index].stamp
    world.agenda.append(key)
    _rise(world.agenda, len(world.agenda) - 1, key)


@inline
def _pop(heap: Table[int]) -> int:
    """The hole goes all the way down, which takes no guesses, and the last key rises into it."""
    soonest, last, place = heap[0], heap[len(heap) - 1], 0
    while 2 * place + 2 < len(heap):
        child = 2 * place + 1 + (heap[2 * place + 2] < heap[2 * place + 1])
        heap[place], place = heap[child], child
    _rise(heap, place, last)
    heap.pop()
    return soonest


@inline
def _preload_soonest(world: State) -> None:
    for place in range(min(31, len(world.agenda))):
        prefetch(world.contacts[_entry_of(world, world.agenda[place]).contact], 3)
    for place in range(min(31, len(world.agenda))):
        entry = _entry_of(world, world.agenda[place])
        contact, new = world.contacts[entry.contact], not entry.preloaded
        world.cursors.append_if(contact.a.body, new)
        world.cursors.append_if(contact.b.body, new)
        entry.preloaded = True
    preload(world)


@kernel
def next_impact(world: State) -> tuple[int, float]:
    """Take the soonest valid entry: its contact, or NONE, and its time."""
    while len(world.agenda):
        if len(world.awake) > LARGE and not _entry_of(world, world.agenda[0]).preloaded:
            _preload_soonest(world)
        entry = _entry_of(world, _pop(world.agenda))
        if world.contacts[entry.contact].stamp == entry.stamp:
            return entry.contact, entry.time
    return NONE, 0.0


@inline
def _least_speed(world: State, contact: Contact, a: Body, b: Body, found: Manifold) -> float:
    """The closing speed that is worth an impact."""
    if contact.sensor:
        return -math.inf
    if contact.depth > 0 and a.kind == STATIC:
        return NOISE_SPEED * world.unit  # nothing is pushed through a wall, however slowly
    return resting_speed(world, contact, a, b, found.normal) + contact.depth / world.dt


@kernel
def _sweep(world: State, contact: Contact, now: float) -> float:
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    shape_a, shape_b = world.shapes[contact.a.shape].convex, world.shapes[contact.b.shape].convex
    path_a, path_b, found = Path(), Path(), Manifold()
    path_from(path_a, a, now)
    path_from(path_b, b, now)
    span, tolerance = world.dt - now, SWEEP_TOLERANCE * world.unit
    collide(found, world.vertices, shape_a, path_a.pose, shape_b, path_b.pose, math.inf, tolerance)
    speed = _least_speed(world, contact, a, b, found)
    return time_of_impact(
        world.vertices, shape_a, path_a, shape_b, path_b, span, contact.depth, speed, tolerance
    )


@inline
def _sweep_circles(world: State, contact: Contact, a: Body, b: Body, now: float) -> float:
    """Circles that fall alike have a closed form, and it rules most others out."""
    span, distance = world.dt - now, a.inner + b.inner - contact.depth
    offset, velocity = center_at(b, now) - center_at(a, now), pace_at(b, now) - pace_at(a, now)
    bend = b.acceleration - a.acceleration
    if dot(bend, bend) > 0 or contact.sensor:
        reach = distance + 0.5 * span * span * length(bend)
        near = dot(offset, offset) <= reach * reach or circles_meet(offset, velocity, reach) <= span
        return _sweep(world, contact, now) if near else math.inf
    if dot(offset, velocity) >= 0:  # as half are, and all that have just bounced
        return math.inf
    delay = circles_meet(offset, velocity, distance)
    if delay > span:
        return math.inf
    found = Manifold()
    offset += velocity * delay
    found.normal = offset / length(offset)
    fast = -dot(velocity, found.normal) > _least_speed(world, contact, a, b, found)
    return delay if fast else math.inf


@kernel
def foresee(world: State, index: int, now: float) -> None:
    """Enter a contact's next impact in the agenda, in place of any earlier entry."""
    contact = world.contacts[index]
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    world.stamps += 1
    contact.stamp = world.stamps
    if contact.passing or (contact.sensor and contact.touching):
        return
    if is_cushioned(contact, a, b) and not contact.sensor and not contact.one_way:
        contact.depth = max(contact.depth, safe_depth(world, contact, a, b))
    if a.round and b.round:
        delay = _sweep_circles(world, contact, a, b, now)
    else:
        delay = _sweep(world, contact, now)
    if delay < math.inf:
        _push(world, index, min(now + delay, world.dt))
