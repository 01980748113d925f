"""Contacts that must not act: on internal edges, on grazed corners and through one-way shapes."""

import math

from carom.engine.geometry.convex import Convex, Pose, contains_point, support
from carom.engine.geometry.manifold import CORNERS, FACE_B, Manifold, collide
from carom.engine.state.edges import next_edge
from carom.engine.state.filters import filters_match
from carom.engine.state.records import DYNAMIC, NONE, BodyRow, Contact, ShapeRow
from carom.engine.state.trajectory import pose_at
from carom.engine.state.tuning import SLOP, SPECULATION, SWEEP_TOLERANCE, TOUCH
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, perp, rotate
from carom.native.record import I32, Record

SOLID_SIDE = 0.2
"""A one-way shape is solid for normals within 78 degrees of the way it faces."""


class _Touch(Record):
    """A manifold as one of its shapes, the host, sees it."""

    host: I32
    visitor: I32
    visitor_pose: Pose
    outwards: Vec
    separation: float
    first: Vec  # the places on the host's surface, from the visitor's centre
    second: Vec


@kernel
def _hides(world: State, neighbor: Convex, pose: Pose, touch: _Touch) -> bool:
    """Whether a shape contains the places that are touched, and juts out beyond them.

    It must also be the closer to the visitor, so two shapes never hide each other.
    """
    margin, offset = TOUCH * world.units_per_meter, touch.visitor_pose.center - pose.center
    for place in (offset + touch.first, offset + touch.second):
        if not contains_point(world.vertices, neighbor, pose, place, 2 * margin):
            return False
        if (
            support(world.vertices, neighbor, pose, touch.outwards) - dot(place, touch.outwards)
            <= margin
        ):
            return False
    rival, visitor = Manifold(), world.shapes[touch.visitor].convex
    tolerance = SWEEP_TOLERANCE * world.units_per_meter
    collide(rival, world.vertices, neighbor, pose, visitor, touch.visitor_pose, math.inf, tolerance)
    # A neighbour that gives the same normal is just more of the same surface.
    return (
        dot(rival.normal, touch.outwards) < 1 - 1e-7 and rival.point1.separation < touch.separation
    )


@inline
def _hidden_by_own_piece(world: State, touch: _Touch, pose: Pose) -> bool:
    visitor, index = (
        world.shapes[touch.visitor],
        world.bodies[world.shapes[touch.host].body].first_shape,
    )
    while index != NONE:
        piece = world.shapes[index]
        solid = (
            index != touch.host
            and not (piece.sensor or piece.one_way)
            and filters_match(piece, visitor)
        )
        if solid and _hides(world, piece.convex, pose, touch):
            return True
        index = piece.next
    return False


@inline
def _hidden_in_wall(world: State, touch: _Touch, time: float) -> bool:
    """A wall may have very many pieces, or be many fixed bodies, so ask the visitor's contacts."""
    slot, pose = world.shapes[touch.host].body, Pose()
    fixed = world.bodies[slot].kind != DYNAMIC
    edge = world.bodies[world.shapes[touch.visitor].body].first_edge
    while edge != NONE:
        other, end, edge = next_edge(world, edge)
        same_visitor = (touch.visitor == other.a.shape) | (touch.visitor == other.b.shape)
        same_wall = (end.body == slot) | (fixed & other.a_is_fixed)
        if same_visitor & same_wall & (end.shape != touch.host) and not (
            other.sensor or other.one_way_disabled
        ):
            pose_at(pose, world.bodies[end.body], time)
            if _hides(world, world.shapes[end.shape].convex, pose, touch):
                return True
    return False


@kernel
def _on_internal_edge(
    world: State,
    contact: Contact,
    found: Manifold,
    time: float,
    side_b: bool,
    pose_a: Pose,
    pose_b: Pose,
) -> bool:
    """Whether a flush neighbour hides the place where one side's shape is being touched."""
    host, visitor = (contact.b, contact.a) if side_b else (contact.a, contact.b)
    touch, one = _Touch(), found.point1
    touch.host, touch.visitor, touch.separation = host.shape, visitor.shape, one.separation
    touch.visitor_pose, touch.outwards = (
        pose_a if side_b else pose_b,
        -found.normal if side_b else found.normal,
    )
    # Points lie on the surface of b, unless it was b's face that gave the normal.
    inwards = touch.outwards * (0.0 if side_b != (found.feature == FACE_B) else -1.0)
    near = found.point2.separation < one.separation + SPECULATION * world.units_per_meter
    two, offset = (
        found.point2 if found.point_count == 2 and near else one,
        pose_b.center - touch.visitor_pose.center,
    )
    touch.first = offset + one.arm + inwards * one.separation
    touch.second = offset + two.arm + inwards * two.separation
    if (
        contact.has_wall
        and world.bodies[host.body].inverse_mass < world.bodies[visitor.body].inverse_mass
    ):
        return _hidden_in_wall(world, touch, time)
    return _hidden_by_own_piece(world, touch, pose_b if side_b else pose_a)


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
    for side_b in (False, True):
        body = world.bodies[b.body if side_b else a.body]
        has_neighbors = body.kind != DYNAMIC or body.compound
        if has_neighbors and _on_internal_edge(
            world, contact, manifold, time, side_b, pose_a, pose_b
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
