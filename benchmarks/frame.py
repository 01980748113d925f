"""A whole game frame, written an object at a time as games are.

Twenty forces, a step with a callback, twenty rays, one spawn and one removal, and every pose read.
"""

from __future__ import annotations

import math
import random
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from . import games, report
from .model import Vec

TURNS, WARM_UP_TURNS, FRAMES_PER_TURN = 20, 2, 30
PUSHED, SHOTS, SHOT_SPEED = 20, 15, 25
MUZZLE, EYE = (20.0, 20.0), (20.0, 15.0)
RAYS = [
    (EYE, (EYE[0] + 25 * math.cos(k * 0.314), EYE[1] + 25 * math.sin(k * 0.314))) for k in range(20)
]


class Case(NamedTuple):
    bodies: int
    gravity: float
    restitution: float


CASES = (Case(100, -10, 0), Case(200, -10, 0.3), Case(300, -10, 0), Case(200, 0, 0.2))


def places(count: int) -> list[Vec]:
    rng = random.Random(count)
    return [(1 + i % 30 * 1.25 + rng.random() * 0.1, 1 + i // 30 * 1.3) for i in range(count)]


class Player:
    """Plays one engine's game."""

    def __init__(self, name: str, case: Case) -> None:
        self.game = games.GAMES[name](case.gravity, case.restitution)
        self.bodies = self.game.populate(places(case.bodies))
        self.shots: list[Any] = []
        self.seconds = 0.0

    def frame(self, forces: list[Vec], aim: Vec) -> None:
        game = self.game
        game.push(self.bodies[:: len(self.bodies) // PUSHED], forces)
        game.step()
        game.cast(RAYS)
        self.shots += game.shoot([MUZZLE], aim)
        if len(self.shots) > SHOTS:
            game.remove([self.shots.pop(0)])
        games.poses(self.bodies)

    def escapes(self) -> int:
        points = np.array([tuple(position) for position, _ in games.poses(self.bodies)])
        return int(((points < 0) | (points > games.ROOM)).any(axis=1).sum())


def measure(names: Sequence[str], case: Case) -> list[Player]:
    players, rng = [Player(name, case) for name in names], random.Random(0)
    for turn in range(TURNS):
        forces = [(rng.uniform(-15, 15), rng.uniform(-15, 15)) for _ in range(PUSHED)]
        frames = range(FRAMES_PER_TURN * turn, FRAMES_PER_TURN * (turn + 1))
        aims = [(SHOT_SPEED * math.cos(0.9 * k), SHOT_SPEED * math.sin(0.9 * k)) for k in frames]
        for player in players:
            start = time.thread_time()
            for aim in aims:
                player.frame(forces, aim)
            if turn >= WARM_UP_TURNS:
                player.seconds += time.thread_time() - start
    return players


def run(engine_names: Sequence[str]) -> None:
    frames, rows = (TURNS - WARM_UP_TURNS) * FRAMES_PER_TURN, []
    for case in CASES:
        players = measure(engine_names, case)
        times = {name: p.seconds / frames for name, p in zip(engine_names, players, strict=True)}
        rows.append(
            [
                f"{case.bodies} bodies, gravity {case.gravity}, restitution {case.restitution}",
                *report.against_each_peer(times),
                " / ".join(str(player.escapes()) for player in players),
            ]
        )
    print(report.table(["Frame", *report.each_peer_header(engine_names), "Escapes"], rows))
    print(
        f"\nThe mean of {frames} frames. One thread, thread CPU time, sleep on, in turns of"
        f" {FRAMES_PER_TURN} frames.\n\n{report.machine(engine_names)}"
    )
