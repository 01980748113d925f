"""Making, reading, copying and saving soft bodies."""

import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import cases, seeds

from carom import (
    Box,
    Capsule,
    Circle,
    Filter,
    Look,
    Material,
    Polygon,
    RemovedError,
    Segment,
    SoftBody,
    World,
)
from carom.formats.saves.soft import add_soft, soft_values

SQUARE = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
FRAME = Polygon(SQUARE, holes=[np.multiply(SQUARE, 0.5)])
COMB = Polygon([(0, 0), (2, 0), (2, 1), (1.01, 1), (1.01, 0.2), (1, 0.2), (1, 0.93), (0, 0.93)])
MAKERS = (
    lambda: SoftBody(Box(1, 1), (1, 1), 0.2, tear_strain=0.6, velocity=(2, -6)),
    lambda: SoftBody(Circle(0.4), (1.2, 2.2), 0.15, pressure=10),
    lambda: SoftBody.rope((2, 3.5), (3.5, 3), 2.5, segments=12),
    lambda: SoftBody.cloth((2.2, 2), (3.4, 1), 0.2),
)


def run(world, steps):
    for _ in range(steps):
        world.step()


def busy():
    world = World()
    world.add_walls((0, 0), (4, 4))
    crate = world.add_body(Box(0.4, 0.4), position=(3.5, 2.8))
    _, _, rope, cloth = (world.add(make()) for make in MAKERS)
    rope.pin(0)
    rope.pin(-1, crate)
    cloth.pin(0)
    cloth.cut((2.5, 0), (2.5, 1.7))
    run(world, 20)
    return world


def bits(world):
    arrays = [array for soft in world.soft_bodies for array in (soft.positions, soft.velocities)]
    return [array.tobytes() for array in (*arrays, world.bodies.positions)]


@pytest.mark.parametrize("spacing", [0.07, 0.3, 50])
@pytest.mark.parametrize(
    "shape",
    [Box(2, 1, (3, 1), 0.4), Circle(0.7, (1, 0)), Capsule((0, 0), (1, 1), 0.3), FRAME, COMB],
    ids=["box", "circle", "capsule", "frame", "comb"],
)
def test_a_jelly_has_its_shapes_area_mass_and_centroid(shape, spacing):
    jelly = SoftBody(shape, (5, 6), spacing, density=3)
    assert jelly.area == pytest.approx(shape.area, rel=0.02)
    assert jelly.mass == pytest.approx(3 * jelly.area) == jelly.masses.sum()
    assert jelly.center_of_mass == pytest.approx(np.add(shape.centroid, (5, 6)), abs=0.01)
    assert jelly.position == (5, 6)
    assert sorted(jelly.edges.tolist()) == sorted(World().add(jelly).edges.tolist())


@cases(25)
@given(seeds, st.sampled_from([0.1, 0.3, 2]), st.sampled_from([30, 3e3, 1e12]))
def test_a_jelly_of_any_outline_is_stable(seed, spacing, stiffness):
    rng = np.random.default_rng(seed)
    count = rng.integers(5, 14)
    angles = (np.arange(count) + rng.uniform(0, 0.9, count)) * math.tau / count
    points = rng.uniform(0.15, 1, count) * (np.cos(angles), np.sin(angles))
    shape, world = Polygon(points.T * (1, rng.choice([1, 0.2]))), World((0, 0))
    jelly = world.add(SoftBody(shape, (0, 0), spacing, stiffness=stiffness, damping=0))
    assert jelly.area == pytest.approx(shape.area, rel=0.03)
    jelly.velocities = rng.normal(0, 0.01, jelly.positions.shape)
    before = jelly.masses @ (jelly.velocities**2).sum(axis=1)
    run(world, 10)
    assert jelly.masses @ (jelly.velocities**2).sum(axis=1) < before


def test_arguments_can_be_read_back():
    options = {
        "density": 2,
        "stiffness": 50,
        "friction": 0.1,
        "damping": 3,
        "tear_strain": 0.5,
        "gravity_scale": -1,
        "self_collision": False,
        "filter": Filter(group=2),
        "velocity": (1, 2),
        "look": Look(color="red"),
        "name": "it",
        "data": [1],
    }
    kinds = {
        SoftBody: {"shape": Circle(1), "position": (1, 2), "spacing": 0.3, "pressure": 4},
        SoftBody.rope: {"start": (0, 0), "end": (1, 0), "length": 2, "segments": 5, "thickness": 1},
        SoftBody.cloth: {"corner": (0, 0), "opposite": (2, 1), "spacing": 0.5},
    }
    for make, own in kinds.items():
        arguments = {**own, **options}
        body = make(**arguments)
        assert {name: getattr(body, name) for name in arguments} == arguments
        World().add(body)
        assert {name: getattr(body, name) for name in arguments} == arguments


def test_a_shapes_own_material_and_filter_count():
    shape = Box(1, 1, material=Material(density=4, friction=0.1), filter=Filter(group=5))
    jelly = SoftBody(shape, (0, 0), 0.5)
    assert (jelly.mass, jelly.friction, jelly.filter.group) == pytest.approx((4, 0.1, 5))


def test_a_slack_rope_starts_unstrained_and_hangs_the_way_of_gravity():
    world = World.screen(800, 600)
    rope = world.add(SoftBody.rope((100, 100), (300, 120), 400))
    assert np.hypot(*np.diff(rope.positions, axis=0).T) == pytest.approx(400 / 24)
    assert rope.positions[12, 1] > 200
    assert rope.thickness == 5


def test_settings_change_live():
    world = World((0, 0))
    ball = world.add(SoftBody(Circle(1), (0, 0), 0.2, pressure=1, stiffness=10))
    ball.pressure, ball.stiffness = 24, 100
    run(world, 240)
    assert ball.area == pytest.approx(math.pi * 1.2**2, rel=0.01)


def test_arrays_are_read_only_copies_that_can_be_assigned():
    world = World((0, 0))
    jelly = world.add(SoftBody(Box(1, 1), (0, 0), 0.5))
    with pytest.raises(ValueError, match="read-only"):
        jelly.velocities[0] = 1, 1
    jelly.velocities += (6, 0)
    jelly.position = (2, 3)
    world.advance(1.5 / 60)
    assert jelly.position == pytest.approx((2.1, 3))
    assert jelly.interpolated_positions == pytest.approx(jelly.positions - (0.05, 0))
    with pytest.raises(AttributeError):
        jelly.stifness = 3


@pytest.mark.parametrize(
    ("make", "error", "word"),
    [
        (lambda: SoftBody("box", (0, 0), 1), TypeError, "shape"),
        (lambda: SoftBody(Segment((0, 0), (1, 0)), (0, 0), 1), ValueError, "shape"),
        (lambda: SoftBody(Box(1, 1, sensor=True), (0, 0), 1), ValueError, "sensor"),
        (lambda: SoftBody(Box(1, 1), (0, math.nan), 1), ValueError, "position"),
        (lambda: SoftBody(Box(1, 1), (1e18, 1e18), 0.1), ValueError, "spacing"),
        (lambda: SoftBody(Box(1, 1), (0, 0), 0), ValueError, "spacing"),
        (lambda: SoftBody(Box(1, 1), (0, 0), 1e-8), ValueError, "spacing.*50,000"),
        (lambda: SoftBody(Circle(1), (0, 0), 1e-8, pressure=1), ValueError, "spacing.*50,000"),
        (lambda: SoftBody(Box(1, 1), (0, 0), 1, density=0), ValueError, "density"),
        (lambda: SoftBody(Box(1, 1), (0, 0), 1, stiffness=math.inf), ValueError, "stiffness"),
        (lambda: SoftBody(Box(1, 1), (0, 0), 1, pressure=-1), ValueError, "pressure"),
        (lambda: SoftBody(FRAME, (0, 0), 0.2, pressure=1), ValueError, "holes"),
        (lambda: SoftBody(Box(1, 1), (0, 0), 1, frictoin=1), TypeError, "mean 'friction'"),
        (lambda: SoftBody(Box(1, 1), (0, 0), 1, velocity=(1e99, 0)), ValueError, "velocit"),
        (lambda: SoftBody.rope((0, 0), (0, 0)), ValueError, "start to end"),
        (lambda: SoftBody.rope((0, 0), (2, 0), 1), ValueError, "length"),
        (lambda: SoftBody.rope((0, 0), (2, 0), segments=10**9), ValueError, "segments"),
        (lambda: SoftBody.rope((0, 0), (2, 0), segments=2.5), TypeError, "segments"),
        (lambda: SoftBody.rope((0, 0), (2, 0)).pin(25), ValueError, "index"),
        (lambda: SoftBody.rope((0, 0), (2, 0)).pin(0, "wall"), TypeError, "body"),
        (lambda: SoftBody.rope((0, 0), (2, 0)).cut((0, 0), (1, 1)), ValueError, "world.add"),
        (lambda: World().add(MAKERS[2]()).unpin(3), ValueError, "not pinned"),
        (lambda: setattr(MAKERS[0](), "pressure", 1), ValueError, "pressure"),
        (lambda: setattr(MAKERS[0](), "positions", [(0, 0), (1, 1)]), ValueError, "positions"),
        (lambda: SoftBody.cloth((0, 0), (2, 0), 1), ValueError, "height"),
        (lambda: SoftBody.cloth((0, 0), (2, 2), 1e-8), ValueError, "spacing.*50,000"),
    ],
)
def test_bad_input_is_named(make, error, word):
    with pytest.raises(error, match=word):
        make()


def test_a_pin_to_another_worlds_body_is_refused_and_changes_nothing():
    world, rope = World(), MAKERS[2]()
    rope.pin(0, World().add_body(Circle(1)))
    with pytest.raises(ValueError, match="another world"):
        world.add(rope)
    assert world.soft_bodies == ()
    rope.unpin(0)
    assert world.add(rope).pins == {}


def test_absurd_gravity_gives_no_nan():
    world = World()
    bodies = [world.add(make()) for make in MAKERS]
    world.gravity = (0, -1e300)
    run(world, 3)
    assert all(np.isfinite([body.positions, body.velocities]).all() for body in bodies)


@pytest.mark.parametrize("dt", [1e-12, 2.0])
def test_any_time_step_is_stable(dt):
    world = busy()
    world.step(dt)
    run(world, 5)
    assert all(np.abs(soft.velocities).max() < 30 for soft in world.soft_bodies)
    assert all(np.abs(soft.positions - 2).max() < 2 for soft in world.soft_bodies)


@pytest.mark.parametrize("index", range(4))
def test_removing_one_leaves_the_others_as_if_it_had_never_been(index):
    worlds = World(), World()
    for world in worlds:
        world.add_walls((0, 0), (4, 4))
        for number, make in enumerate(MAKERS):
            if number != index or world is worlds[0]:
                world.add(make()).pin(1)
    gone = worlds[0].soft_bodies[index]
    worlds[0].remove(gone)
    for world in worlds:
        world.soft_bodies[-1].cut((0, 1.5), (3, 1.5))
        run(world, 30)
    assert bits(worlds[0]) == bits(worlds[1])
    with pytest.raises(RemovedError):
        _ = gone.positions


def test_snapshots_pickles_and_copies_continue_to_the_bit():
    world = busy()
    state, twins = world.snapshot(), [pickle.loads(pickle.dumps(world)), copy.deepcopy(world)]
    run(world, 60)
    expected, first = bits(world), world.soft_bodies[0]
    world.remove(first)
    late = world.add(MAKERS[1]())
    world.restore(state)
    assert late.removed
    assert world.soft_bodies[0] is first
    for twin in (world, *twins):
        run(twin, 60)
        assert bits(twin) == expected


def test_arrays_carry_the_whole_model():
    world, other = busy(), World()
    other.add_walls((0, 0), (4, 4))
    other.add_body(Box(0.4, 0.4), position=world.bodies[4].position, angle=world.bodies[4].angle)
    twins = dict(zip(world.bodies, other.bodies, strict=True))
    for soft in world.soft_bodies:
        values = soft_values(soft, SoftBody)
        values["holders"] = [twins[body] for body in values["holders"]]
        add_soft(other, SoftBody, dict(values))
        twin = other.soft_bodies[-1]
        again = soft_values(twin, SoftBody)
        assert all(np.array_equal(again[name], value) for name, value in values.items())
        assert (twin.area, twin.torn) == (soft.area, soft.torn)


@cases(150)
@given(st.data())
def test_damaged_arrays_are_refused_or_harmless(data):
    index, world = data.draw(st.integers(0, 3)), World()
    source = world.add(MAKERS[index]())
    source.pin(0)
    arrays = soft_values(source, SoftBody)
    name = data.draw(
        st.sampled_from(sorted(k for k in arrays if isinstance(arrays[k], np.ndarray)))
    )
    value = data.draw(st.sampled_from([-2, 0, 1, 10**6, 2**40, 1e300, math.nan, "cut", "drop"]))
    if value == "drop":
        del arrays[name]
    elif value == "cut":
        arrays[name] = arrays[name][:-1]
    elif arrays[name].size:
        arrays[name] = arrays[name].astype(np.result_type(arrays[name], type(value)))
        arrays[name].flat[data.draw(st.integers(0, arrays[name].size - 1))] = value
    world.remove(source)
    try:
        add_soft(world, SoftBody, arrays)
    except ValueError:
        assert world.soft_bodies == ()
        return
    world.step()
    assert np.isfinite(world.soft_bodies[0].positions).all()
