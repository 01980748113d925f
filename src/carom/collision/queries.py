"""Questions about where things are, between steps."""

from carom.collision.grid import search
from carom.collision.inquiry import Inquiry, admits, tolerance_at
from carom.geometry.cast import clearance, is_line
from carom.geometry.convex import Convex, bounds
from carom.geometry.minkowski import subtract
from carom.native.formula import Vec
from carom.native.kernel import kernel
from carom.native.maths import highest, lowest, unrotate
from carom.state.records import NONE, Shape
from carom.state.world import State


@kernel
def holds(world: State, shape: Shape, point: Vec, tolerance: float) -> bool:
    """Whether a point is in a piece or on its surface."""
    pose = world.bodies[shape.body].pose
    local = unrotate(pose.rotation, point - pose.center)
    return clearance(world.vertices, shape.convex, local)[0] <= tolerance


@kernel
def list_at_point(world: State, inquiry: Inquiry, x: float, y: float) -> None:
    """List in `inquiry.bodies` the body of each piece that holds a point."""
    point, tolerance = Vec(x, y), tolerance_at(world, Vec(x, y))
    search(world, point, point)
    inquiry.bodies.resize(0)
    for index in world.found:
        shape = world.shapes[index]
        if admits(inquiry, shape) and holds(world, shape, point, tolerance):
            inquiry.bodies.append(shape.body)


@kernel
def subtract_piece(
    out: Convex, world: State, inquiry: Inquiry, shape: Shape, piece: Convex
) -> None:
    """The moves at which a piece of the figure overlaps a piece in the world."""
    figure, pose, room = inquiry.figure, world.bodies[shape.body].pose, inquiry.thicket.vertices
    room.resize(0)
    subtract(room, out, world.vertices, shape.convex, pose, figure.vertices, piece, figure.pose)


@kernel
def overlaps_figure(world: State, inquiry: Inquiry, shape: Shape) -> bool:
    """Whether the figure does more than touch a piece. Lines have no inside, so need only meet."""
    moves, tolerance = Convex(), tolerance_at(world, inquiry.figure.pose.center)
    for piece in inquiry.figure.pieces:
        subtract_piece(moves, world, inquiry, shape, piece)
        least = tolerance if is_line(piece) and is_line(shape.convex) else -tolerance
        if clearance(inquiry.thicket.vertices, moves, Vec(0.0, 0.0))[0] < least:
            return True
    return False


@kernel
def list_overlapping(world: State, inquiry: Inquiry) -> None:
    """List in `inquiry.bodies` the body of each piece that the figure overlaps."""
    figure = inquiry.figure
    search(world, figure.pose.center + figure.low, figure.pose.center + figure.high)
    inquiry.bodies.resize(0)
    for index in world.found:
        shape = world.shapes[index]
        if admits(inquiry, shape) and overlaps_figure(world, inquiry, shape):
            inquiry.bodies.append(shape.body)


@kernel
def bound_chosen(world: State) -> None:
    """List in `world.outline` the low and high corner of each body in `world.chosen`."""
    world.outline.resize(0)
    for slot in world.chosen:
        body = world.bodies[slot]
        low = high = body.pose.center
        index = body.first_shape
        while index != NONE:
            own_low, own_high = bounds(world.vertices, world.shapes[index].convex, body.pose)
            low = own_low if index == body.first_shape else lowest(low, own_low)
            high = own_high if index == body.first_shape else highest(high, own_high)
            index = world.shapes[index].next
        world.outline.append(low)
        world.outline.append(high)
