"""Land between the flags, on as little fuel as will do.

The sizes, observations, rewards and endings are those of Gymnasium's `LunarLander-v3`, by Oleg
Klimov. It measures lengths in pixels, at 30 to the metre.
"""

from __future__ import annotations

import math
from typing import Any, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from carom import Box, Chain, Filter, Hinge, Look, Material, Polygon, Vec2, World, checks
from carom.envs.single import TaskEnv
from carom.envs.task import Mask, Outcome, Task
from carom.envs.vector import TaskVectorEnv

PIXEL, FPS = 1 / 30, 50
WIDTH, HEIGHT = 600 * PIXEL, 400 * PIXEL
HULL = np.array([(-14, 17), (-17, 0), (-17, -10), (17, -10), (17, 0), (14, 17)]) * PIXEL
TERRAIN_X = np.linspace(0, WIDTH, 11)
PAD_HEIGHT = HEIGHT / 4
LANDED_HEIGHT = PAD_HEIGHT + 18 * PIXEL
CLEAR_HEIGHT = HEIGHT / 2 + 1.2
"""From above this, a leg cannot reach the highest terrain."""
MAIN_POWER, SIDE_POWER = 13.0, 0.6
"""An engine's impulse for each metre from the hull's origin to its nozzle."""
KICK = 1000 / FPS
"""The largest impulse at the start, along each axis."""
KICK_POINT = (WIDTH / 2, HEIGHT + 0.1194)
"""It is 12 mm above the hull's centre of mass, which gives the spin that the original's has."""
IN_FLIGHT, ON_GROUND = 1, 16
"""The most sub-steps. The legs are light, and hard to solve only while they bear the hull."""
REST_SPEED, REST_SPIN, REST_STEPS = 0.01, math.radians(2), FPS // 2
"""It has landed when Box2D would put it to sleep."""
NOISE_BLOCK = 128
"""For how many steps a copy draws its engines' noise at a time."""
LIMITS = np.array([2.5, 2.5, 10, 10, 2 * math.pi, 10, 1, 1], np.float32)


def half_step_of_fall(gravity: float) -> float:
    """Box2D's velocities in flight are means over the step, which lag the true ones by this."""
    return gravity / (2 * FPS)


def build(gravity: float) -> World:
    """Its bodies are the terrain, the hull, and the right and left legs."""
    world = World((0, gravity), dt=1 / FPS, max_substeps=IN_FLIGHT, sleep=False)
    flat = [(x, PAD_HEIGHT) for x in TERRAIN_X]
    world.add_body(Chain(flat), kind="static", material=Material(friction=0.1))
    craft, origin = Filter(group=-1), Vec2(WIDTH / 2, HEIGHT + 0.006)
    hull = world.add_body(
        Polygon(HULL, filter=craft),
        position=origin,
        material=Material(density=5, friction=0.1),
        look=Look(color=(171, 130, 255)),
    )
    # The original throws its joints together in its first two steps. This is how they come out.
    for side in (1, -1):
        angle = 0.495 * side
        leg = world.add_body(
            Box(4 * PIXEL, 16 * PIXEL, filter=craft),
            position=origin + (Vec2(20 * side, -18) * PIXEL).rotated(angle),
            angle=angle,
            material=Material(friction=0.2),
            look=Look(color=(125, 142, 180)),
        )
        limits, speed = sorted([0.35 * side, 0.85 * side]), -0.3 * side
        world.add(
            Hinge(leg, hull, origin, angle=angle, limits=limits, motor_speed=speed, max_torque=40)
        )
    world.bodies.dynamic.velocities = 0, half_step_of_fall(gravity)
    return world


def terrain(draws: NDArray[np.float64]) -> NDArray[np.float64]:
    """The points of each copy's terrain, from 12 numbers in [0, 1) for each."""
    heights = draws * (HEIGHT / 2)
    heights[:, 3:8] = PAD_HEIGHT
    ring = np.concatenate([heights[:, -1:], heights], axis=1)
    points = np.empty((len(draws), len(TERRAIN_X), 2))
    points[..., 0], points[..., 1] = TERRAIN_X, 0.33 * (ring[:, :-2] + ring[:, 1:-1] + ring[:, 2:])
    return points


class Lander(Task):
    """The arguments are the original's.

    Args:
        continuous: Whether an action is two throttles, and not one of four choices.
        gravity: From -12 to 0.
        enable_wind: Whether gusts push and twist the lander while it flies.
        wind_power: Their greatest force.
        turbulence_power: Their greatest torque.
    """

    fps = FPS

    def __init__(
        self,
        n: int | None,
        threads: int | None,
        *,
        continuous: bool = False,
        gravity: float = -10.0,
        enable_wind: bool = False,
        wind_power: float = 15.0,
        turbulence_power: float = 1.5,
    ) -> None:
        if not -12 < checks.number("gravity", gravity) < 0:
            raise ValueError(f"gravity must be between -12 and 0, not {gravity}")
        self.lag = half_step_of_fall(gravity)
        self.continuous = checks.flag("continuous", continuous)
        self.enable_wind = checks.flag("enable_wind", enable_wind)
        self.wind_power = checks.non_negative("wind_power", wind_power)
        self.turbulence_power = checks.non_negative("turbulence_power", turbulence_power)
        low = np.append(-LIMITS[:6], np.zeros(2, np.float32))
        self.observation_space = spaces.Box(low, LIMITS)
        self.action_space = spaces.Box(-1, 1, (2,)) if continuous else spaces.Discrete(4)

        world = build(gravity)
        super().__init__(world, n, threads)
        self.ground, self.hull = world.bodies[0], world.bodies[1]
        self.craft = tuple(world.bodies[1:])
        self.noise = np.zeros((len(self.worlds), NOISE_BLOCK, 2))
        self.gust_phases = np.zeros((len(self.worlds), 2))
        self.first_noise = NOISE_BLOCK * np.arange(len(self.worlds))
        self.steps = self.moved_at = self.wind_steps = self.filled(0)
        self.main = self.side = self.potential = self.filled(0.0)
        self.x = self.y = self.angle = self.flying = self.filled(0.0)  # as last observed

    def _draw_noise(self, index: int) -> None:
        self.generators[index].random(out=self.noise[index])

    def restart(self, mask: Mask, **options: Any) -> None:
        xp, worlds, chosen = self.xp, self.worlds, mask.nonzero()[0].tolist()
        draws = np.empty((len(chosen), 14))
        for row, index in zip(draws, chosen, strict=True):
            self.generators[index].random(out=row)
            if self.enable_wind:
                self.gust_phases[index] = self.generators[index].integers(-9999, 9999, 2)
            self._draw_noise(index)
        worlds.reset(mask)
        worlds.set_points(self.ground, terrain(draws[:, :12]), mask)
        worlds[self.hull].where(mask).apply_impulse((2 * draws[:, 12:] - 1) * KICK, KICK_POINT)
        worlds.step(where=mask)
        kept = xp.split(~mask)
        self.steps = xp.where(kept, self.steps, 1)
        self.moved_at, self.wind_steps = self.moved_at * kept, self.wind_steps * kept
        self.main, self.side = self.main * kept, self.side * kept

    def _throttles(self, actions: NDArray[Any]) -> tuple[Any, Any]:
        """That of the main engine, and that of the side engines with a sign for which."""
        xp, action = self.xp, self.xp.split(actions)
        if not self.continuous:
            return (action == 2) * 1.0, (action == 3) * 1.0 - (action == 1)
        main, side = xp.clip(action[0], -1.0, 1.0), xp.clip(action[1], -1.0, 1.0)
        return (main > 0) * (main + 1) / 2, (abs(side) > 0.5) * side

    def _blow(self) -> None:
        self.wind_steps = self.wind_steps + self.flying
        phases = 0.01 * (self.gust_phases + np.reshape(self.wind_steps, (-1, 1)))
        gusts = np.tanh(np.sin(2 * phases) + np.sin(math.pi * phases))
        gusts *= np.reshape(self.flying, (-1, 1))
        self.worlds[self.hull].apply_force(gusts[:, :1] * (self.wind_power, 0))
        self.worlds[self.hull].apply_torque(gusts[:, 1] * self.turbulence_power)

    def _fire(self, along: Any, across: Any) -> None:
        """Each engine pushes from its nozzle towards the hull's origin. Noise moves the nozzles."""
        xp, hull = self.xp, self.worlds[self.hull]
        sin, cos = xp.sin(self.angle), xp.cos(self.angle)
        if xp.any(self.main):
            depth, power = 4 * PIXEL + 2 * along, -MAIN_POWER * self.main
            x, y = sin * depth - cos * across, -cos * depth - sin * across
            hull.apply_impulse(xp.join(x * power, y * power), xp.join(self.x + x, self.y + y))
        if xp.any(self.side):
            reach = 3 * across + xp.where(self.side > 0, 12 * PIXEL, -12 * PIXEL)
            x, y = sin * along - cos * reach, -cos * along - sin * reach
            power = -SIDE_POWER * abs(self.side)
            # 17 and 14 are both the original's, though they are meant to be the same height.
            nozzle = xp.join(self.x + x - sin * (17 * PIXEL), self.y + y + cos * (14 * PIXEL))
            hull.apply_impulse(xp.join(x * power, y * power), nozzle)

    def advance(self, actions: NDArray[Any], live: Any) -> None:
        xp, place = self.xp, self.steps % NOISE_BLOCK
        if xp.any(spent := (place == 0) & live):
            for index in np.flatnonzero(spent).tolist():
                self._draw_noise(index)
        if self.enable_wind:
            self._blow()
        self.main, self.side = self._throttles(actions)
        if xp.any(self.main) or xp.any(self.side):
            along, across = xp.split(
                self.noise.reshape(-1, 2).take(self.first_noise + place, axis=0)
            )
            self._fire((2 * along - 1) * PIXEL, (2 * across - 1) * PIXEL)
        self.worlds.step()
        self.steps = self.steps + 1

    def observe(self) -> Outcome:
        xp = self.xp
        self.x, self.y, self.angle, speed_x, speed_y, spin = xp.split(self.worlds[self.hull].state)
        low = self.y < CLEAR_HEIGHT
        crashed, right, left = (
            xp.split(self.worlds[self.craft].touching) if xp.any(low) else [low] * 3
        )
        was_flying, self.flying = self.flying, 1 - (right | left)
        if xp.any(was_flying != self.flying):
            self.worlds.max_substeps = xp.where(self.flying, IN_FLIGHT, ON_GROUND)
        speed_y = speed_y - self.flying * self.lag
        moving = (speed_x * speed_x + speed_y * speed_y > REST_SPEED**2) | (abs(spin) > REST_SPIN)
        self.moved_at = xp.where(moving, self.steps, self.moved_at)

        x, y = (self.x - WIDTH / 2) / (WIDTH / 2), (self.y - LANDED_HEIGHT) / (HEIGHT / 2)
        u, v = speed_x * (WIDTH / 2 / FPS), speed_y * (HEIGHT / 2 / FPS)
        observation = xp.join(
            x, y, u, v, self.angle, spin * (20 / FPS), right, left, dtype=np.float32
        )
        errors = xp.sqrt(x * x + y * y) + xp.sqrt(u * u + v * v) + abs(self.angle)
        before, self.potential = self.potential, 10.0 * right + 10.0 * left - 100 * errors
        reward = self.potential - before - 0.3 * self.main - 0.03 * abs(self.side)
        lost, landed = crashed | (abs(x) >= 1), self.steps - self.moved_at >= REST_STEPS
        reward = xp.where(landed, 100.0, xp.where(lost, -100.0, reward))
        return Outcome(observation, reward, lost | landed, {})

    def frames(self) -> list[NDArray[np.uint8]]:
        from carom.envs.scenery import picture

        frames, flags = [], [(TERRAIN_X[point], 0.99 * PAD_HEIGHT) for point in (4, 6)]
        for index, (main, side) in enumerate(self.xp.join(self.main, self.side).tolist()):
            world, out = self.worlds.copy(index), -1 if side > 0 else 1
            flames = [[(-6, -10), (6, -10), (0, -10 - 26 * main)]] if main else []
            if side:
                flames.append([(14 * out, 15), (15 * out, 10), (14 * out - 16 * side, 13)])
            hull = world.bodies[1]
            placed = [[hull.to_world(Vec2(*point) * PIXEL) for point in flame] for flame in flames]
            frames.append(picture(world, 0.0, flags, flames=placed))
        return frames


class LunarLander(TaskEnv):
    """`carom/LunarLander-v0`. Its options are those of `Lander`."""

    task_type = Lander

    @property
    def continuous(self) -> bool:
        """Whether an action is two throttles. Gymnasium's heuristic pilot asks."""
        return cast(Lander, self.task).continuous


class LunarLanderVector(TaskVectorEnv):
    """Many of `LunarLander`, in one batch."""

    task_type = Lander
