"""Disabling a body with its joints, and enabling them again."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from carom.engine.edits import enabling
from carom.host.interrupts import Uninterrupted
from carom.host.startup import prepare

if TYPE_CHECKING:
    from carom.api.body import Body
    from carom.api.joints.base import Joint

_KERNELS = (
    *(enabling.disable_body, enabling.enable_body),
    *(enabling.suspend_joint, enabling.resume_joint, enabling.relink_joints),
)


def _joints_of(body: Body) -> list[Joint]:
    """Those that are not broken, in order of creation."""
    joints = [x for x in body._core.dependents.get(body, ()) if x._table == "joints.rows"]
    return [joint for joint in cast("list[Joint]", joints) if not joint.broken]


def is_suspended(joint: Joint) -> bool:
    return any(body is not None and not body._details.enabled for body in joint._details[:2])


def _resume_joints(body: Body) -> None:
    """Lists keep the order of creation, which a save that is loaded will give them too."""
    core, resumed = body._core, [j for j in _joints_of(body) if not is_suspended(j)]
    for joint in resumed:
        enabling.resume_joint(core.state, joint._slot)
    for end in {end for joint in resumed for end in joint._details[:2] if end is not None}:
        slots = [joint._slot for joint in _joints_of(end)]
        core.memory.resize("io.body_ids", len(slots))[:] = slots
        enabling.relink_joints(core.state, end._slot)
    for joint in resumed:
        joint._write(core, joint._slot)


def set_enabled(body: Body, enabled: bool) -> None:
    core = body._core
    prepare(_KERNELS)
    with core.lock, Uninterrupted():
        if body._live_details.enabled == enabled:
            return
        body._details = body._details._replace(enabled=enabled)
        if enabled:
            enabling.enable_body(core.state, body._slot)
            _resume_joints(body)
        else:
            for joint in _joints_of(body):
                enabling.suspend_joint(core.state, joint._slot)
            enabling.disable_body(core.state, body._slot)
        core.events.note_edit(core)
        core.revision += 1
