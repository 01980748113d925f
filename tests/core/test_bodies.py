"""Conventions, mass properties and groups."""

import math

import invariants
import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from carom import Box, Capsule, Circle, Look, Material, Polygon, Segment, Vec2, World

ELL = Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 3), (0, 3)])


@pytest.fixture
def world():
    return World((0, 0))


def test_default_gravity_is_down_the_screen():
    assert World().gravity == (0, -9.81)
    assert World(y_down=True, units_per_meter=2).gravity == (0, 19.62)
    assert World.screen(8, 6).gravity == (0, 981)
    assert World.screen(8, 6, gravity=(1, 2)).gravity == (1, 2)


@pytest.mark.parametrize("pair", [tuple, list, np.array, np.float32, pygame.Vector2])
def test_any_pair_is_a_vector_and_comes_back_as_vec2(world, pair):
    body = world.add_body(Circle(1), position=pair((1, 2)))
    body.velocity = world.gravity = pair((3, 4))
    assert (body.position, body.velocity, world.gravity) == ((1, 2), (3, 4), (3, 4))
    for vector in (body.position, body.velocity, body.center_of_mass, world.momentum):
        assert (type(vector), type(vector.x)) == (Vec2, float)


def test_positive_angle_turns_x_towards_y_and_never_wraps(world):
    body = world.add_body(Box(1, 1), angle=math.pi / 2, angular_velocity=10)
    assert body.to_world((1, 0)) == approx((0, 1))
    for _ in range(60):
        world.step()
    assert body.angle == approx(math.pi / 2 + 10)


def test_every_keyword_reads_back_and_can_be_assigned(world):
    options = {
        "position": (1, 2),
        "angle": 3,
        "velocity": (4, 5),
        "angular_velocity": 6,
        "mass": 7,
        "linear_damping": 8,
        "angular_damping": 9,
        "gravity_scale": -1,
        "max_speed": 11,
        "material": Material(friction=0),
        "look": Look(color="red"),
        "name": "a",
        "data": [1],
    }
    made, changed = world.add_body(Circle(1), **options), world.add_body(Circle(1))
    for name, value in options.items():
        setattr(changed, name, value)
    for body in (made, changed):
        assert {name: getattr(body, name) for name in options} == options


def test_no_time_moves_nothing():
    world = World()
    world.add_bodies(Circle(1), [(0, 0), (0.5, 0)], velocities=(1, 1))
    before = invariants.motion(world)
    world.step(0)
    assert world.advance(0) == 0
    assert (invariants.motion(world), world.time) == (before, 0)


parts = st.tuples(
    st.booleans(), *[st.floats(0.1, 3)] * 3, st.tuples(*[st.floats(-5, 5)] * 2), st.floats(-3, 3)
)


@settings(max_examples=30)
@given(st.lists(parts, min_size=1, max_size=5), st.floats(-3, 3), st.booleans())
def test_compound_body_obeys_the_parallel_axis_theorem(parts, angle, piecemeal):
    shapes, masses, gyrations = [], [], []
    for is_round, width, height, density, center, tilt in parts:
        material = Material(density=density)
        box = Box(width, height, center, tilt, material=material)
        shapes.append(Circle(width, center, material=material) if is_round else box)
        masses.append(density * width * (math.pi * width if is_round else height))
        gyrations.append(width**2 / 2 if is_round else (width**2 + height**2) / 12)
    centers = np.array([part[4] for part in parts])
    center = np.average(centers, axis=0, weights=masses)
    inertia = np.dot(masses, gyrations + ((centers - center) ** 2).sum(axis=1))

    body = World().add_body(*([ELL] if piecemeal else shapes), position=(3, 4), angle=angle)
    if piecemeal:
        for shape in shapes:
            body.add_shape(shape)
        body.remove_shape(ELL)
    assert body.shapes == tuple(shapes)
    assert (body.mass, body.inertia) == approx((sum(masses), inertia))
    assert body.center_of_mass == approx(Vec2(*center).rotated(angle) + Vec2(3, 4))
    assert body.position == approx((3, 4))


def test_given_mass_scales_inertia_until_it_is_taken_back(world):
    body = world.add_body(Box(2, 4), mass=3)
    assert body.inertia == approx(3 * 20 / 12)
    body.mass = None
    assert (body.mass, body.inertia) == approx((8, 8 * 20 / 12))
    body.inertia = 5
    body.mass = 16
    assert body.inertia == approx(10)


def test_only_dynamic_bodies_have_finite_mass(world):
    body = world.add_body(Box(2, 1, (3, 0)), kind="static", material=Material(density=4))
    for kind, mass in [("kinematic", math.inf), ("dynamic", 8), ("static", math.inf)]:
        body.kind = kind
        assert (body.mass, body.position, body.bounds) == (mass, (0, 0), (2, -0.5, 4, 0.5))


def test_sensors_and_lines_weigh_nothing_beside_a_solid(world):
    body = world.add_body(Box(1, 1), Circle(5, (9, 0), sensor=True), Segment((0, 0), (0, 9)))
    assert (body.mass, body.center_of_mass) == (1, (0, 0))


def test_free_body_turns_about_its_centre_of_mass(world):
    body = world.add_body(Circle(1, (2, 0)), angular_velocity=math.pi)
    for _ in range(60):
        world.step()
    assert (*body.center_of_mass, *body.position) == approx((2, 0, 4, 0), abs=1e-9)
    assert world.kinetic_energy == approx(body.inertia * math.pi**2 / 2)


@pytest.mark.parametrize("masses", [None, [2, 3, 4]])
@pytest.mark.parametrize(
    "shapes", [[ELL], [Capsule((0, 0), (1, 1), 0.5), Circle(1, (3, 0))], [Segment((1, 0), (2, 1))]]
)
def test_group_is_the_bodies_that_a_loop_would_make(world, shapes, masses):
    places, scales, angles = [(0, 0), (20, 1), (40, 2)], [1, 0.5, 3], [0, 1, -2]
    group = world.add_bodies(
        shapes, places, scales=scales, angles=angles, masses=masses, velocities=(1, 2), name="x"
    )
    for i, body in enumerate(group):
        scaled = tuple(shape.scaled(scales[i]) for shape in shapes)
        model = World().add_body(
            *scaled, position=places[i], angle=angles[i], mass=masses and masses[i]
        )
        assert (body.shapes, body.velocity, body.name) == (scaled, (1, 2), "x")
        assert (group.masses[i], body.inertia) == approx((model.mass, model.inertia))
        assert group.centers_of_mass[i] == approx(model.center_of_mass)
        assert group.bounds[i] == approx(model.bounds)
    assert group.positions == approx(np.array(places))
    invariants.check(world)


@pytest.mark.parametrize(
    "name", ["positions", "velocities", "angles", "angular_velocities", "masses"]
)
def test_bulk_property_is_a_read_only_copy_that_takes_whole_arrays(world, name):
    group = world.add_bodies(ELL, [(0, 0), (9, 0)], velocities=(1, 0))
    before = getattr(group, name)
    assert before.dtype == np.float64
    with pytest.raises(ValueError, match="read-only"):
        before[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        before[:1] += 1
    exec(f"group.{name} += 2; group.{name} **= 2")
    assert getattr(group, name) == approx((before + 2) ** 2)


def test_removed_body_leaves_every_group_in_order(world):
    group = world.add_bodies(Circle(1), [(3 * i, 0) for i in range(5)])
    a, b, c, d, e = group
    middle = group[1:4]
    world.remove(c)
    late = world.add_body(Circle(1), kind="static")
    assert (list(group), list(middle)) == ([a, b, d, e], [b, d])
    assert (list(world.bodies), list(world.bodies.dynamic)) == ([a, b, d, e, late], [a, b, d, e])
    assert group.positions[:, 0].tolist() == [0, 3, 9, 12]
    b.kind = "kinematic"
    assert list(world.bodies.dynamic) == [a, d, e]


@pytest.mark.parametrize("order", [iter, reversed])
def test_iteration_is_over_a_copy(world, order):
    group = world.add_bodies(Circle(1), np.zeros((4, 2)))
    for body in order(world.bodies):
        world.remove(body)
        world.add_body(Circle(1))
    assert (len(group), len(world.bodies)) == (0, 4)


def test_empty_group_has_empty_arrays(world):
    group = world.add_bodies(Circle(1), [])
    group.positions += (1, 1)
    group.apply_forces((1, 0))
    assert (group.centers_of_mass.shape, group.angles.shape) == ((0, 2), (0,))
    assert (len(world.bodies), world.kinetic_energy, world.momentum) == (0, 0, (0, 0))
