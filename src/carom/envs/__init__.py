"""Gymnasium environments on Carom. Importing this registers them; it needs the `envs` extra."""

import gymnasium

from carom.envs.lander import LunarLander, LunarLanderVector
from carom.envs.pusht import PushT, PushTVector
from carom.envs.walker import BipedalWalker, BipedalWalkerVector

__all__ = [
    "BipedalWalker",
    "BipedalWalkerVector",
    "LunarLander",
    "LunarLanderVector",
    "PushT",
    "PushTVector",
]

for _name, _steps, _solved in (
    ("LunarLander", 1000, 200),
    ("BipedalWalker", 1600, 300),
    ("PushT", 300, None),
):
    gymnasium.register(
        f"carom/{_name}-v0",
        entry_point=f"carom.envs:{_name}",
        vector_entry_point=f"carom.envs:{_name}Vector",
        max_episode_steps=_steps,
        reward_threshold=_solved,
    )
