"""What shapes, materials, filters and looks have in common."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

Kind = TypeVar("Kind", bound="Value")
put = object.__setattr__
"""How a value sets its own attributes, while it is being made."""


class Value:
    """An immutable object that is defined by the arguments it was made with.

    A subclass names those in `_arguments`, and keeps each as an attribute.
    """

    __slots__ = ()
    _arguments: ClassVar[tuple[str, ...]]

    def _key(self) -> tuple[object, ...]:
        return tuple([getattr(self, name) for name in self._arguments])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value) or type(other) is not type(self):
            return NotImplemented
        return other is self or other._key() == self._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        parameters = inspect.signature(type(self)).parameters
        parts = []
        for name in self._arguments:
            value, parameter = getattr(self, name), parameters.get(name)
            if parameter is not None and parameter.default is parameter.empty:
                parts.append(_brief(value))
            elif parameter is None or value != parameter.default:
                parts.append(f"{name}={_brief(value)}")
        return f"{type(self).__name__}({', '.join(parts)})"

    if not TYPE_CHECKING:  # Seeing __setattr__, a type checker would allow any misspelt name.

        def __setattr__(self, name, value):
            raise AttributeError(f"cannot set {name!r}: a {type(self).__name__} is immutable")

        def __delattr__(self, name):
            raise AttributeError(f"cannot delete {name!r}: a {type(self).__name__} is immutable")

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    # Derived attributes are pickled too, so that a copy has the very same bits.
    def __getstate__(self) -> dict[str, Any]:
        names = [name for cls in type(self).__mro__ for name in vars(cls).get("__slots__", ())]
        return {name: getattr(self, name) for name in names if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            put(self, name, value)


def arguments(value: Value) -> dict[str, Any]:
    """What would make it again, by name."""
    return {name: getattr(value, name) for name in value._arguments}


def replaced(value: Kind, changes: Mapping[str, Any]) -> Kind:
    """The value with some of its arguments changed."""
    return type(value)(**{**arguments(value), **changes})


def _brief(value: object) -> str:
    """A repr with no needless `.0`, vectors as plain pairs, and long outlines cut short."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if not isinstance(value, tuple):
        return repr(value)
    if value and not isinstance(value[0], tuple):
        return f"({', '.join(map(_brief, value))})"
    if len(value) > 8:
        return f"[{', '.join(map(_brief, value[:3]))}, ... {len(value) - 3} more]"
    return f"[{', '.join(map(_brief, value))}]"
