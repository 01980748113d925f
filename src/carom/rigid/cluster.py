"""Who takes part in an impact.

It reaches through whatever is inelastic or under load, so a box on the ground acts as the ground.
It stops at a bouncy contact that merely touches: that one closes afterwards and has an impact of
its own, which is how a Newton's cradle works (Smith et al., "Reflections on Simultaneous
Impact", 2012).
"""

from carom.collision.ghosts import is_ghost
from carom.collision.meeting import (
    approach_speed,
    load_of,
    manifold_at,
    resting_speed,
    restitution_of,
)
from carom.geometry.manifold import Manifold
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, length, perp
from carom.rigid.joints.impacts import join_joints
from carom.rigid.rows import add_row, catch_up, strike
from carom.state.links import follow_link
from carom.state.paths import center_at
from carom.state.records import NONE, Body
from carom.state.tuning import JITTER_SPEED, TOUCH
from carom.state.world import State

MOST_ROWS, FEWEST_ROWS = 128, 8
LOADED = 0.05
"""A contact is under load if it bears this share of a body's weight."""


@kernel
def _join(world: State, index: int, manifold: Manifold, now: float, first: bool) -> None:
    """Add a contact's rows, if the impact reaches through it."""
    contact, normal = world.contacts[index], manifold.normal
    slot_a, slot_b = contact.a.body, contact.b.body
    a, b = world.bodies[slot_a], world.bodies[slot_b]
    catch_up(a, now)
    catch_up(b, now)
    reach = max(manifold.first.separation, 0.0) + TOUCH * world.unit
    count = 2 if manifold.count == 2 and manifold.second.separation <= reach else 1
    speed = approach_speed(a, b, normal, manifold.first)
    if count == 2:
        speed = max(speed, approach_speed(a, b, normal, manifold.second))
    bar, restitution = resting_speed(world, contact, a, b, normal), restitution_of(contact)
    weight = max(length(a.pull), length(b.pull))
    loaded = load_of(contact, a, b) > max(LOADED * weight, JITTER_SPEED * world.unit / world.dt)
    if not (first or speed > bar or restitution == 0 or loaded):
        return

    contact.joined = True
    strike(world, slot_a, now)
    strike(world, slot_b, now)
    for point in range(count):
        arm_b = manifold.second.arm if point else manifold.first.arm
        arm_a = arm_b + (b.pose.center - a.pose.center)
        if contact.friction > 0:
            tangent = perp(normal)
            row = add_row(
                world, slot_a, slot_b, tangent, tangent, dot(arm_a, normal), dot(arm_b, normal)
            )
            row.support, row.friction = len(world.rows), contact.friction
            row.bias = contact.surface_speed
            row.initial += row.bias
        lever_a = 0.0 if a.round else cross(arm_a, normal)  # or rounding would spin a smooth ball
        lever_b = 0.0 if b.round else cross(arm_b, normal)
        row = add_row(world, slot_a, slot_b, normal, normal, lever_a, lever_b)
        row.contact, row.point, row.resting_speed = index, b.pose.center + arm_b, bar
        row.restitution = restitution if restitution * speed > bar else 0.0


@inline
def _clearly_apart(a: Body, b: Body, now: float, touch: float) -> bool:
    """A quick test, for circles."""
    offset, reach = center_at(a, now) - center_at(b, now), a.inner + b.inner + 2 * touch
    return a.round and b.round and dot(offset, offset) > reach * reach


@kernel
def gather_cluster(world: State, first: int, manifold: Manifold, now: float) -> None:
    """List the struck bodies and their rows, breadth first, as far as the step's budget allows."""
    world.rows.resize(0)
    world.struck.resize(0)
    _join(world, first, manifold, now, True)
    limit, touch = min(MOST_ROWS, max(FEWEST_ROWS, world.budget >> 8)), TOUCH * world.unit
    for slot in world.struck:
        if world.bodies[slot].first_joint != NONE:
            join_joints(world, slot, limit + FEWEST_ROWS, now)
        link = world.bodies[slot].first_link
        while link != NONE and len(world.rows) < limit:
            index = link >> 1
            contact, other, link = follow_link(world, link)
            if contact.joined or contact.sensor or world.bodies[other.body].frozen:
                continue
            if _clearly_apart(world.bodies[slot], world.bodies[other.body], now, touch):
                continue
            manifold_at(manifold, world, contact, now, touch)
            if manifold.first.separation <= touch and not is_ghost(world, contact, manifold, now):
                _join(world, index, manifold, now, False)
