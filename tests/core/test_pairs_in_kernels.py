"""Pairs of numbers cross into and out of kernels as they would through `checks.pair` and `Vec2`."""

import gc
import math
import sys

import numpy as np
import pytest

from carom import Circle, Vec2, World, checks

GOOD = [
    *((1.5, -2.0), (-1, -1), (3, 0.5), (2**63, -(2**70)), (2**53 + 1, 0), (1.7e308, 1.7e308)),
    *(Vec2(1.0, 2.0), [1.0, 2], np.array([1.0, 2.0]), (np.float32(0.1), np.int8(2)), range(2)),
]
BAD = [
    *((), (1.0,), (1.0, 2.0, 3.0), (math.nan, 0.0), (0.0, -math.inf), (True, 0), (0, 10**400)),
    *(("1", 2), (1, None), (1j, 0), "ab", None, 1.0, {1, 2}, np.zeros((2, 2)), iter((1, 2))),
]


@pytest.fixture
def body():
    return World().add_body(Circle(1))


@pytest.mark.parametrize("pair", GOOD)
def test_any_pair_arrives_as_its_floats(body, pair):
    body.apply_force(pair)
    assert body.force == tuple(map(float, pair))


@pytest.mark.parametrize("pair", BAD)
def test_a_bad_pair_is_refused_by_its_name(body, pair):
    calls = {
        "force": lambda: body.apply_force(pair),
        "start": lambda: body.world.raycast(pair, (0, 0)),
        "end": lambda: body.world.raycast((0, 0), pair),
    }
    for name, call in calls.items():
        with pytest.raises((TypeError, ValueError)) as expected:
            checks.pair(name, pair)
        with pytest.raises(expected.type) as found:
            call()
        assert str(found.value) == str(expected.value)
    assert body.force == (0, 0)


def test_vec2_has_the_layout_of_the_tuples_that_kernels_turn_into_one():
    assert (Vec2.__basicsize__, Vec2.__itemsize__) == (tuple.__basicsize__, tuple.__itemsize__)
    assert Vec2.__dictoffset__ == Vec2.__weakrefoffset__ == 0


def test_no_reference_is_lost_or_leaked(body):
    number = float("1.25")
    watched = Vec2, number, (number, 0), [number, 0]
    assert body.position == (0, 0)  # the library's first vector keeps a reference to the class
    gc.collect()
    before = list(map(sys.getrefcount, watched))
    for _ in range(100):
        body.apply_force(watched[2])
        body.apply_force(watched[3])
        assert body.position == (0, 0)
    assert list(map(sys.getrefcount, watched)) == before
