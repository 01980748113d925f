"""The forces on a body, by name, as in a free-body diagram."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from carom import (
    Attractor,
    Body,
    Drag,
    Grab,
    Joint,
    MutualGravity,
    Pool,
    Pulley,
    Rod,
    Rope,
    Shape,
    Spring,
    Vec2,
    Wind,
)
from carom.view.fields import within

SUM = "sum"
_ZERO = Vec2(0, 0)
_KNOWN_FIELDS = (Attractor, Drag, MutualGravity, Pool, Wind)
_JOINT_NAMES = {Rope: "tension", Pulley: "tension", Spring: "spring", Grab: "hand"}
_ARC_SEGMENTS = 32  # in a quarter of a circle


class Force(NamedTuple):
    """A force on a body, and a world point at which it acts."""

    name: str
    point: Vec2
    vector: Vec2


def forces_on(body: Body) -> list[Force]:
    """The forces on a dynamic body, then their sum. Contacts and joints give the last step's mean.

    There is no sum in a world that has forces which cannot be read, such as those of a fluid.
    """
    if body.kind != "dynamic":
        return []
    world, center = body.world, body.center_of_mass
    forces = [
        Force("weight", center, world.gravity * (body.mass * body.gravity_scale)),
        Force("applied", center, body.force),
        *_of_contacts(body),
        *_of_joints(body),
        *_of_pools(body),
        *_of_other_fields(body),
    ]
    drag = sum((f.vector for f in forces if f.name == "drag"), _ZERO)
    drag -= body.velocity * (body.mass * body.linear_damping)
    forces = [force for force in forces if force.name != "drag"] + [Force("drag", center, drag)]
    total = sum((force.vector for force in forces), _ZERO)
    for field in world.fields:
        if (
            isinstance(field, Drag)
            and body.velocity == field.flow
            and _covers(field.region, center)
        ):
            held = -total.normalized() * min(
                field.constant, total.length
            )  # as static friction does
            forces, total = [*forces, Force("drag", center, held)], total + held
    forces = [force for force in forces if any(force.vector)]
    unknown = any(not isinstance(field, _KNOWN_FIELDS) for field in world.fields)
    if unknown or world.fluids or world.soft_bodies or body.max_speed is not None:
        return forces
    return [*forces, Force(SUM, center, total)]


def _of_contacts(body: Body) -> Iterator[Force]:
    for contact in body.contacts:
        normal = contact.normal * contact.force.dot(contact.normal)
        yield Force("normal", contact.point, normal)
        yield Force("friction", contact.point, contact.force - normal)


def _of_joints(body: Body) -> Iterator[Force]:
    for joint in body.world.joints:
        if joint.a is body:
            yield Force(_name_of(joint), joint.anchor_a, joint.force)
        elif joint.b is body and isinstance(joint, Pulley):
            pull = (joint.over_b - joint.anchor_b).normalized() * (joint.ratio * joint.force.length)
            yield Force("tension", joint.anchor_b, pull)
        elif joint.b is body:
            yield Force(_name_of(joint), joint.anchor_b, -joint.force)


def _name_of(joint: Joint) -> str:
    if isinstance(joint, Rod):
        return "compression" if joint.force.dot(joint.anchor_a - joint.anchor_b) > 0 else "tension"
    return _JOINT_NAMES.get(type(joint), type(joint).__name__.lower())


def _covers(region: Shape | None, point: Vec2) -> bool:
    return region is None or bool(within(region, np.array([point])).any())


def _of_other_fields(body: Body) -> Iterator[Force]:
    center = body.center_of_mass
    for field in body.world.fields:
        if isinstance(field, Wind) and _covers(field.region, center):
            yield Force("wind", center, field.force)
        elif isinstance(field, Drag) and _covers(field.region, center):
            relative = body.velocity - field.flow
            size = (
                field.constant
                + (field.linear + field.quadratic * relative.length) * relative.length
            )
            yield Force("drag", center, -relative.normalized() * size)
        elif isinstance(field, Attractor) and _covers(field.region, center):
            source = (
                field.position.center_of_mass
                if isinstance(field.position, Body)
                else field.position
            )
            yield _attraction(body, np.array([source]), np.array([field.strength]), field.softening)
        elif isinstance(field, MutualGravity):
            others = body.world.bodies.dynamic
            yield _attraction(
                body, others.centers_of_mass, field.G * others.masses, field.softening
            )


def _attraction(body: Body, sources: Any, strengths: Any, softening: float) -> Force:
    offsets = np.asarray(sources) - body.center_of_mass
    squares = (offsets**2).sum(axis=1) + softening**2
    apart = squares > 0
    x, y = (np.asarray(strengths)[apart] * squares[apart] ** -1.5) @ offsets[apart]
    return Force("gravity", body.center_of_mass, Vec2(float(x), float(y)) * body.mass)


def _of_pools(body: Body) -> Iterator[Force]:
    for pool in body.world.fields:
        if not isinstance(pool, Pool):
            continue
        solid = [shape for shape in body.shapes if not shape.sensor] or body.shapes
        wet = _outline(solid, body).intersection(_outline([pool.region], None))
        if wet.area:
            middle, displaced = Vec2(*wet.centroid.coords[0]), pool.density * wet.area
            yield Force("buoyancy", middle, body.world.gravity * (-displaced * body.gravity_scale))
            yield Force(
                "drag", middle, (pool.flow - body.velocity_at(middle)) * (pool.drag * displaced)
            )


def _outline(shapes: Any, body: Body | None) -> Any:
    import shapely  # slow to load

    hulls = [
        shapely.MultiPoint(
            [v if body is None else body.to_world(v) for v in vertices]
        ).convex_hull.buffer(radius, _ARC_SEGMENTS)
        for shape in shapes
        for vertices, radius in shape.pieces
    ]
    return shapely.union_all(hulls)
