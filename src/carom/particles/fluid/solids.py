"""Finds the shapes that are near particles, and what they add to those particles' fullness."""

import math

from carom.collision.grid import search
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, highest, length, lowest, perp, rotate, unrotate
from carom.particles.banks import list_edges, nearest_of
from carom.particles.fluid.bodies import propped_mobility, solid_of, velocity_at, weigh
from carom.particles.fluid.cells import accepts
from carom.particles.fluid.smoothing import CLEARANCE, WALL_REACH, WALL_STIFFNESS
from carom.particles.nearest import nearest
from carom.state.fluids import Bead, Drop, Fluids, Near, Rim
from carom.state.records import DYNAMIC, Body
from carom.state.world import State

RUN = 24
"""At most this many beads in a row share a search for shapes."""


@kernel
def is_in_solid(world: State, drop: Drop) -> bool:
    """Whether a drop is inside a shape that it would collide with, or nearly so."""
    margin = Vec(drop.radius, drop.radius)
    search(world, drop.position - margin, drop.position + margin)
    for index in world.found:
        shape = world.shapes[index]
        pose = world.bodies[shape.body].pose
        local = unrotate(pose.rotation, drop.position - pose.center)
        inside = nearest(world.vertices, shape.convex, local)[0] < 0.8 * drop.radius
        solid = not (shape.sensor or shape.one_way)
        liquid = world.fluids.liquids[drop.fluid]
        if inside and solid and accepts(liquid, shape.category, shape.mask, shape.group):
            return True
    return False


@inline
def measure(world: State, near: Near, point: Vec) -> None:
    pose, shape = world.fluids.solids[near.solid].pose, world.shapes[near.shape]
    offset = point - pose.center
    distance, normal = nearest_of(world, near, unrotate(pose.rotation, offset))
    near.distance, near.normal = distance, rotate(pose.rotation, normal)
    near.arm = offset - near.normal * distance
    if shape.one_way and (distance < 0 or dot(normal, shape.facing) < 0.5):
        near.distance = math.inf


@inline
def _travel(body: Body) -> float:
    """The farthest that any of a body's surface went in this step."""
    if not body.awake:
        return 0.0
    turn = min(abs(body.angle - body.last_angle), 2.0)
    return length(body.pose.center - body.last_center) + turn * body.reach


@kernel
def list_nears(world: State, start: int, stop: int, leeway: float, time: float) -> None:
    """List the shapes that a run of beads could meet by moving `leeway` after `time`."""
    fluids = world.fluids
    low = high = fluids.beads[start].position
    for row in range(start + 1, stop):
        position = fluids.beads[row].position
        low, high = lowest(low, position), highest(high, position)
    margin = leeway + WALL_REACH * fluids.widest
    search(world, low - Vec(margin, margin), high + Vec(margin, margin))

    kept, middle, radius = 0, (low + high) * 0.5, 0.5 * length(high - low)
    for index in world.found:
        shape = world.shapes[index]
        body = world.bodies[shape.body]
        local = unrotate(body.pose.rotation, middle - body.pose.center)
        distance = nearest(world.vertices, shape.convex, local)[0] - radius - _travel(body)
        if distance < margin and not shape.sensor:
            world.found[kept] = index
            kept += 1

    for row in range(start, stop):
        bead = fluids.beads[row]
        bead.start, bead.leeway, bead.near_start = bead.position, leeway, len(fluids.nears)
        for place in range(kept):
            shape = world.shapes[world.found[place]]
            if accepts(fluids.liquids[bead.fluid], shape.category, shape.mask, shape.group):
                solid = solid_of(world, shape.body, time)
                near = fluids.nears.add()
                near.bead, near.shape, near.solid = row, world.found[place], solid
                measure(world, near, bead.position)
                if near.distance > margin + _travel(world.bodies[shape.body]) and not shape.one_way:
                    fluids.nears.pop()
        if len(world.softs.bodies):
            first = len(fluids.nears)
            list_edges(world, row, margin)
            for added in range(first, len(fluids.nears)):
                measure(world, fluids.nears[added], bead.position)
        bead.near_stop = len(fluids.nears)


@kernel
def find_solids(world: State, time: float, span: float) -> None:
    """List the shapes that each bead is likely to meet within `span`."""
    fluids, start = world.fluids, 0
    fluids.nears.resize(0)
    while start < len(fluids.beads):
        stop, fastest = start, 0.0
        while stop < min(start + RUN, len(fluids.beads)):
            offset = fluids.beads[stop].position - fluids.beads[start].position
            if abs(offset.x) + abs(offset.y) > RUN * fluids.widest:
                break
            velocity = fluids.motions[stop].velocity
            fastest = max(fastest, dot(velocity, velocity))
            stop += 1
        list_nears(world, start, stop, math.sqrt(fastest) * span + 0.8 * fluids.widest, time)
        start = stop
    fluids.shore.resize(0)
    for row in range(len(fluids.beads)):
        if fluids.beads[row].near_stop > fluids.beads[row].near_start:
            fluids.shore.append(row)


@kernel
def exposure(fluids: Fluids, bead: Bead, index: int, spacing: float) -> float:
    """How much of a shape is not hidden by nearer ones, so that a seam is not counted twice."""
    near, share = fluids.nears[index], 1.0
    for other_index in range(bead.near_start, bead.near_stop):
        other = fluids.nears[other_index]
        tied = other.distance == near.distance and other_index < index
        if other.distance > 0 and (other.distance < near.distance or tied):
            alignment = max(dot(near.normal, other.normal), 0.0)
            behind = near.distance * alignment > other.distance - 0.01 * spacing
            share *= 0.0 if behind and alignment > 0 else 1 - alignment
    return share


@kernel
def _touch(world: State, row: int) -> None:
    """Sum what the shapes within reach do to one particle."""
    fluids = world.fluids
    bead, trait, rim = fluids.beads[row], fluids.traits[row], fluids.rims[row]
    for index in range(bead.near_start, bead.near_stop):
        near = fluids.nears[index]
        depth = WALL_REACH - near.distance / trait.spacing
        if not 0 < depth < WALL_REACH:
            continue
        solid = fluids.solids[near.solid]
        slope = WALL_STIFFNESS * depth * exposure(fluids, bead, index, trait.spacing)
        if slope > 0 and near.distance < (CLEARANCE + 0.03) * trait.spacing:
            fluids.grounded.append(index)
        near.gradient = near.normal * (-slope * trait.spacing)
        near.grip = 2 * min(slope, 1.0) * trait.viscosity / trait.volume
        rim.fullness += 0.5 * slope * depth
        rim.gradient += near.gradient
        if solid.kind == DYNAMIC:
            fluids.movers.append(index)
            solid.touches += 1
            solid.wetted += 1 / trait.inverse_mass
        else:
            velocity = velocity_at(solid, near.arm)
            belt = perp(near.normal) * -world.shapes[near.shape].surface_speed
            rim.flux += dot(near.gradient, velocity)
            rim.wind += (velocity + belt) * near.grip
            rim.grip += near.grip


@kernel
def feel_solids(world: State) -> None:
    """Fill in the rims for the present places of particles and bodies."""
    fluids = world.fluids
    fluids.movers.resize(0)
    fluids.grounded.resize(0)
    for solid in fluids.solids:
        solid.touches, solid.wetted = 0, 0.0
    for row in fluids.shore:
        bead, closest = fluids.beads[row], math.inf
        for index in range(bead.near_start, bead.near_stop):
            measure(world, fluids.nears[index], bead.position)
            closest = min(closest, fluids.nears[index].distance)
        fluids.rims[row] = Rim()
        if closest < WALL_REACH * fluids.widest:
            _touch(world, row)
    for solid in fluids.solids:
        weigh(world, solid)
    # All of a body's particles push at once, so each may count on only its share of the mass.
    for index in fluids.movers:
        near = fluids.nears[index]
        solid = fluids.solids[near.solid]
        give = propped_mobility(solid, near.arm, near.gradient)
        fluids.rims[near.bead].mobility += solid.touches * give
