"""Constructor arguments that are properties too: checked, readable, and changed live."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, Protocol, Self, TypeVar, overload

from carom import checks
from carom.api.body import Body
from carom.engine.state.records import NONE
from carom.geometry import ranges
from carom.geometry.vec2 import Vec2
from carom.host.core import Core
from carom.host.handle import Handle

T = TypeVar("T")
Values = Mapping[str, Any]


class Configurable(Protocol):
    """What a class with a `Property` provides."""

    @property
    def _settings(self) -> Values: ...

    def _change(self, name: str, value: Any) -> None: ...


class Property(Generic[T]):
    """A setting that can be read, and changed live. `check(name, value)` gives what is kept."""

    def __init__(self, check: Callable[[str, Any], T], doc: str | None = None) -> None:
        self.check, self.__doc__ = check, doc

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, thing: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, thing: Configurable, owner: type | None = None) -> T: ...
    def __get__(self, thing: Configurable | None, owner: type | None = None) -> Any:
        return self if thing is None else thing._settings[self.name]

    def __set__(self, thing: Configurable, value: object) -> None:
        thing._change(self.name, self.check(self.name, value))


def optional(check: Callable[[str, Any], T]) -> Callable[[str, Any], T | None]:
    return lambda name, value: None if value is None else check(name, value)


def vector(name: str, value: object) -> Vec2:
    return Vec2(*checks.pair(name, value))


def place(name: str, value: object) -> Vec2 | Body:
    """A point, or a body to follow."""
    if isinstance(value, Body):
        if value.removed:
            value._raise_removed()
        return value
    if not checks.is_row(value):
        raise TypeError(f"{name} must be a pair of numbers or a Body, not {checks.shown(value)}")
    return ranges.point(name, value)


class ConfigurableHandle(Handle):
    """Its `_details` map the names of its settings to their values, and are replaced whole."""

    __slots__ = ()
    _details: Values

    def __init__(self, **values: object) -> None:
        self._slot = NONE
        self._details = {
            name: getattr(type(self), name).check(name, value) for name, value in values.items()
        }
        self._check(self._details)

    def __repr__(self) -> str:
        shown = [f"{name}={checks.shown(value)}" for name, value in self._details.items()]
        return f"<{type(self).__name__} {', '.join(shown[:4])}>"

    @property
    def _settings(self) -> Values:
        if not self._slot and self.removed:
            self._raise_removed()
        return self._details

    def _check(self, values: Values) -> None:
        """Refuse settings that are wrong together."""

    def _rewrite(self, old: Values) -> None:
        """Bring its rows up to date with its settings."""
        raise NotImplementedError

    def _needs(self) -> tuple[Body, ...]:
        position = self._details.get("position")
        return (position,) if isinstance(position, Body) else ()

    def _body_slot(self, core: Core) -> int:
        """The row of the body that it follows, if any."""
        bodies = self._needs()
        return core.check_own("position", bodies[0], Body) if bodies else NONE

    def _change(self, name: str, value: object) -> None:
        if self.removed:
            self._raise_removed()
        self._check({**self._details, name: value})
        if not self._slot:
            self._details = {**self._details, name: value}
            return
        core = self._core
        with core.lock:
            old = self._details
            if old[name] == value:  # so that setting it every frame wakes nothing
                return
            if isinstance(value, Body):
                core.check_own(name, value, Body)
            for body in self._needs():
                core.dependents[body].pop(self)
            self._details = {**old, name: value}
            core.register(self)
            self._rewrite(old)
