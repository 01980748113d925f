"""Atwood's machine, and a block that a falling weight drags across a table.

The table's friction is 0.3. Drag a weight, or press R to start again.
"""

import pygame

from carom import Body, Box, Look, Material, Pulley, Vec2, World
from carom.scenes._drawing import FAINT, write
from carom.view import Camera

LIGHT, HEAVY = 2, 2.2  # Atwood's weights
BLOCK, WEIGHT, FRICTION = 3, 1, 0.3
SIDE, TABLE = 0.36, 2.0
OVERLAYS = ("forces",)
PREVIEW = 1.6


def build() -> World:
    world = World()
    world.add_walls((0, 0), (6.4, 3.8))
    up, right = Vec2(0, SIDE / 2), Vec2(SIDE / 2, 0)

    a, b = add_weight(world, LIGHT, (0.9, 0.7), "#40c4ff"), add_weight(world, HEAVY, (2, 1.8))
    world.add(Pulley(a, b, a.position + up, b.position + up, (0.9, 3.1), (2, 3.1)))

    top = Material(friction=FRICTION)
    world.add_body(Box(2.3, TABLE), kind="static", position=(4.25, TABLE / 2), material=top)
    wheel = Vec2(5.7, TABLE + SIDE / 2)
    a = add_weight(world, BLOCK, (3.4, wheel.y), "#40c4ff")
    b = add_weight(world, WEIGHT, (wheel.x, 1.5))
    world.add(Pulley(a, b, a.position + right, b.position + up, wheel, wheel))
    return world


def add_weight(
    world: World, mass: float, position: tuple[float, float], color: str = "#ff9248"
) -> Body:
    return world.add_body(
        Box(SIDE, SIDE),
        position=position,
        material=Material(density=mass / SIDE**2, friction=FRICTION),
        look=Look(color=color),
        name=f"{mass} kg",
    )


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    for x, formula, share in (
        (1.45, "(M − m) / (M + m)", (HEAVY - LIGHT) / (HEAVY + LIGHT)),
        (4.6, "(m − μM) / (M + m)", (WEIGHT - FRICTION * BLOCK) / (BLOCK + WEIGHT)),
    ):
        text = f"a = g {formula} = {world.gravity.length * share:.2f} m/s²"
        write(surface, camera, text, (x, 3.5), 0.14, FAINT)
    for weight in world.bodies.dynamic:
        write(surface, camera, f"{weight.mass:.3g} kg", weight.position, 0.11, "#131722")
