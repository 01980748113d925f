"""An engine-neutral description of a scene: metres, kilograms, seconds, radians, y up.

A body's position is that of its origin. Where energy is measured, that is its centre of mass.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

Vec = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Material:
    """Friction mixes as the geometric mean; restitution and rolling resistance as the larger."""

    density: float = 1.0
    friction: float = 0.6
    restitution: float = 0.0
    rolling_resistance: float = 0.0
    sensor: bool = False
    group: int = 0  # shapes of the same negative group do not collide


@dataclass(frozen=True)
class Circle(Material):
    radius: float
    center: Vec = (0.0, 0.0)

    @property
    def vertices(self) -> tuple[Vec, ...]:
        return (self.center,)


@dataclass(frozen=True)
class Box(Material):
    width: float
    height: float
    center: Vec = (0.0, 0.0)

    @property
    def vertices(self) -> tuple[Vec, ...]:
        (x, y), w, h = self.center, self.width / 2, self.height / 2
        return (x - w, y - h), (x + w, y - h), (x + w, y + h), (x - w, y + h)


@dataclass(frozen=True)
class Polygon(Material):
    vertices: tuple[Vec, ...]  # convex, counter-clockwise


@dataclass(frozen=True)
class Segment(Material):
    a: Vec
    b: Vec

    @property
    def vertices(self) -> tuple[Vec, ...]:
        return self.a, self.b


@dataclass(frozen=True)
class Capsule(Segment):
    radius: float


Shape = Circle | Box | Polygon | Segment | Capsule


@dataclass(frozen=True)
class Body:
    shapes: tuple[Shape, ...]
    position: Vec = (0.0, 0.0)
    kind: Literal["static", "dynamic", "kinematic"] = "dynamic"
    angle: float = 0.0
    velocity: Vec = (0.0, 0.0)
    angular_velocity: float = 0.0

    def local(self, point: Vec) -> Vec:
        """A world point in the body's frame."""
        return rotated((point[0] - self.position[0], point[1] - self.position[1]), -self.angle)


@dataclass(frozen=True)
class Hinge:
    """Pins bodies `a` and `b` (indices) at a world point; they do not collide."""

    a: int
    b: int
    anchor: Vec
    target_angle: float | None = None  # of b relative to a, with all the torque it takes
    motor: tuple[float, float] | None = None  # a speed, and the most torque
    limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Rod:
    """Keeps the origins of bodies `a` and `b` as far apart as they start."""

    a: int
    b: int


@dataclass(frozen=True)
class Spring(Rod):
    """Between the origins of a static body `a` and of `b`, at rest as they start."""

    stiffness: float
    damping: float = 0.0


@dataclass(frozen=True)
class Pulley:
    """A rope between the origins of two bodies, over points `height` above each."""

    a: int
    b: int
    height: float


@dataclass(frozen=True)
class Grab:
    """The mouse pulls `b` by its origin to `target`, with 1,000 m/s² at most. `a` is static."""

    a: int
    b: int
    target: Vec


Joint = Hinge | Rod | Pulley | Grab


@dataclass(frozen=True)
class Scene:
    bodies: tuple[Body, ...]
    joints: tuple[Joint, ...] = ()
    gravity: Vec = (0.0, -10.0)
    steps: int = 300
    dt: float = 1 / 60
    room: Vec | None = None  # the size of the space that the first body encloses, if it does
    escaped: Callable[[Any], Any] | None = None  # with no room: which of an array of points are out
    control: Callable[[int], Sequence[float]] | None = None  # the motors' speeds, by step

    def shuffled(self, seed: int = 0) -> Scene:
        """The same scene, with its joints and all bodies but the first made in random order."""
        rng = random.Random(seed)
        order = [0, *rng.sample(range(1, len(self.bodies)), len(self.bodies) - 1)]
        index = {old: new for new, old in enumerate(order)}
        joints = [replace(joint, a=index[joint.a], b=index[joint.b]) for joint in self.joints]
        rng.shuffle(joints)
        return replace(self, bodies=tuple(self.bodies[i] for i in order), joints=tuple(joints))


def rotated(vector: Vec, angle: float) -> Vec:
    c, s = math.cos(angle), math.sin(angle)
    return c * vector[0] - s * vector[1], s * vector[0] + c * vector[1]


def polar(radius: float, angle: float) -> Vec:
    return radius * math.cos(angle), radius * math.sin(angle)


def regular(sides: int, radius: float, **material: float) -> Polygon:
    return Polygon(tuple(polar(radius, math.tau * k / sides) for k in range(sides)), **material)


def walls(width: float, height: float, **material: float) -> tuple[Box, ...]:
    """Four 1 m thick walls enclosing a width × height space centred on the body."""
    x, y = (width + 1) / 2, (height + 1) / 2
    return (
        Box(width + 2, 1, (0, -y), **material),
        Box(width + 2, 1, (0, y), **material),
        Box(1, height, (-x, 0), **material),
        Box(1, height, (x, 0), **material),
    )
