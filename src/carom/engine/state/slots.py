"""Rows for new bodies, shapes and vertices. Freed rows are used again, so memory stays flat."""

from carom.engine.geometry.convex import Convex
from carom.engine.state.records import NONE, BodyRow, ShapeRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel


@inline
def allocate_body(world: State) -> int:
    if len(world.free_bodies):
        return world.free_bodies.pop()
    world.bodies.add()
    return len(world.bodies) - 1


@inline
def free_body(world: State, slot: int) -> None:
    world.bodies[slot] = BodyRow()
    world.free_bodies.append(slot)


@inline
def _free_runs(world: State, count: int) -> int:
    """Which list of free vertices serves `count`. Runs are powers of two long."""
    size = 0
    while 1 << size < count:
        size += 1
    while len(world.free_vertices) <= size:
        world.free_vertices.append(NONE)
    return size


@inline
def _allocate_vertices(world: State, convex: Convex, count: int) -> None:
    size = _free_runs(world, count)
    convex.start = world.free_vertices[size]
    if convex.start != NONE:
        world.free_vertices[size] = int(world.vertices[convex.start].point.x)
    else:
        convex.start = len(world.vertices)
        for _ in range(1 << size):
            world.vertices.add()
    convex.stop = convex.start + count


@kernel
def allocate_shape(world: State, slot: int, model: ShapeRow, count: int) -> int:
    """Give a body a copy of `model` with room for `count` vertices."""
    if len(world.free_shapes) == 0:
        world.free_shapes.append(len(world.shapes))
        world.shapes.add()
    index, body = world.free_shapes.pop(), world.bodies[slot]
    world.shapes[index] = model
    shape = world.shapes[index]
    shape.body, shape.next, body.first_shape = slot, body.first_shape, index
    _allocate_vertices(world, shape.convex, count)
    return index


@kernel
def free_shapes(world: State, slot: int, shape_id: int) -> None:
    """Free one part of a body, or all of them for NONE."""
    body, kept = world.bodies[slot], NONE
    index = body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        following = shape.next
        if shape_id == NONE or shape.shape_id == shape_id:
            if kept == NONE:
                body.first_shape = following
            else:
                world.shapes[kept].next = following
            # A free run's first vertex holds the start of the next.
            size = _free_runs(world, shape.convex.stop - shape.convex.start)
            world.vertices[shape.convex.start].point = Vec(world.free_vertices[size], 0.0)
            world.free_vertices[size] = shape.convex.start
            world.shapes[index] = ShapeRow()
            world.free_shapes.append(index)
        else:
            kept = index
        index = following
