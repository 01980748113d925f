"""Contacts with a wall that turns, such as a drum or a paddle.

The solver keeps each normal fixed through the step, and so has the wall's surface move along its
tangent. It really moves on an arc, and a body that is carried round would sink by half of
radius · angle² in every step. So each sub-step adds what that leaves out to the contact's speeds.
"""

from carom.engine.constraints.softness import gather_bodies
from carom.engine.contacts.classify import turning_side
from carom.engine.joints.anchors import rotation_by
from carom.engine.state.solver import BodyPairW, SubstepLevel, TurningBatch
from carom.engine.state.world import State
from carom.native.formula import splat
from carom.native.gather import gather, positive_mask, with_lane
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import dot, if_positive, perp, rotate


@kernel
def find_turning_batches(world: State, level: SubstepLevel) -> None:
    for index in range(level.batch_start, level.batch_stop):
        batch, side = world.solver.contact_batches[index], splat(0.0)
        for lane in range(batch.indices.count):
            contact = world.contacts[batch.indices.contacts[lane]]
            if contact.has_wall:
                side = with_lane(side, lane, float(turning_side(world, contact)))
        if positive_mask(side * side):
            row = world.solver.turning_batches.add()
            row.batch, row.side, row.surface_speed = index, side, batch.surface_speed
            row.offset = gather(world.contacts, batch.indices.contacts).offset
            batch.indices.turning = True


@inline
def _of_wall(row: TurningBatch, pair: BodyPairW) -> Lanes:
    return if_positive(row.side, pair.angular_b, if_positive(-row.side, pair.angular_a, 0.0))


@kernel
def follow_turning_walls(world: State, h: float) -> None:
    """Set the speeds for the middle of a drift of `h` that is about to be made."""
    solver, speed, delta = world.solver, BodyPairW(), BodyPairW()
    for row in solver.turning_batches:
        batch = solver.contact_batches[row.batch]
        gather_bodies(speed, solver.velocities, batch.indices.a, batch.indices.b)
        gather_bodies(delta, solver.deltas, batch.indices.a, batch.indices.b)
        spin, velocity = _of_wall(row, speed), speed.linear_b - speed.linear_a
        angle = _of_wall(row, delta) + spin * (0.5 * h)

        # How the offset between the centres would change if the two turned as one body.
        carried = rotate(rotation_by(angle), row.offset) - row.offset
        arc_velocity = perp(carried) * spin
        # What slides along the wall also meets a normal that has turned (the Coriolis term).
        slid = (delta.linear_b - delta.linear_a) + velocity * (0.5 * h) - carried
        sliding = velocity - perp(row.offset) * spin - arc_velocity
        tangent = perp(batch.normal)
        coriolis = dot(tangent, slid * spin + sliding * angle)

        batch.normal_speed = opening = coriolis - dot(batch.normal, arc_velocity)
        batch.surface_speed = row.surface_speed - dot(tangent, arc_velocity)
        batch.point1.base_separation += opening * h
        if batch.indices.two_points:
            batch.point2.base_separation += opening * h
