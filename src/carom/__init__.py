"""Carom: a 2D physics engine that gives the textbook answer by default."""

import importlib
from typing import TYPE_CHECKING, Any

from carom.api.bodies import Bodies
from carom.api.body import Body
from carom.api.fields import Attractor, Drag, Field, Jitter, MutualGravity, Pool, Tabletop, Wind
from carom.api.joints.base import Joint
from carom.api.joints.pin import Grab, Hinge, Weld
from carom.api.marker import Marker
from carom.api.queries import Overlap, overlap
from carom.api.stats import Stats
from carom.api.walls import Walls
from carom.api.world import Snapshot, World
from carom.errors import FormatError, RemovedError, RunawayError
from carom.geometry.look import Look
from carom.geometry.material import ALL, Filter, Material
from carom.geometry.shapes import Box, Capsule, Chain, Circle, Polygon, Segment, Shape
from carom.geometry.vec2 import Vec2
from carom.host.contact import Contact
from carom.host.events import Events, Hit, Hits, Touch
from carom.host.measurements import Contacts
from carom.host.queries import Nearest, RayHit, RayHits
from carom.host.startup import compile_kernels
from carom.host.touching import BodyContact

if TYPE_CHECKING:
    from carom.api.character import Character
    from carom.api.emitter import Emitter
    from carom.api.energy import Energy
    from carom.api.fluid import Fluid
    from carom.api.joints.coupled import Coupling, Gear, Pulley
    from carom.api.joints.distance import Rod, Rope, Spring
    from carom.api.joints.line import Slider, Wheel
    from carom.api.simulation import Run, Trajectory, simulate
    from carom.api.soft_body import SoftBody
    from carom.api.worlds.members import BodyCopies, CharacterCopies, JointCopies
    from carom.api.worlds.worlds import BatchRayHits, BatchSnapshot, Worlds
    from carom.formats.loading import load
    from carom.formats.physicseditor import load_shapes
    from carom.formats.tracing import trace
    from carom.sandbox import show
    from carom.view import record

__version__ = "0.1.0"

__all__ = [
    "ALL",
    "Attractor",
    "BatchRayHits",
    "BatchSnapshot",
    "Bodies",
    "Body",
    "BodyContact",
    "BodyCopies",
    "Box",
    "Capsule",
    "Chain",
    "Character",
    "CharacterCopies",
    "Circle",
    "Contact",
    "Contacts",
    "Coupling",
    "Drag",
    "Emitter",
    "Energy",
    "Events",
    "Field",
    "Filter",
    "Fluid",
    "FormatError",
    "Gear",
    "Grab",
    "Hinge",
    "Hit",
    "Hits",
    "Jitter",
    "Joint",
    "JointCopies",
    "Look",
    "Marker",
    "Material",
    "MutualGravity",
    "Nearest",
    "Overlap",
    "Polygon",
    "Pool",
    "Pulley",
    "RayHit",
    "RayHits",
    "RemovedError",
    "Rod",
    "Rope",
    "Run",
    "RunawayError",
    "Segment",
    "Shape",
    "Slider",
    "Snapshot",
    "SoftBody",
    "Spring",
    "Stats",
    "Tabletop",
    "Touch",
    "Trajectory",
    "Vec2",
    "Walls",
    "Weld",
    "Wheel",
    "Wind",
    "World",
    "Worlds",
    "compile_kernels",
    "load",
    "load_shapes",
    "overlap",
    "record",
    "show",
    "simulate",
    "trace",
]

# A first step needs none of these, so they load when first asked for.
_LAZY = {
    "Character": "carom.api.character",
    "Emitter": "carom.api.emitter",
    "Energy": "carom.api.energy",
    "Fluid": "carom.api.fluid",
    "SoftBody": "carom.api.soft_body",
    **dict.fromkeys(("Coupling", "Gear", "Pulley"), "carom.api.joints.coupled"),
    **dict.fromkeys(("Rod", "Rope", "Spring"), "carom.api.joints.distance"),
    **dict.fromkeys(("Slider", "Wheel"), "carom.api.joints.line"),
    **dict.fromkeys(("Run", "Trajectory", "simulate"), "carom.api.simulation"),
    **dict.fromkeys(("BodyCopies", "CharacterCopies", "JointCopies"), "carom.api.worlds.members"),
    **dict.fromkeys(("BatchRayHits", "BatchSnapshot", "Worlds"), "carom.api.worlds.worlds"),
    "show": "carom.sandbox",
    "record": "carom.view",
    "load": "carom.formats.loading",
    "load_shapes": "carom.formats.physicseditor",
    "trace": "carom.formats.tracing",
}


def __getattr__(name: str) -> Any:
    if name == "view":
        return importlib.import_module("carom.view")
    if name in _LAZY:
        globals()[name] = found = getattr(importlib.import_module(_LAZY[name]), name)
        return found
    raise AttributeError(f"module 'carom' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
