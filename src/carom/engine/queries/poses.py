"""Where bodies' origins are. A row holds the centre of mass, which may lie elsewhere."""

import math

from carom.engine.state.records import BodyRow
from carom.engine.state.world import State
from carom.native.arrays import IntArray, VecArray, set_vec
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import rotate


@inline
def origin_at(body: BodyRow, lag: float) -> Vec:
    """Its origin as it was `lag` of a step ago."""
    center, rotation, local = body.pose.center, body.pose.rotation, body.local_center
    if lag != 0:
        center += (body.last_center - center) * lag
    if local.x == 0 and local.y == 0:
        return center
    if lag != 0:
        angle = body.angle + (body.last_angle - body.angle) * lag
        rotation = Vec(math.cos(angle), math.sin(angle))
    return center - rotate(rotation, local)


@kernel
def origin_of(world: State, slot: int, lag: float) -> Vec:
    return origin_at(world.bodies[slot], lag)


@kernel
def list_origins(world: State, slots: IntArray, lag: float, origins: VecArray) -> None:
    for row in range(len(slots)):
        set_vec(origins, row, origin_at(world.bodies[slots[row]], lag))
