"""Moving, turning and resizing things by hand, so that no joint is left under strain."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, TypeVar

from carom import (
    Body,
    Box,
    Coupling,
    Gear,
    Grab,
    Hinge,
    Joint,
    Marker,
    Pulley,
    Rod,
    Rope,
    Spring,
    Vec2,
)
from carom.geometry.value import Value, arguments
from carom.sandbox.blueprint import Blueprint, Pin, Thing, reshape
from carom.sandbox.session import Session

Changed = TypeVar("Changed", bound=Value)
_ZERO = Vec2(0, 0)


def changed(value: Changed, **changes: Any) -> Changed:
    """A shape, material or look with some of its arguments replaced."""
    return type(value)(**arguments(value) | changes)


class Move:
    """Some things, and all that is pinned to them, moved as one. Call `place`, then `finish`."""

    def __init__(self, session: Session, things: Iterable[Thing]) -> None:
        self._session, self._chosen = session, session.editable(things)
        joints = [joint for joint in session.world.joints if not isinstance(joint, Grab)]
        bodies = dict.fromkeys(thing for thing in self._chosen if isinstance(thing, Body))
        pins = [joint for joint in joints if isinstance(joint, Pin)]
        while more := [pin.a for pin in pins if pin.b in bodies and pin.a not in bodies]:
            bodies.update(dict.fromkeys(more))
        movers: list[Body | Marker] = [
            *bodies,
            *(thing for thing in self._chosen if isinstance(thing, Marker)),
        ]
        self._poses: dict[Body | Marker, tuple[Vec2, float]] = {
            mover: (mover.position, mover.angle) for mover in movers
        }
        # Those that are moved at one end only, or by themselves.
        self.joints = [
            joint
            for joint in joints
            if (moved := (joint.a in bodies) + (joint.b in bodies)) == 1
            or (not moved and joint in self._chosen)
        ]
        self._anchors = {joint: (joint.anchor_a, joint.anchor_b) for joint in self.joints}
        self._taut = {
            j for j in self.joints if isinstance(j, Rope) and j.distance > 0.999 * j.length
        }
        self._motion = _ZERO, 0.0, _ZERO
        session.editor.watch([*movers, *self.joints])

    @property
    def pivot(self) -> Vec2:
        """What it turns about: its one hinge, or else its middle."""
        if len(self.joints) == 1 and isinstance(self.joints[0], Hinge):
            return self._anchors[self.joints[0]][0]
        points = [self._poses[t][0] for t in self._chosen if isinstance(t, Body | Marker)]
        return sum(points, _ZERO) / max(len(points), 1)

    def place(self, shift: Vec2, turn: float = 0.0) -> None:
        """Put it all so far from where it began."""
        self._motion = shift, turn, self.pivot
        for mover, (position, angle) in self._poses.items():
            mover.position, mover.angle = self._moved(position), angle + turn

    def finish(self) -> None:
        """Fit the joints to where the bodies are now."""
        if not any(self._motion[0]) and not self._motion[1]:
            return
        for joint in self.joints:
            if joint.removed:  # a coupling, which has been made again
                continue
            if joint in self._chosen or isinstance(joint, Pin):
                joint = self._move_anchors(joint)
            elif isinstance(joint, Rope) and joint not in self._taut:
                joint.length = max(joint.length, joint.distance)
                continue
            if isinstance(joint, Rod | Rope):
                joint.length = joint.distance
            elif isinstance(joint, Pulley):
                joint.length = joint.length_a + joint.ratio * joint.length_b
            elif isinstance(joint, Gear | Coupling):
                joint.ratio = joint.ratio  # which takes the present angles as its own

    def _moved(self, point: Vec2) -> Vec2:
        shift, turn, pivot = self._motion
        return (pivot + (point - pivot).rotated(turn) if turn else point) + shift

    def _move_anchors(self, joint: Joint) -> Joint:
        """A pin goes along whole. Of a link, the end that is not on `a` does."""
        (on_a, on_b), blueprint = self._anchors[joint], Blueprint.of(joint)
        if isinstance(joint, Pin):
            if isinstance(joint, Hinge) and (self._moved(on_a) - on_b).length < 1e-9:
                return joint
            blueprint.settings["anchor"] = joint.a.to_local(self._moved(on_a))
        elif isinstance(joint, Rod | Rope | Spring):
            end = self._moved(on_b)
            blueprint.settings["anchor_b"] = end if joint.b is None else joint.b.to_local(end)
        else:
            return joint
        world, editor = self._session.world, self._session.editor
        couplings = [Blueprint.of(other) for other in world.joints if isinstance(other, Coupling)]
        world.remove(joint)
        new = blueprint.make(world)
        assert isinstance(new, Joint)
        editor.alias(joint, new)
        editor.watch([new])
        for coupling in couplings:
            if coupling.source.removed:
                coupling.make(world, editor.live)
        return new


def move(session: Session, thing: Thing, shift: Vec2 = _ZERO, turn: float = 0.0) -> None:
    """Move one thing, at once."""
    motion = Move(session, [thing])
    motion.place(shift, turn)
    motion.finish()


def swing_of(session: Session, link: Rod | Rope | Spring, end: Vec2 | None = None) -> float:
    """A link's angle from hanging straight down, which grows as a body's angle does."""
    span = (link.anchor_a if end is None else end) - link.anchor_b
    return math.remainder(span.angle - session.down.angle, math.tau)


def swung(session: Session, link: Rod | Rope | Spring, angle: float, distance: float) -> Vec2:
    """How far a link's first body must move for it to span `distance` at an angle."""
    return link.anchor_b + session.down.rotated(angle) * distance - link.anchor_a


def box_of(body: Body) -> Box | None:
    """A body's shape, if that is one upright box with sharp corners."""
    shape = body.shapes[0] if len(body.shapes) == 1 else None
    return shape if isinstance(shape, Box) and not (shape.angle or shape.radius) else None


def local_bounds(body: Body) -> tuple[Vec2, Vec2]:
    """The least and greatest corners of a body's shapes, in its own frame."""
    discs = [(v, r) for shape in body.shapes for vertices, r in shape.pieces for v in vertices]
    xs = [x + side * radius for (x, _), radius in discs for side in (-1, 1)] or [0.0]
    ys = [y + side * radius for (_, y), radius in discs for side in (-1, 1)] or [0.0]
    return Vec2(min(xs), min(ys)), Vec2(max(xs), max(ys))


def resize_box(body: Body, box: Box, width: float, height: float) -> None:
    """Stretch a body that is one box about its origin."""
    center = box.center.x * width / box.width, box.center.y * height / box.height
    reshape(body, (changed(box, width=width, height=height, center=center),))


def scale(body: Body, factor: float) -> None:
    """Enlarge a body about its origin."""
    reshape(body, tuple(shape.scaled(factor) for shape in body.shapes))
