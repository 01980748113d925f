"""Contacts that must not act: on seams, on grazed corners and through one-way shapes."""

import math

from carom.collision.meeting import manifold_at
from carom.geometry.convex import Pose, covers, extent
from carom.geometry.manifold import CORNERS, FACE_B, Manifold
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, perp, rotate
from carom.state.links import follow_link
from carom.state.paths import pose_at
from carom.state.records import DYNAMIC, NONE, Body, Contact, End, Shape
from carom.state.tuning import SLOP, SPECULATION, SWEEP_TOLERANCE, TOUCH
from carom.state.world import State

SOLID_SIDE = 0.2
"""A one-way shape is solid for normals within 78 degrees of the way it faces."""


@kernel
def _on_seam(
    world: State, contact: Contact, manifold: Manifold, time: float, side_b: bool, center_b: Vec
) -> bool:
    """Whether a flush neighbour hides the place where one side's shape is being touched.

    The neighbour must also be the closer to the visitor, so two shapes never hide each other.
    """
    host, visitor = (contact.b, contact.a) if side_b else (contact.a, contact.b)
    outwards = -manifold.normal if side_b else manifold.normal
    fixed = world.bodies[host.body].kind != DYNAMIC
    # Points lie on the surface of b, unless it was b's face that gave the normal.
    on_host = side_b != (manifold.feature == FACE_B)
    pose, rival, margin = Pose(), Manifold(), 2 * TOUCH * world.unit
    # Either list holds the contacts with the host's siblings; the ground's may be very long.
    mirrored = side_b and contact.anchored
    link = world.bodies[host.body if mirrored else visitor.body].first_link
    while link != NONE:
        other, _, link = follow_link(world, link)
        same_visitor = visitor.shape == other.a.shape or visitor.shape == other.b.shape
        end = other.b if other.a.shape == visitor.shape else other.a
        body, neighbor = world.bodies[end.body], world.shapes[end.shape].convex
        if not same_visitor or end.shape == host.shape or other.sensor or other.passing:
            continue
        if end.body != host.body and not (fixed and body.kind != DYNAMIC):
            continue
        pose_at(pose, body, time)
        hidden = True
        for index in range(manifold.count):
            spot = manifold.second if index else manifold.first
            if spot.separation < manifold.first.separation + SPECULATION * world.unit:
                point = center_b - pose.center + spot.arm
                point -= outwards * (0.0 if on_host else spot.separation)
                ahead = extent(world.vertices, neighbor, pose, outwards) - dot(point, outwards)
                hidden &= ahead > TOUCH * world.unit and covers(
                    world.vertices, neighbor, pose, point, margin
                )
        if hidden:
            manifold_at(rival, world, other, time, math.inf)
            toward = rival.normal if other.a.shape == end.shape else -rival.normal
            # A neighbour that gives the same normal is just more of the same surface.
            distinct = dot(toward, outwards) < 1 - 1e-7
            if distinct and rival.first.separation < manifold.first.separation:
                return True
    return False


@inline
def _width(manifold: Manifold) -> float:
    return abs(cross(manifold.normal, manifold.second.arm - manifold.first.arm))


@inline
def _grazes(world: State, a: Shape, pose_a: Pose, b: Shape, pose_b: Pose, found: Manifold) -> bool:
    """Whether two sharp shapes would miss if moved sideways by less than the slop."""
    if a.convex.radius > 0 or b.convex.radius > 0:
        return False
    if found.feature == CORNERS:
        return True
    limit = min(SLOP * world.unit, 0.1 * max(a.inner, b.inner))
    if found.count == 2 and _width(found) > limit:
        return False
    side = perp(found.normal)
    for _ in range(2):
        side = -side
        reach = extent(world.vertices, a.convex, pose_a, side)
        reach += extent(world.vertices, b.convex, pose_b, -side)
        if reach - dot(pose_b.center - pose_a.center, side) < limit:
            return True
    return False


@inline
def _faces_away(shape: Shape, pose: Pose, outwards: Vec) -> bool:
    return shape.one_way and dot(rotate(pose.rotation, shape.facing), outwards) < SOLID_SIDE


@inline
def _has_siblings(world: State, end: End) -> bool:
    body = world.bodies[end.body]
    return body.kind != DYNAMIC or body.compound


@kernel
def is_ghost(world: State, contact: Contact, manifold: Manifold, time: float) -> bool:
    """Whether to ignore a manifold. Notes when a body starts or stops passing a one-way shape."""
    plain = not contact.seamed and not contact.one_way
    if plain and (world.bodies[contact.a.body].round or world.bodies[contact.b.body].round):
        return False
    a, b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
    pose_a, pose_b = Pose(), Pose()
    pose_at(pose_a, world.bodies[a.body], time)
    pose_at(pose_b, world.bodies[b.body], time)
    separation = manifold.first.separation
    if contact.passing:
        contact.passing = separation <= 0
        if contact.passing:
            return True
    if _grazes(world, a, pose_a, b, pose_b, manifold):
        return True
    for side_b in range(2):
        host = contact.b if side_b else contact.a
        if _has_siblings(world, host) and _on_seam(
            world, contact, manifold, time, side_b == 1, pose_b.center
        ):
            return True
    if contact.one_way:
        away = _faces_away(a, pose_a, manifold.normal) or _faces_away(b, pose_b, -manifold.normal)
        if away or (not contact.touching and separation < -2 * SLOP * world.unit):
            contact.passing = separation <= SWEEP_TOLERANCE * world.unit
            return True
    return False


@kernel
def _grazes_now(world: State, contact: Contact, manifold: Manifold) -> bool:
    a, b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
    return _grazes(world, a, world.bodies[a.body].pose, b, world.bodies[b.body].pose, manifold)


@inline
def is_grazing(world: State, contact: Contact, a: Body, b: Body, manifold: Manifold) -> bool:
    """`is_ghost` as the step begins, for shapes that have no seams and are not one-way."""
    if a.round or b.round or (manifold.count == 2 and _width(manifold) > SLOP * world.unit):
        return False
    return _grazes_now(world, contact, manifold)
