"""A picture that bounces at a constant speed. Will it ever hit a corner?

A speeds it up. Z slows it down, to a standstill if you like.
"""

from pathlib import Path

from carom import Box, Look, Material, World


def build() -> World:
    world = World.screen(1200, 720, gravity=(0, 0))
    world.add_body(
        Box(240, 81),
        position=(420, 260),
        velocity=(220, 170),
        fixed_rotation=True,
        material=Material(density=1e-4, restitution=1, friction=0),
        look=Look(image=Path(__file__).with_name("logo.png")),
    )
    return world
