"""`Fluid`: water, oil, honey and the like."""

from __future__ import annotations

import inspect
from typing import Any, NamedTuple, Never

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import checks
from carom.api.bodies import column
from carom.engine.fluids.filling import remove_overlapping
from carom.engine.fluids.rigid_coupling import apply_fluid_loads
from carom.engine.fluids.step import FARTHEST, FASTEST, step_fluids
from carom.engine.forces.on_fluids import apply_fields_to_fluids, explode_fluids
from carom.engine.state.records import NONE
from carom.geometry.lattice import corners, holds, lattice
from carom.geometry.look import Look
from carom.geometry.material import Filter
from carom.geometry.shape import Shape
from carom.geometry.vec2 import ZERO, Vec2, VecLike
from carom.host.core import Core
from carom.host.handle import Handle
from carom.host.regions import add_rows

MAX_PARTICLES = 2_000_000
"""In all the fluids of one world."""
WIDEST_RATIO = 4
"""Between the spacings of two fluids in one world."""
THICKEST = 10_000
"""The most viscosity, over the square of the spacing."""
_ANYTHING = Filter()


class FluidDef(NamedTuple):
    region: Shape | None
    spacing: float
    density: float
    viscosity: float
    velocity: Vec2
    filter: Filter
    look: Look | None


def _within(name: str, value: object, low: float, high: float) -> float:
    result = checks.positive(name, value)
    if not low <= result <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {result:g}")
    return result


def _bounded(name: str, values: Any, most: float) -> Any:
    if np.abs(values).sum(axis=-1).max(initial=0) >= most:
        raise ValueError(f"{name} must be within ±{most / 2:g} on each axis")
    return values


def _check_viscosity(value: object, spacing: float) -> float:
    result, most = checks.non_negative("viscosity", value), THICKEST * spacing**2
    if result > most:
        raise ValueError(f"viscosity must be at most {most:g} at this spacing, not {result:g}")
    return result


def _check_region(region: object) -> Shape:
    if not isinstance(region, Shape):
        raise TypeError(f"region must be a shape, not {checks.shown(region)}")
    if region.area == 0:
        raise ValueError(f"region must have an area, which {checks.shown(region)} has not")
    return region


def _check_count(count: float, spacing: float) -> None:
    if count > MAX_PARTICLES:
        raise ValueError(
            f"a spacing of {spacing:g} would make about {count:,.0f} particles, and the limit is "
            f"{MAX_PARTICLES:,} in a world; use a larger spacing or a smaller region"
        )


def _sites(region: object, spacing: float, y_down: bool, present: int) -> NDArray[np.float64]:
    region = _check_region(region)
    low, high = _bounded("region", np.array(corners(region)), FARTHEST)
    _check_count(present + max(region.area / spacing, *(high - low)) / spacing, spacing)
    sites = lattice(region, spacing, y_down)
    if not len(sites):
        raise ValueError(f"region is too small to hold a particle at a spacing of {spacing:g}")
    return sites


class Fluid(Handle):
    """A liquid that keeps its volume, and pushes and is pushed by bodies. Pass it to `world.add`.

    Args:
        region: A shape, in world coordinates, to fill wherever there is no solid or other fluid.
            None starts it empty, to be poured.
        spacing: The distance between particles. Halving it makes four times as many.
        density: Mass per square world unit. Bodies have 1 by default, and so float.
        viscosity: Kinematic viscosity, in square world units a second. Zero is as runny as water.
            In metres, 0.02 looks like oil and 0.5 like honey.
        velocity: That of the first particles.
        filter: Which shapes and other fluids it collides with.
        look: How it is drawn.

    >>> from carom import Box, World
    >>> world = World()
    >>> _ = world.add_walls((0, 0), (2, 2))
    >>> water = world.add(Fluid(Box(2, 1, (1, 0.5)), 0.1))
    >>> len(water)
    200
    """

    __slots__ = ()
    _kernels = (
        apply_fluid_loads,
        apply_fields_to_fluids,
        step_fluids,
        remove_overlapping,
        explode_fluids,
    )
    _table = "fluids.materials"
    _details: FluidDef

    def __init__(
        self,
        region: Shape | None,
        spacing: float,
        *,
        density: float = 2.0,
        viscosity: float = 0.0,
        velocity: VecLike = ZERO,
        filter: Filter = _ANYTHING,
        look: Look | None = None,
        **unknown: Never,
    ) -> None:
        for word in unknown:
            raise checks.unknown_keyword("Fluid", word, inspect.signature(Fluid).parameters)
        self._slot = NONE
        spacing = _within("spacing", spacing, 1e-4, 1e4)
        if region is not None:
            _sites(region, spacing, False, 0)  # only to refuse a bad region at once
        self._details = FluidDef(
            region,
            spacing,
            _within("density", density, 1e-9, 1e9),
            _check_viscosity(viscosity, spacing),
            Vec2(*_bounded("velocity", checks.pair("velocity", velocity), FASTEST)),
            checks.instance("filter", filter, Filter),
            None if look is None else checks.instance("look", look, Look),
        )

    def __repr__(self) -> str:
        size = f"{len(self)} particles at " if self._slot else ""
        return f"<Fluid of {size}spacing {self.spacing:g}>"

    def _enter(self, core: Core) -> int:
        details, memory = self._details, core.memory
        spacings = memory.rows("fluids.materials")["spacing"].tolist()
        for other in filter(None, spacings):
            if max(other / details.spacing, details.spacing / other) > WIDEST_RATIO * (1 + 1e-9):
                raise ValueError(
                    f"spacing must be within {WIDEST_RATIO} times that of the world's other "
                    f"fluids, but it is {details.spacing:g} and one of them has {other:g}"
                )
        sites = np.empty((0, 2))
        if details.region is not None:
            present = memory.count("fluids.particles")
            sites = _sites(details.region, details.spacing, core.y_down, present)
        row = [*spacings, 0].index(0)  # the first free row, or else a new one
        memory.resize("fluids.materials", max(row + 1, len(spacings)))
        self._write_material(core, row)
        self._fill(core, row, sites, details.velocity)
        return row + 1

    def _leave(self) -> None:
        self.drain()
        self._core.memory.rows("fluids.materials")["spacing"][self._slot - 1] = 0

    def _write_material(self, core: Core, row: int) -> None:
        details, materials = self._details, core.memory.rows("fluids.materials")
        bits = np.array([details.filter.category, details.filter.mask], np.uint64).view(np.int64)
        materials[row] = (details.spacing, details.viscosity, *bits, details.filter.group)

    def _append(self, core: Core, row: int, positions: ArrayLike, velocities: ArrayLike) -> None:
        positions = np.asarray(positions)
        new = add_rows(core, "fluids.particles", len(positions))
        new["position"], new["velocity"], new["fluid"] = positions, velocities, row
        new["mass"], new["radius"] = self.density * self.spacing**2, self.spacing / 2
        if len(new):  # until it has been measured, expect the pressure of water this deep
            fields = core.memory.fields
            gravity = np.clip(fields["gravity"], -1e30, 1e30)
            rate_sq = np.ptp(positions @ gravity) / self.spacing**2
            fields["fluids"]["pressure_rate_sq"] = max(
                fields["fluids"]["pressure_rate_sq"], rate_sq
            )

    def _fill(self, core: Core, row: int, sites: NDArray[np.float64], velocity: Any) -> int:
        first = core.memory.count("fluids.particles")
        if len(sites):
            self._append(core, row, sites, velocity)
            remove_overlapping(core.state, first)
        return core.memory.count("fluids.particles") - first

    def _own(self) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """All the world's fluid particles, and which are ours. Hold the lock."""
        particles = self._live_core().memory.rows("fluids.particles")
        return particles, particles["fluid"] == self._slot - 1

    def _read(self, field: str) -> NDArray[np.float64]:
        with self._live_core().read_lock:
            particles, own = self._own()
            return column(np.compress(own, particles[field], axis=0).astype(np.float64, copy=False))

    def _write(self, field: str, name: str, values: ArrayLike, most: float) -> None:
        with self._live_core().lock:
            particles, own = self._own()
            particles[field][own] = _bounded(name, checks.pairs(name, values, int(own.sum())), most)

    def _change(self, **changes: Any) -> None:
        if self.removed:
            self._raise_removed()
        self._details = self._details._replace(**changes)
        if self._slot:
            with self._core.lock:
                self._write_material(self._core, self._slot - 1)
                particles, own = self._own()
                particles["mass"][own] = self.density * self.spacing**2

    def _keep_inside(self, old: NDArray[np.float64], new: NDArray[np.float64]) -> None:
        """Shift, and if need be squeeze, what was between two corners to between two others."""
        particles, own = self._own()
        own &= ((particles["position"] >= old[0]) & (particles["position"] <= old[1])).all(axis=1)
        points, margin = particles["position"][own], np.minimum(self.spacing, new[1] - new[0]) / 4
        if len(points):
            least, span = points.min(axis=0), np.ptp(points, axis=0)
            fitted = np.minimum(span, new[1] - new[0] - 2 * margin)
            start = np.clip(least, new[0] + margin, new[1] - margin - fitted)
            particles["position"][own] = start + (points - least) * (
                fitted / np.maximum(span, 1e-300)
            )

    def _set_particles(self, positions: ArrayLike, velocities: ArrayLike) -> None:
        """Replace all its particles with just these, as when a save is opened."""
        places = _bounded("positions", checks.pairs("positions", positions), FARTHEST)
        speeds = _bounded(
            "velocities", checks.pairs("velocities", velocities, len(places)), FASTEST
        )
        with self._live_core().lock:
            _check_count(int((~self._own()[1]).sum()) + len(places), self.spacing)
            self.drain()
            self._append(self._core, self._slot - 1, places, speeds)

    def pour(self, region: Shape, velocity: VecLike = ZERO) -> int:
        """Fill what is empty of a region, and return how many particles that made.

        Call it at every step for a steady stream, as wide as the region.
        """
        velocity = _bounded("velocity", checks.pair("velocity", velocity), FASTEST)
        core = self._live_core()
        with core.lock:
            sites = _sites(region, self.spacing, core.y_down, len(self._own()[0]))
            return self._fill(core, self._slot - 1, sites, velocity)

    def drain(self, region: Shape | None = None) -> int:
        """Remove its particles in a region, or all of them, and return how many there were."""
        core = self._live_core()
        with core.lock:
            particles, drained = self._own()
            if region is not None:
                drained &= holds(_check_region(region), particles["position"])
            elif drained.any():
                core.memory.resize("fluids.loads", 0)
            if drained.any():
                kept = particles[~drained]
                core.memory.resize("fluids.particles", len(kept))[:] = kept
                if not len(kept):
                    core.memory.resize("fluids.loads", 0)
            return int(drained.sum())

    def __len__(self) -> int:
        """The number of its particles."""
        with self._live_core().read_lock:
            return int(self._own()[1].sum())

    def __bool__(self) -> bool:
        return True

    @property
    def positions(self) -> NDArray[np.float64]:
        """Those of its particles, oldest first, in an array of shape (n, 2)."""
        return self._read("position")

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._write("position", "positions", values, FARTHEST)

    @property
    def interpolated_positions(self) -> NDArray[np.float64]:
        """Where to draw its particles after `advance`."""
        with self._live_core().read_lock:
            behind = (1 - self._core.interpolation_alpha) * self._core.dt
            return column(self.positions - self.velocities * behind)

    @property
    def velocities(self) -> NDArray[np.float64]:
        """Those of its particles, in an array of shape (n, 2)."""
        return self._read("velocity")

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._write("velocity", "velocities", values, FASTEST)

    @property
    def area(self) -> float:
        """How much of it there is: the square of the spacing for each particle."""
        return len(self) * self.spacing**2

    @property
    def mass(self) -> float:
        """That of all its particles."""
        return self.area * self.density

    @property
    def region(self) -> Shape | None:
        """What it filled when it was added."""
        return self._details.region

    @property
    def velocity(self) -> Vec2:
        """What its first particles started with."""
        return self._details.velocity

    @property
    def spacing(self) -> float:
        """The distance between its particles."""
        return self._details.spacing

    @property
    def density(self) -> float:
        """Mass per square world unit."""
        return self._details.density

    @density.setter
    def density(self, value: float) -> None:
        self._change(density=_within("density", value, 1e-9, 1e9))

    @property
    def viscosity(self) -> float:
        """Kinematic viscosity, in square world units a second."""
        return self._details.viscosity

    @viscosity.setter
    def viscosity(self, value: float) -> None:
        self._change(viscosity=_check_viscosity(value, self.spacing))

    @property
    def filter(self) -> Filter:
        """Which shapes and other fluids it collides with."""
        return self._details.filter

    @filter.setter
    def filter(self, value: Filter) -> None:
        self._change(filter=checks.instance("filter", value, Filter))

    @property
    def look(self) -> Look | None:
        """How it is drawn."""
        return self._details.look

    @look.setter
    def look(self, value: Look | None) -> None:
        self._change(look=None if value is None else checks.instance("look", value, Look))
