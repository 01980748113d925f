"""Contacts among the proxies of the rigid bodies that soft bodies touch.

A pebble under a jelly must feel the ground in the soft sub-steps too, or it would give way there
and end up inside the jelly. So a touched proxy brings along its contacts and joints.
"""

from carom.engine.contacts.classify import awaits_decision, manifold_at
from carom.engine.geometry.manifold import Manifold
from carom.engine.soft.contact import coulomb, velocity_error
from carom.engine.soft.proxy_joints import add_proxy_joint, warm_start_joints
from carom.engine.soft.rigid_proxies import apply_impulse, inverse_mass_at, proxy_for, velocity_at
from carom.engine.state.edges import next_edge, next_joint
from carom.engine.state.records import DYNAMIC, NONE, UNSOLVED
from carom.engine.state.soft import ProxyContact, SoftBodies
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, perp

MAX_PROXY_GROUP = 64
"""How many bodies of a pile or a chain follow one that is touched. This bounds the work."""
SPECULATIVE_DISTANCE = 0.1
"""Shapes within this many metres get a speculative contact."""


@inline
def _add(soft_bodies: SoftBodies, template: ProxyContact, normal: Vec, gap: float) -> None:
    soft_bodies.proxy_contacts.append(template)
    contact = soft_bodies.proxy_contacts[len(soft_bodies.proxy_contacts) - 1]
    contact.normal, contact.gap = normal, max(gap, 0.0)


@inline
def _set_proxies(world: State, template: ProxyContact, a: int, b: int, time: float) -> bool:
    """Set a contact's proxies, and queue them. False if both have listed their contacts."""
    soft_bodies = world.soft
    template.a, template.b = proxy_for(world, a, time), proxy_for(world, b, time)
    for end in range(2):
        row = template.b if end else template.a
        dynamic = world.bodies[b if end else a].kind == DYNAMIC
        if dynamic and not soft_bodies.proxies[row].contacts_listed:
            soft_bodies.found.append(row)
    first, second = soft_bodies.proxies[template.a], soft_bodies.proxies[template.b]
    return not (first.contacts_listed and second.contacts_listed)


@kernel
def _list_contacts(world: State, slot: int, time: float) -> None:
    soft_bodies, manifold, edge = world.soft, Manifold(), world.bodies[slot].first_edge
    while edge != NONE:
        contact, _, edge = next_edge(world, edge)
        if (
            contact.sensor
            or awaits_decision(contact)
            or (contact.one_way and contact.color == UNSOLVED)
        ):
            continue
        manifold_at(manifold, world, contact, 0.0, SPECULATIVE_DISTANCE * world.units_per_meter)
        template, limit = ProxyContact(), SPECULATIVE_DISTANCE * world.units_per_meter
        near = manifold.point_count > 0 and manifold.point1.separation < limit
        if near and _set_proxies(world, template, contact.a.body, contact.b.body, time):
            a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
            offset = b.pose.center - a.pose.center
            proxy_a, proxy_b = soft_bodies.proxies[template.a], soft_bodies.proxies[template.b]
            moved = proxy_b.pose.center - proxy_a.pose.center - offset
            template.friction, template.surface_speed = contact.friction, contact.surface_speed
            for index in range(manifold.point_count):
                point = manifold.point2 if index else manifold.point1
                template.arm_a, template.arm_b = point.arm + offset, point.arm
                gap = point.separation + dot(moved, manifold.normal)
                _add(soft_bodies, template, manifold.normal, gap)


@kernel
def _list_joints(world: State, slot: int, time: float) -> None:
    index, template = world.bodies[slot].first_joint, ProxyContact()
    while index != NONE:
        joint, _, following = next_joint(world, index, slot)
        if _set_proxies(world, template, joint.a, joint.b, time):
            add_proxy_joint(world, index, template.a, template.b)
        index = following


@kernel
def add_proxy_contacts(world: State, first: int, time: float) -> None:
    """List the contacts and joints of a proxy, and of the proxies that those lead to."""
    queue, count = world.soft.found, 0
    queue.resize(0)
    queue.append(first)
    for row in queue:
        proxy = world.soft.proxies[row]
        if not proxy.contacts_listed and count < MAX_PROXY_GROUP:
            slot, body, count = proxy.body, world.bodies[proxy.body], count + 1
            proxy.contacts_listed = True
            proxy.external_accel = body.external_accel
            proxy.external_angular_accel = body.external_angular_accel
            _list_contacts(world, slot, time)
            _list_joints(world, slot, time)


@inline
def _apply(soft_bodies: SoftBodies, contact: ProxyContact, impulse: Vec) -> None:
    apply_impulse(soft_bodies.proxies[contact.a], contact.arm_a, -impulse)
    apply_impulse(soft_bodies.proxies[contact.b], contact.arm_b, impulse)


@kernel
def warm_start_contacts(soft_bodies: SoftBodies) -> None:
    """Apply the last sub-step's impulses, so that a light body stands firm under a heavy load."""
    warm_start_joints(soft_bodies)
    for contact in soft_bodies.proxy_contacts:
        _apply(soft_bodies, contact, contact.impulse)


@kernel
def solve_proxy_contacts(world: State, h: float) -> None:
    proxies = world.soft.proxies
    for contact in world.soft.proxy_contacts:
        a = proxies[contact.a]
        b = proxies[contact.b]
        normal = contact.normal
        tangent = perp(contact.normal)
        arm_a, arm_b = contact.arm_a, contact.arm_b
        velocity = velocity_at(b, arm_b) - velocity_at(a, arm_a)
        error = velocity_error(world, contact.gap, dot(velocity, normal), h)
        slip = dot(velocity, tangent) + contact.surface_speed
        k_normal = inverse_mass_at(a, arm_a, normal) + inverse_mass_at(b, arm_b, normal)
        k_tangent = inverse_mass_at(a, arm_a, tangent) + inverse_mass_at(b, arm_b, tangent)
        normal_impulse = max(error / k_normal + dot(contact.impulse, normal), 0.0)
        tangent_impulse = -slip / k_tangent + dot(contact.impulse, tangent)
        total = coulomb(normal, normal_impulse, tangent_impulse, contact.friction)
        _apply(world.soft, contact, total - contact.impulse)
        contact.impulse = total
        if normal_impulse > 0:
            a.constrained = b.constrained = True
    for contact in world.soft.proxy_contacts:
        a, b = proxies[contact.a], proxies[contact.b]
        velocity = velocity_at(b, contact.arm_b) - velocity_at(a, contact.arm_a)
        contact.gap += dot(velocity, contact.normal) * h
