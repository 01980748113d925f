import math

import numpy as np
import pytest
from lab import WEIGHTLESS

from carom import Attractor, Circle, Filter, MutualGravity, World


def space(lab, period, places, velocities, masses):
    """G = 1 and 1,000 steps a period. Returns a function that steps and gives the energy errors."""
    rig, masses = lab.world(WEIGHTLESS), np.array(masses)
    rig.world.dt = period / 1000
    rig.world.add(MutualGravity(lab.scale))  # lengths cubed over masses
    group = rig.balls(places, 0.01, velocities, masses=masses * lab.scale**2)
    i, j = np.triu_indices(len(masses), 1)

    def energy(x, v):
        x, v = np.array(x) / lab.scale, np.array(v) / lab.scale
        potential = masses[i] * masses[j] / np.linalg.norm(x[:, i] - x[:, j], axis=2)
        return (v**2).sum(axis=2) @ masses / 2 - potential.sum(axis=1)

    first = energy([group.positions], [group.velocities])

    def errors(steps):
        x, v = [], []
        for _ in range(steps):
            rig.world.step()
            x.append(group.positions)
            v.append(group.velocities)
        return np.abs(energy(x, v) / first - 1)

    return rig, errors


def test_the_figure_eight_closes_and_keeps_its_energy(lab):
    x, v = np.array((0.97000436, -0.24308753)), np.array((-0.93240737, -0.86473146))
    rig, errors = space(lab, 6.32591398, [x, -x, (0, 0)], [-v / 2, -v / 2, v], [1, 1, 1])
    assert errors(1000).max() < 2.5e-6
    assert rig.positions() == pytest.approx(np.array([x, -x, (0, 0)]), abs=1e-3)
    assert errors(4000).max() < 2.5e-6


def test_an_eccentric_orbit_does_not_drift_in_a_hundred_turns(lab):
    speed = math.sqrt(3)  # at the periapsis of a = 1, e = 0.5
    velocities = [(0, -0.001 * speed), (0, 0.999 * speed)]
    rig, errors = space(lab, math.tau, [(0, 0), (0.5, 0)], velocities, [0.999, 0.001])
    first = errors(1000).max()
    for _ in range(98_000):
        rig.world.step()
    last = errors(1000).max()
    assert max(first, last) < 3e-5
    assert last == pytest.approx(first, rel=0.01)


@pytest.mark.parametrize("sleep", [True, False])
def test_the_earth_goes_round_the_sun_in_a_year_in_metres_and_kilograms(sleep):
    world = World(WEIGHTLESS, dt=3600, sleep=sleep)
    world.add(MutualGravity(6.6743e-11))
    sun = world.add_body(Circle(6.957e8), mass=1.98841e30)
    earth = world.add_body(
        Circle(6.371e6), mass=5.9722e24, position=(1.495978707e11, 0), velocity=(0, 29784.7)
    )
    for _ in range(round(365.256 * 24)):
        world.step()
    offset = earth.position - sun.position
    assert abs(offset.angle) < math.tau / 8766  # within the hour
    assert offset.length == pytest.approx(1.495978707e11, rel=1e-5)


def test_a_moon_circles_an_attractor_that_rides_on_a_moving_body(lab):
    rig = lab.world(WEIGHTLESS)
    planet = rig.ball(velocity=(3, 0))
    rig.world.add(Attractor(planet.body, 16 * lab.scale**3))
    moon = rig.ball((4, 0), 0.1, velocity=(3, 2))
    rig.run(10)
    offset = moon.position - planet.position
    assert offset == pytest.approx((4 * math.cos(5), 4 * math.sin(5)), abs=2e-3)
    assert planet.velocity == (3, 0)


def test_a_fall_through_an_attractor_is_finite_and_a_negative_one_repels():
    world = World(WEIGHTLESS)
    attractor = world.add(Attractor((0, 0), 50))
    group = world.add_bodies((), [(0, 0), (1e-12, 0), (3, 0)])
    for _ in range(300):
        world.step()
    assert np.abs(group.velocities).max() < 30
    attractor.strength, attractor.softening = -125, 4
    group.positions, group.velocities = (3, 0), (0, 0)
    world.step(0.01)
    assert group.velocities[0] == pytest.approx((3 * 0.01, 0))


def direct_sum(places, masses, chosen, softening=0.0):
    offsets = places - places[chosen, None]
    squares = (offsets**2).sum(axis=2) + softening**2
    squares[squares == 0] = np.inf
    return (offsets * (masses / squares**1.5)[..., None]).sum(axis=1)


def force_errors(places, masses, world=None, shape=(), **options):
    """Those of up to 300 of the bodies. From rest, a step's velocity is its acceleration."""
    world = world or World(WEIGHTLESS)
    world.add(MutualGravity(2, **options))
    group = world.add_bodies(shape, places, masses=masses)
    world.step(1e-9)
    chosen = np.arange(0, len(places), math.ceil(len(places) / 300))
    exact = 2 * direct_sum(places, masses, chosen, options.get("softening", 0))
    return np.hypot(*(group.velocities[chosen] / 1e-9 - exact).T) / np.hypot(*exact.T)


def disc(count):
    rng = np.random.default_rng(count)
    points = np.sqrt(rng.random(count)) * np.exp(1j * math.tau * rng.random(count))
    return np.column_stack([points.real, points.imag]), rng.uniform(0.5, 2, count) / count


def test_the_tree_is_within_a_percent_for_ten_thousand_bodies_in_a_disc(lab):
    places, masses = disc(10_000)
    ghost = lab.circle(0.01, filter=Filter(mask=0))
    errors = force_errors(places * lab.scale, masses, lab.world(WEIGHTLESS).world, ghost)
    assert np.median(errors) < 0.01


@pytest.mark.parametrize(("count", "theta"), [(2, 0.5), (512, 0.5), (900, 0)])
@pytest.mark.parametrize("softening", [0, 0.1])
def test_few_bodies_or_no_theta_give_the_exact_sum(count, theta, softening):
    assert force_errors(*disc(count), theta=theta, softening=softening).max() < 1e-12


@pytest.mark.parametrize(
    ("size", "mass", "shift"), [(1e17, 1e40, 0), (1e-6, 1e-20, 0), (1, 1, 1e9)]
)
def test_the_tree_is_as_good_in_any_units_and_far_from_the_origin(size, mass, shift):
    places, masses = disc(2000)
    errors = force_errors(places * size + shift, masses * mass, softening=0.02 * size)
    assert np.median(errors) < 0.002


def test_the_tree_copes_with_heaps_lines_and_outliers():
    places, masses = disc(1500)
    places[:200], places[200:600, 1], places[700] = (0.25, 0.5), 0, (1e11, 0)
    assert np.quantile(force_errors(places, masses), 0.95) < 0.02


def test_a_smaller_theta_is_more_exact():
    coarse, fine = (np.median(force_errors(*disc(3000), theta=theta)) for theta in (1, 0.2))
    assert fine < coarse / 20


@pytest.mark.parametrize("solid", [True, False])
def test_two_bodies_at_one_point_stay_finite_and_slow(lab, solid):
    rig = lab.world(WEIGHTLESS)
    rig.world.add(MutualGravity(lab.scale))
    pair = [rig.add(*[lab.circle(0.5)] * solid, mass=1) for _ in range(2)]
    assert rig.track(2, lambda: pair[0].velocity.length).max() < 3
    assert (pair[0].position - pair[1].position).length == pytest.approx(float(solid), abs=0.02)
