"""A sun, planets, a moon and a comet, each pulling on all the others.

Click to put another planet into orbit. This is a model in which G is 1, not the solar system.
"""

import random
from pathlib import Path

import pygame

from carom import Body, Circle, Filter, Look, MutualGravity, Vec2, World
from carom.scenes._drawing import glow
from carom.view import Camera

PREVIEW = 5


def build() -> World:
    world = World(gravity=(0, 0), dt=1 / 240)
    world.add(MutualGravity(G=1))
    shining = Look(image=Path(__file__).with_name("sun.png"))
    sun = world.add_body(Circle(0.7), mass=300, name="sun", look=shining)
    add_orbiter(world, sun, Vec2(0, 2), 0.12, 0.01, "tan")
    add_orbiter(world, sun, Vec2(-3.4, 0), 0.2, 0.02, "deepskyblue")
    giant = add_orbiter(world, sun, Vec2(0, -8), 0.25, 3, "coral")
    moon = add_orbiter(world, giant, Vec2(0.55, 0), 0.07, 0.001, "white")
    moon.velocity = 2 * giant.velocity - moon.velocity  # backwards, which the sun disturbs less
    comet = add_orbiter(world, sun, Vec2(-4, 4.5), 0.07, 0.001, "aquamarine")
    comet.velocity *= 0.58
    drift = world.momentum / world.bodies.masses.sum()
    world.bodies.velocities -= drift  # so that the whole system stays in view
    add_sky(world)
    return world


def add_sky(world: World) -> None:
    """Far stars, which are static and so pull on nothing."""
    uniform, ghost = random.Random(1).uniform, Filter(mask=0)
    stars = [Circle(0.02, (uniform(-12, 12), uniform(-9, 9)), filter=ghost) for _ in range(150)]
    world.add_body(*stars, kind="static", look=Look(color="#8f9bbd"))


def add_orbiter(
    world: World, center: Body, offset: Vec2, radius: float, mass: float, color: str
) -> Body:
    """A circular orbit needs a speed of √(GM / r)."""
    velocity = Vec2(-offset.y, offset.x).with_length((center.mass / offset.length) ** 0.5)
    return world.add_body(
        Circle(radius),
        position=center.position + offset,
        velocity=center.velocity + velocity,
        mass=mass,
        fixed_rotation=True,
        look=Look(color=color, trail=5),
    )


def on_click(world: World, point: Vec2) -> None:
    for sun in world.bodies:
        if sun.name == "sun" and (point - sun.position).length > 1:
            add_orbiter(world, sun, point - sun.position, 0.15, 0.02, "palegreen")


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    glow(surface, 1)
