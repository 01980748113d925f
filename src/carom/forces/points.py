"""Fields acting on particles."""

from carom.forces.drag import add_medium, dragged, pull_between, resists
from carom.forces.gravity import gravity_at
from carom.forces.laws import pull_of, reaches
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import dot, smaller
from carom.state.chance import FOR_SPARKS, branch
from carom.state.fields import DRAG, JITTER, MUTUAL_GRAVITY, POOL, WIND, Medium
from carom.state.sparks import Spark
from carom.state.world import State


@inline
def pull_at(
    world: State,
    point: Vec,
    velocity: Vec,
    weight: Vec,
    inverse_mass: float,
    inverse_density: float,
    chance: int,
    index: int,
    felt: Medium,
) -> Vec:
    """A particle's `weight`, with what every field adds to it. Drag is added to `felt` instead.

    Particles with the same `chance` and `index` get the same jitter.
    """
    fields, pull, key = world.fields, weight, chance
    for field in fields.rows:
        if not reaches(fields, field, point):
            continue
        if field.kind == POOL:
            displaced = field.strength * inverse_density  # for each unit of its mass
            pull -= weight * displaced
            add_medium(felt, field.medium, displaced, velocity)
        elif field.kind == MUTUAL_GRAVITY:
            pull += gravity_at(fields, field, point)
        else:
            key = branch(key, index) if field.kind == JITTER else key
            pull += pull_of(field, point, velocity, inverse_mass, world.dt, key, felt)
    return pull


@inline
def _sample(world: State, spark: Spark, span: float, key: int, felt: Medium) -> Vec:
    """The pull on a spark halfway through its flight. Its drag is added to `felt` instead."""
    source, velocity = world.sparks.sources[spark.source], spark.velocity
    weight = world.gravity * source.gravity_scale
    point, felt.linear = spark.position + velocity * (0.5 * span), source.linear_damping
    inverse_mass, inverse_density = source.inverse_mass, source.inverse_density
    return pull_at(world, point, velocity, weight, inverse_mass, inverse_density, key, 0, felt)


@inline
def _is_uniform(world: State) -> bool:
    """Whether a sample of the fields is the same at any place and velocity."""
    uniform, drags, flows = True, 0, False
    for field in world.fields.rows:
        uniform &= (field.kind == WIND or field.kind == DRAG) and field.last_patch == 0
        drags += field.kind == DRAG
        flows |= dot(field.medium.flow, field.medium.flow) > 0
    # Media that flow differently are blended by the spark's own velocity.
    for source in world.sparks.sources:
        uniform &= not (flows and drags + (source.linear_damping > 0) > 1)
    return uniform


@optional_kernel
def pull_sparks(world: State) -> None:
    """Set each spark's `pull` to its mean acceleration over this step."""
    rows, chance = world.sparks.rows, branch(branch(world.seed, FOR_SPARKS), world.steps)
    uniform, index = _is_uniform(world), 0
    while index < len(rows):
        spark, felt = rows[index], Medium()
        span = world.dt + smaller(spark.age, 0.0)
        pull = _sample(world, spark, span, chance ^ index, felt)
        source, slowed = spark.source, resists(felt) and span > 0
        while True:  # in uniform fields, one sample serves a run of sparks from one emitter
            final = dragged(felt, spark.velocity, pull, span) if slowed else spark.velocity
            spark.pull = pull_between(spark.velocity, final, span) if slowed else pull
            index += 1
            if not uniform or index == len(rows) or spark.age < 0:
                break
            spark = rows[index]
            if spark.source != source or spark.age < 0:
                break
