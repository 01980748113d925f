"""The definition of a body: its arguments, their checks, and the mass that follows from them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import checks
from carom.engine.state.records import DYNAMIC, KINEMATIC, STATIC
from carom.engine.state.solver import BodyEdit
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Material
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import ZERO, Vec2, VecLike

KINDS = {"dynamic": DYNAMIC, "static": STATIC, "kinematic": KINEMATIC}
DEFAULT_MATERIAL = Material()
LIGHTEST, HEAVIEST = 1e-30, 1e60
# Defaults of `add_body`, which are known by identity and so skip their checks.
DEFAULT_KIND, NIL = "dynamic", 0.0


class BodyDef(TypedDict):
    """The arguments of `add_body`. A dict is the quickest record to fill by name."""

    shapes: tuple[Shape, ...]
    kind: str
    position: VecLike
    angle: float
    velocity: VecLike
    angular_velocity: float
    material: Material | None
    mass: float | None
    linear_damping: float
    angular_damping: float
    gravity_scale: float
    fixed_rotation: bool
    max_speed: float | None
    look: Look | None
    name: str | None
    data: Any


class BodyDetails(NamedTuple):
    """The part of a body that kernels do not need. None leaves a value to the shapes."""

    kind: str
    shapes: tuple[Shape, ...]
    shape_ids: tuple[int, ...]  # the number that the pieces of each shape carry
    material: Material
    mass: float | None
    fixed_rotation: bool
    look: Look | None
    name: str | None
    data: Any
    gyration: float | None = None  # inertia over mass
    center: Vec2 | None = None
    # Bodies of add_bodies share their shapes until asked for them. The core has each one's scale.
    unscaled: bool = False
    enabled: bool = True


class Copies(NamedTuple):
    """The bodies of one `add_bodies`."""

    details: BodyDetails  # which they share
    edits: NDArray[Any]  # a `BodyEdit` for each
    masses: NDArray[np.float64] | None  # if they were given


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


def check_motion(details: BodyDetails, moves: bool, turns: bool) -> None:
    """Refuse a velocity that the body could not act on."""
    if (moves or turns) and details.kind == "static":
        what = "velocity" if moves else "angular_velocity"
        raise ValueError(f"a static body cannot have a {what}; make it kinematic or dynamic")
    if turns and details.fixed_rotation:
        raise ValueError("a body with fixed_rotation cannot have an angular_velocity")


def check_body(body: BodyDef) -> BodyDetails:
    """Check a definition, and make its numbers plain floats. Returns what its handle keeps."""
    kind, shapes, material, mass = body["kind"], body["shapes"], body["material"], body["mass"]
    if kind is not DEFAULT_KIND:
        kind = checks.choice("kind", kind, KINDS)
    for shape in shapes:
        if not isinstance(shape, Shape):
            hint = "; unpack a list of shapes with *" if isinstance(shape, list | tuple) else ""
            raise TypeError(f"each of shapes must be a Shape, not {checks.shown(shape)}{hint}")
    fixed, look, name = body["fixed_rotation"], body["look"], body["name"]
    details = BodyDetails(
        kind,
        shapes,
        (1,) if len(shapes) == 1 else tuple(range(1, len(shapes) + 1)),
        DEFAULT_MATERIAL if material is None else check_material(material),
        None if mass is None else check_mass("mass", mass),
        fixed is not False and checks.flag("fixed_rotation", fixed),
        None if look is None else check_look(look),
        None if name is None else check_name(name),
        body["data"],
    )
    if body["velocity"] is not ZERO or body["angular_velocity"] is not NIL:
        body["velocity"] = checks.pair("velocity", body["velocity"])
        body["angular_velocity"] = checks.number("angular_velocity", body["angular_velocity"])
        check_motion(details, any(body["velocity"]), body["angular_velocity"] != 0)
    if body["linear_damping"] is not NIL or body["angular_damping"] is not NIL:
        body["linear_damping"] = checks.non_negative("linear_damping", body["linear_damping"])
        body["angular_damping"] = checks.non_negative("angular_damping", body["angular_damping"])
    body["position"] = ranges.point("position", body["position"])
    if body["angle"] is not NIL:
        body["angle"] = checks.number("angle", body["angle"])
    body["gravity_scale"] = checks.number("gravity_scale", body["gravity_scale"])
    if body["max_speed"] is not None:
        body["max_speed"] = check_max_speed(body["max_speed"])
    return details


def check_points(name: str, value: object, count: int | None) -> NDArray[np.float64]:
    """Points, within the range that the engine works in."""
    points = checks.pairs(name, value, count)
    if len(points):
        worst = int(np.abs(points).argmax()) // 2
        ranges.point(f"{name}[{worst}]", points[worst])
    return points


def check_masses(name: str, masses: NDArray[np.float64]) -> NDArray[np.float64]:
    if len(masses):
        for index in (masses.argmin(), masses.argmax()):
            check_mass(f"{name}[{index}]", masses[index])
    return masses


def _check_scales(scales: NDArray[np.float64], shapes: tuple[Shape, ...]) -> NDArray[np.float64]:
    for index in (scales.argmin(), scales.argmax()) if len(scales) else ():
        scale = checks.positive(f"scales[{index}]", scales[index])
        try:
            for shape in shapes:
                shape.scaled(scale)
        except ValueError as error:
            raise ValueError(f"scales[{index}] is {scale:g}, at which {error}") from None
    return scales


def check_copies(
    details: BodyDetails,
    unit: float,
    *,
    positions: ArrayLike,
    scales: ArrayLike,
    angles: ArrayLike,
    velocities: ArrayLike,
    masses: ArrayLike | None,
) -> Copies:
    """Check the arrays of `add_bodies`, and work out each body's mass and inertia."""
    shapes, points = details.shapes, check_points("positions", positions, None)
    count = len(points)
    edits = np.zeros(count, BodyEdit.dtype)
    edits["position"], edits["angle"] = points, checks.numbers("angles", angles, count)
    edits["velocity"] = checks.pairs("velocities", velocities, count)
    edits["scale"] = scales = _check_scales(checks.numbers("scales", scales, count), shapes)
    check_motion(details, bool(edits["velocity"].any()), False)
    if masses is not None:
        masses = check_masses("masses", checks.numbers("masses", masses, count))
        details = details._replace(mass=1.0)
    mass, inertia, _, _ = compute_mass(details, unit)
    edits["mass"] = edits["inertia"] = math.inf
    if details.kind == "dynamic":
        by_area = details.mass is None and any(shape.area for shape in _massive(shapes))
        own = masses if masses is not None else mass * scales ** (2 if by_area else 0)
        edits["mass"] = check_masses("the mass at scales", own)
        edits["inertia"] = inertia / mass * own * scales ** (2 if shapes else 0)
    return Copies(details._replace(unscaled=bool(shapes and (scales != 1).any())), edits, masses)


def _shape_masses(shapes: Sequence[Shape], material: Material) -> list[tuple[float, Vec2, float]]:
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


def _massive(shapes: Sequence[Shape]) -> Sequence[Shape]:
    """Sensors weigh nothing beside solid shapes."""
    return [shape for shape in shapes if not shape.sensor] or shapes


def compute_mass(details: BodyDetails, unit: float) -> tuple[float, float, float, float]:
    """The mass, inertia and centre of mass that a body has. With no area it weighs 1."""
    if details.kind != "dynamic":
        return math.inf, math.inf, 0.0, 0.0
    shapes: Sequence[Shape] = details.shapes
    if len(shapes) == 1 and (has_area := (shape := shapes[0]).area > 0):
        total = shape.area * (shape.material or details.material).density
        (x, y), gyration = shape.centroid, shape.moment / shape.area
    elif shapes:
        shapes = _massive(shapes)
        masses, has_area = _shape_masses(shapes, details.material), any(s.area for s in shapes)
        total = sum(share for share, _, _ in masses)
        x = sum(share / total * center.x for share, center, _ in masses)
        y = sum(share / total * center.y for share, center, _ in masses)
        gyration = sum(w / total * (own + math.dist(c, (x, y)) ** 2) for w, c, own in masses)
    else:
        total, x, y, gyration, has_area = 1.0, 0.0, 0.0, unit * unit, False
    mass = details.mass
    if mass is None:
        mass = check_mass("the mass from density and area", total) if has_area else 1.0
    if details.center is not None:
        x, y = details.center
    inertia = math.inf if details.fixed_rotation else mass * (details.gyration or gyration)
    return mass, inertia, x, y


def signed(bits: int) -> int:
    """A filter's 64 bits, as a kernel takes them."""
    return bits - (bits >> 63 << 64)
