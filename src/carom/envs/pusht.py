"""Push a T-shaped block onto its outline with a round finger.

The sizes, observations, rewards and endings are those of `gym-pusht`, which follows Chi and others,
"Diffusion Policy" (2023). Lengths are pixels of a table 512 wide, with y down.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from carom import Capsule, Circle, Filter, Look, Material, Polygon, World, checks
from carom.envs.single import TaskEnv
from carom.envs.task import Mask, Outcome, Task
from carom.envs.vector import TaskVectorEnv
from carom.geometry.vec2 import VecLike

Floats = NDArray[np.float64]

TABLE, FPS, STEPS, DT = 512, 10, 10, 0.01
STIFFNESS, DAMPING = 100.0, 20.0
"""Of the controller that takes the finger to the action's point."""
CORNERS = np.array([-60, 60, 60 + 30j, -60 + 30j, -15 + 30j, 15 + 30j, 15 + 120j, -15 + 120j])
"""Of the bar and then of the stem. Points are complex numbers here, which turn by multiplying."""
OUTLINE = CORNERS[[0, 1, 2, 5, 6, 7, 4, 3]]
EDGES = np.roll(OUTLINE, -1) - OUTLINE
BOXES = np.array([[(-60, 60), (-15, 15)], [(0, 30), (30, 120)]], float)[:, None, :, None]
"""The ranges of x, and then of y, of the bar and of the stem."""
AREA, CENTER, INERTIA = 120 * 30 + 30 * 90, (0.0, 45.0), 3000.0
GOAL = np.array([256, 256, math.pi / 4])
SUCCESS = 0.95
OBSERVATIONS = ("state", "environment_state_agent_pos", "pixels", "pixels_agent_pos")


def _pairs(points: NDArray[np.complex128]) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def build(center: VecLike, damping: float) -> World:
    """Its bodies are the goal, the walls, the finger and the block. Nothing has friction."""
    world = World((0, 0), units_per_meter=100, y_down=True, dt=DT, max_substeps=4, sleep=False)
    slick, outline = Material(friction=0), _pairs(OUTLINE)
    goal = Polygon(outline, filter=Filter(mask=0))
    world.add_body(
        goal, kind="static", position=GOAL[:2], angle=GOAL[2], look=Look(color="#90ee90")
    )
    corners = (5, 5), (506, 5), (506, 506), (5, 506), (5, 5)
    walls = [Capsule(a, b, 2) for a, b in pairwise(corners)]
    world.add_body(*walls, kind="static", material=slick, look=Look(color="#d3d3d3"))
    world.add_body(
        Circle(15),
        kind="kinematic",
        position=(256, 400),
        material=slick,
        look=Look(color="#4e7eff"),
    )
    rate = -math.log(damping) if damping else 0.0
    block = world.add_body(
        Polygon(outline),
        mass=1,
        material=slick,
        linear_damping=rate,
        angular_damping=rate,
        look=Look(color="#8fa3b8"),
    )
    block.center_of_mass, block.inertia = center, INERTIA
    block.position = 256, 200
    return world


def coverage(positions: Floats, angles: Floats) -> Floats:
    """The share of the goal that each block covers.

    Moving each point of an outline to the nearest point of a box leaves the outline of what the
    two share. An edge stays straight between the places where it crosses the lines of the box.
    """
    # In the goal's frame. The axes are x or y, the copy, the box, the edge, and the place along it.
    x, y = (positions - GOAL[:2]).T
    turn = np.exp(1j * (angles - GOAL[2]))[:, None]
    starts = ((x + 1j * y) * np.exp(-1j * GOAL[2]))[:, None] + turn * OUTLINE
    start, edge = (np.array([z.real, z.imag])[:, :, None, :, None] for z in (starts, turn * EDGES))
    along = np.zeros((len(starts), 2, len(EDGES), 6))
    with np.errstate(divide="ignore", invalid="ignore"):
        along[..., 1:3], along[..., 3:5] = (BOXES - start) / edge
    along[..., 5] = 1.0
    along = np.fmin(np.fmax(along, 0.0), 1.0)
    along.sort()
    xs, ys = np.minimum(np.maximum(start + along * edge, BOXES[..., :1]), BOXES[..., 1:])
    twice = xs[..., :-1] * ys[..., 1:] - xs[..., 1:] * ys[..., :-1]
    shares: Floats = np.maximum(twice.reshape(len(starts), -1).sum(axis=1) / (2 * AREA), 0.0)
    return shares


class Pusher(Task):
    """An action is the point for the finger to go to. The arguments are the original's.

    Args:
        obs_type: "state", "environment_state_agent_pos", "pixels" or "pixels_agent_pos".
        block_cog: The block's centre of mass, in its own frame.
        damping: The share of its velocity that the block keeps after a second. With None or 0, it
            moves only while it is pushed.
        observation_width: In pixels, as are the next three.
        observation_height: Of an observation.
        visualization_width: Of what `render` gives.
        visualization_height: Likewise.
    """

    fps = FPS

    def __init__(
        self,
        n: int | None,
        threads: int | None,
        *,
        obs_type: str = "state",
        block_cog: VecLike | None = None,
        damping: float | None = None,
        observation_width: int = 96,
        observation_height: int = 96,
        visualization_width: int = 680,
        visualization_height: int = 680,
    ) -> None:
        self.obs_type = checks.choice("obs_type", obs_type, OBSERVATIONS)
        self.center = CENTER if block_cog is None else checks.pair("block_cog", block_cog)
        self.damping = 0.0 if damping is None else checks.non_negative("damping", damping)
        if self.damping > 1:
            raise ValueError(f"damping must be from 0 to 1, not {damping}")
        self.size = _size("observation", observation_width, observation_height)
        self.frame_size = _size("visualization", visualization_width, visualization_height)
        point = spaces.Box(0, TABLE, (2,), np.float64)
        pixels = spaces.Box(0, 255, (*self.size[::-1], 3), np.uint8)
        corners = spaces.Box(0, TABLE, (16,), np.float64)
        self.action_space = spaces.Box(0, TABLE, (2,))
        self.observation_space = {
            "state": spaces.Box(0, np.array([*[TABLE] * 4, 2 * math.pi]), dtype=np.float64),
            "environment_state_agent_pos": spaces.Dict(environment_state=corners, agent_pos=point),
            "pixels": pixels,
            "pixels_agent_pos": spaces.Dict(pixels=pixels, agent_pos=point),
        }[obs_type]

        world = build(self.center, self.damping)
        super().__init__(world, n, threads)
        self.finger, self.block = world.bodies[2:]

    def check_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """ "reset_to_state" is the finger's x and y, then the block's x, y and angle."""
        state = options.get("reset_to_state")
        if state is None:
            return {}
        states = np.array(state, float)
        if states.shape not in ((5,), (len(self.worlds), 5)) or not (abs(states) < 1e6).all():
            raise ValueError(
                f"reset_to_state must be 5 numbers within ±1e6, or 5 for each copy, "
                f"not {checks.shown(state)}"
            )
        return {"states": np.broadcast_to(states, (len(self.worlds), 5))}

    def restart(self, mask: Mask, **options: Any) -> None:
        if "states" in options:
            states = options["states"][mask]
        else:
            states = np.empty((np.count_nonzero(mask), 5))
            for row, index in zip(states, mask.nonzero()[0].tolist(), strict=True):
                generator = self.generators[index]
                row[:4] = generator.integers((50, 50, 100, 100), (450, 450, 400, 400))
                row[4] = generator.uniform(-math.pi, math.pi)
        # The original places the block, and then turns it about its centre of mass.
        shifts = _pairs(complex(*self.center) * (1 - np.exp(1j * states[:, 4])))
        self.worlds.reset(mask)
        block = self.worlds[self.block].where(mask)
        block.angle, block.position = states[:, 4], states[:, 2:4] + shifts
        self.worlds[self.finger].where(mask).position = states[:, :2]

    def advance(self, actions: NDArray[Any], live: Any) -> None:
        finger, block = self.worlds[self.finger], self.worlds[self.block]
        position, velocity = np.array(finger.position), np.array(finger.velocity)
        still = np.zeros_like(position)
        for _ in range(STEPS):
            velocity += (STIFFNESS * (actions - position) - DAMPING * velocity) * DT
            position += velocity * DT
            finger.velocity = velocity
            if not self.damping:
                block.velocity, block.angular_velocity = still, still[:, 0]
            self.worlds.step()

    def _paint(self, size: tuple[int, int]) -> NDArray[np.uint8]:
        from carom.view import Camera

        return self.worlds.render(size, Camera((TABLE, TABLE)), background=(255, 255, 255))

    def _observation(self, finger: Floats, pose: Floats) -> Any:
        if self.obs_type == "state":
            return np.column_stack([finger, pose[:, :2], pose[:, 2] % (2 * math.pi)])
        if self.obs_type == "environment_state_agent_pos":
            corners = _pairs(np.exp(1j * pose[:, 2:]) * CORNERS) + pose[:, None, :2]
            return {"environment_state": corners.reshape(-1, 16), "agent_pos": finger.copy()}
        pixels = self._paint(self.size)
        return (
            pixels if self.obs_type == "pixels" else {"pixels": pixels, "agent_pos": finger.copy()}
        )

    def observe(self) -> Outcome:
        finger, block = self.worlds[self.finger], self.worlds[self.block]
        position, pose = np.array(finger.position), np.column_stack([block.position, block.angle])
        covered = coverage(pose[:, :2], pose[:, 2])
        info = {
            "pos_agent": position,
            "vel_agent": np.array(finger.velocity),
            "block_pose": pose,
            "goal_pose": GOAL[None].repeat(len(pose), axis=0),
            "n_contacts": np.array(block.touching, int),
            "is_success": covered > SUCCESS,
            "coverage": covered,
        }
        reward, done = map(self.xp.split, (np.minimum(covered / SUCCESS, 1.0), covered > SUCCESS))
        return Outcome(self._observation(position, pose), reward, done, info)

    def frames(self) -> list[NDArray[np.uint8]]:
        return list(self._paint(self.frame_size))


def _size(name: str, width: int, height: int) -> tuple[int, int]:
    return (
        checks.integer(f"{name}_width", width, 1, 4096),
        checks.integer(f"{name}_height", height, 1, 4096),
    )


class PushT(TaskEnv):
    """`carom/PushT-v0`. Its options are those of `Pusher`."""

    task_type = Pusher


class PushTVector(TaskVectorEnv):
    """Many of `PushT`, in one batch."""

    task_type = Pusher
