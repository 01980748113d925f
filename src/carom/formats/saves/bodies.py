"""Bodies in a save."""

import math
from typing import Any

from carom import checks
from carom.api import persistence
from carom.api.body import Body
from carom.api.world import World
from carom.engine.state.tuning import RUNAWAY_DISTANCE
from carom.formats.node import Node
from carom.formats.saves import keys
from carom.formats.saves.values import Reader, Writer, check_data
from carom.geometry import ranges
from carom.geometry.vec2 import ZERO
from carom.host.body_def import HEAVIEST, LIGHTEST

# What is left out of a body has these values. They are the format's, and must never change.
_ARGUMENTS: dict[str, Any] = {
    "kind": "dynamic",
    "angle": 0.0,
    "velocity": ZERO,
    "angular_velocity": 0.0,
    "material": None,
    "mass": None,
    "linear_damping": 0.0,
    "angular_damping": 0.0,
    "gravity_scale": 1.0,
    "fixed_rotation": False,
    "max_speed": None,
    "look": None,
    "name": None,
    "enabled": True,
}
_STATE: dict[str, Any] = {
    "shapes": (),
    "position": ZERO,
    "inertia_per_mass": None,
    "local_center": None,
    "asleep": False,
    "force": ZERO,  # for each step of the next `step` or `advance`
    "torque": 0.0,
    "brief_force": ZERO,  # for one step
    "brief_torque": 0.0,
    "target": None,  # of move_to
    "target_angle": None,
    "steered": False,  # its velocity came from move_to, and so ends with the next step
}
_DEFAULTS = {name: repr(value) for name, value in (_ARGUMENTS | _STATE).items()}


def write_body(body: Body, writer: Writer) -> dict[str, Any]:
    details, state = persistence.body_state(body)
    own = {name: getattr(details, name) for name in ("shapes", "material", "look", "kind", "mass")}
    own |= {"fixed_rotation": details.fixed_rotation, "name": details.name}
    values = {
        **{name: getattr(body, name) for name in _ARGUMENTS if name not in own},
        **own,
        "position": body.position,
        "asleep": body.asleep,
        **keys.to_keys(keys.BODY, state._asdict()),
    }
    # Comparing as text tells 0 from -0.
    kept = {k: v for k, v in values.items() if k == "shapes" or repr(v) != _DEFAULTS[k]}
    data = {} if details.data is None else {"data": check_data(body, details.data)}
    return writer.table(kept) | data


def read_body(node: Node, reader: Reader, world: World) -> Body:
    """All but its sleep, which whatever is added later could disturb."""
    given = reader.table(node, "data")
    state = {name: given.pop(name, default) for name, default in _STATE.items()}
    position = checks.pair("position", state["position"])
    distance = max(map(abs, position))
    if distance > 1e6 * RUNAWAY_DISTANCE:
        raise ValueError(f"position is too far away: {position}")
    far = distance > ranges.MAX_COORDINATE  # A body can fly to where none can be put.
    body = world.add_body(
        *state["shapes"],
        position=(0, RUNAWAY_DISTANCE**0.5) if far else position,
        data=node.table().get("data"),
        **(_ARGUMENTS | given),
    )
    if far:
        persistence.place_anywhere(body, position)
    persistence.restore_body(body, _checked(state))
    return body


def _checked(state: dict[str, Any]) -> persistence.BodyState:
    """All but the target, which `move_to` checks."""
    if state["inertia_per_mass"] is not None:
        state["inertia_per_mass"] = gyration = checks.positive(
            "inertia_per_mass", state["inertia_per_mass"]
        )
        if abs(math.log(gyration)) > math.log(HEAVIEST / LIGHTEST):
            raise ValueError(f"inertia_per_mass is out of range: {gyration}")
    if state["local_center"] is not None:
        state["local_center"] = ranges.point("local_center", state["local_center"])
    state["steered"] = checks.flag("steered", state["steered"])
    for prefix in ("", "brief_"):
        state[f"{prefix}force"] = checks.pair("force", state[f"{prefix}force"])
        state[f"{prefix}torque"] = checks.number("torque", state[f"{prefix}torque"])
    return persistence.BodyState(**keys.to_fields(keys.BODY, state))
