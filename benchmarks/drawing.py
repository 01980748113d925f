"""Drawing the gallery's ball_pit, against the time that pyb2d3 takes to step it."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

import carom

from . import engines, report
from .model import Body, Circle, Scene, walls
from .speed import SLICE

WINDOW = (1200, 720)


def describe(world: carom.World) -> Scene:
    """The same room and balls for another engine, with the room about the origin."""
    middle = (world.walls.corner + world.walls.opposite) / 2
    size = tuple(world.walls.opposite - world.walls.corner)
    balls = [
        Body(
            (Circle(ball.shapes[0].radius, friction=ball.material.friction),),
            tuple(ball.position - middle),
        )
        for ball in world.bodies.dynamic
    ]
    room = Body(walls(*size), kind="static")
    return Scene((room, *balls), gravity=tuple(world.gravity), dt=world.dt, room=size)


def _timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run(steps: int) -> None:
    # Not at the top, so that the other commands start without pygame.
    from carom.scenes import find  # isort: skip
    from carom.view import Camera, draw, palette  # isort: skip
    import pygame

    world = find("ball_pit").build()
    peer = engines.load("pyb2d3")(describe(world))
    surface, camera = pygame.Surface(WINDOW, depth=32), Camera.fit(world, WINDOW)

    def frame() -> None:
        surface.fill(palette.BACKGROUND)
        draw(world, surface, camera)

    frame()  # loads the painters and reads the bodies
    drawing = stepping = 0.0
    for done in range(0, steps, SLICE):  # in turns, so that a busy machine slows both alike
        count = min(SLICE, steps - done)
        for _ in range(count):
            world.advance(world.dt)
            drawing += _timed(frame) / steps
        stepping += _timed(partial(peer.run, count)) / steps
    balls = len(world.bodies.dynamic)

    edited = 0.0
    for index in range(SLICE):
        world.add_body(carom.Circle(0.1), position=(1 + index, 23))
        edited += _timed(frame) / SLICE

    times = {
        "Carom draws a frame": drawing,
        "Carom draws a frame after a ball is added": edited,
        "pyb2d3 takes a step": stepping,
    }
    rows = [[what, report.duration(t), report.speedup(t, stepping)] for what, t in times.items()]
    print(
        report.table(
            [f"`ball_pit`: {balls:,} balls, {steps:,} steps", "Time", report.SPEEDUP], rows
        )
    )
    print(
        f"\n{report.speedup_note('a step of pyb2d3')}"
        f"\nA frame is cleared and drawn at {WINDOW[0]} × {WINDOW[1]} pixels, off screen, with"
        "\nevery ball in view. One thread; pyb2d3 has sleep off and 4 sub-steps."
        f"\n\n{report.machine(['carom', 'pyb2d3', 'pygame-ce'])}"
    )
