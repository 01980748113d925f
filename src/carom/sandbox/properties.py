"""What the inspector shows of each kind of thing, and what typing there does."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from carom import (
    Body,
    Circle,
    Joint,
    Look,
    Marker,
    Material,
    Pool,
    SoftBody,
    Wind,
    checks,
)
from carom.sandbox import transform
from carom.sandbox.blueprint import Thing, reshape
from carom.sandbox.joint_properties import joint_rows
from carom.sandbox.quantities import kinetic_energy
from carom.sandbox.rows import Row, attribute_row, place_rows, reading_row, vector_rows
from carom.sandbox.session import Session
from carom.sandbox.transform import changed
from carom.view import units
from carom.view.units import Unit


def _material_of(body: Body) -> Material:
    return (body.shapes[0].material if body.shapes else None) or body.material


def _set_material(body: Body, **change: float) -> None:
    body.material = changed(body.material, **change)
    if any(shape.material for shape in body.shapes):
        own = [s.material and changed(s.material, **change) for s in body.shapes]
        reshape(body, tuple(changed(s, material=m) for s, m in zip(body.shapes, own, strict=True)))


def _surface(label: str, name: str, hint: str) -> Row:
    def set_surface(session: Session, body: Body, value: float) -> None:
        _set_material(body, **{name: value})
        if len(session.selection) == 1:
            session.notify(hint, 6)

    def get(_: Session, body: Body) -> Any:
        return getattr(_material_of(body), name)

    return Row(label, get, set_surface, units.PLAIN, checks.non_negative)


def _density(_: Session, body: Body) -> float | None:
    area = sum(shape.area for shape in body.shapes)
    return body.mass / area if area else None


def _set_density(_: Session, body: Body, value: float) -> None:
    _set_material(body, density=value)
    body.mass = None


def _look(label: str, name: str, unit: Unit | None = None, **options: Any) -> Row:
    def get(_: Session, body: Body) -> Any:
        value = getattr(body.look or Look(), name)
        return f"#{bytes(value).hex()}" if isinstance(value, tuple) else value

    def set_look(_: Session, body: Body, value: Any) -> None:
        body.look = changed(body.look or Look(), **{name: value})

    return Row(label, get, set_look, unit, **options)


def _size(body: Body) -> list[Row]:
    def row(label: str, share: float) -> Row:
        def get(_: Session, body: Body) -> float:
            low, high = transform.local_bounds(body)
            return (high - low)[label == "Height"] * share

        def set_size(session: Session, body: Body, value: float) -> None:
            if box := transform.box_of(body):
                sides = (box.width, value) if label == "Height" else (value, box.height)
                transform.resize_box(body, box, *sides)
            else:
                transform.scale(body, value / get(session, body))

        return Row(label, get, set_size, units.METER, checks.positive)

    if len(body.shapes) == 1 and isinstance(body.shapes[0], Circle):
        return [row("Radius", 0.5)]
    low, high = transform.local_bounds(body)
    return [
        row(label, 1) for label, side in zip(("Width", "Height"), high - low, strict=True) if side
    ]


def _set_text(_: Session, label: Marker, text: str) -> None:
    if not text:
        raise ValueError("type some text, or delete the label")
    label.name = text


_NAME = attribute_row("Name", "name", blank="none", shared=False)
_KIND = attribute_row("Kind", "kind", choices=("dynamic", "static", "kinematic"))
_POSE = [
    *place_rows("position"),
    Row(
        "Angle",
        lambda _, body: body.angle,
        lambda session, body, value: transform.move(session, body, turn=value - body.angle),
        units.DEGREE,
    ),
]
_VELOCITY = vector_rows("Velocity", "velocity", units.SPEED)
_COLOR = _look("Colour", "color", blank="automatic")
_MOTION = [*_VELOCITY, attribute_row("Spin", "angular_velocity", units.SPIN)]
_MASS = [
    attribute_row("Mass", "mass", units.KILOGRAM, check=checks.positive),
    Row("Density", _density, _set_density, units.DENSITY, checks.positive),
    attribute_row("Air drag", "linear_damping", units.PER_SECOND, check=checks.non_negative),
]
_SURFACE = [
    _surface(
        "Friction",
        "friction",
        "Two surfaces use the geometric mean of their frictions. Give both the same value.",
    ),
    _surface("Bounce", "restitution", "Two surfaces use the larger of their bounces."),
    _COLOR,
]
_READINGS = [
    _look("Trail", "trail", units.SECOND, check=checks.non_negative),
    reading_row("Inertia", units.INERTIA, lambda body: body.inertia),
    reading_row("Momentum", units.MOMENTUM, lambda body: body.mass * body.velocity.length),
    reading_row("Kinetic energy", units.JOULE, kinetic_energy),
]


_OTHERS: dict[type, list[Row]] = {
    Pool: [
        attribute_row("Density", "density", units.DENSITY, check=checks.positive),
        attribute_row("Drag", "drag", units.PER_SECOND, check=checks.non_negative),
        *vector_rows("Flow", "flow", units.SPEED),
    ],
    Wind: vector_rows("Force", "force", units.NEWTON),
    SoftBody: [
        *vector_rows("Position", "position", units.METER),
        *_VELOCITY,
        attribute_row("Stiffness", "stiffness", units.STIFFNESS, check=checks.positive),
        attribute_row("Friction", "friction", units.PLAIN, check=checks.non_negative),
        _COLOR,
        reading_row("Mass", units.KILOGRAM, lambda soft: soft.mass),
    ],
}


def rows_of(session: Session, thing: Thing) -> list[Row]:
    """The rows for one thing."""
    if isinstance(thing, Marker):
        return [Row("Text", lambda _, label: label.name, _set_text, shared=False), *_POSE[:2]]
    if isinstance(thing, Joint):
        return joint_rows(thing)
    if not isinstance(thing, Body):
        return _OTHERS.get(type(thing), [])
    if not session.editable([thing]):
        return [_NAME, *(replace(row, set=None) for row in _POSE), *_SURFACE]
    moves, obeys = thing.kind != "static", thing.kind == "dynamic"
    rows = [_NAME, _KIND, *_POSE, *_MOTION * moves, *_size(thing), *_MASS * obeys]
    return [*rows, *_SURFACE, *_READINGS * obeys]


def common_rows(session: Session, things: list[Thing]) -> list[Row]:
    """The rows that can be typed for all of some things at once."""
    rows = rows_of(session, things[0])
    for thing in things[1:]:
        alike = type(thing) is type(things[0])
        others = {row.label for row in rows_of(session, thing) if row.set and alike}
        rows = [row for row in rows if row.shared and row.set and row.label in others]
    return rows
