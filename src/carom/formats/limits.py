"""How much a file may ask for. Each limit is far above real use; docs/files.md lists them."""

TEXT_BYTES = 64 * 2**20
"""A scene, map, tileset or shape file."""
SAVE_BYTES = 2**30
"""A save, packed or unpacked."""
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
PARTICLES = 4_000_000
TILES = 2**24
"""The cells of all the layers of a map."""
TILE_KINDS = 2**16
"""The different tiles in one layer."""
PIXELS = 2**26
