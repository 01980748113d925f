"""Questions about where things are, between steps."""

from carom.engine.geometry.convex import Convex, bounds
from carom.engine.geometry.minkowski import minkowski_difference
from carom.engine.geometry.raycast import is_line, signed_distance
from carom.engine.queries.context import QueryContext, passes_filter, tolerance_at
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.records import NONE, ShapeRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import kernel
from carom.native.maths import unrotate, vmax, vmin


@kernel
def shape_contains(world: State, shape: ShapeRow, point: Vec, tolerance: float) -> bool:
    """Whether a point is in a piece or on its surface."""
    pose = world.bodies[shape.body].pose
    local = unrotate(pose.rotation, point - pose.center)
    return signed_distance(world.vertices, shape.convex, local)[0] <= tolerance


@kernel
def list_at_point(world: State, query: QueryContext, x: float, y: float) -> None:
    """List in `query.bodies` the body of each piece that contains a point."""
    point, tolerance = Vec(x, y), tolerance_at(world, Vec(x, y))
    query_aabb(world, point, point)
    query.bodies.resize(0)
    for index in world.broad.query_results:
        shape = world.shapes[index]
        if passes_filter(query, shape) and shape_contains(world, shape, point, tolerance):
            query.bodies.append(shape.body)


@kernel
def subtract_piece(
    out: Convex, world: State, query: QueryContext, shape: ShapeRow, piece: Convex
) -> None:
    """The Minkowski difference of a piece in the world and a piece of `query.compound`."""
    compound = query.compound
    pose = world.bodies[shape.body].pose
    vertices = query.depenetration.vertices
    vertices.resize(0)
    minkowski_difference(
        vertices, out, world.vertices, shape.convex, pose, compound.vertices, piece, compound.pose
    )


@kernel
def overlaps_compound(world: State, query: QueryContext, shape: ShapeRow) -> bool:
    """Whether the compound overlaps a piece. Lines have no inside, so need only touch."""
    difference, tolerance = Convex(), tolerance_at(world, query.compound.pose.center)
    for piece in query.compound.pieces:
        subtract_piece(difference, world, query, shape, piece)
        least = tolerance if is_line(piece) and is_line(shape.convex) else -tolerance
        if signed_distance(query.depenetration.vertices, difference, Vec(0.0, 0.0))[0] < least:
            return True
    return False


@kernel
def list_overlapping(world: State, query: QueryContext) -> None:
    """List in `query.bodies` the body of each piece that `query.compound` overlaps."""
    compound = query.compound
    query_aabb(world, compound.pose.center + compound.low, compound.pose.center + compound.high)
    query.bodies.resize(0)
    for index in world.broad.query_results:
        shape = world.shapes[index]
        if passes_filter(query, shape) and overlaps_compound(world, query, shape):
            query.bodies.append(shape.body)


@kernel
def compute_aabbs(world: State) -> None:
    """List in `world.io.vectors` the low and high corner of each body in `world.io.body_ids`."""
    world.io.vectors.resize(0)
    for slot in world.io.body_ids:
        body = world.bodies[slot]
        low = high = body.pose.center
        index = body.first_shape
        while index != NONE:
            own_low, own_high = bounds(world.vertices, world.shapes[index].convex, body.pose)
            low = own_low if index == body.first_shape else vmin(low, own_low)
            high = own_high if index == body.first_shape else vmax(high, own_high)
            index = world.shapes[index].next
        world.io.vectors.append(low)
        world.io.vectors.append(high)
