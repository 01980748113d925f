"""The narrow phase: sorts each contact into those for the solver and those to be swept.

The solver gets what rests or creeps. What is far apart or closing fast is left to CCD, to meet
at its true time of impact: a solver that braked it beforehand would eat its bounce.

`collide_contacts` touches nothing but its own contacts, so threads can share it.
`apply_contact_changes` then makes the changes that reach further, in order.
"""

import math

from carom.engine.contacts.classify import (
    approach_speed,
    is_speculative,
    restitution_of,
    restitution_threshold,
)
from carom.engine.contacts.coloring import release_color, take_color
from carom.engine.contacts.events import set_touching
from carom.engine.contacts.recycling import RECYCLE_TOLERANCE, recycle_manifold
from carom.engine.contacts.suppression import is_grazing, suppress_contact
from carom.engine.geometry.manifold import Manifold, ManifoldPoint, collide, collide_circles
from carom.engine.state.records import UNSOLVED, BodyRow, Contact, ContactPoint
from carom.engine.state.solver import ContactStatus
from carom.engine.state.trajectory import relative_motion_bound
from carom.engine.state.tuning import SLOP, SPECULATION, SWEEP_TOLERANCE, TOUCH
from carom.engine.state.waking import reset_toi_state, wake_during_step
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length
from carom.native.prefetch import prefetch

APART, TO_CCD, TO_SOLVER, UNDECIDED = range(4)
AHEAD = 8
"""How many contacts ahead to start fetching from memory."""


@inline
def _classify_impact(
    world: State, contact: Contact, a: BodyRow, b: BodyRow, manifold: Manifold
) -> bool:
    """Whether to leave a near contact to CCD. If not, notes any hit that the solver will absorb."""
    restitution, normal = restitution_of(contact), manifold.normal
    latest = manifold.point2 if manifold.point_count == 2 else manifold.point1
    if restitution == 0 and contact.touching and latest.separation < SLOP * world.units_per_meter:
        return False
    threshold = restitution_threshold(world, contact, a, b, normal)
    speed = approach_speed(a, b, normal, manifold.point1)
    if restitution * abs(speed) > threshold and (speed > 0 or not (a.supported or b.supported)):
        return True
    if not contact.touching and speed > threshold:
        contact.hit_speed = speed
        return not is_speculative(contact, a, b)
    # A box may rest on one corner and be about to slap down on the next.
    if manifold.point_count == 2:
        speed = approach_speed(a, b, normal, latest)
        if (
            speed > threshold
            and SLOP * world.units_per_meter <= latest.separation < speed * world.dt
        ):
            contact.hit_speed = speed
            return restitution * speed > threshold
    return False


@inline
def _store_point(
    contact: Contact, point: ContactPoint, found_point: ManifoldPoint, force: float
) -> None:
    point.arm = found_point.arm
    point.separation = found_point.separation + contact.allowed_overlap
    point.force = force


@inline
def _store_manifold(contact: Contact, found: Manifold) -> None:
    """Keep a manifold, moving each old point's force to the nearest new point."""
    first, second = contact.point1.force + contact.point2.force, 0.0
    if found.point_count == 2:
        middle = (found.point1.arm + found.point2.arm) * 0.5
        line = found.point2.arm - found.point1.arm
        second += contact.point1.force if dot(contact.point1.arm - middle, line) > 0 else 0.0
        second += contact.point2.force if dot(contact.point2.arm - middle, line) > 0 else 0.0
        first -= second
    _store_point(contact, contact.point1, found.point1, first)
    _store_point(contact, contact.point2, found.point2, second)
    contact.normal, contact.point_count = found.normal, found.point_count


@inline
def _speculative_distance(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> float:
    """How near the shapes must be for the solver to take them."""
    # In speculative mode, either may be stopped dead while the other comes on.
    oncoming = max(a.motion_bound, b.motion_bound) if is_speculative(contact, a, b) else 0.0
    return SPECULATION * world.units_per_meter + oncoming


@inline
def _when_apart(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> int:
    """Whether shapes beyond the solver's reach could still meet in this step."""
    if is_speculative(contact, a, b):
        return APART
    if a.supported or b.supported:  # the solver may send it anywhere
        return TO_CCD
    if contact.separation_bound > a.motion_bound + b.motion_bound:
        return APART
    if not (a.is_circle and b.is_circle):
        return (
            TO_CCD if contact.separation_bound <= relative_motion_bound(a, b, world.dt) else APART
        )
    offset, dt = b.pose.center - a.pose.center, world.dt
    closing = (
        dot(a.velocity - b.velocity, offset)
        * dt
        / (contact.separation_bound + a.min_extent + b.min_extent)
    )
    relative_accel = 0.5 * dt * dt * length(a.acceleration - b.acceleration)
    return (
        TO_CCD
        if contact.separation_bound <= closing + relative_accel + TOUCH * world.units_per_meter
        else APART
    )


@inline
def _update_contact(
    world: State, contact: Contact, a: BodyRow, b: BodyRow, found: Manifold, alone: bool
) -> int:
    """Measure a contact and decide its status. Internal edges need a thread to be `alone`."""
    special = contact.may_have_internal_edge or contact.one_way
    if special and not alone and contact.color != UNSOLVED:
        return UNDECIDED  # it is surely still near
    within = _speculative_distance(world, contact, a, b)
    if a.is_circle and b.is_circle:
        collide_circles(
            found, a.pose.center - b.pose.center, a.min_extent, Vec(0.0, 0.0), b.min_extent
        )
    else:
        shape_a, shape_b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
        tolerance = SWEEP_TOLERANCE * world.units_per_meter
        collide(
            found, world.vertices, shape_a.convex, a.pose, shape_b.convex, b.pose, within, tolerance
        )
        contact.recycle_drift = 0.0
    contact.separation_bound = gap = found.point1.separation
    contact.offset = b.pose.center - a.pose.center
    if contact.allowed_overlap > 0:
        contact.allowed_overlap = (
            0.0
            if gap < -SLOP * world.units_per_meter
            else min(contact.allowed_overlap, max(-gap, 0.0))
        )
    if gap > within:
        contact.one_way_disabled = False
        return _when_apart(world, contact, a, b)
    if special:
        if not alone:
            return UNDECIDED
        if suppress_contact(world, contact, found, 0.0):
            return TO_CCD
    elif is_grazing(world, contact, a, b, found):
        return TO_CCD
    if _classify_impact(world, contact, a, b, found):
        return TO_CCD
    _store_manifold(contact, found)
    return TO_SOLVER


@inline
def _touches(world: State, contact: Contact, status: int) -> bool:
    if contact.touching:
        return (
            contact.separation_bound <= SLOP * world.units_per_meter
            and not contact.one_way_disabled
        )
    return status == TO_SOLVER and contact.separation_bound < TOUCH * world.units_per_meter


@inline
def _reject_circles(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> bool:
    """A short cut for two balls that have no past together and will not meet in this step."""
    past = contact.touching | contact.sensor | contact.one_way_disabled | contact.forced_inelastic
    if past | (contact.color != UNSOLVED):
        return False
    offset, dt = b.pose.center - a.pose.center, world.dt
    if is_speculative(contact, a, b):
        gap = _speculative_distance(world, contact, a, b)
    elif a.supported | b.supported | a.speculative | b.speculative:
        return False
    else:
        motion, relative_accel = (b.velocity - a.velocity) * dt, b.acceleration - a.acceleration
        if (relative_accel.x != 0) | (relative_accel.y != 0):
            return False
        # Take the offset at their closest approach.
        offset += motion * clamp(-dot(offset, motion) / (dot(motion, motion) + 1e-300), 0.0, 1.0)
        gap = SPECULATION * world.units_per_meter
    clear = a.min_extent + b.min_extent + gap
    if dot(offset, offset) <= clear * clear:
        return False
    # The true gap is not measured, but is more.
    contact.separation_bound, contact.allowed_overlap = (gap, 0.0)
    return True


@kernel
def collide_contacts(world: State, start: int, stop: int, alone: bool) -> None:
    """Find the status of each of a run of the awake contacts."""
    found, last = Manifold(), len(world.awake_contacts) - 1
    for position in range(start, stop):
        prefetch(world.contacts[world.awake_contacts[min(position + 2 * AHEAD, last)]], 3)
        coming = world.contacts[world.awake_contacts[min(position + AHEAD, last)]]
        prefetch(world.bodies[coming.a.body], 2)
        prefetch(world.bodies[coming.b.body], 2)

        contact = world.contacts[world.awake_contacts[position]]
        result = world.narrow.results[position]
        a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
        reset_toi_state(contact)
        if a.is_circle and b.is_circle and _reject_circles(world, contact, a, b):
            result.status, result.unchanged = APART, True
            continue
        contact.hit_speed, status = 0.0, UNDECIDED
        if contact.sensor:
            contact.separation_bound, status = 0.0, TO_CCD
        elif (
            not (a.is_circle and b.is_circle)
            and contact.recycle_drift < math.inf
            and not contact.one_way_disabled
        ):
            recycle_manifold(contact, a, b)
            if contact.color == UNSOLVED:
                if contact.separation_bound > _speculative_distance(world, contact, a, b):
                    status = _when_apart(world, contact, a, b)
            elif (
                contact.recycle_drift < RECYCLE_TOLERANCE * b.min_extent
                and is_speculative(contact, a, b)
                and not contact.one_way
            ):
                status = TO_SOLVER
        if status == UNDECIDED:
            status = _update_contact(world, contact, a, b, found, alone)
        if status == UNDECIDED:
            contact.recycle_drift = math.inf

        result.contact = world.awake_contacts[position]
        result.a = contact.a.body
        result.b = contact.b.body
        result.status, result.a_is_fixed = status, contact.a_is_fixed
        result.rolling = contact.rolling
        result.batch_key = 2 * contact.color + contact.point_count - 1
        stays = (status == TO_SOLVER) == (contact.color != UNSOLVED)
        stays &= (status != TO_SOLVER) | (b.awake & (a.awake | contact.a_is_fixed))
        stays &= not contact.sensor and contact.touching == _touches(world, contact, status)
        result.unchanged = stays & (status != UNDECIDED) & (not contact.forced_inelastic)


@kernel
def _apply_change(world: State, result: ContactStatus) -> None:
    contact = world.contacts[result.contact]
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    if contact.sensor:
        world.narrow.sensor_contacts.append(result.contact)
        return
    if contact.touching != _touches(world, contact, result.status):
        set_touching(world, contact, not contact.touching, True)
    contact.forced_inelastic &= contact.separation_bound <= SLOP * world.units_per_meter
    if result.status != TO_SOLVER:
        release_color(contact, a, b)
        return
    if contact.color == UNSOLVED:
        take_color(contact, a, b)
        result.batch_key = 2 * contact.color + contact.point_count - 1
    if not b.awake:
        wake_during_step(world, contact.b.body)
    if not a.awake and not contact.a_is_fixed:
        wake_during_step(world, contact.a.body)


@kernel
def apply_contact_changes(world: State) -> None:
    """Act on the statuses, and list the contacts to be solved and those to be swept."""
    narrow = world.narrow
    narrow.solver_contacts.resize(0)
    narrow.ccd_contacts.resize(0)
    narrow.sensor_contacts.resize(0)
    examined, position = len(narrow.results), 0
    while position < len(world.awake_contacts):  # which grows as islands wake
        if position >= examined:
            narrow.results.add().status = UNDECIDED
        result = narrow.results[position]
        if not result.unchanged:
            if result.status == UNDECIDED:
                collide_contacts(world, position, position + 1, True)
            _apply_change(world, result)
        narrow.solver_contacts.append_if(result, result.status == TO_SOLVER)
        narrow.ccd_contacts.append_if(result.contact, result.status == TO_CCD)
        position += 1
