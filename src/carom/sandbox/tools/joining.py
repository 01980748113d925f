"""Joining bodies to each other, or to the background."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np

from carom import Body, Circle, Hinge, Joint, Pulley, Rod, Rope, Spring, Vec2, Weld
from carom.sandbox import picking, transform
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas
from carom.view.joints import paint_coils

_HERTZ, _DAMPING_RATIO = 1.2, 0.08
_SEAM = 2  # pixels: a pin this near to a body holds it, as where two planks meet
_STRAIGHT = 20  # pixels that a hand strays from a line that it means to be straight
_MOTOR_SPEED = 5.0  # rad/s


class _JoiningTool(Tool):
    """Joins what is under the start of a stroke to what is under its end, or to the background."""

    def press(self, point: Vec2) -> None:
        # The body may move on while the stroke is made.
        anchor = self.anchor_at(point)
        self._held = [(body, body.to_local(anchor)) for body in self.movable_at(point)[-1:]]

    @property
    def start(self) -> tuple[Body | None, Vec2]:
        """The body that the stroke began on, and where that point is now."""
        for body, local in self._held:
            if not body.removed:
                return body, body.to_world(local)
        return None, self.session.snap(self.stroke[0])

    def partner(self, first: Body | None, point: Vec2) -> Body | None:
        """The topmost other body at a point, which may be immovable if `first` is not."""
        if first is None:
            under = self.movable_at(point)
        else:
            under = picking.smallest_last(
                self.session.world.overlapping(Circle(_SEAM * self.pixel), point)
            )
        return next((body for body in reversed(under) if body is not first), None)

    def paint(self, canvas: Canvas) -> None:
        end = self.anchor_at(self.stroke[-1])
        canvas.lines([self.start[1]], [end], 1.5, TEXT)
        canvas.dots([end], 8, TEXT)


class HingeTool(_JoiningTool):
    """The hinge is where the stroke ends."""

    name = "Hinge"
    help: ClassVar[tuple[tuple[str, str], ...]] = (
        ("Click", "Pin a body"),
        ("Drag", "Hinge it elsewhere"),
    )
    kind: ClassVar[type[Hinge | Weld]] = Hinge

    def release(self, point: Vec2) -> None:
        first, start = self.start
        if first is None:
            self.session.notify("Start on a body that can move.")
            return
        anchor = self.anchor_at(point) if self.dragged else self.aim(first, start)
        world, second = self.session.world, self.partner(first, anchor)
        same = [
            joint
            for joint in world.joints
            if isinstance(joint, self.kind)
            and {joint.a, joint.b} == {first, second}
            and (joint.anchor - anchor).length < picking.REACH * self.pixel
        ]
        self.finish(same[0] if same else world.add(self.kind(first, second, anchor)))

    def aim(self, body: Body, point: Vec2) -> Vec2:
        """Where a click on a body puts the joint."""
        return point

    def finish(self, joint: Hinge | Weld) -> None:
        """Adjust the joint, which may have been there already."""


class WeldTool(HingeTool):
    """Fixes a body to what is behind it."""

    name = "Weld"
    help = (("Click", "Weld a body"),)
    kind = Weld


class MotorTool(HingeTool):
    """A hinge that turns clockwise, strongly enough to lift its bodies at the rim of the first."""

    name = "Motor"
    help = (("Click", "Drive a wheel"),)

    def aim(self, body: Body, point: Vec2) -> Vec2:
        is_wheel = len(body.shapes) == 1 and isinstance(body.shapes[0], Circle)
        return body.center_of_mass if is_wheel else point

    def finish(self, joint: Hinge | Weld) -> None:
        assert isinstance(joint, Hinge)
        session, world = self.session, self.session.world
        mass = sum(body.mass for body in (joint.a, joint.b) if body and body.kind == "dynamic")
        low, high = transform.local_bounds(joint.a)
        session.editor.watch([joint])
        joint.motor_speed = _MOTOR_SPEED if world.y_down else -_MOTOR_SPEED
        joint.max_torque = float(f"{mass * 10 * world.units_per_meter * max(high - low) / 2:.2g}")
        session.selection = [joint]


class _LinkTool(_JoiningTool):
    def link(self, a: Body, b: Body | None, start: Vec2, end: Vec2) -> Joint:
        """The joint for a finished stroke."""
        raise NotImplementedError

    def release(self, point: Vec2) -> None:
        (a, start), end = self.start, self.anchor_at(point)
        b = self.partner(a, end)
        if a is None:
            a, b, start, end = b, a, end, start
        if a is None or not self.dragged or start == end:
            self.session.notify("Drag from a body to another, or to the background.")
            return
        self.session.world.add(self.link(a, b, start, end))


class RodTool(_LinkTool):
    """A rod of the stroke's length."""

    name = "Rod"
    help = (("Drag", "Add a rod"),)

    def link(self, a: Body, b: Body | None, start: Vec2, end: Vec2) -> Joint:
        return Rod(a, b, start, end, collide=True)


class RopeTool(_LinkTool):
    """A rope that is just taut."""

    name = "Rope"
    help = (("Drag", "Add a rope"),)

    def link(self, a: Body, b: Body | None, start: Vec2, end: Vec2) -> Joint:
        return Rope(a, b, start, end, collide=True)


class PulleyTool(_JoiningTool):
    """A rope from one body to another, over wheels at the stroke's first and last corners."""

    name = "Pulley"
    help = (("Drag", "Up, over and down"),)

    def release(self, point: Vec2) -> None:
        a, path = self.start[0], self._path()
        b = next((body for body in reversed(self.movable_at(point)) if body is not a), None)
        if a is None or b is None or len(path) < 4:
            self.session.notify("Drag from a body, round where the wheels go, to another body.")
            return
        start, over_a, over_b, end = path
        self.session.world.add(Pulley(a, b, start, end, over_a, over_b, collide=True))

    def paint(self, canvas: Canvas) -> None:
        path = self._path()
        canvas.lines(path[:-1], path[1:], 1.5, TEXT)
        canvas.dots(path[1:], 8, TEXT)

    def _path(self) -> list[Vec2]:
        """The ends, with the two wheels between them if the stroke has a corner."""
        import shapely  # slow to load

        start, end = self.start[1], self.anchor_at(self.stroke[-1])
        line = shapely.LineString([start, *self.stroke, end])
        corners = line.simplify(_STRAIGHT * self.pixel, preserve_topology=False).coords[1:-1]
        if not corners:
            return [start, end]
        first, last = (self.session.snap(Vec2(*corners[index])) for index in (0, -1))
        if len(corners) == 1:
            first = last = self._in_line(self._in_line(first, start), end)
        return [start, self._in_line(first, start), self._in_line(last, end), end]

    def _in_line(self, wheel: Vec2, anchor: Vec2) -> Vec2:
        """A rope that is nearly upright or level is made exactly so, or its weight would swing."""
        x, y = (abs(part) for part in wheel - anchor)
        if min(x, y) > _STRAIGHT * self.pixel:
            return wheel
        return Vec2(anchor.x, wheel.y) if x < y else Vec2(wheel.x, anchor.y)


class SpringTool(_LinkTool):
    """The spring's stiffness suits the masses on it."""

    name = "Spring"
    help = (("Drag", "Add a spring"),)

    def link(self, a: Body, b: Body | None, start: Vec2, end: Vec2) -> Joint:
        mass, omega = 1 / (1 / a.mass + (0 if b is None else 1 / b.mass)), math.tau * _HERTZ
        damping = 2 * _DAMPING_RATIO * mass * omega
        return Spring(a, b, start, end, mass * omega**2, damping=damping, collide=True)

    def paint(self, canvas: Canvas) -> None:
        paint_coils(canvas, np.array([self.start[1]]), np.array([self.stroke[-1]]), 8)
