"""Emitters and fluids in a save: their arguments, and arrays of their particles."""

from typing import Any

import numpy as np

from carom import checks
from carom.api import persistence
from carom.api.emitter import Emitter
from carom.api.fluid import Fluid
from carom.api.world import World
from carom.engine.state.tuning import RUNAWAY_DISTANCE
from carom.formats.kinds import Maker, arguments_of
from carom.formats.saves import keys
from carom.formats.saves.arrays import checked_array
from carom.geometry.shapes import Shape

Values = dict[str, Any]


def emitter_values(emitter: Emitter, make: Maker) -> Values:
    row, particles = persistence.emitter_rows(emitter)
    state = keys.to_keys(keys.EMITTER, row) | keys.to_keys(keys.PARTICLES, particles)
    return arguments_of(emitter, make) | state


def add_emitter(world: World, make: Maker, values: Values) -> None:
    count = len(checked_array(values, "ages", "f", None))
    arrays = {key: checked_array(values, key, "f", count, 2) for key in ("positions", "velocities")}
    arrays |= {key: checked_array(values, key, "f", count) for key in ("ages", "lifetimes")}
    checks.all_within("positions", arrays["positions"], -RUNAWAY_DISTANCE, RUNAWAY_DISTANCE)
    checks.all_within("velocities", arrays["velocities"], -1e300, 1e300)
    checks.all_within("ages", arrays["ages"], -1e18, 1e300)
    checks.all_within("lifetimes", arrays["lifetimes"], 0, np.inf)
    row = {"owed": checks.number("owed", values.pop("owed", 0))}
    checks.all_within("owed", np.array([row["owed"]]), -1e-6, 1)
    row |= {key: checks.integer(key, values.pop(key, 0), 0, 2**62) for key in ("stream", "born")}
    emitter = world.add(make(**{key: v for key, v in values.items() if key not in arrays}))
    persistence.restore_emitter(
        emitter, keys.to_fields(keys.EMITTER, row), keys.to_fields(keys.PARTICLES, arrays)
    )


def fluid_values(fluid: Fluid, make: Maker) -> Values:
    particles = {"positions": fluid.positions, "velocities": fluid.velocities}
    return arguments_of(fluid, make) | particles


def add_fluid(world: World, make: Maker, values: Values) -> None:
    """It starts empty, as its region was filled long ago."""
    positions, velocities = values.pop("positions", None), values.pop("velocities", None)
    if (region := values.pop("region", None)) is not None:
        checks.instance("region", region, Shape)
    persistence.restore_fluid(world.add(make(None, **values)), region, positions, velocities)
