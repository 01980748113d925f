"""Questions about where things are, between steps."""

from carom.collision.grid import search
from carom.geometry.convex import bounds, covers
from carom.native.formula import Vec
from carom.native.kernel import kernel
from carom.native.maths import highest, lowest
from carom.state.records import NONE
from carom.state.world import State


@kernel
def shapes_at(world: State, x: float, y: float) -> None:
    """List in `world.chosen` the shapes that hold a point."""
    point = Vec(x, y)
    search(world, point, point)
    world.chosen.resize(0)
    for index in world.found:
        shape = world.shapes[index]
        pose = world.bodies[shape.body].pose
        if covers(world.vertices, shape.convex, pose, point - pose.center, 0.0):
            world.chosen.append(index)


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
