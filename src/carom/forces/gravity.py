"""Mutual gravity: every pair in float64 for few bodies, and a tree code for many.

The tree code is that of Barnes and Hut (1986), with quadrupoles. Neighbouring stars share one
list of what pulls on them (Barnes 1990), which is then summed with a star in each lane.
"""

from typing import Any

from carom.forces.tree import build_tree
from carom.native.formula import Vec, Vecs, formula, spread
from carom.native.gather import lane_of, read_rows
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import V, dot, highest, larger, sqrt
from carom.state.fields import Field, Fields, Node
from carom.state.records import DYNAMIC, NONE
from carom.state.tuning import RUNAWAY_DISTANCE
from carom.state.world import State

FEW = 512
"""Up to this many stars, every pair is summed."""
NEAREST = 1e-100
NEAREST_IN_LANES = 1e-30
"""Floors under a squared distance, so that a star at no distance pulls with 0 and not 0/0."""


@formula
def _monopole(offset: V, mass: float, softening: float, floor: Any) -> V:
    """The pull of a point mass, with G = 1. `softening` and `floor` are squared lengths."""
    nearness = 1.0 / sqrt(larger(dot(offset, offset) + softening, floor))
    return offset * nearness * (nearness * nearness * mass)


@formula
def _quadrupole(offset: V, mass: float, xx: float, xy: float, yy: float, softening: float) -> V:
    """The pull of a far mass whose second moments, for each unit of mass, are given."""
    nearness = 1.0 / sqrt(larger(dot(offset, offset) + softening, NEAREST_IN_LANES))
    toward, square = offset * nearness, nearness * nearness
    skew = type(offset)(toward.x * xx + toward.y * xy, toward.x * xy + toward.y * yy) * square
    radial = 1.0 + 7.5 * dot(toward, skew) - square * (1.5 * (xx + yy))
    return (toward * radial - skew * 3.0) * (square * mass)


@formula
def _seen_from(places: Vecs, point: Vec) -> Vecs:
    return type(places)(point.x - places.x, point.y - places.y)


@kernel
def _sum_pairs(fields: Fields, softening: float) -> None:
    stars, pulls = fields.stars, fields.pulls
    for index in range(len(stars)):
        star, pull = stars[index], Vec(0.0, 0.0)
        for earlier in range(index):
            other = stars[earlier]
            floor = larger(star.core, other.core) ** 2 + NEAREST
            each = _monopole(other.position - star.position, 1.0, softening * softening, floor)
            pull += each * other.mass
            pulls[earlier] -= each * star.mass
        pulls[index] = pull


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
        gap = highest(highest(low - node.center, node.center - high), Vec(0.0, 0.0))
        if node.size * node.size < theta * theta * dot(gap, gap):
            lump, factor = fields.far.add(), scale * scale / node.mass
            lump.offset, lump.mass = (node.center - low) * scale, node.mass * share
            lump.xx, lump.xy, lump.yy = node.xx * factor, node.xy * factor, node.yy * factor
        elif node.child:
            pending.append(node.child)
            pending.append(node.child + 1)
        else:
            for index in range(node.start, node.stop):
                star, lump = fields.stars[index], fields.near.add()
                lump.offset, lump.mass = (star.position - low) * scale, star.mass * share


@inline
def _scale_of(fields: Fields, softening: float) -> float:
    """One over the size of the tree. Lengths times this are safe to square in float32 lanes."""
    return 1 / (fields.nodes[0].size + softening + 1e-50)


@kernel
def _pull_group(fields: Fields, group: Node, gravity: Field) -> None:
    scale, count = _scale_of(fields, gravity.softening), group.stop - group.start
    softening, factor = (gravity.softening * scale) ** 2, fields.nodes[0].mass * scale * scale
    _list_lumps(fields, group.low, group.high, gravity.theta, scale)
    fields.xs.resize(count + WIDTH)
    fields.ys.resize(count + WIDTH)
    fields.cores.resize(count + WIDTH)
    for row in range(count + WIDTH):  # spare lanes repeat the last star
        star = fields.stars[group.start + min(row, count - 1)]
        place = (star.position - group.low) * scale
        fields.xs[row], fields.ys[row] = place.x, place.y
        fields.cores[row] = (star.core * scale) ** 2 + NEAREST_IN_LANES

    for row in range(0, count, WIDTH):
        places = Vecs(read_rows(fields.xs, row), read_rows(fields.ys, row))
        floor = read_rows(fields.cores, row)
        pull = Vecs(spread(0.0), spread(0.0))
        for lump in fields.far:
            offset = _seen_from(places, lump.offset)
            pull += _quadrupole(offset, lump.mass, lump.xx, lump.xy, lump.yy, softening)
        for lump in fields.near:
            pull += _monopole(_seen_from(places, lump.offset), lump.mass, softening, floor)
        for lane in range(min(WIDTH, count - row)):
            own = Vec(lane_of(pull.x, lane), lane_of(pull.y, lane))
            fields.pulls[group.start + row + lane] = own * factor


@optional_kernel
def gravitate(world: State, gravity: Field) -> None:
    """Add to the pull of every dynamic body that of all the others."""
    fields = world.fields
    fields.stars.resize(0)
    fields.nodes.resize(0)
    for slot in range(len(world.bodies)):
        body = world.bodies[slot]
        middle = body.pose.center + body.velocity * (0.5 * world.dt)
        if body.kind == DYNAMIC and abs(middle.x) + abs(middle.y) < RUNAWAY_DISTANCE:
            star = fields.stars.add()
            star.position, star.mass, star.body = middle, body.mass, slot
            # Solid bodies that overlap, and are being parted, must not attract as points do.
            star.core = body.inner if body.first_link != NONE else 0.0
    fields.pulls.resize(len(fields.stars))
    if len(fields.stars) <= FEW or gravity.theta == 0:
        _sum_pairs(fields, gravity.softening)
    else:
        build_tree(fields)
        for index in fields.groups:
            _pull_group(fields, fields.nodes[index], gravity)
    for index in range(len(fields.stars)):
        world.bodies[fields.stars[index].body].pull += fields.pulls[index] * gravity.strength


@optional_kernel
def gravity_at(fields: Fields, gravity: Field, point: Vec) -> Vec:
    """The pull of this step's stars on something too light to pull back."""
    pull = Vec(0.0, 0.0)
    softening, factor = gravity.softening**2, gravity.strength
    if len(fields.nodes) == 0:
        for star in fields.stars:
            pull += _monopole(star.position - point, star.mass, softening, NEAREST)
    else:
        scale = _scale_of(fields, gravity.softening)
        softening = softening * scale * scale
        factor = factor * fields.nodes[0].mass * scale * scale
        _list_lumps(fields, point, point, gravity.theta, scale)
        for lump in fields.far:
            pull += _quadrupole(lump.offset, lump.mass, lump.xx, lump.xy, lump.yy, softening)
        for lump in fields.near:
            pull += _monopole(lump.offset, lump.mass, softening, NEAREST_IN_LANES)
    return pull * factor
