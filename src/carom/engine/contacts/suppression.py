"""Contacts that must not act: on internal edges, on grazed corners and through one-way shapes."""

import math

from carom.engine.contacts.classify import manifold_at
from carom.engine.geometry.convex import Pose, contains_point, support
from carom.engine.geometry.manifold import CORNERS, FACE_B, Manifold
from carom.engine.state.edges import next_edge
from carom.engine.state.records import DYNAMIC, NONE, BodyRow, Contact, ContactEdge, ShapeRow
from carom.engine.state.trajectory import pose_at
from carom.engine.state.tuning import SLOP, SPECULATION, SWEEP_TOLERANCE, TOUCH
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, perp, rotate

SOLID_SIDE = 0.2
"""A one-way shape is solid for normals within 78 degrees of the way it faces."""


@kernel
def _on_internal_edge(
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
    pose, rival, margin = Pose(), Manifold(), 2 * TOUCH * world.units_per_meter
    # Either list holds the contacts with the host's siblings; the ground's may be very long.
    mirrored = side_b and contact.a_is_fixed
    edge = world.bodies[host.body if mirrored else visitor.body].first_edge
    while edge != NONE:
        other, _, edge = next_edge(world, edge)
        same_visitor = visitor.shape == other.a.shape or visitor.shape == other.b.shape
        end = other.b if other.a.shape == visitor.shape else other.a
        body, neighbor = world.bodies[end.body], world.shapes[end.shape].convex
        if not same_visitor or end.shape == host.shape or other.sensor or other.one_way_disabled:
            continue
        if end.body != host.body and not (fixed and body.kind != DYNAMIC):
            continue
        pose_at(pose, body, time)
        hidden = True
        for index in range(manifold.point_count):
            found_point = manifold.point2 if index else manifold.point1
            if (
                found_point.separation
                < manifold.point1.separation + SPECULATION * world.units_per_meter
            ):
                point = center_b - pose.center + found_point.arm
                point -= outwards * (0.0 if on_host else found_point.separation)
                ahead = support(world.vertices, neighbor, pose, outwards) - dot(point, outwards)
                hidden &= ahead > TOUCH * world.units_per_meter and contains_point(
                    world.vertices, neighbor, pose, point, margin
                )
        if hidden:
            manifold_at(rival, world, other, time, math.inf)
            toward = rival.normal if other.a.shape == end.shape else -rival.normal
            # A neighbour that gives the same normal is just more of the same surface.
            distinct = dot(toward, outwards) < 1 - 1e-7
            if distinct and rival.point1.separation < manifold.point1.separation:
                return True
    return False


@inline
def _width(manifold: Manifold) -> float:
    return abs(cross(manifold.normal, manifold.point2.arm - manifold.point1.arm))


@inline
def _grazes(
    world: State, a: ShapeRow, pose_a: Pose, b: ShapeRow, pose_b: Pose, found: Manifold
) -> bool:
    """Whether two sharp shapes would miss if moved sideways by less than the slop."""
    if a.convex.radius > 0 or b.convex.radius > 0:
        return False
    if found.feature == CORNERS:
        return True
    limit = min(SLOP * world.units_per_meter, 0.1 * max(a.min_extent, b.min_extent))
    if found.point_count == 2 and _width(found) > limit:
        return False
    side = perp(found.normal)
    for _ in range(2):
        side = -side
        reach = support(world.vertices, a.convex, pose_a, side)
        reach += support(world.vertices, b.convex, pose_b, -side)
        if reach - dot(pose_b.center - pose_a.center, side) < limit:
            return True
    return False


@inline
def _faces_away(shape: ShapeRow, pose: Pose, outwards: Vec) -> bool:
    return shape.one_way and dot(rotate(pose.rotation, shape.one_way_normal), outwards) < SOLID_SIDE


@inline
def _has_siblings(world: State, end: ContactEdge) -> bool:
    body = world.bodies[end.body]
    return body.kind != DYNAMIC or body.compound


@kernel
def suppress_contact(world: State, contact: Contact, manifold: Manifold, time: float) -> bool:
    """Whether to ignore a manifold. Notes when a body starts or stops passing a one-way shape."""
    plain = not contact.may_have_internal_edge and not contact.one_way
    if plain and (world.bodies[contact.a.body].is_circle or world.bodies[contact.b.body].is_circle):
        return False
    a, b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
    pose_a, pose_b = Pose(), Pose()
    pose_at(pose_a, world.bodies[a.body], time)
    pose_at(pose_b, world.bodies[b.body], time)
    separation = manifold.point1.separation
    if contact.one_way_disabled:
        contact.one_way_disabled = separation <= 0
        if contact.one_way_disabled:
            return True
    if _grazes(world, a, pose_a, b, pose_b, manifold):
        return True
    for side_b in range(2):
        host = contact.b if side_b else contact.a
        if _has_siblings(world, host) and _on_internal_edge(
            world, contact, manifold, time, side_b == 1, pose_b.center
        ):
            return True
    if contact.one_way:
        away = _faces_away(a, pose_a, manifold.normal) or _faces_away(b, pose_b, -manifold.normal)
        if away or (not contact.touching and separation < -2 * SLOP * world.units_per_meter):
            contact.one_way_disabled = separation <= SWEEP_TOLERANCE * world.units_per_meter
            return True
    return False


@kernel
def _grazes_now(world: State, contact: Contact, manifold: Manifold) -> bool:
    a, b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
    return _grazes(world, a, world.bodies[a.body].pose, b, world.bodies[b.body].pose, manifold)


@inline
def is_grazing(world: State, contact: Contact, a: BodyRow, b: BodyRow, manifold: Manifold) -> bool:
    """`suppress_contact` as the step begins, for shapes with no internal edge or one-way side."""
    if (
        a.is_circle
        or b.is_circle
        or (manifold.point_count == 2 and _width(manifold) > SLOP * world.units_per_meter)
    ):
        return False
    return _grazes_now(world, contact, manifold)
