"""The narrow phase: sorts each contact into those for the solver and those to be swept.

The solver gets what rests or creeps. What is far apart or closing fast is left to CCD, to meet
at its true time of impact: a solver that braked it beforehand would eat its bounce.

`collide_contacts` touches nothing but its own contacts, so threads can share it.
`apply_contact_changes` then makes the changes that reach further, in order.
"""

import math

from carom.engine.contacts.classify import (
    approach_speed,
    awaits_decision,
    is_loaded,
    is_speculative,
    is_stuck,
    restitution_of,
    restitution_threshold,
    turning_side,
)
from carom.engine.contacts.coloring import release_color, take_color
from carom.engine.contacts.decisions import meet
from carom.engine.contacts.events import begin_resting, set_touching
from carom.engine.contacts.recycling import RECYCLE_TOLERANCE, recycle_manifold
from carom.engine.contacts.suppression import is_grazing, suppress_contact
from carom.engine.geometry.manifold import Manifold, ManifoldPoint, collide, collide_circles
from carom.engine.state.records import EXACT, STILL_PILE, UNSOLVED, BodyRow, Contact, ContactPoint
from carom.engine.state.solver import ContactStatus
from carom.engine.state.trajectory import relative_motion_bound
from carom.engine.state.tuning import JITTER_SPEED, SLOP, SPECULATION, SWEEP_TOLERANCE, TOUCH
from carom.engine.state.waking import reset_toi_state, wake_during_step
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length, maximum
from carom.native.prefetch import prefetch

APART, TO_CCD, TO_SOLVER, UNDECIDED = range(4)
SAME_NORMAL = 0.9999
"""A cosine: normals that differ by less than a degree are those of one surface."""

AHEAD = 8
"""How many contacts ahead to start fetching from memory."""


@inline
def _classify_impact(
    world: State, contact: Contact, a: BodyRow, b: BodyRow, manifold: Manifold, speculative: bool
) -> bool:
    """Whether to leave a near contact to CCD. If not, notes any hit that the solver will absorb."""
    restitution, normal = 0.0 if speculative else restitution_of(contact), manifold.normal
    latest = manifold.point2 if manifold.point_count == 2 else manifold.point1
    if restitution == 0 and contact.touching and latest.separation < SLOP * world.units_per_meter:
        return False
    threshold = restitution_threshold(world, contact, a, b, normal)
    speed = approach_speed(a, b, normal, manifold.point1.arm)
    if restitution * abs(speed) > threshold and (speed > 0 or not (a.supported or b.supported)):
        return True
    if not contact.touching and speed > threshold:
        contact.hit_speed = speed
        return not speculative
    if manifold.point_count == 2:  # a box may rest on one corner and slap down on the next
        speed = approach_speed(a, b, normal, latest.arm)
        if (
            speed > threshold
            and SLOP * world.units_per_meter <= latest.separation < speed * world.dt
        ):
            contact.hit_speed = speed
            return restitution * speed > threshold
    return False


@inline
def _note_bounce(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> None:
    """Have the solver give back the restitution of a speculative contact that closes fast."""
    normal = contact.normal
    speed = approach_speed(a, b, normal, contact.point1.arm)
    if contact.point_count == 2:
        speed = maximum(speed, approach_speed(a, b, normal, contact.point2.arm))
    rebound = restitution_of(contact) * speed
    if rebound > JITTER_SPEED * world.units_per_meter and rebound > restitution_threshold(
        world, contact, a, b, normal
    ):
        contact.hit_speed, contact.bounces_in_solver = speed, True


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
    _store_point(
        contact, contact.point2, found.point2 if found.point_count == 2 else found.point1, second
    )
    contact.normal, contact.point_count = found.normal, found.point_count


@inline
def _solver_range(world: State, a: BodyRow, b: BodyRow, speculative: bool) -> float:
    """How near the shapes must be for the solver to take them."""
    if not speculative:
        return SPECULATION * world.units_per_meter
    # Both may come on, or either may be stopped dead while the other does.
    relative = (a.velocity - b.velocity) * world.dt
    oncoming = maximum(
        maximum(a.motion_bound, b.motion_bound), maximum(abs(relative.x), abs(relative.y))
    )
    return SPECULATION * world.units_per_meter + oncoming


@inline
def _when_apart(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> int:
    """Whether shapes beyond the solver's range could still meet in this step."""
    if a.supported or b.supported:  # the solver may send it anywhere
        return TO_CCD
    gap = contact.separation_bound
    if gap > a.motion_bound + b.motion_bound:
        return APART
    if not (a.is_circle and b.is_circle):
        return TO_CCD if gap <= relative_motion_bound(a, b, 0.0, world.dt) else APART
    offset, dt = b.pose.center - a.pose.center, world.dt
    closing = dot(a.velocity - b.velocity, offset) * dt / (gap + a.min_extent + b.min_extent)
    curving = 0.5 * dt * dt * length(a.acceleration - b.acceleration)
    return TO_CCD if gap <= closing + curving + TOUCH * world.units_per_meter else APART


@inline
def _is_same_surface(contact: Contact, found: Manifold) -> bool:
    """Whether the shapes still touch as they did, on what was found to be no internal edge."""
    return (
        contact.touching
        & (contact.color != UNSOLVED)
        & (dot(contact.normal, found.normal) > SAME_NORMAL)
    )


@inline
def _has_parted(world: State, contact: Contact) -> bool:
    """Whether a contact that the user decides is too far apart for any answer to hold."""
    reach = (SLOP if contact.touching else TOUCH) * world.units_per_meter
    return contact.control != 0 and contact.separation_bound > reach


@inline
def _update_allowed_overlap(world: State, contact: Contact, gap: float) -> None:
    """Shapes may keep a slight overlap that they were placed with. A deep one is all removed."""
    slop = SLOP * world.units_per_meter
    if contact.depenetrating:
        slight = TOUCH * world.units_per_meter if contact.allowed_overlap > 0 else slop
        contact.allowed_overlap = max(min(contact.point1.separation, 0.0) - gap, 0.0)
        contact.depenetrating = contact.allowed_overlap > slight
        contact.recycle_drift = math.inf if contact.depenetrating else 0.0
    else:
        kept = min(contact.allowed_overlap, max(-gap, 0.0))
        contact.allowed_overlap = 0.0 if gap < -slop else kept


@inline
def _update_contact(
    world: State,
    index: int,
    a: BodyRow,
    b: BodyRow,
    found: Manifold,
    speculative: bool,
    alone: bool,
) -> int:
    """Measure a contact, and find its status. Internal edges and callbacks need it `alone`."""
    contact = world.contacts[index]
    within = _solver_range(world, a, b, speculative)
    if a.is_circle and b.is_circle:
        collide_circles(
            found, a.pose.center - b.pose.center, a.min_extent, Vec(0.0, 0.0), b.min_extent
        )
    else:
        shape_a, shape_b = (
            world.shapes[contact.a.shape].convex,
            world.shapes[contact.b.shape].convex,
        )
        tolerance = SWEEP_TOLERANCE * world.units_per_meter
        collide(found, world.vertices, shape_a, a.pose, shape_b, b.pose, within, tolerance)
        contact.recycle_drift = 0.0
    contact.separation_bound = gap = found.point1.separation
    contact.offset = b.pose.center - a.pose.center
    if contact.depenetrating | (contact.allowed_overlap > 0):
        _update_allowed_overlap(world, contact, gap)
    if gap > within:
        contact.one_way_disabled = False
        return APART if speculative else _when_apart(world, contact, a, b)
    if contact.one_way or (contact.may_have_internal_edge and not _is_same_surface(contact, found)):
        if not alone:
            return UNDECIDED
        if suppress_contact(world, contact, found, 0.0):
            return TO_CCD
    elif is_grazing(world, contact, a, b, found):
        return TO_CCD
    if _has_parted(world, contact):
        return TO_CCD
    if awaits_decision(contact):
        speed = approach_speed(a, b, found.normal, found.point1.arm)
        if speed > restitution_threshold(world, contact, a, b, found.normal):
            return TO_CCD
        if not alone:
            return UNDECIDED
        meet(world, index, found, 0.0)
        if contact.sensor or is_stuck(contact):
            return TO_CCD
    if _classify_impact(world, contact, a, b, found, speculative):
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
    offset, gap = b.pose.center - a.pose.center, SPECULATION * world.units_per_meter
    if a.supported | b.supported | (a.impact_mode != EXACT) | (b.impact_mode != EXACT):
        if contact.has_wall or not is_speculative(contact, a, b):
            return False
        gap = _solver_range(world, a, b, True)
    else:
        motion, curving = (b.velocity - a.velocity) * world.dt, b.acceleration - a.acceleration
        if (curving.x != 0) | (curving.y != 0):
            return False
        # Take the offset at their closest approach.
        offset += motion * clamp(-dot(offset, motion) / (dot(motion, motion) + 1e-300), 0.0, 1.0)
    clear = a.min_extent + b.min_extent + gap
    if dot(offset, offset) <= clear * clear:
        return False
    contact.separation_bound, contact.allowed_overlap = gap, 0.0  # the true gap is more
    contact.depenetrating = False
    return True


@inline
def _recycle(world: State, contact: Contact, a: BodyRow, b: BodyRow, speculative: bool) -> int:
    """A contact's status by its last measurement, or UNDECIDED if that will not do."""
    recycle_manifold(contact, a, b)
    gap = contact.separation_bound
    # Most contacts in a pile overlap, which saves working out the range.
    near = gap <= 0 or gap <= _solver_range(world, a, b, speculative)
    if contact.color != UNSOLVED:
        # While there is a gap, the points need be known no better than that.
        fresh = contact.recycle_drift < RECYCLE_TOLERANCE * b.min_extent + maximum(gap, 0.0)
        fresh &= not _has_parted(world, contact)
        return TO_SOLVER if fresh & near & speculative & (not contact.one_way) else UNDECIDED
    if near:
        return UNDECIDED
    return APART if speculative else _when_apart(world, contact, a, b)


@inline
def _set_result(
    world: State, result: ContactStatus, contact: Contact, a: BodyRow, b: BodyRow
) -> None:
    """Copy what islands and batches need, and note whether `_apply_change` has work to do."""
    solved = result.status == TO_SOLVER
    if solved:
        result.a, result.b, result.a_is_fixed = contact.a.body, contact.b.body, contact.a_is_fixed
        result.rolling = contact.rolling
        result.overlap = -contact.separation_bound - contact.allowed_overlap
        result.batch_key = 2 * contact.color + contact.point_count - 1
        result.depenetrating = contact.depenetrating
        result.turning = contact.has_wall and turning_side(world, contact) != 0
        result.moving = maximum(a.motion_bound, b.motion_bound) > SLOP * world.units_per_meter
        result.loaded = contact.point1.force + contact.point2.force > 0
        if contact.restitution > 0 and b.impact_mode < STILL_PILE and not contact.a_is_fixed:
            result.loaded = is_loaded(world, contact, a, b)  # or a cradle would be a pile
        result.loaded |= contact.bounces_in_solver
    stays = solved == (contact.color != UNSOLVED)
    stays &= (not solved) | (b.awake & (a.awake | contact.a_is_fixed))
    stays &= (not contact.sensor) & (contact.touching == _touches(world, contact, result.status))
    result.unchanged = stays & (result.status != UNDECIDED) & (not contact.forced_inelastic)


@kernel
def collide_contacts(world: State, start: int, stop: int, alone: bool) -> None:
    """Find the status of each of a run of the awake contacts."""
    found, awake, last = Manifold(), world.awake_contacts, len(world.awake_contacts) - 1
    for position in range(start, stop):
        prefetch(world.contacts[awake[min(position + 2 * AHEAD, last)]], 3)
        coming = world.contacts[awake[min(position + AHEAD, last)]]
        prefetch(world.bodies[coming.a.body], 2)
        prefetch(world.bodies[coming.b.body], 2)
        contact, result = world.contacts[awake[position]], world.narrow.results[position]
        a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
        reset_toi_state(contact)
        circles = a.is_circle & b.is_circle
        if circles and _reject_circles(world, contact, a, b):
            result.status, result.unchanged, result.swept = APART, True, False
            continue
        contact.hit_speed, contact.bounces_in_solver = 0.0, False
        status, speculative = UNDECIDED, is_speculative(contact, a, b)
        if contact.sensor:
            contact.separation_bound, status = 0.0, TO_CCD
        elif not circles and contact.recycle_drift < math.inf and not contact.one_way_disabled:
            status = _recycle(world, contact, a, b, speculative)
        if status == UNDECIDED:
            status = _update_contact(world, awake[position], a, b, found, speculative, alone)
        if status == UNDECIDED:
            contact.recycle_drift = math.inf
        if speculative and contact.restitution > 0 and status == TO_SOLVER:
            _note_bounce(world, contact, a, b)
        result.contact, result.status = awake[position], status
        result.swept = (status == TO_CCD) | (speculative & contact.has_wall)
        _set_result(world, result, contact, a, b)


@kernel
def _apply_change(world: State, result: ContactStatus) -> None:
    contact = world.contacts[result.contact]
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    if contact.sensor:
        world.narrow.sensor_contacts.append(result.contact)
        return
    if contact.touching != _touches(world, contact, result.status):
        if contact.touching:
            set_touching(world, contact, False, True)
        else:
            begin_resting(world, contact)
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
        narrow.ccd_contacts.append_if(result.contact, result.swept)
        position += 1
