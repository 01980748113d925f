"""Forces as arrows at one scale, with their names and values."""

from __future__ import annotations

from collections.abc import Mapping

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
_LONGEST = 190  # pixels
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
    bodies = world.bodies.dynamic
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
    """Some bodies' forces. The scale goes in round steps, so that it seldom changes."""
    camera, written = canvas.camera, list[pygame.FRect]()
    largest = {
        body: max((f.vector.length for f in own), default=0) for body, own in diagrams.items()
    }
    if not 0 < (top := max(largest.values(), default=0)) < 1e300:
        return
    scale = _LONGEST / camera.scale / round_up(top)
    names = []
    for body, own in diagrams.items():
        lag = body.interpolated_position - body.position
        for name, point, vector in own:
            if vector.length < _NEGLIGIBLE * largest[body]:
                if name != SUM:
                    continue
                vector = Vec2(0, 0)
            tail, color = point + lag, _COLORS.get(name, _OTHER)
            canvas.arrows([tail], [vector * scale], color, 2.5)
            tip = camera.to_screen(tail + vector * scale)
            heading = (tip - camera.to_screen(tail)).normalized()
            names.append((f"{name} {NEWTON.text(vector.length, world)}", color, tip, heading))
    for text, color, tip, heading in names if len(diagrams) <= _MOST_NAMED else ():
        picture = rendered(text, color, 13)
        width, height = picture.get_size()
        box = picture.get_frect(center=tip + Vec2(heading.x * (width / 2 + 8), heading.y * height))
        while box.inflate(6, 2).collidelist(written) >= 0:
            box.y += 4 if heading.y >= 0 else -4
        written.append(box)
        backing = pygame.Surface((width + 6, height + 2), pygame.SRCALPHA, 32)
        backing.fill(SHADOW)
        canvas.blit(backing, box.inflate(6, 2))
        canvas.blit(picture, box)
