"""The narrow phase: sorts each contact into those for the solver and those to be swept.

The solver gets what rests or creeps. What is far apart or closing fast is left loose, to meet
at its true time of impact: a solver that braked it beforehand would eat its bounce.
"""

from carom.collision.colors import release_color, take_color
from carom.collision.ghosts import is_ghost
from carom.collision.meeting import approach_speed, is_cushioned, resting_speed, restitution_of
from carom.collision.reports import set_touching
from carom.geometry.manifold import Manifold, Spot, between_points, collide
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length
from carom.state.paths import swing
from carom.state.records import UNSOLVED, Body, Contact, Point
from carom.state.tuning import SLOP, SPECULATION, SWEEP_TOLERANCE, TOUCH
from carom.state.waking import renew, rouse
from carom.state.world import State


@inline
def _is_impact(world: State, contact: Contact, a: Body, b: Body, manifold: Manifold) -> bool:
    """Whether to leave a near contact loose. If not, notes any hit that the solver will absorb."""
    contact.approach = 0.0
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
    # A box that rests on one corner and is about to slap down on the next.
    speed = approach_speed(a, b, normal, latest)
    if speed > bar and SLOP * world.unit <= latest.separation < speed * world.dt:
        contact.approach = speed
        return restitution * speed > bar
    return False


@inline
def _keep(contact: Contact, point: Point, spot: Spot, force: float) -> None:
    point.arm, point.separation, point.force = spot.arm, spot.separation + contact.inset, force


@inline
def _hand_to_solver(contact: Contact, a: Body, b: Body, found: Manifold) -> None:
    """Keep a manifold, moving each old point's force to the nearest new point."""
    first, second = contact.first.force + contact.second.force, 0.0
    if found.count == 2:
        middle, line = (
            (found.first.arm + found.second.arm) * 0.5,
            found.second.arm - found.first.arm,
        )
        second += contact.first.force if dot(contact.first.arm - middle, line) > 0 else 0.0
        second += contact.second.force if dot(contact.second.arm - middle, line) > 0 else 0.0
        first -= second
    _keep(contact, contact.first, found.first, first)
    _keep(contact, contact.second, found.second, second)
    contact.normal, contact.count = found.normal, found.count
    contact.offset = b.pose.center - a.pose.center
    if contact.color == UNSOLVED:
        take_color(contact, a, b)


@kernel
def sort_contacts(world: State) -> None:
    world.solved.resize(0)
    world.loose.resize(0)
    world.sensing.resize(0)
    manifold, tolerance = Manifold(), SWEEP_TOLERANCE * world.unit
    for index in world.live:  # which grows as islands wake
        contact = world.contacts[index]
        a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
        renew(contact)
        if contact.sensor:
            contact.gap = 0.0
            world.sensing.append(index)
            world.loose.append(index)
            continue

        within = SPECULATION * world.unit
        if is_cushioned(contact, a, b):  # either may be stopped dead while the other comes on
            within += max(length(a.velocity), length(b.velocity)) * world.dt
            within += swing(a, world.dt) + swing(b, world.dt)
        if a.round and b.round:
            between_points(manifold, a.pose.center - b.pose.center, a.inner, Vec(0.0, 0.0), b.inner)
        else:
            shape_a = world.shapes[contact.a.shape].convex
            shape_b = world.shapes[contact.b.shape].convex
            collide(manifold, world.vertices, shape_a, a.pose, shape_b, b.pose, within, tolerance)
        contact.gap = gap = manifold.first.separation
        if contact.inset > 0:
            contact.inset = 0.0 if gap < -SLOP * world.unit else min(contact.inset, max(-gap, 0.0))

        near = gap <= within and not is_ghost(world, contact, manifold, 0.0)
        solve = near and not _is_impact(world, contact, a, b, manifold)
        if gap > SLOP * world.unit or (contact.passing and not near):
            contact.jammed = False
            contact.passing &= gap <= 0
            if contact.touching:
                set_touching(world, contact, False, False)
        elif solve and not contact.touching and gap < TOUCH * world.unit:
            set_touching(world, contact, True, True)

        if not solve:
            release_color(contact, a, b)
            world.loose.append(index)
            continue
        _hand_to_solver(contact, a, b, manifold)
        world.solved.append(index)
        if not b.awake:
            rouse(world, contact.b.body)
        if not a.awake and not contact.anchored:
            rouse(world, contact.a.body)
