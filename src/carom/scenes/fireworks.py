"""Rockets, bursts, a fountain of sparks and its smoke.

Click for a burst of your own.
"""

import math
import random

from carom import Body, Circle, Emitter, Filter, Look, Vec2, World

WIDTH, HEIGHT = 48, 30
COLORS = ("#ff5a6e", "#4fc8ff", "#7dff9b", "#d08bff")
UP = math.pi / 2
PREVIEW = 2.6


def build() -> World:
    world = World()
    world.add_walls((0, 0), (WIDTH, HEIGHT))
    world.add(shell((0, 0), "#ffd166"))  # for clicks
    add_fountain(world, (WIDTH / 2, 0.2))
    shells = {}
    for index, color in enumerate(COLORS):
        rocket = world.add_body(Circle(0.12, filter=Filter(mask=0)), look=Look(color="white"))
        launch(rocket, random.Random(index))
        tail = ("#ffe2a8", "#ff7b2f00")
        world.add(
            Emitter(rocket, 200, (0.2, 0.7), (0, 1), inherit_velocity=0, color=tail, size=0.15)
        )
        shells[rocket] = world.add(shell(rocket, color))

    def burst_at_the_top(dt: float) -> None:
        for rocket, emitter in shells.items():
            if not rocket.removed and rocket.velocity.y < 2:
                emitter.burst(700)
                launch(rocket, random.Random(world.time + rocket.position.x))

    world.on_step(burst_at_the_top)
    return world


def launch(rocket: Body, chance: random.Random) -> None:
    rocket.position = (WIDTH * chance.uniform(0.12, 0.88), 0.5)
    rocket.velocity = (chance.uniform(-2, 2), chance.uniform(16, 22))


def shell(position: Body | tuple[float, float], color: str) -> Emitter:
    return Emitter(
        position,
        rate=0,
        lifetime=(1.2, 2.4),
        speed=(3, 14),
        color=("white", color, color, color + "00"),
        size=(0.25, 0.1),
        gravity_scale=0.4,
        linear_damping=1.8,
    )


def add_fountain(world: World, position: tuple[float, float]) -> None:
    smoke = Emitter(position, 20, 5, (1, 2), direction=UP, spread=0.8, gravity_scale=-0.03)
    smoke.color, smoke.size = ("#8890a020", "#8890a000"), (0.6, 4)
    sparks = Emitter(position, 900, (2, 3.5), (8, 13), direction=UP, spread=0.4, bounce=0.45)
    sparks.color, sparks.size = ("white", "gold", "darkorange", "#c0200000"), 0.1
    world.add(smoke)
    world.add(sparks)


def on_click(world: World, point: Vec2) -> None:
    emitter = world.emitters[0]
    emitter.position = point
    emitter.burst(900)
