"""Rows for new bodies, shapes and vertices. Freed rows are used again, so memory stays flat."""

from carom.geometry.convex import Convex
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.state.records import NONE, Body, Shape
from carom.state.world import State


@inline
def take_body(world: State) -> int:
    if len(world.free_bodies):
        return world.free_bodies.pop()
    world.bodies.add()
    return len(world.bodies) - 1


@inline
def free_body(world: State, slot: int) -> None:
    world.bodies[slot] = Body()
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
def _take_vertices(world: State, convex: Convex, count: int) -> None:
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
def take_shape(world: State, slot: int, model: Shape, count: int) -> int:
    """Give a body a copy of `model` with room for `count` vertices."""
    if len(world.free_shapes) == 0:
        world.free_shapes.append(len(world.shapes))
        world.shapes.add()
    index, body = world.free_shapes.pop(), world.bodies[slot]
    world.shapes[index] = model
    shape = world.shapes[index]
    shape.body, shape.next, body.first_shape = slot, body.first_shape, index
    _take_vertices(world, shape.convex, count)
    return index


@kernel
def free_shapes(world: State, slot: int, part: int) -> None:
    """Free one part of a body, or all of them for NONE."""
    body, kept = world.bodies[slot], NONE
    index = body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        following = shape.next
        if part == NONE or shape.part == part:
            if kept == NONE:
                body.first_shape = following
            else:
                world.shapes[kept].next = following
            # A free run's first vertex holds the start of the next.
            size = _free_runs(world, shape.convex.stop - shape.convex.start)
            world.vertices[shape.convex.start].point = Vec(world.free_vertices[size], 0.0)
            world.free_vertices[size] = shape.convex.start
            world.shapes[index] = Shape()
            world.free_shapes.append(index)
        else:
            kept = index
        index = following
