"""Weights of 1, 2 and 4 kg on equal springs, and one with damping.

Four times the mass takes twice as long. Drag a weight, and let go.
"""

import math

import pygame

from carom import Box, Look, Material, Spring, World
from carom.scenes._drawing import FAINT, write
from carom.view import Camera

STIFFNESS, REST_LENGTH, PULL = 40, 0.6, 0.22
WEIGHTS = ((1, 0, "#40c4ff"), (2, 0, "#3edba4"), (4, 0, "#ffcb47"), (4, 1.5, "#ff6368"))
DENSITY = 40
PREVIEW = 1.2


def build() -> World:
    world = World()
    world.add_walls((-0.6, -2.75), (3.9, 0))
    for number, (mass, damping, color) in enumerate(WEIGHTS):
        x, side = 1.1 * number, math.sqrt(mass / DENSITY)
        hook = -REST_LENGTH - mass * world.gravity.length / STIFFNESS - PULL
        weight = world.add_body(
            Box(side, side),
            position=(x, hook - side / 2),
            material=Material(density=DENSITY),
            look=Look(color=color),
            name=f"{mass} kg" + ", damped" * bool(damping),
        )
        ends = (x, hook), (x, 0)
        world.add(Spring(weight, None, *ends, STIFFNESS, damping=damping, rest_length=REST_LENGTH))
    return world


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    for number, (mass, damping, _) in enumerate(WEIGHTS):
        period = math.tau * math.sqrt(mass / STIFFNESS)
        note = "damped" if damping else f"T = {period:.2f} s"
        write(surface, camera, f"{mass} kg\n{note}", (1.1 * number, -2.5), 0.12)
    write(surface, camera, f"T = 2π √(m / k)\nk = {STIFFNESS} N/m", (0.3, -2), 0.12, FAINT)
