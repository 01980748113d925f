"""Fields and explosions that act on some things only."""

import pytest

import carom
from carom import (
    Attractor,
    Box,
    Circle,
    Drag,
    Emitter,
    Filter,
    Fluid,
    Jitter,
    MutualGravity,
    Pool,
    SoftBody,
    Tabletop,
    Wind,
    World,
)

RED, BLUE, ONLY_RED = Filter(category=2), Filter(category=4), Filter(mask=2)
FIELDS = [
    (Wind, {"force": (1, 1)}),
    (Drag, {"linear": 1}),
    (Tabletop, {"friction": 0.1}),
    (Pool, {"region": Box(99, 99)}),
    (Attractor, {"position": (0, 9), "strength": 50}),
    (MutualGravity, {"G": 9}),
    (Jitter, {"acceleration": 3}),
]


def pairs():
    world = World((0, 0))
    for x, rules in enumerate((RED, RED, BLUE, BLUE)):
        world.add_body(Circle(0.5, filter=rules), position=(3 * x, 0), velocity=(0, 1))
    return world


def changed(world):
    before = world.bodies.velocities
    world.step()
    return (world.bodies.velocities != before).any(axis=1).tolist()


@pytest.mark.parametrize(("kind", "arguments"), FIELDS)
def test_a_field_acts_on_what_its_filter_collides_with(kind, arguments, tmp_path):
    world = pairs()
    field = world.add(kind(**arguments, filter=ONLY_RED))
    world.save(tmp_path / "a.carom")
    assert changed(world) == changed(carom.load(tmp_path / "a.carom")) == [1, 1, 0, 0]
    field.filter = Filter(mask=4)
    assert changed(world) == [0, 0, 1, 1]
    field.filter = None
    assert changed(world) == [1, 1, 1, 1]


def test_a_body_goes_by_its_solid_shapes():
    world = World((0, 0))
    world.add(Wind((1, 0), filter=Filter(mask=3)))
    blue, red_sensor = Circle(1, filter=BLUE), Circle(1, filter=RED, sensor=True)
    for y, shapes in enumerate([(blue, red_sensor), (blue, Box(1, 1)), (red_sensor,), ()]):
        world.add_body(*shapes, position=(0, 5 * y))
    assert changed(world) == [0, 1, 1, 1]


def particles(rules):
    world = World((0, 0))
    world.add(Fluid(Box(1, 1, (3, 0)), spacing=0.25, filter=rules))
    world.add(SoftBody(Box(1, 1), position=(-3, 0), spacing=0.5, filter=rules))
    return world


@pytest.mark.parametrize("rules", [RED, BLUE])
def test_particles_go_by_their_own_filters(rules):
    world = particles(rules)
    world.add(Emitter((0, 5), rate=0, lifetime=9, speed=0, filter=rules)).burst(3)
    world.add(Attractor((0, 9), 900, filter=ONLY_RED))
    assert (world.energy.gravitational < 0) == (rules is RED)
    world.step()
    for thing in (*world.fluids, *world.soft_bodies, *world.emitters):
        assert (thing.velocities[:, 1].mean() > 0.01) == (rules is RED)
    world = particles(rules)
    world.explode((0, 0), 9, 5, filter=ONLY_RED)
    for thing in (*world.fluids, *world.soft_bodies):
        assert thing.velocities.any() == (rules is RED)


def test_energy_counts_only_the_bodies_that_attract():
    world = pairs()
    world.add(MutualGravity(9, filter=ONLY_RED))
    assert world.energy.gravitational == pytest.approx(-9 * world.bodies[0].mass ** 2 / 3)


def test_an_explosion_spares_what_its_filter_does():
    world = pairs()
    assert world.explode((4, 1), 20, 1, filter=ONLY_RED) == list(world.bodies[:2])
    assert world.bodies[2:].velocities.tolist() == [[0, 1]] * 2
    assert len(world.explode((4, 1), 20, 1)) == 4
    with pytest.raises(TypeError, match="filter"):
        world.explode((4, 1), 20, 1, filter=2)
