"""A Gymnasium environment: balance a pole on a cart. Needs the `examples` extra.

python examples/gym_env.py
"""

import gymnasium
import numpy as np

from carom import Box, Hinge, Slider, World

TRACK, MOST_TILT, MOST_FORCE = 2.4, 0.3, 15.0


class CartPole(gymnasium.Env):
    """The action pushes the cart, from -1 to 1. Each step that the pole stays up scores 1.

    An observation is the cart's position and speed, then the pole's angle and spin.
    """

    def __init__(self):
        self.action_space = gymnasium.spaces.Box(-1, 1, (1,), np.float32)
        limits = np.array([2 * TRACK, 50, np.pi, 50], np.float32)
        self.observation_space = gymnasium.spaces.Box(-limits, limits)

        self.world = world = World(dt=1 / 50, sleep=False)
        self.cart = world.add_body(Box(0.5, 0.25), mass=1)
        self.pole = world.add_body(Box(0.05, 1, center=(0, 0.5)), mass=0.1)
        world.add(Slider(self.cart, None, (0, 0), axis=(1, 0)))
        world.add(Hinge(self.pole, self.cart, (0, 0)))
        self.start = world.snapshot()

    def observe(self):
        cart, pole = self.cart, self.pole
        state = cart.position.x, cart.velocity.x, pole.angle, pole.angular_velocity
        return np.array(state, np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.world.restore(self.start)  # exact, so an episode depends on nothing but its seed
        self.pole.angle = self.np_random.uniform(-0.05, 0.05)
        return self.observe(), {}

    def step(self, action):
        self.cart.apply_force((MOST_FORCE * np.clip(action[0], -1, 1), 0))
        self.world.step()
        fallen = abs(self.pole.angle) > MOST_TILT or abs(self.cart.position.x) > TRACK
        return self.observe(), float(not fallen), fallen, False, {}


gymnasium.register("CaromCartPole-v0", CartPole, max_episode_steps=500)


def balance(observation):
    """Drive under the pole, and lean it a little towards the middle of the track."""
    return np.clip([observation @ (0.1, 0.2, -4, -0.8)], -1, 1).astype(np.float32)


def play(policy, seed):
    """The score of one episode."""
    env = gymnasium.make("CaromCartPole-v0")
    observation, _ = env.reset(seed=seed)
    score, over = 0.0, False
    while not over:
        observation, reward, fallen, timed_out, _ = env.step(policy(observation))
        score, over = score + reward, fallen or timed_out
    return score


if __name__ == "__main__":
    print("idle:", play(lambda _: np.zeros(1, np.float32), seed=0))
    print("balancing:", play(balance, seed=0))
