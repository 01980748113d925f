"""Runs `on_contact` callbacks in mid-step, and tells the kernels who is listening."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, NamedTuple

from carom.engine.edits.listeners import flag_contacts, set_callbacks
from carom.engine.state.contact_control import DECIDES, HEARS_FIXED, IGNORED, STUCK
from carom.geometry.vec2 import Vec2
from carom.host.body_def import signed
from carom.host.contact import Contact, Decision, Meeting
from carom.host.event_dispatch import deliveries
from carom.host.events import scaled_shape
from carom.host.interrupts import Uninterrupted
from carom.host.startup import prepare
from carom.native.callback import Callback

if TYPE_CHECKING:
    from carom.api.body import Body
    from carom.host.core import Core

_CALLBACKS = {"contact": DECIDES | HEARS_FIXED, "begin": HEARS_FIXED, "end": HEARS_FIXED}


class Stick(NamedTuple):
    """Two bodies as they met."""

    a: Body
    b: Body
    local_a: Vec2
    local_b: Vec2
    angle: float  # of a, relative to b


class _NoEdits:
    """Stands for `Core.lock` while a step may call back: an edit would move rows under it."""

    def __init__(self, lock: threading.RLock) -> None:
        self._lock, self._stepper = lock, threading.get_ident()

    def __enter__(self) -> None:
        if threading.get_ident() == self._stepper:
            raise RuntimeError(
                "on_contact runs in mid-step, when the world can be read but not changed, stepped "
                "or copied; do this in on_hit or on_begin"
            )
        self._lock.acquire()

    def __exit__(self, *_error: object) -> None:
        self._lock.release()


class ContactControl:
    """A world gets one with its first callback that the kernels must know of."""

    def __init__(self, core: Core) -> None:
        prepare((set_callbacks, flag_contacts))
        self._core, self._callback = core, Callback(self._decide)
        self._fields = core.memory.fields["control"]
        self._sticks: dict[frozenset[Body], Stick] = {}
        self._is_stale = True
        self.is_wanted = False  # whether there may be an `on_contact`

    def update(self, body: Body | None = None) -> None:
        """Call this when callbacks have changed: those of one body, or any."""
        core = self._core
        with core.read_lock, Uninterrupted():
            if core.lock is not core.read_lock:  # in mid-step
                self._is_stale = True
            elif body is None or self._is_stale:
                self._update_all()
            else:
                self._update_body(body)
            if not self._is_stale:
                core.events.note_edit(core)

    def _update_body(self, body: Body) -> None:
        callbacks = 0
        for listener in body._listeners:
            callbacks |= _CALLBACKS.get(listener.topic, 0)
        set_callbacks(self._core.state, body._slot, callbacks)
        self.is_wanted |= bool(callbacks & DECIDES)

    def _update_all(self) -> None:
        core = self._core
        pairs = [own.between or (0, 0) for own in core.events.listeners if own.topic == "contact"]
        core.memory.resize("control.pairs", len(pairs))[:] = [tuple(map(signed, p)) for p in pairs]
        self._is_stale, self.is_wanted = False, bool(pairs)
        live = {body._slot: body for body in core.events.listening_bodies if body._slot}
        for slot in sorted(live):
            self._update_body(live[slot])
        flag_contacts(core.state)

    def begin_step(self) -> None:
        self._callback.errors.clear()
        self._core.lock = _NoEdits(self._core.read_lock)
        self._fields["callback"] = self._callback.address

    def end_step(self) -> None:
        """Call this once the step's events have been collected."""
        self._fields["callback"] = 0
        if self._sticks:
            with Uninterrupted():
                sticks, self._sticks = self._sticks, {}
                for stick in sticks.values():
                    self._core.world._weld(stick)
        if self._is_stale:
            self.update()

    def raise_error(self) -> None:
        """Raise what a callback raised in the last step: an interrupt, or else the first error."""
        if errors := self._callback.errors:
            errors[:] = [min(errors, key=lambda error: isinstance(error, Exception))]
            raise errors.pop()

    def _decide(self) -> None:
        core, sign = self._core, -1.0 if self._core.y_down else 1.0
        a, b, *rows, point, normal, speed = self._fields["question"].item()
        _, friction, restitution, surface_speed = self._fields["answer"].item()
        handles = core.handle_by_row
        shape_a, shape_b = (scaled_shape(core.shape_by_row[r], core.scale_by_row[r]) for r in rows)
        where = Vec2(*point.tolist()), Vec2(*normal.tolist())
        meeting = Meeting(handles[a], handles[b], shape_a, shape_b, *where, speed)
        decision = Decision(friction, restitution, sign * surface_speed + 0.0)
        try:
            for callback, seen in deliveries(core.events.listeners, "contact", meeting):
                callback(Contact(seen, decision))
        finally:
            decision.is_open = False
            control = decision.changed | IGNORED * decision.ignored
            if decision.stuck and not decision.ignored:
                control |= STUCK
                self._note_stick(decision.stuck)
            surface = decision.friction, decision.restitution, sign * decision.surface_speed
            self._fields["answer"] = control, *surface

    def _note_stick(self, meeting: Meeting) -> None:
        a, b, point = meeting.a, meeting.b, meeting.point
        stick = Stick(a, b, a.to_local(point), b.to_local(point), a.angle - b.angle)
        self._sticks.setdefault(frozenset((a, b)), stick)


def callbacks_changed(core: Core, body: Body | None = None) -> None:
    with core.read_lock:
        core.control = core.control or ContactControl(core)
        core.control.update(body)
