"""A task as a native Gymnasium `VectorEnv`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from carom import checks
from carom.envs.task import Mask, Task


def _row(value: Any, index: int) -> Any:
    if type(value) is dict:
        return {key: rows[index] for key, rows in value.items()}
    return value[index]


def _flagged(info: dict[str, Any], mask: Mask) -> dict[str, Any]:
    """Gymnasium has a mask beside each entry, of the copies that it is for."""
    return info | {f"_{key}": mask.copy() for key in info}


class TaskVectorEnv(VectorEnv[Any, Any, Any]):
    """Copy i plays the episodes that a single environment would, given its seed and actions.

    Args:
        num_envs: How many copies.
        max_episode_steps: After so many an episode is truncated, as it is if its world runs away.
        render_mode: "rgb_array" or None.
        autoreset_mode: When a copy whose episode has ended is reset, as Gymnasium defines it.
        threads: The most threads to use. None is one for each processor.
        options: Those of the subclass's task.
    """

    task_type: ClassVar[Any]

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = n = checks.integer("num_envs", num_envs, 1, np.inf)
        if max_episode_steps is not None:
            checks.integer("max_episode_steps", max_episode_steps, 1, np.inf)
        if render_mode is not None:
            checks.choice("render_mode", render_mode, self.metadata["render_modes"])
        self.max_episode_steps, self.render_mode = max_episode_steps, render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.task: Task = self.task_type(n, threads, **options)
        self.single_observation_space = self.task.observation_space
        self.single_action_space = self.task.action_space
        self.observation_space = batch_space(self.single_observation_space, n)
        self.action_space = batch_space(self.single_action_space, n)
        self._steps, self._ended = np.zeros(n, int), np.zeros(n, bool)
        self._everyone = np.ones(n, bool)

    def __init_subclass__(cls) -> None:
        cls.metadata = {
            "render_modes": ["rgb_array"],
            "render_fps": cls.task_type.fps,
            "autoreset_mode": AutoresetMode.NEXT_STEP,
        }

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not checks.is_row(seed):
            first = checks.integer("seed", seed, 0, np.inf)
            return list(range(first, first + self.num_envs))
        seeds = [None if s is None else checks.integer("each seed", s, 0, np.inf) for s in seed]
        if len(seeds) != self.num_envs:
            raise ValueError(f"seed must be one integer or {self.num_envs}, not {len(seeds)}")
        return seeds

    def _restart(self, mask: Mask, **options: Any) -> None:
        self.task.restart(mask, **options)
        self._steps[mask] = 0
        self._ended = self._ended & ~mask

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """One `seed` gives copy i the seed + i. The option "reset_mask" resets only some copies."""
        task, seeds, options = self.task, self._seeds(seed), options or {}
        mask, checked = (
            np.array(options.get("reset_mask", self._everyone)),
            task.check_options(options),
        )
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be True or False for each of {self.num_envs} copies")
        if not (task.generators or mask.all()):
            raise gymnasium.error.ResetNeeded("the first reset must be of every copy")
        generators: list[Any] = list(task.generators) or [None] * self.num_envs
        for index in np.flatnonzero(mask).tolist():
            if seeds[index] is not None or generators[index] is None:
                generators[index], _ = seeding.np_random(seeds[index])
        task.generators = generators
        self._restart(mask, **checked)
        observation, _, _, info = task.observe()
        return observation, _flagged(info, mask)

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], Mask, Mask, dict[str, Any]]:
        task, fresh = self.task, self._ended
        if not task.generators:
            raise gymnasium.error.ResetNeeded("call reset before step")
        restarting = bool(fresh.any())
        if restarting and self.autoreset_mode is AutoresetMode.DISABLED:
            raise gymnasium.error.ResetNeeded(f"copies {np.flatnonzero(fresh)} have ended")
        task.advance(task.check_actions("actions", actions, (self.num_envs,)), ~fresh)
        self._steps += 1
        if restarting:
            self._restart(fresh)
        observation, reward, terminated, info = task.observe()
        truncated = np.array(task.worlds.failed)
        if self.max_episode_steps is not None:
            truncated |= self._steps >= self.max_episode_steps
        if restarting:
            reward[fresh], terminated[fresh] = 0.0, False
        self._ended = ended = terminated | truncated
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            last = np.full(self.num_envs, None)
            for index in np.flatnonzero(ended).tolist():
                last[index] = _row(observation, index)
            final = _flagged({"final_obs": last, "final_info": _flagged(info, ended)}, ended)
            self._restart(ended)
            observation, _, _, info = task.observe()
        return observation, reward, terminated, truncated, _flagged(info, self._everyone) | final

    def render(self) -> Any:
        """A picture of each copy."""
        if self.render_mode is None:
            gymnasium.logger.warn("render does nothing unless the environment has a render_mode")
            return None
        return tuple(self.task.frames())
