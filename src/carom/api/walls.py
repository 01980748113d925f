"""`Walls`: a closed room."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from carom.api.bodies import Bodies
from carom.api.body import Body
from carom.engine.state.records import NONE
from carom.geometry import ranges
from carom.geometry.material import Material
from carom.geometry.shape import OPTIONS
from carom.geometry.shapes import Box
from carom.geometry.value import replaced
from carom.geometry.vec2 import Vec2, VecLike
from carom.host.body_def import check_material
from carom.host.core import Core
from carom.host.handle import Handle
from carom.host.interrupts import Uninterrupted


class WallsDef(NamedTuple):
    low: Vec2
    high: Vec2
    material: Material
    bodies: tuple[Body, ...] = ()  # at low x, high x, low y, high y


def _corners(corner: VecLike, opposite: VecLike) -> tuple[Vec2, Vec2]:
    (x1, y1), (x2, y2) = ranges.point("corner", corner), ranges.point("opposite", opposite)
    ranges.size("the width between corner and opposite", abs(x2 - x1))
    ranges.size("the height between corner and opposite", abs(y2 - y1))
    ranges.size("a wall around corner and opposite", 1.5 * max(abs(x2 - x1), abs(y2 - y1)))
    return Vec2(min(x1, x2), min(y1, y2)), Vec2(max(x1, x2), max(y1, y2))


def _slabs(low: Vec2, high: Vec2) -> list[tuple[Vec2, Box]]:
    """Each wall's position, which is the middle of its inner face, and its shape."""
    (width, height), (x, y) = high - low, (low + high) / 2
    depth = max(width, height) / 4
    return [
        (Vec2(low.x, y), Box(depth, height + 2 * depth, (-depth / 2, 0))),
        (Vec2(high.x, y), Box(depth, height + 2 * depth, (depth / 2, 0))),
        (Vec2(x, low.y), Box(width + 2 * depth, depth, (0, -depth / 2))),
        (Vec2(x, high.y), Box(width + 2 * depth, depth, (0, depth / 2))),
    ]


class Walls(Handle):
    """Four static bodies around a room, made by `World.add_walls`. Names are as seen."""

    __slots__ = ()
    _details: WallsDef

    def __init__(self, corner: VecLike, opposite: VecLike, material: Material | None) -> None:
        self._slot = NONE
        self._details = WallsDef(*_corners(corner, opposite), check_material(material))

    def _enter(self, core: Core) -> int:
        room = self._details
        names = ("left", "right", *(("top", "bottom") if core.y_down else ("bottom", "top")))
        bodies = tuple(
            core.world.add_body(
                box, kind="static", position=place, material=room.material, name=f"{name} wall"
            )
            for name, (place, box) in zip(names, _slabs(room.low, room.high), strict=True)
        )
        self._details = room._replace(bodies=bodies)
        return 1

    def _leave(self) -> None:
        for body in self:
            self.world.remove(body)

    def __iter__(self) -> Iterator[Body]:
        """Those of the four that have not been removed."""
        return iter([body for body in self._details.bodies if not body.removed])

    def __repr__(self) -> str:
        return f"<Walls from {tuple(self.corner)} to {tuple(self.opposite)}>"

    @property
    def left(self) -> Body:
        """The wall at the least x."""
        return self._details.bodies[0]

    @property
    def right(self) -> Body:
        """The wall at the greatest x."""
        return self._details.bodies[1]

    @property
    def top(self) -> Body:
        """The ceiling."""
        return self._details.bodies[2 if self._core.y_down else 3]

    @property
    def bottom(self) -> Body:
        """The floor."""
        return self._details.bodies[3 if self._core.y_down else 2]

    @property
    def corner(self) -> Vec2:
        """The room's corner of least x and y."""
        return self._details.low

    @property
    def opposite(self) -> Vec2:
        """The room's corner of greatest x and y."""
        return self._details.high

    def resize(self, corner: VecLike, opposite: VecLike) -> None:
        """Move the walls. Bodies and fluid that were inside stay inside, and gain no speed.

        A wall that has been carved keeps its shape.
        """
        low, high = _corners(corner, opposite)
        slabs = _slabs(low, high)
        with self.world._core.lock, Uninterrupted():
            if not self._slot:
                self._raise_removed()
            room = self._details
            for wall, (_, old), (place, box) in zip(
                room.bodies, _slabs(room.low, room.high), slabs, strict=True
            ):
                if not wall.removed:
                    wall.position = place
                    for own in wall.shapes:
                        if own.pieces == old.pieces != box.pieces:
                            wall.remove_shape(own)
                            wall.add_shape(replaced(box, {n: getattr(own, n) for n in OPTIONS}))
            self._details = room._replace(low=low, high=high)
            self._keep_inside(room.low, room.high)
            for fluid in self.world.fluids:
                fluid._keep_inside(np.array([room.low, room.high]), np.array([low, high]))

    def _keep_inside(self, old_low: Vec2, old_high: Vec2) -> None:
        group, (low, high, _, _) = self.world.bodies.dynamic, self._details
        least, most = group.bounds.reshape(-1, 2, 2).transpose(1, 0, 2)
        middle = (least + most) / 2
        inside = ((middle >= old_low) & (middle <= old_high)).all(axis=1)
        shift = np.maximum(low - least, 0) + np.minimum(high - most, 0)
        shift = np.where(most - least > high - low, (low + high) / 2 - middle, shift)
        outside = np.flatnonzero(inside & shift.any(axis=1))
        moved = Bodies(self._core, [group[index] for index in outside.tolist()])
        moved.positions += shift[outside]
