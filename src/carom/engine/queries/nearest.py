"""The surface that is nearest to a point."""

import math

from carom.engine.geometry.depenetration import depenetrate
from carom.engine.geometry.raycast import signed_distance
from carom.engine.queries.context import QueryContext, passes_filter, tolerance_at
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.records import NONE, ShapeRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import rotate, unrotate

WIDENING = 4.0
"""How much a search that has found nothing grows by."""


@kernel
def _way_out(world: State, query: QueryContext, shape: ShapeRow, point: Vec) -> tuple[float, Vec]:
    """`signed_distance` for a point within a shape of many pieces, in the body's frame."""
    problem, index = query.depenetration, world.bodies[shape.body].first_shape
    problem.vertices.resize(0)
    problem.shapes.resize(0)
    problem.tolerance, problem.has_line = query.tolerance, True
    while index != NONE:
        piece = world.shapes[index]
        if piece.shape_id == shape.shape_id:
            convex = problem.shapes.add()
            convex.start, convex.radius = len(problem.vertices), piece.convex.radius
            for corner in range(piece.convex.start, piece.convex.stop):
                vertex, own = problem.vertices.add(), world.vertices[corner]
                vertex.point, vertex.normal = own.point - point, own.normal
            convex.stop = len(problem.vertices)
        index = piece.next
    depenetrate(problem, math.inf)
    if problem.distance <= query.tolerance:
        return signed_distance(world.vertices, shape.convex, point)
    return -problem.distance, problem.translation / problem.distance


@inline
def _distance_to(
    world: State, query: QueryContext, shape: ShapeRow, point: Vec
) -> tuple[float, Vec]:
    pose = world.bodies[shape.body].pose
    local = unrotate(pose.rotation, point - pose.center)
    distance, normal = signed_distance(world.vertices, shape.convex, local)
    if shape.is_piece and shape.min_extent > 0 and distance <= query.tolerance:
        distance, normal = _way_out(world, query, shape, local)
    return distance, rotate(pose.rotation, normal)


@kernel
def find_nearest(
    world: State, query: QueryContext, x: float, y: float, max_distance: float
) -> tuple[int, int, float, float, float]:
    """The nearest piece's body, or NONE; its row; its signed distance; and the normal there.

    It searches ever larger boxes, until nothing outside the box could be nearer than the best.
    """
    point, pieces = Vec(x, y), 0
    for level in world.broad.used_levels:
        pieces += world.broad.levels[level].count
    query.tolerance = tolerance_at(world, point)
    best, least, normal = NONE, math.inf, Vec(0.0, 0.0)
    reach = min(world.units_per_meter, max_distance)
    while True:
        query_aabb(world, point - Vec(reach, reach), point + Vec(reach, reach))
        for index in world.broad.query_results:
            if passes_filter(query, world.shapes[index]):
                distance, outwards = _distance_to(world, query, world.shapes[index], point)
                if distance < least and distance <= max_distance:
                    best, least, normal = index, distance, outwards
        if min(least, max_distance) <= reach or len(world.broad.query_results) == pieces:
            return world.shapes[best].body, best, least, normal.x, normal.y
        reach = min(reach * WIDENING if best == NONE else least, max_distance)
