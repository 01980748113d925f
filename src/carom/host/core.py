"""What a world and its handles share: the tables, and which Python object each row belongs to."""

from __future__ import annotations

import os
import threading
import weakref
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.engine.solver.scheduler import Scheduler
from carom.engine.state.records import NONE, UNTIMED
from carom.engine.state.world import LAYOUT, State
from carom.host.event_dispatch import EventDispatcher
from carom.host.handle import Handle
from carom.host.handle_table import HandleTable, LazyHandleTable
from carom.host.interrupts import Uninterrupted
from carom.host.reclaiming import RECLAIMER
from carom.host.startup import prepare
from carom.native.memory import Memory, MemoryCopy

if TYPE_CHECKING:
    from carom.api.body import Body
    from carom.api.lazy_bodies import LazyBodies
    from carom.api.world import World
    from carom.host.contact_control import ContactControl


class SnapshotData(NamedTuple):
    """A copy of all that a core holds."""

    memory: MemoryCopy
    handles: list[Handle]
    slots: list[int]
    details: list[Any]
    body_count: int  # the bodies come first
    handle_by_row: list[Any]
    shape_by_row: NDArray[np.object_]
    scale_by_row: NDArray[np.float64]
    events: tuple[Any, ...]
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
        if isinstance(core.lock, _Abandoned) or not core.read_lock.acquire(blocking=False):
            core.lock = core.read_lock = _Abandoned()
        else:
            core.read_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_busy_worlds)


class Core:
    """Hold `lock` while calling a kernel: a step runs without the GIL.

    `read_lock` is the same lock, for what changes nothing. Only that can be had in `on_contact`.
    """

    def __init__(
        self, world: World, y_down: bool, units_per_meter: float, threads: int | None
    ) -> None:
        prepare()
        self.world = world  # for `Handle.world`, and to make welds
        self.y_down, self.units_per_meter, self.threads = y_down, units_per_meter, threads
        self.read_lock: Any = threading.RLock()
        self.lock: AbstractContextManager[object] = self.read_lock
        self.control: ContactControl | None = None
        self.memory = Memory(State)
        RECLAIMER.track(self.memory)
        self.state = self.memory.handle
        self.scheduler = Memory(Scheduler)
        self.use_threads = 0  # whether the last step was worth sharing among threads
        self.handles: dict[Body, None] = {}  # the bodies that have handles, in order of creation
        self.pending_handles: list[LazyBodies] = []  # those with none yet, which are all younger
        self.non_bodies: dict[Handle, None] = {}
        self.dependents: dict[Handle, dict[Handle, None]] = {}
        self.unshared: set[Handle] = set()  # no snapshot has their details, which may be edited
        self.events = EventDispatcher()
        self._handle_by_row = HandleTable()
        self.shared_with_events = False  # whether events refer to the three tables by row
        self.shape_by_row = np.empty(0, object)  # by shape row: the user's shape, and its scale
        self.scale_by_row = np.empty(0)
        self.revision = 0
        self.in_step = False
        self.has_forces = False
        self.new_targets: set[int] = set()  # the rows whose `target_time` may be UNTIMED
        self.dt, self.speed = 1 / 60, 1.0
        self.accumulator = self.dropped = 0.0  # time that `advance` has yet to step, or never will
        self.interpolation_alpha = 1.0  # how far drawing is from the last poses to the present ones
        for table in ("bodies", "shapes", "contacts", "vertices"):
            self.memory.resize(table, 1)
        self.memory.rows("bodies")["pose"]["rotation"] = (1.0, 0.0)
        self.refresh_views()
        _CORES.add(self)

    @property
    def bodies(self) -> dict[Body, None]:
        """In order of creation."""
        self.create_handles()
        return self.handles

    @property
    def handle_by_row(self) -> HandleTable:
        if self.pending_handles:
            self.create_handles()
        return self._handle_by_row

    @property
    def body_count(self) -> int:
        with self.read_lock:
            return self.memory.count("bodies") - 1 - self.memory.count("free_bodies")

    def create_handles(self) -> None:
        """Give every body its handle."""
        if not self.pending_handles:
            return
        with self.read_lock, Uninterrupted():
            by_row = self._handle_by_row
            for lazy in self.pending_handles:
                bodies = lazy.make_handles()
                for body in bodies:
                    by_row[body._slot] = body
                self.handles.update(dict.fromkeys(bodies))
            self.pending_handles = []

    def share_handle_table(self) -> HandleTable | LazyHandleTable:
        """The bodies by row as they are now, whatever is removed later."""
        self.shared_with_events = True
        return (
            LazyHandleTable(self, self._handle_by_row)
            if self.pending_handles
            else self._handle_by_row
        )

    def refresh_views(self) -> None:
        self.rows = self.memory.capacity_view("bodies")
        self.floats: Any = self.rows.view(np.float64).data  # the quickest way to one number
        self._handle_by_row.extend([None] * (len(self.rows) - len(self._handle_by_row)))
        self.shape_by_row = _grown(self.shape_by_row, len(self.memory.capacity_view("shapes")))
        self.scale_by_row = _grown(self.scale_by_row, len(self.shape_by_row))

    def make_room(self, bodies: int, shapes: int) -> None:
        """Grow tables here rather than in a kernel, so that views of them are always safe."""
        memory = self.memory
        if bodies <= memory.free_capacity("bodies") and shapes <= memory.free_capacity("shapes"):
            return
        moved = memory.reserve("bodies", memory.count("bodies") + bodies)
        if memory.reserve("shapes", memory.count("shapes") + shapes) or moved:
            self.refresh_views()

    def copy_on_write(self) -> None:
        """Call this before rows are freed, so that events still know what their rows were."""
        if self.shared_with_events:
            self._handle_by_row = HandleTable(self.handle_by_row)
            self.shape_by_row = self.shape_by_row.copy()
            self.scale_by_row = self.scale_by_row.copy()
            self.shared_with_events = False

    def check_own(self, name: str, thing: object, kind: type[Handle]) -> int:
        """The slot of an argument that must be live in this world."""
        if not isinstance(thing, kind):
            wanted = "a body, joint, field or the like" if kind is Handle else f"a {kind.__name__}"
            raise TypeError(f"{name} must be {wanted}, not {checks.shown(thing)}")
        slot = thing._slot or thing._raise_removed()
        if thing._core is not self:
            raise ValueError(f"{name} is {thing!r}, which belongs to another world")
        return slot

    def add(self, thing: Handle) -> None:
        """Write the rows of a new handle that is not a body, and make it live."""
        prepare(thing._kernels)
        with Uninterrupted():
            thing._slot = thing._enter(self)
            thing._core = self
            self.register(thing)
            self.revision += 1

    def remove(self, thing: Handle) -> None:
        """Free a handle's rows. Whatever depends on it must have gone already."""
        thing._leave()
        thing._slot = NONE
        self.unregister(thing)
        self.revision += 1

    def remove_lone_body(self, body: Body) -> None:
        """Remove a body that nothing depends on. Each part of that is safe to do twice."""
        try:
            self.remove(body)
        except KeyboardInterrupt:  # holding it off would take half of the whole call
            with Uninterrupted():
                self.remove(body)
            raise

    def handles_in(self, table: str) -> list[Any]:
        """Those that have a row in a table other than the bodies', in order of creation."""
        return [thing for thing in self.non_bodies if thing._table == table]

    def register(self, thing: Handle) -> None:
        """List a handle that is not a body."""
        self.non_bodies[thing] = None
        for body in thing._needs():
            self.dependents.setdefault(body, {})[thing] = None

    def unregister(self, thing: Any) -> None:
        self.handles.pop(thing, None)
        self.non_bodies.pop(thing, None)
        self.unshared.discard(thing)
        for body in thing._needs():
            self.dependents.get(body, {}).pop(thing, None)

    def set_bulk_bodies(self, slots: NDArray[np.integer[Any]]) -> NDArray[Any]:
        """Name the bodies of a bulk edit. Returns a `BodyEdit` row to fill in for each."""
        self.memory.resize("io.body_ids", len(slots))[:] = slots
        return self.memory.resize("io.body_edits", len(slots))

    def copy_out(self) -> SnapshotData:
        self.unshared.clear()
        handles: list[Handle] = [*self.bodies, *self.non_bodies]
        shapes = self.memory.count("shapes")
        return SnapshotData(
            self.memory.copy_out(),
            handles,
            [handle._slot for handle in handles],
            [handle._details for handle in handles],
            len(self.bodies),
            self.handle_by_row[: self.memory.count("bodies")],
            self.shape_by_row[:shapes].copy(),
            self.scale_by_row[:shapes].copy(),
            self.events.copy_out(),
            (self.interpolation_alpha, self.accumulator, self.dropped, self.dt, self.speed),
        )

    def copy_in(self, snapshot: SnapshotData) -> None:
        for kind in {type(handle) for handle in snapshot.handles[snapshot.body_count :]}:
            prepare(kind._kernels)
        with Uninterrupted():
            self._restore(snapshot)
            if self.control:
                self.control.update()

    def _restore(self, snapshot: SnapshotData) -> None:
        self.memory.copy_in(snapshot.memory)
        self.unshared.clear()
        for handle in (*self.bodies, *self.non_bodies):
            handle._slot = NONE
        for handle, slot, details in zip(
            snapshot.handles, snapshot.slots, snapshot.details, strict=True
        ):
            handle._core, handle._slot, handle._details = self, slot, details
        handles: list[Any] = snapshot.handles
        self.handles = dict.fromkeys(handles[: snapshot.body_count])
        self.non_bodies, self.dependents = {}, {}
        for thing in handles[snapshot.body_count :]:
            self.register(thing)
        self.events.copy_in(snapshot.events)
        self.interpolation_alpha, accumulator, self.dropped, self.dt, self.speed = snapshot.clock
        # From a callback, winding the accumulator back could keep `advance` from ever returning.
        self.accumulator = min(self.accumulator, accumulator) if self.in_step else accumulator
        self._handle_by_row = HandleTable(snapshot.handle_by_row)
        self.shape_by_row, self.scale_by_row = snapshot.shape_by_row, snapshot.scale_by_row
        self.refresh_views()
        self.revision += 1
        self.has_forces = True
        untimed = self.memory.rows("bodies")["target_time"] == UNTIMED
        self.new_targets = set(np.flatnonzero(untimed).tolist())

    def __getstate__(self) -> tuple[Any, ...]:
        with self.lock:
            return (
                self.world,
                self.y_down,
                self.units_per_meter,
                self.threads,
                LAYOUT,
                self.copy_out(),
            )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *arguments, layout, snapshot = state
        if layout != LAYOUT:
            raise ValueError("this world was pickled by another release of Carom")
        Core.__init__(self, *arguments)
        self.copy_in(snapshot)
