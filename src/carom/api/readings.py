"""What the view and the sandbox need to know of a world, and the public API does not tell."""

from __future__ import annotations

from carom.api.body import Body
from carom.api.fields import Field, passes
from carom.api.world import World
from carom.geometry.material import Filter
from carom.geometry.vec2 import ZERO, Vec2


def applied_force(body: Body) -> Vec2:
    """The force applied for the next step, or if there is none, that of the last."""
    core = body._core
    with core.lock:
        if any(body.force) or not core.rows["has_force"][body._slot]:
            return body.force
        history = core.memory.rows("force_history")[body._slot]
        samples = (Vec2(*history[name]["value"].tolist()) for name in ("force", "step_force"))
        return sum(samples, ZERO) * body.mass


def passes_filter(field: Field, body: Body) -> bool:
    """Sensors count only on a body with no solid shape."""
    shapes = [shape for shape in body.shapes if not shape.sensor] or body.shapes
    return any(passes(field.filter, own) for own in [s.filter for s in shapes] or [Filter()])


def stop_interpolating(world: World) -> None:
    """Have bodies drawn where they are, not part of a step earlier, until the next `advance`."""
    world._core.interpolation_alpha = 1.0
