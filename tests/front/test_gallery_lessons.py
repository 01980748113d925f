"""The gallery's lessons give the textbook's answers, and its other scenes show what they say."""

import math

import numpy as np
import pygame
import pytest

from carom import scenes, simulate
from carom.sandbox.session import Program
from carom.scenes import (
    carts,
    cloth,
    gas,
    orbits,
    pendulum,
    projectile,
    pulley,
    slope,
    springs,
    wind,
)
from carom.view import Camera

G = 9.81


def test_the_block_slides_at_g_sin_less_mu_g_cos():
    run = simulate(slope.build(), 2)
    speeds = np.hypot(*run["block"].velocity.T)
    assert run.bodies[0].mass == pytest.approx(2)
    assert np.polyfit(run.time, speeds, 1)[0] == pytest.approx(G * (0.5 - 0.15 * 3**0.5), rel=1e-3)


def test_the_pendulum_measures_its_period():
    first, second = simulate(pendulum.build(), 9).bodies[0].data
    expected = math.tau / G**0.5 * (1 + math.radians(10) ** 2 / 16)
    assert second - first == pytest.approx(expected, abs=5e-4)


def test_the_carts_keep_their_momentum():
    after = simulate(carts.build(), 3).velocities[-1, :, 0]
    assert after == pytest.approx([-0.5, 0.5, 0.25, 0.25], abs=1e-4)


def test_each_projectile_lands_at_its_range():
    ranges = 100 / G * np.sin(2 * np.radians(list(projectile.COLORS)))
    assert simulate(projectile.build(), 3).positions[-1, :, 0] == pytest.approx(ranges, abs=0.02)


def test_each_weight_swings_at_the_period_of_its_spring():
    run = simulate(springs.build(), 3)
    for mass in 1, 2, 4:
        y = run[f"{mass} kg"].position[:, 1]
        rise = springs.PULL * (1 - np.cos((40 / mass) ** 0.5 * run.time))
        assert y - y[0] == pytest.approx(rise, abs=0.005)


def test_the_pulleys_accelerate_as_their_formulas_say():
    speeds = np.hypot(*simulate(pulley.build(), 2).velocities[-1].T)
    assert speeds == pytest.approx(2 * G * np.repeat([0.2 / 4.2, 0.1 / 4], 2), rel=0.01)


def test_the_gas_keeps_its_energy_and_finds_maxwell_s_distribution():
    run = simulate(gas.build(), 6, fps=1)
    squares = (run.velocities**2).sum(axis=2)
    assert squares.mean(axis=1) == pytest.approx(gas.SPEED**2, rel=1e-3)
    shares = np.linspace(0.1, 0.9, 9)
    slower = [(squares[3:] < -(gas.SPEED**2) * math.log(1 - share)).mean() for share in shares]
    assert slower == pytest.approx(shares, abs=0.04)


def test_the_flag_flutters():
    world, tips = cloth.build(), []
    for _ in range(40):
        simulate(world, 0.1)
        tips.append(world.soft_bodies[1].positions[-1, 1])
    assert np.ptp(tips[20:]) > 0.3


def test_the_wind_blows_when_left_alone():
    momenta = (run := simulate(wind.build(), 0.2)).velocities[-1, :, 0] * [
        b.mass for b in run.bodies
    ]
    assert momenta == pytest.approx(wind.GUST * 0.2, rel=0.01)


def test_the_moon_never_touches_its_planet():
    positions = simulate(orbits.build(), 20, fps=30).positions
    assert np.hypot(*(positions[:, 4] - positions[:, 3]).T).min() > 0.4


@pytest.mark.parametrize("name", ["balls", "billiards", "collisions", "logo"])
def test_a_scene_in_small_units_has_no_heavy_body(name):
    masses = scenes.find(name).build().bodies.dynamic.masses
    assert ((masses > 0.05) & (masses < 2)).all()


@pytest.mark.parametrize("name", ["carts", "gas", "pendulum", "projectile", "pulley", "slope"])
def test_a_lesson_is_still_drawn_with_no_gravity_and_nothing_left(name):
    scene = scenes.find(name)
    world, surface = scene.build(), pygame.Surface((400, 240), depth=32)
    camera = Camera.fit(world, surface.get_size())
    scene.on_draw(world, surface, camera)
    whole = pygame.surfarray.array2d(surface)
    world.gravity = (0, 0)
    world.remove(world.bodies.dynamic)
    world.step()
    surface.fill("black")
    scene.on_draw(world, surface, camera)
    assert np.count_nonzero(pygame.surfarray.array2d(surface)) < np.count_nonzero(whole)


def test_a_scene_s_overlays_come_and_go_with_it(sandbox, bouncing):
    app = sandbox(bouncing).app
    app.overlays.add("sleep")
    app.open(Program.of(scenes.find("slope")))
    assert app.overlays == {"sleep", "forces"}
    app.open(Program(bouncing))
    assert app.overlays == {"sleep"}


def test_the_opening_balls_float_on_poured_water(sandbox):
    user = sandbox(world := scenes.find("balls").build())
    user.press("Pour")
    user.click((600, 300))
    assert world.fluids[0].density == 2 * world.bodies.dynamic[0].material.density
