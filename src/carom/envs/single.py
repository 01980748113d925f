"""A task as a Gymnasium `Env`."""

from __future__ import annotations

from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.envs.task import Task

_ONE = np.ones(1, bool)


def _first(value: Any) -> Any:
    """The one copy's part of an observation or of `info`."""
    if type(value) is dict:
        return {key: _first(rows) for key, rows in value.items()}
    return value[0] if value.ndim > 1 else value.item()


class TaskEnv(gymnasium.Env[Any, Any]):
    """`options` are those of the subclass's task. A world that runs away truncates its episode."""

    task_type: ClassVar[Any]

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        if render_mode is not None:
            checks.choice("render_mode", render_mode, self.metadata["render_modes"])
        self.task: Task = self.task_type(None, 1, **options)
        self.render_mode = render_mode
        self.observation_space = self.task.observation_space
        self.action_space = self.task.action_space
        self._clock: Any = None  # while it has a window

    def __init_subclass__(cls) -> None:
        cls.metadata = {"render_modes": ["human", "rgb_array"], "render_fps": cls.task_type.fps}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        checked = self.task.check_options(options or {})
        super().reset(seed=seed)
        self.task.generators = [self.np_random]
        self.task.restart(_ONE, **checked)
        observation, _, _, info = self.task.observe()
        if self.render_mode == "human":
            self.render()
        return _first(observation), _first(info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        task = self.task
        if not task.generators:
            raise gymnasium.error.ResetNeeded("call reset before step")
        task.advance(task.check_actions("action", action, ())[None], True)
        observation, reward, terminated, info = task.observe()
        if self.render_mode == "human":
            self.render()
        failed = task.worlds.failed.item()
        return _first(observation), float(reward), bool(terminated), failed, info and _first(info)

    def render(self) -> Any:
        if self.render_mode is None:
            gymnasium.logger.warn("render does nothing unless the environment has a render_mode")
            return None
        (frame,) = self.task.frames()
        if self.render_mode == "rgb_array":
            return frame
        self._show(frame)
        return None

    def _show(self, frame: NDArray[np.uint8]) -> None:
        import pygame

        picture = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
        window = pygame.display.get_surface()
        if window is None or self._clock is None:
            window, self._clock = pygame.display.set_mode(picture.size), pygame.time.Clock()
            pygame.display.set_caption(type(self).__name__)
        window.blit(picture)
        pygame.event.pump()
        self._clock.tick(self.task.fps)
        pygame.display.flip()

    def close(self) -> None:
        if self._clock is not None:
            import pygame

            pygame.display.quit()
            self._clock = None
