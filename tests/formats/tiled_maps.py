"""Small Tiled maps, as JSON."""

import numpy as np

CORNER = {"objectgroup": {"objects": [{"x": 0, "y": 0, "width": 4, "height": 2}]}}


def props(**values):
    return {"properties": [{"name": name, "value": value} for name, value in values.items()]}


def tiles(rows, name="main", **more):
    size = {"height": len(rows), "width": len(rows[0])}
    return {"type": "tilelayer", "name": name, **size, "data": np.ravel(rows).tolist(), **more}


def objects(*things, name="collision", **more):
    return {"type": "objectgroup", "name": name, "objects": things, **more}


def level(*layers, kinds=None, tileset=None, **more):
    """Tile 1 is solid and tile 2 is plain, unless `kinds` says otherwise."""
    entries = [{"id": i, **kind} for i, kind in enumerate(kinds or [props(solid=True)])]
    size = {"tilewidth": 10, "tileheight": 10}
    tilesets = [{"firstgid": 1, **size, "tiles": entries, **(tileset or {})}]
    return {"type": "map", **size, "tilesets": tilesets, "layers": layers, **more}


def area(world):
    return sum(shape.area for body in world.bodies for shape in body.shapes)
