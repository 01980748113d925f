"""The impacts predicted for the rest of the step, soonest first, in a binary heap.

An entry is never taken back. A contact holds the generation of its one valid entry instead.
"""

import math

from carom.engine.contacts.classify import (
    awaits_decision,
    is_speculative,
    is_stuck,
    needs_sweep,
    restitution_threshold,
    safe_depth,
)
from carom.engine.geometry.manifold import Manifold, collide
from carom.engine.geometry.time_of_impact import Sweep, circle_toi, time_of_impact
from carom.engine.spatial.prefetch import LARGE, prefetch_bodies
from carom.engine.state.records import NONE, STATIC, BodyRow, Contact
from carom.engine.state.solver import ToiEvent
from carom.engine.state.trajectory import (
    center_at,
    make_sweep,
    relative_motion_bound,
    velocity_at_time,
)
from carom.engine.state.tuning import NOISE_SPEED, SWEEP_TOLERANCE
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length
from carom.native.prefetch import prefetch
from carom.native.table import Table

SWEEP_WORK, CIRCLE_SWEEP_WORK = 64, 8
"""What a sweep costs, in updates of an impact's rows."""

ENTRY_BITS, TICKS = 27, 2.0**35
"""A key in the heap is a time, in so many ticks a step, and then the number of its entry."""


@inline
def _entry_of(world: State, key: int) -> ToiEvent:
    return world.toi.events[key & ((1 << ENTRY_BITS) - 1)]


@inline
def _sift_up(heap: Table[int], position: int, key: int) -> None:
    while position > 0 and key < heap[(position - 1) >> 1]:
        heap[position] = heap[(position - 1) >> 1]
        position = (position - 1) >> 1
    heap[position] = key


@inline
def _push(world: State, index: int, time: float) -> None:
    toi = world.toi
    key = int(time / world.dt * TICKS) << ENTRY_BITS | len(toi.events)
    entry = toi.events.add()
    entry.time, entry.contact, entry.generation = time, index, world.contacts[index].toi_generation
    toi.heap.append(key)
    _sift_up(toi.heap, len(toi.heap) - 1, key)


@inline
def _pop(heap: Table[int]) -> int:
    """The hole goes all the way down, which takes no guesses, and the last key rises into it."""
    soonest, last, position = heap[0], heap[len(heap) - 1], 0
    while 2 * position + 2 < len(heap):
        child = 2 * position + 1 + (heap[2 * position + 2] < heap[2 * position + 1])
        heap[position], position = heap[child], child
    _sift_up(heap, position, last)
    heap.pop()
    return soonest


@inline
def _prefetch_soonest(world: State) -> None:
    toi = world.toi
    for position in range(min(31, len(toi.heap))):
        prefetch(world.contacts[_entry_of(world, toi.heap[position]).contact], 3)
    for position in range(min(31, len(toi.heap))):
        entry = _entry_of(world, toi.heap[position])
        contact, new = world.contacts[entry.contact], not entry.prefetched
        world.broad.prefetch_queue.append_if(contact.a.body, new)
        world.broad.prefetch_queue.append_if(contact.b.body, new)
        entry.prefetched = True
    prefetch_bodies(world)


@kernel
def next_impact(world: State) -> tuple[int, float]:
    """Take the soonest valid entry: its contact, or NONE, and its time."""
    toi = world.toi
    while len(toi.heap):
        if len(world.awake_bodies) > LARGE and not _entry_of(world, toi.heap[0]).prefetched:
            _prefetch_soonest(world)
        entry = _entry_of(world, _pop(toi.heap))
        if world.contacts[entry.contact].toi_generation == entry.generation:
            return entry.contact, entry.time
    return NONE, 0.0


@inline
def _min_impact_speed(
    world: State, contact: Contact, a: BodyRow, b: BodyRow, found: Manifold
) -> float:
    """The closing speed that is worth an impact."""
    if contact.sensor:
        return -math.inf
    if awaits_decision(contact) or (contact.toi_target_depth > 0 and a.kind == STATIC):
        # Nothing is pushed through a wall, or past a callback, however slowly.
        return NOISE_SPEED * world.units_per_meter
    return (
        restitution_threshold(world, contact, a, b, found.normal)
        + contact.toi_target_depth / world.dt
    )


@kernel
def _sweep(world: State, contact: Contact, now: float) -> float:
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    shape_a, shape_b = world.shapes[contact.a.shape].convex, world.shapes[contact.b.shape].convex
    span, tolerance, depth = (
        world.dt - now,
        SWEEP_TOLERANCE * world.units_per_meter,
        contact.toi_target_depth,
    )
    within = relative_motion_bound(a, b, now, world.dt) + tolerance - depth
    radii = a.max_extent + b.max_extent + shape_a.radius + shape_b.radius
    if length(center_at(b, now) - center_at(a, now)) - radii > within:
        return math.inf
    sweep_a, sweep_b, found = Sweep(), Sweep(), Manifold()
    make_sweep(sweep_a, a, now)
    make_sweep(sweep_b, b, now)
    collide(found, world.vertices, shape_a, sweep_a.pose, shape_b, sweep_b.pose, within, tolerance)
    if found.point1.separation > within:
        return math.inf
    speed = _min_impact_speed(world, contact, a, b, found)
    return time_of_impact(
        world.vertices, shape_a, sweep_a, shape_b, sweep_b, span, depth, speed, tolerance
    )


@inline
def _sweep_circles(world: State, contact: Contact, a: BodyRow, b: BodyRow, now: float) -> float:
    """Circles that fall alike have a closed form, and it rules most others out."""
    span, distance = world.dt - now, a.min_extent + b.min_extent - contact.toi_target_depth
    offset = center_at(b, now) - center_at(a, now)
    velocity = velocity_at_time(b, now) - velocity_at_time(a, now)
    relative_accel = b.acceleration - a.acceleration
    if dot(relative_accel, relative_accel) > 0 or contact.sensor:
        reach = distance + 0.5 * span * span * length(relative_accel)
        near = dot(offset, offset) <= reach * reach or circle_toi(offset, velocity, reach) <= span
        return _sweep(world, contact, now) if near else math.inf
    if dot(offset, velocity) >= 0:  # as half are, and all that have just bounced
        return math.inf
    delay = circle_toi(offset, velocity, distance)
    if delay > span:
        return math.inf
    found = Manifold()
    offset += velocity * delay
    found.normal = offset / length(offset)
    fast = -dot(velocity, found.normal) > _min_impact_speed(world, contact, a, b, found)
    return delay if fast else math.inf


@kernel
def schedule_toi(world: State, index: int, now: float) -> None:
    """Enter a contact's next impact in the TOI queue, in place of any earlier entry."""
    contact = world.contacts[index]
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    world.toi.generation += 1
    contact.toi_generation = world.toi.generation
    if contact.one_way_disabled or (contact.sensor and contact.touching):
        return
    if is_stuck(contact):  # one impact makes its bodies move as one
        if contact.impacts == 0:
            _push(world, index, now)
        return
    if not needs_sweep(contact, a, b):
        return
    world.toi.work_left -= CIRCLE_SWEEP_WORK if a.is_circle and b.is_circle else SWEEP_WORK
    if is_speculative(contact, a, b) and not contact.sensor and not contact.one_way:
        contact.toi_target_depth = max(contact.toi_target_depth, safe_depth(world, contact, a, b))
    if a.is_circle and b.is_circle:
        delay = _sweep_circles(world, contact, a, b, now)
    else:
        delay = _sweep(world, contact, now)
    if delay < math.inf:
        _push(world, index, min(now + delay, world.dt))
