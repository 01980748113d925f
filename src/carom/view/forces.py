"""The forces on a body, by name, as in a free-body diagram."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from carom import (
    Attractor,
    Body,
    Coupling,
    Drag,
    Field,
    Grab,
    Jitter,
    Joint,
    MutualGravity,
    Pool,
    Pulley,
    Rod,
    Rope,
    Shape,
    Spring,
    Tabletop,
    Vec2,
    Wind,
)
from carom.api.readings import applied_force, passes_filter
from carom.view.fields import within

SUM = "sum"
_ZERO = Vec2(0, 0)
_EARTH_GRAVITY = 9.81
_JOINT_NAMES = {Rope: "tension", Pulley: "tension", Spring: "spring", Grab: "hand"}
_ARC_SEGMENTS = 32  # in a quarter of a circle


class Force(NamedTuple):
    """A force on a body, and a world point at which it acts."""

    name: str
    point: Vec2
    vector: Vec2


def forces_on(body: Body, solved: Body | None = None) -> list[Force]:
    """The forces on a dynamic body, then their sum.

    Those that only the solver knows are of the last step, and are read from `solved`, a copy that
    has stepped, if that is given. There is no sum where a force may act that cannot be read, such
    as that of a fluid.
    """
    if body.kind != "dynamic" or not body.enabled:
        return []
    world, center = body.world, body.center_of_mass
    fields = [field for field in world.fields if _acts_on(field, body)]
    solved = solved or body
    constraints = (j for j in _joints_of(solved) if not _follows_hooke(j))
    drift = solved.position - body.position
    forces = [
        Force("weight", center, world.gravity * (body.mass * body.gravity_scale)),
        Force("applied", center, applied_force(body)),
        Force("drag", center, body.velocity * (-body.mass * body.linear_damping)),
        *(
            force._replace(point=force.point - drift)
            for force in (*_of_contacts(solved), *_of_joints(solved, constraints))
        ),
        *_of_joints(body, filter(_follows_hooke, _joints_of(body))),
        *(force for field in fields for force in _of_field(field, body)),
    ]
    for name, limit, velocity in _dry_frictions(fields, body):
        # It opposes sliding, or else holds the body against the other forces as far as it can.
        push = _total(forces)
        size = limit if any(velocity) else min(limit, push.length)
        forces.append(
            Force(name, center, (velocity if any(velocity) else push).normalized() * -size)
        )
    drag = Force("drag", center, _total(force for force in forces if force.name == "drag"))
    forces = [*(force for force in forces if force.name != "drag"), drag]
    forces = [force for force in forces if any(force.vector)]
    return [*forces, Force(SUM, center, _total(forces))] if _all_known(body, fields) else forces


def force_of(joint: Joint) -> Vec2:
    """What a joint does to its first body. A spring's agrees with the stretch that is seen."""
    if not _follows_hooke(joint):
        return joint.force
    a, b, along = joint.a, joint.b, (joint.anchor_a - joint.anchor_b).normalized()
    parting = a.velocity_at(joint.anchor_a) - (b.velocity_at(joint.anchor_b) if b else _ZERO)
    stretch = joint.distance - joint.rest_length
    return along * -(joint.stiffness * stretch + joint.damping * parting.dot(along))


def _follows_hooke(joint: Joint) -> TypeGuard[Spring]:
    """Whether it is a spring that is slow beside a step. The solver softens a much faster one."""
    if not isinstance(joint, Spring):
        return False
    bodies, dt = [body for body in (joint.a, joint.b) if body], joint.a.world.dt
    rate = (joint.stiffness * dt + joint.damping) * sum(1 / body.mass for body in bodies)
    return rate * dt < 1 and all(body.enabled for body in bodies)


def _total(forces: Iterable[Force]) -> Vec2:
    return sum((force.vector for force in forces), _ZERO)


def _all_known(body: Body, fields: list[Field]) -> bool:
    world = body.world
    if world.fluids or world.soft_bodies or body.max_speed is not None:
        return False
    coupled = (j for c in world.joints if isinstance(c, Coupling) for j in (c.first, c.second))
    skids = any(body.velocity) and body.angular_velocity  # a table then brakes its sliding less
    unknown = (Jitter, Tabletop) if skids else Jitter
    return not any(body in (joint.a, joint.b) for joint in coupled) and not any(
        isinstance(field, unknown) for field in fields
    )


def _acts_on(field: Field, body: Body) -> bool:
    region = None if isinstance(field, Pool) else getattr(field, "region", None)
    inside = region is None or within(region, np.array([body.center_of_mass])).any()
    return bool(inside) and passes_filter(field, body)


def _of_contacts(body: Body) -> Iterator[Force]:
    for contact in body.contacts:
        normal = contact.normal * contact.force.dot(contact.normal)
        yield Force("normal", contact.point, normal)
        yield Force("friction", contact.point, contact.force - normal)


def _joints_of(body: Body) -> list[Joint]:
    return [j for j in body.world.joints if body in (j.a, j.b) and not isinstance(j, Coupling)]


def _of_joints(body: Body, joints: Iterable[Joint]) -> Iterator[Force]:
    for joint in joints:
        if joint.a is body:
            yield Force(_name_of(joint), joint.anchor_a, force_of(joint))
        elif isinstance(joint, Pulley):
            pull = (joint.over_b - joint.anchor_b).normalized() * (joint.ratio * joint.force.length)
            yield Force("tension", joint.anchor_b, pull)
        else:
            yield Force(_name_of(joint), joint.anchor_b, -force_of(joint))


def _name_of(joint: Joint) -> str:
    if isinstance(joint, Rod):
        return "compression" if joint.force.dot(joint.anchor_a - joint.anchor_b) > 0 else "tension"
    return _JOINT_NAMES.get(type(joint), type(joint).__name__.lower())


def _dry_frictions(fields: list[Field], body: Body) -> Iterator[tuple[str, float, Vec2]]:
    """The name and greatest size of each, and how fast the body slides against it."""
    for field in fields:
        if isinstance(field, Drag):
            yield "drag", field.constant, body.velocity - field.flow
    for table in [field for field in fields if isinstance(field, Tabletop)][-1:]:
        earth = _EARTH_GRAVITY * body.world.units_per_meter
        weight = body.mass * (earth if table.gravity is None else table.gravity)
        if not (any(body.velocity) and body.angular_velocity):
            yield "friction", table.friction * weight, body.velocity


def _of_field(field: Field, body: Body) -> Iterator[Force]:
    center = body.center_of_mass
    if isinstance(field, Wind):
        yield Force("wind", center, field.force)
    elif isinstance(field, Drag):
        relative = body.velocity - field.flow
        yield Force("drag", center, relative * -(field.linear + field.quadratic * relative.length))
    elif isinstance(field, Attractor):
        source = field.position
        point = source.center_of_mass if isinstance(source, Body) else source
        yield _attraction(body, [point], [field.strength], field.softening)
    elif isinstance(field, MutualGravity):
        others = body.world.bodies.dynamic
        counted = field.filter is None or np.array([passes_filter(field, b) for b in others])
        strengths = field.G * others.masses * counted
        yield _attraction(body, others.centers_of_mass, strengths, field.softening)
    elif isinstance(field, Pool):
        solid = [shape for shape in body.shapes if not shape.sensor] or body.shapes
        if (wet := _outline(solid, body).intersection(_outline([field.region], None))).area:
            middle, displaced = Vec2(*wet.centroid.coords[0]), field.density * wet.area
            current = field.flow - body.velocity_at(middle)
            yield Force("buoyancy", middle, body.world.gravity * (-displaced * body.gravity_scale))
            yield Force("drag", middle, current * (field.drag * displaced))


def _attraction(body: Body, sources: Any, strengths: Any, softening: float) -> Force:
    offsets = np.asarray(sources) - body.center_of_mass
    squares = (offsets**2).sum(axis=1) + softening**2
    apart = squares > 0
    x, y = (np.asarray(strengths)[apart] * squares[apart] ** -1.5) @ offsets[apart]
    return Force("gravity", body.center_of_mass, Vec2(float(x), float(y)) * body.mass)


def _outline(shapes: Iterable[Shape], body: Body | None) -> Any:
    import shapely  # slow to load

    pieces = [piece for shape in shapes for piece in shape.pieces]
    corners = [[v if body is None else body.to_world(v) for v in p.vertices] for p in pieces]
    hulls = [shapely.MultiPoint(points).convex_hull for points in corners]
    radii = [piece.radius for piece in pieces]
    return shapely.union_all(shapely.buffer(hulls, radii, quad_segs=_ARC_SEGMENTS))
