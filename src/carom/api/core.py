"""What a world and its handles share: the tables, and which Python object each row belongs to."""

from __future__ import annotations

import os
import threading
import weakref
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.interrupts import Uninterrupted
from carom.api.news import News
from carom.api.owners import Owners, Promised
from carom.api.startup import prepare
from carom.errors import RemovedError
from carom.native.memory import Image, Memory
from carom.rigid.crew import Crew
from carom.state.records import NONE
from carom.state.world import LAYOUT, State

if TYPE_CHECKING:
    from carom.api.body import Body
    from carom.api.brood import Brood
    from carom.api.world import World


class Member:
    """Anything that lives in a world.

    All of its state is in the world's tables or in the immutable `_details`, so snapshots and
    copies need no code of their own for it.
    """

    __slots__ = ("__weakref__", "_core", "_details", "_slot")
    _kernels: ClassVar[tuple[Any, ...]] = ()
    """The optional kernels that a step needs for this kind of thing."""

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
            self._gone()
        return self._core.world

    def _gone(self) -> NoReturn:
        if self.removed:
            raise RemovedError(f"{self!r} has been removed from its world")
        raise ValueError(f"{self!r} is in no world yet; pass it to world.add")

    def _live_core(self) -> Core:
        if not self._slot:
            self._gone()
        return self._core

    def _enter(self, core: Core) -> int:
        """Check that it can join, then write its rows. Returns its slot."""
        raise NotImplementedError

    def _leave(self) -> None:
        """Free its rows."""

    def _needs(self) -> tuple[Body, ...]:
        """The bodies whose removal removes it too. They must not change while it is live."""
        return ()

    def __copy__(self) -> NoReturn:
        raise TypeError(f"{self!r} is a handle and cannot be copied; copy its world instead")


class Roster(NamedTuple):
    """A copy of all that a core holds."""

    image: Image
    members: list[Member]
    slots: list[int]
    details: list[Any]
    body_count: int  # the bodies come first
    owners: list[Any]
    sources: NDArray[np.object_]
    scales: NDArray[np.float64]
    news: tuple[Any, ...]
    clock: tuple[float, ...]


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    result = np.empty(size, array.dtype)
    result[: len(array)] = array[:size]
    return result


class _Abandoned:
    """Stands for a lock whose holder did not survive a fork, and so will never finish."""

    def __enter__(self) -> NoReturn:
        raise RuntimeError("the process was forked while another thread was using this world")

    def __exit__(self, *_error: object) -> None:
        pass


_CORES: weakref.WeakSet[Any] = weakref.WeakSet()


def _abandon_busy_worlds() -> None:
    for core in _CORES:
        if isinstance(core.lock, _Abandoned) or not core.lock.acquire(blocking=False):
            core.lock = _Abandoned()
        else:
            core.lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_busy_worlds)


class Core:
    """Hold `lock` while calling a kernel: a step runs without the GIL."""

    def __init__(self, world: World, y_down: bool) -> None:
        prepare()
        self.world, self.y_down = world, y_down
        self.lock = threading.RLock()
        self.memory = Memory(State)
        self.state = self.memory.handle
        self.crew = Memory(Crew)
        self.large = 0  # whether the last step was worth sharing among threads
        self.hatched: dict[Body, None] = {}  # the bodies that have handles, in order of creation
        self.broods: list[Brood] = []  # those that have none yet, which are all younger
        self.others: dict[Member, None] = {}
        self.dependents: dict[Body, dict[Member, None]] = {}
        self.news = News()
        self._owners = Owners()
        self.lent = False  # whether events refer to `owners`, `sources` and `scales`
        self.sources = np.empty(0, object)  # by shape row: the user's shape, and its scale
        self.scales = np.empty(0)
        self.revision = 0
        self.in_step = False
        self.has_forces = False
        self.dt, self.speed = 1 / 60, 1.0
        self.backlog = self.dropped = 0.0  # time that `advance` has yet to step, or never will
        self.blend = 1.0  # how far drawing is from the last poses to the present ones
        for table in ("bodies", "shapes", "contacts", "vertices"):
            self.memory.resize(table, 1)
        self.memory.rows("bodies")["pose"]["rotation"] = (1.0, 0.0)
        self._look_again()
        _CORES.add(self)

    @property
    def bodies(self) -> dict[Body, None]:
        """In order of creation."""
        self.hatch()
        return self.hatched

    @property
    def owners(self) -> Owners:
        self.hatch()
        return self._owners

    @property
    def body_count(self) -> int:
        with self.lock:
            return self.memory.count("bodies") - 1 - self.memory.count("free_bodies")

    def hatch(self) -> None:
        """Give every body its handle."""
        if not self.broods:
            return
        with self.lock, Uninterrupted():
            owners = self._owners
            for brood in self.broods:
                bodies = brood.make_handles()
                for body in bodies:
                    owners[body._slot] = body
                self.hatched.update(dict.fromkeys(bodies))
            self.broods = []

    def lend_owners(self) -> Owners | Promised:
        """The bodies by row as they are now, whatever is removed later."""
        self.lent = True
        return Promised(self, self._owners) if self.broods else self._owners

    def _look_again(self) -> None:
        self.rows = self.memory.room("bodies")
        self.floats: Any = self.rows.view(np.float64).data  # the quickest way to one number
        self._owners.extend([None] * (len(self.rows) - len(self._owners)))
        self.sources = _grown(self.sources, len(self.memory.room("shapes")))
        self.scales = _grown(self.scales, len(self.sources))

    def make_room(self, bodies: int, shapes: int) -> None:
        """Grow tables here rather than in a kernel, so that views of them are always safe."""
        memory = self.memory
        if bodies <= memory.spare("bodies") and shapes <= memory.spare("shapes"):
            return
        moved = memory.reserve("bodies", memory.count("bodies") + bodies)
        if memory.reserve("shapes", memory.count("shapes") + shapes) or moved:
            self._look_again()

    def reclaim(self) -> None:
        """Call this before rows are freed, so that events still know what their rows were."""
        if self.lent:
            self._owners, self.lent = Owners(self.owners), False
            self.sources, self.scales = self.sources.copy(), self.scales.copy()

    def check_own(self, name: str, thing: object, kind: type[Member]) -> int:
        """The slot of an argument that must be live in this world."""
        if not isinstance(thing, kind):
            wanted = "a body, joint, field or the like" if kind is Member else f"a {kind.__name__}"
            raise TypeError(f"{name} must be {wanted}, not {checks.shown(thing)}")
        slot = thing._slot or thing._gone()
        if thing._core is not self:
            raise ValueError(f"{name} is {thing!r}, which belongs to another world")
        return slot

    def enrol(self, thing: Member) -> None:
        """List a member that is not a body."""
        self.others[thing] = None
        for body in thing._needs():
            self.dependents.setdefault(body, {})[thing] = None

    def strike_off(self, thing: Any) -> None:
        self.bodies.pop(thing, None)
        self.others.pop(thing, None)
        for body in thing._needs():
            self.dependents.get(body, {}).pop(thing, None)

    def choose(self, slots: NDArray[np.integer[Any]]) -> NDArray[Any]:
        """Name the bodies of a bulk edit. Returns a placement to fill in for each."""
        self.memory.resize("chosen", len(slots))[:] = slots
        return self.memory.resize("placements", len(slots))

    def copy_out(self) -> Roster:
        members: list[Member] = [*self.bodies, *self.others]
        shapes = self.memory.count("shapes")
        return Roster(
            self.memory.copy_out(),
            members,
            [member._slot for member in members],
            [member._details for member in members],
            len(self.bodies),
            self.owners[: self.memory.count("bodies")],
            self.sources[:shapes].copy(),
            self.scales[:shapes].copy(),
            self.news.copy_out(),
            (self.blend, self.backlog, self.dropped, self.dt, self.speed),
        )

    def copy_in(self, roster: Roster) -> None:
        for kind in {type(member) for member in roster.members[roster.body_count :]}:
            prepare(kind._kernels)
        with Uninterrupted():
            self._become(roster)

    def _become(self, roster: Roster) -> None:
        self.memory.copy_in(roster.image)
        for member in (*self.bodies, *self.others):
            member._slot = NONE
        for member, slot, details in zip(roster.members, roster.slots, roster.details, strict=True):
            member._core, member._slot, member._details = self, slot, details
        members: list[Any] = roster.members
        self.hatched = dict.fromkeys(members[: roster.body_count])
        self.others, self.dependents = {}, {}
        for thing in members[roster.body_count :]:
            self.enrol(thing)
        self.news.copy_in(roster.news)
        self.blend, backlog, self.dropped, self.dt, self.speed = roster.clock
        # From a callback, winding the backlog back could keep `advance` from ever returning.
        self.backlog = min(self.backlog, backlog) if self.in_step else backlog
        self._owners = Owners(roster.owners)
        self.sources, self.scales = roster.sources, roster.scales
        self._look_again()
        self.revision += 1
        self.has_forces = True

    def __getstate__(self) -> tuple[Any, ...]:
        with self.lock:
            return self.world, self.y_down, LAYOUT, self.copy_out()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        world, y_down, layout, roster = state
        if layout != LAYOUT:
            raise ValueError("this world was pickled by another release of Carom")
        Core.__init__(self, world, y_down)
        self.copy_in(roster)
