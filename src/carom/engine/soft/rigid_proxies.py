"""Two-way coupling of soft and rigid bodies, through a proxy of each rigid body.

A rigid body near a soft one gets a proxy, which takes the soft sub-steps too, so that the two
respond to each other at once at any ratio of masses. In the end the body is given the impulse that
its proxy took from soft bodies, and the rigid solver does the rest.
"""

from carom.engine.contacts.broad_phase import update_body_proxies
from carom.engine.geometry.convex import turned
from carom.engine.state.records import FREE
from carom.engine.state.runaways import is_in_range, stop_runaway
from carom.engine.state.soft import BodyProxy, SoftBodies
from carom.engine.state.trajectory import (
    center_at,
    pose_at,
    rotation_until,
    update_motion_bound,
    velocity_at_time,
)
from carom.engine.state.waking import wake_during_step
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, perp


@inline
def velocity_at(proxy: BodyProxy, arm: Vec) -> Vec:
    return proxy.velocity + perp(arm) * proxy.angular_velocity


@inline
def inverse_mass_at(proxy: BodyProxy, arm: Vec, direction: Vec) -> float:
    """The speed that a unit impulse gives a point, both along one direction."""
    return proxy.inverse_mass + proxy.inverse_inertia * cross(arm, direction) ** 2


@inline
def apply_impulse(proxy: BodyProxy, arm: Vec, impulse: Vec) -> None:
    proxy.velocity += impulse * proxy.inverse_mass
    proxy.angular_velocity += cross(arm, impulse) * proxy.inverse_inertia


@inline
def apply_soft_impulse(proxy: BodyProxy, arm: Vec, impulse: Vec) -> None:
    """Apply an impulse from a soft body, and add it to the total that the rigid body gets."""
    apply_impulse(proxy, arm, impulse)
    proxy.impulse += impulse
    proxy.angular_impulse += cross(arm, impulse)
    proxy.touched = proxy.inverse_mass > 0


@inline
def predict_motion(proxy: BodyProxy) -> None:
    proxy.predicted_origin, proxy.predicted_velocity = proxy.pose.center, proxy.velocity
    proxy.predicted_angle = proxy.delta_angle
    proxy.predicted_angular_velocity = proxy.angular_velocity


@kernel
def proxy_for(world: State, slot: int, time: float) -> int:
    """The row of a body's proxy, which is made if there is none."""
    soft_bodies, body = world.soft, world.bodies[slot]
    row = soft_bodies.proxy_of_body[slot]  # which holds anything until it is set
    if 0 <= row < len(soft_bodies.proxies) and soft_bodies.proxies[row].body == slot:
        return row
    soft_bodies.proxy_of_body[slot] = len(soft_bodies.proxies)
    proxy = soft_bodies.proxies.add()
    proxy.body = slot
    proxy.pose = body.pose
    if body.disabled_kind != FREE:  # only pins find it, and they stay where it is
        predict_motion(proxy)
        return len(soft_bodies.proxies) - 1
    proxy.velocity = body.velocity
    proxy.angular_velocity = body.angular_velocity
    proxy.inverse_mass, proxy.inverse_inertia = body.inverse_mass, body.inverse_inertia
    if body.supported:  # it keeps its velocity until we know what holds it up
        proxy.delta_angle = body.angular_velocity * time
        proxy.pose.center += body.velocity * time
        proxy.pose.rotation = turned(body.pose.rotation, proxy.delta_angle)
    else:
        pose_at(proxy.pose, body, time)
        proxy.velocity, proxy.delta_angle = velocity_at_time(body, time), rotation_until(body, time)
        proxy.angular_velocity += body.angular_accel * time
        proxy.external_accel, proxy.external_angular_accel = body.acceleration, body.angular_accel
    predict_motion(proxy)
    return len(soft_bodies.proxies) - 1


@inline
def kick_proxies(soft_bodies: SoftBodies, h: float) -> None:
    for proxy in soft_bodies.proxies:
        proxy.velocity += proxy.external_accel * h
        proxy.angular_velocity += proxy.external_angular_accel * h


@inline
def drift_proxies(soft_bodies: SoftBodies, h: float) -> None:
    for proxy in soft_bodies.proxies:
        proxy.pose.center += proxy.velocity * h
        if proxy.angular_velocity != 0:
            proxy.pose.rotation = turned(proxy.pose.rotation, proxy.angular_velocity * h)
            proxy.delta_angle += proxy.angular_velocity * h


@kernel
def apply_to_bodies(world: State) -> None:
    """Update the trajectory of each body that soft bodies pushed."""
    dt = world.dt
    for proxy in world.soft.proxies:
        if not proxy.touched:
            continue
        body = world.bodies[proxy.body]
        wake_during_step(world, proxy.body)
        body.external_accel += proxy.impulse * (body.inverse_mass / dt)
        body.external_angular_accel += proxy.angular_impulse * (body.inverse_inertia / dt)
        body.acceleration, body.angular_accel = body.external_accel, body.external_angular_accel
        # The force was not constant, so a parabola alone would end elsewhere.
        if not proxy.constrained:
            body.pseudo_velocity += (proxy.pose.center - center_at(body, dt)) / dt
            body.pseudo_angular_velocity += (proxy.delta_angle - rotation_until(body, dt)) / dt
        if not is_in_range(world, body):
            stop_runaway(world, proxy.body)
        update_motion_bound(body, dt)
        update_body_proxies(world, body, dt)
