"""How right a state is, computed from the scene and the bodies' poses, never by the engine."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import shapely

from .engines import Array, Engine
from .model import Body, Circle, Scene, Shape

TOUCHING = 0.001  # shapes nearer than this count as a contact


def _rotate(points: Array, angles: Array) -> Array:
    x, y, c, s = points[..., 0], points[..., 1], np.cos(angles), np.sin(angles)
    return np.stack([c * x - s * y, s * x + c * y], axis=-1)


def _moments(shape: Shape) -> tuple[float, float]:
    """Area, and its second moment about the body's origin."""
    if isinstance(shape, Circle):
        area = math.pi * shape.radius**2
        return area, area * (shape.radius**2 / 2 + math.hypot(*shape.center) ** 2)
    p = np.array(shape.vertices)
    q = np.roll(p, -1, axis=0)
    cross = p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0]
    return cross.sum() / 2, cross @ (p * p + p * q + q * q).sum(axis=1) / 12


def mass_and_inertia(body: Body) -> Array:
    """Both are zero for a body that is not dynamic, so that sums leave it out."""
    if body.kind != "dynamic":
        return np.zeros(2)
    return np.sum([np.multiply(_moments(shape), shape.density) for shape in body.shapes], axis=0)


def energy_meter(engine: Engine, floor: float = 0) -> Callable[[], float]:
    """A function for the total energy, as a fraction of the scene's at its start."""
    scene = engine.scene
    masses, inertias = np.array([mass_and_inertia(body) for body in scene.bodies]).T

    def total(positions: Array, velocities: Array, spins: Array) -> float:
        specific = (velocities**2).sum(axis=1) / 2 - (positions - (0, floor)) @ scene.gravity
        return float(masses @ specific + inertias @ spins**2 / 2)

    fields = "position", "velocity", "angular_velocity"
    start = total(*(np.array([getattr(body, field) for body in scene.bodies]) for field in fields))
    return lambda: (
        total(engine.positions(), engine.velocities(), engine.angular_velocities()) / start
    )


def _depths(a: Array, b: Array) -> Array:
    """Penetration of convex hulls a[i] and b[i], by separating axes; negative when apart.

    The axes are all edge normals and, for circles, whose hull is one point, the directions
    from each hull's first vertex to the other's vertices. Spare axes cannot lower the minimum.
    """
    edges = np.concatenate([np.roll(hull, 1, axis=1) - hull for hull in (a, b)], axis=1)
    axes = np.concatenate([edges[..., ::-1] * (1, -1), b - a[:, :1], a - b[:, :1]], axis=1)
    lengths = np.linalg.norm(axes, axis=-1, keepdims=True)
    axes = np.where(lengths > 0, axes / np.where(lengths > 0, lengths, 1), (1, 0))
    on_a, on_b = (axes @ hull.transpose(0, 2, 1) for hull in (a, b))
    return np.minimum(on_a.max(2) - on_b.min(2), on_b.max(2) - on_a.min(2)).min(axis=1)


def overlaps(scene: Scene, positions: Array, angles: Array) -> Array:
    """The depth of every contact that involves a dynamic body."""
    owners, outlines, radii = [], [], []
    for i, body in enumerate(scene.bodies):
        for shape in body.shapes:
            owners.append(i)
            outlines.append((shape.center,) if isinstance(shape, Circle) else shape.vertices)
            radii.append(shape.radius if isinstance(shape, Circle) else 0.0)
    owner, radius, most = np.array(owners), np.array(radii), max(map(len, outlines))
    local = np.array([outline + outline[-1:] * (most - len(outline)) for outline in outlines])
    hulls = positions[owner, None] + _rotate(local, angles[owner, None])

    margin = radius[:, None] + TOUCHING
    boxes = shapely.box(*(hulls.min(axis=1) - margin).T, *(hulls.max(axis=1) + margin).T)
    a, b = shapely.STRtree(boxes).query(boxes)
    dynamic = np.array([body.kind == "dynamic" for body in scene.bodies])[owner]
    count = len(scene.bodies)
    joined = [min(joint.a, joint.b) * count + max(joint.a, joint.b) for joint in scene.joints]
    keep = (owner[a] < owner[b]) & (dynamic[a] | dynamic[b])
    keep &= ~np.isin(owner[a] * count + owner[b], joined)
    a, b = a[keep], b[keep]
    depths = _depths(hulls[a], hulls[b]) + radius[a] + radius[b]
    return depths[depths > -TOUCHING].clip(min=0)


def sag(scene: Scene, positions: Array) -> float:
    """How far the highest body has dropped."""
    heights = np.array([body.position[1] for body in scene.bodies])
    return float(heights.max() - positions[heights.argmax(), 1])


def joint_gaps(scene: Scene, positions: Array, angles: Array) -> Array:
    """The distance between the two halves of each hinge."""

    def anchors(ends: list[int]) -> Array:
        pairs = zip(ends, scene.joints, strict=True)
        local = np.array([scene.bodies[end].local(joint.anchor) for end, joint in pairs])
        return positions[ends] + _rotate(local, angles[ends])

    gaps = anchors([j.a for j in scene.joints]) - anchors([j.b for j in scene.joints])
    return np.linalg.norm(gaps, axis=1)


def outside(scene: Scene, positions: Array, angles: Array) -> Array:
    """For each body, whether its centre is beyond the inner faces of the scene's room."""
    local = _rotate(positions - positions[0], -angles[0])
    return ~(np.abs(local) <= np.array(scene.room) / 2).all(axis=1)
