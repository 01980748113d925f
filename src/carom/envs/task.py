"""`Task`: the rules of an environment, for any number of copies at once."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from carom import World, Worlds, checks
from carom.envs.columns import Arrays, Numbers

Mask = NDArray[np.bool_]
Generators = Sequence[np.random.Generator]


class Outcome(NamedTuple):
    """`observation` and the values of `info` have a row for each copy. The rest are quantities."""

    observation: Any
    reward: Any
    terminated: Any
    info: dict[str, NDArray[Any]]


class Task(ABC):
    """Subclasses build their template, and pass it here.

    Attributes:
        worlds: The copies.
        xp: How the code treats quantities: as `Arrays`, or as `Numbers` if `n` is None.
        generators: One for each copy, which the environment sets.
    """

    fps: ClassVar[int]
    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]

    def __init__(self, template: World, n: int | None, threads: int | None) -> None:
        self.worlds = Worlds(template, n or 1, threads=threads)
        self.xp = Arrays if n else Numbers
        self.generators: Generators = ()

    def filled(self, value: float) -> Any:
        """A quantity that is the same in every copy."""
        return self.xp.split(np.full(len(self.worlds), value))

    def check_actions(self, name: str, value: Any, leading: tuple[int, ...]) -> NDArray[Any]:
        """`leading` is (n,) for the actions of all copies, and () for a single one."""
        actions, space = np.asarray(value), self.action_space
        choices, shape = int(getattr(space, "n", 0)), leading + (space.shape or ())
        if actions.dtype.kind not in ("iu" if choices else "fiu"):
            wanted = "integers" if choices else "numbers"
            raise TypeError(f"{name} must hold {wanted}, not {checks.shown(value)}")
        if actions.shape != shape:
            raise ValueError(f"{name} must have shape {shape}, not {actions.shape}")
        if choices:
            ends = (actions.min(), actions.max()) if leading else (actions.item(),)
            if ends[0] < 0 or ends[-1] >= choices:
                raise ValueError(
                    f"{name} must be from 0 to {choices - 1}, not {checks.shown(value)}"
                )
            return actions
        if not np.isfinite(actions).all():
            raise ValueError(f"{name} must be finite, not {checks.shown(value)}")
        return actions.astype(float)

    def check_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options of `reset`, as keywords of `restart`. As in Gymnasium, others are ignored."""
        return {}

    @abstractmethod
    def restart(self, mask: Mask, **options: Any) -> None:
        """Begin a new episode in some copies."""

    @abstractmethod
    def advance(self, actions: NDArray[Any], live: Any) -> None:
        """Act and step. A copy that is not `live` is about to restart, and must draw no number."""

    @abstractmethod
    def observe(self) -> Outcome:
        """The reward is that since the last call. Calling it again harms nothing else."""

    @abstractmethod
    def frames(self) -> list[NDArray[np.uint8]]:
        """A picture of each copy."""
