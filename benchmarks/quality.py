"""How right a state is, computed from the scene and the bodies' poses, never by the engine."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import shapely

from .engines import Array, Engine
from .model import Body, Capsule, Circle, Scene, Shape

TOUCHING = 0.001  # shapes nearer than this count as a contact


def _rotate(points: Array, angles: Array) -> Array:
    x, y, c, s = points[..., 0], points[..., 1], np.cos(angles), np.sin(angles)
    return np.stack([c * x - s * y, s * x + c * y], axis=-1)


def _moments(shape: Shape) -> tuple[float, float]:
    """Area, and its second moment about the body's origin."""
    if isinstance(shape, Circle):
        area = math.pi * shape.radius**2
        return area, area * (shape.radius**2 / 2 + math.hypot(*shape.center) ** 2)
    if isinstance(shape, Capsule):  # a box and two half discs
        r, h = shape.radius, math.dist(shape.a, shape.b) / 2
        box, disc = 4 * r * h, math.pi * r**2
        own = box * (h**2 + r**2) / 3 + disc * (r**2 / 2 + h**2 + 8 * r * h / (3 * math.pi))
        return box + disc, own + (box + disc) * math.hypot(*np.add(shape.a, shape.b) / 2) ** 2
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


def _depths(a: Array, b: Array, rounded: int) -> Array:
    """Penetration of convex hulls a[i] and b[i], by separating axes; negative when apart.

    The axes are all edge normals and, for circles and capsules, whose hulls are one and two
    points, the directions from each hull's first `rounded` vertices to the other's vertices.
    Spare axes cannot lower the minimum.
    """
    edges = np.concatenate([np.roll(hull, 1, axis=1) - hull for hull in (a, b)], axis=1)
    directions = [p - q[:, i : i + 1] for p, q in ((a, b), (b, a)) for i in range(rounded)]
    axes = np.concatenate([edges[..., ::-1] * (1, -1), *directions], axis=1)
    lengths = np.linalg.norm(axes, axis=-1, keepdims=True)
    axes = np.where(lengths > 0, axes / np.where(lengths > 0, lengths, 1), (1, 0))
    # Vertices come first, since NumPy reduces a short last axis slowly.
    on_a, on_b = ((hull @ axes.transpose(0, 2, 1)).transpose(1, 0, 2).copy() for hull in (a, b))
    return np.minimum(on_a.max(0) - on_b.min(0), on_b.max(0) - on_a.min(0)).min(axis=1)


def overlap_meter(scene: Scene) -> Callable[[Array, Array], Array]:
    """A function from positions and angles to the depth of every contact of a dynamic body."""
    owners, shapes = zip(
        *((i, shape) for i, body in enumerate(scene.bodies) for shape in body.shapes), strict=True
    )
    owner, group = np.array(owners), np.array([shape.group for shape in shapes])
    radius = np.array([getattr(shape, "radius", 0.0) for shape in shapes])
    outlines = [shape.vertices for shape in shapes]
    most = max(map(len, outlines))
    local = np.array([outline + outline[-1:] * (most - len(outline)) for outline in outlines])
    rounded = max((len(outlines[i]) for i in np.flatnonzero(radius)), default=0)
    dynamic = np.array([body.kind == "dynamic" for body in scene.bodies])[owner]
    count = len(scene.bodies)
    joined = [min(joint.a, joint.b) * count + max(joint.a, joint.b) for joint in scene.joints]

    def depths(positions: Array, angles: Array) -> Array:
        hulls = positions[owner, None] + _rotate(local, angles[owner, None])
        margin = radius[:, None] + TOUCHING
        boxes = shapely.box(*(hulls.min(axis=1) - margin).T, *(hulls.max(axis=1) + margin).T)
        a, b = shapely.STRtree(boxes).query(boxes)
        keep = (owner[a] < owner[b]) & (dynamic[a] | dynamic[b])
        keep &= (group[a] != group[b]) | (group[a] >= 0)
        keep &= ~np.isin(owner[a] * count + owner[b], joined)
        a, b = a[keep], b[keep]
        found = _depths(hulls[a], hulls[b], rounded) + radius[a] + radius[b]
        return found[found > -TOUCHING].clip(min=0)

    return depths


def overlaps(scene: Scene, positions: Array, angles: Array) -> Array:
    return overlap_meter(scene)(positions, angles)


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


def escapes(scene: Scene, positions: Array) -> int:
    """How many dynamic bodies fail the scene's `escaped` test, or are nowhere."""
    points = positions[[body.kind == "dynamic" for body in scene.bodies]]
    lost = ~np.isfinite(points).all(axis=1)
    return int((lost | scene.escaped(points) if scene.escaped else lost).sum())
