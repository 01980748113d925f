"""Where two convex shapes touch, or would touch first.

Polygons use the separating axis test and edge clipping, after Catto (Box2D). The work is done in
the frame of one shape, so it is as exact far from the origin as near it.
"""

import math

from carom.engine.geometry.convex import Convex, Pose, Vertex
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length, maximum, minimum, perp, rotate, unrotate, vmin
from carom.native.record import Record
from carom.native.table import Table

CORNERS, FACE_A, FACE_B = range(3)


class ManifoldPoint(Record):
    arm: Vec  # from the centre of b
    separation: float  # negative for an overlap


class Manifold(Record):
    """One or two points that share a normal. The first is the closer."""

    normal: Vec  # from a to b
    point_count: int  # zero if out of range; then only point1.separation, a bound, is set
    feature: int  # whose face gave the normal, if any
    point1: ManifoldPoint
    point2: ManifoldPoint


@inline
def collide_circles(out: Manifold, a: Vec, radius_a: float, b: Vec, radius_b: float) -> None:
    """The manifold of two circles, with its arm in the frame that their centres are given in."""
    distance = length(b - a)
    out.normal = (b - a) / distance if distance > 1e-100 else Vec(1.0, 0.0)
    out.point_count, out.feature = 1, CORNERS
    out.point1.separation = distance - radius_a - radius_b
    out.point1.arm = b - out.normal * radius_b


@inline
def _after(shape: Convex, index: int) -> int:
    return index + 1 if index + 1 < shape.stop else shape.start


@inline
def _against_circle(
    out: Manifold, vertices: Table[Vertex], shape: Convex, center: Vec, radius: float
) -> None:
    height, edge = -math.inf, shape.start
    for index in range(shape.start, shape.stop):
        above = dot(vertices[index].normal, center - vertices[index].point)
        if above > height:
            height, edge = above, index
    start, end = vertices[edge].point, vertices[_after(shape, edge)].point
    if height >= 0 and dot(center - start, end - start) <= 0:
        collide_circles(out, start, shape.radius, center, radius)
    elif height >= 0 and dot(center - end, end - start) >= 0:
        collide_circles(out, end, shape.radius, center, radius)
    else:
        out.normal, out.point_count, out.feature = vertices[edge].normal, 1, FACE_A
        out.point1.separation = height - shape.radius - radius
        out.point1.arm = center - out.normal * radius


@inline
def _best_face(vertices: Table[Vertex], a: Convex, b: Convex, pose: Pose) -> tuple[float, int]:
    """The face of a that b, posed in a's frame, lies farthest outside of.

    Two faces are tested at once, one in each half of a `Vec`.
    """
    best, edge, cos, sin = -math.inf, a.start, pose.rotation.x, pose.rotation.y
    index = a.start
    while index < a.stop:
        one, two = vertices[index], vertices[min(index + 1, a.stop - 1)]
        xs, ys = Vec(one.normal.x, two.normal.x), Vec(one.normal.y, two.normal.y)
        xs, ys = xs * cos + ys * sin, ys * cos - xs * sin  # in b's frame
        nearest = Vec(math.inf, math.inf)
        for corner in range(b.start, b.stop):
            nearest = vmin(nearest, xs * vertices[corner].point.x + ys * vertices[corner].point.y)
        height_1 = nearest.x + dot(one.normal, pose.center - one.point)
        height_2 = nearest.y + dot(two.normal, pose.center - two.point)
        height, face = maximum(height_1, height_2), index + (height_2 > height_1)
        edge, best = face if height > best else edge, maximum(height, best)
        index += 2
    return best, edge


@inline
def _clip(
    out: Manifold,
    vertices: Table[Vertex],
    a: Convex,
    edge: int,
    b: Convex,
    pose: Pose,
    tolerance: float,
) -> None:
    """Clip the incident edge of b to the sides of a's reference `edge`."""
    normal, start = vertices[edge].normal, vertices[edge].point
    end, tangent = vertices[_after(a, edge)].point, perp(normal)
    local, least, incident = unrotate(pose.rotation, normal), math.inf, b.start
    for index in range(b.start, b.stop):
        alignment = dot(local, vertices[index].normal)
        if alignment < least:
            least, incident = alignment, index
    near = pose.center + rotate(pose.rotation, vertices[incident].point)
    far = pose.center + rotate(pose.rotation, vertices[_after(b, incident)].point)
    if dot(far - near, normal) < 0:
        near, far = far, near

    width = dot(end - start, tangent)
    at_near, at_far = dot(near - start, tangent), dot(far - start, tangent)
    first, second = near, far
    over = maximum(at_near, at_far) >= 0 and minimum(at_near, at_far) <= width
    if over and at_near != at_far:
        slope = (far - near) / (at_far - at_near)
        first = near + slope * (clamp(at_near, 0.0, width) - at_near)
        second = far + slope * (clamp(at_far, 0.0, width) - at_far)

    height = dot(first - start, normal)
    if not 0 <= at_near <= width and dot(near - start, normal) > -tolerance:
        # The cores are apart and b hangs past the face, so two corners may be closer.
        corner = start if at_near < 0 else end
        if not over and length(far - corner) < length(near - corner):
            near = far
        if not over or length(near - corner) < height - tolerance:
            collide_circles(out, corner, a.radius, near, b.radius)
            return
    radii = a.radius + b.radius
    out.normal, out.point_count, out.feature = normal, 2 if over else 1, FACE_A
    out.point1.arm, out.point1.separation = first - normal * b.radius, height - radii
    out.point2.arm = second - normal * b.radius
    out.point2.separation = dot(second - start, normal) - radii


@kernel
def collide(
    out: Manifold,
    vertices: Table[Vertex],
    a: Convex,
    pose_a: Pose,
    b: Convex,
    pose_b: Pose,
    within: float,
    tolerance: float,
) -> None:
    """Fill in the manifold of two shapes, unless it is plain that they are not `within` range.

    Features whose separations differ by less than `tolerance` count as equally good.
    """
    offset = pose_b.center - pose_a.center
    b_in_a, a_in_b = Pose(), Pose()
    b_in_a.center = unrotate(pose_a.rotation, offset)
    b_in_a.rotation = unrotate(pose_a.rotation, pose_b.rotation)
    a_in_b.center = unrotate(pose_b.rotation, -offset)
    a_in_b.rotation = unrotate(pose_b.rotation, pose_a.rotation)

    edge, flip = a.start, a.stop - a.start == 1 and b.stop - b.start > 1
    if a.stop - a.start > 1 and b.stop - b.start > 1:
        enough = within + a.radius + b.radius
        height, edge = _best_face(vertices, a, b, b_in_a)
        if height <= enough:
            other_height, other_edge = _best_face(vertices, b, a, a_in_b)
            if other_height > height + tolerance:
                height, edge, flip = other_height, other_edge, True
        if height > enough:
            out.point_count, out.point1.separation = 0, height - a.radius - b.radius
            return

    reference, incident, pose = (b, a, a_in_b) if flip else (a, b, b_in_a)
    if incident.stop - incident.start > 1:
        _clip(out, vertices, reference, edge, incident, pose, tolerance)
    else:
        center = pose.center + rotate(pose.rotation, vertices[incident.start].point)
        if reference.stop - reference.start > 1:
            _against_circle(out, vertices, reference, center, incident.radius)
        else:
            collide_circles(
                out, vertices[reference.start].point, reference.radius, center, incident.radius
            )

    rotation, origin = (pose_b.rotation, Vec(0.0, 0.0)) if flip else (pose_a.rotation, offset)
    out.normal = rotate(rotation, -out.normal if flip else out.normal)
    out.point1.arm = rotate(rotation, out.point1.arm) - origin
    out.point2.arm = rotate(rotation, out.point2.arm) - origin
    if flip and out.feature == FACE_A:
        out.feature = FACE_B
