"""Parts bodies that were placed overlapping, without giving them any speed.

The contact spring would turn such an overlap into motion, and launch a stack. So it is hidden from
the sub-steps, which see only what a load has pressed in. The bodies are moved apart beforehand, by
solving the same constraints for displacements (split impulses), in turn with closing the joints.
"""

import math

from carom.engine.constraints.softness import Softness, gather_bodies, scatter_bodies
from carom.engine.joints.position_correction import close_joints
from carom.engine.solver.contact_solver import PUSH_OUT_SPEED, relative_motion, solve_normal
from carom.engine.state.solver import BodyPairW, ContactBatch, ContactPointW, SubstepLevel
from carom.engine.state.tuning import SPECULATION, TOUCH
from carom.engine.state.world import State
from carom.native.formula import splat
from carom.native.gather import lane_of, with_lane
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import if_positive, maximum, minimum

ROUNDS, PASSES = 5, 2
"""A round is so many passes over the contacts, and then a step of Newton's method on the joints."""
DEPTH_SHARE = 0.1
"""A step removes this share of an overlap, and SPECULATION more, for which there is room."""


@inline
def _hidden_overlaps(world: State, batch: ContactBatch) -> Lanes:
    hidden = splat(0.0)
    for lane in range(batch.indices.count):
        contact = world.contacts[batch.indices.contacts[lane]]
        if contact.depenetrating:
            hidden = with_lane(hidden, lane, contact.allowed_overlap)
    return hidden


@inline
def _aim(world: State, point: ContactPointW, hidden: Lanes) -> None:
    """Make `separation` how far a point may close, or if negative, how far it is to open."""
    true, unit = point.base_separation - hidden, world.units_per_meter
    most = minimum(hidden * DEPTH_SHARE + SPECULATION * unit, PUSH_OUT_SPEED * unit * world.dt)
    target = minimum(true + most, minimum(point.base_separation, 0.0))
    point.separation, point.impulse = true - target, splat(0.0)


@kernel
def _push_apart(world: State, level: SubstepLevel) -> None:
    delta, rigid = BodyPairW(), Softness()
    rigid.bias_rate = 1.0
    for index in range(level.batch_start, level.batch_stop):
        batch = world.solver.contact_batches[index]
        gather_bodies(delta, world.solver.deltas, batch.indices.a, batch.indices.b)
        batch.any_impulse += solve_normal(delta, batch, rigid, 1.0, math.inf)
        scatter_bodies(delta, world.solver.deltas, batch.indices.a, batch.indices.b)


@inline
def _hide_rest(point: ContactPointW, batch: ContactBatch, delta: BodyPairW, hidden: Lanes) -> Lanes:
    """Show the sub-steps no more overlap than a point's load had made. Returns what is left."""
    moved = relative_motion(delta, batch.normal, point.angular_a, point.angular_b)
    true = point.base_separation - hidden + moved
    point.separation = maximum(true, minimum(point.base_separation, 0.0))
    point.base_separation, point.impulse = point.separation - moved, point.warm_impulse
    return point.separation - true


@inline
def _finish(world: State, batch: ContactBatch) -> None:
    delta, hidden = BodyPairW(), _hidden_overlaps(world, batch)
    gather_bodies(delta, world.solver.deltas, batch.indices.a, batch.indices.b)
    left = _hide_rest(batch.point1, batch, delta, hidden)
    if batch.indices.two_points:
        left = maximum(left, _hide_rest(batch.point2, batch, delta, hidden))
    for lane in range(batch.indices.count):
        if lane_of(left, lane) > TOUCH * world.units_per_meter:
            contact = world.contacts[batch.indices.contacts[lane]]
            contact.depenetrating, contact.allowed_overlap = True, lane_of(left, lane)


@kernel
def depenetrate(world: State, level: SubstepLevel, close: bool) -> None:
    """Add to the solver's `deltas` what parts the contacts and, if asked, closes the joints."""
    batches = world.solver.contact_batches
    for index in range(level.batch_start, level.batch_stop):
        hidden = _hidden_overlaps(world, batches[index])
        _aim(world, batches[index].point1, hidden)
        if batches[index].indices.two_points:
            _aim(world, batches[index].point2, hidden)
    for _ in range(ROUNDS):
        for _ in range(PASSES):
            _push_apart(world, level)
        if close:
            close_joints(world, level)
    for index in range(level.batch_start, level.batch_stop):
        _finish(world, batches[index])


@kernel
def store_sag(world: State, level: SubstepLevel) -> None:
    """Keep the sub-steps' last overlap, so that the narrow phase can tell it from the rest."""
    for index in range(level.batch_start, level.batch_stop):
        batch = world.solver.contact_batches[index]
        least = batch.point1.separation
        if batch.indices.two_points:
            least = minimum(least, batch.point2.separation)
        sag = if_positive(-least, least, 0.0)  # and none in a runaway, where it is NaN
        for lane in range(batch.indices.count):
            contact = world.contacts[batch.indices.contacts[lane]]
            if contact.depenetrating:
                contact.point1.separation, contact.recycle_drift = lane_of(sag, lane), math.inf
