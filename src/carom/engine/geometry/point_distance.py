"""A particle against a convex shape."""

import math

from carom.engine.geometry.convex import Convex, Vertex
from carom.native.formula import Vec
from carom.native.kernel import inline
from carom.native.maths import dot, length
from carom.native.table import Table


@inline
def nearest(vertices: Table[Vertex], shape: Convex, point: Vec) -> tuple[float, Vec]:
    """A point's distance from a shape, negative inside, and the way out; in the shape's frame."""
    height, edge = -math.inf, shape.start
    for index in range(shape.start, shape.stop):
        above = dot(vertices[index].normal, point - vertices[index].point)
        if above > height:
            height, edge = above, index
    start, normal = vertices[edge].point, vertices[edge].normal
    if shape.stop - shape.start == 1:
        height, normal = 0.0, Vec(0.0, 1.0)
    if height >= 0:
        # Past either end of that edge, a corner is nearest.
        line = vertices[edge + 1 if edge + 1 < shape.stop else shape.start].point - start
        along = dot(point - start, line)
        if not 0 < along < dot(line, line):
            offset = point - start - line if along > 0 else point - start
            height = length(offset)
            normal = offset / height if height > 1e-100 else normal
    return height - shape.radius, normal
