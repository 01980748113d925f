"""Tells when the last step's islands and seating still hold, as in a stack or a net they mostly do.

Both follow from which bodies are awake and which contacts and joints are solved, so a hash of those
stands for them. Keeping a plan changes no result.
"""

from carom.native.kernel import inline, kernel
from carom.state.world import State

_ODD = 0x5851_F42D_4C95_7F2D


@inline
def _mix(mark: int, number: int) -> int:
    mark = (mark + number) * _ODD
    return mark ^ (mark >> 32)


@inline
def has_plan(world: State) -> bool:
    return len(world.plan) > 0


@inline
def keep_plan(world: State, mark: int) -> None:
    world.plan.resize(1)
    world.plan[0] = mark


@kernel
def check_plan(world: State) -> int:
    """Forget the plan unless it still holds. Returns the mark of this step's."""
    if len(world.solved) == 0 and world.joints.count == 0:
        world.plan.resize(0)
        return 0
    mark = _mix(len(world.bodies), world.joints.count << 32)
    for slot in world.awake:
        mark = _mix(mark, slot)
    for contact in world.solved:
        sort = contact.group << 2 | contact.anchored << 1 | contact.rolling
        mark = _mix(mark, _mix(contact.contact << 32 | sort, 0) + (contact.a << 32 | contact.b))
    if has_plan(world) and world.plan[0] != mark:
        world.plan.resize(0)
    return mark
