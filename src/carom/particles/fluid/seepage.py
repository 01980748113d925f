"""Pressure in the cracks between a wet body and its neighbours, which are too thin for particles.

Without it, whatever touched the bottom would stay there, like a suction cup.
"""

import math

from carom.collision.grid import search
from carom.geometry.convex import bounds, turned
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, length, rotate, unrotate
from carom.particles.fluid.bodies import solid_of, speed_up
from carom.particles.fluid.cells import accepts, bucket_of, row_of_cells
from carom.particles.fluid.smoothing import WALL_PUSH, WALL_REACH, WALL_STIFFNESS
from carom.particles.nearest import nearest
from carom.state.fluids import Fluids, Near, Solid
from carom.state.records import DYNAMIC, NONE, Shape
from carom.state.world import State

CRACK = 2.3
"""In a gap of fewer spacings than this, particles jam and do not pass on the full pressure."""
MOST_SAMPLES = 200
"""Along one edge or curve."""
SPREAD = 1.5
"""A particle's pressure on a surface fades to nothing this many spacings to either side."""


@inline
def _is_by_ground(fluids: Fluids, near: Near) -> bool:
    bead, found = fluids.beads[near.bead], False
    for index in range(bead.near_start, bead.near_stop):
        other = fluids.nears[index]
        close = other.distance < fluids.traits[near.bead].spacing
        found |= close and fluids.solids[other.solid].kind != DYNAMIC
    return found


@inline
def _is_in_crack(fluids: Fluids, near: Near) -> bool:
    bead, found = fluids.beads[near.bead], False
    for index in range(bead.near_start, bead.near_stop):
        other = fluids.nears[index]
        close = other.distance < (CRACK - 0.5) * fluids.traits[near.bead].spacing
        found |= close and dot(other.normal, near.normal) < -0.5
    return found


@kernel
def _fit_still_water(world: State) -> None:
    """Set each solid's `head` and `slope` from the particles around it."""
    fluids = world.fluids
    for solid in fluids.solids:
        solid.soundings, solid.head, solid.slope = 0, 0.0, Vec(0.0, 0.0)
        solid.lift, solid.twist = Vec(0.0, 0.0), 0.0
    for index in fluids.movers:
        near = fluids.nears[index]
        solid, bead = fluids.solids[near.solid], fluids.beads[near.bead]
        # A body of many pieces may be a cup, whose water says nothing of what is under it.
        if not world.bodies[solid.body].compound or _is_by_ground(fluids, near):
            trait = fluids.traits[near.bead]
            slope = fluids.drops[bead.drop].pull / (trait.inverse_mass * trait.volume)
            offset = bead.position - solid.pose.center
            head = WALL_PUSH * fluids.motions[near.bead].pressure - dot(slope, offset)
            trust = 1 if _is_in_crack(fluids, near) else 50  # a jammed particle says little
            solid.soundings, solid.fluid = solid.soundings + trust, bead.fluid
            solid.head += (head - solid.head) * trust / solid.soundings
            solid.slope += (slope - solid.slope) * trust / solid.soundings


@inline
def _press(solid: Solid, arm: Vec, force: Vec) -> None:
    solid.lift += force
    solid.twist += cross(arm, force)


@kernel
def _pressure_on(fluids: Fluids, point: Vec, outwards: Vec, spacing: float) -> float:
    """The pressure that particles already put on a point of a surface."""
    bucket, pressure = bucket_of(fluids, point + outwards * (0.5 * spacing)), 0.0
    for line in range(-1, 2):
        start, stop = row_of_cells(fluids, bucket, line)
        for index in range(start, min(stop, start + MOST_SAMPLES)):
            row = index % len(fluids.beads)
            offset = (fluids.beads[row].position - point) / spacing
            depth = WALL_REACH - dot(offset, outwards)
            share = 1 - abs(cross(offset, outwards)) / SPREAD
            if 0 < depth < WALL_REACH and share > 0:
                pressure += fluids.motions[row].pressure * WALL_STIFFNESS * depth * share / SPREAD
    return pressure


@kernel
def _probe(world: State, row: int, point: Vec, normal: Vec, width: float) -> None:
    """Top up the pressure on a bit of a body's outline, if it faces one of the shapes found."""
    fluids = world.fluids
    solid = fluids.solids[row]
    body, spacing = world.bodies[solid.body], fluids.liquids[solid.fluid].spacing
    arm, outwards = rotate(body.pose.rotation, point), rotate(body.pose.rotation, normal)
    for index in world.found:
        shape = world.shapes[index]
        other = world.bodies[shape.body]
        offset = body.pose.center + arm + outwards * (0.5 * spacing) - other.pose.center
        local = unrotate(other.pose.rotation, offset)
        if nearest(world.vertices, shape.convex, local)[0] < (CRACK - 0.5) * spacing:
            present = _pressure_on(fluids, solid.pose.center + arm, outwards, spacing)
            force = outwards * (-width * max(solid.head + dot(solid.slope, arm) - present, 0.0))
            _press(solid, arm, force)
            if other.kind == DYNAMIC and other.compound:  # which does not probe for itself
                seat = fluids.seats[shape.body]
                _press(fluids.solids[seat], offset, -force)
            return


@inline
def _list_neighbors(world: State, row: int, shape: Shape, time: float) -> None:
    """Leave in `world.found` the shapes that may make a crack with this one."""
    liquid, body = world.fluids.liquids[world.fluids.solids[row].fluid], world.bodies[shape.body]
    low, high = bounds(world.vertices, shape.convex, body.pose)
    margin, kept = Vec(CRACK, CRACK) * liquid.spacing, 0
    search(world, low - margin, high + margin)
    for index in world.found:
        other = world.shapes[index]
        hidden = other.sensor or other.body == shape.body
        hidden |= body.compound and world.bodies[other.body].kind == DYNAMIC
        if not hidden and accepts(liquid, other.category, other.mask, other.group):
            solid_of(world, other.body, time)
            world.found[kept] = index
            kept += 1
    world.found.resize(kept)


@kernel
def _go_round(world: State, row: int, shape: Shape) -> None:
    """Probe a shape's edges, and the curves between them."""
    convex, spacing = shape.convex, world.fluids.liquids[world.fluids.solids[row].fluid].spacing
    count = convex.stop - convex.start
    for index in range(convex.start, convex.stop):
        start = world.vertices[index]
        end = world.vertices[index + 1 if index + 1 < convex.stop else convex.start]
        edge, normal = end.point - start.point, start.normal if count > 1 else Vec(1.0, 0.0)
        samples = math.ceil(clamp(2 * length(edge) / spacing, 0.0, MOST_SAMPLES))
        for sample in range(samples):
            point = start.point + edge * ((sample + 0.5) / samples) + normal * convex.radius
            _probe(world, row, point, normal, length(edge) / samples)
        turn = math.tau / count  # only circles and capsules have a radius
        samples = math.ceil(clamp(2 * turn * convex.radius / spacing, 0.0, MOST_SAMPLES))
        for sample in range(samples):
            outwards = turned(normal, turn * (sample + 0.5) / samples)
            point = end.point + outwards * convex.radius
            _probe(world, row, point, outwards, turn * convex.radius / samples)


@kernel
def find_seepage(world: State, time: float) -> None:
    """Set each solid's `lift` and `twist`."""
    fluids = world.fluids
    _fit_still_water(world)
    for row in range(len(fluids.solids)):
        solid = fluids.solids[row]
        liquid, index = fluids.liquids[solid.fluid], world.bodies[solid.body].first_shape
        index = index if solid.soundings else NONE
        while index != NONE:
            shape = world.shapes[index]
            if not shape.sensor and accepts(liquid, shape.category, shape.mask, shape.group):
                _list_neighbors(world, row, shape, time)
                if len(world.found):
                    _go_round(world, row, shape)
            index = shape.next


@kernel
def seep(fluids: Fluids, h: float) -> None:
    for solid in fluids.solids:
        spin = solid.twist * h * solid.inverse_inertia
        speed_up(solid, solid.lift * (h * solid.inverse_mass), spin)
