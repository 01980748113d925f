"""What crosses between Python and kernels: vectors, arrays and errors."""

import pickle
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carom import Circle, Filter, Vec2, World
from carom.engine.queries.poses import origin_of

NUMBERS = st.floats(-100, 100)


@given(NUMBERS, NUMBERS, NUMBERS, NUMBERS, st.floats(0, 1 / 60))
def test_origin_is_where_it_was_put_wherever_the_centre_of_mass_is(x, y, angle, offset, elapsed):
    world = World((0, 0))
    body = world.add_body(Circle(1, (offset, 0)), position=(x, y), angle=angle, angular_velocity=3)
    assert body.position == pytest.approx((x, y), abs=1e-9)
    world.advance(1 / 60 + elapsed)
    arm = Vec2(offset, 0)
    assert body.position == pytest.approx(body.center_of_mass - arm.rotated(body.angle), abs=1e-9)
    drawn = body.center_of_mass - arm.rotated(body.interpolated_angle)
    assert body.interpolated_position == pytest.approx(drawn, abs=1e-9)
    assert world.bodies.positions.tolist() == [list(body.position)]
    assert world.bodies.interpolated_positions.tolist() == [list(body.interpolated_position)]


def test_vector_from_a_kernel_is_like_any_other_and_leaks_nothing():
    body = World().add_body(position=(1, 2))
    position = body.position
    assert type(position) is Vec2
    assert {Vec2(1, 2): "found"}[position] == "found"
    assert pickle.loads(pickle.dumps(position)) == (1, 2)
    before = sys.getallocatedblocks()
    for _ in range(10_000):
        position = body.position
    assert sys.getallocatedblocks() - before < 1000


@pytest.mark.parametrize("arguments", [(), (0, 0), (0, "one", 0.0), (0, 0, None)])
def test_kernel_refuses_arguments_of_the_wrong_kind(arguments):
    with pytest.raises((TypeError, ValueError)):
        origin_of(*arguments)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("name", ["starts", "ends"])
def test_ray_that_is_not_finite_is_named(name, bad):
    rays = {"starts": np.zeros((4, 2)), "ends": np.ones((4, 2))}
    rays[name][2, 1] = bad
    with pytest.raises(ValueError, match=rf"{name}\[2\] must be finite"):
        World().raycast_many(**rays)


def test_rays_are_read_from_arrays_of_any_layout():
    world = World()
    world.add_body(Circle(1), position=(5, 0))
    ends = np.array([(10.0, 0.0), (0.0, 10.0), (8.0, 0.0)])
    frozen = np.broadcast_to(np.zeros(2), (3, 2))
    for laid_out in (np.asfortranarray(ends), ends.repeat(2, axis=0)[::2], ends.astype(">f8")):
        assert world.raycast_many(frozen, laid_out).fractions.tolist() == [0.4, np.inf, 0.5]
    assert len(world.raycast_many((0, 0), np.empty((0, 2)))) == 0


def test_keywords_of_one_query_never_reach_the_next():
    world = World()
    ball = world.add_body(Circle(1), position=(5, 0))
    for keywords in ({"ignore": ball}, {"filter": Filter(mask=0)}):
        assert world.raycast((0, 0), (10, 0)).body is ball
        assert world.raycast((0, 0), (10, 0), **keywords) is None
    assert world.raycast((0, 0), (10, 0)).body is ball
