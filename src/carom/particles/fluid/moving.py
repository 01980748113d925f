"""Moves the particles, and sweeps each against its shapes so that none passes through a wall."""

import math

from carom.geometry.convex import turned
from carom.native.formula import Vec
from carom.native.kernel import kernel
from carom.native.maths import dot, length, rotate, unrotate
from carom.particles.banks import nearest_of
from carom.particles.fluid.bodies import land
from carom.particles.fluid.cells import set_place
from carom.particles.fluid.smoothing import CLEARANCE
from carom.particles.fluid.solids import exposure, list_nears, measure
from carom.state.fluids import Near, Rim
from carom.state.records import NONE, STATIC
from carom.state.world import State

ESCAPE = 0.1
"""The spacings that a particle inside a solid moves out in a sub-step. It gains no speed."""
ADVANCES = 6
"""The most times that a particle advances on one shape."""
PASSES = 4
"""Over all of a particle's shapes. As many more follow over the static ones alone."""


@kernel
def _sweep(world: State, near: Near, target: Vec, clearance: float) -> tuple[float, Vec]:
    """How far, and which way, a shape pushes back a particle that is bound for `target`.

    A convex shape lies behind its tangent, so the particle can safely advance to that.
    """
    fluids = world.fluids
    solid, spacing = fluids.solids[near.solid], fluids.traits[near.bead].spacing
    point = unrotate(solid.pose.rotation, fluids.beads[near.bead].position - solid.pose.center)
    end = unrotate(solid.next_pose.rotation, target - solid.next_pose.center)
    distance, normal = near.distance, unrotate(solid.pose.rotation, near.normal)
    least = clearance * spacing
    for attempt in range(ADVANCES):
        final = distance + dot(normal, end - point)
        if final > least - 1e-3 * spacing:
            return 0.0, normal
        if distance < least + 0.02 * spacing or attempt == ADVANCES - 1:
            break
        point += (end - point) * ((distance - least) / (distance - final))
        distance, normal = nearest_of(world, near, point)
    return least - final, rotate(solid.next_pose.rotation, normal)


@kernel
def _confine(world: State, row: int, target: Vec) -> Vec:
    """The place nearest to `target` that a bead can reach. In a crush, static shapes win."""
    fluids = world.fluids
    bead, spacing = fluids.beads[row], fluids.traits[row].spacing
    for attempt in range(2 * PASSES):
        blocked = False
        for index in range(bead.near_start, bead.near_stop):
            near = fluids.nears[index]
            fixed = fluids.solids[near.solid].kind == STATIC and near.distance > 0
            if near.distance < math.inf and (fixed or attempt < PASSES):
                clearance = min(CLEARANCE, near.distance / spacing + (0.0 if attempt else ESCAPE))
                depth, normal = _sweep(world, near, target, clearance)
                if depth > 0 and exposure(fluids, bead, index, spacing) == 0:
                    # It may be only the corner of a flush neighbour, which must not trip it.
                    depth, normal = _sweep(world, near, target, min(clearance, 0.5 * CLEARANCE))
                if depth > 0:
                    target += normal * depth
                    blocked = True
                    land(fluids, near, normal)
        if not blocked or bead.near_stop - bead.near_start == 1:
            return target
    return bead.position


@kernel
def move(world: State, time: float, h: float) -> None:
    """Take particles and solids through the sub-step that began at `time`."""
    fluids = world.fluids
    for solid in fluids.solids:
        solid.next_pose.center = solid.pose.center + solid.velocity * h
        solid.next_pose.rotation = turned(solid.pose.rotation, solid.spin * h)
    fluids.shore.resize(0)
    for row in range(len(fluids.beads)):
        bead = fluids.beads[row]
        step = fluids.motions[row].velocity * h + fluids.needs[row].shift
        target = bead.position + step
        if dot(target - bead.start, target - bead.start) > bead.leeway * bead.leeway:
            list_nears(world, row, row + 1, 2 * length(step) + fluids.widest, time)
            fluids.rims[row] = Rim()
        if bead.near_stop > bead.near_start:
            target = _confine(world, row, target)
            fluids.shore.append(row)
        bead.position = target
        set_place(fluids.places[row], target)
    for solid in fluids.solids:
        solid.pose = solid.next_pose


@kernel
def settle(world: State) -> None:
    """Carry particles along as each solid goes back to where its body truly is."""
    fluids = world.fluids
    for solid in fluids.solids:
        solid.next_pose = solid.last_pose if solid.body == NONE else world.bodies[solid.body].pose
    for row in fluids.shore:
        bead, moving = fluids.beads[row], False
        for index in range(bead.near_start, bead.near_stop):
            moving |= fluids.solids[fluids.nears[index].solid].kind != STATIC
        if moving:
            for index in range(bead.near_start, bead.near_stop):
                measure(world, fluids.nears[index], bead.position)
            bead.position = _confine(world, row, bead.position)
