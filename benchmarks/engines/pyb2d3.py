"""pyb2d3 (Box2D 3.1), with its recommended 4 sub-steps. It mixes materials as scenes do."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pyb2d3 as b2

from ..model import Body, Box, Circle, Hinge, Polygon, Shape, Vec
from .base import Array, Engine, UnsupportedError

SUBSTEPS = 4


def _geometry(spec: Shape) -> Any:
    if isinstance(spec, Circle):
        return b2.circle(spec.center, spec.radius)
    if isinstance(spec, Box):
        return b2.box(spec.width / 2, spec.height / 2, spec.center)
    if isinstance(spec, Polygon):
        return b2.polygon(spec.vertices)
    return b2.segment(spec.a, spec.b)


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
                is_sensor=shape.sensor,
                enable_hit_events=self.events,
                enable_sensor_events=self.events,
            )
            body.create_shape(definition, _geometry(shape))
        self.bodies.append(body)
        self._batch.append(body)

    def add_joint(self, spec: Hinge) -> None:
        self.world.create_revolute_joint(
            body_a=self.bodies[spec.a],
            body_b=self.bodies[spec.b],
            local_anchor_a=self.scene.bodies[spec.a].local(spec.anchor),
            local_anchor_b=self.scene.bodies[spec.b].local(spec.anchor),
        )

    def remove(self, index: int) -> None:
        self.bodies.pop(index).destroy()
        self._batch = b2.Bodies()
        for body in self.bodies:
            self._batch.append(body)

    def set_velocity(self, index: int, velocity: Vec) -> None:
        self.bodies[index].linear_velocity = velocity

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
