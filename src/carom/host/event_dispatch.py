"""Carries events from the kernels to `world.events` and to callbacks."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from carom import checks
from carom.engine.state.records import BEGAN, CANCELLED, ENDED
from carom.engine.step import HAS_BROKEN, HAS_HITS, HAS_TOUCHES
from carom.geometry.material import ALL
from carom.host.contact import Meeting
from carom.host.events import EventRows, Events, Hit, Touch
from carom.host.interrupts import Uninterrupted

if TYPE_CHECKING:
    from carom.api.body import Body
    from carom.api.joints.base import Joint
    from carom.host.core import Core

Callback = TypeVar("Callback", bound=Callable[..., object])
Event = TypeVar("Event", Touch, Hit, Meeting)
_TOPICS = {BEGAN: "begin", ENDED: "end"}


class Listener(NamedTuple):
    topic: str
    callback: Callable[..., object]
    between: tuple[int, int] | None = None  # categories


def check_between(value: Any) -> tuple[int, int] | None:
    if value is None:
        return None
    if not (checks.is_row(value) and hasattr(value, "__len__")):
        raise TypeError(f"between must be a pair of categories, not {checks.shown(value)}")
    if len(value) != 2:
        raise ValueError(f"between must be a pair of categories, not {checks.shown(value)}")
    first, second = (checks.integer("each category of between", bits, 1, ALL) for bits in value)
    return first, second


def deliveries(
    listeners: tuple[Listener, ...], topic: str, event: Event
) -> Iterator[tuple[Callable[..., object], Event]]:
    """Each callback that is to hear of an event, the world's first, and the event as it sees it."""
    own_a, own_b = event.a._listeners, event.b._listeners
    for wanted, callback, between in listeners + own_a:
        if wanted != topic:
            continue
        if between is None:
            yield callback, event
            continue
        a, b = event.shape_a.filter.category, event.shape_b.filter.category
        if a & between[0] and b & between[1]:
            yield callback, event
        elif b & between[0] and a & between[1]:
            yield callback, event._flipped()
    for wanted, callback, _ in own_b:
        if wanted == topic:
            yield callback, event._flipped()


def _copied(batches: list[EventRows]) -> list[EventRows]:
    return [batch._replace(data=batch.data.copy()) for batch in batches]


class EventDispatcher:
    """Callbacks are no part of a world's state, so `copy_out` leaves them behind."""

    def __init__(self) -> None:
        self.events = Events()
        self.pending: list[EventRows] = []  # ends caused by edits, which come with the next step
        self.listeners: tuple[Listener, ...] = ()
        self._topics: set[str] = set()  # those of `listeners`
        self.listening_bodies: weakref.WeakSet[Body] = weakref.WeakSet()
        self.has_listeners = False  # whether anything has ever listened
        self._queue: deque[tuple[str, EventRows, int]] = deque()

    def listen(
        self,
        topic: str,
        callback: Callback,
        body: Body | None = None,
        between: tuple[int, int] | None = None,
    ) -> Callback:
        if not callable(callback):
            raise TypeError(f"callback must be a function, not {checks.shown(callback)}")
        if body is None:
            self.listeners += (Listener(topic, callback, between),)
            self._topics.add(topic)
        else:
            body._listeners += (Listener(topic, callback),)
            self.listening_bodies.add(body)
        self.has_listeners = True
        return callback

    def forget(self, callback: object) -> None:
        def others(listeners: tuple[Listener, ...]) -> tuple[Listener, ...]:
            return tuple(listener for listener in listeners if listener.callback != callback)

        known = others(self.listeners) != self.listeners
        self.listeners = others(self.listeners)
        self._topics = {listener.topic for listener in self.listeners}
        for body in self.listening_bodies:
            known |= others(body._listeners) != body._listeners
            body._listeners = others(body._listeners)
        if not known:
            raise ValueError(f"callback {checks.shown(callback)} is not listening to this world")

    def note_edit(self, core: Core) -> None:
        """Call this after an edit that may end touches, while its rows still have their handles."""
        if core.memory.count("touches"):
            with Uninterrupted():
                self.pending.append(EventRows.drain_few(core, "touches"))

    def collect_events(self, core: Core, flags: int) -> None:
        if flags & HAS_TOUCHES:
            self.pending.append(EventRows.drain(core, "touches"))
        touches, self.pending = self.pending, []
        self.events._touches += touches
        if flags & HAS_HITS:
            self.events._hits.append(EventRows.drain(core, "hits"))
        if flags & HAS_BROKEN:
            self.note_broken(core)
        if self.has_listeners:
            wanted, by_body = self._topics, bool(self.listening_bodies)
            for batch in touches:
                topics = map(_TOPICS.get, batch.change_column())
                self._enqueue(batch, topics, wanted, by_body)
            if flags & HAS_HITS and (by_body or "hit" in wanted):
                batch = self.events._hits[-1]
                self._enqueue(batch, ["hit"] * len(batch.rows), wanted, by_body)

    def note_broken(self, core: Core) -> None:
        slots = set(core.memory.rows("joints.broken").tolist())
        for joint in core.handles_in("joints.rows"):
            if joint._slot in slots and not joint._details.broken:
                joint._details = joint._details._replace(broken=True)
                self.events._broken += (cast("Joint", joint),)
                core.revision += 1
        core.memory.resize("joints.broken", 0)

    def _enqueue(
        self, batch: EventRows, topics: Iterable[str | None], wanted: set[str], by_body: bool
    ) -> None:
        """The world listens for the `wanted` topics; `by_body` is whether any body listens."""
        heard = set()
        if by_body:
            ends = enumerate(zip(batch.rows["a"].tolist(), batch.rows["b"].tolist(), strict=True))
            bodies = batch.handles
            heard = {row for row, (a, b) in ends if bodies[a]._listeners or bodies[b]._listeners}
        for row, topic in enumerate(topics):
            if topic and (topic in wanted or row in heard):
                self._queue.append((topic, batch, row))

    def announce_step(self, dt: float) -> None:
        for topic, callback, _ in self.listeners:
            if topic == "step":
                callback(dt)

    def dispatch(self) -> None:
        """Run the callbacks. If one raises, the later events wait for the next step."""
        while self._queue:
            topic, batch, row = self._queue.popleft()
            if topic == "end" and batch.change_column()[row] == CANCELLED:  # with its begin
                continue
            event: Any = batch.hit(row) if topic == "hit" else batch.touch(row)
            if topic == "begin" and not (event.a._slot and event.b._slot):
                self._cancel_begin(batch, row)
                continue
            for callback, seen in deliveries(self.listeners, topic, event):
                if topic == "end" or (seen.a._slot and seen.b._slot):
                    callback(seen)

    def _cancel_begin(self, batch: EventRows, row: int) -> None:
        """Drop a begin that nobody will hear of, and its end with it."""
        batch.change_column()[row], touch = CANCELLED, batch.touch(row)
        for later in (batch, *self.pending):
            for end in later.changes(ENDED):
                if (later is not batch or end > row) and later.touch(end) == touch:
                    later.change_column()[end] = CANCELLED
                    return

    def copy_out(self) -> tuple[Any, ...]:
        events = self.events
        return list(events._hits), _copied(events._touches), events._broken, _copied(self.pending)

    def copy_in(self, state: tuple[Any, ...]) -> None:
        hits, touches, broken, pending = state
        self.events, self.pending = Events(), _copied(pending)
        self.events._hits, self.events._touches = list(hits), _copied(touches)
        self.events._broken = broken
        self._queue.clear()
