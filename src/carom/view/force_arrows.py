"""Forces as arrows at one scale, with their names and values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
import pygame

from carom import Body, Vec2, World
from carom.view.canvas import Canvas
from carom.view.forces import SUM, Force, forces_on
from carom.view.palette import SHADOW, Color
from carom.view.text import rendered
from carom.view.units import NEWTON, round_up

MOST_DIAGRAMS = 40  # with more bodies than this, only weights and contacts are drawn
_MOST_NAMED = 4  # bodies, beyond which names would hide each other
_WEIGHT, _WEIGHT_UNNAMED = 130, 45  # pixels, of the greatest weight
_MOST_WEIGHTS = 3  # the longest arrow, which is the tension of a pendulum let go from the level
_FARTHEST_NAME = 170  # pixels along an arrow, whose tip may be out of sight
_TYPICAL = 28  # pixels, of the mean force in a crowd
_NEGLIGIBLE = 1e-4  # of the largest force on a body
_OTHER: Color = (255, 170, 235, 255)
_COLORS: dict[str, Color] = {
    "weight": (255, 203, 71, 255),
    "gravity": (255, 203, 71, 255),
    "normal": (110, 215, 255, 255),
    "friction": (255, 146, 92, 255),
    "tension": (108, 255, 176, 255),
    "spring": (108, 255, 176, 255),
    "drag": (190, 160, 255, 255),
    SUM: (255, 255, 255, 255),
}


def paint(canvas: Canvas, world: World) -> None:
    """The forces on every dynamic body."""
    bodies = world.bodies.dynamic[world.bodies.dynamic.enabled]
    if len(bodies) <= MOST_DIAGRAMS:
        paint_diagrams(canvas, world, {body: forces_on(body) for body in bodies})
        return
    contacts = world.contacts
    tangents = contacts.normals[:, ::-1] * (-1, 1)
    scales = np.array([body.gravity_scale for body in bodies])
    arrows = {
        "weight": (bodies.centers_of_mass, np.outer(bodies.masses * scales, world.gravity)),
        "normal": (contacts.points, contacts.normals * contacts.forces[:, None]),
        "friction": (contacts.points, tangents * contacts.friction_forces[:, None]),
    }
    sizes = np.hypot(*np.vstack([vectors for _, vectors in arrows.values()]).T)
    if sizes.any():
        scale = _TYPICAL / canvas.camera.scale / sizes[sizes > 0].mean()
        for name, (points, vectors) in arrows.items():
            canvas.arrows(points, vectors * scale, _COLORS[name])


def paint_diagrams(canvas: Canvas, world: World, diagrams: Mapping[Body, list[Force]]) -> None:
    """Some bodies' forces. Their weight sets the scale, so that it holds still as they move."""
    shown = [force for body, own in diagrams.items() for force in _as_drawn(body, own)]
    if not 0 < (top := max((force.vector.length for force in shown), default=0)) < 1e300:
        return
    named = len(diagrams) <= _MOST_NAMED
    weight = max((force.vector.length for force in shown if force.name == "weight"), default=0)
    unit = max(weight, top / _MOST_WEIGHTS) if weight else round_up(top) / 2
    scale = (_WEIGHT if named else _WEIGHT_UNNAMED) / canvas.camera.scale / unit
    for name in dict.fromkeys(force.name for force in shown):
        points, vectors = np.array([f[1:] for f in shown if f.name == name]).transpose(1, 0, 2)
        canvas.arrows(points, vectors * scale, _COLORS.get(name, _OTHER), 2.5 if named else 1.5)
    if named:
        _paint_names(canvas, world, shown, scale)


def _as_drawn(body: Body, forces: list[Force]) -> Iterator[Force]:
    """Where the body is drawn, and without what is only rounding. A sum of nothing is kept."""
    lag = body.interpolated_position - body.position
    least = _NEGLIGIBLE * max((force.vector.length for force in forces), default=0)
    for name, point, vector in forces:
        if vector.length >= least:
            yield Force(name, point + lag, vector)
        elif name == SUM:
            yield Force(name, point + lag, Vec2(0, 0))


def _paint_names(canvas: Canvas, world: World, forces: list[Force], scale: float) -> None:
    """Each goes at its arrow's tip, moved up or down until it is clear of the others."""
    camera, written = canvas.camera, list[pygame.FRect]()
    for name, point, vector in forces:
        tail = camera.to_screen(point)
        arrow = camera.to_screen(point + vector * scale) - tail
        heading = arrow.normalized()
        tip = tail + heading * min(arrow.length, _FARTHEST_NAME)
        picture = rendered(
            f"{name} {NEWTON.text(vector.length, world)}", _COLORS.get(name, _OTHER), 13
        )
        width, height = picture.get_size()
        box = picture.get_frect(center=tip + Vec2(heading.x * (width / 2 + 8), heading.y * height))
        if not box.colliderect((0, 0), camera.size):
            continue
        while box.inflate(6, 2).collidelist(written) >= 0:
            box.y += 4 if heading.y >= 0 else -4
        written.append(box)
        backing = pygame.Surface((width + 6, height + 2), pygame.SRCALPHA, 32)
        backing.fill(SHADOW)
        canvas.blit(backing, box.inflate(6, 2))
        canvas.blit(picture, box)
