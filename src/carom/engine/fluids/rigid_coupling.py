"""The fluid's side of the bodies that it touches.

The rigid solver moves a body first, under the load that the fluid put on it in the last step.
The fluid's sub-steps then follow that path, with the body free to be pushed off it, and hand back
only the difference. So floors and joints bear a steady load, and momentum is kept.
"""

import math

from carom.engine.geometry.convex import turned
from carom.engine.state.edges import next_edge
from carom.engine.state.fluids import BoundaryContact, FluidProxy, Fluids
from carom.engine.state.records import DYNAMIC, NONE, STATIC, UNSOLVED
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import clamp, cross, dot, length, perp

LIGHTEST = 0.25
"""A body responds as if it had at least this share of the mass of the particles that touch it."""


@inline
def velocity_at(proxy: FluidProxy, arm: Vec) -> Vec:
    return proxy.velocity + perp(arm) * proxy.angular_velocity


@inline
def mobility(proxy: FluidProxy, arm: Vec, direction: Vec) -> float:
    turn = cross(arm, direction)
    return proxy.inverse_mass * dot(direction, direction) + proxy.inverse_inertia * turn * turn


@inline
def propped_mobility(proxy: FluidProxy, arm: Vec, direction: Vec) -> float:
    """The same, without the motion that its props prevent."""
    free = direction - proxy.support_normal * min(dot(direction, proxy.support_normal), 0.0)
    turn = cross(arm, direction if proxy.support_count < 2 else free)
    return proxy.inverse_mass * dot(free, free) + proxy.inverse_inertia * turn * turn


@inline
def speed_up(proxy: FluidProxy, change: Vec, spin_change: float) -> None:
    proxy.velocity += change
    proxy.delta_velocity += change
    proxy.angular_velocity += spin_change
    proxy.delta_angular_velocity += spin_change


@inline
def strike(proxy: FluidProxy, arm: Vec, impulse: Vec) -> None:
    speed_up(proxy, impulse * proxy.inverse_mass, cross(arm, impulse) * proxy.inverse_inertia)


@kernel
def stop_at_boundary(fluids: Fluids, contact: BoundaryContact, normal: Vec) -> None:
    """Stop a particle's approach to a shape."""
    proxy, motion = fluids.proxies[contact.proxy], fluids.velocities[contact.particle]
    closing = max(dot(velocity_at(proxy, contact.arm) - motion.velocity, normal), 0.0)
    own = fluids.constants[contact.particle].inverse_mass
    if contact.distance > 0:
        impulse = closing / (own + mobility(proxy, contact.arm, normal))
        strike(proxy, contact.arm, normal * -impulse)
        closing = impulse * own
    motion.velocity += normal * closing


@kernel
def hold_grounded(fluids: Fluids) -> None:
    """Keep the solver from counting on particles to give way into a wall, or a wedge."""
    for position in range(len(fluids.grounded)):
        contact = fluids.boundary_contacts[fluids.grounded[position]]
        stop_at_boundary(fluids, contact, contact.normal)
        other = fluids.boundary_contacts[fluids.grounded[max(position - 1, 0)]]
        if other.particle == contact.particle and dot(other.normal, contact.normal) < 0:
            kinds = fluids.proxies[contact.proxy].kind, fluids.proxies[other.proxy].kind
            outwards = cross(contact.normal, other.normal)
            if (other.proxy == contact.proxy or max(kinds) == STATIC) and abs(outwards) > 0.01:
                stop_at_boundary(
                    fluids, contact, perp(contact.normal) * math.copysign(1.0, outwards)
                )


@inline
def weigh(world: State, proxy: FluidProxy) -> None:
    body = world.bodies[proxy.body]
    if proxy.body == NONE:
        proxy.inverse_mass = 1 / max(proxy.edge_mass, LIGHTEST * proxy.touching_mass)
    elif proxy.kind == DYNAMIC:
        share = 1 / max(1.0, LIGHTEST * proxy.touching_mass * body.inverse_mass)
        proxy.inverse_mass = share * body.inverse_mass
        proxy.inverse_inertia = share * body.inverse_inertia


@kernel
def _find_props(world: State, row: int) -> None:
    proxy = world.fluids.proxies[row]
    neighbor = world.bodies[proxy.body].first_edge
    while neighbor != NONE:
        contact, _, neighbor = next_edge(world, neighbor)
        if contact.a_is_fixed and contact.color != UNSOLVED and contact.touching:
            for index in range(contact.point_count):
                point, support = (
                    contact.point2 if index else contact.point1,
                    world.fluids.supports.add(),
                )
                support.proxy, support.arm, support.normal = row, point.arm, contact.normal
                support.force, support.friction = point.force, contact.friction
                if point.force > 0:
                    proxy.support_normal, proxy.support_count = (
                        contact.normal,
                        proxy.support_count + 1,
                    )


@kernel
def _hold(proxy: FluidProxy, arm: Vec, direction: Vec, least: float, most: float) -> float:
    """Cancel the kick at a point along a direction, by an impulse within limits."""
    speed = dot(proxy.delta_velocity + perp(arm) * proxy.delta_angular_velocity, direction)
    impulse = clamp(-speed / mobility(proxy, arm, direction), least, most)
    strike(proxy, arm, direction * impulse)
    proxy.support_delta += direction * (impulse * proxy.inverse_mass)
    proxy.support_angular_delta += cross(arm, direction) * impulse * proxy.inverse_inertia
    return impulse


@kernel
def solve_supports(fluids: Fluids) -> None:
    """Keep the fluid from pushing bodies into the ground, or a light cup would seem to fall."""
    for _ in range(3):
        for support in fluids.supports:
            proxy, limit = fluids.proxies[support.proxy], support.friction * support.normal_impulse
            support.normal_impulse += _hold(
                proxy, support.arm, support.normal, -support.normal_impulse, math.inf
            )
            along = perp(support.normal)
            support.friction_impulse += _hold(
                proxy,
                support.arm,
                along,
                -limit - support.friction_impulse,
                limit - support.friction_impulse,
            )


@kernel
def proxy_of(world: State, slot: int, time: float) -> int:
    """The row of a body's solid. A new one starts where the body was at `time`."""
    solids, seats, body = world.fluids.proxies, world.fluids.proxy_of_body, world.bodies[slot]
    if 0 <= seats[slot] < len(solids) and solids[seats[slot]].body == slot:
        return seats[slot]
    seats[slot] = len(solids)
    proxy = solids.add()
    proxy.body, proxy.kind, proxy.pose = slot, body.kind, body.pose
    if body.awake:
        left = 1 - time / world.dt
        proxy.pose.center -= (body.pose.center - body.last_center) * left
        proxy.pose.rotation = turned(body.pose.rotation, (body.last_angle - body.angle) * left)
    proxy.next_pose = proxy.pose
    weigh(world, proxy)
    if body.kind == DYNAMIC:
        _find_props(world, seats[slot])
    return seats[slot]


@optional_kernel
def apply_fluid_loads(world: State) -> None:
    """Put the last step's loads on the bodies, and note them so as to take them back."""
    fluids = world.fluids
    fluids.proxies.resize(0)
    fluids.supports.resize(0)
    fluids.proxy_of_body.resize(len(world.bodies))
    for load in fluids.loads:
        body = world.bodies[load.body]
        if body.kind != DYNAMIC or not body.awake:
            load.accel, load.angular_accel = Vec(0.0, 0.0), 0.0
        body.external_accel += load.accel
        body.external_angular_accel += load.angular_accel if body.inverse_inertia > 0 else 0.0


@kernel
def remove_predicted_loads(world: State) -> None:
    for load in world.fluids.loads:
        if dot(load.accel, load.accel) + abs(load.angular_accel) > 0:
            proxy = world.fluids.proxies[proxy_of(world, load.body, 0.0)]
            proxy.load = load.accel
            proxy.angular_load = load.angular_accel if proxy.inverse_inertia > 0 else 0.0


@inline
def lag_at(index: int, count: int) -> float:
    """How far a sub-step's velocity is from the final one towards the mean: from 2 down to 0."""
    return 2 * (count - 1 - index) / (count - 1)


@kernel
def interpolate_boundaries(world: State, index: int, count: int) -> None:
    """Set the velocities for sub-step `index` of `count`.

    They change evenly, so that a body left alone ends with its true pose and velocity.
    """
    dt, lag = world.dt, lag_at(index, count)
    for proxy in world.fluids.proxies:
        body = world.bodies[proxy.body]
        proxy.velocity, proxy.angular_velocity = proxy.delta_velocity, proxy.delta_angular_velocity
        if body.awake:
            mean, turn = (body.pose.center - body.last_center) / dt, body.angle - body.last_angle
            proxy.velocity += body.velocity + (mean - body.velocity) * lag
            proxy.angular_velocity += (
                body.angular_velocity + (turn / dt - body.angular_velocity) * lag
            )
        speed_up(proxy, proxy.load * (-dt / count), proxy.angular_load * (-dt / count))
    for support in world.fluids.supports:
        support.normal_impulse += support.force * dt / count


@kernel
def apply_to_bodies(world: State) -> None:
    """Give each body what the fluid did to it beyond its load, and expect as much next time."""
    fluids = world.fluids
    fluids.loads.resize(0)
    for proxy in fluids.proxies:
        size = (
            length(proxy.delta_velocity)
            + abs(proxy.delta_angular_velocity)
            + length(proxy.support_delta)
            + length(proxy.load)
        )
        if 0 < size < 1e60:
            wake(world, proxy.body)
            body = world.bodies[proxy.body]
            body.velocity += proxy.delta_velocity
            body.angular_velocity += proxy.delta_angular_velocity
            if proxy.touches > 0:
                load = fluids.loads.add()
                load.body = proxy.body
                load.accel = proxy.load + (proxy.delta_velocity - proxy.support_delta) / world.dt
                load.angular_accel = (
                    proxy.angular_load
                    + (proxy.delta_angular_velocity - proxy.support_angular_delta) / world.dt
                )
