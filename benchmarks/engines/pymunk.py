"""Pymunk (Chipmunk), with its default of 10 iterations."""

from __future__ import annotations

import copy
import math
import pickle
from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pymunk
import pymunk.batch
from pymunk.batch import BodyFields

from ..model import Body, Circle, Grab, Hinge, Joint, Pulley, Segment, Shape, Spring, Vec
from .base import Array, Engine, UnsupportedError

SLOP = 0.005  # as in Box2D; the default of 0.1 is meant for pixels
NEARLY_DEAD = 1e-3


class Adapter(Engine):
    def create_world(self) -> None:
        self.space = space = pymunk.Space()
        space.gravity = self.scene.gravity
        space.collision_slop = SLOP
        if self.cell is not None:
            space.solver_mode = pymunk.SolverMode.AUTO  # the opt-in AVX2 contact solver
            space.use_spatial_hash(self.cell, 10 * len(self.scene.bodies))

        restitutions = [shape.restitution for body in self.scene.bodies for shape in body.shapes]
        self._mixed = len(set(restitutions)) > 1
        if self._mixed and np.count_nonzero(restitutions) > 1:
            raise ValueError("give all shapes one restitution, or let only one shape bounce")

        self._buffer = pymunk.batch.Buffer()
        self._order: Array | None = None
        self._counts: Counter[str] = Counter()
        if self.events:
            space.on_collision(begin=self._begin, separate=self._separate)

    def _begin(self, arbiter: pymunk.Arbiter, *_: object) -> None:
        self._counts["began" if any(shape.sensor for shape in arbiter.shapes) else "hits"] += 1

    def _separate(self, arbiter: pymunk.Arbiter, *_: object) -> None:
        self._counts["ended"] += any(shape.sensor for shape in arbiter.shapes)

    def _shape(self, body: pymunk.Body, spec: Shape) -> pymunk.Shape:
        if spec.rolling_resistance:
            raise UnsupportedError("rolling resistance")
        shape: pymunk.Shape
        if isinstance(spec, Circle):
            shape = pymunk.Circle(body, spec.radius, spec.center)
        elif isinstance(spec, Segment):
            shape = pymunk.Segment(body, spec.a, spec.b, getattr(spec, "radius", 0))
        else:
            shape = pymunk.Poly(body, spec.vertices)
        shape.density, shape.sensor = spec.density, spec.sensor
        shape.filter = pymunk.ShapeFilter(group=-spec.group)
        # Chipmunk multiplies the coefficients of the two shapes. These factors give the
        # scene's own rule, to within NEARLY_DEAD² between shapes that should not bounce.
        shape.friction = math.sqrt(spec.friction)
        if self._mixed:
            shape.elasticity = spec.restitution / NEARLY_DEAD or NEARLY_DEAD
        else:
            shape.elasticity = math.sqrt(spec.restitution)
        return shape

    def add(self, spec: Body) -> None:
        body = pymunk.Body(body_type=getattr(pymunk.Body, spec.kind.upper()))
        body.position, body.angle = spec.position, spec.angle
        body.velocity, body.angular_velocity = spec.velocity, spec.angular_velocity
        self.space.add(body, *[self._shape(body, shape) for shape in spec.shapes])
        self.bodies.append(body)
        self._order = None

    def add_joint(self, spec: Joint) -> None:
        a, b = self.bodies[spec.a], self.bodies[spec.b]
        joint: pymunk.Constraint
        if isinstance(spec, Pulley):
            raise UnsupportedError("pulley")
        if isinstance(spec, Hinge):
            joint = pymunk.PivotJoint(a, b, spec.anchor)
            self._drive(spec, a, b)
        elif isinstance(spec, Spring):
            length = abs(b.position - a.position)
            joint = pymunk.DampedSpring(a, b, (0, 0), (0, 0), length, spec.stiffness, spec.damping)
        elif isinstance(spec, Grab):
            joint = pymunk.PivotJoint(self.space.static_body, b, spec.target, (0, 0))
            joint.max_force = 1000 * b.mass
        else:
            joint = pymunk.PinJoint(a, b)
        joint.collide_bodies = False
        self.space.add(joint)

    def _drive(self, spec: Hinge, a: pymunk.Body, b: pymunk.Body) -> None:
        if spec.target_angle is not None:
            self.space.add(pymunk.GearJoint(a, b, spec.target_angle, 1))
        if spec.motor:
            motor = pymunk.SimpleMotor(a, b, -spec.motor[0])
            motor.max_force = spec.motor[1]
            self.space.add(motor)
            self.motors.append(motor)
        if spec.limits:
            self.space.add(pymunk.RotaryLimitJoint(a, b, *spec.limits))

    def remove(self, index: int) -> None:
        body = self.bodies.pop(index)
        self.space.remove(body, *body.shapes)
        self._order = None

    def set_velocity(self, index: int, velocity: Vec) -> None:
        self.bodies[index].velocity = velocity

    def set_motor_speeds(self, speeds: Sequence[float]) -> None:
        for motor, speed in zip(self.motors, speeds, strict=True):
            motor.rate = -speed

    def step(self) -> None:
        self.space.step(self.scene.dt)

    def _fetch(self, field: Any) -> pymunk.batch.Buffer:
        self._buffer.clear()
        pymunk.batch.get_space_bodies(self.space, field, self._buffer)
        return self._buffer

    def _read(self, field: Any, width: int) -> Array:
        if self._order is None:
            ids = np.frombuffer(self._fetch(BodyFields.BODY_ID).int_buf(), np.uintp).tolist()
            row = {body_id: i for i, body_id in enumerate(ids)}
            self._order = np.array([row[body.id] for body in self.bodies])
        rows = np.frombuffer(self._fetch(field).float_buf()).reshape(-1, width)
        return rows.take(self._order, axis=0)

    def positions(self) -> Array:
        return self._read(BodyFields.POSITION, 2)

    def angles(self) -> Array:
        return self._read(BodyFields.ANGLE, 1)[:, 0]

    def velocities(self) -> Array:
        return self._read(BodyFields.VELOCITY, 2)

    def angular_velocities(self) -> Array:
        return self._read(BodyFields.ANGULAR_VELOCITY, 1)[:, 0]

    def hits(self) -> int:
        return self._counts.pop("hits", 0)

    def sensor_events(self) -> tuple[int, int]:
        return self._counts.pop("began", 0), self._counts.pop("ended", 0)

    def clone(self) -> Self:
        twin = copy.copy(self)
        twin.space, twin.bodies = pickle.loads(pickle.dumps((self.space, self.bodies)))
        twin._order = None
        return twin
