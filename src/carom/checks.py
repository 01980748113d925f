"""Validation of what users pass in.

Each check takes an argument's name and value, and returns the value in its plain form. The wrong
kind of thing is a TypeError, a wrong value of the right kind a ValueError; both name the argument
and the value. Checks run for every body made, so each tries the commonest input first.
"""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from math import inf, isfinite
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

# These can be iterated, but are never an ordered row of numbers.
_NOT_ROWS = (str, bytes, bytearray, Mapping, Set)
_PLAIN, _SEQUENCES, _ARRAY = (float, int), (tuple, list), np.ndarray


def shown(value: object) -> str:
    """A value as an error message quotes it: cut short if it is long."""
    short = reprlib.Repr()
    short.maxstring = short.maxother = 60
    try:
        return short.repr(value)
    except ValueError:  # Python refuses to print an int of thousands of digits.
        return f"a huge {type(value).__name__}"


def is_real(value: object) -> bool:
    """Whether a value is a real number. True and False are taken for mistakes."""
    if isinstance(value, np.ndarray | np.generic):
        return value.ndim == 0 and value.dtype.kind in "fiu"
    return isinstance(value, Real) and not isinstance(value, bool)


def is_row(value: Any) -> bool:
    """Whether a value holds items in an order, as a list, an array or a generator does."""
    if isinstance(value, _NOT_ROWS):
        return False
    try:
        iter(value)
    except TypeError:
        return False
    return True


def _float(name: str, value: Any) -> float:
    if type(value) not in _PLAIN and not is_real(value):
        raise TypeError(f"{name} must be a number, not {shown(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large: {shown(value)}") from None


def number(name: str, value: object) -> float:
    """A finite float."""
    result = value if type(value) is float else _float(name, value)
    if isfinite(result):
        return result
    raise ValueError(f"{name} must be finite, not {result}")


def positive(name: str, value: object) -> float:
    """A finite float above zero."""
    result = value if type(value) is float else _float(name, value)
    if 0.0 < result < inf:
        return result
    raise ValueError(f"{name} must be positive and finite, not {shown(value)}")


def non_negative(name: str, value: object) -> float:
    """A finite float that is zero or more."""
    result = value if type(value) is float else _float(name, value)
    if 0.0 <= result < inf:
        return result
    raise ValueError(f"{name} must be finite and not negative, not {shown(value)}")


def limit(name: str, value: object) -> float:
    """A float that is zero or more; infinity means no limit."""
    result = value if type(value) is float else _float(name, value)
    if result >= 0.0:
        return result
    raise ValueError(f"{name} must be zero or more (inf for no limit), not {shown(value)}")


def pair(name: str, value: Any) -> tuple[float, float]:
    """Any pair of finite numbers, as a plain tuple of floats."""
    if not isinstance(value, _SEQUENCES) and not (is_row(value) and hasattr(value, "__len__")):
        raise TypeError(f"{name} must be a pair of numbers, not {shown(value)}")
    if len(value) != 2:
        raise ValueError(f"{name} must be a pair of numbers, not {shown(value)}")
    x, y = value.tolist() if type(value) is _ARRAY else value
    if type(x) is float and type(y) is float and isfinite(x + y):
        return x, y
    if type(x) in _PLAIN and type(y) in _PLAIN and abs(x) < 1e308 and abs(y) < 1e308:
        return x * 1.0, y * 1.0
    try:
        return number(name, x), number(name, y)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be a pair of finite numbers, not {shown(value)}") from None


def flag(name: str, value: object) -> bool:
    """True or False; 1 and 0 will do."""
    if value is True or value is False:
        return value
    whole = isinstance(value, int | np.integer | np.bool_)
    if whole and value in (0, 1):
        return bool(value)
    raise (ValueError if whole else TypeError)(f"{name} must be True or False, not {shown(value)}")


def integer(name: str, value: object, low: float, high: float) -> int:
    """A whole number from `low` to `high`, both included."""
    if not (isinstance(value, int | np.integer) and is_real(value)):
        raise TypeError(f"{name} must be an integer, not {shown(value)}")
    result = int(value)
    if low <= result <= high:
        return result
    raise ValueError(f"{name} must be from {low} to {high}, not {shown(result)}")


def choice(name: str, value: object, options: Iterable[str]) -> str:
    """One of some words."""
    words = tuple(options)
    if isinstance(value, str) and value in words:
        return words[words.index(value)]
    message = f"{name} must be one of {', '.join(map(repr, words))}, not {shown(value)}"
    if isinstance(value, str):
        raise ValueError(message + suggestion(value, words))
    raise TypeError(message)


def instance(name: str, value: object, cls: type[T]) -> T:
    """An instance of a class."""
    if isinstance(value, cls):
        return value
    raise TypeError(f"{name} must be a {cls.__name__}, not {shown(value)}")


def numbers(name: str, value: Any, count: int) -> NDArray[np.float64]:
    """One finite number or `count` of them, as a new array of shape (count,)."""
    if not is_row(value):
        return np.full(count, number(name, value))
    result = _from_array(value)
    if result is None:
        result = np.array(_each(number, name, value), dtype=np.float64)
    if result.shape != (count,):
        raise ValueError(f"{name} must be a number or have shape ({count},), not {result.shape}")
    return all_finite(name, result)


def pairs(name: str, value: Any, count: int | None = None) -> NDArray[np.float64]:
    """Pairs of finite numbers, as a new array of shape (n, 2).

    With a `count` there must be that many, or a single pair to repeat.
    """
    wanted = "have shape (n, 2)" if count is None else f"be a pair or have shape ({count}, 2)"
    if not is_row(value):
        raise TypeError(f"{name} must {wanted}, not {shown(value)}")
    result = _from_array(value)
    if result is None:
        items = list(value)
        check = pair if any(map(is_row, items)) else number
        result = np.array(_each(check, name, items), dtype=np.float64)
    if result.shape == (0,):
        result = np.empty((0, 2))
    if count is not None and result.shape == (2,):
        return np.tile(pair(name, result.tolist()), (count, 1))
    if result.ndim != 2 or result.shape[1] != 2 or count not in (None, len(result)):
        raise ValueError(f"{name} must {wanted}, not {result.shape}")
    return all_finite(name, result)


def all_within(name: str, array: NDArray[Any], low: float, high: float) -> None:
    """Refuse an array with any value outside a range."""
    bad = ~((array >= low) & (array <= high))
    if bad.any():
        row = np.argwhere(bad)[0, 0]
        raise ValueError(f"{name}[{row}] must be from {low:g} to {high:g}, not {array[row]}")


def _from_array(value: object) -> NDArray[np.float64] | None:
    """A copy of an array of numbers; None for whatever must be checked item by item."""
    if hasattr(value, "__array__") and not (
        hasattr(value, "mask") and np.ma.is_masked(value)  # Masked items are missing ones.
    ):
        array = np.asarray(value)
        if array.dtype.kind in "fiu":
            return np.array(array, dtype=np.float64, order="C")
    return None


def _each(check: Callable[[str, Any], object], name: str, items: Iterable[object]) -> list[object]:
    items = list(items)
    try:
        return [check(name, item) for item in items]
    except (TypeError, ValueError):  # only now is it worth naming each item
        pass
    return [check(f"{name}[{index}]", item) for index, item in enumerate(items)]


def all_finite(name: str, array: NDArray[np.float64]) -> NDArray[np.float64]:
    """An array with no NaN and no infinity."""
    finite = np.isfinite(array)
    if finite.all():
        return array
    index = np.argwhere(~finite)[0, 0]
    raise ValueError(f"{name}[{index}] must be finite, not {array[index].tolist()}")


def nearest(word: str, options: Iterable[str]) -> list[str]:
    """Up to three options that a word may be a misspelling of, likeliest first.

    >>> nearest("Statc", ["dynamic", "static", "kinematic"])
    ['static']
    """
    import difflib  # only mistakes need it, so no start pays for it

    spellings = {option.casefold(): option for option in options}
    return [spellings[match] for match in difflib.get_close_matches(word.casefold(), spellings)]


def suggestion(word: str, options: Iterable[str]) -> str:
    """A did-you-mean to end a message with, or nothing if no option is near."""
    matches = nearest(word, options)
    return f"; did you mean {matches[0]!r}?" if matches else ""


def unknown_keyword(where: str, word: str, options: Iterable[str]) -> TypeError:
    """The error for a keyword that the function named `where` does not take."""
    call = where if where.endswith(")") else f"{where}()"
    return TypeError(
        f"{call} got an unexpected keyword argument {word!r}{suggestion(word, options)}"
    )
