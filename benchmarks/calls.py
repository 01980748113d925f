"""The cost of single calls from Python, and of Carom's bulk calls beside a loop."""

from __future__ import annotations

import gc
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import frame, games, report

ROUNDS = 15
BODIES, SHOTS, REPEATS = 200, 100, 20
FEW_RAYS, FEW_BODIES = 10, 5


def _seconds(call: Callable[[], object], repeats: int = REPEATS) -> float:
    start = time.thread_time()
    for _ in range(repeats):
        call()
    return (time.thread_time() - start) / repeats


def _game(name: str) -> tuple[Any, list[Any]]:
    game = games.GAMES[name](-10, 0)
    bodies = game.populate(frame.places(BODIES))
    game.step()
    gc.collect()  # or this engine would pay for the last one's world
    return game, bodies


def _single_calls(name: str) -> dict[str, float]:
    (game, bodies), shots = _game(name), []
    forces, places = [(1.0, 2.0)] * BODIES, [(2 + 0.3 * i, 25.0) for i in range(SHOTS)]
    return {
        "`position` and `angle`": _seconds(lambda: games.poses(bodies)) / BODIES,
        "`apply_force`": _seconds(lambda: game.push(bodies, forces)) / BODIES,
        "`raycast`": _seconds(lambda: game.cast(frame.RAYS)) / len(frame.RAYS),
        "`add_body`": _seconds(lambda: shots.extend(game.shoot(places, (1.0, 0.0))), 1) / SHOTS,
        "`remove`": _seconds(lambda: game.remove(shots), 1) / SHOTS,
        "setting `motor_speed`": _seconds(game.add_motors(bodies)) / BODIES,
    }


def _bulk_calls(size: int) -> dict[str, tuple[float, float]]:
    """The seconds for each in one call, and one by one."""
    game, _ = _game("carom")
    world, rays = game.world, frame.RAYS[::2][:FEW_RAYS]
    starts, ends = np.array(rays).transpose(1, 0, 2).copy()
    group = world.bodies[-FEW_BODIES:]
    members, columns = list(group), math.isqrt(size)
    places = [(float(50 + i % columns), float(i // columns)) for i in range(size)]
    array, (together, _), (singly, _) = np.array(places), _game("carom"), _game("carom")
    return {
        f"`raycast_many` of {FEW_RAYS}": (
            _seconds(lambda: world.raycast_many(starts, ends)),
            _seconds(lambda: [world.raycast(a, b) for a, b in rays]),
        ),
        f"`positions` of {FEW_BODIES}": (
            _seconds(lambda: group.positions, 10 * REPEATS),
            _seconds(lambda: [body.position for body in members], 10 * REPEATS),
        ),
        f"`add_bodies` of {size:,}": (
            _seconds(lambda: together.world.add_bodies(game.shot, array), 1),
            _seconds(lambda: singly.shoot(places, (0.0, 0.0)), 1),
        ),
    }


def run(engine_names: Sequence[str], size: int) -> None:
    rounds = [{name: _single_calls(name) for name in engine_names} for _ in range(ROUNDS)]
    rows = []
    for call in rounds[0][engine_names[0]]:
        times = {name: min(turn[name][call] for turn in rounds) for name in engine_names}
        rows.append([call, *report.against_each_peer(times)])
    print(report.table(["Call", *report.each_peer_header(engine_names)], rows))
    if "carom" in engine_names:
        turns, rows = [_bulk_calls(size) for _ in range(ROUNDS)], []
        for call in turns[0]:
            bulk, loop = np.min([turn[call] for turn in turns], axis=0)
            rows.append([call, *map(report.duration, (bulk, loop)), report.speedup(bulk, loop)])
        print("\n" + report.table(["Bulk call", "In one call", "One by one", report.SPEEDUP], rows))
    print(
        f"\nThe best of {ROUNDS} turns, in thread CPU time, in the room of `frame` with {BODIES}"
        " balls, boxes and stones.\nCarom and pyb2d3 reuse one shape; pymunk needs one for each"
        f" body.\n\n{report.machine(engine_names)}"
    )
