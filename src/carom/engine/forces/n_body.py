"""Mutual gravity: every pair in float64 for few bodies, and a tree code for many.

The tree code is that of Barnes and Hut (1986), with quadrupoles. Neighbouring bodies share one
interaction list (Barnes 1990), which is then summed with a body in each lane.
"""

from typing import Any

from carom.engine.forces.barnes_hut import build_tree
from carom.engine.forces.laws import acts_on_body
from carom.engine.state.fields import FieldRow, Fields, TreeNode
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.tuning import RUNAWAY_DISTANCE
from carom.engine.state.world import State
from carom.native.formula import Vec, VecW, formula, splat
from carom.native.gather import lane_of, read_rows
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import V, dot, maximum, sqrt, vmax

MAX_DIRECT_SUM = 512
"""Up to this many bodies, every pair is summed, as a tree would save little."""
MIN_SQUARED = 1e-100
MIN_SQUARED_F32 = 1e-30
"""Floors under a squared distance, so that a mass at no distance gives 0 and not 0/0."""


@formula
def _monopole(offset: V, mass: float, softening: float, floor: Any) -> V:
    """The acceleration towards a point mass, with G = 1. `softening` and `floor` are squared."""
    inverse_r = 1.0 / sqrt(maximum(dot(offset, offset) + softening, floor))
    return offset * inverse_r * (inverse_r * inverse_r * mass)


@formula
def _quadrupole(offset: V, mass: float, xx: float, xy: float, yy: float, softening: float) -> V:
    """The acceleration towards a far mass, given its second moments for each unit of mass."""
    inverse_r = 1.0 / sqrt(maximum(dot(offset, offset) + softening, MIN_SQUARED_F32))
    toward, square = offset * inverse_r, inverse_r * inverse_r
    skew = type(offset)(toward.x * xx + toward.y * xy, toward.x * xy + toward.y * yy) * square
    radial = 1.0 + 7.5 * dot(toward, skew) - square * (1.5 * (xx + yy))
    return (toward * radial - skew * 3.0) * (square * mass)


@formula
def _offset_to(positions: VecW, point: Vec) -> VecW:
    return type(positions)(point.x - positions.x, point.y - positions.y)


@kernel
def _sum_pairs(fields: Fields, softening: float) -> None:
    point_masses, accelerations = fields.point_masses, fields.accelerations
    for index in range(len(point_masses)):
        point_mass, accel = point_masses[index], Vec(0.0, 0.0)
        for earlier in range(index):
            other = point_masses[earlier]
            floor = maximum(point_mass.softening_radius, other.softening_radius) ** 2 + MIN_SQUARED
            offset = other.position - point_mass.position
            each = _monopole(offset, 1.0, softening * softening, floor)
            accel += each * other.mass
            accelerations[earlier] -= each * point_mass.mass
        accelerations[index] = accel


@kernel
def _build_interaction_list(
    fields: Fields, low: Vec, high: Vec, theta: float, scale: float
) -> None:
    """List the nodes that look small from all of a box, and the point masses of the other leaves.

    They are measured from the box's low corner, in units of 1 / `scale` and of the whole mass.
    """
    pending, share = fields.pending, 1 / fields.nodes[0].mass
    fields.far.resize(0)
    fields.near.resize(0)
    pending.resize(0)
    pending.append(0)
    while len(pending):
        node = fields.nodes[pending.pop()]
        gap = vmax(vmax(low - node.center, node.center - high), Vec(0.0, 0.0))
        if node.size * node.size < theta * theta * dot(gap, gap):
            multipole, factor = fields.far.add(), scale * scale / node.mass
            multipole.offset, multipole.mass = (node.center - low) * scale, node.mass * share
            multipole.xx = node.xx * factor
            multipole.xy = node.xy * factor
            multipole.yy = node.yy * factor
        elif node.child:
            pending.append(node.child)
            pending.append(node.child + 1)
        else:
            for index in range(node.start, node.stop):
                point_mass, multipole = fields.point_masses[index], fields.near.add()
                multipole.offset = (point_mass.position - low) * scale
                multipole.mass = point_mass.mass * share


@inline
def _scale_of(fields: Fields, softening: float) -> float:
    """One over the size of the tree. Lengths times this are safe to square in float32 lanes."""
    return 1 / (fields.nodes[0].size + softening + 1e-50)


@kernel
def _accelerate_group(fields: Fields, group: TreeNode, gravity: FieldRow) -> None:
    scale, count = _scale_of(fields, gravity.softening), group.stop - group.start
    softening, factor = (gravity.softening * scale) ** 2, fields.nodes[0].mass * scale * scale
    _build_interaction_list(fields, group.low, group.high, gravity.theta, scale)
    fields.xs.resize(count + WIDTH)
    fields.ys.resize(count + WIDTH)
    fields.softening_radii.resize(count + WIDTH)
    for row in range(count + WIDTH):  # spare lanes repeat the last point mass
        point_mass = fields.point_masses[group.start + min(row, count - 1)]
        position = (point_mass.position - group.low) * scale
        fields.xs[row], fields.ys[row] = position.x, position.y
        fields.softening_radii[row] = (point_mass.softening_radius * scale) ** 2 + MIN_SQUARED_F32

    for row in range(0, count, WIDTH):
        positions = VecW(read_rows(fields.xs, row), read_rows(fields.ys, row))
        floor = read_rows(fields.softening_radii, row)
        accel = VecW(splat(0.0), splat(0.0))
        for multipole in fields.far:
            offset = _offset_to(positions, multipole.offset)
            accel += _quadrupole(
                offset, multipole.mass, multipole.xx, multipole.xy, multipole.yy, softening
            )
        for multipole in fields.near:
            offset = _offset_to(positions, multipole.offset)
            accel += _monopole(offset, multipole.mass, softening, floor)
        for lane in range(min(WIDTH, count - row)):
            own = Vec(lane_of(accel.x, lane), lane_of(accel.y, lane))
            fields.accelerations[group.start + row + lane] = own * factor


@kernel
def list_point_masses(world: State, gravity: FieldRow, ahead: float) -> None:
    """List the bodies that attract each other, where they will be in `ahead` seconds."""
    fields = world.fields
    fields.point_masses.resize(0)
    fields.nodes.resize(0)
    for slot in range(len(world.bodies)):
        body = world.bodies[slot]
        point = body.pose.center + body.velocity * ahead
        attracts = body.kind == DYNAMIC and acts_on_body(world, gravity.filter, body)
        if attracts and abs(point.x) + abs(point.y) < RUNAWAY_DISTANCE:
            point_mass = fields.point_masses.add()
            point_mass.position, point_mass.mass, point_mass.body = point, body.mass, slot
            # Solid bodies that overlap, and are being parted, must not attract as points do.
            point_mass.softening_radius = body.min_extent if body.first_edge != NONE else 0.0


@optional_kernel
def apply_n_body(world: State, gravity: FieldRow) -> None:
    """Add to every dynamic body's external acceleration the attraction of all the others."""
    fields = world.fields
    list_point_masses(world, gravity, 0.5 * world.dt)
    fields.accelerations.resize(len(fields.point_masses))
    if len(fields.point_masses) <= MAX_DIRECT_SUM or gravity.theta == 0:
        _sum_pairs(fields, gravity.softening)
    else:
        build_tree(fields)
        for index in fields.groups:
            _accelerate_group(fields, fields.nodes[index], gravity)
    for index in range(len(fields.point_masses)):
        body = world.bodies[fields.point_masses[index].body]
        body.external_accel += fields.accelerations[index] * gravity.strength


@optional_kernel
def gravity_at(fields: Fields, gravity: FieldRow, point: Vec) -> Vec:
    """The acceleration of a test particle, which is too light to attract this step's bodies."""
    accel = Vec(0.0, 0.0)
    softening, factor = gravity.softening**2, gravity.strength
    if len(fields.nodes) == 0:
        for point_mass in fields.point_masses:
            accel += _monopole(point_mass.position - point, point_mass.mass, softening, MIN_SQUARED)
    else:
        scale = _scale_of(fields, gravity.softening)
        softening = softening * scale * scale
        factor = factor * fields.nodes[0].mass * scale * scale
        _build_interaction_list(fields, point, point, gravity.theta, scale)
        for multipole in fields.far:
            accel += _quadrupole(
                multipole.offset,
                multipole.mass,
                multipole.xx,
                multipole.xy,
                multipole.yy,
                softening,
            )
        for multipole in fields.near:
            accel += _monopole(multipole.offset, multipole.mass, softening, MIN_SQUARED_F32)
    return accel * factor
