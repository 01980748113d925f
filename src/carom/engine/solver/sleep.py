"""Sleep: an island that has come to rest is stopped, and costs nothing until something wakes it.

It does change results a little: motion that is too slow to notice is cut off.
An island on the ground sleeps once none of it has gone anywhere for a while, so a block that has
just begun to slide stays awake. Anything else sleeps only at exactly no speed and no force.
"""

from carom.engine.state.edges import next_edge
from carom.engine.state.records import DYNAMIC, NONE, BodyRow
from carom.engine.state.tuning import JITTER_SPEED
from carom.engine.state.world import State
from carom.native.bits import exclude
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length

REST_SECONDS, REST_STEPS = 0.5, 10
REST_DISTANCE = 0.001
COASTING = JITTER_SPEED * REST_SECONDS / REST_DISTANCE
"""How much farther a body may go if it is not speeding up: as far as jitter could take it."""


@inline
def _update_sleep_timer(world: State, body: BodyRow) -> bool:
    radius = body.max_extent + body.min_extent
    moved = (
        length(body.pose.center - body.sleep_center) + abs(body.angle - body.sleep_angle) * radius
    )
    speed = length(body.velocity) + abs(body.angular_velocity) * radius
    allowed = min(REST_DISTANCE * world.units_per_meter, 0.01 * radius)
    if speed <= 1.001 * body.sleep_speed:  # what is not speeding up will not get far
        allowed *= COASTING
    if body.sleep_steps == 0 or moved > allowed:
        body.sleep_center, body.sleep_angle = body.pose.center, body.angle
        body.sleep_time, body.sleep_steps, body.sleep_speed = 0.0, 0, speed
    body.sleep_time += world.dt
    body.sleep_steps = min(body.sleep_steps + 1, REST_STEPS)
    slow = speed < JITTER_SPEED * world.units_per_meter
    return slow and body.sleep_time >= REST_SECONDS and body.sleep_steps == REST_STEPS


@inline
def _is_inert(body: BodyRow) -> bool:
    linear = dot(body.velocity, body.velocity) + dot(body.external_accel, body.external_accel)
    return linear == 0 and body.angular_velocity == 0 and body.external_angular_accel == 0


@kernel
def put_to_sleep(world: State, slot: int, sleep_list: int) -> None:
    """Stop a body, and have it wake with the sleeping body `ring`, if that is not NONE."""
    body = world.bodies[slot]
    body.awake = False
    body.velocity, body.angular_velocity = Vec(0.0, 0.0), 0.0
    body.last_center, body.last_angle = body.pose.center, body.angle
    body.motion_bound = body.delta_angle = 0.0
    exclude(world.awake_set, slot)
    world.joints.active_is_valid &= body.first_joint == NONE
    if sleep_list == NONE:
        body.next_asleep = slot
    else:
        first = world.bodies[sleep_list]
        body.next_asleep, first.next_asleep = first.next_asleep, slot
    edge = body.first_edge
    while edge != NONE:
        index = edge >> 1
        _, other, edge = next_edge(world, edge)
        if not world.bodies[other.body].awake:
            exclude(world.awake_contact_set, index)


@kernel
def update_sleep(world: State) -> None:
    solver = world.solver
    for position in range(solver.island_body_count):
        slot = world.awake_bodies[position]
        body, island = world.bodies[slot], solver.islands[solver.island_parent[slot]]
        inert = _is_inert(body)
        island.has_motion |= not inert
        # Nothing can push a kinematic body, so it has no need to wait.
        island.cannot_sleep |= not (
            _update_sleep_timer(world, body) if body.kind == DYNAMIC else inert
        )
        if body.has_force:
            island.cannot_sleep |= dot(body.force, body.force) + abs(body.torque) > 0
    for position in range(solver.island_body_count):
        slot = world.awake_bodies[position]
        island = solver.islands[solver.island_parent[slot]]
        if not island.cannot_sleep and (island.grounded or not island.has_motion):
            put_to_sleep(world, slot, island.sleep_list)
            island.sleep_list = slot
