"""Two-way coupling of fluid and rigid bodies, through a proxy of each body.

The rigid solver moves a body first, under the load that the fluid put on it in the last step.
In the fluid's sub-steps its proxy follows that trajectory and takes impulses, and the body gets
only the difference. So floors and joints bear a steady load, and momentum is conserved.
"""

import math

from carom.engine.geometry.convex import turned
from carom.engine.state.edges import next_edge
from carom.engine.state.fluids import BoundaryContact, FluidProxy, Fluids
from carom.engine.state.records import DYNAMIC, NONE, UNSOLVED
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import clamp, cross, dot, length, perp

MIN_MASS_RATIO = 0.25
"""A body responds as if it had at least this share of the mass of the particles that touch it."""
JOINTED_GAIN = 0.25
"""The share of its error by which the predicted load on a jointed body is corrected in a step.
Its proxy yields to pushes that the joints will resist, so a whole correction would overshoot."""


@inline
def velocity_at(proxy: FluidProxy, arm: Vec) -> Vec:
    return proxy.velocity + perp(arm) * proxy.angular_velocity


@inline
def inverse_mass_at(proxy: FluidProxy, arm: Vec, direction: Vec) -> float:
    angular = cross(arm, direction)
    return (
        proxy.inverse_mass * dot(direction, direction) + proxy.inverse_inertia * angular * angular
    )


@inline
def supported_inverse_mass_at(proxy: FluidProxy, arm: Vec, direction: Vec) -> float:
    """As `inverse_mass_at`, without the motion that its supports prevent."""
    free = direction - proxy.support_normal * min(dot(direction, proxy.support_normal), 0.0)
    angular = cross(arm, direction if proxy.support_count < 2 else free)
    return proxy.inverse_mass * dot(free, free) + proxy.inverse_inertia * angular * angular


@inline
def add_velocity(proxy: FluidProxy, change: Vec, angular_change: float) -> None:
    proxy.velocity += change
    proxy.delta_velocity += change
    proxy.angular_velocity += angular_change
    proxy.delta_angular_velocity += angular_change


@inline
def apply_impulse(proxy: FluidProxy, arm: Vec, impulse: Vec) -> None:
    add_velocity(proxy, impulse * proxy.inverse_mass, cross(arm, impulse) * proxy.inverse_inertia)


@kernel
def stop_at_boundary(fluids: Fluids, contact: BoundaryContact, normal: Vec) -> None:
    """Stop a particle's approach to a shape."""
    proxy, motion = fluids.proxies[contact.proxy], fluids.velocities[contact.particle]
    closing = max(dot(velocity_at(proxy, contact.arm) - motion.velocity, normal), 0.0)
    own = fluids.constants[contact.particle].inverse_mass
    if contact.distance > 0:
        impulse = closing / (own + inverse_mass_at(proxy, contact.arm, normal))
        apply_impulse(proxy, contact.arm, normal * -impulse)
        closing = impulse * own
    motion.velocity += normal * closing


@kernel
def solve_touching_contacts(fluids: Fluids) -> None:
    """Keep the solver from counting on particles to give way into a wall."""
    for index in fluids.touching_contacts:
        contact = fluids.boundary_contacts[index]
        stop_at_boundary(fluids, contact, contact.normal)


@inline
def set_proxy_mass(world: State, proxy: FluidProxy) -> None:
    body = world.bodies[proxy.body]
    if proxy.body == NONE:
        proxy.inverse_mass = 1 / max(proxy.edge_mass, MIN_MASS_RATIO * proxy.touching_mass)
    elif proxy.kind == DYNAMIC:
        share = 1 / max(1.0, MIN_MASS_RATIO * proxy.touching_mass * body.inverse_mass)
        proxy.inverse_mass = share * body.inverse_mass
        proxy.inverse_inertia = share * body.inverse_inertia


@kernel
def _find_supports(world: State, row: int) -> None:
    proxy = world.fluids.proxies[row]
    edge = world.bodies[proxy.body].first_edge
    while edge != NONE:
        contact, _, edge = next_edge(world, edge)
        if contact.a_is_fixed and contact.color != UNSOLVED and contact.touching:
            for index in range(contact.point_count):
                point = contact.point2 if index else contact.point1
                support = world.fluids.supports.add()
                support.proxy, support.arm, support.normal = row, point.arm, contact.normal
                support.force, support.friction = point.force, contact.friction
                if point.force > 0:
                    proxy.support_normal = contact.normal
                    proxy.support_count = proxy.support_count + 1


@kernel
def _solve_support_row(
    proxy: FluidProxy, arm: Vec, direction: Vec, least: float, most: float
) -> float:
    """Cancel `delta_velocity` at a point along a direction, by a clamped impulse."""
    speed = dot(proxy.delta_velocity + perp(arm) * proxy.delta_angular_velocity, direction)
    impulse = clamp(-speed / inverse_mass_at(proxy, arm, direction), least, most)
    apply_impulse(proxy, arm, direction * impulse)
    proxy.support_delta += direction * (impulse * proxy.inverse_mass)
    proxy.support_angular_delta += cross(arm, direction) * impulse * proxy.inverse_inertia
    return impulse


@kernel
def solve_supports(fluids: Fluids) -> None:
    """Keep the fluid from pushing bodies into the ground, or a light cup would seem to fall."""
    for _ in range(3):
        for support in fluids.supports:
            proxy, arm = fluids.proxies[support.proxy], support.arm
            limit = support.friction * support.normal_impulse
            normal, tangent, least = support.normal, perp(support.normal), -support.normal_impulse
            support.normal_impulse += _solve_support_row(proxy, arm, normal, least, math.inf)
            least, most = -limit - support.friction_impulse, limit - support.friction_impulse
            support.friction_impulse += _solve_support_row(proxy, arm, tangent, least, most)


@kernel
def proxy_of(world: State, slot: int, time: float) -> int:
    """The row of a body's proxy. A new one starts where the body was at `time`."""
    proxies = world.fluids.proxies
    proxy_of_body = world.fluids.proxy_of_body
    body = world.bodies[slot]
    if 0 <= proxy_of_body[slot] < len(proxies) and proxies[proxy_of_body[slot]].body == slot:
        return proxy_of_body[slot]
    proxy_of_body[slot] = len(proxies)
    proxy = proxies.add()
    proxy.body, proxy.kind, proxy.pose = slot, body.kind, body.pose
    if body.awake:
        left = 1 - time / world.dt
        proxy.pose.center -= (body.pose.center - body.last_center) * left
        proxy.pose.rotation = turned(body.pose.rotation, (body.last_angle - body.angle) * left)
    proxy.next_pose = proxy.pose
    set_proxy_mass(world, proxy)
    if body.kind == DYNAMIC:
        _find_supports(world, proxy_of_body[slot])
    return proxy_of_body[slot]


@optional_kernel
def apply_fluid_loads(world: State) -> None:
    """Apply the last step's loads to the bodies, as a prediction of this step's."""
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
    """Note each predicted load in a proxy, for the sub-steps to subtract."""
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
            mean, angle = (body.pose.center - body.last_center) / dt, body.angle - body.last_angle
            proxy.velocity += body.velocity + (mean - body.velocity) * lag
            proxy.angular_velocity += (
                body.angular_velocity + (angle / dt - body.angular_velocity) * lag
            )
        add_velocity(proxy, proxy.load * (-dt / count), proxy.angular_load * (-dt / count))
    for support in world.fluids.supports:
        support.normal_impulse += support.force * dt / count


@kernel
def apply_to_bodies(world: State) -> None:
    """Give each body what the fluid did beyond the predicted load, and predict the next load."""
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
            if proxy.contact_count > 0:
                load = fluids.loads.add()
                load.body = proxy.body
                rate = (1.0 if body.first_joint == NONE else JOINTED_GAIN) / world.dt
                load.accel = proxy.load + (proxy.delta_velocity - proxy.support_delta) * rate
                angular_change = proxy.delta_angular_velocity - proxy.support_angular_delta
                load.angular_accel = proxy.angular_load + angular_change * rate
