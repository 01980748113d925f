"""The fluid's side of the bodies that it touches.

The rigid solver moves a body first, under the load that the fluid put on it in the last step.
The fluid's sub-steps then follow that path, with the body free to be pushed off it, and hand back
only the difference. So floors and joints bear a steady load, and momentum is kept.
"""

import math

from carom.geometry.convex import turned
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import clamp, cross, dot, length, perp
from carom.state.fluids import Fluids, Near, Solid
from carom.state.links import follow_link
from carom.state.records import DYNAMIC, NONE, STATIC, UNSOLVED
from carom.state.waking import wake
from carom.state.world import State

LIGHTEST = 0.25
"""A body responds as if it had at least this share of the mass of the particles that touch it."""


@inline
def velocity_at(solid: Solid, arm: Vec) -> Vec:
    return solid.velocity + perp(arm) * solid.spin


@inline
def mobility(solid: Solid, arm: Vec, direction: Vec) -> float:
    turn = cross(arm, direction)
    return solid.inverse_mass * dot(direction, direction) + solid.inverse_inertia * turn * turn


@inline
def propped_mobility(solid: Solid, arm: Vec, direction: Vec) -> float:
    """The same, without the motion that its props prevent."""
    free = direction - solid.footing * min(dot(direction, solid.footing), 0.0)
    turn = cross(arm, direction if solid.feet < 2 else free)
    return solid.inverse_mass * dot(free, free) + solid.inverse_inertia * turn * turn


@inline
def speed_up(solid: Solid, change: Vec, spin_change: float) -> None:
    solid.velocity += change
    solid.kick += change
    solid.spin += spin_change
    solid.spin_kick += spin_change


@inline
def strike(solid: Solid, arm: Vec, impulse: Vec) -> None:
    speed_up(solid, impulse * solid.inverse_mass, cross(arm, impulse) * solid.inverse_inertia)


@kernel
def land(fluids: Fluids, near: Near, normal: Vec) -> None:
    """Stop a particle's approach to a shape."""
    solid, motion = fluids.solids[near.solid], fluids.motions[near.bead]
    closing = max(dot(velocity_at(solid, near.arm) - motion.velocity, normal), 0.0)
    own = fluids.traits[near.bead].inverse_mass
    if near.distance > 0:
        impulse = closing / (own + mobility(solid, near.arm, normal))
        strike(solid, near.arm, normal * -impulse)
        closing = impulse * own
    motion.velocity += normal * closing


@kernel
def hold_grounded(fluids: Fluids) -> None:
    """Keep the solver from counting on particles to give way into a wall, or a wedge."""
    for position in range(len(fluids.grounded)):
        near = fluids.nears[fluids.grounded[position]]
        land(fluids, near, near.normal)
        other = fluids.nears[fluids.grounded[max(position - 1, 0)]]
        if other.bead == near.bead and dot(other.normal, near.normal) < 0:
            kinds = fluids.solids[near.solid].kind, fluids.solids[other.solid].kind
            outwards = cross(near.normal, other.normal)
            if (other.solid == near.solid or max(kinds) == STATIC) and abs(outwards) > 0.01:
                land(fluids, near, perp(near.normal) * math.copysign(1.0, outwards))


@inline
def weigh(world: State, solid: Solid) -> None:
    body = world.bodies[solid.body]
    if solid.body == NONE:
        solid.inverse_mass = 1 / max(solid.edge_mass, LIGHTEST * solid.wetted)
    elif solid.kind == DYNAMIC:
        share = 1 / max(1.0, LIGHTEST * solid.wetted * body.inverse_mass)
        solid.inverse_mass = share * body.inverse_mass
        solid.inverse_inertia = share * body.inverse_inertia


@kernel
def _find_props(world: State, row: int) -> None:
    solid = world.fluids.solids[row]
    link = world.bodies[solid.body].first_link
    while link != NONE:
        contact, _, link = follow_link(world, link)
        if contact.anchored and contact.color != UNSOLVED and contact.touching:
            for index in range(contact.count):
                point, prop = contact.second if index else contact.first, world.fluids.props.add()
                prop.solid, prop.arm, prop.normal = row, point.arm, contact.normal
                prop.force, prop.friction = point.force, contact.friction
                if point.force > 0:
                    solid.footing, solid.feet = contact.normal, solid.feet + 1


@kernel
def _hold(solid: Solid, arm: Vec, direction: Vec, least: float, most: float) -> float:
    """Cancel the kick at a point along a direction, by an impulse within limits."""
    speed = dot(solid.kick + perp(arm) * solid.spin_kick, direction)
    impulse = clamp(-speed / mobility(solid, arm, direction), least, most)
    strike(solid, arm, direction * impulse)
    solid.borne += direction * (impulse * solid.inverse_mass)
    solid.spin_borne += cross(arm, direction) * impulse * solid.inverse_inertia
    return impulse


@kernel
def lean_on_props(fluids: Fluids) -> None:
    """Keep the fluid from pushing bodies into the ground, or a light cup would seem to fall."""
    for _ in range(3):
        for prop in fluids.props:
            solid, limit = fluids.solids[prop.solid], prop.friction * prop.spare
            prop.spare += _hold(solid, prop.arm, prop.normal, -prop.spare, math.inf)
            along = perp(prop.normal)
            prop.rubbed += _hold(solid, prop.arm, along, -limit - prop.rubbed, limit - prop.rubbed)


@kernel
def solid_of(world: State, slot: int, time: float) -> int:
    """The row of a body's solid. A new one starts where the body was at `time`."""
    solids, seats, body = world.fluids.solids, world.fluids.seats, world.bodies[slot]
    if 0 <= seats[slot] < len(solids) and solids[seats[slot]].body == slot:
        return seats[slot]
    seats[slot] = len(solids)
    solid = solids.add()
    solid.body, solid.kind, solid.pose = slot, body.kind, body.pose
    if body.awake:
        left = 1 - time / world.dt
        solid.pose.center -= (body.pose.center - body.last_center) * left
        solid.pose.rotation = turned(body.pose.rotation, (body.last_angle - body.angle) * left)
    solid.next_pose = solid.pose
    weigh(world, solid)
    if body.kind == DYNAMIC:
        _find_props(world, seats[slot])
    return seats[slot]


@optional_kernel
def load_bodies(world: State) -> None:
    """Put the last step's loads on the bodies, and note them so as to take them back."""
    fluids = world.fluids
    fluids.solids.resize(0)
    fluids.props.resize(0)
    fluids.seats.resize(len(world.bodies))
    for load in fluids.loads:
        body = world.bodies[load.body]
        if body.kind != DYNAMIC or not body.awake:
            load.pull, load.spin_pull = Vec(0.0, 0.0), 0.0
        body.pull += load.pull
        body.spin_pull += load.spin_pull if body.inverse_inertia > 0 else 0.0


@kernel
def recall_loads(world: State) -> None:
    for load in world.fluids.loads:
        if dot(load.pull, load.pull) + abs(load.spin_pull) > 0:
            solid = world.fluids.solids[solid_of(world, load.body, 0.0)]
            solid.load = load.pull
            solid.spin_load = load.spin_pull if solid.inverse_inertia > 0 else 0.0


@inline
def lag_at(index: int, count: int) -> float:
    """How far a sub-step's velocity is from the final one towards the mean: from 2 down to 0."""
    return 2 * (count - 1 - index) / (count - 1)


@kernel
def pace_solids(world: State, index: int, count: int) -> None:
    """Set the velocities for sub-step `index` of `count`.

    They change evenly, so that a body left alone ends with its true pose and velocity.
    """
    dt, lag = world.dt, lag_at(index, count)
    for solid in world.fluids.solids:
        body = world.bodies[solid.body]
        solid.velocity, solid.spin = solid.kick, solid.spin_kick
        if body.awake:
            mean, turn = (body.pose.center - body.last_center) / dt, body.angle - body.last_angle
            solid.velocity += body.velocity + (mean - body.velocity) * lag
            solid.spin += body.spin + (turn / dt - body.spin) * lag
        speed_up(solid, solid.load * (-dt / count), solid.spin_load * (-dt / count))
    for prop in world.fluids.props:
        prop.spare += prop.force * dt / count


@kernel
def hand_back(world: State) -> None:
    """Give each body what the fluid did to it beyond its load, and expect as much next time."""
    fluids = world.fluids
    fluids.loads.resize(0)
    for solid in fluids.solids:
        size = length(solid.kick) + abs(solid.spin_kick) + length(solid.borne) + length(solid.load)
        if 0 < size < 1e60:
            wake(world, solid.body)
            body = world.bodies[solid.body]
            body.velocity += solid.kick
            body.spin += solid.spin_kick
            if solid.touches > 0:
                load = fluids.loads.add()
                load.body = solid.body
                load.pull = solid.load + (solid.kick - solid.borne) / world.dt
                load.spin_pull = solid.spin_load + (solid.spin_kick - solid.spin_borne) / world.dt
