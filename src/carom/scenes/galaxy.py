"""Six thousand stars, each pulling on all the others, wind themselves into spiral arms.

This is a model in which G is 1: its metres and kilograms are not those of a real galaxy.
"""

import math
from pathlib import Path

import numpy as np
import pygame

from carom import Circle, Filter, Look, MutualGravity, World
from carom.scenes._drawing import glow
from carom.view import Camera

STARS, RADIUS = 6000, 10
CORE_MASS, DISC_MASS, SOFTENING = 180, 16, 0.5
COLORS = ("#ffe9b8", "#fff6e8", "#bcd4ff", "#86a8ff")  # from the middle outwards
PREVIEW = 5


def build() -> World:
    world = World(gravity=(0, 0))
    world.add(MutualGravity(G=1, softening=SOFTENING))
    ghost = Filter(mask=0)  # stars pass through each other
    shining = Look(image=Path(__file__).with_name("sun.png"))
    world.add_body(Circle(0.4, filter=ghost), mass=CORE_MASS, look=shining)

    random = np.random.default_rng(1)
    radii = np.sort(random.uniform(0.6, RADIUS, STARS))
    angles = random.uniform(0, math.tau, STARS)
    outwards = np.column_stack([np.cos(angles), np.sin(angles)])
    within = CORE_MASS + DISC_MASS * np.arange(STARS) / STARS  # the mass that each one circles
    speeds = radii * np.sqrt(within / (radii**2 + SOFTENING**2) ** 1.5)
    positions = outwards * radii[:, None]
    velocities = outwards[:, ::-1] * (-1, 1) * speeds[:, None]
    for color, ring in zip(COLORS, np.array_split(np.arange(STARS), len(COLORS)), strict=True):
        world.add_bodies(
            Circle(0.04, filter=ghost),
            positions[ring],
            velocities=velocities[ring],
            mass=DISC_MASS / STARS,
            look=Look(color=color),
        )
    return world


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    glow(surface, 2)
