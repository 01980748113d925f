import math

import numpy as np
import pytest
import shapely
from lab import DT, WEIGHTLESS, G, heading

from carom import (
    Attractor,
    Box,
    Capsule,
    Chain,
    Circle,
    Drag,
    Emitter,
    Filter,
    Jitter,
    MutualGravity,
    Polygon,
    Pool,
    RemovedError,
    Segment,
    Wind,
    World,
)


def run(world, seconds):
    for _ in range(round(seconds / DT)):
        world.step()


def shoot(world, position, velocity, **options):
    """An emitter with one long-lived particle."""
    speed, angle = math.hypot(*velocity), math.atan2(velocity[1], velocity[0])
    emitter = world.add(Emitter(position, 0, 100, speed, direction=angle, spread=0, **options))
    emitter.burst(1)
    return emitter


@pytest.mark.parametrize("rate", [0.5, 7, 60, 1234])
def test_the_rate_is_steady_and_every_particle_is_on_its_parabola(lab, rate):
    rig = lab.world()
    emitter = rig.world.add(Emitter((0, 0), rate, 10, 3 * lab.scale, spread=0))
    rig.run(4)
    ages = 4 - np.arange(1, 4 * rate + 1) / rate
    assert emitter.ages == pytest.approx(ages, abs=1e-9)
    expected = np.column_stack([3 * ages, -G / 2 * ages**2]) * lab.vector((1, 1))
    assert emitter.positions == pytest.approx(expected, abs=1e-6)


def test_the_dead_make_room_so_memory_stays_flat():
    world = World()
    emitter = world.add(Emitter((0, 0), 600, 0.5, 1))
    run(world, 1)
    size = world.snapshot().nbytes
    run(world, 20)
    assert emitter.count == len(emitter.positions) == 300
    assert world.snapshot().nbytes == size


def test_a_very_long_step_makes_only_those_that_outlive_it():
    world = World()
    emitter = world.add(Emitter((0, 0), 100, 2, 1))
    world.step(1e9)
    assert emitter.count == pytest.approx(200, abs=1)


def test_a_burst_fills_its_fan_disc_and_ranges_evenly():
    world = World(WEIGHTLESS)
    emitter = world.add(Emitter((5, 5), 0, (1, 3), (2, 4), direction=1, spread=0.5, radius=2))
    emitter.burst(4000)
    (x, y), marks = emitter.velocities.T, [0, 0.5, 1]
    assert np.quantile(np.arctan2(y, x), marks) == pytest.approx([0.75, 1, 1.25], abs=0.02)
    assert np.quantile(np.hypot(x, y), marks) == pytest.approx([2, 3, 4], abs=0.06)
    squares = ((emitter.positions - 5) ** 2).sum(axis=1)
    assert np.quantile(squares, marks) == pytest.approx([0, 2, 4], abs=0.12)
    run(world, 2)
    assert emitter.count == pytest.approx(2000, abs=120)
    run(world, 1)
    assert emitter.positions.shape == (0, 2)


def test_size_follows_its_stops_through_life():
    world = World()
    emitter = world.add(Emitter((0, 0), 0, 2, 0, size=(1, 5, 0)))
    emitter.burst(1)
    run(world, 1)
    emitter.burst(1)
    run(world, 0.5)
    assert emitter.progress == pytest.approx([0.75, 0.25])
    assert emitter.sizes == pytest.approx([2.5, 3])


def test_an_emitter_rides_on_its_body_and_goes_with_it():
    world = World(WEIGHTLESS)
    rocket = world.add_body(Box(2, 1), angle=math.pi / 2, velocity=(0, 10))
    exhaust = world.add(Emitter(rocket, 300, 5, 4, direction=math.pi, spread=0, offset=(-1, 0)))
    run(world, 1)
    assert exhaust.velocities == pytest.approx(np.tile((0, 6), (300, 1)), abs=1e-9)
    assert exhaust.positions[:, 1] == pytest.approx(9 - 4 * exhaust.ages)
    world.remove(rocket)
    assert world.emitters == ()
    with pytest.raises(RemovedError):
        exhaust.burst(1)


def test_emitters_keep_their_own_particles():
    world = World()
    first, second = (world.add(Emitter((0, 0), 60, 9, 1)) for _ in range(2))
    run(world, 1)
    kept = second.positions
    assert not np.allclose(first.positions, kept)
    world.remove(first)
    third = world.add(Emitter((0, 0), 0, 9, 1))
    assert world.emitters == (second, third)
    assert (second.positions.tolist(), third.count) == (kept.tolist(), 0)


@pytest.mark.parametrize(
    "field",
    [
        lambda: Wind((3, 1), region=Circle(2)),
        lambda: Drag(constant=0.5, linear=0.2, quadratic=0.3, flow=(1, 0)),
        lambda: Attractor((0, 5), 40),
        lambda: Drag(quadratic=0.3),
    ],
)
def test_a_particle_moves_in_a_field_as_a_body_does(field):
    world = World()
    world.add(field())
    options = {"mass": 2, "gravity_scale": 0.5, "linear_damping": 0.1}
    world.add_body(velocity=(3, 4), **options)
    emitter = shoot(world, (0, 0), (3, 4), **options)
    emitter.speed, emitter.direction = 2, 0
    emitter.burst(1)
    world.add_body(velocity=(2, 0), **options)
    run(world, 2)
    assert emitter.positions == pytest.approx(world.bodies.positions)


def test_bubbles_rise_in_a_pool_and_jitter_scatters_them():
    world = World((0, -G))
    world.add(Pool(Box(100, 100), density=2, drag=4))
    bubble = shoot(world, (0, 0), (0, 0), density=0.5)
    run(world, 2)
    assert bubble.velocities[0] == pytest.approx((0, G * (2 - 0.5) / (4 * 2)))
    world.add(Jitter(5))
    bubble.burst(9)
    world.step()
    assert len(set(bubble.velocities[:, 0])) == 10


@pytest.mark.parametrize("count", [3, 1000])
def test_particles_fall_towards_gravitating_bodies(count):
    world = World(WEIGHTLESS)
    world.add(MutualGravity(2, softening=0.1))
    places = np.random.default_rng(0).normal(size=(count, 2))
    world.add_bodies((), places, masses=1)
    emitter = shoot(world, (4, 0), (0, 0))
    world.step(1e-3)
    offsets = places - (4, 0)
    exact = 2 * (offsets / ((offsets**2).sum(axis=1) + 0.01)[:, None] ** 1.5).sum(axis=0)
    assert emitter.velocities[0] / 1e-3 == pytest.approx(exact, abs=0.005 * np.hypot(*exact))


@pytest.mark.parametrize(
    "floor",
    [
        Box(4, 2, (0, -1)),
        Circle(1, (0, -1)),
        Capsule((-1, -1), (1, -1), 1),
        Segment((-1, 0), (1, 0)),
    ],
    ids=repr,
)
def test_a_particle_bounces_to_e_squared_of_its_drop_and_comes_to_rest(floor):
    world = World((0, -G))
    world.add_body(floor, kind="static")
    emitter, heights = shoot(world, (0, 5), (0, 0), bounce=0.6), []
    for _ in range(360):
        world.step()
        heights.append(emitter.positions[0, 1])
    assert max(heights[65:]) == pytest.approx(5 * 0.36, rel=0.005)
    assert 0 <= min(heights) <= heights[-1] < 1e-3


def test_a_particle_slides_to_a_stop_by_coulomb_s_law(lab):
    rig = lab.world()
    rig.floor()
    emitter = shoot(rig.world, lab.vector((0, 1e-4)), lab.vector((4, 0)), bounce=0, friction=0.2)
    rig.run(3)
    assert rig.metres(emitter.positions[0]) == pytest.approx((4**2 / (2 * 0.2 * G), 0), abs=0.01)


def test_a_moving_bat_hits_a_particle_and_feels_nothing():
    world = World(WEIGHTLESS)
    bat = world.add_body(Box(0.05, 2), position=(-2, 0), velocity=(30, 0))
    emitter = shoot(world, (0, 0.5), (0, 0), bounce=1)
    run(world, 0.5)
    assert emitter.velocities[0] == pytest.approx((60, 0))
    assert (bat.velocity, bat.angular_velocity) == ((30, 0), 0)


@pytest.mark.parametrize("count", [100, 2000], ids=["searched", "charted"])
@pytest.mark.parametrize("bounce", [0, 1])
def test_no_fast_particle_leaks_from_a_thin_star_or_into_what_is_in_it(count, bounce):
    world = World((0, -G))
    star = [heading(math.tau * i / 10) * (5 if i % 2 else 3) for i in range(10)]
    world.add_body(Chain(star, loop=True), kind="static")
    world.add_body(Polygon([(-1, -2), (1, -2), (0, -1)]), Circle(0.5, (1, 1)), kind="static")
    emitter = world.add(Emitter((0, 0), 0, 9, (0, 100), bounce=bounce))
    emitter.burst(count)
    run(world, 2)
    free = shapely.Polygon(star, [[(-1, -2), (1, -2), (0, -1)]]) - shapely.Point(1, 1).buffer(0.5)
    assert shapely.contains_xy(free, *emitter.positions.T).sum() == count


@pytest.mark.parametrize(
    ("shape", "options", "passes"),
    [
        ({}, {"bounce": None}, True),
        ({"sensor": True}, {"bounce": 0}, True),
        ({"filter": Filter(category=2)}, {"bounce": 0, "filter": Filter(mask=1)}, True),
        ({"one_way": (0, -1)}, {"bounce": 0}, True),
        ({"one_way": (0, 1)}, {"bounce": 0}, False),
    ],
)
def test_which_shapes_let_particles_through(shape, options, passes):
    world = World()
    world.add_body(Box(4, 1, **shape), kind="static")
    emitter = shoot(world, (0, 2), (0, 0), **options)
    run(world, 2)
    assert (emitter.positions[0, 1] < 0) == passes
