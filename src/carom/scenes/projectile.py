"""Five balls thrown at one speed: 45° goes farthest, and angles that add up to 90° land together.

The dots are the textbook's parabolas. Press R to throw again.
"""

import math

import pygame

from carom import Box, Circle, Filter, Hit, Look, Vec2, World
from carom.scenes._drawing import FAINT, write
from carom.view import Camera

SPEED, RADIUS = 10, 0.11
COLORS = {15: "#ff6368", 30: "#ffcb47", 45: "#3edba4", 60: "#40c4ff", 75: "#ab82ff"}  # by degrees
PREVIEW = 2.2


def build() -> World:
    world = World()
    world.add_walls((-0.7, -1.1), (11.2, 5.7))
    lawn = Box(11.9, 1.1 - RADIUS, (5.25, -(1.1 + RADIUS) / 2))  # so that centres land at y = 0
    ground = world.add_body(lawn, kind="static", look=Look(color="#27493f"))
    for degrees, color in COLORS.items():
        world.add_body(
            Circle(RADIUS, filter=Filter(group=-1)),  # they pass through each other
            velocity=Vec2.from_angle(math.radians(degrees), length=SPEED),
            mass=0.43,
            fixed_rotation=True,
            look=Look(color=color, trail=8),
            name=f"{degrees}°",
        )

    @ground.on_hit
    def stop_where_it_landed(hit: Hit) -> None:
        if not hit.b.removed and hit.b.name in [f"{degrees}°" for degrees in COLORS]:
            hit.b.position, hit.b.velocity = (hit.point.x, hit.b.position.y), (0, 0)

    return world


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    write(surface, camera, f"v = {SPEED} m/s\nrange = v² sin 2θ / g", (8.8, 4.6), 0.3, FAINT)
    for meters in range(11):
        write(surface, camera, f"{meters} m", (meters, -0.45), 0.2, FAINT)
    for degrees, color in COLORS.items():
        if gravity := world.gravity.length:
            angle = math.radians(degrees)
            apex = SPEED**2 / (2 * gravity) * Vec2(math.sin(2 * angle), math.sin(angle) ** 2)
            for share in (i / 20 for i in range(41)):  # of the time to the apex
                point = apex.x * share, apex.y * share * (2 - share)
                pygame.draw.aacircle(surface, color, camera.to_screen(point), 1.5)
            write(surface, camera, f"{degrees}°", apex + Vec2(0, 0.25), 0.24, color)
