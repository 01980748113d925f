import math
import pickle
from fractions import Fraction

import numpy as np
import pygame
import pytest

from carom import checks
from carom.errors import FormatError, RemovedError, RunawayError

SCALAR_CHECKS = [checks.number, checks.positive, checks.non_negative, checks.limit]


@pytest.mark.parametrize("check", SCALAR_CHECKS)
@pytest.mark.parametrize(
    "value", [2, 2.0, np.float32(2), np.float64(2), np.uint8(2), np.array(2.0), Fraction(2)]
)
def test_any_real_number_becomes_a_plain_float(check, value):
    result = check("mass", value)
    assert (type(result), result) == (float, 2.0)


@pytest.mark.parametrize("check", SCALAR_CHECKS)
@pytest.mark.parametrize(
    "value", ["1", b"1", True, np.True_, None, 1j, np.complex64(1), [1.0], np.ones(1)]
)
def test_what_is_no_number_is_a_type_error(check, value):
    with pytest.raises(TypeError, match="mass"):
        check("mass", value)


@pytest.mark.parametrize("check", SCALAR_CHECKS)
@pytest.mark.parametrize("value", [math.nan, -math.inf, pytest.param(10**5000, id="huge")])
def test_nan_and_huge_numbers_are_value_errors(check, value):
    with pytest.raises(ValueError, match="mass"):
        check("mass", value)


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        (checks.number, -1e308, math.inf),
        (checks.positive, 5e-324, 0),
        (checks.positive, 1e308, math.inf),
        (checks.non_negative, 0, -5e-324),
        (checks.non_negative, 1e308, math.inf),
        (checks.limit, math.inf, -1),
    ],
)
def test_each_range_ends_where_it_says(check, good, bad):
    assert check("speed", good) == good
    with pytest.raises(ValueError, match=f"speed.*{bad}"):
        check("speed", bad)


@pytest.mark.parametrize(
    "value",
    [(1, 2), [1.0, 2], np.array([1, 2]), (np.float32(1), 2), pygame.Vector2(1, 2), range(1, 3)],
)
def test_any_pair_becomes_a_plain_tuple_of_floats(value):
    result = checks.pair("at", value)
    assert (type(result), result, set(map(type, result))) == (tuple, (1, 2), {float})


@pytest.mark.parametrize(
    "value", ["12", b"12", {0: 1, 1: 2}, {1, 2}, 3, None, ("1", 2), (True, 0), np.eye(2)]
)
def test_what_is_no_pair_is_a_type_error(value):
    with pytest.raises(TypeError, match="velocity"):
        checks.pair("velocity", value)


@pytest.mark.parametrize("value", [(), (1, 2, 3), (0, math.nan), (math.inf, 0), (10**400, 0)])
def test_a_pair_is_two_finite_numbers(value):
    with pytest.raises(ValueError, match="velocity"):
        checks.pair("velocity", value)


def test_flags_are_booleans_or_bits():
    for value in (True, np.True_, 1, np.int8(1)):
        assert checks.flag("sleep", value) is True
    assert checks.flag("sleep", 0) is False
    for value in (2, "no", None, 1.0):
        with pytest.raises((TypeError, ValueError), match="sleep"):
            checks.flag("sleep", value)


def test_integers_are_whole_and_in_range():
    assert type(checks.integer("substeps", np.int64(4), 1, 4)) is int
    for value in (2.0, True, "2"):
        with pytest.raises(TypeError, match="substeps"):
            checks.integer("substeps", value, 1, 4)
    for value in (0, 5):
        with pytest.raises(ValueError, match=f"substeps must be from 1 to 4, not {value}"):
            checks.integer("substeps", value, 1, 4)


def test_a_misspelling_gets_the_nearest_word():
    kinds = ("dynamic", "static")
    assert checks.choice("kind", "static", kinds) == "static"
    with pytest.raises(ValueError, match=r"kind.*'Statik'; did you mean 'static'"):
        checks.choice("kind", "Statik", kinds)
    with pytest.raises(TypeError, match="kind"):
        checks.choice("kind", 0, kinds)
    assert checks.nearest("zzz", kinds) == []
    error = checks.unknown_keyword("add_body", "mas", ["mass", "angle"])
    assert isinstance(error, TypeError)
    assert str(error) == "add_body() got an unexpected keyword argument 'mas'; did you mean 'mass'?"


def test_instance_names_the_class_it_wants():
    assert checks.instance("name", "ball", str) == "ball"
    with pytest.raises(TypeError, match="name must be a str, not 3"):
        checks.instance("name", 3, str)


def test_one_value_stands_for_all():
    assert checks.numbers("angles", 2, 3).tolist() == [2, 2, 2]
    assert checks.pairs("velocities", (1, 2), 2).tolist() == [[1, 2], [1, 2]]
    assert checks.pairs("velocities", np.array([1, 2]), 0).shape == (0, 2)
    assert checks.pairs("positions", []).shape == (0, 2)


def test_rows_may_be_any_iterable_of_vectors():
    assert checks.pairs("at", enumerate([5, 6])).tolist() == [[0, 5], [1, 6]]
    assert checks.pairs("at", [pygame.Vector2(1, 2)]).tolist() == [[1, 2]]
    assert checks.numbers("masses", range(3), 3).tolist() == [0, 1, 2]


@pytest.mark.parametrize("source", [np.eye(3, 2), np.eye(2, 3).T, np.eye(3, 2, dtype=np.int8)])
def test_arrays_come_back_as_contiguous_copies(source):
    for given, result in [
        (source, checks.pairs("positions", source, 3)),
        (source[:, 0], checks.numbers("angles", source[:, 0], 3)),
    ]:
        assert result.dtype == np.float64
        assert result.flags.c_contiguous
        assert not np.shares_memory(result, source)
        assert np.array_equal(result, given)


@pytest.mark.parametrize("convert", [list, np.array])
def test_the_first_bad_index_is_named(convert):
    with pytest.raises(ValueError, match=r"masses\[1\].*nan"):
        checks.numbers("masses", convert([1, math.nan, math.inf]), 3)
    with pytest.raises(ValueError, match=r"positions\[2\].*inf"):
        checks.pairs("positions", convert([(0, 0), (1, 1), (0, math.inf)]))


@pytest.mark.parametrize(
    "value",
    [
        np.zeros((2, 3)),
        np.zeros((1, 2)),
        np.zeros((3, 2, 1)),
        np.zeros((3, 2), complex),
        np.zeros((3, 2), bool),
        np.ma.masked_equal(np.eye(3, 2), 1),
        [(0, 0), (1,), (2, 2)],
        [("0", "0")] * 3,
        [1.0],
        [],
        "abc",
        None,
    ],
)
@pytest.mark.filterwarnings("ignore:.*masked element")
def test_a_wrong_array_is_refused(value):
    for check in (checks.numbers, checks.pairs):
        with pytest.raises((TypeError, ValueError), match="rows"):
            check("rows", value, 3)


def test_a_lone_pair_is_no_list_of_pairs():
    with pytest.raises(ValueError, match=r"positions must have shape \(n, 2\)"):
        checks.pairs("positions", (1, 2))


def test_errors_survive_pickling():
    error = pickle.loads(pickle.dumps(RunawayError("too fast", ["ball"])))
    assert (type(error), str(error), error.bodies) == (RunawayError, "too fast", ("ball",))
    assert issubclass(FormatError, ValueError)
    assert issubclass(RemovedError, RuntimeError)
