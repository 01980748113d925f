"""Reading and changing every body at once, where a loop over handles would drop a frame."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from carom.api.world import World
from carom.engine.edits.materials import remix_materials
from carom.engine.state.records import DYNAMIC
from carom.geometry.look import Look
from carom.geometry.material import Material
from carom.geometry.shapes import Shape
from carom.host.body_def import Makeup
from carom.host.startup import prepare

_MATERIAL = Makeup._fields.index("material")


def outfits(world: World) -> tuple[list[tuple[Shape, ...]], list[Look | None], list[str]]:
    """The `shapes`, `look` and `kind` of each of `world.bodies`."""
    with world._core.lock:
        makeups = [b._makeup if b._details.unsized else b._details for b in world._core.bodies]
    return [m.shapes for m in makeups], [m.look for m in makeups], [m.kind for m in makeups]


def resurface(world: World, name: Literal["friction", "restitution"], value: float) -> None:
    """Do what assigning each body its material with one value changed would do."""
    prepare((remix_materials,))
    core = world._core
    with core.lock:
        bodies = list(core.bodies)
        makeups: list[Makeup] = [body._details for body in bodies]
        # By identity, since hashing a material is slow. Bodies mostly share a few.
        olds = {id(makeup.material): makeup.material for makeup in makeups}
        shared: dict[Material, Material] = {}
        news = {}
        for key, old in olds.items():
            new = Material(**{word: getattr(old, word) for word in old._arguments} | {name: value})
            news[key] = (shared.setdefault(new, new),)
        for body, makeup in zip(bodies, makeups, strict=True):
            # This is `makeup._replace(material=...)`, without its cost for each body.
            fields = makeup[:_MATERIAL] + news[id(makeup.material)] + makeup[_MATERIAL + 1 :]
            body._details = tuple.__new__(Makeup, fields)
        rows = core.memory.rows("shapes")
        sources = core.shape_by_row[: len(rows)].tolist()
        rows[name][[shape is not None and shape.material is None for shape in sources]] = value
        remix_materials(core.state)


def potential_energy(world: World, zero: tuple[float, float]) -> float:
    """The work that the world's gravity would do if every dynamic body moved to `zero`."""
    core = world._core
    with core.lock:
        rows = core.memory.rows("bodies")
        weights = np.where(rows["kind"] == DYNAMIC, rows["mass"], 0.0) * rows["gravity_scale"]
        drops: NDArray[np.float64] = np.subtract(zero, rows["pose"]["center"]) @ world.gravity
    return float((weights * drops).sum())
