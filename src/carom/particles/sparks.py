"""Emitters' sparks: points that are born, fly, bounce and die, and push nothing."""

import math

from carom.geometry.convex import turned
from carom.native.formula import Vec
from carom.native.kernel import kernel, optional_kernel
from carom.native.maths import perp, rotate, smaller, sqrt
from carom.particles.sparks_bounce import bounce
from carom.particles.sparks_chart import draw_chart, may_hit
from carom.state.chance import FOR_BIRTHS, any_direction, branch, uniform
from carom.state.records import NONE
from carom.state.tuning import RUNAWAY_DISTANCE
from carom.state.world import State

POSITIONS, VELOCITIES, LIVES = range(3)
"""What `list_sparks` can list."""
_ANGLE, _SPEED, _DISTANCE, _BEARING, _LIFETIME = range(5)
"""The random numbers that a spark draws at its birth."""


@kernel
def _give_birth(world: State, slot: int, share: float, wait: float) -> None:
    """Add a spark where its emitter was `share` of the way through the last step.

    It sets off once `wait` of the step has passed.
    """
    source, spark = world.sparks.sources[slot], world.sparks.rows.add()
    key = branch(branch(branch(world.seed, FOR_BIRTHS), source.stream), source.born)
    source.born, source.alive = source.born + 1, source.alive + 1
    angle = source.direction + source.spread * uniform(branch(key, _ANGLE), -0.5, 0.5)
    speed = uniform(branch(key, _SPEED), source.least_speed, source.most_speed)
    position, velocity = source.position, Vec(math.cos(angle), math.sin(angle)) * speed
    if source.radius > 0:
        distance = source.radius * sqrt(uniform(branch(key, _DISTANCE), 0.0, 1.0))
        position += any_direction(branch(key, _BEARING)) * distance
    if source.body != NONE:
        body = world.bodies[source.body]
        rotation = turned(body.pose.rotation, (body.last_angle - body.angle) * (1 - share))
        arm = rotate(rotation, position - body.local_center)
        position = body.pose.center + (body.last_center - body.pose.center) * (1 - share) + arm
        carried = (body.velocity + perp(arm) * body.spin) * source.inherit_velocity
        velocity = rotate(rotation, velocity) + carried
    spark.position, spark.velocity, spark.age, spark.source = position, velocity, -wait, slot
    spark.lifetime = uniform(branch(key, _LIFETIME), source.shortest_life, source.longest_life)


@kernel
def burst(world: State, slot: int, count: int) -> None:
    for _ in range(count):
        _give_birth(world, slot, 1.0, 0.0)


@optional_kernel
def emit_sparks(world: State) -> None:
    """Add the sparks of this step, each at its own moment, so that a stream has no clumps."""
    dt = world.dt
    for slot in range(len(world.sparks.sources)):
        source = world.sparks.sources[slot]
        if source.rate == 0:
            continue
        due = source.owed + source.rate * dt
        source.owed = (due + 1e-9) % 1.0 - 1e-9  # the allowance is for rounding
        # Of a very long step, only the end can leave any alive.
        count = min(due - source.owed + 0.5, source.rate * source.longest_life + 1)
        for later in range(int(count) - 1, -1, -1):
            age = min(max((later + source.owed) / source.rate, 0.0), dt)
            _give_birth(world, slot, 1 - age / dt, dt - age)


@optional_kernel
def move_sparks(world: State) -> None:
    """Fly each spark through the step. The living close ranks, so their table has no holes."""
    sparks, dt, kept = world.sparks, world.dt, 0
    draw_chart(world)
    for index in range(len(sparks.rows)):
        spark = sparks.rows[kept]
        sparks.rows[kept] = sparks.rows[index]
        source, span = sparks.sources[spark.source], dt + smaller(spark.age, 0.0)
        end = spark.position + (spark.velocity + spark.pull * (0.5 * span)) * span
        spark.age += dt
        lost = not abs(end.x) + abs(end.y) < RUNAWAY_DISTANCE
        if lost or spark.age >= spark.lifetime * (1 - 1e-6):
            source.alive -= 1
            continue
        if source.bounces and may_hit(sparks, spark.position, end):
            bounce(world, spark, source.surface, end, span)
        else:
            spark.position, spark.velocity = end, spark.velocity + spark.pull * span
        kept += 1
    sparks.rows.resize(kept)


@kernel
def clear_sparks(world: State, slot: int) -> None:
    sparks, kept = world.sparks, 0
    for spark in sparks.rows:
        if spark.source != slot:
            sparks.rows[kept] = spark
            kept += 1
    sparks.rows.resize(kept)
    sparks.sources[slot].alive = 0


@kernel
def list_sparks(world: State, slot: int, field: int) -> None:
    """List in `world.outline` an emitter's positions, velocities, or ages and lifetimes."""
    world.outline.resize(0)
    for spark in world.sparks.rows:
        if spark.source == slot:
            motion = spark.position if field == POSITIONS else spark.velocity
            world.outline.append(Vec(spark.age, spark.lifetime) if field == LIVES else motion)
