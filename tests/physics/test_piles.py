"""Piles bounce in the solver: they gain no energy, hold together, and leave other impacts alone."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import SHAPES, WEIGHTLESS, G, cases, heading, lattice, seeds

from carom import Circle, Hinge, Material, Polygon, RunawayError, Vec2, World


def drop_junk(rig, count, seed, left=0, **material):
    """Mixed shapes on a grid of 1 m, from x = `left`. Returns the grid's side."""
    rng, side = random.Random(seed), math.ceil(count**0.5)
    for i in range(count):
        at = (left + i % side + rng.uniform(0.46, 0.54), i // side + 0.5)
        rig.add(rig.lab.shape(rng.choice(SHAPES), rng.uniform(0.2, 0.45)), at=at, **material)
    return side


@cases(4)
@given(seeds, st.integers(20, 200), st.sampled_from([0.1, 0.4, 0.8, 0.95]))
def test_a_bouncy_pile_never_regains_energy_and_stays_in_its_room(lab, seed, count, e):
    side = math.ceil(count**0.5)
    rig = lab.room(side, side + 1)
    drop_junk(rig, count, seed, restitution=e)
    energy = rig.energy_meter()
    energies = rig.track(4, energy)
    # Contacts are springs, so a pile that lands is squeezed by a few centimetres and rises again.
    assert (energies - np.minimum.accumulate(energies)).max() < 0.01 * energies[0]
    assert ((rig.positions() > 0) & (rig.positions() < (side, side + 1))).all()


def drop_stars(lab, seed, count, points, e):
    """Returns the largest rise of energy, as a share of the first, and the top speed after 15 s."""
    rng, side = random.Random(seed), math.ceil(count**0.5)
    rig = lab.room(side, side + 2)
    for i in range(count):
        radius = rng.uniform(0.2, 0.45)
        reaches = [radius * (0.45 if k % 2 else 1) for k in range(2 * points)]
        tips = [heading(k * math.pi / points) * reach for k, reach in enumerate(reaches)]
        star = Polygon([lab.vector(tip) for tip in tips])
        at = (i % side + 0.5, i // side + 0.6)
        rig.add(star, at=at, angle=rng.uniform(0, math.tau), restitution=e)
    energies = rig.track(15, rig.energy_meter())
    rise = (energies - np.minimum.accumulate(energies)).max() / energies[0]
    return rise, np.hypot(*rig.velocities().T).max()


@pytest.mark.parametrize(
    ("count", "points", "e"), [(100, 5, 0.8), (60, 3, 0.5), (20, 6, 0), (40, 4, 0.8)]
)
def test_a_pile_of_stars_gains_nothing_and_comes_to_rest(sleepy_lab, count, points, e):
    rise, speed = drop_stars(sleepy_lab, 1, count, points, e)
    assert rise < 0.005
    assert speed < 0.05


@pytest.mark.xfail(reason="the iteration rings on a body with many contacts that oppose each other")
def test_a_star_that_is_wedged_in_a_pile_comes_to_rest(metres):
    assert drop_stars(metres, 0, 51, 5, 0.5)[1] < 0.05


BEYOND_REACH = pytest.mark.xfail(reason="an impact reaches through only about 60 contacts")


@pytest.mark.parametrize(
    ("rows", "e"), [(6, 0.5), (5, 0.9), pytest.param(6, 0.9, marks=BEYOND_REACH)]
)
def test_a_ball_bounces_off_a_still_pyramid_as_off_the_ground(lab, rows, e):
    rig = lab.world()
    rig.floor()
    for row in range(rows):
        for i in range(rows - row):
            rig.box((i + row / 2, row + 0.5))
    rig.run(1)
    ball = rig.ball(((rows - 1) / 2, rows + 0.2 + 3), 0.2, restitution=e)
    heights = rig.track(1.6, lambda: ball.position.y)
    assert (heights[50:].max() - rows - 0.2) / 3 == pytest.approx(e * e, abs=0.02)


@pytest.mark.parametrize("e", [0.3, 0.8])
def test_a_ball_bounces_off_a_busy_pile_by_newtons_law(lab, e):
    """The pile is a slab that slides on a dozen boxes, so the solver takes the impact."""
    rig = lab.world()
    rig.floor(friction=0)
    for i in range(12):
        rig.box((1.1 * i, 0.5), velocity=(2, 0))
    rig.box((6, 1.25), (14, 0.5), velocity=(2, 0), mass=30)
    rig.run(0.5)
    ball = rig.ball((7, 2.6), 0.1, velocity=(2, -10), restitution=e)
    rising = rig.track(0.2, lambda: ball.velocity.y)
    assert rising.max() == pytest.approx(e * math.sqrt(100 + 2 * G), rel=0.03)


def test_a_busy_pile_does_not_change_an_impact_elsewhere(lab):
    paths = []
    for count in (0, 400):
        rig = lab.world()
        rig.floor()
        watched = [rig.box((-20, i + 0.5)) for i in range(3)]
        watched.append(rig.ball((-20.1, 5), 0.3, mass=5, restitution=0.8))
        drop_junk(rig, count, seed=1, restitution=0.6)
        paths.append(rig.track(2, lambda bodies=watched: [body.position for body in bodies]))
    assert paths[1] == pytest.approx(paths[0], abs=1e-9)


def test_a_break_at_billiards_is_exact_however_large_the_rack(lab):
    """Balls that touch but bear no load are no pile."""
    rig = lab.world(WEIGHTLESS)
    rack = [(row * 0.75**0.5, i - row / 2) for row in range(10) for i in range(row + 1)]
    rig.balls(rack, 0.5, restitution=1, friction=0)
    rig.ball((-4, 0.01), velocity=(10, 0), restitution=1, friction=0)
    energy = rig.energy_meter()
    start = energy()
    assert rig.track(2, energy) == pytest.approx(start, rel=0.001)


@pytest.mark.parametrize("count", [40, 150, 300])
def test_an_ordinary_pile_comes_to_need_no_more_substeps(metres, count):
    side = math.ceil(count**0.5)
    rig = metres.room(side, side + 1)
    rig.world.sleep = False
    drop_junk(rig, count, seed=count, restitution=0.4)
    rig.run(6)
    assert rig.world.stats.substeps == rig.world.substeps


@pytest.mark.parametrize("speed", [3, 8, 16])
def test_a_motor_stirs_nothing_out_of_a_thin_room(lab, speed):
    rig = lab.world()
    rig.add(lab.chain([(0, 0), (8, 0), (8, 8), (0, 8), (0, 0)]), kind="static")
    paddle = rig.box((4, 3), (0.3, 5.6), mass=100)
    rig.world.add(Hinge(paddle.body, None, rig.point((4, 3)), motor_speed=speed))
    points = [p for p in lattice(300, 8, 8, 0.15, random.Random(0)) if abs(p[0] - 4) > 0.35]
    rig.balls(points, 0.15, restitution=0.3)
    path = rig.track(4, rig.positions)
    assert ((path > 0) & (path < 8)).all()


@pytest.mark.parametrize("count", [20, 300])
def test_bounces_that_gain_energy_without_end_are_reported_as_a_runaway(count):
    world = World.screen(800, 600)
    points = lattice(count, 800, 600, 5, random.Random(count))
    world.add_bodies(Circle(5), points, material=Material(restitution=1.1, friction=0))

    def run():
        for _ in range(6000):
            world.step()

    with pytest.raises(RunawayError):
        run()


def stars_in_one_place():
    """Each has hundreds of contacts, far more than there are colours. Returns them a second on."""
    rng, world = random.Random(0), World((0, 0))
    star = Polygon(
        [Vec2.from_angle(k * math.pi / 5) * (0.16 if k % 2 else 0.35) for k in range(10)]
    )
    for _ in range(30):
        place = rng.uniform(-0.3, 0.3), rng.uniform(-0.3, 0.3)
        world.add_body(star, position=place, angle=rng.uniform(0, 6))
    for _ in range(60):
        world.step()
    return world


def test_concave_bodies_made_in_one_place_part_and_keep_their_momentum():
    world = stars_in_one_place()
    assert world.bodies.positions.std() > 0.35
    assert world.momentum.length < 1e-3 * world.bodies.masses.sum()


def test_concave_bodies_made_in_one_place_part_gently():
    assert np.hypot(*stars_in_one_place().bodies.velocities.T).max() < 3
