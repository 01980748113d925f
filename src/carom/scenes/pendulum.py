"""A pendulum of 1.00 m, let go at 10°, and its period.

The textbook's formula is for small swings. At 10° the true period is 0.19% longer.
"""

import math

import pygame

from carom import Circle, Look, Material, Rod, Vec2, World
from carom.scenes._drawing import FAINT, write
from carom.view import Camera

LENGTH, AMPLITUDE, RADIUS, MASS = 1.0, math.radians(10), 0.04, 0.5
PREVIEW = 4.1


def build() -> World:
    world = World(sleep=False)
    world.add_walls((-1.1, -1.2), (1.1, 0.12))
    bob = world.add_body(
        Circle(RADIUS),
        position=Vec2(0, -LENGTH).rotated(AMPLITUDE),
        material=Material(density=MASS / (math.pi * RADIUS**2)),
        fixed_rotation=True,
        look=Look(color="#ffcb47", trail=1),
        name="bob",
        data=(),  # when it last swung leftwards through the middle; in the world, so as to rewind
    )
    world.add(Rod(bob, None, bob.position, (0, 0)))

    @world.on_step
    def time_the_swing(dt: float) -> None:
        if not bob.removed and 0 < bob.position.x <= -bob.velocity.x * dt:
            bob.data = (*bob.data[-1:], world.time - bob.position.x / bob.velocity.x)

    return world


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    if gravity := world.gravity.length:
        expected = math.tau * math.sqrt(LENGTH / gravity)
        write(surface, camera, f"2π √(L / g)\n{expected:.3f} s", (-0.65, -0.5), 0.07, FAINT)
    for bob in world.bodies:
        if bob.name == "bob":
            period = f"{bob.data[1] - bob.data[0]:.3f} s" if len(bob.data or ()) == 2 else "..."
            write(surface, camera, f"Measured\n{period}", (0.65, -0.5), 0.07)
