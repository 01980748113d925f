"""A small picture of a world: flat colours with smooth edges.

A pixel is covered by as much as its centre is within half a pixel of a shape. The pieces of a body
add up their coverage before it is painted, so that no seam shows between them.
"""

import math

from carom.engine.batch.records import Layer, Picture
from carom.engine.geometry.convex import Convex, Pose, bounds
from carom.engine.geometry.raycast import is_line, signed_distance
from carom.engine.queries.poses import origin_at
from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length, maximum, minimum, unrotate
from carom.native.record import F32
from carom.native.table import Table

LINE_WIDTH = 1.5
"""In pixels. A segment has no thickness, yet must be seen."""


@kernel
def _pixels_near(
    world: State, picture: Picture, origin: Vec, shape: Convex, pose: Pose
) -> tuple[int, int, int, int]:
    """The first column that a piece may cover and the one after the last; then the rows."""
    low, high = bounds(world.vertices, shape, pose)
    left, right = (low.x - origin.x) * picture.scale.x, (high.x - origin.x) * picture.scale.x
    top, bottom = (low.y - origin.y) * picture.scale.y, (high.y - origin.y) * picture.scale.y
    margin = LINE_WIDTH / 2 if is_line(shape) else 0.0
    return (
        math.floor(clamp(left - margin, 0.0, picture.width)),
        math.ceil(clamp(right + margin, 0.0, picture.width)),
        math.floor(clamp(minimum(top, bottom) - margin, 0.0, picture.height)),
        math.ceil(clamp(maximum(top, bottom) + margin, 0.0, picture.height)),
    )


@inline
def _distance(world: State, shape: Convex, point: Vec) -> float:
    if shape.stop - shape.start == 1:
        return length(point - world.vertices[shape.start].point) - shape.radius
    if shape.radius > 0 or is_line(shape):
        return signed_distance(world.vertices, shape, point)[0]
    height = -math.inf  # short of the distance only beyond a corner, which it keeps sharp
    for index in range(shape.start, shape.stop):
        vertex = world.vertices[index]
        height = maximum(height, dot(vertex.normal, point - vertex.point))
    return height


@kernel
def _cover(
    coverage: Table[F32], world: State, picture: Picture, origin: Vec, shape: Convex, pose: Pose
) -> None:
    left, right, top, bottom = _pixels_near(world, picture, origin, shape, pose)
    across = unrotate(pose.rotation, Vec(1 / picture.scale.x, 0.0))
    down = unrotate(pose.rotation, Vec(0.0, 1 / picture.scale.y))
    first = unrotate(pose.rotation, origin - pose.center) + (across + down) * 0.5
    reach = 0.5 + (LINE_WIDTH / 2 if is_line(shape) else 0.0)
    for row in range(top, bottom):
        for column in range(left, right):
            gap = _distance(world, shape, first + down * row + across * column) * picture.scale.x
            coverage[row * picture.width + column] += clamp(reach - gap, 0.0, 1.0)


@inline
def _blend(picture: Picture, at: int, color: float, share: float) -> None:
    old = picture.pixels[at] & 255
    picture.pixels[at] = int(old + (color - old) * share + 0.5)


@inline
def _paint_layer(
    coverage: Table[F32], world: State, picture: Picture, origin: Vec, layer: Layer, start: int
) -> None:
    body = world.bodies[layer.body]
    index = body.first_shape
    while index != NONE:
        _cover(coverage, world, picture, origin, world.shapes[index].convex, body.pose)
        index = world.shapes[index].next
    index = body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        left, right, top, bottom = _pixels_near(world, picture, origin, shape.convex, body.pose)
        for row in range(top, bottom):
            for pixel in range(row * picture.width + left, row * picture.width + right):
                if coverage[pixel] > 0:
                    share, coverage[pixel] = minimum(coverage[pixel], 1.0) * layer.opacity, 0.0
                    _blend(picture, start + 3 * pixel, layer.red, share)
                    _blend(picture, start + 3 * pixel + 1, layer.green, share)
                    _blend(picture, start + 3 * pixel + 2, layer.blue, share)
        index = shape.next


@kernel
def paint_world(coverage: Table[F32], world: State, picture: Picture, number: int) -> None:
    """Paint one of the pictures in `picture.pixels`."""
    pixels, background = picture.pixels, picture.background
    start = number * picture.height * len(background)
    for row in range(picture.height):
        at = start + row * len(background)
        for channel in range(len(background)):
            pixels[at + channel] = background[channel]
    half = Vec(picture.width / picture.scale.x, picture.height / picture.scale.y) * 0.5
    origin = picture.center - half  # the world point at the top left corner
    if picture.following != NONE:
        origin += origin_at(world.bodies[picture.following], 0.0)
    for layer in picture.layers:
        _paint_layer(coverage, world, picture, origin, layer, start)
