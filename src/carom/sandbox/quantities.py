"""What can be graphed. To add a quantity, list it here."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from carom import Body, Joint, Vec2, World
from carom.sandbox import energy
from carom.view import units
from carom.view.forces import force_of, forces_on
from carom.view.units import Unit


class Quantity(NamedTuple):
    """A number that is read from a body, a joint or a world."""

    name: str
    unit: Unit
    read: Callable[[Any], float]
    adds: bool = False  # whether the sum over several bodies means something
    is_rate: bool = False  # whether it is the rate of change of what is read
    of_step: bool = False  # whether a step finds it, so that it is unknown before any


def kinetic_energy(body: Body) -> float:
    """Spin included."""
    spin = body.inertia * body.angular_velocity**2 if body.angular_velocity else 0.0
    return (_mass(body) * body.velocity.length**2 + spin) / 2


def _mass(body: Body) -> float:
    return body.mass if body.kind == "dynamic" and body.enabled else math.nan


def _potential_energy(body: Body) -> float:
    drop = energy.floor_of(body.world) - body.center_of_mass
    return _mass(body) * body.gravity_scale * drop.dot(body.world.gravity)


def _angular_momentum(body: Body) -> float:
    return body.inertia * body.angular_velocity if body.angular_velocity else 0.0


def _force(title: str, name: str) -> Quantity:
    def read(body: Body) -> float:
        parts = [force.vector for force in forces_on(body) if force.name == name]
        return sum(parts, Vec2(0, 0)).length

    return Quantity(title, units.NEWTON, read, of_step=True)


_OF_BODIES = (
    Quantity("Position x", units.METER, lambda body: body.position.x),
    Quantity("Position y", units.METER, lambda body: body.position.y),
    Quantity("Speed", units.SPEED, lambda body: body.velocity.length),
    Quantity("Velocity x", units.SPEED, lambda body: body.velocity.x),
    Quantity("Velocity y", units.SPEED, lambda body: body.velocity.y),
    Quantity("Acceleration x", units.ACCELERATION, lambda body: body.velocity.x, is_rate=True),
    Quantity("Acceleration y", units.ACCELERATION, lambda body: body.velocity.y, is_rate=True),
    Quantity("Angle", units.DEGREE, lambda body: body.angle),
    Quantity("Spin", units.SPIN, lambda body: body.angular_velocity),
    Quantity("Momentum x", units.MOMENTUM, lambda body: _mass(body) * body.velocity.x, adds=True),
    Quantity("Momentum y", units.MOMENTUM, lambda body: _mass(body) * body.velocity.y, adds=True),
    Quantity("Angular momentum", units.ANGULAR_MOMENTUM, _angular_momentum),
    Quantity("Kinetic energy", units.JOULE, kinetic_energy, adds=True),
    Quantity("Potential energy", units.JOULE, _potential_energy, adds=True),
    Quantity(
        "Total energy", units.JOULE, lambda b: kinetic_energy(b) + _potential_energy(b), adds=True
    ),
    _force("Normal force", "normal"),
    _force("Friction", "friction"),
    _force("Tension", "tension"),
    _force("Spring force", "spring"),
    _force("Drag", "drag"),
)
_OF_JOINTS = (
    Quantity("Force", units.NEWTON, lambda joint: force_of(joint).length, of_step=True),
    Quantity("Torque", units.TORQUE, lambda joint: joint.torque, of_step=True),
    Quantity("Length", units.METER, lambda joint: (joint.anchor_a - joint.anchor_b).length),
)
_OF_WORLDS = (
    Quantity("Kinetic energy", units.JOULE, lambda world: world.energy.kinetic),
    Quantity("Potential energy", units.JOULE, lambda world: energy.measure(world)[1]),
    Quantity("Elastic energy", units.JOULE, lambda world: world.energy.elastic),
    Quantity("Total energy", units.JOULE, lambda world: sum(energy.measure(world))),
    Quantity("Momentum x", units.MOMENTUM, lambda world: world.momentum.x),
    Quantity("Momentum y", units.MOMENTUM, lambda world: world.momentum.y),
)


def quantities_of(subject: Body | Joint | World) -> dict[str, Quantity]:
    """What can be read from something, by name."""
    own = (
        _OF_BODIES
        if isinstance(subject, Body)
        else _OF_JOINTS
        if isinstance(subject, Joint)
        else _OF_WORLDS
    )
    return {quantity.name: quantity for quantity in own}
