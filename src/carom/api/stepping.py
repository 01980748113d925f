"""The part of a world that moves time on."""

from __future__ import annotations

from collections.abc import Callable

from carom import checks
from carom.engine.edits.motion import clear_forces
from carom.engine.step import HAS_RUNAWAYS, IS_LARGE, step
from carom.errors import RunawayError
from carom.host.core import Core
from carom.host.events import Events, Hit, Touch
from carom.host.workers import step_with_help

SHORTEST_STEP, LONGEST_STEP = 1e-20, 1e18
LONGEST_FRAME = 0.25
MOST_STEPS_A_FRAME = 1_000_000
_WHOLE = 1 - 1e-6  # keeps rounding from making 144 frames of 1/144 s fall short of a second


def check_dt(value: object) -> float:
    dt = checks.positive("dt", value)
    if not SHORTEST_STEP <= dt <= LONGEST_STEP:
        raise ValueError(f"dt must be from {SHORTEST_STEP:g} to {LONGEST_STEP:g}, not {dt:g}")
    return dt


class Stepping:
    """A base of `World`."""

    __slots__ = ()
    _core: Core

    def step(self, dt: float | None = None) -> None:
        """Take one step, of the world's own `dt` by default.

        Raises:
            RunawayError: A body turned absurdly fast. It has been stopped, and the step is whole.
        """
        core = self._core
        if dt is None:
            dt = core.dt
        elif checks.non_negative("dt", dt):
            dt = check_dt(dt)
        with core.lock:
            self._open()
            try:
                if dt:
                    core.interpolation_alpha = 1.0
                    if core.events.has_listeners:
                        core.events.announce_step(dt)
                    self._take_step(dt)
            finally:
                core.in_step = False  # before any call, where Ctrl-C could strike
                self._close()

    def advance(self, elapsed: float) -> int:
        """Take the fixed steps that fit into `elapsed * speed` seconds; return how many.

        The rest is kept for the next call, so motion is the same at any frame rate. Of a long
        pause only 0.25 s is made up, and the rest is added to `dropped_time`, as are the steps
        that an exception leaves untaken.
        """
        elapsed = checks.non_negative("elapsed", elapsed)
        core, steps = self._core, 0
        with core.lock:
            speed = core.speed
            due = min(elapsed, LONGEST_FRAME) * speed
            if due > core.dt * MOST_STEPS_A_FRAME:
                raise ValueError(
                    f"elapsed * speed is {due:g} s, which is over a million steps of dt={core.dt:g}"
                )
            self._open()
            try:
                core.dropped += max(elapsed - LONGEST_FRAME, 0.0)
                core.accumulator += due
                while due and core.accumulator >= core.dt * _WHOLE:
                    dt = core.dt
                    if core.events.has_listeners:
                        core.events.announce_step(dt)
                    core.accumulator = max(core.accumulator - dt, (_WHOLE - 1) * core.dt)
                    steps += 1
                    self._take_step(dt)
            finally:
                core.in_step = False
                if due and core.accumulator >= core.dt * _WHOLE:  # an exception cut the frame short
                    untaken = (core.accumulator / core.dt + 1 - _WHOLE) // 1 * core.dt
                    core.accumulator -= untaken
                    core.dropped += untaken / speed
                if due:
                    core.interpolation_alpha = min(max(core.accumulator / core.dt, 0.0), 1.0)
                self._close()
        return steps

    def _open(self) -> None:
        core = self._core
        if core.in_step:
            raise RuntimeError("a world cannot be stepped from one of its own callbacks")
        core.events.events = Events()
        core.in_step = True

    def _close(self) -> None:
        core = self._core
        if core.has_forces:
            core.has_forces = clear_forces(core.state)

    def _take_step(self, dt: float) -> None:
        core, news = self._core, self._core.events
        try:
            flags = (
                step_with_help(core, dt)
                if core.use_threads
                else step(core.state, core.scheduler.handle, dt)
            )
            core.use_threads = flags & IS_LARGE
            if flags or news.pending:
                news.collect_events(core, flags)
        except BaseException:
            # Ctrl-C strikes as the kernel returns. Its touches can still come with the next step.
            news.note_edit(core)
            news.note_broken(core)
            raise
        runaways = ()
        if flags & HAS_RUNAWAYS:
            runaways = tuple(dict.fromkeys(core.handle_by_row.take(core.memory.rows("runaways"))))
        if news.has_listeners:
            news.dispatch()
        if runaways:
            names = ", ".join(map(repr, runaways[:3]))
            more = f" and {len(runaways) - 3} more" if len(runaways) > 3 else ""
            raise RunawayError(
                f"{names}{more} turned non-finite or absurdly fast, and had to be stopped; "
                "look at the forces, velocities and masses given, or remove it",
                runaways,
            )

    @property
    def dt(self) -> float:
        """The length of a fixed step, in seconds."""
        return self._core.dt

    @dt.setter
    def dt(self, value: float) -> None:
        core, dt = self._core, check_dt(value)
        with core.lock:
            if dt < min(core.accumulator, core.dt):  # a shorter step must not owe more steps
                core.accumulator *= dt / core.dt
            core.dt = dt

    @property
    def speed(self) -> float:
        """How fast `advance` runs: 1 is real time and 0 is a pause."""
        return self._core.speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._core.speed = checks.non_negative("speed", value)

    @property
    def time(self) -> float:
        """The seconds stepped so far."""
        return float(self._core.memory.fields["time"])

    @property
    def dropped_time(self) -> float:
        """The elapsed seconds that `advance` has given up on."""
        return self._core.dropped

    @property
    def events(self) -> Events:
        """What happened in the last `step` or `advance`."""
        return self._core.events.events

    def on_hit(self, callback: Callable[[Hit], object]) -> Callable[[Hit], object]:
        """Call `callback(hit)` after each step, for each impact. It may add and remove anything."""
        return self._core.events.listen("hit", callback)

    def on_begin(self, callback: Callable[[Touch], object]) -> Callable[[Touch], object]:
        """Call `callback(touch)` after each step, for each touch that began."""
        return self._core.events.listen("begin", callback)

    def on_end(self, callback: Callable[[Touch], object]) -> Callable[[Touch], object]:
        """Call `callback(touch)` after each step, for each touch that ended."""
        return self._core.events.listen("end", callback)

    def on_step(self, callback: Callable[[float], object]) -> Callable[[float], object]:
        """Call `callback(dt)` before every fixed step."""
        return self._core.events.listen("step", callback)

    def off(self, callback: Callable[..., object]) -> None:
        """Stop calling a callback, wherever in this world it was added."""
        self._core.events.forget(callback)
