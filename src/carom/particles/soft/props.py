"""What holds up the rigid bodies that soft bodies touch.

A pebble under a jelly must feel the ground in the soft sub-steps too, or it would give way there
and end up inside the jelly. So a touched mover brings along its contacts and joints.
"""

from carom.collision.meeting import manifold_at
from carom.geometry.manifold import Manifold
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, perp
from carom.particles.soft.braces import add_braces, repeat_braces
from carom.particles.soft.contact import coulomb, lacking_speed
from carom.particles.soft.movers import give_at, mover_for, nudge, velocity_at
from carom.state.links import follow_joint, follow_link
from carom.state.records import DYNAMIC, NONE, UNSOLVED
from carom.state.soft import Prop, Softs
from carom.state.world import State

MOST_PROPPED = 64
"""How many bodies of a pile or a chain follow one that is touched."""
RANGE = 0.1
"""Shapes within this many metres may prop each other."""


@inline
def _add(softs: Softs, model: Prop, normal: Vec, gap: float) -> None:
    softs.props.append(model)
    prop = softs.props[len(softs.props) - 1]
    prop.normal, prop.gap = normal, max(gap, 0.0)


@inline
def _join(world: State, model: Prop, a: int, b: int, time: float) -> bool:
    """Name a prop's movers, and queue them. False if both have listed their props already."""
    softs = world.softs
    model.a, model.b = mover_for(world, a, time), mover_for(world, b, time)
    for end in range(2):
        row = model.b if end else model.a
        if not softs.movers[row].propped and world.bodies[b if end else a].kind == DYNAMIC:
            softs.found.append(row)
    return not (softs.movers[model.a].propped and softs.movers[model.b].propped)


@kernel
def _list_contacts(world: State, slot: int, time: float) -> None:
    softs, found, link = world.softs, Manifold(), world.bodies[slot].first_link
    while link != NONE:
        contact, _, link = follow_link(world, link)
        if contact.sensor or (contact.one_way and contact.color == UNSOLVED):
            continue
        manifold_at(found, world, contact, 0.0, RANGE * world.unit)
        model, near = Prop(), found.count > 0 and found.first.separation < RANGE * world.unit
        if near and _join(world, model, contact.a.body, contact.b.body, time):
            a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
            offset = b.pose.center - a.pose.center
            moved = softs.movers[model.b].pose.center - softs.movers[model.a].pose.center - offset
            model.friction, model.surface_speed = contact.friction, contact.surface_speed
            for point in range(found.count):
                spot = found.second if point else found.first
                model.arm_a, model.arm_b = spot.arm + offset, spot.arm
                _add(softs, model, found.normal, spot.separation + dot(moved, found.normal))


@kernel
def _list_joints(world: State, slot: int, time: float) -> None:
    index, model = world.bodies[slot].first_joint, Prop()
    while index != NONE:
        joint, _, index = follow_joint(world, index, slot)
        if _join(world, model, joint.a, joint.b, time):
            add_braces(world, joint, model.a, model.b)


@kernel
def prop_up(world: State, first: int, time: float) -> None:
    """List the props of a mover, and of the movers that those lead to."""
    queue, count = world.softs.found, 0
    queue.resize(0)
    queue.append(first)
    for row in queue:
        mover = world.softs.movers[row]
        if not mover.propped and count < MOST_PROPPED:
            slot, body, count = mover.body, world.bodies[mover.body], count + 1
            mover.propped, mover.pull, mover.spin_pull = True, body.pull, body.spin_pull
            _list_contacts(world, slot, time)
            _list_joints(world, slot, time)


@inline
def _apply(softs: Softs, prop: Prop, impulse: Vec) -> None:
    nudge(softs.movers[prop.a], prop.arm_a, -impulse)
    nudge(softs.movers[prop.b], prop.arm_b, impulse)


@kernel
def repeat_props(softs: Softs) -> None:
    """Push as in the last sub-step, so that a light body stands firm under a heavy load."""
    repeat_braces(softs)
    for prop in softs.props:
        _apply(softs, prop, prop.impulse)


@kernel
def solve_props(world: State, h: float) -> None:
    movers = world.softs.movers
    for prop in world.softs.props:
        a, b, normal, tangent = movers[prop.a], movers[prop.b], prop.normal, perp(prop.normal)
        velocity = velocity_at(b, prop.arm_b) - velocity_at(a, prop.arm_a)
        lack = lacking_speed(world, prop.gap, dot(velocity, normal), h)
        slip = dot(velocity, tangent) + prop.surface_speed
        push = lack / (give_at(a, prop.arm_a, normal) + give_at(b, prop.arm_b, normal))
        stick = -slip / (give_at(a, prop.arm_a, tangent) + give_at(b, prop.arm_b, tangent))
        push = max(push + dot(prop.impulse, normal), 0.0)
        total = coulomb(normal, push, stick + dot(prop.impulse, tangent), prop.friction)
        _apply(world.softs, prop, total - prop.impulse)
        prop.impulse = total
        if push > 0:
            a.leaning = b.leaning = True
    for prop in world.softs.props:
        velocity = velocity_at(movers[prop.b], prop.arm_b) - velocity_at(movers[prop.a], prop.arm_a)
        prop.gap += dot(velocity, prop.normal) * h
