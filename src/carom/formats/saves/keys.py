"""The engine's name for each key of a save that is not a public argument.

The keys are the format's and never change. The fields are free to.
"""

from collections.abc import Mapping
from typing import Any

CLOCK = {  # `persistence.Clock`
    "time": "time",
    "steps": "steps",
    "speed": "speed",
    "backlog": "accumulator",
    "dropped_time": "dropped_time",
    "emitters": "emitters_made",
}
BODY = {  # `persistence.BodyState`
    "inertia_per_mass": "gyration",
    "local_center": "center",
    "steered": "velocity_from_target",
    "force": "force",
    "brief_force": "step_force",
    "torque": "torque",
    "brief_torque": "step_torque",
    "target": "target",
    "target_angle": "target_angle",
}
JOINT = {  # `JointDef`
    "a": "a",
    "b": "b",
    "local_a": "local_a",
    "local_b": "local_b",
    "reference": "reference",
    "broken": "broken",
}
CHARACTER = {  # `CharacterRow`
    "normal": "normal",
    "flight": "external_velocity",
    "center": "center",
    "velocity": "velocity",
    "balked": "blocked",
    "ceiling": "ceiling",
    "placed": "teleported",
    "air_time": "air_time",
    "wall": "wall",
    "skid": "skid",
    "climbing": "climbing",
    "climb_velocity": "climb_velocity",
}
EMITTER = {  # `EmitterRow`
    "owed": "emit_accumulator",
    "stream": "rng_stream",
    "born": "emitted_count",
}
PARTICLES = {  # an emitter's `Particle`
    "positions": "position",
    "velocities": "velocity",
    "ages": "age",
    "lifetimes": "lifetime",
}
SOFT_MODEL = {  # `soft_model.Model`
    "positions": "positions",
    "velocities": "velocities",
    "rest": "rest",
    "areas": "areas",
    "fills": "rest_area_scales",
    "links": "links",
    "aspects": "width_ratios",
    "whole": "intact",
    "triangles": "triangles",
}


def to_keys(names: Mapping[str, str], fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: fields[field] for key, field in names.items()}


def to_fields(names: Mapping[str, str], values: Mapping[str, Any]) -> dict[str, Any]:
    return {field: values[key] for key, field in names.items()}
