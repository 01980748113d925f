"""Mutual gravity: every pair in float64 for few bodies, and a tree code for many.

The tree code is that of Barnes and Hut (1986), with quadrupoles. Neighbouring stars share one
list of what pulls on them (Barnes 1990), which is then summed with a star in each lane.
"""

from typing import Any

from carom.engine.forces.barnes_hut import build_tree
from carom.engine.state.fields import FieldRow, Fields, TreeNode
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.tuning import RUNAWAY_DISTANCE
from carom.engine.state.world import State
from carom.native.formula import Vec, VecW, formula, splat
from carom.native.gather import lane_of, read_rows
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import V, dot, maximum, sqrt, vmax

FEW = 512
"""Up to this many stars, every pair is summed."""
NEAREST = 1e-100
NEAREST_IN_LANES = 1e-30
"""Floors under a squared distance, so that a star at no distance pulls with 0 and not 0/0."""


@formula
def _monopole(offset: V, mass: float, softening: float, floor: Any) -> V:
    """The pull of a point mass, with G = 1. `softening` and `floor` are squared lengths."""
    nearness = 1.0 / sqrt(maximum(dot(offset, offset) + softening, floor))
    return offset * nearness * (nearness * nearness * mass)


@formula
def _quadrupole(offset: V, mass: float, xx: float, xy: float, yy: float, softening: float) -> V:
    """The pull of a far mass whose second moments, for each unit of mass, are given."""
    nearness = 1.0 / sqrt(maximum(dot(offset, offset) + softening, NEAREST_IN_LANES))
    toward, square = offset * nearness, nearness * nearness
    skew = type(offset)(toward.x * xx + toward.y * xy, toward.x * xy + toward.y * yy) * square
    radial = 1.0 + 7.5 * dot(toward, skew) - square * (1.5 * (xx + yy))
    return (toward * radial - skew * 3.0) * (square * mass)


@formula
def _seen_from(places: VecW, point: Vec) -> VecW:
    return type(places)(point.x - places.x, point.y - places.y)


@kernel
def _sum_pairs(fields: Fields, softening: float) -> None:
    point_masses, pulls = fields.point_masses, fields.accelerations
    for index in range(len(point_masses)):
        point_mass, accel = point_masses[index], Vec(0.0, 0.0)
        for earlier in range(index):
            other = point_masses[earlier]
            floor = maximum(point_mass.softening_radius, other.softening_radius) ** 2 + NEAREST
            each = _monopole(
                other.position - point_mass.position, 1.0, softening * softening, floor
            )
            accel += each * other.mass
            pulls[earlier] -= each * point_mass.mass
        pulls[index] = accel


@kernel
def _list_lumps(fields: Fields, low: Vec, high: Vec, theta: float, scale: float) -> None:
    """List the nodes that look small from all of a box, and the stars of the other leaves.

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
            multipole.xx, multipole.xy, multipole.yy = (
                node.xx * factor,
                node.xy * factor,
                node.yy * factor,
            )
        elif node.child:
            pending.append(node.child)
            pending.append(node.child + 1)
        else:
            for index in range(node.start, node.stop):
                point_mass, multipole = fields.point_masses[index], fields.near.add()
                multipole.offset, multipole.mass = (
                    (point_mass.position - low) * scale,
                    point_mass.mass * share,
                )


@inline
def _scale_of(fields: Fields, softening: float) -> float:
    """One over the size of the tree. Lengths times this are safe to square in float32 lanes."""
    return 1 / (fields.nodes[0].size + softening + 1e-50)


@kernel
def _pull_group(fields: Fields, group: TreeNode, gravity: FieldRow) -> None:
    scale, count = _scale_of(fields, gravity.softening), group.stop - group.start
    softening, factor = (gravity.softening * scale) ** 2, fields.nodes[0].mass * scale * scale
    _list_lumps(fields, group.low, group.high, gravity.theta, scale)
    fields.xs.resize(count + WIDTH)
    fields.ys.resize(count + WIDTH)
    fields.softening_radii.resize(count + WIDTH)
    for row in range(count + WIDTH):  # spare lanes repeat the last star
        point_mass = fields.point_masses[group.start + min(row, count - 1)]
        place = (point_mass.position - group.low) * scale
        fields.xs[row], fields.ys[row] = place.x, place.y
        fields.softening_radii[row] = (point_mass.softening_radius * scale) ** 2 + NEAREST_IN_LANES

    for row in range(0, count, WIDTH):
        places = VecW(read_rows(fields.xs, row), read_rows(fields.ys, row))
        floor = read_rows(fields.softening_radii, row)
        accel = VecW(splat(0.0), splat(0.0))
        for multipole in fields.far:
            offset = _seen_from(places, multipole.offset)
            accel += _quadrupole(
                offset, multipole.mass, multipole.xx, multipole.xy, multipole.yy, softening
            )
        for multipole in fields.near:
            accel += _monopole(
                _seen_from(places, multipole.offset), multipole.mass, softening, floor
            )
        for lane in range(min(WIDTH, count - row)):
            own = Vec(lane_of(accel.x, lane), lane_of(accel.y, lane))
            fields.accelerations[group.start + row + lane] = own * factor


@optional_kernel
def apply_n_body(world: State, gravity: FieldRow) -> None:
    """Add to the pull of every dynamic body that of all the others."""
    fields = world.fields
    fields.point_masses.resize(0)
    fields.nodes.resize(0)
    for slot in range(len(world.bodies)):
        body = world.bodies[slot]
        middle = body.pose.center + body.velocity * (0.5 * world.dt)
        if body.kind == DYNAMIC and abs(middle.x) + abs(middle.y) < RUNAWAY_DISTANCE:
            point_mass = fields.point_masses.add()
            point_mass.position, point_mass.mass, point_mass.body = middle, body.mass, slot
            # Solid bodies that overlap, and are being parted, must not attract as points do.
            point_mass.softening_radius = body.min_extent if body.first_edge != NONE else 0.0
    fields.accelerations.resize(len(fields.point_masses))
    if len(fields.point_masses) <= FEW or gravity.theta == 0:
        _sum_pairs(fields, gravity.softening)
    else:
        build_tree(fields)
        for index in fields.groups:
            _pull_group(fields, fields.nodes[index], gravity)
    for index in range(len(fields.point_masses)):
        world.bodies[fields.point_masses[index].body].external_accel += (
            fields.accelerations[index] * gravity.strength
        )


@optional_kernel
def gravity_at(fields: Fields, gravity: FieldRow, point: Vec) -> Vec:
    """The pull of this step's stars on something too light to pull back."""
    accel = Vec(0.0, 0.0)
    softening, factor = gravity.softening**2, gravity.strength
    if len(fields.nodes) == 0:
        for point_mass in fields.point_masses:
            accel += _monopole(point_mass.position - point, point_mass.mass, softening, NEAREST)
    else:
        scale = _scale_of(fields, gravity.softening)
        softening = softening * scale * scale
        factor = factor * fields.nodes[0].mass * scale * scale
        _list_lumps(fields, point, point, gravity.theta, scale)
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
            accel += _monopole(multipole.offset, multipole.mass, softening, NEAREST_IN_LANES)
    return accel * factor
