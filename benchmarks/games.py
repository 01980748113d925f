"""The calls that a game makes, in each engine's own idiom. Each method loops over one call."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .model import Vec

ROOM = (40, 30)
WALLS = [((0, 0), (40, 0)), ((40, 0), (40, 30)), ((40, 30), (0, 30)), ((0, 30), (0, 0))]
STONE = [(-0.45, -0.35), (0.45, -0.35), (0.3, 0.35), (0, 0.5), (-0.3, 0.35)]
FRICTION, DAMPING, WALL_RADIUS, SHOT_RADIUS = 0.5, 0.2, 0.2, 0.1

Ray = tuple[Vec, Vec]


def poses(bodies: list[Any]) -> list[Any]:
    return [(body.position, body.angle) for body in bodies]


def _set_motor_speeds(hinges: list[Any]) -> None:
    for hinge in hinges:
        hinge.motor_speed = 2.0


class Carom:
    def __init__(self, gravity: float, restitution: float) -> None:
        import carom

        self.world = carom.World((0, gravity), threads=1)
        self.material = carom.Material(friction=FRICTION, restitution=restitution)
        self.shapes = [carom.Circle(0.4), carom.Box(0.8, 0.8), carom.Polygon(STONE)]
        self.shot = carom.Circle(SHOT_RADIUS)
        for ends in WALLS:
            wall = carom.Capsule(*ends, WALL_RADIUS)
            self.world.add_body(wall, kind="static", material=self.material)
        self.world.on_begin(lambda touch: (touch.a, touch.b))

    def populate(self, places: list[Vec]) -> list[Any]:
        options = {"material": self.material, "linear_damping": DAMPING, "angular_damping": DAMPING}
        return [
            self.world.add_body(self.shapes[i % 3], position=place, **options)
            for i, place in enumerate(places)
        ]

    def push(self, bodies: list[Any], forces: list[Vec]) -> None:
        for body, force in zip(bodies, forces, strict=True):
            body.apply_force(force)

    def add_motors(self, bodies: list[Any]) -> Callable[[], None]:
        from carom import Hinge

        hinges = [self.world.add(Hinge(b, None, b.position, motor_speed=1)) for b in bodies]
        return partial(_set_motor_speeds, hinges)

    def step(self) -> None:
        self.world.step()

    def cast(self, rays: list[Ray]) -> list[Any]:
        return [(hit := self.world.raycast(a, b)) and hit.point for a, b in rays]

    def shoot(self, places: list[Vec], velocity: Vec) -> list[Any]:
        return [
            self.world.add_body(self.shot, position=at, velocity=velocity, material=self.material)
            for at in places
        ]

    def remove(self, shots: list[Any]) -> None:
        for shot in shots:
            self.world.remove(shot)


class Pymunk:
    def __init__(self, gravity: float, restitution: float) -> None:
        import pymunk

        self.pymunk, self.space, self.anything = pymunk, pymunk.Space(), pymunk.ShapeFilter()
        self.space.gravity, self.space.damping = (0, gravity), math.exp(-DAMPING)
        self.space.collision_slop, self.space.sleep_time_threshold = 0.005, 0.5
        self.surface = FRICTION**0.5, restitution**0.5  # it multiplies those of two shapes
        for ends in WALLS:
            wall = pymunk.Segment(self.space.static_body, *ends, WALL_RADIUS)
            wall.friction, wall.elasticity = self.surface
            self.space.add(wall)
        self.space.on_collision(begin=lambda arbiter, *_: arbiter.shapes)

    def _add(self, make_shape: Any, size: Any, place: Vec, velocity: Vec) -> tuple[Any, Any]:
        body = self.pymunk.Body()
        body.position, body.velocity, shape = place, velocity, make_shape(body, size)
        shape.density, (shape.friction, shape.elasticity) = 1, self.surface
        self.space.add(body, shape)
        return body, shape

    def populate(self, places: list[Vec]) -> list[Any]:
        circle, polygon = self.pymunk.Circle, self.pymunk.Poly
        shapes = [(circle, 0.4), (polygon.create_box, (0.8, 0.8)), (polygon, STONE)]
        return [self._add(*shapes[i % 3], place, (0, 0))[0] for i, place in enumerate(places)]

    def push(self, bodies: list[Any], forces: list[Vec]) -> None:
        for body, force in zip(bodies, forces, strict=True):
            body.force = force

    def add_motors(self, bodies: list[Any]) -> Callable[[], None]:
        motors = [self.pymunk.SimpleMotor(b, self.space.static_body, 1) for b in bodies]
        self.space.add(*motors)

        def steer() -> None:
            for motor in motors:
                motor.rate = 2.0

        return steer

    def step(self) -> None:
        self.space.step(1 / 60)

    def cast(self, rays: list[Ray]) -> list[Any]:
        first = self.space.segment_query_first
        return [(hit := first(a, b, 0, self.anything)) and hit.point for a, b in rays]

    def shoot(self, places: list[Vec], velocity: Vec) -> list[Any]:
        return [self._add(self.pymunk.Circle, SHOT_RADIUS, at, velocity) for at in places]

    def remove(self, shots: list[Any]) -> None:
        for shot in shots:
            self.space.remove(*shot)


class Pyb2d3:
    def __init__(self, gravity: float, restitution: float) -> None:
        import pyb2d3 as b2

        self.world, self.anything = b2.World(gravity=(0, gravity)), b2.query_filter()
        material = b2.surface_material(friction=FRICTION, restitution=restitution)
        self.definition = b2.shape_def(density=1, material=material, enable_contact_events=True)
        self.shapes = [b2.circle(radius=0.4), b2.box(0.4, 0.4), b2.polygon(STONE)]
        self.shot = b2.circle(radius=SHOT_RADIUS)
        walls = self.world.create_static_body()
        for ends in WALLS:
            walls.create_shape(self.definition, b2.capsule(*ends, WALL_RADIUS))

    def _add(self, shape: Any, **options: Any) -> Any:
        body = self.world.create_dynamic_body(**options)
        body.create_shape(self.definition, shape)
        return body

    def populate(self, places: list[Vec]) -> list[Any]:
        options = {"linear_damping": DAMPING, "angular_damping": DAMPING}
        return [
            self._add(self.shapes[i % 3], position=place, **options)
            for i, place in enumerate(places)
        ]

    def push(self, bodies: list[Any], forces: list[Vec]) -> None:
        for body, force in zip(bodies, forces, strict=True):
            body.apply_force_to_center(force, True)

    def add_motors(self, bodies: list[Any]) -> Callable[[], None]:
        options = {"body_a": self.world.create_static_body(), "enable_motor": True}
        hinges = [self.world.create_revolute_joint(body_b=b, **options) for b in bodies]
        return partial(_set_motor_speeds, hinges)

    def step(self) -> None:
        self.world.step(1 / 60, 4)
        for event in self.world.get_contact_events().begin_events():
            event.shape_a, event.shape_b  # noqa: B018

    def cast(self, rays: list[Ray]) -> list[Any]:
        closest = self.world.cast_ray_closest
        return [
            (hit := closest(a, (b[0] - a[0], b[1] - a[1]), self.anything)).hit and hit.point
            for a, b in rays
        ]

    def shoot(self, places: list[Vec], velocity: Vec) -> list[Any]:
        return [self._add(self.shot, position=at, linear_velocity=velocity) for at in places]

    def remove(self, shots: list[Any]) -> None:
        for shot in shots:
            shot.destroy()


GAMES = {"carom": Carom, "pymunk": Pymunk, "pyb2d3": Pyb2d3}
