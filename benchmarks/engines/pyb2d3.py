"""pyb2d3 (Box2D 3.1), with its recommended 4 sub-steps. It mixes materials as scenes do."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pyb2d3 as b2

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
from .base import Array, Engine, UnsupportedError

SUBSTEPS = 4


def _geometry(spec: Shape) -> Any:
    if isinstance(spec, Circle):
        return b2.circle(spec.center, spec.radius)
    if isinstance(spec, Box):
        return b2.box(spec.width / 2, spec.height / 2, spec.center)
    if isinstance(spec, Polygon):
        return b2.polygon(spec.vertices)
    if isinstance(spec, Capsule):
        return b2.capsule(spec.a, spec.b, spec.radius)
    return b2.segment(spec.a, spec.b)


def _drive(spec: Hinge) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if spec.target_angle is not None:  # the binding does not expose Box2D's
        raise UnsupportedError("target angle")
    if spec.motor:
        options.update(enable_motor=True, motor_speed=spec.motor[0], max_motor_torque=spec.motor[1])
    if spec.limits:
        if max(map(abs, spec.limits)) >= math.pi:  # its angles wrap
            raise UnsupportedError("limits past 180°")
        options.update(enable_limit=True, lower_angle=spec.limits[0], upper_angle=spec.limits[1])
    return options


class Adapter(Engine):
    def create_world(self) -> None:
        self.world = b2.World(gravity=self.scene.gravity)
        self.world.sleeping_enabled = self.sleep
        self._batch = b2.Bodies()

    def add(self, spec: Body) -> None:
        body = self.world.create_body(
            type=getattr(b2.BodyType, spec.kind.upper()),
            position=spec.position,
            rotation=spec.angle,
            linear_velocity=spec.velocity,
            angular_velocity=spec.angular_velocity,
        )
        for shape in spec.shapes:
            material = b2.surface_material(
                friction=shape.friction,
                restitution=shape.restitution,
                rolling_resistance=shape.rolling_resistance,
            )
            definition = b2.shape_def(
                density=shape.density,
                material=material,
                filter=b2.make_filter(group_index=shape.group),
                is_sensor=shape.sensor,
                enable_hit_events=self.events,
                enable_sensor_events=self.events,
            )
            body.create_shape(definition, _geometry(shape))
        self.bodies.append(body)
        self._batch.append(body)

    def add_joint(self, spec: Joint) -> None:
        a, b = self.scene.bodies[spec.a], self.scene.bodies[spec.b]
        options: dict[str, Any] = {"body_a": self.bodies[spec.a], "body_b": self.bodies[spec.b]}
        mass = self.bodies[spec.b].mass
        if isinstance(spec, Pulley):
            raise UnsupportedError("pulley")
        if isinstance(spec, Hinge):
            options.update(local_anchor_a=a.local(spec.anchor), local_anchor_b=b.local(spec.anchor))
            joint = self.world.create_revolute_joint(**options, **_drive(spec))
            if spec.motor:
                self.motors.append(joint)
        elif isinstance(spec, Grab):
            options.update(target=b.position, max_force=1000 * mass, collide_connected=True)
            self.world.create_mouse_joint(**options).target = spec.target
        else:
            if isinstance(spec, Spring):
                omega = math.sqrt(spec.stiffness / mass)
                ratio = spec.damping / (2 * mass * omega)
                options.update(enable_spring=True, hertz=omega / math.tau, damping_ratio=ratio)
            self.world.create_distance_joint(**options, length=math.dist(a.position, b.position))

    def remove(self, index: int) -> None:
        self.bodies.pop(index).destroy()
        self._batch = b2.Bodies()
        for body in self.bodies:
            self._batch.append(body)

    def set_velocity(self, index: int, velocity: Vec) -> None:
        self.bodies[index].linear_velocity = velocity

    def set_motor_speeds(self, speeds: Sequence[float]) -> None:
        for motor, speed in zip(self.motors, speeds, strict=True):
            motor.motor_speed = speed

    def step(self) -> None:
        self.world.step(self.scene.dt, SUBSTEPS)

    def positions(self) -> Array:
        return np.array(self._batch.get_positions(), float)

    def angles(self) -> Array:
        cos, sin = np.array(self._batch.get_rotations(), float).T
        return np.arctan2(sin, cos)

    def velocities(self) -> Array:
        return np.array(self._batch.get_linear_velocities(), float)

    def angular_velocities(self) -> Array:
        return np.array(self._batch.get_angular_velocities(), float).ravel()

    def hits(self) -> int:
        return self.world.get_contact_events().hit_count

    def sensor_events(self) -> tuple[int, int]:
        events = self.world.get_sensor_events()
        return events.begin_count, events.end_count

    def clone(self) -> Self:
        raise UnsupportedError("snapshots")
