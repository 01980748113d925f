"""What all tools share."""

from __future__ import annotations

from itertools import compress
from typing import Any, ClassVar

from carom import Body, Vec2
from carom.sandbox.session import Session
from carom.view.canvas import Canvas

_CLICK_PIXELS = 6  # a shorter drag is a click
_PICK_PIXELS = 6  # how near to a thin line counts as on it
_THINNEST_PIXELS = 6  # of a box that is dragged out


class Tool:
    """Follows a stroke of the left button, in world coordinates.

    A tool overrides any of `press`, `drag`, `release`, `abandon`, `paint` and `linger`.
    """

    name: ClassVar[str]
    help: ClassVar[tuple[tuple[str, str], ...]]  # gestures and what they do, for the list of keys

    def __init__(self, session: Session) -> None:
        self.session = session
        self.stroke: list[Vec2] = []  # empty unless the button is down

    def press(self, point: Vec2) -> None:
        """The button went down."""

    def drag(self, point: Vec2) -> None:
        """The pointer moved with the button down."""

    def release(self, point: Vec2) -> None:
        """The button came up; `stroke` is complete."""

    def abandon(self) -> None:
        """The stroke was given up, and there will be no `release`."""

    def paint(self, canvas: Canvas) -> None:
        """Show the stroke being made."""

    def linger(self, canvas: Canvas) -> None:
        """Show what is left of earlier strokes."""

    def begin(self, point: Vec2) -> None:
        """Start a stroke."""
        self.cancel()
        self.stroke = [point]
        self.press(point)

    def extend(self, point: Vec2) -> None:
        """Continue the stroke, if there is one."""
        if self.stroke:
            self.stroke.append(point)
            self.drag(point)

    def end(self, point: Vec2) -> None:
        """Finish the stroke, if there is one."""
        if self.stroke:
            self.stroke.append(point)
            self.release(point)
            self.stroke = []

    def cancel(self) -> None:
        """Give up the stroke, if there is one."""
        if self.stroke:
            self.abandon()
            self.stroke = []

    @property
    def pixel(self) -> float:
        """The size of a pixel in world units."""
        return 1 / self.session.camera.scale

    @property
    def dragged(self) -> bool:
        """Whether the stroke ends far enough from its start to be more than a click."""
        return (self.stroke[-1] - self.stroke[0]).length > _CLICK_PIXELS * self.pixel

    def _dragged_box(self) -> tuple[float, float, Vec2]:
        """The width, height and middle of the box between the stroke's ends, within the walls."""
        start, end = (self.session.inside(self.stroke[index], 0) for index in (0, -1))
        width, height = (max(abs(side), _THINNEST_PIXELS * self.pixel) for side in end - start)
        return width, height, (start + end) / 2

    def _enclosed(self, smoothing: float, least_area: float) -> list[Any]:
        """The shapely polygons that the stroke goes around. Both arguments are in pixels."""
        import shapely  # slow to load

        points = [self.session.inside(point, 0) for point in self.stroke]
        # Loose ends and crossings are normal in a drawn loop: keep whatever it encloses.
        lines = shapely.get_parts(shapely.union_all([shapely.LineString([*points, points[0]])]))
        region = shapely.union_all(shapely.get_parts(shapely.polygonize(lines)))
        parts = shapely.get_parts(region.simplify(smoothing * self.pixel))
        return [part for part in parts if part.area > least_area * self.pixel**2]

    def body_at(self, point: Vec2) -> Body | None:
        """The body under a point, or failing that, one with an edge very near it."""
        world = self.session.world
        if under := world.at_point(point):
            return under[-1]
        reach, bounds = _PICK_PIXELS * self.pixel, world.bodies.bounds
        x, y, (left, low, right, high) = *point, bounds.T
        near = (left - reach <= x) & (x <= right + reach) & (low - reach <= y) & (y <= high + reach)
        gaps = {body: _gap(body, point) for body in compress(world.bodies, near)}
        return min((b for b in gaps if gaps[b] <= reach), key=gaps.__getitem__, default=None)

    def movable_at(self, point: Vec2) -> list[Body]:
        """The dynamic bodies under a point, or failing that, one very near it."""
        under: list[Body | None] = [*self.session.world.at_point(point)] or [self.body_at(point)]
        return [body for body in under if body is not None and body.kind == "dynamic"]


def _gap(body: Body, point: Vec2) -> float:
    local, gap = body.to_local(point), float("inf")
    for shape in body.shapes:
        for vertices, radius in shape.pieces:
            for index, end in enumerate(vertices):
                edge, offset = vertices[index - 1] - end, local - end
                along = min(max(offset.dot(edge) / (edge.dot(edge) or 1), 0), 1)
                gap = min(gap, (offset - edge * along).length - radius)
    return gap
