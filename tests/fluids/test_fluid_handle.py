"""Making, changing, copying and removing fluids."""

import copy
import math
import pickle

import numpy as np
import pytest
import shapely
from hypothesis import given
from lab import cases, seeds

from carom import Box, Capsule, Circle, Filter, Fluid, Polygon, RemovedError, Segment, World

SQUARE = Box(1, 1, (0.5, 0.5))
FRAME = Polygon([(0, 0), (3, 0), (3, 3), (0, 3)], holes=[[(1, 1), (2, 1), (2, 2), (1, 2)]])


def splashing():
    world = World()
    world.add_walls((0, 0), (3, 3))
    world.add_body(Box(0.5, 0.3), position=(1.4, 0.6), angle=0.3)
    world.add(Fluid(SQUARE, 0.1))
    world.add(Fluid(Circle(0.4, (2.2, 1)), 0.08, density=1, viscosity=0.1))
    return run(world, 30)


def run(world, steps):
    for _ in range(steps):
        world.step()
    return world


def bits(world):
    arrays = [world.bodies.positions, *(fluid.velocities for fluid in world.fluids)]
    return np.vstack(arrays).tobytes()


@pytest.mark.parametrize(
    "region", [Box(2, 1, angle=0.4), Circle(1), Capsule((0, 0), (2, 1), 0.4), FRAME], ids=repr
)
def test_a_region_is_filled_evenly(region):
    fluid = World().add(Fluid(region, 0.04))
    assert fluid.area == pytest.approx(region.area, rel=0.02)
    assert fluid.mass == pytest.approx(2 * fluid.area)
    assert fluid.positions.mean(axis=0) == pytest.approx(region.centroid, abs=0.02)


def test_filling_leaves_out_solids_and_other_fluid():
    world = World()
    world.add_body(Box(0.5, 1, (0.25, 0.5)))
    first, second = world.add(Fluid(SQUARE, 0.1)), world.add(Fluid(Box(2, 1, (1, 0.5)), 0.1))
    assert (len(first), len(second)) == (50, 100)
    assert world.fluids == (first, second)


def test_pouring_at_every_step_gives_width_times_speed():
    world = World((0, 0))
    fluid = world.add(Fluid(None, 0.05))
    world.on_step(lambda _: fluid.pour(Box(0.3, 0.5), (3, 0)))
    before = run(world, 10) and fluid.area
    run(world, 60)
    assert fluid.area - before == pytest.approx(0.5 * 3, rel=0.1)


@cases(10)
@given(seeds)
def test_draining_takes_just_what_is_in_the_region(seed):
    points = np.random.default_rng(seed).uniform(-1, 4, (300, 2))
    fluid = World().add(Fluid(None, 0.1))
    fluid._set_particles(points, points[::-1])
    frame = shapely.box(0, 0, 3, 3).difference(shapely.box(1, 1, 2, 2))
    inside = shapely.contains_xy(frame, points)
    assert fluid.drain(FRAME) == inside.sum()
    assert np.array_equal(fluid.positions, points[~inside])
    assert np.array_equal(fluid.velocities, points[::-1][~inside])


def test_removing_one_fluid_leaves_the_other():
    world = splashing()
    water, oil = world.fluids
    before = oil.positions
    world.remove(water)
    assert np.array_equal(oil.positions, before)
    assert len(world.add(Fluid(None, 0.1))) == 0
    with pytest.raises(RemovedError):
        water.pour(SQUARE)
    oil.drain()
    assert np.isfinite(run(world, 2).bodies.positions).all()


def test_snapshots_pickles_and_copies_go_on_to_the_same_bits():
    world = splashing()
    state, twins = world.snapshot(), [copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    expected = bits(run(world, 60))
    world.fluids[0].viscosity = 1
    world.remove(world.fluids[1])
    world.restore(state)
    for twin in (world, *twins):
        assert bits(run(twin, 60)) == expected


def test_arrays_are_read_only_and_assigned_whole():
    fluid = World().add(Fluid(SQUARE, 0.25, velocity=(1, 0)))
    fluid.velocities += (0, 2)
    assert (fluid.velocities == (1, 2)).all()
    with pytest.raises(ValueError, match="read-only"):
        fluid.positions[0] = 0
    with pytest.raises(ValueError, match="positions"):
        fluid.positions = np.zeros((3, 2))
    with pytest.raises(AttributeError):
        fluid.viscocity = 1


def test_settings_change_live():
    world = World()
    world.add_walls((0, 0), (1, 2))
    fluid = world.add(Fluid(SQUARE, 0.1))
    fluid.density, fluid.filter = 5, Filter(mask=0)
    assert fluid.mass == pytest.approx(5)
    run(world, 60)
    assert fluid.positions[:, 1].max() < 0


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"region": (0, 0, 1, 1)}, TypeError),
        ({"region": Segment((0, 0), (1, 1))}, ValueError),
        ({"region": Box(100, 100, (2e15, 0))}, ValueError),
        ({"spacing": 0}, ValueError),
        ({"spacing": "fine"}, TypeError),
        ({"density": -1}, ValueError),
        ({"density": 1e300}, ValueError),
        ({"viscosity": math.nan}, ValueError),
        ({"viscosity": 1e6}, ValueError),
        ({"velocity": (1e200, 0)}, ValueError),
        ({"filter": 3}, TypeError),
        ({"look": "blue"}, TypeError),
        ({"viscocity": 1}, TypeError),
    ],
    ids=repr,
)
def test_a_bad_value_is_named(options, error):
    with pytest.raises(error, match=next(iter(options))):
        Fluid(**{"region": SQUARE, "spacing": 0.1, **options})


@pytest.mark.parametrize("region", [Box(1e4, 1e4), Box(1e-6, 1e9)], ids=repr)
def test_too_many_particles_are_refused_with_the_limit(region):
    with pytest.raises(ValueError, match="limit is 2,000,000"):
        Fluid(region, 0.01)
    fluid = World().add(Fluid(SQUARE, 0.1))
    with pytest.raises(ValueError, match="limit is 2,000,000"):
        fluid.pour(region)
    assert len(fluid) == 100


def test_a_refused_fluid_leaves_the_world_as_it_was():
    world = splashing()
    before = bits(world)
    with pytest.raises(ValueError, match="within 4 times"):
        world.add(Fluid(SQUARE, 0.01))
    assert bits(world) == before


def test_a_fluid_must_be_in_a_world_to_be_poured():
    with pytest.raises(ValueError, match=r"world\.add"):
        Fluid(SQUARE, 0.1).pour(SQUARE)


@pytest.mark.parametrize("gravity", [1e6, 1e30, 1e300])
def test_absurd_gravity_gives_no_nan(gravity):
    world = World((0, -gravity))
    world.add_walls((0, 0), (1, 2))
    fluid = world.add(Fluid(SQUARE, 0.1))
    run(world, 10)
    assert np.isfinite([fluid.positions, fluid.velocities]).all()
