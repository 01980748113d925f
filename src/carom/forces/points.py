"""Fields acting on emitters' sparks."""

from carom.forces.drag import add_medium, dragged, pull_between, resists
from carom.forces.gravity import gravity_at
from carom.forces.laws import pull_of, reaches
from carom.native.kernel import optional_kernel
from carom.state.chance import branch
from carom.state.fields import JITTER, MUTUAL_GRAVITY, POOL, Medium
from carom.state.world import State


@optional_kernel
def pull_sparks(world: State) -> None:
    """Set each spark's `pull` to its mean acceleration over this step."""
    fields, sparks, chance = world.fields, world.sparks, branch(branch(world.seed, 1), world.steps)
    for index in range(len(sparks.rows)):
        spark, felt, key = sparks.rows[index], Medium(), chance
        source, velocity = sparks.sources[spark.source], spark.velocity
        span = world.dt + min(spark.age, 0.0)
        pull = weight = world.gravity * source.gravity_scale
        point, felt.linear = spark.position + velocity * (0.5 * span), source.linear_damping
        for field in fields.rows:
            if not reaches(fields, field, point):
                continue
            if field.kind == POOL:
                displaced = field.strength * source.inverse_density  # for each unit of its mass
                pull -= weight * displaced
                add_medium(felt, field.medium, displaced, velocity)
            elif field.kind == MUTUAL_GRAVITY:
                pull += gravity_at(fields, field, point)
            else:
                key = branch(key, index) if field.kind == JITTER else key
                pull += pull_of(field, point, velocity, source.inverse_mass, world.dt, key, felt)
        if resists(felt) and span > 0:
            pull = pull_between(velocity, dragged(felt, velocity, pull, span), span)
        spark.pull = pull
