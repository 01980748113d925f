"""Edits, with undo and redo, and the scene as it was built.

An edit made while the world stands still is *building*: it also goes into the start, the snapshot
that Reset goes back to. One made while the world runs is play, which Reset leaves behind.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from carom import Body, Grab, Rod, Rope, Snapshot, World
from carom.sandbox.blueprint import Blueprint, Settings, Thing, assign, settings_of, things_in

if TYPE_CHECKING:
    from carom.sandbox.graph import Graph
    from carom.sandbox.session import Session

_BUDGET = 128 * 2**20  # bytes of snapshots for undo, beyond which the oldest go
_MAX_STEPS = 500
_POSE = ("position", "angle")

Kind = TypeVar("Kind", bound=Thing)


class _State(NamedTuple):
    """What undo goes back to."""

    present: Snapshot
    start: Snapshot
    start_time: float
    version: int
    selection: list[Thing]
    graphs: list[Graph]


@dataclass
class _Edit:
    """An edit in the making."""

    before: _State
    time: float
    revision: int
    traces: tuple[float, ...]
    things: list[Thing]
    watched: dict[Thing, Settings] = field(default_factory=dict)
    actions: list[Callable[[], object]] = field(default_factory=list)
    only_actions: bool = False  # whether repeating them repeats all of it


class Editor:
    """Every change that the user makes to a session's world goes between `begin` and `commit`."""

    def __init__(self, session: Session) -> None:
        self._session, self._world = session, session.world
        self._edit: _Edit | None = None
        self._undo: list[_State] = []
        self._redo: list[_State] = []
        self._last_topic = ""
        self._versions = count(1)
        self._version = self._saved_version = 0
        self._played = False
        # Handles that stand for one thing, of which at most one is live at any time.
        self.aliases: dict[Thing, tuple[Thing, ...]] = {}

    @property
    def unsaved(self) -> bool:
        """Whether there is work that is in no file."""
        return self._version != self._saved_version

    def mark_saved(self) -> None:
        """Note that the work is in a file now."""
        self._saved_version, self._last_topic = self._version, ""

    def live(self, thing: Kind) -> Kind | None:
        """The handle that a thing has in the world as it is now, if it is there."""
        handles: Iterable[Any] = self.aliases.get(thing, [thing])
        return next((handle for handle in handles if not handle.removed), None)

    def alias(self, old: Thing, new: Thing) -> None:
        """Note that a new handle stands for the same thing as an old one."""
        handles = [*self.aliases.get(old, [old]), *self.aliases.get(new, [new])]
        self.aliases.update(dict.fromkeys(handles, tuple(dict.fromkeys(handles))))

    def begin(self) -> None:
        """Note how things stand."""
        world = self._world
        self._edit = _Edit(
            self._state(), world.time, world.revision, _traces(world), things_in(world)
        )

    def watch(self, things: Iterable[Thing]) -> None:
        """Call before changing the settings of things. Adding and removing need no such call."""
        for thing in things:
            if self._edit and thing not in self._edit.watched:
                self._edit.watched[thing] = settings_of(thing)

    def perform(self, action: Callable[[], object]) -> None:
        """Change the world as a whole, in a way that can be repeated on the start."""
        action()
        if self._edit:
            self._edit.actions.append(action)

    def set_each(self, things: list[Thing], assign_value: Callable[[Thing], object]) -> None:
        """Give things a value, as one edit. The start gets that value and no other.

        Copying what changed would not do: a new x would bring the present y along.
        """

        def action() -> None:
            for twin in map(self.live, things):
                if twin is not None:
                    assign_value(twin)

        whole = self._edit is None
        with self.change(building=True):
            assert self._edit is not None
            self._edit.only_actions = whole
            self.perform(action)

    def commit(self, *, building: bool = False, topic: str = "") -> None:
        """End the edit. Edits in a row on one `topic` are undone as one."""
        edit, self._edit = self._edit, None
        if edit is None:
            return
        session, world = self._session, self._world
        changes = {t: _changes(old, t) for t, old in edit.watched.items() if not t.removed}
        things, traces, still = things_in(world), _traces(world), world.time == edit.time
        # Motion shows an edit only if the world stood still. If it ran, a grab has come and gone.
        disturbed = traces != edit.traces if still else world.revision != edit.revision
        touched = disturbed or things != edit.things or any(changes.values()) or edit.actions
        if not touched and session.graphs == edit.before.graphs:
            return
        if not topic or topic != self._last_topic:
            self._push(edit.before)
        self._last_topic = topic
        building = (building or session.paused) and still
        if building or session.program.setup is not None:
            self._version = next(self._versions)
        if not touched:
            return
        known = set(edit.things)
        added = [t for t in things if t not in known and not isinstance(t, Grab)]
        if not building:
            self._played |= bool(added)
            return
        if world.time == session.timeline.times[0]:
            session.timeline.restart(world.snapshot(), world.time)
        else:
            self._repeat_on_start(edit, added, changes)
            session.timeline.keep_present()
            self._played |= traces[1:] != edit.traces[1:]  # water cannot be poured at the start too
        session.stepped = False
        if session.lab and (new := [t for t in added if t not in edit.watched]):
            session.selection = new

    def roll_back(self) -> None:
        """Give up the edit, and put back what it has changed."""
        edit, self._edit = self._edit, None
        if edit is not None:
            self._world.restore(edit.before.present)
            self._session.after_restore()

    @contextmanager
    def change(self, *, building: bool = False, topic: str = "") -> Iterator[None]:
        """One edit, which changes nothing if it raises. During another, it is part of that."""
        if self._edit is not None:
            yield
            return
        self.begin()
        try:
            yield
        except BaseException:
            self.roll_back()
            raise
        self.commit(building=building, topic=topic)

    def reset(self) -> None:
        """Go back to the scene as it was built. This can be undone too."""
        session = self._session
        if self._world.time != session.timeline.times[0] or self._played:
            self._push(self._state())
        if self._played:
            session.notify(
                "Reset leaves out what was added while it ran. "
                "To keep that, press Ctrl+Z and then Ctrl+R.",
                6,
            )
        self._played, self._last_topic = False, ""
        session.timeline.reset()
        session.after_restore()

    def start_here(self) -> None:
        """Take the world as it is now for the scene as it was built."""
        self._push(self._state())
        self._version, self._played = next(self._versions), False
        self._session.timeline.restart(self._world.snapshot(), self._world.time)
        self._session.notify("Reset now comes back to this moment.")

    def undo(self) -> None:
        """Pause at the moment before the last edit."""
        self._travel(self._undo, self._redo, "undo")

    def redo(self) -> None:
        """Take back the last undo."""
        self._travel(self._redo, self._undo, "redo")

    def _state(self) -> _State:
        session, timeline = self._session, self._session.timeline
        start = timeline.start, timeline.times[0]
        return _State(
            self._world.snapshot(), *start, self._version, session.selection, [*session.graphs]
        )

    def _push(self, state: _State) -> None:
        self._undo.append(state)
        self._redo.clear()
        size = state.present.nbytes + state.start.nbytes
        del self._undo[: -min(max(_BUDGET // size, 2), _MAX_STEPS)]

    def _travel(self, source: list[_State], other: list[_State], verb: str) -> None:
        session = self._session
        if not source:
            session.notify(f"There is nothing to {verb}.", 1.5)
            return
        other.append(self._state())
        state = source.pop()
        self._world.restore(state.present)
        self._version, self._last_topic = state.version, ""
        session.paused, session.selection, session.graphs = True, state.selection, [*state.graphs]
        session.timeline.restart(state.start, state.start_time)
        session.after_restore()
        if self._world.time != state.start_time:
            session.timeline.keep_present()

    def _repeat_on_start(
        self, edit: _Edit, added: list[Thing], changes: dict[Thing, Settings]
    ) -> None:
        """Make an edit of a later moment on the start too, where new things get other handles."""
        world, timeline = self._world, self._session.timeline
        removed = [thing for thing in edit.things if thing.removed]
        if edit.only_actions:
            removed, added, changes = [], [], {}
        blueprints = [Blueprint.of(thing) for thing in added]
        for blueprint in blueprints:
            source = blueprint.source
            if isinstance(source, Rod | Rope) and source.length <= source.distance * (1 + 1e-9):
                del blueprint.settings["length"]  # it is taut between its ends, wherever they start
        present = world.snapshot()
        world.restore(timeline.start)
        try:
            for thing in removed:
                if (twin := self.live(thing)) is not None:
                    world.remove(twin)
            for thing, settings in changes.items():
                if (twin := self.live(thing)) is not None:
                    assign(twin, settings)
            for blueprint in blueprints:
                if (twin := blueprint.make(world, self.live)) is not None:
                    self.alias(blueprint.source, twin)
            for action in edit.actions:
                action()
            timeline.start = world.snapshot()
        except ValueError as error:
            self._session.notify(
                f"Reset will leave this out, as it does not fit the start: {error}"
            )
        finally:
            world.restore(present)


def _traces(world: World) -> tuple[float, ...]:
    """What changes with the edits that add nothing, remove nothing and are not watched."""
    return world.kinetic_energy, *map(len, world.fluids)


def _changes(old: Settings, thing: Thing) -> Settings:
    now = settings_of(thing)
    names = [name for name in now if now[name] is not old[name] and now[name] != old[name]]
    if isinstance(thing, Body) and any(name in _POSE for name in names):
        names += _POSE
    return {name: now[name] for name in names}
