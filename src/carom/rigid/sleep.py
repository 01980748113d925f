"""Sleep that changes no answer.

An island on the ground sleeps once none of it has gone anywhere for a while, so a block that has
just begun to slide stays awake. Anything else sleeps only at exactly no speed and no force.
"""

from carom.native.bits import exclude
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length
from carom.state.links import follow_link
from carom.state.records import DYNAMIC, NONE, Body
from carom.state.tuning import JITTER_SPEED
from carom.state.world import State

REST_SECONDS, REST_STEPS = 0.5, 10
REST_DISTANCE, COASTING = 0.001, 2.5


@inline
def _is_calm(world: State, body: Body) -> bool:
    radius = body.reach + body.inner
    moved = length(body.pose.center - body.rest_center) + abs(body.angle - body.rest_angle) * radius
    speed = length(body.velocity) + abs(body.spin) * radius
    allowed = min(REST_DISTANCE * world.unit, 0.01 * radius)
    if speed <= 1.001 * body.rest_speed:  # what is not speeding up will not get far
        allowed *= COASTING
    if body.rest_steps == 0 or moved > allowed:
        body.rest_center, body.rest_angle = body.pose.center, body.angle
        body.rest_time, body.rest_steps, body.rest_speed = 0.0, 0, speed
    body.rest_time += world.dt
    body.rest_steps = min(body.rest_steps + 1, REST_STEPS)
    slow = speed < JITTER_SPEED * world.unit
    return slow and body.rest_time >= REST_SECONDS and body.rest_steps == REST_STEPS


@inline
def _is_inert(body: Body) -> bool:
    linear = dot(body.velocity, body.velocity) + dot(body.pull, body.pull)
    return linear == 0 and body.spin == 0 and body.spin_pull == 0


@kernel
def put_to_sleep(world: State, slot: int, ring: int) -> None:
    """Stop a body, and have it wake with the sleeping body `ring`, if that is not NONE."""
    body = world.bodies[slot]
    body.awake = False
    body.velocity, body.spin = Vec(0.0, 0.0), 0.0
    body.last_center, body.last_angle = body.pose.center, body.angle
    body.stride = body.last_turn = 0.0
    exclude(world.awake_set, slot)
    world.joints.listed &= body.first_joint == NONE
    if ring == NONE:
        body.next_asleep = slot
    else:
        first = world.bodies[ring]
        body.next_asleep, first.next_asleep = first.next_asleep, slot
    link = body.first_link
    while link != NONE:
        index = link >> 1
        _, other, link = follow_link(world, link)
        if not world.bodies[other.body].awake:
            exclude(world.live_set, index)


@kernel
def fall_asleep(world: State) -> None:
    for position in range(world.planned):
        slot = world.awake[position]
        body, island = world.bodies[slot], world.islands[world.roots[slot]]
        inert = _is_inert(body)
        island.drifting |= not inert
        # Nothing can push a kinematic body, so it has no need to wait.
        island.restless |= not (_is_calm(world, body) if body.kind == DYNAMIC else inert)
        if body.forced:
            island.restless |= dot(body.force, body.force) + abs(body.torque) > 0
    for position in range(world.planned):
        slot = world.awake[position]
        island = world.islands[world.roots[slot]]
        if not island.restless and (island.grounded or not island.drifting):
            put_to_sleep(world, slot, island.ring)
            island.ring = slot
