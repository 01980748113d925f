"""Fixed steps, and the accumulator behind `advance`."""

from __future__ import annotations

from carom import checks
from carom.engine.edits.forces import clear_forces, correct_velocities, forget_forces
from carom.engine.state.records import UNTIMED
from carom.engine.step import HAS_RUNAWAYS, IS_LARGE, step
from carom.errors import RunawayError
from carom.host.core import Core
from carom.host.events import Events
from carom.host.workers import step_in_parallel

SHORTEST_STEP, LONGEST_STEP = 1e-20, 1e18
LONGEST_FRAME = 0.25
MAX_STEPS_PER_FRAME = 1_000_000
_WHOLE = 1 - 1e-6  # keeps rounding from making 144 frames of 1/144 s fall short of a second


def check_dt(value: object) -> float:
    dt = checks.positive("dt", value)
    if not SHORTEST_STEP <= dt <= LONGEST_STEP:
        raise ValueError(f"dt must be from {SHORTEST_STEP:g} to {LONGEST_STEP:g}, not {dt:g}")
    return dt


def set_dt(core: Core, dt: float) -> None:
    with core.lock:
        if dt < min(core.accumulator, core.dt):  # a shorter step must not owe more steps
            core.accumulator *= dt / core.dt
        core.dt = dt


def step_once(core: Core, dt: float) -> None:
    """A `dt` of zero only clears the events and forces."""
    with core.lock:
        _begin(core)
        try:
            if dt:
                core.interpolation_alpha = 1.0
                if core.events.has_listeners:
                    core.events.announce_step(dt)
                _take_step(core, dt, True)
        finally:
            core.in_step = False  # before any call, where Ctrl-C could strike
            if core.has_forces:
                core.has_forces = clear_forces(core.state)


def advance(core: Core, elapsed: float) -> int:
    """Add time to the accumulator, and take the fixed steps that it then holds."""
    steps = 0
    with core.lock:
        speed = core.speed
        due = min(elapsed, LONGEST_FRAME) * speed
        if due > core.dt * MAX_STEPS_PER_FRAME:
            raise ValueError(
                f"elapsed * speed is {due:g} s, which is over a million steps of dt={core.dt:g}"
            )
        _begin(core)
        try:
            core.dropped += max(elapsed - LONGEST_FRAME, 0.0)
            core.accumulator += due
            if due and core.new_targets:
                _time_targets(core)
            while due and core.accumulator >= core.dt * _WHOLE:
                dt = core.dt
                if core.events.has_listeners:
                    core.events.announce_step(dt)
                core.accumulator = max(core.accumulator - dt, (_WHOLE - 1) * core.dt)
                steps += 1
                _take_step(core, dt, steps == 1)
        finally:
            core.in_step = False
            if due and core.accumulator >= core.dt * _WHOLE:  # an exception cut the frame short
                untaken = (core.accumulator / core.dt + 1 - _WHOLE) // 1 * core.dt
                core.accumulator -= untaken
                core.dropped += untaken / speed
            if due:
                core.interpolation_alpha = min(max(core.accumulator / core.dt, 0.0), 1.0)
            if core.has_forces:
                core.has_forces = clear_forces(core.state)
    return steps


def _time_targets(core: Core) -> None:
    """A new target is where its body should be when the frame ends, which may be in mid-step."""
    times = core.rows["target_time"]
    for slot in core.new_targets:
        if times[slot] == UNTIMED:
            times[slot] = max(core.accumulator, 0.0)
    core.new_targets.clear()


def _begin(core: Core) -> None:
    if core.in_step:
        raise RuntimeError("a world cannot be stepped from one of its own callbacks")
    core.events.events = Events()
    core.in_step = True


def _take_step(core: Core, dt: float, first: bool) -> None:
    events, control = core.events, core.control
    deciding = control if control and control.is_wanted else None
    if core.has_forces:
        correct_velocities(core.state, dt, first)
    try:
        if deciding:
            deciding.begin_step()
        flags = (
            step_in_parallel(core, dt)
            if core.use_threads
            else step(core.state, core.scheduler.handle, dt)
        )
        core.use_threads = flags & IS_LARGE
        if flags or events.pending:
            events.collect_events(core, flags)
    except BaseException:
        # Ctrl-C strikes as the kernel returns. Its touches can still come with the next step.
        events.note_edit(core)
        events.note_broken(core)
        raise
    finally:
        if deciding:
            core.lock = core.read_lock  # before any call, where Ctrl-C could strike
            deciding.end_step()
    runaways = ()
    if flags & HAS_RUNAWAYS:
        runaways = tuple(dict.fromkeys(core.handle_by_row.take(core.memory.rows("runaways"))))
        for slot in core.memory.rows("runaways").tolist():
            forget_forces(core.state, slot)
    if events.has_listeners:
        try:
            events.dispatch()
        finally:
            if deciding:
                deciding.raise_error()
    if runaways:
        names = ", ".join(map(repr, runaways[:3]))
        more = f" and {len(runaways) - 3} more" if len(runaways) > 3 else ""
        raise RunawayError(
            f"{names}{more} turned non-finite or absurdly fast, and had to be stopped; "
            "look at the forces, velocities and masses given, or remove it",
            runaways,
        )
