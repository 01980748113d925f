"""Walk to the far end of rough ground, on as little torque as will do.

The sizes, observations, rewards and endings are those of Gymnasium's `BipedalWalker-v3`, by Oleg
Klimov. It measures lengths in pixels, at 30 to the metre.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from carom import Box, Chain, Filter, Hinge, Look, Material, Polygon, Vec2, World
from carom.envs.single import TaskEnv
from carom.envs.task import Mask, Outcome, Task
from carom.envs.vector import TaskVectorEnv

PIXEL, FPS = 1 / 30, 50
WIDTH, HEIGHT = 600 * PIXEL, 400 * PIXEL
HULL = np.array([(-30, 9), (6, 9), (34, 1), (34, -8), (-30, -8)]) * PIXEL
LIMB = 34 * PIXEL
SPACING, GROUND_HEIGHT = 14 * PIXEL, HEIGHT / 4
TERRAIN_X = SPACING * np.array([0, *range(20, 200)])
"""The level stretch at the start is one segment."""
FINISH = 190 * SPACING
MAX_TORQUE, TOP_SPEEDS = 80.0, np.array([4.0, 6.0, 4.0, 6.0])
KICK = 5 / FPS
"""The largest impulse at the start."""
LIDAR = 160 * PIXEL * np.array([(math.sin(0.15 * i), -math.cos(0.15 * i)) for i in range(10)])
WALKER = Filter(group=-1)
"""Its parts pass through each other, and its lidar through them."""

# The original throws its joints together in its first two steps. This is how they come out.
START = Vec2(4.648, 5.733)
HULL_ANGLE, THIGH_ANGLE, SHIN_ANGLE = -0.005, 0.381, -0.503
START_ANGLES = (0.435, -0.885), (0.338, -0.884)
"""What each hip and knee then reads. The two hips count from angles that are 0.1 apart."""
HIP_LIMITS, KNEE_LIMITS = (-0.8, 1.1), (-1.6, -0.1)
ANGLE_OFFSETS = np.array([0.0, 1.0, 0.0, 1.0])
COLORS = (112, 84, 176), (171, 130, 255)

# Where they lie in an observation. Each joint's speed follows its angle.
JOINT_ANGLES, FEET = np.array([4, 6, 9, 11]), slice(8, 14, 5)


def build() -> World:
    """Its bodies are the terrain, the hull, and the thigh and shin of each leg."""
    world = World((0, -10), dt=1 / FPS, substeps=8, max_substeps=8, sleep=False)
    flat = [(x, GROUND_HEIGHT) for x in TERRAIN_X]
    world.add_body(Chain(flat), kind="static", material=Material(friction=2.5))
    hull = world.add_body(
        Polygon(HULL, filter=WALKER),
        position=START,
        angle=HULL_ANGLE,
        material=Material(density=5, friction=0.1),
        look=Look(color=(64, 196, 255)),
    )
    for (hip, knee), color in zip(START_ANGLES, COLORS, strict=True):
        parent, anchor = hull, hull.to_world((0, -8 * PIXEL))
        for width, angle, reading, limits in (
            (8 * PIXEL, THIGH_ANGLE, hip, HIP_LIMITS),
            (6.4 * PIXEL, SHIN_ANGLE, knee, KNEE_LIMITS),
        ):
            down = Vec2(0, -LIMB).rotated(angle)
            limb = world.add_body(
                Box(width, LIMB, filter=WALKER),
                position=anchor + down / 2,
                angle=angle,
                material=Material(friction=0.2),
                look=Look(color=color),
            )
            world.add(Hinge(limb, parent, anchor, angle=reading, limits=limits))
            parent, anchor = limb, anchor + down
    return world


def terrain(generator: np.random.Generator) -> list[float]:
    """The heights of a random walk with momentum, which is level for a point after each stretch."""
    heights, height, slope = [GROUND_HEIGHT], GROUND_HEIGHT, 0.0
    while len(heights) < len(TERRAIN_X):
        heights.append(height)
        stretch = generator.integers(5, 10) - 1
        for draw in generator.random(stretch).tolist():
            back = (height < GROUND_HEIGHT) - (height > GROUND_HEIGHT)
            slope = 0.8 * slope + 0.01 * back + (2 * draw - 1) * PIXEL
            height += slope
            heights.append(height)
    return heights[: len(TERRAIN_X)]


class Walker(Task):
    """An action is the torque of each hip and knee, from -1 to 1."""

    fps = FPS

    def __init__(self, n: int | None, threads: int | None) -> None:
        high = np.array([math.pi, 5, 5, 5, *[math.pi, 5, math.pi, 5, 5] * 2, *[1] * 10], np.float32)
        low = -high
        low[FEET] = 0
        self.observation_space, self.action_space = spaces.Box(low, high), spaces.Box(-1, 1, (4,))

        world = build()
        super().__init__(world, n, threads)
        self.ground, self.hull, self.joints = world.bodies[0], world.bodies[1], world.joints
        self.hull_and_shins = tuple(world.bodies[1::2])
        self.effort = self.potential = self.filled(0.0)

    def restart(self, mask: Mask, **options: Any) -> None:
        generators = [self.generators[index] for index in mask.nonzero()[0].tolist()]
        points, kicks = (
            np.empty((len(generators), len(TERRAIN_X), 2)),
            np.zeros((len(generators), 2)),
        )
        points[..., 0] = TERRAIN_X
        for row, generator in enumerate(generators):
            points[row, :, 1], kicks[row, 0] = terrain(generator), generator.uniform(-KICK, KICK)
        self.worlds.reset(mask)
        self.worlds.set_points(self.ground, points, mask)
        self.worlds[self.hull].where(mask).apply_impulse(kicks)
        self.worlds.step(where=mask)

    def advance(self, actions: NDArray[Any], live: Any) -> None:
        joints, torques = self.worlds[self.joints], MAX_TORQUE * np.minimum(abs(actions), 1.0)
        joints.motor_speed, joints.max_torque = TOP_SPEEDS * np.sign(actions), torques
        self.effort = sum(self.xp.split(torques))
        self.worlds.step()

    def _scan(self, positions: NDArray[np.float64]) -> Any:
        return self.worlds.raycast(positions[:, None], positions[:, None] + LIDAR, filter=WALKER)

    def observe(self) -> Outcome:
        xp, joints, state = (
            self.xp,
            self.worlds[self.joints],
            np.asarray(self.worlds[self.hull].state),
        )
        positions, (x, _, angle, speed_x, speed_y, spin) = state[:, :2], xp.split(state)
        fallen, *feet = xp.split(self.worlds[self.hull_and_shins].touching)
        spin = spin * (2 / FPS)
        u, v = speed_x * (0.3 * WIDTH / FPS), speed_y * (0.3 * HEIGHT / FPS)

        observation = np.empty((len(positions), 24), np.float32)
        observation[:, :4], observation[:, FEET] = xp.join(angle, spin, u, v), xp.join(*feet)
        observation[:, JOINT_ANGLES] = np.asarray(joints.angle) + ANGLE_OFFSETS
        observation[:, JOINT_ANGLES + 1] = np.asarray(joints.speed) / TOP_SPEEDS
        observation[:, 14:] = np.minimum(self._scan(positions).fractions, 1.0)

        before, self.potential = self.potential, 130 * PIXEL * x - 5 * abs(angle)
        lost = fallen | (x < 0)
        reward = xp.where(lost, -100.0, self.potential - before - 0.00035 * self.effort)
        return Outcome(observation, reward, lost | (x > FINISH), {})

    def frames(self) -> list[NDArray[np.uint8]]:
        from carom.envs.scenery import picture

        positions, frames = np.asarray(self.worlds[self.hull].position), []
        for index, (start, ends) in enumerate(
            zip(positions, self._scan(positions).points, strict=True)
        ):
            world, rays = self.worlds.copy(index), [(start, end) for end in ends]
            flags = [(3 * SPACING, GROUND_HEIGHT), world.bodies[0].shapes[0].pieces[-9].vertices[0]]
            frames.append(picture(world, start[0] - WIDTH / 5, flags, rays=rays))
        return frames


class BipedalWalker(TaskEnv):
    """`carom/BipedalWalker-v0`."""

    task_type = Walker


class BipedalWalkerVector(TaskVectorEnv):
    """Many of `BipedalWalker`, in one batch."""

    task_type = Walker
