"""Carom, at its default settings."""

from __future__ import annotations

import copy
import pickle
from collections.abc import Sequence
from typing import Self

import carom

from ..model import (
    Body,
    Box,
    Capsule,
    Circle,
    Grab,
    Hinge,
    Joint,
    Polygon,
    Pulley,
    Shape,
    Spring,
    Vec,
)
from .base import Array, Engine


def _shape(spec: Shape) -> carom.Shape:
    material = carom.Material(
        density=spec.density,
        friction=spec.friction,
        restitution=spec.restitution,
        rolling_resistance=spec.rolling_resistance,
    )
    options = {
        "material": material,
        "sensor": spec.sensor,
        "filter": carom.Filter(group=spec.group),
    }
    if isinstance(spec, Circle):
        return carom.Circle(spec.radius, spec.center, **options)
    if isinstance(spec, Box):
        return carom.Box(spec.width, spec.height, spec.center, **options)
    if isinstance(spec, Polygon):
        return carom.Polygon(spec.vertices, **options)
    if isinstance(spec, Capsule):
        return carom.Capsule(spec.a, spec.b, spec.radius, **options)
    return carom.Segment(spec.a, spec.b, **options)


def _corners(size: Vec) -> tuple[Vec, Vec]:
    return (-size[0] / 2, -size[1] / 2), (size[0] / 2, size[1] / 2)


class Adapter(Engine):
    def create_world(self) -> None:
        self.world = carom.World(self.scene.gravity, dt=self.scene.dt, sleep=self.sleep, threads=1)

    def add(self, spec: Body) -> None:
        body = self.world.add_body(
            *map(_shape, spec.shapes),
            kind=spec.kind,
            position=spec.position,
            angle=spec.angle,
            velocity=spec.velocity,
            angular_velocity=spec.angular_velocity,
        )
        self.bodies.append(body)

    def add_joint(self, spec: Joint) -> None:
        a, b = self.bodies[spec.b], self.bodies[spec.a]  # Carom's angles are a's relative to b
        ends = a, b, a.position, b.position
        joint: carom.Joint
        if isinstance(spec, Hinge):
            joint = carom.Hinge(
                a, b, spec.anchor, limits=spec.limits, target_angle=spec.target_angle
            )
            if spec.motor:
                joint.motor_speed, joint.max_torque = spec.motor
                self.motors.append(joint)
        elif isinstance(spec, Spring):
            joint = carom.Spring(*ends, spec.stiffness, damping=spec.damping)
        elif isinstance(spec, Pulley):
            up = carom.Vec2(0, spec.height)
            joint = carom.Pulley(*ends, a.position + up, b.position + up)
        elif isinstance(spec, Grab):
            joint = carom.Grab(a, a.position)
            joint.target = spec.target
        else:
            joint = carom.Rod(*ends)
        self.world.add(joint)

    def remove(self, index: int) -> None:
        self.world.remove(self.bodies.pop(index))

    def set_velocity(self, index: int, velocity: Vec) -> None:
        self.bodies[index].velocity = velocity

    def set_motor_speeds(self, speeds: Sequence[float]) -> None:
        for motor, speed in zip(self.motors, speeds, strict=True):
            motor.motor_speed = speed

    def step(self) -> None:
        self.world.step()

    def positions(self) -> Array:
        return self.world.bodies.positions

    def angles(self) -> Array:
        return self.world.bodies.angles

    def velocities(self) -> Array:
        return self.world.bodies.velocities

    def angular_velocities(self) -> Array:
        return self.world.bodies.angular_velocities

    def hits(self) -> int:
        return len(self.world.events.hits)

    def sensor_events(self) -> tuple[int, int]:
        began, ended = (
            sum(event.shape_a.sensor or event.shape_b.sensor for event in events)
            for events in (self.world.events.began, self.world.events.ended)
        )
        return began, ended

    def clone(self) -> Self:
        twin = copy.copy(self)
        twin.world = pickle.loads(pickle.dumps(self.world))
        twin.bodies = list(twin.world.bodies)
        return twin

    def add_room(self, size: Vec) -> None:
        self.walls = self.world.add_walls(*_corners(size))

    def resize_room(self, size: Vec) -> None:
        self.walls.resize(*_corners(size))
