"""The shortest way from the origin out of several convex shapes at once.

It ends at the nearest point of one face or arc, or where two of them cross. So those points are
all tried, and the nearest that no shape contains is the answer. An internal edge is never one.
"""

from carom.engine.geometry.convex import Convex, Vertex
from carom.engine.geometry.raycast import PARALLEL, after, signed_distance
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, length, perp, sqrt
from carom.native.record import Record
from carom.native.table import Scratch


class BoundaryFeature(Record):
    """A face from `start` along a unit `tangent`, or a circle about `start`."""

    start: Vec
    tangent: Vec
    length: float
    radius: float
    distance: float  # from the origin


class Depenetration(Record):
    """Convex shapes about the origin, and the search for a way out of them."""

    vertices: Scratch[Vertex]
    shapes: Scratch[Convex]
    features: Scratch[BoundaryFeature]
    touched: Scratch[Vec]  # the normals of the shapes that a point is on
    tolerance: float
    has_line: bool  # a line slips between pieces, so a gap of no width is closed
    translation: Vec  # the shortest that was found
    distance: float  # its length
    blocker: int  # the shape that contained the last point, and so may well contain the next


@kernel
def check_free(problem: Depenetration, point: Vec) -> bool:
    """Whether no shape contains a point. Updates `blocker` and `touched`."""
    problem.touched.resize(0)
    for offset in range(len(problem.shapes)):
        index = (problem.blocker + offset) % len(problem.shapes)
        gap, normal = signed_distance(problem.vertices, problem.shapes[index], point)
        if gap < -problem.tolerance:
            problem.blocker = index
            return False
        if problem.has_line and gap <= problem.tolerance:
            for other in problem.touched:
                if dot(normal, other) < PARALLEL - 1:
                    return False
            problem.touched.append(normal)
    return True


@kernel
def _try(problem: Depenetration, point: Vec) -> None:
    if length(point) < problem.distance and check_free(problem, point):
        problem.translation, problem.distance = point, length(point)


@kernel
def _add_feature(
    problem: Depenetration, start: Vec, tangent: Vec, span: float, radius: float
) -> None:
    nearest = start + tangent * clamp(-dot(start, tangent), 0.0, span)
    if radius > 0:
        nearest -= start * (radius / length(start)) if length(start) > 0 else tangent * radius
    _try(problem, nearest)
    if length(nearest) < problem.distance:
        feature = problem.features.add()
        feature.start, feature.tangent, feature.length = start, tangent, span
        feature.radius, feature.distance = radius, length(nearest)


@inline
def _try_crossings(problem: Depenetration, a: BoundaryFeature, b: BoundaryFeature) -> None:
    """If only one is a circle, it is b."""
    offset = b.start - a.start
    if b.radius == 0:
        sine, slack = cross(a.tangent, b.tangent), problem.tolerance
        along_a, along_b = cross(offset, b.tangent) / sine, cross(offset, a.tangent) / sine
        if -slack <= along_a <= a.length + slack and -slack <= along_b <= b.length + slack:
            _try(problem, a.start + a.tangent * along_a)
        return
    line, middle = a.tangent, a.start + a.tangent * dot(offset, a.tangent)
    if a.radius > 0:  # two circles cross on their radical axis
        share = 0.5 + 0.5 * (a.radius - b.radius) * (a.radius + b.radius) / dot(offset, offset)
        line, middle = perp(offset) / length(offset), a.start + offset * share
    square = b.radius * b.radius - dot(middle - b.start, middle - b.start)
    if square >= 0:
        _try(problem, middle + line * sqrt(square))
        _try(problem, middle - line * sqrt(square))


@kernel
def depenetrate(problem: Depenetration, reach: float) -> bool:
    """Set `translation` to the shortest that frees the origin, if any is shorter than `reach`."""
    problem.distance, problem.blocker = reach, 0
    vertices, features = problem.vertices, problem.features
    features.resize(0)
    for shape in problem.shapes:
        for index in range(shape.start, shape.stop):
            point, normal = vertices[index].point, vertices[index].normal
            if shape.radius > 0:
                _add_feature(problem, point, Vec(1.0, 0.0), 0.0, shape.radius)
            if shape.stop - shape.start > 1:
                span = length(vertices[after(shape, index)].point - point)
                _add_feature(problem, point + normal * shape.radius, perp(normal), span, 0.0)
    for i in range(len(features)):
        for j in range(i if features[i].distance < problem.distance else 0):
            if features[j].distance < problem.distance:
                a, b = (
                    (features[j], features[i])
                    if features[i].radius > 0
                    else (features[i], features[j])
                )
                _try_crossings(problem, a, b)
    return problem.distance < reach
