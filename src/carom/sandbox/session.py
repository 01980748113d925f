"""One world in the sandbox, with its clock, its past and the user's view of it."""

from __future__ import annotations

import itertools
import random
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from weakref import WeakSet

import pygame

from carom import Body, Grab, Look, Material, RunawayError, Vec2, World
from carom.api.readings import stop_interpolating
from carom.sandbox import grid
from carom.sandbox.blueprint import Blueprint, Thing
from carom.sandbox.editor import Editor
from carom.sandbox.energy import EnergyLog
from carom.sandbox.graph import Graph
from carom.sandbox.scene_setup import Setup
from carom.sandbox.stopwatch import Stopwatch
from carom.sandbox.timeline import Timeline
from carom.scenes import Scene
from carom.view import Camera, Sounds, palette, record
from carom.view.bodies import arrays_of
from carom.view.extent import down_of, extent, room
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
    setup: Setup | None = None  # of a scene that is the user's own: a new one, or a file

    @classmethod
    def of(cls, scene: Scene) -> Program:
        """Build a scene of the gallery."""
        world = scene.build()
        return cls(world, scene.name, scene.hint, overlays=scene.overlays, **scene.callbacks(world))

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
        setup = program.setup or Setup()
        self.paused, self.lab, self.grid = setup.paused, setup.lab, setup.grid
        self.graphs, self.ruler, self.stopwatch = [*setup.graphs], setup.ruler, Stopwatch(world)
        self.path = setup.path  # the file that Save writes; with none, it takes a new name
        self.clipboard: list[Blueprint] = []
        self.wanted_field = ""  # of the inspector, to be opened for typing
        self.stepped = world.time > 0  # whether the forces of the last step still hold
        self.slow = False
        self.random = random.Random()
        self.down = down_of(world)
        arrays_of(world)  # sizes a group's shapes now, and not after every reset
        self.timeline = Timeline(world)
        self.editor = Editor(self)
        if setup.start is not None:
            with self.timeline.excursion():
                world.restore(setup.start)
                start_time = world.time
            self.timeline.restart(setup.start, start_time)
            self.timeline.keep_present()
        for pair in setup.aliases:
            self.editor.alias(*pair)
        self.energy = EnergyLog(world)
        self.sounds = Sounds(world, camera=self.camera)
        self.hands: WeakSet[Grab] = WeakSet()  # the user's, past ones too
        self._selection: list[Thing] = []
        self._notice = ("", 0.0)
        self._walls_are_edges = program.elastic and not program.camera and bool(screen_size(world))
        self._subject = setup.view or extent(world)
        self._stage = pygame.Rect((0, 0), size)
        self._home = (self.camera.center, self.camera.scale, self.camera.following)
        self._at_home = program.camera is None
        self.notify(program.hint, 2 * _NOTICE_SECONDS)

    @property
    def name(self) -> str:
        """What its window and its files are called."""
        return self.program.name if self.path is None else self.path.stem

    @property
    def selection(self) -> list[Thing]:
        """The things in the inspector."""
        return [
            thing
            for thing in dict.fromkeys(map(self.editor.live, self._selection))
            if thing is not None
        ]

    @selection.setter
    def selection(self, things: Iterable[Thing]) -> None:
        self._selection = list(things)

    @property
    def selected(self) -> Body | None:
        """The first body that is selected."""
        return next((thing for thing in self.selection if isinstance(thing, Body)), None)

    @selected.setter
    def selected(self, body: Body | None) -> None:
        self.selection = [] if body is None else [body]

    def editable(self, things: Iterable[Thing]) -> list[Thing]:
        """All but the walls."""
        walls = set(self.world.walls or ())
        return [thing for thing in things if thing not in walls]

    def snap(self, point: Vec2) -> Vec2:
        """The nearest point of the grid, if that is on."""
        step = grid.spacing(self.world, self.camera)
        return Vec2(*(grid.snap(value, step) for value in point)) if self.grid else point

    def unused_name(self, stem: str) -> str:
        """A numbered name that no body has."""
        taken = {body.name for body in self.world.bodies}
        return next(name for n in itertools.count(1) if (name := f"{stem} {n}") not in taken)

    def new_look(self) -> Look:
        """A colour for a new body, which then keeps it through copies, resets and files."""
        color = palette.DYNAMIC[len(self.world.bodies) % len(palette.DYNAMIC)]
        return Look(color=f"#{bytes(color[:3]).hex()}")

    def add_graph(self, graph: Graph) -> None:
        """Show a graph, with what the timeline knows of its past."""
        self.timeline.replay(lambda: self._sample([graph]))
        with self.editor.change(building=True):
            self.graphs.append(graph)

    def remove_graph(self, graph: Graph) -> None:
        """Take a graph away."""
        with self.editor.change(building=True):
            self.graphs = [other for other in self.graphs if other is not graph]

    @property
    def view(self) -> tuple[Vec2, Vec2]:
        """Two corners of what is being looked at."""
        if self._at_home:
            return self._subject
        return self.camera.to_world(self._stage.topleft), self.camera.to_world(
            self._stage.bottomright
        )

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
        if self.paused:
            stop_interpolating(self.world)  # so that what is seen is what is measured and picked
        else:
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
        self.after_restore()

    def seek(self, world_time: float) -> None:
        """Pause at a point on the timeline."""
        self.paused = True
        self.timeline.seek(world_time)
        self.after_restore()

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

    def _move(self, elapsed: float, move: Callable[[], object]) -> None:
        self.stopwatch.forget_future()
        if self.program.on_frame:
            self.program.on_frame(elapsed)

        def sample(_dt: float) -> None:
            self._sample(self.graphs)

        if measuring := bool(self.graphs):
            self.world.on_step(sample)
        before = self.world.time
        try:
            move()
        except RunawayError as error:
            self.paused, self.selected = True, next(iter(error.bodies), None)
            self.notify("A body became too fast to simulate. Rewind, or press R to reset.", 10)
            return
        finally:
            if measuring:
                self.world.off(sample)
        if self.world.time != before:
            self.stepped = True
            self._sample(self.graphs)
        self.sounds.play()
        self.timeline.note()
        self.energy.note()

    def _sample(self, graphs: list[Graph]) -> None:
        for graph in graphs:
            graph.sample(self.world, self.editor.live, self.world.time > self.timeline.times[0])

    def after_restore(self) -> None:
        """Call when the world has been put back to a snapshot."""
        self.stepped = self.world.time > self.timeline.times[0]
        self.let_go()
        self._fit_walls()
        self.timeline.accept()

    def _fit_walls(self) -> None:
        walls, size = self.world.walls, self.camera.size
        if self._walls_are_edges and walls is not None and screen_size(self.world) != size:
            walls.resize((0, 0), size)
