"""What holds up the rigid bodies that soft bodies touch.

A pebble under a jelly must feel the ground in the soft sub-steps too, or it would give way there
and end up inside the jelly. So a touched mover brings along its contacts and joints.
"""

from carom.engine.contacts.classify import manifold_at
from carom.engine.geometry.manifold import Manifold
from carom.engine.soft.contact import coulomb, velocity_error
from carom.engine.soft.proxy_joints import add_proxy_joint, warm_start_joints
from carom.engine.soft.rigid_proxies import inverse_mass_at, nudge, proxy_for, velocity_at
from carom.engine.state.edges import next_edge, next_joint
from carom.engine.state.records import DYNAMIC, NONE, UNSOLVED
from carom.engine.state.soft import ProxyContact, SoftBodies
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, perp

MOST_PROPPED = 64
"""How many bodies of a pile or a chain follow one that is touched."""
RANGE = 0.1
"""Shapes within this many metres may prop each other."""


@inline
def _add(soft_bodies: SoftBodies, model: ProxyContact, normal: Vec, gap: float) -> None:
    soft_bodies.proxy_contacts.append(model)
    contact = soft_bodies.proxy_contacts[len(soft_bodies.proxy_contacts) - 1]
    contact.normal, contact.gap = normal, max(gap, 0.0)


@inline
def _join(world: State, model: ProxyContact, a: int, b: int, time: float) -> bool:
    """Name a prop's movers, and queue them. False if both have listed their props already."""
    soft_bodies = world.soft
    model.a, model.b = proxy_for(world, a, time), proxy_for(world, b, time)
    for end in range(2):
        row = model.b if end else model.a
        if (
            not soft_bodies.proxies[row].contacts_listed
            and world.bodies[b if end else a].kind == DYNAMIC
        ):
            soft_bodies.found.append(row)
    return not (
        soft_bodies.proxies[model.a].contacts_listed
        and soft_bodies.proxies[model.b].contacts_listed
    )


@kernel
def _list_contacts(world: State, slot: int, time: float) -> None:
    soft_bodies, found, link = world.soft, Manifold(), world.bodies[slot].first_edge
    while link != NONE:
        contact, _, link = next_edge(world, link)
        if contact.sensor or (contact.one_way and contact.color == UNSOLVED):
            continue
        manifold_at(found, world, contact, 0.0, RANGE * world.units_per_meter)
        model, near = (
            ProxyContact(),
            found.point_count > 0 and found.point1.separation < RANGE * world.units_per_meter,
        )
        if near and _join(world, model, contact.a.body, contact.b.body, time):
            a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
            offset = b.pose.center - a.pose.center
            moved = (
                soft_bodies.proxies[model.b].pose.center
                - soft_bodies.proxies[model.a].pose.center
                - offset
            )
            model.friction, model.surface_speed = contact.friction, contact.surface_speed
            for point in range(found.point_count):
                spot = found.point2 if point else found.point1
                model.arm_a, model.arm_b = spot.arm + offset, spot.arm
                _add(soft_bodies, model, found.normal, spot.separation + dot(moved, found.normal))


@kernel
def _list_joints(world: State, slot: int, time: float) -> None:
    index, model = world.bodies[slot].first_joint, ProxyContact()
    while index != NONE:
        joint, _, index = next_joint(world, index, slot)
        if _join(world, model, joint.a, joint.b, time):
            add_proxy_joint(world, joint, model.a, model.b)


@kernel
def add_proxy_contacts(world: State, first: int, time: float) -> None:
    """List the props of a mover, and of the movers that those lead to."""
    queue, count = world.soft.found, 0
    queue.resize(0)
    queue.append(first)
    for row in queue:
        proxy = world.soft.proxies[row]
        if not proxy.contacts_listed and count < MOST_PROPPED:
            slot, body, count = proxy.body, world.bodies[proxy.body], count + 1
            proxy.contacts_listed, proxy.external_accel, proxy.external_angular_accel = (
                True,
                body.external_accel,
                body.external_angular_accel,
            )
            _list_contacts(world, slot, time)
            _list_joints(world, slot, time)


@inline
def _apply(soft_bodies: SoftBodies, contact: ProxyContact, impulse: Vec) -> None:
    nudge(soft_bodies.proxies[contact.a], contact.arm_a, -impulse)
    nudge(soft_bodies.proxies[contact.b], contact.arm_b, impulse)


@kernel
def warm_start_contacts(soft_bodies: SoftBodies) -> None:
    """Push as in the last sub-step, so that a light body stands firm under a heavy load."""
    warm_start_joints(soft_bodies)
    for contact in soft_bodies.proxy_contacts:
        _apply(soft_bodies, contact, contact.impulse)


@kernel
def solve_proxy_contacts(world: State, h: float) -> None:
    movers = world.soft.proxies
    for contact in world.soft.proxy_contacts:
        a, b, normal, tangent = (
            movers[contact.a],
            movers[contact.b],
            contact.normal,
            perp(contact.normal),
        )
        velocity = velocity_at(b, contact.arm_b) - velocity_at(a, contact.arm_a)
        lack = velocity_error(world, contact.gap, dot(velocity, normal), h)
        slip = dot(velocity, tangent) + contact.surface_speed
        push = lack / (
            inverse_mass_at(a, contact.arm_a, normal) + inverse_mass_at(b, contact.arm_b, normal)
        )
        stick = -slip / (
            inverse_mass_at(a, contact.arm_a, tangent) + inverse_mass_at(b, contact.arm_b, tangent)
        )
        push = max(push + dot(contact.impulse, normal), 0.0)
        total = coulomb(normal, push, stick + dot(contact.impulse, tangent), contact.friction)
        _apply(world.soft, contact, total - contact.impulse)
        contact.impulse = total
        if push > 0:
            a.constrained = b.constrained = True
    for contact in world.soft.proxy_contacts:
        velocity = velocity_at(movers[contact.b], contact.arm_b) - velocity_at(
            movers[contact.a], contact.arm_a
        )
        contact.gap += dot(velocity, contact.normal) * h
