"""What all joints share."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from carom import checks
from carom.api.body import Body
from carom.api.properties import Property, Values, optional
from carom.engine.edits.enabling import suspend_joint
from carom.engine.edits.joints import MOTOR_FORCE, new_joint, remove_joint, set_joint, steer_motor
from carom.engine.edits.teleports import follow_teleports
from carom.engine.joints import (
    active,
    arcs,
    batching,
    direct_solve,
    impacts,
    islands,
    position_correction,
    prepare,
    results,
    solve,
)
from carom.engine.soft.proxy_joints import add_proxy_joint
from carom.engine.state.joints import JointSettings
from carom.engine.state.records import NONE
from carom.geometry import ranges
from carom.geometry.vec2 import ZERO, Vec2, VecLike
from carom.host.body_def import check_name
from carom.host.core import Core
from carom.host.enabling import is_suspended
from carom.host.handle import Handle

LARGEST = 1e30
"""The solver works in float32."""

T = TypeVar("T")
_FLOATS = frozenset({float, np.float32, np.float64})

_IDLE: dict[str, Any] = {
    **dict.fromkeys(JointSettings.layout, 0.0),
    "lower": -math.inf,
    "upper": math.inf,
}


class JointDef(NamedTuple):
    """A joint's bodies, what was fixed as it was made, and its settings by name."""

    a: Body
    b: Body | None
    local_a: Vec2  # in a's frame
    local_b: Vec2  # in b's frame, or the world's
    reference: float  # the angle that counts as zero
    settings: Mapping[str, Any]
    broken: bool = False


def moderate(check: Callable[[str, Any], float]) -> Callable[[str, Any], float]:
    """A check that also refuses what the solver could not hold."""

    def checked(name: str, value: Any) -> float:
        number = check(name, value)
        if abs(number) > LARGEST:
            raise ValueError(f"{name} must be at most {LARGEST:g} in size, not {number:g}")
        return number

    return checked


def check_limits(name: str, value: Any) -> tuple[float, float]:
    if not (checks.is_row(value) and hasattr(value, "__len__")):
        raise TypeError(f"{name} must be a pair (lower, upper), not {checks.shown(value)}")
    if len(value) != 2:
        raise ValueError(f"{name} must be a pair (lower, upper), not {checks.shown(value)}")
    lower, upper = (
        open_end if checks.is_real(end) and end == open_end else amount(name, end)
        for end, open_end in zip(value, (-math.inf, math.inf), strict=True)
    )
    if lower > upper:
        raise ValueError(
            f"{name} are reversed: the lower, {lower:g}, is above the upper, {upper:g}"
        )
    return lower, upper


amount = moderate(checks.number)
size = moderate(checks.non_negative)


def world_point(body: Body | None, local: Vec2) -> Vec2:
    return local if body is None else body.to_world(local)


def angle_of(body: Body | None) -> float:
    return 0.0 if body is None else body.angle


class MotorProperty(Property[T]):
    """A setting that controllers assign at every step, so it has a short way to its row."""

    def __init__(self, check: Callable[[str, Any], T], setting: int, doc: str) -> None:
        super().__init__(check, doc)
        self.setting = setting
        self.least = 0.0 if setting == MOTOR_FORCE else -LARGEST  # above it, no check is needed

    def __set__(self, joint: Any, value: Any) -> None:
        number: Any = float(value) if type(value) in _FLOATS else math.nan
        if not self.least < number < LARGEST:
            number = self.check(self.name, value)
        if number is not None and joint._slot:
            core = joint._core
            with core.lock:
                if joint._slot and steer_motor(core.state, joint._slot, self.setting, number):
                    if joint not in core.unshared:
                        joint._fix()
                        core.unshared.add(joint)
                    joint._details.settings[self.name] = number
                    return
        joint._change(self.name, number)


class _Label(Property[T]):
    """It means nothing to the solver, and can be read after the joint is removed."""

    def __get__(self, joint: Any, owner: type | None = None) -> Any:
        return self if joint is None else joint._details.settings[self.name]

    def __set__(self, joint: Any, value: object) -> None:
        with joint.a._core.read_lock:
            joint._fix(**{self.name: self.check(self.name, value)})


class Joint(Handle):
    """A link between body `a` and body `b`, or the world if `b` is None.

    Angles, speeds and translations are those of `a` relative to `b`, and zero as it is made.
    """

    __slots__ = ()
    _details: JointDef
    _kind: ClassVar[int]
    _table = "joints.rows"
    _kernels: ClassVar[tuple[Any, ...]] = (
        *(new_joint, set_joint, steer_motor, remove_joint),
        *(active.update_active_joints, islands.union_joints, islands.add_joint_demands),
        islands.count_island_joints,
        batching.count_joints,
        batching.fill_joint_batches,
        batching.update_joint_anchors,
        prepare.prepare_joints,
        prepare.start_joints,
        position_correction.has_open_joints,
        position_correction.close_joints,
        follow_teleports,
        solve.solve_joints,
        solve.rescale_joints,
        solve.relax_joints,
        direct_solve.solve_directly,
        add_proxy_joint,
        *(impacts.add_joint_rows, impacts.store_joint_impulses, arcs.follow_arcs),
        *(results.store_joint_forces, results.break_joints),
    )

    collide = Property(checks.flag, "Whether its two bodies collide with each other.")
    break_force = Property(optional(checks.limit), "The force above which it breaks, or None.")
    break_torque = Property(optional(checks.limit), "The torque above which it breaks, or None.")
    name = _Label(lambda _, name: check_name(name), "What errors and files call it.")
    data = _Label(lambda _, data: data, "Anything of your own.")

    def _make(
        self,
        a: Body,
        b: Body | None,
        anchors: Mapping[str, VecLike | None],
        **settings: Any,
    ) -> None:
        """`anchors` has the world point on a and then, if it differs, that on b, by name."""
        if hasattr(self, "_details"):
            raise TypeError(f"{self!r} has been made already")
        checks.instance("body" if "point" in anchors else "a", a, Body)
        a._core.check_own("a", a, Body)
        if b is not None:
            a._core.check_own("b", b, Body)
        if a is b:
            raise ValueError(f"a and b are both {a!r}; a joint needs two bodies, or b=None")
        points = [ranges.point(name, point) for name, point in anchors.items()]
        on_a = on_b = ZERO
        if points:
            on_a = a.to_local(points[0])
            on_b = points[-1] if b is None else b.to_local(points[-1])
        kind = type(self)
        checked = {name: getattr(kind, name).check(name, value) for name, value in settings.items()}
        self._slot = NONE
        self._details = JointDef(a, b, on_a, on_b, a.angle - angle_of(b), checked)

    def _fix(self, **values: Any) -> None:
        """Keep values beside the settings, in a new copy of them."""
        self._details = self._details._replace(settings={**self._details.settings, **values})

    def _check(self, settings: Values) -> None:
        """Refuse settings that are wrong together."""

    def _prepare_for(self, name: str, value: Any) -> None:
        """Change whatever must follow a setting, just before that is changed."""

    def _change(self, name: str, value: Any) -> None:
        core = self.a._core
        with core.lock:
            self._check({**self._details.settings, name: value})
            self._prepare_for(name, value)
            self._fix(**{name: value})
            if self._slot:
                self._write(core, self._slot)

    def _row(self) -> dict[str, Any]:
        """Its fields of `JointSettings`, and the flags `servo` and `per_mass`."""
        raise NotImplementedError

    def _write(self, core: Core, slot: int) -> None:
        details = self._details
        # The solver measures its b relative to its a, so its a is the user's b.
        row = {
            **_IDLE,  # which puts the keys in the order of the record's fields
            "local_a": details.local_b,
            "local_b": details.local_a,
            "reference": details.reference,
        }
        row.update(self._row())
        for name in ("break_force", "break_torque"):
            row[name] = math.inf if details.settings[name] is None else details.settings[name]
        flags = row.pop("servo", False), row.pop("per_mass", False)
        core.memory.fields["joints"]["pending_settings"] = tuple(row.values())
        set_joint(core.state, slot, self.collide, *flags)
        core.events.note_edit(core)

    def _enter(self, core: Core) -> int:
        a = core.check_own("a", self.a, Body)
        b = NONE if self.b is None else core.check_own("b", self.b, Body)
        self._check(self._details.settings)
        slot = new_joint(core.state, self._kind, b, a)
        self._write(core, slot)
        if is_suspended(self):
            suspend_joint(core.state, slot)
        return slot

    def _leave(self) -> None:
        remove_joint(self._core.state, self._slot)
        self._core.events.note_edit(self._core)

    def _needs(self) -> tuple[Handle, ...]:
        a, b = self._details[:2]
        return (a,) if b is None else (a, b)

    def __repr__(self) -> str:
        a, b = self._details[:2]
        title = type(self).__name__ + ("" if self.name is None else f" {self.name!r}")
        return f"<{title} of {a!r} and {'the world' if b is None else repr(b)}>"

    @property
    def _live_details(self) -> JointDef:
        if self.removed:
            self._raise_removed()
        return self._details

    @property
    def _settings(self) -> Values:
        if not self._slot and self.removed:
            self._raise_removed()
        return self._details.settings

    @property
    def a(self) -> Body:
        """The first body."""
        return self._live_details.a

    @property
    def b(self) -> Body | None:
        """The second body, or None for the world."""
        return self._live_details.b

    @property
    def anchor_a(self) -> Vec2:
        """Where it holds `a` now, as a world point."""
        return world_point(self.a, self._details.local_a)

    @property
    def anchor_b(self) -> Vec2:
        """Where it holds `b` now, as a world point."""
        return world_point(self.b, self._details.local_b)

    @property
    def _angle(self) -> float:
        return self.a.angle - angle_of(self.b) - self._details.reference

    @property
    def _angular_speed(self) -> float:
        b = self.b
        return self.a.angular_velocity - (0.0 if b is None else b.angular_velocity)

    @property
    def broken(self) -> bool:
        """Whether it has passed `break_force` or `break_torque`. It then does nothing more."""
        return self._details.broken

    def _reaction(self, field: str) -> Any:
        with self.a._core.read_lock:
            slot = self._slot or self._raise_removed()
            value = self._core.memory.rows("joints.rows")[field][slot]
            waiting = all(body is None or body.kind != "dynamic" for body in self._details[:2])
            return (0 * value if waiting and not self.broken else value).tolist()

    @property
    def force(self) -> Vec2:
        """The force that it put on `a`, averaged over the last step."""
        return Vec2(*self._reaction("force"))

    @property
    def torque(self) -> float:
        """The torque that it put on `a` about its anchor, averaged over the last step."""
        return float(self._reaction("torque"))


def common_settings(
    collide: bool, break_force: float | None, break_torque: float | None, name: object, data: Any
) -> dict[str, Any]:
    """The keywords that every joint takes."""
    breaking = {"break_force": break_force, "break_torque": break_torque}
    return {"collide": collide, **breaking, "name": name, "data": data}


def limit_row(limits: tuple[float, float] | None) -> dict[str, Any]:
    return {} if limits is None else {"lower": limits[0], "upper": limits[1]}


def motor_row(speed: float | None, most: float) -> dict[str, Any]:
    return {} if speed is None else {"motor_speed": speed, "motor_force": most}
