"""Rigid bodies as soft bodies feel them.

A rigid body near a soft one gets a stand-in, which takes the soft sub-steps too, so that the two
answer each other at once at any ratio of masses. In the end the body is given the impulse that its
stand-in took from soft bodies, and the rigid solver does the rest.
"""

from carom.collision.proxies import refit
from carom.geometry.convex import turned
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, perp
from carom.state.paths import center_at, pace_at, pace_out, pose_at, turn_until
from carom.state.runaways import halt, is_sane
from carom.state.soft import Mover, Softs
from carom.state.waking import rouse
from carom.state.world import State


@inline
def velocity_at(mover: Mover, arm: Vec) -> Vec:
    return mover.velocity + perp(arm) * mover.spin


@inline
def give_at(mover: Mover, arm: Vec, direction: Vec) -> float:
    """The speed that a unit impulse gives a point, both along one direction."""
    return mover.inverse_mass + mover.inverse_inertia * cross(arm, direction) ** 2


@inline
def nudge(mover: Mover, arm: Vec, impulse: Vec) -> None:
    mover.velocity += impulse * mover.inverse_mass
    mover.spin += cross(arm, impulse) * mover.inverse_inertia


@inline
def press(mover: Mover, arm: Vec, impulse: Vec) -> None:
    """An impulse from a soft body."""
    nudge(mover, arm, impulse)
    mover.impulse += impulse
    mover.twist += cross(arm, impulse)
    mover.touched = mover.inverse_mass > 0


@inline
def expect(mover: Mover) -> None:
    mover.origin, mover.pace = mover.pose.center, mover.velocity
    mover.first_turn, mover.turn_pace = mover.turn, mover.spin


@kernel
def mover_for(world: State, slot: int, time: float) -> int:
    """The row of a body's stand-in, which is made if there is none."""
    softs, body = world.softs, world.bodies[slot]
    row = softs.mover_rows[slot]  # which holds anything until it is set
    if 0 <= row < len(softs.movers) and softs.movers[row].body == slot:
        return row
    softs.mover_rows[slot] = len(softs.movers)
    mover = softs.movers.add()
    mover.body, mover.pose, mover.velocity, mover.spin = slot, body.pose, body.velocity, body.spin
    mover.inverse_mass, mover.inverse_inertia = body.inverse_mass, body.inverse_inertia
    if body.supported:  # it keeps its velocity until we know what holds it up
        mover.turn = body.spin * time
        mover.pose.center += body.velocity * time
        mover.pose.rotation = turned(body.pose.rotation, mover.turn)
    else:
        pose_at(mover.pose, body, time)
        mover.velocity, mover.turn = pace_at(body, time), turn_until(body, time)
        mover.spin += body.spin_rate * time
        mover.pull, mover.spin_pull = body.acceleration, body.spin_rate
    expect(mover)
    return len(softs.movers) - 1


@inline
def kick_movers(softs: Softs, h: float) -> None:
    for mover in softs.movers:
        mover.velocity += mover.pull * h
        mover.spin += mover.spin_pull * h


@inline
def drift_movers(softs: Softs, h: float) -> None:
    for mover in softs.movers:
        mover.pose.center += mover.velocity * h
        if mover.spin != 0:
            mover.pose.rotation = turned(mover.pose.rotation, mover.spin * h)
            mover.turn += mover.spin * h


@kernel
def hand_back(world: State) -> None:
    """Put each body that soft bodies pushed on the path that this gives it."""
    dt = world.dt
    for mover in world.softs.movers:
        if not mover.touched:
            continue
        body = world.bodies[mover.body]
        rouse(world, mover.body)
        body.pull += mover.impulse * (body.inverse_mass / dt)
        body.spin_pull += mover.twist * (body.inverse_inertia / dt)
        body.acceleration, body.spin_rate = body.pull, body.spin_pull
        if not mover.leaning:  # the push was not steady, so a parabola alone would end elsewhere
            body.glide += (mover.pose.center - center_at(body, dt)) / dt
            body.spin_glide += (mover.turn - turn_until(body, dt)) / dt
        if not is_sane(world, body):
            halt(world, mover.body)
        pace_out(body, dt)
        refit(world, body, dt)
