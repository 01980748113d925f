"""Selecting things, and moving, turning and resizing them."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import pygame

from carom import Body, Joint, Marker, Rod, Vec2
from carom.sandbox import grid, highlight, picking, transform
from carom.sandbox.blueprint import Pin, Thing, reshape
from carom.sandbox.tools.base import Tool
from carom.sandbox.transform import Move
from carom.sandbox.widgets import ACCENT, INK, TEXT
from carom.view import labels
from carom.view.canvas import Canvas

_HANDLE = 6  # all in pixels: how near to a handle counts as on it
_CORNER_GAP = 7  # between a body and its handles, so that a thin one can still be taken hold of
_STALK = 30
_SMALLEST = 3
_MOST_TURNED = 200  # bodies, since each is measured for every frame


class SelectTool(Tool):
    """The world waits while a stroke is made, and what is done counts as building."""

    name = "Select"
    help = (
        ("Click", "Select; Shift adds"),
        ("Drag", "Move, or box in"),
        ("Handles", "Resize, turn"),
    )
    holds_world = True

    _follow: Callable[[Vec2], object] | None = None  # what a drag does; None boxes things in
    _thing: Body | Joint | Marker | None = None  # that the stroke began on
    _move: Move | None = None
    _moving = False

    def press(self, point: Vec2) -> None:
        session = self.session
        self._thing, self._follow, self._move, self._moving = None, None, None, False
        adding = pygame.key.get_mods() & pygame.KMOD_SHIFT
        for place, take_hold in self._handles():
            if (place - point).length < _HANDLE * self.pixel and not adding:
                self._follow = take_hold()
                return
        self._thing = thing = picking.thing_at(session.world, session.camera, point)
        if thing is None:
            session.selection = session.selection if adding else []
        elif adding:
            others = [other for other in session.selection if other is not thing]
            session.selection = others if thing in session.selection else [*others, thing]
        else:
            session.selection = session.selection if thing in session.selection else [thing]
            self._move = Move(session, session.selection)
            origin = picking.path_of(thing)[-1] if isinstance(thing, Joint) else thing.position
            self._follow = partial(self._shift, self._move, origin, getattr(thing, "angle", 0.0))

    def drag(self, point: Vec2) -> None:
        self._moving |= self.dragged
        if self._moving and self._follow is not None:
            self._follow(point)

    def release(self, point: Vec2) -> None:
        self.drag(point)
        if self._follow is None and self._moving:
            self.session.selection = [*self.session.selection, *self._boxed_in()]
        elif self._move is not None and self._moving:
            self._move.finish()
        elif self._thing is not None and self._follow is not None:
            self.session.selection = [self._thing]  # a click on one of several
        elif self._thing is None and self._follow is None:  # what cannot be dragged
            under = picking.selection_at(self.session.world, self.session.camera, point)
            self.session.selection = [*self.session.selection, *under]

    def paint(self, canvas: Canvas) -> None:
        if self._follow is None and self._moving:
            highlight.paint_box(canvas, [self.stroke[0], self.stroke[-1]], 1, ACCENT)
        elif self._moving and all(isinstance(thing, Joint) for thing in self.session.selection):
            canvas.dots([self.session.snap(self.stroke[-1])], 8, TEXT)

    def linger(self, canvas: Canvas) -> None:
        if places := [place for place, _ in self._handles()]:
            canvas.dots(places, 10, INK)
            canvas.dots(places[:-1], 7, TEXT)
            canvas.dots(places[-1:], 8, ACCENT)

    def _handles(self) -> list[tuple[Vec2, Callable[[], Callable[[Vec2], object]]]]:
        """Where each handle is, and how to take hold of it: corners, then the one that turns."""
        session = self.session
        bodies = [
            t for t in session.editable(session.selection) if isinstance(t, Body) and t.shapes
        ]
        up = -1 if session.camera.y_down else 1
        if len(bodies) != 1:
            if not 1 < len(bodies) <= _MOST_TURNED:
                return []
            left, low, right, high = np.transpose([body.bounds for body in bodies])
            top = float(high.max() if up > 0 else low.min()) + up * _STALK * self.pixel
            return [(Vec2(float(left.min() + right.max()) / 2, top), self._take_to_turn)]
        (body,), (low, high) = bodies, transform.local_bounds(bodies[0])
        middle, reach = (low + high) / 2, (high - low) / 2 + Vec2(1, 1) * (_CORNER_GAP * self.pixel)
        signs = [Vec2(x, y) for x in (-1, 1) for y in (-1, 1)]
        return [
            *(
                (
                    body.to_world(middle + _times(reach, sign)),
                    partial(self._take_to_resize, body, sign),
                )
                for sign in signs
            ),
            (
                body.to_world(middle + Vec2(0, up * (reach.y + _STALK * self.pixel))),
                self._take_to_turn,
            ),
        ]

    def _shift(self, move: Move, origin: Vec2, angle: float, point: Vec2) -> None:
        session, thing, shift = self.session, self._thing, point - self.stroke[0]
        rod = move.joints[0] if len(move.joints) == 1 else None
        if isinstance(rod, Rod) and rod.a is thing and rod not in session.selection:
            move.place(Vec2(0, 0))  # a pendulum swings aside, and keeps its length
            swing = transform.swing_of(session, rod, rod.anchor_a + shift)
            swing = grid.snap_angle(swing) if session.grid else swing
            move.place(transform.swung(session, rod, swing, rod.length))
        elif session.grid and isinstance(thing, Body) and session.selection == [thing]:
            # A corner goes to the grid rather than the middle, so that boxes can be made to meet.
            box = transform.box_of(thing)
            corner = origin + (
                transform.local_bounds(thing)[0].rotated(angle)
                if box and not any(box.center)
                else Vec2(0, 0)
            )
            move.place(shift)
            if move.joints or not grid.set_down(thing, session.camera):
                move.place(session.snap(corner + shift) - corner)
        else:
            move.place(session.snap(origin + shift) - origin)

    def _take_to_turn(self) -> Callable[[Vec2], object]:
        move = self._move = Move(self.session, self.session.selection)
        first = next(thing for thing in self.session.selection if isinstance(thing, Body)).angle
        pivot = move.pivot

        def turn(point: Vec2) -> None:
            angle = math.remainder((point - pivot).angle - (self.stroke[0] - pivot).angle, math.tau)
            move.place(
                Vec2(0, 0), grid.snap_angle(first + angle) - first if self.session.grid else angle
            )

        return turn

    def _take_to_resize(self, body: Body, sign: Vec2) -> Callable[[Vec2], object]:
        session, shapes, box = self.session, body.shapes, transform.box_of(body)
        session.editor.watch([body])
        (low, high), position = transform.local_bounds(body), body.position
        step = grid.spacing(session.world, session.camera) if session.grid else 0.0
        # A box keeps its far corner, unless joints need its middle to stay.
        centered = box is None or any(body in (joint.a, joint.b) for joint in session.world.joints)

        def resize(point: Vec2) -> None:
            growth = _times((point - self.stroke[0]).rotated(-body.angle), sign) * (1 + centered)
            width, height = (
                max(grid.snap(side, step) if step else side, step or _SMALLEST * self.pixel)
                for side in high - low + growth
            )
            if box is None:
                old = high - low
                factor = width / old.x if old.x >= old.y else height / old.y
                reshape(body, tuple(shape.scaled(factor) for shape in shapes))
                return
            transform.resize_box(body, box, width, height)
            if not centered:
                new_low, new_high = transform.local_bounds(body)
                drift = (
                    new_low
                    + new_high
                    - low
                    - high
                    - _times(new_high - new_low - (high - low), sign)
                ) / 2
                body.position = position - drift.rotated(body.angle)

        return resize

    def _boxed_in(self) -> list[Thing]:
        """What lies wholly between the stroke's ends."""
        world = self.session.world
        low, high = np.sort([self.stroke[0], self.stroke[-1]], axis=0)

        def holds(points: object) -> bool:
            return bool(((low <= points) & (points <= high)).all())

        bounds = world.bodies.bounds.reshape(-1, 2, 2)
        return [
            *(
                body
                for body, corners in zip(world.bodies, bounds, strict=True)
                if holds(corners) and body.enabled
            ),
            *(soft for soft in world.soft_bodies if holds(soft.positions)),
            *(label for label in labels.labels_of(world) if holds(np.array(label.position))),
            *(
                j
                for j in world.joints
                if j.b is None and not isinstance(j, Pin) and holds(np.array(picking.path_of(j)))
            ),
        ]


def _times(a: Vec2, b: Vec2) -> Vec2:
    return Vec2(a.x * b.x, a.y * b.y)
