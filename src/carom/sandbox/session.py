"""One world in the sandbox, with its clock, its past and the user's view of it."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from weakref import WeakSet

import pygame

from carom import Body, Grab, Material, RunawayError, Vec2, World
from carom.sandbox.energy import EnergyLog
from carom.sandbox.timeline import Timeline
from carom.scenes import Scene
from carom.view import Camera, Sounds, record
from carom.view.bodies import arrays_of
from carom.view.extent import extent, room
from carom.view.framing import screen_size

SLOW_MOTION = 0.2
_LONGEST_FRAME = 1 / 30  # a world too heavy for real time slows down, and the window stays usable
_NOTICE_SECONDS = 4.0
_MAX_ZOOM = 1000.0


@dataclass(frozen=True)
class Program:
    """A world and the code that goes with it."""

    world: World
    name: str = "carom"
    hint: str = ""
    camera: Camera | None = None
    on_frame: Callable[[float], object] | None = None
    on_key: Callable[[str], object] | None = None
    on_click: Callable[[Vec2], object] | None = None
    on_hold: Callable[[Vec2 | None], object] | None = None
    on_key_up: Callable[[str], object] | None = None
    on_draw: Callable[[pygame.Surface, Camera], object] | None = None
    elastic: bool = True  # whether the walls of a world in pixels may follow the window
    overlays: frozenset[str] = frozenset()

    @classmethod
    def of(cls, scene: Scene) -> Program:
        """Build a scene of the gallery."""
        world = scene.build()
        return cls(world, scene.name, scene.hint, **scene.callbacks(world))

    def record(self, path: Path, seconds: float) -> None:
        """Write what the window would have shown to a file."""
        record(
            self.world,
            path,
            seconds=seconds,
            camera=self.camera,
            on_frame=self.on_frame,
            on_draw=self.on_draw,
            overlays=self.overlays,
        )


class Session:
    """What tools and commands act on."""

    def __init__(self, program: Program, size: tuple[int, int]) -> None:
        self.program = program
        self.world = world = program.world
        self.camera = program.camera or Camera(size, y_down=world.y_down)
        self.paused = False
        self.slow = False
        self.random = random.Random()
        self.down = world.gravity.normalized() if any(world.gravity) else self._screen_down()
        arrays_of(world)  # sizes a group's shapes now, and not after every reset
        self.timeline = Timeline(world)
        self.energy = EnergyLog(world)
        self.sounds = Sounds(world, camera=self.camera)
        self.hands: WeakSet[Grab] = WeakSet()  # the user's, past ones too
        self._selected: Body | None = None
        self._notice = ("", 0.0)
        self._walls_are_edges = program.elastic and not program.camera and bool(screen_size(world))
        self._subject = extent(world)
        self._stage = pygame.Rect((0, 0), size)
        self._home = (self.camera.center, self.camera.scale, self.camera.following)
        self._at_home = program.camera is None
        self.notify(program.hint, 2 * _NOTICE_SECONDS)

    @property
    def selected(self) -> Body | None:
        """The body in the inspector."""
        return None if self._selected is None or self._selected.removed else self._selected

    @selected.setter
    def selected(self, body: Body | None) -> None:
        self._selected = body

    @property
    def material(self) -> Material:
        """The material that the sliders show and new bodies get: that of the first moving body."""
        for group in (self.world.bodies.dynamic, self.world.bodies):
            if len(group):
                return group[0].material
        return Material()

    @property
    def notice(self) -> str:
        """The message to show at present, if any."""
        text, until = self._notice
        return text if time.monotonic() < until else ""

    def notify(self, text: str, seconds: float = _NOTICE_SECONDS) -> None:
        """Show a message for a while."""
        self._notice = (text, time.monotonic() + seconds)

    def advance(self, elapsed: float) -> None:
        """Let a frame's worth of real time pass, unless paused."""
        if not self.paused:
            elapsed = min(elapsed, _LONGEST_FRAME) * (SLOW_MOTION if self.slow else 1)
            self._move(elapsed, partial(self.world.advance, elapsed))

    def step(self) -> None:
        """Pause, and take one step."""
        self.paused = True
        self._move(self.world.dt, self.world.step)

    def step_back(self) -> None:
        """Pause, and go back one snapshot."""
        self.paused = True
        self.timeline.step_back()
        self._after_restore()

    def seek(self, world_time: float) -> None:
        """Pause at a point on the timeline."""
        self.paused = True
        self.timeline.seek(world_time)
        self._after_restore()

    def reset(self) -> None:
        """Go back to the start."""
        self.timeline.reset()
        self._after_restore()

    def arrange(self, size: tuple[int, int], stage: pygame.Rect) -> None:
        """Fit a window of `size`, whose part `stage` is clear of controls."""
        self.camera.size, self._stage = size, stage
        self._fit_walls()
        if self._at_home:
            self.reset_view()

    def reset_view(self) -> None:
        """Undo panning and zooming."""
        camera = self.camera
        if self.program.camera is not None:
            camera.center, camera.scale, followed = self._home
            camera.follow(followed)
            return
        middle = Vec2(*camera.size) / 2
        if self._walls_are_edges:
            camera.center, camera.scale = middle, 1.0
        else:
            fitted = Camera(self._stage.size)
            fitted.frame(*self._subject, margin=16)
            camera.center, camera.scale = fitted.center, fitted.scale
            camera.pan(self._stage.center - middle)
        self._home, self._at_home = (camera.center, camera.scale, None), True

    def pan(self, pixels: tuple[float, float]) -> None:
        """Slide the view."""
        self._at_home = False
        self.camera.pan(pixels)

    def zoom(self, factor: float, pixel: tuple[float, float]) -> None:
        """Magnify the view about a pixel."""
        self._at_home = False
        if 1 / _MAX_ZOOM < self.camera.scale * factor / self._home[1] < _MAX_ZOOM:
            self.camera.zoom(factor, about=pixel)

    def follow_selected(self) -> None:
        """Have the camera follow the body in the inspector, or stop following."""
        self._at_home = False
        if self.selected is None and self.camera.following is None:
            self.notify("Choose a body with the Inspect tool first.")
        self.camera.follow(None if self.camera.following == self.selected else self.selected)

    def inside(self, point: Vec2, clearance: float) -> Vec2:
        """The nearest point that is `clearance` inside the walls, if there are any."""
        if (walls := room(self.world)) is None:
            return point
        low, high = walls
        x, y = (
            min(max(value, a + clearance), b - clearance) if b - a > 2 * clearance else (a + b) / 2
            for value, a, b in zip(point, low, high, strict=True)
        )
        return Vec2(x, y)

    def let_go(self) -> None:
        """Remove the user's grabs, which rewinding may have brought back."""
        for hand in self.hands:
            if not hand.removed:
                self.world.remove(hand)

    def _screen_down(self) -> Vec2:
        return Vec2(0.0, 1.0 if self.world.y_down else -1.0)

    def _move(self, elapsed: float, move: Callable[[], object]) -> None:
        if self.program.on_frame:
            self.program.on_frame(elapsed)
        try:
            move()
        except RunawayError as error:
            self.paused, self.selected = True, next(iter(error.bodies), None)
            self.notify("A body became too fast to simulate. Rewind, or press R to reset.", 10)
            return
        self.sounds.play()
        self.timeline.note()
        self.energy.note()

    def _after_restore(self) -> None:
        self.let_go()
        self._fit_walls()
        self.timeline.accept()

    def _fit_walls(self) -> None:
        walls, size = self.world.walls, self.camera.size
        if self._walls_are_edges and walls is not None and screen_size(self.world) != size:
            walls.resize((0, 0), size)
