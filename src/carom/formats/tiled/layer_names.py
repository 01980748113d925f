"""What a layer's name says about it. Tiled has no standard, so these are customs."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum


class Role(Enum):
    """Each value is the names that have the role."""

    COLLISION = "collision collisions collider colliders"
    """Drawn only to say what is solid."""
    WALLS = "walls solid"
    GROUND = "ground"
    """Solid in a side view, but walked over in a view from above."""
    PLATFORMS = "platform platforms obstacle obstacles blocks solids wall"
    """Solid, unless the map has another way to say what is."""
    ACTORS = (
        "actor actors collectable collectables collectible collectibles coin coins enemy enemies "
        "gem gems hero item items ladder ladders npc npcs pickup pickups player powerup powerups "
        "spawn trigger triggers"
    )
    """The collision shapes of these are hit boxes, which stop nothing."""
    SCENERY = (
        "back backdrop background backgrounds bg cloud clouds deco decor decoration decorations "
        "detail details overlay shading shadow shadows sky"
    )
    UNKNOWN = ""


SOLID = (Role.COLLISION, Role.WALLS, Role.GROUND, Role.PLATFORMS)
_ROLES = {word: role for role in Role for word in role.value.split()}
_FILLERS = {"layer", "main", "moving", "object", "objects", "static", "tile", "tiles"}
_HINTS = {"floor", "floors", "terrain", *(word for word in _ROLES if _ROLES[word] in SOLID)}


def _words(name: str) -> list[str]:
    """Split at spaces, signs, digits and the humps of camelCase."""
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _role(name: str) -> Role:
    words = [word for word in _words(name) if word not in _FILLERS]
    if any(_ROLES.get(word) is Role.SCENERY for word in words):
        return Role.SCENERY
    word = "".join(words)
    role = _ROLES.get(word) or _ROLES.get(word.removesuffix("layer"), Role.UNKNOWN)
    # "Ground 2" is as often the paths and flowers on a floor as it is more ground.
    qualified = re.sub(r"[\s_-]|layer", "", name.casefold()) != Role.GROUND.value
    return Role.UNKNOWN if role is Role.GROUND and qualified else role


def role_of(names: Sequence[str]) -> Role:
    """That of a layer, from the names of its groups and then its own."""
    roles = [role for role in map(_role, reversed(names)) if role is not Role.UNKNOWN]
    binding = [role for role in (Role.COLLISION, Role.WALLS, Role.GROUND) if role in roles]
    return (binding or roles or [Role.UNKNOWN])[0]


def sounds_solid(name: str) -> bool:
    """Whether it may be meant to be, as "Terrain" or "Stone walls" may."""
    return not _HINTS.isdisjoint(_words(name))


def is_actor(labels: Iterable[str]) -> bool:
    """Whether an object's name, class or tag is that of a player, an enemy or a pickup."""
    return any(_role(label) is Role.ACTORS for label in labels)
