"""Where a map does not make plain what is solid, so that its user can be warned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from carom.formats.tiled.layer_names import Role, sounds_solid

MOSTLY = 0.75
"""A side view with ground in more of its cells than this would leave little room to play."""
SMALLEST_FLOOR = 3
"""A layer with fewer rows or columns is a strip of ground, even if it has no gap."""


@dataclass
class Tally:
    """What became of one layer's tiles, or of its objects but for points."""

    name: str
    role: Role
    things: int = 0
    marked: int = 0  # as ground, by a property
    by_name: int = 0  # solid only for the layer's name
    by_shape: int = 0  # solid only for the collision shapes on their tiles
    unmarked: int = 0  # left out, since nothing says that they are solid
    has_tiles: bool = False
    coverage: float = 0.0  # the share of its cells that hold a tile

    @property
    def is_floor(self) -> bool:
        """Whether it has no gap, as what is walked over in a view from above has none."""
        return self.coverage == 1


def doubts(tallies: Sequence[Tally], any_solid: bool) -> Iterator[str]:
    has_collision_layer = any(t.role is Role.COLLISION and t.things for t in tallies)
    has_ground = any(t.marked or t.by_name for t in tallies)
    for tally in tallies:
        if doubt := _doubt(tally, any_solid, has_ground, has_collision_layer):
            yield f"layer {tally.name!r} {doubt}"


def _doubt(tally: Tally, any_solid: bool, has_ground: bool, has_collision_layer: bool) -> str:
    if tally.by_name:
        return _of_solid(tally, has_collision_layer)
    if tally.by_shape and tally.role is Role.SCENERY:
        return (
            f"is named as scenery, yet collision shapes make {tally.by_shape:,} of its tiles solid"
        )
    if tally.is_floor:
        lost = tally.role in (Role.GROUND, Role.PLATFORMS) and not has_ground
        return "fills the map, so it was taken for a floor seen from above and is not solid" * lost
    if tally.marked or has_collision_layer or tally.role in (Role.SCENERY, Role.ACTORS):
        return ""
    suspect = sounds_solid(tally.name) or (tally.has_tiles and not has_ground)
    if any_solid and suspect and 2 * tally.unmarked > tally.things:
        things = "tiles" if tally.has_tiles else "objects"
        return f"has {tally.unmarked:,} of {tally.things:,} {things} that nothing marks as solid"
    return ""


def _of_solid(tally: Tally, has_collision_layer: bool) -> str:
    """Of a layer that was made solid for its name."""
    if tally.coverage >= (MOSTLY if tally.role is Role.GROUND else 1):
        return f"is solid for its name, and covers {tally.coverage:.0%} of the map"
    if tally.role is Role.GROUND and tally.has_tiles and has_collision_layer:
        return "is solid for its name, though the map has a collision layer too"
    if tally.role is Role.GROUND and tally.has_tiles and tally.marked:
        return f"is solid for its name, though {tally.by_name:,} of its tiles are not marked so"
    return ""
