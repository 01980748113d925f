"""Fields and emitters as they are drawn, their tools, and their scenes."""

import numpy as np
import pygame
import pytest

from carom import Attractor, Box, Circle, Emitter, Polygon, Pool, Wind, World
from carom.scenes import boats, find, fireworks, galaxy, liquid, movers, orbits


def run(world, seconds):
    for _ in range(round(seconds / world.dt)):
        world.step()
    return world.bodies.dynamic


def blank():
    return World((0, 0), units_per_meter=100, y_down=True)


def test_a_pool_is_clear_blue_and_keeps_to_its_region(render):
    world = blank()
    world.add(Pool(Polygon([(10, 10), (80, 80), (150, 10), (150, 110), (10, 110)])))
    pixels = render(world)
    red, _, blue, alpha = pixels[80, 100]
    assert blue > red
    assert 0 < alpha < 255
    assert pixels[80, 40, 3] == 0


def test_wind_is_arrows_along_its_force_within_its_region(render):
    world = blank()
    wind = world.add(Wind((0, 0), region=Circle(20, (80, 60))))
    calm = render(world)
    wind.force = (0, 5)
    x, y = np.nonzero((render(world) != calm).any(axis=2))
    assert (x.mean(), y.min(), y.max()) == pytest.approx((80, 49, 71), abs=2)


def test_an_attractor_s_arrows_shorten_with_distance(render):
    world = blank()
    world.add(Attractor((0, 0), 1))
    ink = render(world, size=(600, 120))[..., 3]
    assert ink[72:168].sum() > 2 * ink[456:552].sum() > 0


def test_a_particle_takes_its_colour_and_size_from_its_age(render):
    world = blank()
    options = {"color": [(255, 0, 0), "blue"], "size": (10, 50)}
    world.add(Emitter((80, 60), 0, 2, 0, **options)).burst(1)
    run(world, 1)
    pixels = render(world)
    assert pixels[80, 60] == pytest.approx((127, 0, 127, 255), abs=2)
    assert pixels[..., 3].sum() / 255 == pytest.approx(np.pi * 15**2, rel=0.02)


def test_a_drag_draws_a_pool_or_a_wind_and_a_click_removes_it(sandbox):
    world = World.screen(900, 600)
    user = sandbox(world)
    user.press("Pool")
    user.drag((300, 400), (600, 550))
    user.press("Wind")
    user.drag((450, 380), (450, 200))
    pool, wind = world.fields
    assert pool.region == Box(300, 150, (450, 475))
    assert wind.force.normalized() == pytest.approx((0, -1))
    user.click((450, 500))
    assert world.fields == (pool, wind)
    user.click((450, 300))
    assert world.fields == (pool,)


def test_the_wind_blows_for_as_long_as_the_button_is_held(sandbox):
    scene = find("wind")
    world = scene.build()
    user = sandbox(world, on_hold=lambda point: scene.on_hold(world, point))
    pixel = tuple(map(round, user.session.camera.to_screen((5, 5))))
    user.send(pygame.MOUSEBUTTONDOWN, pos=pixel, button=1)
    user.wait(0.05)
    balls = world.bodies.dynamic
    assert balls.velocities[:, 0] * balls.masses == pytest.approx(6 * world.time)
    user.send(pygame.MOUSEBUTTONUP, pos=pixel, button=1)
    assert world.fields[0].force == (0, 0)


def test_movers_reach_the_speed_limit_and_no_more():
    speeds = np.hypot(*run(movers.build(), 2).velocities.T)
    assert speeds.max() == pytest.approx(movers.TOP_SPEED)


def test_heavier_balls_sink_faster():
    assert (np.diff(run(liquid.build(), 2).positions[:, 1]) < 0).all()


def test_the_boat_stays_upright_and_only_the_stone_sinks():
    bodies = run(boats.build(), 15)
    assert abs(bodies[0].angle) < 0.15
    assert np.flatnonzero(bodies.positions[:, 1] < boats.DEPTH - 1).tolist() == [len(bodies) - 1]


def test_the_planets_stay_in_view_and_the_moon_with_its_planet():
    bodies = run(orbits.build(), 30)
    assert np.hypot(*bodies.positions.T).max() < 10
    assert (bodies[4].position - bodies[3].position).length < 1


def test_the_galaxy_is_born_in_balance():
    world = galaxy.build()
    before = np.hypot(*world.bodies.positions[1:].T)
    after = np.hypot(*run(world, 1).positions[1:].T)
    assert np.median(abs(after / before - 1)) < 0.03


def test_every_rocket_bursts():
    world = fireworks.build()
    run(world, 2.5)
    shells = [emitter for emitter in world.emitters[1:] if emitter.rate == 0]
    assert [emitter.count > 0 for emitter in shells] == [True] * len(fireworks.COLORS)
