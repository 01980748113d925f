import math
import pickle

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carom.geometry.vec2 import Vec2

finite = st.floats(allow_nan=False, allow_infinity=False)
modest = st.floats(-100, 100)
V = Vec2(3.0, 4.0)


def assert_vec2(result, expected):
    assert (type(result), result, set(map(type, result))) == (Vec2, expected, {float})


@pytest.mark.parametrize(
    "other", [Vec2(1, 2), (1, 2), [1, 2], np.float32([1, 2]), pygame.Vector2(1, 2)]
)
def test_any_pair_is_a_vector(other):
    assert_vec2(V + other, (4, 6))
    assert_vec2(V - other, (2, 2))
    assert tuple(other + V) == (4, 6)
    assert tuple(other - V) == (-2, -2)
    assert (V.dot(other), V.cross(other)) == (11, 2)


@pytest.mark.parametrize("two", [2, 2.0, np.float64(2), np.float32(2), np.int64(2)])
def test_numbers_scale_and_never_repeat(two):
    assert_vec2(V * two, (6, 8))
    assert_vec2(two * V, (6, 8))
    assert_vec2(V / two, (1.5, 2))


@pytest.mark.parametrize("other", [(), (1, 2, 3), [1], "ab", ("a", "b"), {1, 2}, 1, None])
def test_adding_what_is_no_pair_never_concatenates(other):
    with pytest.raises(TypeError):
        V + other
    with pytest.raises(TypeError):
        other + V


@pytest.mark.parametrize("other", [V, (1, 2), "2", None, 1j])
def test_only_a_number_scales(other):
    with pytest.raises(TypeError):
        V * other


def test_arrays_of_vectors_broadcast_in_place():
    rows = same = np.zeros((2, 2))
    rows += V
    assert rows is same
    assert (V + rows).tolist() == [[6, 8], [6, 8]]
    assert (V - rows).tolist() == [[0, 0], [0, 0]]
    assert (V * np.array([[1], [2]])).tolist() == [[3, 4], [6, 8]]


def test_it_is_an_immutable_tuple():
    assert_vec2(pickle.loads(pickle.dumps(tuple.__new__(Vec2, (3.0, 4.0)))), V)
    assert hash(V) == hash((3, 4))
    for name in ("x", "length", "z"):
        with pytest.raises(AttributeError):
            setattr(V, name, 1)


def test_lengths():
    assert (V.length, abs(V), -V, +V) == (5, 5, (-3, -4), V)
    assert V.with_length(10) == (6, 8)
    assert V.limited(2.5) == (1.5, 2)
    assert V.limited(5) == V.limited(math.inf) == V
    with pytest.raises(ValueError, match="max_length"):
        V.limited(-1)


def test_zero_stays_zero():
    zero = -Vec2(0.0, 0.0)
    assert zero.normalized() == zero.with_length(3) == zero.limited(0) == (0, 0)
    assert zero.angle == 0


@given(finite, finite)
def test_any_other_vector_normalizes(x, y):
    unit = Vec2(x, y).normalized()
    assert unit.length == pytest.approx(1 if x or y else 0, abs=1e-15)
    assert Vec2.from_angle(unit.angle) == pytest.approx(Vec2.from_angle(Vec2(x, y).angle))


@pytest.mark.parametrize("size", [5e-324, 1.7e308])
def test_the_extremes_normalize(size):
    assert Vec2(size, -size).normalized() == pytest.approx((0.5**0.5, -(0.5**0.5)))


@given(modest, modest, modest)
def test_rotation_is_complex_multiplication(x, y, angle):
    expected = complex(x, y) * math.e ** (1j * angle)
    assert complex(*Vec2(x, y).rotated(angle)) == pytest.approx(expected)
    assert complex(*Vec2.from_angle(angle, length=x)) == pytest.approx(x * math.e ** (1j * angle))
