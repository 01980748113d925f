"""What a benchmark may ask of an engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..model import Body, Joint, Scene, Vec, walls

Array = NDArray[np.floating[Any]]


class UnsupportedError(Exception):
    """The engine lacks the feature that the message names."""


class Engine(ABC):
    """A scene running on one thread. Arrays list every body, static ones too, in scene order.

    Sleep is off, unless `sleep` leaves it at the engine's default. `events` turns on what
    `hits` and `sensor_events` need. `cell` asks for pymunk's fastest settings, with that
    size of spatial-hash cell; the other engines have nothing to tune.
    """

    def __init__(
        self, scene: Scene, *, sleep: bool = False, events: bool = False, cell: float | None = None
    ) -> None:
        self.scene, self.sleep, self.events, self.cell = scene, sleep, events, cell
        self.bodies: list[Any] = []
        self.motors: list[Any] = []
        self.create_world()
        for body in scene.bodies:
            self.add(body)
        for joint in scene.joints:
            self.add_joint(joint)

    @abstractmethod
    def create_world(self) -> None: ...

    @abstractmethod
    def add(self, spec: Body) -> None: ...

    @abstractmethod
    def add_joint(self, spec: Joint) -> None: ...

    @abstractmethod
    def remove(self, index: int) -> None:
        """Remove a body; later ones move up."""

    @abstractmethod
    def set_velocity(self, index: int, velocity: Vec) -> None: ...

    @abstractmethod
    def set_motor_speeds(self, speeds: Sequence[float]) -> None:
        """One for each hinge that has a motor, in scene order."""

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def positions(self) -> Array: ...

    @abstractmethod
    def angles(self) -> Array: ...

    @abstractmethod
    def velocities(self) -> Array: ...

    @abstractmethod
    def angular_velocities(self) -> Array: ...

    @abstractmethod
    def hits(self) -> int:
        """How many impacts were reported since the last call; call it after every step."""

    @abstractmethod
    def sensor_events(self) -> tuple[int, int]:
        """How many overlaps began and ended since the last call; call it after every step."""

    @abstractmethod
    def clone(self) -> Self:
        """A copy made by pickling."""

    def add_room(self, size: Vec) -> None:
        """Add walls around the origin, after all other bodies."""
        self.add(Body(walls(*size), kind="static"))

    def resize_room(self, size: Vec) -> None:
        """Resize those walls; with no call for it, a user replaces them."""
        self.remove(-1)
        self.add_room(size)

    def run(self, steps: int) -> None:
        for _ in range(steps):
            self.step()
