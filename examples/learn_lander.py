"""Learn to land by evolution strategies, in NumPy alone. Needs the `envs` extra.

python examples/learn_lander.py [folder]

With a folder, it writes the learning curve there (which needs matplotlib) and a GIF of landings.
"""

import sys
from pathlib import Path

import gymnasium
import numpy as np

import carom.envs  # noqa: F401 (registers the environments)

NAME, POPULATION, GENERATIONS, HORIZON = "carom/LunarLander-v0", 256, 60, 400
NOISE, LEARNING_RATE = 0.5, 1.0


def act(weights, observations):
    """A linear policy: a matrix for each copy takes what it sees, and a 1, to the two throttles."""
    return np.einsum("nij,ni->nj", weights[:, :-1], observations) + weights[:, -1]


def scores(envs, weights, seeds):
    """Play one episode in each copy."""
    observations, _ = envs.reset(seed=seeds)
    total, playing = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    while playing.any():
        observations, rewards, terminated, truncated, _ = envs.step(act(weights, observations))
        total += rewards * playing
        playing &= ~(terminated | truncated)
    return total


def learn(generations=GENERATIONS, population=POPULATION):
    """Yields the weights after each generation, and the mean score of its trials."""
    envs = gymnasium.make_vec(NAME, population, continuous=True, max_episode_steps=HORIZON)
    rng, weights, pairs = np.random.default_rng(0), np.zeros((9, 2)), population // 2
    for _ in range(generations):
        # Each change is tried both ways from the same start, so that luck cancels.
        changes = rng.normal(0, NOISE, (pairs, *weights.shape))
        seeds = np.tile(rng.integers(1000, 2**31, pairs), 2)
        trials = scores(envs, weights + np.concatenate([changes, -changes]), seeds)
        gains = trials[:pairs] - trials[pairs:]
        weights = (
            weights + LEARNING_RATE * np.tensordot(gains, changes, 1) / abs(gains).sum() / NOISE
        )
        yield weights, trials.mean()


def evaluate(weights, episodes=100):
    """The mean over whole episodes, on seeds that learning never uses."""
    envs = gymnasium.make_vec(NAME, episodes, continuous=True)
    return scores(envs, np.broadcast_to(weights, (episodes, *weights.shape)), 0).mean()


def plot(trials, tests, path):
    """Each maps generations to scores."""
    from matplotlib.figure import Figure

    axes = Figure((6, 3), layout="constrained").subplots()
    axes.plot(list(tests), list(tests.values()), marker=".", label="the policy, on 100 new seeds")
    axes.plot(list(trials), list(trials.values()), label="its noisy trials")
    axes.axhline(gymnasium.spec(NAME).reward_threshold, color="gray", linestyle=":", label="solved")
    axes.set(xlabel=f"Generations of {POPULATION} episodes", ylabel="Mean score")
    axes.legend(loc="lower right")
    axes.figure.savefig(path)


def film(weights, path, seeds=(0, 1, 2)):
    from PIL import Image

    env, frames = gymnasium.make(NAME, continuous=True, render_mode="rgb_array"), []
    for seed in seeds:
        (observation, _), over, steps = env.reset(seed=seed), False, 0
        while not over:
            observation, _, terminated, truncated, _ = env.step(
                act(weights[None], [observation])[0]
            )
            over, steps = terminated or truncated, steps + 1
            if steps % 2:
                frames.append(Image.fromarray(env.render()))
    colors = frames[len(frames) // 6].quantize(64)
    first, *rest = (frame.quantize(palette=colors, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=40, loop=0)


if __name__ == "__main__":
    trials, tests = {}, {}
    for generation, (weights, score) in enumerate(learn(), 1):
        trials[generation] = score
        if generation % 5 == 0:
            tests[generation] = evaluate(weights)
            print(f"generation {generation}: {tests[generation]:.0f} on 100 new seeds")
    if len(sys.argv) > 1:
        plot(trials, tests, Path(sys.argv[1], "lander-learning.png"))
        film(weights, Path(sys.argv[1], "lander.gif"))
