"""The friction of a floor seen from above."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from lab import cases, seeds

from carom import Box, Circle, Emitter, Hinge, Material, Rope, Spring, Tabletop, Vec2, World

BRAKING = 5.0


def table(scale=1):
    world = World((0, 0), units_per_meter=scale)
    world.add(Tabletop(0.5, gravity=10 * scale))
    return world


def run(world, steps, *forces):
    for _ in range(steps):
        for body, force in forces:
            body.apply_force(force)
        world.step()


@pytest.mark.parametrize("scale", [1, 100])
def test_a_puck_stops_where_it_should_and_sleeps(scale):
    world = World((0, 0), units_per_meter=scale)
    world.add(Tabletop(0.4))
    velocity = Vec2(3, -4) * scale
    puck = world.add_body(Box(scale, scale), velocity=velocity)
    run(world, 120)
    assert puck.position == pytest.approx(velocity * 5 / (2 * 0.4 * 9.81), abs=2e-4 * scale)
    assert puck.asleep


def test_a_disc_spins_down_and_a_thrown_one_stops_all_at_once():
    world = table()
    top = world.add_body(Circle(0.5), angular_velocity=20)
    thrown = world.add_body(Circle(0.5), position=(5, 0), velocity=(3, 0), angular_velocity=9)
    for _ in range(120):
        world.step()
        assert thrown.angular_velocity == pytest.approx(3 * thrown.velocity.x, abs=1e-9)
    assert top.angle == pytest.approx(20**2 / (2 * 4 * BRAKING / (3 * 0.5)), rel=1e-3)
    assert thrown.velocity == (0, 0)


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("way", ["force", "contact", "rope"])
@pytest.mark.parametrize("share", [0.5, 0.95, 1.5])
def test_a_row_of_crates_gives_way_only_above_its_limit(scale, way, share):
    world, count = table(scale), 1 if way == "force" else 3
    pitch = scale * (-1.5 if way == "rope" else 1)
    crates = world.add_bodies(Box(scale, scale), [(i * pitch, 0) for i in range(count)], masses=4)
    for i in range(count - 1) if way == "rope" else ():
        world.add(Rope(crates[i], crates[i + 1], crates[i].position, crates[i + 1].position))
    start, push = crates.positions, share * 4 * count * BRAKING * scale
    run(world, 60, (crates[0], (push, 0)))
    moved = (crates.positions - start) / scale
    slid = max(share - 1, 0) * BRAKING / 2
    assert moved == pytest.approx(np.tile((slid, 0), (count, 1)), abs=3e-3)
    if share < 1:
        start = crates.positions
        run(world, 240, (crates[0], (push, 0)))
        assert abs(crates.positions - start).max() < 1e-5 * scale


def test_a_spring_stops_short_as_coulomb_says():
    world = table()
    block = world.add_body(Circle(0.1), position=(3.1, 0), mass=1)
    world.add(Spring(block, None, (3.1, 0), (0, 0), 25, rest_length=2))
    run(world, 240)
    # Each half swing is 2 * 5 / 25 shorter: 1.1, -0.7, 0.3, 0.1, where friction holds it.
    assert block.position == pytest.approx((2.1, 0), abs=2e-3)
    assert block.asleep


@pytest.mark.parametrize(("share", "turns"), [(0.95, False), (1.1, True)])
def test_a_weak_motor_cannot_turn_a_disc(share, turns):
    world = table()
    disc = world.add_body(Circle(0.6), mass=2)
    world.add(Hinge(disc, None, (0, 0), motor_speed=99, max_torque=share * 2 * BRAKING * 0.4))
    run(world, 60)
    expected = (share - 1) * 4 / disc.inertia / 2 if turns else 0
    assert disc.angle == pytest.approx(expected, abs=1e-3)


def test_a_struck_ball_takes_over_the_rest_of_the_way():
    world, ivory = table(), Material(restitution=1, friction=0)
    cue = world.add_body(Circle(0.1), material=ivory)
    ball = world.add_body(Circle(0.1), position=(1, 0), material=ivory)
    run(world, 40)
    cue.velocity = (5, 0)
    run(world, 90)
    assert [cue.position.x, ball.position.x] == pytest.approx([0.8, 2.7], abs=1e-3)


def test_the_last_tabletop_counts_and_changes_live():
    world = table()
    ice = world.add(Tabletop(0, Box(2, 2, (1, 0))))
    puck = world.add_body(Circle(0.1), velocity=(3, 0))
    run(world, 90)
    assert puck.position.x == pytest.approx(2 + 0.9, abs=0.03)
    world.remove(world.fields[0])
    puck.velocity = (-3, 0)
    run(world, 30)
    assert puck.velocity.x == -3
    ice.friction, ice.gravity = 1, 6
    run(world, 10)
    assert puck.velocity.x == pytest.approx(-2)


def test_particles_slide_to_a_stop():
    world = table()
    sparks = world.add(Emitter((0, 0), rate=0, lifetime=9, speed=5, mass=7))
    sparks.burst(5)
    run(world, 90)
    assert np.hypot(*sparks.positions.T) == pytest.approx(2.5, abs=0.01)


@cases(6)
@given(seeds)
def test_a_crowd_only_loses_energy_and_falls_asleep(seed):
    world, rng = table(), np.random.default_rng(seed)
    world.add_walls((-1, -1), (7, 7))
    places = np.mgrid[:7, :7].reshape(2, -1).T
    crates = world.add_bodies(Box(0.8, 0.6), places, velocities=rng.normal(0, 4, (49, 2)))
    energies = [(world.step(), world.kinetic_energy)[1] for _ in range(180)]
    assert np.diff(energies).max() < 1e-4 * energies[0]
    assert all(crate.asleep for crate in crates)


@pytest.mark.parametrize("bad", [{"friction": -1}, {"gravity": math.nan}, {"filter": 3}])
def test_bad_values_are_named(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        Tabletop(**{"friction": 1} | bad)


def test_the_example_does_what_it_says():
    game = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "top_down.py"))
    for direction, moves in (Vec2(0, -1), False), (Vec2(1, 0), True):
        world, player = game["build"]()
        crates = world.bodies.dynamic[:-1]
        start = crates.positions
        for _ in range(120):
            game["walk"](player, direction, world.dt)
            world.step()
        assert (abs(crates.positions - start).max() > 5) == moves
    velocity = player.velocity
    game["blast"](world, player.position - (30, 0))
    assert player.velocity == velocity
