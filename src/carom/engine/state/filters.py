"""The one rule for what may collide with what, for shapes, fluids and soft bodies alike."""

from carom.engine.state.records import ShapeRow
from carom.native.kernel import inline


@inline
def may_collide(
    category: int, mask: int, group: int, their_category: int, their_mask: int, their_group: int
) -> bool:
    if group != 0 and group == their_group:
        return group > 0
    return category & their_mask != 0 and their_category & mask != 0


@inline
def filters_match(a: ShapeRow, b: ShapeRow) -> bool:
    return may_collide(a.category, a.mask, a.group, b.category, b.mask, b.group)
