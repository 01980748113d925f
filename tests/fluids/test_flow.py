"""Fluid by itself, among fixed walls."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import G, Lab, cases
from tests.fluids.tank import Water

from carom import Attractor, Drag, Filter, Polygon, Pool, Wind

METRES = Lab(pixels=False, sleep=True)
MARTIN_AND_MOYCE = {1: 1.33, 2: 2.30, 3: 3.64, 4: 4.90, 5: 6.83}


@pytest.mark.parametrize("width", [0.4, 2.0])
def test_a_dam_breaks_as_in_the_experiment(lab, width):
    rig = lab.room(9 * width, 3 * width)
    water = Water(rig, (0, 0), (width, 2 * width), width / 20)
    for moment, front in MARTIN_AND_MOYCE.items():
        rig.run(moment / math.sqrt(2 * G / width) - rig.world.time)
        assert 0.9 < water.positions[:, 0].max() / width / front < 1.2


def test_deep_water_keeps_its_height_and_comes_to_rest(lab):
    rig = lab.room(1, 6)
    water = Water(rig, (0, 0), (1, 5), 0.05)
    assert rig.track(4, lambda: water.height) == pytest.approx(2.5, rel=0.01)
    assert water.speeds.mean() < 0.05


def test_still_water_stays_still(lab):
    rig = lab.room(2.03, 2)
    water = Water(rig, (0, 0), (2.03, 1), 0.05)
    assert rig.track(6, lambda: water.speeds.mean()).max() < 0.05
    assert water.speeds.max() < 0.03


@pytest.mark.parametrize("dt", [1 / 20, 1 / 60, 1 / 240])
def test_a_splash_settles_level_with_its_volume_at_any_step(dt):
    rig = METRES.room(2, 5)
    water = Water(rig, (0, 1), (1, 2))
    for _ in range(round(14 / dt)):
        rig.world.step(dt)
    x, y = water.positions.T
    assert (y[x < 1].mean(), y[x > 1].mean()) == pytest.approx((0.5, 0.5), rel=0.03)
    assert water.speeds.mean() < 0.05


def test_a_very_short_step_disturbs_nothing():
    rig = METRES.room(1, 2)
    water = Water(rig, (0, 0), (1, 1))
    rig.run(1)
    for dt in (1e-5, 1e-9, 1e-20):
        rig.world.step(dt)
    assert rig.track(0.5, lambda: water.speeds.max()).max() < 0.2


def test_a_tank_sloshes_at_the_period_of_its_longest_wave():
    rig = METRES.room(3, 2, gravity=(1, -G))
    water = Water(rig, (0, 0), (3, 1), 0.05)
    rig.run(0.8)
    rig.world.gravity = (0, -G)
    swing = rig.track(5, lambda: water.positions[:, 0].mean() - 1.5)
    crossings = np.flatnonzero(np.diff(np.sign(swing))) / 60
    k = math.pi / 3
    period = math.tau / math.sqrt(G * k * math.tanh(k))
    assert 2 * np.diff(crossings).mean() == pytest.approx(period, rel=0.04)


def test_water_finds_its_level_under_a_thin_wall(lab):
    rig = lab.room(2, 3)
    rig.add(lab.segment((1, 0.4), (1, 3)), kind="static")
    water = Water(rig, (0, 0), (1, 2))
    rig.run(12)
    assert (water.positions[:, 0] > 1).mean() == pytest.approx(0.5, abs=0.04)


def test_a_thin_wall_keeps_two_levels_apart(lab):
    rig = lab.room(2, 3)
    rig.add(lab.segment((1, 0), (1, 3)), kind="static")
    deep, shallow = Water(rig, (0, 0), (1, 2)), Water(rig, (1, 0), (1, 0.6))
    rig.run(4)
    assert deep.positions[:, 0].max() < 1 < shallow.positions[:, 0].min()
    assert (deep.height, shallow.height) == pytest.approx((1, 0.3), rel=0.03)


@cases(8)
@given(speed=st.floats(5, 300), tilt=st.floats(-1, 1))
def test_no_jet_passes_through_a_thin_wall(speed, tilt):
    rig = METRES.world(gravity=(0, 0))
    rig.add(METRES.segment((0, -500), (0, 500)), kind="static", angle=tilt)
    water = Water(rig, (-2, -0.3), (1, 0.6), velocity=(speed, 0))
    rig.run(0.5)
    assert (water.positions @ (math.cos(tilt), math.sin(tilt))).max() < 0


def wedge(lab, slope):
    """Drop water of area 0.6 into a V; return it, and the right height for its centre."""
    rig = lab.world()
    rig.add(lab.chain([(-4 * slope, 4), (0, 0), (4 * slope, 4)]), kind="static")
    water = Water(rig, (-0.3, 0.375 / slope), (0.6, 1), 0.05)
    rig.run(5)
    return water, 2 / 3 * math.sqrt(0.6 / slope)


def test_nothing_leaks_from_a_sharp_wedge(lab):
    x, y = wedge(lab, 0.15)[0].positions.T
    assert (abs(x) < 0.15 * y).all()


@pytest.mark.parametrize("slope", [0.6, 0.3, 0.15, 0.08])
def test_water_in_a_wedge_keeps_its_volume(lab, slope):
    water, height = wedge(lab, slope)
    assert water.height == pytest.approx(height, rel=0.03)


@cases(8)
@given(slope=st.floats(0.05, 0.4), lean=st.floats(-1, 1), spacing=st.floats(0.04, 0.08))
def test_a_wedge_between_two_shapes_does_not_swallow_still_water(lab, slope, lean, spacing):
    rig, depth = lab.world(), math.sqrt(0.6 / slope)
    for side in (-1, 1):
        rig.add(lab.segment((0, 0), (5 * slope * (lean + side), 5)), kind="static")
    left, right = ((depth * slope * (lean + side), depth) for side in (-1, 1))
    water = Water(rig, (-9, 9), (spacing, spacing), spacing)
    water.fluid.drain()
    water.fluid.pour(Polygon([rig.point(corner) for corner in ((0, 0), right, left)]))
    rig.run(10)
    area = len(water.fluid) * spacing**2
    assert water.height == pytest.approx(2 / 3 * math.sqrt(area / slope), rel=0.03)
    assert water.speeds.mean() < 0.05


@pytest.mark.parametrize("spacings", [0.7, 1.3, 1.6, 2.2])
def test_a_crack_takes_no_more_water_than_it_has_room_for(lab, spacings):
    rig, half = lab.world(), 0.025 * spacings
    side = [(0.5, 3), (0.5, 0), (half, 0), (half, -1)]
    rig.add(lab.chain([(-x, y) for x, y in side] + side[::-1]), kind="static")
    water = Water(rig, (-0.5, 0), (1, 1.5), 0.05)
    rig.run(6)
    room = 20 * spacings if spacings > 1 else 0
    assert (water.positions[:, 1] < 0).sum() == pytest.approx(room, abs=4)


def test_water_slides_over_seams_unslowed(lab):
    rig = lab.world()
    for tile in range(-10, 60):
        rig.box((0.5 * tile, -0.25), (0.5, 0.5), kind="static")
    water = Water(rig, (0, 0), (2, 0.2), velocity=(10, 0))
    rig.run(1.5)
    assert water.velocities[:, 0].mean() == pytest.approx(10, rel=0.01)


@pytest.mark.parametrize("viscosity", [0.3, 10])
def test_a_thick_fluid_creeps_between_plates_at_poiseuilles_speed(lab, viscosity):
    rig = lab.world()
    for x in (0, 0.6):
        rig.add(lab.segment((x, -50), (x, 50)), kind="static")
    honey = Water(rig, (0, 0), (0.6, 6), 0.05, viscosity)
    rig.run(0.5)
    middle = abs(honey.positions[:, 1] - honey.height) < 1  # the formula is for endless plates
    speed = -honey.velocities[middle, 1].mean()
    assert speed == pytest.approx(G * 0.6**2 / 12 / viscosity, rel=0.15)


@pytest.mark.parametrize(("viscosity", "spacing"), [(0.5, 0.05), (2, 0.05), (0.5, 0.08)])
def test_a_slumping_column_of_honey_does_not_tear(lab, viscosity, spacing):
    rig = lab.room(4, 4)
    honey = Water(rig, (1.5, 0), (1, 2), spacing, viscosity)
    while honey.height > 0.4:
        rig.world.step()
    places = honey.positions
    top = places[abs(places[:, 0] - 2) < 0.4, 1].max()
    inside = np.mgrid[1.7:2.3:40j, spacing : 0.7 * top : 40j].reshape(2, -1).T
    widest_hole = np.linalg.norm(inside[:, None] - places, axis=2).min(axis=1).max()
    assert widest_hole < spacing


def test_oil_rises_through_water_into_a_layer(lab):
    rig = lab.room(2, 3)
    oil = Water(rig, (0, 0), (1, 1.6), 0.07, density=1.4)
    water = Water(rig, (1, 0), (1, 1.6), 0.07)
    rig.run(12)
    assert (oil.height, water.height) == pytest.approx((1.2, 0.4), abs=0.13)


def test_fluids_of_different_spacings_share_a_tank():
    rig = METRES.room(2, 3)
    water = Water(rig, (0, 0), (2, 0.6), 0.05)
    oil = Water(rig, (0, 0.7), (2, 0.6), 0.1, density=1)
    rig.run(5)
    assert (water.height, oil.height) == pytest.approx((0.3, 0.9), abs=0.04)


def test_fluid_far_from_the_origin_behaves_the_same():
    rig = METRES.world(origin=(1e6, -1e6))
    rig.add(METRES.chain([(0, 3), (0, 0), (1, 0), (1, 3)]), kind="static")
    water, stray = Water(rig, (0, 0), (1, 1), 0.05), Water(rig, (-1e6, 0), (0.2, 0.2), 0.05)
    rig.run(2)
    assert water.height == pytest.approx(0.5, rel=0.01)
    assert water.speeds.max() < 0.1
    assert stray.velocities[:, 1] == pytest.approx(-2 * G, rel=0.01)


def test_filters_let_one_fluid_through_a_sieve_and_another_fluid(lab):
    rig = lab.room(1, 3)
    rig.add(lab.segment((0, 1), (1, 1), filter=Filter(category=2)), kind="static")
    held = Water(rig, (0, 1), (1, 0.5), filter=Filter(category=2))
    free = Water(rig, (0, 2), (1, 0.5), filter=Filter(mask=1))
    rig.run(3)
    assert (held.height, free.height) == pytest.approx((1.25, 0.25), abs=0.03)


def test_fluid_rises_through_a_one_way_shelf_and_lands_on_it(lab):
    rig = lab.room(1, 6)
    rig.add(lab.box(1, 0.1, (0.5, 1), one_way=lab.direction((0, 1))), kind="static")
    rig.add(lab.box(1, 0.2, (0.5, 1.5), sensor=True), kind="static")
    water = Water(rig, (0, 0), (1, 0.4), velocity=(0, 7))
    rig.run(4)
    assert water.height == pytest.approx(1.25, abs=0.03)


def test_wind_pushes_each_square_metre_as_one_body(lab):
    rig = lab.world(gravity=(0, 0))
    rig.world.add(Wind(lab.vector((3, 0)) * lab.scale**2))
    fine, coarse = Water(rig, (0, 0), (1, 1), 0.1), Water(rig, (0, 5), (2, 1), 0.2)
    rig.run(1)
    for water in (fine, coarse):
        assert water.velocities.mean(axis=0) == pytest.approx((1.5, 0), abs=1e-3)


def test_drag_and_a_pool_give_fluid_a_terminal_speed():
    rig = METRES.world()
    rig.world.add(Drag(linear=10))
    rig.world.add(Pool(METRES.box(10, 100), density=1, drag=0))
    water = Water(rig, (0, 0), (0.5, 0.5))
    rig.run(2)
    assert water.velocities[:, 1] == pytest.approx(-(2 - 1) * G / 10, rel=0.01)


def test_an_attractor_gathers_an_ocean_round_a_planet():
    rig = METRES.world(gravity=(0, 0))
    rig.ball(radius=1, kind="static")
    rig.world.add(Attractor((0, 0), 15))
    water = Water(rig, (-1, 1), (2, 2))
    rig.run(15)
    assert np.hypot(*water.positions.T).max() == pytest.approx(math.sqrt(1 + 4 / math.pi), abs=0.1)


def test_an_explosion_throws_the_fluid_within_its_reach(lab):
    rig = lab.world(gravity=(0, 0))
    water = Water(rig, (0, -0.05), (4, 0.1))
    rig.world.explode(rig.point((0, 0)), 2 * lab.scale, 6 * lab.scale**3)
    expected = 3 * np.maximum(1 - water.positions[:, 0] / 2, 0)
    assert water.velocities[:, 0] == pytest.approx(expected)
