"""Carts of 1 and 3 kg collide. The collision keeps momentum, but energy only if they bounce.

A wall changes their momentum. Press R to run them again.
"""

import pygame

from carom import Box, Look, Material, World
from carom.scenes._drawing import FAINT, write
from carom.view import Camera

TRACKS = {"Elastic": (2.2, 1), "Inelastic": (0.4, 0)}  # the height, and the restitution
CARTS = ((1, 0.4, -2.8, 1, "#40c4ff"), (3, 0.7, -0.4, 0, "#ff6368"))  # mass, length, x, speed
HEIGHT = 0.25
PREVIEW = 3.2


def build() -> World:
    world = World()
    world.add_walls((-3.3, 0), (3.3, 4))
    for track, (y, restitution) in TRACKS.items():
        smooth = Material(friction=0)
        world.add_body(Box(6.6, 0.08), kind="static", position=(0, y - 0.04), material=smooth)
        for mass, length, x, speed, color in CARTS:
            world.add_body(
                Box(length, HEIGHT),
                position=(x, y + HEIGHT / 2),
                velocity=(speed, 0),
                material=Material(
                    density=mass / (length * HEIGHT), friction=0, restitution=restitution
                ),
                look=Look(color=color),
                name=f"{track} {mass} kg",
                data=track,
            )
    return world


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    before = totals([(mass, speed) for mass, _, _, speed, _ in CARTS])
    for track, (y, _) in TRACKS.items():
        carts = [body for body in world.bodies.dynamic if body.data == track]
        now = totals([(cart.mass, cart.velocity.x) for cart in carts])
        write(surface, camera, track, (-2.4, y + 1.15), 0.2)
        write(surface, camera, f"Before\n{before}", (-0.2, y + 1.15), 0.15, FAINT)
        write(surface, camera, f"Now\n{now}", (1.9, y + 1.15), 0.15)
        for cart in carts:
            x, above = cart.position.x, cart.position.y + 0.3
            write(surface, camera, f"{cart.mass:.3g} kg", cart.position, 0.12, "#131722")
            write(surface, camera, f"{cart.velocity.x:z.2f}\nm/s", (x, above), 0.11)


def totals(carts: list[tuple[float, float]]) -> str:
    momentum = sum(mass * speed for mass, speed in carts)
    energy = sum(mass * speed**2 / 2 for mass, speed in carts)
    return f"p = {momentum:z.3f} kg m/s\nE = {energy:.3f} J"
