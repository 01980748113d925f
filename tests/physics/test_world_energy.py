"""`world.energy` against closed forms, and against conservation where nothing dissipates."""

import math

import numpy as np
import pytest

from carom import (
    Attractor,
    Box,
    Circle,
    Fluid,
    MutualGravity,
    SoftBody,
    Spring,
    Wheel,
    World,
)


def history(world, steps):
    """Rows of kinetic, gravitational, elastic and total."""
    rows = [world.energy]
    for _ in range(steps):
        world.step()
        rows.append(world.energy)
    return np.array(rows)


def drift(rows):
    """The change of the total, as a share of the energy that changed form."""
    return np.ptp(rows[:, 3]) / np.ptp(rows[:, 0])


def test_an_empty_world_has_none():
    world = World()
    world.add(MutualGravity(1))
    world.add_walls((0, 0), (1, 1))
    assert world.energy == (0, 0, 0, 0)


def test_weight_counts_by_gravity_scale_and_downwards_on_a_screen():
    world = World((0, 1000), y_down=True)
    world.add_body(Circle(1), position=(7, 30), mass=2, gravity_scale=0.5, angular_velocity=3)
    assert world.energy == pytest.approx((4.5, -30_000, 0, 4.5 - 30_000))


def test_a_spring_off_centre_trades_energy_with_its_body():
    world = World(sleep=False)
    box = world.add_body(Box(1, 0.4, (0.3, 0)), position=(1, 0), angle=0.5, mass=2)
    spring = world.add(Spring(box, None, (1.1, 0.1), (0, 2), 40, rest_length=1))
    assert world.energy.elastic == pytest.approx(20 * (spring.distance - 1) ** 2)
    assert drift(history(world, 240)) < 0.01
    world.remove(spring)
    assert world.energy.elastic == 0


def test_a_wheel_s_suspension_stores_it():
    world = World((0, 0), sleep=False)
    chassis = world.add_body(Box(2, 1), mass=3, angle=0.4)
    wheel = world.add_body(Circle(0.3), mass=1, velocity=(1, 1))
    world.add(Wheel(wheel, chassis, (0, 0), (1, 1), frequency=1, damping_ratio=0))
    rows = history(world, 60)
    assert rows[:, 2].max() == pytest.approx(0.75, rel=0.02)  # half the reduced mass times v²
    assert drift(rows) < 0.02


@pytest.mark.parametrize("region", [None, Circle(2.5)])
def test_an_eccentric_orbit_keeps_it_even_across_the_rim_of_the_field(region):
    world = World((0, 0), dt=1 / 600)
    world.add(Attractor((0, 0), 30, softening=0.2, region=region))
    moon = world.add_body(Circle(0.1), position=(2, 0), velocity=(0, 4.6), mass=3)
    assert drift(history(world, 900)) < 0.005
    assert moon.position.length > 2.5


def test_an_attractor_does_not_pull_its_own_body():
    world = World((0, 0))
    sun = world.add_body(Circle(1), position=(1, 1))
    world.add(Attractor(sun, 12))
    world.add_body(Circle(1), position=(1, 5), mass=2)
    assert world.energy.gravitational == pytest.approx(-6)


@pytest.mark.parametrize(("count", "tolerance"), [(2, 1e-12), (300, 1e-12), (1500, 3e-4)])
def test_mutual_gravity_is_the_sum_over_pairs(count, tolerance):
    random = np.random.default_rng(count)
    points, masses = random.normal(size=(count, 2)) ** 3, random.uniform(1, 9, count)
    world = World((0, 0))
    world.add_bodies((), points, masses=masses)
    world.add(MutualGravity(2.5, softening=0.01))
    i, j = np.triu_indices(count, 1)
    distances = np.sqrt(((points[i] - points[j]) ** 2).sum(axis=1) + 0.01**2)
    expected = -2.5 * (masses[i] * masses[j] / distances).sum()
    assert world.energy.gravitational == pytest.approx(expected, rel=tolerance)


def test_reading_it_changes_no_bit_of_what_follows():
    def run(read):
        world = World((0, 0))
        stars = world.add_bodies((), np.random.default_rng(1).normal(size=(600, 2)), masses=1)
        world.add(MutualGravity(0.01, softening=0.1))
        for _ in range(3):
            world.step()
            read(world)
        return stars.positions

    assert (run(lambda world: world.energy) == run(lambda world: None)).all()


def test_falling_fluid_keeps_it():
    world = World((0, -10))
    world.add(Fluid(Box(1, 1, (0, 5.5)), 0.1, density=2, velocity=(3, 0)))
    assert world.energy == pytest.approx((9, 110, 0, 119))
    assert drift(history(world, 30)) < 0.05


def test_jelly_in_pure_shear_has_that_of_its_shear_modulus():
    world = World((0, 0))
    jelly = world.add(SoftBody(Box(2, 1), (0, 0), 0.25, stiffness=1000))
    assert world.energy.elastic == pytest.approx(0, abs=1e-9)
    jelly.positions = jelly.positions * (1.01, 1 / 1.01)
    shear_modulus = 1000 / 4  # in a plane, for what keeps its area
    assert world.energy.elastic == pytest.approx(2 * shear_modulus / 2 * 0.02**2, rel=0.02)


def test_a_hanging_rope_holds_half_of_what_its_fall_released():
    world = World((0, -10))
    rope = world.add(SoftBody.rope((0, 0), (0, -2), segments=8, stiffness=300, damping=10))
    rope.pin(0)
    rows = history(world, 240)
    assert rows[-1, 2] == pytest.approx(
        (rows[0, 1] - rows[-1, 1]) / 2, rel=0.02
    )  # Clapeyron's theorem


def test_cloth_stores_none_in_folds():
    world = World((0, 0))
    cloth = world.add(SoftBody.cloth((0, 0), (1, 1), 0.25))
    flat = cloth.positions
    cloth.positions = flat * 0.8
    assert world.energy.elastic == 0
    cloth.positions = flat * 1.1
    assert world.energy.elastic > 0


def test_a_balloon_comes_to_rest_where_its_energy_is_least():
    world = World((0, 0))
    balloon = world.add(SoftBody(Circle(1), (0, 0), 0.3, stiffness=400, pressure=20, damping=10))
    history(world, 180)
    settled, least = balloon.positions, world.energy.elastic
    assert balloon.area > 1.02 * math.pi
    for scale in 0.995, 1.005:
        balloon.positions = settled * scale
        assert world.energy.elastic > least


@pytest.mark.parametrize("pressure", [0, 5])
def test_a_dropped_soft_body_never_has_more_than_it_began_with(pressure):
    world = World()
    world.add_walls((-3, 0), (3, 4))
    world.add(SoftBody(Box(1, 1), (0, 1.5), 0.2, pressure=pressure))
    rows = history(world, 90)
    assert np.ptp(rows[:, 2]) > 0.3 * rows[:, 0].max()
    assert np.diff(rows[:, 3]).max() < 0.03 * rows[:, 0].max()
