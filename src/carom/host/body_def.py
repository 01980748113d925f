"""What a body is made of, and how that becomes rows in the tables."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from carom import checks
from carom.engine.edits import bodies
from carom.engine.state.records import DYNAMIC, KINEMATIC, STATIC
from carom.geometry.look import Look
from carom.geometry.material import Material
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2

if TYPE_CHECKING:
    from carom.host.core import Core

KINDS = {"dynamic": DYNAMIC, "static": STATIC, "kinematic": KINEMATIC}
DEFAULT_MATERIAL = Material()
LIGHTEST, HEAVIEST = 1e-30, 1e60


class Makeup(NamedTuple):
    """The part of a body that kernels do not need. None leaves a value to the shapes."""

    kind: str
    shapes: tuple[Shape, ...]
    parts: tuple[int, ...]  # the number that the pieces of each shape carry
    material: Material
    mass: float | None
    fixed_rotation: bool
    look: Look | None
    name: str | None
    data: Any
    gyration: float | None = None  # inertia over mass
    center: Vec2 | None = None
    # Bodies of add_bodies share their shapes until asked for them. The core has each one's scale.
    unsized: bool = False


def check_mass(name: str, value: object) -> float:
    mass = checks.positive(name, value)
    if not LIGHTEST <= mass <= HEAVIEST:
        raise ValueError(f"{name} must be from {LIGHTEST:g} to {HEAVIEST:g}, not {mass:g}")
    return mass


def check_material(value: object) -> Material:
    return DEFAULT_MATERIAL if value is None else checks.instance("material", value, Material)


def check_look(value: object) -> Look | None:
    return None if value is None else checks.instance("look", value, Look)


def check_name(value: object) -> str | None:
    return None if value is None else checks.instance("name", value, str)


def check_max_speed(value: object) -> float:
    return math.inf if value is None else checks.limit("max_speed", value)


def check_motion(makeup: Makeup, moves: bool, turns: bool) -> None:
    """Refuse a velocity that the body could not act on."""
    if (moves or turns) and makeup.kind == "static":
        what = "velocity" if moves else "angular_velocity"
        raise ValueError(f"a static body cannot have a {what}; make it kinematic or dynamic")
    if turns and makeup.fixed_rotation:
        raise ValueError("a body with fixed_rotation cannot have an angular_velocity")


def _weights(shapes: Sequence[Shape], material: Material) -> list[tuple[float, Vec2, float]]:
    """The mass, centre and squared radius of gyration of each shape, or else of each line."""
    solid = [
        (
            shape.area * (shape.material or material).density,
            shape.centroid,
            shape.moment / shape.area,
        )
        for shape in shapes
        if shape.area
    ]
    if solid:
        return solid
    lines = [piece.vertices for shape in shapes for piece in shape.pieces]
    return [((b - a).length, (a + b) / 2, (b - a).length ** 2 / 12) for a, b in lines]


def weighed(shapes: Sequence[Shape]) -> Sequence[Shape]:
    """Sensors weigh nothing beside solid shapes."""
    return [shape for shape in shapes if not shape.sensor] or shapes


def compute_mass(makeup: Makeup, unit: float) -> tuple[float, float, float, float]:
    """The mass, inertia and centre of mass that a body has. With no area it weighs 1."""
    if makeup.kind != "dynamic":
        return math.inf, math.inf, 0.0, 0.0
    shapes: Sequence[Shape] = makeup.shapes
    if len(shapes) == 1 and (has_area := (shape := shapes[0]).area > 0):
        total = shape.area * (shape.material or makeup.material).density
        (x, y), gyration = shape.centroid, shape.moment / shape.area
    elif shapes:
        shapes = weighed(shapes)
        weights, has_area = _weights(shapes, makeup.material), any(s.area for s in shapes)
        total = sum(weight for weight, _, _ in weights)
        x = sum(weight / total * center.x for weight, center, _ in weights)
        y = sum(weight / total * center.y for weight, center, _ in weights)
        gyration = sum(w / total * (own + math.dist(c, (x, y)) ** 2) for w, c, own in weights)
    else:
        total, x, y, gyration, has_area = 1.0, 0.0, 0.0, unit * unit, False
    mass = makeup.mass
    if mass is None:
        mass = check_mass("the mass from density and area", total) if has_area else 1.0
    if makeup.center is not None:
        x, y = makeup.center
    inertia = math.inf if makeup.fixed_rotation else mass * (makeup.gyration or gyration)
    return mass, inertia, x, y


def signed(bits: int) -> int:
    """A filter's 64 bits, as a kernel takes them."""
    return bits - (bits >> 63 << 64)


def write_surface(core: Core, slot: int, part: int, material: Material) -> None:
    speed = -material.surface_speed if core.y_down else material.surface_speed
    friction, rolling = material.friction, material.rolling_resistance
    bodies.set_surface(core.state, slot, part, friction, material.restitution, rolling, speed)


def write_shape(core: Core, slot: int, part: int, shape: Shape, material: Material) -> list[int]:
    """Give a body the pieces of a shape, and return their rows. There must be room for them."""
    rules, facing, split = shape.filter, shape.one_way or (0.0, 0.0), len(shape.pieces) > 1
    category, mask, rows = signed(rules.category), signed(rules.mask), []
    for vertices, radius in shape.pieces:
        for corner, (x, y) in enumerate(vertices):
            bodies.set_corner(core.state, corner, x, y)
        row = bodies.new_piece(
            core.state,
            slot,
            part,
            split,
            radius,
            category,
            mask,
            rules.group,
            shape.sensor,
            *facing,
        )
        core.shape_by_row[row], core.scale_by_row[row] = shape, 1.0
        rows.append(row)
    write_surface(core, slot, part, shape.material or material)
    return rows
