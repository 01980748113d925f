"""How much a file may ask for. Each limit is far above real use; docs/files.md lists them."""

from carom.api import persistence
from carom.api.world import World

TEXT_BYTES = 64 * 2**20
"""A scene, map, tileset or shape file."""
SAVE_BYTES = 2**30
"""A save, packed or unpacked."""
MODEL_BYTES = 256 * 2**20
"""The JSON within a save."""
PACKING = 200
"""How many times its own size a large save may unpack to."""
DEPTH = 64
ELEMENTS = 2_000_000
"""In one XML file."""
LINKED_FILES = 1_000
BODIES = 1_000_000
POINTS = 4_000_000
"""The corners of all the shapes in a world."""
OUTLINE_POINTS = 100_000
"""The corners of one shape, or of one traced image."""
LAYER_POINTS = 1_000_000
"""The corners of a layer's solid tiles, where a row of whole tiles counts as one tile."""
PAIRS = 5_000_000
"""Of shapes near each other: many bodies in one place would fill any memory."""
PARTICLES = 20_000_000
SOFT_PARTICLES = 1_000_000
PROPERTIES = 1_000
"""Or collision shapes, of one thing in a map: each use of a tile or template repeats them."""
TILES = 2**24
"""The cells of all the layers of a map."""
TILE_KINDS = 2**16
"""The different tiles in one layer."""
PIXELS = 2**26


def check_count(count: float, most: int, what: str) -> None:
    if not count <= most:
        raise ValueError(f"too many {what}: the limit is {most:,}")


def check_load(world: World) -> None:
    """Refuse a world that has outgrown the limits with what was last added to it."""
    sizes = persistence.sizes(world)
    check_count(sizes.pairs, PAIRS, "pairs of overlapping shapes")
    check_count(sizes.region_corners, POINTS, "corners of regions")
    check_count(sizes.soft_particles, SOFT_PARTICLES, "particles of soft bodies")
    check_count(sizes.emitter_particles, PARTICLES, "particles of emitters")
