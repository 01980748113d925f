"""`Handle`: the base of every object that stands for rows of a world."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from carom.engine.state.records import NONE
from carom.errors import RemovedError

if TYPE_CHECKING:
    from carom.api.world import World
    from carom.geometry.material import Filter
    from carom.host.core import Core


class Handle:
    """Anything that lives in a world.

    All of its state is in the world's tables or in the immutable `_details`, so snapshots and
    copies need no code of their own for it.
    """

    __slots__ = ("__weakref__", "_core", "_details", "_slot")
    _kernels: ClassVar[tuple[Any, ...]] = ()
    """The optional kernels that a step needs for this kind of thing."""
    _table: ClassVar[str] = ""
    """The table that its slot refers to, for `Core.handles_in`."""

    _core: Core
    _details: Any
    _slot: int  # its row, or any number but NONE while it is in the world

    @property
    def removed(self) -> bool:
        """Whether it has left its world, by `remove` or by `restore`."""
        return self._slot == NONE and hasattr(self, "_core")

    @property
    def world(self) -> World:
        """The world that it was added to."""
        if not hasattr(self, "_core"):
            self._raise_removed()
        return self._core.world

    def _raise_removed(self) -> NoReturn:
        if self.removed:
            raise RemovedError(f"{self!r} has been removed from its world")
        raise ValueError(f"{self!r} is in no world yet; pass it to world.add")

    def _live_core(self) -> Core:
        if not self._slot:
            self._raise_removed()
        return self._core

    def _enter(self, core: Core) -> int:
        """Check that it can join, then write its rows. Returns its slot."""
        raise NotImplementedError

    def _leave(self) -> None:
        """Free its rows."""

    def _needs(self) -> tuple[Handle, ...]:
        """The bodies or joints that it is removed with. They must not change while it is live."""
        return ()

    def _follow_filter(self, rules: Filter) -> None:
        """One of the bodies that it needs has been given a filter."""

    def __copy__(self) -> NoReturn:
        raise TypeError(f"{self!r} is a handle and cannot be copied; copy its world instead")
