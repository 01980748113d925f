"""Gravitating bodies with G = 1, run by Carom or by REBOUND through one interface."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from .engines import Array

THETA = 0.5


@dataclass(frozen=True)
class System:
    positions: Array
    velocities: Array
    masses: Array
    dt: float
    softening: float = 0.0


def figure_eight() -> System:
    """Chenciner and Montgomery's orbit, with Simó's values, at 1,000 steps a period."""
    x, v = np.array((0.97000436, -0.24308753)), np.array((-0.93240737, -0.86473146))
    return System(
        np.array([x, -x, 0 * x]), np.array([-v / 2, -v / 2, v]), np.ones(3), 6.32591398e-3
    )


def kepler() -> System:
    """An orbit of eccentricity 0.5 from its nearest point, at 1,000 steps a turn."""
    velocities = np.array([(0, -0.001), (0, 0.999)]) * math.sqrt(3)
    return System(
        np.array([(0, 0), (0.5, 0)]), velocities, np.array([0.999, 0.001]), math.tau / 1000
    )


def disc(count: int) -> System:
    """An even, turning disc of unit mass and radius."""
    random = np.random.default_rng(0)
    radii, angles = np.sqrt(random.random(count)), random.uniform(0, math.tau, count)
    positions = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return System(positions, positions[:, ::-1] * (-1, 1), np.full(count, 1 / count), 1e-3, 0.01)


class Carom:
    def __init__(self, system: System, world=None) -> None:
        import carom

        self.world = world or carom.World((0, 0), sleep=False, threads=1)
        self.world.dt = system.dt
        self.world.add(carom.MutualGravity(1, softening=system.softening, theta=THETA))
        self.group = self.world.add_bodies(
            carom.Circle(0.001, filter=carom.Filter(mask=0)),
            system.positions,
            velocities=system.velocities,
            masses=system.masses,
        )

    def run(self, steps: int) -> None:
        for _ in range(steps):
            self.world.step()

    def state(self) -> tuple[Array, Array]:
        return self.group.positions, self.group.velocities


class Rebound:
    """Its leapfrog, with direct summation for a few bodies and its tree for many."""

    def __init__(self, system: System) -> None:
        import rebound

        self.simulation = simulation = rebound.Simulation()
        simulation.integrator = "leapfrog"
        simulation.dt, simulation.softening = system.dt, system.softening
        if len(system.masses) > 100:
            simulation.root_size = 8.0
            simulation.gravity, simulation.opening_angle2 = "tree", THETA**2
        for (x, y), (vx, vy), m in zip(
            system.positions, system.velocities, system.masses, strict=True
        ):
            simulation.add(m=m, x=x, y=y, vx=vx, vy=vy)

    def run(self, steps: int) -> None:
        self.simulation.steps(steps)

    def state(self) -> tuple[Array, Array]:
        positions, velocities = np.empty((2, self.simulation.N, 3))
        self.simulation.serialize_particle_data(xyz=positions, vxvyvz=velocities)
        return positions[:, :2], velocities[:, :2]


def energy_errors(start, system: System, steps: int) -> Array:
    """The relative error of the total energy after each step of `start(system)`."""
    runner, states = start(system), [(system.positions, system.velocities)]
    for _ in range(steps):
        runner.run(1)
        states.append(runner.state())
    x, v = np.array(states).swapaxes(0, 1)
    (i, j), masses = np.triu_indices(x.shape[1], 1), system.masses
    potential = masses[i] * masses[j] / np.linalg.norm(x[:, i] - x[:, j], axis=2)
    energy = (v**2).sum(axis=2) @ masses / 2 - potential.sum(axis=1)
    return np.abs(energy[1:] / energy[0] - 1)


def force_errors(start, system: System) -> Array:
    """Each body's relative error against the direct sum, from one step that begins at rest."""
    runner = start(replace(system, velocities=0 * system.velocities))
    runner.run(1)
    positions, velocities = runner.state()
    exact = np.empty_like(positions)
    for index, position in enumerate(system.positions):
        offsets = system.positions - position
        squares = np.einsum("ij,ij->i", offsets, offsets) + system.softening**2
        squares[index] = np.inf
        exact[index] = (system.masses / (squares * np.sqrt(squares))) @ offsets
    return np.hypot(*(velocities / system.dt - exact).T) / np.hypot(*exact.T)
