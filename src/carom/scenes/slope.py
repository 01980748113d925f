"""A 2 kg block slides down a slope of 30°, against a friction of 0.3.

Press R to let it go again.
"""

import math

import pygame

from carom import Box, Look, Material, Polygon, Vec2, World
from carom.scenes._drawing import FAINT, write
from carom.view import Camera

ANGLE, FRICTION, MASS = math.radians(30), 0.3, 2
LENGTH, SIDE = 7, 0.5
OVERLAYS = ("forces",)
PREVIEW = 1.2


def build() -> World:
    world = World()
    world.add_walls((0, 0), (8, 4.8))
    surface = Material(friction=FRICTION)  # of both, since a contact takes their geometric mean
    top, foot = Vec2(0, LENGTH * math.sin(ANGLE)), Vec2(LENGTH * math.cos(ANGLE), 0)
    world.add_body(Polygon([(0, 0), foot, top]), kind="static", material=surface, name="slope")
    world.add_body(
        Box(SIDE, SIDE),
        position=top + Vec2(SIDE, SIDE / 2).rotated(-ANGLE),
        angle=-ANGLE,
        material=Material(friction=FRICTION, density=MASS / SIDE**2),
        look=Look(color="#ff9248"),
        name="block",
    )
    return world


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    write(surface, camera, "30°", (5.2, 0.2), 0.2)
    for block in world.bodies:
        if block.name == "block":
            share = max(math.sin(ANGLE) - block.material.friction * math.cos(ANGLE), 0)
            formula = f"a = g (sin θ − μ cos θ) = {world.gravity.length * share:.2f} m/s²"
            write(surface, camera, formula, (5.9, 4.4), 0.2, FAINT)
            reading = f"t = {world.time:.2f} s     v = {block.velocity.length:.2f} m/s"
            write(surface, camera, reading, (5.9, 4), 0.2)
