"""`carom.envs` beside EnvPool, Gymnasium and gym-pusht, and how a batch scales.

The peers need an environment of their own; docs/environments.md says how to make it.
"""

from __future__ import annotations

import gc
import itertools
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import report

COPIES, MANY, ROUNDS = 256, 16_384, 7
TURN = 0.25
"""About how many seconds each side runs before the next has its turn."""
LANDER, WALKER, PUSHT = "carom/LunarLander-v0", "carom/BipedalWalker-v0", "carom/PushT-v0"
ORIGINALS = {LANDER: "LunarLander-v3", WALKER: "BipedalWalker-v3", PUSHT: "gym_pusht/PushT-v0"}
SETTLING = {LANDER: 300, WALKER: 300, PUSHT: 10}
"""Steps before the timing, after which episodes no longer begin and end together."""

Runner = tuple[Callable[[], object], int]
"""What takes one step, and of how many copies."""


def _gymnasium() -> Any:
    import gymnasium

    import carom.envs  # noqa: F401

    return gymnasium


def _actions(name: str, copies: int) -> Any:
    """Random ones, drawn beforehand so that no side pays for them."""
    rng, shape = np.random.default_rng(0), (101, copies)
    if name == LANDER:
        return itertools.cycle(rng.integers(0, 4, shape, dtype=np.int32))
    low, high, size = (-1, 1, 4) if name == WALKER else (0, 512, 2)
    return itertools.cycle(rng.uniform(low, high, (*shape, size)).astype(np.float32))


def _batch_runner(env: Any, name: str, copies: int) -> Runner:
    actions = _actions(name, copies)
    for _ in range(SETTLING[name]):
        env.step(next(actions))
    return lambda: env.step(next(actions)), copies


def vector(name: str, copies: int = COPIES, threads: int = 1, **options: Any) -> Runner:
    env = _gymnasium().make_vec(name, copies, threads=threads, **options)
    env.reset(seed=0)
    return _batch_runner(env, name, copies)


def physics(name: str, threads: int) -> Runner:
    """The steps alone of a batch in play, which goes back to the same moment now and then."""
    env, actions = _gymnasium().make_vec(name, COPIES, threads=threads), _actions(name, COPIES)
    env.reset(seed=0)
    for _ in range(SETTLING[name]):
        env.step(next(actions))
    worlds = env.task.worlds
    state, steps = worlds.snapshot(), 20

    def run() -> None:
        worlds.restore(state)
        for _ in range(steps):
            worlds.step()

    return run, COPIES * steps


def pool(name: str) -> Runner:
    import envpool

    env = envpool.make_gymnasium(ORIGINALS[name], num_envs=COPIES, num_threads=1, seed=0)
    env.reset()
    return _batch_runner(env, name, COPIES)


def single(name: str, original: bool = False, **options: Any) -> Runner:
    if original and name == PUSHT:
        import gym_pusht  # noqa: F401
    env, actions = (
        _gymnasium().make(ORIGINALS[name] if original else name, **options),
        _actions(name, 1),
    )
    env.reset(seed=0)

    def step() -> None:
        if any(env.step(next(actions)[0])[2:4]):
            env.reset()

    return step, 1


def in_turns(*runners: Runner) -> list[float]:
    """The seconds for a step of one copy: the median of some rounds."""
    rounds: list[list[float]] = [[] for _ in runners]
    for _ in range(ROUNDS):
        for times, (step, copies) in zip(rounds, runners, strict=True):
            start, steps = time.perf_counter(), 0
            while (elapsed := time.perf_counter() - start) < TURN:
                step()
                steps += 1
            times.append(elapsed / (steps * copies))
    return [statistics.median(times) for times in rounds]


def _row(label: str, peer: str, ours: Runner, theirs: Runner) -> list[str]:
    times = in_turns(ours, theirs)
    return [
        label,
        report.duration(times[0]),
        peer,
        report.duration(times[1]),
        report.speedup(*times),
    ]


def speed() -> str:
    pixels = {"obs_type": "pixels", "render_mode": "rgb_array"}
    rows = [
        _row(f"{COPIES} landers", "EnvPool", vector(LANDER), pool(LANDER)),
        _row(f"{COPIES} walkers", "EnvPool", vector(WALKER), pool(WALKER)),
        _row(f"{COPIES} Push-T", "gym-pusht", vector(PUSHT), single(PUSHT, True)),
        _row(
            f"{COPIES} Push-T, pixels",
            "gym-pusht",
            vector(PUSHT, **pixels),
            single(PUSHT, True, **pixels),
        ),
        _row("One lander", "Gymnasium", single(LANDER), single(LANDER, True)),
        _row("One walker", "Gymnasium", single(WALKER), single(WALKER, True)),
        _row("One Push-T", "gym-pusht", single(PUSHT), single(PUSHT, True)),
    ]
    return report.table(["One thread", "A step", "Peer", "Its step", report.SPEEDUP], rows)


def scaling() -> str:
    import psutil

    rows = []
    for name in (WALKER, LANDER):
        one, two = vector(name), vector(name, threads=2)
        gc.collect()
        before = psutil.Process().memory_info().rss
        many = vector(name, MANY)
        size = (psutil.Process().memory_info().rss - before) / MANY
        times = in_turns(one, two, many, *(physics(name, threads) for threads in (1, 2)))
        gains = report.speedup(times[4], times[3]), report.speedup(times[1], times[0])
        growth = report.figure(times[2] / times[0])
        rows.append([name, *gains, growth, report.memory(size)])
        del many
    header = [
        "Environment",
        "`Worlds.step`, two threads over one",
        "The whole step, likewise",
        f"Time a copy, {MANY:,} over {COPIES}",
        "Memory a copy",
    ]
    return report.table(header, rows)


def resets() -> str:
    from carom import Worlds
    from carom.envs import lander, walker

    rows = []
    for label, world in ("Lander", lander.build(-10)), ("Walker", walker.build()):
        worlds, mask, state = Worlds(world, COPIES), np.arange(COPIES) == 7, world.snapshot()
        calls = (lambda: worlds.reset(mask), lambda: world.restore(state))  # noqa: B023
        rows.append([label, *map(report.duration, in_turns(*((call, 1) for call in calls)))])
    return report.table(["World", "`Worlds.reset` of one copy", "`World.restore`"], rows)


def _score(env: Any, pilot: Callable[[Any], Any], seed: int) -> float:
    (observation, _), score, over = env.reset(seed=seed), 0.0, False
    while not over:
        observation, reward, terminated, truncated, _ = env.step(pilot(observation))
        score, over = score + float(reward), terminated or truncated
    return score


def pilots(episodes: int = 100) -> str:
    from gymnasium.envs.box2d import bipedal_walker, lunar_lander

    makers = {
        LANDER: lambda env: lambda observation: lunar_lander.heuristic(env, observation),
        WALKER: lambda _: bipedal_walker.BipedalWalkerHeuristics().step_heuristic,
    }
    rows = []
    for name, make_pilot in makers.items():
        rows.append([name])
        for env in map(_gymnasium().make, (name, ORIGINALS[name])):
            scores = [_score(env, make_pilot(env), seed) for seed in range(episodes)]
            rows[-1].append(f"{np.mean(scores):.0f} ± {np.std(scores) / episodes**0.5:.0f}")
    return report.table([f"Gymnasium's heuristic, {episodes} seeds", "On Carom", "On Box2D"], rows)


PARTS = {"speed": speed, "scaling": scaling, "resets": resets, "pilots": pilots}


def run(parts: Sequence[str]) -> None:
    for part in parts:
        print(PARTS[part](), end="\n\n", flush=True)
    print(
        f"Random actions, resets included; the median of {ROUNDS} turns by the wall clock. "
        f"A step is that of one copy.\n\n"
        f"{report.machine(['carom', 'envpool', 'gymnasium', 'gym-pusht'])}"
    )
