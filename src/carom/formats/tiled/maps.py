"""A Tiled map as a world."""

import warnings
from collections.abc import Iterator

from carom import checks
from carom.api.world import World
from carom.errors import FormatError
from carom.formats.node import Node, folded
from carom.formats.tiled import collision_properties
from carom.formats.tiled.builder import Builder, Layer
from carom.formats.tiled.doubts import doubts
from carom.formats.tiled.layer_names import Role, role_of
from carom.formats.tiled.objects import pixels
from carom.formats.tiled.tilesets import Tilesets
from carom.geometry.vec2 import Vec2

_ADVICE = (
    "Name the solid ones with load(path, layers=[...]), "
    "or give tiles, objects or layers the property 'collides'"
)


def _layers(group: Layer, tilesets: Tilesets) -> Iterator[Layer]:
    for node in group.node.get("layers", []):
        layer = Layer(
            node,
            (*group.names, node.get("name", "").text()),
            group.offset + Vec2(pixels(node, "offsetx"), pixels(node, "offsety")),
            group.properties | tilesets.with_defaults(node),
            group.parallax or any(node.get(f"parallax{axis}", 1).number() != 1 for axis in "xy"),
        )
        if node["type"].value == "group":
            yield from _layers(layer, tilesets)
        elif node["type"].value in ("tilelayer", "objectgroup"):
            yield layer._replace(role=role_of(layer.names))


def _may_be_solid(layer: Layer) -> bool:
    said = collision_properties.read(layer.properties).solid
    if said is None:
        return not layer.parallax or layer.role in (Role.COLLISION, Role.WALLS, Role.GROUND)
    return said


def read_map(root: Node, names: list[str] | None, units_per_meter: float) -> World:
    """With `names`, those layers are solid and no others."""
    orientation = root.get("orientation", "orthogonal")
    if orientation.value != "orthogonal":
        orientation.fail(f"only orthogonal maps can be loaded, not {orientation.value} ones")
    tilesets = Tilesets(root)
    layers = list(_layers(Layer(root), tilesets))
    known = list(dict.fromkeys(name for layer in layers for name in layer.names))
    listing = f"its layers are {', '.join(map(repr, known))}" if known else "it has no layers"
    for name in names or ():
        if folded(name) not in map(folded, known):
            root.fail(f"no layer is named {name!r}; {listing}{checks.suggestion(name, known)}")
    wanted = set(map(folded, names or ()))
    world, notes = World(units_per_meter=units_per_meter, y_down=True), []
    has_collision_layer = any(layer.role is Role.COLLISION for layer in layers)
    builder = Builder(root, tilesets, world, names is not None, has_collision_layer)
    for layer in layers:
        if _may_be_solid(layer) if names is None else wanted & set(map(folded, layer.names)):
            builder.add(layer)
            continue
        try:
            builder.add_markers(layer)
        except FormatError as error:  # which must not cost the user the layers that matter
            notes.append(f"layer {layer.names[-1]!r} is missing from world.markers: {error}")
    if builder.strays:
        notes.append(f"skipped what is only a point: {_labels(builder.strays)}")
    any_solid = len(world.bodies) > 0
    unsure = list(doubts(builder.tallies, any_solid)) if names is None else []
    if unsure:
        notes.append(f"{root.file}: {'; '.join(unsure)}. In all, {listing}. {_ADVICE}")
    elif not any_solid:
        root.fail(f"nothing in this map is solid; {listing}. {_ADVICE}")
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return world


def _label(thing: Node) -> str:
    name = thing.get("name").value
    return f"object {thing.get('id', '').value}" + (f" {checks.shown(name)}" if name else "")


def _labels(strays: dict[int, Node], most: int = 10) -> str:
    things = list(strays.values())
    named = "; ".join(f"{_label(thing)} ({thing.place})" for thing in things[:most])
    return named + (f"; and {len(things) - most} more" if len(things) > most else "")
