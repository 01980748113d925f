"""Carom's worst step in scenes that invite unbounded work, each in a process with a time limit."""

from __future__ import annotations

import math
import multiprocessing
import sys
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection

import numpy as np

from carom import Box, Circle, Hinge, Material, Polygon, RunawayError, Vec2, World

from . import report

Setup = tuple[World, int]  # and how many steps to time
BUILD_LIMIT = 120
"""In seconds. Building a scene may take steps too."""


def bumpers(scale: float) -> Setup:
    """Balls of restitution 1.1, which gain energy without end."""
    world = World.screen(800, 600, threads=1)
    places = np.mgrid[20 : 780 : round(25 * scale) * 1j, 20:580:20j].reshape(2, -1).T
    world.add_bodies(Circle(5), places, material=Material(restitution=1.1))
    return world, 200


def long_arms(scale: float) -> Setup:
    """Small bodies, hinged on 4 m arms, fall in a heap."""
    rng, world = np.random.default_rng(0), World(threads=1)
    world.add_walls((0, 0), (20, 12))
    for at in np.mgrid[5 : 15 : round(20 * scale) * 1j, 5:7:10j].reshape(2, -1).T:
        end = at + Vec2.from_angle(rng.uniform(0, 6.28), length=4)
        pivot = world.add_body(Circle(0.1), position=at)
        world.add(Hinge(pivot, world.add_body(Box(0.1, 0.1), position=end), at))
    return world, 400


def explosion(scale: float) -> Setup:
    """A blast in 900 settled boxes of restitution 0.5."""
    rng, world = np.random.default_rng(1), World(threads=1)
    world.add_walls((0, 0), (30.1, 40))
    for i in range(round(900 * scale)):
        width = rng.uniform(0.28, 0.63)
        world.add_body(
            Box(width, 0.75 * width),
            position=(0.55 + i % 30, 0.6 + i // 30),
            angle=rng.uniform(0, 6.3),
            material=Material(restitution=0.5),
        )
    for _ in range(200):
        world.step()
    world.explode((15, 1), 10, 20)
    return world, 10


def one_place(scale: float) -> Setup:
    """A hundred five-pointed stars, created in one place."""
    rng, world = np.random.default_rng(1), World(threads=1)
    angles, radii = np.arange(10) * math.pi / 5, np.tile((1, 0.45), 5) * 0.35
    star = Polygon(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
    for _ in range(round(100 * scale)):
        world.add_body(star, position=rng.uniform(-0.3, 0.3, 2), angle=rng.uniform(0, 6))
    return world, 3


SCENES = {build.__name__: build for build in (bumpers, long_arms, explosion, one_place)}


def _child(build: Callable[[float], Setup], scale: float, parent: Connection) -> None:
    """Send None when the kernels are loaded and when the scene is built, then each step's
    seconds, and last how the run ended.
    """
    long_arms(0.05)[0].step()  # loads the kernels, those of joints too
    parent.send(None)
    world, steps = build(scale)
    parent.send(None)
    for step in range(1, steps + 1):
        start = time.process_time()
        try:
            world.step()
        except RunawayError:
            parent.send(time.process_time() - start)
            parent.send(f"`RunawayError` in step {step}")
            return
        parent.send(time.process_time() - start)
    parent.send(f"all {steps} steps")


def measure(build: Callable[[float], Setup], scale: float, limit: float) -> tuple[str, str]:
    """The worst step, and how the run ended. Only the steps count towards the limit."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(build, scale, sender))
    child.start()
    sender.close()  # so that the child's death ends the pipe
    times: list[float] = []
    try:
        receiver.recv()
        if not receiver.poll(BUILD_LIMIT):
            return "–", f"**not built within {BUILD_LIMIT:g} s**"
        receiver.recv()
        deadline = time.monotonic() + limit
        while receiver.poll(left := max(deadline - time.monotonic(), 0)):
            message = receiver.recv()
            if isinstance(message, str):
                return report.duration(max(times)), message
            times.append(message)
        worst = report.duration(max([left, *times]))
        return f"at least {worst}", f"**stopped after {limit:g} s, in step {len(times) + 1}**"
    except EOFError:
        return "–", f"**the process died after {len(times)} steps**"
    finally:
        child.kill()
        child.join()


def run(names: Sequence[str], scales: Sequence[float], limit: float) -> None:
    rows = []
    for scale in scales:
        for name in names:
            print(f"timing {name}", file=sys.stderr)
            rows.append([f"`{name}`", f"{scale:g}", *measure(SCENES[name], scale, limit)])
    print(report.table(["Scene", "Scale", "Worst step", "End"], rows))
    print(
        "\nCPU time on one thread, at default settings; a step that is stopped counts by the clock."
        "\nA `RunawayError` is a fair end for a scene that has blown up."
        f"\n\n{report.machine(['carom'])}"
    )
