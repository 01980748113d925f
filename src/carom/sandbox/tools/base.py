"""What all tools share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from carom import Body, Vec2
from carom.sandbox import grid, picking
from carom.sandbox.session import Session
from carom.view.canvas import Canvas

_CLICK_PIXELS = 6  # a shorter drag is a click
_CENTER_PIXELS = 9  # how near to a body's centre an anchor is drawn to it
_THINNEST_PIXELS = 6  # of a box that is dragged out


class Tool:
    """Follows a stroke of the left button, in world coordinates.

    A tool overrides any of `press`, `drag`, `release`, `abandon`, `paint` and `linger`.
    """

    name: ClassVar[str]
    help: ClassVar[tuple[tuple[str, str], ...]]  # gestures and what they do, for the list of keys
    edits: ClassVar[bool] = True  # whether a stroke is an edit, which can be undone
    holds_world: ClassVar[bool] = False  # whether the world waits during a stroke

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
        if self.edits:
            self.session.editor.begin()
        self._attempt(self.press, point)

    def extend(self, point: Vec2) -> None:
        """Continue the stroke, if there is one."""
        if self.stroke:
            self.stroke.append(point)
            self._attempt(self.drag, point)

    def end(self, point: Vec2) -> None:
        """Finish the stroke, if there is one."""
        if self.stroke:
            self.stroke.append(point)
            self._attempt(self.release, point)
            self.stroke = []
            self.session.editor.commit(building=self.holds_world)

    def cancel(self) -> None:
        """Give up the stroke, if there is one."""
        if self.stroke:
            self.abandon()
            self.stroke = []
            if self.holds_world:
                self.session.editor.roll_back()
            self.session.editor.commit()

    def _attempt(self, action: Callable[[Vec2], None], point: Vec2) -> None:
        """An edit can ask for what the world refuses, as when the view is zoomed very far."""
        try:
            action(point)
        except ValueError as error:
            if not self.edits:
                raise  # it is the program's own
            self.abandon()
            self.stroke = []
            self.session.editor.roll_back()
            self.session.notify(f"That cannot be done: {error}")

    def round_length(self, pixels: float) -> float:
        """The first round number of metres that covers so many pixels, in world units."""
        return grid.round_length(pixels, self.session.world, self.session.camera)

    def anchor_at(self, point: Vec2) -> Vec2:
        """A point drawn to the centre of a body at rest that it is near, or else to the grid."""
        body = self.body_at(point) if self.session.paused else None
        if body is not None and (body.center_of_mass - point).length < _CENTER_PIXELS * self.pixel:
            return body.center_of_mass
        return self.session.snap(point)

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
        start, end = (
            self.session.inside(self.session.snap(self.stroke[index]), 0) for index in (0, -1)
        )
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
        return picking.body_at(self.session.world, self.session.camera, point)

    def movable_at(self, point: Vec2) -> list[Body]:
        """The dynamic bodies under a point, or failing that, one very near it. The top is last."""
        under: list[Body | None] = [*self.session.world.at_point(point)] or [self.body_at(point)]
        return picking.smallest_last(b for b in under if b is not None and b.kind == "dynamic")
