"""The narrow phase: sorts each contact into those for the solver and those to be swept.

The solver gets what rests or creeps. What is far apart or closing fast is left loose, to meet
at its true time of impact: a solver that braked it beforehand would eat its bounce.

`examine` touches nothing but its own contacts, so threads can share it. `file_verdicts` then
makes the changes that reach further, in order.
"""

import math

from carom.collision.colors import release_color, take_color
from carom.collision.ghosts import is_ghost, is_grazing
from carom.collision.meeting import approach_speed, is_cushioned, resting_speed, restitution_of
from carom.collision.recycling import WORN, carry_over
from carom.collision.reports import set_touching
from carom.geometry.manifold import Manifold, Spot, between_points, collide
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length
from carom.native.prefetch import prefetch
from carom.state.paths import travel
from carom.state.records import UNSOLVED, Body, Contact, Point
from carom.state.scratch import Verdict
from carom.state.tuning import SLOP, SPECULATION, SWEEP_TOLERANCE, TOUCH
from carom.state.waking import renew, rouse
from carom.state.world import State

APART, SWEPT, SOLVED, UNDECIDED = range(4)
AHEAD = 8
"""How many contacts ahead to start fetching from memory."""


@inline
def _is_impact(world: State, contact: Contact, a: Body, b: Body, manifold: Manifold) -> bool:
    """Whether to leave a near contact loose. If not, notes any hit that the solver will absorb."""
    restitution, normal = restitution_of(contact), manifold.normal
    latest = manifold.second if manifold.count == 2 else manifold.first
    if restitution == 0 and contact.touching and latest.separation < SLOP * world.unit:
        return False
    bar = resting_speed(world, contact, a, b, normal)
    speed = approach_speed(a, b, normal, manifold.first)
    if restitution * abs(speed) > bar and (speed > 0 or not (a.supported or b.supported)):
        return True
    if not contact.touching and speed > bar:
        contact.approach = speed
        return not is_cushioned(contact, a, b)
    if manifold.count == 2:  # a box may rest on one corner and be about to slap down on the next
        speed = approach_speed(a, b, normal, latest)
        if speed > bar and SLOP * world.unit <= latest.separation < speed * world.dt:
            contact.approach = speed
            return restitution * speed > bar
    return False


@inline
def _keep(contact: Contact, point: Point, spot: Spot, force: float) -> None:
    point.arm, point.separation, point.force = spot.arm, spot.separation + contact.inset, force


@inline
def _hand_to_solver(contact: Contact, found: Manifold) -> None:
    """Keep a manifold, moving each old point's force to the nearest new point."""
    first, second = contact.first.force + contact.second.force, 0.0
    if found.count == 2:
        middle = (found.first.arm + found.second.arm) * 0.5
        line = found.second.arm - found.first.arm
        second += contact.first.force if dot(contact.first.arm - middle, line) > 0 else 0.0
        second += contact.second.force if dot(contact.second.arm - middle, line) > 0 else 0.0
        first -= second
    _keep(contact, contact.first, found.first, first)
    _keep(contact, contact.second, found.second, second)
    contact.normal, contact.count = found.normal, found.count


@inline
def _reach(world: State, contact: Contact, a: Body, b: Body) -> float:
    """How near the shapes must be for the solver to take them."""
    # In a crowd, either may be stopped dead while the other comes on.
    oncoming = max(a.stride, b.stride) if is_cushioned(contact, a, b) else 0.0
    return SPECULATION * world.unit + oncoming


@inline
def _when_apart(world: State, contact: Contact, a: Body, b: Body) -> int:
    """Whether shapes beyond the solver's reach could still meet in this step."""
    if is_cushioned(contact, a, b):
        return APART
    if a.supported or b.supported:  # the solver may send it anywhere
        return SWEPT
    if contact.gap > a.stride + b.stride:
        return APART
    if not (a.round and b.round):
        return SWEPT if contact.gap <= travel(a, b, world.dt) else APART
    offset, dt = b.pose.center - a.pose.center, world.dt
    closing = dot(a.velocity - b.velocity, offset) * dt / (contact.gap + a.inner + b.inner)
    bend = 0.5 * dt * dt * length(a.acceleration - b.acceleration)
    return SWEPT if contact.gap <= closing + bend + TOUCH * world.unit else APART


@inline
def _judge(world: State, contact: Contact, a: Body, b: Body, found: Manifold, alone: bool) -> int:
    """Measure a contact and decide its fate. Only a thread that is `alone` decides on seams."""
    special = contact.seamed or contact.one_way
    if special and not alone and contact.color != UNSOLVED:
        return UNDECIDED  # it is surely still near
    within = _reach(world, contact, a, b)
    if a.round and b.round:
        between_points(found, a.pose.center - b.pose.center, a.inner, Vec(0.0, 0.0), b.inner)
    else:
        shape_a, shape_b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
        tolerance = SWEEP_TOLERANCE * world.unit
        collide(
            found, world.vertices, shape_a.convex, a.pose, shape_b.convex, b.pose, within, tolerance
        )
        contact.wear = 0.0
    contact.gap = gap = found.first.separation
    contact.offset = b.pose.center - a.pose.center
    if contact.inset > 0:
        contact.inset = 0.0 if gap < -SLOP * world.unit else min(contact.inset, max(-gap, 0.0))
    if gap > within:
        contact.passing = False
        return _when_apart(world, contact, a, b)
    if special:
        if not alone:
            return UNDECIDED
        if is_ghost(world, contact, found, 0.0):
            return SWEPT
    elif is_grazing(world, contact, a, b, found):
        return SWEPT
    if _is_impact(world, contact, a, b, found):
        return SWEPT
    _hand_to_solver(contact, found)
    return SOLVED


@inline
def _touches(world: State, contact: Contact, fate: int) -> bool:
    if contact.touching:
        return contact.gap <= SLOP * world.unit and not contact.passing
    return fate == SOLVED and contact.gap < TOUCH * world.unit


@inline
def _is_idle(world: State, contact: Contact, a: Body, b: Body) -> bool:
    """A short cut for two balls that have no past together and will not meet in this step."""
    past = contact.touching | contact.sensor | contact.passing | contact.jammed
    if past | (contact.color != UNSOLVED):
        return False
    offset, dt = b.pose.center - a.pose.center, world.dt
    if is_cushioned(contact, a, b):
        gap = _reach(world, contact, a, b)
    elif a.supported | b.supported | a.crowded | b.crowded:
        return False
    else:
        motion, bend = (b.velocity - a.velocity) * dt, b.acceleration - a.acceleration
        if (bend.x != 0) | (bend.y != 0):
            return False
        # Take the offset at their closest approach.
        offset += motion * clamp(-dot(offset, motion) / (dot(motion, motion) + 1e-300), 0.0, 1.0)
        gap = SPECULATION * world.unit
    clear = a.inner + b.inner + gap
    if dot(offset, offset) <= clear * clear:
        return False
    contact.gap, contact.inset = gap, 0.0  # the true gap is not measured, but is more
    return True


@kernel
def examine(world: State, start: int, stop: int, alone: bool) -> None:
    """Give a verdict on each of a run of the live contacts."""
    found, last = Manifold(), len(world.live) - 1
    for position in range(start, stop):
        prefetch(world.contacts[world.live[min(position + 2 * AHEAD, last)]], 3)
        coming = world.contacts[world.live[min(position + AHEAD, last)]]
        prefetch(world.bodies[coming.a.body], 2)
        prefetch(world.bodies[coming.b.body], 2)

        contact, verdict = world.contacts[world.live[position]], world.verdicts[position]
        a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
        renew(contact)
        if a.round and b.round and _is_idle(world, contact, a, b):
            verdict.fate, verdict.routine = APART, True
            continue
        contact.approach, fate = 0.0, UNDECIDED
        if contact.sensor:
            contact.gap, fate = 0.0, SWEPT
        elif not (a.round and b.round) and contact.wear < math.inf and not contact.passing:
            carry_over(contact, a, b)
            if contact.color == UNSOLVED:
                if contact.gap > _reach(world, contact, a, b):
                    fate = _when_apart(world, contact, a, b)
            elif (
                contact.wear < WORN * b.inner
                and is_cushioned(contact, a, b)
                and not contact.one_way
            ):
                fate = SOLVED
        if fate == UNDECIDED:
            fate = _judge(world, contact, a, b, found, alone)
        if fate == UNDECIDED:
            contact.wear = math.inf

        verdict.contact, verdict.a, verdict.b = world.live[position], contact.a.body, contact.b.body
        verdict.fate, verdict.anchored = fate, contact.anchored
        verdict.rolling, verdict.group = contact.rolling, 2 * contact.color + contact.count - 1
        stays = (fate == SOLVED) == (contact.color != UNSOLVED)
        stays &= (fate != SOLVED) | (b.awake & (a.awake | contact.anchored))
        stays &= not contact.sensor and contact.touching == _touches(world, contact, fate)
        verdict.routine = stays & (fate != UNDECIDED) & (not contact.jammed)


@kernel
def _follow_up(world: State, verdict: Verdict) -> None:
    contact = world.contacts[verdict.contact]
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    if contact.sensor:
        world.sensing.append(verdict.contact)
        return
    if contact.touching != _touches(world, contact, verdict.fate):
        set_touching(world, contact, not contact.touching, True)
    contact.jammed &= contact.gap <= SLOP * world.unit
    if verdict.fate != SOLVED:
        release_color(contact, a, b)
        return
    if contact.color == UNSOLVED:
        take_color(contact, a, b)
        verdict.group = 2 * contact.color + contact.count - 1
    if not b.awake:
        rouse(world, contact.b.body)
    if not a.awake and not contact.anchored:
        rouse(world, contact.a.body)


@kernel
def file_verdicts(world: State) -> None:
    """Act on the verdicts, and list the contacts to be solved and those to be swept."""
    world.solved.resize(0)
    world.loose.resize(0)
    world.sensing.resize(0)
    examined, position = len(world.verdicts), 0
    while position < len(world.live):  # which grows as islands wake
        if position >= examined:
            world.verdicts.add().fate = UNDECIDED
        verdict = world.verdicts[position]
        if not verdict.routine:
            if verdict.fate == UNDECIDED:
                examine(world, position, position + 1, True)
            _follow_up(world, verdict)
        world.solved.append_if(verdict, verdict.fate == SOLVED)
        world.loose.append_if(verdict.contact, verdict.fate == SWEPT)
        position += 1
