"""`Character`: the hero of a platform game."""

from __future__ import annotations

import inspect
import math
from typing import Any, NamedTuple, Never

import numpy as np

from carom import checks
from carom.api.body import Body
from carom.engine.characters import step as character_step
from carom.engine.state.characters import CharacterRow
from carom.engine.state.records import NONE
from carom.engine.state.waking import wake
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Filter, Material
from carom.geometry.shapes import Box
from carom.geometry.vec2 import ZERO, Vec2, VecLike
from carom.host import body_def
from carom.host.core import Core
from carom.host.handle import Handle
from carom.host.interrupts import Uninterrupted

STEEPEST = math.radians(89)
FASTEST = 1e9
_TABLE = "characters.rows"
_SLICK = Material(friction=0)
_DEFAULT_SLOPE, _DEFAULT_FILTER = math.radians(50), Filter()


class CharacterDef(NamedTuple):
    position: Vec2  # until it has a body
    size: Vec2
    max_slope: float
    step_height: float
    mass: float | None
    filter: Filter
    look: Look | None
    name: str | None
    data: Any
    body: Body | None = None


def _check_slope(value: object) -> float:
    slope = checks.number("max_slope", value)
    if not 0 <= slope <= STEEPEST:
        raise ValueError(f"max_slope must be from 0 to {STEEPEST:.3f} radians (89°), not {slope:g}")
    return slope


def _check_step(value: object, height: float) -> float:
    step = height / 4 if value is None else checks.non_negative("step_height", value)
    if step > height:
        raise ValueError(f"step_height must be at most the height of {height:g}, not {step:g}")
    return step


def _check_speed(speed: float) -> float:
    if abs(speed) > FASTEST:
        raise ValueError(f"speed must be within ±{FASTEST:g}, not {speed:g}")
    return speed


def _check_size(value: object) -> Vec2:
    width, height = (ranges.size("size", side) for side in checks.pair("size", value))
    return Vec2(width, height)


def _write_settings(row: Any, details: CharacterDef) -> None:
    row["half_size"], row["max_slope"] = details.size / 2, details.max_slope
    row["step_height"] = min(details.step_height, details.size.y)
    bits, rules = row["filter"], details.filter
    bits["category"], bits["mask"] = body_def.signed(rules.category), body_def.signed(rules.mask)
    bits["group"] = rules.group


class Character(Handle):
    """An upright box that walks, climbs steps, jumps and rides platforms. Pass it to `world.add`.

    Args:
        position: Its centre.
        size: Its width and height.
        max_slope: The steepest ground that it can stand on, in radians. It slides down the rest.
        step_height: The highest ledge that it walks up or down. None is a quarter of its height.
        mass: What it weighs and pushes with. None is its area, as for a body of density 1.
        filter: What it collides with.
        look, name, data: Those of its body.

    >>> from carom import Box, World
    >>> world = World()
    >>> floor = world.add_body(Box(40, 2), position=(0, -1), kind="static")
    >>> hero = world.add(Character((0, 1), (1, 2)))
    >>> hero.walk(3)
    >>> for _ in range(60):
    ...     world.step()
    >>> round(hero.position.x, 6), hero.grounded
    (3.0, True)
    """

    __slots__ = ()
    _kernels = (
        *(character_step.set_character_velocities, character_step.move_characters),
        *(character_step.probe_ground, character_step.jump, character_step.drop_through),
        character_step.has_room,
    )
    _table = _TABLE
    _details: CharacterDef

    def __init__(
        self,
        position: VecLike,
        size: VecLike,
        *,
        max_slope: float = _DEFAULT_SLOPE,
        step_height: float | None = None,
        mass: float | None = None,
        filter: Filter = _DEFAULT_FILTER,
        look: Look | None = None,
        name: str | None = None,
        data: Any = None,
        **unknown: Never,
    ) -> None:
        for word in unknown:
            raise checks.unknown_keyword("Character", word, inspect.signature(Character).parameters)
        size = _check_size(size)
        self._slot = NONE
        self._details = CharacterDef(
            ranges.point("position", position),
            size,
            _check_slope(max_slope),
            _check_step(step_height, size.y),
            None if mass is None else body_def.check_mass("mass", mass),
            checks.instance("filter", filter, Filter),
            body_def.check_look(look),
            body_def.check_name(name),
            data,
        )

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        place = "removed" if self.removed else "at ({:.4g}, {:.4g})".format(*self.position)
        return f"<Character{name}, {place}>"

    def _enter(self, core: Core) -> int:
        details, memory = self._details, core.memory
        body = details.body or core.world.add_body(  # A save has made the body already.
            Box(*details.size, filter=details.filter),
            position=details.position,
            material=_SLICK,
            mass=details.mass,
            fixed_rotation=True,
            look=details.look,
            name=details.name,
            data=details.data,
        )
        self._details = details._replace(body=body)
        free = np.flatnonzero(memory.rows(_TABLE)["body"] == NONE)
        index = int(free[0]) if len(free) else memory.count(_TABLE)
        rows = memory.resize(_TABLE, max(index + 1, memory.count(_TABLE)))
        rows.view(np.uint8).reshape(-1, CharacterRow.dtype.itemsize)[index] = 0
        row = rows[index]
        row["body"] = body._slot
        row["center"] = details.position
        row["normal"], row["teleported"] = (0, -1 if core.y_down else 1), True
        _write_settings(row, details)
        character_step.probe_ground(core.state, index)
        return index + 1

    def _leave(self) -> None:
        core, body = self._core, self.body
        self._row["body"] = NONE
        used = np.flatnonzero(core.memory.rows(_TABLE)["body"])
        core.memory.resize(_TABLE, int(used.max(initial=-1)) + 1)
        if self in core.dependents.get(body, ()):  # or else it is the body that is taking it along
            del core.dependents[body][self]
            core.world.remove(body)

    def _needs(self) -> tuple[Body, ...]:
        return () if self._details.body is None else (self._details.body,)

    @property
    def _was_added(self) -> bool:
        """True after its removal too, when using it must raise rather than read its definition."""
        return hasattr(self, "_core")

    @property
    def _index(self) -> int:
        return (self._slot or self._raise_removed()) - 1

    @property
    def _row(self) -> Any:
        index = self._index
        return self._core.memory.capacity_view(_TABLE)[index]

    def _change(self, name: str, value: Any) -> None:
        details = self._details._replace(**{name: value})
        if not self._was_added:
            self._details = details
            return
        with self._core.lock:
            if (details.size, details.filter) != (self.size, self.filter):
                self._replace_box(details)
            _write_settings(self._row, details)
            self._details = details

    def _follow_filter(self, rules: Filter) -> None:
        self._details = self._details._replace(filter=rules)
        _write_settings(self._row, self._details)

    def _replace_box(self, new: CharacterDef) -> None:
        """Give its body another box, with the same mass and its feet in the same place."""
        body, row = self.body, self._row
        old = next((shape for shape in body.shapes if not shape.sensor), None)
        up = math.copysign(1.0, -body.world.gravity.y or row["normal"][1])
        shift = Vec2(0.0, up * (new.size.y - self.size.y) / 2)
        with Uninterrupted():
            before, body.mass = body.center_of_mass, body.mass
            # In this order the box never leaves the ground, so its touch goes on.
            shrinks = new.size.y < self.size.y
            body.position += shift * shrinks
            if old is not None:
                body.replace_shape(old, Box(*new.size, filter=new.filter))
            body.position += shift * (not shrinks)
            if before == tuple(row["center"].tolist()):  # it still counts as standing
                row["center"] = body.center_of_mass

    def walk(self, speed: float) -> None:
        """Move towards +x at this speed, or towards -x if it is negative, until told otherwise.

        On the ground the speed is along the surface, and relative to it.
        """
        speed, body = _check_speed(checks.number("speed", speed)), self.body
        with self._core.lock:
            self._row["speed"] = speed
            wake(self._core.state, body._slot)

    def jump(self, speed: float, *, midair: bool = False) -> bool:
        """Leave the ground at `speed`, to a height of speed² / 2g. Returns whether it did.

        It also jumps out of a `climb`. With `midair` it needs no ground, as for a double jump.
        """
        speed, index = _check_speed(checks.positive("speed", speed)), self._index
        with self._core.lock:
            return character_step.jump(
                self._core.state, index, speed, checks.flag("midair", midair)
            )

    def climb(self, velocity: VecLike | None) -> None:
        """Move at this velocity, with no gravity and in place of walking, as on a ladder.

        It still collides. None lets go, as a jump does.
        """
        wanted = ZERO if velocity is None else checks.pair("velocity", velocity)
        if max(map(abs, wanted)) > FASTEST:
            raise ValueError(f"velocity must be within ±{FASTEST:g}, not {wanted}")
        body = self.body
        with self._core.lock:
            row = self._row
            row["climb_velocity"], row["climbing"] = wanted, velocity is not None
            wake(self._core.state, body._slot)

    def fits(self, size: VecLike) -> bool:
        """Whether there is room for it at another size, with its feet where they are."""
        size, index = _check_size(size), self._index
        with self._core.read_lock:
            return character_step.has_room(self._core.state, index, *size)

    def drop_through(self) -> bool:
        """Fall through the one-way platform that it stands on. Returns whether there was one."""
        index, core = self._index, self._core
        with core.lock:
            dropped = character_step.drop_through(core.state, index)
            core.events.note_edit(core)
        return dropped

    @property
    def body(self) -> Body:
        """Its dynamic body, for events, impulses and extra sensors. Removing one removes both."""
        return (self._slot and self._details.body) or self._raise_removed()

    @property
    def position(self) -> Vec2:
        """Its centre. Assigning puts it there, and ends any fall."""
        return self.body.position if self._was_added else self._details.position

    @position.setter
    def position(self, value: VecLike) -> None:
        position = ranges.point("position", value)
        if not self._was_added:
            self._details = self._details._replace(position=position)
            return
        with self._core.lock:
            self.body.position, self.body.velocity = position, ZERO
            row = self._row
            row["external_velocity"], row["velocity"], row["teleported"] = ZERO, ZERO, True
            row["skid"] = 0.0
            character_step.probe_ground(self._core.state, self._index)

    @property
    def velocity(self) -> Vec2:
        """How it moves, walking and riding included. Assigning throws it, or knocks it back."""
        return self.body.velocity

    @velocity.setter
    def velocity(self, value: VecLike) -> None:
        self.body.velocity = value

    @property
    def speed(self) -> float:
        """What `walk` was last given."""
        return float(self._row["speed"])

    @property
    def climbing(self) -> bool:
        """Whether it is in a `climb`."""
        return bool(self._row["climbing"])

    @property
    def grounded(self) -> bool:
        """Whether it stands on something."""
        return self.ground is not None

    @property
    def ground(self) -> Body | None:
        """The body that it stands on."""
        slot = self._row["ground_body"]
        body: Body | None = self._core.handle_by_row[slot] if slot else None
        return body

    @property
    def ground_normal(self) -> Vec2 | None:
        """The normal of the ground under it."""
        return Vec2(*self._row["normal"].tolist()) if self.grounded else None

    @property
    def air_time(self) -> float:
        """The seconds since it last stood on something."""
        return float(self._row["air_time"])

    @property
    def wall(self) -> int:
        """The side on which it met a wall in the last step: 1 for +x, -1 for -x, 0 for neither."""
        return int(self._row["wall"])

    @property
    def ceiling(self) -> bool:
        """Whether it met something overhead in the last step."""
        return bool(self._row["ceiling"])

    @property
    def size(self) -> Vec2:
        """Its width and height. A new size keeps its mass, and its feet where they are."""
        return self._details.size

    @size.setter
    def size(self, value: VecLike) -> None:
        self._change("size", _check_size(value))

    @property
    def max_slope(self) -> float:
        """The steepest ground that it can stand on, in radians."""
        return self._details.max_slope

    @max_slope.setter
    def max_slope(self, value: float) -> None:
        self._change("max_slope", _check_slope(value))

    @property
    def step_height(self) -> float:
        """The highest ledge that it walks up or down."""
        return self._details.step_height

    @step_height.setter
    def step_height(self, value: float | None) -> None:
        self._change("step_height", _check_step(value, self.size.y))

    @property
    def filter(self) -> Filter:
        """What it collides with."""
        return self._details.filter

    @filter.setter
    def filter(self, value: Filter) -> None:
        self._change("filter", checks.instance("filter", value, Filter))

    @property
    def mass(self) -> float:
        """That of its body."""
        if self._was_added:
            return self.body.mass
        return self._details.mass or self.size.x * self.size.y

    @property
    def look(self) -> Look | None:
        """That of its body."""
        return (self._details.body or self._details).look

    @property
    def name(self) -> str | None:
        """That of its body."""
        return (self._details.body or self._details).name

    @property
    def data(self) -> Any:
        """That of its body."""
        return (self._details.body or self._details).data
