"""A gas whose molecules all start at one speed, and soon have the Maxwell-Boltzmann spread.

It keeps its energy since it has no friction, as well as a restitution of 1.
"""

import numpy as np
import pygame

from carom import Box, Circle, Look, Material, Vec2, World
from carom.scenes._drawing import FAINT, INK, write
from carom.view import Camera

SIDE, ROWS, SPEED = 6, 30, 1
IDEAL = Material(restitution=1, friction=0)
CHART, CHART_SIZE = Vec2(6.6, 0.9), Vec2(3.9, 4.2)  # its lower left corner, in the world
FASTEST, BINS, TALLEST = 3 * SPEED, 20, 1.2  # the last is a share of molecules for each m/s
PREVIEW = 8


def build() -> World:
    world = World(gravity=(0, 0), sleep=False)
    world.add_walls((0, 0), (11, SIDE), material=IDEAL)
    partition = Box(0.1, SIDE, (SIDE + 0.05, SIDE / 2))
    world.add_body(partition, kind="static", material=IDEAL)
    places = (np.indices((ROWS, ROWS)).reshape(2, -1).T + 0.5) * SIDE / ROWS
    angles = np.random.default_rng(1).uniform(0, 2 * np.pi, len(places))
    molecules = world.add_bodies(
        Circle(0.03),
        places,
        velocities=SPEED * np.column_stack([np.cos(angles), np.sin(angles)]),
        material=IDEAL,
        fixed_rotation=True,
        look=Look(color="#40c4ff"),
    )
    molecules[len(places) // 2 + ROWS // 2].look = Look(color="#ffcb47", trail=8)
    return world


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    def pixel(speed: float, share: float) -> Vec2:
        across, up = speed / FASTEST, min(share / TALLEST, 1)
        return camera.to_screen(CHART + Vec2(across * CHART_SIZE.x, up * CHART_SIZE.y))

    speeds = np.hypot(*world.bodies.dynamic.velocities.T)
    if not speeds.any():
        return
    counts, edges = np.histogram(speeds, BINS, (0, FASTEST))
    width = FASTEST / BINS
    for count, edge in zip(counts.tolist(), edges.tolist(), strict=False):
        corner = pixel(edge, count / len(speeds) / width)
        surface.fill("#40c4ff", pygame.FRect(corner, pixel(edge + 0.9 * width, 0) - corner))

    # In two dimensions, the share at each speed is 2v / <v²> · exp(-v² / <v²>).
    v, mean_square = np.linspace(0, FASTEST, 80), (speeds**2).mean()
    shares = 2 * v / mean_square * np.exp(-(v**2) / mean_square)
    pygame.draw.aalines(surface, INK, False, list(map(pixel, v.tolist(), shares.tolist())))
    for speed in range(FASTEST + 1):
        write(
            surface,
            camera,
            f"{speed}",
            CHART + Vec2(speed / FASTEST * CHART_SIZE.x, -0.2),
            0.22,
            FAINT,
        )
    write(surface, camera, "Speed, in m/s", CHART + Vec2(CHART_SIZE.x / 2, -0.55), 0.24, FAINT)
    write(surface, camera, "Share of molecules", CHART + Vec2(CHART_SIZE.x / 2, 4.55), 0.28)
