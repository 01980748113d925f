"""What is under the pointer."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import compress

import numpy as np

from carom import Body, Gear, Grab, Joint, Marker, Pool, Pulley, SoftBody, Vec2, Wind, World
from carom.sandbox.blueprint import Pin, Thing
from carom.view import Camera, labels
from carom.view.fields import within
from carom.view.joints import enabled_joints

REACH = 6  # pixels from a thin line or a pin that count as on it


def smallest_last(bodies: Iterable[Body]) -> list[Body]:
    """A small body over a large one, such as a wheel, could not otherwise be reached."""
    return sorted(bodies, key=lambda body: -sum(shape.area for shape in body.shapes))


def body_at(world: World, camera: Camera, point: Vec2) -> Body | None:
    """The body under a point, or failing that, one with an edge very near it."""
    if under := world.at_point(point):
        return smallest_last(under)[-1]
    reach, bounds = REACH / camera.scale, world.bodies.bounds
    x, y, (left, low, right, high) = *point, bounds.T
    near = (left - reach <= x) & (x <= right + reach) & (low - reach <= y) & (y <= high + reach)
    gaps = {body: _gap(body, point) for body in compress(world.bodies, near & world.bodies.enabled)}
    return min((b for b in gaps if gaps[b] <= reach), key=gaps.__getitem__, default=None)


def thing_at(world: World, camera: Camera, point: Vec2) -> Body | Joint | Marker | None:
    """A label or a pin, which are in front; else a body that moves; else a link or any body."""
    for label in reversed(labels.labels_of(world)):
        if labels.outline(label, camera).collidepoint(camera.to_screen(point)):
            return label
    near = [joint for joint in enabled_joints(world) if _passes(joint, point, REACH / camera.scale)]
    if pins := [joint for joint in near if isinstance(joint, Pin)]:
        return pins[-1]
    if near and all(body.kind != "dynamic" for body in world.at_point(point)):
        return near[-1]
    return body_at(world, camera, point)


def soft_body_at(world: World, camera: Camera, point: Vec2) -> SoftBody | None:
    """The last soft body that has a particle near a point."""
    for soft in reversed(world.soft_bodies):
        gap = math.dist(soft.positions[soft.nearest(point)], point)
        if gap < max(soft.spacing, REACH / camera.scale):
            return soft
    return None


def fields_at(world: World, point: Vec2) -> list[Pool | Wind]:
    """The pools and winds whose regions hold a point, the latest first."""
    fields = [field for field in reversed(world.fields) if isinstance(field, Pool | Wind)]
    return [f for f in fields if f.region is not None and within(f.region, np.array([point])).any()]


def selection_at(world: World, camera: Camera, point: Vec2) -> list[Thing]:
    """What a click selects: one thing, or none."""
    found: list[Thing | None] = [thing_at(world, camera, point), soft_body_at(world, camera, point)]
    found += fields_at(world, point)
    return [thing for thing in found if thing is not None][:1]


def path_of(joint: Joint) -> list[Vec2]:
    """The points through which a joint is drawn."""
    if isinstance(joint, Pulley):
        return [joint.anchor_a, joint.over_a, joint.over_b, joint.anchor_b]
    return [joint.anchor_a, joint.anchor_a if isinstance(joint, Pin) else joint.anchor_b]


def _passes(joint: Joint, point: Vec2, reach: float) -> bool:
    if isinstance(joint, Grab) or (isinstance(joint, Gear) and joint.b is None):
        return False
    path = path_of(joint)
    return any(_distance(point, *path[i : i + 2]) <= reach for i in range(len(path) - 1))


def _distance(point: Vec2, start: Vec2, end: Vec2) -> float:
    edge, offset = end - start, point - start
    along = min(max(offset.dot(edge) / (edge.dot(edge) or 1), 0), 1)
    return (offset - edge * along).length


def _gap(body: Body, point: Vec2) -> float:
    local = body.to_local(point)
    gaps = (
        _distance(local, vertices[index - 1], end) - radius
        for shape in body.shapes
        for vertices, radius in shape.pieces
        for index, end in enumerate(vertices)
    )
    return min(gaps, default=float("inf"))
