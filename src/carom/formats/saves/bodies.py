"""Bodies in a save."""

import math
from typing import Any

from carom import checks
from carom.api.body import Body
from carom.api.world import World
from carom.engine.edits import motion
from carom.engine.state.tuning import RUNAWAY_DISTANCE
from carom.formats.node import Node
from carom.formats.saves.values import Reader, Writer, check_data
from carom.geometry import ranges
from carom.geometry.vec2 import ZERO, Vec2
from carom.host import body_def
from carom.host.body_rows import AT, rebuild, scaled_details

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
    details, rows, slot = scaled_details(body), body._core.rows, body._slot
    own = {name: getattr(details, name) for name in ("shapes", "material", "look", "kind", "mass")}
    own |= {"fixed_rotation": details.fixed_rotation, "name": details.name}
    values = {
        **{name: getattr(body, name) for name in _ARGUMENTS if name not in own},
        **own,
        "position": body.position,
        "inertia_per_mass": details.gyration,
        "local_center": details.center,
        "asleep": body.asleep,
        "steered": bool(rows["velocity_from_target"][slot]),
    }
    if rows["has_force"][slot]:
        values |= {
            "force": body._vector(AT["force"]),
            "brief_force": body._vector(AT["step_force"]),
        }
        values |= {"torque": body._number("torque"), "brief_torque": body._number("step_torque")}
    if rows["has_target"][slot]:
        values |= {"target": body._vector(AT["target"])}
        values |= {"target_angle": body._number("target_angle")}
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
        body._teleport(position, body.angle)
    _read_balance(body, state["inertia_per_mass"], state["local_center"])
    if state["target"] is not None:
        body.move_to(state["target"], state["target_angle"])
    core = body._core
    if checks.flag("steered", state["steered"]):
        core.rows["velocity_from_target"][body._slot] = True
    for prefix, brief in ("", False), ("brief_", True):
        x, y = checks.pair("force", state[f"{prefix}force"])
        torque = checks.number("torque", state[f"{prefix}torque"])
        if x or y or torque:
            motion.add_force(core.state, body._slot, x, y, torque, brief)
            core.has_forces = True
    return body


def _read_balance(body: Body, gyration: Any, center: Any) -> None:
    if gyration is not None:
        gyration = checks.positive("inertia_per_mass", gyration)
        if abs(math.log(gyration)) > math.log(body_def.HEAVIEST / body_def.LIGHTEST):
            raise ValueError(f"inertia_per_mass is out of range: {gyration}")
    if center is not None:
        center = Vec2(*ranges.point("local_center", center))
    if gyration is not None or center is not None:
        rebuild(body, gyration=gyration, center=center)
